//! Puts versions in the place of the instructions that they stand for.
//!
//! ```text
//! ─▶ linker's switch ─▶ checks ─▶ what is left of the scalar code, around the vector code ─▶
//!           └─────────────┴─────▶ the scalar code, out of line ────────────────────────────┘
//! ```
//!
//! The scalar code stays only if there is a switch or a check.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;

use super::version::Version;
use crate::{
    analysis::Analyses,
    function::{
        BlockId, Leave,
        edit::{Edits, Position},
    },
    transform::vectorize::version::switch,
};

/// The last block that nothing falls out of, so that cold code can follow it.
fn last_closed(analyses: &Analyses) -> Option<BlockId> {
    let function = analyses.function;
    let is_closed = |id: &BlockId| {
        let block = &function[*id];
        let leaves = matches!(block.leave, Leave::Return | Leave::TailCall(Some(_))) && block.next.is_none();
        (leaves || block.jump.is_some()) && analyses.cfg.is_reached(*id)
    };
    function.layout().filter(is_closed).last()
}

/// No two versions may share an instruction.
pub fn install(analyses: &Analyses, mut versions: Vec<Version>, edits: &mut Edits) {
    // A block is cut from its end, so that the places before each cut stay what they were.
    versions.sort_by_key(|version| (version.block, core::cmp::Reverse(version.range.start)));
    let (mut ends, mut fallbacks) = (HashMap::new(), Vec::new());
    for Version { block, range, checks, ops, has_switch, .. } in versions {
        let (join, scalar) = (edits.split(block.at(range.end)), edits.split(block.at(range.start)));
        ends.entry(block).or_insert(join);
        let site = analyses.function[block.at(range.start)].site;
        let gate = has_switch.then(|| switch(analyses.env)).flatten().map(|switch| vec![switch.at(site)]);
        fallbacks.extend((has_switch || !checks.is_empty()).then_some(scalar));
        let (mut last, mut taken) = (block, None);
        for ops in gate.into_iter().chain(checks).chain([ops]) {
            let next = edits.add_sited_block(ops, Position::After(last));
            edits.set_successors(last, taken, Some(next));
            (last, taken) = (next, Some(scalar));
        }
        edits.set_successors(last, None, Some(join));
        edits.copy_lines(last, &[scalar]);
    }
    if let Some(home) = last_closed(analyses).map(|home| ends.get(&home).copied().unwrap_or(home)) {
        fallbacks.into_iter().for_each(|scalar| edits.move_to_end(scalar, home));
    }
}
