//! The files that a source names.

use alloc::{string::String, vec::Vec};

/// Reads the files that `.include` and `.incbin` name. A closure does.
///
/// ```
/// use lathe_driver::{Options, Target, assemble};
///
/// let mut includes = |name: &str| match name {
///     "sizes.inc" => Ok(b".equ TAPS, 32".to_vec()),
///     _ => Err("no such file".to_owned()),
/// };
/// let source = b".include \"sizes.inc\"\n li a0, TAPS";
/// assert!(assemble("taps.s", source, &Options::new(Target::Rv32gcv), &mut includes).output.is_some());
/// ```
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
