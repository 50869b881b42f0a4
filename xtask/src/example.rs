//! Building the example firmware in `firmware/dsp`.

use std::{fs, path::PathBuf, process::Command};

use anyhow::{Context, Result};
use lathe_boards::{Board, Counter, Firmware, Image, output_of};
use lathe_driver::{Level, Target, Warnings};

use crate::{setup, shell};

pub const LEVELS: [Level; 3] = [Level::O0, Level::O1, Level::O2];

/// Flags for every compiler. Fused float operations would differ from the firmware's own sums.
pub const C_FLAGS: &str = "-ffreestanding -fno-pic -fno-asynchronous-unwind-tables -ffp-contract=off";

pub fn directory() -> PathBuf {
    shell::root().join("firmware/dsp")
}

/// GCC and its flags for a target.
pub fn gcc(target: Target) -> &'static str {
    match target {
        Target::CortexM55 => "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard",
        Target::Rv64gcv => "riscv64-unknown-elf-gcc -march=rv64gcv -mabi=lp64d -mcmodel=medany",
        Target::Rv32gcv => "riscv64-unknown-elf-gcc -march=rv32gcv -mabi=ilp32d",
        Target::Power9 => "powerpc64le-linux-gnu-gcc -mcpu=power9",
        _ => "powerpc-linux-gnu-gcc -mcpu=e500mc -mno-isel",
    }
}

/// The C files that hold a target's kernels, without their extension.
pub fn compiled_kernels(target: Target) -> &'static [&'static str] {
    if target == Target::CortexM55 { &["scalar", "helium"] } else { &["scalar"] }
}

/// Writes each target's assembly for the C files, under the command that made it.
pub fn regenerate() -> Result<()> {
    let shims = shell::shims()?;
    for &target in Target::ALL {
        setup::require(&[gcc(target)])?;
        for name in ["main"].iter().chain(compiled_kernels(target)) {
            let level = if *name == "main" { "-O1" } else { "-O2" };
            let compile = format!("{} {C_FLAGS} {level} -S {name}.c", gcc(target));
            let assembly = shell::output(
                shell::command(&compile)
                    .args(["-o", "-"])
                    .args((*name != "main").then_some(&shims))
                    .current_dir(directory()),
            )?;
            let through = if *name == "main" { "" } else { " through the shims" };
            let text =
                format!("/* Made by `cargo xtask regenerate`, which runs{through}:\n   {compile} */\n{assembly}");
            fs::write(directory().join(format!("{target}/{name}.s")), text)?;
        }
    }
    Ok(())
}

/// Assembles one of the target's files. A warning may mean that a rewrite failed its own check, so it is an error.
pub fn assemble(board: &Board, name: &str, level: Level) -> Result<Vec<u8>> {
    let directory = directory().join(board.target.name());
    let path = directory.join(format!("{name}.s"));
    let source = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut options = board.options();
    (options.level, options.warnings) = (level, Warnings::Fail);
    options.ordinary_memory = name == "hand";
    let mut includes = |name: &str| fs::read(directory.join(name)).map_err(|error| error.to_string());
    output_of(lathe_driver::assemble(&path.to_string_lossy(), &source, &options, &mut includes))
}

/// The firmware with its kernels at `level`. The code that checks them is never rewritten.
pub fn build(board: &Board, level: Level) -> Result<Image> {
    let counters = [board.qemu.as_ref().map(|qemu| qemu.counter), board.probe.as_ref().map(|probe| probe.counter)];
    let counter: Counter = counters.into_iter().flatten().next().context("the board has neither [qemu] nor [probe]")?;
    let mut firmware = Firmware::new(board, counter)?;
    firmware.add("main", assemble(board, "main", Level::O0)?);
    for name in compiled_kernels(board.target).iter().chain(&["hand"]) {
        firmware.add(name, assemble(board, name, level)?);
    }
    firmware.link()
}

/// Builds the firmware into a file, and gives its path.
pub fn write(board: &Board, level: Level) -> Result<PathBuf> {
    fs::create_dir_all(shell::built("firmware"))?;
    let path = shell::built(&format!("firmware/{}-{level:?}.elf", board.name));
    fs::write(&path, build(board, level)?.elf).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

pub fn build_all_levels(board: &Board) -> Result<()> {
    LEVELS.into_iter().try_for_each(|level| write(board, level).map(|path| println!("{}", path.display())))
}

/// Goes through `lathe run`, because the firmware prints by semihosting and so needs the probe to stay.
pub fn flash(board: &str, probe: Option<&str>) -> Result<()> {
    let firmware = write(&Board::find(board)?, Level::O2)?;
    let mut run = Command::new(shell::lathe()?);
    shell::run(run.args(["run", "--board", board]).args(probe.map(|probe| format!("--probe={probe}"))).arg(firmware))
}
