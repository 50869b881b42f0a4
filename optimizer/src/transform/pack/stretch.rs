//! The runs of instructions within which accesses may change their order, and what those instructions do.

use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use hashbrown::{HashMap, HashSet};
use lathe_facts::{Memory, Origin};
use lathe_isa::{Flow, Guard, Role, Unit, Units, Value};

use crate::{
    analysis::{
        Analyses,
        evaluator::{MemoryAccess, Outcome},
        graph::Graph,
    },
    function::BlockId,
    machine::{cost::Work, env::Env, op::Op},
    transform::vectorize::body::raising_operation,
};

/// The most instructions that are looked at together, which keeps the work on a long block linear.
const MAX_OPS: usize = 512;
/// The fewest accesses through one register that can pay for a vector.
const LEAST_ACCESSES: usize = 4;

/// An access of the scalar code.
#[derive(Clone, Copy)]
pub struct Touch {
    /// Its instruction's place in the block.
    pub index: usize,
    pub address: Value,
    pub bytes: u8,
    pub is_store: bool,
    pub value: Value,
    pub memory: Memory,
    pub must_be_aligned: bool,
    pub is_guarded: bool,
}

/// A number in [`Stretch::touches`].
pub type TouchId = usize;

pub struct Stretch<'s> {
    pub block: BlockId,
    pub range: Range<usize>,
    /// The whole block, and what is live before each of its instructions.
    pub ops: &'s [Op],
    pub live: &'s [Units],
    /// In program order.
    pub touches: Vec<Touch>,
    /// The loads that are always made, by their values.
    pub loads: HashMap<Value, TouchId>,
    /// What registers hold at its start.
    pub entering: HashSet<Value>,
    /// The first instruction that leaves each other value in a register.
    pub makers: HashMap<Value, usize>,
    /// The operation of each instruction that may raise a float exception.
    pub raised: HashMap<usize, Value>,
    /// The instructions that move the stack pointer, and whether each makes the frame larger. Vector code stands where
    /// it is largest, so their accesses are no touches.
    pub resizes: Vec<(usize, bool)>,
}

/// Whether an instruction only computes, or accesses ordinary memory, and may be written twice.
fn is_plain(env: &Env, op: &Op) -> bool {
    op.effects.flow == Flow::Next
        && matches!(op.role(), Role::Ordinary | Role::Push | Role::Pop)
        && !(op.fixed || op.effects.pinned || op.inline_assembly || op.tail_predicated || op.is_vector())
        && (op.is_pure() || op.memory.is_ordinary())
        && !env.backend.is_named_by_label(env, op)
}

/// Whether one register serves several loads, or several stores. This needs no values, and most code fails it.
fn is_promising(env: &Env, ops: &[Op]) -> bool {
    let mut uses = [[0; 2]; Unit::COUNT];
    for op in ops.iter().filter(|op| op.memory.is_ordinary() && op.memory.origin() != Origin::Spill) {
        let moved = if op.effects.stores { op.reads.len().saturating_sub(1) } else { op.writes().len() };
        for unit in (op.reads & env.convention.general).iter() {
            uses[usize::from(unit.0)][usize::from(op.effects.stores)] += moved.max(1);
        }
    }
    uses.iter().flatten().any(|&count| count >= LEAST_ACCESSES)
}

/// The stretches of a block that may hold a pack.
pub fn promising(env: &Env, ops: &[Op]) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    let go_together = |a: &Op, b: &Op| is_plain(env, a) && is_plain(env, b) && a.site.save_area == b.site.save_area;
    if ops.len() < 2 || !is_promising(env, ops) {
        return found;
    }
    for run in ops.chunk_by(go_together).flat_map(|run| run.chunks(MAX_OPS)) {
        found.extend((run.len() > 1 && is_promising(env, run)).then_some(start..start + run.len()));
        start += run.len();
    }
    found
}

/// An address without its constant, and that constant.
pub fn anchored(graph: &mut Graph, address: Value) -> (Value, i64) {
    let offset = graph.linear(address).constant;
    (graph.offset(address, offset.wrapping_neg()), offset)
}

impl<'s> Stretch<'s> {
    /// It ends before the first instruction whose accesses or whose step of the stack pointer are not known.
    pub fn of<'f: 's>(
        analyses: &mut Analyses<'f, '_, '_>,
        block: BlockId,
        range: Range<usize>,
        live: &'s [Units],
    ) -> Self {
        let (env, ops) = (analyses.env, &analyses.function[block].ops[..]);
        let registers = env.convention.general | env.backend.floats();
        let entering =
            (live[range.start] & registers).iter().map(|unit| analyses.values.before(block.at(range.start), unit));
        let (entering, (touches, loads, makers, raised, resizes)) = (entering.collect(), Default::default());
        let mut stretch =
            Self { block, range: range.clone(), ops, live, touches, loads, entering, makers, raised, resizes };
        stretch.range.end = range.clone().find(|&index| stretch.take(analyses, index).is_none()).unwrap_or(range.end);
        stretch
    }

    fn take(&mut self, analyses: &mut Analyses, index: usize) -> Option<()> {
        let (env, at, op) = (analyses.env, self.block.at(index), &self.ops[index]);
        let stack_pointer = env.convention.stack_pointer;
        if op.writes().contains(stack_pointer) {
            let [old, new] = [analyses.values.input(at, stack_pointer), analyses.values.output(at, stack_pointer)];
            self.resizes.push((index, analyses.values.graph.distance(new, old)? < 0));
            return Some(());
        }
        let accesses = if op.is_pure() { &[] } else { analyses.values.accesses(at) };
        (op.is_pure() || !accesses.is_empty() && accesses.iter().all(|it| it.value.is_some())).then_some(())?;
        let is_guarded = op.guard() != Guard::Always;
        // A division by zero may trap, and a pack would make it whatever the guard says.
        (!is_guarded || env.timing(op).latency < env.backend.costs().scalar[Work::Divide as usize].latency)
            .then_some(())?;
        let must_be_aligned = op.touches().meets(env.convention.vector) && env.backend.floats_must_be_aligned();
        for &MemoryAccess { address, bytes, is_store, value } in accesses {
            let (value, memory) = (value?, op.memory);
            self.loads.extend((!is_store && !is_guarded).then_some((value, self.touches.len())));
            self.touches.push(Touch { index, address, bytes, is_store, value, memory, must_be_aligned, is_guarded });
        }
        let writes: Vec<_> = op.writes().iter().map(|unit| (unit, analyses.values.output(at, unit))).collect();
        writes.iter().for_each(|&(_, value)| _ = self.makers.entry(value).or_insert(index));
        if op.raises && !is_guarded {
            let inputs: Vec<Value> = op.reads.iter().map(|unit| analyses.values.input(at, unit)).collect();
            let operation =
                raising_operation(&analyses.values.graph, &inputs, &Outcome { writes, ..Outcome::default() });
            self.raised.extend(operation.map(|operation| (index, operation)));
        }
        Some(())
    }

    /// The places in a window at which all the stack exists that any instruction up to its end may use.
    pub fn within_frame(&self, window: Range<usize>) -> RangeInclusive<usize> {
        let mut resizes = self.resizes.iter().filter(|it| it.0 < window.end);
        let first = resizes.clone().rfind(|it| it.1).map_or(0, |it| it.0 + 1);
        first.max(window.start)..=resizes.find(|it| !it.1).map_or(window.end, |it| it.0)
    }

    pub fn touches_of(&self, index: usize) -> Range<TouchId> {
        self.touches.partition_point(|it| it.index < index)..self.touches.partition_point(|it| it.index <= index)
    }

    /// The instructions that those at `roots` need, with those themselves.
    pub fn slice(&self, roots: &[usize]) -> Vec<usize> {
        let (mut wanted, mut found) = (Units::NONE, Vec::new());
        for index in (self.range.start..roots.iter().max().map_or(0, |last| last + 1)).rev() {
            let op = &self.ops[index];
            if roots.contains(&index) || op.writes().meets(wanted) {
                wanted = op.live_before(wanted);
                found.push(index);
            }
        }
        found
    }
}
