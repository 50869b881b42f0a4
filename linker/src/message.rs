//! Errors and warnings.

use alloc::{borrow::Cow, string::String};

pub(crate) type Result<T> = core::result::Result<T, Message>;

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// Whether the link fails.
    pub is_error: bool,
    /// The script, object or source file at fault.
    pub file: Option<String>,
    /// The line in that file, from 1.
    pub line: Option<u32>,
    /// The column in that line, from 1.
    pub column: Option<u32>,
    /// The cause. Further lines give detail.
    pub text: String,
}

impl Message {
    pub(crate) fn new(text: String) -> Self {
        Self { is_error: true, file: None, line: None, column: None, text }
    }

    pub(crate) fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub(crate) fn warning(self) -> Self {
        Self { is_error: false, ..self }
    }
}

/// An error with formatted text.
macro_rules! error {
    ($($argument:tt)*) => { $crate::message::Message::new(alloc::format!($($argument)*)) };
}
pub(crate) use error;

/// A name from an object or a script, for showing.
pub(crate) fn text(name: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(name)
}
