//! Turns a loop that masks its own tail into `dlstp` and `letp`.
//!
//! Two things are proved. The loop makes as many trips as `dlstp` would for its element count, so only the last trip
//! is partial. And on that trip, along every path, the new body does what the old one does.

use alloc::{vec, vec::Vec};

use lathe_isa::{
    Condition, Guard, Lanes, Operand, Role, Units, Value,
    arm::unit::{FLAGS, LR, P0, TAIL_SIZE},
};

use super::{
    LOOPS,
    lanes::{Simulator, State, selection},
    last_trip,
    masks::counted_lanes,
};
use crate::{
    Pass, Reason,
    analysis::{
        Study,
        facts::Facts,
        graph::Node,
        loops::LoopId,
        staircase::{Claim, Staircase},
        trips::TripCount,
    },
    env::op,
    function::{At, BlockId, Leave, Op, edit::Edits},
    passes::{
        bench::Bench,
        counter::{Plan, Request},
        draft::Draft,
        prepare::{ops, screen},
    },
    session::Log,
    target::EndForm,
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

pub fn plan(study: &mut Study, edits: &mut Edits, log: &mut Log) {
    for id in study.loops.ids().filter(|&id| study.loops[id].height == 0) {
        let masks_lanes = |op: &Op| matches!(op.role(), Role::TailMask { .. } | Role::CompareLanes);
        let mut whole_vectors = None;
        let verdict = match ops(study, id).any(|op| op.tail_predicated) {
            true => Err(Reason::AlreadyTailPredicated),
            false if ops(study, id).any(masks_lanes) => plan_loop(study, id, &mut whole_vectors),
            false => continue,
        };
        if let Some(plan) =
            verdict.transpose().and_then(|verdict| log.decide(study, Pass::TailPredication, id, verdict))
        {
            log.grow_stack(study, id, plan.stack_growth(study));
            plan.commit(study, edits);
        } else if let Some((plan, start)) =
            whole_vectors.and_then(|plan| log.decide(study, Pass::Predicates, id, Ok(plan)))
        {
            log.grow_stack(study, id, plan.stack_growth(study));
            plan.commit_before_last_trip(study, start, edits);
        }
    }
}

/// Gives `None` for a loop that has no tail mask. Where only the lanes past the tail stand in the way, it leaves a
/// plan for the other trips in `whole_vectors`.
fn plan_loop(study: &mut Study, id: LoopId, whole_vectors: &mut Option<(Plan, Op)>) -> Result<Option<Plan>, Reason> {
    let preheader = screen(study, id)?;
    let facts = study.facts_in(preheader);
    study.evaluate_loop(id);
    let Some((elements, masks)) = find_masks(study, id, &facts)? else { return Ok(None) };
    let count = study.trip_count(id, &facts)?;
    if study.loops[id].latches != [count.exit] {
        return Err(Reason::Layout);
    }
    let expected = Staircase::quotient(elements.lanes().ilog2(), true);
    let endless = study.endless(id).from;
    let claim = Claim {
        graph: &study.values.graph,
        facts: &facts,
        count: elements.count,
        trips: count.trips,
        expected,
        endless,
    };
    let mut exceptions = claim.single_trip_exceptions().ok_or(Reason::CountsDiffer)?;
    // With no elements `dlstp` makes one empty trip too. A negative count gives one full trip, and is clamped.
    exceptions.retain(|&range| range != (0, 0));
    let most = facts.range(&study.values.graph, elements.count).bounds(false).1;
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
    let mut draft = Draft::new(study, id, preheader);
    let mut simulator = Simulator::new(study, elements, masks);
    if let Err(reason) = compare_bodies(&mut simulator, &mut draft, count) {
        if matches!(reason, Reason::LanesLive(_) | Reason::LanesUsed(_)) {
            *whole_vectors = last_trip::plan(study, draft, &facts, count);
        }
        return Err(reason);
    }
    let plan = predicate(study, draft.clone(), &facts, count, elements, clamp_from, true)?;
    // Something after the loop may read the mask's bits, and keep all that makes them in the loop.
    let makes_mask = |plan: &Plan| plan.draft.body(study).any(|(_, op)| matches!(op.role(), Role::TailMask { .. }));
    let copied = plan.draft.body(study).map(|(_, op)| op).find(|op| op.reads == P0.into() && !op.is_vector());
    if let Some(unit) = copied.and_then(|op| op.writes().iter().next()).filter(|_| makes_mask(&plan)) {
        let length = |study: &Study, plan: &Plan| plan.draft.body(study).count();
        *whole_vectors =
            last_trip::plan(study, draft, &facts, count).filter(|it| length(study, &it.0) + 1 < length(study, &plan));
        if whole_vectors.is_some() {
            return Err(Reason::LanesLive(study.env.describe(unit)));
        }
    }
    Ok(Some(plan))
}

/// Plans `dlstp` and `letp` around a body that is fit for them.
pub fn predicate(
    study: &mut Study,
    draft: Draft,
    facts: &Facts,
    count: TripCount,
    elements: Elements,
    clamp_from: Option<i128>,
    same_trips: bool,
) -> Result<Plan, Reason> {
    let env = study.env;
    let start = |study: &mut Study, bench: &mut Bench| {
        let mut source = bench.fetch(study, elements.count, Some(LR))?;
        if let Some(low) = clamp_from {
            // Stepping down and up again leaves "less" exactly for the counts from `low` on.
            let gap = (low - SIGN) as i64;
            let [down, up] = if gap < 0 { ["add", "sub"] } else { ["sub", "add"] };
            let gap = gap.abs();
            if gap != 0 {
                bench.push(op!(env, "{down} lr, {}, #{gap}", env.name(source))?);
                source = LR;
            }
            bench.push(op!(env, "{up}s lr, {}, #{gap}", env.name(source)).filter(|_| (FLAGS - bench.free).is_empty())?);
            bench.push(op!(env, "movlt lr, #{}", elements.lanes())?);
            source = LR;
        }
        bench.push(op!(env, "dlstp.{} lr, {}", elements.bits, env.name(source))?);
        Some(())
    };
    let end = |form| op!(env, "letp lr, {}", env.anywhere).filter(|_| form == EndForm::Stay);
    let carried = carried(study, &draft);
    let on_early_exit = Some(op!(env, "lctp").ok_or(Reason::Unsupported)?);
    Request { hardware: &LOOPS, facts, count, start: &start, end: &end, on_early_exit, carried, same_trips }
        .plan(study, draft)
}

/// A vector that is live after the loop keeps its tail from the trip before, unless a load has cleared it.
fn carried(study: &Study, draft: &Draft) -> Units {
    let on_every_trip = |at: At| study.loops.on_every_trip(study.cfg, draft.id, at.block);
    let loads =
        draft.body(study).filter(|(at, op)| matches!(op.effects.lanes, Lanes::Load { .. }) && on_every_trip(*at));
    (draft.live_after(study) & study.env.convention.vector) - loads.map(|(_, op)| op.writes()).collect::<Units>()
}

/// Whether a loop has a tail mask whose count falls by a vector on each trip.
pub fn counts_elements(study: &mut Study, id: LoopId, preheader: BlockId) -> bool {
    let facts = study.facts_in(preheader);
    study.evaluate_loop(id);
    matches!(find_masks(study, id, &facts), Ok(Some(_)))
}

fn find_masks(study: &mut Study, id: LoopId, facts: &Facts) -> Result<Option<(Elements, Vec<At>)>, Reason> {
    let function = study.function;
    let (mut found, mut masks, mut refusal) = (None, Vec::new(), None);
    for (at, op) in study.loops.blocks(id).iter().flat_map(|&block| function.positions(block)) {
        let Some((bits, remaining)) = counted_lanes(study, at).or_else(|| compared_indices(study, id, at, facts))
        else {
            continue;
        };
        let falling = study.stride(id, remaining).map(|(count, step)| (Elements { bits, count }, step));
        match falling.filter(|&(elements, step)| step == -elements.lanes()) {
            Some((elements, _)) if *found.get_or_insert(elements) == elements => masks.push(at),
            Some(_) => return Err(Reason::MasksDiffer),
            None => _ = refusal.get_or_insert(Reason::MaskStep(study.env.text(op))),
        }
    }
    match (found, refusal) {
        (None, Some(reason)) => Err(reason),
        _ => Ok(found.map(|elements| (elements, masks))),
    }
}

/// The lane size and count of the `vctp` that would give the same mask as comparing lane indices with a limit.
fn compared_indices(study: &mut Study, id: LoopId, at: At, facts: &Facts) -> Option<(u8, Value)> {
    let (env, op) = (study.env, &study.function[at]);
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
    let mut made_from =
        |register: lathe_isa::Register, role: Role| {
            let first = study.values.input(at, register.first);
            let Node::Opaque(maker, _) = study.values.graph[first] else { return None };
            let op = &study.function[maker];
            let is_whole = register.units().iter().all(|unit| {
                op.writes().contains(unit) && study.values.input(at, unit) == study.values.output(maker, unit)
            });
            let step = env
                .isa
                .operands(op.instruction)
                .into_iter()
                .all(|operand| !matches!(operand, Operand::Immediate(step) if step != 1));
            let (source, _) = env.registers(op).nth(1).filter(|_| {
                op.role() == role && op.guard() == Guard::Always && !op.tail_predicated && is_whole && step
            })?;
            Some(study.values.input(maker, source.first))
        };
    let first = made_from(indices, Role::Indices { bits }).filter(|_| indices.count == 4)?;
    let limit =
        if limit.count == 4 { made_from(limit, Role::Splat { bits })? } else { study.values.input(at, limit.first) };
    // No index may wrap in its lane, or pass the limit before the last trip.
    let (start, _) = study.stride(id, first)?;
    let start = i128::from(study.values.graph.as_constant(start)?);
    let (least, most) = facts.range(&study.values.graph, limit).bounds(false);
    let fits =
        start >= 0 && start % i128::from(128 / bits) == 0 && least >= start && most < 1 << (bits - u8::from(signed));
    (fits && study.is_invariant(id, limit)).then(|| (bits, study.values.graph.subtract(limit, first)))
}

/// Drops the predicates that the hardware will supply, and checks what is left against the old body.
fn compare_bodies(simulator: &mut Simulator, draft: &mut Draft, count: TripCount) -> Result<(), Reason> {
    let (env, function, id) = (simulator.study.env, simulator.study.function, draft.id);
    let paths = paths(simulator.study, id, count.exit)?;
    let start = simulator.state_before(simulator.study.loops[id].header.at(0));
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
                draft.set(at, op!(env, "vmov {}, {}", env.name(to), env.name(first)).or(Some(*op)));
            }
            _ => {}
        }
    }
    let mut pruned = draft.clone();
    pruned.set(function.last(count.exit), None);
    pruned.prune(simulator.study, Units::NONE, carried(simulator.study, draft));
    // What the new loop does not keep up to date may differ when the last trip starts.
    let mut start = start;
    let stale = ops(simulator.study, id).map(Op::writes).collect::<Units>() - pruned.needs(simulator.study);
    stale.iter().for_each(|unit| simulator.forget(&mut start, unit, 0));
    start.tail_predicated = true;
    for ((blocks, exit), before) in paths.iter().zip(before) {
        let mut state = start.clone();
        blocks.iter().flat_map(|&block| pruned.block(block)).for_each(|(at, op)| simulator.step(&mut state, at, op));
        if let Some(at) = before.first_difference(&state) {
            return Err(Reason::LanesUsed(env.text(&function[at])));
        }
        let live = simulator.study.liveness.live_in(*exit) - TAIL_SIZE;
        if let Some(unit) = before.differing(&state, live).iter().next() {
            return Err(Reason::LanesLive(env.describe(unit)));
        }
    }
    Ok(())
}

/// Every way through one trip that leaves the loop, and the block that it leaves to.
fn paths(study: &Study, id: LoopId, latch: BlockId) -> Result<Vec<(Vec<BlockId>, BlockId)>, Reason> {
    let (mut paths, mut work) = (Vec::new(), vec![vec![study.loops[id].header]]);
    while let Some(path) = work.pop() {
        let last = path[path.len() - 1];
        if study.function[last].leave != Leave::Never {
            return Err(Reason::Exact(study.env.text(&study.function[study.function.last(last)])));
        }
        for next in study.function[last].successors() {
            if !study.loops.contains(id, next) {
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
