//! The inner loop of an outer loop. It runs with the `vl` of the outer trip.

use super::*;
use crate::transform::vectorize::{code::Line, plan::InnerLoop};

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn inner_loop(&mut self, inner: &InnerLoop) -> Result<(), Reason> {
        let (plan, vectors, (mut cursors, mut rows)) =
            (self.plan, self.start_inner_phis(inner)?, (Vec::new(), Vec::new()));
        for (stream, _, step) in plan.inner_streams() {
            let row = self.address(Element { stream, offset: 0, bytes: 1, is_aligned: true });
            let cursor = self.restart(row);
            self.own.pointers[stream] = Some(cursor);
            cursors.push((cursor, step));
            rows.push((stream, row));
        }
        let trips = self.code.scalar(inner.trips);
        let left = self.restart(trips);
        self.repeat(Loop::Inner(inner.likely_trips), |lowering| {
            let (head, outer_width, _) =
                (lowering.code.main.len() - 1, lowering.own.first_width.take(), lowering.own.width.take());
            lowering.step_inner_phis(inner, &vectors)?;
            // The two ways into the loop may differ in width. Where they do not, the `vsetvli` pass takes this away.
            let width = lowering.own.first_width.unwrap_or(plan.bits);
            let setting = lowering.width_form(width);
            let setting = lowering.line(setting).map(|line| Line { cycles: 0.0, ..line });
            lowering.code.main[head].lines.splice(..0, setting);
            (lowering.own.first_width, lowering.own.width) =
                (outer_width.or(Some(width)), lowering.own.width.or(Some(width)));
            for (cursor, step) in cursors {
                let form = match lowering.graph().as_constant(step) {
                    Some(small @ -2048..2048) => forms::compute_with(cursor, cursor, small, Operation::Add),
                    _ => forms::compute(cursor, cursor, lowering.code.scalar(step), Operation::Add),
                };
                lowering.emit(form);
            }
            lowering.emit(forms::compute_with(left, left, -1, Operation::Add));
            Ok(Some(forms::branch(left, lowering.zero(), "", Condition::Ne)))
        })?;
        rows.into_iter().for_each(|(stream, row)| self.own.pointers[stream] = Some(row));
        Ok(())
    }

    pub(super) fn broadcast(&mut self, element: Element, signed: bool) -> Temp {
        let (cursor, to) = (self.address(Element { offset: 0, ..element }), self.code.scratch());
        self.emit(forms::load(
            to,
            cursor,
            element.offset,
            element.bytes,
            !signed && element.bytes * 8 < self.plan.bits,
        ));
        to
    }
}
