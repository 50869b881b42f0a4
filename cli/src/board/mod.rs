//! The subcommands that run code on a board.

mod compare;
mod firmware;
mod profile;

use std::{ffi::OsString, iter, path::PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, Parser, ValueEnum};
use lathe_boards::{Board, Diagnostics, Emulation, Platform};
use lathe_probe::Chip;

use crate::{failure::Failure, output};
pub use compare::{bench, verify};
pub use firmware::{flash, run};
pub use profile::profile;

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
        Ok(match self.emulations(board)? {
            Some(emulations) => emulations.into_iter().map(|emulation| Box::new(emulation) as _).collect(),
            None => vec![Box::new(self.chip(board)?)],
        })
    }

    fn chip(&self, board: &Board) -> Result<Chip> {
        Chip::connect(board, self.probe.as_deref())
    }

    /// Nothing, if a probe is to be used.
    fn emulations<'b>(&self, board: &'b Board) -> Result<Option<Vec<Emulation<'b>>>> {
        if self.probe.is_some() || (board.qemu.is_none() && self.variant.is_none()) {
            return Ok(None);
        }
        let mut emulations = Emulation::all(board)?;
        if let Some(wanted) = &self.variant {
            let names: Vec<&str> = board.emulation()?.variants.iter().map(|variant| &*variant.name).collect();
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            ensure!(names.contains(&&**wanted), "{} has no variant `{wanted}`; it has {known}", board.name);
            emulations = vec![emulations.remove(names.iter().take_while(|name| *name != wanted).count())];
        }
        Ok(Some(emulations))
    }
}

/// Where a report goes.
#[derive(Args)]
struct Report {
    /// The form of the report [default: by the extension of -o, or table]
    #[arg(long)]
    format: Option<Format>,
    /// Write the report to FILE
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Json,
    Html,
}

impl Report {
    fn format(&self) -> Format {
        let by_extension = Format::from_str(&self.output.extension().unwrap_or_default().to_string_lossy(), true);
        self.format.or(by_extension.ok()).unwrap_or(Format::Table)
    }
}

/// Parses a subcommand's flags and runs it.
pub fn dispatch<Flags: Parser>(arguments: Vec<OsString>, action: fn(Flags) -> Result<()>) -> Result<(), Failure> {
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
