//! Loads and stores.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// The register with an element's address.
    pub(super) fn address(&mut self, element: Element) -> Temp {
        let stream = self.plan.streams[element.stream];
        let pointer = self.pointers[element.stream].unwrap_or_else(|| {
            // A pointer that is read after the loop ends where it should by itself.
            let travelled = self.analyses.values.graph.scale(self.count, stream.step);
            let end = self.analyses.values.graph.add(stream.start, travelled);
            let home = self
                .code
                .finals
                .iter()
                .position(|&(_, value)| value == end && stream.stride.is_none())
                .map(|index| self.code.finals.remove(index).0);
            let pointer = self.code.variable(stream.start);
            self.code.results.extend(home.map(|home| (home, pointer)));
            self.stepped.extend((stream.step != 0).then_some((pointer, stream.step)));
            pointer
        });
        self.pointers[element.stream] = Some(pointer);
        if element.offset == 0 {
            return pointer;
        }
        let address = self.code.scratch();
        append!(self.code.main, 1, "addi {address}, {pointer}, {}", element.offset);
        address
    }

    /// A vector unit may trap on a misaligned element where scalar accesses do not.
    pub(super) fn require_alignment(&mut self, parts: impl IntoIterator<Item = Value>, bytes: u8) {
        for part in parts {
            self.code.require_alignment(&mut self.analyses.values.graph, part, bytes);
        }
    }

    /// `direction` is `l` or `s`.
    pub(super) fn transfer(
        &mut self,
        direction: char,
        element: Element,
        vector: Temp,
        fields: i64,
        mask: Option<RecipeId>,
    ) -> Result<(), Reason> {
        let (guard, address, bits) = (self.guard(mask)?, self.address(element), element.bytes * 8);
        let (size, lanes) = (self.size(bits), Rvv.shape(self.plan, self.factor).lanes as u32);
        let (stream, graph) = (self.plan.streams[element.stream], &mut self.analyses.values.graph);
        let (start, step) =
            (graph.offset(stream.start, element.offset), stream.stride.unwrap_or(graph.constant(stream.step)));
        let unproved = [start].into_iter().chain(stream.inner).chain(stream.stride).filter(|_| !element.is_aligned);
        self.require_alignment(unproved.chain(stream.stride.is_none().then_some(step)), element.bytes);
        if fields > 1 {
            append!(
                self.code.main,
                2 * TRANSFER * size * fields as u32,
                "v{direction}seg{fields}e{bits}.v {vector}, ({address})"
            );
        } else if self.plan.is_contiguous(element) {
            append!(self.code.main, 1 + TRANSFER * size, "v{direction}e{bits}.v {vector}, ({address}){guard}");
        } else {
            let step = self.code.scalar(step);
            append!(self.code.main, 3 + lanes, "v{direction}se{bits}.v {vector}, ({address}), {step}{guard}");
        }
        Ok(())
    }

    /// A gather or an ordered scatter, as `stem` is `lu` or `so`. The flag says that its addresses are aligned.
    pub(super) fn transfer_indexed(
        &mut self,
        stem: &str,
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
        let (guard, lanes) = (self.guard(mask)?, Rvv.shape(self.plan, self.factor).lanes as u32);
        self.emit(bytes * 8, bits, format!("v{stem}xei{bits}.v {vector}, ({base}), {offsets}{guard}"));
        self.code.main.last_mut().into_iter().for_each(|line| line.cost = 3 + lanes);
        Ok(())
    }

    /// An element's group, if it can be moved as segments: the first field, their number, and the size of each.
    pub(super) fn segments(&self, element: Element, is_store: bool) -> Option<(Element, i64, u8)> {
        let ((offset, fields), size) = (self.plan.group(element, is_store)?, self.size(element.bytes * 8));
        (fields * i64::from(size) <= 8).then_some((Element { offset, ..element }, fields, size as u8))
    }

    pub(super) fn load(&mut self, element: Element, mask: Option<RecipeId>) -> Result<Temp, Reason> {
        let is_known = |&&(known, under, _): &&(Element, _, _)| {
            (known.stream, known.offset, known.bytes, under) == (element.stream, element.offset, element.bytes, mask)
        };
        if let Some(&(.., vector)) = self.elements.iter().find(is_known) {
            return Ok(vector);
        }
        let (first, fields, size) = self.segments(element, false).filter(|_| mask.is_none()).unwrap_or((
            element,
            1,
            self.size(element.bytes * 8) as u8,
        ));
        let group = self.code.group(fields as u8 * size, size);
        self.transfer('l', first, group, fields, mask)?;
        let field = |field: i64| {
            (
                Element { offset: first.offset + field * i64::from(first.bytes), ..first },
                mask,
                group.part(field as u8 * size),
            )
        };
        self.elements.extend((0..fields).map(field));
        self.load(element, mask)
    }

    pub(super) fn store(&mut self, values: &[Temp]) -> Result<(), Reason> {
        let stores = &self.plan.stores;
        let Some((first, fields, size)) = stores.first().and_then(|store| self.segments(store.element, true)) else {
            return stores.iter().zip(values).try_for_each(|(&Store { element, mask, offsets, .. }, &value)| {
                let Some(offsets) = offsets else { return self.transfer('s', element, value, 1, mask) };
                let table = (self.plan.streams[element.stream].start, offsets, element.is_aligned);
                self.transfer_indexed("so", value, table, element.bytes, mask)
            });
        };
        let group = self.code.group(fields as u8 * size, size);
        for (store, value) in stores.iter().zip(values) {
            let field = group.part(((store.element.offset - first.offset) / i64::from(first.bytes)) as u8 * size);
            append!(self.code.main, size.into(), "vmv{size}r.v {field}, {value}");
            shape(&mut self.code.main, Form::Apart);
        }
        self.transfer('s', first, group, fields, None)
    }
}
