//! Natural loops and their nesting.

use alloc::{vec, vec::Vec};
use core::ops::Index;

use super::cfg::Cfg;
use crate::function::{BlockId, Function};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopId(u32);

impl LoopId {
    /// Stands for the lanes of a pack, which are like the trips of a loop that has no blocks.
    pub const LANES: Self = Self(u32::MAX >> 11);

    pub fn number(self) -> u32 {
        self.0
    }
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    pub latches: Vec<BlockId>,
    /// The only block that enters it, if that block goes nowhere else.
    pub preheader: Option<BlockId>,
    /// Zero for an innermost loop.
    pub height: u32,
    /// It holds a cycle that is not a natural loop, or is entered from outside the function or by a jump table.
    pub tangled: bool,
    /// Its run in [`Loops::members`].
    start: u32,
    size: u32,
}

pub struct Loops {
    /// Each loop comes before the one that holds it.
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
    members: Vec<BlockId>,
}

impl Loops {
    pub fn of(function: &Function, cfg: &Cfg) -> Self {
        let mut found = Self { loops: Vec::new(), innermost: vec![None; function.blocks.len()], members: Vec::new() };
        let mut irreducible = Vec::new();
        for &header in cfg.order.iter().rev() {
            let retreating =
                cfg.predecessors(header).iter().copied().take_while(|&from| cfg.rank(from) >= cfg.rank(header));
            let (latches, others): (Vec<_>, Vec<_>) = retreating.partition(|&from| cfg.dominates(header, from));
            irreducible.extend(others.into_iter().flat_map(|from| [from, header]));
            if !latches.is_empty() {
                found.gather(function, cfg, header, latches);
            }
        }
        for block in irreducible {
            let mut holder = found.innermost(block);
            while let Some(id) = holder.filter(|&id| !found[id].tangled) {
                found.loops[id.0 as usize].tangled = true;
                holder = found[id].parent;
            }
        }
        found.number_members(cfg);
        found
    }

    fn gather(&mut self, function: &Function, cfg: &Cfg, header: BlockId, latches: Vec<BlockId>) {
        let id = LoopId(self.loops.len() as u32);
        let entering = &cfg.predecessors(header)[latches.len().min(cfg.predecessors(header).len())..];
        let is_plain = |block: BlockId| function[block].only_leads_to(header);
        let preheader = if let [only] = *entering { Some(only).filter(|&only| is_plain(only)) } else { None };
        let tangled = header < BlockId::ENTRY || entering.iter().any(|&from| from < BlockId::ENTRY);
        let mut work = latches.clone();
        self.loops.push(Loop { header, parent: None, latches, preheader, height: 0, tangled, start: 0, size: 1 });
        self.innermost[header.index()] = Some(id);
        while let Some(block) = work.pop() {
            let Some(mut inner) = self.innermost(block) else {
                self.innermost[block.index()] = Some(id);
                self.loops[id.0 as usize].size += 1;
                work.extend(cfg.predecessors(block));
                continue;
            };
            while let Some(parent) = self[inner].parent {
                inner = parent;
            }
            if inner != id {
                self.loops[inner.0 as usize].parent = Some(id);
                let Loop { header, size, height, .. } = self[inner];
                let outer = &mut self.loops[id.0 as usize];
                (outer.size, outer.height) = (outer.size + size, outer.height.max(height + 1));
                work.extend(cfg.predecessors(header));
            }
        }
    }

    /// Gives each loop a run of blocks that holds its inner loops' runs.
    fn number_members(&mut self, cfg: &Cfg) {
        let (mut free, mut total) = (vec![0; self.loops.len()], 0);
        for index in (0..self.loops.len()).rev() {
            let next = self.loops[index].parent.map_or(&mut total, |parent| &mut free[parent.0 as usize]);
            let start = core::mem::replace(next, *next + self.loops[index].size);
            (self.loops[index].start, free[index]) = (start, start);
        }
        self.members = vec![BlockId::ROOT; total as usize];
        for &block in &cfg.order {
            if let Some(id) = self.innermost(block) {
                self.members[free[id.0 as usize] as usize] = block;
                free[id.0 as usize] += 1;
            }
        }
    }

    /// Inner loops first.
    pub fn ids(&self) -> impl Iterator<Item = LoopId> + use<> {
        (0..self.loops.len() as u32).map(LoopId)
    }

    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    /// A loop's blocks. Those of an innermost loop are in reverse post-order.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        &self.members[self[id].start as usize..][..self[id].size as usize]
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.innermost(block).is_some_and(|inner| {
            self[inner].start.wrapping_sub(self[id].start) < self[id].size && self[inner].size <= self[id].size
        })
    }

    /// The edges that leave a loop for another block of the function.
    pub fn exits(&self, function: &Function, id: LoopId) -> Vec<(BlockId, BlockId)> {
        let edges = self.blocks(id).iter().flat_map(|&from| function[from].successors().map(move |to| (from, to)));
        edges.filter(|&(_, to)| !self.contains(id, to)).collect()
    }

    /// Whether `block` runs exactly once on every trip that comes round again.
    pub fn on_every_trip(&self, cfg: &Cfg, id: LoopId, block: BlockId) -> bool {
        self.innermost(block) == Some(id) && self[id].latches.iter().all(|&latch| cfg.dominates(block, latch))
    }
}

impl Index<LoopId> for Loops {
    type Output = Loop;
    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.0 as usize]
    }
}
