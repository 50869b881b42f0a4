//! What the assembler has to say about its input.

use alloc::string::String;

/// How serious a message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// There is no output.
    Error,
    /// There is output, but it may not be what was meant.
    Warning,
    /// The text of a `.print`.
    Note,
}

/// A message with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// How serious it is.
    pub severity: Severity,
    /// The file, as line markers name it.
    pub file: String,
    /// The line, from one.
    pub line: u32,
    /// The byte in that line, from one.
    pub column: u32,
    /// The cause.
    pub text: String,
}

/// Source text with its control characters escaped, so that they cannot drive a terminal.
pub(crate) fn printable(text: &[u8]) -> String {
    let mut result = String::new();
    for character in String::from_utf8_lossy(text).chars() {
        match character {
            '\t' => result.push(' '),
            _ if character.is_control() => result.extend(character.escape_default()),
            _ => result.push(character),
        }
    }
    result
}

/// Source text to quote in a message, cut short.
pub(crate) fn shown(text: &[u8]) -> String {
    const LONGEST: usize = 200;
    if text.len() > LONGEST { printable(&text[..LONGEST]) + "..." } else { printable(text) }
}
