//! A scratch directory in which `lathe` is the linker.

use std::{fs, path::PathBuf, process::Command};

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    /// Holds this directory's C, C++ and assembly files, and `shims/ld`.
    pub fn new() -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/link");
        for name in ["hosted.c", "other.c", "throw.cpp", "an547.s", "parts.s"] {
            fs::copy(format!("{sources}/{name}"), workspace.path(name)).unwrap();
        }
        workspace.run("lathe shims shims");
        fs::remove_file(workspace.path("shims/as")).unwrap();
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs the words of `command`, and gives the exit status and all output.
    pub fn attempt(&self, command: &str) -> (i32, String) {
        let words = command.split_whitespace().map(|it| if it == "lathe" { env!("CARGO_BIN_EXE_lathe") } else { it });
        let output = Command::new("timeout").arg("60").args(words).current_dir(self.0.path()).output().unwrap();
        (output.status.code().unwrap_or(-1), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
    }

    #[track_caller]
    pub fn run(&self, command: &str) -> String {
        let (status, output) = self.attempt(command);
        assert_eq!(status, 0, "{command}\n{output}");
        output
    }

    /// Links with both linkers, and checks that the loaded bytes and the global symbols agree.
    #[track_caller]
    pub fn compare(&self, triple: &str, arguments: &str) {
        self.run(&format!("{triple}-ld {arguments} -o gnu"));
        self.run(&format!("lathe ld {arguments} -o ours"));
        self.assert_same(triple);
    }

    #[track_caller]
    pub fn assert_same(&self, triple: &str) {
        let symbols = |file| {
            let listing = self.run(&format!("{triple}-nm -P --defined-only {file}"));
            let rows = listing.lines().map(|line| line.split(' ').collect::<Vec<_>>());
            rows.filter(|row| !row[0].starts_with('$')).map(|row| format!("{} {}", row[0], row[2])).collect::<Vec<_>>()
        };
        let ours = symbols("ours");
        let missing: Vec<_> = symbols("gnu").into_iter().filter(|symbol| !ours.contains(symbol)).take(12).collect();
        let name = |row: &String| row.split(' ').next().map(String::from);
        let instead: Vec<_> = ours.iter().filter(|row| missing.iter().any(|it| name(it) == name(row))).collect();
        assert!(missing.is_empty(), "GNU ld has {missing:#?}\nLathe has {instead:#?}");
        for file in ["gnu", "ours"] {
            self.run(&format!("{triple}-objcopy -O verilog {file} {file}.hex"));
        }
        let dump = |file: &str| String::from_utf8(self.read(file)).unwrap();
        let (gnu, ours) = (dump("gnu.hex"), dump("ours.hex"));
        assert_eq!(gnu.lines().zip(ours.lines()).find(|(gnu, ours)| gnu != ours), None);
        assert_eq!(gnu.len(), ours.len());
    }
}
