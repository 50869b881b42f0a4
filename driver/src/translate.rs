//! Assembly text to an object, or to better assembly text.

use alloc::{format, string::String, vec::Vec};

use lathe_assembler::{Message, Program};

use crate::{Diagnostic, Includes, Level, Options, Remark, Rewrite, Severity, Warnings};

/// What came of one source file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Translation {
    /// The object or the text, unless there was an error.
    pub output: Option<Vec<u8>>,
    /// Errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// One for each loop, if [`Options::remarks`] is set.
    pub remarks: Vec<Remark>,
    /// For `lathe bisect`.
    #[doc(hidden)]
    pub rewrites: Vec<Rewrite>,
    /// For `lathe --print-plans`.
    #[doc(hidden)]
    pub plans: String,
}

impl Translation {
    /// Names the file that was compiled in place of its assembly, whose lines say nothing of it.
    fn rename(&mut self, assembly: &str, compiled: &str) {
        for remark in self.remarks.iter_mut().filter(|remark| remark.file == assembly) {
            (remark.file, remark.line, remark.column) = (compiled.into(), 0, 0);
        }
        for rewrite in self.rewrites.iter_mut().filter(|rewrite| rewrite.file == assembly) {
            (rewrite.file, rewrite.line) = (compiled.into(), 0);
        }
        for found in self.diagnostics.iter_mut().filter(|found| found.file.as_deref() == Some(assembly)) {
            (found.file, found.line, found.column) = (Some(compiled.into()), None, None);
        }
    }
}

/// Assembles `source` to an ELF object, and optimizes it as far as the options say. `name` is for diagnostics.
///
/// ```
/// use lathe_driver::{NoIncludes, Options, Target, assemble};
///
/// let options = Options::new(Target::CortexM55);
/// let object = assemble("add.s", b"add: adds r0, r1\n bx lr", &options, &mut NoIncludes).output;
/// assert!(object.unwrap().starts_with(b"\x7fELF"));
///
/// let failed = assemble("bad.s", b"  .wrod 1", &options, &mut NoIncludes);
/// assert_eq!(failed.diagnostics[0].to_string(), "bad.s:1:3: error: unknown directive `.wrod`");
/// ```
pub fn assemble(name: &str, source: &[u8], options: &Options, includes: &mut dyn Includes) -> Translation {
    translate(name, source, options, includes, Product::Object)
}

/// Rewrites `source` as far as the options say, into text that GNU as accepts. A rewritten function has its macros
/// expanded, and all else is as it was written. `name` is for diagnostics.
///
/// ```
/// use lathe_driver::{Level, NoIncludes, Options, Target, optimize};
///
/// let source = "
///     .syntax unified
/// clear:
///     movs r1, #0
///     movs r2, #100
/// 1:  str r1, [r0], #4
///     subs r2, #1
///     bne 1b
///     bx lr";
/// let mut options = Options::new(Target::CortexM55);
/// (options.level, options.remarks) = (Level::O1, true);
/// let rewritten = optimize("clear.s", source.as_bytes(), &options, &mut NoIncludes);
/// assert!(String::from_utf8(rewritten.output.unwrap()).unwrap().contains("le\tlr, "));
/// assert_eq!(rewritten.remarks[0].applied, ["hardware-loops"]);
/// ```
pub fn optimize(name: &str, source: &[u8], options: &Options, includes: &mut dyn Includes) -> Translation {
    translate(name, source, options, includes, Product::Text)
}

pub(crate) struct Files<'i>(pub &'i mut dyn Includes);

impl lathe_assembler::Files for Files<'_> {
    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        self.0.read(name)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Product {
    Object,
    Text,
}

fn translate(
    name: &str,
    source: &[u8],
    options: &Options,
    includes: &mut dyn Includes,
    product: Product,
) -> Translation {
    let (mut translation, was_optimized) = attempt(name, source, options, includes, product, false);
    // Each function is laid out alone, so its growth can still come between another and its literal pool.
    if was_optimized && translation.output.is_none() {
        let (mut unchanged, _) = attempt(name, source, options, includes, product, true);
        if unchanged.output.is_some() {
            let mut errors = translation.diagnostics.into_iter().filter(|found| found.severity == Severity::Error);
            unchanged.diagnostics.extend(errors.next().map(|error| Diagnostic {
                severity: Severity::Warning,
                message: format!("no loop in this file is rewritten, since then {}", error.message),
                ..error
            }));
            translation = unchanged;
        }
    }
    translation.diagnostics.retain_mut(|diagnostic| {
        if (diagnostic.severity, options.warnings) == (Severity::Warning, Warnings::Fail) {
            diagnostic.severity = Severity::Error;
        }
        (diagnostic.severity, options.warnings) != (Severity::Warning, Warnings::Ignore)
    });
    translation.output.take_if(|_| translation.diagnostics.iter().any(|found| found.severity == Severity::Error));
    translation
}

/// Also says whether the optimizer ran.
fn attempt(
    name: &str,
    source: &[u8],
    options: &Options,
    includes: &mut dyn Includes,
    product: Product,
    has_no_room: bool,
) -> (Translation, bool) {
    let (mut translation, mut optimizes) = (Translation::default(), false);
    match Program::new(name, source, &options.for_assembler()) {
        Ok(mut program) => {
            program.parse(&mut Files(includes));
            optimizes = options.level != Level::O0 && !program.has_failed();
            if optimizes {
                match options.for_optimizer() {
                    Ok(settings) => {
                        let for_linker = product == Product::Object;
                        rewrite(
                            &mut program,
                            &lathe_optimizer::Options { has_no_room, for_linker, ..settings },
                            &mut translation,
                        );
                        if let Some(compiled) =
                            program.source_name().filter(|_| cfg!(feature = "vectorize") && options.source_is_temporary)
                        {
                            translation.rename(name, &String::from_utf8_lossy(compiled));
                        }
                    }
                    Err(error) => translation.diagnostics.push(error),
                }
            }
            let text = (product == Product::Text).then(|| program.print());
            // Some errors show only in layout, which has more to report even after another.
            translation.output = program.assemble().map(|object| text.unwrap_or(object));
            translation.diagnostics.splice(..0, program.take_messages().into_iter().map(diagnostic));
        }
        Err(message) => translation.diagnostics.push(Diagnostic::new(Severity::Error, message)),
    }
    (translation, optimizes)
}

pub(crate) fn diagnostic(Message { severity, file, line, column, text }: Message) -> Diagnostic {
    let severity = match severity {
        lathe_assembler::Severity::Error => Severity::Error,
        lathe_assembler::Severity::Warning => Severity::Warning,
        lathe_assembler::Severity::Note => Severity::Note,
    };
    placed(severity, (file, line, column), text)
}

fn placed(severity: Severity, (file, line, column): (String, u32, u32), text: String) -> Diagnostic {
    Diagnostic { file: Some(file), line: Some(line), column: Some(column), ..Diagnostic::new(severity, text) }
}

pub(crate) fn rewrite(program: &mut Program, options: &lathe_optimizer::Options, translation: &mut Translation) {
    let report = lathe_optimizer::optimize(program, options);
    for (severity, messages) in [(Severity::Error, report.errors), (Severity::Warning, report.warnings)] {
        translation.diagnostics.extend(messages.into_iter().map(|(place, message)| {
            let (file, line, column) = program.locate(place);
            placed(severity, (file.into(), line, column), message)
        }));
    }
    (translation.plans, translation.rewrites) = (report.plans, report.rewrites);
    translation.remarks.extend(report.remarks.into_iter().map(Remark::of));
}
