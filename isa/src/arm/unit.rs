//! Arm's units.

use crate::{Register, Unit, Units};

/// The stack pointer.
pub const SP: Unit = Unit(13);
/// The link register, which also counts hardware loops.
pub const LR: Unit = Unit(14);
/// The program counter. It is an operand or a list's member, but in no instruction's effects.
pub const PC: Unit = Unit(15);
/// The negative flag.
pub const N: Unit = Unit(16);
/// The zero flag.
pub const Z: Unit = Unit(17);
/// The carry flag.
pub const C: Unit = Unit(18);
/// The overflow flag.
pub const V: Unit = Unit(19);
/// The four condition flags.
pub const FLAGS: Units = Units::run(N, 4);
/// The sticky saturation flag of scalar instructions.
pub const Q: Unit = Unit(20);
/// The byte flags of the DSP extension.
pub const GE: Unit = Unit(21);
/// The 16-bit vector mask. Writing it drops higher bits.
pub const P0: Unit = Unit(22);
/// FPSCR's condition flags, whose carry `vadc` uses.
pub const FLOAT_FLAGS: Unit = Unit(23);
/// FPSCR's cumulative exception and saturation flags.
pub const FLOAT_STICKY: Unit = Unit(24);
/// FPSCR's rounding and flushing modes.
pub const FLOAT_MODE: Unit = Unit(25);
/// FPSCR's lane size for tail predication. Only loop instructions and moves of FPSCR name it in their effects.
pub const TAIL_SIZE: Unit = Unit(26);
/// `s0`; the other 31 follow.
pub const S0: Unit = Unit(32);

/// Vector register `number`.
pub const fn q(number: u8) -> Register {
    Register { first: Unit(S0.0 + 4 * number), count: 4 }
}
