//! Reading a script's words. What counts as a word depends on its place: `*` and `-` are part of a file name,
//! and operators in an expression.

use super::Position;
use crate::message::{Message, Result, error, text};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    file: &'a str,
    source: &'a [u8],
    offset: usize,
}

pub fn in_symbol(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

pub fn in_section_name(byte: u8) -> bool {
    in_symbol(byte) || b"/\\-+~".contains(&byte)
}

pub fn in_pattern(byte: u8) -> bool {
    in_section_name(byte) || b"*?[]!^:=@".contains(&byte)
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a str, source: &'a [u8]) -> Self {
        let mut cursor = Self { file, source: source.strip_prefix(b"\xef\xbb\xbf").unwrap_or(source), offset: 0 };
        cursor.advance(0);
        cursor
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.source[self.offset..]
    }

    /// Moves past `length` bytes, and the space and comments after them.
    pub fn advance(&mut self, length: usize) {
        self.offset += length;
        loop {
            self.offset += match self.rest() {
                [space, ..] if space.is_ascii_whitespace() => 1,
                rest @ [b'#', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', comment @ ..] => match memchr::memmem::find(comment, b"*/") {
                    Some(length) => length + 4,
                    None => return,
                },
                _ => return,
            };
        }
    }

    pub fn position(&self) -> Position<'a> {
        Position { file: self.file, before: &self.source[..self.offset] }
    }

    pub fn sees(&self, punctuation: &str) -> bool {
        self.rest().starts_with(punctuation.as_bytes())
    }

    pub fn eat(&mut self, punctuation: &str) -> bool {
        self.sees(punctuation).then(|| self.advance(punctuation.len())).is_some()
    }

    pub fn expect(&mut self, punctuation: &str) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&alloc::format!("`{punctuation}`"))) }
    }

    pub fn peek_word(&self, belongs: fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let ends = |at: &usize| !belongs(rest[*at]) || rest[*at..].starts_with(b"/* ");
        &rest[..(0..rest.len()).find(ends).unwrap_or(rest.len())]
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.sees(keyword) && self.peek_word(in_symbol).len() == keyword.len() && self.eat(keyword)
    }

    /// Takes `keyword(`.
    pub fn eat_call(&mut self, keyword: &str) -> bool {
        let mut ahead = *self;
        (ahead.eat_keyword(keyword) && ahead.eat("(")).then(|| *self = ahead).is_some()
    }

    /// A word or a quoted string, if one comes next.
    pub fn try_word(&mut self, belongs: fn(u8) -> bool) -> Option<&'a [u8]> {
        let (word, quotes) = match self.rest() {
            [b'"', quoted @ ..] => (&quoted[..memchr::memchr(b'"', quoted)?], 2),
            [b'/', b'*', ..] => return None,
            _ => (Some(self.peek_word(belongs)).filter(|word| !word.is_empty())?, 0),
        };
        self.advance(word.len() + quotes);
        Some(word)
    }

    pub fn word(&mut self, belongs: fn(u8) -> bool, what: &str) -> Result<&'a [u8]> {
        self.try_word(belongs).ok_or_else(|| self.expected(what))
    }

    pub fn expected(&self, what: &str) -> Message {
        self.position().locate(match (self.rest(), self.peek_word(in_symbol)) {
            ([], _) => error!("expected {what}, found the end of the script"),
            ([b'/', b'*', ..], _) => error!("this comment has no end"),
            ([b'"', rest @ ..], _) if !rest.contains(&b'"') => error!("this string has no end"),
            ([other, ..], []) => error!("expected {what}, found `{}`", other.escape_ascii()),
            (_, word) => error!("expected {what}, found `{}`", text(&word[..word.len().min(60)])),
        })
    }
}
