//! Script expressions and their grammar.

use super::{
    Parser,
    cursor::{in_section_name, in_symbol},
};
use crate::message::{Result, error, text};
use alloc::{boxed::Box, vec::Vec};

/// The limit on nested and chained operators, which bounds every walk over an expression.
const MAX_DEPTH: usize = 128;

#[derive(Clone)]
pub enum Expression<'a> {
    Number(u64),
    Dot,
    Symbol(&'a [u8]),
    Query(Query, &'a [u8]),
    HeaderSize,
    MaxPageSize,
    CommonPageSize,
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
    Conditional(Box<[Self; 3]>),
    SegmentStart(&'a [u8], Box<Self>),
    Assert(Box<Self>, &'a [u8]),
}

/// A use of a symbol's value.
pub struct Read<'a> {
    pub name: &'a [u8],
    /// It is the `x` of `DEFINED(x) ? x : 0`, which does without a definition.
    pub is_guarded: bool,
}

/// A function of a section, region or symbol by name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Address,
    LoadAddress,
    Size,
    Alignment,
    Origin,
    Length,
    Defined,
}

#[derive(Clone, Copy)]
pub enum Unary {
    Negate,
    Not,
    Complement,
    Absolute,
    AlignDot,
    /// `NEXT`: the same, as an absolute address.
    Next,
    Log2Ceiling,
    /// `DATA_SEGMENT_ALIGN`: the same offset in the next page.
    NextPage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Xor,
    Or,
    Both,
    Either,
    Align,
    Max,
    Min,
}

/// Each operator with its precedence, longer spellings first.
#[rustfmt::skip]
const OPERATORS: [(&str, Binary, u8); 18] = [
    ("||", Binary::Either, 1), ("&&", Binary::Both, 2), ("==", Binary::Equal, 6), ("!=", Binary::Unequal, 6),
    ("<=", Binary::AtMost, 7), (">=", Binary::AtLeast, 7), ("<<", Binary::ShiftLeft, 8), (">>", Binary::ShiftRight, 8),
    ("|", Binary::Or, 3), ("^", Binary::Xor, 4), ("&", Binary::And, 5),
    ("<", Binary::Less, 7), (">", Binary::Greater, 7), ("+", Binary::Add, 9), ("-", Binary::Subtract, 9),
    ("*", Binary::Multiply, 10), ("/", Binary::Divide, 10), ("%", Binary::Remainder, 10),
];

const QUERIES: [(&str, Query); 7] = [
    ("ADDR", Query::Address),
    ("LOADADDR", Query::LoadAddress),
    ("SIZEOF", Query::Size),
    ("ALIGNOF", Query::Alignment),
    ("ORIGIN", Query::Origin),
    ("LENGTH", Query::Length),
    ("DEFINED", Query::Defined),
];

impl<'a> Expression<'a> {
    pub fn binary(operator: Binary, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    fn operands(&self) -> &[Self] {
        match self {
            Self::Unary(_, operand) | Self::SegmentStart(_, operand) | Self::Assert(operand, _) => {
                core::slice::from_ref(operand)
            }
            Self::Binary(_, operands) => &operands[..],
            Self::Conditional(operands) => &operands[..],
            _ => &[],
        }
    }

    pub fn collect_reads(&self, reads: &mut Vec<Read<'a>>) {
        let start = reads.len();
        self.operands().iter().for_each(|operand| operand.collect_reads(reads));
        match (self, self.operands()) {
            (Self::Symbol(name), _) => reads.push(Read { name, is_guarded: false }),
            (Self::Conditional(_), [Self::Query(Query::Defined, tested), ..]) => {
                reads[start..].iter_mut().for_each(|read| read.is_guarded |= read.name == *tested);
            }
            _ => {}
        }
    }

    /// Visits the name in each `ADDR` and `LOADADDR`.
    pub fn visit_addressed_sections(&self, visit: &mut dyn FnMut(&'a [u8])) {
        if let Self::Query(Query::Address | Query::LoadAddress, name) = self {
            visit(name);
        }
        self.operands().iter().for_each(|operand| operand.visit_addressed_sections(visit));
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn expression(&mut self) -> Result<Expression<'a>> {
        self.conditional(0)
    }

    /// An expression and the `)` after it.
    pub(super) fn argument(&mut self) -> Result<Expression<'a>> {
        let value = self.expression()?;
        self.cursor.expect(")")?;
        Ok(value)
    }

    fn conditional(&mut self, depth: usize) -> Result<Expression<'a>> {
        let condition = self.operators(0, depth)?;
        if !self.cursor.eat("?") {
            return Ok(condition);
        }
        let then = self.conditional(depth + 1)?;
        self.cursor.expect(":")?;
        Ok(Expression::Conditional(Box::new([condition, then, self.conditional(depth + 1)?])))
    }

    fn operators(&mut self, weakest: u8, mut depth: usize) -> Result<Expression<'a>> {
        let mut left = self.operand(depth)?;
        while let Some(&(spelling, operator, precedence)) = OPERATORS.iter().find(|row| self.cursor.sees(row.0)) {
            if precedence < weakest || self.cursor.sees("/DISCARD/") || self.cursor.sees("/*") {
                break;
            }
            self.cursor.advance(spelling.len());
            depth += 1;
            left = Expression::binary(operator, left, self.operators(precedence + 1, depth)?);
        }
        Ok(left)
    }

    pub(super) fn operand(&mut self, depth: usize) -> Result<Expression<'a>> {
        let (position, is_quoted) = (self.cursor.position(), self.cursor.sees("\""));
        if depth > MAX_DEPTH {
            return Err(position.locate(error!("this expression is over the limit of {MAX_DEPTH} operators deep")));
        }
        for (spelling, operator) in [("-", Unary::Negate), ("!", Unary::Not), ("~", Unary::Complement)] {
            if self.cursor.eat(spelling) {
                return Ok(Expression::Unary(operator, Box::new(self.operand(depth + 1)?)));
            }
        }
        if self.cursor.eat("+") {
            return self.operand(depth + 1);
        }
        let value = if self.cursor.eat("(") {
            self.conditional(depth + 1)?
        } else {
            match self.cursor.word(in_symbol, "an expression")? {
                name if is_quoted => return Ok(Expression::Symbol(name)),
                b"." => return Ok(Expression::Dot),
                b"SIZEOF_HEADERS" | b"sizeof_headers" => {
                    self.script.loads_headers = true;
                    return Ok(Expression::HeaderSize);
                }
                digits @ ([b'0'..=b'9', ..] | [b'$', b'0'..=b'9', ..]) => {
                    let invalid = || position.locate(error!("`{}` is not a 64-bit number", text(digits)));
                    let (value, is_whole) = number(digits).ok_or_else(invalid)?;
                    if !is_whole {
                        let cut = error!("`{}` has a digit beyond its radix, and so is {value}", text(digits));
                        self.script.warnings.push(position.locate(cut.warning()));
                    }
                    return Ok(Expression::Number(value));
                }
                name => match self.call(name, depth + 1)? {
                    Some(value) => value,
                    None => return Ok(Expression::Symbol(name)),
                },
            }
        };
        self.cursor.expect(")")?;
        Ok(value)
    }

    /// A call up to its `)`, if `name` is a function.
    fn call(&mut self, name: &'a [u8], depth: usize) -> Result<Option<Expression<'a>>> {
        let before = self.cursor;
        if !self.cursor.eat("(") {
            return Ok(None);
        }
        if let Some(&(_, query)) = QUERIES.iter().find(|row| row.0.as_bytes() == name) {
            return Ok(Some(Expression::Query(query, self.cursor.word(in_section_name, "a name")?)));
        }
        let unary = |operator, operand| Expression::Unary(operator, Box::new(operand));
        Ok(Some(match name {
            b"ABSOLUTE" => unary(Unary::Absolute, self.conditional(depth)?),
            b"LOG2CEIL" => unary(Unary::Log2Ceiling, self.conditional(depth)?),
            b"DATA_SEGMENT_END" => self.conditional(depth)?,
            b"NEXT" => unary(Unary::Next, self.conditional(depth)?),
            b"ALIGN" | b"BLOCK" => match (self.conditional(depth)?, self.cursor.eat(",")) {
                (value, true) => Expression::binary(Binary::Align, value, self.conditional(depth)?),
                (alignment, false) => unary(Unary::AlignDot, alignment),
            },
            b"MAX" | b"MIN" | b"DATA_SEGMENT_ALIGN" | b"DATA_SEGMENT_RELRO_END" => {
                let first = self.conditional(depth)?;
                self.cursor.expect(",")?;
                let second = self.conditional(depth)?;
                match name {
                    b"MAX" => Expression::binary(Binary::Max, first, second),
                    b"MIN" => Expression::binary(Binary::Min, first, second),
                    b"DATA_SEGMENT_ALIGN" => unary(Unary::NextPage, first),
                    _ => second,
                }
            }
            b"CONSTANT" if self.cursor.eat_keyword("MAXPAGESIZE") => Expression::MaxPageSize,
            b"CONSTANT" if self.cursor.eat_keyword("COMMONPAGESIZE") => Expression::CommonPageSize,
            b"CONSTANT" => return Err(self.cursor.expected("MAXPAGESIZE or COMMONPAGESIZE")),
            b"SEGMENT_START" => {
                let segment = self.cursor.word(in_section_name, "a segment name")?;
                self.cursor.expect(",")?;
                Expression::SegmentStart(segment, Box::new(self.conditional(depth)?))
            }
            b"ASSERT" => {
                let condition = self.conditional(depth)?;
                self.cursor.expect(",")?;
                Expression::Assert(Box::new(condition), self.cursor.word(in_symbol, "a message")?)
            }
            _ => {
                self.cursor = before;
                return Ok(None);
            }
        }))
    }
}

/// A number with a radix prefix or suffix, or with `K` or `M`, and whether all its digits count: `16B` is binary.
fn number(word: &[u8]) -> Option<(u64, bool)> {
    let word = word.to_ascii_lowercase();
    let (word, scale) = match word.as_slice() {
        [digits @ .., b'k'] => (digits, 1 << 10),
        [digits @ .., b'm'] => (digits, 1 << 20),
        digits => (digits, 1),
    };
    let (digits, radix) = match word {
        [b'0', b'x', digits @ ..] | [b'$', digits @ ..] | [digits @ .., b'h' | b'x'] => (digits, 16),
        [digits @ .., b'o'] => (digits, 8),
        [digits @ .., b'b'] => (digits, 2),
        [digits @ .., b'd'] => (digits, 10),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    let (valid, rest) = digits.split_at(digits.iter().take_while(|&&it| char::from(it).is_digit(radix)).count());
    let value = u64::from_str_radix(str::from_utf8(valid).ok()?, radix).ok()?.checked_mul(scale)?;
    rest.iter().all(u8::is_ascii_digit).then_some((value, rest.is_empty()))
}
