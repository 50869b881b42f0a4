//! Errors and warnings, with their places.

use alloc::string::String;
use core::fmt;

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// There is no output.
    Error,
    /// There is output, but it may not be what was meant.
    Warning,
    /// Text that the input asked to have shown.
    Note,
}

/// One message about the input. It displays as `file:line:column: error: message`, without the parts that it lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// The file that it is about.
    pub file: Option<String>,
    /// The line in that file, from one.
    pub line: Option<u32>,
    /// The byte in that line, from one.
    pub column: Option<u32>,
    /// The cause.
    pub message: String,
}

impl Diagnostic {
    /// A diagnostic without a place.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, file: None, line: None, column: None, message: message.into() }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(formatter, "{file}:")?;
            [self.line, self.column].into_iter().flatten().try_for_each(|number| write!(formatter, "{number}:"))?;
            formatter.write_str(" ")?;
        }
        write!(formatter, "{}: {}", self.severity, self.message)
    }
}

impl core::error::Error for Diagnostic {}
