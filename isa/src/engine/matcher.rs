//! Chooses the first row of a mnemonic that fits a statement, and encodes the operands.

use super::{
    Class, Codec, Dialect, Field, Mnemonic, Scanner, Syntax, Term,
    field::NEGATIVE_ZERO,
    format::{ROW_BITS, SLOTS},
    interpret::{self, Entry},
    shape::{Shape, Verdict},
    tables::{Piece, Row, Traits, Use},
};
use crate::{Access, Argument, ExpressionId, Features, Guard, Instruction, Units};

/// Which rows may be chosen.
#[derive(Clone, Copy)]
pub struct Filter {
    pub features: Features,
    /// Marks that a row must have.
    pub required: u16,
    /// Marks that it must not have.
    pub forbidden: u16,
    /// The sizes that it may have, or-ed together.
    pub sizes: u8,
    /// The guard that the instruction gets.
    pub guard: Guard,
}

impl Filter {
    #[inline(always)]
    pub(super) fn admits(&self, traits: &Traits) -> bool {
        self.sizes & traits.size != 0 && self.admits_marks(traits.marks) && self.features.has(*traits.features)
    }

    #[inline(always)]
    pub(super) fn admits_marks(&self, marks: u16) -> bool {
        marks & (self.required | self.forbidden) == self.required
    }
}

/// Why a row does not fit. The scanner stands at the fault.
#[derive(Clone, Copy)]
pub enum Mismatch<K: 'static> {
    Text(u8),
    Trailing,
    /// The operand is not of the right sort.
    Sort(&'static Field<K>),
    /// It is of the right sort, but the field cannot hold it.
    Value(&'static Field<K>),
    /// It would have to be known now, or have another relocation operator.
    Symbolic,
    /// It must repeat an earlier one.
    Tie,
    /// An alias has no encoding for these operands.
    Recipe,
}

/// Encodes the rest of the statement, and warns if the result is unpredictable. A failure leaves the scanner in place.
#[inline]
pub fn select<D: Dialect>(
    dialect: &D,
    mnemonic: &Mnemonic,
    filter: Filter,
    scanner: &mut Scanner,
) -> Option<(Instruction, &'static Traits)> {
    let start = scanner.at;
    let shape = (!cfg!(target_os = "none")).then(|| Shape::read(dialect, scanner));
    let mut attempt = Attempt::<D, false>::new(dialect, scanner);
    for index in mnemonic.rows.clone() {
        let fit = match shape.as_ref().map_or(Verdict::Maybe, |shape| shape.judge(D::TABLES.shapes(index).0)) {
            Verdict::No => continue,
            _ if !filter.admits(D::TABLES.traits(index)) => continue,
            Verdict::Maybe => attempt.fit(index, D::TABLES.row(index)),
            Verdict::Tokens { omitted } => attempt.fit_tokens(index, D::TABLES.row(index), shape.as_ref()?, omitted),
        };
        if let Some((index, row)) = fit {
            return Some(attempt.finish(index, row, filter.guard));
        }
        attempt.scanner.at = start;
    }
    None
}

/// The state of matching rows against a statement. Only with `EXPLAIN` is the reason for a failure kept.
pub struct Attempt<'a, 'text, D: Dialect, const EXPLAIN: bool> {
    dialect: &'a D,
    pub scanner: &'a mut Scanner<'text>,
    bits: u32,
    values: [i64; SLOTS],
    /// A bit for each slot whose value is the id of an expression.
    symbolic: u8,
    operator: u8,
    unpredictable: bool,
    /// The place of this row's first operand that is only out of range.
    excused: Option<(usize, Mismatch<D::Kind>)>,
    pub furthest: Option<Failure<D::Kind>>,
}

/// A row's fault, with how far the row got if operands that are only out of range are excused.
#[derive(Clone, Copy)]
pub struct Failure<K: 'static> {
    pub reach: usize,
    pub offset: usize,
    pub mismatch: Mismatch<K>,
}

impl<'a, 'text, D: Dialect, const EXPLAIN: bool> Attempt<'a, 'text, D, EXPLAIN> {
    pub fn new(dialect: &'a D, scanner: &'a mut Scanner<'text>) -> Self {
        let (values, excused, furthest) = ([0; SLOTS], None, None);
        Self { dialect, scanner, bits: 0, values, symbolic: 0, operator: 0, unpredictable: false, excused, furthest }
    }

    /// The row that encodes the statement, if this row or alias fits it.
    #[inline(always)]
    pub fn fit(&mut self, index: u16, row: Row) -> Option<(u16, Row)> {
        (self.bits, self.symbolic, self.operator, self.unpredictable) = (row.bits, 0, 0, false);
        self.excused = None;
        let start = self.scanner.at;
        self.pieces(row.syntax)?;
        self.encoding_row(index, row).or_else(|| {
            self.excused = Some((start, Mismatch::Recipe));
            self.fail(Mismatch::Recipe)
        })
    }

    /// The same for a statement whose shape is the row's, without the groups in `omitted`.
    #[inline(always)]
    fn fit_tokens(&mut self, index: u16, row: Row, shape: &Shape, mut omitted: u8) -> Option<(u16, Row)> {
        (self.bits, self.symbolic, self.operator, self.unpredictable) = (row.bits, 0, 0, false);
        let (mut syntax, mut next) = (row.syntax, 0);
        while let Some(piece) = D::TABLES.piece(&mut syntax) {
            match piece {
                Piece::Text(_) => {}
                Piece::Operand(operand) => {
                    self.accept(operand, shape.values[next % SLOTS].into()).ok()?;
                    next += 1;
                }
                Piece::Group { length, ditto } => {
                    if omitted & 1 != 0 {
                        self.omit(syntax.split_off(..length)?, ditto)?;
                    }
                    omitted >>= 1;
                }
            }
        }
        self.encoding_row(index, row)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn encoding_row(&mut self, index: u16, row: Row) -> Option<(u16, Row)> {
        let Some(index) = row.target else { return Some((index, row)) };
        let target = D::TABLES.row(index);
        self.follow_recipe(row.program, target.bits, target.syntax).map(|()| (index, target))
    }

    /// Gives their values to the operands of a group that is left out.
    fn omit(&mut self, group: &'static [u8], ditto: bool) -> Option<()> {
        D::TABLES.uses(group).try_for_each(|operand| {
            let value = if ditto { self.values[0] } else { operand.field.default.into() };
            self.accept(operand, value.into()).ok()
        })
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn fail<T>(&mut self, mismatch: Mismatch<D::Kind>) -> Option<T> {
        if EXPLAIN {
            self.scanner.peek();
            let (offset, mismatch) = self.excused.unwrap_or((self.scanner.at, mismatch));
            let new = Failure { reach: self.scanner.at, offset, mismatch };
            if self.furthest.is_none_or(|known| known.merit() < new.merit()) {
                self.furthest = Some(new);
            }
        }
        None
    }

    fn pieces(&mut self, mut syntax: &'static [u8]) -> Option<()> {
        while let Some(piece) = D::TABLES.piece(&mut syntax) {
            match piece {
                Piece::Text(b'#') => _ = self.scanner.eat(b'#'),
                Piece::Text(b' ') => {}
                Piece::Text(letter) if self.scanner.peek().to_ascii_lowercase() == letter => self.scanner.at += 1,
                Piece::Text(letter) => return self.fail(Mismatch::Text(letter)),
                Piece::Operand(operand) => {
                    let start = self.scanner.at;
                    let outcome = self.read(operand.field).ok_or(Mismatch::Sort(operand.field));
                    match outcome.and_then(|term| self.accept(operand, term)) {
                        Ok(()) => {}
                        Err(mismatch @ Mismatch::Value(_)) if EXPLAIN => {
                            let blanks =
                                self.scanner.text[start..].iter().take_while(|byte| byte.is_ascii_whitespace());
                            self.excused.get_or_insert((start + blanks.count(), mismatch));
                        }
                        Err(mismatch) => {
                            self.scanner.at = start;
                            return self.fail(mismatch);
                        }
                    }
                }
                Piece::Group { length, ditto } => {
                    let saved = (self.scanner.at, self.bits, self.symbolic, self.operator, self.unpredictable);
                    let excused = self.excused;
                    if self.pieces(syntax).is_some() {
                        return Some(());
                    }
                    self.excused = excused;
                    (self.scanner.at, self.bits, self.symbolic, self.operator, self.unpredictable) = saved;
                    self.omit(syntax.split_off(..length)?, ditto)?;
                }
            }
        }
        self.scanner.peek();
        let fits = self.scanner.at == self.scanner.text.len() && !(EXPLAIN && self.excused.is_some());
        if fits { Some(()) } else { self.fail(Mismatch::Trailing) }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn read(&mut self, field: &Field<D::Kind>) -> Option<Term> {
        match field.syntax {
            Syntax::Register(class) => D::read_register(class, self.scanner).map(Term::from),
            Syntax::Number => {
                let minus = self.scanner.peek() == b'-' && matches!(field.codec, Codec::Magnitude);
                let term = self.dialect.read_term(field, self.scanner)?;
                Some(if minus && term.argument == Argument::Constant(0) { NEGATIVE_ZERO.into() } else { term })
            }
            Syntax::Label => {
                let mut term = self.dialect.read_term(field, self.scanner)?;
                if let Argument::Constant(_) = term.argument {
                    term.argument = Argument::Symbolic(self.scanner.context.group(&[term.argument]));
                }
                Some(term)
            }
            Syntax::List(class) => self.read_list(class).map(Term::from),
            Syntax::Keyword(keywords) => {
                let word = self.scanner.word();
                let found = keywords.iter().find(|(keyword, _)| keyword.as_bytes().eq_ignore_ascii_case(word));
                found.map(|&(_, value)| i64::from(value).into())
            }
            Syntax::Own => self.dialect.read_own(field.kind, self.scanner),
        }
    }

    /// Reads `r0-r3, lr`, and stops before a comma that something else follows.
    fn read_list(&mut self, class: &Class) -> Option<i64> {
        let (mut list, mut end) = (0, self.scanner.at);
        while let Some(first) = D::read_register(class, self.scanner) {
            let last = if self.scanner.eat(b'-') { D::read_register(class, self.scanner)? } else { first };
            if last < first {
                return None;
            }
            list |= (2 << last) - (1 << first);
            end = self.scanner.at;
            if !self.scanner.eat(b',') {
                break;
            }
        }
        self.scanner.at = end;
        (list != 0).then_some(list)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn accept(&mut self, operand: Use<D::Kind>, term: Term) -> Result<(), Mismatch<D::Kind>> {
        let Use { field, slot, .. } = operand;
        match term.argument {
            Argument::Constant(value) if operand.is_tied() => {
                return if self.values[slot] == value { Ok(()) } else { Err(Mismatch::Tie) };
            }
            Argument::Constant(value) => {
                self.bits |= field.encode::<D>(value, self.bits).ok_or(Mismatch::Value(field))?;
                self.unpredictable |= field.is_among(field.avoid, value);
                self.values[slot] = value;
            }
            Argument::Symbolic(expression) => {
                let reference = self.dialect.reference(field, term.operator).ok_or(Mismatch::Symbolic)?;
                if field.mask == 0 && field.min() == field.max() && reference.relocation.is_none() {
                    return Err(Mismatch::Symbolic);
                }
                self.values[slot] = expression.0.get().into();
                self.symbolic |= 1 << slot;
                self.operator = self.operator.max(term.operator);
            }
        }
        Ok(())
    }

    fn expression_in(&self, slot: usize) -> Option<ExpressionId> {
        (self.symbolic >> slot & 1 != 0).then_some(ExpressionId((self.values[slot] as u32).try_into().ok()?))
    }

    fn follow_recipe(&mut self, recipe: u16, bits: u32, syntax: &'static [u8]) -> Option<()> {
        let entry = |slot| self.expression_in(slot).map_or(Entry::Known(self.values[slot]), Entry::Expression);
        let entries = interpret::recipe::<D>(recipe, &entry)?;
        (self.bits, self.symbolic, self.unpredictable) = (bits, 0, false);
        for operand in D::TABLES.uses(syntax).filter(|operand| !operand.is_tied()) {
            let argument = match entries[operand.slot] {
                Entry::Known(value) => Argument::Constant(value),
                Entry::Expression(expression) if operand.field.is_expression() => Argument::Symbolic(expression),
                _ => return None,
            };
            self.accept(operand, Term { argument, operator: self.operator }).ok()?;
        }
        Some(())
    }

    #[inline(always)]
    fn finish(&mut self, index: u16, row: Row, guard: Guard) -> (Instruction, &'static Traits) {
        let mut instruction = Instruction { bits: self.bits, symbolic: None, row: index, guard, spelling: 0 };
        if self.symbolic != 0 {
            self.attach_expressions(row.syntax, &mut instruction);
        }
        if self.unpredictable {
            self.scanner.context.warn("the instruction is unpredictable with these registers");
        } else if row.traits.checked && self.overlaps(row.syntax) {
            self.scanner.context.warn("the instruction is unpredictable, because an output overlaps another operand");
        }
        (instruction, row.traits)
    }

    fn attach_expressions(&mut self, syntax: &'static [u8], instruction: &mut Instruction) {
        let mut arguments = heapless::Vec::<Argument, 3>::new();
        let expressions = D::TABLES.uses(syntax).filter(|operand| operand.field.is_expression());
        for (place, operand) in (ROW_BITS..u16::BITS).zip(expressions) {
            if let Some(expression) = self.expression_in(operand.slot) {
                instruction.row |= 1 << place;
                arguments.extend([Argument::Symbolic(expression)]);
            }
        }
        instruction.spelling = self.operator;
        instruction.symbolic = Some(match arguments[..] {
            [Argument::Symbolic(only)] => only,
            _ => self.scanner.context.group(&arguments),
        });
    }

    fn overlaps(&self, syntax: &'static [u8]) -> bool {
        let (mut written, mut apart) = (Units::NONE, Units::NONE);
        for operand in D::TABLES.uses(syntax) {
            let units = operand.field.units(self.values[operand.slot]);
            if operand.access() != Access::Read {
                if written.meets(units) {
                    return true;
                }
                written |= units;
            } else if operand.is_apart() {
                apart |= units;
            }
        }
        written.meets(apart)
    }
}
