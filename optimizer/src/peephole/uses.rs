//! Links an instruction to those that read its result, and keeps the rewrites of one run out of each other's way.

use alloc::{vec, vec::Vec};

use hashbrown::HashSet;
use lathe_isa::{Unit, Units, Value};

use crate::{
    Pass,
    analysis::{Analyses, liveness::leaving},
    function::{At, BlockId, edit::Edits},
    machine::op::Op,
    unit::log::Log,
};

/// How many instructions and blocks a value is followed through.
const REACH: usize = 512;
/// Asking what a register holds searches its block, so longer blocks are left alone.
const MAX_BLOCK: usize = 512;
/// How many edges from vector code a block may be to count as its set-up or clean-up.
const NEAR: usize = 3;

/// The blocks with or near vector code. The rest of a function is the compiler's business, and may be huge.
pub fn around_vectors(analyses: &Analyses) -> Vec<BlockId> {
    let (function, cfg) = (analyses.function, analyses.cfg);
    let mut is_near: Vec<bool> = function.blocks.iter().map(|block| block.ops.iter().any(Op::is_vector)).collect();
    for _ in 0..NEAR {
        let touches = |block: BlockId| {
            let neighbours = function[block].successors().chain(cfg.predecessors(block).iter().copied());
            block >= BlockId::ENTRY && neighbours.chain([block]).any(|other| is_near[other.index()])
        };
        is_near = function.ids().map(touches).collect();
    }
    cfg.order
        .iter()
        .copied()
        .filter(|&block| is_near[block.index()] && function[block].ops.len() <= MAX_BLOCK)
        .collect()
}

/// Every instruction that reads what `writer` leaves in `unit`, if they are all known and see nothing else there.
pub fn readers(analyses: &mut Analyses, writer: At, unit: Unit) -> Option<Vec<At>> {
    let function = analyses.function;
    let (mut found, mut entered, mut steps) = (Vec::new(), Vec::new(), 0..REACH);
    let mut work = vec![At { index: writer.index + 1, ..writer }];
    'paths: while let Some(At { block, index }) = work.pop() {
        steps.next().filter(|_| function[block].ops.len() <= MAX_BLOCK)?;
        for (at, op) in function.positions(block).skip(index as usize) {
            steps.next()?;
            if op.is_call() {
                // An unwinder may leave a call for code that reads any preserved register.
                let live = analyses.liveness.through(function, block)[at.index as usize];
                (!(live | analyses.env.convention.preserved).contains(unit)).then_some(())?;
                continue 'paths;
            }
            if op.reads.contains(unit) && !found.contains(&at) {
                found.push(at);
            }
            if op.writes().contains(unit) {
                continue 'paths;
            }
        }
        if leaving(function, block).contains(unit) {
            return None;
        }
        for next in function[block].successors().filter(|&next| analyses.liveness.live_in(next).contains(unit)) {
            if !entered.contains(&next) {
                entered.push(next);
                work.push(next.at(0));
            }
        }
    }
    let value = analyses.values.output(writer, unit);
    found.iter().all(|&at| at != writer && analyses.values.input(at, unit) == value).then_some(found)
}

/// The last instruction before `at` that writes `unit`, if no paths meet and no call comes between the two.
pub fn writer(analyses: &Analyses, at: At, unit: Unit) -> Option<At> {
    let blocks = core::iter::successors(Some(at.block), |&block| analyses.cfg.sole_predecessor(block)).take(4);
    let earlier = blocks.flat_map(|block| analyses.function.positions(block).rev());
    let earlier = earlier.filter(|(other, _)| other.block != at.block || *other < at);
    earlier.take(REACH).find(|(_, op)| op.clobbers().contains(unit)).filter(|(_, op)| !op.is_call()).map(|(at, _)| at)
}

/// The one register that an instruction is there to write, given what is live after it.
pub fn sole_result(analyses: &Analyses, op: &Op, live_after: Units) -> Option<Unit> {
    let (useful, convention) = (op.writes() & live_after, &analyses.env.convention);
    let is_register = useful.len() == 1 && useful.meets(convention.general | convention.vector);
    useful.iter().next().filter(|_| is_register && op.is_pure())
}

/// Instructions to be replaced together.
#[derive(Clone, Default)]
pub struct Rewrite {
    pub replaced: Vec<(At, Vec<Op>)>,
    /// The values that the new instructions expect to find in registers.
    pub needs: Vec<(Unit, Value)>,
    /// The values that no longer reach their registers.
    pub loses: Vec<(Unit, Value)>,
}

/// What the rewrites of this run have changed, and what they rely on.
#[derive(Default)]
pub struct Claims {
    replaced: HashSet<At>,
    needed: HashSet<(Unit, Value)>,
    lost: HashSet<(Unit, Value)>,
}

impl Claims {
    /// Makes a rewrite, unless it clashes with an earlier one and must wait for the next run.
    pub fn commit(&mut self, analyses: &Analyses, rewrite: Rewrite, pass: Pass, edits: &mut Edits, log: &mut Log) {
        let Rewrite { replaced, needs, loses } = rewrite;
        if replaced.iter().any(|(at, _)| self.replaced.contains(at))
            || needs.iter().any(|held| self.lost.contains(held))
            || loses.iter().any(|held| self.needed.contains(held))
            || !replaced.first().is_some_and(|(at, _)| log.permit_in(analyses, pass, at.block))
        {
            return;
        }
        self.needed.extend(needs);
        self.lost.extend(loses);
        for (at, mut ops) in replaced {
            self.replaced.insert(at);
            edits.set(at, ops.pop());
            edits.insert(at, ops);
        }
    }
}
