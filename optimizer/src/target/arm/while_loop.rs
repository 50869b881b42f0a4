//! Makes the start of a hardware loop cheaper.

use lathe_isa::{
    Role, Unit, Value,
    arm::unit::{LR, P0},
};

use crate::{
    Pass,
    analysis::{Study, loops::LoopId},
    env::op,
    function::{At, Op, edit::Edits},
    passes::{draft::trusted, prepare::screen},
    session::Log,
};

/// How far `wls` branches.
const REACH: u32 = 4094;

struct Start {
    at: At,
    tail_bits: Option<u8>,
    count: Value,
}

/// The `dls` or `dlstp` in a loop's preheader.
fn start_of(study: &mut Study, id: LoopId) -> Option<Start> {
    let (at, op) = study.function.positions(screen(study, id).ok()?).rfind(|(_, op)| op.touches().contains(LR))?;
    let Role::LoopStart { tail_bits } = op.role() else { return None };
    let (source, _) = study.env.registers(op).last().filter(|_| !op.fixed)?;
    Some(Start { at, tail_bits, count: study.values.input(at, source.first) })
}

fn respell(study: &Study, start: &Start, kind: char, count: Unit, label: Option<&str>) -> Option<Op> {
    let size = start.tail_bits.map(|bits| alloc::format!("tp.{bits}")).unwrap_or_default();
    let label = label.map(|label| alloc::format!(", {label}")).unwrap_or_default();
    op!(study.env, "{kind}ls{size} lr, {}{label}", study.env.name(count))
}

/// GCC derives a count from a distance that it has just derived from the count. This takes the count itself.
pub fn simplify_counts(study: &mut Study, edits: &mut Edits, log: &mut Log) {
    for id in study.loops.ids() {
        let Some(start) = start_of(study, id) else { continue };
        let count = study.facts_in(start.at.block).refine(&mut study.values.graph, start.count);
        let mut others = ((trusted(study, start.at.block) & study.env.convention.general) - LR).iter();
        if study.function[start.at].reads.contains(LR)
            && let Some(holder) = others.find(|&unit| study.values.before(start.at, unit) == count)
            && let Some(shorter) = respell(study, &start, 'd', holder, None)
            && log.permit_in(study, Pass::Copies, study.loops[id].header)
        {
            edits.set(start.at, Some(shorter));
        }
    }
}

/// Replaces a branch that skips a loop exactly when its count is zero, and the loop's start, by one `wls`.
pub fn absorb_guards(study: &mut Study, edits: &mut Edits, log: &mut Log) {
    for id in study.loops.ids() {
        if let Some((start, branch, combined)) =
            absorb(study, id).filter(|_| log.permit_in(study, Pass::WhileLoops, study.loops[id].header))
        {
            edits.set(start, None);
            edits.set(branch, Some(combined));
        }
    }
}

fn absorb(study: &mut Study, id: LoopId) -> Option<(At, At, Op)> {
    let (env, function, cfg) = (study.env, study.function, study.cfg);
    let start = start_of(study, id)?;
    let preheader = start.at.block;
    let guard = cfg.sole_predecessor(preheader).filter(|&guard| function[guard].next == Some(preheader))?;
    let (skip, branch) = (function[guard].taken?, function.last(guard));
    // The start moves up past these, so they must not see the counter or the tail mask.
    let affected = if start.tail_bits.is_some() { env.convention.vector | P0 | LR } else { LR.into() };
    let is_oblivious = |op: &Op| !(op.touches().meets(affected) || op.is_call() || op.effects.pinned);
    let is_forward = cfg.position(skip) > cfg.position(study.loops[id].header)
        && function.spans_less(env, preheader, function[skip].before?, REACH);
    if !function[preheader].ops[..start.at.index as usize].iter().all(is_oblivious)
        || !is_forward
        || study.liveness.live_in(skip).contains(LR)
        || function[branch].fixed
        || function[branch].guard() != lathe_isa::Guard::Always
        || function[branch].role() != Role::Ordinary
    {
        return None;
    }
    let facts = study.facts_in(guard);
    let mut count_on = |to| {
        let (mut facts, (relation, a, b)) = (facts.clone(), study.relation_on_edge(guard, to)?);
        facts.assume(&mut study.values.graph, relation, a, b);
        Some(facts.range(&study.values.graph, start.count))
    };
    if count_on(preheader)?.contains(0) || count_on(skip)?.bounds(false) != (0, 0) {
        return None;
    }
    let holder = (trusted(study, preheader) & env.convention.general)
        .iter()
        .find(|&unit| study.values.before(branch, unit) == start.count)?;
    Some((start.at, branch, respell(study, &start, 'w', holder, Some(env.anywhere))?))
}
