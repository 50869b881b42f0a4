//! The CMSIS-DSP suite: Arm's library through Lathe, checked against its unoptimized build and then measured.

mod build;
mod census;
mod cycles;
mod library;
mod report;
mod run;

use std::{fs, path::PathBuf, process::Command, slice};

use anyhow::{Context, Result, ensure};
use clap::Args;
use lathe_boards::Board;
use lathe_driver::Level;

use self::{
    build::Builder,
    library::{Compiler, Library},
    report::{Measured, Unit},
};
use crate::{emulation, setup, shell};

#[derive(Args, Default)]
pub struct Flags {
    /// An unpacked copy of the cmsisdsp source package; without it, pip fetches one
    #[arg(long, value_name = "DIRECTORY")]
    library: Option<PathBuf>,
    /// Turn off a pass of the optimizer
    #[arg(long, value_name = "PASS")]
    disable: Vec<String>,
    /// Also model cycles, by giving llvm-mca the instructions that each call executes
    #[arg(long)]
    cycles: bool,
    /// Only the functions with this in their name, and no census of the library
    #[arg(long, default_value = "")]
    only: String,
}

impl Flags {
    pub fn only(part_of_name: &str) -> Self {
        Self { only: part_of_name.into(), ..Self::default() }
    }
}

pub fn run(flags: &Flags) -> Result<()> {
    let board = Board::find("an547")?;
    emulation::require(slice::from_ref(&board))?;
    setup::require(&["arm-none-eabi-gcc", "clang-22", "llvm-mc-22", "pip"])?;
    let library = Library::open(flags.library.as_deref())?;
    let mut builder = Builder::new(&board, &library, "main.c", &flags.only)?;
    builder.options.disabled_passes = flags.disable.clone();
    let measure = |compiler: Compiler, level: Level| -> Result<Measured> {
        let name = compiler.name_at(level);
        eprintln!("Building and running {name}");
        let build = builder.build(compiler, level).context(name.clone())?;
        let calls = run::calls(&board, &build.image).context(name.clone())?;
        let cycles = flags.cycles.then(|| cycles::model(&board, &build)).transpose().context(name.clone())?;
        let (instructions, cycles) = (run::instructions(&calls), cycles.unwrap_or_default());
        Ok(Measured { name, calls, instructions, cycles, code_bytes: build.code_bytes })
    };
    let checked = |compiler: Compiler| -> Result<[Measured; 2]> {
        let (input, optimized) = (measure(compiler, Level::O0)?, measure(compiler, Level::O1)?);
        let wrong = report::wrong_results(&optimized, &input);
        ensure!(wrong.is_empty(), "-O1 gave other results than -O0:\n{}", wrong.join("\n"));
        eprintln!("{}: all {} functions gave the same results as at -O0", optimized.name, input.calls.len());
        Ok([input, optimized])
    };
    let [gcc, gcc_lathe] = checked(Compiler::Gcc)?;
    let [clang, clang_lathe] = checked(Compiler::Clang)?;
    let no_vectorizers = measure(Compiler::ClangWithoutVectorizers, Level::O0)?;

    let ratios = [
        (&gcc, &no_vectorizers),
        (&gcc_lathe, &no_vectorizers),
        (&gcc_lathe, &clang),
        (&gcc_lathe, &gcc),
        (&clang_lathe, &clang),
    ];
    for unit in [Unit::Instructions].into_iter().chain(flags.cycles.then_some(Unit::ModelledCycles)) {
        unit.print_table(&[&gcc, &gcc_lathe, &no_vectorizers, &clang, &clang_lathe]);
        unit.print_means(&ratios);
        unit.print_slower(&gcc_lathe, &gcc);
        unit.print_slower(&clang_lathe, &clang);
    }
    if flags.only.is_empty() {
        census::print(&library, &builder.options, |file| gcc.calls.contains_key(file))?;
    }
    Ok(())
}

/// Builds an application of the library with and without rewrites, and has `lathe profile` set the two side by side.
pub fn profile() -> Result<()> {
    let board = Board::find("an547")?;
    emulation::require(slice::from_ref(&board))?;
    setup::require(&["arm-none-eabi-gcc", "pip"])?;
    let (library, folder) = (Library::open(None)?, shell::built("profile"));
    let builder = Builder::new(&board, &library, "sonar.c", "")?;
    fs::create_dir_all(&folder)?;
    for (name, level) in [("plain.elf", Level::O0), ("lathe.elf", Level::O2)] {
        eprintln!("Building {name}");
        fs::write(folder.join(name), builder.build(Compiler::GccWithLines, level)?.image.elf)?;
    }
    let arguments = "profile --board an547 lathe.elf --against plain.elf -o cmsis-dsp.html".split(' ');
    shell::run(Command::new(shell::lathe()?).args(arguments).current_dir(&folder))?;
    eprintln!("Open {}", folder.join("cmsis-dsp.html").display());
    Ok(())
}
