//! The inner loop of an outer loop. It runs with the `vl` of the outer trip.

use super::*;
use crate::transform::vectorize::{inner_phis, plan::InnerLoop};

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn inner_loop(&mut self, inner: &InnerLoop) -> Result<(), Reason> {
        let (plan, bits) = (self.plan, self.plan.bits);
        let vectors = inner_phis::start(self, plan, inner)?;
        let mut cursors = Vec::new();
        for (stream, _, step) in plan.inner_streams() {
            let (row, cursor) =
                (self.address(Element { stream, offset: 0, bytes: 1, is_aligned: true }), self.code.scratch());
            append!(self.code.main, 1, "mv {cursor}, {row}");
            self.pointers[stream] = Some(cursor);
            cursors.push((cursor, step));
        }
        let (left, trips) = (self.code.scratch(), self.code.scalar(inner.trips));
        append!(self.code.main, 1, "mv {left}, {trips}");
        self.code.label(1);
        let (first, outer_width) = (self.code.main.len(), self.first_width.take());
        (self.mask, self.width) = (None, None);
        inner_phis::step(self, inner, &vectors)?;
        // The two ways into the loop may differ in width. Where they do not, the `vsetvli` pass takes this away.
        let width = self.first_width.unwrap_or(bits);
        self.code.main.insert(first, Line::plain(format!("vsetvli zero, zero, {}", self.vector_type(width)), 0));
        (self.first_width, self.width) = (outer_width.or(Some(width)), self.width.or(Some(width)));
        for (cursor, step) in cursors {
            let small = self.analyses.values.graph.as_constant(step).filter(|step| (-2048..2048).contains(step));
            let step = small.map_or_else(|| format!("{}", self.code.scalar(step)), |step| format!("{step}"));
            append!(self.code.main, 1, "add {cursor}, {cursor}, {step}");
        }
        append!(self.code.main, 1, "addi {left}, {left}, -1");
        append!(self.code.main, 1, "bnez {left}, ");
        shape(&mut self.code.main, Form::Branch(1));
        self.code.repeat_from(first, inner.likely_trips);
        Ok(())
    }

    pub(super) fn broadcast(&mut self, element: Element, signed: bool) -> Temp {
        let (cursor, to) = (self.address(Element { offset: 0, ..element }), self.code.scratch());
        let size = ['b', 'h', 'w', 'd'][element.bytes.ilog2() as usize];
        let unsigned = if signed || element.bytes * 8 == self.plan.bits { "" } else { "u" };
        append!(self.code.main, 2, "l{size}{unsigned} {to}, {}({cursor})", element.offset);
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
        let (to, size) = (to.map_or_else(|| self.group(self.plan.bits), Ok)?, self.size(self.plan.bits));
        append!(self.code.main, 0, "vmv{size}r.v {to}, {from}");
        shape(&mut self.code.main, Form::Copy);
        Ok(to)
    }
}
