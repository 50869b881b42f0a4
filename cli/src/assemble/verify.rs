//! `lathe verify` with no board, and `--verify`.

use std::{ffi::OsString, path::Path};

use lathe_driver::{Level, Reference, Severity, Verification, Warnings};

use super::{
    SearchPath,
    flags::{self, Call, Request},
    read_sources, report,
};
use crate::{board, failure::Failure, output, source};

const HELP: &str = "\
Usage: lathe verify --target T [OPTIONS] FILE.s|FILE.c
       lathe verify --board B --call CALL [OPTIONS] FILE.s|FILE.c

Runs every function that Lathe rewrites in an interpreter, beside its original, and fails if they differ.
With --board, runs one function on a board; `lathe verify --board B --help` lists the flags for that.

  -O1, -O2                How to rewrite; by default -O2, or not at all with --against
  --against FILE          Take FILE for the original, and compare every function that both have
  --effort N              Try N percent of the usual number of states

It takes the other flags of `lathe as` too, such as --fast-math, --ordinary-memory, --only, -I and -march.
";

/// Runs `lathe verify`.
pub fn verify(arguments: Vec<OsString>) -> Result<(), Failure> {
    let has = |flag: &str| arguments.iter().any(|word| word.to_string_lossy().split('=').next() == Some(flag));
    if has("--board") || has("--call") {
        return board::verify(arguments);
    }
    let level = if has("--against") { Level::O0 } else { Level::O2 };
    let call = match flags::parse(arguments, level)? {
        Request::Help => return output::print(HELP),
        Request::Version => return output::print(flags::VERSION),
        Request::Translate(call) => call,
    };
    if call.output.is_some() {
        return Err(Failure::Usage("`lathe verify` writes no file; `lathe as --verify` does".into()));
    }
    let read = |path| source::assembly(path, call.options.target(), &call.include_directories);
    let (name, source) = match &call.inputs[..] {
        [only] if only != Path::new("-") => (only.display().to_string(), read(only)?),
        _ => read_sources(&call)?,
    };
    let original =
        call.against.as_deref().map(|path| read(path).map(|text| (path.to_string_lossy(), text))).transpose()?;
    let reference = original.as_ref().map_or(Reference::Assembled, |(name, text)| Reference::Against(name, text));
    let mut includes = SearchPath::new(&call.include_directories, call.inputs.first());
    if original.is_none() {
        // The optimizer's own warnings say why it has left the file alone.
        let translation = lathe_driver::assemble(&name, &source, &call.options, &mut includes);
        report(&translation.diagnostics);
        translation.output.ok_or(Failure::Reported)?;
    }
    let verification = check(&call, &name, &source, reference, &mut includes);
    let comparisons = &verification.comparisons;
    output::print(comparisons.iter().map(|comparison| format!("{comparison}\n")).collect::<String>())?;
    match (verification.has_passed(), comparisons.is_empty(), &original) {
        (false, ..) => return Err(Failure::Reported),
        (true, true, Some(_)) => return Err(Failure::Input("the two files have no function in common".into())),
        (true, true, None) => output::report("lathe: warning: nothing was rewritten; `lathe opt --remarks` says why\n"),
        (true, false, _) => {}
    }
    Ok(())
}

/// Verifies a source, and reports the differences and the blocks that did not run.
pub fn check(call: &Call, name: &str, source: &[u8], reference: Reference, includes: &mut SearchPath) -> Verification {
    let mut verification = lathe_driver::verify(name, source, reference, &call.options, call.effort, includes);
    match call.options.warnings {
        Warnings::Ignore => verification.diagnostics.retain(|found| found.severity == Severity::Error),
        Warnings::Fail => verification.diagnostics.iter_mut().for_each(|found| found.severity = Severity::Error),
        _ => {}
    }
    report(&verification.diagnostics);
    verification
}
