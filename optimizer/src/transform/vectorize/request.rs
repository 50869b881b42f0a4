//! Lowers a plan for one factor, with the checks before it and the values that it must leave.

use alloc::vec::Vec;

use lathe_assembler::SortByRank;
use lathe_isa::{Condition, Operation, Unit, Units, Value};

use super::{
    Shape, VectorUnit,
    candidate::Candidate,
    code::{Code, Label},
    kernel::Check,
    lowering::{Job, Lowering},
    plan::Plan,
};
use crate::{Reason, analysis::Analyses, codegen::select::Tables, ir::region::Phase};

/// A vector loop that has no registers yet.
pub struct Lowered<'r> {
    pub request: Request<'r>,
    pub checks: Vec<Check>,
    /// How many of those send short loops away, and so come before anything is saved.
    pub leading: usize,
    pub code: Code,
    /// The loads that may be made before it.
    pub loads: Vec<Value>,
    /// What is read after it.
    pub live: Units,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub struct Request<'r> {
    pub candidate: &'r Candidate,
    pub unit: &'static dyn VectorUnit,
    pub tables: &'r Tables,
    pub plan: &'r Plan,
    pub factor: u8,
    /// Fewer elements than this are left to the scalar loop.
    pub least: i64,
    /// Stores are checked to miss what is pushed, since the function may know where its stack ends.
    pub guards_stack: bool,
}

impl<'r> Request<'r> {
    pub fn lower(&self, analyses: &mut Analyses) -> Result<Lowered<'r>, Reason> {
        let (env, candidate, kernel) = (analyses.env, self.candidate, &self.candidate.kernel);
        if let Some(search) = &self.plan.search {
            return self.lower_search(analyses, search);
        }
        let mut shape = self.unit.shape(self.plan, self.factor);
        let graph = &mut analyses.values.graph;
        let (mut trips, mut least) = (candidate.trips, self.least / kernel.unrolled);
        if shape.takes_pairs && (kernel.unrolled % 2 == 0 || graph.possible(trips).is_multiple_of(2)) {
            shape.has_scalar_tail = false;
        }
        if shape.has_scalar_tail {
            let chunk = Some(shape.granule() / kernel.unrolled)
                .filter(|&chunk| chunk * kernel.unrolled == shape.granule() && !kernel.is_mirrored)
                .ok_or(Reason::Unvectorizable("its scalar loop cannot finish what whole vectors leave"))?;
            (trips, least) = (graph.with(Operation::And, trips, -chunk), least.max(chunk));
        }
        let (count, last) = (graph.scale(trips, kernel.unrolled), graph.offset(trips, -1));
        let mut checks: Vec<Check> = kernel.checks.clone();
        checks.retain(|&check| {
            least <= 1
                || check != (Condition::Ne, candidate.trips, graph.constant(0))
                || candidate.premises.contains(&check)
        });
        checks.extend((least > 1).then(|| (Condition::Hs, candidate.trips, graph.constant(least))));
        // The count may divide by what a premise tests. Other checks may make the loop's loads, which a loop that leaves
        // at its first test never makes, and a short loop should not wait for them.
        let rank = |check: &Check| match [candidate.trips, candidate.count.trips].contains(&check.1) {
            _ if candidate.premises.contains(check) => 0u8,
            is_of_count => 2 - u8::from(is_of_count),
        };
        checks.sort_by_rank(rank);
        let leading = if self.least > 0 { checks.iter().filter(|check| rank(check) < 2).count() } else { 0 };
        checks.extend(&self.plan.checks);
        if !kernel.is_mirrored {
            checks.extend(kernel.overlap_checks(
                analyses,
                count,
                (!shape.is_scalable).then(|| self.unit.lanes_in_flight(shape, self.factor)),
            )?);
        }
        if self.guards_stack {
            let stack_pointer = analyses.values.at_end(candidate.preheader, env.convention.stack_pointer);
            checks.extend(kernel.stack_checks(analyses, count, stack_pointer)?);
        }

        let resumed = self.resumes(shape).then(|| analyses.liveness.live_in(candidate.header));
        let live: Units = resumed.into_iter().chain(candidate.exit.as_ref().map(|exit| exit.live)).collect();
        let floats = candidate.held.iter().copied().filter(|&(unit, _)| env.convention.vector.contains(unit));
        let (mut code, mut loads) = (Code::new(floats.collect()), kernel.hoisted.clone());
        code.live = live;
        let mut early: Vec<Value> = Vec::new();
        for unit in ((live & candidate.written) - self.totals()).iter() {
            let &(_, value) =
                candidate.ends.iter().find(|end| end.0 == unit).ok_or_else(|| Reason::Carried(env.describe(unit)))?;
            let value = kernel.substitute(analyses, value, &[(candidate.trip, last)]);
            let first = loads.len();
            let value = kernel.with_hoisted_loads(analyses, value, &mut loads);
            early.extend(loads[first..].iter().filter(|_| kernel.checked_ends.contains(unit)));
            code.finals.push((unit, kernel.facts.refine(&mut analyses.values.graph, value)));
        }
        checks.extend(kernel.early_load_checks(analyses, count, &early)?);
        let counter = env.backend.hardware_loops(env).map(|hardware| hardware.counter);
        let left = code.finals.extract_if(.., |&mut (unit, _)| Some(unit) == counter).next();
        let job =
            Job { unit: self.unit, rules: &self.tables.lanes, plan: self.plan, factor: self.factor, shape, count };
        self.unit.lower(analyses, job, &mut code)?;
        let own_counter = counter.filter(|&counter| candidate.written.contains(counter));
        Lowering::new(analyses, job, &mut code, ()).run(|lowering| {
            own_counter.and_then(|counter| self.offer_counter(lowering, counter));
            self.hand_over(lowering, left, trips)
        })?;
        checks.append(&mut code.checks);

        Ok(Lowered { request: *self, checks, leading, code, loads, live, shape })
    }

    /// Whether the scalar loop may have to finish.
    pub(super) fn resumes(&self, shape: Shape) -> bool {
        self.candidate.exit.is_none() || shape.has_scalar_tail
    }

    pub(super) fn totals(&self) -> Units {
        self.plan.totals.iter().map(|total| total.of.units()).collect()
    }

    /// Lets the checks and the set-up fetch a counter that is no general register.
    pub(super) fn offer_counter(&self, lowering: &mut Lowering<()>, counter: Unit) -> Option<()> {
        let copy = lowering.code.scratch();
        let line = lowering.line(self.unit.read_counter(copy)?)?;
        lowering.code.counter = Some((counter, copy, line));
        Some(())
    }

    /// Adds the lines that leave the loop if nothing is left for scalar code, and otherwise set its counter.
    fn hand_over(
        &self,
        lowering: &mut Lowering<()>,
        counter: Option<(Unit, Value)>,
        trips: Value,
    ) -> Result<(), Reason> {
        if let Some((unit, value)) = counter {
            let (value, phase) = (lowering.code.scalar(value), Phase::Once);
            lowering.code.start(None, phase, 1.0);
            lowering.emit(self.unit.start_loop(value).ok_or(Reason::Unsupported)?);
            if lowering.analyses.env.convention.general.contains(unit) {
                let counter = lowering.code.named(unit);
                lowering.code.results.push((unit, counter));
            }
        }
        // A loop that tests at its top finds out for itself.
        let candidate = self.candidate;
        if lowering.job.shape.has_scalar_tail && candidate.exit.is_some() && candidate.trips == candidate.count.trips {
            let left = lowering.graph().subtract(candidate.trips, trips);
            let [test, branch] = self.unit.branch_if_zero(lowering.code.scalar(left)).ok_or(Reason::Unsupported)?;
            lowering.code.start(None, Phase::Drain, 1.0);
            lowering.emit(test);
            lowering.branch(branch, Label::Exit);
        }
        Ok(())
    }
}
