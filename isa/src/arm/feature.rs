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
/// The registers, loads and moves that scalar float and MVE share. Either implies it.
pub(super) const FLOAT_REGISTERS: Features = Features(1 << 32);
