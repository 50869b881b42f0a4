//! All that an instruction does: its row's whole meaning, bound to its operands and its address.
//!
//! A [`Meaning`] is a short program in SSA form. Scalar work is straight-line, and work on lanes is a [`Step::Fold`]
//! over the lane's index. Whatever follows from the instruction alone is already computed.

mod bind;
mod decode;
mod format;
mod integer;

use alloc::{boxed::Box, vec::Vec};

pub(crate) use bind::Terms;
pub use decode::{Block as OpenBlock, Decoded, Decoder, Pattern};
pub use format::{Choice, Float, Integer, mode};

use crate::{Architecture, Target, Unit};

/// A 128-bit two's complement integer that a meaning computes. It indexes [`Meaning::constants`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(pub u16);

/// What one instruction does. Every read gives the state before it; writes take effect at its end, in order.
#[derive(Clone, Debug)]
pub struct Meaning {
    /// For each value, what it is if no step computes it.
    pub constants: Vec<Option<i128>>,
    /// The steps.
    pub steps: Vec<Step>,
}

/// Steps that give a value.
#[derive(Clone, Debug)]
pub struct Block {
    /// The steps.
    pub steps: Vec<Step>,
    /// The value.
    pub result: Value,
}

/// A field of the state. Lanes count from the least significant end of `unit`, and run on into the next units.
#[derive(Clone, Copy, Debug)]
pub struct Lane {
    /// Where lane zero is.
    pub unit: Unit,
    /// The width: one, or whole bytes.
    pub bits: Value,
    /// Which lane.
    pub index: Value,
}

/// How a write treats what was there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are the operations'")]
pub enum Merge {
    Replace,
    Or,
    Xor,
}

/// Why an instruction does not complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// It may not be executed in this state.
    Illegal,
    /// An address is less aligned than some processor requires.
    Misaligned,
}

/// One step of a meaning. `to` is the value that it computes.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Step {
    /// Computes in `bits`, and extends the sign.
    Integer { to: Value, operation: Integer, bits: u8, inputs: [Value; 2] },
    /// Raises its exceptions in the unit that [`exceptions`] names.
    Float { to: Value, operation: Float, inputs: [Value; 5] },
    /// Asks the processor.
    Choose { to: Value, choice: Choice, inputs: [Value; 2] },
    /// The first input if `condition` is not zero, otherwise the second.
    Select { to: Value, condition: Value, inputs: [Value; 2] },
    /// The same, but only one arm is run.
    If { to: Value, condition: Value, arms: Box<[Block; 2]> },
    /// Runs `body` for each `index` below `count`. `to` holds `start`, and then the result of each round.
    Fold { to: Value, count: Value, start: Value, index: Value, body: Box<Block> },
    /// Reads a lane, and extends it with its sign or with zeros.
    Read { to: Value, lane: Lane, signed: bool },
    /// Writes the low bits of `value`.
    Write { lane: Lane, value: Value, merge: Merge },
    /// The processor may keep the bits in this range of a unit, or set them.
    Agnostic { unit: Unit, bits: [Value; 2] },
    /// Loads in the target's byte order, and extends with zeros.
    Load { to: Value, address: Value, bytes: Value },
    /// Stores the low bytes of `value`.
    Store { address: Value, bytes: Value, value: Value },
    /// Says where control goes.
    Jump(Value),
    /// Abandons the instruction.
    Trap(Trap),
}

/// The bits that float operations raise.
pub mod exception {
    /// An invalid operation.
    pub const INVALID: u8 = 1;
    /// A division by zero.
    pub const DIVIDE: u8 = 2;
    /// A result that is too large.
    pub const OVERFLOW: u8 = 4;
    /// A result that is tiny and inexact, or flushed.
    pub const UNDERFLOW: u8 = 8;
    /// A result that was rounded.
    pub const INEXACT: u8 = 16;
    /// Those five, which C can see.
    pub const STANDARD: u8 = 31;
    /// A denormal input that was flushed.
    pub const DENORMAL: u8 = 128;
}

/// The unit whose low byte gathers a target's float exceptions.
pub const fn exceptions(target: Target) -> Unit {
    Unit(match target.architecture() {
        Architecture::Arm => 24,
        Architecture::RiscV => 101,
        Architecture::Power => 108,
    })
}

/// How wide a unit is, unless that is [`Choice::VectorBits`].
pub const fn unit_bits(target: Target, unit: Unit) -> Option<u8> {
    match (target.architecture(), unit.0) {
        (Architecture::RiscV, 32..64) => Some(64),
        (Architecture::RiscV, 64..96) => None,
        (Architecture::Power, 32..96) => Some(128),
        (Architecture::Power, 96..104 | 106..) => Some(32),
        _ => Some(target.word_bits()),
    }
}
