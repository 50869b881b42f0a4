//! Predecessors, block orders and dominators.

use alloc::{vec, vec::Vec};

use crate::function::{BlockId, Function};

const UNREACHED: u32 = u32::MAX;

pub struct Cfg {
    /// The reachable blocks in reverse post-order.
    pub order: Vec<BlockId>,
    rank: Vec<u32>,
    position: Vec<u32>,
    predecessor_starts: Vec<u32>,
    predecessors: Vec<BlockId>,
    dominator: Vec<BlockId>,
    /// Each block's number in a pre-order of the dominator tree, and the size of its subtree.
    subtree: Vec<(u32, u32)>,
}

impl Cfg {
    pub fn of(function: &Function) -> Self {
        let count = function.blocks.len();
        let order = reverse_post_order(function);
        let (mut rank, mut position) = (vec![UNREACHED; count], vec![0; count]);
        order.iter().zip(0..).for_each(|(block, number)| rank[block.index()] = number);
        function.layout().zip(0..).for_each(|(block, number)| position[block.index()] = number);

        let mut predecessor_starts = vec![0; count + 1];
        let edges = || order.iter().flat_map(|&from| function[from].successors().map(move |to| (from, to)));
        edges().for_each(|(_, to)| predecessor_starts[to.index()] += 1);
        (1..=count).for_each(|index| predecessor_starts[index] += predecessor_starts[index - 1]);
        let mut predecessors = vec![BlockId::ROOT; predecessor_starts[count] as usize];
        // Filled backward, so the latest in `order` comes first. That keeps a join of many blocks linear below.
        for (from, to) in edges() {
            predecessor_starts[to.index()] -= 1;
            predecessors[predecessor_starts[to.index()] as usize] = from;
        }
        let mut cfg = Self {
            order,
            rank,
            position,
            predecessor_starts,
            predecessors,
            dominator: Vec::new(),
            subtree: Vec::new(),
        };
        cfg.find_dominators(count);
        cfg
    }

    /// Cooper, Harvey and Kennedy's iteration.
    fn find_dominators(&mut self, count: usize) {
        let mut dominator: Vec<Option<BlockId>> = vec![None; count];
        dominator[BlockId::ROOT.index()] = Some(BlockId::ROOT);
        loop {
            let mut changed = false;
            for &block in &self.order[1..] {
                // A way back from below changes nothing, and following it up through a deep nest takes long.
                let tells = |from: &BlockId| {
                    dominator[from.index()].is_some() && (self.subtree.is_empty() || !self.dominates(block, *from))
                };
                let known = self.predecessors(block).iter().copied().filter(tells);
                let common = known.reduce(|mut a, mut b| {
                    while a != b {
                        let later = if self.rank(a) > self.rank(b) { &mut a } else { &mut b };
                        *later = dominator[later.index()].unwrap_or(BlockId::ROOT);
                    }
                    a
                });
                changed |= core::mem::replace(&mut dominator[block.index()], common) != common;
            }
            if !changed && !self.subtree.is_empty() {
                return;
            }
            self.dominator = dominator.iter().map(|block| block.unwrap_or(BlockId::ROOT)).collect();
            self.number_subtrees();
        }
    }

    fn number_subtrees(&mut self) {
        self.subtree = vec![(0, 1); self.dominator.len()];
        for &block in self.order[1..].iter().rev() {
            let parent = self.dominator[block.index()].index();
            self.subtree[block.index()].0 = self.subtree[parent].1;
            self.subtree[parent].1 += self.subtree[block.index()].1;
        }
        for &block in &self.order[1..] {
            self.subtree[block.index()].0 += self.subtree[self.dominator[block.index()].index()].0;
        }
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors
            [self.predecessor_starts[block.index()] as usize..self.predecessor_starts[block.index() + 1] as usize]
    }

    pub fn sole_predecessor(&self, block: BlockId) -> Option<BlockId> {
        if let [only] = self.predecessors(block) { Some(*only) } else { None }
    }

    pub fn is_reached(&self, block: BlockId) -> bool {
        self.rank(block) != UNREACHED
    }

    /// The block's place in [`Self::order`].
    pub fn rank(&self, block: BlockId) -> u32 {
        self.rank[block.index()]
    }

    /// The block's place in the layout.
    pub fn position(&self, block: BlockId) -> u32 {
        self.position[block.index()]
    }

    pub fn dominator(&self, block: BlockId) -> Option<BlockId> {
        (block != BlockId::ROOT).then(|| self.dominator[block.index()])
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (start, size) = self.subtree[above.index()];
        self.subtree[below.index()].0.wrapping_sub(start) < size
    }

    /// Runs a backward problem to its fixed point. `update` says whether a block's entry state changed.
    pub fn solve_backward(&self, mut update: impl FnMut(BlockId) -> bool) {
        let mut stale = vec![true; self.rank.len()];
        let mut again = true;
        while core::mem::take(&mut again) {
            for &block in self.order.iter().rev() {
                if core::mem::take(&mut stale[block.index()]) && update(block) {
                    for &from in self.predecessors(block) {
                        stale[from.index()] = true;
                        again |= self.rank(from) >= self.rank(block);
                    }
                }
            }
        }
    }
}

fn reverse_post_order(function: &Function) -> Vec<BlockId> {
    let mut seen = vec![false; function.blocks.len()];
    let mut order = Vec::with_capacity(function.blocks.len());
    let mut stack = vec![(BlockId::ROOT, false)];
    while let Some((block, finished)) = stack.pop() {
        if finished {
            order.push(block);
        } else if !core::mem::replace(&mut seen[block.index()], true) {
            stack.push((block, true));
            stack.extend(function[block].successors().filter(|next| !seen[next.index()]).map(|next| (next, false)));
        }
    }
    order.reverse();
    order
}
