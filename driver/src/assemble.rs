//! Assembly text to an object.

use alloc::{string::String, vec::Vec};

use lathe_assembler::{Message, Program};

use crate::{Diagnostic, Options, Remark, Severity, Warnings, optimize::rewrite};

/// Reads the files that `.include` and `.incbin` name. A closure does.
pub trait Includes {
    /// The contents of the file, or why it cannot be read.
    fn read(&mut self, name: &str) -> Result<Vec<u8>, String>;
}

impl<F: FnMut(&str) -> Result<Vec<u8>, String>> Includes for F {
    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        self(name)
    }
}

/// For a source that stands alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn read(&mut self, _: &str) -> Result<Vec<u8>, String> {
        Err("no files are available".into())
    }
}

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
    /// The vectorizer's plans, if [`Options::print_plans`] is set. The layout may change.
    pub plans: String,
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
    translate(name, source, options, includes, |program| program.assemble())
}

struct Files<'i>(&'i mut dyn Includes);

impl lathe_assembler::Files for Files<'_> {
    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        self.0.read(name)
    }
}

/// Parses and rewrites a source, and lets `finish` make the output.
pub(crate) fn translate(
    name: &str,
    source: &[u8],
    options: &Options,
    includes: &mut dyn Includes,
    finish: impl FnOnce(&mut Program) -> Option<Vec<u8>>,
) -> Translation {
    let mut translation = Translation::default();
    match Program::new(name, source, &options.for_assembler()) {
        Ok(mut program) => {
            program.parse(&mut Files(includes));
            if !program.has_failed() {
                rewrite(&mut program, options, &mut translation);
            }
            // Even after an error, layout has more to report.
            translation.output = finish(&mut program);
            translation.diagnostics.splice(..0, program.take_messages().into_iter().map(diagnostic));
        }
        Err(message) => translation.diagnostics.push(Diagnostic::new(Severity::Error, message)),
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

fn diagnostic(Message { severity, file, line, column, text }: Message) -> Diagnostic {
    let severity = match severity {
        lathe_assembler::Severity::Error => Severity::Error,
        lathe_assembler::Severity::Warning => Severity::Warning,
        lathe_assembler::Severity::Note => Severity::Note,
    };
    Diagnostic { file: Some(file), line: Some(line), column: Some(column), ..Diagnostic::new(severity, text) }
}
