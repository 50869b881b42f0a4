//! Estimates how often each block runs, from the compiler's branch probabilities. The method is Wu and Larus's.

use alloc::{vec, vec::Vec};

use lathe_assembler::SortByRank;

use super::{Block, Body, Instruction, Kind};
use crate::{
    analysis::{cfg::Cfg, loops::Loops},
    function::{self, BlockId, Function, Leave},
};

/// The chance that a loop goes round again, where nothing says, and the most that is believed.
const LIKELY_REPEAT: f32 = 0.9;
const MOST_REPEAT: f32 = 0.98;
/// No branch is taken to be certain.
const LEAST_CHANCE: f32 = 0.01;

/// How often each block of a function runs for each run of that.
pub fn frequencies(function: &Function, cfg: &Cfg, loops: &Loops) -> Vec<f32> {
    let last = |block: &function::Block| {
        let instructions = block.ops.last().map(|&op| Instruction::new(Kind::Op(op), Vec::new(), Vec::new()));
        Block { instructions: instructions.into_iter().collect(), ..Block::default() }
    };
    let mut body =
        Body { blocks: function.blocks.iter().map(last).collect(), outline: function.clone(), ..Body::default() };
    body.guess_branches(loops);
    body.estimate_frequencies(cfg, loops);
    body.blocks.iter().map(|block| block.frequency).collect()
}

impl Body {
    /// Sets the chance of each branch.
    pub fn guess_branches(&mut self, loops: &Loops) {
        for id in self.ids() {
            let (edges, branch) = (&self.outline[id], self[id].instructions.last().filter(|it| it.ends_block()));
            let stays =
                |to: Option<BlockId>| loops.innermost(id).zip(to).is_some_and(|(it, to)| loops.contains(it, to));
            self[id].taken = match branch.and_then(|it| it.op()) {
                None => 0.0,
                Some(_) if edges.next.is_none() => 1.0,
                Some(op) if op.switch.is_some() => LEAST_CHANCE,
                Some(op) if let Some(percent) = op.taken_percent => {
                    (f32::from(percent) / 100.0).clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE)
                }
                Some(_) if stays(edges.taken) == stays(edges.next) => 0.5,
                Some(_) if stays(edges.taken) && edges.leave == Leave::Never => LIKELY_REPEAT,
                Some(_) => 1.0 - LIKELY_REPEAT,
            };
        }
    }

    /// Sets each block's frequency from those chances, and from a profile's counts of trips.
    pub fn estimate_frequencies(&mut self, cfg: &Cfg, loops: &Loops) {
        let mut trips = vec![1.0; self.blocks.len()];
        for id in loops.ids() {
            let (header, mut blocks) = (loops[id].header, loops.blocks(id).to_vec());
            blocks.sort_by_rank(|&block| cfg.rank(block));
            self.spread(cfg, &blocks, &trips);
            let repeat: f32 = loops[id].latches.iter().map(|&latch| self.flow(latch, header)).sum();
            let profiled = self.outline[header].heat.trips.map(|trips| trips.clamp(1, 1 << 10) as f32);
            trips[header.index()] = profiled.unwrap_or(1.0 / (1.0 - repeat.min(MOST_REPEAT)));
        }
        self.spread(cfg, &cfg.order, &trips);
    }

    /// Follows one run of the first block through the others.
    fn spread(&mut self, cfg: &Cfg, blocks: &[BlockId], trips: &[f32]) {
        self[blocks[0]].frequency = 1.0;
        for &block in &blocks[1..] {
            let earlier: Vec<_> =
                cfg.predecessors(block).iter().filter(|&&from| cfg.rank(from) < cfg.rank(block)).collect();
            let entries: f32 = earlier.into_iter().map(|&from| self.flow(from, block)).sum();
            self[block].frequency = (entries * trips[block.index()]).clamp(1e-4, 1e6);
        }
    }
}
