//! Instructions: the instruction set parses them, and asks here for expressions and literals.

use alloc::{string::String, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Argument, Context, Expansion, ExpressionId, Instruction, ParseError};

use super::{
    Cursor, Parser,
    expression::{ExpressionReader, Folding},
};
use crate::program::{Definition, Expression, Kind, Literal, Program, SectionId, Space};

type Literals = HashMap<(SectionId, Expression, u8), ExpressionId>;

/// The assembler's side of parsing one instruction.
pub struct OperandReader<'r, 'a> {
    program: &'r mut Program<'a>,
    /// None for an instruction that has no place in the program yet.
    literals: Option<&'r mut Literals>,
    /// Such an instruction was unwise, or needed a place.
    pub is_rejected: bool,
}

impl<'r, 'a> OperandReader<'r, 'a> {
    pub fn detached(program: &'r mut Program<'a>) -> Self {
        Self { program, literals: None, is_rejected: false }
    }

    fn value_of(&self, argument: Argument) -> Expression {
        match argument {
            Argument::Constant(value) => Expression::Constant(value),
            Argument::Symbolic(id) => self.program.expressions[id],
        }
    }
}

impl Context for OperandReader<'_, '_> {
    fn expression(&mut self, text: &[u8]) -> Result<(Argument, usize), String> {
        let mut cursor = Cursor::new(text);
        let mut reader = ExpressionReader::new(self.program, Folding::All);
        reader.is_detached = self.literals.is_none();
        let argument = match reader.read(&mut cursor)? {
            Expression::Constant(value) => Argument::Constant(value),
            symbolic => Argument::Symbolic(self.program.expressions.add(symbolic)),
        };
        Ok((argument, cursor.at))
    }

    fn group(&mut self, arguments: &[Argument]) -> ExpressionId {
        let values: Vec<_> = arguments.iter().map(|&argument| self.value_of(argument)).collect();
        let first = self.program.expressions.add(values.first().copied().unwrap_or(Expression::Constant(0)));
        for &value in values.iter().skip(1) {
            self.program.expressions.add(value);
        }
        first
    }

    fn literal(&mut self, value: Argument, bytes: u8) -> ExpressionId {
        let value = self.value_of(value);
        let program = &mut *self.program;
        let Some(literals) = &mut self.literals else {
            self.is_rejected = true;
            return program.expressions.add(value);
        };
        *literals.entry((program.current, value, bytes)).or_insert_with(|| {
            let (label, value) = (program.symbols.anonymous(), program.expressions.add(value));
            let literal = program.details.literals.add(Literal { label, value, bytes });
            program.symbols[label].definition = Definition::Literal(literal);
            program.sections[program.current].literals.push(literal);
            program.symbol_expression(label)
        })
    }

    fn register_alias(&self, name: &[u8]) -> Option<&[u8]> {
        let aliases = &self.program.register_aliases;
        if aliases.is_empty() || self.literals.is_none() {
            None
        } else {
            aliases.get(name).map(|register| &register[..])
        }
    }

    fn warn(&mut self, message: &str) {
        if self.literals.is_some() {
            self.program.warn(message.into());
        }
        self.is_rejected = true;
    }
}

impl Parser<'_, '_> {
    /// Parses the rest of the statement as an instruction.
    #[inline]
    pub fn instruction(&mut self, cursor: &mut Cursor) -> Result<(), String> {
        if self.program.structure_offset.is_some() {
            return Err("a `.struct` holds no instructions".into());
        }
        let (text, is_in_block) = (cursor.rest(), self.is_in_block());
        if self.program.has_older_syntax && !is_in_block && self.program.dialect.older_instruction(self, text) {
            cursor.at = cursor.text.len();
            return Ok(());
        }
        match self.read_instruction(text, false) {
            Ok(expansion) => expansion.iter().for_each(|&instruction| self.push_instruction(instruction)),
            Err(_) if !is_in_block && self.program.dialect.retry_instruction(self, text) => {}
            Err(error) => {
                cursor.at += error.offset;
                return Err(error.message);
            }
        }
        cursor.at = cursor.text.len();
        Ok(())
    }

    /// With `is_detached`, a condition needs no open block.
    #[inline]
    pub fn read_instruction(&mut self, text: &[u8], is_detached: bool) -> Result<Expansion, ParseError> {
        let set = self.program.set;
        (self.state.features, self.state.detached) = (self.program.features, is_detached);
        let mut reader =
            OperandReader { program: self.program, literals: Some(&mut self.literals), is_rejected: false };
        set.parse(text, &mut self.state, &mut reader)
    }

    #[inline]
    pub fn push_instruction(&mut self, instruction: Instruction) {
        let program = &mut *self.program;
        program.push(Kind::Instruction(instruction));
        program.advance(program.set.size(instruction).into());
        if instruction.symbolic().is_some() && (program.facts.linker_relaxes || program.ladder(instruction).is_some()) {
            program.end_fragment();
        }
    }

    /// Whether an IT or VPT block is open.
    pub fn is_in_block(&self) -> bool {
        !self.state.open_slots.is_empty()
    }

    /// Lets an instruction that was given as a number fill a slot of the open block.
    pub fn skip_slot(&mut self) {
        self.state.open_slots.pop();
    }

    /// Places the literals that wait in this section.
    pub fn literal_pool(&mut self) {
        let program = &mut *self.program;
        let waiting = core::mem::take(&mut program.sections[program.current].literals);
        if !waiting.is_empty() {
            for &literal in &waiting {
                let Literal { value, bytes, .. } = program.details.literals[literal];
                self.literals.remove(&(program.current, program.expressions[value], bytes));
            }
            program.push_space(Space::Pool(waiting));
            program.end_fragment();
        }
    }
}
