//! A working copy of one loop and its preheader, on which a pass tries a rewrite and sees what it would free.

use alloc::vec::Vec;

use hashbrown::HashMap;
use lathe_assembler::SortByRank;
use lathe_isa::{Register, Units};

use super::materializer::Materializer;
use crate::{
    analysis::{
        Analyses,
        liveness::{is_dead, leaving},
        loops::LoopId,
    },
    function::{At, BlockId, edit::Edits},
    machine::op::Op,
};

/// How many blocks before a preheader are searched for the registers that it can rely on.
const TRUST_REACH: usize = 4;

#[derive(Clone)]
pub struct Draft {
    pub id: LoopId,
    pub preheader: BlockId,
    /// Each instruction in its old position, or `None` where it is gone.
    slots: HashMap<BlockId, Vec<Option<Op>>>,
    live_in: HashMap<BlockId, Units>,
    /// What is live after the loop but need not come out of it.
    rebuilt: Units,
    /// What is live after the loop, if its last trip is to be made apart from it.
    pub before_last_trip: Option<Units>,
}

impl Draft {
    pub fn new(analyses: &Analyses, id: LoopId, preheader: BlockId) -> Self {
        let blocks = analyses.loops.blocks(id).iter().copied().chain([preheader]);
        let slots =
            blocks.map(|block| (block, analyses.function[block].ops.iter().copied().map(Some).collect())).collect();
        Self { id, preheader, slots, live_in: HashMap::new(), rebuilt: Units::NONE, before_last_trip: None }
    }

    pub fn set(&mut self, at: At, op: Option<Op>) {
        if let Some(slots) = self.slots.get_mut(&at.block) {
            slots[at.index as usize] = op;
        }
    }

    pub fn block(&self, block: BlockId) -> impl DoubleEndedIterator<Item = (At, &Op)> + Clone {
        self.slots[&block].iter().enumerate().filter_map(move |(index, op)| Some((block.at(index), op.as_ref()?)))
    }

    /// The instructions of the loop.
    pub fn body<'d>(&'d self, analyses: &Analyses<'d, '_, '_>) -> impl Iterator<Item = (At, &'d Op)> + Clone + use<'d> {
        analyses.loops.blocks(self.id).iter().flat_map(|&block| self.block(block))
    }

    pub fn touched(&self, analyses: &Analyses) -> Units {
        self.body(analyses).map(|(_, op)| op.touches()).collect()
    }

    /// Changes every instruction of the loop, or gives up at the first that cannot be changed.
    pub fn map_body(&mut self, analyses: &Analyses, change: impl Fn(&Op) -> Option<Op>) -> Option<()> {
        for block in analyses.loops.blocks(self.id) {
            for op in self.slots.get_mut(block)?.iter_mut().flatten() {
                *op = change(op)?;
            }
        }
        Some(())
    }

    pub fn rename(&mut self, analyses: &Analyses, from: Register, to: Register) -> Option<()> {
        self.map_body(analyses, |op| analyses.env.renamed(op, from, to))
    }

    /// What is live on any way out of the loop.
    pub fn live_after(&self, analyses: &Analyses) -> Units {
        let exits =
            analyses.loops.exits(analyses.function, self.id).into_iter().map(|(_, to)| self.live_at_exit(analyses, to));
        exits.chain(analyses.loops.blocks(self.id).iter().map(|&block| leaving(analyses.function, block))).collect()
    }

    fn live_at_exit(&self, analyses: &Analyses, to: BlockId) -> Units {
        self.before_last_trip.unwrap_or(analyses.liveness.live_in(to))
    }

    /// What the loop needs on entry, as of the last [`Self::prune`].
    pub fn needs(&self, analyses: &Analyses) -> Units {
        self.live_in[&analyses.loops[self.id].header]
    }

    pub fn live_out(&self, analyses: &Analyses, block: BlockId) -> Units {
        let entering = |next| match analyses.loops.contains(self.id, next) {
            true => self.live_in.get(&next).copied().unwrap_or_default(),
            false => self.live_at_exit(analyses, next) - self.rebuilt,
        };
        analyses.function[block].successors().map(entering).collect::<Units>() | leaving(analyses.function, block)
    }

    /// Removes the loop's dead instructions, given that the code before it supplies the final values of `rebuilt`,
    /// and that `carried` is needed at its head in any case.
    pub fn prune(&mut self, analyses: &Analyses, rebuilt: Units, carried: Units) {
        self.rebuilt = rebuilt;
        self.live_in.clear();
        let (blocks, header) = (analyses.loops.blocks(self.id), analyses.loops[self.id].header);
        let mut changed = true;
        while core::mem::take(&mut changed) {
            for &block in blocks.iter().rev() {
                let live = self
                    .block(block)
                    .rev()
                    .fold(self.live_out(analyses, block), |live, (_, op)| analyses.liveness.before(op, live));
                let live = if block == header { live | carried } else { live };
                changed |= self.live_in.insert(block, live) != Some(live);
            }
        }
        blocks.iter().for_each(|&block| self.sweep(analyses, block, self.live_out(analyses, block)));
    }

    /// Removes what the preheader computes for the loop in vain, which may leave better values in registers.
    pub fn prune_preheader(&mut self, analyses: &Analyses) {
        self.sweep(analyses, self.preheader, self.needs(analyses) | self.before_last_trip.unwrap_or_default());
    }

    fn sweep(&mut self, analyses: &Analyses, block: BlockId, mut live: Units) {
        for slot in self.slots.get_mut(&block).into_iter().flatten().rev() {
            slot.take_if(|op| is_dead(op, live));
            // What a call leaves in a register has a name of its own, which does not show what it was made from.
            live = slot
                .as_ref()
                .map_or(live, |op| if op.is_call() { Units::ALL } else { analyses.liveness.before(op, live) });
        }
    }

    /// A materializer at the end of the preheader.
    pub fn materializer(&self, analyses: &mut Analyses) -> Materializer {
        let (trusted, mut held) = (trusted(analyses, self.preheader), Vec::new());
        for unit in analyses.env.convention.general.iter() {
            match self.block(self.preheader).rfind(|(_, op)| op.clobbers().contains(unit)) {
                Some((at, op)) if !op.is_call() => held.push((unit, analyses.values.output(at, unit))),
                Some((at, _)) if analyses.liveness.live_out(analyses.function, self.preheader).contains(unit) => {
                    held.push((unit, analyses.values.output(at, unit)))
                }
                None if trusted.contains(unit) => held.push((unit, analyses.values.before(self.preheader.at(0), unit))),
                _ => {}
            }
        }
        // What the loop keeps anyway is the cheapest to use.
        held.sort_by_rank(|&(unit, _)| !self.needs(analyses).contains(unit));
        // A loop that makes no trip leaves even what it only writes.
        let skipped = self.before_last_trip.unwrap_or_default() - self.rebuilt;
        Materializer { held, free: !(self.needs(analyses) | skipped), ..Materializer::default() }
    }

    /// How many instructions are gone from `blocks`.
    pub fn removed(&self, blocks: impl IntoIterator<Item = BlockId>) -> usize {
        blocks.into_iter().map(|block| self.slots[&block].iter().filter(|slot| slot.is_none()).count()).sum()
    }

    pub fn commit(&self, analyses: &Analyses, edits: &mut Edits) {
        for &block in analyses.loops.blocks(self.id).iter().chain([&self.preheader]) {
            self.slots[&block].iter().enumerate().for_each(|(index, &slot)| edits.set(block.at(index), slot));
        }
    }
}

/// The registers whose values at the start of `block` survive whatever is done to other loops in the same run:
/// those that are live, or were written, since the last of those loops.
pub fn trusted(analyses: &Analyses, block: BlockId) -> Units {
    let same_level = |from: &BlockId| analyses.loops.innermost(*from) == analyses.loops.innermost(block);
    let earlier = core::iter::successors(Some(block), |&block| analyses.cfg.sole_predecessor(block).filter(same_level));
    let written = |from: BlockId| analyses.function[from].ops.iter().filter(move |_| from != block).map(Op::writes);
    earlier.take(TRUST_REACH).flat_map(|from| written(from).chain([analyses.liveness.live_in(from)])).collect()
}
