//! The inner loop of an outer loop. LR counts the outer one, so this one counts in a register.

use super::*;
use crate::transform::vectorize::{
    inner_phis::{self, Lowers},
    plan::InnerLoop,
};

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn inner_loop(&mut self, inner: &InnerLoop) -> Result<(), Reason> {
        let plan = self.plan;
        let vectors = inner_phis::start(self, plan, inner)?;
        for (index, stream, _) in plan.inner_streams() {
            let start = self.analyses.values.graph.offset(stream.start, self.lowest(index));
            let (row, cursor) = (self.code.variable(start), self.code.restricted(None, self.allowed(index)));
            append!(self.code.main, 1, "mov {cursor}, {row}");
            if stream.step != 0 {
                append!(self.code.main, 1, "add {row}, {row}, #{}", stream.step * self.lanes);
            }
            self.pointers[index] = Some((cursor, 0));
        }
        let (left, trips) = (self.code.scratch(), self.code.scalar(inner.trips));
        append!(self.code.main, 1, "mov {left}, {trips}");
        self.code.label(1);
        let first = self.code.main.len();
        (self.mask, self.is_in_inner_loop) = (None, true);
        inner_phis::step(self, inner, &vectors)?;
        self.is_in_inner_loop = false;
        for (index, _, step) in plan.inner_streams() {
            if let Some((cursor, 0)) = self.pointers[index].take() {
                let step = self.code.scalar(step);
                append!(self.code.main, 1, "add {cursor}, {cursor}, {step}");
            }
        }
        append!(self.code.main, 1, "subs {left}, {left}, #1");
        append!(self.code.main, 2, "bne ");
        shape(&mut self.code.main, Form::Branch(1));
        self.code.repeat_from(first, inner.likely_trips);
        self.code.reserved |= lathe_isa::arm::unit::FLAGS;
        Ok(())
    }

    pub(super) fn broadcast(&mut self, id: RecipeId, element: Element, signed: bool) -> Temp {
        if let Some(&(_, known)) = self.broadcasts.iter().find(|known| known.0 == id) {
            return known;
        }
        let offset = |(cursor, stepped): (Temp, i64)| format!("[{cursor}, #{}]", element.offset - stepped);
        let address = self.post_indexed(element).or_else(|| self.pointers[element.stream].map(offset));
        let (to, size) = (self.code.scratch(), ["b", "h", ""][usize::from(element.bytes / 2)]);
        append!(self.code.main, 1, "ldr{}{size} {to}, {}", if signed { "s" } else { "" }, address.unwrap_or_default());
        shape(&mut self.code.main, Form::Apart);
        self.broadcasts.push((id, to));
        to
    }
}

impl Lowers for Lowering<'_, '_, '_, '_> {
    fn lower(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        self.vector(id)
    }

    fn bind(&mut self, id: RecipeId, vector: Temp) {
        self.vectors[id.0] = Some(vector);
    }

    fn assign(&mut self, to: Option<Temp>, from: Temp) -> Result<Temp, Reason> {
        let to = to.unwrap_or_else(|| self.code.vector());
        Ok(self.copy_to(to, from))
    }
}
