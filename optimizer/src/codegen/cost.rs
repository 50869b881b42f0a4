//! What a whole function costs, as it is laid out.

use alloc::{vec, vec::Vec};

use super::schedule::latency::stalls;
use crate::{
    analysis::cfg::Cfg,
    function::{BlockId, Function},
    ir::{Body, Instruction},
    machine::{cost::OVERHEAD, env::Env},
};

pub struct Cost {
    /// What each block adds to a run of the function.
    pub cycles: Vec<f32>,
    pub bytes: u32,
    /// The part of all those cycles in which it waits.
    pub stalled: f32,
}

impl Cost {
    /// `body` has the same blocks, and says how often they run.
    pub fn of(env: &Env, function: &Function, body: &Body) -> Self {
        let mut cost = Self::without_stalls(env, function, body);
        for (id, cycles) in function.ids().zip(&mut cost.cycles).filter(|it| *it.1 > 0.0) {
            let stalled = env.backend.costs().stall * stalls(env, &function[id].ops) as f32 * body[id].frequency;
            (*cycles, cost.stalled) = (*cycles + stalled, cost.stalled + stalled);
        }
        cost
    }

    fn without_stalls(env: &Env, function: &Function, body: &Body) -> Self {
        let (cfg, mut cost) =
            (Cfg::of(function), Self { cycles: vec![0.0; function.blocks.len()], bytes: 0, stalled: 0.0 });
        // Blocks that start at the same address share a number; `run` is that of the blocks just passed.
        let (mut runs, mut run) = (vec![0; function.blocks.len()], 1);
        for id in function.layout().collect::<Vec<BlockId>>().into_iter().rev() {
            let block = &function[id];
            let follows = |to: Option<BlockId>| to.is_some_and(|to| runs[to.index()] == run);
            let is_inverted = follows(block.taken)
                && block.jump.is_none()
                && block.ops.last().is_some_and(|it| env.backend.invert_branch(env, it).is_some());
            let jumps = cfg.is_reached(id) && block.next.is_some() && !follows(block.next) && !is_inverted;
            if cfg.is_reached(id) {
                let (cycles, bytes) = env.cost_of(&block.ops);
                let is_passed = block.ops.is_empty() && block.label.is_none();
                let jump =
                    if jumps && !is_passed { OVERHEAD * body[id].frequency * (1.0 - body[id].taken) } else { 0.0 };
                (cost.cycles[id.index()], cost.bytes) =
                    (cycles * body[id].frequency + jump, cost.bytes + bytes + 2 * u32::from(jumps));
            }
            run += u32::from(jumps || !block.ops.is_empty() || block.has_data);
            runs[id.index()] = run;
        }
        cost
    }

    /// What a body would cost if it needed no move and no spill, and never waited.
    pub fn least_of(env: &Env, body: &Body) -> Self {
        let mut function = body.outline.clone();
        body.ids().for_each(|id| function[id].ops.extend(body[id].instructions.iter().filter_map(Instruction::op)));
        Self::without_stalls(env, &function, body)
    }

    /// The total if the compiler's chances are much less extreme than it says.
    pub fn evened(&self, body: &Body) -> f32 {
        // About the root of a frequency, which `core` cannot take.
        let root = |frequency: f32| f32::from_bits((frequency.to_bits() + 1f32.to_bits()) / 2);
        self.cycles.iter().zip(&body.blocks).map(|(cycles, block)| cycles / root(block.frequency.max(1e-4))).sum()
    }

    pub fn total(&self) -> f32 {
        self.cycles.iter().sum()
    }
}
