//! Estimates how often each block runs, from the compiler's branch probabilities. The method is Wu and Larus's.

use alloc::{vec, vec::Vec};

use lathe_assembler::SortByRank;
use lathe_isa::Condition;

use super::{Block, Body, Instruction, Kind, Phi};
use crate::{
    analysis::{cfg::Cfg, loops::Loops, probe::branch_test},
    function::{self, BlockId, Function, Leave},
    machine::env::Env,
};

/// The chance that a loop goes round again, where nothing says, and the most that is believed.
const LIKELY_REPEAT: f32 = 0.9;
const MOST_REPEAT: f32 = 0.98;
/// The chance that a value is beyond the limit that it is tested against.
const AT_LIMIT: f32 = 0.12;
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

    /// A compiler gives even chances to a branch that only limits a value, but signals seldom reach their limits.
    pub fn doubt_limits(&mut self, env: &Env, cfg: &Cfg) {
        let mut is_constant = vec![false; self.homes.len()];
        for instruction in cfg.order.iter().flat_map(|&id| &self[id].instructions) {
            let is_fixed = instruction.op().is_some() && instruction.is_pure();
            let is_fixed = is_fixed && instruction.inputs.iter().all(|input| is_constant[input.name.index()]);
            instruction.results.iter().for_each(|result| is_constant[result.name.index()] = is_fixed);
        }
        let only_chooses_constant = |from: BlockId, to: BlockId| {
            let makes_constants = self[to]
                .instructions
                .iter()
                .all(|it| it.is_pure() && it.results.iter().all(|it| is_constant[it.name.index()]));
            let onward = self.outline[to].next.filter(|_| cfg.sole_predecessor(to).is_some() && makes_constants);
            let (from, join) = onward.map_or((from, to), |join| (to, join));
            let is_limit = |phi: &Phi| {
                phi.from(from).is_some_and(|name| is_constant[name.index()])
                    && phi.inputs.iter().any(|input| !is_constant[input.1.index()])
            };
            cfg.rank(join) > cfg.rank(from) && self[join].phis.iter().any(is_limit)
        };
        let chance = |&id: &BlockId| {
            let (relation, _) = branch_test(env, self[id].instructions.last().filter(|it| it.ends_block())?.op()?)?;
            let is_open = ![Condition::Eq, Condition::Ne].contains(&relation) && (0.3..0.7).contains(&self[id].taken);
            let edges = [self.outline[id].taken.filter(|_| is_open)?, self.outline[id].next?];
            match edges.map(|to| only_chooses_constant(id, to)) {
                [true, false] => Some((id, AT_LIMIT)),
                [false, true] => Some((id, 1.0 - AT_LIMIT)),
                _ => None,
            }
        };
        let chances: Vec<(BlockId, f32)> = cfg.order.iter().filter_map(chance).collect();
        chances.into_iter().for_each(|(id, chance)| self[id].taken = chance);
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
