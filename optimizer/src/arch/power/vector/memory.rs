//! Loads and stores.

use super::*;
use crate::analysis::graph::low_bits;

/// What picks one field out of each lane's record.
#[derive(Clone, Copy)]
pub struct Selector {
    /// The sizes of the record and of the field.
    sizes: (i64, u8),
    offset: i64,
    /// The numbers of the bytes, and a mask of those from 32 on if there are any.
    bytes: Temp,
    upper: Option<Temp>,
}

impl Lowering<'_, '_, '_, '_> {
    /// How far from its pointer an element of this copy is, in a lane.
    pub(super) fn offset(&self, element: Element, lane: i64) -> i64 {
        element.offset + self.plan.step(element) * (self.lanes() * self.own.copy + lane)
    }

    /// Moves `bytes` of this copy's elements. Less than a vector is in the high half, except in the tail.
    fn transfer(&mut self, is_store: bool, element: Element, bytes: i64, vector: Temp) {
        let (pointer, offset) = (self.own.pointers[element.stream], self.offset(element, 0));
        let form = match (self.own.tail, bytes) {
            (None, 16) if offset % 16 == 0 => forms::transfer(vector, pointer, offset, is_store),
            (None, 8) if offset % 4 == 0 => forms::transfer_half(vector, pointer, offset, is_store),
            (None, _) => forms::transfer_at(vector, self.address(element, 0), is_store, bytes),
            (Some(left), _) => {
                // The hardware stops at 16 bytes, which is too far for a store of narrow elements.
                let is_capped = bytes < 16 && is_store && self.job.shape.copies > 1;
                forms::transfer_some(
                    vector,
                    self.address(element, 0),
                    self.length(left, element.bytes, is_capped),
                    is_store,
                )
            }
        };
        self.emit(doing(VectorWork::Transfer, form));
    }

    /// The operand that moves `left` elements of `bytes`, or at most a vector's lanes.
    fn length(&mut self, left: Temp, bytes: u8, is_capped: bool) -> Temp {
        let key = bytes + 16 * u8::from(is_capped);
        if let Some(&(_, known)) = self.own.lengths.iter().find(|known| known.0 == key) {
            return known;
        }
        let length = self.code.scratch();
        if is_capped {
            self.emit(forms::constant(length, self.lanes()));
            self.emit(forms::compare(0, left, length, 64, true));
            self.emit(forms::select_if_less(length, left, length));
        }
        self.emit(forms::shift_left(length, if is_capped { length } else { left }, 56 + bytes.ilog2(), 64));
        self.own.lengths.push((key, length));
        length
    }

    /// Moves a falling stream's elements, by an access that has big-endian lane order.
    fn transfer_reversed(&mut self, is_store: bool, element: Element, vector: Temp) {
        let address = self.address(element, self.lanes() - 1);
        self.emit(forms::transfer_reversed(vector, address, is_store, self.plan.bits));
    }

    /// A register with the address of this copy's element in a lane.
    pub(super) fn address(&mut self, element: Element, lane: i64) -> Temp {
        let (pointer, offset) = (self.own.pointers[element.stream], self.offset(element, lane));
        let address = if offset == 0 { pointer } else { self.code.scratch() };
        if offset != 0 {
            self.emit(forms::add_number(address, pointer, offset));
        }
        address
    }

    /// Extends the low `bytes` of each lane.
    pub(super) fn extended(&mut self, vector: Temp, bytes: u8, signed: bool) -> Lowered {
        let bits = self.plan.bits;
        if bytes * 8 == bits {
            return Ok(vector);
        }
        if !signed {
            let mask = self.uniform(low_bits(bytes * 8) as i64, bits);
            return self.apply(Operation::And, bits, None, &[vector, mask]);
        }
        let amount = self.uniform((bits - bytes * 8).into(), 8);
        let raised = self.apply(Operation::ShiftLeft, bits, None, &[vector, amount])?;
        self.apply(Operation::ShiftRightSigned, bits, None, &[raised, amount])
    }

    fn selector(&mut self, element: Element, offset: i64) -> Result<Selector, Reason> {
        let sizes @ (step, _) = (self.plan.step(element), element.bytes);
        let alike =
            self.own.selectors.iter().filter(|known| known.sizes == sizes).min_by_key(|known| known.offset != offset);
        let with = |lowering: &mut Self, operation, bytes, number| {
            let number = lowering.uniform(number, 8);
            lowering.beforehand(|lowering| lowering.apply(operation, 8, None, &[bytes, number]))
        };
        let bytes = match alike.copied() {
            Some(known) if known.offset == offset => return Ok(known),
            Some(known) => with(self, Operation::Add, known.bytes, offset - known.offset)?,
            None => {
                let field = low_bits(element.bytes * 8) as i64;
                let start = self.graph().constant(offset * (field / 255) + (0x0302_0100 & field));
                self.ramp(start, step * (field / 255))?
            }
        };
        let upper =
            (step * self.lanes() > 32).then(|| with(self, Operation::Compare(Condition::Hi), bytes, 31)).transpose()?;
        Ok(*self.own.selectors.push_mut(Selector { sizes, offset, bytes, upper }))
    }

    /// Picks a field out of the up to four vectors that hold this copy's records, which start at `first`.
    fn field(&mut self, element: Element, first: i64, signed: bool) -> Lowered {
        let size = self.plan.step(element) * self.lanes();
        let part = |from: i64| self.shared_vector(Element { offset: first + from, ..element }, (size - from).min(16));
        let parts: Vec<Temp> = (0..size).step_by(16).map(part).collect();
        let Selector { bytes, upper, .. } = self.selector(element, element.offset - first)?;
        let picked: Vec<Temp> = parts
            .chunks(2)
            .map(|pair| self.make(|to| forms::permute(to, pair[pair.len() - 1], pair[0], bytes)))
            .collect();
        let vector = upper
            .map_or(Ok(picked[0]), |upper| self.apply(Operation::Select, 8, None, &[upper, picked[1], picked[0]]))?;
        self.extended(vector, element.bytes, signed)
    }

    pub(super) fn widened(&mut self, vector: Temp, bits: u8, signed: bool, is_high: bool) -> Temp {
        if signed {
            return self.make(|to| forms::unpack(to, vector, bits, is_high));
        }
        let zero = self.uniform(0, 8);
        self.make(|to| forms::merge(to, zero, vector, bits, is_high))
    }

    pub(super) fn load(&mut self, element: Element, signed: bool) -> Lowered {
        let (bits, size, mut vector) = (self.plan.bits, i64::from(element.bytes), self.code.vector());
        let is_whole = element.bytes * 8 == bits;
        match self.plan.group(element, false) {
            Some((first, 2)) if is_whole && bits < 64 => {
                let halves =
                    [0, 16].map(|further| self.shared_vector(Element { offset: first + further, ..element }, 16));
                return Ok(self.alternate_lanes(halves, element.offset != first));
            }
            None if let Some(lower) = self.plan.falling_pair(element).filter(|_| is_whole && bits < 64) => {
                let halves =
                    [0, -16].map(|further| self.reversed_pairs(Element { offset: lower + further, ..element }));
                return Ok(self.alternate_lanes(halves, element.offset == lower));
            }
            Some((first, fields)) if fields * size * self.lanes() <= 64 && bits < 64 => {
                return self.field(element, first, signed);
            }
            _ if self.plan.is_contiguous(element) => {}
            _ if is_whole && self.plan.step(element) == -size => {
                self.transfer_reversed(false, element, vector);
                return Ok(vector);
            }
            _ => return self.load_lanes(element, signed),
        }
        if let sharers @ 2.. = self.sharers(element) {
            let (mut vector, mut from) = (self.shared_vector(element, 16), element.bytes * 8);
            for span in [2, 1].into_iter().filter(|&span| span < sharers) {
                let key = (vector, self.own.copy & span != 0, signed);
                let known = self.own.widenings.iter().find(|known| known.0 == key).map(|known| known.1);
                vector = known.unwrap_or_else(|| self.widened(vector, from, signed, key.1));
                self.own.widenings.extend((span > 1).then_some((key, vector)));
                from *= 2;
            }
            return Ok(vector);
        }
        self.transfer(false, element, size * self.lanes(), vector);
        for (round, from) in
            [8, 16, 32].into_iter().filter(|&from| from >= element.bytes * 8 && from < bits).enumerate()
        {
            vector = self.widened(vector, from, signed, round == 0 && self.own.tail.is_none());
        }
        Ok(vector)
    }

    /// The even or the odd lanes of two vectors.
    fn alternate_lanes(&mut self, mut halves: [Temp; 2], are_odd: bool) -> Temp {
        let bits = self.plan.bits;
        if are_odd {
            halves = halves.map(|half| self.make(|to| forms::slide(to, half, half, 16 - bits / 8)));
        }
        self.make(|to| forms::pack(to, halves[1], halves[0], 2 * bits))
    }

    /// A vector of a falling stream's pairs, from the one whose lower element is this, with the higher of each first.
    fn reversed_pairs(&mut self, lower: Element) -> Temp {
        let mark = (lower.stream, lower.offset, self.own.copy);
        if let Some(&(_, known)) = self.own.halves.iter().find(|known| known.0 == mark) {
            return known;
        }
        let (vector, address) = (self.code.vector(), self.address(lower, self.lanes() / 2 - 1));
        self.emit(forms::transfer_reversed(vector, address, false, self.plan.bits));
        self.own.halves.push((mark, vector));
        vector
    }

    /// How many copies of the body share one whole vector of these elements.
    fn sharers(&self, element: Element) -> i64 {
        let fill = i64::from(self.plan.bits / 8 / element.bytes);
        if self.plan.is_contiguous(element) && fill <= self.job.shape.copies && self.own.tail.is_none() {
            fill
        } else {
            1
        }
    }

    /// The low `bytes` of a vector that the fields of a record, or copies of the body, share.
    fn shared_vector(&mut self, element: Element, bytes: i64) -> Temp {
        let mark = (element.stream, element.offset, self.own.copy & -self.sharers(element));
        if let Some(&(_, known)) = self.own.halves.iter().find(|known| known.0 == mark) {
            return known;
        }
        let vector = self.code.vector();
        if bytes == 16 {
            self.transfer(false, element, 16, vector);
        } else {
            let (address, length) = (self.address(element, 0), self.code.scratch());
            self.emit(forms::constant(length, bytes));
            self.emit(forms::shift_left(length, length, 56, 64));
            self.emit(doing(VectorWork::Extract, forms::transfer_some(vector, address, length, false)));
        }
        self.own.halves.push((mark, vector));
        vector
    }

    pub(super) fn transfer_stores(&mut self, stores: &[Store]) -> Result<(), Reason> {
        let plan = self.plan;
        if stores.iter().any(|store| store.mask.is_some()) {
            return unsupported("a conditional store");
        }
        let values: Vec<Temp> = stores.iter().map(|store| self.vector(store.value)).collect::<Result<_, _>>()?;
        match (stores.first().and_then(|store| plan.group(store.element, true)), stores) {
            (Some((first, 2)), [one, _]) if one.element.bytes * 8 == plan.bits && plan.bits < 64 => {
                let (even, odd) =
                    if one.element.offset == first { (values[0], values[1]) } else { (values[1], values[0]) };
                for further in [0, 16] {
                    let mixed = self.make(|to| forms::merge(to, odd, even, plan.bits, further != 0));
                    self.transfer(true, Element { offset: first + further, ..one.element }, 16, mixed);
                }
            }
            _ => stores.iter().zip(values).for_each(|(store, value)| self.store(store.element, value)),
        }
        Ok(())
    }

    fn store(&mut self, element: Element, mut vector: Temp) {
        let (bits, size) = (self.plan.bits, i64::from(element.bytes));
        if element.bytes * 8 == bits && self.plan.step(element) == -size {
            return self.transfer_reversed(true, element, vector);
        }
        if !self.plan.is_contiguous(element) {
            return self.store_lanes(element, vector);
        }
        // A vector that the end of this copy changes cannot wait.
        if self.sharers(element) == 2 && self.plan.stores.len() == 1 && self.latch.is_empty() {
            let Some(even) = self.own.waiting.take() else { return self.own.waiting = Some(vector) };
            let packed = self.make(|to| forms::pack(to, vector, even, bits));
            return self.transfer(true, Element { offset: element.offset - 8, ..element }, 16, packed);
        }
        for from in [64, 32, 16].into_iter().filter(|&from| from <= bits && from > element.bytes * 8) {
            vector = self.make(|to| forms::pack(to, vector, vector, from));
        }
        self.transfer(true, element, size * self.lanes(), vector);
    }
}
