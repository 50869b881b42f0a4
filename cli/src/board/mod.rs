//! The subcommands that run code on a board.

mod compare;
mod firmware;

use std::{ffi::OsString, iter};

use anyhow::{Result, ensure};
use clap::{Args, Parser};
use lathe_boards::{Board, Diagnostics, Emulation, Platform};

use crate::{failure::Failure, output};
pub use compare::{bench, verify};
pub use firmware::{flash, run};

/// Where to run.
#[derive(Args)]
struct Place {
    #[arg(long, help = Board::names() + ", or a board file")]
    board: String,
    /// Use the probe VID:PID[:SERIAL], also if the board can be emulated
    #[arg(long, value_name = "ID")]
    probe: Option<String>,
    /// Use only this variant of an emulated board, such as vlen256
    #[arg(long, value_name = "NAME", conflicts_with = "probe")]
    variant: Option<String>,
}

impl Place {
    /// QEMU's variants of the board, or else the chip behind a probe.
    fn platforms<'b>(&self, board: &'b Board) -> Result<Vec<Box<dyn Platform + 'b>>> {
        if self.probe.is_some() || (board.qemu.is_none() && self.variant.is_none()) {
            return Ok(vec![Box::new(lathe_probe::Chip::connect(board, self.probe.as_deref())?)]);
        }
        let mut emulations = Emulation::all(board)?;
        if let Some(wanted) = &self.variant {
            let names: Vec<&str> = board.emulation()?.variants.iter().map(|variant| &*variant.name).collect();
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            ensure!(names.contains(&&**wanted), "{} has no variant `{wanted}`; it has {known}", board.name);
            emulations = vec![emulations.remove(names.iter().take_while(|name| *name != wanted).count())];
        }
        Ok(emulations.into_iter().map(|emulation| Box::new(emulation) as _).collect())
    }
}

/// Parses a subcommand's flags and runs it.
fn dispatch<Flags: Parser>(arguments: Vec<OsString>, action: fn(Flags) -> Result<()>) -> Result<(), Failure> {
    match Flags::try_parse_from(iter::once(OsString::new()).chain(arguments)) {
        Ok(flags) => action(flags).map_err(|error| match error.downcast::<Failure>() {
            Ok(failure) => failure,
            Err(error) if error.is::<Diagnostics>() => {
                output::report(&format!("{error:#}\n"));
                Failure::Reported
            }
            Err(error) => Failure::Input(format!("{error:#}")),
        }),
        Err(help) if !help.use_stderr() => output::print(help.to_string()),
        Err(error) => Err(Failure::Usage(error.to_string().trim_start_matches("error: ").trim_end().into())),
    }
}

fn read(path: &std::path::Path) -> Result<Vec<u8>, Failure> {
    std::fs::read(path).map_err(|error| Failure::file("read", path, error))
}
