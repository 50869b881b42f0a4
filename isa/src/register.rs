//! Machine state as a flat set of units, which is all that the analyses know of registers.

use core::ops::{BitAnd, BitOr, BitOrAssign, Not, Sub, SubAssign};

/// The smallest piece of state that an instruction writes as a whole: a register, a flag, or a quarter of an
/// MVE vector. Each architecture numbers its own, below [`Unit::COUNT`], with general register `n` as unit `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit(pub u8);

impl Unit {
    /// The most units that an architecture has.
    pub const COUNT: usize = 128;
}

#[cfg(any(feature = "riscv", feature = "power"))]
type Bits = u128;
/// Arm has only 64 units, so firmware that carries no other architecture gets smaller sets and less code.
#[cfg(not(any(feature = "riscv", feature = "power")))]
type Bits = u64;

/// A set of units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Units(Bits);

impl Units {
    /// No unit.
    pub const NONE: Self = Self(0);
    /// Every unit.
    pub const ALL: Self = Self(Bits::MAX);

    /// One unit.
    pub const fn of(unit: Unit) -> Self {
        Self(1 << unit.0)
    }

    /// `count` neighbouring units.
    pub const fn run(first: Unit, count: u8) -> Self {
        Self(!Bits::MAX.unbounded_shl(count as u32) << first.0)
    }

    /// The union, for constants.
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether `unit` is a member.
    pub const fn contains(self, unit: Unit) -> bool {
        self.0.unbounded_shr(unit.0 as u32) & 1 != 0
    }

    /// Whether the sets share a member.
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether the set has no member.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The number of members.
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The members, lowest first.
    pub fn iter(self) -> impl Iterator<Item = Unit> + Clone {
        let mut rest = self.0;
        core::iter::from_fn(move || {
            let unit = (rest != 0).then(|| Unit(rest.trailing_zeros() as u8))?;
            rest &= rest - 1;
            Some(unit)
        })
    }
}

impl From<Unit> for Units {
    fn from(unit: Unit) -> Self {
        Self::of(unit)
    }
}

impl<T: Into<Units>> FromIterator<T> for Units {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Self {
        members.into_iter().fold(Self::NONE, |all, member| all | member)
    }
}

impl<T: Into<Units>> BitOr<T> for Units {
    type Output = Self;
    fn bitor(self, other: T) -> Self {
        self.and(other.into())
    }
}

impl<T: Into<Units>> BitOrAssign<T> for Units {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<Units>> Sub<T> for Units {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self & !other.into()
    }
}

impl<T: Into<Units>> SubAssign<T> for Units {
    fn sub_assign(&mut self, other: T) {
        *self = *self - other;
    }
}

impl BitAnd for Units {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Units {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// A register as an operand names it: on Arm `r3` and `s1` are one unit, `d1` two and `q1` four.
/// A RISC-V vector operand is the first register of its group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    /// The lowest unit.
    pub first: Unit,
    /// The number of units.
    pub count: u8,
}

impl Register {
    /// The units that the register covers.
    pub const fn units(self) -> Units {
        Units::run(self.first, self.count)
    }
}

impl From<Unit> for Register {
    fn from(first: Unit) -> Self {
        Self { first, count: 1 }
    }
}

impl From<Register> for Units {
    fn from(register: Register) -> Self {
        register.units()
    }
}

/// What a target's calling convention says of each unit.
#[derive(Clone, Copy, Debug)]
pub struct Convention {
    /// Every unit that exists.
    pub all: Units,
    /// General registers that hold ordinary values: not the stack pointer, program counter, zero or a reserved one.
    pub general: Units,
    /// Scalar float and vector registers.
    pub vector: Units,
    /// Condition flags or fields.
    pub flags: Units,
    /// Cumulative saturation and float exception flags.
    pub sticky: Units,
    /// What a callee may read, the static chain included.
    pub arguments: Units,
    /// What a caller may read after a return.
    pub results: Units,
    /// What a callee leaves as it found it: the stack pointer, reserved registers and modes included.
    pub preserved: Units,
    /// The stack pointer.
    pub stack_pointer: Unit,
    /// Where a call leaves the return address.
    pub link: Unit,
}
