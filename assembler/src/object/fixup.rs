//! Filling a field with a value, or leaving it to the linker.

use alloc::{format, string::String};

use lathe_isa::{ExpressionId, Fixup, Instruction, Origin, OutOfRange};
use object::elf::{self, RelocationType};

use super::{Anchor, Object, Relocation};
use crate::{
    dialect::{Field, origin},
    layout::Sum,
    program::{Datum, Definition, Expression, SectionId, SymbolId, fits},
};

/// The name of a mark that only relocations use. The blank keeps it apart from the source's symbols.
const POINT: &str = ".L0 ";

impl Object<'_, '_> {
    /// Appends the form of an instruction that has `size` bytes, with its fields filled or relocated.
    pub fn encode(&mut self, mut instruction: Instruction, size: u8) -> Result<(), String> {
        let set = self.program.set;
        if set.size(instruction) < size {
            instruction = self.program.widened(instruction);
        }
        for (index, fixup) in set.fixups(instruction).iter().enumerate() {
            instruction = self.fill_field(instruction, index, fixup)?;
        }
        self.append(&set.bytes(instruction)[..set.size(instruction).into()]);
        Ok(())
    }

    fn fill_field(&mut self, instruction: Instruction, index: usize, fixup: &Fixup) -> Result<Instruction, String> {
        let (set, dialect) = (self.program.set, self.program.dialect);
        let relocation = fixup.relocation.map(RelocationType);
        let sum = match self.program.expressions[fixup.expression] {
            // A table's entry for an alias is not the entry for its target plus an offset.
            Expression::Symbol(symbol, constant)
                if fixup.needs_linker
                    && relocation.is_some_and(|kind| dialect.needs_symbol(self.program, kind, symbol))
                    && self.evaluator().address(symbol).is_some() =>
            {
                Sum { plus: Some(symbol), minus: None, constant }
            }
            _ => self.evaluator().sum(fixup.expression)?,
        };
        let sum = self.evaluator().fold(sum);
        let known = match (fixup.origin, sum.plus, sum.minus) {
            _ if fixup.needs_linker => None,
            (Origin::Absolute, ..) => sum.as_constant(),
            (Origin::Relative { .. }, Some(symbol), None) => match self.evaluator().address(symbol) {
                Some((section, address))
                    if section == self.section
                        && relocation.is_none_or(|kind| dialect.resolves_locally(self.program, kind, symbol)) =>
                {
                    let target =
                        address.wrapping_add(sum.constant) | dialect.address_bias(self.program, instruction, symbol);
                    Some(target.wrapping_sub(origin(fixup.origin, self.address())))
                }
                _ => None,
            },
            _ => None,
        };
        if let Some(value) = known {
            let what = if fixup.origin == Origin::Absolute { "value" } else { "distance" };
            return set.resolve(instruction, index, value).map_err(|range| out_of_range(what, value, range));
        }
        let Some(kind) = relocation else {
            return Err(match (fixup.origin, sum.plus.filter(|&symbol| self.program.symbol(symbol).is_defined())) {
                (Origin::Relative { .. }, Some(symbol)) => {
                    format!("this instruction cannot reach `{}` in another section", self.program.symbols.shown(symbol))
                }
                _ if sum.as_constant().is_some() => "this operand must be a label".into(),
                _ => self.evaluator().not_a_number(sum),
            });
        };
        let bias = match fixup.origin {
            Origin::Relative { bias, .. } => bias.into(),
            Origin::Absolute => 0,
        };
        let sum = Sum { constant: sum.constant.wrapping_sub(bias), ..sum };
        match self.relocate_sum(self.address() + u32::from(fixup.offset), kind, sum)? {
            Some(addend) => {
                set.hold_addend(instruction, index, addend).map_err(|range| out_of_range("addend", addend, range))
            }
            None => Ok(instruction),
        }
    }

    /// Appends a datum of a fixed size.
    pub(super) fn datum(&mut self, value: ExpressionId, datum: Datum) -> Result<(), String> {
        let (dialect, bytes) = (self.program.dialect, datum.bytes);
        let mut sum = self.evaluator().sum(value)?;
        let is_relocated = match (self.program.expressions[value], sum.plus, sum.minus) {
            (Expression::Difference(..), Some(plus), Some(minus)) if bytes == 4 => {
                self.evaluator().address(minus).is_some_and(|(section, _)| section == self.section)
                    && dialect.relocates_distance(self.program, plus)
            }
            _ => false,
        };
        if !is_relocated && !self.may_change(sum) {
            sum = self.evaluator().fold(sum);
        }
        let operator = datum.operator.map(|index| self.program.facts.data_operators[usize::from(index)].relocation);
        let held = match (sum.as_constant(), operator) {
            (Some(value), None) => value,
            _ if sum.minus.is_some() && operator.is_none() && self.program.facts.linker_relaxes => {
                self.relocate_difference(Field::Bytes(bytes), sum).map(|()| 0)?
            }
            _ => {
                let kind = operator.or_else(|| dialect.data_relocation(bytes));
                let kind = kind.ok_or_else(|| {
                    format!("{}, and no relocation has {} bits", self.evaluator().not_a_number(sum), 8 * bytes)
                })?;
                self.relocate_sum(self.address(), kind, sum)?.unwrap_or(0)
            }
        };
        if !fits(held, bytes) {
            return Err(format!("the value {held} does not fit {} bits", 8 * bytes));
        }
        self.append_integer(held as u64, bytes);
        Ok(())
    }

    /// Adds a relocation for a sum, and gives the addend if the field must hold it.
    pub fn relocate_sum(&mut self, offset: u32, mut kind: RelocationType, sum: Sum) -> Result<Option<i64>, String> {
        let mut addend = sum.constant;
        if let Some(minus) = sum.minus {
            let name = sum.plus.map_or(&[][..], |symbol| self.program.symbol(symbol).name());
            match (self.evaluator().address(minus), self.program.dialect.relative_relocation(kind, name)) {
                (Some((section, from)), Some(relative)) if section == self.section => {
                    (kind, addend) = (relative, addend.wrapping_add(i64::from(offset).wrapping_sub(from)));
                }
                _ => return Err(self.evaluator().not_a_number(sum)),
            }
        }
        let (anchor, more) = match sum.plus.and_then(|symbol| self.as_section_offset(kind, symbol, addend)) {
            Some((section, address)) => (Anchor::Section(section), address),
            None => (self.named(sum.plus)?, 0),
        };
        Ok(self.relocate_at(offset, kind, anchor, addend.wrapping_add(more)))
    }

    /// Where a symbol is, if a relocation may name its section instead and leave it out of the symbol table.
    fn as_section_offset(&self, kind: RelocationType, symbol: SymbolId, addend: i64) -> Option<(SectionId, i64)> {
        let (program, named) = (&*self.program, self.program.symbol(symbol));
        if named.is_global() || named.is_indirect_function() || program.dialect.needs_symbol(program, kind, symbol) {
            return None;
        }
        self.evaluator().address(symbol).filter(|&(section, _)| {
            let section = &program.sections[section];
            // The linker must know which of the merged entries an address belongs to.
            let is_ambiguous = section.has(elf::SHF_MERGE) && addend != 0;
            !(is_ambiguous || section.has(elf::SHF_TLS) || program.facts.linker_relaxes && section.is_allocated())
        })
    }

    /// The anchor that is a symbol itself.
    pub fn named(&mut self, symbol: Option<SymbolId>) -> Result<Anchor, String> {
        let Some(symbol) = symbol else { return Ok(Anchor::Zero) };
        let named = self.program.symbol(symbol);
        let is_placed = match self.program.symbols[symbol].definition {
            Definition::Label { section, .. } if self.program.symbols[symbol].kind == elf::STT_SECTION => {
                return Ok(Anchor::Section(section));
            }
            Definition::Undefined => !named.is_temporary() || named.is_global(),
            Definition::Equal(_) | Definition::Common { .. } => true,
            _ => self.evaluator().address(symbol).is_some(),
        };
        if !is_placed {
            return Err(format!("`{}` is not defined", self.program.symbols.shown(symbol)));
        }
        self.is_named[symbol.0 as usize] = true;
        Ok(Anchor::Symbol(symbol))
    }

    /// Adds a relocation, and gives the addend back if the field must hold it.
    pub fn relocate_at(&mut self, offset: u32, kind: RelocationType, anchor: Anchor, addend: i64) -> Option<i64> {
        if let Anchor::Symbol(symbol) = anchor
            && self.program.dialect.is_thread_local(kind)
        {
            self.program.symbols[symbol].is_thread_local = true;
        }
        self.content.relocations.push(Relocation { offset, kind, anchor, addend });
        (!self.program.facts.explicit_addends).then_some(addend)
    }

    /// Puts the last relocation before the one before it, if both are for the same place.
    pub fn swap_last_relocations(&mut self) {
        if let [.., first, second] = &mut self.content.relocations[..]
            && first.offset == second.offset
        {
            core::mem::swap(first, second);
        }
    }

    /// Whether a sum is a distance that the linker may shorten.
    pub fn may_change(&self, sum: Sum) -> bool {
        let address = |symbol: Option<SymbolId>| self.evaluator().address(symbol?);
        self.program.facts.linker_relaxes
            && matches!((address(sum.minus), address(sum.plus)), (Some((section, from)), Some((other, to)))
                if section == other && self.may_shrink(section, from.min(to) as u32, from.max(to) as u32))
    }

    /// Whether the linker may take out bytes between two addresses.
    pub(super) fn may_shrink(&self, section: SectionId, from: u32, to: u32) -> bool {
        if !self.program.facts.linker_relaxes || !self.program.sections[section].is_code() || from == to {
            return false;
        }
        let content = self.content_of(section);
        let next = content.relaxable.get(content.relaxable.partition_point(|&address| address < from));
        next.is_some_and(|&address| address < to) || !content.is_complete && to > self.size_of(section)
    }

    /// Leaves the difference in the next field to the linker.
    pub(super) fn relocate_difference(&mut self, field: Field, sum: Sum) -> Result<(), String> {
        let pair = self.program.dialect.difference_relocations(field);
        let [add, subtract] = pair.ok_or("the linker may change this distance, and no relocation fits the field")?;
        let (plus, minus) = (self.named(sum.plus)?, self.named(sum.minus)?);
        self.relocate_at(self.address(), add, plus, sum.constant);
        self.relocate_at(self.address(), subtract, minus, 0);
        Ok(())
    }

    /// Says that the next field holds the distance between two addresses. Gives what to put in it.
    pub(super) fn relocate_distance(&mut self, field: Field, section: SectionId, from: u32, to: u32) -> u64 {
        match self.program.dialect.difference_relocations(field).filter(|_| self.may_shrink(section, from, to)) {
            Some([add, subtract]) => {
                // A table's last point is the next distance's first.
                let minus = self.point(section, from);
                let plus = self.point(section, to);
                self.relocate_at(self.address(), add, plus, 0);
                self.relocate_at(self.address(), subtract, minus, 0);
                0
            }
            None => (to - from).into(),
        }
    }

    /// An anchor that stays at an address in code while the linker shortens it.
    pub fn point(&mut self, section: SectionId, address: u32) -> Anchor {
        match self.marks.last() {
            Some(last) if (last.section, last.address, last.name) == (section, address, POINT) => {
                Anchor::Mark(self.marks.len() as u32 - 1)
            }
            _ => self.mark(POINT, section, address),
        }
    }

    /// Appends an address of `bytes`, measured from zero or from its own place.
    pub(super) fn append_address(&mut self, section: SectionId, address: u32, bytes: u8, is_relative: bool) {
        let (anchor, addend) = if self.program.facts.linker_relaxes && self.program.sections[section].is_code() {
            (self.point(section, address), 0)
        } else {
            (Anchor::Section(section), address.into())
        };
        let held = self
            .pointer_relocation(bytes, is_relative)
            .and_then(|kind| self.relocate_at(self.address(), kind, anchor, addend));
        self.append_integer(held.unwrap_or(0) as u64, bytes);
    }

    pub(super) fn pointer_relocation(&self, bytes: u8, is_relative: bool) -> Option<RelocationType> {
        let absolute = self.program.dialect.data_relocation(bytes)?;
        if is_relative { self.program.dialect.relative_relocation(absolute, b"") } else { Some(absolute) }
    }
}

fn out_of_range(what: &str, value: i64, OutOfRange { min, max, step }: OutOfRange) -> String {
    if !(min..=max).contains(&value) {
        format!("the {what} {value} is out of this instruction's range, {min} to {max}")
    } else if step > 1 && value % i64::from(step) != 0 {
        format!("the {what} {value} is not a multiple of {step}")
    } else {
        format!("this instruction cannot hold the {what} {value}")
    }
}
