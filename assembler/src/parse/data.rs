//! Directives that give numbers and strings.

use alloc::{format, string::String, vec::Vec};

use base64::prelude::{BASE64_STANDARD, Engine};
use gimli::leb128::write::Leb128;

use super::{
    Cursor, Directive, Parser,
    expression::{ExpressionReader, Folding},
};
use crate::{
    message::shown,
    program::{Datum, Expression},
};

pub const DIRECTIVES: &[Directive] = &[
    (".byte", |parser, cursor| parser.integers(cursor, 1)),
    (".dc.b", |parser, cursor| parser.integers(cursor, 1)),
    (".2byte", |parser, cursor| parser.integers(cursor, 2)),
    (".short", |parser, cursor| parser.integers(cursor, 2)),
    (".hword", |parser, cursor| parser.integers(cursor, 2)),
    (".half", |parser, cursor| parser.integers(cursor, 2)),
    (".dc", |parser, cursor| parser.integers(cursor, 2)),
    (".dc.w", |parser, cursor| parser.integers(cursor, 2)),
    (".4byte", |parser, cursor| parser.integers(cursor, 4)),
    (".int", |parser, cursor| parser.integers(cursor, 4)),
    (".long", |parser, cursor| parser.integers(cursor, 4)),
    (".dc.l", |parser, cursor| parser.integers(cursor, 4)),
    (".8byte", |parser, cursor| parser.integers(cursor, 8)),
    (".quad", |parser, cursor| parser.integers(cursor, 8)),
    (".dc.a", |parser, cursor| parser.integers(cursor, parser.program.address_bytes())),
    (".octa", |parser, cursor| parser.each_datum(cursor, sixteen_bytes)),
    (".uleb128", |parser, cursor| parser.each_datum(cursor, |parser, cursor| leb(parser, cursor, false))),
    (".sleb128", |parser, cursor| parser.each_datum(cursor, |parser, cursor| leb(parser, cursor, true))),
    (".float16", |parser, cursor| floats(parser, cursor, 2)),
    (".float", |parser, cursor| floats(parser, cursor, 4)),
    (".single", |parser, cursor| floats(parser, cursor, 4)),
    (".dc.s", |parser, cursor| floats(parser, cursor, 4)),
    (".double", |parser, cursor| floats(parser, cursor, 8)),
    (".dc.d", |parser, cursor| floats(parser, cursor, 8)),
    (".ascii", |parser, cursor| strings(parser, cursor, 1, false)),
    (".asciz", |parser, cursor| strings(parser, cursor, 1, true)),
    (".string", |parser, cursor| strings(parser, cursor, 1, true)),
    (".string8", |parser, cursor| strings(parser, cursor, 1, true)),
    (".string16", |parser, cursor| strings(parser, cursor, 2, true)),
    (".string32", |parser, cursor| strings(parser, cursor, 4, true)),
    (".string64", |parser, cursor| strings(parser, cursor, 8, true)),
    (".base64", base64),
    (".incbin", binary_file),
];

impl Parser<'_, '_> {
    /// Reads a list of numbers, which may be empty.
    #[inline]
    fn each_datum(
        &mut self,
        cursor: &mut Cursor,
        mut read: impl FnMut(&mut Self, &mut Cursor) -> Result<(), String>,
    ) -> Result<(), String> {
        // A list starts a run of its own, because a value in it would split the directive between two statements.
        self.may_merge = !cursor.rest().contains(&b',');
        let mut has_more = !cursor.is_at_end();
        while has_more {
            let (is_missing, mut zero) = (matches!(cursor.peek(), None | Some(b',')), Cursor::new(b"0"));
            if is_missing {
                self.program.warn("the missing value is taken as zero".into());
            }
            read(self, if is_missing { &mut zero } else { cursor })?;
            has_more = cursor.eat(b',');
        }
        Ok(())
    }

    /// Reads a list of data of this size.
    pub fn integers(&mut self, cursor: &mut Cursor, bytes: u8) -> Result<(), String> {
        self.each_datum(cursor, |parser, cursor| {
            let mut reader = ExpressionReader::new(parser.program, Folding::Data);
            reader.datum_bytes = Some(bytes);
            match (reader.read(cursor)?, reader.operator) {
                (Expression::Constant(value), None) => parser.push_integer(value, bytes),
                (value, operator) => parser.push_unknown(value, Datum { operator, ..Datum::plain(bytes) }),
            }
        })
    }

    /// Adds a datum whose value is not known yet.
    pub fn push_unknown(&mut self, value: Expression, datum: Datum) -> Result<(), String> {
        if self.program.structure_offset.is_some() {
            return Err("a `.struct` holds no data".into());
        }
        self.program.push_value(value, datum);
        Ok(())
    }
}

fn sixteen_bytes(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let mut literal = cursor.clone();
    let is_negative = literal.eat(b'-');
    let value = match literal.wide_number() {
        Ok(value) if matches!(literal.peek(), None | Some(b',')) => {
            *cursor = literal;
            if is_negative { value.wrapping_neg() } else { value }
        }
        _ => {
            let start = cursor.clone();
            let value = parser.program.constant(cursor)?;
            let has_sign = cursor.text[start.at..cursor.at].iter().any(|byte| b"-~".contains(byte));
            let is_negated = start.clone().take_while(|byte| b"(- \t".contains(&byte)).contains(&b'-');
            match value {
                ..0 if is_negated => i128::from(value) as u128,
                // Versions of GNU as differ on any other sign.
                _ if !is_negated && (value >= 0 || !has_sign) => (value as u64).into(),
                _ => {
                    *cursor = start;
                    return Err("the upper half of this value is in doubt; write it as one number".into());
                }
            }
        }
    };
    let is_big_endian = parser.program.target().is_big_endian();
    parser.push_bytes(&if is_big_endian { value.to_be_bytes() } else { value.to_le_bytes() }, false)
}

fn leb(parser: &mut Parser, cursor: &mut Cursor, is_signed: bool) -> Result<(), String> {
    let mut reader = ExpressionReader::new(parser.program, Folding::Data);
    match reader.read(cursor)? {
        // From 2^63 up, a number fills ten bytes with its sign clear, as it does when it is unsigned.
        Expression::Constant(value) if is_signed && (value >= 0 || reader.is_negative) => {
            parser.push_bytes(Leb128::signed(value).bytes(), false)
        }
        Expression::Constant(value) => parser.push_bytes(Leb128::unsigned(value as u64).bytes(), false),
        value => parser.push_unknown(value, Datum { is_signed, ..Datum::plain(0) }),
    }
}

fn floats(parser: &mut Parser, cursor: &mut Cursor, bytes: u8) -> Result<(), String> {
    if !super::HAS_ALL_DIRECTIVES {
        return super::left_out();
    }
    parser.each_datum(cursor, |parser, cursor| {
        let start = cursor.at;
        let written = cursor.take_while(|byte| byte != b',').trim_ascii_end();
        let bits = float_bits(written, bytes).ok_or_else(|| {
            cursor.at = start;
            format!("`{}` is not a float of {} bits", shown(written), 8 * bytes)
        })?;
        parser.push_integer(bits as i64, bytes)
    })
}

fn float_bits(written: &[u8], bytes: u8) -> Option<u64> {
    let text = match written {
        [b'0', b'f' | b'F' | b'd' | b'D' | b'e' | b'E' | b'r' | b'R', text @ ..] => text,
        text => text,
    };
    let text = str::from_utf8(text).ok()?;
    let (is_negative, text) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest.trim_start()));
    let value: f64 = text.parse().ok()?;
    let sign = 1 << (8 * bytes - 1);
    let (magnitude, infinity) = match bytes {
        _ if value.is_nan() => (sign - 1, 0),
        2 => (half::f16::from_f64(value).to_bits().into(), half::f16::INFINITY.to_bits().into()),
        4 => (text.parse::<f32>().ok()?.to_bits().into(), f32::INFINITY.to_bits().into()),
        _ => (value.to_bits(), f64::INFINITY.to_bits()),
    };
    let overflows = magnitude == infinity && text.contains(|character: char| character.is_ascii_digit());
    (!overflows).then_some(magnitude | if is_negative { sign } else { 0 })
}

fn strings(parser: &mut Parser, cursor: &mut Cursor, unit: u8, is_terminated: bool) -> Result<(), String> {
    let mut text = core::mem::take(&mut parser.scratch);
    text.clear();
    while !cursor.is_at_end() {
        cursor.string_into(&mut text)?;
        while cursor.peek() == Some(b'"') {
            cursor.string_into(&mut text)?;
        }
        text.extend(is_terminated.then_some(0));
        if !cursor.eat(b',') {
            break;
        }
    }
    if unit > 1 {
        let widen = |&byte: &u8| parser.program.in_target_order(byte.into(), unit).into_iter().take(unit.into());
        text = text.iter().flat_map(widen).collect::<Vec<_>>();
    }
    parser.may_merge = true;
    parser.push_bytes(&text, false)?;
    parser.scratch = text;
    Ok(())
}

fn base64(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    if !super::HAS_ALL_DIRECTIVES {
        return super::left_out();
    }
    parser.each_datum(cursor, |parser, cursor| {
        cursor.peek();
        let start = cursor.at;
        let bytes = BASE64_STANDARD.decode(cursor.string()?).map_err(|cause| {
            cursor.at = start;
            format!("the string is not Base64: {cause}")
        })?;
        parser.push_bytes(&bytes, false)
    })
}

fn binary_file(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let (name, contents) = parser.read_file(cursor)?;
    let skipped = parser.program.further_constant(cursor)?.unwrap_or(0);
    let count = parser.program.further_constant(cursor)?.filter(|&count| count != 0);
    let rest = usize::try_from(skipped).ok().and_then(|skipped| contents.get(skipped..));
    let part = match count {
        Some(count) => rest.and_then(|rest| rest.get(..usize::try_from(count).ok()?)),
        None => rest,
    };
    let part = part.ok_or_else(|| format!("{} has only {} bytes", shown(name.as_bytes()), contents.len()))?;
    parser.push_bytes(part, false)?;
    parser.end_run();
    Ok(())
}
