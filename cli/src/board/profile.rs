//! `lathe profile`.

use std::{
    ffi::OsString,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use lathe_boards::{
    Board, Ending, Image, Log, Output, Platform, interrupt,
    profile::{self, Profile, Recording},
};

use super::{Format, Place, Report, dispatch, firmware::read_image};
use crate::{failure::Failure, output};

/// Runs firmware, and reports where its time goes and what Lathe gained
#[derive(Parser)]
#[command(bin_name = "lathe profile")]
struct Flags {
    #[command(flatten)]
    place: Place,
    /// The ELF executable; with -g, the report has source lines
    firmware: PathBuf,
    /// Run this build too, and set the two side by side
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Stop each run after this long; 0 is never
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    #[command(flatten)]
    report: Report,
}

/// Runs `lathe profile`.
pub fn profile(arguments: Vec<OsString>) -> Result<(), Failure> {
    dispatch(arguments, |flags: Flags| {
        let paths = [Some(&flags.firmware), flags.against.as_ref()].into_iter().flatten();
        output::check_spares(&flags.report.output, paths.clone())?;
        let board = Board::find(&flags.place.board)?;
        let read = |path: &PathBuf| {
            let image = read_image(path, Some(&board))?;
            Profile::check(&image).with_context(|| path.display().to_string())?;
            Ok(image)
        };
        let images = paths.clone().map(read).collect::<Result<Vec<_>>>()?;
        interrupt::catch()?;
        let mut profiles = Vec::new();
        for (path, image) in paths.zip(&images) {
            profiles.push(flags.run(&board, path, image).with_context(|| path.display().to_string())?);
            if interrupt::has_come() {
                break;
            }
        }
        let render = match flags.report.format() {
            Format::Table => profile::table,
            Format::Json => profile::json,
            Format::Html => profile::html,
        };
        Ok(output::write(&flags.report.output, render(&profiles[0], profiles.get(1)).as_bytes())?)
    })
}

impl Flags {
    /// What the firmware prints goes to standard error, since the report may go to standard output.
    fn run(&self, board: &Board, path: &Path, image: &Image) -> Result<Profile> {
        let (name, strings) = (path.display().to_string(), Log::strings(image)?);
        let mut log = Log::new(image, strings.as_ref());
        let mut show = |output: Output| log.show(output, &mut io::stderr());
        let limit = if self.timeout == 0 { Duration::MAX } else { Duration::from_secs(self.timeout) };
        let (platform, recording) = with_progress(&name, || match self.place.emulations(board)? {
            Some(emulations) => Ok((emulations[0].name(), Recording::count(&emulations[0], image, limit, &mut show)?)),
            None => {
                let mut chip = self.place.chip(board)?;
                Ok((chip.name(), chip.sample(image, limit, &mut show)?))
            }
        })?;
        ensure!(!recording.counts.is_empty(), "the firmware {} before anything was recorded", recording.ending);
        match &recording.ending {
            Ending::Exit(0) => {}
            Ending::Hang(_) if self.against.is_none() => {}
            Ending::Hang(_) => output::report(&format!(
                "lathe: warning: {name} did not end, so the builds may have done different work\n"
            )),
            ending => output::report(&format!("lathe: warning: {name} {ending}\n")),
        }
        Profile::of(&name, platform, image, &recording)
    }
}

/// Says now and then how long `work` has taken: often on a terminal, and seldom in a log.
fn with_progress<T>(name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (is_terminal, start, (done, waiting)) = (io::stderr().is_terminal(), Instant::now(), mpsc::channel::<()>());
    let (period, end) = if is_terminal { (1, "\x1b[K\r") } else { (5, "\n") };
    thread::scope(|scope| {
        scope.spawn(move || {
            while waiting.recv_timeout(Duration::from_secs(period)) == Err(RecvTimeoutError::Timeout) {
                let seconds = start.elapsed().as_secs();
                output::report(&format!("lathe: {name} has run for {seconds} s; Ctrl-C stops it and reports{end}"));
            }
            output::report(if is_terminal { "\x1b[K" } else { "" });
        });
        let result = work();
        drop(done);
        result
    })
}
