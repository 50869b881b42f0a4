//! The inner loop of an outer loop. LR counts the outer one, so this one counts in a register.

use super::*;
use crate::transform::vectorize::plan::InnerLoop;

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn inner_loop(&mut self, inner: &InnerLoop) -> Result<(), Reason> {
        let (plan, vectors) = (self.plan, self.start_inner_phis(inner)?);
        for (index, stream, _) in plan.inner_streams() {
            let start = self.analyses.values.graph.offset(stream.start, self.lowest(index));
            let row = self.code.variable(start);
            self.own.pointers[index] = Some((self.restart(row), 0));
            self.advance(row, stream);
        }
        let trips = self.code.scalar(inner.trips);
        let left = self.restart(trips);
        self.code.reserved |= lathe_isa::arm::unit::FLAGS;
        self.repeat(Loop::Inner(inner.likely_trips), |lowering| {
            lowering.own.is_in_inner_loop = true;
            lowering.step_inner_phis(inner, &vectors)?;
            lowering.own.is_in_inner_loop = false;
            for (index, _, step) in plan.inner_streams() {
                if let Some((cursor, 0)) = lowering.own.pointers[index].take() {
                    let step = lowering.code.scalar(step);
                    lowering.emit(forms::compute(cursor, cursor, step, Operation::Add));
                }
            }
            lowering.emit(forms::compute_with_flags(left, left, forms::number(1), Operation::Subtract));
            Ok(Some(forms::branch("", Condition::Ne)))
        })
    }

    pub(super) fn broadcast(&mut self, id: RecipeId, element: Element, signed: bool) -> Temp {
        if let Some(&(_, known)) = self.own.broadcasts.iter().find(|known| known.0 == id) {
            return known;
        }
        let offset = |(cursor, stepped): (Temp, i64)| forms::at_offset(cursor, element.offset - stepped);
        let address = match self.plan.streams[element.stream] {
            Stream { inner: None, start, .. } => Some(offset((self.code.scalar(start), 0))),
            _ => self.post_indexed(element).or_else(|| self.own.pointers[element.stream].map(offset)),
        };
        let to = self.code.scratch();
        self.emit(forms::load(to, address.unwrap_or_default(), element.bytes, signed));
        self.own.broadcasts.push((id, to));
        to
    }
}
