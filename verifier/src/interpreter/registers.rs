//! The units of a processor, end to end in one string of bits.

use alloc::{vec, vec::Vec};

use lathe_isa::{
    Target, Unit,
    semantics::{Merge, unit_bits},
};

/// The value of every unit.
#[derive(Clone, PartialEq, Eq)]
pub struct Registers {
    /// There are 16 bytes to spare, so that any field can be reached as one number.
    bytes: Vec<u8>,
    /// The first bit of each unit, and of one more.
    places: [u32; Unit::COUNT + 1],
}

impl Registers {
    pub(super) fn new(target: Target, vector_bits: u16) -> Self {
        let mut places = [0; _];
        for unit in 0..Unit::COUNT {
            places[unit + 1] = places[unit] + unit_bits(target, Unit(unit as u8)).map_or(vector_bits.into(), u32::from);
        }
        Self { bytes: vec![0; places[Unit::COUNT] as usize / 8 + 16], places }
    }

    #[inline]
    pub(super) fn place(&self, unit: Unit) -> u32 {
        self.places[usize::from(unit.0)]
    }

    fn span(&self, unit: Unit) -> core::ops::Range<usize> {
        self.place(unit) as usize / 8..self.places[usize::from(unit.0) + 1] as usize / 8
    }

    /// A unit's bytes, the least significant first.
    pub fn bytes(&self, unit: Unit) -> &[u8] {
        &self.bytes[self.span(unit)]
    }

    /// The same, to be changed.
    pub fn bytes_mut(&mut self, unit: Unit) -> &mut [u8] {
        let span = self.span(unit);
        &mut self.bytes[span]
    }

    #[inline]
    fn low_bits(&self, unit: Unit) -> u8 {
        (self.places[usize::from(unit.0) + 1] - self.place(unit)).min(64) as u8
    }

    /// A unit's low 64 bits, or all that it has.
    #[inline]
    pub fn get(&self, unit: Unit) -> u64 {
        self.extended(self.place(unit), self.low_bits(unit), false) as u64
    }

    /// The same with its sign extended.
    #[inline]
    pub fn signed(&self, unit: Unit) -> i128 {
        self.extended(self.place(unit), self.low_bits(unit), true)
    }

    /// Changes those bits.
    pub fn set(&mut self, unit: Unit, value: u64) {
        self.merge(self.place(unit), self.low_bits(unit), Merge::Replace, value.into());
    }

    /// A field that lies past the last unit is zero.
    #[inline(always)]
    pub(super) fn extended(&self, place: u32, bits: u8, signed: bool) -> i128 {
        let Some(window) = self.bytes.get(place as usize / 8..).and_then(<[u8]>::first_chunk) else { return 0 };
        let spare = 128u32.wrapping_sub(bits.into());
        let high = (u128::from_le_bytes(*window) >> (place % 8)).wrapping_shl(spare);
        if signed { (high as i128).wrapping_shr(spare) } else { high.wrapping_shr(spare) as i128 }
    }

    #[inline(always)]
    pub(super) fn merge(&mut self, place: u32, bits: u8, merge: Merge, value: u128) {
        let Some(window) = self.bytes.get_mut(place as usize / 8..).and_then(<[u8]>::first_chunk_mut) else { return };
        let mask = u128::MAX.wrapping_shr(128u32.wrapping_sub(bits.into())) << (place % 8);
        let (old, value) = (u128::from_le_bytes(*window), value << (place % 8) & mask);
        let new = match merge {
            Merge::Replace => old & !mask | value,
            Merge::Or => old | value,
            Merge::Xor => old ^ value,
        };
        *window = new.to_le_bytes();
    }

    pub(super) fn set_ones(&mut self, start: u32, end: u32) {
        for place in (start..end).step_by(120) {
            self.merge(place, (end - place).min(120) as u8, Merge::Replace, u128::MAX);
        }
    }
}
