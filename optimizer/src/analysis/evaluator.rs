//! Evaluates one instruction's meaning into the value graph.

use alloc::vec::Vec;

use lathe_isa::{Condition, Guard, Machine, Operation, Unit, Units, Value};

use super::{
    graph::{Graph, NO_INPUT, Node},
    loops::{LoopId, Loops},
};
use crate::{
    function::{At, BlockId, Function, pools::Literal},
    machine::{env::Env, op::Op},
};

/// Stands for an instruction's symbolic operand in a [`Node::Opaque`].
const SYMBOLIC: Unit = Unit(u8::MAX);
/// Stands for anything else that a meaning uses and the graph cannot name.
const UNNAMED: Unit = Unit(u8::MAX - 1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    pub address: Value,
    pub bytes: u8,
    pub is_store: bool,
    /// What is loaded or stored, if the row says.
    pub value: Option<Value>,
}

/// What instructions were seen to do. Evaluating appends.
#[derive(Default)]
pub struct Outcome {
    pub writes: Vec<(Unit, Value)>,
    pub accesses: Vec<MemoryAccess>,
    /// Not zero when the last branch is taken.
    pub condition: Option<Value>,
}

pub struct Evaluator<'s, 'p, 'a> {
    pub env: &'s Env<'p, 'a>,
    pub function: &'s Function,
    pub graph: &'s mut Graph,
    pub at: At,
    /// The rank of the instruction's block.
    pub rank: u32,
    /// The value of each unit that the instruction reads.
    pub inputs: &'s [(Unit, Value)],
    pub outcome: &'s mut Outcome,
    /// A loop in which a load from an invariant address is taken to be invariant itself.
    pub steady: Option<(&'s Loops, LoopId)>,
}

impl Evaluator<'_, '_, '_> {
    pub fn evaluate(mut self, op: &Op) {
        let first = self.outcome.writes.len();
        self.outcome.condition = None;
        if op.switch.is_some() {
            return;
        }
        let holds = match op.guard() {
            guard @ Guard::If(condition) if condition != Condition::Al => {
                let units = self.env.backend.guard_reads(guard);
                Some(
                    Evaluation { evaluator: &mut self, op, unnamed: 8, accesses: 0, given: None }
                        .test(condition, units),
                )
            }
            _ => None,
        };
        let meaning = &mut Evaluation { evaluator: &mut self, op, unnamed: 0, accesses: 0, given: holds };
        meaning.evaluator.env.isa.meaning(op.instruction, meaning);
        if let Some(holds) = holds {
            let failed = self.graph.with(Operation::Compare(Condition::Eq), holds, 0);
            let mut evaluation = Evaluation { evaluator: &mut self, op, unnamed: 12, accesses: 0, given: Some(failed) };
            for index in first..evaluation.evaluator.outcome.writes.len() {
                let (unit, new) = evaluation.evaluator.outcome.writes[index];
                let old = evaluation.read(unit);
                evaluation.evaluator.outcome.writes[index].1 = evaluation.apply(Operation::Select, &[holds, new, old]);
            }
            self.outcome.condition = Some(holds);
        }
        // A predicated vector write mixes old and new lanes, whatever the row says of a whole one.
        if op.is_vector() && (op.tail_predicated || op.guard() == Guard::Then) {
            let whole: Vec<_> = self
                .outcome
                .writes
                .drain(first..)
                .filter(|&(unit, _)| !self.env.convention.vector.contains(unit))
                .collect();
            self.outcome.writes.extend(whole);
        }
    }

    fn home(&self) -> (u32, BlockId) {
        (self.rank, self.at.block)
    }
}

struct Evaluation<'q, 's, 'p, 'a> {
    evaluator: &'q mut Evaluator<'s, 'p, 'a>,
    op: &'q Op,
    unnamed: u8,
    accesses: usize,
    /// A condition that holds whenever what is read matters.
    given: Option<Value>,
}

impl Evaluation<'_, '_, '_, '_> {
    fn opaque(&mut self, unit: Unit) -> Value {
        let (at, home) = (self.evaluator.at, self.evaluator.home());
        self.evaluator.graph.leaf(Node::Opaque(at, unit), home, u8::MAX)
    }

    /// The unit that the next access is to, if its slot stands as one.
    fn slot(&mut self) -> Option<Unit> {
        self.accesses += 1;
        *self.op.slots.get(self.accesses - 1)?
    }

    fn unnamed(&mut self) -> Value {
        self.unnamed += 1;
        self.opaque(Unit(UNNAMED.0 - self.unnamed))
    }
}

impl Machine for Evaluation<'_, '_, '_, '_> {
    fn constant(&mut self, value: i64) -> Value {
        self.evaluator.graph.constant(value)
    }

    fn symbolic(&mut self) -> Value {
        self.opaque(SYMBOLIC)
    }

    fn read(&mut self, unit: Unit) -> Value {
        let known = self.evaluator.inputs.iter().find(|(known, _)| *known == unit);
        let (value, given) = (known.map_or_else(|| self.unnamed(), |&(_, value)| value), self.given);
        let graph = &mut *self.evaluator.graph;
        // An earlier instruction of the same IT block has made a choice that is settled here.
        match (graph[value].clone(), given) {
            (Node::Apply(Operation::Select, [test, chosen, _]), Some(given)) if test == given => chosen,
            (Node::Apply(Operation::Select, [test, _, other]), Some(given))
                if graph.with(Operation::Compare(Condition::Eq), test, 0) == given =>
            {
                other
            }
            _ => value,
        }
    }

    fn apply(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        self.evaluator.graph.apply(operation, inputs)
    }

    fn test(&mut self, condition: Condition, units: Units) -> Value {
        let first = units.iter().next().map_or(NO_INPUT, |unit| self.read(unit));
        if first != NO_INPUT && units.iter().all(|unit| self.read(unit) == first) {
            return self.evaluator.graph.test(condition, first);
        }
        let mixed = self.unnamed();
        self.evaluator.graph.test(condition, mixed)
    }

    fn load(&mut self, address: Value, bytes: u8) -> Value {
        if let Some(slot) = self.slot() {
            let value = self.read(slot);
            return self.evaluator.graph.extend(value, bytes * 8, false);
        }
        let (at, home) = (self.evaluator.at, self.evaluator.home());
        let pool = self.op.instruction.symbolic().map(|_| self.symbolic());
        let further = pool.and_then(|pool| self.evaluator.graph.distance(address, pool));
        let (function, program) = (self.evaluator.function, &self.evaluator.env.program);
        if let Some(Literal::Number(literal)) =
            further.and_then(|further| function.literal(&program.borrow(), self.op, further, bytes))
        {
            return self.constant(literal);
        }
        let is_steady =
            self.evaluator.steady.is_some_and(|(loops, id)| !loops.contains(id, self.evaluator.graph.home(address)));
        let home = if is_steady && self.op.guard() == Guard::Always {
            self.evaluator.graph.ranked_home(address)
        } else {
            home
        };
        let value = self.evaluator.graph.leaf(Node::Load(at, address, bytes), home, bytes.saturating_mul(8));
        self.evaluator.outcome.accesses.push(MemoryAccess { address, bytes, is_store: false, value: Some(value) });
        value
    }

    fn store(&mut self, address: Value, bytes: u8, value: Option<Value>) {
        if let Some((slot, value)) = self.slot().zip(value) {
            let value = self.evaluator.graph.extend(value, bytes * 8, false);
            return self.write(slot, value);
        }
        self.evaluator.outcome.accesses.push(MemoryAccess { address, bytes, is_store: true, value });
    }

    fn write(&mut self, unit: Unit, value: Value) {
        self.evaluator.outcome.writes.push((unit, value));
    }

    fn branch_if(&mut self, condition: Value) {
        self.evaluator.outcome.condition = Some(condition);
    }
}
