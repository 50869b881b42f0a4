//! The ways in which a run fails, and their exit statuses.

use std::{error::Error, fmt, io, path::Path, process::ExitCode};

use crate::output;

/// Why a subcommand stopped.
#[derive(Debug)]
pub enum Failure {
    /// A wrong call: exit status 2.
    Usage(String),
    /// Bad input, or a file that cannot be read or written: exit status 1.
    Input(String),
    /// Bad input whose diagnostics are already printed: exit status 1.
    Reported,
    /// The firmware that was run gave this status.
    Firmware(u8),
    /// The compiler that was run gave this status, and has said why.
    Compiler(u8),
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) | Self::Input(message) => out.write_str(message),
            Self::Reported => out.write_str("the input has errors"),
            Self::Firmware(status) => write!(out, "the firmware ended with status {status}"),
            Self::Compiler(status) => write!(out, "the compiler ended with status {status}"),
        }
    }
}

impl Error for Failure {}

impl Failure {
    /// A failure to `action` ("read", "write") the file at `path`.
    pub fn file(action: &str, path: &Path, error: io::Error) -> Self {
        Self::Input(format!("cannot {action} {}: {error}", path.display()))
    }

    /// Prints the message and gives the exit status.
    pub fn report(self) -> ExitCode {
        if !matches!(self, Self::Reported | Self::Compiler(_)) {
            output::report(&format!("lathe: error: {self}\n"));
        }
        ExitCode::from(match self {
            Self::Usage(_) => 2,
            Self::Input(_) | Self::Reported => 1,
            Self::Firmware(status) | Self::Compiler(status) => status,
        })
    }
}
