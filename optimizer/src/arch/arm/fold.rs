//! Folds a loop over whole vectors, and the predicated copy of its body that follows, into one tail-predicated loop.
//!
//! ```text
//! guard:  n >> k == 0 ? ──────┐
//! loop:   n >> k trips        │
//! join:   n & mask == 0 ? ◀───┘ ──┐
//! tail:   the body, masked        │
//!         ◀───────────────────────┘
//! ```
//!
//! The loop takes over the tail as one more trip, and the guard skips it only for no elements at all. All scalar
//! code stays until it is found dead. Where `n & mask` is zero nothing changes; the two other cases, with and
//! without whole vectors, are run symbolically before and after.

use alloc::vec::Vec;

use lathe_isa::{
    Condition, Guard, Operation, Role, Unit, Units,
    arm::unit::{FLAGS, LR, SP, TAIL_SIZE},
};

use super::forms;
use super::{
    lanes::{Simulator, State},
    masks::counted_lanes,
    tail::{Elements, predicate},
};
use crate::{
    Pass, Reason,
    analysis::{
        Analyses,
        liveness::is_dead,
        loops::LoopId,
        quasi_affine::{Claim, QuasiAffine},
        trips::TripCount,
    },
    function::{At, BlockId, edit::Edits},
    machine::{backend::Second, op::Op},
    peephole::{
        counter::Conversion,
        draft::{Draft, trusted},
        prepare::{ops, screen},
    },
    unit::log::Log,
};

/// How many unmasked instructions may end the body's copy.
const MAX_UNMASKED: usize = 4;
/// How many blocks may lie between the guard or the loop and the join.
const MAX_APPROACH: usize = 4;

#[derive(Clone)]
struct Shape {
    id: LoopId,
    guard: BlockId,
    /// From the guard to the join, past the loop and through it. Each ends with the join.
    bypass: Vec<BlockId>,
    entry: Vec<BlockId>,
    onward: Vec<BlockId>,
    tail: BlockId,
    elements: Elements,
    masks: Vec<At>,
    /// The tail's vector instructions before this index are the body's copy.
    copied: u32,
}

struct Fold {
    shape: Shape,
    plan: Conversion,
    ending: Ending,
}

enum Ending {
    /// The guard gets a new test, and `repairs` put pointers back by the extra trip.
    Remove { test: Vec<Op>, repairs: Vec<Op> },
    /// The tail stays, for counts below one vector alone.
    Skip { from: BlockId, join: BlockId, to: BlockId },
}

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let function = analyses.function;
    // One loop's tail may be the next one's guard, which then waits for the next run.
    let mut claimed = hashbrown::HashSet::new();
    for id in analyses.loops.ids() {
        let Some(shape) = recognize(analyses, id) else { continue };
        let blocks: Vec<BlockId> =
            [&shape.bypass[..], &shape.entry, &shape.onward, &[shape.guard, shape.tail]].concat();
        if blocks.iter().any(|block| claimed.contains(block)) {
            continue;
        }
        // Instructions after the last masked one belong to the copy too, if zeros from its loads make them harmless.
        let rest = function.positions(shape.tail).skip(shape.copied as usize).take_while(|(_, op)| op.is_pure());
        let longer = rest
            .filter(|(_, op)| op.is_vector())
            .take(MAX_UNMASKED)
            .map(|(at, _)| Shape { copied: at.index + 1, ..shape.clone() });
        let verdict = longer.fold(plan_fold(analyses, shape.clone()), |verdict, longer| {
            verdict.or_else(|reason| plan_fold(analyses, longer).or(Err(reason)))
        });
        let Some(Fold { shape, plan, ending }) = log.decide(analyses, Pass::FoldTail, id, verdict) else {
            continue;
        };
        claimed.extend(blocks);
        log.grow_stack(analyses, id, plan.stack_growth(analyses));
        plan.commit(analyses, edits);
        let (mut test, repairs) = match ending {
            Ending::Remove { test, repairs } => (test, repairs),
            Ending::Skip { from, join, to } => {
                edits.redirect(from, join, to);
                continue;
            }
        };
        edits.set(function.last(shape.guard), test.pop());
        edits.insert(function.last(shape.guard), test);
        edits.set_successors(shape.guard, Some(shape.bypass[0]), Some(shape.entry[0]));
        function
            .positions(shape.tail)
            .filter(|(at, op)| shape.is_copy(*at, op))
            .for_each(|(at, _)| edits.set(at, None));
        edits.insert(shape.tail.at(shape.copied as usize), repairs);
    }
}

impl Shape {
    fn is_copy(&self, at: At, op: &Op) -> bool {
        at.block == self.tail && at.index < self.copied && op.is_vector() && !matches!(op.role(), Role::TailMask { .. })
    }
}

/// The blocks from `start` to the first that branches or that is `goal`.
fn approach(analyses: &Analyses, start: BlockId, goal: Option<BlockId>) -> Option<Vec<BlockId>> {
    let function = analyses.function;
    let onward =
        |&block: &BlockId| function[block].next.filter(|_| !function[block].ends_in_branch() && Some(block) != goal);
    let blocks: Vec<BlockId> = core::iter::successors(Some(start), onward).take(MAX_APPROACH + 1).collect();
    (blocks.len() <= MAX_APPROACH
        && !blocks.iter().any(|&block| function[block].has_barrier)
        && !blocks.iter().flat_map(|&block| &function[block].ops).any(|op| op.is_call() || op.effects.pinned))
    .then_some(blocks)
}

fn recognize(analyses: &mut Analyses, id: LoopId) -> Option<Shape> {
    let (function, cfg) = (analyses.function, analyses.cfg);
    let &[body] = analyses.loops.blocks(id) else { return None };
    if !ops(analyses, id).any(Op::is_vector) || ops(analyses, id).any(|op| op.tail_predicated) {
        return None;
    }
    let preheader = screen(analyses, id).ok()?;
    let earlier = core::iter::successors(Some(preheader), |&block| cfg.sole_predecessor(block));
    let guard = earlier.take(MAX_APPROACH).find(|&block| function[block].taken.is_some())?;
    let sides = [function[guard].next?, function[guard].taken?];
    let enters =
        sides.iter().position(|&side| cfg.sole_predecessor(side) == Some(guard) && cfg.dominates(side, preheader))?;
    let (entry, bypass) =
        (approach(analyses, sides[enters], Some(preheader))?, approach(analyses, sides[1 - enters], None)?);
    let onward = approach(analyses, function[body].successors().find(|&next| next != body)?, None)?;
    let join = *onward.last().filter(|&join| bypass.last() == Some(join))?;
    let is_mask = |op: &Op| matches!(op.role(), Role::TailMask { .. });
    let tail = function[join]
        .successors()
        .find(|&next| cfg.sole_predecessor(next) == Some(join) && function[next].ops.iter().any(is_mask))?;
    // Every way to the tail must have passed the guard just before.
    let known = |from: &BlockId| [guard, body].contains(from) || bypass.contains(from) || onward.contains(from);
    if !bypass.iter().chain(&onward).all(|&block| cfg.predecessors(block).iter().all(known)) {
        return None;
    }
    let (Condition::Ne, remainder, zero) = analyses.relation_on_edge(join, tail)? else { return None };
    let (count, mask) = analyses
        .values
        .graph
        .with_constant(remainder, Operation::And)
        .filter(|_| analyses.values.graph.as_constant(zero) == Some(0))?;
    let elements =
        [8, 16, 32].map(|bits| Elements { bits, count }).into_iter().find(|elements| elements.lanes() - 1 == mask)?;
    let masks: Vec<At> = function
        .positions(tail)
        .map(|(at, _)| at)
        .filter(|&at| counted_lanes(analyses, at) == Some((elements.bits, remainder)))
        .collect();
    let copied = function[tail].ops.iter().rposition(|op| op.guard() == Guard::Then)? + 1;
    let is_plain = function[tail].ops[..copied]
        .iter()
        .all(|op| !(op.is_call() || op.effects.pinned || op.is_vector() && op.fixed));
    (!masks.is_empty() && is_plain && !function[body].has_barrier && !function[tail].has_barrier).then_some(Shape {
        id,
        guard,
        bypass,
        entry,
        onward,
        tail,
        elements,
        masks,
        copied: copied as u32,
    })
}

fn plan_fold(analyses: &mut Analyses, shape: Shape) -> Result<Fold, Reason> {
    let (env, preheader) = (analyses.env, shape.entry[shape.entry.len() - 1]);
    let facts = analyses.facts_in(preheader);
    let count = analyses.trip_count(shape.id, &facts)?;
    check_counts(analyses, &shape, count)?;
    let offsets = compare(&mut Simulator::new(analyses, shape.elements, shape.masks.clone()), &shape, true)?;
    let ending = remove_tail(analyses, &shape, &offsets)
        .or_else(|reason| skip_tail(analyses, &shape).filter(|_| offsets.is_empty()).ok_or(reason))?;
    let mut draft = Draft::new(analyses, shape.id, preheader);
    // The body was compared as it stands, so none of its vector instructions may be found dead.
    draft.map_body(analyses, |op| {
        let mut op = Op { tail_predicated: true, ..*op };
        env.derive_reads(&mut op);
        Some(op)
    });
    let plan = predicate(analyses, draft, &facts, count, shape.elements, None, false)?;
    Ok(Fold { shape, plan, ending })
}

fn remove_tail(analyses: &mut Analyses, shape: &Shape, offsets: &[(Unit, i64)]) -> Result<Ending, Reason> {
    let (env, test) = (analyses.env, new_guard(analyses, shape).ok_or(Reason::CountUnavailable)?);
    let without_whole = compare(&mut Simulator::new(analyses, shape.elements, shape.masks.clone()), shape, false)?;
    let mut all = offsets.iter().chain(&without_whole);
    if let Some(&(unit, _)) = all.find(|offset| offsets.contains(offset) != without_whole.contains(offset)) {
        return Err(Reason::TailLeaves(env.describe(unit)));
    }
    let repair =
        |&(unit, offset): &(Unit, i64)| env.backend.compute(env, Operation::Add, unit, unit, Second::Constant(offset));
    Ok(Ending::Remove { test, repairs: offsets.iter().map(repair).collect::<Option<_>>().ok_or(Reason::TailDiffers)? })
}

/// The loop may go straight past the join and the tail if they do nothing else that matters.
fn skip_tail(analyses: &Analyses, shape: &Shape) -> Option<Ending> {
    let function = analyses.function;
    let &[.., from, join] = &shape.onward[..] else { return None };
    let to = function[join].successors().find(|&next| next != shape.tail)?;
    let rejoins = !function[shape.tail].ends_in_branch()
        && function[shape.tail].next.map(|next| function.skip_empty(next)) == Some(function.skip_empty(to));
    let mut others = [join, shape.tail]
        .into_iter()
        .flat_map(|block| function.positions(block))
        .filter(|&(at, op)| !shape.is_copy(at, op) && at != function.last(join));
    let is_idle = others.all(|(_, op)| is_dead(op, analyses.liveness.live_in(to)))
        && function[function.last(join)].writes().is_empty();
    (rejoins && is_idle && !shape.bypass.contains(&from)).then_some(Ending::Skip { from, join, to })
}

/// The guard and the loop together must make exactly one trip for each whole vector.
fn check_counts(analyses: &mut Analyses, shape: &Shape, count: TripCount) -> Result<(), Reason> {
    let (relation, a, b) = analyses.relation_on_edge(shape.guard, shape.entry[0]).ok_or(Reason::CountsDiffer)?;
    let (facts, inside) = (analyses.facts_in(shape.guard), analyses.facts_in(shape.entry[0]));
    let endless = analyses.endless(shape.id);
    let graph = &mut analyses.values.graph;
    let (enters, zero) = (graph.apply(Operation::Compare(relation), &[a, b]), graph.constant(0));
    let trips = graph.apply(Operation::Select, &[enters, count.trips, zero]);
    let expected = QuasiAffine::quotient(shape.elements.lanes().ilog2(), false);
    let claim = Claim { graph, facts: &facts, count: shape.elements.count, trips, expected, endless: endless.from };
    let agrees = claim.single_trip_exceptions().is_some_and(|exceptions| exceptions.is_empty());
    if agrees && (endless.sweeps || !inside.range(graph, count.trips).contains(0)) {
        Ok(())
    } else {
        Err(Reason::CountsDiffer)
    }
}

/// Instructions that branch when there are no elements.
fn new_guard(analyses: &mut Analyses, shape: &Shape) -> Option<Vec<Op>> {
    let (env, function) = (analyses.env, analyses.function);
    let at = function.last(shape.guard);
    let holder = (trusted(analyses, shape.entry[0]) & env.convention.general)
        .iter()
        .find(|&unit| analyses.values.before(at, unit) == shape.elements.count)?;
    let (holder, label) = (env.name(holder), &env.anywhere);
    let forward = analyses.cfg.position(shape.bypass[0]) > analyses.cfg.position(shape.guard);
    let flags_are_free = !analyses.liveness.live_out(function, shape.guard).meets(FLAGS);
    let short =
        env.assemble(forms::branch_by_zero(holder, label, true)).filter(|_| forward).map(|branch| [branch].into());
    let long = || {
        [
            env.assemble(forms::compare(holder, forms::number(0))).filter(|_| flags_are_free),
            env.assemble(forms::branch(label, Condition::Eq)),
        ]
        .into_iter()
        .collect()
    };
    // A `wls` leaves its count in LR, which only the loop's end may have read.
    let sets_needed = function[at].writes().meets(analyses.liveness.live_in(shape.bypass[0])) || function[at].fixed;
    short.or_else(long).filter(|_| !sets_needed)
}

/// Compares the old and new code for a count that leaves a remainder, with or without whole vectors before it.
/// Gives the constants by which registers fall short afterward.
fn compare(simulator: &mut Simulator, shape: &Shape, has_whole: bool) -> Result<Vec<(Unit, i64)>, Reason> {
    let (function, id, elements) = (simulator.analyses.function, shape.id, shape.elements);
    let shift = elements.lanes().ilog2().into();
    let [whole, signed] = [Operation::ShiftRightUnsigned, Operation::ShiftRightSigned]
        .map(|operation| simulator.graph().with(operation, elements.count, shift));
    let trips = if has_whole { whole } else { simulator.graph().constant(0) };
    simulator.substitutions = [(signed, trips), (whole, trips)].into();
    let first = function[shape.guard].ops.iter().rposition(|op| op.is_call()).map_or(0, |call| call + 1);
    let mut start = simulator.state_before(shape.guard.at(first));
    // The loop's earlier trips are not run, so nothing may be known of slots that they could change.
    let is_private = !function.exposes_stack_pointer(simulator.analyses.env);
    start.slots = (is_private && !ops(simulator.analyses, id).any(|op| op.touches().contains(SP))).then(Vec::new);
    let run = |simulator: &mut Simulator, state: &mut State, blocks: &[BlockId], skip: &dyn Fn(At, &Op) -> bool| {
        let steps = blocks.iter().flat_map(|&block| function.positions(block));
        steps
            .filter(|(at, op)| op.effects.flow == lathe_isa::Flow::Next && !skip(*at, op))
            .for_each(|(at, op)| simulator.step(state, at, op));
    };
    run(simulator, &mut start, &[shape.guard], &|at, _| (at.index as usize) < first);
    let mut new = start.clone();
    run(simulator, &mut new, &shape.entry, &|_, _| false);
    let body = simulator.analyses.loops[id].header;
    let varying = ops(simulator.analyses, id).map(Op::writes).collect::<Units>();
    let counts_in_lr = function[function.last(body)].writes().contains(LR);
    for unit in varying.iter().filter(|_| has_whole) {
        let carried = simulator.analyses.values.before(body.at(0), unit);
        match simulator
            .analyses
            .stride(id, carried)
            .filter(|_| !(counts_in_lr && unit == LR) && simulator.analyses.env.convention.general.contains(unit))
        {
            Some((_, step)) => {
                let travelled = simulator.graph().scale(trips, step);
                let value = simulator.graph().add(new.get(unit)[0], travelled);
                simulator.write_whole(&mut new, unit, value);
            }
            None => simulator.forget(&mut new, unit, 0),
        }
    }
    let mut old = if has_whole { new.clone() } else { start };
    let past_copy = |at: At, _: &Op| at.index >= shape.copied;
    run(simulator, &mut old, if has_whole { &shape.onward } else { &shape.bypass }, &|_, _| false);
    run(simulator, &mut old, &[shape.tail], &past_copy);
    new.tail_predicated = true;
    run(simulator, &mut new, &[body], &|_, _| false);
    new.tail_predicated = false;
    if counts_in_lr {
        simulator.forget(&mut new, LR, 1);
    }
    run(simulator, &mut new, &shape.onward, &|_, _| false);
    run(simulator, &mut new, &[shape.tail], &|at, op| past_copy(at, op) || shape.is_copy(at, op));

    // The join's test must not see the extra trip.
    let join = function.last(shape.onward[shape.onward.len() - 1]);
    let tested = simulator.analyses.values.condition(join.block).ok_or(Reason::TailDiffers)?;
    let live = simulator.analyses.liveness.through(function, shape.tail)[shape.copied as usize] - TAIL_SIZE;
    if old.first_difference(&new).is_some()
        || old.slots != new.slots
        || !old.raises_as(&new)
        || !simulator.analyses.cfg.dominates(simulator.analyses.values.graph.home(tested), shape.guard)
    {
        return Err(Reason::TailDiffers);
    }
    let (env, graph) = (simulator.analyses.env, &simulator.analyses.values.graph);
    let offset = |unit: Unit| {
        let offset =
            graph.distance(old.get(unit)[0], new.get(unit)[0]).filter(|_| env.convention.general.contains(unit));
        Ok((unit, offset.ok_or_else(|| Reason::TailLeaves(env.describe(unit)))?))
    };
    old.differing(&new, live).iter().map(offset).collect()
}
