//! The project's chores: `cargo xtask --help` lists them.

mod bare_metal;
mod bench;
mod dsp;
mod emulation;
mod example;
mod guided;
mod programs;
mod regression;
mod rust_firmware;
mod scripts;
mod setup;
mod shell;
mod test;
#[cfg(unix)]
mod tools;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use lathe_boards::Board;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the example firmware with Lathe alone, into target/firmware
    BuildFirmware(Boards),
    /// Run the example firmware under QEMU at -O0, -O1 and -O2, and compare
    Qemu(Boards),
    /// Count the example kernels' instructions beside GCC's and Clang's, into target/bench
    #[command(args_conflicts_with_subcommands = true)]
    Bench {
        #[command(subcommand)]
        suite: Option<Suite>,
        #[command(flatten)]
        boards: Boards,
        /// Only the kernels with this in their name
        #[arg(long, default_value = "")]
        only: String,
    },
    /// Profile an application of CMSIS-DSP with and without Lathe's rewrites, into target/profile/cmsis-dsp.html
    Profile,
    /// Write the example firmware, at -O2, to a board through a probe, and run it
    Flash {
        /// stm32n6, ra8, or a board file
        #[arg(long)]
        board: String,
        /// Use the probe VID:PID[:SERIAL]
        #[arg(long)]
        probe: Option<String>,
    },
    /// Build the Rust firmware, and run it under QEMU
    RustFirmware,
    /// Check formatting, lints and the no_std build, and run all tests
    Test,
    /// Hunt miscompiles with generated loops, or faults of a parser
    #[command(disable_help_flag = true)]
    Fuzz {
        #[arg(allow_hyphen_values = true)]
        flags: Vec<String>,
    },
    /// Fuzz the parsers with libFuzzer, guided by coverage
    FuzzParsers(guided::Flags),
    /// Link generated scripts and objects with Lathe and with GNU ld, and compare
    Scripts(scripts::Flags),
    /// Compile the example firmware's C to assembly again
    Regenerate,
}

#[derive(Subcommand)]
enum Suite {
    /// Check and measure CMSIS-DSP through Lathe, beside GCC and Clang
    CmsisDsp(dsp::Flags),
    /// Measure whole libraries on the Cortex-M55, beside GCC and Clang at -O3
    Programs,
    /// Measure the time and memory of `as` and `ld`, beside their peers and as the input grows
    #[cfg(unix)]
    Tools(tools::Flags),
}

#[derive(Args)]
struct Boards {
    /// A built-in board or a board file; without it, every built-in board that suits
    #[arg(long)]
    board: Vec<String>,
}

impl Boards {
    fn chosen(&self, suits: fn(&Board) -> bool) -> Result<Vec<Board>> {
        if self.board.is_empty() {
            return Ok(Board::built_in().filter(suits).collect());
        }
        self.board.iter().map(|name| Board::find(name)).collect()
    }

    fn emulated(&self) -> Result<Vec<Board>> {
        self.chosen(|board| board.qemu.is_some())
    }
}

fn main() -> ExitCode {
    run(Task::parse()).map_or_else(
        |error| {
            eprintln!("xtask: error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::BuildFirmware(boards) => boards.chosen(|_| true)?.iter().try_for_each(example::build_all_levels),
        Task::Qemu(boards) => regression::run(&boards.emulated()?),
        Task::Bench { suite: Some(Suite::CmsisDsp(flags)), .. } => dsp::run(&flags),
        #[cfg(unix)]
        Task::Bench { suite: Some(Suite::Tools(flags)), .. } => tools::run(&flags),
        Task::Bench { suite: Some(Suite::Programs), .. } => programs::run(),
        Task::Bench { suite: None, boards, only } => bench::run(&boards.emulated()?, &only),
        Task::Profile => dsp::profile(),
        Task::Flash { board, probe } => example::flash(&board, probe.as_deref()),
        Task::RustFirmware => rust_firmware::run(&bare_metal::Core::find()?),
        Task::Test => test::run(),
        Task::Fuzz { flags } => shell::run(shell::command("cargo run --quiet --bin lathe-fuzz --").args(flags)),
        Task::FuzzParsers(flags) => guided::run(&flags),
        Task::Scripts(flags) => scripts::run(&flags),
        Task::Regenerate => example::regenerate(),
    }
}
