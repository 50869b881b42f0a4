//! Lowers a search. Its tests load with fault-only-first loads, which may shorten the vector.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// Gives the pointer of the first element that is tested.
    pub(super) fn lower_search(&mut self, search: &Search) -> Lowered {
        let (plan, passed, zero, past) = (self.plan, self.own.length, self.zero(), self.code.label());
        let left =
            if search.is_counted { self.code.variable(self.job.count) } else { self.code.scalar(self.job.count) };
        let totals = self.start_totals()?;
        self.repeat(Loop::Main, |lowering| {
            let loaded = lowering.code.scratch();
            lowering.limit_length(left);
            lowering.own.loads_ahead = true;
            for (number, &stage) in search.stages.iter().enumerate() {
                lowering.guard(Some(stage))?;
                if number == 0 {
                    lowering.emit(forms::read_length(loaded));
                }
                let (leaving, before) = (lowering.code.unallocated(V0), lowering.code.vector());
                lowering.emit(apart(forms::lanes_before_first(before, leaving)));
                lowering.emit(doing(VectorWork::Extract, forms::count_lanes(passed, before)));
                if number + 1 < search.stages.len() || !(plan.totals.is_empty() && plan.stores.is_empty()) {
                    lowering.limit_length(passed);
                }
            }
            lowering.own.loads_ahead = false;
            plan.totals.iter().zip(&totals).try_for_each(|(total, &register)| lowering.accumulate(total, register))?;
            lowering.store_results()?;
            lowering.step_all();
            if !search.is_counted {
                return Ok(Some(forms::branch(passed, loaded, "", Condition::Eq)));
            }
            lowering.branch(forms::branch(passed, loaded, "", Condition::Ne), past);
            lowering.emit(forms::compute(left, left, passed, Operation::Subtract));
            Ok(Some(forms::branch(left, zero, "", Condition::Ne)))
        })?;
        self.code.last().label = Some(past);
        plan.totals.iter().zip(totals).try_for_each(|(total, register)| self.finish_total(total, register))?;
        self.own.pointers[search.elements[0].stream].ok_or(Reason::NotComputable)
    }

    fn limit_length(&mut self, most: Temp) {
        let form = forms::set_length(self.zero(), most, self.vector_type(self.plan.bits));
        self.emit(form);
        self.own.width = Some(self.plan.bits);
    }
}
