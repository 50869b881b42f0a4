//! Accesses that VSX lacks, made once for each lane. Such a loop has a scalar tail, so all its lanes are in use.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn load_lanes(&mut self, element: Element, signed: bool) -> Lowered {
        let (to, pointer) = (self.code.vector(), self.own.pointers[element.stream]);
        for lane in 0..self.lanes() {
            let scalar = self.code.scratch();
            self.emit(forms::load(scalar, pointer, self.offset(element, lane), element.bytes, false));
            self.insert(to, lane, scalar);
        }
        if signed { self.extended(to, element.bytes, true) } else { Ok(to) }
    }

    pub(super) fn gather(&mut self, base: Value, offsets: Temp, bytes: u8, signed: bool) -> Lowered {
        let (to, base) = (self.code.vector(), self.code.scalar(base));
        for lane in 0..self.lanes() {
            let scalar = self.extract(offsets, lane);
            self.emit(forms::load_indexed(scalar, base, scalar, bytes));
            self.insert(to, lane, scalar);
        }
        if signed { self.extended(to, bytes, true) } else { Ok(to) }
    }

    pub(super) fn store_lanes(&mut self, element: Element, vector: Temp) {
        for lane in 0..self.lanes() {
            let (scalar, pointer) = (self.extract(vector, lane), self.own.pointers[element.stream]);
            self.emit(doing(
                VectorWork::Extract,
                forms::store(scalar, pointer, self.offset(element, lane), element.bytes),
            ));
        }
    }

    /// A lane as an unsigned number.
    fn extract(&mut self, vector: Temp, lane: i64) -> Temp {
        let (to, bits) = (self.code.scratch(), self.plan.bits);
        if bits < 64 {
            self.emit(forms::constant(to, lane * i64::from(bits / 8)));
        }
        let form =
            if bits < 64 { forms::extract(to, to, vector, bits) } else { forms::from_half(to, vector, lane == 0) };
        self.emit(doing(VectorWork::Extract, form));
        to
    }

    fn insert(&mut self, vector: Temp, lane: i64, scalar: Temp) {
        let (moved, bits) = (self.code.vector(), self.plan.bits);
        self.emit(doing(VectorWork::Extract, forms::to_high_half(moved, scalar)));
        self.emit(doing(
            VectorWork::Extract,
            forms::insert(vector, moved, 16 - (lane + 1) * i64::from(bits / 8), bits),
        ));
    }
}
