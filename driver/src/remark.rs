//! What became of each loop.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use core::fmt;

/// What was done to one loop, or why nothing was. It displays as `file:line:column: remark: function: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// The function that holds the loop.
    pub function: String,
    /// The file that `.loc` names, or else the assembly file.
    pub file: String,
    /// The loop's line in that file, from one, or zero if a temporary source has no `.loc`.
    pub line: u32,
    /// Its column, or zero if that is not known.
    pub column: u32,
    /// The passes that changed the loop, by the names that [`Options::disabled_passes`](crate::Options) takes.
    pub applied: Vec<&'static str>,
    /// The pass that declined the loop, and its reason.
    pub declined: Option<(&'static str, String)>,
    /// How many bytes the whole function grew by.
    pub code_growth: i32,
    /// How many more bytes of stack are in use inside the loop.
    pub stack_growth: u32,
    /// The loop is now a search whose loads may reach past the last element that it tests.
    pub reads_ahead: bool,
    /// All of that, for a person.
    pub message: String,
}

impl Remark {
    pub(crate) fn of(remark: lathe_optimizer::Remark) -> Self {
        Self {
            message: remark.to_string(),
            function: remark.function,
            file: remark.file,
            line: remark.line,
            column: remark.column,
            applied: remark.applied.iter().map(|pass| pass.name()).collect(),
            declined: remark.declined.map(|(pass, reason)| (pass.name(), reason.to_string())),
            code_growth: remark.code_growth,
            stack_growth: remark.stack_growth,
            reads_ahead: remark.reads_ahead,
        }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.file)?;
        if self.line > 0 {
            write!(out, ":{}:{}", self.line, self.column)?;
        }
        write!(out, ": remark: {}: {}", self.function, self.message)
    }
}
