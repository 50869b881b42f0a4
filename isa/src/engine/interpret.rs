//! Runs a row's program: a meaning, which is played to a machine, or an alias's recipe, which gives operands.

use super::{
    Dialect,
    fold::{fold, sign_extend},
    format::{SLOTS, STACK, code},
};
use crate::{Condition, ExpressionId, Instruction, Machine, Operand, Operation, Unit, Units, Value};

/// A value on the stack.
#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    Known(i64),
    /// A symbolic operand.
    Expression(ExpressionId),
    /// A machine has computed it.
    Computed(Value),
    /// The program does not say, and neither does it say anything that follows from this.
    Unstated,
}

/// What programs of both sorts can do: push numbers, and compute with those that are known.
struct Stack {
    program: &'static [u8],
    entries: [Entry; STACK],
    depth: usize,
    word_bits: u8,
}

impl Stack {
    fn new<D: Dialect>(program: u16, word_bits: u8) -> Self {
        Self { program: &D::TABLES.programs[program.into()..], entries: [Entry::Unstated; STACK], depth: 0, word_bits }
    }

    fn byte(&mut self) -> u8 {
        self.program.split_off_first().map_or(code::END, |&byte| byte)
    }

    fn push(&mut self, entry: Entry) {
        self.entries[self.depth] = entry;
        self.depth += 1;
    }

    fn pop(&mut self) -> Entry {
        self.depth -= 1;
        self.entries[self.depth]
    }

    fn number(&mut self, code: u8) -> Entry {
        let value = match code {
            code::LARGE => {
                let bits = 8 * self.byte();
                sign_extend((0..bits).step_by(8).fold(0, |value, place| value | i64::from(self.byte()) << place), bits)
            }
            _ => (code - code::SMALL).into(),
        };
        Entry::Known(sign_extend(value, self.word_bits))
    }

    /// Pops an operation's inputs, and gives its result, or leaves that to `otherwise`.
    fn apply<D: Dialect>(&mut self, code: u8, otherwise: impl FnOnce(Operation, &[Entry]) -> Entry) -> Entry {
        use {Entry::Known, Operation::*};
        let (operation, arity) = (D::TABLES.operations[usize::from(self.byte())], usize::from(code - code::APPLY));
        self.depth -= arity;
        let inputs = &self.entries[self.depth..][..arity];
        let folded = match (operation, inputs) {
            (_, &[Known(a)]) => fold(operation, &[a], self.word_bits).map(Known),
            (_, &[Known(a), Known(b)]) => fold(operation, &[a, b], self.word_bits).map(Known),
            (Select, &[Known(condition), a, b]) => Some(if condition != 0 { a } else { b }),
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRightUnsigned | ShiftRightSigned, &[a, Known(0)])
            | (Add | Or | Xor, &[Known(0), a])
            | (And, &[a, Known(-1)]) => Some(a),
            (SignExtend(bits), &[a]) if bits >= self.word_bits => Some(a),
            (And, &[_, Known(0)] | &[Known(0), _]) => Some(Known(0)),
            (ShiftLeft | ShiftRightUnsigned, &[_, Known(amount)]) if amount >= self.word_bits.into() => Some(Known(0)),
            _ => None,
        };
        folded.unwrap_or_else(|| otherwise(operation, inputs))
    }
}

/// The operands of an alias's target, by slot, unless the alias does not apply.
#[inline]
pub fn recipe<D: Dialect>(program: u16, operand: &impl Fn(usize) -> Entry) -> Option<[Entry; STACK]> {
    let mut stack = Stack::new::<D>(program, 64);
    loop {
        let entry = match stack.byte() {
            code @ (code::SMALL.. | code::LARGE) => stack.number(code),
            code @ code::OPERAND..code::SET_OPERAND => operand(usize::from(code - code::OPERAND) / 4),
            code @ code::APPLY..code::SMALL => stack.apply::<D>(code, |_, _| Entry::Unstated),
            code::REQUIRE if matches!(stack.pop(), Entry::Known(truth) if truth != 0) => continue,
            code::END => return Some(stack.entries),
            _ => return None,
        };
        stack.push(entry);
    }
}

/// Plays an instruction's meaning.
pub fn meaning<D: Dialect>(instruction: Instruction, word_bits: u8, machine: &mut dyn Machine) {
    let row = instruction.table_row::<D>();
    let mut operands = [Operand::Immediate(0); SLOTS];
    for operand in D::TABLES.uses(row.syntax) {
        operands[operand.slot] = instruction.operand::<D>(operand);
    }
    let mut player = Player { machine, operands, silent: D::SILENT, word_bytes: word_bits / 8 };
    let mut stack = Stack::new::<D>(row.program, word_bits);
    loop {
        match stack.byte() {
            code::END => return,
            code => player.step::<D>(code, &mut stack),
        }
    }
}

struct Player<'a> {
    machine: &'a mut dyn Machine,
    operands: [Operand; SLOTS],
    silent: Option<(Unit, Option<i64>)>,
    word_bytes: u8,
}

impl Player<'_> {
    fn step<D: Dialect>(&mut self, code: u8, stack: &mut Stack) {
        let set = |index: u8| D::TABLES.sets[usize::from(index)];
        let entry = match code {
            code::SMALL.. | code::LARGE => stack.number(code),
            code::OPERAND..code::SET_OPERAND => match self.part(code - code::OPERAND) {
                (Operand::Register(register, _), part) => self.read(Unit(register.first.0 + part)),
                (Operand::Immediate(value), _) => Entry::Known(sign_extend(value, stack.word_bits)),
                (Operand::Symbolic(expression), _) => Entry::Expression(expression),
                (Operand::List(..), _) => Entry::Unstated,
            },
            code::UNIT => set(stack.byte()).iter().next().map_or(Entry::Unstated, |unit| self.read(unit)),
            code::LOCAL => stack.entries[usize::from(stack.byte())],
            code::APPLY..code::SMALL => stack.apply::<D>(code, |operation, inputs| self.apply(operation, inputs)),
            code::TEST | code::TEST_IN => {
                let flags = (code == code::TEST_IN).then(|| self.units(stack.byte()));
                match stack.pop() {
                    Entry::Known(index @ 0..14) => {
                        let condition = Condition::ALL[index as usize];
                        Entry::Computed(self.machine.test(condition, flags.unwrap_or(D::flags_tested(condition))))
                    }
                    Entry::Known(_) => Entry::Known(1),
                    _ => Entry::Unstated,
                }
            }
            code::LOAD => {
                let bytes = stack.pop();
                self.load(stack.pop(), bytes)
            }
            code::COUNT => Entry::Known(self.units(stack.byte()).len() as i64),
            code::UNSTATED => Entry::Unstated,
            _ => return self.statement(code, stack, set),
        };
        stack.push(entry);
    }

    fn statement(&mut self, code: u8, stack: &mut Stack, set: impl Fn(u8) -> Units) {
        let top = stack.pop();
        match code {
            code::STORE => {
                let bytes = stack.pop();
                self.store(stack.pop(), bytes, top);
            }
            code::LOAD_ALL | code::STORE_ALL => {
                let word = i64::from(self.word_bytes);
                for (rank, unit) in (0..).zip(self.units(stack.byte()).iter()) {
                    let address =
                        if rank == 0 { top } else { self.apply(Operation::Add, &[top, Entry::Known(rank * word)]) };
                    if code == code::LOAD_ALL {
                        let value = self.load(address, Entry::Known(word));
                        self.write(unit, value);
                    } else {
                        let value = self.read(unit);
                        self.store(address, Entry::Known(word), value);
                    }
                }
            }
            code::SET_OPERAND..code::APPLY => {
                if let (Operand::Register(register, _), part) = self.part(code - code::SET_OPERAND) {
                    self.write(Unit(register.first.0 + part), top);
                }
            }
            code::SET_UNITS => set(stack.byte()).iter().for_each(|unit| self.write(unit, top)),
            code::BRANCH => {
                if let Some(condition) = self.value(top) {
                    self.machine.branch_if(condition);
                }
            }
            _ => {}
        }
    }

    fn part(&self, argument: u8) -> (Operand, u8) {
        (self.operands[usize::from(argument / 4)], argument % 4)
    }

    fn units(&self, slot: u8) -> Units {
        match self.operands[usize::from(slot)] {
            Operand::Register(register, _) => register.units(),
            Operand::List(units, _) => units,
            _ => Units::NONE,
        }
    }

    fn value(&mut self, entry: Entry) -> Option<Value> {
        match entry {
            Entry::Known(number) => Some(self.machine.constant(number)),
            Entry::Expression(_) => Some(self.machine.symbolic()),
            Entry::Computed(value) => Some(value),
            Entry::Unstated => None,
        }
    }

    fn apply(&mut self, operation: Operation, inputs: &[Entry]) -> Entry {
        let values: Option<heapless::Vec<Value, 3>> = inputs.iter().map(|&input| self.value(input)).collect();
        values.map_or(Entry::Unstated, |values| Entry::Computed(self.machine.apply(operation, &values)))
    }

    fn read(&mut self, unit: Unit) -> Entry {
        match self.silent {
            Some((silent, value)) if silent == unit => value.map_or(Entry::Unstated, Entry::Known),
            _ => Entry::Computed(self.machine.read(unit)),
        }
    }

    fn write(&mut self, unit: Unit, entry: Entry) {
        if self.silent.is_none_or(|(silent, _)| silent != unit)
            && let Some(value) = self.value(entry)
        {
            self.machine.write(unit, value);
        }
    }

    fn load(&mut self, address: Entry, bytes: Entry) -> Entry {
        match (self.value(address), bytes) {
            (Some(address), Entry::Known(bytes)) => Entry::Computed(self.machine.load(address, bytes as u8)),
            _ => Entry::Unstated,
        }
    }

    fn store(&mut self, address: Entry, bytes: Entry, entry: Entry) {
        if let (Some(address), Entry::Known(bytes)) = (self.value(address), bytes) {
            let value = self.value(entry);
            self.machine.store(address, bytes as u8, value);
        }
    }
}
