//! Makes an instruction set of a dialect and its tables.

use core::fmt::{self, Write};

use super::{Dialect, FORCED, Field, Scanner, interpret, print, replay};
use crate::{
    Access, Choice, Context, Convention, Effects, Expansion, Features, Fixup, Guard, Instruction, InstructionSet,
    Machine, Operands, Origin, OutOfRange, ParseError, ParseState, Register, Unit,
};

/// The instruction set that a dialect's tables describe.
pub struct Engine<D>(pub D);

impl<D: Dialect> Engine<D> {
    fn pending_field(instruction: Instruction, index: usize) -> Result<&'static Field<D::Kind>, OutOfRange> {
        let pending = instruction.pending::<D>().nth(index);
        pending.map(|(operand, _)| operand.field).ok_or(OutOfRange { min: 0, max: 0, step: 1 })
    }

    fn fill(instruction: Instruction, field: &Field<D::Kind>, value: i64) -> Result<Instruction, OutOfRange> {
        let others = instruction.bits & !field.mask;
        let bits = others | field.encode::<D>(value, others).ok_or_else(|| field.range())?;
        Ok(Instruction { bits, ..instruction })
    }
}

/// An instruction has one relocation operator, which belongs to its first symbolic operand.
fn operator_of(instruction: Instruction, index: usize) -> u8 {
    if index == 0 { instruction.operator() } else { 0 }
}

impl<D: Dialect> InstructionSet for Engine<D> {
    fn features(&self) -> Features {
        self.0.features()
    }

    fn convention(&self) -> &Convention {
        self.0.convention()
    }

    fn write_register(&self, register: Register, out: &mut dyn Write) -> fmt::Result {
        let (class, number) = D::classify(register).ok_or(fmt::Error)?;
        D::write_register(class, number, out)
    }

    fn register_named(&self, name: &[u8]) -> Option<Register> {
        self.0.register_named(name)
    }

    fn dwarf_number(&self, unit: Unit) -> Option<u16> {
        self.0.dwarf_number(unit)
    }

    fn parse(&self, text: &[u8], state: &mut ParseState, context: &mut dyn Context) -> Result<Expansion, ParseError> {
        self.0.parse(&mut Scanner::new(text, context), state)
    }

    fn print(&self, instruction: Instruction, symbolic: print::Symbolic, out: &mut dyn Write) -> fmt::Result {
        self.0.write_mnemonic(self.mnemonic(instruction), instruction, out)?;
        print::operands::<D>(instruction, &|operand| instruction.argument::<D>(operand), symbolic, out)
    }

    fn mnemonic(&self, instruction: Instruction) -> &'static str {
        D::TABLES.mnemonic(instruction.table_row::<D>().mnemonic).name
    }

    fn size(&self, instruction: Instruction) -> u8 {
        D::TABLES.traits(instruction.row_index()).size
    }

    fn bytes(&self, instruction: Instruction) -> [u8; 4] {
        self.0.bytes(instruction.bits, self.size(instruction))
    }

    fn fixups(&self, instruction: Instruction) -> heapless::Vec<Fixup, 3> {
        let fixups = instruction.pending::<D>().enumerate().filter_map(|(index, (operand, expression))| {
            let super::Reference { origin, relocation, offset, needs_linker } =
                self.0.reference(operand.field, operator_of(instruction, index))?;
            Some(Fixup { expression, origin, relocation, offset, needs_linker })
        });
        fixups.collect()
    }

    fn resolve(&self, instruction: Instruction, index: usize, value: i64) -> Result<Instruction, OutOfRange> {
        let field = Self::pending_field(instruction, index)?;
        let value = self.0.apply_operator(field, operator_of(instruction, index), value);
        Self::fill(instruction, field, value).or_else(|range| {
            let is_lone_number = field.origin == Origin::Absolute && instruction.pending::<D>().count() == 1;
            is_lone_number.then(|| replay::with_constant(&self.0, instruction, value)).flatten().ok_or(range)
        })
    }

    fn hold_addend(&self, instruction: Instruction, index: usize, addend: i64) -> Result<Instruction, OutOfRange> {
        let field = Self::pending_field(instruction, index)?;
        Self::fill(instruction, field, D::addend(operator_of(instruction, index), addend)?)
    }

    fn widen(&self, instruction: Instruction) -> Option<Instruction> {
        let may_grow = instruction.spelling & FORCED == 0 && self.size(instruction) == 2;
        may_grow.then(|| replay::in_size(&self.0, instruction, 4)).flatten()
    }

    fn effects(&self, instruction: Instruction) -> Effects {
        instruction.effects::<D>()
    }

    fn operands(&self, instruction: Instruction) -> Operands {
        instruction.operands::<D>()
    }

    fn choices(&self, instruction: Instruction) -> heapless::Vec<Choice, 8> {
        if !cfg!(feature = "allocation") {
            return heapless::Vec::new();
        }
        let wider = (self.size(instruction) == 2).then(|| replay::in_size(&self.0, instruction, 4)).flatten();
        wider.unwrap_or(instruction).choices::<D>()
    }

    fn with_flags(&self, instruction: Instruction, features: Features, sets_flags: bool) -> Option<Instruction> {
        replay::with_flags(&self.0, instruction, features, sets_flags)
    }

    fn meaning(&self, instruction: Instruction, machine: &mut dyn Machine) {
        interpret::meaning::<D>(instruction, self.0.target().word_bits(), machine);
    }

    fn rebuild(
        &self,
        instruction: Instruction,
        features: Features,
        guard: Guard,
        rename: &dyn Fn(Register, Access) -> Register,
    ) -> Option<Instruction> {
        replay::rebuild(&self.0, instruction, features, guard, rename)
    }
}
