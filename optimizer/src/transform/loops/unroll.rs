//! Writes out the few trips of a short loop, so that recompiling can fold its counters into constants and offsets.

use alloc::vec::Vec;

use lathe_isa::{Guard, Role, Units};

use crate::{
    Pass,
    analysis::{Analyses, loops::LoopId},
    function::{
        BlockId,
        edit::{Edits, Position},
    },
    machine::op::{Notes, Op},
    peephole::{
        prepare::{has_barrier, screen},
        session::Session,
    },
    unit::log::Log,
};

const MOST_TRIPS: i64 = 16;
/// The most instructions that are left of all trips, for a loop on its own and for one inside another.
const MOST_KEPT: [usize; 2] = [32, 72];
/// The share of a trip's cycles that must go.
const LEAST_GAIN: f32 = 0.2;

/// Gives the headers of the loops that have thereby lost their only inner loop.
pub fn run(session: &mut Session) -> Vec<BlockId> {
    let mut around = Vec::new();
    if session.will_recompile() {
        session.run(|analyses, edits, log| plan(analyses, edits, log, &mut around));
    }
    around
}

fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log, around: &mut Vec<BlockId>) {
    for id in analyses.loops.ids() {
        let header = analyses.loops[id].header;
        let trips = log.is_scalar_original(header).then(|| worthwhile_trips(analyses, id)).flatten();
        if let Some(trips) = trips.filter(|_| log.permit_in(analyses, Pass::Unroll, header)) {
            let block = &analyses.function[header];
            let trip = block.ops[..block.ops.len() - 1].iter().map(|op| Op { notes: Notes::default(), ..*op });
            let rest: Vec<Op> = (1..trips).flat_map(|_| trip.clone()).collect();
            let rest = edits.add_sited_block(rest, Position::After(header));
            edits.set(analyses.function.last(header), None);
            edits.set_successors(header, None, Some(rest));
            edits.set_successors(rest, None, block.next);
            let loops = analyses.loops;
            let holds_only_it = |&parent: &LoopId| {
                loops.blocks(parent).iter().all(|&it| it == header || loops.innermost(it) == Some(parent))
            };
            around.extend(loops[id].parent.filter(holds_only_it).map(|parent| loops[parent].header));
        }
    }
}

fn worthwhile_trips(analyses: &mut Analyses, id: LoopId) -> Option<i64> {
    let (env, header, preheader) = (analyses.env, analyses.loops[id].header, screen(analyses, id).ok()?);
    let block = &analyses.function[header];
    let (branch, body) = block.ops.split_last()?;
    let can_repeat = |op: &Op| {
        !(op.fixed || op.is_vector() || op.tail_predicated || op.writes().contains(env.convention.stack_pointer))
            && (op.role(), op.instruction.symbolic().is_none()) == (Role::Ordinary, true)
    };
    // The counter of a hardware loop is no longer stepped.
    let counter_readers = body.iter().map(|op| op.reads).collect::<Units>() | analyses.liveness.live_in(block.next?);
    let is_plain = analyses.loops.blocks(id).len() == 1
        && block.taken == Some(header)
        && !(branch.fixed || block.heat.is_cold || has_barrier(analyses, id))
        && !branch.writes().meets(counter_readers)
        && body.iter().all(can_repeat);
    let facts = is_plain.then(|| analyses.facts_in(preheader))?;
    let count = analyses.trip_count(id, &facts).ok()?;
    let trips = analyses.values.graph.as_constant(count.trips).filter(|trips| (2..=MOST_TRIPS).contains(trips))?;
    let kept = unfolded(analyses, id, header, body);
    let cycles = |ops: &[Op]| env.cost_of(ops).0;
    // A hardware loop would shed the test and the branch too, and write-back the steps.
    let otherwise = match env.backend.hardware_loops(env) {
        Some(_) if branch.role() != Role::Ordinary => cycles(&block.ops),
        Some(_) => cycles(body) - 1.0 - body.iter().filter(|op| is_step(op)).count().saturating_sub(1) as f32,
        None => cycles(&block.ops),
    };
    let fits = kept.len() * trips as usize <= MOST_KEPT[usize::from(analyses.loops[id].parent.is_some())];
    (fits && cycles(&kept) <= (1.0 - LEAST_GAIN) * otherwise).then_some(trips)
}

/// Whether an instruction changes one register by a constant.
fn is_step(op: &Op) -> bool {
    op.is_pure() && op.guard() == Guard::Always && op.reads.len() == 1 && op.writes().meets(op.reads)
}

/// The instructions of a trip that are neither constant nor a step of an induction, once its number is known.
fn unfolded(analyses: &mut Analyses, id: LoopId, header: BlockId, body: &[Op]) -> Vec<Op> {
    let (general, flags) = (analyses.env.convention.general, analyses.env.convention.flags);
    let (mut known, mut inductions) = (Units::NONE, Units::NONE);
    for unit in (body.iter().map(|op| op.reads).collect::<Units>() & general).iter() {
        let value = analyses.values.before(header.at(0), unit);
        let first = analyses.stride(id, value).map(|(first, _)| first);
        inductions |= first.map_or(Units::NONE, |_| unit.into());
        known |= first.and_then(|first| analyses.values.graph.as_constant(first)).map_or(Units::NONE, |_| unit.into());
    }
    let stays = |op: &&Op| {
        let is_constant = op.is_pure() && (op.reads - known).is_empty();
        known = if is_constant { known | op.writes() } else { known - op.writes() };
        let only_counts = (op.reads - inductions).is_empty() && (is_step(op) || (op.writes() - flags).is_empty());
        !(is_constant || op.is_pure() && only_counts)
    };
    body.iter().filter(stays).copied().collect()
}
