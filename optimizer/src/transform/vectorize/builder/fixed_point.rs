//! Fixed-point products, which scalar code spells as several pieces.

use super::*;
use crate::analysis::graph::NO_INPUT;

impl Builder<'_, '_, '_, '_> {
    /// The low bits of `a * b`, plus a half if it `rounds`, shifted right by one less than a lane's width. Lanes are
    /// taken as signed. Gives nothing where that takes more than a plain product's two halves would.
    fn fraction(&mut self, a: Value, b: Value, rounds: bool) -> Option<Built> {
        let (idiom, bits) = (Idiom::FractionalMultiply(rounds), self.plan.bits);
        self.has(idiom).then_some(())?;
        let (least, most) = self.limits(true);
        if [a, b].iter().any(|&it| self.fits(it, true) && self.range(it).0 > least) {
            return Some(self.make(Kind::Idiom(idiom), &[a, b]));
        }
        // The square of the least number would saturate, so one factor's sign bit is multiplied apart.
        let (a, b) = if self.analyses.is_invariant(self.kernel.id, a) { (b, a) } else { (a, b) };
        let is_uniform = self.analyses.is_invariant(self.kernel.id, b);
        (is_uniform || rounds).then_some(())?;
        let mut build = || {
            let lanes = self.lanes_of(a)?;
            let [rest, sign] = if is_uniform {
                let parts = [(Operation::And, most as i64), (Operation::ShiftRightSigned, i64::from(bits) - 1)];
                parts.map(|(operation, constant)| {
                    let part = self.graph().with(operation, b, constant);
                    self.add(Kind::Uniform(part), &[])
                })
            } else {
                let b = self.lanes_of(b)?;
                [
                    self.with(Operation::And, b, most as i64),
                    self.with(Operation::ShiftRightSigned, b, i64::from(bits) - 1),
                ]
            };
            let product = self.add(Kind::Idiom(idiom), &[lanes, rest]);
            Ok(self.add(Kind::Idiom(Idiom::MultiplyAdd), &[lanes, sign, product]))
        };
        Some(build())
    }

    /// The factors of a product to which nothing or a half has been added, and whether it is a half.
    fn rounded_factors(&mut self, value: Value) -> Option<(Value, Value, bool)> {
        let (addend, half) = (self.graph().linear(value).constant, 1 << (self.plan.bits - 2));
        [0, half].contains(&addend).then_some(())?;
        let product = self.graph().offset(value, -addend);
        self.factors(product).map(|(a, b)| (a, b, addend == half))
    }

    /// A product of two lanes that a word holds, shifted right by one less than their width.
    pub(super) fn narrow_fraction(&mut self, value: Value) -> Option<Built> {
        let (a, b, rounds) = self.rounded_factors(value)?;
        (self.fits(a, true) && self.fits(b, true)).then(|| self.fraction(a, b, rounds))?
    }

    /// Such a product, saturated to a lane.
    pub(super) fn saturated_fraction(&mut self, value: Value) -> Option<Built> {
        let (bits, env) = (self.plan.bits, self.analyses.env);
        let (product, amount) = self.graph().with_constant(value, Operation::ShiftRightSigned)?;
        (amount == i64::from(bits) - 1 && 2 * bits <= env.word_bits && !env.observes_float_flags()).then_some(())?;
        let (a, b, rounds) = self.rounded_factors(product)?;
        let idiom = Idiom::FractionalMultiply(rounds);
        (self.fits(a, true) && self.fits(b, true) && self.has(idiom)).then(|| self.make(Kind::Idiom(idiom), &[a, b]))
    }

    /// The high half of a product that is shifted left by `amount`, if one factor has room for the shift.
    pub(super) fn raised_product(&mut self, value: Value, amount: i64, may_be_signed: bool) -> Option<Built> {
        let (a, b) = self.factors(value)?;
        // A constant is shifted for nothing.
        let (a, b) = if self.graph().as_constant(b).is_some() { (b, a) } else { (a, b) };
        let choices = [(a, b), (b, a)].into_iter().flat_map(|factors| [(factors, false), (factors, true)]);
        let ((raised, other), signed) =
            choices.filter(|it| may_be_signed || !it.1).find(|&((raised, other), signed)| {
                let ((low, high), (least, most)) = (self.range(raised), self.limits(signed));
                low << amount >= least
                    && high << amount <= most
                    && self.fits(other, signed)
                    && self.has(Idiom::MultiplyHigh(signed))
            })?;
        let mut build = || {
            let raised = match self.graph().as_constant(raised) {
                Some(constant) => self.constant(constant << amount),
                None => self.lanes_of(raised).map(|lanes| self.with(Operation::ShiftLeft, lanes, amount))?,
            };
            let inputs = [self.lanes_of(other)?, raised];
            Ok(self.add(Kind::Idiom(Idiom::MultiplyHigh(signed)), &inputs))
        };
        Some(build())
    }

    /// A fraction's product in lanes of a word, as the two words of the product are joined.
    pub(super) fn long_fraction(&mut self, one: Value, other: Value) -> Option<Built> {
        let top = i64::from(self.analyses.env.word_bits) - 1;
        (self.plan.bits == self.analyses.env.word_bits).then_some(())?;
        let (sum, upper) = [(one, other), (other, one)].into_iter().find_map(|(lower, upper)| {
            let (sum, amount) = self.graph().with_constant(lower, Operation::ShiftRightUnsigned)?;
            (amount == top).then_some((sum, upper))
        })?;
        let (a, b, rounds) = self.rounded_factors(sum)?;
        let graph = self.graph();
        let (product, high) =
            (graph.apply(Operation::Multiply, &[a, b]), graph.apply(Operation::MultiplyHighSigned, &[a, b]));
        let (half, doubled) = (graph.subtract(sum, product), graph.scale(high, 2));
        let flags = [[product, half], [half, product]].map(|inputs| graph.apply(Operation::FlagsOfSum, &inputs));
        let mut carries =
            [product, half].map(|addend| graph.apply(Operation::Compare(Condition::Lo), &[sum, addend])).to_vec();
        carries.extend(flags.map(|flags| graph.test(Condition::Hs, flags)));
        let rest = graph.subtract(upper, doubled);
        let is_joined =
            if rounds { carries.into_iter().any(|carry| graph.scale(carry, 2) == rest) } else { upper == doubled };
        is_joined.then(|| self.fraction(a, b, rounds))?
    }

    /// Joins the two terms of a sum that multiply the halves of a word by one halfword. Gives the lanes of that product
    /// and its multiple, and takes the terms out.
    pub(super) fn split_product(&mut self, terms: &mut Vec<(Value, i64)>) -> Option<(Built, i64)> {
        (self.plan.bits == 32 && self.analyses.env.word_bits == 32).then_some(())?;
        let (low, high, [word, half], amount) = terms.clone().into_iter().find_map(|(term, multiple)| {
            let graph = self.graph();
            let signed = graph.with_constant(term, Operation::ShiftRightSigned);
            let (product, amount @ 15..=16) = signed.or(graph.with_constant(term, Operation::ShiftRightUnsigned))?
            else {
                return None;
            };
            let (a, b) = self.factors(product)?;
            [(a, b), (b, a)].into_iter().find_map(|(lower, half)| {
                let (word, 16, false) = extension(self.graph(), lower)? else { return None };
                let (least, most) = self.range(half);
                (least >= if signed.is_some() { -(1 << 15) } else { 0 } && most < 1 << 15).then_some(())?;
                let graph = self.graph();
                let upper = graph.with(Operation::ShiftRightSigned, word, 16);
                let upper = graph.apply(Operation::Multiply, &[upper, half]);
                let upper = graph.scale(upper, multiple << (16 - amount));
                let [high] = graph.linear(upper).terms[..] else { return None };
                let is_whole = graph.linear(upper).constant == 0 && terms.contains(&high);
                is_whole.then_some(((term, multiple), high, [word, half], amount))
            })
        })?;
        let raised = if self.analyses.is_invariant(self.kernel.id, half) && self.graph().as_constant(half).is_none() {
            // As a multiple it would lose its extension, and so would not be what a register holds.
            let amount = self.graph().constant(16);
            let raised = self.graph().intern(Node::Apply(Operation::ShiftLeft, [half, amount, NO_INPUT]));
            let uniform = self.add(Kind::Uniform(raised), &[]);
            self.lanes.insert(raised, uniform);
            raised
        } else {
            self.graph().scale(half, 1 << 16)
        };
        let product = match amount {
            16 if self.has(Idiom::MultiplyHigh(true)) => {
                self.make(Kind::Idiom(Idiom::MultiplyHigh(true)), &[word, raised])
            }
            16 => return None,
            _ => self.fraction(word, raised, false)?,
        };
        terms.retain(|term| ![low, high].contains(term));
        Some((product, low.1))
    }
}
