//! A cursor over one statement, which many rows may try in turn.

use alloc::string::String;

use super::format::LONGEST_MNEMONIC;
use crate::{Argument, Context};

/// An operand's value, with the relocation operator that is still to be applied to it.
#[derive(Clone, Copy)]
pub struct Term {
    pub argument: Argument,
    pub operator: u8,
}

impl From<i64> for Term {
    fn from(value: i64) -> Self {
        Self { argument: Argument::Constant(value), operator: 0 }
    }
}

/// A statement and a place in it.
pub struct Scanner<'a> {
    pub text: &'a [u8],
    pub at: usize,
    pub context: &'a mut dyn Context,
    /// The start, end and value of the last expression, which the next row is likely to ask for again.
    remembered: Option<(usize, usize, Argument)>,
    /// The start of the last expression that had a fault, and the fault.
    pub(super) fault: Option<(usize, String)>,
}

/// Whether a byte can be part of a name.
#[inline]
fn is_name_byte(byte: u8) -> bool {
    const NAME_BYTES: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
            byte += 1;
        }
        table
    };
    NAME_BYTES[usize::from(byte)]
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8], context: &'a mut dyn Context) -> Self {
        Self { text, at: 0, context, remembered: None, fault: None }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Skips blanks, and gives the next byte or zero.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.text.get(self.at) {
                Some(b' ' | b'\t' | b'\r' | b'\x0c') => self.at += 1,
                Some(&byte) => return byte,
                None => return 0,
            }
        }
    }

    /// Takes a byte if it is next.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    /// Takes some text, in either case, if it is next.
    pub fn eat_text(&mut self, text: &str) -> bool {
        self.peek();
        let found = self.rest().get(..text.len()).is_some_and(|next| next.eq_ignore_ascii_case(text.as_bytes()));
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// Takes the next name, which may be empty.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn word(&mut self) -> &'a [u8] {
        self.peek();
        let start = self.at;
        while self.text.get(self.at).is_some_and(|&byte| is_name_byte(byte)) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// Takes the next name in lower case. One that is too long for a mnemonic comes out empty.
    #[inline]
    pub fn mnemonic<'b>(&mut self, buffer: &'b mut [u8; LONGEST_MNEMONIC + 8]) -> &'b [u8] {
        let word = self.word();
        let Some(lower) = buffer.get_mut(..word.len()) else { return &[] };
        lower.iter_mut().zip(word).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
        lower
    }

    /// Takes an expression.
    #[inline]
    pub fn expression(&mut self) -> Option<Argument> {
        self.peek();
        self.plain_number().map(Argument::Constant).or_else(|| self.any_expression())
    }

    /// Most operands are short decimal numbers, and need not trouble the context.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn plain_number(&mut self) -> Option<i64> {
        let negative = self.text.get(self.at) == Some(&b'-');
        let start = self.at + usize::from(negative);
        let (mut end, mut value) = (start, 0);
        loop {
            match self.text.get(end) {
                // A leading zero makes a number octal.
                Some(digit @ b'0'..=b'9') if end == start || value != 0 && end - start < 18 => {
                    value = value * 10 + i64::from(digit - b'0');
                    end += 1;
                }
                None | Some(b',' | b']' | b'(' | b')') if end > start && (value != 0 || !negative) => {
                    self.at = end;
                    return Some(if negative { -value } else { value });
                }
                _ => return None,
            }
        }
    }

    fn any_expression(&mut self) -> Option<Argument> {
        let start = self.at;
        if self.remembered.is_none_or(|(known, ..)| known != start) {
            match self.context.expression(&self.text[start..]) {
                Ok((argument, length)) => self.remembered = Some((start, start + length, argument)),
                Err(fault) => {
                    self.fault = Some((start, fault));
                    return None;
                }
            }
        }
        let (_, end, argument) = self.remembered?;
        self.at = end;
        Some(argument)
    }

    /// Takes an expression whose value is known.
    #[inline]
    pub fn constant(&mut self) -> Option<i64> {
        match self.expression()? {
            Argument::Constant(value) => Some(value),
            Argument::Symbolic(_) => None,
        }
    }
}
