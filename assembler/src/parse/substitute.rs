//! The text of macro arguments: where each one ends, and putting them into a body.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use super::{Cursor, Parser, macros::Macros};
use crate::scan::{character_end, is_blank, is_name, skip, string_end};

/// Keeps a blank only where it separates two words, so that `a + b` is one argument and `a b` is two.
pub fn squeeze(text: &[u8], word_characters: &[u8]) -> Vec<u8> {
    let is_word = |byte: u8| is_name(byte) || word_characters.contains(&byte) || matches!(byte, b'"' | b'\'' | b'\\');
    let (mut squeezed, mut at) = (Vec::with_capacity(text.len()), 0);
    while let Some(&byte) = text.get(at) {
        let end = match byte {
            b'"' => string_end(text, at),
            b'\'' => character_end(text, at),
            _ if is_blank(byte) => {
                at = skip(text, at, is_blank);
                if squeezed.last().copied().is_some_and(is_word) && text.get(at).copied().is_some_and(is_word) {
                    squeezed.push(b' ');
                }
                continue;
            }
            _ => at + 1,
        };
        squeezed.extend_from_slice(&text[at..end]);
        at = end;
    }
    squeezed
}

impl Parser<'_, '_> {
    /// Reads one argument from squeezed text. Quotes around it are dropped.
    pub(super) fn argument(&mut self, cursor: &mut Cursor) -> Result<Vec<u8>, String> {
        let is_alternate = self.macros.is_alternate;
        let rest = cursor.rest();
        let (value, length) = match rest {
            [b'%', ..] if is_alternate => {
                cursor.at += 1;
                return Ok(self.program.constant(cursor)?.to_string().into());
            }
            [b'<', ..] if is_alternate => bracketed(rest)?,
            [b'"', ..] => match &rest[..string_end(rest, 0)] {
                quoted if is_alternate => (quoted.into(), quoted.len()),
                [_, inner @ .., b'"'] => (inner.into(), inner.len() + 2),
                _ => return Err("the string is not closed".into()),
            },
            _ => {
                let length = plain_length(rest);
                (rest[..length].into(), length)
            }
        };
        cursor.at += length;
        Ok(value)
    }
}

/// An argument ends at a comma, or at a blank outside brackets.
fn plain_length(text: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0usize);
    loop {
        match text.get(at) {
            None | Some(b',') => return at,
            Some(b' ') if depth == 0 => return at,
            Some(b'"') => at = string_end(text, at) - 1,
            Some(b'\'') => at = character_end(text, at) - 1,
            Some(b'(' | b'[') => depth += 1,
            Some(b')' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
}

/// The alternate syntax's `<text>`, in which `!` takes the next character as it is.
fn bracketed(text: &[u8]) -> Result<(Vec<u8>, usize), String> {
    let (mut value, mut depth) = (Vec::new(), 0usize);
    let mut bytes = text.iter().copied().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'!' => value.extend(bytes.next().map(|(_, escaped)| escaped)),
            b'>' if depth == 0 => return Ok((value, at + 1)),
            _ => {
                depth = depth + usize::from(byte == b'<') - usize::from(byte == b'>');
                value.push(byte);
            }
        }
    }
    Err("the `<` is not closed".into())
}

pub struct Substitution<'m> {
    /// Each parameter's name and value.
    pub values: Vec<(Vec<u8>, Vec<u8>)>,
    pub call: u64,
    pub macros: &'m mut Macros,
}

impl Substitution<'_> {
    fn value(&self, name: &[u8]) -> Option<&[u8]> {
        self.values.iter().find(|(known, _)| known == name).map(|(_, value)| &value[..])
    }

    /// Appends `body` with its parameters replaced, and gives up once `out` is longer than `room`.
    pub fn apply(&mut self, body: &[u8], out: &mut Vec<u8>, room: usize) {
        let is_alternate = self.macros.is_alternate;
        let mut at = 0;
        while at < body.len() && out.len() <= room {
            let plain_end = skip(body, at, |byte| byte != b'\\' && !(is_alternate && (is_name(byte) || byte == b'&')));
            out.extend_from_slice(&body[at..plain_end]);
            at = match body[plain_end..] {
                [] => plain_end,
                [b'\\', b'(', b')', ..] => plain_end + 3,
                [b'\\', b'@', ..] => {
                    out.extend(self.call.to_string().bytes());
                    plain_end + 2
                }
                [b'\\' | b'&', ..] => self.reference(body, plain_end, plain_end + 1, out),
                _ => self.reference(body, plain_end, plain_end, out),
            };
        }
    }

    /// Handles the name at `name_start`, which is written from `start`, and gives the offset after it.
    fn reference(&mut self, body: &[u8], start: usize, name_start: usize, out: &mut Vec<u8>) -> usize {
        let end = skip(body, name_start, is_name);
        let name = &body[name_start..end];
        if let Some(value) = self.value(name) {
            out.extend_from_slice(value);
            return end + usize::from(body[start] != b'\\' && body.get(end) == Some(&b'&'));
        }
        if start == name_start && name.eq_ignore_ascii_case(b"local") {
            let line_end = skip(body, end, |byte| is_name(byte) || is_blank(byte) || byte == b',');
            for local in body[end..line_end].split(|&byte| !is_name(byte)).filter(|local| !local.is_empty()) {
                self.macros.locals += 1;
                self.values.push((local.into(), format!(".LL{:04x}", self.macros.locals).into()));
            }
            return line_end;
        }
        out.extend_from_slice(&body[start..end]);
        end
    }
}
