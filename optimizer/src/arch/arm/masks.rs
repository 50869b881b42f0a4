//! Removes moves to and from P0 that need not be made, such as GCC's `vmrs; sxth; vmsr`.

use alloc::vec::Vec;

use lathe_isa::{Guard, Role, Unit, Value, arm::unit::P0};

use super::forms;
use crate::{
    Pass,
    analysis::{Analyses, graph::Node},
    function::{At, edit::Edits},
    machine::op::Op,
    peephole::uses::{readers, sole_result},
    unit::log::Log,
};

pub fn drop_round_trips(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let function = analyses.function;
    for &block in &analyses.cfg.order {
        for (at, op) in function.positions(block).filter(|(_, op)| op.writes() == P0.into() && op.is_pure()) {
            let (new, old) = (analyses.values.output(at, P0), analyses.values.before(at, P0));
            let made = tail_mask(analyses, new);
            let replacement = if new == old || (made.is_some() && made == tail_mask(analyses, old)) {
                None
            } else if let Some((bits, count)) =
                made.filter(|_| op.role() == Role::Ordinary && op.guard() == Guard::Always && !op.tail_predicated)
                && let Some(holder) =
                    analyses.env.convention.general.iter().find(|&unit| analyses.values.before(at, unit) == count)
                && let Some(again) = analyses.env.assemble(forms::tail_mask(analyses.env.name(holder), bits))
            {
                // Making the mask again frees the register that kept it.
                Some(again)
            } else {
                continue;
            };
            if log.permit_in(analyses, Pass::Predicates, block) {
                edits.set(at, replacement);
            }
        }
    }
}

/// Removes an extension of a register that then only goes to P0, which takes the low half.
pub fn drop_extensions(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let function = analyses.function;
    for &block in analyses.cfg.order.iter().filter(|&&block| function[block].ops.iter().any(is_move_to_mask)) {
        let live = analyses.liveness.through(function, block);
        for (at, op) in function.positions(block).filter(|(_, op)| is_plain(op)) {
            if let Some(unit) =
                sole_result(analyses, op, live[at.index as usize + 1]).filter(|&unit| op.reads == unit.into())
                && let old = analyses.values.input(at, unit)
                && carries(analyses, at, unit, old)
                && readers(analyses, at, unit).is_some_and(|all| all.iter().all(|&at| is_move_to_mask(&function[at])))
                && log.permit_in(analyses, Pass::Predicates, block)
            {
                edits.set(at, None);
            }
        }
    }
}

/// Where a mask is saved only while a second one is made and saved, makes the second first. The first stays in P0.
pub fn exchange_compares(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let (env, function) = (analyses.env, analyses.function);
    for &block in &analyses.cfg.order {
        let uses: Vec<At> =
            function.positions(block).filter(|(_, op)| op.touches().contains(P0)).map(|(at, _)| at).collect();
        for &[first, save_first, second, save_second, restore] in uses.array_windows() {
            let is_compare = |op: &Op| op.role() == Role::CompareLanes && is_unmasked(op);
            if [first, second].iter().all(|&at| is_compare(&function[at]))
                && is_move_to_mask(&function[restore])
                && let (Some(spare), Some(keeper)) = (saved_in(analyses, save_first), saved_in(analyses, save_second))
                && readers(analyses, save_first, spare).is_some_and(|readers| readers == [restore])
                && function[first]
                    .reads
                    .iter()
                    .all(|unit| analyses.values.input(first, unit) == analyses.values.before(second, unit))
                && let Some(copy) = env.backend.copy(env, keeper, spare)
                && log.permit_in(analyses, Pass::Predicates, block)
            {
                [first, save_first, restore].into_iter().for_each(|at| edits.set(at, None));
                edits.insert(second, [function[second], function[save_first]]);
                edits.set(second, Some(function[first]));
                edits.set(save_second, Some(copy));
            }
        }
    }
}

fn is_unmasked(op: &Op) -> bool {
    op.is_pure() && op.guard() == Guard::Always && !op.tail_predicated
}

pub fn is_plain(op: &Op) -> bool {
    is_unmasked(op) && op.role() == Role::Ordinary
}

pub fn is_move_to_mask(op: &Op) -> bool {
    is_plain(op) && op.writes() == P0.into() && op.reads.len() == 1
}

/// The register that an instruction copies P0 to.
pub fn saved_in(analyses: &mut Analyses, at: At) -> Option<Unit> {
    let op = Some(&analyses.function[at]).filter(|op| op.reads == P0.into() && is_plain(op))?;
    op.writes().iter().next().filter(|&unit| analyses.values.output(at, unit) == analyses.values.input(at, P0))
}

/// Whether an instruction leaves `value`, or an extension of its low half, in `unit`.
pub fn carries(analyses: &mut Analyses, at: At, unit: Unit, value: Value) -> bool {
    let (output, graph) = (analyses.values.output(at, unit), &mut analyses.values.graph);
    graph.narrowed(output, 16) == graph.narrowed(value, 16)
}

/// The lane size and count of the plain `vctp` that made a mask.
pub fn tail_mask(analyses: &mut Analyses, mask: Value) -> Option<(u8, Value)> {
    let Node::Opaque(at, P0) = analyses.values.graph[mask] else { return None };
    let op = &analyses.function[at];
    (op.guard() == Guard::Always && !op.tail_predicated).then(|| counted_lanes(analyses, at))?
}

/// The lane size and count of a `vctp`.
pub fn counted_lanes(analyses: &mut Analyses, at: At) -> Option<(u8, Value)> {
    let op = &analyses.function[at];
    let Role::TailMask { bits } = op.role() else { return None };
    let (count, _) = analyses.env.registers(op).next()?;
    Some((bits, analyses.values.input(at, count.first)))
}
