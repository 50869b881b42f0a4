//! The vector version of a loop, which goes beside the scalar one. That stays as the fallback.
//!
//! ```text
//! preheader ─▶ checks ─▶ setup ─▶ vector loop ─▶ exit, or the scalar loop for what is left
//!                 └────▶ rest of the preheader ─▶ scalar loop
//! ```

use alloc::{vec, vec::Vec};

use lathe_isa::{Flow, Role};

use super::{candidate::Candidate, estimate::Estimate};
use crate::{
    analysis::Analyses,
    codegen::region::{Emitted, Target},
    function::{
        At, BlockId, Leave,
        edit::{Edits, Position},
    },
    ir::region::Exit,
    machine::{env::Env, op::Op},
};

/// An exit that returns within this many instructions is copied instead of jumped to.
const SHORT_EXIT: usize = 6;

/// How many times in a hundred a check is expected to fail, and a vector loop to go round again.
const FAILS: u8 = 6;
const REPEATS: u8 = 75;

pub struct Version {
    /// How many of the preheader's instructions both versions share.
    pub split: usize,
    /// How many of its other instructions the vector version needs.
    pub prelude: usize,
    pub code: Emitted,
    pub resumes: bool,
    pub estimate: Estimate,
}

/// A branch that only the linker can make, to code that needs no vector unit.
pub fn switch(env: &Env) -> Option<Op> {
    let mut op = env.backend.jump(env)?;
    (op.effects.flow, op.fixed, op.switch) = (Flow::Branch, true, Some(env.program.borrow_mut().new_label()));
    Some(op)
}

/// If the shared code ends by starting the scalar loop, leaves it only the count, and gives the start.
fn defer_loop_start(analyses: &Analyses, end: At, edits: &mut Edits) -> Option<Op> {
    let (env, shared) = (analyses.env, &analyses.function[end.block].ops[..end.index as usize]);
    let counter = Some(env.backend.hardware_loops(env)?.counter).filter(|&it| env.convention.general.contains(it))?;
    let index = shared.iter().rposition(|op| op.writes().contains(counter))?;
    let start = Some(&shared[index]).filter(|op| op.role() == Role::LoopStart { tail_bits: None } && !op.fixed)?;
    let count = (start.effects.reads & env.convention.general).iter().next()?;
    let (copy, deferred) = (env.backend.copy(env, counter, count)?, env.backend.loop_start(env, counter)?);
    edits.set(end.block.at(index), Some(copy).filter(|_| count != counter));
    Some(deferred.at(start.site))
}

impl Version {
    /// How many instructions a loop runs before the first check can send it to scalar code.
    pub fn detour(&self) -> usize {
        self.code.blocks[0].ops.len().saturating_sub(1)
    }

    pub fn bytes(&self, env: &Env) -> u32 {
        self.code.blocks.iter().flat_map(|block| &block.ops).map(|op| u32::from(env.isa.size(op.instruction))).sum()
    }

    /// With `has_switch`, the linker can send every entry to the scalar loop.
    pub fn install(self, analyses: &Analyses, candidate: &Candidate, has_switch: bool, edits: &mut Edits) {
        let (function, preheader, header) = (analyses.function, candidate.preheader, candidate.header);
        let Emitted { mut blocks, restoration, .. } = self.code;
        let exit = candidate.exit.as_ref().filter(|_| !self.resumes);
        let destination = exit.map_or(header, |exit| exit.block);
        let onward = &function[function.skip_empty(destination)];
        let is_plain = |op: &Op| {
            !op.fixed && !op.effects.pinned && op.instruction.symbolic().is_none() && op.role() != Role::Protection
        };
        let returns = (onward.leave, onward.next) == (Leave::Return, None)
            && onward.ops.len() <= SHORT_EXIT
            && onward.ops.iter().all(is_plain);
        for block in blocks.iter_mut().filter(|block| block.next == Target::End) {
            block.ops.extend(exit.iter().flat_map(|exit| &exit.last_words).map(|&at| function[at]));
            block.ops.extend(onward.ops.iter().filter(|_| returns));
        }

        for (index, block) in blocks.iter_mut().enumerate() {
            let percent = match block.taken {
                Some(Target::Leave(Exit::Fallback) | Target::Retreat) => FAILS,
                Some(Target::Block(start)) if start <= index => REPEATS,
                _ => continue,
            };
            block.ops.last_mut().into_iter().for_each(|branch| branch.taken_percent = Some(percent));
        }

        let loops = blocks.iter().enumerate().any(|(index, block)| block.taken == Some(Target::Block(index)));
        let transfers = |op: &Op| op.is_vector() && op.accesses_memory() && op.role() != Role::Push;
        let only_trip = blocks.iter().position(|block| !loops && block.ops.iter().any(transfers));

        // The switch follows the checks, unless some of those come after registers are saved.
        let retreats = blocks.iter().any(|block| block.taken == Some(Target::Retreat));
        let last_check = blocks.iter().rposition(|block| block.taken == Some(Target::Leave(Exit::Fallback)));
        let switched = last_check.filter(|_| !retreats).map_or(0, |last| last + 1);
        let (mut last, mut gate, mut ids) = (preheader, None, Vec::new());
        let mut add = |edits: &mut Edits, ops: Vec<Op>| {
            last = edits.add_sited_block(ops, Position::After(last));
            last
        };
        for (index, block) in blocks.iter_mut().enumerate() {
            if let Some(switch) = (has_switch && index == switched).then(|| switch(analyses.env)).flatten() {
                gate = Some(add(
                    edits,
                    vec![switch.at(function.site_at(preheader.at(self.split)).unwrap_or(switch.site))],
                ));
            }
            ids.push(add(edits, core::mem::take(&mut block.ops)));
        }
        let retreat = retreats.then(|| add(edits, restoration));
        let mut rest = function[preheader].ops[self.split..].to_vec();
        rest.splice(..0, defer_loop_start(analyses, preheader.at(self.split), edits));
        let scalar = add(edits, rest);
        (self.split..function[preheader].ops.len()).for_each(|index| edits.set(preheader.at(index), None));

        let find = |target: Target| -> Option<BlockId> {
            match target {
                Target::Block(index) => gate.filter(|_| index == switched).or(Some(ids[index])),
                Target::Leave(Exit::Fallback) => Some(scalar),
                Target::Leave(Exit::Done) => candidate.count.leave,
                Target::Retreat => retreat,
                Target::End => (!returns).then_some(destination),
            }
        };
        edits.set_successors(preheader, None, find(Target::Block(0)));
        gate.into_iter().for_each(|gate| edits.set_successors(gate, Some(scalar), Some(ids[switched])));
        for (index, (&id, block)) in ids.iter().zip(&blocks).enumerate() {
            edits.set_successors(id, block.taken.and_then(find), find(block.next));
            if block.taken == Some(Target::Block(index)) || only_trip == Some(index) {
                edits.copy_lines(id, analyses.loops.blocks(candidate.kernel.id));
            }
            if returns && block.next == Target::End {
                edits.set_return(id);
            }
        }
        retreat.into_iter().for_each(|retreat| edits.set_successors(retreat, None, Some(scalar)));
        edits.set_successors(scalar, None, Some(header));
    }
}
