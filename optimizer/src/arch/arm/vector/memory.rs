//! Loads and stores.

use super::*;

/// A load, if `signed` is given, or else a store, between elements of `bytes` and lanes of `bits`.
pub fn transfer_form(
    vector: impl core::fmt::Display,
    address: &str,
    (bytes, bits, signed): (u8, u8, Option<bool>),
) -> String {
    match signed {
        Some(signed) => forms::load_lanes(vector, address, bits, bytes, signed),
        None => forms::store_lanes(vector, address, bits, bytes),
    }
}

impl Lowering<'_, '_, '_, '_> {
    /// Offsets are unsigned, so a falling stream's pointer is this far from its first lane.
    pub(super) fn lowest(&self, stream: usize) -> i64 {
        self.plan.streams[stream].step.min(0) * (self.lanes() - 1)
    }

    /// The operand that also steps an element's pointer, if the element is where that points.
    pub(super) fn post_indexed(&mut self, element: Element) -> Option<String> {
        let stream = self.plan.streams[element.stream];
        let step = match stream.inner {
            Some(step) => self
                .graph()
                .as_constant(step)
                .filter(|step| step.abs() < 128 && step % i64::from(element.bytes) == 0)?,
            None => {
                Some(stream.step * self.lanes()).filter(|_| !self.own.is_in_inner_loop && self.plan.search.is_none())?
            }
        };
        let (pointer, stepped) =
            self.own.pointers[element.stream].as_mut().filter(|it| it.1 == 0 && element.offset == 0)?;
        *stepped = step;
        Some(forms::stepping_after(pointer, step))
    }

    /// The operand of a gather or scatter.
    pub(super) fn table(&mut self, base: Value, offsets: RecipeId, bytes: u8) -> Result<String, Reason> {
        let (index, shift) = match self.plan.scaled_index(&self.analyses.values.graph, offsets, bytes) {
            Some(index) => (index, bytes.ilog2()),
            None if self.plan.is_multiple(&self.analyses.values.graph, offsets, bytes) => (offsets, 0),
            None => return Err(Reason::NoLaneOperation("a table that may be misaligned")),
        };
        self.require_alignment([base], bytes);
        Ok(forms::indexed(self.code.scalar(base), self.vector(index)?, shift))
    }

    /// How far each lane of a stream that is not contiguous is from its pointer.
    fn lane_offsets(&mut self, index: usize) -> Lowered {
        let (stream, lowest, graph) = (self.plan.streams[index], self.lowest(index), &mut self.analyses.values.graph);
        let (step, first) = (stream.stride.unwrap_or(graph.constant(stream.step)), graph.constant(-lowest));
        if let Some(&(_, known)) = self.own.offsets.iter().find(|known| known.0 == step) {
            return Ok(known);
        }
        let offsets = self.ramp(first, if stream.stride.is_some() { 1 } else { stream.step })?;
        if let Some(stride) = stream.stride {
            let stride = self.code.scalar(stride);
            self.beforehand(|lowering| lowering.update(Operation::Multiply, offsets, stride))?;
        }
        self.own.offsets.push((step, offsets));
        Ok(offsets)
    }

    /// Loads if `signed` is given, and otherwise stores.
    pub(super) fn access(
        &mut self,
        element: Element,
        vector: Temp,
        signed: Option<bool>,
        mask: Option<RecipeId>,
    ) -> Result<(), Reason> {
        let (stream, bits, is_contiguous) =
            (self.plan.streams[element.stream], self.plan.bits, self.plan.is_contiguous(element));
        let as_bytes = is_contiguous && element.bytes * 8 == bits;
        if !as_bytes && !element.is_aligned {
            let address = self.graph().offset(stream.start, element.offset);
            self.require_alignment([address].into_iter().chain(stream.inner).chain(stream.stride), element.bytes);
        }
        if (stream.step.abs() * (self.lanes() - 1)) >> bits != 0 || stream.stride.is_some() && bits < 32 {
            return Err(Reason::TooWide("a stride", bits));
        }
        if !as_bytes && stream.step % i64::from(element.bytes) != 0 {
            return Err(Reason::NoLaneOperation("a stride that misaligns its elements"));
        }
        let start = self.analyses.values.graph.offset(stream.start, self.lowest(element.stream));
        let (pointer, stepped) =
            *self.own.pointers[element.stream].get_or_insert_with(|| (self.code.variable(start), 0));
        let offset = element.offset - stepped;
        let address = match is_contiguous.then(|| self.post_indexed(element)) {
            Some(Some(address)) => address,
            Some(None) if offset.abs() < 128 => forms::at_offset(pointer, offset),
            _ => {
                let base = if offset == 0 { pointer } else { self.code.scratch() };
                if offset != 0 {
                    self.add_constant(base, pointer, offset);
                }
                if is_contiguous {
                    forms::at_offset(base, 0)
                } else {
                    forms::indexed(base, self.lane_offsets(element.stream)?, 0)
                }
            }
        };
        let (bytes, bits) =
            if as_bytes && (mask.is_none() || !element.is_aligned) { (1, 8) } else { (element.bytes, bits) };
        self.transfer(vector, (bytes, bits, signed), &address, mask, is_contiguous)
    }

    pub(super) fn transfer(
        &mut self,
        vector: Temp,
        sizes: (u8, u8, Option<bool>),
        address: &str,
        mask: Option<RecipeId>,
        is_contiguous: bool,
    ) -> Result<(), Reason> {
        let form = masked(self.confine(mask)?, transfer_form(vector, address, sizes));
        self.emit(doing(if is_contiguous { VectorWork::Transfer } else { VectorWork::Scattered }, form));
        Ok(())
    }

    pub(super) fn transfer_stores(&mut self, stores: &[Store]) -> Result<(), Reason> {
        let (plan, mut tables) = (self.plan, Vec::new());
        for store in stores {
            self.vector(store.value)?;
            self.prepare_mask(store.mask)?;
            let base = plan.streams[store.element.stream].start;
            tables.push(store.offsets.map(|offsets| self.table(base, offsets, store.element.bytes)).transpose()?);
        }
        for (store, table) in stores.iter().zip(tables) {
            let value = self.vector(store.value)?;
            match table {
                Some(address) => {
                    self.transfer(value, (store.element.bytes, plan.bits, None), &address, store.mask, false)?
                }
                None => self.access(store.element, value, None, store.mask)?,
            }
        }
        Ok(())
    }

    /// Steps the pointers that no access has.
    pub(super) fn step_pointers(&mut self) {
        for (stream, pointer) in self.plan.streams.iter().zip(self.own.pointers.clone()) {
            if let Some((pointer, 0)) = pointer {
                self.advance(pointer, *stream);
            }
        }
    }

    /// Moves a stream's pointer past a vector's lanes.
    pub(super) fn advance(&mut self, pointer: Temp, stream: Stream) {
        if let Some(stride) = stream.stride {
            let distance = self.code.scalar(self.analyses.values.graph.scale(stride, self.job.shape.lanes));
            self.emit(forms::compute(pointer, pointer, distance, Operation::Add));
        } else if stream.step != 0 {
            self.add_constant(pointer, pointer, stream.step * self.lanes());
        }
    }
}
