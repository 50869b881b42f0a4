//! A scratch directory in which tests run commands.

#![allow(dead_code, reason = "each test program uses a part")]

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    /// Holds the files of the test program's folder `sources`, if it has one.
    pub fn new() -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/", env!("CARGO_CRATE_NAME"), "/sources");
        for entry in fs::read_dir(sources).into_iter().flatten().map(Result::unwrap) {
            fs::copy(entry.path(), workspace.0.path().join(entry.file_name())).unwrap();
        }
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs a shell command with `lathe` on the path, and gives the exit status and all output.
    pub fn attempt(&self, command: &str) -> (i32, String) {
        let programs = Path::new(env!("CARGO_BIN_EXE_lathe")).parent().unwrap();
        let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
        let mut shell = Command::new("timeout");
        let output = shell.args(["300", "sh", "-c", command]).env("PATH", path).current_dir(self.0.path());
        let output = output.output().unwrap();
        (output.status.code().unwrap_or(-1), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
    }

    /// Checks a command's exit status, and that its output has each of `parts`.
    #[track_caller]
    pub fn expect(&self, command: &str, status: i32, parts: &[&str]) -> String {
        let (found, output) = self.attempt(command);
        assert!(found == status && parts.iter().all(|part| output.contains(part)), "{command}\n{found}: {output}");
        output
    }

    #[track_caller]
    pub fn run(&self, command: &str) -> String {
        self.expect(command, 0, &[])
    }

    /// Checks that a command says the same, and something, when `FILE` is `gnu` and when it is `ours`.
    #[track_caller]
    pub fn assert_same(&self, command: &str) {
        let [gnu, ours] =
            ["gnu", "ours"].map(|file| self.run(&format!("cp {file} image; {}", command.replace("FILE", "image"))));
        assert!(!gnu.is_empty(), "{command} says nothing");
        let difference =
            gnu.lines().chain([""]).zip(ours.lines().chain([""])).enumerate().find(|(_, (gnu, ours))| gnu != ours);
        assert!(gnu == ours, "{command}: {difference:#?}");
    }
}
