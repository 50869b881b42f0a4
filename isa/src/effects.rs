//! What a table row says of an instruction besides its syntax and bits.

use crate::Units;

/// Exactly what an instruction touches, leaving aside its guard and, for a call or return, the other function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// Units read, implicit ones too. A unit that is only partly written, or only sometimes, is also read.
    /// The program counter and RISC-V's zero register are in neither set.
    pub reads: Units,
    /// Units written. Raising a sticky flag both reads and writes it.
    pub writes: Units,
    /// Where control goes next.
    pub flow: Flow,
    /// The instruction reads memory; a literal load does.
    pub loads: bool,
    /// The instruction writes memory.
    pub stores: bool,
    /// It has an effect that the other fields cannot express, or depends on its own address other than through a
    /// symbolic operand: barriers, hints, exclusive, atomic, system and coprocessor instructions.
    pub pinned: bool,
    /// The part that it plays for a pass.
    pub role: Role,
    /// How it treats the lanes of a vector.
    pub lanes: Lanes,
}

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// To the next instruction.
    Next,
    /// To the symbolic operand.
    Jump,
    /// To the symbolic operand or the next instruction.
    Branch,
    /// To a function, named or in a register, and then back.
    Call,
    /// To the return address, in the link register or popped from the stack.
    Return,
    /// To the return address or the next instruction.
    MaybeReturn,
    /// To an address that is computed in another way, or, if the row has a condition, to the next instruction.
    Indirect,
    /// To an entry of the table that follows the instruction, as `tbb [pc, r0]` goes.
    Table,
    /// To a handler that may read any register and may come back.
    Trap,
}

/// Instructions that some pass must tell apart. `bits` is a lane width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Role {
    /// None of the others.
    Ordinary,
    /// Does nothing but take time.
    Nop,
    /// Opens a block of `slots` instructions and does nothing else: `it`, `vpst`.
    OpenBlock { slots: u8 },
    /// Compares vectors, then opens a block: `vpt`.
    CompareAndOpenBlock { slots: u8 },
    /// Compares vectors into the mask: `vcmp`.
    CompareLanes,
    /// Enables as many lanes as a register says: `vctp`.
    TailMask { bits: u8 },
    /// Inverts the mask: `vpnot`.
    InvertMask,
    /// Copies a general register to every lane: `vdup`.
    Splat { bits: u8 },
    /// Fills lanes with rising indices from a register, without wrapping: `vidup`.
    Indices { bits: u8 },
    /// Sets up a hardware loop: `dls`, `wls`, and with `tail_bits` their tail-predicated forms.
    LoopStart { tail_bits: Option<u8> },
    /// Counts and branches: `le lr`, `letp`, `bdnz`, `bdz`.
    LoopEnd { tail_predicated: bool },
    /// Ends tail predication: `lctp`.
    ClearTail,
    /// Stores a list of general registers below the stack pointer, or one with write-back.
    Push,
    /// The reverse of [`Role::Push`], to the program counter too.
    Pop,
    /// Sets the vector length and type: `vsetvli`, `vsetivli`, `vsetvl`.
    Configure,
    /// Gives the high part of an address, to which a later instruction adds the rest: `auipc`.
    HighAddress,
    /// Marks a landing pad or signs or checks a return address: `bti`, `pac`, `aut`, `sg`, `hashst`.
    Protection,
}

/// How a vector instruction treats lanes. `bits` is the widest group of bits that is computed as one: twice the
/// element for a top, bottom, widening or complex form, and the register's lane for an extending access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Lanes {
    /// Not a vector instruction.
    Scalar,
    /// Each group of the result, or of the mask, depends on the same group of each input alone.
    Each { bits: u8, zero: Zero, float: bool },
    /// Loads each enabled lane and clears the others.
    Load { bits: u8 },
    /// Stores each enabled lane.
    Store { bits: u8 },
    /// Folds the enabled lanes into general registers. With `skips_zero`, a group that is zero in any one
    /// vector input adds nothing.
    Reduce { bits: u8, skips_zero: bool },
    /// Obeys predication, but carries data from one lane to another: `vshlc`, `vadc`.
    Across,
    /// Ignores predication: `vld2`, `vst4`, moves to and from a lane.
    Whole,
}

/// What a lane-wise instruction does where vector inputs are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zero {
    /// Nothing is promised.
    Unknown,
    /// The result is zero where every vector input is.
    Keeps,
    /// The same, and the two inputs may change places, as in a maximum.
    Symmetric,
    /// The result is zero where any vector input is, as a product's is.
    Absorbs,
    /// Where the second of two vector inputs is zero the result is the first, as in a difference.
    NeutralSecond,
    /// Where either of two vector inputs is zero the result is the other, as in a sum.
    Neutral,
    /// The destination is unchanged where any other vector input is zero, as in a multiply-accumulate.
    Accumulates,
}
