//! Takes the masks out of a loop whose lanes past the tail may matter, by making its last trip apart.
//!
//! Every other trip has a whole vector, and runs in a plain hardware loop. The last is a copy of the body as it was,
//! so it leaves every register as the loop did.

use lathe_isa::{Role, Units, arm::unit::LR};

use super::LOOPS;
use crate::{
    analysis::{Study, facts::Facts, trips::TripCount},
    env::op,
    function::Op,
    passes::{
        bench::Bench,
        counter::{Plan, Request},
        draft::Draft,
    },
};

/// The longest body that is copied.
const MAX_OPS: usize = 64;
/// The copy is worth its bytes only if each other trip loses this many instructions and guards.
const LEAST_SAVED: usize = 3;

/// `draft` is the body for a whole vector. Gives the plan and the loop's start.
pub fn plan(study: &mut Study, mut draft: Draft, facts: &Facts, count: TripCount) -> Option<(Plan, Op)> {
    let (env, &[body]) = (study.env, study.loops.blocks(draft.id)) else { return None };
    let block = &study.function[body];
    let (branch, ops) = block.ops.split_last()?;
    let after = study.liveness.live_in(count.leave?);
    let is_plain = |op: &Op| !op.fixed && !op.inline_assembly && !matches!(op.role(), Role::LoopStart { .. });
    let is_ahead = study.cfg.position(draft.preheader) < study.cfg.position(body);
    if ops.len() > MAX_OPS
        || !ops.iter().all(is_plain)
        || block.has_barrier
        || branch.writes().meets(after)
        || !is_ahead
    {
        return None;
    }
    draft.before_last_trip = Some(ops.iter().rfold(after, |live, op| study.liveness.before(op, live)));
    let trips = study.values.graph.offset(count.trips, -1);
    let start = |study: &mut Study, bench: &mut Bench| bench.compute(study, trips, LR);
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
    let plan = request.plan(study, draft).ok()?;
    let unguarded = plan.draft.block(body).filter(|(at, op)| op.guard() != study.function[*at].guard()).count();
    (plan.draft.removed([body]) + unguarded > LEAST_SAVED).then_some((plan, op!(env, "wls lr, lr, {}", env.anywhere)?))
}
