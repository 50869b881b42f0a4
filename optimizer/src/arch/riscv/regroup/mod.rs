//! Gives a loop that steps by `vl` larger register groups, so that its scalar work is done less often.
//!
//! ```text
//! preheader ─▶ checks ─▶ set-up ─▶ the copy, for whole groups ─▶ folding of totals ─▶ the loop
//!                 └──────────────────────────────────────────────────────────────────────▲
//! ```
//!
//! The loop stays, and makes at least its last whole trip. So it leaves every register as it would have, and an element
//! is in the same lane of a total. `strip` reads the loop, `groups` finds registers, and `emit` writes the copy.

mod emit;
mod forms;
mod groups;
mod strip;

use alloc::vec::Vec;

use self::{emit::Version, strip::Strip};
use super::vsetvli::model::Model;
use crate::{
    Pass, Reason,
    analysis::{Analyses, loops::LoopId},
    function::edit::Edits,
    peephole::{prepare::ops, session::Session},
    unit::log::Log,
};

/// The logarithms of what groups may be multiplied by.
const DOUBLINGS: [i8; 3] = [1, 2, 3];
/// Copies are compared by the product of their costs at these counts, unless the count is known.
const COUNTS: [i64; 3] = [12, 64, 256];
/// The share of that product which a copy must save, for its bytes.
const LEAST_GAIN: f32 = 0.1;

pub fn run(session: &mut Session) {
    let env = session.env;
    let may_grow = !(env.favours_size || session.is_cold || session.confinement.is_some());
    if cfg!(feature = "vectorize") && env.options.vectorize && may_grow {
        let enabled = env.keep_permitted();
        session.run(plan);
        env.features.set(enabled);
    }
}

fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let is_concerned = |&id: &LoopId| analyses.loops[id].height == 0 && ops(analyses, id).any(|op| op.is_vector());
    let concerned: Vec<LoopId> = analyses.loops.ids().filter(is_concerned).collect();
    let Some(model) = (!concerned.is_empty()).then(|| Model::of(analyses)).flatten() else { return };
    for id in concerned {
        let Some(strip) = Strip::of(analyses, &model, id) else { continue };
        let verdict = strip.and_then(|strip| best_copy(analyses, &strip));
        log.decide(analyses, Pass::Regroup, id, verdict).into_iter().for_each(|copy| copy.install(edits));
    }
}

fn best_copy(analyses: &Analyses, strip: &Strip) -> Result<Version, Reason> {
    let (env, heat) = (analyses.env, analyses.function[strip.header].heat);
    (!heat.is_cold).then_some(()).ok_or(Reason::Cold)?;
    let likely = strip.known_count.or(heat.trips.map(|trips| i64::from(trips) * strip.lanes()));
    let counts = likely.map_or(COUNTS, |count| [count.min(1 << 20); 3]);
    let score = |cycles: &dyn Fn(i64) -> f32| counts.map(cycles).iter().product::<f32>();
    let copies = DOUBLINGS.map(|doublings| Version::of(analyses, strip, doublings));
    let refusal = copies[0].as_ref().err().cloned().unwrap_or(Reason::Unprofitable);
    let scored = copies.into_iter().flatten().map(|copy| (score(&|count| copy.cycles(env, strip, count)), copy));
    let goal = (1.0 - LEAST_GAIN)
        * score(&|count| strip.cycles(env, 0) * (count as u64).div_ceil(strip.lanes() as u64) as f32);
    let best = scored.filter(|it| it.0 < goal || env.options.ignores_costs).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|best| best.1).ok_or(refusal)
}
