//! Removes copies from vector code, hardware loops and their preheaders, by renaming one side to the other.

use alloc::vec::Vec;

use hashbrown::HashSet;
use lathe_isa::{Access, Guard, Register, Role, Units};

use super::{
    draft::Draft,
    prepare::{ops, screen},
};
use crate::{
    Pass,
    analysis::{Analyses, loops::LoopId, probe::copy_of},
    function::{At, BlockId, edit::Edits},
    machine::{env::Env, op::Op},
    unit::log::Log,
};

/// How many instructions a copy's value is followed through.
const WINDOW: usize = 48;

type Renaming = Vec<(usize, Op)>;

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let (function, loops) = (analyses.function, analyses.loops);
    let is_hot = |op: &Op| op.is_vector() || matches!(op.role(), Role::LoopEnd { .. });
    let mut hot: HashSet<BlockId> =
        analyses.cfg.order.iter().copied().filter(|&block| function[block].ops.iter().any(is_hot)).collect();
    for id in loops.ids().filter(|&id| loops[id].height == 0 && ops(analyses, id).any(is_hot)) {
        let Ok(preheader) = screen(analyses, id) else { continue };
        let blocks = loops.blocks(id).iter().copied().chain([preheader]);
        if coalesce_into_loop(analyses, id, preheader, edits, log) {
            blocks.for_each(|block| _ = hot.remove(&block));
        } else {
            hot.extend(blocks);
        }
    }
    for &block in analyses.cfg.order.iter().filter(|block| hot.contains(*block)) {
        within_block(analyses, block, edits, log);
    }
}

/// A copy that does nothing else.
fn plain_copy(env: &Env, op: &Op, live_after: Units) -> Option<(Register, Register)> {
    let is_whole = op.guard() == Guard::Always && !(op.tail_predicated && op.is_vector()) && op.is_pure();
    copy_of(env, op).filter(|(to, _)| is_whole && !(op.writes() - *to).meets(live_after))
}

/// Lets a loop use the register that its preheader copies from, where nothing else needs that register.
fn coalesce_into_loop(analyses: &Analyses, id: LoopId, preheader: BlockId, edits: &mut Edits, log: &mut Log) -> bool {
    let (env, mut draft) = (analyses.env, Draft::new(analyses, id, preheader));
    let live = analyses.liveness.through(analyses.function, preheader);
    let mut settled = draft.live_after(analyses);
    for (at, op) in analyses.function.positions(preheader).rev().take(WINDOW) {
        let live_after = live[at.index as usize + 1];
        let Some((to, from)) = plain_copy(env, op, live_after) else { continue };
        let later: Vec<(At, Op)> =
            draft.block(preheader).filter(|(other, _)| *other > at).map(|(at, op)| (at, *op)).collect();
        let touched = draft.touched(analyses) | later.iter().map(|(_, op)| op.touches()).collect::<Units>();
        if (settled | touched | live_after).meets(from.units()) || settled.meets(to.units()) {
            continue;
        }
        let mut trial = draft.clone();
        let renamed =
            later.iter().try_for_each(|(at, op)| env.renamed(op, to, from).map(|op| trial.set(*at, Some(op))));
        if renamed.and_then(|()| trial.rename(analyses, to, from)).is_some()
            && log.permit_in(analyses, Pass::Copies, analyses.loops[id].header)
        {
            trial.set(at, None);
            draft = trial;
            settled |= to.units() | from;
        }
    }
    let changed = draft.removed([preheader]) > 0;
    if changed {
        draft.commit(analyses, edits);
    }
    changed
}

fn within_block(analyses: &Analyses, block: BlockId, edits: &mut Edits, log: &mut Log) {
    let (env, mut ops) = (analyses.env, analyses.function[block].ops.clone());
    let live = analyses.liveness.through(analyses.function, block);
    // Liveness is stale for registers that have been renamed; they wait for the next run.
    let mut settled = Units::NONE;
    for index in 0..ops.len() {
        let Some((to, from)) = plain_copy(env, &ops[index], live[index + 1]) else { continue };
        let renaming = match settled.meets(to.units() | from) {
            true => None,
            false => forward(env, &ops, &live, index, to, from).or_else(|| backward(env, &ops, &live, index, to, from)),
        };
        if let Some(renaming) = renaming.filter(|_| log.permit_in(analyses, Pass::Copies, block)) {
            for (index, op) in renaming {
                ops[index] = op;
                edits.set(block.at(index), Some(op));
            }
            edits.set(block.at(index), None);
            settled |= to.units() | from;
        }
    }
}

/// The operation with `new` wherever it reads `old` and does not write it.
pub fn reading(env: &Env, op: &Op, old: Register, new: Register) -> Option<Op> {
    let rename = |register, access| if register == old && access == Access::Read { new } else { register };
    let listed = env.isa.operands(op.instruction).iter().any(|operand| matches!(operand, lathe_isa::Operand::List(..)));
    env.rebuild(op, op.guard(), &rename).filter(|op| !listed && !op.reads.meets(old.units()))
}

/// Makes the readers of a copy read its source.
fn forward(env: &Env, ops: &[Op], live: &[Units], copy: usize, to: Register, from: Register) -> Option<Renaming> {
    let mut renaming = Vec::new();
    // If the source dies in the copy, the readers may go on to change it.
    let source_is_dead = !live[copy + 1].meets(from.units());
    let mut source_intact = true;
    for index in (copy + 1..=ops.len()).take(WINDOW) {
        if !live[index].meets(to.units()) {
            return Some(renaming);
        }
        let op = ops.get(index).filter(|op| source_intact && !op.is_call())?;
        let overwrites = (to.units() - op.writes()).is_empty();
        if op.reads.meets(to.units()) {
            match reading(env, op, to, from) {
                Some(renamed) => renaming.push((index, renamed)),
                None if source_is_dead && !op.touches().meets(from.units()) => {
                    renaming.push((index, env.renamed(op, to, from)?));
                    continue;
                }
                None => return None,
            }
        }
        if overwrites {
            return Some(renaming);
        }
        source_intact = !op.writes().meets(from.units() | to);
    }
    None
}

/// Makes the instruction that computes a copy's source write the destination.
fn backward(env: &Env, ops: &[Op], live: &[Units], copy: usize, to: Register, from: Register) -> Option<Renaming> {
    let mut renaming = Vec::new();
    for index in (0..copy).rev().take(WINDOW).take_while(|_| !live[copy + 1].meets(from.units())) {
        let op = Some(&ops[index]).filter(|op| !op.is_call() && !op.writes().meets(to.units()))?;
        if env.registers(op).any(|operand| operand == (from, Access::Write))
            && op.guard() == Guard::Always
            && !(op.tail_predicated && op.is_vector())
        {
            let rename = |register, access| if register == from && access == Access::Write { to } else { register };
            renaming.push((index, env.rebuild(op, op.guard(), &rename).filter(|op| !op.writes().meets(from.units()))?));
            return Some(renaming);
        }
        if op.reads.meets(to.units()) {
            return None;
        }
        if op.touches().meets(from.units()) {
            renaming.push((index, env.renamed(op, from, to)?));
        }
    }
    None
}
