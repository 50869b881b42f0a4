//! Loads and stores. A vector unit may trap on a misaligned element where scalar accesses do not.

use super::*;
use crate::transform::vectorize::code::Spelling;

impl Lowering<'_, '_, '_, '_> {
    /// The register with an element's address.
    pub(super) fn address(&mut self, element: Element) -> Temp {
        let (stream, count) = (self.plan.streams[element.stream], self.job.count);
        let pointer = self.own.pointers[element.stream].unwrap_or_else(|| {
            // A pointer that is read after the loop ends where it should by itself.
            let travelled = self.graph().scale(count, stream.step);
            let end = self.graph().add(stream.start, travelled);
            let home = self.code.finals.iter().position(|&(_, value)| value == end && stream.stride.is_none());
            let (home, pointer) =
                (home.map(|index| self.code.finals.remove(index).0), self.code.variable(stream.start));
            self.code.results.extend(home.map(|home| (home, pointer)));
            self.own.stepped.extend((stream.step != 0).then_some((pointer, stream.step)));
            pointer
        });
        self.own.pointers[element.stream] = Some(pointer);
        if element.offset == 0 {
            return pointer;
        }
        let address = self.code.scratch();
        self.emit(forms::compute_with(address, pointer, element.offset, Operation::Add));
        address
    }

    fn transfer(
        &mut self,
        is_store: bool,
        element: Element,
        vector: Temp,
        fields: i64,
        mask: Option<RecipeId>,
    ) -> Result<(), Reason> {
        let (is_masked, address, bits) = (self.guard(mask)?, self.address(element), element.bytes * 8);
        let (stream, graph) = (self.plan.streams[element.stream], &mut self.analyses.values.graph);
        let (start, step) =
            (graph.offset(stream.start, element.offset), stream.stride.unwrap_or(graph.constant(stream.step)));
        let unproved = [start].into_iter().chain(stream.inner).chain(stream.stride).filter(|_| !element.is_aligned);
        self.require_alignment(unproved.chain(stream.stride.is_none().then_some(step)), element.bytes);
        let form = match fields {
            2.. => Spelling {
                fields,
                ..doing(VectorWork::Segments, forms::transfer_segments(vector, address, bits, fields, is_store))
            },
            _ if self.own.loads_ahead => forms::load_until_fault(vector, address, bits).into(),
            _ if self.plan.is_contiguous(element) => forms::transfer(vector, address, bits, is_store, is_masked).into(),
            _ => doing(
                VectorWork::Scattered,
                forms::transfer_strided(vector, address, self.code.scalar(step), bits, is_store, is_masked),
            ),
        };
        self.emit(form);
        Ok(())
    }

    /// A gather or a scatter. The flag says that its addresses are aligned.
    pub(super) fn transfer_indexed(
        &mut self,
        is_store: bool,
        vector: Temp,
        (base, offsets, is_aligned): (Value, RecipeId, bool),
        bytes: u8,
        mask: Option<RecipeId>,
    ) -> Result<(), Reason> {
        if !is_aligned && !self.plan.is_multiple(&self.analyses.values.graph, offsets, bytes) {
            return Err(Reason::NoLaneOperation("a table that may be misaligned"));
        }
        self.require_alignment((!is_aligned).then_some(base), bytes);
        let (offsets, base, bits) = (self.vector(offsets)?, self.code.scalar(base), self.plan.bits);
        let form = doing(
            VectorWork::Scattered,
            forms::transfer_indexed(vector, base, offsets, bits, is_store, self.guard(mask)?),
        );
        self.emit_at(bytes * 8, Spelling { is_apart: bytes * 8 != bits, ..form });
        Ok(())
    }

    /// An element's group, if it can be moved as segments: the first field, their number, and the size of each.
    fn segments(&self, element: Element, is_store: bool) -> Option<(Element, i64, u8)> {
        let ((offset, fields), size) = (self.plan.group(element, is_store)?, self.size(element.bytes * 8));
        (fields * i64::from(size) <= 8).then_some((Element { offset, ..element }, fields, size))
    }

    pub(super) fn load(&mut self, element: Element, mask: Option<RecipeId>) -> Lowered {
        let is_known = |&&(known, under, _): &&(Element, _, _)| {
            (known.stream, known.offset, known.bytes, under) == (element.stream, element.offset, element.bytes, mask)
        };
        if let Some(&(.., vector)) = self.own.elements.iter().find(is_known) {
            return Ok(vector);
        }
        let alone = (element, 1, self.size(element.bytes * 8));
        let (first, fields, size) = self.segments(element, false).filter(|_| mask.is_none()).unwrap_or(alone);
        let group = self.code.group(fields as u8 * size, size);
        self.transfer(false, first, group, fields, mask)?;
        let field = |field: i64| {
            (
                Element { offset: first.offset + field * i64::from(first.bytes), ..first },
                mask,
                group.part(field as u8 * size),
            )
        };
        self.own.elements.extend((0..fields).map(field));
        self.load(element, mask)
    }

    pub(super) fn transfer_stores(&mut self, stores: &[Store]) -> Result<(), Reason> {
        let mut values = Vec::new();
        for store in stores {
            values.push(self.narrowed(store.value, store.element.bytes * 8)?);
            self.prepare_mask(store.mask)?;
            store.offsets.map(|offsets| self.vector(offsets)).transpose()?;
        }
        let Some((first, fields, size)) = stores.first().and_then(|store| self.segments(store.element, true)) else {
            return stores.iter().zip(values).try_for_each(|(&Store { element, mask, offsets, .. }, value)| {
                let Some(offsets) = offsets else { return self.transfer(true, element, value, 1, mask) };
                let table = (self.plan.streams[element.stream].start, offsets, element.is_aligned);
                self.transfer_indexed(true, value, table, element.bytes, mask)
            });
        };
        let group = self.code.group(fields as u8 * size, size);
        for (store, value) in stores.iter().zip(values) {
            let field = group.part(((store.element.offset - first.offset) / i64::from(first.bytes)) as u8 * size);
            let line = self.line(apart(forms::copy_registers(field, value, size)));
            let cycles = self.analyses.env.vector_cycles(VectorWork::Copy, size, 0);
            self.code.last().lines.extend(line.map(|line| crate::transform::vectorize::code::Line { cycles, ..line }));
        }
        self.transfer(true, first, group, fields, None)
    }
}
