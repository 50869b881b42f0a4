//! Loads and stores.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// Moves `bytes` of this copy's elements. `stem` is `lx` or `stx`. Less than a vector is in the high half, except
    /// in the tail.
    pub(super) fn transfer(&mut self, stem: &str, element: Element, bytes: i64, vector: Temp) {
        let (pointer, step, lanes) = (self.pointers[element.stream], self.plan.step(element), self.form.lanes);
        let offset = element.offset + step * lanes * self.copy + step.min(0) * (lanes - 1);
        match (self.tail, bytes) {
            (None, 16) if offset % 16 == 0 => {
                return append!(self.code.main, 1, "{stem}v {},{offset}({pointer})", vector.part(VSX));
            }
            (None, 8) if offset % 4 == 0 => return append!(self.code.main, 1, "{stem}sd {vector},{offset}({pointer})"),
            _ => {}
        }
        let address = if offset == 0 { pointer } else { self.code.scratch() };
        if offset != 0 {
            append!(self.code.main, 1, "addi {address},{pointer},{offset}");
        }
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

    pub(super) fn reversed(&mut self, vector: Temp) -> Temp {
        let bytes = self.emit("xxbrq", &[vector]);
        if self.plan.bits == 8 { bytes } else { self.emit(&format!("xxbr{}", letter(self.plan.bits)), &[bytes]) }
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
        if let Some((first, 2)) = self.plan.group(element, false).filter(|_| is_whole && bits < 64) {
            let mut halves = [0, 16].map(|further| self.whole_vector(Element { offset: first + further, ..element }));
            if element.offset != first {
                halves = halves.map(|half| {
                    let to = self.code.vector();
                    self.code.main.push(instruction("vsldoi", to, &[half, half], &format!(",{}", 16 - size)));
                    to
                });
            }
            return Ok(self.emit(&format!("vpku{}um", letter(2 * bits)), &[halves[1], halves[0]]));
        }
        if !(self.plan.is_contiguous(element) || is_whole && self.plan.step(element) == -size) {
            return unsupported("a strided load");
        }
        if self.is_paired(element) {
            let (whole, half) = (self.whole_vector(element), if self.copy % 2 == 0 { 'l' } else { 'h' });
            return Ok(self.widened(whole, bits / 2, signed, half));
        }
        self.transfer("lx", element, size * self.form.lanes, vector);
        for (round, from) in
            [8, 16, 32].into_iter().filter(|&from| from >= element.bytes * 8 && from < bits).enumerate()
        {
            vector = self.widened(vector, from, signed, if round == 0 && self.tail.is_none() { 'h' } else { 'l' });
        }
        Ok(if self.plan.is_contiguous(element) { vector } else { self.reversed(vector) })
    }

    /// Whether two copies of the body share one whole vector of these half-width elements.
    pub(super) fn is_paired(&self, element: Element) -> bool {
        element.bytes * 16 == self.plan.bits
            && self.plan.is_contiguous(element)
            && self.form.copies > 1
            && self.tail.is_none()
    }

    /// A vector that two fields of a record, or two copies of the body, share.
    pub(super) fn whole_vector(&mut self, element: Element) -> Temp {
        let mark = (element.stream, element.offset, if self.is_paired(element) { self.copy & !1 } else { self.copy });
        self.halves.iter().find(|known| known.0 == mark).map(|known| known.1).unwrap_or_else(|| {
            let vector = self.code.vector();
            self.transfer("lx", element, 16, vector);
            self.halves.push((mark, vector));
            vector
        })
    }

    pub(super) fn store(&mut self, element: Element, mut vector: Temp) -> Result<(), Reason> {
        let (bits, size) = (self.plan.bits, i64::from(element.bytes));
        if !self.plan.is_contiguous(element) {
            vector = if element.bytes * 8 == bits && self.plan.step(element) == -size {
                self.reversed(vector)
            } else {
                return unsupported("a strided store");
            };
        }
        // A vector that the end of this copy changes cannot wait.
        if self.is_paired(element) && self.plan.stores.len() == 1 && self.latch.is_empty() {
            match self.waiting.take() {
                Some(even) => {
                    let packed = self.emit(&format!("vpku{}um", letter(bits)), &[vector, even]);
                    self.transfer("stx", Element { offset: element.offset - 8, ..element }, 16, packed);
                }
                None => self.waiting = Some(vector),
            }
            return Ok(());
        }
        for from in [64, 32, 16].into_iter().filter(|&from| from <= bits && from > element.bytes * 8) {
            vector = self.emit(&format!("vpku{}um", letter(from)), &[vector, vector]);
        }
        self.transfer("stx", element, size * self.form.lanes, vector);
        Ok(())
    }
}
