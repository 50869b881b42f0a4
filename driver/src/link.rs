//! Linking objects and archives into an executable.

use crate::{Diagnostic, Severity, Target};
use alloc::{string::String, vec::Vec};
#[doc(hidden)]
pub use lathe_linker::LtoRequest;
pub use lathe_linker::{
    BuildId, Files as LinkFiles, Input as LinkInput, Options as LinkOptions, Orphans, SortCommon, Strip,
};

/// What [`link`] made.
#[derive(Debug)]
#[non_exhaustive]
pub struct Linked {
    /// The ELF executable, or the object of a partial link, unless there was an error.
    pub executable: Option<Vec<u8>>,
    /// The link map, if the options ask for it. A full region does not prevent it.
    pub map: Option<String>,
    /// A table of how full each memory region is, likewise.
    pub memory_usage: Option<String>,
    /// A list of the sections that garbage collection removed, likewise.
    pub removed: Option<String>,
    /// The table of cross references, likewise.
    pub cross_references: Option<String>,
    /// The import library, if the options ask for it and there was no error.
    pub import_library: Option<Vec<u8>>,
    /// A line for each definition and use of a traced symbol.
    pub trace: String,
    /// The file that a script's `OUTPUT` names.
    pub output_name: Option<String>,
    /// Errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// Links the inputs that `options` names, which `files` supplies, into a static executable.
///
/// ```
/// use lathe_driver::{LinkFiles, LinkInput, LinkOptions, Target, link};
///
/// struct Rom;
///
/// impl LinkFiles for Rom {
///     fn read(&self, path: &str) -> Result<Option<&[u8]>, String> {
///         Ok(match path {
///             "rom.ld" => Some(b"SECTIONS { .magic 0x100 : { LONG(0x4d4f52) } }"),
///             "libempty.a" => Some(b"!<arch>\n"),
///             _ => None,
///         })
///     }
/// }
///
/// let mut options = LinkOptions::default();
/// options.target = Some(Target::CortexM55);
/// options.inputs = vec![LinkInput::Script("rom.ld".into()), LinkInput::File("libempty.a".into())];
/// let executable = link(&options, &Rom).executable.unwrap();
/// assert_eq!(&executable[0x100..0x104], b"ROM\0");
/// ```
pub fn link(options: &LinkOptions, files: &dyn LinkFiles) -> Linked {
    let made = lathe_linker::link(options, files);
    let messages =
        made.messages.into_iter().map(|it| (if it.is_error { Severity::Error } else { Severity::Warning }, it));
    let diagnostics =
        messages.chain(made.remarks.into_iter().map(|it| (Severity::Note, it))).map(|(severity, message)| Diagnostic {
            file: message.file,
            line: message.line,
            column: message.column,
            ..Diagnostic::new(severity, message.text)
        });
    Linked {
        executable: made.image,
        map: made.map,
        memory_usage: made.memory_usage,
        removed: made.removed,
        cross_references: made.cross_references,
        import_library: made.import_library,
        trace: made.trace,
        output_name: made.output_name,
        diagnostics: diagnostics.collect(),
    }
}

/// The linker script that applies when the options name none, for `lathe ld --verbose`.
#[doc(hidden)]
pub fn builtin_linker_script(target: Target) -> String {
    lathe_linker::builtin_script(target)
}
