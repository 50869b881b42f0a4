//! Reading the operands of a directive. After an error, the cursor is at the fault.

use alloc::{borrow::Cow, format, string::String, vec::Vec};

use crate::message::shown;
use crate::scan::{is_blank, is_name, skip};

#[derive(Clone)]
pub struct Cursor<'t> {
    pub text: &'t [u8],
    pub at: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        Self { text, at: 0 }
    }

    /// The next byte that is not a blank.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        self.at = skip(self.text, self.at, is_blank);
        self.text.get(self.at).copied()
    }

    /// What is left, from the next byte that is not a blank.
    #[inline]
    pub fn rest(&mut self) -> &'t [u8] {
        self.peek();
        &self.text[self.at..]
    }

    pub fn take_rest(&mut self) -> &'t [u8] {
        let rest = self.rest();
        self.at = self.text.len();
        rest
    }

    #[inline]
    pub fn is_at_end(&mut self) -> bool {
        self.peek().is_none()
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, byte: u8) -> Result<(), String> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", byte as char))) }
    }

    /// The message for finding something other than `what`.
    #[cold]
    pub fn expected(&mut self, what: &str) -> String {
        match self.rest() {
            [] => format!("expected {what}"),
            rest => format!("expected {what}, found `{}`", shown(rest)),
        }
    }

    #[inline]
    pub fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'t [u8] {
        self.peek();
        let start = self.at;
        self.at = skip(self.text, start, test);
        &self.text[start..self.at]
    }

    /// The characters of a name, of which there may be none.
    #[inline]
    pub fn word(&mut self) -> &'t [u8] {
        self.take_while(is_name)
    }

    /// Everything up to a comma or a blank, or a string.
    pub fn token(&mut self) -> Result<Cow<'t, [u8]>, String> {
        if self.peek() == Some(b'"') {
            return self.string().map(Cow::Owned);
        }
        match self.take_while(|byte| byte != b',' && !is_blank(byte)) {
            [] => Err(self.expected("a name")),
            token => Ok(token.into()),
        }
    }

    /// A symbol's name, which may be quoted.
    #[inline]
    pub fn name(&mut self) -> Result<Cow<'t, [u8]>, String> {
        match self.peek() {
            Some(b'"') => match self.string()? {
                name if name.is_empty() || name.contains(&0) => {
                    Err("a name cannot be empty or hold a zero byte".into())
                }
                name => Ok(name.into()),
            },
            Some(first) if is_name(first) && !first.is_ascii_digit() => Ok(self.word().into()),
            _ => Err(self.expected("a name")),
        }
    }

    /// Moves back over a word that has turned out to be wrong, and gives the message.
    #[cold]
    pub fn unknown(&mut self, what: &str, word: &[u8]) -> String {
        self.at = self.at.saturating_sub(word.len());
        if word.is_empty() { self.expected(&format!("a {what}")) } else { format!("unknown {what} `{}`", shown(word)) }
    }

    pub fn string(&mut self) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        self.string_into(&mut bytes)?;
        Ok(bytes)
    }

    pub fn string_into(&mut self, bytes: &mut Vec<u8>) -> Result<(), String> {
        if !self.eat(b'"') {
            return Err(self.expected("a string"));
        }
        let opening = self.at - 1;
        loop {
            let end = skip(self.text, self.at, |byte| byte != b'"' && byte != b'\\');
            bytes.extend_from_slice(&self.text[self.at..end]);
            self.at = end + 1;
            match self.text[end..] {
                [b'"', ..] => return Ok(()),
                [b'\\', _, ..] => bytes.push(self.escape()),
                _ => {
                    self.at = opening;
                    return Err("the string is not closed".into());
                }
            }
        }
    }

    /// The byte that an escape stands for. The cursor is after the backslash, and a byte follows.
    pub fn escape(&mut self) -> u8 {
        let first = self.text[self.at];
        let (radix, start, most) = match first {
            b'0'..=b'9' => (8, self.at, 3),
            b'x' | b'X' => (16, self.at + 1, usize::MAX),
            _ => {
                self.at += 1;
                return match first {
                    b'b' => 8,
                    b't' => b'\t',
                    b'n' => b'\n',
                    b'v' => 11,
                    b'f' => 12,
                    b'r' => b'\r',
                    other => other,
                };
            }
        };
        self.at = start;
        let digits = self.text[start..].iter().take(most).map_while(|&byte| (byte as char).to_digit(radix.max(10)));
        digits.fold(0, |value: u8, digit| {
            self.at += 1;
            value.wrapping_mul(radix as u8).wrapping_add(digit as u8)
        })
    }

    /// A literal number in any base, of up to 128 bits.
    pub fn wide_number(&mut self) -> Result<u128, String> {
        let (radix, prefix) = radix_of(self.rest());
        let start = self.at;
        let digits = &self.word()[prefix..];
        let parsed = str::from_utf8(digits).ok().and_then(|digits| u128::from_str_radix(digits, radix).ok());
        parsed.ok_or_else(|| {
            self.at = start;
            self.expected("a number of up to 128 bits")
        })
    }
}

/// The base of the number that starts `text`, and the length of its prefix.
#[inline]
pub fn radix_of(text: &[u8]) -> (u32, usize) {
    match text {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        [b'0', b'0'..=b'9', ..] => (8, 1),
        _ => (10, 0),
    }
}
