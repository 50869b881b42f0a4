//! One machine instruction, in the form that a program stores.

use core::num::NonZeroU32;

use crate::{Condition, Register, Units};

/// An expression that the assembler keeps, because its value is not known until layout or linking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExpressionId(pub NonZeroU32);

/// A table row with its operands encoded. The fields of symbolic operands are zero until they are resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub(crate) bits: u32,
    pub(crate) symbolic: Option<ExpressionId>,
    pub(crate) row: u16,
    pub(crate) guard: Guard,
    /// What the source said beyond the bits, such as a relocation operator or a forced width.
    pub(crate) spelling: u8,
}

impl Instruction {
    /// The slot that the instruction has in an IT or VPT block.
    pub const fn guard(self) -> Guard {
        self.guard
    }

    /// Whether two instructions differ in nothing but their operands and guards.
    pub const fn shares_row_with(self, other: Self) -> bool {
        self.row == other.row
    }

    /// The first symbolic operand: for a direct branch or call, its target.
    pub const fn symbolic(self) -> Option<ExpressionId> {
        self.symbolic
    }

    /// The same instruction with another first symbolic operand.
    pub const fn with_symbolic(self, expression: ExpressionId) -> Self {
        Self { symbolic: Some(expression), ..self }
    }
}

/// How an enclosing block predicates an instruction. A conditional branch outside an IT block has no guard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Guard {
    /// Outside any block.
    #[default]
    Always,
    /// In an IT block.
    If(Condition),
    /// In a "then" slot of a VPT block.
    Then,
    /// In an "else" slot of a VPT block.
    Else,
}

/// Whether an operand is an input, an output or both. A base register with write-back is both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// An input.
    Read,
    /// An output.
    Write,
    /// An input and an output.
    Modify,
}

/// An operand that the instruction's syntax shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A register; an address gives its base and then its offset.
    Register(Register, Access),
    /// A register list.
    List(Units, Access),
    /// A number as it is written, or the encoding of a keyword such as a condition or a RISC-V vector type.
    Immediate(i64),
    /// A label or another expression that is not yet known.
    Symbolic(ExpressionId),
}

/// The registers that an operand could name instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// What it names now.
    pub register: Register,
    /// How it is used.
    pub access: Access,
    /// The first unit of each register that it could name.
    pub allowed: Units,
    /// It must not overlap an output.
    pub is_apart: bool,
    /// It is an input that must be the same register as an output.
    pub is_tied: bool,
}

/// An instruction's operands in the order of its full syntax.
pub type Operands = heapless::Vec<Operand, 8>;

/// The instructions that one statement stands for; a pseudo-instruction may have several.
pub type Expansion = heapless::Vec<Instruction, 8>;

/// What the value of a symbolic operand is measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Zero.
    Absolute,
    /// The instruction's address plus `bias`, rounded down to a multiple of `align`.
    Relative {
        /// Four on Arm.
        bias: u8,
        /// Four for Arm's literal loads and `adr`, otherwise one.
        align: u8,
    },
}

/// A field that waits for the value of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixup {
    /// The expression.
    pub expression: ExpressionId,
    /// What its value is measured from.
    pub origin: Origin,
    /// The ELF relocation that leaves the field to the linker, if there is one.
    pub relocation: Option<u32>,
    /// The relocation's offset in the instruction: two for a big-endian POWER half-word field.
    pub offset: u8,
    /// The operator names something that only a linker knows, such as a GOT entry.
    pub needs_linker: bool,
}
