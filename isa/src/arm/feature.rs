//! Arm's optional parts.

use crate::Features;

/// The scalar DSP extension.
pub const DSP: Features = Features(1 << 0);
/// Single-precision scalar float.
pub const FLOAT: Features = Features(1 << 1);
/// Double-precision scalar float.
pub const DOUBLE: Features = Features(1 << 2);
/// Half-precision scalar arithmetic.
pub const HALF: Features = Features(1 << 3);
/// Integer MVE.
pub const MVE: Features = Features(1 << 4);
/// Float MVE.
pub const MVE_FLOAT: Features = Features(1 << 5);
/// What Armv8.1-M adds to Armv8-M, low-overhead loops among it.
pub const V8_1: Features = Features(1 << 6);
/// Pointer authentication and branch target identification.
pub const PACBTI: Features = Features(1 << 7);
/// What Armv8-M adds to Armv7-M, the security instructions among it.
pub const V8: Features = Features(1 << 8);
/// There is no Main Extension: this is Armv6-M or, with [`V8`], Armv8-M Baseline.
pub const BASELINE: Features = Features(1 << 9);
/// Coprocessor zero is a custom datapath. The next seven bits are for the others.
pub const FIRST_DATAPATH: Features = Features(1 << 16);

// These follow from the others.
/// The registers, loads and moves that scalar float and MVE share.
pub(super) const FLOAT_REGISTERS: Features = Features(1 << 32);
pub(super) const THUMB: Features = Features(1 << 33);
pub(super) const V7_OR_V8: Features = Features(1 << 34);
pub(super) const MAIN: Features = Features(1 << 35);
pub(super) const CDE: Features = Features(1 << 36);

pub(super) const DATAPATHS: u64 = 0xff * FIRST_DATAPATH.0;

/// Adds the features that only the tables name.
#[inline]
pub(super) fn implied(chosen: Features) -> Features {
    let when = |any: u64, then: Features| if chosen.0 & any != 0 { then.0 } else { 0 };
    Features(if chosen.has(BASELINE) {
        chosen.0 & V8.0 | BASELINE.0 | THUMB.0 | when(V8.0, V7_OR_V8)
    } else {
        chosen.0 | THUMB.0 | V7_OR_V8.0 | MAIN.0 | when(FLOAT.0 | MVE.0, FLOAT_REGISTERS) | when(DATAPATHS, CDE)
    })
}
