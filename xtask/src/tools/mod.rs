//! The CPU time and peak memory of `lathe as` and `lathe ld`: beside their peers, and as their input grows.

mod growth;
mod machine;
mod peers;
mod sqlite;
mod usage;

use std::{fs, path::PathBuf, process::Command};

use anyhow::Result;
use clap::{Args, ValueEnum};
use lathe_driver::Target;

use self::machine::Machine;
use crate::{setup, shell};

#[derive(Args)]
pub struct Flags {
    /// Without it, every table
    #[arg(long)]
    table: Vec<Table>,
    /// Without it, every target
    #[arg(long)]
    target: Vec<Target>,
    /// Each figure is the least of this many runs
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The `lathe` to measure; without it, a release build
    #[arg(long)]
    program: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// Assembling SQLite, beside GNU as and llvm-mc
    As,
    /// Linking SQLite, beside lld
    Ld,
    /// Ten copies of SQLite, beside one
    Copies,
    /// Huge functions, beside ones a tenth of their size
    Functions,
}

struct Bench {
    program: PathBuf,
    runs: u32,
}

impl Bench {
    fn lathe(&self, arguments: &str) -> Command {
        let mut lathe = Command::new(&self.program);
        lathe.args(arguments.split_whitespace()).current_dir(directory());
        lathe
    }
}

/// Where inputs are kept for the next run.
fn directory() -> PathBuf {
    shell::built("bench-tools")
}

fn command(words: &str) -> Command {
    let mut command = shell::command(words);
    command.current_dir(directory());
    command
}

pub fn run(flags: &Flags) -> Result<()> {
    setup::require_everything()?;
    fs::create_dir_all(directory())?;
    if flags.program.is_none() {
        shell::run(&mut shell::command("cargo build --release --package lathe"))?;
    }
    let program = std::path::absolute(flags.program.clone().unwrap_or(shell::built("release/lathe")))?;
    let bench = Bench { program, runs: flags.runs };
    for table in if flags.table.is_empty() { Table::value_variants() } else { &flags.table } {
        let (heading, rows): (_, fn(&Bench, &Machine) -> Result<()>) = match table {
            Table::As => (peers::ASSEMBLING, peers::assemble),
            Table::Ld => (peers::LINKING, peers::link),
            Table::Copies => (growth::HEADING, growth::copies),
            Table::Functions => (growth::HEADING, growth::functions),
        };
        println!("\n{heading}");
        let targets = if flags.target.is_empty() { Target::ALL } else { &flags.target };
        targets.iter().try_for_each(|&target| rows(&bench, &Machine::of(target)))?;
    }
    Ok(())
}
