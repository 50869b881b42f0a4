//! `lathe run` and `lathe flash`.

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use clap::Parser;
use lathe_boards::{Board, Ending, Image, Log, export};

use super::{Place, dispatch, read};
use crate::{failure::Failure, output};

/// Runs firmware under QEMU or through a probe, shows what it prints, and returns its status
#[derive(Parser)]
#[command(bin_name = "lathe run")]
struct Run {
    #[command(flatten)]
    place: Place,
    /// The ELF executable
    firmware: PathBuf,
    /// Stop it after this long; 0 is never
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
}

/// Writes firmware to a board through a probe and starts it, or writes it to a file for another programmer
#[derive(Parser)]
#[command(bin_name = "lathe flash")]
struct Flash {
    /// stm32n6, ra8, or a board file
    #[arg(long, required_unless_present = "output")]
    board: Option<String>,
    /// Use the probe VID:PID[:SERIAL]
    #[arg(long, value_name = "ID", conflicts_with = "output")]
    probe: Option<String>,
    /// The ELF executable
    firmware: PathBuf,
    /// Write raw binary (.bin), Intel HEX (.hex) or S-records (.srec) to FILE instead
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn read_image(path: &Path, board: Option<&Board>) -> Result<Image> {
    let checked = |image: Image| board.map_or(Ok(()), |board| image.check_suits(board)).map(|()| image);
    Image::parse(read(path)?).and_then(checked).with_context(|| path.display().to_string())
}

/// Runs `lathe run`.
pub fn run(arguments: Vec<OsString>) -> Result<(), Failure> {
    dispatch(arguments, |Run { place, firmware, timeout }| {
        let board = Board::find(&place.board)?;
        let image = read_image(&firmware, Some(&board))?;
        let strings = Log::strings(&image).with_context(|| firmware.display().to_string())?;
        let mut log = Log::new(&image, strings.as_ref());
        if log.has_rtt() && board.qemu.is_some() && place.probe.is_none() {
            output::report("lathe: warning: only a probe reads RTT; under QEMU, log through defmt-semihosting\n");
        }
        let limit = if timeout == 0 { Duration::MAX } else { Duration::from_secs(timeout) };
        let mut platforms = place.platforms(&board)?;
        let mut machine = platforms[0].load(&image)?;
        match lathe_boards::run(&mut *machine, &image, limit, &mut |output| log.show(output, &mut io::stdout()))? {
            Ending::Exit(0) => Ok(()),
            // A status that does not fit must not pass for success.
            Ending::Exit(status) => Err(Failure::Firmware(status.try_into().unwrap_or(u8::MAX)).into()),
            ending @ Ending::Fault(_) => bail!("the firmware {ending}"),
            ending @ Ending::Hang(_) => {
                bail!("the firmware {ending}; if it needs more than {timeout} s, give --timeout")
            }
        }
    })
}

/// Runs `lathe flash`.
pub fn flash(arguments: Vec<OsString>) -> Result<(), Failure> {
    dispatch(arguments, |Flash { board, probe, firmware, output }| {
        let board = board.as_deref().map(Board::find).transpose()?;
        let image = read_image(&firmware, board.as_ref())?;
        let Some(path) = output else {
            return lathe_probe::Chip::connect(&board.context("no board")?, probe.as_deref())?.flash(&image);
        };
        output::check_spares(&path, [firmware])?;
        let contents = match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "bin" => image.flat()?,
            "hex" => export::intel_hex(&image)?.into(),
            "srec" => export::s_records(&image)?.into(),
            _ => bail!(Failure::Usage(format!("{} must end in .bin, .hex or .srec", path.display()))),
        };
        Ok(output::write(&path, &contents)?)
    })
}
