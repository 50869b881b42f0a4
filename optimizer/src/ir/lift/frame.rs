//! Follows the stack pointer, and the values that the caller expects back, through a function.
//!
//! It reads no unwind directive, so that debug information cannot change the code.

use alloc::{vec, vec::Vec};

use lathe_isa::{Condition, Guard, Machine, Operation, Precision, Unit, Units, Value, fold};

use crate::{
    analysis::cfg::Cfg,
    function::{BlockId, Function, Leave},
    machine::{env::Env, op::Op},
};

/// What is known of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Nothing,
    Number(i64),
    /// An address, from the stack pointer on entry.
    Frame(i64),
    /// An address, from where the stack pointer stood after it last moved by an unknown amount.
    Below(i64),
    /// What a callee-saved register, or the link register, held on entry.
    Callers(Unit),
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub address: Known,
    pub bytes: u8,
    pub is_store: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    values: Vec<(Unit, Known)>,
    /// Where the caller's values are saved.
    saves: Vec<(Known, Unit)>,
    /// The saved registers that an unwinder is sure to have been told of.
    pub released: Units,
}

/// What one instruction was seen to do.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub accesses: Vec<Access>,
    /// It moves one of the caller's values.
    pub is_keeping: bool,
    /// It reads a register that points into the frame.
    pub reads_frame: bool,
}

impl State {
    pub fn get(&self, unit: Unit) -> Known {
        self.values.iter().find(|known| known.0 == unit).map_or(Known::Nothing, |known| known.1)
    }

    pub fn offset(&self, unit: Unit) -> Option<i64> {
        if let Known::Frame(offset) = self.get(unit) { Some(offset) } else { None }
    }

    /// Whether the stack pointer and these registers are as they were on entry.
    pub fn is_restored(&self, env: &Env, units: Units) -> bool {
        self.offset(env.convention.stack_pointer) == Some(0)
            && units.iter().all(|it| self.get(it) == Known::Callers(it))
    }

    pub fn step(&mut self, env: &Env, op: &Op) -> Step {
        if self.get(env.convention.stack_pointer) == Known::Nothing {
            self.values.retain(|known| !matches!(known.1, Known::Below(_)));
            self.saves.retain(|save| !matches!(save.0, Known::Below(_)));
            self.values.push((env.convention.stack_pointer, Known::Below(0)));
        }
        let mut tracer =
            Tracer { state: self, bits: env.word_bits, values: Vec::new(), writes: Vec::new(), step: Step::default() };
        for &(_, known) in tracer.state.values.iter().filter(|it| op.effects.reads.contains(it.0)) {
            tracer.step.is_keeping |= matches!(known, Known::Callers(_));
            tracer.step.reads_frame |= matches!(known, Known::Frame(_));
        }
        let reads_known = tracer.state.values.iter().any(|it| op.effects.reads.contains(it.0));
        if !op.is_call() && (reads_known || op.effects.reads.is_empty()) {
            env.isa.meaning(op.instruction, &mut tracer);
        }
        let Tracer { writes, mut step, .. } = tracer;
        let lost = if op.is_call() { !env.convention.preserved } else { op.writes() };
        self.values.retain(|known| !lost.contains(known.0));
        self.released |= self.saved() & lost;
        for (unit, known) in writes.into_iter().filter(|it| it.1 != Known::Nothing && op.guard() == Guard::Always) {
            self.values.push((unit, known));
            if let Known::Callers(owner) = known {
                step.is_keeping = true;
                self.saves.retain(|save| save.1 != unit || owner != unit);
                self.released -= unit;
            }
        }
        step
    }

    fn saved(&self) -> Units {
        self.saves.iter().map(|save| save.1).collect()
    }

    /// The state on the way out of a block. A compiler has told the unwinder of every save by then.
    fn onward(mut self) -> Self {
        self.values.retain(|known| !matches!(known.1, Known::Number(_)));
        self.released = self.saved();
        self
    }

    /// Keeps what `other` agrees with. Returns whether anything is lost.
    fn meet(&mut self, other: &Self) -> bool {
        let before = (self.values.len(), self.saves.len());
        self.values.retain(|known| other.values.contains(known));
        self.saves.retain(|save| other.saves.contains(save));
        self.released = self.saved();
        before != (self.values.len(), self.saves.len())
    }
}

/// Whether an instruction's effects are only on the way out of the function.
pub fn only_leaves(function: &Function, block: BlockId, index: usize) -> bool {
    let block = &function[block];
    index + 1 == block.ops.len() && block.leave != Leave::Never && matches!(block.ops[index].guard(), Guard::If(_))
}

/// The state on entry to each block that is reached. `kept` are the caller's registers.
pub fn trace(env: &Env, function: &Function, cfg: &Cfg, kept: Units) -> Vec<Option<State>> {
    let mut values: Vec<(Unit, Known)> = kept.iter().map(|unit| (unit, Known::Callers(unit))).collect();
    values.push((env.convention.stack_pointer, Known::Frame(0)));
    let (mut states, mut is_stale) = (vec![None; function.blocks.len()], vec![false; function.blocks.len()]);
    states[BlockId::ROOT.index()] = Some(State { values, saves: Vec::new(), released: Units::NONE });
    is_stale[BlockId::ROOT.index()] = true;
    while is_stale.contains(&true) {
        for &id in &cfg.order {
            let Some(mut state) =
                core::mem::take(&mut is_stale[id.index()]).then(|| states[id.index()].clone()).flatten()
            else {
                continue;
            };
            for (_, op) in function[id].ops.iter().enumerate().filter(|(index, _)| !only_leaves(function, id, *index)) {
                state.step(env, op);
            }
            let state = state.onward();
            for next in function[id].successors() {
                is_stale[next.index()] |= match &mut states[next.index()] {
                    Some(known) => known.meet(&state),
                    unknown => unknown.replace(state.clone()).is_none(),
                };
            }
        }
    }
    states
}

struct Tracer<'s> {
    state: &'s mut State,
    bits: u8,
    values: Vec<Known>,
    writes: Vec<(Unit, Known)>,
    step: Step,
}

impl Tracer<'_> {
    fn value(&mut self, known: Known) -> Value {
        self.values.push(known);
        Value(self.values.len() as u32 - 1)
    }

    fn known(&self, value: Value) -> Known {
        self.values[value.0 as usize]
    }
}

impl Machine for Tracer<'_> {
    fn constant(&mut self, value: i64) -> Value {
        self.value(Known::Number(value))
    }

    fn symbolic(&mut self) -> Value {
        self.value(Known::Nothing)
    }

    fn read(&mut self, unit: Unit) -> Value {
        self.value(self.state.get(unit))
    }

    fn apply(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        use {Known::*, Operation::*};
        let known = match (operation, self.known(inputs[0]), inputs.get(1).map(|&input| self.known(input))) {
            (_, Number(a), Some(Number(b))) => fold(operation, &[a, b], self.bits).map_or(Nothing, Number),
            (_, Number(a), None) => fold(operation, &[a], self.bits).map_or(Nothing, Number),
            (Add, Frame(a), Some(Number(b))) | (Add, Number(a), Some(Frame(b))) => Frame(a.wrapping_add(b)),
            (Add, Below(a), Some(Number(b))) | (Add, Number(a), Some(Below(b))) => Below(a.wrapping_add(b)),
            (Subtract, Below(a), Some(Number(b))) => Below(a.wrapping_sub(b)),
            (Subtract, Frame(a), Some(Number(b))) => Frame(a.wrapping_sub(b)),
            (FloatToBits(Precision::Double | Precision::Single) | FloatFromBits(_), known @ Callers(_), _) => known,
            _ => Nothing,
        };
        self.value(known)
    }

    fn test(&mut self, _: Condition, _: Units) -> Value {
        self.value(Known::Nothing)
    }

    fn load(&mut self, address: Value, bytes: u8) -> Value {
        let address = self.known(address);
        self.step.accesses.push(Access { address, bytes, is_store: false });
        let save = self.state.saves.iter().find(|save| save.0 == address);
        self.value(save.map_or(Known::Nothing, |save| Known::Callers(save.1)))
    }

    fn store(&mut self, address: Value, bytes: u8, value: Option<Value>) {
        let address = self.known(address);
        self.step.accesses.push(Access { address, bytes, is_store: true });
        if let Known::Frame(_) | Known::Below(_) = address {
            self.state.saves.retain(|save| save.0 != address);
            // A value that has been saved is only garbage when it is stored again.
            if let Some(Known::Callers(unit)) = value.map(|value| self.known(value))
                && !self.state.saved().contains(unit)
            {
                self.state.saves.push((address, unit));
            }
        }
    }

    fn write(&mut self, unit: Unit, value: Value) {
        self.writes.push((unit, self.known(value)));
    }

    fn branch_if(&mut self, _: Value) {}
}
