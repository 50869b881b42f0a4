//! What the assembler and the optimizer ask of an instruction set. Every answer comes from a table row.

use alloc::string::String;
use core::fmt;

use crate::{
    Access, Choice, Convention, Effects, Expansion, ExpressionId, Fixup, Guard, Instruction, Machine, Operands,
    Register, Unit,
};

/// The optional parts of an instruction set that are enabled. Each architecture names its own bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features(pub u64);

impl Features {
    /// Whether all of `wanted` is enabled.
    pub const fn has(self, wanted: Self) -> bool {
        self.0 & wanted.0 == wanted.0
    }
}

/// What parsing remembers from one instruction to the next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParseState {
    /// What may be used.
    pub features: Features,
    /// The slots of the open IT or VPT block that are still to be filled, the next one last.
    pub open_slots: heapless::Vec<Guard, 4>,
    /// Take an instruction's guard from its suffix, as if the right block were open, and open none.
    /// A conditional branch to a label stays unguarded.
    pub detached: bool,
}

/// The value of an operand's expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// Known now.
    Constant(i64),
    /// Known after layout or linking.
    Symbolic(ExpressionId),
}

/// The assembler's services to the instruction parser.
pub trait Context {
    /// Parses the longest expression at the start of `text`, and gives the number of bytes that it took.
    /// Asking twice for the same text does no harm.
    fn expression(&mut self, text: &[u8]) -> Result<(Argument, usize), String>;
    /// Gives several symbolic operands consecutive ids, and returns the first.
    fn group(&mut self, arguments: &[Argument]) -> ExpressionId;
    /// The address of a literal pool entry of `bytes` that holds `value`, for `ldr r0, =value`.
    fn literal(&mut self, value: Argument, bytes: u8) -> ExpressionId;
    /// The register name that `.req` gave to `name`.
    fn register_alias(&self, name: &[u8]) -> Option<&[u8]>;
    /// Reports an instruction that is encoded but unwise.
    fn warn(&mut self, message: &str);
}

/// Why a statement is not an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// Where in the statement the fault is.
    pub offset: usize,
    /// The cause.
    pub message: String,
}

/// A value that a field cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfRange {
    /// The least value that it holds.
    pub min: i64,
    /// The greatest.
    pub max: i64,
    /// Values are multiples of this.
    pub step: u32,
}

/// One target's instruction set.
pub trait InstructionSet: Sync {
    /// Everything that the target's processor has.
    fn features(&self) -> Features;
    /// The calling convention.
    fn convention(&self) -> &Convention;
    /// Writes a register's name as GNU as takes it in an operand.
    fn write_register(&self, register: Register, out: &mut dyn fmt::Write) -> fmt::Result;
    /// The register with this name, in either case.
    fn register_named(&self, name: &[u8]) -> Option<Register>;
    /// A unit's number in DWARF.
    fn dwarf_number(&self, unit: Unit) -> Option<u16>;

    /// Parses one statement, which has no label or comment, into the encoding that GNU as picks.
    /// A symbolic operand gets the smallest form, to be widened during layout.
    fn parse(&self, text: &[u8], state: &mut ParseState, context: &mut dyn Context) -> Result<Expansion, ParseError>;
    /// Writes text that GNU as and [`parse`](Self::parse) turn into an instruction that does the same.
    fn print(
        &self,
        instruction: Instruction,
        symbolic: &dyn Fn(ExpressionId, &mut dyn fmt::Write) -> fmt::Result,
        out: &mut dyn fmt::Write,
    ) -> fmt::Result;

    /// The name under which its row stands in the tables.
    fn mnemonic(&self, instruction: Instruction) -> &'static str;
    /// The size in bytes.
    fn size(&self, instruction: Instruction) -> u8;
    /// The bytes in the target's order; the first [`size`](Self::size) count. A RISC-V `auipc` pair, such as `call`,
    /// is one instruction of eight bytes, and these are its last four.
    fn bytes(&self, instruction: Instruction) -> [u8; 4];
    /// The fields that wait for a value.
    fn fixups(&self, instruction: Instruction) -> heapless::Vec<Fixup, 3>;
    /// Fills fixup `index` with a value, measured from its origin, to which the relocation operator is still to be applied.
    fn resolve(&self, instruction: Instruction, index: usize, value: i64) -> Result<Instruction, OutOfRange>;
    /// Stores the addend of fixup `index`'s relocation in the instruction, on a target whose relocations have none.
    fn hold_addend(&self, instruction: Instruction, index: usize, addend: i64) -> Result<Instruction, OutOfRange>;
    /// The next larger encoding of an instruction with a symbolic operand, unless the source forced this one.
    fn widen(&self, instruction: Instruction) -> Option<Instruction>;

    /// What the instruction touches.
    fn effects(&self, instruction: Instruction) -> Effects;
    /// Its operands.
    fn operands(&self, instruction: Instruction) -> Operands;
    /// What each register operand could name in the instruction's most general encoding. A list has no choice.
    fn choices(&self, instruction: Instruction) -> heapless::Vec<Choice, 8>;
    /// The smallest encoding that does the same, and sets the flags as well or leaves them alone.
    fn with_flags(&self, instruction: Instruction, features: Features, sets_flags: bool) -> Option<Instruction>;
    /// Plays what it computes, as far as its row says.
    fn meaning(&self, instruction: Instruction, machine: &mut dyn Machine);

    /// The same operation with other registers or under another guard, in the smallest encoding that `features` has
    /// and that is not unpredictable. Where a short form has one operand as input and output and the long form has
    /// two, `rename` is asked for each. Flags are written exactly as before.
    fn rebuild(
        &self,
        instruction: Instruction,
        features: Features,
        guard: Guard,
        rename: &dyn Fn(Register, Access) -> Register,
    ) -> Option<Instruction>;
}
