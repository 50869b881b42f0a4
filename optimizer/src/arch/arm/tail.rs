//! Turns a loop that masks its own tail into `dlstp` and `letp`.
//!
//! Two things are proved. The loop makes as many trips as `dlstp` would for its element count, so only the last trip
//! is partial. And on that trip, along every path, the new body does what the old one does.

use alloc::{vec, vec::Vec};

use lathe_isa::{
    Condition, Guard, Lanes, Operand, Operation, Role, Units, Value,
    arm::unit::{FLAGS, LR, P0, TAIL_SIZE},
};

use super::forms;
use super::{
    LOOPS,
    lanes::{Simulator, State, selection},
    last_trip,
    masks::counted_lanes,
};
use crate::{
    Pass, Reason,
    analysis::{
        Analyses,
        facts::Facts,
        graph::Node,
        loops::LoopId,
        quasi_affine::{Claim, QuasiAffine},
        trips::TripCount,
    },
    function::{At, BlockId, Leave, edit::Edits},
    machine::{backend::EndForm, op::Op},
    peephole::{
        counter::{Conversion, Request},
        draft::Draft,
        materializer::Materializer,
        prepare::{ops, screen},
    },
    unit::log::Log,
};

const MAX_PATHS: usize = 32;
const SIGN: i128 = 1 << 31;

/// How a loop counts elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Elements {
    pub bits: u8,
    pub count: Value,
}

impl Elements {
    pub fn lanes(self) -> i64 {
        128 / i64::from(self.bits)
    }
}

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    for id in analyses.loops.ids().filter(|&id| analyses.loops[id].height == 0) {
        let masks_lanes = |op: &Op| matches!(op.role(), Role::TailMask { .. } | Role::CompareLanes);
        let mut whole_vectors = None;
        let verdict = match ops(analyses, id).any(|op| op.tail_predicated) {
            true => Err(Reason::AlreadyTailPredicated),
            false if ops(analyses, id).any(masks_lanes) => plan_loop(analyses, id, &mut whole_vectors),
            false => continue,
        };
        if let Some(plan) =
            verdict.transpose().and_then(|verdict| log.decide(analyses, Pass::TailPredication, id, verdict))
        {
            log.grow_stack(analyses, id, plan.stack_growth(analyses));
            plan.commit(analyses, edits);
        } else if let Some((plan, start)) =
            whole_vectors.and_then(|plan| log.decide(analyses, Pass::Predicates, id, Ok(plan)))
        {
            log.grow_stack(analyses, id, plan.stack_growth(analyses));
            plan.commit_before_last_trip(analyses, start, edits);
        }
    }
}

/// Gives `None` for a loop that has no tail mask. Where only the lanes past the tail stand in the way, it leaves a
/// plan for the other trips in `whole_vectors`.
fn plan_loop(
    analyses: &mut Analyses,
    id: LoopId,
    whole_vectors: &mut Option<(Conversion, Op)>,
) -> Result<Option<Conversion>, Reason> {
    let preheader = screen(analyses, id)?;
    let facts = analyses.facts_in(preheader);
    analyses.evaluate_loop(id);
    let Some((elements, masks)) = find_masks(analyses, id, &facts)? else { return Ok(None) };
    let count = analyses.trip_count(id, &facts)?;
    if analyses.loops[id].latches != [count.exit] {
        return Err(Reason::Layout);
    }
    let expected = QuasiAffine::quotient(elements.lanes().ilog2(), true);
    let endless = analyses.endless(id).from;
    let claim = Claim {
        graph: &analyses.values.graph,
        facts: &facts,
        count: elements.count,
        trips: count.trips,
        expected,
        endless,
    };
    let mut exceptions = claim.single_trip_exceptions().ok_or(Reason::CountsDiffer)?;
    // With no elements `dlstp` makes one empty trip too. A negative count gives one full trip, and is clamped.
    exceptions.retain(|&range| range != (0, 0));
    let most = facts.range(&analyses.values.graph, elements.count).bounds(false).1;
    let clamp_from = match exceptions[..] {
        [] => None,
        // The counts just below those walk through all of memory, if the lanes are wide.
        [(low, high)] if low >= SIGN && high == 2 * SIGN - 1 => {
            Some(if (SIGN / i128::from(elements.lanes())) as u128 >= endless { SIGN } else { low })
        }
        // Rounding a signed count up overflows for the greatest, and the compiler's loop then makes one trip.
        [(low, high)] if low > SIGN - 256 && (high, high) == (SIGN - 1, most) => Some(low),
        _ => return Err(Reason::CountsDiffer),
    };
    let mut draft = Draft::new(analyses, id, preheader);
    let mut simulator = Simulator::new(analyses, elements, masks);
    if let Err(reason) = compare_bodies(&mut simulator, &mut draft, count) {
        if matches!(reason, Reason::LanesLive(_) | Reason::LanesUsed(_)) {
            *whole_vectors = last_trip::plan(analyses, draft, &facts, count);
        }
        return Err(reason);
    }
    let plan = predicate(analyses, draft.clone(), &facts, count, elements, clamp_from, true)?;
    // Something after the loop may read the mask's bits, and keep all that makes them in the loop.
    let makes_mask =
        |plan: &Conversion| plan.draft.body(analyses).any(|(_, op)| matches!(op.role(), Role::TailMask { .. }));
    let copied = plan.draft.body(analyses).map(|(_, op)| op).find(|op| op.reads == P0.into() && !op.is_vector());
    if let Some(unit) = copied.and_then(|op| op.writes().iter().next()).filter(|_| makes_mask(&plan)) {
        let length = |analyses: &Analyses, plan: &Conversion| plan.draft.body(analyses).count();
        *whole_vectors = last_trip::plan(analyses, draft, &facts, count)
            .filter(|it| length(analyses, &it.0) + 1 < length(analyses, &plan));
        if whole_vectors.is_some() {
            return Err(Reason::LanesLive(analyses.env.describe(unit)));
        }
    }
    Ok(Some(plan))
}

/// Plans `dlstp` and `letp` around a body that is fit for them.
pub fn predicate(
    analyses: &mut Analyses,
    draft: Draft,
    facts: &Facts,
    count: TripCount,
    elements: Elements,
    clamp_from: Option<i128>,
    same_trips: bool,
) -> Result<Conversion, Reason> {
    let env = analyses.env;
    let start = |analyses: &mut Analyses, materializer: &mut Materializer| {
        let mut source = materializer.fetch(analyses, elements.count, Some(LR))?;
        if let Some(low) = clamp_from {
            // Stepping down and up again leaves "less" exactly for the counts from `low` on.
            let gap = (low - SIGN) as i64;
            let [down, up] =
                if gap < 0 { [Operation::Add, Operation::Subtract] } else { [Operation::Subtract, Operation::Add] };
            let (counter, distance) = (env.name(LR), forms::number(gap.abs()));
            if gap != 0 {
                materializer.push(env.assemble(forms::compute(counter, env.name(source), &distance, down))?);
                source = LR;
            }
            materializer.push(
                env.assemble(forms::compute_with_flags(counter, env.name(source), distance, up))
                    .filter(|_| (FLAGS - materializer.free).is_empty())?,
            );
            materializer.push(env.assemble(forms::copy_if(counter, forms::number(elements.lanes()), Condition::Lt))?);
            source = LR;
        }
        materializer.push(env.assemble(forms::start_loop(env.name(source), Some(elements.bits)))?);
        Some(())
    };
    let end = |form| env.assemble(forms::end_loop(env.anywhere, true)).filter(|_| form == EndForm::Stay);
    let carried = carried(analyses, &draft);
    let on_early_exit = Some(env.assemble(forms::clear_tail()).ok_or(Reason::Unsupported)?);
    Request { hardware: &LOOPS, facts, count, start: &start, end: &end, on_early_exit, carried, same_trips }
        .plan(analyses, draft)
}

/// A vector that is live after the loop keeps its tail from the trip before, unless a load has cleared it.
fn carried(analyses: &Analyses, draft: &Draft) -> Units {
    let on_every_trip = |at: At| analyses.loops.on_every_trip(analyses.cfg, draft.id, at.block);
    let loads =
        draft.body(analyses).filter(|(at, op)| matches!(op.effects.lanes, Lanes::Load { .. }) && on_every_trip(*at));
    (draft.live_after(analyses) & analyses.env.convention.vector) - loads.map(|(_, op)| op.writes()).collect::<Units>()
}

/// Whether a loop has a tail mask whose count falls by a vector on each trip.
pub fn counts_elements(analyses: &mut Analyses, id: LoopId, preheader: BlockId) -> bool {
    let facts = analyses.facts_in(preheader);
    analyses.evaluate_loop(id);
    matches!(find_masks(analyses, id, &facts), Ok(Some(_)))
}

fn find_masks(analyses: &mut Analyses, id: LoopId, facts: &Facts) -> Result<Option<(Elements, Vec<At>)>, Reason> {
    let function = analyses.function;
    let (mut found, mut masks, mut refusal) = (None, Vec::new(), None);
    for (at, op) in analyses.loops.blocks(id).iter().flat_map(|&block| function.positions(block)) {
        let Some((bits, remaining)) = counted_lanes(analyses, at).or_else(|| compared_indices(analyses, id, at, facts))
        else {
            continue;
        };
        let falling = analyses.stride(id, remaining).map(|(count, step)| (Elements { bits, count }, step));
        match falling.filter(|&(elements, step)| step == -elements.lanes()) {
            Some((elements, _)) if *found.get_or_insert(elements) == elements => masks.push(at),
            Some(_) => return Err(Reason::MasksDiffer),
            None => _ = refusal.get_or_insert(Reason::MaskStep(analyses.env.text(op))),
        }
    }
    match (found, refusal) {
        (None, Some(reason)) => Err(reason),
        _ => Ok(found.map(|elements| (elements, masks))),
    }
}

/// The lane size and count of the `vctp` that would give the same mask as comparing lane indices with a limit.
fn compared_indices(analyses: &mut Analyses, id: LoopId, at: At, facts: &Facts) -> Option<(u8, Value)> {
    let (env, op) = (analyses.env, &analyses.function[at]);
    let (Role::CompareLanes, Lanes::Each { bits, float: false, .. }) = (op.role(), op.effects.lanes) else {
        return None;
    };
    let [Operand::Immediate(condition), Operand::Register(a, _), Operand::Register(b, _)] =
        env.isa.operands(op.instruction)[..]
    else {
        return None;
    };
    let (indices, limit, signed) = match Condition::ALL.get(condition as usize)? {
        Condition::Hi => (b, a, false),
        Condition::Gt => (b, a, true),
        Condition::Lt => (a, b, true),
        _ => return None,
    };
    let mut made_from = |register: lathe_isa::Register, role: Role| {
        let first = analyses.values.input(at, register.first);
        let Node::Opaque(maker, _) = analyses.values.graph[first] else { return None };
        let op = &analyses.function[maker];
        let is_whole = register.units().iter().all(|unit| {
            op.writes().contains(unit) && analyses.values.input(at, unit) == analyses.values.output(maker, unit)
        });
        let step = env
            .isa
            .operands(op.instruction)
            .into_iter()
            .all(|operand| !matches!(operand, Operand::Immediate(step) if step != 1));
        let (source, _) = env
            .registers(op)
            .nth(1)
            .filter(|_| op.role() == role && op.guard() == Guard::Always && !op.tail_predicated && is_whole && step)?;
        Some(analyses.values.input(maker, source.first))
    };
    let first = made_from(indices, Role::Indices { bits }).filter(|_| indices.count == 4)?;
    let limit =
        if limit.count == 4 { made_from(limit, Role::Splat { bits })? } else { analyses.values.input(at, limit.first) };
    // No index may wrap in its lane, or pass the limit before the last trip.
    let (start, _) = analyses.stride(id, first)?;
    let start = i128::from(analyses.values.graph.as_constant(start)?);
    let (least, most) = facts.range(&analyses.values.graph, limit).bounds(false);
    let fits =
        start >= 0 && start % i128::from(128 / bits) == 0 && least >= start && most < 1 << (bits - u8::from(signed));
    (fits && analyses.is_invariant(id, limit)).then(|| (bits, analyses.values.graph.subtract(limit, first)))
}

/// Drops the predicates that the hardware will supply, and checks what is left against the old body.
fn compare_bodies(simulator: &mut Simulator, draft: &mut Draft, count: TripCount) -> Result<(), Reason> {
    let (env, function, id) = (simulator.analyses.env, simulator.analyses.function, draft.id);
    let paths = paths(simulator.analyses, id, count.exit)?;
    let start = simulator.state_before(simulator.analyses.loops[id].header.at(0));
    let mut masked_by_tail_alone: Vec<(At, bool)> = Vec::new();
    let mut before: Vec<State> = Vec::new();
    for (blocks, _) in &paths {
        let mut state = start.clone();
        for (at, op) in blocks
            .iter()
            .flat_map(|&block| function.positions(block))
            .filter(|(at, _)| *at != function.last(count.exit))
        {
            let is_alone = state.get(P0)[0] == simulator.ones;
            match masked_by_tail_alone.binary_search_by_key(&(at.block, at.index), |(at, _)| (at.block, at.index)) {
                Ok(index) => masked_by_tail_alone[index].1 &= is_alone,
                Err(index) => masked_by_tail_alone.insert(index, (at, is_alone)),
            }
            simulator.step(&mut state, at, op);
        }
        before.push(state);
    }
    for (at, alone) in masked_by_tail_alone.into_iter().filter(|&(at, _)| !function[at].fixed) {
        let op = &function[at];
        match (op.guard(), alone, selection(env, op)) {
            (Guard::Then, false, _) if simulator.masks.contains(&at) => draft.set(at, None),
            (Guard::Then, true, _) => draft.set(at, env.with_guard(op, Guard::Always).or(Some(*op))),
            // Where the tail mask alone chooses, every lane that is left takes the first operand.
            (Guard::Always, true, Some([to, first, _])) if to == first => draft.set(at, None),
            (Guard::Always, true, Some([to, first, _])) => {
                draft.set(at, env.assemble(forms::transfer(env.name(to), env.name(first))).or(Some(*op)));
            }
            _ => {}
        }
    }
    let mut pruned = draft.clone();
    pruned.set(function.last(count.exit), None);
    pruned.prune(simulator.analyses, Units::NONE, carried(simulator.analyses, draft));
    // What the new loop does not keep up to date may differ when the last trip starts.
    let mut start = start;
    let stale = ops(simulator.analyses, id).map(Op::writes).collect::<Units>() - pruned.needs(simulator.analyses);
    stale.iter().for_each(|unit| simulator.forget(&mut start, unit, 0));
    start.tail_predicated = true;
    for ((blocks, exit), before) in paths.iter().zip(before) {
        let mut state = start.clone();
        blocks.iter().flat_map(|&block| pruned.block(block)).for_each(|(at, op)| simulator.step(&mut state, at, op));
        if let Some(at) = before.first_difference(&state) {
            return Err(Reason::LanesUsed(env.text(&function[at])));
        }
        let live = simulator.analyses.liveness.live_in(*exit) - TAIL_SIZE;
        if let Some(unit) = before.differing(&state, live).iter().next() {
            return Err(Reason::LanesLive(env.describe(unit)));
        }
    }
    Ok(())
}

/// Every way through one trip that leaves the loop, and the block that it leaves to.
fn paths(analyses: &Analyses, id: LoopId, latch: BlockId) -> Result<Vec<(Vec<BlockId>, BlockId)>, Reason> {
    let (mut paths, mut work) = (Vec::new(), vec![vec![analyses.loops[id].header]]);
    while let Some(path) = work.pop() {
        let last = path[path.len() - 1];
        if analyses.function[last].leave != Leave::Never {
            return Err(Reason::Exact(analyses.env.text(&analyses.function[analyses.function.last(last)])));
        }
        for next in analyses.function[last].successors() {
            if !analyses.loops.contains(id, next) {
                paths.push((path.clone(), next));
            } else if last != latch {
                work.push([&path[..], &[next]].concat());
            }
        }
        if paths.len() + work.len() > MAX_PATHS {
            return Err(Reason::TooManyPaths);
        }
    }
    Ok(paths)
}
