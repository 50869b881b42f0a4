//! `lathe ld`.

mod files;
mod flags;

use crate::{failure::Failure, make, output};
use files::Disk;
use flags::Call;
use std::{ffi::OsString, path::Path};

/// Build systems look for "GNU" here to choose their flags.
const VERSION: &str = concat!("Lathe ", env!("CARGO_PKG_VERSION"), " (compatible with GNU ld 2.40)\n");

/// Runs the subcommand.
pub fn run(arguments: Vec<OsString>) -> Result<(), Failure> {
    let call = Call::parse(arguments).map_err(Failure::Usage)?;
    if call.shows_help {
        return output::print(include_str!("help.txt"));
    }
    if call.shows_version {
        output::print(VERSION)?;
    }
    if let Some(target) = call.options.target.filter(|_| call.shows_script) {
        output::print(lathe_driver::builtin_linker_script(target))?;
    }
    if call.only_version || call.shows_version && call.options.inputs.is_empty() {
        return Ok(());
    }
    if call.options.inputs.is_empty() {
        return Err(Failure::Usage("no input files".into()));
    }
    let disk = Disk::default();
    let linked = lathe_driver::link(&call.options, &disk);
    let read = disk.paths();
    for path in [&call.output].into_iter().chain(&call.map).chain(&call.dependency_file) {
        output::check_spares(Path::new(path), &read)?;
    }
    if call.traces {
        output::print(read.iter().flat_map(|path| [path, "\n"]).collect::<String>())?;
    }
    output::report(&linked.removed.unwrap_or_default());
    for diagnostic in &linked.diagnostics {
        let program = if diagnostic.file.is_some() { "" } else { "lathe: " };
        output::report(&format!("{program}{}\n", diagnostic.to_string().replace('\n', "\n  ")));
    }
    output::print(linked.memory_usage.unwrap_or_default())?;
    if let Some((path, map)) = call.map.zip(linked.map) {
        output::write(Path::new(&path), map.as_bytes())?;
    }
    let executable = linked.executable.ok_or(Failure::Reported)?;
    if let Some(path) = &call.dependency_file {
        // With an empty rule for each input, one that is removed is no error.
        let empty: String = read.iter().map(|input| make::rule(input, [""; 0])).collect();
        output::write(Path::new(path), (make::rule(&call.output, &read) + &empty).as_bytes())?;
    }
    output::write_executable(Path::new(&call.output), &executable)
}
