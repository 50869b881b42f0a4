//! Gives lanes of twice the width to the values that need them, and only to those.
//!
//! A wide value is two vectors, of the even and of the odd lanes. The builder makes the even one as it would in a plan
//! of that width, so every idiom serves there too. The odd one is a copy of its recipes.

use super::*;
use crate::transform::vectorize::plan::{Resize, Saturation, Term};

/// What the builder of a plan of two widths keeps. Meanwhile [`Plan::bits`] is the width that it is working at.
#[derive(Default)]
pub struct Widths {
    is_wide: bool,
    /// The lanes of values at the other width.
    other: HashMap<Value, RecipeId>,
    /// For each vector of even lanes, that of the odd ones.
    odd: HashMap<RecipeId, RecipeId>,
    /// A value may be tried at both widths for each of its readers, so failures are kept too.
    refused: HashMap<(Value, bool), Reason>,
}

impl Builder<'_, '_, '_, '_> {
    /// The plan in which values may have twice the width, if the unit can narrow them and some need it.
    pub fn finish_mixed(mut self) -> Option<Plan> {
        let (kernel, bits) = (self.kernel, self.plan.bits);
        let is_possible = 2 * bits <= self.unit.widest_lane(self.analyses.env)
            && kernel.tests.is_none()
            && kernel.accesses.iter().all(|access| access.bytes * 8 <= bits || !access.is_store)
            && self.has_rule(Kind::Resize(Resize::Narrow(None)));
        self.widths = Some(is_possible.then(Widths::default)?);
        self.finish().ok().filter(Plan::is_mixed)
    }

    fn is_wide(&self) -> bool {
        self.widths.as_ref().is_some_and(|widths| widths.is_wide)
    }

    /// Whether what is too wide for the lanes can have wider ones.
    pub(super) fn may_widen(&self) -> bool {
        self.widths.is_some() && !self.is_wide()
    }

    fn switch_width(&mut self) {
        let Some(widths) = &mut self.widths else { return };
        widths.is_wide = !widths.is_wide;
        self.plan.bits = if widths.is_wide { self.plan.bits * 2 } else { self.plan.bits / 2 };
        core::mem::swap(&mut self.lanes, &mut widths.other);
    }

    fn at_other_width<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.switch_width();
        let result = work(self);
        self.switch_width();
        result
    }

    /// Builds a value, by way of the other width where there is one and that helps.
    pub(super) fn build_in_any_width(&mut self, value: Value) -> Built {
        let Some(widths) = &self.widths else { return self.build(value) };
        let is_wide = widths.is_wide;
        if let Some(reason) = widths.refused.get(&(value, is_wide)) {
            return Err(reason.clone());
        }
        let built = match if is_wide { self.widened(value) } else { self.build(value) } {
            Err(reason @ Reason::TooWide(..)) if !is_wide => {
                self.saturated(value).or_else(|| self.truncated(value)).ok_or(reason)
            }
            built => built,
        };
        if let (Err(reason), Some(widths)) = (&built, &mut self.widths) {
            widths.refused.insert((value, is_wide), reason.clone());
        }
        built
    }

    /// Wide lanes for a value. One that narrow lanes hold is made there, by half as many instructions.
    fn widened(&mut self, value: Value) -> Built {
        let varies = !self.analyses.is_invariant(self.kernel.id, value);
        let narrow = self.at_other_width(|builder| {
            let signed = builder.whole(&[value]).filter(|_| varies)?;
            Some((builder.lanes_of(value).ok()?, signed))
        });
        let Some((lanes, signed)) = narrow else { return self.build(value) };
        // It would be narrowed only to be widened again.
        if self.plan[lanes].kind == Kind::Resize(Resize::Narrow(None))
            && let Ok(wide) = self.build(value)
        {
            return Ok(wide);
        }
        Ok(self.add(Kind::Resize(Resize::Extend { is_odd: false, signed }), &[lanes]))
    }

    /// The wide product of two values that narrow lanes hold.
    pub(super) fn long_product(&mut self, a: Value, b: Value) -> Option<RecipeId> {
        self.is_wide().then_some(())?;
        let (inputs, signed) = self.at_other_width(|builder| {
            let signed = builder.whole(&[a, b])?;
            Some(([builder.lanes_of(a).ok()?, builder.lanes_of(b).ok()?], signed))
        })?;
        Some(self.add(Kind::Resize(Resize::Multiply { is_odd: false, signed }), &inputs))
    }

    /// The even and the odd lanes of a sum's term, which `build` makes in wide lanes.
    pub fn wide_terms(&mut self, build: impl FnOnce(&mut Self) -> Result<Term, Reason>) -> Option<[Term; 2]> {
        (self.may_widen() && self.unit.sums_wide_lanes()).then_some(())?;
        self.at_other_width(|builder| {
            let even = build(builder).ok()?;
            let value = builder.odd_lanes(even.value)?;
            let mut optional = |part: Option<RecipeId>| part.map_or(Some(None), |it| builder.odd_lanes(it).map(Some));
            Some([even, Term { value, factor: optional(even.factor)?, mask: optional(even.mask)?, ..even }])
        })
    }

    /// Narrow lanes with the low bits of a value that is made in wide ones.
    fn truncated(&mut self, value: Value) -> Option<RecipeId> {
        let even = self.at_other_width(|builder| {
            let Some((shifted, amount, _)) = builder.short_shift(value) else { return builder.build(value) };
            // Neither the sign nor a carry out of a wide lane reaches the bits that are kept.
            match builder.unrounded(shifted, amount) {
                Some(unrounded) => builder.rounding_shift(unrounded, amount, false),
                None => builder.lanes_of(shifted).map(|it| builder.with(Operation::ShiftRightUnsigned, it, amount)),
            }
        });
        self.narrow(even.ok()?, None)
    }

    /// Narrow lanes for a wide value that is clamped to them, or to less.
    fn saturated(&mut self, value: Value) -> Option<RecipeId> {
        let (inner, clamps) = self.clamps(value);
        (inner != value && !self.analyses.env.observes_float_flags()).then_some(())?;
        let signed = [true, false].into_iter().find(|&signed| self.clamps_within(value, &clamps, signed))?;
        let (even, saturation) = self.at_other_width(|builder| {
            let saturation = match signed {
                false if builder.fits(inner, false) => Saturation::Unsigned,
                _ if !builder.fits(inner, true) => return None,
                false => Saturation::SignedToUnsigned,
                true => Saturation::Signed,
            };
            let even = builder.exactly_rounded(inner, saturation != Saturation::Unsigned);
            Some((even.unwrap_or_else(|| builder.lanes_of(inner)).ok()?, saturation))
        })?;
        let lanes = self.narrow(even, Some(saturation))?;
        Some(self.clamp_further(lanes, &clamps, signed))
    }

    /// What a value shifts right by at most half a wide lane, the amount, and whether the shift is arithmetic.
    fn short_shift(&self, value: Value) -> Option<(Value, i64, bool)> {
        let shifts = [(Operation::ShiftRightSigned, true), (Operation::ShiftRightUnsigned, false)];
        shifts.into_iter().find_map(|(shift, signed)| {
            let (shifted, amount) = self.analyses.values.graph.with_constant(value, shift)?;
            (1..=i64::from(self.plan.bits / 2)).contains(&amount).then_some((shifted, amount, signed))
        })
    }

    /// A sum without the half that rounds its shift by `amount`, if the unit can add that itself.
    fn unrounded(&mut self, sum: Value, amount: i64) -> Option<Value> {
        let half = 1 << (amount - 1);
        (self.graph().linear(sum).constant == half && self.has(Idiom::RoundingShift(true)))
            .then(|| self.graph().offset(sum, -half))
    }

    fn rounding_shift(&mut self, value: Value, amount: i64, signed: bool) -> Built {
        let inputs = [self.lanes_of(value)?, self.constant(amount)];
        Ok(self.add(Kind::Idiom(Idiom::RoundingShift(signed)), &inputs))
    }

    /// All of a rounded shift. The scalar sum may wrap where the unit's does not, so it must be known not to.
    fn exactly_rounded(&mut self, value: Value, signed: bool) -> Option<Built> {
        let (sum, amount, is_arithmetic) = self.short_shift(value)?;
        let unrounded = self.unrounded(sum, amount)?;
        let ((low, high), greatest_word) = (self.range(unrounded), (1 << (self.analyses.env.word_bits - 1)) - 1);
        let is_exact =
            self.fits(unrounded, signed) && high + (1 << (amount - 1)) <= greatest_word && (is_arithmetic || low >= 0);
        is_exact.then(|| self.rounding_shift(unrounded, amount, signed))
    }

    fn narrow(&mut self, even: RecipeId, saturation: Option<Saturation>) -> Option<RecipeId> {
        let odd = self.at_other_width(|builder| builder.odd_lanes(even))?;
        Some(self.add(Kind::Resize(Resize::Narrow(saturation)), &[even, odd]))
    }

    /// Does to the odd lanes what a recipe does to the even ones, if that is integer work on each lane alone.
    fn odd_lanes(&mut self, even: RecipeId) -> Option<RecipeId> {
        use Operation::*;
        if let Some(&known) = self.widths.as_ref()?.odd.get(&even) {
            return Some(known);
        }
        let Recipe { kind, inputs, .. } = self.plan[even].clone();
        let odd = match kind {
            Kind::Uniform(_) => even,
            Kind::Resize(Resize::Extend { signed, .. }) => {
                self.add(Kind::Resize(Resize::Extend { is_odd: true, signed }), &inputs)
            }
            Kind::Resize(Resize::Multiply { signed, .. }) => {
                self.add(Kind::Resize(Resize::Multiply { is_odd: true, signed }), &inputs)
            }
            Kind::Widen(Add | Subtract | Multiply | And | Or | Xor | Compare(_) | Select)
            | Kind::Widen(ShiftLeft | ShiftRightSigned | ShiftRightUnsigned)
            | Kind::Widen(MinSigned | MaxSigned | MinUnsigned | MaxUnsigned)
            | Kind::Idiom(_)
            | Kind::BothMasks
            | Kind::EitherMask
            | Kind::InverseMask => {
                let inputs: Vec<RecipeId> = inputs.iter().map(|&input| self.odd_lanes(input)).collect::<Option<_>>()?;
                self.add(kind, &inputs)
            }
            _ => return None,
        };
        self.widths.as_mut()?.odd.insert(even, odd);
        Some(odd)
    }
}
