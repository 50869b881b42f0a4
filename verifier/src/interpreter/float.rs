//! IEEE 754 arithmetic with each architecture's modes.
//!
//! An operation is done in quadruple precision and rounded to odd, which loses nothing that the rounding to its own
//! format depends on. Tininess and flushing are then judged from that one value.

use core::cmp::Ordering;

use lathe_isa::semantics::{
    Float as Operation,
    exception::{DENORMAL, DIVIDE, INEXACT, INVALID, OVERFLOW, UNDERFLOW},
    mode,
};
use rustc_apfloat::{
    Float, FloatConvert, Round, Status, StatusAnd,
    ieee::{Double, Half, Quad, Single},
};

/// What an operation gives.
#[derive(Default)]
pub struct Outcome {
    pub value: i128,
    pub raised: u8,
    /// It rounded, or met a denormal, an infinity or a NaN.
    pub is_unusual: bool,
}

/// A binary interchange format, by its width.
#[derive(Clone, Copy, PartialEq)]
struct Format(u32);

const ROUNDINGS: [Round; 6] = {
    use Round::*;
    [NearestTiesToEven, TowardZero, TowardNegative, TowardPositive, NearestTiesToAway, TowardZero]
};
const TO_ODD: i128 = 5;

impl Format {
    fn of(bits: i128) -> Self {
        Self(bits.clamp(16, 64) as u32)
    }

    fn fraction_bits(self) -> u32 {
        [10, 23, 52][self.0 as usize / 32]
    }

    fn sign(self) -> u64 {
        1 << (self.0 - 1)
    }

    fn least_normal(self) -> u64 {
        1 << self.fraction_bits()
    }

    fn infinity(self) -> u64 {
        self.sign() - self.least_normal()
    }

    fn default_nan(self) -> u64 {
        self.infinity() | self.least_normal() >> 1
    }

    fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
    }

    fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    fn is_signaling(self, bits: u64) -> bool {
        self.is_nan(bits) && bits & self.least_normal() >> 1 == 0
    }

    fn widen(self, bits: u64) -> Quad {
        match self.0 {
            16 => Half::from_bits(bits.into()).convert(&mut false).value,
            32 => Single::from_bits(bits.into()).convert(&mut false).value,
            _ => Double::from_bits(bits.into()).convert(&mut false).value,
        }
    }

    fn narrow(self, value: Quad, round: Round) -> (u64, Status) {
        fn to<F: Float>(converted: StatusAnd<F>) -> (u64, Status) {
            (converted.value.to_bits() as u64, converted.status)
        }
        match self.0 {
            16 => to::<Half>(value.convert_r(round, &mut false)),
            32 => to::<Single>(value.convert_r(round, &mut false)),
            _ => to::<Double>(value.convert_r(round, &mut false)),
        }
    }
}

/// One operation in progress.
struct Unit {
    format: Format,
    mode: i128,
    outcome: Outcome,
}

pub fn apply(operation: Operation, [format, mode, a, b, c]: [i128; 5]) -> Outcome {
    let mut unit = Unit { format: Format::of(format), mode, outcome: Outcome::default() };
    let value = match operation {
        Operation::FromInteger => unit.round(Quad::from_i128(a).value.scalbn(-b as i32), unit.format).into(),
        Operation::ToInteger => unit.integer(a, b, c),
        Operation::Order => unit.order(a, b),
        Operation::Min | Operation::Max => unit.extreme(a, b, operation == Operation::Min).into(),
        Operation::Convert => unit.unary(operation, a, Format::of(b)).into(),
        Operation::Round | Operation::SquareRoot => unit.unary(operation, a, unit.format).into(),
        _ => unit.arithmetic(operation, [a, b, c]).into(),
    };
    Outcome { value, is_unusual: unit.outcome.is_unusual || unit.outcome.raised != 0, ..unit.outcome }
}

impl Unit {
    fn has(&self, bit: i128) -> bool {
        self.mode & bit != 0
    }

    fn rounding(&self) -> Round {
        ROUNDINGS[(self.mode & 7).min(TO_ODD) as usize]
    }

    fn raise(&mut self, exception: u8, condition: bool) {
        self.outcome.raised |= if condition { exception } else { 0 };
    }

    fn input(&mut self, value: i128) -> u64 {
        let (format, bits) = (self.format, value as u64 & u64::MAX >> (64 - self.format.0));
        let is_denormal = (1..format.least_normal()).contains(&format.magnitude(bits));
        self.outcome.is_unusual |= is_denormal || format.magnitude(bits) >= format.infinity();
        self.raise(INVALID, format.is_signaling(bits));
        let is_flushed = is_denormal && self.has(mode::FLUSHING);
        self.raise(DENORMAL, is_flushed && format.0 != 16);
        if is_flushed { bits & format.sign() } else { bits }
    }

    /// The result in format `to`, if an input is a NaN.
    fn nan(&self, inputs: &[u64], to: Format) -> Option<u64> {
        let from = self.format;
        let signaling = inputs.iter().find(|&&bits| self.has(mode::SIGNALING_FIRST) && from.is_signaling(bits));
        let bits = *signaling.or_else(|| inputs.iter().find(|&&bits| from.is_nan(bits)))?;
        let payload = bits << (64 - from.fraction_bits()) >> (64 - to.fraction_bits());
        let payload = if self.has(mode::AS_SINGLE) { payload >> 29 << 29 } else { payload };
        let sign = if bits & from.sign() == 0 { 0 } else { to.sign() };
        Some(to.default_nan() | if self.has(mode::DEFAULT_NAN) { 0 } else { sign | payload })
    }

    fn round(&mut self, exact: Quad, to: Format) -> u64 {
        let format = if self.has(mode::AS_SINGLE) { Format(32) } else { to };
        let (mut bits, status) = format.narrow(exact, self.rounding());
        let (is_inexact, magnitude) = (status.contains(Status::INEXACT), format.magnitude(bits));
        bits |= u64::from(is_inexact && self.mode & 7 == TO_ODD);
        // Scaled by 2^4, a number at either end of the range rounds as if the exponent had no bound.
        let unbounded = |scale: i32| format.magnitude(format.narrow(exact.scalbn(scale), self.rounding()).0);
        let is_tiny = magnitude <= format.least_normal()
            && !exact.is_zero()
            && match self.has(mode::TINY_AFTER) {
                true => unbounded(4) < 5 * format.least_normal(),
                false => exact.abs() < format.widen(format.least_normal()),
            };
        let is_huge = is_inexact
            && magnitude >= format.infinity() - 1
            && unbounded(-4) >= format.infinity() - 4 * format.least_normal();
        let is_flushed = is_tiny && self.has(mode::FLUSHING);
        self.outcome.is_unusual |= is_tiny;
        self.raise(OVERFLOW, is_huge);
        self.raise(UNDERFLOW, is_tiny && is_inexact || is_flushed);
        self.raise(INEXACT, is_inexact && !is_flushed);
        let bits = if is_flushed { bits & format.sign() } else { bits };
        if format == to { bits } else { to.narrow(format.widen(bits), Round::TowardZero).0 }
    }

    fn arithmetic(&mut self, operation: Operation, [a, b, c]: [i128; 3]) -> u64 {
        let (format, is_fused) = (self.format, operation == Operation::MultiplyAdd);
        let (a, b, c) = (self.input(a), self.input(b), if is_fused { self.input(c) } else { 0 });
        let sizes = [a, b].map(|bits| format.magnitude(bits));
        let has_no_product = is_fused && sizes.contains(&0) && sizes.contains(&format.infinity());
        self.raise(INVALID, has_no_product);
        if has_no_product && self.has(mode::SIGNALING_FIRST) && !format.is_signaling(c) {
            return format.default_nan();
        }
        if let Some(nan) = self.nan(&if self.has(mode::SIGNALING_FIRST) { [c, a, b] } else { [a, c, b] }, format) {
            return nan;
        }
        let (a, b) = (format.widen(a), format.widen(b));
        let compute = |round: Round| match operation {
            Operation::Add => a.add_r(b, round),
            Operation::Subtract => a.sub_r(b, round),
            Operation::Multiply => a.mul_r(b, round),
            Operation::Divide => a.div_r(b, round),
            _ => a.mul_r(b, round).value.add_r(format.widen(c), round),
        };
        let StatusAnd { status, value } = compute(Round::TowardZero);
        self.raise(DIVIDE, status.contains(Status::DIV_BY_ZERO));
        self.raise(INVALID, value.is_nan());
        match value {
            _ if value.is_nan() => format.default_nan(),
            // The sign of an exact zero depends on the rounding.
            _ if value.is_zero() => self.round(compute(self.rounding()).value, format),
            _ => self.round(Quad::from_bits(value.to_bits() | u128::from(status.contains(Status::INEXACT))), format),
        }
    }

    fn unary(&mut self, operation: Operation, a: i128, to: Format) -> u64 {
        let bits = self.input(a);
        if let Some(nan) = self.nan(&[bits], to) {
            return nan;
        }
        let value = self.format.widen(bits);
        let exact = match operation {
            Operation::Round => {
                let whole = value.round_to_integral(self.rounding()).value;
                self.raise(INEXACT, whole != value && self.has(mode::STRICT));
                whole
            }
            Operation::SquareRoot if value < Quad::ZERO => {
                self.raise(INVALID, true);
                return to.default_nan();
            }
            Operation::SquareRoot if value.is_finite_non_zero() => {
                let scale = (125 - value.ilogb()) & !1;
                let square = value.scalbn(scale).to_u128(128).value;
                let root = square.isqrt();
                Quad::from_u128(root << 1 | u128::from(root * root != square)).value.scalbn(-scale / 2 - 1)
            }
            _ => value,
        };
        self.round(exact, to)
    }

    fn order(&mut self, a: i128, b: i128) -> i128 {
        let (a, b, format) = (self.input(a), self.input(b), self.format);
        let is_unordered = format.is_nan(a) || format.is_nan(b);
        self.raise(INVALID, is_unordered && self.has(mode::STRICT));
        let rank = |bits| if bits & format.sign() == 0 { 1 } else { -1 } * i128::from(format.magnitude(bits));
        if is_unordered { 3 } else { rank(a).cmp(&rank(b)) as i128 + 1 }
    }

    fn extreme(&mut self, a: i128, b: i128, is_least: bool) -> u64 {
        let (a, b, format) = (self.input(a), self.input(b), self.format);
        let yields = |bits| format.is_nan(bits) && (self.has(mode::NUMBER_WINS) || !format.is_signaling(bits));
        match (format.is_nan(a), format.is_nan(b)) {
            (true, false) if yields(a) => b,
            (false, true) if yields(b) => a,
            _ => self.nan(&[a, b], format).unwrap_or_else(|| {
                let rank = |bits| {
                    if bits & format.sign() == 0 { i128::from(bits) } else { !i128::from(format.magnitude(bits)) }
                };
                if (rank(a).cmp(&rank(b)) == Ordering::Less) == is_least { a } else { b }
            }),
        }
    }

    /// `width` is negative for a signed integer.
    fn integer(&mut self, a: i128, width: i128, fraction: i128) -> i128 {
        let bits = self.input(a);
        if self.format.is_nan(bits) {
            self.raise(INVALID, true);
            return 0;
        }
        let value = self.format.widen(bits).scalbn(fraction as i32);
        let StatusAnd { status, value } = value.to_i128_r(100, self.rounding(), &mut false);
        let (least, beyond) = if width < 0 { (-1 << (-width - 1), 1 << (-width - 1)) } else { (0, 1 << width) };
        let fits = (least..beyond).contains(&value);
        self.raise(INVALID, !fits);
        self.raise(INEXACT, fits && status.contains(Status::INEXACT));
        value.clamp(least, beyond - 1)
    }
}
