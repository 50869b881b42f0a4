//! The file that `verify` and `bench` are given, as assembly.

use std::{env, fs, path::Path, process::Command};

use lathe_driver::Target;
use lathe_facts::gcc;

use crate::{failure::Failure, response, shims};

/// The variable that names another compiler and its flags.
const COMPILER_VARIABLE: &str = "LATHE_CC";

fn usual_compiler(target: Target) -> &'static str {
    match target {
        Target::CortexM55 => "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard",
        Target::Rv64gcv => "riscv64-unknown-elf-gcc -march=rv64gcv -mabi=lp64d -mcmodel=medany",
        Target::Rv32gcv => "riscv64-unknown-elf-gcc -march=rv32gcv -mabi=ilp32d",
        Target::Power9 => "powerpc64le-linux-gnu-gcc -mcpu=power9",
        _ => "powerpc-linux-gnu-gcc",
    }
}

/// The text of an assembly file, or what GCC makes of a C file, with its facts.
pub fn assembly(path: &Path, target: Target, includes: &[impl AsRef<Path>]) -> Result<Vec<u8>, Failure> {
    let text = fs::read(path).map_err(|error| Failure::file("read", path, error))?;
    if text.starts_with(b"\x7fELF") || text.starts_with(b"!<arch>\n") {
        let cause = "is already assembled; give its C or assembly source, or run an executable with `lathe profile`";
        return Err(Failure::Input(format!("{} {cause}", path.display())));
    }
    if path.extension().is_none_or(|extension| extension != "c") {
        return Ok(text);
    }
    let usual = format!("{} -O2 -g -ffreestanding -fno-pic -fno-stack-protector", usual_compiler(target));
    let words = response::split(&env::var(COMPILER_VARIABLE).unwrap_or(usual));
    let (program, flags) =
        words.split_first().ok_or_else(|| Failure::Usage(format!("{COMPILER_VARIABLE} is empty")))?;
    let folder = tempfile::tempdir().map_err(|error| Failure::file("write in", &env::temp_dir(), error))?;
    let [assembly, dump] = ["out.s", "final"].map(|name| folder.path().join(name));
    shims::write_header(folder.path())?;
    let mut command = Command::new(program);
    command
        .args(flags)
        .arg("-I")
        .arg(folder.path())
        .args(includes.iter().flat_map(|it| [Path::new("-I"), it.as_ref()]));
    if !program.contains("clang") {
        command.arg(gcc::NUMBERING_FLAG).arg(format!("{}{}", gcc::DUMP_FLAG, dump.display()));
    }
    let status = command.arg("-S").arg("-o").arg(&assembly).arg(Path::new(".").join(path)).status();
    let status = status
        .map_err(|error| Failure::Input(format!("cannot run {program}: {error}; {COMPILER_VARIABLE} names another")))?;
    let assembly = fs::read(&assembly).ok().filter(|_| status.success()).ok_or(Failure::Reported)?;
    Ok(gcc::annotate(
        &assembly,
        &fs::read(dump).unwrap_or_default(),
        &flags.iter().map(String::as_str).collect::<Vec<_>>(),
    ))
}
