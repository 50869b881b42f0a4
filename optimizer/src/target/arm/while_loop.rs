//! Makes the start of a hardware loop cheaper.

use alloc::vec::Vec;

use lathe_isa::{
    Condition, Role, Unit, Value,
    arm::unit::{LR, P0},
};

use crate::{
    Pass,
    analysis::{Study, loops::LoopId},
    env::op,
    function::{
        At, Op,
        edit::{Edits, Position},
    },
    passes::{draft::trusted, prepare::screen},
    session::Log,
    target::Second,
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
        if let Some(Absorbed { start, branch, combined, switched }) =
            absorb(study, id).filter(|_| log.permit_in(study, Pass::WhileLoops, study.loops[id].header))
        {
            edits.set(start, None);
            let Some((switch, test)) = switched else {
                edits.set(branch, Some(combined));
                continue;
            };
            // The switch comes before the first vector instruction, so the scalar side gets a guard of its own.
            let (function, skip) = (study.function, study.function[branch.block].taken);
            let Some(scalar) = function[switch.block].taken else { continue };
            let guard = edits.add_block(test, Position::Before(scalar), branch);
            edits.set_successors(guard, skip, Some(scalar));
            edits.set(branch, Some(function[switch]));
            edits.set_successors(branch.block, Some(guard), Some(switch.block));
            edits.set(switch, Some(combined));
            edits.set_successors(switch.block, skip, Some(start.block));
        }
    }
}

struct Absorbed {
    start: At,
    branch: At,
    combined: Op,
    /// The linker's switch between the two, and a test for zero to put on its other side.
    switched: Option<(At, Vec<Op>)>,
}

fn absorb(study: &mut Study, id: LoopId) -> Option<Absorbed> {
    let (env, function, cfg) = (study.env, study.function, study.cfg);
    let start = start_of(study, id)?;
    let preheader = start.at.block;
    let before = |block| cfg.sole_predecessor(block).filter(|&from| function[from].next == Some(block));
    let switch = before(preheader).filter(|&it| matches!(function[it].ops[..], [Op { switch: Some(_), .. }]));
    let mut entered = switch.unwrap_or(preheader);
    while let Some(empty) = before(entered).filter(|&it| switch.is_some() && function[it].ops.is_empty()) {
        entered = empty;
    }
    let guard = before(entered)?;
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
    if count_on(entered)?.contains(0) || count_on(skip)?.bounds(false) != (0, 0) {
        return None;
    }
    let holder = (trusted(study, preheader) & env.convention.general)
        .iter()
        .find(|&unit| study.values.before(branch, unit) == start.count)?;
    let switched = match switch {
        Some(switch) => {
            let live = study.liveness.live_in(skip) | study.liveness.live_in(function[switch].taken?);
            Some((switch.at(0), env.backend.branch_if(env, (Condition::Eq, holder, Second::Constant(0)), !live)?))
        }
        None => None,
    };
    let combined = respell(study, &start, 'w', holder, Some(env.anywhere))?;
    Some(Absorbed { start: start.at, branch, combined, switched })
}
