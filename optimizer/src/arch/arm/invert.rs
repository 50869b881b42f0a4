//! Turns a masked loop that tests at its top, as `-Os` leaves it, into a guard and a loop that tests at its end.
//! Only that shape can end in `letp`.

use lathe_isa::{Flow, Guard, Role, arm::unit::FLAGS};

use super::tail;
use crate::{
    Pass,
    analysis::{Analyses, loops::LoopId},
    function::{
        Leave,
        edit::{Edits, Position},
    },
    machine::op::Op,
    peephole::prepare::{ops, screen},
    unit::log::Log,
};

/// The longest test that is copied.
const MAX_OPS: usize = 3;

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    for id in analyses.loops.ids().filter(|&id| analyses.loops[id].height == 0) {
        invert(analyses, id, edits, log);
    }
}

fn invert(analyses: &mut Analyses, id: LoopId, edits: &mut Edits, log: &mut Log) -> Option<()> {
    let (function, header, preheader) = (analyses.function, analyses.loops[id].header, screen(analyses, id).ok()?);
    let (block, &[latch]) = (&function[header], &analyses.loops[id].latches[..]) else { return None };
    let ((branch, test), taken, next) = (block.ops.split_last()?, block.taken?, block.next?);
    let stay = if analyses.loops.contains(id, taken) { taken } else { next };
    let is_plain = |op: &Op| op.is_pure() && !op.is_vector() && op.guard() == Guard::Always;
    let is_fit = analyses.loops.contains(id, taken) != analyses.loops.contains(id, next)
        && (block.leave, block.has_barrier, function[latch].ends_in_branch()) == (Leave::Never, false, false)
        && (branch.effects.flow, branch.role(), branch.fixed) == (Flow::Branch, Role::Ordinary, false)
        && (branch.reads - FLAGS).is_empty()
        && test.len() <= MAX_OPS
        && test.iter().all(is_plain)
        && ops(analyses, id).any(|op| matches!(op.role(), Role::TailMask { .. }))
        && !ops(analyses, id).any(|op| op.tail_predicated);
    (is_fit && tail::counts_elements(analyses, id, preheader) && log.permit_in(analyses, Pass::Predicates, header))
        .then_some(())?;
    // The header stays, though empty, since the loop is known by it.
    function.positions(header).for_each(|(at, _)| edits.set(at, None));
    edits.set_successors(header, None, Some(stay));
    for from in [preheader, latch] {
        let copy = edits.add_block(block.ops.clone(), Position::After(from), header.at(0));
        edits.set_successors(copy, Some(taken), Some(next));
        edits.redirect(copy, stay, header);
        edits.redirect(from, header, copy);
    }
    Some(())
}
