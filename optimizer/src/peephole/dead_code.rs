//! Removes what other passes have made useless.

use crate::{
    analysis::{Analyses, liveness::is_dead},
    function::{BlockId, edit::Edits},
};

pub fn plan(analyses: &Analyses, edits: &mut Edits) {
    let function = analyses.function;
    for id in function.ids().filter(|&id| !analyses.cfg.is_reached(id) && !function[id].ops.is_empty()) {
        function.positions(id).for_each(|(at, _)| edits.set(at, None));
        edits.set_successors(id, None, None);
    }
    for &id in &analyses.cfg.order {
        let mut live = analyses.liveness.live_out(function, id);
        if is_idle_branch(analyses, id) {
            edits.set(function.last(id), None);
            edits.set_successors(id, None, function[id].next);
        }
        for (at, op) in function.positions(id).rev() {
            if is_dead(op, live) {
                edits.set(at, None);
            }
            live = analyses.liveness.before(op, live);
        }
    }
}

/// Whether a block branches over nothing but a block that has been emptied.
fn is_idle_branch(analyses: &Analyses, id: BlockId) -> bool {
    let (function, block) = (analyses.function, &analyses.function[id]);
    let (Some(taken), Some(next), Some(branch)) = (block.taken, block.next, block.ops.last()) else { return false };
    (function[taken].emptied || function[next].emptied)
        && function.skip_empty(taken) == function.skip_empty(next)
        && branch.writes().is_empty()
        && !branch.fixed
}
