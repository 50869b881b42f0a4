//! An operand's field: the way between the value that is written and the bits that are stored.

use super::{Class, Dialect};
use crate::{Origin, OutOfRange, Register, Units};

/// The value of `-0`, which a sign and a magnitude tell apart from zero.
pub const NEGATIVE_ZERO: i64 = i64::MIN;

/// How an operand is spelled, and so what its value is.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// A register's number in its class.
    Register(&'static Class),
    /// A bit for each register of a list.
    List(&'static Class),
    /// An expression.
    Number,
    /// An expression that is an address even when it is a constant.
    Label,
    /// One of these words. The first with a value is the one that is printed.
    Keyword(&'static &'static [(&'static str, i32)]),
    /// The dialect reads and writes it.
    Own,
}

/// How a value, less its bias and over its scale, is stored.
#[derive(Clone, Copy)]
pub enum Codec {
    Unsigned,
    Signed,
    /// The highest bit is set to add the others, and clear to subtract them.
    Magnitude,
    /// As its index here.
    Among(&'static &'static [i16]),
    /// The dialect encodes and decodes it.
    Own,
}

/// Neighbouring bits of the stored number, from bit `from` up, that are at `place` in the instruction.
#[repr(Rust, packed(2))]
pub struct Run {
    place: u8,
    from: u8,
    ones: u32,
}

pub const fn run(place: u8, from: u8, ones: u32) -> Run {
    Run { place, from, ones }
}

/// An operand, as a table declares it. Firmware holds hundreds, so numbers are narrow and references are thin.
pub struct Field<K> {
    pub syntax: Syntax,
    pub codec: Codec,
    pub kind: K,
    pub runs: &'static [Run],
    /// The bits that it fills in the instruction.
    pub mask: u32,
    /// Bits of the stored number that have no place, and must be zero.
    pub holes: u16,
    pub width: u8,
    /// The logarithm of the scale.
    pub shift: u8,
    /// The scale is negative.
    pub negated: bool,
    pub bias: i16,
    /// The least and greatest values.
    pub bounds: &'static [i64; 2],
    /// A bit for each small value, or member of a list, that is not allowed.
    pub refuse: u32,
    /// The same for those that are unpredictable.
    pub avoid: u32,
    /// The register number that stands for the number zero.
    pub zero: Option<u8>,
    pub default: i16,
    pub origin: Origin,
}

impl<K: Copy> Field<K> {
    pub fn min(&self) -> i64 {
        self.bounds[0]
    }

    pub fn max(&self) -> i64 {
        self.bounds[1]
    }

    /// The instruction bits for a value. `bits` holds the opcode and the operands before this one.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn encode<D: Dialect<Kind = K>>(&self, value: i64, bits: u32) -> Option<u32> {
        if matches!(self.codec, Codec::Magnitude) && value == NEGATIVE_ZERO {
            return Some(0);
        }
        if value < self.min() || value > self.max() || self.is_among(self.refuse, value) {
            return None;
        }
        let stored = match self.codec {
            Codec::Unsigned | Codec::Signed => self.steps(value)? as u32,
            Codec::Magnitude => self.steps(value)?.unsigned_abs() as u32 | u32::from(value >= 0) << (self.width - 1),
            Codec::Among(values) => values.iter().position(|&known| i64::from(known) == value)? as u32,
            Codec::Own => D::encode(self.kind, value, bits)?,
        };
        (stored & u32::from(self.holes) == 0).then(|| self.place(stored))
    }

    #[inline(always)]
    fn steps(&self, value: i64) -> Option<i64> {
        let distance = value.wrapping_sub(self.bias.into());
        let distance = if self.negated { distance.wrapping_neg() } else { distance };
        (distance.trailing_zeros() >= self.shift.into()).then_some(distance >> self.shift)
    }

    /// Spreads a stored number over the instruction.
    #[inline(always)]
    pub fn place(&self, stored: u32) -> u32 {
        self.runs.iter().fold(0, |bits, run| bits | (stored >> run.from & run.ones) << run.place)
    }

    pub fn decode<D: Dialect<Kind = K>>(&self, bits: u32) -> i64 {
        let stored = self.runs.iter().fold(0, |stored, run| stored | (bits >> run.place & run.ones) << run.from);
        let (number, top) = (i64::from(stored), 1i64 << self.width >> 1);
        let steps = match self.codec {
            Codec::Unsigned => number,
            Codec::Signed => (number ^ top) - top,
            Codec::Magnitude if number == 0 => return NEGATIVE_ZERO,
            Codec::Magnitude if number < top => -number,
            Codec::Magnitude => number - top,
            Codec::Among(values) => return values[stored as usize].into(),
            Codec::Own => return D::decode(self.kind, stored, bits),
        };
        let value = i64::from(self.bias) + (if self.negated { -steps } else { steps } << self.shift);
        // A range such as 1 to 32 in five bits wraps around.
        if value < self.min() { value + (1 << (self.width + self.shift)) } else { value }
    }

    /// Whether a value, or any member of a list, is in a set of small numbers.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn is_among(&self, set: u32, value: i64) -> bool {
        set != 0
            && match self.syntax {
                Syntax::List(_) => value as u32 & set != 0,
                _ => (0..32).contains(&value) && set >> value & 1 != 0,
            }
    }

    pub fn range(&self) -> OutOfRange {
        OutOfRange { min: self.min(), max: self.max(), step: 1 << self.shift }
    }

    /// Whether its value may be one that only layout or linking gives.
    pub fn is_expression(&self) -> bool {
        matches!(self.syntax, Syntax::Number | Syntax::Label)
    }

    /// The one register that a value names.
    pub fn register(&self, value: i64) -> Option<Register> {
        match self.syntax {
            Syntax::Register(class) if self.zero != Some(value as u8) => Some(class.register(value)),
            _ => None,
        }
    }

    /// The units of the register or list that a value names.
    pub fn units(&self, value: i64) -> Units {
        match self.syntax {
            Syntax::List(class) => members(value).map(|member| class.register(member)).collect(),
            _ => self.register(value).map_or(Units::NONE, Register::units),
        }
    }
}

/// The register numbers in a list, lowest first.
pub fn members(list: i64) -> impl Iterator<Item = i64> + Clone {
    (0..32).filter(move |member| list >> member & 1 != 0)
}
