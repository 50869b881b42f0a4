//! Assembly text to better assembly text.

use lathe_assembler::Program;

use crate::{Diagnostic, Includes, Level, Options, Remark, Severity, Translation, assemble::translate};

/// Rewrites `source` as far as the options say, into text that GNU as accepts. A rewritten function has its macros
/// expanded, and all else is as it was written. `name` is for diagnostics.
///
/// ```
/// use lathe_driver::{Level, NoIncludes, Options, Target, optimize};
///
/// let mut options = Options::new(Target::CortexM55);
/// options.level = Level::O1;
/// let source = b"twice:\n\tlsls r0, #1 @ no loop here\n\tbx lr\n";
/// assert_eq!(optimize("twice.s", source, &options, &mut NoIncludes).output.unwrap(), source);
/// ```
pub fn optimize(name: &str, source: &[u8], options: &Options, includes: &mut dyn Includes) -> Translation {
    translate(name, source, options, includes, |program| {
        let text = program.print();
        // Some errors show only in layout.
        program.assemble().map(|_| text)
    })
}

/// Runs the optimizer, if the level asks for it.
pub(crate) fn rewrite(program: &mut Program, options: &Options, translation: &mut Translation) {
    if options.level == Level::O0 {
        return;
    }
    let report = match options.for_optimizer() {
        Ok(options) => lathe_optimizer::optimize(program, &options),
        Err(error) => return translation.diagnostics.push(error),
    };
    for (severity, messages) in [(Severity::Error, report.errors), (Severity::Warning, report.warnings)] {
        translation.diagnostics.extend(messages.into_iter().map(|(place, message)| {
            let (file, line, column) = program.locate(place);
            Diagnostic {
                file: Some(file.into()),
                line: Some(line),
                column: Some(column),
                ..Diagnostic::new(severity, message)
            }
        }));
    }
    translation.plans = report.plans;
    translation.remarks.extend(report.remarks.into_iter().map(Remark::of));
}
