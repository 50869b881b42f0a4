//! The language in which a row states what its instruction computes.
//!
//! A row's meaning is played to a [`Machine`]: the optimizer's builds a graph, and a test's computes numbers.
//! A meaning may be partial. A unit that the instruction writes and the meaning does not is opaque.

use crate::{Unit, Units};

/// A machine's name for a value. Integers are as wide as a general register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

/// A test of flags, or a relation between two integers, in the order of Arm's encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names are the architecture's")]
pub enum Condition {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
    /// Always; only an IT block can ask for it.
    Al,
}

impl Condition {
    /// Every condition, indexed by its Arm encoding.
    pub const ALL: [Self; 15] = {
        use Condition::*;
        [Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le, Al]
    };

    /// The condition that holds when this one does not. `Al` has none, and stays.
    pub fn inverse(self) -> Self {
        Self::ALL.get(self as usize ^ 1).copied().unwrap_or(self)
    }

    /// The suffix that spells the condition.
    pub const fn name(self) -> &'static str {
        ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al"][self as usize]
    }
}

/// The format that a float operation rounds to. The value is the number, however a register holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names are IEEE 754's")]
pub enum Precision {
    Half,
    Single,
    Double,
}

/// An operation on one, two or three values. A 32-bit operation on a 64-bit target spells out its extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the plain operations explain themselves")]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    MultiplyHighSigned,
    MultiplyHighUnsigned,
    /// Rounds toward zero. What a divisor of zero gives is the processor's choice.
    DivideSigned,
    DivideUnsigned,
    And,
    Or,
    Xor,
    /// An amount of the word's width or more shifts every bit out; a row masks it as its hardware does.
    ShiftLeft,
    ShiftRightUnsigned,
    ShiftRightSigned,
    MinSigned,
    MaxSigned,
    MinUnsigned,
    MaxUnsigned,
    /// Copies the highest of this many low bits upward.
    SignExtend(u8),
    /// The low 32 bits of its input, under bits that the architecture leaves undefined.
    LowWord,
    CountLeadingZeros,
    /// One if the relation holds between two integers, otherwise zero.
    Compare(Condition),
    /// The second value if the first is not zero, otherwise the third.
    Select,
    /// Flags as Arm's `cmp` sets them; POWER's signed compares and record forms give the same answers.
    FlagsOfDifference,
    /// Flags as Arm's `cmn` sets them.
    FlagsOfSum,
    /// Arm's N and Z for one value.
    FlagsOfResult,
    /// A POWER condition field in which `Lt` and `Gt` are the unsigned relations.
    FlagsOfUnsignedCompare,
    /// Flags of a float comparison. On POWER `Ge`, `Le` and `Ne` are the inverses of the three ordered bits.
    FlagsOfFloatCompare(Precision),
    /// One if `Eq`, `Lt` or `Le` holds between two floats that are not NaN, otherwise zero.
    FloatCompare(Condition, Precision),
    FloatAdd(Precision),
    FloatSubtract(Precision),
    FloatMultiply(Precision),
    FloatDivide(Precision),
    /// `a * b + c`, rounded once.
    FloatMultiplyAdd(Precision),
    FloatNegate(Precision),
    FloatAbsolute(Precision),
    FloatSquareRoot(Precision),
    /// IEEE `minNum`.
    FloatMin(Precision),
    /// IEEE `maxNum`.
    FloatMax(Precision),
    /// Rounds a float of another precision to this one.
    FloatConvert(Precision),
    /// Converts a whole word, signed if the flag is set, in the current rounding mode.
    FloatFromInteger(Precision, bool),
    /// Truncates to an integer of this many bits, signed if the flag is set, and saturates.
    FloatToInteger(Precision, u8, bool),
    /// The float with these IEEE bits. Arm's registers hold the bits themselves, and its rows leave this out.
    FloatFromBits(Precision),
    /// The IEEE bits of a float.
    FloatToBits(Precision),
}

impl Operation {
    /// Whether some input makes it raise a float exception.
    pub fn may_raise(self) -> bool {
        use Operation::*;
        matches!(
            self,
            FlagsOfFloatCompare(_)
                | FloatCompare(..)
                | FloatAdd(_)
                | FloatSubtract(_)
                | FloatMultiply(_)
                | FloatDivide(_)
                | FloatMultiplyAdd(_)
                | FloatSquareRoot(_)
                | FloatMin(_)
                | FloatMax(_)
                | FloatConvert(_)
                | FloatFromInteger(..)
                | FloatToInteger(..)
        )
    }
}

/// Receives a meaning. Every `read` gives the state before the instruction, whatever has been written since.
/// The guard is the caller's business.
pub trait Machine {
    /// A number.
    fn constant(&mut self, value: i64) -> Value;
    /// The value of the instruction's symbolic operand, after its relocation operator. For a literal load, the address.
    fn symbolic(&mut self) -> Value;
    /// A unit's value.
    fn read(&mut self, unit: Unit) -> Value;
    /// The result of an operation.
    fn apply(&mut self, operation: Operation, inputs: &[Value]) -> Value;
    /// One if the flags in `units`, which are just those that `condition` needs, satisfy it, otherwise zero.
    fn test(&mut self, condition: Condition, units: Units) -> Value;
    /// Loads `bytes` and extends them with zeros. A list or pair loads once for each register, lowest address first;
    /// a contiguous vector access states its whole extent once, and does not use the value.
    fn load(&mut self, address: Value, bytes: u8) -> Value;
    /// Stores the low `bytes` of a value, or `bytes` that the meaning does not state.
    fn store(&mut self, address: Value, bytes: u8, value: Option<Value>);
    /// Gives a unit its new value. Each flag that an operation sets is written with the same flags value.
    fn write(&mut self, unit: Unit, value: Value);
    /// Says that a conditional branch or return is taken when `condition` is not zero.
    fn branch_if(&mut self, condition: Value);
}
