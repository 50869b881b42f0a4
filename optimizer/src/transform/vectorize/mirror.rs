//! Turns a loop that walks backward into one that walks forward, which makes its accesses contiguous.

use lathe_isa::{Operation, Value};

use super::kernel::{Access, Kernel};
use crate::analysis::Analyses;

impl Kernel {
    /// Makes the kernel's `trips` in the opposite order, on the condition that none depends on another.
    pub fn mirror(&mut self, analyses: &mut Analyses, trips: Value) -> Option<()> {
        let is_float =
            |operation| matches!(operation, Operation::FloatAdd(_) | Operation::FloatMin(_) | Operation::FloatMax(_));
        let is_ordered =
            self.reductions.iter().any(|reduction| is_float(reduction.operation)) && !analyses.env.options.fast_math;
        let defers_stores = self.defers_stores(analyses);
        let mut falls = |access: &Access| {
            analyses.is_invariant(self.id, access.address)
                || self.affine(analyses, access.address).is_some_and(|(_, step)| step == -i64::from(access.bytes))
        };
        if is_ordered
            || defers_stores
            || self.has_places()
            || self.accesses.len() == self.hoisted.len()
            || !self.delayed.is_empty()
            || self.nest.is_some()
            || !self.accesses.iter().all(&mut falls)
        {
            return None;
        }
        let graph = &mut analyses.values.graph;
        let count = graph.scale(trips, self.unrolled);
        let last = graph.offset(count, -1);
        let exchange = [(self.index, graph.subtract(last, self.index))];
        let backward = self.overlap_checks(analyses, count, None).ok()?;
        let mut mirrored = |value| self.substitute(analyses, value, &exchange);
        let accesses = self.accesses.iter().map(|access| {
            let [address, mask, value] = [access.address, access.mask, access.value].map(&mut mirrored);
            Access { address, mask, value, ..*access }
        });
        let accesses = accesses.collect();
        let mut reductions = self.reductions.clone();
        reductions.iter_mut().flat_map(|reduction| &mut reduction.terms).for_each(|term| *term = mirrored(*term));
        let float_work = self.float_work.iter().map(|&(at, operation)| (at, mirrored(operation))).collect();
        let original = core::mem::replace(&mut self.accesses, accesses);
        let Ok(forward) = self.overlap_checks(analyses, count, None) else {
            self.accesses = original;
            return None;
        };
        self.checks.extend(backward.into_iter().chain(forward));
        (self.reductions, self.float_work, self.is_mirrored) = (reductions, float_work, true);
        Some(())
    }
}
