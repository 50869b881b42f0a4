//! What the caller supplies besides the source.

use alloc::{string::String, vec::Vec};

use lathe_isa::Target;

/// How to assemble.
#[derive(Clone, Debug)]
pub struct Options {
    /// The processor.
    pub target: Target,
    /// GNU flags that belong to the architecture, each one word, such as `-march=rv64gc`.
    pub machine_flags: Vec<String>,
    /// Symbols that are defined before the first line.
    pub symbols: Vec<(String, i64)>,
    /// What `.comment` says made the object, if anything.
    pub producer: String,
    /// What the object holds besides the program.
    pub object: ObjectOptions,
}

/// What an object holds besides its code and data.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ObjectOptions {
    /// Give the object a line table for the source itself, unless the source has a numbered `.file`.
    pub describe_source: bool,
    /// The DWARF version of line tables, from 2 to 5.
    pub dwarf_version: Option<u8>,
    /// The directory that relative file names in debug information start from.
    pub directory: String,
    /// Old and new starts of file names in debug information. The last that fits is used.
    pub prefix_map: Vec<(String, String)>,
    /// Keep `.L` labels in the symbol table.
    pub keep_temporaries: bool,
    /// Compress the debug sections with zlib.
    pub compress_debug_sections: bool,
    /// Do not round a RISC-V code section's size up to its alignment.
    pub unpadded_sections: bool,
    /// Whether to mark the stack as executable or not, if at all.
    pub executable_stack: Option<bool>,
}

impl Options {
    /// The defaults for a target.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            machine_flags: Vec::new(),
            symbols: Vec::new(),
            producer: String::new(),
            object: ObjectOptions::default(),
        }
    }
}

/// Reads the files that `.include` and `.incbin` name.
pub trait Files {
    /// The contents of the file, or why it cannot be read.
    fn read(&mut self, name: &str) -> Result<Vec<u8>, String>;
}
