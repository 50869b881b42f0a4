//! Where the bits of a relocated value go.

/// The bytes that a relocation touches, and the bits in them that take its value.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    unit: Unit,
    slices: &'static [Slice],
    sign: Sign,
    /// What the range check adds first, because a signed low part is taken off the value.
    pub(super) rounding: i64,
    /// The value must be a multiple of this.
    pub multiple: u8,
}

/// `width` bits of the value, starting at bit `from`, which go to bit `to` of the unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slice {
    from: u8,
    width: u8,
    to: u8,
    rounding: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Unit {
    Nothing,
    Byte,
    Half,
    Word,
    Double,
    /// Two halfwords, the more significant first.
    ThumbPair,
    /// Two words, the more significant first.
    Prefixed,
    /// A ULEB128 number, which keeps its length.
    Leb128,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Sign {
    TwosComplement,
    /// Thumb's `bl` and `b.w` invert bits 23 and 22 of a forward offset.
    ThumbBranch,
    /// The slices take the magnitude, and the unit takes one of these patterns.
    Apart {
        positive: u32,
        negative: u32,
    },
}

pub(super) const fn bits(from: u8, width: u8, to: u8) -> Slice {
    Slice { from, width, to, rounding: 0 }
}

/// A high part that makes up for a sign-extended low part of `low_width` bits.
pub(super) const fn high_bits(from: u8, width: u8, to: u8, low_width: u8) -> Slice {
    Slice { from, width, to, rounding: 1 << (low_width - 1) }
}

pub(super) const NOTHING: Field = Field::new(Unit::Nothing, &[]);
pub(super) const BYTE: Field = Field::new(Unit::Byte, &[bits(0, 8, 0)]);
pub(super) const HALF: Field = Field::new(Unit::Half, &[bits(0, 16, 0)]);
pub(super) const WORD: Field = Field::new(Unit::Word, &[bits(0, 32, 0)]);
pub(super) const DOUBLE: Field = Field::new(Unit::Double, &[bits(0, 64, 0)]);

impl Field {
    pub(super) const fn new(unit: Unit, slices: &'static [Slice]) -> Self {
        let rounding = if let [first, ..] = slices { first.rounding as i64 } else { 0 };
        Self { unit, slices, sign: Sign::TwosComplement, rounding, multiple: 1 }
    }

    pub(super) const fn multiple_of(self, multiple: u8) -> Self {
        Self { multiple, ..self }
    }

    pub(super) const fn with_sign(self, sign: Sign) -> Self {
        Self { sign, ..self }
    }

    /// The least number of bytes that [`read`](Self::read) and [`write`](Self::write) need.
    #[inline]
    pub const fn size(&self) -> usize {
        match self.unit {
            Unit::Nothing => 0,
            Unit::Byte | Unit::Leb128 => 1,
            Unit::Half => 2,
            Unit::Word | Unit::ThumbPair => 4,
            Unit::Double | Unit::Prefixed => 8,
        }
    }

    /// The value in the field at the start of `bytes`, sign-extended.
    #[inline]
    pub fn read(&self, bytes: &[u8], big_endian: bool) -> i64 {
        let unit = self.unit.load(bytes, big_endian);
        let (mut value, mut width) = (0, 1);
        for slice in self.slices {
            value |= (unit >> slice.to & slice.mask()) << slice.from;
            width = width.max(slice.from + slice.width);
        }
        let extended = (value << (64 - width)) as i64 >> (64 - width);
        match self.sign {
            Sign::TwosComplement => extended,
            Sign::ThumbBranch => invert_if_forward(extended),
            Sign::Apart { positive, negative } if unit as u32 & (positive | negative) == positive => value as i64,
            Sign::Apart { .. } => -(value as i64),
        }
    }

    /// Puts `value` in the field at the start of `bytes`, and keeps the other bits.
    #[inline]
    pub fn write(&self, bytes: &mut [u8], big_endian: bool, value: i64) {
        let mut unit = self.unit.load(bytes, big_endian);
        let value = match self.sign {
            Sign::TwosComplement => value as u64,
            Sign::ThumbBranch => invert_if_forward(value) as u64,
            Sign::Apart { positive, negative } => {
                unit = unit & !u64::from(positive | negative) | u64::from(if value < 0 { negative } else { positive });
                value.unsigned_abs()
            }
        };
        for slice in self.slices {
            let part = value.wrapping_add(slice.rounding.into()) >> slice.from & slice.mask();
            unit = unit & !(slice.mask() << slice.to) | part << slice.to;
        }
        self.unit.store(bytes, big_endian, unit);
    }
}

fn invert_if_forward(offset: i64) -> i64 {
    if offset < 0 { offset } else { offset ^ 0b11 << 22 }
}

impl Slice {
    #[inline]
    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }
}

impl Unit {
    #[inline]
    fn load(self, bytes: &[u8], big_endian: bool) -> u64 {
        match self {
            Self::Nothing => 0,
            Self::Byte => bytes[0].into(),
            Self::Half => load::<2>(bytes, big_endian),
            Self::Word => load::<4>(bytes, big_endian),
            Self::Double => load::<8>(bytes, big_endian),
            Self::ThumbPair => load::<2>(bytes, big_endian) << 16 | load::<2>(&bytes[2..], big_endian),
            Self::Prefixed => load::<4>(bytes, big_endian) << 32 | load::<4>(&bytes[4..], big_endian),
            Self::Leb128 => bytes[..leb128_length(bytes)].iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 127)),
        }
    }

    #[inline]
    fn store(self, bytes: &mut [u8], big_endian: bool, value: u64) {
        match self {
            Self::Nothing => {}
            Self::Byte => bytes[0] = value as u8,
            Self::Half => store::<2>(bytes, big_endian, value),
            Self::Word => store::<4>(bytes, big_endian, value),
            Self::Double => store::<8>(bytes, big_endian, value),
            Self::ThumbPair => {
                store::<2>(bytes, big_endian, value >> 16);
                store::<2>(&mut bytes[2..], big_endian, value);
            }
            Self::Prefixed => {
                store::<4>(bytes, big_endian, value >> 32);
                store::<4>(&mut bytes[4..], big_endian, value);
            }
            Self::Leb128 => {
                let length = leb128_length(bytes);
                for (index, byte) in bytes[..length].iter_mut().enumerate() {
                    *byte = *byte & 128 | (value >> (7 * index)) as u8 & 127;
                }
            }
        }
    }
}

fn leb128_length(bytes: &[u8]) -> usize {
    (bytes.iter().take(9).take_while(|byte| **byte >= 128).count() + 1).min(bytes.len())
}

#[inline]
fn load<const SIZE: usize>(bytes: &[u8], big_endian: bool) -> u64 {
    let mut padded = [0; 8];
    padded[..SIZE].copy_from_slice(&bytes[..SIZE]);
    if big_endian { u64::from_be_bytes(padded) >> (64 - 8 * SIZE) } else { u64::from_le_bytes(padded) }
}

#[inline]
fn store<const SIZE: usize>(bytes: &mut [u8], big_endian: bool, value: u64) {
    let padded = if big_endian { (value << (64 - 8 * SIZE)).to_be_bytes() } else { value.to_le_bytes() };
    bytes[..SIZE].copy_from_slice(&padded[..SIZE]);
}
