//! What an architecture adds to its tables.

use core::fmt::{self, Write};

use super::{Field, Filter, Scanner, Tables, Term};
use crate::{
    Condition, Convention, Effects, Expansion, Features, Guard, Instruction, Origin, OutOfRange, ParseError,
    ParseState, Register, Target, Unit, Units,
};

/// Registers that are spelled and numbered alike.
#[derive(PartialEq, Eq)]
pub struct Class {
    /// Tells the dialect which names to read and write.
    pub letter: u8,
    pub first: Unit,
    /// The units in each register.
    pub count: u8,
    /// This many low bits of a number choose a lane or a bit inside the register.
    pub inner_bits: u8,
    /// What messages call a member.
    pub description: &'static str,
}

impl Class {
    pub fn register(&self, number: i64) -> Register {
        Register { first: Unit(self.first.0 + (number >> self.inner_bits) as u8 * self.count), count: self.count }
    }

    /// The number that is to `register` what `like` is to its own.
    pub fn number(&self, register: Register, like: i64) -> Option<i64> {
        let offset = register.first.0.checked_sub(self.first.0)?;
        let inner = like & ((1 << self.inner_bits) - 1);
        (register.count == self.count && offset % self.count == 0)
            .then_some(i64::from(offset / self.count) << self.inner_bits | inner)
    }
}

/// How a field refers to a symbol; see [`Fixup`](crate::Fixup).
pub struct Reference {
    pub origin: Origin,
    pub relocation: Option<u32>,
    pub offset: u8,
    pub needs_linker: bool,
}

/// The part of an instruction set that is code. Relocation operators are numbered from 1 to 127; 0 is none.
pub trait Dialect: Sync + Sized + 'static {
    /// What `kind=` and `codec=` name in the tables. An operand with neither is `Plain`.
    type Kind: Copy + Sync + 'static;
    const TABLES: &'static Tables<Self::Kind>;
    /// A unit that is in no instruction's effects, and its value if that is fixed.
    const SILENT: Option<(Unit, Option<i64>)> = None;
    /// What ends the mnemonic of an instruction's form that also sets the flags.
    const FLAG_SUFFIX: Option<char> = None;

    fn target(&self) -> Target;
    fn features(&self) -> Features;
    fn convention(&self) -> &Convention;
    fn dwarf_number(&self, unit: Unit) -> Option<u16>;
    fn register_named(&self, name: &[u8]) -> Option<Register>;
    /// The class and number by which a register is written.
    fn classify(register: Register) -> Option<(&'static Class, i64)>;
    /// An instruction's bytes in memory.
    fn bytes(&self, bits: u32, size: u8) -> [u8; 4];

    /// Reads the mnemonic, and has [`select`](super::select) choose among its rows.
    fn parse(&self, scanner: &mut Scanner, state: &mut ParseState) -> Result<Expansion, ParseError>;
    /// The rows that may be used with these features under this guard.
    fn filter(&self, features: Features, guard: Guard) -> Filter;
    /// Whether a processor with these features has all the registers that an instruction names.
    fn permits(_instruction: Instruction, _features: Features) -> bool {
        true
    }
    /// Why a row with these marks may not be used under a guard.
    fn misplaced(_marks: u16, _guard: Guard) -> &'static str {
        "the instruction cannot be used here"
    }
    /// Writes a row's mnemonic with whatever suffixes the instruction needs.
    fn write_mnemonic(&self, name: &str, _instruction: Instruction, out: &mut dyn Write) -> fmt::Result {
        out.write_str(name)
    }

    /// Takes a register of a class in the tables' `tokens` line, or a plain number, and gives its token and value.
    /// It must agree with the readers below, and may decline whatever is rare.
    fn read_token(&self, scanner: &mut Scanner) -> Option<(u8, i64)>;
    fn read_register(class: &Class, scanner: &mut Scanner) -> Option<i64>;
    fn write_register(class: &Class, number: i64, out: &mut dyn Write) -> fmt::Result;
    /// Reads an expression with its relocation operator, and applies the operator to a constant.
    fn read_term(&self, field: &Field<Self::Kind>, scanner: &mut Scanner) -> Option<Term>;
    /// Writes a relocation operator around what `expression` writes.
    fn write_term(operator: u8, expression: &dyn Fn(&mut dyn Write) -> fmt::Result, out: &mut dyn Write)
    -> fmt::Result;
    /// Reads an operand whose syntax is `own`.
    fn read_own(&self, kind: Self::Kind, scanner: &mut Scanner) -> Option<Term>;
    fn write_own(kind: Self::Kind, value: i64, out: &mut dyn Write) -> fmt::Result;
    /// The number that a `codec=` field stores. `bits` holds the opcode and the operands before this one.
    fn encode(kind: Self::Kind, value: i64, bits: u32) -> Option<u32>;
    fn decode(kind: Self::Kind, stored: u32, bits: u32) -> i64;
    /// What a message says that an operand must be, where a range does not say it.
    fn describe(kind: Self::Kind) -> Option<&'static str>;

    /// How a field refers to a symbol through an operator, if it can.
    fn reference(&self, field: &Field<Self::Kind>, operator: u8) -> Option<Reference>;
    /// What a field is to hold when its expression has this value.
    fn apply_operator(&self, field: &Field<Self::Kind>, operator: u8, value: i64) -> i64;
    /// What a field is to hold for a relocation's addend.
    fn addend(_operator: u8, addend: i64) -> Result<i64, OutOfRange> {
        Ok(addend)
    }

    /// The flags that `test(condition)` reads.
    fn flags_tested(_condition: Condition) -> Units {
        Units::NONE
    }
    /// Adds the effects that follow from one operand's value, which a symbolic operand lacks.
    fn operand_effects(_kind: Self::Kind, _value: Option<i64>, _effects: &mut Effects) {}
    /// Has the last word on effects, while they still name the silent unit.
    fn refine(_effects: &mut Effects) {}
}
