//! What the code just after a loop does with its totals, which may be less than the registers suggest.

use alloc::vec::Vec;

use hashbrown::HashMap;
use lathe_isa::{Guard, Operation, Unit, Units, Value};

use super::{body::Registers, ending::Exit, kernel::Kernel, leaf::Leaf, reduction::Reduction, upper_word};
use crate::{
    Reason,
    analysis::{
        Analyses,
        graph::{Graph, NO_INPUT, Node},
    },
    function::BlockId,
};

/// How many blocks are followed.
const REACH: usize = 3;

/// Everything that can be seen of running the straight code from `exit` with these values in some registers.
fn observe(analyses: &mut Analyses, exit: &Exit, values: &[(Unit, Value)]) -> Vec<Value> {
    let (function, mut registers, mut seen) = (analyses.function, Registers::default(), Vec::new());
    values.iter().for_each(|&(unit, value)| registers.set(unit, value));
    let onward = |&block: &BlockId| function[block].next.filter(|_| !function[block].ends_in_branch());
    let start = exit.last_words.first().map_or(exit.block, |at| at.block).at(0);
    for &at in &exit.last_words {
        let inputs: Vec<Value> = function[at].reads.iter().filter_map(|unit| registers.get(unit)).collect();
        let stated: Units =
            registers.step(analyses, start, at, &function[at]).writes.iter().map(|&(unit, _)| unit).collect();
        seen.extend(inputs.into_iter().filter(|_| stated != function[at].writes()));
    }
    let mut live = analyses.liveness.live_in(exit.block);
    for block in core::iter::successors(Some(exit.block), onward).take(REACH) {
        let through = analyses.liveness.through(function, block);
        for (at, op) in function.positions(block) {
            let inputs: Vec<Value> = op.reads.iter().filter_map(|unit| registers.get(unit)).collect();
            let outcome = registers.step(analyses, start, at, op);
            let stated: Units = outcome.writes.iter().map(|&(unit, _)| unit).collect();
            let is_known = !(op.writes() - stated).meets(through[at.index as usize + 1])
                && (op.is_pure() || !outcome.accesses.is_empty());
            let stored: Option<Vec<_>> =
                outcome.accesses.iter().map(|access| Some((access.address, access.value?, access.bytes))).collect();
            match stored.filter(|_| is_known && op.guard() == Guard::Always) {
                Some(stored) => stored.into_iter().for_each(|(address, value, bytes)| {
                    seen.extend([
                        address,
                        analyses.values.graph.extend(value, (bytes * 8).min(analyses.env.word_bits), false),
                    ])
                }),
                None => seen.extend(inputs),
            }
        }
        live = analyses.liveness.live_out(function, block);
    }
    seen.extend((live & registers.units()).iter().filter_map(|unit| registers.get(unit)));
    if analyses.env.options.fast_math {
        let mut as_exact = |graph: &mut Graph, value| match graph[value] {
            Node::Apply(Operation::FloatAdd(_), [a, b, _]) => graph.add(a, b),
            _ => value,
        };
        seen.iter_mut().for_each(|value| *value = analyses.values.graph.rewrite(*value, 8, &mut as_exact));
    }
    seen
}

impl Kernel {
    /// Narrows sums whose upper words are never used.
    pub fn narrow_sums(&mut self, analyses: &Analyses) {
        let header = analyses.loops[self.id].header;
        for sum in self.reductions.iter_mut().filter(|it| it.operation == Operation::Add && it.upper.is_none()) {
            if sum.bits > 32 && upper_word::is_unseen(analyses, header, sum.unit) {
                (sum.bits, sum.signed, sum.is_extended) = (32, true, false);
            }
        }
    }

    /// Joins sums that are only used added together.
    /// Refuses a total of which only low bits are right, unless only those are used.
    pub fn simplify_totals(&mut self, analyses: &mut Analyses, exit: Option<&Exit>) -> Result<(), Reason> {
        let (env, is_partial) = (analyses.env, |reduction: &&Reduction| reduction.is_partial);
        let refuse = |reduction: &Reduction| Err(Reason::Carried(env.describe(reduction.unit)));
        let Some(exit) = exit.filter(|_| !self.reductions.is_empty()) else {
            return self.reductions.iter().find(is_partial).map_or(Ok(()), refuse);
        };
        let is_sum = |operation| matches!(operation, Operation::Add | Operation::FloatAdd(_));
        let totals: HashMap<Unit, Value> = (self.reductions.iter())
            .map(|reduction| {
                (reduction.unit, analyses.values.graph.intern(Leaf::Total(reduction.unit).node(self.id, [NO_INPUT; 2])))
            })
            .collect();
        let plain: Vec<(Unit, Value)> =
            self.reductions.iter().map(|reduction| (reduction.unit, totals[&reduction.unit])).collect();
        let expected = observe(analyses, exit, &plain);
        let is_unseen = |analyses: &mut Analyses, changes: &[(Unit, Value)]| {
            observe(analyses, exit, &[&plain[..], changes].concat()) == expected
        };
        for reduction in self.reductions.iter().filter(is_partial) {
            let narrow = analyses.values.graph.extend(totals[&reduction.unit], reduction.bits, reduction.signed);
            if !is_unseen(analyses, &[(reduction.unit, narrow)]) {
                return refuse(reduction);
            }
        }
        for second in (1..self.reductions.len()).rev() {
            let (one, other) = (&self.reductions[0], &self.reductions[second]);
            let graph = &mut analyses.values.graph;
            let joined =
                [(one.unit, graph.add(totals[&one.unit], totals[&other.unit])), (other.unit, graph.constant(0))];
            let is_whole = one.bits == analyses.env.word_bits && other.bits == one.bits;
            if is_sum(one.operation) && one.operation == other.operation && is_whole && is_unseen(analyses, &joined) {
                let terms = core::mem::take(&mut self.reductions[second].terms);
                self.reductions[0].terms.extend(terms);
            }
        }
        Ok(())
    }
}
