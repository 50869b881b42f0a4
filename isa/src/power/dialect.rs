//! Joins POWER's parts to the table engine.

use core::fmt::{self, Write};

use super::{
    feature,
    operand::{self, Kind},
    reference,
    register::{self, class},
    tables,
};
use crate::{
    Convention, Effects, Expansion, Features, Guard, Instruction, ParseError, ParseState, Register, Target, Unit,
    engine::{Class, Dialect, Field, Filter, Miss, Reference, Scanner, Tables, Term, select, token, unknown_mnemonic},
};

/// The 64-bit, little-endian target, or the 32-bit, big-endian one.
pub struct Power(pub Target);

impl Power {
    fn is_wide(&self) -> bool {
        self.0.word_bits() == 64
    }

    #[inline]
    fn instruction(&self, scanner: &mut Scanner, features: Features) -> Result<Instruction, ParseError> {
        let mut buffer = [0; _];
        let mut length = scanner.mnemonic(&mut buffer).len();
        if let (Some(&hint @ (b'+' | b'-')), Some(room)) = (scanner.rest().first(), buffer.get_mut(length)) {
            (*room, length, scanner.at) = (hint, length + 1, scanner.at + 1);
        }
        let mnemonic = Self::TABLES.find(&buffer[..length]).ok_or_else(|| unknown_mnemonic::<Self>(scanner.text))?;
        let filter = self.filter(features, Guard::Always);
        match select(self, &mnemonic, filter, scanner) {
            Some((instruction, _)) => Ok(instruction),
            None => Err(Miss::of(self, &mnemonic, filter, scanner).error),
        }
    }

    /// Clang puts the addend of a call for thread-local storage last, and the tables have it after the callee.
    #[cold]
    fn with_addend_moved(&self, scanner: &mut Scanner, features: Features) -> Option<Instruction> {
        let text = scanner.text;
        let open = text.iter().position(|&byte| byte == b'(')?;
        let plus = open + text[open..].windows(6).position(|part| part.eq_ignore_ascii_case(b")@plt+"))? + 5;
        let moved = [&text[..open], &text[plus..], &text[open..plus]].concat();
        self.instruction(&mut Scanner::new(&moved, scanner.context), features).ok()
    }
}

impl Dialect for Power {
    type Kind = Kind;
    const TABLES: &'static Tables<Kind> = &tables::TABLES;

    fn target(&self) -> Target {
        self.0
    }

    fn features(&self) -> Features {
        if self.is_wide() { feature::POWER9 } else { feature::ANY }
    }

    fn convention(&self) -> &Convention {
        if self.is_wide() { &register::CONVENTION_64 } else { &register::CONVENTION_32 }
    }

    fn dwarf_number(&self, unit: Unit) -> Option<u16> {
        register::dwarf_number(unit)
    }

    fn register_named(&self, name: &[u8]) -> Option<Register> {
        register::by_name(name)
    }

    fn classify(register: Register) -> Option<(&'static Class, i64)> {
        register::classify(register)
    }

    fn bytes(&self, bits: u32, _size: u8) -> [u8; 4] {
        if self.0.is_big_endian() { bits.to_be_bytes() } else { bits.to_le_bytes() }
    }

    #[inline]
    fn parse(&self, scanner: &mut Scanner, state: &mut ParseState) -> Result<Expansion, ParseError> {
        let instruction = self.instruction(scanner, state.features);
        let instruction = instruction.or_else(|error| self.with_addend_moved(scanner, state.features).ok_or(error))?;
        Ok(Expansion::from_array([instruction]))
    }

    #[inline]
    fn filter(&self, features: Features, guard: Guard) -> Filter {
        let sizes = if guard == Guard::Always { 4 } else { 0 };
        Filter { features: feature::implied(features, self.0.word_bits()), required: 0, forbidden: 0, sizes, guard }
    }

    #[inline(always)]
    fn read_token(&self, scanner: &mut Scanner) -> Option<(u8, i64)> {
        scanner.plain_number().filter(|&value| value <= i32::MAX.into()).map(|value| (token::NUMBER, value))
    }

    #[inline(always)]
    fn read_register(class: &Class, scanner: &mut Scanner) -> Option<i64> {
        register::read(class, scanner)
    }

    fn write_register(_class: &Class, number: i64, out: &mut dyn Write) -> fmt::Result {
        write!(out, "{number}")
    }

    fn read_term(&self, field: &Field<Kind>, scanner: &mut Scanner) -> Option<Term> {
        operand::read_term(field, scanner)
    }

    fn write_term(
        operator: u8,
        expression: &dyn Fn(&mut dyn Write) -> fmt::Result,
        out: &mut dyn Write,
    ) -> fmt::Result {
        expression(out)?;
        reference::write_operator(operator, out)
    }

    /// The first register of `lmw` and `stmw` is a number to the optimizer, which must not rename it.
    fn read_own(&self, _kind: Kind, scanner: &mut Scanner) -> Option<Term> {
        register::read(class::R, scanner).map(Term::from)
    }

    fn write_own(_kind: Kind, value: i64, out: &mut dyn Write) -> fmt::Result {
        write!(out, "{value}")
    }

    fn encode(kind: Kind, value: i64, _bits: u32) -> Option<u32> {
        operand::encode(kind, value)
    }

    fn decode(kind: Kind, stored: u32, _bits: u32) -> i64 {
        operand::decode(kind, stored)
    }

    fn describe(kind: Kind) -> Option<&'static str> {
        matches!(kind, Kind::SetField | Kind::GetField).then_some("a mask with one of its eight bits set")
    }

    fn reference(&self, field: &Field<Kind>, operator: u8) -> Option<Reference> {
        // These choose what the instruction touches, so they must be known at once.
        let is_needed_now = matches!(field.kind, Kind::Options | Kind::SetFields | Kind::SetField | Kind::GetField);
        reference::reference(field, operator, self.is_wide()).filter(|_| !is_needed_now)
    }

    fn apply_operator(&self, field: &Field<Kind>, operator: u8, value: i64) -> i64 {
        reference::apply_operator(field, operator, value)
    }

    fn operand_effects(kind: Kind, value: Option<i64>, effects: &mut Effects) {
        match value {
            Some(value) => operand::add_effects(kind, value, effects),
            None => operand::add_possible_effects(kind, effects),
        }
    }
}
