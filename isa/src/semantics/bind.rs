//! Turns a row's term into steps: inlines its functions, and computes all that the instruction alone decides.

use alloc::{boxed::Box, vec, vec::Vec};
use core::mem;

use super::{
    Block, Choice, Float, Integer, Lane, Meaning, Merge, Step, Trap, Value,
    format::{Form, mode, term},
    unit_bits,
};
use crate::{Operand, Target, Unit, Units, engine::SLOTS};

/// An architecture's compiled meanings.
pub struct Terms {
    pub words: &'static [u8],
    /// Where each row's term starts.
    pub rows: &'static [u8],
    pub numbers: &'static [i64],
    pub units: &'static [Unit],
}

fn word(bytes: &[u8], index: u32) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index as usize])
}

impl Terms {
    pub fn of_row(&self, row: u16) -> Option<u32> {
        Some(word(self.rows, row.into())).filter(|&start| start != term::NONE)
    }
}

/// What a meaning may ask of its instruction.
pub struct Subject {
    pub target: Target,
    /// By slot, with the number that the field holds. A label is an address.
    pub operands: [(Operand, i64); SLOTS],
    pub label: Option<i64>,
    pub address: u64,
    pub size: u8,
    pub encoding: u32,
    pub slot: u8,
    /// The zero register with its value, or the program counter.
    pub silent: Option<(Unit, Option<i64>)>,
    pub known: Option<(Unit, i128)>,
}

/// A term, and the call whose locals it sees.
#[derive(Clone, Copy)]
struct Closure {
    term: u32,
    frame: usize,
    bits: u8,
}

#[derive(Clone, Copy)]
enum Local {
    Value(Value),
    Name(Closure),
}

/// The lane that `i`, `bits` and `acc` speak of.
#[derive(Clone, Copy)]
struct Position {
    index: Value,
    bits: Value,
    carried: Value,
}

const ZERO: Value = Value(0);
const WIDE: u8 = 128;
/// What `size` gives for a register whose width the processor chooses.
const SCALABLE: i128 = 1 << 16;

pub fn bind(terms: &'static Terms, term: u32, subject: &Subject) -> Option<Meaning> {
    let position = Position { index: ZERO, bits: ZERO, carried: ZERO };
    let (constants, frames) = (vec![Some(0)], vec![Vec::new()]);
    let mut binder = Binder { terms, subject, constants, steps: Vec::new(), frames, position, is_quiet: false };
    binder.value(Closure { term, frame: 0, bits: WIDE })?;
    Some(Meaning { constants: binder.constants, steps: binder.steps })
}

struct Binder<'s> {
    terms: &'static Terms,
    subject: &'s Subject,
    constants: Vec<Option<i128>>,
    steps: Vec<Step>,
    frames: Vec<Vec<Local>>,
    position: Position,
    /// No sticky flag is raised.
    is_quiet: bool,
}

impl Binder<'_> {
    fn field(&self, of: Closure, index: u32) -> u32 {
        word(self.terms.words, of.term + index)
    }

    fn child(&self, of: Closure, index: u32) -> Closure {
        Closure { term: self.field(of, 3 + index), ..of }
    }

    fn known(&self, value: Value) -> Option<i128> {
        self.constants[usize::from(value.0)]
    }

    fn add(&mut self, constant: Option<i128>) -> Value {
        self.constants.push(constant);
        Value(self.constants.len() as u16 - 1)
    }

    fn constant(&mut self, number: impl Into<i128>) -> Value {
        let number = Some(number.into());
        let found = self.constants.iter().take(48).position(|&known| known == number);
        found.map_or_else(|| self.add(number), |index| Value(index as u16))
    }

    fn compute(&mut self, step: impl FnOnce(Value) -> Step) -> Value {
        let to = self.add(None);
        self.steps.push(step(to));
        to
    }

    fn perform(&mut self, step: Step) -> Value {
        self.steps.push(step);
        ZERO
    }

    fn input(&mut self, of: Closure, index: u32) -> Option<Value> {
        self.value(self.child(of, index))
    }

    /// The children from `first` on, and zeros after them.
    fn inputs<const N: usize>(&mut self, of: Closure, first: u32) -> Option<[Value; N]> {
        let mut inputs = [ZERO; N];
        for (input, index) in inputs.iter_mut().zip(first..self.field(of, 2)) {
            *input = self.input(of, index)?;
        }
        Some(inputs)
    }

    fn value(&mut self, of: Closure) -> Option<Value> {
        let (datum, count) = (self.field(of, 1) as usize, self.field(of, 2));
        Some(match self.field(of, 0) {
            term::NUMBER => self.constant(Integer::Add.apply(self.terms.numbers[datum].into(), 0, of.bits)),
            term::LOCAL => match self.frames[of.frame][datum] {
                Local::Value(value) => value,
                Local::Name(argument) => self.value(argument)?,
            },
            term::BIND => {
                let value = self.input(of, 0)?;
                let locals = &mut self.frames[of.frame];
                locals.resize(locals.len().max(datum + 1), Local::Value(ZERO));
                locals[datum] = Local::Value(value);
                value
            }
            term::OPERAND | term::UNIT => match self.operand(of)?.0 {
                Operand::Immediate(number) => self.constant(Integer::Add.apply(number.into(), 0, of.bits)),
                _ => self.read(self.unit(of)?)?,
            },
            term::ASSIGN => {
                let (unit, value) = (self.unit(self.child(of, 0))?, self.input(of, 1)?);
                self.write(unit, value, [Merge::Replace, Merge::Or, Merge::Xor][datum])?
            }
            term::SEQUENCE => (0..count).try_fold(ZERO, |_, index| self.input(of, index))?,
            term::CALL => {
                let argument = |index: u32| match datum >> (index - 1) & 1 {
                    0 => self.input(of, index).map(Local::Value),
                    _ => Some(Local::Name(self.child(of, index))),
                };
                let locals = (1..count).map(argument).collect::<Option<_>>()?;
                self.frames.push(locals);
                self.value(Closure { term: self.field(of, 3), frame: self.frames.len() - 1, bits: WIDE })?
            }
            term::IN_WORDS => self.input(Closure { bits: self.subject.target.word_bits(), ..of }, 0)?,
            term::INTEGER => {
                let inputs = self.inputs(of, 0)?;
                self.integer(Integer::ALL[datum].0, inputs, of.bits)
            }
            term::FLOAT => {
                let mut inputs = self.inputs(of, 0)?;
                let silence = self.constant(if self.is_quiet { mode::SILENT } else { 0 });
                inputs[1] = self.integer(Integer::Or, [inputs[1], silence], WIDE);
                self.compute(|to| Step::Float { to, operation: Float::ALL[datum].0, inputs })
            }
            term::CHOICE => {
                let inputs = self.inputs(of, 0)?;
                self.compute(|to| Step::Choose { to, choice: Choice::ALL[datum].0, inputs })
            }
            term::FORM => self.form(Form::ALL[datum].0, of)?,
            _ => return None,
        })
    }

    fn integer(&mut self, operation: Integer, [a, b]: [Value; 2], bits: u8) -> Value {
        use Integer::*;
        match (operation, self.known(a), self.known(b)) {
            (_, Some(a), Some(b)) => self.constant(operation.apply(a, b, bits)),
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRightUnsigned | ShiftRightSigned, _, Some(0))
            | (And, _, Some(-1))
            | (Multiply | Divide, _, Some(1)) => a,
            (Add | Or | Xor, Some(0), _) | (And, Some(-1), _) | (Multiply, Some(1), _) => b,
            (And | Multiply, Some(0), _) | (And | Multiply, _, Some(0)) => ZERO,
            _ => self.compute(|to| Step::Integer { to, operation, bits, inputs: [a, b] }),
        }
    }

    /// The operand or unit that a term names, with its number.
    fn operand(&self, of: Closure) -> Option<(Operand, i64)> {
        let datum = self.field(of, 1) as usize;
        let whole = |unit: Unit| (Operand::List(unit.into(), crate::Access::Modify), unit.0.into());
        match self.field(of, 0) {
            term::LOCAL if let Local::Name(argument) = self.frames[of.frame][datum] => self.operand(argument),
            term::UNIT => Some(whole(self.terms.units[datum])),
            term::OPERAND => match (self.subject.operands[datum / 4], datum % 4) {
                ((Operand::Register(register, _), _), part @ 1..) => Some(whole(Unit(register.first.0 + part as u8))),
                (operand, _) => Some(operand),
            },
            _ => None,
        }
    }

    /// The units that a term names, if it names any.
    fn units(&self, of: Closure) -> Units {
        match self.operand(of) {
            Some((Operand::Register(register, _), _)) => register.units(),
            Some((Operand::List(units, _), _)) => units,
            _ => Units::NONE,
        }
    }

    fn unit(&self, of: Closure) -> Option<Unit> {
        self.units(of).iter().next()
    }

    fn whole(&mut self, unit: Unit) -> Option<Lane> {
        Some(Lane { unit, bits: self.constant(unit_bits(self.subject.target, unit)?), index: ZERO })
    }

    fn read(&mut self, unit: Unit) -> Option<Value> {
        Some(match (self.subject.silent, self.subject.known) {
            (Some((silent, value)), _) if silent == unit => {
                self.constant(value.unwrap_or(self.subject.address as i64 + 4))
            }
            (_, Some((known, value))) if known == unit => self.constant(value),
            _ => {
                let lane = self.whole(unit)?;
                self.compute(|to| Step::Read { to, lane, signed: true })
            }
        })
    }

    fn write(&mut self, unit: Unit, value: Value, merge: Merge) -> Option<Value> {
        Some(match self.subject.silent {
            Some((counter, None)) if counter == unit => {
                let even = self.constant(-2);
                let target = self.integer(Integer::And, [value, even], WIDE);
                self.perform(Step::Jump(target))
            }
            Some((zero, _)) if zero == unit => ZERO,
            _ if self.is_quiet && merge == Merge::Or => ZERO,
            _ => {
                let lane = self.whole(unit)?;
                self.perform(Step::Write { lane, value, merge })
            }
        })
    }

    fn block(&mut self, body: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Block> {
        let outer = mem::take(&mut self.steps);
        let result = body(self)?;
        Some(Block { steps: mem::replace(&mut self.steps, outer), result })
    }

    fn conditional(&mut self, condition: Value, arm: impl Fn(&mut Self, u32) -> Option<Value>) -> Option<Value> {
        if let Some(known) = self.known(condition) {
            return arm(self, (known == 0).into());
        }
        let arms = [self.block(|binder| arm(binder, 0))?, self.block(|binder| arm(binder, 1))?];
        Some(match arms.each_ref().map(|arm| (arm.steps.is_empty(), arm.result)) {
            [(true, a), (true, b)] => self.compute(|to| Step::Select { to, condition, inputs: [a, b] }),
            _ => self.compute(|to| Step::If { to, condition, arms: Box::new(arms) }),
        })
    }

    fn at(&mut self, position: Position, body: Closure) -> Option<Value> {
        let outer = mem::replace(&mut self.position, position);
        let value = self.value(body);
        self.position = outer;
        value
    }

    fn load(&mut self, address: Value, bytes: Value, bits: u8) -> Value {
        let value = self.compute(|to| Step::Load { to, address, bytes });
        let is_word = bits != WIDE && self.known(bytes) == Some((bits / 8).into());
        let bits = self.constant(bits);
        if is_word { self.integer(Integer::SignExtend, [value, bits], WIDE) } else { value }
    }

    /// Loads or stores a word for each unit of an operand.
    fn transfer_all(&mut self, of: Closure, is_load: bool) -> Option<Value> {
        let (start, word) = (self.input(of, 1)?, self.subject.target.word_bits() / 8);
        let (bytes, low) = (self.constant(word), self.constant(word - 1));
        let skew = self.integer(Integer::And, [start, low], WIDE);
        self.conditional(skew, |binder, arm| {
            Some(if arm == 0 { binder.perform(Step::Trap(Trap::Misaligned)) } else { ZERO })
        })?;
        for (rank, unit) in (0..).zip(self.units(self.child(of, 0)).iter()) {
            let offset = self.constant(rank * word);
            let address = self.integer(Integer::Add, [start, offset], WIDE);
            if is_load {
                let value = self.load(address, bytes, WIDE);
                self.write(unit, value, Merge::Replace)?;
            } else {
                let value = self.read(unit)?;
                self.perform(Step::Store { address, bytes, value });
            }
        }
        Some(ZERO)
    }

    fn form(&mut self, form: Form, of: Closure) -> Option<Value> {
        let subject = self.subject;
        Some(match form {
            Form::Select => {
                let [condition, a, b] = self.inputs(of, 0)?;
                self.conditional(condition, |_, arm| Some([a, b][arm as usize]))?
            }
            Form::If | Form::When => {
                let (condition, count) = (self.input(of, 0)?, self.field(of, 2));
                let arm = |binder: &mut Self, arm| if arm + 1 < count { binder.input(of, arm + 1) } else { Some(ZERO) };
                self.conditional(condition, arm)?
            }
            Form::Fold => {
                let ([count, bits, start], index, to) = (self.inputs(of, 0)?, self.add(None), self.add(None));
                let position = Position { index, bits, carried: to };
                let body = Box::new(self.block(|binder| binder.at(position, binder.child(of, 3)))?);
                self.perform(Step::Fold { to, count, start, index, body });
                to
            }
            Form::At => {
                let [index, bits] = self.inputs(of, 0)?;
                self.at(Position { index, bits, ..self.position }, self.child(of, 2))?
            }
            Form::Index => self.position.index,
            Form::Bits => self.position.bits,
            Form::Carried => self.position.carried,
            Form::Quietly => {
                let outer = mem::replace(&mut self.is_quiet, true);
                let value = self.input(of, 0);
                self.is_quiet = outer;
                value?
            }
            Form::Get | Form::GetSigned | Form::Put | Form::Agnostic => {
                let (unit, [bits, index, value]) = (self.unit(self.child(of, 0))?, self.inputs(of, 1)?);
                let lane = Lane { unit, bits, index };
                match form {
                    Form::Put => self.perform(Step::Write { lane, value, merge: Merge::Replace }),
                    Form::Agnostic => self.perform(Step::Agnostic { unit, bits: [bits, index] }),
                    _ => self.compute(|to| Step::Read { to, lane, signed: form == Form::GetSigned }),
                }
            }
            Form::Load => {
                let [address, bytes] = self.inputs(of, 0)?;
                self.load(address, bytes, of.bits)
            }
            Form::Store => {
                let [address, bytes, value] = self.inputs(of, 0)?;
                self.perform(Step::Store { address, bytes, value })
            }
            Form::LoadAll | Form::StoreAll => self.transfer_all(of, form == Form::LoadAll)?,
            Form::Jump => {
                let target = self.input(of, 0)?;
                self.perform(Step::Jump(target))
            }
            Form::Branch => {
                let (condition, label) = (self.input(of, 0)?, self.constant(subject.label?));
                let arm =
                    |binder: &mut Self, arm| Some(if arm == 0 { binder.perform(Step::Jump(label)) } else { ZERO });
                self.conditional(condition, arm)?
            }
            Form::Illegal => self.perform(Step::Trap(Trap::Illegal)),
            Form::Misaligned => self.perform(Step::Trap(Trap::Misaligned)),
            Form::Count => self.constant(self.units(self.child(of, 0)).len() as u8),
            Form::Size => {
                let bits = |unit| unit_bits(subject.target, unit).map_or(SCALABLE, i128::from);
                self.constant(self.units(self.child(of, 0)).iter().map(bits).sum::<i128>())
            }
            Form::Number => self.constant(self.operand(self.child(of, 0)).map_or(0, |operand| operand.1)),
            Form::Word => self.constant(subject.target.word_bits()),
            Form::Here => self.constant(subject.address),
            Form::Next => self.constant(subject.address + u64::from(subject.size)),
            Form::Encoding => self.constant(subject.encoding),
            Form::Slot => self.constant(subject.slot),
        })
    }
}
