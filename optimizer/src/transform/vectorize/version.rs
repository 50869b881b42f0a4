//! The vector version of a loop, which goes beside the scalar one. That stays as the fallback.
//!
//! ```text
//! preheader ─▶ checks ─▶ setup ─▶ vector loop ─▶ exit, or the scalar loop for what is left
//!                 └────▶ rest of the preheader ─▶ scalar loop
//! ```

use alloc::{vec, vec::Vec};

use lathe_isa::{Flow, Role};

use super::{Shape, candidate::Candidate};
use crate::{
    analysis::Analyses,
    codegen::colouring::Allocation,
    env::Env,
    function::{
        BlockId, Leave, Op,
        edit::{Edits, Position},
    },
    machine::sequence::{Kind, Label},
};

/// An exit that returns within this many instructions is copied instead of jumped to.
const SHORT_EXIT: usize = 6;

pub struct Version {
    /// How many of the preheader's instructions both versions share.
    pub split: usize,
    /// How many of its other instructions the vector version needs.
    pub prelude: usize,
    pub allocation: Allocation,
    pub resumes: bool,
    pub shape: Shape,
    /// Cycles that are spent once, on each trip, and on each trip of a separate tail.
    pub costs: (u32, u32, Option<u32>),
}

fn switch(env: &Env) -> Option<Op> {
    let mut op = env.backend.jump(env)?;
    (op.effects.flow, op.fixed, op.switch) = (Flow::Branch, true, Some(env.program.borrow_mut().new_label()));
    Some(op)
}

impl Version {
    /// The modelled cycles for `count` elements, of which scalar code takes `scalar` each.
    pub fn cost(&self, count: i64, scalar: f64) -> f64 {
        let (Shape { lanes, copies, has_scalar_tail, .. }, (once, trip, tail)) = (self.shape, self.costs);
        let (whole, rest) = (count / (lanes * copies), count % (lanes * copies));
        let tail = if has_scalar_tail {
            rest as f64 * scalar
        } else {
            f64::from(tail.unwrap_or(trip)) * (rest as u64).div_ceil(lanes as u64) as f64
        };
        f64::from(once) + f64::from(trip) * whole as f64 + tail
    }

    /// How many instructions a loop runs before the first check can send it to scalar code.
    pub fn detour(&self) -> u32 {
        let earlier = self.allocation.instructions().take_while(|it| it.0.target() != Some(Label::Fallback));
        earlier.map(|(_, (ops, _))| ops.len() as u32).sum()
    }

    pub fn bytes(&self, env: &Env) -> u32 {
        self.allocation.code.iter().flat_map(|(ops, _)| ops).map(|op| u32::from(env.isa.size(op.instruction))).sum()
    }

    /// With `has_switch`, the linker can send every entry to the scalar loop.
    pub fn install(self, analyses: &Analyses, candidate: &Candidate, has_switch: bool, edits: &mut Edits) {
        let (function, preheader, header) = (analyses.function, candidate.preheader, candidate.header);
        let [early, inside] = [preheader.at(self.split), header.at(0)].map(|at| function.site_at(at));
        let at = |site: Option<_>| move |op: Op| op.at(site.unwrap_or(op.site));
        let mut last = preheader;
        let mut add = |edits: &mut Edits, ops: Vec<Op>| {
            last = edits.add_sited_block(ops, Position::After(last));
            last
        };
        // Each block's instructions, the label that it starts with, and the one that it branches to.
        let (mut blocks, mut site) = (vec![(Vec::<Op>::new(), None, None)], early);
        // The blocks that leave for the scalar loop with nothing to restore.
        let mut unsaved = Vec::new();
        let checks =
            self.allocation.instructions().enumerate().filter(|(_, it)| it.0.target() == Some(Label::Fallback));
        let (checked, save) = (checks.last().map_or(0, |(index, _)| index + 1), self.allocation.save());
        let unchecked = if checked > save { 0 } else { checked };
        for (index, (instruction, (ops, _))) in self.allocation.instructions().enumerate() {
            if let Some(switch) = (has_switch && index == unchecked).then(|| switch(analyses.env)).flatten() {
                unsaved.push(blocks.len());
                blocks.push((vec![at(early)(switch)], None, Some(Label::Fallback)));
                blocks.push((Vec::new(), None, None));
            }
            match instruction.kind {
                Kind::Label(label) => blocks.push((Vec::new(), Some(Label::Inner(label)), None)),
                Kind::Save => site = inside,
                _ => {}
            }
            let (end, is_prelude) =
                (blocks.len() - 1, (unchecked..save).contains(&index) && instruction.operands.is_empty());
            blocks[end].0.extend(ops.iter().copied().map(at(site.filter(|_| !is_prelude))));
            if let Some(label) = instruction.target() {
                blocks[end].2 = Some(label);
                unsaved.extend((index < save).then_some(end));
                blocks.push((Vec::new(), None, None));
            }
        }
        let exit = candidate.exit.as_ref().filter(|_| !self.resumes);
        let last_words = exit.iter().flat_map(|exit| &exit.last_words).map(|&at| function[at]);
        blocks.last_mut().into_iter().for_each(|(ops, ..)| ops.extend(last_words.clone()));
        let destination = exit.map_or(header, |exit| exit.block);
        let onward = &function[function.skip_empty(destination)];
        let is_plain = |op: &Op| {
            !op.fixed && !op.effects.pinned && op.instruction.symbolic().is_none() && op.role() != Role::Protection
        };
        let returns = onward.leave == Leave::Return
            && onward.next.is_none()
            && onward.ops.len() <= SHORT_EXIT
            && onward.ops.iter().all(is_plain);
        if let Some((ops, ..)) = blocks.last_mut().filter(|_| returns) {
            ops.extend(&onward.ops);
        }
        let ids: Vec<BlockId> = blocks.iter_mut().map(|(ops, ..)| add(edits, core::mem::take(ops))).collect();
        let restoration = self.allocation.restoration().iter().copied().map(at(inside));
        let retreat = (checked > save).then(|| add(edits, restoration.collect()));
        let scalar = add(edits, function[preheader].ops[self.split..].to_vec());
        (self.split..function[preheader].ops.len()).for_each(|index| edits.set(preheader.at(index), None));

        let chain: Vec<BlockId> = [preheader].into_iter().chain(ids.iter().copied()).collect();
        let labelled = |index, label| match label {
            Label::Fallback => retreat.filter(|_| !unsaved.contains(&index)).or(Some(scalar)),
            Label::Exit => candidate.count.leave,
            Label::Inner(_) => blocks.iter().position(|block| block.1 == Some(label)).map(|index| ids[index]),
        };
        let taken = [None].into_iter().chain(blocks.iter().enumerate().map(|(index, block)| labelled(index, block.2?)));
        for (index, (&block, taken)) in chain.iter().zip(taken).enumerate() {
            edits.set_successors(block, taken, chain.get(index + 1).copied().or((!returns).then_some(destination)));
        }
        for (&id, _) in ids.iter().zip(&blocks).filter(|(_, block)| block.1.is_some() && block.1 == block.2) {
            edits.copy_lines(id, analyses.loops.blocks(candidate.kernel.id));
        }
        if returns {
            edits.set_return(chain[chain.len() - 1]);
        }
        retreat.into_iter().for_each(|retreat| edits.set_successors(retreat, None, Some(scalar)));
        edits.set_successors(scalar, None, Some(header));
    }
}
