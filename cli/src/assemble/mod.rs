//! `lathe as` and `lathe opt`.

mod flags;
mod includes;
mod remarks;
mod verify;

use std::{
    env,
    ffi::OsString,
    fs,
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
};

use lathe_driver::{Diagnostic, Includes, Level, Options, Reference, Translation};

use crate::{bisect, failure::Failure, make, output};
use flags::{Call, Request};
pub use includes::SearchPath;
pub use verify::verify;

/// A person reads the first few messages; a program may want them all.
const MESSAGES_ON_A_TERMINAL: usize = 30;

/// [`lathe_driver::assemble`] or [`lathe_driver::optimize`].
pub type Translate = fn(&str, &[u8], &Options, &mut dyn Includes) -> Translation;

/// What tells the two subcommands apart.
struct Tool {
    usage: &'static str,
    level: Level,
    output: &'static str,
    works_in_place: bool,
    translate: Translate,
}

/// Runs `lathe as`.
pub fn assemble(arguments: Vec<OsString>) -> Result<(), Failure> {
    let usage = "Usage: lathe as [OPTIONS] [FILE.s ...] [-o FILE.o]\n\nAssembles, by default at -O0 and to a.out.";
    run(
        &Tool { usage, level: Level::O0, output: "a.out", works_in_place: false, translate: lathe_driver::assemble },
        arguments,
    )
}

/// Runs `lathe opt`.
pub fn optimize(arguments: Vec<OsString>) -> Result<(), Failure> {
    let usage = "Usage: lathe opt [OPTIONS] [FILE.s] [-o FILE.s]\n\nRewrites assembly, by default at -O1 and to standard output.";
    run(
        &Tool { usage, level: Level::O1, output: "-", works_in_place: true, translate: lathe_driver::optimize },
        arguments,
    )
}

fn run(tool: &Tool, arguments: Vec<OsString>) -> Result<(), Failure> {
    let mut call = match flags::parse(arguments, tool.level)? {
        Request::Help => return output::print(format!("{}\n\n{}", tool.usage, flags::HELP)),
        Request::Version => return output::print(flags::VERSION),
        Request::Translate(call) => call,
    };
    if call.against.is_some() {
        return Err(Failure::Usage("`--against` is a flag of `lathe verify`".into()));
    }
    let destination = call.output.as_deref().unwrap_or(Path::new(tool.output));
    let (name, source) = read_sources(&call)?;
    let mut includes = SearchPath::new(&call.include_directories, call.inputs.first());
    let is_temporary = |path: &PathBuf| path == Path::new("-") || path.parent() == Some(&env::temp_dir());
    call.options.source_is_temporary = !tool.works_in_place && call.inputs.iter().all(is_temporary);
    let unit = bisect::Unit::of(&source);
    if let Some(unit) = &unit {
        call.options.lists_rewrites = true;
        call.options.max_rewrites = unit.limit().into_iter().chain(call.options.max_rewrites).min();
    }
    let mut translation = (tool.translate)(&name, &source, &call.options, &mut includes);
    unit.map_or(Ok(()), |unit| unit.list(&translation.rewrites))?;
    translation.remarks.retain(|remark| !(call.hides_missed && remark.applied.is_empty()));
    let sources: Vec<_> =
        call.inputs.iter().chain(&includes.found).chain(&call.profile).filter(|path| *path != Path::new("-")).collect();
    output::check_spares(
        destination,
        if tool.works_in_place { includes.found.iter().collect() } else { sources.clone() },
    )?;
    call.dependencies.iter().try_for_each(|rules| output::check_spares(rules, &sources))?;
    report(&translation.diagnostics);
    output::report(&translation.plans);
    if let Some(format) = call.remarks.filter(|_| translation.output.is_some()) {
        output::report(&remarks::render(&translation.remarks, format));
    }
    let product = translation.output.ok_or(Failure::Reported)?;
    if call.verifies && call.options.level != Level::O0 {
        let reference = if tool.works_in_place { Reference::Optimized } else { Reference::Assembled };
        let mut includes = SearchPath::new(&call.include_directories, call.inputs.first());
        verify::check(&call, &name, &source, reference, &mut includes)
            .has_passed()
            .then_some(())
            .ok_or(Failure::Reported)?;
    }
    output::write(destination, &product)?;
    call.dependencies.iter().try_for_each(|rules| output::write(rules, make::rule(destination, &sources).as_bytes()))
}

/// The name and text of the source. Several files are one source, with a line marker before each.
fn read_sources(call: &Call) -> Result<(String, Vec<u8>), Failure> {
    let read = |path: &Path| {
        if path != Path::new("-") {
            return Ok((
                path.display().to_string(),
                fs::read(path).map_err(|error| Failure::file("read", path, error))?,
            ));
        }
        let mut text = Vec::new();
        io::stdin().read_to_end(&mut text).map_err(|error| Failure::file("read", path, error))?;
        Ok(("<stdin>".to_owned(), text))
    };
    match &call.inputs[..] {
        [] => read(Path::new("-")),
        [only] => read(only),
        several => several.iter().try_fold((String::new(), Vec::new()), |(_, mut all), path| {
            let (name, text) = read(path)?;
            all.extend(
                format!("\n# 1 \"{}\"\n", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")).bytes(),
            );
            all.extend(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text));
            Ok((name, all))
        }),
    }
}

fn report(diagnostics: &[Diagnostic]) {
    let shown =
        if io::stderr().is_terminal() { diagnostics.len().min(MESSAGES_ON_A_TERMINAL) } else { diagnostics.len() };
    let mut text: String = diagnostics[..shown].iter().map(|diagnostic| format!("{diagnostic}\n")).collect();
    if shown < diagnostics.len() {
        text += &format!("lathe: {} more; redirect standard error to see them all\n", diagnostics.len() - shown);
    }
    output::report(&text);
}
