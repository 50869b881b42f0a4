//! The operands that Arm spells or stores in a way of its own.

use core::fmt::{self, Write};

use super::{reference, register};
use crate::{
    Argument,
    engine::{Field, Scanner, Syntax, Term, token},
};

/// What `kind=` and `codec=` name in the tables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    /// A byte that is repeated or rotated.
    Modified,
    /// The same in an instruction that sets C when the byte is rotated.
    ModifiedCarry,
    /// A condition that is tested.
    Tested,
    /// The width of a bit field, stored as its highest bit.
    InsertWidth,
    ExtractWidth,
    /// `=` and a number.
    Constant,
    /// `=` and anything, which goes to the literal pool.
    PoolWord,
    PoolDouble,
    /// The list of a short `ldm`, which writes back just when the base is not in it.
    ListWithBase,
    ListWithoutBase,
    /// A list of neighbouring float registers, stored as its first and its length.
    Singles,
    Doubles,
    /// A list of this many neighbouring vectors.
    TwoVectors,
    FourVectors,
    /// The register after `Sm`.
    NextSingle,
    /// The register after the even one whose field starts at this bit.
    #[cfg_attr(not(feature = "all-instructions"), expect(dead_code, reason = "only CDE has such pairs"))]
    NextGeneral(u8),
    Coprocessor,
    /// A coprocessor that must be enabled as a custom datapath.
    Datapath,
    /// The lane two below the operand before.
    LowerLane,
    /// A float, whose value is its single-precision bits, in eight bits.
    Float,
    /// Any float.
    FloatBits,
    /// The immediates of `vmov`, `vmvn`, `vorr` and `vbic`, by lane width.
    Splat32,
    Mask32,
    Splat16,
    Splat64,
    /// Any 64-bit number.
    Long,
    // The rest can be left to the linker.
    Byte,
    LowHalf,
    HighHalf,
    Jump6,
    Jump8,
    Jump11,
    Jump19,
    Jump24,
    Call,
    Literal8,
    Literal12,
    Address,
    Future12,
    Future16,
    Future18,
    /// Where `bfcsel` goes if its condition fails: past the 2- or 4-byte branch.
    FutureElse,
}

pub fn describe(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Modified | Kind::ModifiedCarry => "a byte that is shifted, or repeated in every byte or every second one",
        Kind::InsertWidth | Kind::ExtractWidth => "a width from 1 to the end of the register",
        Kind::Constant | Kind::PoolWord | Kind::PoolDouble => "an address, a label or `=value`",
        Kind::Singles | Kind::Doubles => "a list of neighbouring registers",
        Kind::TwoVectors => "a list of two neighbouring vectors",
        Kind::FourVectors => "a list of four neighbouring vectors",
        Kind::NextSingle | Kind::NextGeneral(_) => "the next register",
        Kind::LowerLane => "the lane two below the other",
        Kind::Float | Kind::FloatBits => "a float of the form ±(16 to 31)/16 × 2^(-3 to 4)",
        Kind::Splat32 | Kind::Mask32 | Kind::Splat16 => "a byte that is shifted by whole bytes",
        Kind::Splat64 | Kind::Long => "a number whose bytes are each 0 or 0xff",
        _ => return None,
    })
}

/// Reads `-1` and `0xffffffff` as the same word.
#[inline(always)]
fn as_word(value: i64) -> i64 {
    u32::try_from(value).map_or(value, |word| (word as i32).into())
}

#[inline(always)]
pub fn read_token(scanner: &mut Scanner) -> Option<(u8, i64)> {
    if scanner.eat(b'#') || scanner.peek() <= b'9' {
        return scanner.plain_number().map(|value| (token::NUMBER, as_word(value)));
    }
    let (letter, number) = register::named(scanner.word())?;
    let class = match letter {
        b'r' => 1,
        b's' => 2,
        b'd' => 3,
        b'q' => 4,
        _ => return None,
    };
    Some((class, number.into()))
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn read_term(field: &Field<Kind>, scanner: &mut Scanner) -> Option<Term> {
    scanner.peek();
    match scanner.plain_number() {
        Some(value) => Some(as_word(value).into()),
        None => read_any_term(field, scanner),
    }
}

fn read_any_term(field: &Field<Kind>, scanner: &mut Scanner) -> Option<Term> {
    let is_label = matches!(field.syntax, Syntax::Label);
    let is_marked = scanner.text[..scanner.at].ends_with(b"#") || scanner.eat(b'#') || !is_label && scanner.eat(b'$');
    if !is_marked && !is_label {
        // Since `#` may be left out, a register's name would otherwise pass for a symbol.
        let start = scanner.at;
        scanner.eat(b'-');
        register::read_name(scanner).is_none().then(|| scanner.at = start)?;
    }
    let operator = if scanner.peek() == b':' { reference::read_operator(scanner)? } else { 0 };
    if operator != 0 {
        scanner.eat(b'#');
    }
    let argument = scanner.expression()?;
    if is_label && scanner.peek() == b'(' {
        // A static link has no PLT, and the relocation is the same.
        scanner.eat_text("(plt)");
    }
    Some(match argument {
        Argument::Constant(value) => reference::apply_operator(operator, as_word(value)).into(),
        Argument::Symbolic(_) => Term { argument, operator },
    })
}

pub fn read_own(kind: Kind, scanner: &mut Scanner) -> Option<Term> {
    let mut eat_equals = || scanner.eat(b'=').then(|| scanner.eat(b'#') || scanner.eat(b'$')).is_some();
    match kind {
        Kind::Constant if eat_equals() => scanner.constant().map(|value| as_word(value).into()),
        Kind::PoolWord | Kind::PoolDouble if eat_equals() => {
            let value = scanner.expression()?;
            let entry = scanner.context.literal(value, if kind == Kind::PoolWord { 4 } else { 8 });
            Some(Term { argument: Argument::Symbolic(entry), operator: 0 })
        }
        Kind::Float | Kind::FloatBits => read_float(scanner).map(|bits| i64::from(bits as i32).into()),
        Kind::Splat64 | Kind::Long if scanner.peek() != b'q' => scanner.constant().map(Term::from),
        _ => None,
    }
}

/// Reads a decimal float, or its bits in hexadecimal.
fn read_float(scanner: &mut Scanner) -> Option<u32> {
    scanner.peek();
    let rest = scanner.rest();
    if let [b'0', b'x' | b'X', ..] = rest {
        return scanner.constant()?.try_into().ok();
    }
    let length = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-')).count();
    scanner.at += length;
    decimal(str::from_utf8(&rest[..length]).ok()?).map(|value| (value as f32).to_bits())
}

/// An immediate has few significant bits, so it needs no exact conversion, whose tables take 14 KiB.
fn decimal(text: &str) -> Option<f64> {
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let magnitude = number.strip_prefix(['-', '+']).unwrap_or(number);
    let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
    let mut digits = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(10).map(f64::from));
    let value = digits.next()?.and_then(|first| digits.try_fold(first, |value, digit| Some(10.0 * value + digit?)))?;
    let power = isize::from(exponent.parse::<i8>().ok()?) - fraction.len() as isize;
    let scale = (0..power.abs()).fold(if number.starts_with('-') { -1.0 } else { 1.0 }, |scale, _| 10.0 * scale);
    Some(if power < 0 { value / scale } else { value * scale }).filter(|value| value.is_finite())
}

pub fn write_own(kind: Kind, value: i64, out: &mut dyn Write) -> fmt::Result {
    match kind {
        Kind::Float | Kind::FloatBits => {
            // Each is a multiple of 1/128, so integers print it exactly.
            let float = f32::from_bits(value as u32);
            let steps = (float.abs() * 128.0) as u32;
            let (mut fraction, mut digits) = (steps % 128 * 78125, 7);
            while digits > 1 && fraction % 10 == 0 {
                (fraction, digits) = (fraction / 10, digits - 1);
            }
            write!(out, "{}{}.{fraction:0digits$}", if float < 0.0 { "-" } else { "" }, steps / 128)
        }
        // These appear in aliases alone, and an instruction is printed from the row that encodes it.
        Kind::Constant | Kind::PoolWord | Kind::PoolDouble => Err(fmt::Error),
        _ => write!(out, "{value}"),
    }
}
