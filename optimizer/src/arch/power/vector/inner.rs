//! The inner loop of an outer loop. All copies of the body share it, and CTR counts the outer one.

use super::*;
use crate::transform::vectorize::inner_phis::{self, Lowers};

impl Lowering<'_, '_, '_, '_> {
    /// Appends the inner loop if there is one, and gives the vectors that each copy has after it.
    pub(super) fn inner_loop(&mut self, copies: i64, label: u8) -> Result<Vec<Vec<Option<Temp>>>, Reason> {
        let plan = self.plan;
        let mut known = vec![vec![None; plan.recipes.len()]; copies as usize];
        let Some(inner) = &plan.inner else { return Ok(known) };
        let mut vectors = Vec::new();
        for (copy, known) in (0..).zip(&mut known) {
            vectors.push(self.as_copy(copy, known, |lowering| inner_phis::start(lowering, plan, inner))?);
        }
        // An index is stepped at the end of a copy, which is too late for the next one.
        if copies > 1 && !self.latch.is_empty() {
            return Err(Reason::Unvectorizable("an index keeps copies of its inner loop from running together"));
        }
        let rows = self.pointers.clone();
        for (stream, ..) in plan.inner_streams() {
            self.pointers[stream] = self.code.scratch();
            append!(self.code.main, 1, "mr {},{}", self.pointers[stream], rows[stream]);
        }
        let (left, trips) = (self.code.scratch(), self.code.scalar(inner.trips));
        append!(self.code.main, 1, "mr {left},{trips}");
        self.code.label(label);
        let first = self.code.main.len();
        self.broadcasts.clear();
        for (copy, (known, vectors)) in (0..).zip(known.iter_mut().zip(vectors)) {
            self.as_copy(copy, known, |lowering| inner_phis::step(lowering, inner, &vectors))?;
        }
        for (stream, _, step) in plan.inner_streams() {
            let cursor = self.pointers[stream];
            match self.analyses.values.graph.as_constant(step).and_then(|step| i16::try_from(step).ok()) {
                Some(step) => append!(self.code.main, 1, "addi {cursor},{cursor},{step}"),
                None => {
                    let step = self.code.scalar(step);
                    append!(self.code.main, 1, "add {cursor},{cursor},{step}")
                }
            }
        }
        append!(self.code.main, 1, "addic. {left},{left},-1");
        self.branch("bne 0,", label);
        self.code.repeat_from(first, inner.likely_trips);
        self.pointers = rows;
        Ok(known)
    }

    fn as_copy<T>(&mut self, copy: i64, known: &mut Vec<Option<Temp>>, work: impl FnOnce(&mut Self) -> T) -> T {
        (self.copy, self.vectors) = (copy, core::mem::take(known));
        let result = work(self);
        known.clone_from(&self.vectors);
        result
    }

    pub(super) fn broadcast(&mut self, element: Element, signed: bool) -> Temp {
        if let Some(&(_, known)) = self.broadcasts.iter().find(|known| known.0 == (element, signed)) {
            return known;
        }
        let (to, scalar, cursor) = (self.code.vector(), self.code.scratch(), self.pointers[element.stream]);
        let load = match (element.bytes, signed) {
            (2, true) => "lha",
            (4, true) => "lwa",
            (bytes, _) => load_mnemonic(bytes),
        };
        append!(self.code.main, 1, "{load} {scalar},{}({cursor})", element.offset);
        if (element.bytes, signed) == (1, true) {
            append!(self.code.main, 1, "extsb {scalar},{scalar}");
        }
        self.code.main.append(&mut splat_lines(to, scalar, self.plan.bits));
        self.broadcasts.push(((element, signed), to));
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
        self.code.main.push(Line { form: Form::Copy, ..instruction("vor", to, &[from, from], "") });
        Ok(to)
    }
}
