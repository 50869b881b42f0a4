//! Makes the start of a hardware loop cheaper.

use alloc::vec::Vec;

use lathe_isa::{
    Condition, Role, Unit, Value,
    arm::unit::{LR, P0},
};

use super::forms;
use crate::{
    Pass,
    analysis::{Analyses, loops::LoopId},
    function::{
        At,
        edit::{Edits, Position},
    },
    machine::{backend::Second, op::Op},
    peephole::{draft::trusted, prepare::screen},
    unit::log::Log,
};

/// How far `wls` branches.
const REACH: u32 = 4094;

struct Start {
    at: At,
    tail_bits: Option<u8>,
    count: Value,
}

/// The `dls` or `dlstp` in a loop's preheader.
fn start_of(analyses: &mut Analyses, id: LoopId) -> Option<Start> {
    let (at, op) =
        analyses.function.positions(screen(analyses, id).ok()?).rfind(|(_, op)| op.touches().contains(LR))?;
    let Role::LoopStart { tail_bits } = op.role() else { return None };
    let (source, _) = analyses.env.registers(op).last().filter(|_| !op.fixed)?;
    Some(Start { at, tail_bits, count: analyses.values.input(at, source.first) })
}

fn respell(analyses: &Analyses, start: &Start, count: Unit, label: Option<&str>) -> Option<Op> {
    let (env, count) = (analyses.env, analyses.env.name(count));
    env.assemble(match label {
        Some(label) => forms::start_or_skip_loop(count, label, start.tail_bits),
        None => forms::start_loop(count, start.tail_bits),
    })
}

/// GCC derives a count from a distance that it has just derived from the count. This takes the count itself.
pub fn simplify_counts(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    for id in analyses.loops.ids() {
        let Some(start) = start_of(analyses, id) else { continue };
        let count = analyses.facts_in(start.at.block).refine(&mut analyses.values.graph, start.count);
        let mut others = ((trusted(analyses, start.at.block) & analyses.env.convention.general) - LR).iter();
        if analyses.function[start.at].reads.contains(LR)
            && let Some(holder) = others.find(|&unit| analyses.values.before(start.at, unit) == count)
            && let Some(shorter) = respell(analyses, &start, holder, None)
            && log.permit_in(analyses, Pass::Copies, analyses.loops[id].header)
        {
            edits.set(start.at, Some(shorter));
        }
    }
}

/// Replaces a branch that skips a loop exactly when its count is zero, and the loop's start, by one `wls`.
pub fn absorb_guards(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    for id in analyses.loops.ids() {
        if let Some(Absorbed { start, branch, combined, switched }) =
            absorb(analyses, id).filter(|_| log.permit_in(analyses, Pass::WhileLoops, analyses.loops[id].header))
        {
            edits.set(start, None);
            let Some((switch, test)) = switched else {
                edits.set(branch, Some(combined));
                continue;
            };
            // The switch comes before the first vector instruction, so the scalar side gets a guard of its own.
            let (function, skip) = (analyses.function, analyses.function[branch.block].taken);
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

fn absorb(analyses: &mut Analyses, id: LoopId) -> Option<Absorbed> {
    let (env, function, cfg) = (analyses.env, analyses.function, analyses.cfg);
    let start = start_of(analyses, id)?;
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
    let is_forward = cfg.position(skip) > cfg.position(analyses.loops[id].header)
        && function.spans_less(env, preheader, function[skip].before?, REACH);
    if !function[preheader].ops[..start.at.index as usize].iter().all(is_oblivious)
        || !is_forward
        || analyses.liveness.live_in(skip).contains(LR)
        || function[branch].fixed
        || function[branch].guard() != lathe_isa::Guard::Always
        || function[branch].role() != Role::Ordinary
    {
        return None;
    }
    let facts = analyses.facts_in(guard);
    let mut count_on = |to| {
        let (mut facts, (relation, a, b)) = (facts.clone(), analyses.relation_on_edge(guard, to)?);
        facts.assume(&mut analyses.values.graph, relation, a, b);
        Some(facts.range(&analyses.values.graph, start.count))
    };
    if count_on(entered)?.contains(0) || count_on(skip)?.bounds(false) != (0, 0) {
        return None;
    }
    let holder = (trusted(analyses, preheader) & env.convention.general)
        .iter()
        .find(|&unit| analyses.values.before(branch, unit) == start.count)?;
    let switched = match switch {
        Some(switch) => {
            let live = analyses.liveness.live_in(skip) | analyses.liveness.live_in(function[switch].taken?);
            Some((switch.at(0), env.backend.branch_if(env, (Condition::Eq, holder, Second::Constant(0)), !live)?))
        }
        None => None,
    };
    let combined = respell(analyses, &start, holder, Some(env.anywhere))?;
    Some(Absorbed { start: start.at, branch, combined, switched })
}
