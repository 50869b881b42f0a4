//! Costs every plan of a loop at every factor, and keeps the cheapest.

use alloc::{string::String, vec::Vec};
use core::fmt::Write;

use super::{
    VectorUnit,
    builder::NARROW_FLOAT,
    candidate::Candidate,
    estimate::Estimate,
    place::{Checks, Placed},
    plan::Plan,
    print::Printer,
    request::Request,
    version::Version,
};
use crate::{
    Reason, analysis::Analyses, codegen::select::Tables, function::unwind::EXPOSES_STACK, machine::cost::BYTE,
    unit::hints::VectorizeHint,
};

/// Versions are compared by the product of their costs at these element counts.
const COUNTS: [i64; 3] = [12, 64, 256];
/// A version that loses only below this many elements, and at most this many cycles, is not worth a test of the count.
const FEW: i64 = 4;
const SMALL_LOSS: f32 = 24.0;
/// Branches that do not join again can double a mask's steps each.
const MAX_MASK_STEPS: u32 = 64;
/// The fewest cycles that a scalar loop is taken to spend before its first trip.
const SCALAR_SETUP: f32 = 4.0;
/// The bytes that all of a loop's time is worth in a file that was compiled for size.
const WORTH_WHEN_SMALL: u32 = 160;
/// A version that is likely to score this many times the best one's is not placed to find out.
const HOPELESS: f64 = 1.15;
/// The most places at which registers are sought, once one has had enough.
const MAX_ALLOCATIONS: usize = 3;

fn lacks_registers(reason: &Reason) -> bool {
    matches!(reason, Reason::Registers | Reason::VectorRegisters | Reason::FrameGrowth(_) | Reason::CannotSave(..))
}

/// What the sketches of one loop learn from those before, since all have much the same checks and set-up.
struct Precedent {
    style: Checks,
    /// How many places the first version passed over, for lack of some value.
    skipped: usize,
    /// What the best version's checks and set-up add to its own lines, and its score.
    best: Option<(f32, f64)>,
}

impl Request<'_> {
    /// A cost that is good enough to be compared with others.
    fn sketch(&self, analyses: &mut Analyses, choice: &Choice, precedent: &mut Precedent) -> Result<Estimate, Reason> {
        let lowered = self.lower(analyses)?;
        let own = self.with_search(Estimate::of_code(analyses.env, lowered.shape, &lowered.code));
        if let Some((around, best)) = precedent.best {
            let likely = Estimate { once: own.once + around, ..own };
            if choice.score(&likely) > HOPELESS * best {
                return Ok(likely);
            }
        }
        let mut forks: Vec<_> = lowered.forks(analyses).into_iter().enumerate().collect();
        let skipped = precedent.skipped.min(forks.len());
        forks.rotate_left(skipped);
        let mut placed =
            forks.into_iter().map(|(number, fork)| Ok((number, lowered.place(analyses, fork, precedent.style)?)));
        let (skipped, placed) =
            placed.find(|it| !matches!(it, Err(Reason::NotComputable))).unwrap_or(Err(Reason::NotComputable))?;
        (precedent.style, precedent.skipped) = (placed.check_cycles.map_or(precedent.style, Checks::Assumed), skipped);
        let estimate = self.with_search(lowered.forecast(analyses, &placed)?);
        let score = choice.score(&estimate);
        precedent.best = precedent.best.filter(|best| best.1 <= score).or(Some((estimate.once - own.once, score)));
        Ok(estimate)
    }

    /// The version with the fewest instructions before its loop.
    pub fn build(&self, analyses: &mut Analyses) -> Result<Version, Reason> {
        let (lowered, before_loop) = (self.lower(analyses)?, analyses.env.backend.costs().before_loop);
        // A spill in the loop outweighs a few instructions before it.
        let length = |estimate: &Estimate, (shared, repeated): (usize, usize)| {
            estimate.once
                + 4.0 * estimate.trip
                + (before_loop - 4.0 * BYTE) * shared as f32
                + before_loop * repeated as f32
        };
        let (mut drafts, mut refusal) = (Vec::<Placed>::new(), Reason::NotComputable);
        let preheader = &analyses.function[self.candidate.preheader].ops;
        for fork in lowered.forks(analyses) {
            let whole = drafts.iter().find(|draft| draft.preheader().0 == preheader.len());
            if whole.is_some_and(|whole| !fork.follows_need(preheader, whole)) {
                continue;
            }
            match lowered.place(analyses, fork, Checks::Shared) {
                Ok(placed) => drafts.push(placed),
                Err(reason) => refusal = if refusal == Reason::NotComputable { reason } else { refusal },
            }
        }
        drafts.sort_by(|a, b| length(&a.estimate, a.preheader()).total_cmp(&length(&b.estimate, b.preheader())));
        let (mut best, mut made) = (None::<(f32, Version)>, 0);
        for placed in &drafts {
            if made == MAX_ALLOCATIONS
                || best.as_ref().is_some_and(|best| best.0 <= length(&placed.estimate, placed.preheader()))
            {
                break;
            }
            let mut verdict = lowered.allocate(analyses, placed);
            for style in [Checks::Apart, Checks::AfterSaving].into_iter().filter(|_| !lowered.checks.is_empty()) {
                if matches!(verdict, Err(Reason::Registers)) {
                    verdict =
                        lowered.place(analyses, placed.fork, style).and_then(|it| lowered.allocate(analyses, &it));
                }
            }
            match verdict {
                Ok(version) => {
                    let detour = if self.least > 0 { 2.0 * version.detour() as f32 } else { 0.0 };
                    let own = length(&version.estimate, (version.split, version.prelude)) + detour;
                    (best, made) = (best.filter(|best| best.0 <= own).or(Some((own, version))), made + 1);
                }
                Err(reason @ (Reason::Unverified | Reason::VectorRegisters)) => return Err(reason),
                Err(reason) => refusal = if reason == Reason::NotComputable { Reason::Registers } else { reason },
            }
        }
        best.map(|(_, best)| Version { estimate: self.with_search(best.estimate), ..best }).ok_or(refusal)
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

/// What the versions of one loop are measured against.
pub struct Choice<'c> {
    candidate: &'c Candidate,
    hint: Option<VectorizeHint>,
    /// The best version of the loop inside it.
    inner: Option<&'c (Version, Candidate)>,
    counts: [i64; 3],
    fewest: i64,
    most: i64,
    /// The cycles of an element in the fallback.
    scalar: f32,
    /// The scalar code has just been unrolled, or would be, and much of it will fold away.
    pub will_fold: bool,
}

impl<'c> Choice<'c> {
    pub fn new(
        analyses: &Analyses,
        candidate: &'c Candidate,
        hint: Option<VectorizeHint>,
        inner: Option<&'c (Version, Candidate)>,
    ) -> Self {
        let kernel = &candidate.kernel;
        let (least, most) = kernel.facts.range(&analyses.values.graph, candidate.count.trips).bounds(false);
        let [least, most] = [least, most].map(|trips| (trips * i128::from(kernel.unrolled)).min(1 << 20) as i64);
        let profiled = analyses.function[analyses.loops[kernel.id].header].heat.trips;
        // A search may end at any trip, and its count may be the greatest.
        let (profiled, least, most) = match &kernel.tests {
            Some(tests) => (Some(tests.likely_trips), 1, if least == 0 { i64::MAX } else { most }),
            None => (profiled, least, most),
        };
        let around = |trips: u32| [trips.div_ceil(2), trips, 2 * trips].map(|it| i64::from(it) * kernel.unrolled);
        let counts = profiled.map_or(COUNTS, around).map(|count| count.clamp(least, most));
        let scalar =
            (candidate.scalar_cost + candidate.inner_cost * candidate.inner_trips as f32) / kernel.unrolled as f32;
        let choice = Self { candidate, hint, inner, counts, fewest: least.max(1), most, scalar, will_fold: false };
        match choice.rival().filter(|_| candidate.is_interchanged) {
            Some(fallback) => Self { scalar: fallback, inner: None, ..choice },
            None => choice,
        }
    }

    fn score(&self, estimate: &Estimate) -> f64 {
        self.counts.iter().map(|&count| f64::from(estimate.cost(count, self.scalar))).product()
    }

    /// The score of code that takes so many cycles for each element.
    fn score_at(&self, each: f32) -> f64 {
        self.counts.iter().map(|&count| f64::from(each) * count as f64).product()
    }

    /// Whether a version, with `around` cycles more, is faster than a loop whose trips take `cycles`.
    pub fn beats(&self, estimate: Estimate, around: f32, cycles: f32) -> bool {
        let whole = Estimate { once: estimate.once + around, ..estimate };
        self.score(&whole) < self.score_at(cycles / self.candidate.kernel.unrolled as f32)
    }

    /// The cheapest version for which there are registers.
    pub fn best(
        &mut self,
        analyses: &mut Analyses,
        unit: &'static dyn VectorUnit,
        tables: &Tables,
        log: &mut String,
    ) -> Result<Version, Reason> {
        let (candidate, hint, mut refusal) = (self.candidate, self.hint, None);
        let mut refuse = |reason| keep_most_telling(&mut refusal, reason);
        let (mut plans, mut sketches) = (Vec::new(), Vec::new());
        let mut precedent = Precedent { style: Checks::Shared, skipped: 0, best: None };
        let mut printer = Printer::new(analyses, candidate.kernel.id, self.scalar, log);
        for bits in
            [8, 16, 32, 64].into_iter().filter(|&bits| bits <= unit.widest_lane(analyses.env)).collect::<Vec<u8>>()
        {
            // Where narrower lanes do, these seldom repay the time that costing them takes.
            if bits == 64 && sketches.iter().any(|&(_, plan, _)| !Plan::is_mixed(&plans[plan])) {
                break;
            }
            for plan in Plan::all_of(analyses, candidate, unit, &tables.lanes, bits) {
                let Ok(plan) = plan.map_err(&mut refuse) else {
                    continue;
                };
                if plan.largest_mask() > MAX_MASK_STEPS {
                    refuse(Reason::TooManyPaths);
                    continue;
                }
                let mut costs = String::new();
                for &factor in unit.factors(analyses, &plan, self.counts[0]) {
                    let shape = unit.shape(&plan, factor);
                    // A width is given for 128-bit registers.
                    let width = if shape.is_scalable { 128 * i64::from(factor) / i64::from(bits) } else { shape.lanes };
                    let is_met = |wanted: Option<u32>, actual| wanted.is_none_or(|wanted| i64::from(wanted) == actual);
                    if !hint.is_none_or(|hint| is_met(hint.width, width) && is_met(hint.interleave, shape.copies)) {
                        continue;
                    }
                    let request =
                        Request { candidate, unit, tables, plan: &plan, factor, least: 0, guards_stack: false };
                    let Ok(estimate) = request.sketch(analyses, self, &mut precedent).map_err(&mut refuse) else {
                        continue;
                    };
                    let cycles = self.counts.map(|count| (estimate.cost(count, self.scalar) + 0.5) as i64);
                    _ = writeln!(
                        costs,
                        "width {width}, interleave {}: {cycles:?} cycles for {:?} elements",
                        shape.copies, self.counts
                    );
                    sketches.push((estimate, plans.len(), factor));
                }
                printer.plan(analyses, candidate, &plan, &costs);
                plans.push(plan);
            }
        }
        printer.finish();
        self.scalar = plans.iter().filter(|_| self.will_fold).map(Plan::scalar_steps).fold(self.scalar, f32::min);
        sketches.sort_by(|a, b| self.score(&a.0).total_cmp(&self.score(&b.0)));
        let (mut shortage, mut mixed) = (None, None::<Version>);
        let is_within = |version: &Version, other: &Estimate| self.score(&version.estimate) <= self.score(other);
        for (estimate, plan, factor) in sketches {
            if mixed.as_ref().is_some_and(|mixed| is_within(mixed, &estimate)) {
                break;
            }
            let request =
                Request { candidate, unit, tables, plan: &plans[plan], factor, least: 0, guards_stack: false };
            match self.settle(analyses, request, &estimate) {
                Ok(version) if mixed.as_ref().is_some_and(|mixed| is_within(mixed, &version.estimate)) => break,
                // Two widths take more registers and bytes than a sketch shows, so the next may yet be better.
                Ok(version) if plans[plan].is_mixed() => mixed = Some(version),
                Err(Reason::Unverified) => return Err(Reason::Unverified),
                Err(reason) if lacks_registers(&reason) || plans[plan].is_mixed() => {
                    shortage = shortage.or(Some(reason))
                }
                Err(_) if mixed.is_some() => break,
                verdict => return verdict,
            }
        }
        if let Some(version) = mixed {
            return Ok(version);
        }
        let is_forced = hint.is_some_and(|hint| hint.width.is_some() || hint.interleave.is_some());
        Err(shortage.or(refusal.filter(|reason| !(is_forced && is_about_width(reason)))).unwrap_or(Reason::HintUnmet))
    }

    /// What an element takes with the inner loop vectorized instead.
    fn rival(&self) -> Option<f32> {
        let Candidate { scalar_cost, inner_cost, inner_trips, .. } = *self.candidate;
        let (version, inner) = self.inner.filter(|_| self.hint.is_none())?;
        let each = inner.kernel.unrolled;
        Some(scalar_cost + version.estimate.cost(inner_trips * each, inner_cost / each as f32))
    }

    /// The fewest elements for which a version is to run, if it pays at all.
    fn least_count(&self, analyses: &Analyses, estimate: &Estimate, scalar_setup: f32) -> Result<i64, Reason> {
        let Self { candidate, counts, fewest, scalar, .. } = *self;
        let elements = (estimate.shape.lanes * estimate.shape.copies) as f32;
        let pays = |count: &i64| estimate.cost(*count, scalar) <= scalar * *count as f32 + scalar_setup;
        // A scalar trip skips about half of what is conditional.
        let usual = scalar - candidate.conditional_cost / 2.0 / candidate.kernel.unrolled as f32;
        let loss = |count: i64| estimate.cost(count, scalar) - usual * count as f32 - scalar_setup;
        match counts.iter().all(pays) {
            _ if self.hint.is_some() => Ok(0),
            _ if analyses.env.backend.costs().vector_slowness * estimate.trip > scalar * elements => {
                Err(Reason::Unprofitable)
            }
            _ if self.rival().is_some_and(|rival| self.score_at(rival) < self.score(estimate)) => {
                Err(Reason::InnerGainsMore)
            }
            true if loss(fewest) > SMALL_LOSS => {
                Ok((fewest..counts[0]).find(|&count| loss(count) <= 0.0).unwrap_or(counts[0]))
            }
            true => Ok((fewest..counts[0]).find(pays).filter(|&least| least > fewest.max(FEW)).unwrap_or(0)),
            false => {
                let is_worthwhile = pays(&counts[1]) && self.score(estimate) < self.score_at(scalar);
                (counts[0]..=counts[1]).find(pays).filter(|_| is_worthwhile).ok_or(Reason::Unprofitable)
            }
        }
    }

    /// Builds a version, if it is worth its bytes.
    fn settle(&self, analyses: &mut Analyses, mut request: Request, sketch: &Estimate) -> Result<Version, Reason> {
        let (env, candidate, count) = (analyses.env, self.candidate, self.counts[1]);
        let preheader = analyses.function[candidate.preheader].ops.len();
        request.least = self.least_count(analyses, sketch, SCALAR_SETUP)?;
        (request.least <= self.most).then_some(()).ok_or(Reason::Unprofitable)?;
        let mut built = request.build(analyses);
        if matches!(built, Err(Reason::CannotSave(_, EXPOSES_STACK))) {
            request.guards_stack = true;
            built = request.build(analyses).or(built);
        }
        let version = built?;
        let scalar_setup = SCALAR_SETUP.max((preheader - version.split - version.prelude) as f32);
        self.least_count(analyses, &version.estimate, scalar_setup)?;
        let whole = |each: f32| each * count as f32 + scalar_setup;
        let saved = (whole(self.rival().unwrap_or(self.scalar)) - version.estimate.cost(count, self.scalar))
            / whole(self.scalar);
        let growth = (version.bytes(env) + candidate.peeled_bytes)
            .saturating_sub(self.inner.map_or(0, |(inner, _)| inner.bytes(env)));
        let worths =
            analyses.loops.blocks(candidate.kernel.id).iter().filter_map(|&block| analyses.function[block].heat.worth);
        let worth = worths.reduce(u32::saturating_add);
        let usual = if env.favours_size { Some(WORTH_WHEN_SMALL) } else { request.unit.usual_worth() };
        if self.hint.is_none() && worth.or(usual).is_some_and(|worth| saved * (worth as f32) < growth as f32) {
            let guess = Reason::Unvectorizable("without a profile, it would gain too little for the size of its code");
            return Err(worth.map_or(guess, |_| Reason::NotWorthBytes(growth)));
        }
        Ok(version)
    }
}
