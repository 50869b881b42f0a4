//! Installing the programs that a task needs.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::shell::{self, command, is_on_path};

/// Each program that a task or test starts, and its Debian package.
const PROGRAMS: &[(&str, &str)] = &[
    ("qemu-system-arm", "qemu-system-arm"),
    ("qemu-system-riscv32", "qemu-system-misc"),
    ("qemu-system-riscv64", "qemu-system-misc"),
    ("qemu-system-ppc", "qemu-system-ppc"),
    ("qemu-system-ppc64", "qemu-system-ppc"),
    ("qemu-riscv64", "qemu-user"),
    ("arm-none-eabi-gcc", "gcc-arm-none-eabi"),
    ("riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf"),
    ("riscv64-linux-gnu-g++", "g++-riscv64-linux-gnu"),
    ("powerpc64le-linux-gnu-gcc", "gcc-powerpc64le-linux-gnu"),
    ("powerpc64le-linux-gnu-g++", "g++-powerpc64le-linux-gnu"),
    ("powerpc-linux-gnu-gcc", "gcc-powerpc-linux-gnu"),
    ("clang-22", "clang-22"),
    ("llvm-mc-22", "llvm-22"),
    ("ld.lld-22", "lld-22"),
    ("gdb-multiarch", "gdb-multiarch"),
    ("z3", "z3"),
    ("chromium", "chromium"),
    ("csmith", "csmith"),
    ("ccache", "ccache"),
    ("cmake", "cmake"),
    ("make", "make"),
    ("pip", "python3-pip"),
];

/// Libraries that tests link with: a compiler, a file that it must find, and the Debian package of that file.
const LIBRARIES: &[(&str, &str, &str)] = &[
    ("arm-none-eabi-gcc", "libc.a", "libnewlib-arm-none-eabi"),
    ("arm-none-eabi-gcc", "libstdc++.a", "libstdc++-arm-none-eabi-newlib"),
    ("riscv64-unknown-elf-gcc", "picolibc.specs", "picolibc-riscv64-unknown-elf"),
    ("powerpc-linux-gnu-gcc", "libc.a", "libc6-dev-powerpc-cross"),
];

/// Headers that tests include, and their Debian packages.
const HEADERS: &[(&str, &str)] = &[("/usr/include/csmith/safe_math.h", "libcsmith-dev")];

/// Installs the programs that `commands` start. One that has no known package is left for its user to miss.
pub fn require(commands: &[&str]) -> Result<()> {
    install(missing_programs(|program| commands.iter().any(|words| words.split(' ').next() == Some(program))).collect())
}

/// Installs all that the tests need.
pub fn require_everything() -> Result<()> {
    let libraries = LIBRARIES.iter().filter(|(compiler, file, _)| !finds(compiler, file)).map(|(.., package)| *package);
    let headers = HEADERS.iter().filter(|(path, _)| !Path::new(path).exists()).map(|(_, package)| *package);
    install(missing_programs(|_| true).chain(libraries).chain(headers).collect())
}

fn missing_programs(is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &'static str> {
    PROGRAMS.iter().filter(move |(program, _)| is_wanted(program) && !is_on_path(program)).map(|(_, package)| *package)
}

/// GCC answers with the bare name if it has no such file.
fn finds(compiler: &str, file: &str) -> bool {
    shell::output(&mut command(&format!("{compiler} -print-file-name={file}"))).is_ok_and(|path| path.trim() != file)
}

fn install(mut packages: Vec<&str>) -> Result<()> {
    if packages.is_empty() {
        return Ok(());
    }
    packages.dedup();
    let packages = packages.join(" ");
    ensure!(is_on_path("apt-get"), "install your system's equivalents of these Debian packages: {packages}");
    let sudo = if shell::output(&mut command("id -u"))?.trim() == "0" { "" } else { "sudo" };
    shell::run(&mut command(&format!("{sudo} apt-get update -qq")))?;
    let install = "env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends";
    shell::run(&mut command(&format!("{sudo} {install} {packages}")))
}
