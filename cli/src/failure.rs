//! The ways in which a run fails, and their exit statuses.

use std::{io, path::Path, process::ExitCode};

/// Why a subcommand stopped.
#[derive(Debug)]
pub enum Failure {
    /// A wrong call: exit status 2.
    Usage(String),
    /// Bad input, or a file that cannot be read or written: exit status 1.
    Input(String),
    /// Bad input whose diagnostics are already printed: exit status 1.
    Reported,
}

impl Failure {
    /// A failure to `action` ("read", "write") the file at `path`.
    pub fn file(action: &str, path: &Path, error: io::Error) -> Self {
        Self::Input(format!("cannot {action} {}: {error}", path.display()))
    }

    /// Prints the message and gives the exit status.
    pub fn report(self) -> ExitCode {
        if let Self::Usage(message) | Self::Input(message) = &self {
            eprintln!("lathe: error: {message}");
        }
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}
