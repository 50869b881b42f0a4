//! Operations that need their inputs whole, and the idioms that make do without.

use super::*;

impl Builder<'_, '_, '_, '_> {
    /// `a` and `b`, and a signedness in which lanes hold both, if `value` is `a + sign * b + constant`.
    pub(super) fn pair(&mut self, value: Value, sign: i64, constant: i64) -> Option<(Value, Value, [bool; 2])> {
        let mut sum = self.graph().linear(value);
        sum.constant = sum.constant.wrapping_sub(constant);
        let &(a, _) = sum
            .terms
            .iter()
            .find(|&&(term, multiple)| multiple == 1 && !self.analyses.is_invariant(self.kernel.id, term))?;
        let graph = self.graph();
        let whole = graph.sum(sum);
        let rest = graph.subtract(whole, a);
        let b = graph.scale(rest, sign);
        Some((a, b, [false, true].map(|signed| self.fits(a, signed) && self.fits(b, signed))))
    }

    pub(super) fn shift(&mut self, operation: Operation, value: Value, amount: Value) -> Built {
        let (bits, word) = (i64::from(self.plan.bits), i64::from(self.analyses.env.word_bits));
        let (least, most) = self.range(amount);
        // A logical shift of a negative word gives the low bits of an arithmetic one, until the zeros reach them.
        let sign_is_kept = operation == Operation::ShiftRightSigned || most + i128::from(bits) <= word.into();
        let right = |signed| if signed { Operation::ShiftRightSigned } else { Operation::ShiftRightUnsigned };
        let in_lane = match operation {
            Operation::ShiftLeft => Some(operation),
            _ if bits == word => Some(operation),
            _ => [false, true]
                .into_iter()
                .find(|&signed| self.fits(value, signed) && (sign_is_kept || !signed))
                .map(right),
        };
        let Some(constant) = self.graph().as_constant(amount) else {
            let operation =
                in_lane.filter(|_| least >= 0 || bits == word).ok_or(self.too_wide("what is shifted by a variable"))?;
            return if least >= 0 && most < bits.into() {
                self.make(Kind::Widen(operation), &[value, amount])
            } else {
                self.long_shift(operation, value, amount)
            };
        };
        if let Some(operation) =
            in_lane.filter(|&operation| constant < bits || operation == Operation::ShiftRightSigned)
        {
            let lanes = self.lanes_of(value)?;
            return Ok(self.with(operation, lanes, constant.min(bits - 1)));
        }
        if constant == word - 1 && operation == Operation::ShiftRightUnsigned && self.fits(value, true) {
            let lanes = self.lanes_of(value)?;
            return Ok(self.with(operation, lanes, bits - 1));
        }
        let usable = |signed: &bool| sign_is_kept || !*signed;
        for (rounding, idiom) in [(1, Idiom::RoundingAverage as fn(bool) -> Idiom), (0, Idiom::Average)] {
            if let Some((a, b, fitting)) = self.pair(value, 1, rounding).filter(|_| constant == 1 && bits < word)
                && let Some(signed) = [false, true]
                    .into_iter()
                    .filter(usable)
                    .find(|&signed| fitting[usize::from(signed)] && self.has(idiom(signed)))
            {
                return self.make(Kind::Idiom(idiom(signed)), &[a, b]);
            }
        }
        if constant == bits - 1
            && 2 * bits <= word
            && let Some(product) = self.narrow_fraction(value)
        {
            return product;
        }
        if (1..bits).contains(&constant)
            && 2 * bits <= word
            && let Some(product) = self.raised_product(value, bits - constant, sign_is_kept)
        {
            return product;
        }
        let addend = Some(self.graph().linear(value).constant)
            .filter(|&it| (0..1i128 << bits).contains(&it.into()))
            .unwrap_or(0);
        // Wide lanes take fewer steps than joining a product's halves does.
        if self.may_widen() && (constant < bits || addend != 0) {
            return Err(self.too_wide("what is shifted right"));
        }
        let product = self.graph().offset(value, -addend);
        let (a, b) = self
            .factors(product)
            .filter(|_| 2 * bits <= word && constant < 2 * bits)
            .ok_or(self.too_wide("what is shifted right"))?;
        let signed = self
            .whole(&[a, b])
            .filter(|signed| usable(signed) && self.has(Idiom::MultiplyHigh(*signed)))
            .ok_or(self.too_wide("a product that is shifted right"))?;
        // An unsigned product that fills the word is not what an arithmetic shift takes it for.
        if !signed && 2 * bits == word && operation == Operation::ShiftRightSigned && constant > bits {
            return Err(self.too_wide("a product that is shifted right"));
        }
        let mut high = self.make(Kind::Idiom(Idiom::MultiplyHigh(signed)), &[a, b])?;
        if addend != 0 {
            let compared = [self.lanes_of(value)?, self.constant(addend)];
            let carried = [
                self.add(Kind::Widen(Operation::Compare(Condition::Lo)), &compared),
                self.constant(1),
                self.constant(0),
            ];
            let carry = self.add(Kind::Widen(Operation::Select), &carried);
            high = self.add(Kind::Widen(Operation::Add), &[high, carry]);
        }
        if constant >= bits {
            return Ok(self.with(right(signed), high, constant - bits));
        }
        let low = self.lanes_of(value)?;
        let parts = [
            self.with(Operation::ShiftRightUnsigned, low, constant),
            self.with(Operation::ShiftLeft, high, bits - constant),
        ];
        Ok(self.add(Kind::Widen(Operation::Or), &parts))
    }

    /// A shift by an amount that may reach the width of a lane.
    fn long_shift(&mut self, operation: Operation, value: Value, amount: Value) -> Built {
        let (bits, keeps_sign) = (i64::from(self.plan.bits), operation == Operation::ShiftRightSigned);
        let (lanes, limit) = (self.lanes_of(value)?, bits - i64::from(keeps_sign));
        let is_clamped = keeps_sign || self.unit.shifts_all_out();
        if self.analyses.is_invariant(self.kernel.id, amount) {
            let graph = self.graph();
            let is_short = graph.with(Operation::Compare(Condition::Lo), amount, limit);
            let [limit, all, none] = [limit, -1, 0].map(|constant| graph.constant(constant));
            let [amount, kept] = [[amount, limit], [all, none]]
                .map(|[short, long]| graph.apply(Operation::Select, &[is_short, short, long]));
            let inputs = [lanes, self.add(Kind::Uniform(amount), &[])];
            let shifted = self.add(Kind::Widen(operation), &inputs);
            let inputs = [shifted, self.add(Kind::Uniform(kept), &[])];
            return Ok(if is_clamped { shifted } else { self.add(Kind::Widen(Operation::And), &inputs) });
        }
        if !self.fits(amount, false) && self.plan.bits < self.analyses.env.word_bits {
            return Err(self.too_wide("the amount of a shift"));
        }
        let compared = [self.lanes_of(amount)?, self.constant(limit)];
        if is_clamped {
            let amount = self.add(Kind::Widen(Operation::MinUnsigned), &compared);
            return Ok(self.add(Kind::Widen(operation), &[lanes, amount]));
        }
        let is_short = self.add(Kind::Widen(Operation::Compare(Condition::Lo)), &compared);
        let inputs = [is_short, self.add(Kind::Widen(operation), &[lanes, compared[0]]), self.constant(0)];
        Ok(self.add(Kind::Widen(Operation::Select), &inputs))
    }

    /// Divides by a constant, through the high half of a product with its reciprocal.
    pub(super) fn quotient(&mut self, dividend: Value, divisor: Value, signed: bool) -> Built {
        let (bits, (low, high)) = (self.plan.bits, self.range(dividend));
        let divisor = self.graph().as_constant(divisor).filter(|&divisor| divisor > 1).ok_or(Reason::Division)? as u128;
        let (is_signed, most) = match low {
            0.. if self.fits(dividend, false) => (false, high as u128),
            _ if signed && self.fits(dividend, true) => (true, low.unsigned_abs().max(high.unsigned_abs())),
            _ if !signed && bits == self.analyses.env.word_bits => (false, u128::from(low_bits(bits))),
            _ => return Err(self.too_wide("a dividend")),
        };
        // The reciprocal is rounded up, and its excess must never add up to a whole one.
        let exact = |shift: u8| {
            let (one, reciprocal) = (1u128 << (bits + shift), (1u128 << (bits + shift)).div_ceil(divisor));
            let excess = reciprocal * divisor - one;
            (reciprocal >> bits == 0 && (excess > 0 || !is_signed) && most.checked_mul(excess)? < one)
                .then_some((reciprocal, shift))
        };
        let (reciprocal, shift) =
            (0..bits).find_map(exact).filter(|_| self.has(Idiom::MultiplyHigh(is_signed))).ok_or(Reason::Division)?;
        let inputs = [self.lanes_of(dividend)?, self.constant(reciprocal as i64)];
        let mut product = self.add(Kind::Idiom(Idiom::MultiplyHigh(is_signed)), &inputs);
        if !is_signed {
            return Ok(self.with(Operation::ShiftRightUnsigned, product, shift.into()));
        }
        // A lane takes such a reciprocal for a negative number.
        if reciprocal >> (bits - 1) != 0 {
            product = self.add(Kind::Widen(Operation::Add), &[product, inputs[0]]);
        }
        let parts = [(product, shift), (inputs[0], bits - 1)]
            .map(|(lanes, by)| self.with(Operation::ShiftRightSigned, lanes, by.into()));
        Ok(self.add(Kind::Widen(Operation::Subtract), &parts))
    }

    /// Divides by an invariant, and gives zero where that is zero. Its reciprocal is rounded down, so the first
    /// quotient is at most one short.
    fn unsigned_quotient(&mut self, dividend: RecipeId, divisor: Value, is_zero: Value) -> RecipeId {
        let (most, graph) = (low_bits(self.plan.bits) as i64, self.graph());
        // A division by zero could trap, where the scalar loop skips it.
        let (most, positive, kept) = (graph.constant(most), graph.add(divisor, is_zero), graph.offset(is_zero, -1));
        let reciprocal = graph.apply(Operation::DivideUnsigned, &[most, positive]);
        let scalars = [graph.apply(Operation::And, &[reciprocal, kept]), divisor, graph.offset(divisor, -1)];
        let [reciprocal, divisor, most_left] = scalars.map(|value| self.add(Kind::Uniform(value), &[]));
        let short = self.add(Kind::Idiom(Idiom::MultiplyHigh(false)), &[dividend, reciprocal]);
        let product = self.add(Kind::Widen(Operation::Multiply), &[short, divisor]);
        let remainder = self.add(Kind::Widen(Operation::Subtract), &[dividend, product]);
        let is_short = self.add(Kind::Widen(Operation::Compare(Condition::Hi)), &[remainder, most_left]);
        let inputs = [is_short, self.with(Operation::Add, short, 1), short];
        self.add(Kind::Widen(Operation::Select), &inputs)
    }

    /// No branch may depend on the divisor, since it is data.
    pub(super) fn quotient_by_invariant(&mut self, dividend: Value, divisor: Value, signed: bool) -> Built {
        let (bits, top) = (self.plan.bits, i64::from(self.analyses.env.word_bits) - 1);
        let is_natural = |value| self.fits(value, false) || i64::from(bits) > top && !signed;
        let [natural_dividend, natural_divisor] = [dividend, divisor].map(is_natural);
        if !(natural_dividend || signed && self.fits(dividend, true)) {
            return Err(self.too_wide("a dividend"));
        }
        if !(natural_divisor || signed && self.fits(divisor, true)) || !self.has(Idiom::MultiplyHigh(false)) {
            return Err(self.too_wide("a divisor"));
        }
        let may_be_zero = self.kernel.facts.range(&self.analyses.values.graph, divisor).contains(0);
        let (mut lanes, graph) = (self.lanes_of(dividend)?, &mut self.analyses.values.graph);
        let zero = graph.constant(0);
        let divisor_sign = if natural_divisor { zero } else { graph.with(Operation::ShiftRightSigned, divisor, top) };
        let flipped = graph.apply(Operation::Xor, &[divisor, divisor_sign]);
        let magnitude = graph.subtract(flipped, divisor_sign);
        // Only zero borrows from a top bit that is clear.
        let (below, inverse) = (graph.offset(magnitude, -1), graph.with(Operation::Xor, magnitude, -1));
        let is_small = natural_divisor && i64::from(bits) <= top || signed;
        let borrowed = if is_small { below } else { graph.apply(Operation::And, &[below, inverse]) };
        let is_zero = if may_be_zero { graph.with(Operation::ShiftRightUnsigned, borrowed, top) } else { zero };
        let by_zero = graph.scale(is_zero, self.unit.quotient_by_zero());
        let mut sign = (!natural_dividend).then(|| self.with(Operation::ShiftRightSigned, lanes, i64::from(bits) - 1));
        lanes = sign.map_or(lanes, |sign| self.with_sign(lanes, sign));
        if !natural_divisor {
            let other = self.add(Kind::Uniform(divisor_sign), &[]);
            sign = Some(sign.map_or(other, |sign| self.add(Kind::Widen(Operation::Xor), &[sign, other])));
        }
        let quotient = self.unsigned_quotient(lanes, magnitude, is_zero);
        let inputs =
            [sign.map_or(quotient, |sign| self.with_sign(quotient, sign)), self.add(Kind::Uniform(by_zero), &[])];
        Ok(if by_zero == zero { inputs[0] } else { self.add(Kind::Widen(Operation::Or), &inputs) })
    }

    /// Negates the lanes in which `sign` is all ones.
    fn with_sign(&mut self, lanes: RecipeId, sign: RecipeId) -> RecipeId {
        let flipped = self.add(Kind::Widen(Operation::Xor), &[lanes, sign]);
        self.add(Kind::Widen(Operation::Subtract), &[flipped, sign])
    }

    pub(super) fn extremum(&mut self, value: Value, operation: Operation, a: Value, b: Value) -> Built {
        if let Some(x) = magnitude_of(self.graph(), value) {
            let is_exact = self.plan.bits < self.analyses.env.word_bits;
            if let Some((a, b, fitting)) = self
                .pair(x, -1, 0)
                .filter(|&(_, b, _)| is_exact && self.analyses.values.graph.as_constant(b) != Some(0))
                && let Some(signed) = [false, true].into_iter().find(|&signed| fitting[usize::from(signed)])
            {
                if self.has(Idiom::AbsoluteDifference(signed)) {
                    return self.make(Kind::Idiom(Idiom::AbsoluteDifference(signed)), &[a, b]);
                }
                let [most, least] = [Operation::MaxSigned, Operation::MinSigned]
                    .map(|operation| self.make(Kind::Widen(ordering(operation, signed)), &[a, b]));
                return Ok(self.add(Kind::Widen(Operation::Subtract), &[most?, least?]));
            }
            if self.fits(x, true) {
                let (x, zero) = (self.lanes_of(x)?, self.constant(0));
                let negated = self.add(Kind::Widen(Operation::Subtract), &[zero, x]);
                return Ok(if self.has(Idiom::Absolute) {
                    self.add(Kind::Idiom(Idiom::Absolute), &[x])
                } else {
                    self.add(Kind::Widen(operation), &[x, negated])
                });
            }
        }
        let (own, other) = (self.range(a), self.range(b));
        match self.whole(&[a, b]) {
            // A product's range may make one end of its clamp idle.
            _ if operation == Operation::MaxSigned && own.0 >= other.1 => self.lanes_of(a),
            _ if operation == Operation::MinSigned && own.1 <= other.0 => self.lanes_of(a),
            Some(signed) => self.make(Kind::Widen(ordering(operation, signed)), &[a, b]),
            None => self.saturation(value),
        }
    }

    /// What lies inside a value's minima and maxima with constants, and those, the outermost first.
    pub(super) fn clamps(&mut self, value: Value) -> (Value, Vec<(Operation, i64)>) {
        let (mut inner, mut clamps) = (value, vec![]);
        while let Node::Apply(
            operation @ (Operation::MinSigned | Operation::MaxSigned | Operation::MinUnsigned),
            [a, b, _],
        ) = self.graph()[inner]
            && let Some(limit) = self.graph().as_constant(b)
            && (operation != Operation::MinUnsigned || self.range(a).0.min(limit.into()) >= 0)
        {
            clamps.push((if operation == Operation::MaxSigned { operation } else { Operation::MinSigned }, limit));
            inner = a;
        }
        (inner, clamps)
    }

    /// Whether a clamped value stays the same if what is clamped first saturates to a lane.
    pub(super) fn clamps_within(&self, value: Value, clamps: &[(Operation, i64)], signed: bool) -> bool {
        let (least, most) = self.limits(signed);
        self.fits(value, signed) && clamps.iter().all(|&(_, limit)| (least..=most).contains(&limit.into()))
    }

    /// Does the clamps that saturation has not.
    pub(super) fn clamp_further(&mut self, mut lanes: RecipeId, clamps: &[(Operation, i64)], signed: bool) -> RecipeId {
        let (least, most) = self.limits(signed);
        for &(operation, limit) in clamps.iter().rev() {
            if i128::from(limit) != if operation == Operation::MaxSigned { least } else { most } {
                let limit = self.constant(limit);
                lanes = self.add(Kind::Widen(ordering(operation, signed)), &[lanes, limit]);
            }
        }
        lanes
    }

    /// A sum, difference or product that overflows its lanes and is then clamped to them.
    pub(super) fn saturation(&mut self, value: Value) -> Built {
        let (inner, clamps) = self.clamps(value);
        if self.clamps_within(value, &clamps, true)
            && let Some(product) = self.saturated_fraction(inner)
        {
            return Ok(self.clamp_further(product?, &clamps, true));
        }
        for (sign, idiom) in [(1, Idiom::SaturatingAdd as fn(bool) -> Idiom), (-1, Idiom::SaturatingSubtract)] {
            let Some((a, b, fitting)) =
                self.pair(inner, sign, 0).filter(|_| inner != value && self.plan.bits < self.analyses.env.word_bits)
            else {
                continue;
            };
            let suits = |&signed: &bool| {
                fitting[usize::from(signed)] && self.clamps_within(value, &clamps, signed) && self.has(idiom(signed))
            };
            if let Some(signed) = [true, false].into_iter().find(suits) {
                let lanes = self.make(Kind::Idiom(idiom(signed)), &[a, b])?;
                return Ok(self.clamp_further(lanes, &clamps, signed));
            }
        }
        Err(self.too_wide("what a minimum or maximum compares"))
    }
}
