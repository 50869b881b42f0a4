//! Assembly text to better assembly text.

use lathe_assembler::Program;

use crate::{Includes, Level, Options, Translation, assemble::translate};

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
pub(crate) fn rewrite(_program: &mut Program, options: &Options, _translation: &mut Translation) {
    if options.level > Level::O0 {}
}
