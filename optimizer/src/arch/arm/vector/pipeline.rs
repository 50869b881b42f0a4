//! Software pipelining: a trip makes the next one's loads, in the gaps between its arithmetic.
//!
//! A tail mask would apply to two trips at once, so that loop takes only whole vectors, and leaves the last of them. A
//! tail-predicated copy of the plain loop finishes.

use super::{memory::transfer_form, *};
use crate::{
    arch::arm::schedule::steady_cycles,
    transform::vectorize::{code::Line, plan::Recipe},
};

/// The fewest trips that could repay a second loop.
pub const LEAST_TRIPS: i64 = 16;
/// The most loads that are made early, since each takes a pointer and a vector.
const MAX_LOADS: usize = 3;
/// The share of a trip that must be saved, for all the bytes.
const LEAST_GAIN: f32 = 0.125;

/// The loads that may be made a trip early. Without a store in their way, their order is as good as it can be.
pub fn early_loads(plan: &Plan) -> Vec<(RecipeId, Element, bool)> {
    let is_fit = plan.inner.is_none() && plan.search.is_none() && !plan.stores.is_empty() && !plan.is_mixed();
    let early = |(id, recipe): (RecipeId, &Recipe)| match recipe.kind {
        Kind::Load { element, signed } if recipe.inputs.is_empty() && plan.is_contiguous(element) => {
            Some((id, element, signed))
        }
        _ => None,
    };
    plan.live().filter(|_| is_fit).filter_map(early).take(MAX_LOADS).collect()
}

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn pipeline(&mut self, totals: &[[Temp; 2]]) -> Result<(), Reason> {
        let (plan, lanes, count) = (self.plan, self.lanes(), self.job.count);
        let (mut loads, mut pointers) = (Vec::new(), Vec::new());
        for (id, element, signed) in early_loads(plan) {
            let start = self.graph().offset(plan.streams[element.stream].start, element.offset);
            let (to, pointer, step) = (self.code.vector(), self.code.variable(start), lanes * i64::from(element.bytes));
            let is_whole = element.bytes * 8 == plan.bits;
            self.require_alignment((!is_whole && !element.is_aligned).then_some(start), element.bytes);
            let sizes = if is_whole { (1, 8, Some(false)) } else { (element.bytes, plan.bits, Some(signed)) };
            loads.extend(self.line(transfer_form(to, &forms::stepping_after(pointer, step), sizes)));
            self.vectors[id.0] = Some(to);
            pointers.push((pointer, step));
        }
        let (outcome, rest) = self.aside(|lowering| lowering.trip(totals));
        outcome?;
        let plain = [&loads[..], &rest].concat();
        let mut rotated = rest;
        for load in &loads {
            let loaded = load.instruction.results.iter().map(|result| result.name);
            let reads =
                |line: &Line| line.instruction.inputs.iter().any(|it| loaded.clone().any(|name| name == it.name));
            rotated.insert(rotated.iter().rposition(reads).map_or(0, |last| last + 1), load.clone());
        }
        let cycles = |lines: &[Line]| steady_cycles(lines.iter().map(|line| &line.instruction));
        let share = cycles(&rotated).zip(cycles(&plain)).map(|(new, old)| new as f32 / old as f32);
        let share = share.filter(|&share| share <= 1.0 - LEAST_GAIN).ok_or(Reason::Unprofitable)?;
        rotated.iter_mut().for_each(|line| line.cycles *= share);

        let graph = &mut self.analyses.values.graph;
        self.code.checks.push((Condition::Hs, count, graph.constant(2 * lanes)));
        let (whole, odd) = (
            graph.with(Operation::ShiftRightUnsigned, count, lanes.ilog2().into()),
            graph.with(Operation::And, count, lanes - 1),
        );
        let (trips, left) = (self.code.scalar(graph.offset(whole, -1)), self.code.scalar(graph.offset(odd, lanes)));
        self.code.last().lines.extend(loads);
        self.emit(forms::start_loop(trips, None));
        self.repeat(Loop::Main, |lowering| {
            lowering.code.last().lines.extend(rotated);
            Ok(Some(forms::end_loop("", false)))
        })?;
        pointers.into_iter().for_each(|(pointer, step)| self.add_constant(pointer, pointer, -step));
        self.emit(forms::start_loop(left, Some(plan.bits)));
        self.repeat(Loop::Tail, |lowering| {
            lowering.code.last().lines.extend(plain);
            Ok(Some(forms::end_loop("", true)))
        })
    }
}
