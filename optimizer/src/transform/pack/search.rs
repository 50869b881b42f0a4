//! Tries the seeds of a stretch, the largest first, and keeps each that pays.

use alloc::{format, string::String, vec, vec::Vec};
use core::{fmt::Write, ops::Range};

use hashbrown::HashSet;

use super::{
    Packer,
    likeness::Likeness,
    price::{NO_GAIN, must_gain},
    residue::Residue,
    roll::Rolled,
    seeds::{FIELDS, LANES, Record, Seed},
    stretch::{Stretch, TouchId},
    version::{Attempt, Version},
};
use crate::{
    Pass, Reason,
    analysis::Analyses,
    machine::cost::VectorWork,
    transform::vectorize::plan::{Kind, Pairing},
};

/// The most seeds of one stretch that are rolled, and the most records that several runs of stores may have together.
const MAX_ATTEMPTS: usize = 48;
const MAX_RECORDS: usize = 16;
/// The fewest loads of a sum that can pay for a reduction.
const LEAST_LOADS: usize = 8;

pub struct Search<'s> {
    packer: &'s Packer<'s>,
    stretch: &'s Stretch<'s>,
    likeness: Likeness<'s>,
    versions: Vec<Version>,
    attempts: usize,
    /// The stores that need no shuffle in neighbouring lanes, so that to take them as fields would gain nothing.
    regular: HashSet<TouchId>,
    printed: &'s mut String,
}

impl<'s> Search<'s> {
    pub fn new(packer: &'s Packer<'s>, stretch: &'s Stretch<'s>, printed: &'s mut String) -> Self {
        Self {
            packer,
            stretch,
            likeness: Likeness::new(stretch),
            versions: Vec::new(),
            attempts: 0,
            regular: HashSet::new(),
            printed,
        }
    }

    pub fn run(mut self, analyses: &mut Analyses) -> Vec<Version> {
        let runs = self.stretch.runs(&mut analyses.values.graph);
        for run in &runs {
            for seed in self.stretch.fills_and_copies(&mut analyses.values.graph, run) {
                _ = self.try_seed(analyses, &seed);
            }
        }
        let (env, unit) = (analyses.env, self.packer.unit);
        let exists = |&lanes: &usize| {
            [8, 16, 32, 64]
                .iter()
                .any(|&bits| bits <= unit.widest_lane(env) && unit.factor(env, lanes as i64, bits).is_some())
        };
        for (lanes, fields) in LANES.into_iter().filter(exists).flat_map(|lanes| FIELDS.map(|fields| (lanes, fields))) {
            let long = runs.iter().filter(|run| run.len() >= lanes * fields);
            let records = long.map(|run| self.likeness.records(&mut analyses.values.graph, run, lanes, fields));
            let mut records: Vec<Vec<Record>> = records.collect();
            let is_regular =
                |record: &Record| record.iter().flat_map(|it| &it.stores).all(|it| self.regular.contains(it));
            records.iter_mut().for_each(|run| run.retain(|record| fields == 1 || !is_regular(record)));
            records.retain(|run| !run.is_empty());
            for cluster in self.clusters(lanes, records) {
                self.try_cluster(analyses, lanes, cluster);
            }
        }
        // A partial sum is no seed of its own.
        let (mut parts, touches) = (HashSet::new(), &self.stretch.touches);
        let first = touches.iter().filter(|it| !it.is_store).nth(LEAST_LOADS - 1).map_or(usize::MAX, |it| it.index);
        for index in (first..self.stretch.range.end).rev() {
            let is_new = !parts.contains(&index) && self.is_free(index..index + 1);
            let seeds = if is_new { self.likeness.sums(analyses, index) } else { Vec::new() };
            if !seeds.is_empty() {
                let slice = self.stretch.slice(&[index]);
                let loads: usize = slice.iter().map(|&index| self.stretch.touches_of(index).len()).sum();
                _ = loads >= LEAST_LOADS && seeds.iter().any(|seed| self.try_seed(analyses, seed).is_ok());
                parts.extend(slice);
            }
        }
        self.versions
    }

    fn is_free(&self, range: Range<usize>) -> bool {
        self.versions.iter().all(|it| it.range.end <= range.start || range.end <= it.range.start)
    }

    /// From the first of some instructions to the last.
    fn span(roots: &[usize]) -> Range<usize> {
        roots.iter().copied().min().unwrap_or(0)..roots.iter().max().map_or(0, |last| last + 1)
    }

    /// Joins the runs whose instructions are mingled, as a butterfly's sums and differences are.
    fn clusters(&self, lanes: usize, runs: Vec<Vec<Record>>) -> Vec<Vec<Vec<Record>>> {
        let spanned = |records: Vec<Record>| {
            let seed = Seed::of_stores(lanes, records);
            let slice = self.stretch.slice(&seed.roots(self.stretch));
            let accesses: Vec<usize> = slice.into_iter().filter(|&it| self.stretch.ops[it].accesses_memory()).collect();
            (Self::span(&accesses), seed.records)
        };
        let mut runs: Vec<_> = runs.into_iter().map(spanned).collect();
        runs.sort_by_key(|run| run.0.start);
        let (mut clusters, mut end) = (Vec::<Vec<Vec<Record>>>::new(), 0);
        for (span, records) in runs {
            let has_room =
                |it: &&mut Vec<Vec<Record>>| it.iter().map(Vec::len).sum::<usize>() + records.len() <= MAX_RECORDS;
            match clusters.last_mut().filter(|_| span.start < end).filter(has_room) {
                Some(cluster) => cluster.push(records),
                None => clusters.push(vec![records]),
            }
            end = end.max(span.end);
        }
        clusters
    }

    /// Tries all the runs together, then each run, and then each record.
    fn try_cluster(&mut self, analyses: &mut Analyses, lanes: usize, cluster: Vec<Vec<Record>>) {
        let mut try_records = |mut records: Vec<Record>| {
            let stores = |record: &Record| record.iter().flat_map(|group| group.stores.clone()).max();
            records.sort_by_key(stores);
            self.try_seed(analyses, &Seed::of_stores(lanes, records))
        };
        if cluster.len() > 1 && try_records(cluster.concat()).is_ok() {
            return;
        }
        for run in cluster {
            if try_records(run.clone()).is_err_and(|reason| reason != NO_GAIN) && run.len() > 1 {
                run.into_iter().for_each(|record| _ = try_records(vec![record]));
            }
        }
    }

    fn try_seed(&mut self, analyses: &mut Analyses, seed: &Seed) -> Result<(), Reason> {
        let roots = seed.roots(self.stretch);
        let span = Self::span(&roots);
        if !self.is_free(span.clone()) || self.attempts == MAX_ATTEMPTS {
            return Err(Reason::TooLarge);
        }
        self.attempts += 1;
        let verdict = self.best_version(analyses, seed, &roots);
        if analyses.env.options.print_after.contains(&Pass::Pack) {
            self.print(analyses, seed, span.start, &verdict);
        }
        verdict.map(|version| self.versions.push(version))
    }

    fn best_version(&mut self, analyses: &mut Analyses, seed: &Seed, roots: &[usize]) -> Result<Version, Reason> {
        let (env, packer, stretch, span) = (analyses.env, self.packer, self.stretch, Self::span(roots));
        let floor = self.versions.iter().map(|it| it.range.end).filter(|&end| end <= span.start).max().unwrap_or(0);
        let mut slice = stretch.slice(roots);
        slice.retain(|&index| index >= floor);
        let (window, most) = (Self::span(&slice), slice.iter().map(|&index| env.cycles(&stretch.ops[index])).sum());
        let transfer = env.vector_cycles(VectorWork::Transfer, 1, 0) * env.backend.costs().vector_slowness;
        let stores = seed.records.iter().map(Vec::len).sum::<usize>() as f32;
        let bound = |least| if env.options.ignores_costs { Ok(()) } else { must_gain(most, least) };
        bound(transfer * (stores + 0.5)).inspect_err(|_| self.regular.extend(seed.stores()))?;
        let has_pairs =
            Kind::Pairs(Pairing::Exchange).word().is_some_and(|it| packer.tables.lanes.has(env, packer.unit, 32, it));
        let rolled = Rolled::of(analyses, &mut self.likeness, seed, has_pairs)?;
        self.regular.extend(seed.stores().filter(|_| rolled.assembled.is_empty() && rolled.paired.is_empty()));
        let (residue, has_switch) =
            (Residue::new(analyses, stretch, seed, &rolled), packer.needs_switch(analyses, stretch.block, window.end));
        (!residue.packed.is_empty()).then_some(()).ok_or(NO_GAIN)?;
        if !env.options.ignores_costs {
            packer.must_not_stall(analyses, stretch, seed, &rolled)?;
        }
        let (first, last) = stretch.within_frame(window.clone()).into_inner();
        let first = first.max(rolled.earliest.min(window.end));
        let mut places = vec![first, rolled.settled.min(last).max(first), last];
        places.retain(|_| first <= last);
        places.dedup();
        let attempt = Attempt { packer, stretch, seed, rolled: &rolled, residue, window, has_switch };
        let mut best = None::<Result<Version, Reason>>;
        for place in places {
            let verdict = attempt.at(analyses, place).and_then(|version| match env.options.ignores_costs {
                true => Ok(version),
                false => packer.weigh(analyses, &version).map(|()| version),
            });
            best = match (best, verdict) {
                (Some(Ok(known)), Ok(new)) if new.saving() > known.saving() => Some(Ok(new)),
                (None | Some(Err(_)), Ok(new)) => Some(Ok(new)),
                (None | Some(Err(Reason::NotComputable)), refusal) => Some(refusal),
                (known, _) => known,
            };
        }
        best.unwrap_or(Err(Reason::NotComputable))
    }

    fn print(&mut self, analyses: &Analyses, seed: &Seed, first: usize, verdict: &Result<Version, Reason>) {
        let (_, line, _) = analyses.env.position(self.stretch.ops[first].site);
        let (vectors, what) = match &seed.sum {
            Some(sum) => (sum.terms.len(), "terms"),
            None => (seed.records.iter().map(Vec::len).sum(), "stores"),
        };
        _ = write!(self.printed, "line {line}, {vectors} x {} {what}: ", seed.lanes);
        match verdict {
            Ok(Version { scalar_cycles, vector_cycles, growth, plan, .. }) => {
                _ = writeln!(
                    self.printed,
                    "packed: {vector_cycles:.1} modelled cycles for {scalar_cycles:.1}, {growth:+} bytes"
                );
                let graph = &analyses.values.graph;
                let describe = |value| graph.as_constant(value).map_or("scalar".into(), |it| format!("{it}"));
                plan.write_text(&describe, self.printed);
            }
            Err(Reason::InUse(register)) => _ = writeln!(self.printed, "not packed: {register} is in use"),
            Err(Reason::NotComputable) => _ = writeln!(self.printed, "not packed: no one place has all that it needs"),
            Err(reason) => _ = writeln!(self.printed, "not packed: {reason}"),
        }
    }
}
