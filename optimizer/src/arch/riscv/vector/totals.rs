//! Reductions.

use super::*;
use crate::{
    arch::riscv::forms::Reduce,
    transform::vectorize::{plan::Term, reduction::ordering},
};

impl Lowering<'_, '_, '_, '_> {
    /// The width of the element that holds a total.
    pub(super) fn total_width(&self, total: &Total) -> u8 {
        if total.of.operation == Operation::Add {
            total.of.bits.next_power_of_two().max(self.plan.bits)
        } else {
            self.plan.bits
        }
    }

    /// An extremum that has a place is kept lane by lane, and so is that place.
    fn is_in_lanes(&self, total: &Total) -> bool {
        let is_followed = |other: &Total| other.of.place_of.is_some_and(|of| of.0 == total.of.unit);
        total.of.place_of.is_some() || self.plan.totals.iter().any(is_followed)
    }

    /// Leaves each such total in the first element of a register, as the others are.
    pub(super) fn fold_lanes(&mut self, totals: &[Temp]) -> Result<Vec<Temp>, Reason> {
        let (plan, mut folded) = (self.plan, totals.to_vec());
        let whole = forms::set_length(self.code.scratch(), self.zero(), self.vector_type(plan.bits));
        self.emit(whole);
        self.own.width = Some(plan.bits);
        for (number, total) in plan.totals.iter().enumerate().rev() {
            let mut vector = totals[number];
            if let Some(best) = plan.extremum_of(total) {
                let winner = self.code.scratch();
                self.emit(doing(VectorWork::Extract, forms::get_first(winner, folded[best], false)));
                vector = self.winning_places(total, [vector, totals[best]], Input::Scalar(winner))?;
            }
            if self.is_in_lanes(total) {
                folded[number] = self.code.vector();
                let how = Reduce::By(ordering(total.of.operation, total.terms[0].signed));
                self.emit(doing(VectorWork::Reduction, forms::reduce(folded[number], vector, vector, how, false)));
            }
        }
        Ok(folded)
    }

    pub(super) fn start_total(&mut self, total: &Total) -> Lowered {
        if self.is_in_lanes(total) {
            let (lanes, start) = (self.fresh(self.plan.bits)?, self.value(total.of.start));
            self.prepare_at(self.plan.bits, true, forms::splat(lanes, start));
            return Ok(lanes);
        }
        let (register, of) = (self.code.vector(), &total.of);
        let is_float = self.analyses.env.convention.vector.contains(of.unit);
        let start = match of.upper {
            _ if is_float => self.code.float(of.start)?,
            Some(_) => self.zero(),
            None => self.value(of.start),
        };
        self.prepare_at(self.total_width(total), false, forms::set_first(register, start, is_float));
        Ok(register)
    }

    /// A term's lanes, with their width, which is at least half of `wide`.
    fn term(&mut self, term: &Term, wide: u8) -> Result<(Temp, u8), Reason> {
        let (bits, vector) = (self.plan.bits, self.vector(term.value)?);
        let (vector, bits) = match term.factor {
            None => (vector, bits),
            Some(factor) if bits < wide => {
                let is_scalar = matches!(self.plan[factor].kind, Kind::Uniform(_) | Kind::Broadcast { .. });
                let (factor, product) =
                    (if is_scalar { self.scalar(factor) } else { self.vector(factor) }?, self.fresh(2 * bits)?);
                self.emit_at(bits, apart(forms::widening_product(product, vector, factor, term.signed, is_scalar)));
                (product, 2 * bits)
            }
            Some(factor) => {
                let (kind, inputs) =
                    (Kind::Widen(Operation::Multiply), &[Input::Vector(vector), Input::Recipe(factor)]);
                (self.perform(Task { kind, inputs, to: None, bits, guard: Guard::Always })?, bits)
            }
        };
        Ok((self.extended(vector, bits, wide / 2, term.signed)?, bits.max(wide / 2)))
    }

    pub(super) fn accumulate(&mut self, total: &Total, register: Temp) -> Result<(), Reason> {
        let wide = self.total_width(total);
        // Adding lanes takes less time than reducing them.
        let is_plain = total.of.operation == Operation::Add && total.terms.iter().all(|term| term.mask.is_none());
        let mut pending = None;
        for (index, term) in total.terms.iter().enumerate() {
            let (mut vector, bits) = self.term(term, wide)?;
            if is_plain && wide == self.plan.bits {
                if let Some(earlier) = pending.take() {
                    vector = self.apply(Operation::Add, bits, None, &[earlier, vector])?;
                }
                if index + 1 < total.terms.len() {
                    pending = Some(vector);
                    continue;
                }
            }
            if self.is_in_lanes(total) {
                self.apply(ordering(total.of.operation, term.signed), bits, Some(register), &[register, vector])?;
                continue;
            }
            let how = match total.of.operation {
                Operation::Add if bits < wide => Reduce::WideSum(term.signed),
                Operation::FloatAdd(_) if !self.analyses.env.options.fast_math => Reduce::OrderedSum,
                operation => Reduce::By(ordering(operation, term.signed)),
            };
            let form = forms::reduce(register, vector, register, how, self.guard(term.mask)?);
            self.emit_at(bits, doing(VectorWork::Reduction, form));
        }
        Ok(())
    }

    pub(super) fn finish_total(&mut self, total: &Total, register: Temp) -> Result<(), Reason> {
        let (env, of, wide) = (self.analyses.env, &total.of, self.total_width(total));
        let (result, word, is_float) =
            (self.code.result(env, of.unit), env.word_bits, env.convention.vector.contains(of.unit));
        if self.own.width.replace(wide) != Some(wide) {
            let setting = self.element_form(wide);
            self.emit(setting);
        }
        self.emit(doing(VectorWork::Extract, forms::get_first(result, register, is_float)));
        if let Some((unit, start)) = of.upper {
            let upper = self.code.result(env, unit);
            self.finish_upper(register, [result, upper], [of.start, start]);
            return Ok(());
        }
        // The move extends the sign of the element.
        let is_lane_wide = of.operation != Operation::Add && wide < of.bits;
        let (bits, signed) = if is_lane_wide { (wide, total.terms[0].signed) } else { (of.bits, of.signed) };
        // A lane's sign must not spread past the top of an unsigned total.
        let (bits, signed) = if signed && !of.signed && of.is_extended { (of.bits, false) } else { (bits, signed) };
        if !is_float && bits < word && (of.is_extended || is_lane_wide) && (bits, signed) != (wide, true) {
            let down = if signed { Operation::ShiftRightSigned } else { Operation::ShiftRightUnsigned };
            [Operation::ShiftLeft, down]
                .into_iter()
                .for_each(|shift| self.emit(forms::compute_with(result, result, word - bits, shift)));
        }
        Ok(())
    }

    /// Takes the upper word of a sum of two, and adds what the sum started with.
    fn finish_upper(&mut self, register: Temp, [lower, upper]: [Temp; 2], starts: [Value; 2]) {
        let (amount, carry, setting) = (self.code.scratch(), self.code.scratch(), self.element_form(64));
        self.emit(forms::constant(amount, 32));
        self.emit(setting);
        self.emit(forms::shift_lanes_right(register, amount));
        self.emit(doing(VectorWork::Extract, forms::get_first(upper, register, false)));
        if !starts.iter().all(|&start| self.is_zero(start)) {
            let [low, high] = starts.map(|start| self.code.scalar(start));
            self.emit(forms::compute(lower, lower, low, Operation::Add));
            self.emit(forms::compute(carry, lower, low, Operation::Compare(Condition::Lo)));
            [high, carry]
                .into_iter()
                .for_each(|addend| self.emit(forms::compute(upper, upper, addend, Operation::Add)));
        }
    }
}
