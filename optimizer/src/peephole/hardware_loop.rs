//! Turns counted loops into hardware loops, innermost first.

use lathe_isa::Role;

use super::{
    counter::{Conversion, Request},
    draft::Draft,
    materializer::Materializer,
    prepare::{ops, screen},
};
use crate::{
    Pass, Reason,
    analysis::{Analyses, loops::LoopId},
    function::edit::Edits,
    machine::backend::EndForm,
    peephole::session::Session,
    unit::log::Log,
};

pub fn run(session: &mut Session) {
    session.run(plan_all);
}

fn plan_all(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    // A loop whose inner loop is rewritten here has lost the counter.
    let mut taken = hashbrown::HashSet::new();
    for id in analyses.loops.ids() {
        let planned = if taken.contains(&id) { Err(Reason::InnerLoopCounts) } else { plan(analyses, id) };
        let holds_counter = matches!(planned, Err(Reason::InnerLoopCounts | Reason::AlreadyHardware));
        let plan = log.decide(analyses, Pass::HardwareLoops, id, planned);
        taken.extend(analyses.loops[id].parent.filter(|_| holds_counter || plan.is_some()));
        if let Some(plan) = plan {
            log.grow_stack(analyses, id, plan.stack_growth(analyses));
            plan.commit(analyses, edits);
        }
    }
}

fn plan(analyses: &mut Analyses, id: LoopId) -> Result<Conversion, Reason> {
    let env = analyses.env;
    let preheader = screen(analyses, id)?;
    let hardware = env.backend.hardware_loops(env).ok_or(Reason::Unsupported)?;
    if ops(analyses, id).any(|op| matches!(op.role(), Role::LoopEnd { .. })) {
        return Err(Reason::AlreadyHardware);
    }
    if ops(analyses, id).any(|op| matches!(op.role(), Role::LoopStart { .. }) || op.tail_predicated) {
        return Err(Reason::CounterBusy(env.describe(hardware.counter)));
    }
    let facts = analyses.facts_in(preheader);
    let mut draft = Draft::new(analyses, id, preheader);
    let (count, earlier) = match analyses.trip_count(id, &facts) {
        Ok(count) => (count, None),
        Err(reason) => {
            let [earlier, count] =
                analyses.alternating_exits(id, &facts).filter(|_| hardware.backward_reach.is_none()).ok_or(reason)?;
            let (at, is_taken) =
                (analyses.function.last(earlier.exit), analyses.function[earlier.exit].taken == Some(earlier.stay));
            let form = earlier.leave.map_or(EndForm::Return, |_| if is_taken { EndForm::Stay } else { EndForm::Leave });
            draft.set(at, None);
            let end = env
                .backend
                .loop_end(env, form)
                .filter(|_| !analyses.function[at].fixed && analyses.function[at].writes().is_empty());
            (count, Some((at, end.ok_or(Reason::Layout)?)))
        }
    };
    let may_be_zero = facts.range(&analyses.values.graph, count.trips).contains(0);
    if hardware.zero_is_one && may_be_zero && !analyses.endless(id).sweeps {
        return Err(Reason::MayBeZero);
    }
    let start = |analyses: &mut Analyses, materializer: &mut Materializer| {
        let preferred = Some(hardware.counter).filter(|&counter| env.convention.general.contains(counter));
        // Where only a multiple of a small count is left in a register, a mask shows the way to it.
        let (_, most) = facts.range(&analyses.values.graph, count.trips).bounds(false);
        let mut widths = (env.word_bits - 3..=env.word_bits).rev().filter(|&bits| most < 1 << bits);
        let source = widths.find_map(|bits| {
            let trips = analyses.values.graph.extend(count.trips, bits, false);
            materializer.fetch(analyses, trips, preferred)
        })?;
        materializer.push(env.backend.loop_start(env, source)?);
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
    let mut plan = request.plan(analyses, draft)?;
    earlier.into_iter().for_each(|(at, end)| plan.draft.set(at, Some(end)));
    if plan.gain >= 0 && plan.shortens_loop(analyses) { Ok(plan) } else { Err(Reason::Unprofitable) }
}
