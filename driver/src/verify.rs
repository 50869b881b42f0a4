//! Checking that rewritten functions do what their originals do, with no board.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use lathe_assembler::Program;

use crate::{
    Diagnostic, Includes, Level, Options, Severity, Translation,
    translate::{Files, diagnostic, rewrite},
};

/// What a source is compared with.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Reference<'s> {
    /// The source is the original, and is compared with the object that [`assemble`](crate::assemble()) makes of it.
    Assembled,
    /// The same for the text that [`optimize`](crate::optimize()) makes.
    Optimized,
    /// Another file, with its name, is the original. Every function that both have is compared.
    Against(&'s str, &'s [u8]),
}

/// What came of comparing one function. It displays as one line of totals.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The function's name.
    pub function: String,
    /// How many states it was run from.
    pub states: u32,
    /// How many blocks were to be run: a rewrite's new ones, or against another file all of them.
    pub blocks: u32,
    /// How many of those no state reached.
    pub unreached: u32,
    /// Whether the builds differ.
    pub differs: bool,
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { function, states, blocks, unreached, differs } = self;
        match differs {
            true => write!(out, "{function}: differs"),
            false => write!(
                out,
                "{function}: agrees in {states} states, which run {} of {blocks} blocks",
                blocks - unreached
            ),
        }
    }
}

/// What [`verify`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Verification {
    /// One for each function that was compared.
    pub comparisons: Vec<Comparison>,
    /// An error for each difference and for bad input, and a warning for each function with blocks that did not run.
    pub diagnostics: Vec<Diagnostic>,
    /// What the optimizer had to say, for the fuzzer.
    #[doc(hidden)]
    pub rewriting: Translation,
}

impl Verification {
    /// Whether there is no error.
    pub fn has_passed(&self) -> bool {
        self.diagnostics.iter().all(|found| found.severity != Severity::Error)
    }
}

/// Runs each function that differs from its original in an interpreter, beside that original, from states that it
/// makes up. The number of states is `effort` percent of the usual.
///
/// ```
/// use lathe_driver::{NoIncludes, Options, Reference, Target, verify};
///
/// let options = Options::new(Target::Rv64gcv);
/// let original = Reference::Against("old.s", b".global twice\ntwice: add a0, a0, a0\n ret");
/// let check = |source: &[u8]| verify("new.s", source, original, &options, 100, &mut NoIncludes);
/// assert!(check(b".global twice\ntwice: slli a0, a0, 1\n ret").has_passed());
/// assert!(!check(b".global twice\ntwice: slliw a0, a0, 1\n ret").has_passed());
/// ```
pub fn verify(
    name: &str,
    source: &[u8],
    reference: Reference,
    options: &Options,
    effort: u32,
    includes: &mut dyn Includes,
) -> Verification {
    let (is_rewrite, original) = match reference {
        Reference::Against(name, source) => (false, (name, source)),
        _ => (true, (name, source)),
    };
    // Another file was not made under Lathe's rule that an unknown access is kept.
    let (ordinary_memory, fast_math) = (options.ordinary_memory || !is_rewrite, options.fast_math);
    let settings = lathe_verifier::Options { is_rewrite, ordinary_memory, fast_math, effort };
    let mut verification = Verification::default();
    let mut attempt = |has_no_room: bool| {
        let mut old = parse(original.0, original.1, options, includes)?;
        let mut new = parse(name, source, options, includes)?;
        if options.level != Level::O0 {
            let for_linker = matches!(reference, Reference::Assembled);
            let passes = options.for_optimizer().map_err(|error| Vec::from([error]))?;
            verification.rewriting = Translation::default();
            rewrite(
                &mut new,
                &lathe_optimizer::Options { has_no_room, for_linker, ..passes },
                &mut verification.rewriting,
            );
        }
        Ok(lathe_verifier::compare(&mut old, &mut new, settings))
    };
    let refusal = |error: lathe_verifier::Error| {
        let error = Diagnostic::new(Severity::Error, format!("cannot verify: {}", error.cause));
        Vec::from([Diagnostic { file: Some(name.into()), ..error }])
    };
    // Rewrites are held back only where `assemble` would hold them back, or others would pass unchecked.
    let outcome = attempt(false).and_then(|first| match first {
        Err(error) if error.is_unassembled => attempt(true)?.map_err(|_| refusal(error)),
        _ => first.map_err(refusal),
    });
    match outcome {
        Ok(verdicts) => verdicts.into_iter().for_each(|verdict| verification.add(verdict)),
        Err(errors) => verification.diagnostics = errors,
    }
    verification
}

fn parse<'s>(
    name: &str,
    source: &'s [u8],
    options: &Options,
    includes: &mut dyn Includes,
) -> Result<Program<'s>, Vec<Diagnostic>> {
    let program = Program::new(name, source, &options.for_assembler());
    let mut program = program.map_err(|message| Vec::from([Diagnostic::new(Severity::Error, message)]))?;
    program.parse(&mut Files(includes));
    if program.has_failed() { Err(program.take_messages().into_iter().map(diagnostic).collect()) } else { Ok(program) }
}

impl Verification {
    fn add(&mut self, verdict: lathe_verifier::Verdict) {
        let (function, unreached) = (verdict.function, verdict.unreached);
        let mut say = |severity, message| {
            let (file, line) = (Some(verdict.place.0.clone()), Some(verdict.place.1));
            self.diagnostics.push(Diagnostic { file, line, ..Diagnostic::new(severity, message) });
        };
        if let Some(difference) = &verdict.difference {
            let (what, state) = (&difference.what, &difference.state);
            say(Severity::Error, format!("`{function}` differs from the original: {what}\n  smallest state: {state}"));
        } else if !unreached.is_empty() {
            let cause = verdict.unknown.map(|text| format!("; {text} has no meaning")).unwrap_or_default();
            let (count, all, names) = (unreached.len(), verdict.blocks, unreached.join(", "));
            say(Severity::Warning, format!("`{function}` is not verified in {count} of {all} blocks: {names}{cause}"));
        }
        let (states, blocks, differs) = (verdict.states, verdict.blocks, verdict.difference.is_some());
        self.comparisons.push(Comparison { function, states, blocks, unreached: unreached.len() as u32, differs });
    }
}
