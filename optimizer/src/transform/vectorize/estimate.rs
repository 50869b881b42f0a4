//! What a vector version of a loop costs, at any count.

use super::{Shape, code::Code};
use crate::{
    ir::region::{Extra, Phase},
    machine::env::Env,
};

#[derive(Clone, Copy)]
pub struct Estimate {
    pub shape: Shape,
    /// Cycles that are spent once, on each trip, and on each trip of a separate tail.
    pub once: f32,
    pub trip: f32,
    pub tail: Option<f32>,
}

impl Estimate {
    /// That of blocks, each with its number of instructions.
    pub fn of(env: &Env, shape: Shape, blocks: impl Iterator<Item = (Extra, usize)>) -> Self {
        let (costs, mut estimate) = (env.backend.costs(), Self { shape, once: 0.0, trip: 0.0, tail: None });
        for (Extra { phase, times, cycles, .. }, count) in blocks {
            match phase {
                Phase::Entry => estimate.once += cycles + (costs.before_loop - 1.0) * count as f32,
                Phase::Once => estimate.once += cycles,
                Phase::Drain => estimate.once += cycles.max(costs.after_vector * count as f32),
                Phase::Trip => estimate.trip += times * cycles,
                Phase::Tail => *estimate.tail.get_or_insert(0.0) += times * cycles,
            }
        }
        estimate
    }

    /// That of a plan's own lines, without the scalars that they need.
    pub fn of_code(env: &Env, shape: Shape, code: &Code) -> Self {
        let stretches =
            code.main.iter().map(|it| (it.phase, it.times, &it.lines)).chain([(Phase::Entry, 1.0, &code.setup)]);
        let blocks = stretches.map(|(phase, times, lines)| {
            (Extra { phase, times, cycles: lines.iter().map(|line| line.cycles).sum(), exit: None }, lines.len())
        });
        Self::of(env, shape, blocks)
    }

    /// The modelled cycles for `count` elements, of which scalar code takes `scalar` each.
    pub fn cost(&self, count: i64, scalar: f32) -> f32 {
        let Shape { lanes, copies, has_scalar_tail, takes_pairs, .. } = self.shape;
        let (whole, rest) = (count / (lanes * copies), count % (lanes * copies));
        let tail = match has_scalar_tail {
            // The counts that are costed stand for their neighbours too, of which half are odd.
            true if takes_pairs => self.trip * (rest as u64 / 2).div_ceil(lanes as u64 / 2) as f32 + scalar / 2.0,
            true => rest as f32 * scalar,
            false => self.tail.unwrap_or(self.trip) * (rest as u64).div_ceil(lanes as u64) as f32,
        };
        self.once + self.trip * whole as f32 + tail
    }
}
