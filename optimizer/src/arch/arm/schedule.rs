//! Orders vector code for the Cortex-M55.
//!
//! A vector instruction keeps its pipeline busy for two cycles, and the next one overlaps it only if it takes another
//! pipeline. Instructions are moved one at a time while a model of that says it helps. Accesses keep their order.

use alloc::vec::Vec;

use lathe_isa::{
    Guard, Lanes, Role, Unit, Units, Zero,
    arm::unit::{P0, S0},
};

use crate::{
    Pass,
    analysis::Analyses,
    function::{BlockId, edit::Edits},
    ir::{Instruction, Name, Operand},
    machine::op::Op,
    peephole::prepare::screen,
    unit::log::Log,
};

/// The longest block that is scheduled, and the furthest that an instruction is moved in one step.
const MAX_LENGTH: usize = 64;
const MAX_MOVE: usize = 6;
/// A loop is modelled for this many trips, to reach its rhythm.
const LOOP_TRIPS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pipeline {
    Scalar,
    Memory,
    Integer,
    /// Float, multiply and reduction.
    Multiply,
}

/// An instruction's pipeline, the cycles for which it keeps it, and the cycles until its result can be used.
fn timing(op: &Op) -> (Pipeline, u32, u32) {
    match op.effects.lanes {
        Lanes::Scalar if op.effects.loads => (Pipeline::Memory, 1, 2),
        Lanes::Scalar if op.effects.stores => (Pipeline::Memory, 1, 1),
        Lanes::Scalar => (Pipeline::Scalar, 1, 1),
        // A gather
        Lanes::Load { .. } if op.effects.reads.meets(Units::run(S0, 32)) => (Pipeline::Memory, 2, 2),
        _ if op.accesses_memory() => (Pipeline::Memory, 2, 1),
        Lanes::Reduce { .. }
        | Lanes::Each { float: true, .. }
        | Lanes::Each { zero: Zero::Accumulates | Zero::Absorbs, .. } => (Pipeline::Multiply, 2, 2),
        _ => (Pipeline::Integer, 2, 1),
    }
}

/// An instruction with what the search needs of it.
#[derive(Clone, Copy)]
struct Item {
    index: usize,
    reads: Units,
    writes: Units,
    /// Writes whose values are used; two dead writes of a flag may pass each other.
    useful: Units,
    is_ordered: bool,
    /// Nothing moves past it.
    is_anchor: bool,
    timing: (Pipeline, u32, u32),
    guard: Guard,
    compares: bool,
    /// A vector store needs its data a cycle after it starts.
    reads_late: bool,
}

impl Item {
    /// One that may move, and all of whose writes are used.
    fn of(index: usize, op: &Op) -> Self {
        Self {
            index,
            reads: op.reads,
            writes: op.writes(),
            useful: op.writes(),
            is_ordered: op.accesses_memory(),
            is_anchor: false,
            timing: timing(op),
            guard: op.guard(),
            compares: op.role() == Role::CompareLanes,
            reads_late: matches!(op.effects.lanes, Lanes::Store { .. }),
        }
    }

    fn commutes_with(&self, other: &Self) -> bool {
        let clashes = |a: &Self, b: &Self| a.writes.meets(b.reads | b.useful);
        !(self.is_anchor
            || other.is_anchor
            || clashes(self, other)
            || clashes(other, self)
            || self.is_ordered && other.is_ordered)
    }
}

/// The IT and VPT instructions that an order needs, and then its cycles.
fn cost(order: &[Item], trips: usize) -> (usize, u32) {
    let (mut ready, mut free, mut now) = ([0; Unit::COUNT / 2], [0; 4], 0);
    let (mut openers, mut room, mut open) = (0, 0, Guard::Always);
    for item in core::iter::repeat_n(order, trips).flatten() {
        let fits = room > 0
            && (item.guard == open || matches!((item.guard, open), (Guard::If(a), Guard::If(b)) if a == b.inverse()));
        (room, open) = match item.guard {
            Guard::Always => (if item.compares { 4 } else { 0 }, Guard::Then),
            _ if fits => (room - 1, open),
            guard => {
                (openers, now) = (openers + 1, now + 1);
                (3, guard)
            }
        };
        let (pipeline, busy, latency) = item.timing;
        let inputs = item.reads.iter().filter_map(|unit| {
            let ready: u32 = *ready.get(usize::from(unit.0))?;
            Some(ready.saturating_sub(u32::from(item.reads_late && unit.0 >= S0.0)))
        });
        let issue = inputs.fold(free[pipeline as usize].max(now), u32::max);
        item.writes.iter().for_each(|unit| ready[usize::from(unit.0)] = issue + latency);
        (free[pipeline as usize], now) = (issue + busy, issue + 1);
    }
    (openers, now)
}

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    for &block in &analyses.cfg.order {
        let ops = &analyses.function[block].ops;
        let id = analyses
            .loops
            .innermost(block)
            .filter(|&id| analyses.loops.blocks(id) == [block] && screen(analyses, id).is_ok());
        let is_worth_it = ops.iter().any(|op| if id.is_some() { op.is_vector() } else { op.guard() == Guard::Then });
        if ops.len() <= MAX_LENGTH
            && is_worth_it
            && !analyses.function[block].has_barrier
            && let Some(order) = improve(items(analyses, block), id.is_some())
            && log.permit_in(analyses, Pass::Schedule, block)
        {
            order.iter().enumerate().for_each(|(index, item)| edits.set(block.at(index), Some(ops[item.index])));
        }
    }
}

fn items(analyses: &Analyses, block: BlockId) -> Vec<Item> {
    let live = analyses.liveness.through(analyses.function, block);
    let stack = analyses.env.convention.stack_pointer;
    let item = |(index, op): (usize, &Op)| {
        let is_anchor = (!op.is_pure() && !op.accesses_memory())
            || op.fixed
            || op.effects.pinned
            || op.writes().contains(stack)
            || op.effects.flow != lathe_isa::Flow::Next
            || matches!(op.role(), Role::LoopStart { .. });
        Item {
            useful: op.writes() & live[index + 1],
            is_anchor: is_anchor || op.site.save_area.moved.is_some() && analyses.loops.innermost(block).is_none(),
            ..Item::of(index, op)
        }
    };
    analyses.function[block].ops.iter().enumerate().map(item).collect()
}

/// The cycles that a loop's trip will take once it has registers and is ordered, if it is short enough to tell.
pub fn steady_cycles<'i>(trip: impl Iterator<Item = &'i Instruction>) -> Option<u32> {
    // Each name stands for a unit of its own, and a copy's result for its source's.
    let (mut units, mut order) = (Vec::<(Name, Unit)>::new(), Vec::new());
    for instruction in trip {
        let mut unit = |operand: &Operand| {
            let known = units.iter().find(|known| known.0 == operand.name).map(|known| known.1);
            known.or_else(|| {
                (units.len() < 32).then(|| units.push_mut((operand.name, Unit(S0.0 + units.len() as u8))).1)
            })
        };
        let reads: Units = instruction.inputs.iter().map(&mut unit).collect::<Option<_>>()?;
        let Some(op) = instruction.op() else {
            units.push((instruction.results.first()?.name, reads.iter().next()?));
            continue;
        };
        let writes: Units = instruction.results.iter().map(&mut unit).collect::<Option<_>>()?;
        let [reads, writes] = [(reads, op.reads), (writes, op.writes())].map(|(named, all)| named | (all & P0.into()));
        order.push(Item { reads, writes, useful: writes, ..Item::of(order.len(), op) });
    }
    let order = improve(order.clone(), true).unwrap_or(order);
    Some(cost(&order, LOOP_TRIPS).1 - cost(&order, LOOP_TRIPS - 1).1)
}

/// A better order, if there is one. Outside a loop only a saved instruction counts.
fn improve(mut order: Vec<Item>, is_loop: bool) -> Option<Vec<Item>> {
    let trips = if is_loop { LOOP_TRIPS } else { 1 };
    let original = cost(&order, trips);
    let mut best = original;
    let mut improved = true;
    while core::mem::take(&mut improved) {
        for (from, down) in (0..order.len()).flat_map(|from| [(from, true), (from, false)]) {
            let (mut trial, mut at) = (order.clone(), from);
            for _ in 0..MAX_MOVE {
                let to = if down { at + 1 } else { at.wrapping_sub(1) };
                if !trial.get(to).is_some_and(|other| other.commutes_with(&trial[at])) {
                    break;
                }
                trial.swap(at, to);
                at = to;
                let found = cost(&trial, trips);
                if found < best {
                    (best, improved) = (found, true);
                    order.clone_from(&trial);
                }
            }
        }
    }
    (best.0 < original.0 || (is_loop && best.1 + 1 < original.1)).then_some(order)
}
