//! The vectors that are made once, before the loop.

use lathe_isa::sign_extend;

use super::*;

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn uniform(&mut self, constant: i64, bits: u8) -> Temp {
        let value = self.graph().constant(constant);
        self.splat(value, bits)
    }

    /// Copies a general register to every lane.
    pub(super) fn spread(&mut self, source: Temp, bits: u8) -> Temp {
        let form = [forms::to_both_halves, forms::to_each_word, forms::to_high_half][usize::from(64 / bits / 2).min(2)];
        let to = self.make(|to| form(to, source));
        if bits < 32 {
            self.emit(forms::splat_lane(to, 64 / bits - 1, bits));
        }
        to
    }

    pub(super) fn splat(&mut self, value: Value, bits: u8) -> Temp {
        let constant = self.graph().as_constant(value).map(|constant| sign_extend(constant, bits));
        let value = constant.map_or(value, |constant| self.graph().constant(constant));
        let bits = if matches!(constant, Some(0 | -1)) { 8 } else { bits };
        if let Some(&(_, known)) = self.own.splats.iter().find(|known| known.0 == (value, bits)) {
            return known;
        }
        let to = self.beforehand(|lowering| match (constant, bits) {
            (Some(small @ -16..16), ..64) => lowering.make(|to| forms::splat_small(to, small, bits)),
            (Some(byte), 8) => lowering.make(|to| forms::splat_byte(to, byte as u8)),
            _ => {
                let source = lowering.code.scalar(value);
                lowering.spread(source, bits)
            }
        });
        self.own.splats.push(((value, bits), to));
        to
    }

    pub(super) fn splat_float(&mut self, value: Value) -> Lowered {
        if let Some(&(_, known)) = self.own.splats.iter().find(|known| known.0 == (value, 0)) {
            return Ok(known);
        }
        let (to, source) = (self.code.vector(), self.code.float(value)?);
        if self.plan.bits == 64 {
            self.prepare(forms::splat_double(to, source));
        } else {
            self.prepare(forms::to_single(to, source));
            self.prepare(forms::splat_lane(to, 0, 32));
        }
        self.own.splats.push(((value, 0), to));
        Ok(to)
    }

    /// `start + lane * step` in each lane.
    pub(super) fn ramp(&mut self, start: Value, step: i64) -> Lowered {
        let (bits, zero) = (self.plan.bits, self.number(0));
        if matches!(bits, 8 | 64) && !(1..=4).contains(&step) {
            return unsupported("an index with this step");
        }
        let factor = (!(1..=4).contains(&step)).then(|| self.uniform(step, bits));
        let start = (!self.is_zero(start)).then(|| self.splat(start, bits));
        self.beforehand(|lowering| {
            let falling = lowering.make(|to| forms::byte_numbers(to, zero));
            let mut lanes = lowering.make(|to| forms::reverse_bytes(to, falling));
            for from in [8, 16, 32].into_iter().filter(|&from| from < bits) {
                lanes = lowering.make(|to| forms::unpack(to, lanes, from, false));
            }
            let ramp = match factor {
                Some(factor) => lowering.apply(Operation::Multiply, bits, None, &[lanes, factor])?,
                None => {
                    (1..step).try_fold(lanes, |total, _| lowering.apply(Operation::Add, bits, None, &[total, lanes]))?
                }
            };
            start.map_or(Ok(ramp), |start| lowering.apply(Operation::Add, bits, None, &[ramp, start]))
        })
    }
}
