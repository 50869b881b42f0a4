//! The inner loop of an outer loop. All copies of the body share it, and CTR counts the outer one.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// Appends the inner loop if there is one, and gives the vectors that each copy has after it.
    pub(super) fn inner_loop(&mut self, copies: i64) -> Result<Vec<Vec<Option<Temp>>>, Reason> {
        let (plan, mut vectors) = (self.plan, Vec::new());
        let mut known = vec![vec![None; plan.recipes.len()]; copies as usize];
        let Some(inner) = &plan.inner else { return Ok(known) };
        for (copy, known) in (0..).zip(&mut known) {
            vectors.push(self.as_copy(copy, known, |lowering| lowering.start_inner_phis(inner))?);
        }
        // An index is stepped at the end of a copy, which is too late for the next one.
        if copies > 1 && !self.latch.is_empty() {
            return Err(Reason::Unvectorizable("an index keeps copies of its inner loop from running together"));
        }
        let rows = self.own.pointers.clone();
        plan.inner_streams().for_each(|(stream, ..)| self.own.pointers[stream] = self.restart(rows[stream]));
        let trips = self.code.scalar(inner.trips);
        let left = self.restart(trips);
        self.own.broadcasts.clear();
        self.repeat(Loop::Inner(inner.likely_trips), |lowering| {
            let mut steps = Vec::new();
            for (copy, (known, vectors)) in (0..).zip(known.iter_mut().zip(vectors)) {
                steps.extend(lowering.as_copy(copy, known, |lowering| lowering.inner_trip(inner, &vectors))?);
            }
            // A narrow store waits for later copies, and may hold an inner phi until then.
            steps.into_iter().for_each(|(to, next)| lowering.assign(to, next));
            for (stream, _, step) in plan.inner_streams() {
                let cursor = lowering.own.pointers[stream];
                let form = match lowering.graph().as_constant(step).and_then(|step| i16::try_from(step).ok()) {
                    Some(step) => forms::add_number(cursor, cursor, step),
                    None => forms::add(cursor, cursor, lowering.code.scalar(step)),
                };
                lowering.emit(form);
            }
            lowering.emit(forms::add_and_test(left, -1));
            Ok(Some(forms::branch(0, "", Condition::Ne)))
        })?;
        self.own.pointers = rows;
        Ok(known)
    }

    fn as_copy<T>(&mut self, copy: i64, known: &mut Vec<Option<Temp>>, work: impl FnOnce(&mut Self) -> T) -> T {
        (self.own.copy, self.vectors) = (copy, core::mem::take(known));
        let result = work(self);
        known.clone_from(&self.vectors);
        result
    }

    pub(super) fn broadcast(&mut self, element: Element, signed: bool) -> Temp {
        if let Some(&(_, known)) = self.own.broadcasts.iter().find(|known| known.0 == (element, signed)) {
            return known;
        }
        let scalar = self.code.scratch();
        self.emit(forms::load(scalar, self.own.pointers[element.stream], element.offset, element.bytes, signed));
        if (element.bytes, signed) == (1, true) {
            self.emit(forms::extend_sign(scalar, scalar, 8));
        }
        let to = self.spread(scalar, self.plan.bits);
        self.own.broadcasts.push(((element, signed), to));
        to
    }
}
