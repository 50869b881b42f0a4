//! Loads and stores.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn require_alignment(&mut self, address: Value, bytes: u8) {
        self.code.require_alignment(&mut self.analyses.values.graph, address, bytes);
    }

    /// Offsets are unsigned, so a falling stream's pointer is this far from its first lane.
    pub(super) fn lowest(&self, stream: usize) -> i64 {
        self.plan.streams[stream].step.min(0) * (self.lanes - 1)
    }

    /// An extending access takes only a low register.
    pub(super) fn allowed(&self, stream: usize) -> Units {
        let extends = |it: Element| it.stream == stream && self.plan.is_contiguous(it) && it.bytes * 8 < self.bits;
        if self.plan.elements().any(extends) { Units::run(Unit(0), 8) } else { Units::ALL }
    }

    /// The operand that also steps an element's pointer, if the element is where that points.
    pub(super) fn post_indexed(&mut self, element: Element) -> Option<String> {
        let stream = self.plan.streams[element.stream];
        let step = match stream.inner {
            Some(step) => self
                .analyses
                .values
                .graph
                .as_constant(step)
                .filter(|step| step.abs() < 128 && step % i64::from(element.bytes) == 0)?,
            None => Some(stream.step * self.lanes).filter(|_| !self.is_in_inner_loop)?,
        };
        let (pointer, stepped) =
            self.pointers[element.stream].as_mut().filter(|it| it.1 == 0 && element.offset == 0)?;
        *stepped = step;
        Some(format!("[{pointer}], #{step}"))
    }

    /// The operand of a gather or scatter.
    pub(super) fn table(&mut self, base: Value, offsets: RecipeId, bytes: u8) -> Result<String, Reason> {
        let (index, shift) = match self.plan.scaled_index(&self.analyses.values.graph, offsets, bytes) {
            Some(index) => (index, bytes.ilog2()),
            None if self.plan.is_multiple(&self.analyses.values.graph, offsets, bytes) => (offsets, 0),
            None => return Err(Reason::NoLaneOperation("a table that may be misaligned")),
        };
        self.require_alignment(base, bytes);
        let (index, base) = (self.vector(index)?, self.code.scalar(base));
        Ok(if shift == 0 { format!("[{base}, {index}]") } else { format!("[{base}, {index}, uxtw #{shift}]") })
    }

    /// How far each lane of a stream that is not contiguous is from its pointer.
    fn lane_offsets(&mut self, index: usize) -> Temp {
        let (stream, lowest, graph) = (self.plan.streams[index], self.lowest(index), &mut self.analyses.values.graph);
        let (step, first) = (stream.stride.unwrap_or(graph.constant(stream.step)), graph.constant(-lowest));
        if let Some(&(_, known)) = self.offsets.iter().find(|known| known.0 == step) {
            return known;
        }
        let offsets = self.ramp(first, if stream.stride.is_some() { 1 } else { stream.step });
        if let Some(stride) = stream.stride {
            let stride = self.code.scalar(stride);
            append!(self.code.setup, VECTOR, "vmul.i32 {offsets}, {offsets}, {stride}");
        }
        self.offsets.push((step, offsets));
        offsets
    }

    /// Loads if `signed` is given, and otherwise stores.
    pub(super) fn access(
        &mut self,
        element: Element,
        vector: Temp,
        signed: Option<bool>,
        mask: Option<RecipeId>,
    ) -> Result<(), Reason> {
        let (stream, bits, size) = (self.plan.streams[element.stream], self.bits, i64::from(element.bytes));
        let is_contiguous = self.plan.is_contiguous(element);
        let as_bytes = is_contiguous && element.bytes * 8 == bits;
        if !as_bytes && !element.is_aligned {
            let address = self.analyses.values.graph.offset(stream.start, element.offset);
            [address]
                .into_iter()
                .chain(stream.inner)
                .chain(stream.stride)
                .for_each(|value| self.require_alignment(value, element.bytes));
        }
        let lowest = self.lowest(element.stream);
        if (stream.step.abs() * (self.lanes - 1)) >> bits != 0 || stream.stride.is_some() && bits < 32 {
            return Err(Reason::TooWide("a stride", bits));
        }
        if !as_bytes && stream.step % size != 0 {
            return Err(Reason::NoLaneOperation("a stride that misaligns its elements"));
        }
        let (start, allowed) = (self.analyses.values.graph.offset(stream.start, lowest), self.allowed(element.stream));
        let (pointer, stepped) =
            *self.pointers[element.stream].get_or_insert_with(|| (self.code.restricted(Some(start), allowed), 0));
        let offset = element.offset - stepped;
        let address = if is_contiguous && let Some(address) = self.post_indexed(element) {
            address
        } else if is_contiguous && offset.abs() >= 128 {
            let base = self.code.restricted(None, allowed);
            self.add_constant(base, pointer, offset);
            format!("[{base}]")
        } else if is_contiguous {
            format!("[{pointer}, #{offset}]")
        } else {
            let base = if offset == 0 { pointer } else { self.code.scratch() };
            if offset != 0 {
                self.add_constant(base, pointer, offset);
            }
            format!("[{base}, {}]", self.lane_offsets(element.stream))
        };
        let (bytes, bits) =
            if as_bytes && (mask.is_none() || !element.is_aligned) { (1, 8) } else { (element.bytes, bits) };
        self.transfer(vector, (bytes, bits, signed), &address, mask, is_contiguous)
    }

    pub(super) fn transfer(
        &mut self,
        vector: Temp,
        form: (u8, u8, Option<bool>),
        address: &str,
        mask: Option<RecipeId>,
        is_contiguous: bool,
    ) -> Result<(), Reason> {
        let mnemonic = transfer_mnemonic(form, self.guard(mask)?);
        let cost = if is_contiguous { VECTOR } else { VECTOR + LANE * self.lanes as u32 / 2 };
        append!(self.code.main, cost, "{mnemonic} {vector}, {address}");
        shape(&mut self.code.main, Form::Apart);
        Ok(())
    }
}
