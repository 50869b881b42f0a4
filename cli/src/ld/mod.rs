//! `lathe ld`.

mod files;
mod flags;
mod lto;

use crate::{failure::Failure, make, output};
use files::Disk;
use flags::Call;
use lathe_driver::Severity;
use std::{ffi::OsString, path::Path, time::Instant};

/// Build systems look for "GNU" here to choose their flags.
const VERSION: &str = concat!("Lathe ", env!("CARGO_PKG_VERSION"), " (compatible with GNU ld 2.40)\n");

/// Runs the subcommand.
pub fn run(arguments: Vec<OsString>) -> Result<(), Failure> {
    let started = Instant::now();
    let mut call = Call::parse(arguments).map_err(Failure::Usage)?;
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
    let wrapper = lto::Wrapper::new(call.plugin_options, call.options.relocatable);
    call.options.lto = wrapper.is_some();
    let disk = Disk::new(wrapper);
    let mut linked = lathe_driver::link(&call.options, &disk);
    let (read, name) = (disk.paths(), call.output.or(linked.output_name).unwrap_or("a.out".into()));
    for path in [&name].into_iter().chain(&call.map).chain(&call.dependency_file) {
        output::check_spares(Path::new(path), &read)?;
    }
    // An import library may replace its own earlier version.
    let others = read.iter().filter(|&path| Some(path) != call.options.earlier_import_library.as_ref());
    call.import_library.iter().try_for_each(|path| output::check_spares(Path::new(path), others.clone()))?;
    if call.traces {
        output::print(read.iter().flat_map(|path| [path, "\n"]).collect::<String>())?;
    }
    output::report(&(linked.trace + &linked.removed.unwrap_or_default()));
    for diagnostic in linked.diagnostics.iter().filter(|it| it.severity == Severity::Error || !call.hides_warnings) {
        let program = if diagnostic.file.is_some() { "" } else { "lathe: " };
        output::report(&format!("{program}{}\n", diagnostic.to_string().replace('\n', "\n  ")));
    }
    output::print(linked.memory_usage.unwrap_or_default())?;
    if let Some((path, map)) = call.map.zip(linked.map) {
        output::write(Path::new(&path), (map + &linked.cross_references.take().unwrap_or_default()).as_bytes())?;
    }
    output::print(linked.cross_references.unwrap_or_default())?;
    let executable = linked.executable.ok_or(Failure::Reported)?;
    if let Some(path) = &call.dependency_file {
        // With an empty rule for each input, one that is removed is no error.
        let empty: String = read.iter().map(|input| make::rule(input, [""; 0])).collect();
        output::write(Path::new(path), (make::rule(&name, &read) + &empty).as_bytes())?;
    }
    let write = if call.options.relocatable { output::write } else { output::write_executable };
    write(Path::new(&name), &executable)?;
    if let Some((path, library)) = call.import_library.zip(linked.import_library) {
        output::write(Path::new(&path), &library)?;
    }
    if call.shows_time {
        output::report(&format!("lathe: total time in link: {:.6}\n", started.elapsed().as_secs_f64()));
    }
    Ok(())
}
