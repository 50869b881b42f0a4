//! What the optimizer needs to make statements and put them in.

use alloc::vec::Vec;
use core::{mem, ops::Range};

use hashbrown::HashSet;
use lathe_isa::{Expansion, ExpressionId, Features, ParseState};
use object::elf;

use super::{
    Datum, Definition, Expression, Kind, Padding, Program, Run, Section, SectionId, Space, Statement, SymbolId,
};
use crate::parse::OperandReader;

impl Program<'_> {
    /// A temporary label with a name of its own, for a new [`Kind::Label`] to define.
    pub fn new_label(&mut self) -> SymbolId {
        let label = self.symbols.anonymous();
        self.symbols[label].definition = Definition::Added;
        label
    }

    /// An expression that is just `symbol`.
    pub fn symbol_expression(&mut self, symbol: SymbolId) -> ExpressionId {
        self.expressions.add(Expression::Symbol(symbol, 0))
    }

    /// An expression that is just `value`.
    pub fn constant_expression(&mut self, value: i64) -> ExpressionId {
        self.expressions.add(Expression::Constant(value))
    }

    /// Padding, which can be executed, to a multiple of two to this power.
    pub fn alignment(&mut self, power: u8) -> Kind {
        Kind::Align(power, self.details.paddings.add(Padding::default()))
    }

    /// Data that is just `bytes`.
    pub fn data(&mut self, bytes: &[u8]) -> Kind {
        let start = self.details.data.len() as u32;
        self.details.data.extend(bytes);
        let end = self.details.data.len() as u32;
        Kind::Bytes(self.details.runs.add(Run { start, end, is_code: false, is_merged: true }))
    }

    /// A [`Kind::Fact`] with this text.
    pub fn new_fact(&mut self, text: &str) -> Kind {
        Kind::Fact(self.details.hints.add(text.into()))
    }

    /// Whether a [`Kind::Value`] has no operator, such as one that makes it relative to its place.
    pub fn is_plain_value(&self, value: super::Detail) -> bool {
        Datum::from(value).operator.is_none()
    }

    /// The [`Kind::Value`] of two bytes that has the value of a plain one of one byte.
    pub fn as_halfword(&self, byte: Kind) -> Option<Kind> {
        let Kind::Value(value, datum) = byte else { return None };
        (datum == Datum::plain(1).into()).then(|| Kind::Value(value, Datum::plain(2).into()))
    }

    /// Adds 32-bit words to a section that no image holds, and that a linker discards with the group of `beside`.
    pub fn append_for_linker(&mut self, name: &str, beside: SectionId, words: &[ExpressionId]) {
        let group = self.sections[beside].group;
        let flags = elf::SectionFlags(elf::SHF_EXCLUDE.0 | group.map_or(0, |_| elf::SHF_GROUP.0));
        let section = self.sections.find_or_add(Section { flags, group, ..Section::named(name.as_bytes()) });
        self.push(Kind::Section(section));
        words.iter().for_each(|&word| self.push(Kind::Value(word, Datum::plain(4).into())));
    }

    /// Adds the address of `label` and then `bytes` to a section that is not loaded. A linker keeps them as long as it
    /// keeps the section `beside`, in which `anchor` is defined.
    pub fn append_description(
        &mut self,
        name: &str,
        (beside, anchor): (SectionId, SymbolId),
        label: SymbolId,
        bytes: &[u8],
    ) {
        let (group, linked_to) = (self.sections[beside].group, Some(anchor));
        let flags = elf::SectionFlags(elf::SHF_LINK_ORDER.0 | group.map_or(0, |_| elf::SHF_GROUP.0));
        let section = self.sections.find_or_add(Section { flags, group, linked_to, ..Section::named(name.as_bytes()) });
        let address = self.symbol_expression(label);
        self.push(Kind::Section(section));
        self.push(Kind::Value(address, Datum::plain(self.target().word_bits() / 8).into()));
        let bytes = self.data(bytes);
        self.push(bytes);
    }

    /// Parses an instruction outside any block, unless it is wrong or unwise, or uses `.` or a literal pool.
    pub fn parse_instruction(&mut self, text: &str, features: Features) -> Option<Expansion> {
        let set = self.set;
        let mut state = ParseState { features, detached: true, ..ParseState::default() };
        let mut reader = OperandReader::detached(self);
        let expansion = set.parse(text.trim_ascii().as_bytes(), &mut state, &mut reader).ok()?;
        (!reader.is_rejected).then_some(expansion)
    }

    /// Replaces ranges of statements, which are sorted and disjoint, in one pass.
    pub fn replace(&mut self, edits: Vec<(Range<usize>, Vec<Statement>)>) {
        if edits.is_empty() {
            return;
        }
        let old = mem::take(&mut self.statements);
        self.statements.reserve(old.len() + edits.iter().map(|(_, new)| new.len()).sum::<usize>());
        let mut copied = 0;
        for (range, new) in edits {
            let roots = old[range.clone()].iter().chain(&new).map(|statement| self.sources.root(statement.place));
            self.edited.extend(roots.clone().min().zip(roots.max()).map(|(first, last)| first..last + 1));
            self.statements.extend_from_slice(&old[copied..range.start]);
            self.statements.extend(new);
            copied = range.end;
        }
        self.statements.extend_from_slice(&old[copied..]);
        if self.original.is_empty() {
            self.original = old;
        }
        self.refill_pools();
    }

    /// Leaves in each pool the literals that are still loaded, in the order that parsing the printed text would give.
    fn refill_pools(&mut self) {
        if self.details.literals.0.is_empty() {
            return;
        }
        let mut waiting = alloc::vec![Vec::new(); self.sections.len()];
        let (mut section, mut seen) = (0, HashSet::new());
        for statement in &self.statements {
            match statement.kind {
                Kind::Section(id) => section = id.0 as usize,
                Kind::Instruction(instruction) => {
                    if let Some((label, _)) = instruction.symbolic().and_then(|operand| self.as_symbol(operand))
                        && let Definition::Literal(literal) = self.symbols[label].definition
                        && seen.insert(label)
                    {
                        waiting[section].push(literal);
                    }
                }
                Kind::Space(space) => {
                    if let Space::Pool(literals) = &mut self.details.spaces[space] {
                        *literals = mem::take(&mut waiting[section]);
                    }
                }
                _ => {}
            }
        }
    }
}
