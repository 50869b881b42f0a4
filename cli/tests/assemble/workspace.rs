//! A scratch directory with this directory's sources.

use std::{fs, process::Command};

/// A target, as GNU's tools are told about it.
pub struct Machine {
    pub triple: &'static str,
    pub flags: &'static str,
    pub compiler_flags: &'static str,
    linker_flags: &'static str,
}

const fn machine(triple: &'static str, flags: &'static str, compiler: &'static str, linker: &'static str) -> Machine {
    Machine { triple, flags, compiler_flags: compiler, linker_flags: linker }
}

pub const ARM: Machine =
    machine("arm-none-eabi", "-mthumb -march=armv8.1-m.main+mve.fp+fp.dp", "-mcpu=cortex-m55 -mfloat-abi=hard", "");
pub const RV64: Machine = machine("riscv64-unknown-elf", "-march=rv64gcv -mabi=lp64d", "-march=rv64gc -mabi=lp64d", "");
pub const RV32: Machine =
    machine("riscv64-unknown-elf", "-march=rv32gcv -mabi=ilp32d", "-march=rv32imafdc -mabi=ilp32d", "-melf32lriscv");
pub const POWER9: Machine = machine("powerpc64le-linux-gnu", "-a64 -mpower9 -mlittle", "-mcpu=power9", "");
pub const PPC32: Machine = machine("powerpc-linux-gnu", "-a32 -mppc -mbig", "", "");
pub const MACHINES: [Machine; 5] = [ARM, RV64, RV32, POWER9, PPC32];

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/assemble/sources")).unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        Self(folder)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(name)).ok()
    }

    /// Runs a shell command, and gives the exit status and all output.
    pub fn attempt(&self, command: &str) -> (i32, String) {
        let script = format!("lathe() {{ timeout 60 \"$LATHE\" \"$@\"; }}; {command}");
        let mut shell = Command::new("sh");
        let output = shell.args(["-c", &script]).env("LATHE", env!("CARGO_BIN_EXE_lathe")).current_dir(self.0.path());
        let output = output.output().unwrap();
        (output.status.code().unwrap_or(-1), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
    }

    #[track_caller]
    pub fn run(&self, command: &str) -> String {
        let (status, output) = self.attempt(command);
        assert_eq!(status, 0, "{command}\n{output}");
        output
    }

    /// Assembles with both assemblers, links to `gnu` and `ours`, and compares the loaded bytes and the symbols.
    #[track_caller]
    pub fn compare(&self, machine: &Machine, arguments: &str) {
        let Machine { triple, flags, linker_flags, .. } = machine;
        self.run(&format!("{triple}-as {flags} {arguments} -o gnu.o && lathe as {flags} {arguments} -o ours.o"));
        let undefined = self.run(&format!("{triple}-nm -u gnu.o"));
        let names = undefined.lines().filter_map(|line| line.trim().strip_prefix("U "));
        let wanted =
            names.filter(|name| ![".TOC.", "_GLOBAL_OFFSET_TABLE_"].contains(name)).zip((0x20000..).step_by(16));
        self.write("undefined.ld", wanted.map(|(name, value)| format!("\"{name}\" = {value};\n")).collect::<String>());
        for file in ["gnu", "ours"] {
            self.run(&format!("{triple}-ld {linker_flags} -e 0 --noinhibit-exec {file}.o undefined.ld -o {file}"));
        }
        self.assert_same(&format!("{triple}-objcopy -O verilog FILE /dev/stdout"));
        self.assert_same(&format!("{triple}-nm -S FILE"));
    }

    /// Checks that a command says the same, and something, of both executables.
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
