//! Takes the masks out of a loop whose lanes past the tail may matter, by making its last trip apart.
//!
//! Every other trip has a whole vector, and runs in a plain hardware loop. The last is a copy of the body as it was,
//! so it leaves every register as the loop did.

use lathe_isa::{Role, Units, arm::unit::LR};

use super::LOOPS;
use super::forms;
use crate::{
    analysis::{Analyses, facts::Facts, trips::TripCount},
    machine::op::Op,
    peephole::{
        counter::{Conversion, Request},
        draft::Draft,
        materializer::Materializer,
    },
};

/// The longest body that is copied.
const MAX_OPS: usize = 64;
/// The copy is worth its bytes only if each other trip loses this many instructions and guards.
const LEAST_SAVED: usize = 3;

/// `draft` is the body for a whole vector. Gives the plan and the loop's start.
pub fn plan(analyses: &mut Analyses, mut draft: Draft, facts: &Facts, count: TripCount) -> Option<(Conversion, Op)> {
    let (env, &[body]) = (analyses.env, analyses.loops.blocks(draft.id)) else { return None };
    let block = &analyses.function[body];
    let (branch, ops) = block.ops.split_last()?;
    let after = analyses.liveness.live_in(count.leave?);
    let is_plain = |op: &Op| !op.fixed && !op.inline_assembly && !matches!(op.role(), Role::LoopStart { .. });
    let is_ahead = analyses.cfg.position(draft.preheader) < analyses.cfg.position(body);
    if ops.len() > MAX_OPS
        || !ops.iter().all(is_plain)
        || block.has_barrier
        || branch.writes().meets(after)
        || !is_ahead
    {
        return None;
    }
    draft.before_last_trip = Some(ops.iter().rfold(after, |live, op| analyses.liveness.before(op, live)));
    let trips = analyses.values.graph.offset(count.trips, -1);
    let start = |analyses: &mut Analyses, materializer: &mut Materializer| materializer.compute(analyses, trips, LR);
    let request = Request {
        hardware: &LOOPS,
        facts,
        count: TripCount { trips, ..count },
        start: &start,
        end: &|form| env.backend.loop_end(env, form),
        on_early_exit: None,
        carried: Units::NONE,
        same_trips: true,
    };
    let plan = request.plan(analyses, draft).ok()?;
    let unguarded = plan.draft.block(body).filter(|(at, op)| op.guard() != analyses.function[*at].guard()).count();
    (plan.draft.removed([body]) + unguarded > LEAST_SAVED)
        .then_some((plan, env.assemble(forms::start_or_skip_loop(env.name(LR), env.anywhere, None))?))
}
