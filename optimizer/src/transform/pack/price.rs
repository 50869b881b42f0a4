//! Weighs the cycles that a pack saves against its bytes.

use super::{
    Packer,
    roll::{Fetch, Rolled},
    seeds::Seed,
    stretch::Stretch,
    version::Version,
};
use crate::{Reason, analysis::Analyses, function::BlockId, ir::frequency::frequencies};

/// A pack must save so many cycles, and this share of those that it replaces, since the model is only a model.
const LEAST_CYCLES: f32 = 2.0;
const LEAST_SHARE: f32 = 0.2;
/// The bytes that it may add for each cycle that it saves on a run of its function.
const BYTES_PER_CYCLE: f32 = 4.0;
/// How far up the dominators an instruction is looked for that has used the vector unit.
const MAX_DOMINATORS: usize = 16;

pub const NO_GAIN: Reason = Reason::Unvectorizable("it would save too little time");
const STALLS: Reason = Reason::Unvectorizable("a vector load would wait for narrower stores");
const TOO_LARGE: Reason = Reason::Unvectorizable("it would gain too little for the size of its code");

/// Refuses vector code of so many cycles in place of scalar code of so many.
pub fn must_gain(scalar: f32, vector: f32) -> Result<(), Reason> {
    (scalar - vector >= LEAST_CYCLES.max(LEAST_SHARE * scalar)).then_some(()).ok_or(NO_GAIN)
}

impl Version {
    pub fn saving(&self) -> f32 {
        self.scalar_cycles - self.vector_cycles
    }
}

impl Packer<'_> {
    /// Refuses a vector load of what the same stretch has just stored in other pieces, or will have on a loop's next trip.
    pub fn must_not_stall(
        &self,
        analyses: &Analyses,
        stretch: &Stretch,
        seed: &Seed,
        rolled: &Rolled,
    ) -> Result<(), Reason> {
        let (graph, repeats) = (&analyses.values.graph, analyses.loops.innermost(stretch.block).is_some());
        let stalls = |fetch: &Fetch| {
            let Some((start, length)) = fetch.span else { return false };
            let is_whole = |id| seed.records.iter().flatten().any(|it| it.address == start && it.stores.contains(&id));
            stretch.touches.iter().enumerate().filter(|(_, it)| it.is_store).any(|(id, store)| {
                let meets = |distance: i64| (1 - i64::from(store.bytes)..length).contains(&distance);
                graph.distance(store.address, start).is_some_and(meets)
                    && (repeats || fetch.loads.iter().any(|&load| load > id))
                    && !is_whole(id)
            })
        };
        if self.unit.waits_for_stores() && rolled.fetches.iter().any(stalls) { Err(STALLS) } else { Ok(()) }
    }

    pub fn weigh(&self, analyses: &Analyses, version: &Version) -> Result<(), Reason> {
        let Analyses { function, cfg, loops, .. } = *analyses;
        must_gain(version.scalar_cycles, version.vector_cycles)?;
        if version.growth <= 0 {
            return Ok(());
        }
        if self.is_cold || loops.innermost(version.block).is_some_and(|id| function[loops[id].header].heat.is_cold) {
            return Err(Reason::Cold);
        }
        let runs = self.frequencies.get_or_init(|| frequencies(function, cfg, loops))[version.block.index()];
        (version.saving() * runs * BYTES_PER_CYCLE >= version.growth as f32).then_some(()).ok_or(TOO_LARGE)
    }

    /// Whether the scalar code must stay for the linker. It need not if it cannot reach `end` without the vector unit.
    pub fn needs_switch(&self, analyses: &Analyses, block: BlockId, end: usize) -> bool {
        let earlier = core::iter::successors(analyses.cfg.dominator(block), |&block| analyses.cfg.dominator(block));
        let earlier = earlier.take(MAX_DOMINATORS).map(|block| &analyses.function[block].ops[..]);
        let mut passed =
            [&analyses.function[block].ops[..end]].into_iter().chain(earlier).flat_map(|ops| ops.iter().rev());
        self.needs_switches && !passed.any(|op| self.unit.needs_unit(analyses.env, op))
    }
}
