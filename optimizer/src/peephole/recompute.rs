//! Replaces an instruction, and those that only feed it, by a shorter way to the same value.

use alloc::{vec, vec::Vec};

use lathe_isa::{Guard, Unit, Units, Value};

use super::{
    materializer::Materializer,
    uses::{Claims, Rewrite, around_vectors, readers, sole_result, writer},
};
use crate::{
    Pass,
    analysis::{Analyses, facts::Facts},
    function::{At, edit::Edits},
    machine::op::Op,
    unit::log::Log,
};

const MAX_FEEDERS: usize = 6;

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let (function, convention, mut claims) = (analyses.function, analyses.env.convention, Claims::default());
    for block in around_vectors(analyses) {
        let (live, mut facts) = (analyses.liveness.through(function, block), None);
        // From the end, so that a whole chain is tried before its parts.
        for (at, op) in
            function.positions(block).rev().filter(|(_, op)| is_arithmetic(analyses, op)).collect::<Vec<_>>()
        {
            let live_after = live[at.index as usize + 1];
            let Some(to) = sole_result(analyses, op, live_after).filter(|&to| convention.general.contains(to)) else {
                continue;
            };
            let feeders = feeders(analyses, at);
            if feeders.is_empty() {
                continue;
            }
            let facts: &Facts = facts.get_or_insert_with(|| analyses.facts_in(block));
            let value = analyses.values.output(at, to);
            let value = facts.refine(&mut analyses.values.graph, value);
            let goal = Goal { at, to, value, free: (convention.flags - live_after) | to };
            let shorter = (1..=feeders.len()).filter_map(|count| goal.without(analyses, &feeders[..count]));
            if let Some((_, rewrite)) = shorter.max_by_key(|&(saved, _)| saved) {
                claims.commit(analyses, rewrite, Pass::Simplify, edits, log);
            }
        }
    }
}

/// Frame information may describe a register that is set from the stack pointer, or that stands in for another.
fn is_arithmetic(analyses: &Analyses, op: &Op) -> bool {
    op.is_pure()
        && !op.is_vector()
        && op.role() == lathe_isa::Role::Ordinary
        && !op.touches().contains(analyses.env.convention.stack_pointer)
        && !op.site.save_area.moved.is_some_and(|(_, stand_in)| op.touches().contains(stand_in))
}

/// Instructions that nothing needs but `root` and those before them in the list.
fn feeders(analyses: &mut Analyses, root: At) -> Vec<At> {
    let (function, mut members) = (analyses.function, vec![root]);
    while members.len() <= MAX_FEEDERS {
        let inputs = members.iter().flat_map(|&at| function[at].reads.iter().map(move |unit| (at, unit)));
        let mut candidates: Vec<At> = inputs.filter_map(|(at, unit)| writer(analyses, at, unit)).collect();
        candidates.retain(|at| !members.contains(at) && is_arithmetic(analyses, &function[*at]));
        candidates.dedup();
        let only_feeds = |&at: &At| {
            let is_inside = |readers: Vec<At>| readers.iter().all(|reader| members.contains(reader));
            function[at].writes().iter().all(|unit| readers(analyses, at, unit).is_some_and(is_inside))
        };
        let Some(feeder) = candidates.into_iter().find(only_feeds) else { break };
        members.push(feeder);
    }
    members.split_off(1)
}

/// What the new instructions must do.
struct Goal {
    at: At,
    to: Unit,
    value: Value,
    free: Units,
}

impl Goal {
    /// A rewrite that does without `feeders`, and how many instructions it saves.
    fn without(&self, analyses: &mut Analyses, feeders: &[At]) -> Option<(usize, Rewrite)> {
        let (function, mut rewrite) = (analyses.function, Rewrite::default());
        for &feeder in feeders {
            rewrite
                .loses
                .extend(function[feeder].writes().iter().map(|unit| (unit, analyses.values.output(feeder, unit))));
        }
        let written: Units = rewrite.loses.iter().map(|&(unit, _)| unit).collect();
        let mut held = Vec::new();
        // A new use of the loop counter would tie the loop's start to its place.
        let inputs: Units = feeders.iter().chain([&self.at]).map(|&at| function[at].reads).collect();
        let counter: Units =
            analyses.env.backend.hardware_loops(analyses.env).map(|loops| loops.counter).into_iter().collect();
        for unit in (analyses.env.convention.general - (counter - inputs)).iter() {
            let mut at = self.at;
            while written.contains(unit)
                && let Some(feeder) = writer(analyses, at, unit).filter(|writer| feeders.contains(writer))
            {
                at = feeder;
            }
            held.extend(Some((unit, analyses.values.before(at, unit))).filter(|held| !rewrite.loses.contains(held)));
        }
        let mut materializer = Materializer { held: held.clone(), free: self.free, ..Materializer::default() };
        materializer.compute(analyses, self.value, self.to)?;
        materializer.shorten(analyses.env);

        // A guard costs an instruction. Feeders outside the loop run too seldom to pay for anything in it.
        let cost = |op: &Op| 1 + usize::from(op.guard() != Guard::Always);
        let old = feeders.iter().chain([&self.at]);
        let as_often =
            old.clone().filter(|at| analyses.loops.innermost(at.block) == analyses.loops.innermost(self.at.block));
        let new: usize = materializer.ops.iter().map(cost).sum();
        let saved = old.map(|&at| cost(&function[at])).sum::<usize>().checked_sub(new).filter(|&saved| saved > 0)?;
        if new > as_often.map(|&at| cost(&function[at])).sum() {
            return None;
        }
        let read = materializer.ops.iter().rev().fold(self.to.into(), |live: Units, op| op.live_before(live));
        rewrite.needs.extend(held.into_iter().filter(|&(unit, _)| read.contains(unit)));
        rewrite.replaced.push((self.at, materializer.ops));
        rewrite.replaced.extend(feeders.iter().map(|&at| (at, Vec::new())));
        Some((saved, rewrite))
    }
}
