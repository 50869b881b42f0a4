//! POWER's units.

use crate::Unit;

/// `vs0`, which holds `f0`; the other 63 follow.
pub const VS0: Unit = Unit(32);
/// `v0`, which is `vs32`.
pub const V0: Unit = Unit(64);
/// Condition field 0; the other seven follow.
pub const CR0: Unit = Unit(96);
/// The count register.
pub const CTR: Unit = Unit(104);
/// The link register.
pub const LR: Unit = Unit(105);
/// XER's carry bits.
pub const CA: Unit = Unit(106);
/// XER's overflow bits and its other fields.
pub const XER: Unit = Unit(107);
/// The sticky flags of FPSCR and VSCR.
pub const FLOAT_STICKY: Unit = Unit(108);
/// The modes of FPSCR and VSCR.
pub const FLOAT_MODE: Unit = Unit(109);
