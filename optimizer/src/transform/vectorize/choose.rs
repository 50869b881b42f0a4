//! Costs every plan of a loop at every factor, and keeps the cheapest.

use alloc::string::String;
use core::fmt::Write;

use super::{
    VectorUnit, builder::NARROW_FLOAT, candidate::Candidate, plan::Plan, print::Printer, request::Request,
    version::Version,
};
use crate::{Reason, analysis::Analyses, function::unwind::EXPOSES_STACK, unit::hints::VectorizeHint};

/// Versions are compared by the product of their costs at these element counts.
const COUNTS: [i64; 3] = [12, 64, 256];
/// A version that loses only below this many elements, and at most this many cycles, is not worth a test of the count.
const FEW: i64 = 4;
const SMALL_LOSS: f64 = 24.0;
/// Branches that do not join again can double a mask's steps each.
const MAX_MASK_STEPS: u32 = 64;
/// The fewest cycles that a scalar loop is taken to spend before its first trip.
const SCALAR_SETUP: f64 = 4.0;

impl Request<'_> {
    /// A version that is good enough to be compared with others.
    fn sketch(&self, analyses: &mut Analyses) -> Result<Version, Reason> {
        let (lowered, mut refusal) = (self.lower(analyses)?, Reason::NotComputable);
        for version in lowered.versions(analyses) {
            match version {
                Err(Reason::NotComputable) => {}
                Err(reason @ (Reason::Registers | Reason::FrameGrowth(_) | Reason::CannotSave(..))) => refusal = reason,
                settled => return settled,
            }
        }
        Err(refusal)
    }

    /// The version with the fewest instructions before its loop.
    pub fn build(&self, analyses: &mut Analyses) -> Result<Version, Reason> {
        let env = analyses.env;
        // A spill in the loop outweighs a few instructions before it.
        let length = |version: &Version| {
            let cycles =
                version.costs.0 + 4 * version.costs.1 + self.unit.setup_cost((version.split + version.prelude) as u32);
            (cycles + if self.least > 0 { 2 * version.detour() } else { 0 }, version.bytes(env))
        };
        let best = self
            .lower(analyses)?
            .versions(analyses)
            .min_by_key(|verdict| verdict.as_ref().map_or((u32::MAX, 0), length));
        best.unwrap_or(Err(Reason::Registers))
    }
}

fn is_about_width(reason: &Reason) -> bool {
    matches!(reason, Reason::TooWide(..)) || *reason == NARROW_FLOAT
}

/// Keeps the first refusal that wider lanes would not cure, or else that of the widest lanes.
fn keep_most_telling(kept: &mut Option<Reason>, reason: Reason) {
    if kept.as_ref().is_none_or(|kept| is_about_width(kept) && reason != NARROW_FLOAT) {
        *kept = Some(reason);
    }
}

/// The best version of a loop. That of an outer loop has to beat `inner`, the best of the loop inside it.
pub fn choose(
    analyses: &mut Analyses,
    candidate: &Candidate,
    unit: &'static dyn VectorUnit,
    hint: Option<VectorizeHint>,
    inner: Option<&Version>,
    log: &mut String,
) -> Result<Version, Reason> {
    let kernel = &candidate.kernel;
    let (least, most) = kernel.facts.range(&analyses.values.graph, candidate.count.trips).bounds(false);
    let profiled = analyses.function[analyses.loops[kernel.id].header].heat.trips;
    let around = |trips: u32| [trips.div_ceil(2), trips, 2 * trips].map(|it| i64::from(it) * kernel.unrolled);
    let counts = profiled.map_or(COUNTS, around).map(|count| {
        i128::from(count).clamp(least * i128::from(kernel.unrolled), most * i128::from(kernel.unrolled)).min(1 << 20)
            as i64
    });
    let fewest = (least * i128::from(kernel.unrolled)).clamp(1, 1 << 20) as i64;
    let (own, inner_trip) = (f64::from(candidate.scalar_cost), f64::from(candidate.inner_cost));
    let inner_trips = candidate.inner_trips;
    let scalar = (own + inner_trip * inner_trips as f64) / kernel.unrolled as f64;
    let score = |version: &Version| counts.iter().map(|&count| version.cost(count, scalar)).product::<f64>();
    let (mut best, mut refusal): (Option<(Version, Plan, u8, bool)>, _) = (None, None);
    let mut refuse = |reason| keep_most_telling(&mut refusal, reason);
    let mut printer = Printer::new(analyses, kernel.id, scalar, log);
    let widest = unit.widest_lane(analyses.env);
    for bits in [8, 16, 32, 64].into_iter().filter(|&bits| bits <= widest) {
        let Ok(plan) = Plan::of(analyses, candidate, unit, bits).map_err(&mut refuse) else { continue };
        if plan.largest_mask() > MAX_MASK_STEPS {
            refuse(Reason::TooManyPaths);
            continue;
        }
        let mut costs = String::new();
        for &factor in unit.factors() {
            let shape = unit.shape(&plan, factor);
            // A width is given for 128-bit registers.
            let width = if shape.is_scalable { 128 * i64::from(factor) / i64::from(bits) } else { shape.lanes };
            let is_met = |wanted: Option<u32>, actual| wanted.is_none_or(|wanted| i64::from(wanted) == actual);
            if !hint.is_none_or(|hint| is_met(hint.width, width) && is_met(hint.interleave, shape.copies)) {
                continue;
            }
            let mut request = Request { candidate, unit, plan: &plan, factor, least: 0, guards_stack: false };
            let mut sketched = request.sketch(analyses);
            if matches!(sketched, Err(Reason::CannotSave(_, EXPOSES_STACK))) {
                request.guards_stack = true;
                sketched = request.sketch(analyses).or(sketched);
            }
            let Ok(version) = sketched.map_err(&mut refuse) else { continue };
            _ = writeln!(
                costs,
                "width {width}, interleave {}: {:?} cycles for {counts:?} elements",
                shape.copies,
                counts.map(|count| (version.cost(count, scalar) + 0.5) as i64)
            );
            if best.as_ref().is_none_or(|(best, ..)| score(&version) < score(best)) {
                best = Some((version, plan.clone(), factor, request.guards_stack));
            }
        }
        printer.plan(analyses, candidate, &plan, &costs);
    }
    printer.finish();
    let is_forced = hint.is_some_and(|hint| hint.width.is_some() || hint.interleave.is_some());
    let refusal = refusal.filter(|reason| !(is_forced && is_about_width(reason)));
    let (version, plan, factor, guards_stack) = best.ok_or(refusal.unwrap_or(Reason::HintUnmet))?;
    let (_, trip, _) = version.costs;
    if hint.is_none()
        && unit.slowness() * f64::from(trip) > scalar * (version.shape.lanes * version.shape.copies) as f64
    {
        return Err(Reason::Unprofitable);
    }
    let rival = inner.map(|inner| own + inner.cost(inner_trips, inner_trip)).filter(|_| hint.is_none());
    if rival.is_some_and(|rival| counts.iter().map(|&count| rival * count as f64).product::<f64>() < score(&version)) {
        return Err(Reason::InnerGainsMore);
    }
    let skipped = analyses.function[candidate.preheader].ops.len() - version.split - version.prelude;
    let scalar_setup = SCALAR_SETUP.max(skipped as f64);
    let pays = |count: &i64| version.cost(*count, scalar) <= scalar * *count as f64 + scalar_setup;
    let is_worthwhile =
        pays(&counts[1]) && score(&version) < counts.iter().map(|&count| scalar * count as f64).product();
    let least = match counts.iter().all(pays) {
        _ if hint.is_some() => 0,
        true => {
            // A scalar trip skips about half of what is conditional.
            let usual = scalar - f64::from(candidate.conditional_cost) / 2.0 / kernel.unrolled as f64;
            let loss = |count: i64| version.cost(count, scalar) - usual * count as f64 - scalar_setup;
            match (fewest..counts[0]).find(pays) {
                _ if loss(fewest) > SMALL_LOSS => {
                    (fewest..counts[0]).find(|&count| loss(count) <= 0.0).unwrap_or(counts[0])
                }
                least => least.filter(|&least| least > fewest.max(FEW)).unwrap_or(0),
            }
        }
        false => (counts[0]..=counts[1]).find(pays).filter(|_| is_worthwhile).ok_or(Reason::Unprofitable)?,
    };
    let version = Request { candidate, unit, plan: &plan, factor, least, guards_stack }.build(analyses)?;
    let whole = |each: f64| each * counts[1] as f64 + scalar_setup;
    let saved = (whole(rival.unwrap_or(scalar)) - version.cost(counts[1], scalar)) / whole(scalar);
    let growth = version.bytes(analyses.env).saturating_sub(inner.map_or(0, |inner| inner.bytes(analyses.env)));
    let worths = analyses.loops.blocks(kernel.id).iter().filter_map(|&block| analyses.function[block].heat.worth);
    let worth = worths.reduce(u32::saturating_add);
    if hint.is_none() && worth.or(unit.usual_worth()).is_some_and(|worth| saved * f64::from(worth) < f64::from(growth))
    {
        let guess = Reason::Unvectorizable("without a profile, it would gain too little for the size of its code");
        return Err(worth.map_or(guess, |_| Reason::NotWorthBytes(growth)));
    }
    Ok(version)
}
