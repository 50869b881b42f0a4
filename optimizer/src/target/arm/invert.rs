//! Turns a masked loop that tests at its top, as `-Os` leaves it, into a guard and a loop that tests at its end.
//! Only that shape can end in `letp`.

use lathe_isa::{Flow, Guard, Role, arm::unit::FLAGS};

use super::tail;
use crate::{
    Pass,
    analysis::{Study, loops::LoopId},
    function::{
        Leave, Op,
        edit::{Edits, Position},
    },
    passes::prepare::{ops, screen},
    session::Log,
};

/// The longest test that is copied.
const MAX_OPS: usize = 3;

pub fn plan(study: &mut Study, edits: &mut Edits, log: &mut Log) {
    for id in study.loops.ids().filter(|&id| study.loops[id].height == 0) {
        invert(study, id, edits, log);
    }
}

fn invert(study: &mut Study, id: LoopId, edits: &mut Edits, log: &mut Log) -> Option<()> {
    let (function, header, preheader) = (study.function, study.loops[id].header, screen(study, id).ok()?);
    let (block, &[latch]) = (&function[header], &study.loops[id].latches[..]) else { return None };
    let ((branch, test), taken, next) = (block.ops.split_last()?, block.taken?, block.next?);
    let stay = if study.loops.contains(id, taken) { taken } else { next };
    let is_plain = |op: &Op| op.is_pure() && !op.is_vector() && op.guard() == Guard::Always;
    let is_fit = study.loops.contains(id, taken) != study.loops.contains(id, next)
        && (block.leave, block.has_barrier, function[latch].ends_in_branch()) == (Leave::Never, false, false)
        && (branch.effects.flow, branch.role(), branch.fixed) == (Flow::Branch, Role::Ordinary, false)
        && (branch.reads - FLAGS).is_empty()
        && test.len() <= MAX_OPS
        && test.iter().all(is_plain)
        && ops(study, id).any(|op| matches!(op.role(), Role::TailMask { .. }))
        && !ops(study, id).any(|op| op.tail_predicated);
    (is_fit && tail::counts_elements(study, id, preheader) && log.permit_in(study, Pass::Predicates, header))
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
