//! Changes to a body's control flow, and the removal of what they leave useless.

use alloc::{vec, vec::Vec};

use lathe_isa::Role;

use super::{Block, Body, Instruction, Kind, Leaders, Name};
use crate::{
    analysis::cfg::Cfg,
    function::{self, BlockId, Leave, edit::Position},
};

impl Body {
    /// Adds a block without successors.
    pub fn add_block(&mut self, block: Block, position: Position) -> BlockId {
        self.blocks.push(block);
        self.outline.place(function::Block::default(), position)
    }

    /// How often control goes from one block to another.
    pub fn flow(&self, from: BlockId, to: BlockId) -> f32 {
        let (edges, block) = (&self.outline[from], &self[from]);
        let share = |edge: Option<BlockId>, share: f32| if edge == Some(to) { share } else { 0.0 };
        match edges.fan.len() {
            0 => block.frequency * (share(edges.taken, block.taken) + share(edges.next, 1.0 - block.taken)),
            ways => block.frequency / ways as f32,
        }
    }

    /// Whether a block may go to more than one place.
    pub fn forks(&self, block: BlockId) -> bool {
        let edges = &self.outline[block];
        edges.successors().count() + usize::from(edges.leave != Leave::Never) > 1
            || self[block].instructions.last().is_some_and(|last| last.ends_block())
    }

    /// Makes the edges from `from` to `old` lead to `new`. Phis are the caller's business.
    pub fn redirect(&mut self, from: BlockId, old: BlockId, new: BlockId) {
        let function::Block { taken, next, .. } = &mut self.outline[from];
        [taken, next].into_iter().filter(|edge| **edge == Some(old)).for_each(|edge| *edge = Some(new));
    }

    /// Tells the phis of `block` that what came from `old` now comes from `new`.
    pub fn rename_predecessor(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        let inputs = self[block].phis.iter_mut().flat_map(|phi| &mut phi.inputs);
        inputs.filter(|input| input.0 == old).for_each(|input| input.0 = new);
    }

    /// Puts an empty block on an edge.
    pub fn split_edge(&mut self, from: BlockId, to: BlockId, position: Position) -> BlockId {
        let frame = self[from].frame_at(self[from].end());
        let block = self.add_block(Block { frame, frequency: self.flow(from, to), ..Block::default() }, position);
        self.outline[block].next = Some(to);
        self.redirect(from, to, block);
        self.rename_predecessor(to, from, block);
        block
    }

    /// Leaves only the notes of a block to which nothing leads any more.
    pub fn abandon(&mut self, block: BlockId) {
        let outline = &mut self.outline;
        let notes = outline[block].jump.take().map(|jump| jump.notes).unwrap_or_default();
        outline[block].tail = outline.join(notes, outline[block].tail);
        (outline[block].taken, outline[block].next) = (None, None);
    }

    /// Takes a block's branch away, so that it always goes to `to`.
    pub fn settle_branch(&mut self, block: BlockId, to: BlockId) {
        for other in self.outline[block].successors().filter(|&other| other != to).collect::<Vec<BlockId>>() {
            self[other].phis.iter_mut().for_each(|phi| phi.inputs.retain(|input| input.0 != block));
        }
        self[block].instructions.pop();
        (self[block].taken, self.outline[block].taken, self.outline[block].next) = (0.0, None, Some(to));
    }

    /// Empties the blocks that `before` reached, and that nothing leads to now.
    pub fn drop_unreached(&mut self, before: &Cfg) {
        let cfg = Cfg::of(&self.outline);
        for id in self.ids() {
            self[id].phis.iter_mut().for_each(|phi| phi.inputs.retain(|input| cfg.is_reached(input.0)));
        }
        for &id in before.order.iter().filter(|&&id| id > BlockId::ENTRY && !cfg.is_reached(id)) {
            (self[id].instructions, self[id].phis, self.outline[id].leave) = (Vec::new(), Vec::new(), Leave::Never);
            self.abandon(id);
        }
    }

    /// Where a block jumps to one that nothing else leads to, it takes that one's instructions.
    pub fn merge_blocks(&mut self) {
        let cfg = Cfg::of(&self.outline);
        for &block in cfg.order.iter().filter(|&&block| block >= BlockId::ENTRY) {
            while let Some(next) = self.outline[block].next.filter(|&next| self.can_merge(&cfg, block, next)) {
                let mut moved = core::mem::take(&mut self[next].instructions);
                moved.iter_mut().for_each(|instruction| instruction.serial = 0);
                self[block].instructions.append(&mut moved);
                self[block].taken = self[next].taken;
                (self.outline[block].taken, self.outline[block].next) =
                    (self.outline[next].taken, self.outline[next].next);
                let onward: Vec<BlockId> = self.outline[next].successors().collect();
                onward.into_iter().for_each(|to| self.rename_predecessor(to, next, block));
                self.abandon(next);
            }
        }
    }

    fn can_merge(&self, cfg: &Cfg, block: BlockId, next: BlockId) -> bool {
        let (from, to) = (&self.outline[block], &self.outline[next]);
        let mut following = core::iter::successors(from.after, |&it| self.outline[it].after).take(16);
        let falls_through = following.find(|&it| it == next || !self[it].instructions.is_empty()) == Some(next);
        let is_movable = |it: &Instruction| {
            it.anchor.is_none() && it.op().is_none_or(|op| op.role() == Role::Ordinary && op.switch.is_none())
        };
        let is_loose = |it: &function::Block| it.leave == Leave::Never && !it.jump.is_some_and(|jump| jump.fixed);
        !(falls_through || self.forks(block))
            && cfg.sole_predecessor(next).is_some()
            && next > BlockId::ENTRY
            && is_loose(from)
            && is_loose(to)
            && to.next.is_some_and(|it| it != BlockId::TABLE)
            && self[next].phis.is_empty()
            && !self[next].instructions.is_empty()
            && self[next].instructions.iter().all(is_movable)
    }

    /// Removes copies, phis that choose among equals, and all that no effect depends on.
    pub fn clean(&mut self) {
        let (mut leaders, mut moved) = (Leaders::new(self.homes.len()), Vec::new());
        for instruction in self.blocks.iter().flat_map(|block| &block.instructions) {
            if let (Kind::Copy, [from], [to]) = (&instruction.kind, &instruction.inputs[..], &instruction.results[..])
                && !self.home(from.name).is_bound
                && !self.home(to.name).is_bound
            {
                leaders.join(to.name.0, from.name.0);
                moved.push((from.name, self.home(to.name).unit));
            }
        }
        // A value that the input moved to a callee-saved register had to be there.
        let saved = self.frame(self[self.start].frame).unsaved;
        for (name, unit) in moved.into_iter().filter(|it| it.1.is_some_and(|unit| saved.contains(unit))) {
            self.homes[leaders.of(name).index()].unit = unit;
        }
        let mut has_changed = true;
        while core::mem::take(&mut has_changed) {
            for block in &mut self.blocks {
                block.phis.retain(|phi| {
                    let own = leaders.of(phi.result);
                    let mut others = phi.inputs.iter().map(|input| leaders.of(input.1)).filter(|&name| name != own);
                    let only = others.next().filter(|&first| others.all(|other| other == first));
                    only.inspect(|only| (_, has_changed) = (leaders.join(own.0, only.0), true)).is_none()
                });
            }
        }
        for name in 0..self.homes.len() {
            self.homes[leaders.find(name as u32) as usize].was_spilled |= self.homes[name].was_spilled;
        }
        self.rename_uses(|name| leaders.of(name));
        self.remove_dead();
    }

    fn remove_dead(&mut self) {
        // The block that defines each name, and its phi or else its instruction.
        let mut sources = vec![(0, None, 0); self.homes.len()];
        let mut work: Vec<Name> = Vec::new();
        for (number, block) in self.blocks.iter().enumerate() {
            for (index, phi) in block.phis.iter().enumerate() {
                sources[phi.result.index()] = (number, Some(index), 0);
            }
            for (index, instruction) in block.instructions.iter().enumerate() {
                instruction.results.iter().for_each(|result| sources[result.name.index()] = (number, None, index));
                work.extend(instruction.inputs.iter().filter(|_| !instruction.is_removable()).map(|it| it.name));
            }
        }
        let mut is_needed = vec![false; self.homes.len()];
        while let Some(name) = work.pop() {
            match sources[name.index()] {
                _ if core::mem::replace(&mut is_needed[name.index()], true) => {}
                (block, Some(phi), _) => work.extend(self.blocks[block].phis[phi].inputs.iter().map(|it| it.1)),
                (block, None, index) => {
                    work.extend(self.blocks[block].instructions[index].inputs.iter().map(|it| it.name))
                }
            }
        }
        for block in &mut self.blocks {
            block.phis.retain(|phi| is_needed[phi.result.index()]);
            block
                .instructions
                .retain(|it| !it.is_removable() || it.results.iter().any(|it| is_needed[it.name.index()]));
            for given in block.instructions.iter_mut().filter(|it| matches!(it.kind, Kind::Given)) {
                given.results.retain(|result| is_needed[result.name.index()]);
            }
        }
    }
}
