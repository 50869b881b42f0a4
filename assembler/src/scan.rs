//! Splits text into labels, statements and comments, without copying it.

use alloc::{borrow::Cow, vec::Vec};
use core::ops::Range;

use memchr::memchr;

use crate::dialect::Facts;
use crate::search::occurrences;

const NAME: u8 = 1;
const BLANK: u8 = 2;
/// May end a statement, or hide what would.
const SPECIAL: u8 = 4;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' | b'$' | 0x80.. => NAME,
            b' ' | b'\t' | b'\r' | 0x0c => BLANK,
            b'\n' | b';' | b'"' | b'\'' | b'/' | b'\\' | b'#' | b'@' => SPECIAL,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
pub fn is_name(byte: u8) -> bool {
    CLASSES[byte as usize] == NAME
}

#[inline]
pub fn is_blank(byte: u8) -> bool {
    CLASSES[byte as usize] == BLANK
}

/// The offset of the first byte from `at` on that fails the test.
#[inline]
pub fn skip(text: &[u8], mut at: usize, test: impl Fn(u8) -> bool) -> usize {
    while at < text.len() && test(text[at]) {
        at += 1;
    }
    at
}

/// The offset after the string that starts at `at`, or of the end of its line if it is not closed.
pub fn string_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = skip(text, at + 1, |byte| !matches!(byte, b'"' | b'\\' | b'\n'));
        match text[at..] {
            [b'"', ..] => return at + 1,
            [b'\\', _, ..] => at += 1,
            [b'\\'] => return at + 1,
            _ => return at,
        }
    }
}

/// The offset after the character constant that starts at `at`. Its closing quote is optional.
pub fn character_end(text: &[u8], at: usize) -> usize {
    let end = match text[at + 1..] {
        [] | [b'\n', ..] => return at + 1,
        [b'\\', escaped, ..] if escaped != b'\n' => at + 3,
        _ => at + 2,
    };
    end + usize::from(text.get(end) == Some(&b'\''))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PieceKind {
    /// A name, which a colon follows.
    Label,
    Statement {
        /// The length of the name that it starts with.
        name: usize,
        has_comment: bool,
    },
    /// With its delimiters.
    Comment,
    /// A `/*` that nothing closes.
    OpenComment,
    LineEnd,
}

pub struct Piece {
    pub kind: PieceKind,
    pub range: Range<usize>,
}

impl Piece {
    /// The name that a statement starts with; nothing for any other piece.
    pub fn name<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        let PieceKind::Statement { name, .. } = self.kind else { return &[] };
        &text[self.range.start..][..name]
    }
}

#[derive(Clone, Copy)]
pub struct Scanner {
    comment: u8,
    double_slash: bool,
}

impl Scanner {
    pub fn new(facts: &Facts) -> Self {
        Self { comment: facts.comment, double_slash: facts.double_slash_comments }
    }

    /// The next piece from `*at` on.
    #[inline]
    pub fn next(self, text: &[u8], at: &mut usize) -> Option<Piece> {
        let start = skip(text, *at, |byte| is_blank(byte) || byte == b';');
        let (kind, end, next) = match *text.get(start)? {
            b'\n' => (PieceKind::LineEnd, start + 1, start + 1),
            first if is_name(first) => self.statement(text, start, skip(text, start + 1, is_name)),
            b'"' => self.statement(text, start, string_end(text, start)),
            b'/' if text.get(start + 1) == Some(&b'*') => match occurrences(&text[start + 2..], b"*/").next() {
                Some(length) => (PieceKind::Comment, start + length + 4, start + length + 4),
                None => (PieceKind::OpenComment, text.len(), text.len()),
            },
            first if first == b'#' || self.starts_line_comment(&text[start..]) => {
                let end = memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length);
                (PieceKind::Comment, end - usize::from(text[end - 1] == b'\r'), end)
            }
            _ => self.statement(text, start, start),
        };
        *at = next;
        Some(Piece { kind, range: start..end })
    }

    fn starts_line_comment(self, text: &[u8]) -> bool {
        text.first() == Some(&self.comment) || self.double_slash && text.starts_with(b"//")
    }

    #[inline]
    fn statement(self, text: &[u8], start: usize, name_end: usize) -> (PieceKind, usize, usize) {
        let mut at = skip(text, name_end, is_blank);
        // After a blank, `:lower16:` is an operand.
        let is_label = |colon: usize| colon == name_end || !text[skip(text, colon + 1, is_name)..].starts_with(b":");
        if text.get(at) == Some(&b':') && name_end > start && is_label(at) {
            return (PieceKind::Label, name_end, at + 1);
        }
        let (mut has_comment, mut quoted_until) = (false, name_end);
        loop {
            at = skip(text, at, |byte| CLASSES[byte as usize] != SPECIAL);
            at = match text[at..] {
                [] | [b'\n' | b';', ..] => break,
                [b'"', ..] => string_end(text, at),
                [b'\'', ..] => {
                    quoted_until = character_end(text, at);
                    quoted_until
                }
                [b'\\', b'@', ..] => at + 2,
                [b'/', b'*', ..] => match self.inner_comment_end(text, at) {
                    Some(end) => {
                        has_comment = true;
                        end
                    }
                    None => break,
                },
                _ if self.starts_line_comment(&text[at..]) && !is_version(text, start, at) => break,
                _ => at + 1,
            };
        }
        let mut end = at;
        while end > quoted_until && is_blank(text[end - 1]) {
            end -= 1;
        }
        (PieceKind::Statement { name: name_end - start, has_comment }, end, at)
    }

    /// The end of the block comment at `at`, if its statement goes on after it.
    fn inner_comment_end(self, text: &[u8], at: usize) -> Option<usize> {
        let inside = &text[at + 2..];
        let length = memchr::memchr2_iter(b'*', b'\n', inside)
            .find(|&at| inside[at] == b'\n' || inside[at..].starts_with(b"*/"))?;
        let end = (inside[length] == b'*').then_some(at + length + 4)?;
        let rest = &text[skip(text, end, is_blank)..];
        (!matches!(rest, [] | [b'\n' | b';', ..]) && !self.starts_line_comment(rest)).then_some(end)
    }

    /// A statement with its block comments turned into blanks, so that offsets stay true.
    pub fn without_comments(statement: &[u8]) -> Cow<'_, [u8]> {
        let mut clean = Vec::from(statement);
        let mut at = 0;
        while at < clean.len() {
            at = match clean[at..] {
                [b'"', ..] => string_end(&clean, at),
                [b'\'', ..] => character_end(&clean, at),
                [b'/', b'*', ..] => {
                    let end = occurrences(&clean[at + 2..], b"*/").next().map_or(clean.len(), |length| at + length + 4);
                    clean[at..end].fill(b' ');
                    end
                }
                _ => at + 1,
            };
        }
        clean.truncate(clean.trim_ascii_end().len());
        clean.into()
    }
}

/// Whether the `@` at `at` belongs to the name in a `.symver`.
fn is_version(text: &[u8], start: usize, at: usize) -> bool {
    text[at] == b'@' && !is_blank(text[at - 1]) && text[start..].starts_with(b".symver")
}

/// The fact that a comment states, or that a compiler's own words in it amount to.
pub fn fact_in(comment: &[u8]) -> Option<&[u8]> {
    let (comment, marker) = (comment.trim_ascii(), lathe_facts::MARKER.as_bytes());
    if let Some(at) = comment.windows(marker.len()).position(|window| window == marker) {
        return Some(comment[at + marker.len()..].trim_ascii());
    }
    let slots: [&[u8]; 4] = [b"-byte Spill", b"-byte Reload", b"-byte Folded Spill", b"-byte Folded Reload"];
    match comment {
        b"MEMBARRIER" => Some(b"barrier"),
        b"Interrupt Service Routine." | b"Stack Align: May be called with mis-aligned SP." => Some(b"handler"),
        _ => slots.iter().any(|slot| comment.ends_with(slot)).then_some(b"spill"),
    }
}
