//! Turns counted loops into hardware loops, innermost first.

use lathe_isa::Role;

use super::{
    bench::Bench,
    counter::{Plan, Request},
    draft::Draft,
    prepare::{ops, screen},
};
use crate::{
    Pass, Reason,
    analysis::{Study, loops::LoopId},
    function::edit::Edits,
    session::{Log, Session},
    target::EndForm,
};

pub fn run(session: &mut Session) {
    session.run(plan_all);
}

fn plan_all(study: &mut Study, edits: &mut Edits, log: &mut Log) {
    // A loop whose inner loop is rewritten here has lost the counter.
    let mut taken = hashbrown::HashSet::new();
    for id in study.loops.ids() {
        let planned = if taken.contains(&id) { Err(Reason::InnerLoopCounts) } else { plan(study, id) };
        let holds_counter = matches!(planned, Err(Reason::InnerLoopCounts | Reason::AlreadyHardware));
        let plan = log.decide(study, Pass::HardwareLoops, id, planned);
        taken.extend(study.loops[id].parent.filter(|_| holds_counter || plan.is_some()));
        if let Some(plan) = plan {
            log.grow_stack(study, id, plan.stack_growth(study));
            plan.commit(study, edits);
        }
    }
}

fn plan(study: &mut Study, id: LoopId) -> Result<Plan, Reason> {
    let env = study.env;
    let preheader = screen(study, id)?;
    let hardware = env.backend.hardware_loops(env).ok_or(Reason::Unsupported)?;
    if ops(study, id).any(|op| matches!(op.role(), Role::LoopEnd { .. })) {
        return Err(Reason::AlreadyHardware);
    }
    if ops(study, id).any(|op| matches!(op.role(), Role::LoopStart { .. }) || op.tail_predicated) {
        return Err(Reason::CounterBusy(env.describe(hardware.counter)));
    }
    let facts = study.facts_in(preheader);
    let mut draft = Draft::new(study, id, preheader);
    let (count, earlier) = match study.trip_count(id, &facts) {
        Ok(count) => (count, None),
        Err(reason) => {
            let [earlier, count] =
                study.alternating_exits(id, &facts).filter(|_| hardware.backward_reach.is_none()).ok_or(reason)?;
            let (at, is_taken) =
                (study.function.last(earlier.exit), study.function[earlier.exit].taken == Some(earlier.stay));
            let form = earlier.leave.map_or(EndForm::Return, |_| if is_taken { EndForm::Stay } else { EndForm::Leave });
            draft.set(at, None);
            let end = env
                .backend
                .loop_end(env, form)
                .filter(|_| !study.function[at].fixed && study.function[at].writes().is_empty());
            (count, Some((at, end.ok_or(Reason::Layout)?)))
        }
    };
    let may_be_zero = facts.range(&study.values.graph, count.trips).contains(0);
    if hardware.zero_is_one && may_be_zero && !study.endless(id).sweeps {
        return Err(Reason::MayBeZero);
    }
    let start = |study: &mut Study, bench: &mut Bench| {
        let preferred = Some(hardware.counter).filter(|&counter| env.convention.general.contains(counter));
        // Where only a multiple of a small count is left in a register, a mask shows the way to it.
        let (_, most) = facts.range(&study.values.graph, count.trips).bounds(false);
        let mut widths = (env.word_bits - 3..=env.word_bits).rev().filter(|&bits| most < 1 << bits);
        let source = widths.find_map(|bits| {
            let trips = study.values.graph.extend(count.trips, bits, false);
            bench.fetch(study, trips, preferred)
        })?;
        bench.push(env.backend.loop_start(env, source)?);
        Some(())
    };
    let end = |form| env.backend.loop_end(env, form);
    let request = Request {
        hardware,
        facts: &facts,
        count,
        start: &start,
        end: &end,
        on_early_exit: None,
        carried: Default::default(),
        same_trips: true,
    };
    let mut plan = request.plan(study, draft)?;
    earlier.into_iter().for_each(|(at, end)| plan.draft.set(at, Some(end)));
    if plan.gain >= 0 && plan.shortens_loop(study) { Ok(plan) } else { Err(Reason::Unprofitable) }
}
