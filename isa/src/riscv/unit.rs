//! RISC-V's units.

use crate::Unit;

/// `x0`. It is an operand, but in no instruction's effects.
pub const ZERO: Unit = Unit(0);
/// `f0`; the other 31 follow.
pub const F0: Unit = Unit(32);
/// `v0`; the other 31 follow.
pub const V0: Unit = Unit(64);
/// The vector length.
pub const VL: Unit = Unit(96);
/// The vector type.
pub const VTYPE: Unit = Unit(97);
/// The fixed-point rounding mode.
pub const VXRM: Unit = Unit(98);
/// The sticky fixed-point saturation flag.
pub const VXSAT: Unit = Unit(99);
/// The float rounding mode.
pub const FRM: Unit = Unit(100);
/// The sticky float exception flags.
pub const FFLAGS: Unit = Unit(101);
