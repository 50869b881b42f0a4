//! Readies a function's loops for the passes, and says which of them no pass may touch.

use lathe_isa::Flow;

use crate::{
    Reason,
    analysis::{Analyses, loops::LoopId},
    function::{
        BlockId,
        edit::{Edits, Position},
    },
    machine::op::Op,
};

/// Loops with more levels inside them are left alone, which keeps the work on a deep nest linear.
pub const MAX_HEIGHT: u32 = 3;

pub fn ops<'s>(analyses: &Analyses<'s, '_, '_>, id: LoopId) -> impl Iterator<Item = &'s Op> + Clone + use<'s> {
    let function = analyses.function;
    analyses.loops.blocks(id).iter().flat_map(move |&block| &function[block].ops)
}

pub fn has_barrier(analyses: &Analyses, id: LoopId) -> bool {
    analyses.loops.blocks(id).iter().any(|&block| analyses.function[block].has_barrier)
}

/// Checks what every loop pass needs, and gives the preheader.
pub fn screen(analyses: &Analyses, id: LoopId) -> Result<BlockId, Reason> {
    check_body(analyses, id)?;
    analyses.loops[id].preheader.ok_or(Reason::SeveralEntries)
}

fn check_body(analyses: &Analyses, id: LoopId) -> Result<(), Reason> {
    if analyses.loops[id].height > MAX_HEIGHT {
        return Err(Reason::NotInnermost);
    }
    for op in ops(analyses, id) {
        match op.effects.flow {
            Flow::Call | Flow::Trap => return Err(Reason::Call),
            Flow::Indirect | Flow::Table => return Err(Reason::IndirectBranch),
            Flow::Branch if op.fixed && op.inline_assembly => return Err(Reason::InlineAssembly),
            Flow::Branch if op.fixed && op.marks_time => return Err(Reason::OnlyTime),
            _ if op.effects.pinned => return Err(Reason::Exact(analyses.env.text(op))),
            _ => {}
        }
    }
    if analyses.loops[id].tangled { Err(Reason::SeveralEntries) } else { Ok(()) }
}

/// Gives each usable loop a block of its own to be entered from. One that stays empty leaves no trace.
pub fn add_preheaders(analyses: &Analyses, edits: &mut Edits) {
    let (function, cfg, loops) = (analyses.function, analyses.cfg, analyses.loops);
    for id in loops.ids().filter(|&id| loops[id].preheader.is_none() && check_body(analyses, id).is_ok()) {
        let header = loops[id].header;
        let entering = &cfg.predecessors(header)[loops[id].latches.len()..];
        let first = loops.blocks(id).iter().copied().min_by_key(|&block| cfg.position(block)).unwrap_or(header);
        let position = match *entering {
            [only] if function[only].next == Some(header) => Position::After(only),
            _ => Position::Before(first),
        };
        let preheader = edits.add_block(alloc::vec::Vec::new(), position, header.at(0));
        edits.set_successors(preheader, None, Some(header));
        entering.iter().for_each(|&from| edits.redirect(from, header, preheader));
    }
}

/// Whether a loop does nothing but count: such a loop is there to take time.
pub fn only_marks_time(analyses: &mut Analyses, id: LoopId) -> bool {
    let function = analyses.function;
    if analyses.loops[id].height > MAX_HEIGHT
        || ops(analyses, id).any(|op| op.accesses_memory() || op.is_call() || op.is_vector())
    {
        return false;
    }
    analyses.loops.blocks(id).iter().flat_map(|&block| function.positions(block)).all(|(at, op)| {
        (op.writes() - analyses.env.convention.flags).iter().all(|unit| {
            let value = analyses.values.output(at, unit);
            let value =
                crate::analysis::facts::extension(&analyses.values.graph, value).map_or(value, |(inner, ..)| inner);
            analyses.is_invariant(id, value)
                || !(analyses.env.convention.general | analyses.env.convention.vector).contains(unit)
                || op.reads.iter().any(|read| {
                    let input = analyses.values.input(at, read);
                    analyses.values.graph.distance(value, input).is_some()
                })
        })
    })
}
