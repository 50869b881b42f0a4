//! The types of scalars and of buffers' elements. A value is held as its bits in a `u64`.

use std::fmt;

use fastrand::Rng;
use half::f16;
use lathe_driver::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub kind: Kind,
    pub bytes: usize,
}

impl Scalar {
    /// A signed integer as wide as an address.
    pub fn word(target: Target) -> Self {
        Self { kind: Kind::Signed, bytes: usize::from(target.word_bits() / 8) }
    }

    pub fn named(name: &str, target: Target) -> Option<Self> {
        let (kind, bits) = name.split_at_checked(1)?;
        let kind = match kind {
            "i" => Kind::Signed,
            "u" => Kind::Unsigned,
            "f" => Kind::Float,
            _ => return None,
        };
        let bytes = match (bits, kind) {
            ("8", Kind::Signed | Kind::Unsigned) => 1,
            ("size", Kind::Signed | Kind::Unsigned) => Self::word(target).bytes,
            ("16", _) => 2,
            ("32", _) => 4,
            ("64", _) => 8,
            _ => return None,
        };
        Some(Self { kind, bytes })
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - 8 * self.bytes)
    }

    /// An integer's bits, extended to 64 as its sign demands.
    pub fn extend(self, bits: u64) -> u64 {
        let unused = 64 - 8 * self.bytes;
        if self.kind == Kind::Signed { ((bits << unused) as i64 >> unused) as u64 } else { bits & self.mask() }
    }

    pub fn float_value(self, bits: u64) -> f64 {
        match self.bytes {
            2 => f16::from_bits(bits as u16).into(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    pub fn float_bits(self, value: f64) -> u64 {
        match self.bytes {
            2 => f16::from_f64(value).to_bits().into(),
            4 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// Any integer, or a float between -1 and 1.
    pub fn random(self, random: &mut Rng) -> u64 {
        if self.is_float() { self.float_bits(random.f64() * 2.0 - 1.0) } else { random.u64(..) & self.mask() }
    }

    /// A value at which saturation, wrapping or flushing shows. As floats these are zeros, denormals, infinity and NaN.
    pub fn extreme(self, random: &mut Rng) -> u64 {
        let sign = self.mask() / 2 + 1;
        let choices: &[u64] = if self.is_float() {
            &[0, sign, 1, sign | 77, self.float_bits(f64::INFINITY), self.float_bits(f64::NAN)]
        } else {
            &[0, sign, 1, sign - 1, self.mask()]
        };
        choices[random.usize(..choices.len())]
    }

    pub fn show(self, bits: u64) -> String {
        match (self.kind, self.bytes) {
            (Kind::Signed, _) => (self.extend(bits) as i64).to_string(),
            (Kind::Unsigned, _) => self.extend(bits).to_string(),
            (Kind::Float, 8) => format!("{:?}", self.float_value(bits)),
            (Kind::Float, _) => format!("{:?}", self.float_value(bits) as f32),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", ["i", "u", "f"][self.kind as usize], 8 * self.bytes)
    }
}

/// A copy of some of the board's memory, in the board's byte order.
#[derive(Clone, Debug)]
pub struct Bytes {
    pub contents: Vec<u8>,
    pub is_big_endian: bool,
}

impl Bytes {
    pub fn random(length: usize, target: Target, random: &mut Rng) -> Self {
        let mut contents = vec![0; length];
        random.fill(&mut contents);
        Self { contents, is_big_endian: target.is_big_endian() }
    }

    pub fn get(&self, offset: usize, size: usize) -> u64 {
        crate::run::number(&self.contents[offset..][..size], self.is_big_endian)
    }

    pub fn set(&mut self, offset: usize, size: usize, bits: u64) {
        let place = &mut self.contents[offset..][..size];
        place.copy_from_slice(&bits.to_le_bytes()[..size]);
        if self.is_big_endian {
            place.reverse();
        }
    }
}
