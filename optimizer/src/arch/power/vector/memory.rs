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
    /// Moves `bytes` of this copy's elements. `stem` is `lx` or `stx`. Less than a vector is in the high half, except
    /// in the tail.
    pub(super) fn transfer(&mut self, stem: &str, element: Element, bytes: i64, vector: Temp) {
        let (pointer, step, lanes) = (self.pointers[element.stream], self.plan.step(element), self.form.lanes);
        let offset = element.offset + step * lanes * self.copy;
        match (self.tail, bytes) {
            (None, 16) if offset % 16 == 0 => {
                return append!(self.code.main, 1, "{stem}v {},{offset}({pointer})", vector.part(VSX));
            }
            (None, 8) if offset % 4 == 0 => return append!(self.code.main, 1, "{stem}sd {vector},{offset}({pointer})"),
            _ => {}
        }
        let address = self.address(element, 0);
        let Some(left) = self.tail else {
            let zero = if stem == "lx" { "z" } else { "" };
            let size = [(16, "v".into()), (8, "sd".into()), (4, format!("siw{zero}"))]
                .into_iter()
                .find(|row| row.0 == bytes)
                .map_or(format!("sih{zero}"), |row| row.1);
            return append!(self.code.main, 1, "{stem}{size}x {},0,{address}", vector.part(VSX));
        };
        // The hardware stops at 16 bytes, which is too far for a store of narrow elements.
        let is_capped = bytes < 16 && stem == "stx" && self.form.copies > 1;
        let key = element.bytes + 16 * u8::from(is_capped);
        let length = self.lengths.iter().find(|known| known.0 == key).map(|known| known.1).unwrap_or_else(|| {
            let length = self.code.scratch();
            if is_capped {
                append!(self.code.main, 1, "li {length},{lanes}");
                append!(self.code.main, 1, "cmpd 0,{left},{length}");
                append!(self.code.main, 1, "isel {length},{left},{length},0");
            }
            append!(
                self.code.main,
                1,
                "sldi {length},{},{}",
                if is_capped { length } else { left },
                56 + element.bytes.ilog2()
            );
            self.lengths.push((key, length));
            length
        });
        append!(self.code.main, 1, "{stem}vl {},{address},{length}", vector.part(VSX));
    }

    /// Moves a falling stream's elements, by an access that has big-endian lane order.
    fn transfer_reversed(&mut self, stem: &str, element: Element, vector: Temp) {
        let (address, bits) = (self.address(element, 1 - self.form.lanes), self.plan.bits);
        append!(self.code.main, 1, "{stem}v{}{}x {},0,{address}", letter(bits), 128 / bits, vector.part(VSX));
    }

    /// A register with the address of this copy's first element, moved on by `further` of them.
    fn address(&mut self, element: Element, further: i64) -> Temp {
        let (pointer, step) = (self.pointers[element.stream], self.plan.step(element));
        let offset = element.offset + step * self.form.lanes * self.copy + step.abs() * further;
        let address = if offset == 0 { pointer } else { self.code.scratch() };
        if offset != 0 {
            append!(self.code.main, 1, "addi {address},{pointer},{offset}");
        }
        address
    }

    /// Extends the low `bytes` of each lane.
    pub(super) fn extended(&mut self, vector: Temp, bytes: u8, signed: bool) -> Temp {
        let bits = self.plan.bits;
        if bytes * 8 == bits {
            return vector;
        }
        if !signed {
            let mask = self.constant(low_bits(bytes * 8) as i64, bits);
            return self.emit("vand", &[vector, mask]);
        }
        let amount = self.constant((bits - bytes * 8).into(), 8);
        let raised = self.emit(&format!("vsl{}", letter(bits)), &[vector, amount]);
        self.emit(&format!("vsra{}", letter(bits)), &[raised, amount])
    }

    fn selector(&mut self, element: Element, offset: i64) -> Result<Selector, Reason> {
        let sizes @ (step, _) = (self.plan.step(element), element.bytes);
        let alike =
            self.selectors.iter().filter(|known| known.sizes == sizes).min_by_key(|known| known.offset != offset);
        let bytes = match alike.copied() {
            Some(known) if known.offset == offset => return Ok(known),
            Some(Selector { offset: other, bytes, .. }) => {
                let distance = self.constant(offset - other, 8);
                self.prepare("vaddubm", &[bytes, distance], "")
            }
            None => {
                let field = low_bits(element.bytes * 8) as i64;
                let start = self.analyses.values.graph.constant(offset * (field / 255) + (0x0302_0100 & field));
                self.ramp(start, step * (field / 255))?
            }
        };
        let last = (step * self.form.lanes > 32).then(|| self.constant(31, 8));
        let upper = last.map(|last| self.prepare("vcmpgtub", &[bytes, last], ""));
        let selector = Selector { sizes, offset, bytes, upper };
        self.selectors.push(selector);
        Ok(selector)
    }

    /// Picks a field out of the up to four vectors that hold this copy's records, which start at `first`.
    fn field(&mut self, element: Element, first: i64, signed: bool) -> Result<Temp, Reason> {
        let size = self.plan.step(element) * self.form.lanes;
        let part = |from: i64| self.shared_vector(Element { offset: first + from, ..element }, (size - from).min(16));
        let parts: Vec<Temp> = (0..size).step_by(16).map(part).collect();
        let Selector { bytes, upper, .. } = self.selector(element, element.offset - first)?;
        let picked: Vec<Temp> =
            parts.chunks(2).map(|pair| self.emit("vpermr", &[pair[pair.len() - 1], pair[0], bytes])).collect();
        let vector = upper.map_or(picked[0], |upper| self.emit("vsel", &[picked[0], picked[1], upper]));
        Ok(self.extended(vector, element.bytes, signed))
    }

    pub(super) fn widened(&mut self, vector: Temp, bits: u8, signed: bool, half: char) -> Temp {
        if signed {
            return self.emit(&format!("vupk{half}s{}", letter(bits)), &[vector]);
        }
        let zero = self.constant(0, 8);
        self.emit(&format!("vmrg{half}{}", letter(bits)), &[zero, vector])
    }

    pub(super) fn load(&mut self, element: Element, signed: bool) -> Result<Temp, Reason> {
        let (bits, size, mut vector) = (self.plan.bits, i64::from(element.bytes), self.code.vector());
        let is_whole = element.bytes * 8 == bits;
        match self.plan.group(element, false) {
            Some((first, 2)) if is_whole && bits < 64 => {
                let mut halves =
                    [0, 16].map(|further| self.shared_vector(Element { offset: first + further, ..element }, 16));
                if element.offset != first {
                    halves = halves.map(|half| {
                        let to = self.code.vector();
                        self.code.main.push(instruction("vsldoi", to, &[half, half], &format!(",{}", 16 - size)));
                        to
                    });
                }
                return Ok(self.emit(&format!("vpku{}um", letter(2 * bits)), &[halves[1], halves[0]]));
            }
            Some((first, fields)) if fields * size * self.form.lanes <= 64 && bits < 64 => {
                return self.field(element, first, signed);
            }
            _ if self.plan.is_contiguous(element) => {}
            _ if is_whole && self.plan.step(element) == -size => {
                self.transfer_reversed("lx", element, vector);
                return Ok(vector);
            }
            _ => return Ok(self.load_lanes(element, signed)),
        }
        if let sharers @ 2.. = self.sharers(element) {
            let (mut vector, mut from) = (self.shared_vector(element, 16), element.bytes * 8);
            for span in [2, 1].into_iter().filter(|&span| span < sharers) {
                let key = (vector, self.copy & span != 0, signed);
                let known = self.widenings.iter().find(|known| known.0 == key).map(|known| known.1);
                vector = known.unwrap_or_else(|| self.widened(vector, from, signed, if key.1 { 'h' } else { 'l' }));
                self.widenings.extend((span > 1).then_some((key, vector)));
                from *= 2;
            }
            return Ok(vector);
        }
        self.transfer("lx", element, size * self.form.lanes, vector);
        for (round, from) in
            [8, 16, 32].into_iter().filter(|&from| from >= element.bytes * 8 && from < bits).enumerate()
        {
            vector = self.widened(vector, from, signed, if round == 0 && self.tail.is_none() { 'h' } else { 'l' });
        }
        Ok(vector)
    }

    /// How many copies of the body share one whole vector of these elements.
    fn sharers(&self, element: Element) -> i64 {
        let fill = i64::from(self.plan.bits / 8 / element.bytes);
        if self.plan.is_contiguous(element) && fill <= self.form.copies && self.tail.is_none() { fill } else { 1 }
    }

    /// The low `bytes` of a vector that the fields of a record, or copies of the body, share.
    fn shared_vector(&mut self, element: Element, bytes: i64) -> Temp {
        let mark = (element.stream, element.offset, self.copy & -self.sharers(element));
        self.halves.iter().find(|known| known.0 == mark).map(|known| known.1).unwrap_or_else(|| {
            let vector = self.code.vector();
            if bytes == 16 {
                self.transfer("lx", element, 16, vector);
            } else {
                let (address, length) = (self.address(element, 0), self.code.scratch());
                append!(self.code.main, 1, "li {length},{bytes}");
                append!(self.code.main, 1, "sldi {length},{length},56");
                append!(self.code.main, 2, "lxvl {},{address},{length}", vector.part(VSX));
            }
            self.halves.push((mark, vector));
            vector
        })
    }

    pub(super) fn store(&mut self, element: Element, mut vector: Temp) {
        let (bits, size) = (self.plan.bits, i64::from(element.bytes));
        if element.bytes * 8 == bits && self.plan.step(element) == -size {
            self.transfer_reversed("stx", element, vector);
            return;
        }
        if !self.plan.is_contiguous(element) {
            self.store_lanes(element, vector);
            return;
        }
        // A vector that the end of this copy changes cannot wait.
        if self.sharers(element) == 2 && self.plan.stores.len() == 1 && self.latch.is_empty() {
            match self.waiting.take() {
                Some(even) => {
                    let packed = self.emit(&format!("vpku{}um", letter(bits)), &[vector, even]);
                    self.transfer("stx", Element { offset: element.offset - 8, ..element }, 16, packed);
                }
                None => self.waiting = Some(vector),
            }
            return;
        }
        for from in [64, 32, 16].into_iter().filter(|&from| from <= bits && from > element.bytes * 8) {
            vector = self.emit(&format!("vpku{}um", letter(from)), &[vector, vector]);
        }
        self.transfer("stx", element, size * self.form.lanes, vector);
    }
}
