//! Joins RISC-V's parts to the table engine.

use alloc::{format, string::String};
use core::fmt::{self, Write};

use super::{
    feature,
    operand::{self, Kind},
    reference, register, sequence, stack, tables, unit,
};
use crate::{
    Convention, Effects, Expansion, Features, Guard, Instruction, ParseError, ParseState, Register, Target, Unit,
    engine::{Class, Dialect, Field, Filter, Miss, Reference, Scanner, Tables, Term, select, unknown_mnemonic},
};

/// RISC-V in the word size of a target.
pub struct RiscV(pub Target);

impl RiscV {
    #[inline(always)]
    fn expand(&self, scanner: &mut Scanner, features: Features) -> Result<Expansion, ParseError> {
        let mut buffer = [0; _];
        let name = scanner.mnemonic(&mut buffer);
        let (mnemonic, filter) = (Self::TABLES.find(name), self.filter(features, Guard::Always));
        if let Some((instruction, _)) = mnemonic.as_ref().and_then(|mnemonic| select(self, mnemonic, filter, scanner)) {
            return Ok(Expansion::from_array([instruction]));
        }
        sequence::expand(self, name, filter, scanner).ok_or_else(|| match mnemonic {
            Some(mnemonic) => Miss::of(self, &mnemonic, filter, scanner).error,
            None if sequence::is_sequence(name) => {
                let message = format!("`{}` has no encoding for these operands", String::from_utf8_lossy(name));
                ParseError { offset: scanner.at, message }
            }
            None => unknown_mnemonic::<Self>(scanner.text),
        })
    }
}

impl Dialect for RiscV {
    type Kind = Kind;
    const TABLES: &'static Tables<Kind> = &tables::TABLES;
    const SILENT: Option<(Unit, Option<i64>)> = Some((unit::ZERO, Some(0)));

    fn target(&self) -> Target {
        self.0
    }

    fn features(&self) -> Features {
        let word = if self.0.word_bits() == 64 { feature::RV64.0 } else { feature::RV32.0 | feature::ZCF.0 };
        Features(feature::EXTENSIONS.0 | word)
    }

    fn convention(&self) -> &Convention {
        &register::CONVENTION
    }

    fn dwarf_number(&self, unit: Unit) -> Option<u16> {
        match unit.0 {
            0..64 => Some(unit.0.into()),
            64..96 => Some(u16::from(unit.0) + 32),
            _ => None,
        }
    }

    fn register_named(&self, name: &[u8]) -> Option<Register> {
        register::named(name).map(Register::from)
    }

    fn classify(register: Register) -> Option<(&'static Class, i64)> {
        register::classify(register)
    }

    fn bytes(&self, bits: u32, _size: u8) -> [u8; 4] {
        bits.to_le_bytes()
    }

    #[inline]
    fn parse(&self, scanner: &mut Scanner, state: &mut ParseState) -> Result<Expansion, ParseError> {
        let expansion = self.expand(scanner, state.features)?;
        if state.features.has(feature::EMBEDDED) && !expansion.iter().all(|&one| Self::permits(one, state.features)) {
            return Err(ParseError { offset: 0, message: "the E base has only the registers x0 to x15".into() });
        }
        Ok(expansion)
    }

    fn permits(instruction: Instruction, features: Features) -> bool {
        let is_upper = |field: &Field<Kind>| match (field.kind, field.decode::<Self>(instruction.bits)) {
            (Kind::SavedRegisters(_), list) => stack::units(list).meets(register::UPPER),
            (_, value) => field.units(value).meets(register::UPPER),
        };
        !features.has(feature::EMBEDDED)
            || !Self::TABLES.uses(instruction.table_row::<Self>().syntax).any(|operand| is_upper(operand.field))
    }

    #[inline]
    fn filter(&self, features: Features, guard: Guard) -> Filter {
        Filter { features, required: 0, forbidden: 0, sizes: 2 | 4 | 8, guard }
    }

    #[inline(always)]
    fn read_token(&self, scanner: &mut Scanner) -> Option<(u8, i64)> {
        operand::read_token(scanner)
    }

    #[inline(always)]
    fn read_register(class: &Class, scanner: &mut Scanner) -> Option<i64> {
        register::read(class, scanner)
    }

    fn write_register(class: &Class, number: i64, out: &mut dyn Write) -> fmt::Result {
        register::write(class, number, out)
    }

    #[inline(always)]
    fn read_term(&self, field: &Field<Kind>, scanner: &mut Scanner) -> Option<Term> {
        operand::read_term(field, self.0 == Target::Rv32gcv, scanner)
    }

    fn write_term(
        operator: u8,
        expression: &dyn Fn(&mut dyn Write) -> fmt::Result,
        out: &mut dyn Write,
    ) -> fmt::Result {
        match reference::operator_name(operator) {
            Some(name) => write!(out, "%{name}({})", fmt::from_fn(|out| expression(out))),
            None => expression(out),
        }
    }

    fn read_own(&self, kind: Kind, scanner: &mut Scanner) -> Option<Term> {
        operand::read_own(kind, scanner)
    }

    fn write_own(kind: Kind, value: i64, out: &mut dyn Write) -> fmt::Result {
        operand::write_own(kind, value, out)
    }

    fn encode(kind: Kind, value: i64, bits: u32) -> Option<u32> {
        match kind {
            Kind::StackStep(slot) => stack::encode_step(slot, value, bits),
            _ => matches!(value, 1..32 | 0xf_ffe0..=0xf_ffff).then_some(value as u32 & 0x3f),
        }
    }

    fn decode(kind: Kind, stored: u32, bits: u32) -> i64 {
        match kind {
            Kind::StackStep(slot) => stack::step(slot, stored, bits),
            _ => i64::from(stored) << 58 >> 58 & 0xf_ffff,
        }
    }

    fn describe(kind: Kind) -> Option<&'static str> {
        operand::describe(kind)
    }

    fn reference(&self, field: &Field<Kind>, operator: u8) -> Option<Reference> {
        reference::reference(field, operator)
    }

    fn apply_operator(&self, _field: &Field<Kind>, operator: u8, value: i64) -> i64 {
        reference::apply_operator(operator, value)
    }

    fn operand_effects(kind: Kind, value: Option<i64>, effects: &mut Effects) {
        operand::add_effects(kind, value, effects);
    }
}
