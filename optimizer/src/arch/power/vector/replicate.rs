//! Accesses that VSX lacks, made once for each lane. Such a loop has a scalar tail, so all its lanes are in use.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn load_lanes(&mut self, element: Element, signed: bool) -> Temp {
        let (to, pointer) = (self.code.vector(), self.pointers[element.stream]);
        for lane in 0..self.form.lanes {
            let (scalar, offset) = (self.code.scratch(), self.offset(element, lane));
            append!(self.code.main, 2, "{} {scalar},{offset}({pointer})", load_mnemonic(element.bytes));
            self.insert(to, lane, scalar);
        }
        self.extended_if_signed(to, element.bytes, signed)
    }

    pub(super) fn gather(&mut self, base: Value, offsets: Temp, bytes: u8, signed: bool) -> Temp {
        let (to, base) = (self.code.vector(), self.code.scalar(base));
        for lane in 0..self.form.lanes {
            let scalar = self.extract(offsets, lane);
            append!(self.code.main, 2, "{}x {scalar},{base},{scalar}", load_mnemonic(bytes));
            self.insert(to, lane, scalar);
        }
        self.extended_if_signed(to, bytes, signed)
    }

    pub(super) fn store_lanes(&mut self, element: Element, vector: Temp) {
        for lane in 0..self.form.lanes {
            let (scalar, offset) = (self.extract(vector, lane), self.offset(element, lane));
            append!(
                self.code.main,
                2,
                "st{} {scalar},{offset}({})",
                letter(element.bytes * 8),
                self.pointers[element.stream]
            );
        }
    }

    fn offset(&self, element: Element, lane: i64) -> i64 {
        element.offset + self.plan.step(element) * (self.form.lanes * self.copy + lane)
    }

    fn extended_if_signed(&mut self, vector: Temp, bytes: u8, signed: bool) -> Temp {
        if signed { self.extended(vector, bytes, true) } else { vector }
    }

    /// A lane as an unsigned number.
    fn extract(&mut self, vector: Temp, lane: i64) -> Temp {
        let (to, bits) = (self.code.scratch(), self.plan.bits);
        if bits == 64 {
            append!(self.code.main, 2, "mfvsr{}d {to},{}", if lane == 0 { "l" } else { "" }, vector.part(VSX));
        } else {
            append!(self.code.main, 1, "li {to},{}", lane * i64::from(bits / 8));
            append!(self.code.main, 2, "vextu{}rx {to},{to},{vector}", letter(bits));
        }
        to
    }

    fn insert(&mut self, vector: Temp, lane: i64, scalar: Temp) {
        let (moved, bits) = (self.code.vector(), self.plan.bits);
        append!(self.code.main, 2, "mtvsrd {},{scalar}", moved.part(VSX));
        append!(
            self.code.main,
            2,
            "vinsert{} {vector},{moved},{}",
            letter(bits),
            16 - (lane + 1) * i64::from(bits / 8)
        );
    }
}
