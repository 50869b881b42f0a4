//! Directives that reserve, fill and align.

use alloc::{format, string::String};

use super::{Cursor, Directive, Parser};
use crate::{
    limits,
    program::{Expression, Padding, Pattern, Space},
};

/// A fill of up to this many bytes is stored as data.
const SMALL_FILL: i64 = 64;
/// What each byte of a `.nop` counts towards the limit on expanded text, since it is made an instruction at a time.
const NOP_COST: usize = 256;

pub const DIRECTIVES: &[Directive] = &[
    (".space", |parser, cursor| space(parser, cursor, 1)),
    (".skip", |parser, cursor| space(parser, cursor, 1)),
    (".zero", |parser, cursor| space(parser, cursor, 1)),
    (".ds.b", |parser, cursor| space(parser, cursor, 1)),
    (".dcb.b", |parser, cursor| space(parser, cursor, 1)),
    (".ds", |parser, cursor| space(parser, cursor, 2)),
    (".ds.w", |parser, cursor| space(parser, cursor, 2)),
    (".dcb", |parser, cursor| space(parser, cursor, 2)),
    (".dcb.w", |parser, cursor| space(parser, cursor, 2)),
    (".ds.l", |parser, cursor| space(parser, cursor, 4)),
    (".ds.s", |parser, cursor| space(parser, cursor, 4)),
    (".dcb.l", |parser, cursor| space(parser, cursor, 4)),
    (".ds.d", |parser, cursor| space(parser, cursor, 8)),
    (".fill", fill),
    (".org", origin),
    (".nop", nop),
    (".nops", nops),
    (".align", |parser, cursor| parser.align_to_power(cursor, 1)),
    (".p2align", |parser, cursor| parser.align_to_power(cursor, 1)),
    (".p2alignw", |parser, cursor| parser.align_to_power(cursor, 2)),
    (".p2alignl", |parser, cursor| parser.align_to_power(cursor, 4)),
    (".balign", |parser, cursor| align_to_bytes(parser, cursor, 1)),
    (".balignw", |parser, cursor| align_to_bytes(parser, cursor, 2)),
    (".balignl", |parser, cursor| align_to_bytes(parser, cursor, 4)),
];

fn space(parser: &mut Parser, cursor: &mut Cursor, bytes: u8) -> Result<(), String> {
    let count = parser.program.expression(cursor)?;
    let value = parser.program.further_constant(cursor)?.unwrap_or(0) as u64;
    parser.repeat(count, Pattern { value, bytes })
}

fn fill(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let count = parser.program.expression(cursor)?;
    let bytes = parser.program.further_constant(cursor)?.unwrap_or(1).clamp(0, 8) as u8;
    // Only four bytes of the value count, and they come first in either byte order.
    let value = u64::from(parser.program.further_constant(cursor)?.unwrap_or(0) as u32);
    let shift = if parser.program.target().is_big_endian() { 8 * bytes.saturating_sub(4) } else { 0 };
    if bytes == 0 { Ok(()) } else { parser.repeat(count, Pattern { value: value << shift, bytes }) }
}

fn origin(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let offset = parser.program.expression(cursor)?;
    let fill = parser.program.further_constant(cursor)?.unwrap_or(0) as u8;
    parser.move_to(offset, fill)
}

fn nop(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let bytes: u16 = if cursor.is_at_end() { 0 } else { parser.program.number(cursor, "a size")? };
    let offset = |parser: &Parser| parser.program.sections[parser.program.current].offset;
    let start = offset(parser);
    if !parser.spend(usize::from(bytes) * NOP_COST) {
        return Ok(());
    }
    while offset(parser).wrapping_sub(start) < bytes.max(1).into() {
        parser.instruction(&mut Cursor::new(b"nop"))?;
    }
    Ok(())
}

fn nops(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let bytes = parser.program.number(cursor, "a size")?;
    parser.program.further_constant(cursor)?;
    parser.program.push_space(Space::Nops(bytes));
    parser.program.advance(bytes);
    Ok(())
}

fn align_to_bytes(parser: &mut Parser, cursor: &mut Cursor, unit: u8) -> Result<(), String> {
    let bytes = if cursor.is_at_end() { 0 } else { parser.program.constant(cursor)? };
    parser.align(cursor, power_of(bytes)?, unit)
}

/// The power of two that an alignment in bytes is. Zero means none.
pub fn power_of(bytes: i64) -> Result<u8, String> {
    if bytes < 0 || bytes.count_ones() > 1 {
        return Err(format!("the alignment {bytes} is not a power of two"));
    }
    checked_power(bytes.max(1).trailing_zeros().into())
}

pub fn checked_power(power: i64) -> Result<u8, String> {
    match power {
        0..=limits::ALIGNMENT_POWER => Ok(power as u8),
        _ => Err(format!("an alignment of 2^{power} is outside the limit of 2^{}", limits::ALIGNMENT_POWER)),
    }
}

impl Parser<'_, '_> {
    /// Reads the operands of `.p2align`, whose fill value has `unit` bytes.
    pub fn align_to_power(&mut self, cursor: &mut Cursor, unit: u8) -> Result<(), String> {
        let power = if cursor.is_at_end() { 0 } else { self.program.constant(cursor)? };
        self.align(cursor, checked_power(power)?, unit)
    }

    /// Reads what follows the power.
    pub fn align(&mut self, cursor: &mut Cursor, power: u8, bytes: u8) -> Result<(), String> {
        let fill = self.program.further_constant(cursor)?.map(|value| Pattern { value: value as u64, bytes });
        let most = self.program.further_constant(cursor)?.and_then(|most| most.try_into().ok());
        self.program.push_alignment(power, Padding { fill, most: most.filter(|&most| most != 0) });
        Ok(())
    }

    pub(super) fn repeat(&mut self, count: Expression, pattern: Pattern) -> Result<(), String> {
        let program = &mut *self.program;
        match (count, &mut program.structure_offset) {
            (Expression::Constant(count @ ..0), _) => program.warn(format!("the count {count} is taken as zero")),
            (Expression::Constant(count), Some(offset)) => {
                *offset = offset.wrapping_add(count.wrapping_mul(pattern.bytes.into()));
            }
            (_, Some(_)) => return Err("a size in a `.struct` must be a constant".into()),
            (Expression::Constant(count @ ..=SMALL_FILL), _) if pattern.bytes == 1 => {
                self.may_merge = true;
                return self.push_bytes(&[pattern.value as u8; SMALL_FILL as usize][..count as usize], false);
            }
            _ => {
                let id = program.expressions.add(count);
                program.push_space(Space::Repeat { count: id, pattern });
                match count {
                    Expression::Constant(count) => program.advance((count as u32).wrapping_mul(pattern.bytes.into())),
                    _ => program.end_fragment(),
                }
            }
        }
        Ok(())
    }

    /// `.org`, or an assignment to `.`.
    pub(super) fn move_to(&mut self, offset: Expression, fill: u8) -> Result<(), String> {
        match (offset, &mut self.program.structure_offset) {
            (Expression::Constant(to), Some(offset)) => *offset = to,
            (_, Some(_)) => return Err("an offset in a `.struct` must be a constant".into()),
            _ => {
                let offset = self.program.expressions.add(offset);
                self.program.push_space(Space::Until { offset, fill });
                self.program.end_fragment();
            }
        }
        Ok(())
    }
}
