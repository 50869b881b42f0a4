//! The cost model: what an instruction takes, as data for each target.

use lathe_isa::{Condition, Guard, Machine, Operation, Role, Unit, Units, Value};

use crate::machine::{env::Env, op::Op};

/// The kinds of work that take different times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    Simple,
    Store,
    Load,
    Multiply,
    Float,
    Divide,
}

#[derive(Clone, Copy)]
pub struct Timing {
    /// What it adds to the time of code that has other things to do meanwhile.
    pub cycles: f32,
    /// The cycles until its result can be used.
    pub latency: u32,
}

/// The kinds of vector work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorWork {
    Copy,
    Arithmetic,
    Transfer,
    /// An access to records, whose fields go to several registers.
    Segments,
    /// An access with an address for each lane.
    Scattered,
    Reduction,
    /// A move between a vector or a mask and a scalar register.
    Extract,
}

impl VectorWork {
    /// What an instruction's effects show.
    pub fn of(op: &Op) -> Option<Self> {
        op.is_vector().then_some(if op.accesses_memory() { Self::Transfer } else { Self::Arithmetic })
    }
}

pub struct Costs {
    /// In the order of [`Work`].
    pub scalar: [Timing; 6],
    /// How many instructions can start in one cycle.
    pub width: usize,
    /// The fewest cycles until a vector result can be used, unless the target orders vector code itself.
    pub vector_latency: Option<u32>,
    /// In the order of [`VectorWork`]: cycles for an instruction, for each register of a group, and for each lane.
    pub vector: [[f32; 3]; 7],
    /// How much longer a vector trip takes than that says, beside scalar code, where more units can run that.
    pub vector_slowness: f32,
    /// The cycles of an instruction before a loop, where most wait for the one before.
    pub before_loop: f32,
    /// Those of one that waits for a vector result.
    pub after_vector: f32,
}

pub const fn timing(cycles: f32, latency: u32) -> Timing {
    Timing { cycles, latency }
}

/// The cycles that a byte of code is worth on each run of its function.
pub const BYTE: f32 = 0.02;
/// A jump, or the instruction that opens an IT block.
pub const OVERHEAD: f32 = 1.0;
/// What a load adds to a small loop, which has little else to do until its value comes.
pub const LOAD_WAIT: f32 = 0.9;

impl Env<'_, '_> {
    pub fn timing(&self, op: &Op) -> Timing {
        self.backend.costs().scalar[self.work(op) as usize]
    }

    pub fn work(&self, op: &Op) -> Work {
        let mut work = Classifier(Work::Simple);
        match (op.effects.loads, op.effects.stores) {
            (true, _) => work.0 = Work::Load,
            (_, true) => work.0 = Work::Store,
            _ => self.isa.meaning(op.instruction, &mut work),
        }
        work.0
    }

    /// The cycles of one instruction, without any that opens its block.
    pub fn cycles(&self, op: &Op) -> f32 {
        match op.role() {
            _ if op.switch.is_some() => 0.0,
            Role::LoopEnd { .. } => 0.5,
            _ if let Some(work) = VectorWork::of(op) => self.vector_cycles(work, 1, 0),
            // Such a pair is two instructions in one row.
            _ => self.timing(op).cycles + f32::from(u8::from(self.isa.size(op.instruction) > 4)),
        }
    }

    pub fn cycles_in_loop(&self, op: &Op) -> f32 {
        self.cycles(op) + if op.effects.loads && !op.is_vector() { LOAD_WAIT } else { 0.0 }
    }

    /// The cycles of an instruction on a group of `registers` with so many `lanes`.
    pub fn vector_cycles(&self, work: VectorWork, registers: u8, lanes: i64) -> f32 {
        let [fixed, each_register, each_lane] = self.backend.costs().vector[work as usize];
        fixed + each_register * f32::from(registers) + each_lane * lanes as f32
    }

    /// The cycles and the bytes of straight code.
    pub fn cost_of(&self, ops: &[Op]) -> (f32, u32) {
        let (mut cycles, mut bytes, mut open) = (0.0, 0, None);
        for op in ops {
            open = match (op.guard(), open) {
                (Guard::If(this), Some((first, room @ 1..))) if this as u8 / 2 == first => Some((first, room - 1)),
                (Guard::If(first), _) => {
                    (cycles, bytes) = (cycles + OVERHEAD, bytes + 2);
                    Some((first as u8 / 2, 3))
                }
                _ => None,
            };
            (cycles, bytes) = (cycles + self.cycles(op), bytes + u32::from(self.isa.size(op.instruction)));
        }
        (cycles, bytes)
    }
}

/// Finds the slowest operation in a meaning.
struct Classifier(Work);

impl Machine for Classifier {
    fn constant(&mut self, _: i64) -> Value {
        Value(0)
    }

    fn symbolic(&mut self) -> Value {
        Value(0)
    }

    fn read(&mut self, _: Unit) -> Value {
        Value(0)
    }

    fn apply(&mut self, operation: Operation, _: &[Value]) -> Value {
        use Operation::*;
        self.0 = self.0.max(match operation {
            Multiply | MultiplyHighSigned | MultiplyHighUnsigned => Work::Multiply,
            DivideSigned | DivideUnsigned | FloatDivide(_) | FloatSquareRoot(_) => Work::Divide,
            _ if operation.may_raise() => Work::Float,
            _ => Work::Simple,
        });
        Value(0)
    }

    fn test(&mut self, _: Condition, _: Units) -> Value {
        Value(0)
    }

    fn load(&mut self, _: Value, _: u8) -> Value {
        Value(0)
    }

    fn store(&mut self, _: Value, _: u8, _: Option<Value>) {}

    fn write(&mut self, _: Unit, _: Value) {}

    fn branch_if(&mut self, _: Value) {}
}
