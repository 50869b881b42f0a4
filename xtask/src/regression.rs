//! Running the example firmware at every level, and comparing the runs.

use anyhow::{Context, Result, ensure};
use lathe_boards::{Board, Ending, Image, Variant};

use crate::{
    emulation,
    example::{self, LEVELS},
};

/// One line of the firmware's output.
struct Kernel {
    name: String,
    hash: String,
    instructions: u64,
}

pub fn run(boards: &[Board]) -> Result<()> {
    emulation::require(boards)?;
    boards.iter().try_for_each(|board| compare(board).with_context(|| board.name.clone()))?;
    println!("Every level gave the same results. Instructions are QEMU's count for one call with n = 250, not cycles.");
    Ok(())
}

fn compare(board: &Board) -> Result<()> {
    let images = LEVELS.iter().map(|&level| example::build(board, level)).collect::<Result<Vec<_>>>()?;
    for variant in board.emulation()?.every_variant() {
        let mut runs: Vec<Vec<Kernel>> = Vec::new();
        for (image, level) in images.iter().zip(LEVELS) {
            let build = format!("-{level:?} {}", variant.name);
            let kernels = measure(board, &variant, image).context(build.clone())?;
            let first = runs.first().unwrap_or(&kernels);
            ensure!(first.len() == kernels.len(), "{build} ran other kernels than -O0");
            for (before, after) in first.iter().zip(&kernels) {
                ensure!(before.hash == after.hash, "{build}: {} gave other results than at -O0", after.name);
            }
            runs.push(kernels);
        }
        print_table(&format!("{} {}", board.name, variant.name), &images, &runs);
    }
    Ok(())
}

/// Runs a build of the example firmware, which must pass its own checks.
fn measure(board: &Board, variant: &Variant, image: &Image) -> Result<Vec<Kernel>> {
    let (ending, console) = emulation::run(board, variant, image)?;
    ensure!(ending == Ending::Exit(0), "the firmware {ending}, after printing:\n{console}");
    let lines = console.strip_suffix("PASS\n").with_context(|| format!("the firmware gave no verdict:\n{console}"))?;
    let qemu = board.emulation()?;
    let kernel = |line: &str| {
        let [name, "ok", "hash", hash, "ticks", ticks] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some(Kernel { name: name.into(), hash: hash.into(), instructions: qemu.instructions(ticks.parse().ok()?) })
    };
    lines.lines().map(|line| kernel(line).with_context(|| format!("the firmware printed `{line}`"))).collect()
}

fn print_table(title: &str, images: &[Image], runs: &[Vec<Kernel>]) {
    println!("{title:20}{:>24}{:>24}", "instructions", "bytes");
    println!("{:20}{}", "", LEVELS.map(|level| format!("{:>8}", format!("-{level:?}"))).concat().repeat(2));
    for (index, Kernel { name, .. }) in runs[0].iter().enumerate() {
        let instructions = runs.iter().map(|run| run[index].instructions);
        let figures = instructions.chain(images.iter().map(|image| image.size_of(name)));
        println!("  {name:18}{}", figures.map(|figure| format!("{figure:8}")).collect::<String>());
    }
    println!();
}
