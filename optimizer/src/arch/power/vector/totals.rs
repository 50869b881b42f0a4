//! Reductions.

use super::*;
use crate::transform::vectorize::{plan::Term, reduction::ordering};

/// Totals that a repeated start would change begin at zero, and take their start at the end.
fn starts_at_zero(total: &Total) -> bool {
    matches!(total.of.operation, Operation::Add | Operation::Xor | Operation::FloatAdd(_))
}

impl Lowering<'_, '_, '_, '_> {
    /// The width of the lanes that hold a total.
    fn total_width(&self, total: &Total) -> u8 {
        let is_wider = total.of.operation == Operation::Add && total.of.bits > self.plan.bits;
        if is_wider { total.of.bits.next_power_of_two().max(32) } else { self.plan.bits }
    }

    pub(super) fn start_total(&mut self, total: &Total) -> Lowered {
        if starts_at_zero(total) {
            return Ok(self.beforehand(|lowering| lowering.make(|to| forms::splat_small(to, 0, 8))));
        }
        let is_float = self.analyses.env.convention.vector.contains(total.of.unit);
        let start =
            if is_float { self.splat_float(total.of.start)? } else { self.splat(total.of.start, self.plan.bits) };
        self.beforehand(|lowering| lowering.copy(start))
    }

    pub(super) fn accumulate(&mut self, total: &Total, sum: Temp) -> Result<(), Reason> {
        total.terms.iter().try_for_each(|term| self.add_term(total, term, sum))
    }

    fn add_term(&mut self, total: &Total, term: &Term, sum: Temp) -> Result<(), Reason> {
        let (recipe, bits, wide) = (&self.plan[term.value], self.plan.bits, self.total_width(total));
        let inside =
            self.own.tail.filter(|_| !self.plan.zeros_are_idle).map(|left| self.lanes_below(left)).transpose()?;
        if let (Operation::FloatAdd(precision), Kind::Widen(Operation::FloatMultiply(_)), None) =
            (total.of.operation, recipe.kind, inside)
        {
            let inputs = [self.vector(recipe.inputs[0])?, self.vector(recipe.inputs[1])?, sum];
            return self.apply(Operation::FloatMultiplyAdd(precision), bits, Some(sum), &inputs).map(drop);
        }
        let (mut value, factor) =
            (self.vector(term.value)?, term.factor.map(|factor| self.vector(factor)).transpose()?);
        if let Some(mask) = term.mask {
            let mask = self.vector(mask)?;
            value = self.apply(Operation::And, bits, None, &[value, mask])?;
        }
        value = match inside {
            Some(inside) if starts_at_zero(total) => self.apply(Operation::And, bits, None, &[value, inside])?,
            Some(inside) => self.apply(Operation::Select, bits, None, &[inside, value, sum])?,
            None => value,
        };
        let parts = match (bits, factor) {
            _ if bits == wide => vec![value],
            (32, Some(factor)) => [false, true]
                .map(|is_odd| self.make(|to| forms::multiply_words(to, value, factor, is_odd, term.signed)))
                .into(),
            (32, None) => [true, false].map(|is_high| self.widened(value, 32, term.signed, is_high)).into(),
            _ => {
                let factor = factor.unwrap_or_else(|| self.uniform(1, bits));
                self.emit(forms::sum_products(sum, value, factor, bits, term.signed));
                Vec::new()
            }
        };
        let fold = ordering(total.of.operation, term.signed);
        parts.into_iter().try_for_each(|part| self.apply(fold, wide, Some(sum), &[sum, part]).map(drop))
    }

    /// A vector with the whole total in each lane.
    pub(super) fn fold_lanes(&mut self, total: &Total, mut vector: Temp) -> Lowered {
        let (wide, fold) = (self.total_width(total), ordering(total.of.operation, total.terms[0].signed));
        for bytes in [8, 4, 2, 1].into_iter().filter(|bytes| bytes * 8 >= wide) {
            let turned = self.make(|to| forms::slide(to, vector, vector, bytes));
            vector = self.apply(fold, wide, None, &[vector, turned])?;
        }
        Ok(vector)
    }

    pub(super) fn finish_total(&mut self, total: &Total, vector: Temp) -> Result<(), Reason> {
        let (env, of, wide, signed) = (self.analyses.env, &total.of, self.total_width(total), total.terms[0].signed);
        let vector = self.fold_lanes(total, vector)?;
        if env.convention.vector.contains(of.unit) {
            let result = self.code.result(env, of.unit);
            let double = if wide == 32 { self.make(|to| forms::to_double(to, vector)) } else { vector };
            let form = match of.operation {
                Operation::FloatAdd(_) => forms::add_floats(result, double, self.code.float(of.start)?, wide),
                _ => forms::copy_any(result, double),
            };
            self.emit(form);
            return Ok(());
        }
        let mut result = self.code.scratch();
        self.emit(forms::from_half(result, vector, false));
        if wide < of.bits {
            self.extend(result, wide, signed);
        }
        if starts_at_zero(total) && !self.is_zero(of.start) {
            let (start, join) =
                (self.code.scalar(of.start), if of.operation == Operation::Add { forms::add } else { forms::xor });
            let (lanes, sum) = (result, self.code.scratch());
            self.emit(join(sum, lanes, start));
            result = sum;
        }
        if of.is_extended && (wide >= of.bits || starts_at_zero(total) || signed && !of.signed) {
            self.extend(result, of.bits, of.signed);
        }
        self.code.results.push((of.unit, result));
        Ok(())
    }

    fn extend(&mut self, register: Temp, bits: u8, signed: bool) {
        match bits {
            64 => {}
            8 | 16 | 32 if signed => self.emit(forms::extend_sign(register, register, bits)),
            _ if !signed => self.emit(forms::clear_high(register, register, 64 - bits, 64)),
            _ => {
                self.emit(forms::shift_left(register, register, 64 - bits, 64));
                self.emit(forms::shift_right(register, register, 64 - bits, 64, true));
            }
        }
    }
}
