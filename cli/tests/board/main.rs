//! `lathe run`, `flash`, `verify` and `bench`, on emulated boards.

mod bench;
mod run;
mod verify;

use std::{fs, process::Command};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../firmware/dsp");

const BOARDS: [(&str, &str); 5] = [
    ("an547", "cortex-m55"),
    ("virt-rv64", "rv64gcv"),
    ("virt-rv32", "rv32gcv"),
    ("pseries", "power9"),
    ("ppce500", "ppc32"),
];

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// Runs a command, in which 'quotes' keep words together, and gives its status and all its output.
    fn attempt(&self, command: &str) -> (i32, String) {
        let parts = command.split('\'').enumerate();
        let words =
            parts.flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        let words = words.map(|word| if word == "lathe" { env!("CARGO_BIN_EXE_lathe") } else { word });
        let output = Command::new("timeout").arg("300").args(words).current_dir(self.0.path()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
    }

    #[track_caller]
    fn expect(&self, command: &str, status: i32, parts: &[&str]) -> String {
        let (found, output) = self.attempt(command);
        assert!(found == status && parts.iter().all(|part| output.contains(part)), "{command}\n{found}: {output}");
        output
    }
}
