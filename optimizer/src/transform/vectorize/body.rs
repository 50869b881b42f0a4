//! Flattens one trip of a loop into straight-line values: branches and IT blocks become masks and selections.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use lathe_assembler::SortByRank;
use lathe_isa::{Guard, Operation, Unit, Units, Value};

use super::{VectorUnit, kernel::Check};
use crate::{
    Reason,
    analysis::{
        Analyses,
        evaluator::{Evaluator, MemoryAccess, Outcome},
        graph::{Graph, Node},
        loops::LoopId,
    },
    function::{At, BlockId, Leave},
    machine::op::Op,
};

/// The value of each unit that has been written, sorted by unit.
#[derive(Clone, Default)]
pub struct Registers(Vec<(Unit, Value)>);

impl Registers {
    pub fn get(&self, unit: Unit) -> Option<Value> {
        self.0.binary_search_by_key(&unit, |&(known, _)| known).ok().map(|index| self.0[index].1)
    }

    pub fn set(&mut self, unit: Unit, value: Value) {
        match self.0.binary_search_by_key(&unit, |&(known, _)| known) {
            Ok(index) => self.0[index].1 = value,
            Err(index) => self.0.insert(index, (unit, value)),
        }
    }

    pub fn units(&self) -> Units {
        self.0.iter().map(|&(unit, _)| unit).collect()
    }

    /// The value of a unit, which if it is unwritten is the one that it has before `start`.
    pub fn read(&self, analyses: &mut Analyses, start: At, unit: Unit) -> Value {
        self.get(unit).unwrap_or_else(|| analyses.values.before(start, unit))
    }

    /// Runs an instruction.
    pub fn step(&mut self, analyses: &mut Analyses, start: At, at: At, op: &Op) -> Outcome {
        let inputs: Vec<(Unit, Value)> = op.reads.iter().map(|unit| (unit, self.read(analyses, start, unit))).collect();
        let (env, function, rank, mut outcome) =
            (analyses.env, analyses.function, analyses.cfg.rank(at.block), Outcome::default());
        let graph = &mut analyses.values.graph;
        Evaluator { env, function, graph, at, rank, inputs: &inputs, outcome: &mut outcome, steady: None }.evaluate(op);
        for unit in op.writes().iter() {
            let stated = outcome.writes.iter().rfind(|&&(known, _)| known == unit).map(|&(_, value)| value);
            self.set(unit, stated.unwrap_or_else(|| graph.leaf(Node::Opaque(at, unit), (rank, at.block), u8::MAX)));
        }
        outcome
    }
}

/// An access and the condition under which it happens.
#[derive(Clone, Copy)]
pub struct Masked {
    pub at: At,
    pub access: MemoryAccess,
    pub mask: Value,
}

/// A way out of the loop.
pub struct Leaving {
    pub block: BlockId,
    /// Whether a trip that has taken no earlier one takes it, if the branch's meaning says.
    pub condition: Option<Value>,
    /// How many accesses come before it.
    pub accesses: usize,
}

pub struct Body {
    /// In program order.
    pub accesses: Vec<Masked>,
    /// How many of those come before its inner loop.
    pub before_inner: usize,
    pub exits: Vec<Leaving>,
    /// The registers when the trip comes round.
    pub end: Registers,
    /// The invariant conditions under which a trip runs its inner loop, which are taken to hold.
    pub premises: Vec<Check>,
    /// The operation of each instruction that may raise a float exception.
    pub float_work: Vec<(At, Value)>,
}

/// An inner loop as one step of a trip.
pub struct Step {
    pub id: LoopId,
    pub leave: BlockId,
    /// What it leaves in each register that it writes.
    pub results: Vec<(Unit, Value)>,
}

/// The conditions that must all hold for control to take a path.
type Path = Vec<Value>;

pub fn flatten(
    analyses: &mut Analyses,
    id: LoopId,
    inner: Option<&Step>,
    unit: &dyn VectorUnit,
) -> Result<Body, Reason> {
    let (function, header) = (analyses.function, analyses.loops[id].header);
    let inner_header = inner.map(|inner| analyses.loops[inner.id].header);
    let mut blocks = analyses.loops.blocks(id).to_vec();
    blocks.sort_by_rank(|&block| analyses.cfg.rank(block));
    let mut arrivals: HashMap<BlockId, Vec<(Path, Registers)>> = HashMap::new();
    arrivals.insert(header, vec![Default::default()]);
    let (mut accesses, mut premises) = (Vec::<Masked>::new(), Vec::new());
    let (mut float_work, mut exits, mut before_inner) = (Vec::new(), Vec::new(), 0);
    for block in blocks {
        let Some(arriving) = arrivals.remove(&block) else { continue };
        let (path, mut registers) = merge(analyses, header, arriving);
        let path = if analyses.loops.on_every_trip(analyses.cfg, id, block) { Vec::new() } else { path };
        if let Some(inner) = inner.filter(|_| Some(block) == inner_header) {
            if !path.is_empty() {
                return Err(Reason::InnerVaries);
            }
            before_inner = accesses.len();
            inner.results.iter().for_each(|&(unit, value)| registers.set(unit, value));
            arrivals.entry(inner.leave).or_default().push((path, registers));
            continue;
        }
        let mut condition = None;
        for (at, op) in function.positions(block) {
            if op.is_vector() && registers.step_lanes(analyses, unit, [header.at(0), at], &accesses).is_some() {
                continue;
            }
            if op.is_vector() && op.accesses_memory() {
                return Err(Reason::NoLaneForm(analyses.env.text(op)));
            }
            let inputs: Vec<Value> = op
                .reads
                .iter()
                .filter(|_| op.raises)
                .map(|unit| registers.read(analyses, header.at(0), unit))
                .collect();
            let outcome = registers.step(analyses, header.at(0), at, op);
            if op.accesses_memory() && outcome.accesses.is_empty() && !op.is_pure() {
                return Err(Reason::NoLaneForm(analyses.env.text(op)));
            }
            let guard = outcome.condition.filter(|_| matches!(op.guard(), Guard::If(_)));
            let is_guarded = !path.is_empty() || guard.is_some();
            if is_guarded && op.raises {
                return Err(Reason::GuardedFloat(analyses.env.text(op)));
            }
            if op.raises {
                let operation = raising_operation(&analyses.values.graph, &inputs, &outcome);
                float_work.push((at, operation.ok_or_else(|| Reason::NoLaneForm(analyses.env.text(op)))?));
            }
            let mask = conjunction(analyses, path.iter().copied().chain(guard));
            accesses.extend(outcome.accesses.iter().map(|&access| Masked { at, access, mask }));
            condition = outcome.condition;
        }
        let is_outside = |next: BlockId| !analyses.loops.contains(id, next);
        if function[block].leave != Leave::Never || function[block].successors().any(is_outside) {
            let if_taken = !function[block].next.is_some_and(is_outside);
            let condition = condition.map(|condition| {
                let (relation, a, b) = analyses.values.graph.relation(condition, if_taken);
                let leaves = analyses.values.graph.apply(Operation::Compare(relation), &[a, b]);
                conjunction(analyses, path.iter().copied().chain([leaves]))
            });
            exits.push(Leaving { block, condition, accesses: accesses.len() });
        }
        let leads_in = |next: &BlockId| {
            inner_header.is_some_and(|inner| *next != header && analyses.cfg.dominates(*next, inner))
                && analyses.cfg.sole_predecessor(*next) == Some(block)
        };
        if let Some(condition) = condition.filter(|&condition| analyses.is_invariant(id, condition))
            && let Some(next) = function[block].successors().find(leads_in)
            && function[block].successors().count() == 2
        {
            premises.push(analyses.values.graph.relation(condition, function[block].taken == Some(next)));
            arrivals.insert(next, vec![(path, registers)]);
            continue;
        }
        for next in function[block].successors().filter(|&next| analyses.loops.contains(id, next)) {
            let mut path = path.clone();
            if function[block].successors().filter(|&next| analyses.loops.contains(id, next)).count() > 1 {
                let condition =
                    condition.ok_or_else(|| Reason::NoLaneForm(analyses.env.text(&function[function.last(block)])))?;
                let (relation, a, b) = analyses.values.graph.relation(condition, function[block].taken == Some(next));
                path.push(analyses.values.graph.apply(Operation::Compare(relation), &[a, b]));
            }
            arrivals.entry(next).or_default().push((path, registers.clone()));
        }
    }
    let (_, end) = merge(analyses, header, arrivals.remove(&header).unwrap_or_default());
    Ok(Body { accesses, before_inner, exits, end, premises, float_work })
}

/// The last float operation that an instruction does to its `inputs`, if its meaning states one.
pub fn raising_operation(graph: &Graph, inputs: &[Value], outcome: &Outcome) -> Option<Value> {
    let mut work: Vec<Value> = outcome.writes.iter().map(|&(_, value)| value).collect();
    while let Some(value) = work.pop() {
        match &graph[value] {
            _ if inputs.contains(&value) => {}
            Node::Apply(operation, _) if operation.may_raise() => return Some(value),
            node => work.extend(node.inputs()),
        }
    }
    None
}

fn conjunction(analyses: &mut Analyses, conditions: impl Iterator<Item = Value>) -> Value {
    let graph = &mut analyses.values.graph;
    let all = conditions.reduce(|all, condition| graph.apply(Operation::And, &[all, condition]));
    all.unwrap_or_else(|| graph.constant(1))
}

/// Joins paths two at a time, those that parted last first.
fn merge(analyses: &mut Analyses, header: BlockId, mut arrivals: Vec<(Path, Registers)>) -> (Path, Registers) {
    let shared = |a: &Path, b: &Path| a.iter().zip(b).take_while(|(a, b)| a == b).count();
    loop {
        let pairs = (0..arrivals.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let Some((first, second)) = pairs.max_by_key(|&(a, b)| shared(&arrivals[a].0, &arrivals[b].0)) else {
            return arrivals.pop().unwrap_or_default();
        };
        let (mut other, mut one) = (arrivals.swap_remove(second), arrivals.swap_remove(first));
        if other.0.len() < one.0.len() {
            core::mem::swap(&mut one, &mut other);
        }
        let common = shared(&one.0, &other.0);
        // Paths that part at one test and then pass the same ones are told apart by that test alone.
        let rejoined = one.0.get(common + 1..).filter(|&rest| Some(rest) == other.0.get(common + 1..)).unwrap_or(&[]);
        let [chosen, otherwise] = [&one.0, &other.0]
            .map(|path| conjunction(analyses, path[common..path.len() - rejoined.len()].iter().copied()));
        let mut registers = Registers::default();
        for unit in (one.1.units() | other.1.units()).iter() {
            let [a, b] = [&one.1, &other.1].map(|side| side.read(analyses, header.at(0), unit));
            registers.set(unit, analyses.values.graph.apply(Operation::Select, &[chosen, a, b]));
        }
        let graph = &mut analyses.values.graph;
        let either = match graph.with(Operation::Compare(lathe_isa::Condition::Eq), chosen, 0) == otherwise {
            true => vec![],
            false => vec![graph.apply(Operation::Or, &[chosen, otherwise])],
        };
        arrivals.push(([&one.0[..common], &either, rejoined].concat(), registers));
    }
}
