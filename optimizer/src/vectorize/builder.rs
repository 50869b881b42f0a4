//! Builds the plan for one lane width, or finds that the width is too narrow.
//!
//! Sums, products and bitwise operations give the right low bits at any width. Right shifts, comparisons, minima and
//! maxima need their inputs whole, which is proved from ranges or got round with an idiom.

use alloc::{format, vec, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Condition, Operation, Precision, Unit, Value};

use super::{
    VectorUnit,
    idioms::magnitude_of,
    kernel::{Kernel, as_load},
    plan::{Idiom, Kind, Plan, Recipe, RecipeId, unsigned},
};
use crate::{
    Reason,
    analysis::{
        Study,
        facts::extension,
        graph::{Graph, Linear, Node, low_bits, sign_extend},
    },
};

pub type Built = Result<RecipeId, Reason>;

pub struct Builder<'b, 's, 'p, 'a> {
    pub study: &'b mut Study<'s, 'p, 'a>,
    pub kernel: &'b Kernel,
    pub unit: &'static dyn VectorUnit,
    /// What registers hold before the loop.
    pub held: &'b [(Unit, Value)],
    pub plan: Plan,
    pub lanes: HashMap<Value, RecipeId>,
}

impl Builder<'_, '_, '_, '_> {
    pub fn graph(&mut self) -> &mut Graph {
        &mut self.study.values.graph
    }

    pub fn add(&mut self, kind: Kind, inputs: &[RecipeId]) -> RecipeId {
        let (recipes, recipe) = (&mut self.plan.recipes, Recipe { kind, inputs: inputs.into() });
        RecipeId(recipes.iter().position(|known| *known == recipe).unwrap_or_else(|| {
            recipes.push(recipe);
            recipes.len() - 1
        }))
    }

    pub fn constant(&mut self, constant: i64) -> RecipeId {
        let bits = self.plan.bits;
        let value = self.graph().constant(sign_extend(constant, bits));
        self.add(Kind::Uniform(value), &[])
    }

    pub fn with(&mut self, operation: Operation, input: RecipeId, constant: i64) -> RecipeId {
        if constant == 0 && operation != Operation::And {
            return input;
        }
        let constant = self.constant(constant);
        self.add(Kind::Widen(operation), &[input, constant])
    }

    fn make(&mut self, kind: Kind, inputs: &[Value]) -> Built {
        let inputs: Vec<RecipeId> = inputs.iter().map(|&input| self.lanes_of(input)).collect::<Result<_, _>>()?;
        Ok(self.add(kind, &inputs))
    }

    pub fn has(&self, idiom: Idiom) -> bool {
        // Saturation raises a sticky flag.
        let saturates = matches!(idiom, Idiom::SaturatingAdd(_) | Idiom::SaturatingSubtract(_));
        self.unit.has(idiom, self.plan.bits) && !(saturates && self.study.env.observes_float_flags())
    }

    fn range(&self, value: Value) -> (i128, i128) {
        self.kernel.facts.range(&self.study.values.graph, value).bounds(true)
    }

    fn limits(&self, signed: bool) -> (i128, i128) {
        let least = if signed { -(1 << (self.plan.bits - 1)) } else { 0 };
        (least, least + (1 << self.plan.bits) - 1)
    }

    /// Whether a lane holds all of a value, as a signed or as an unsigned number.
    pub fn fits(&self, value: Value, signed: bool) -> bool {
        let ((low, high), (least, most)) = (self.range(value), self.limits(signed));
        low >= least && high <= most
    }

    /// A signedness in which lanes hold all of each value.
    pub fn whole(&self, values: &[Value]) -> Option<bool> {
        [true, false].into_iter().find(|&signed| values.iter().all(|&value| self.fits(value, signed)))
    }

    /// Lanes that hold the low bits of a value.
    pub fn lanes_of(&mut self, value: Value) -> Built {
        if let Some(&known) = self.lanes.get(&value) {
            return Ok(known);
        }
        let built = self.build(value)?;
        self.lanes.insert(value, built);
        Ok(built)
    }

    fn uniform(&mut self, value: Value) -> Option<RecipeId> {
        let (convention, node) = (&self.study.env.convention, &self.study.values.graph[value]);
        let is_in = |kind: lathe_isa::Units| self.held.iter().any(|&(unit, held)| held == value && kind.contains(unit));
        let is_computed =
            matches!(node, Node::Apply(..) | Node::Test(..)) && extension(&self.study.values.graph, value).is_none();
        match *node {
            Node::Constant(constant) => Some(self.constant(constant)),
            _ if is_in(convention.general) => Some(self.add(Kind::Uniform(value), &[])),
            _ if is_in(convention.vector) => Some(self.add(Kind::UniformFloat(value), &[])),
            _ if self.study.is_invariant(self.kernel.id, value) && !is_computed => {
                Some(self.add(Kind::Uniform(value), &[]))
            }
            _ => None,
        }
    }

    fn build(&mut self, value: Value) -> Built {
        if let Some(uniform) = self.uniform(value) {
            return Ok(uniform);
        }
        if as_load(self.graph(), value).is_some() {
            return self.load(value, false);
        }
        if let Some((inner, bits, signed)) = extension(self.graph(), value) {
            return self.extended(inner, bits, signed);
        }
        if let Some(delayed) = self.kernel.delayed.iter().find(|delayed| delayed.leaf == value) {
            return self.make(Kind::Previous { start: delayed.start }, &[delayed.next]);
        }
        match self.graph()[value].clone() {
            _ if value == self.kernel.index => self.sum(self.study.values.graph.linear(value)),
            Node::Sum(sum) => self.sum(sum),
            Node::Test(..) | Node::Apply(Operation::Compare(_) | Operation::FloatCompare(..), _) => {
                let inputs = [self.mask(value)?, self.constant(1), self.constant(0)];
                Ok(self.add(Kind::Widen(Operation::Select), &inputs))
            }
            Node::Apply(operation, inputs) => self.operation(value, operation, inputs),
            Node::Opaque(at, _) | Node::Load(at, ..) => {
                Err(Reason::NoLaneForm(self.study.env.text(&self.study.function[at])))
            }
            Node::Phi(_, unit) => Err(Reason::Carried(self.study.env.describe(unit))),
            _ => Err(Reason::TooWide),
        }
    }

    fn extended(&mut self, inner: Value, bits: u8, signed: bool) -> Built {
        match as_load(self.graph(), inner) {
            _ if bits >= self.plan.bits => self.lanes_of(inner),
            Some((.., bytes)) if bytes * 8 == bits => self.load(inner, signed),
            _ => {
                let (inner, spare) = (self.lanes_of(inner)?, (self.plan.bits - bits).into());
                if !signed {
                    return Ok(self.with(Operation::And, inner, low_bits(bits) as i64));
                }
                let raised = self.with(Operation::ShiftLeft, inner, spare);
                Ok(self.with(Operation::ShiftRightSigned, raised, spare))
            }
        }
    }

    fn operation(&mut self, value: Value, operation: Operation, [a, b, c]: [Value; 3]) -> Built {
        use Operation::*;
        let (bits, word) = (self.plan.bits, self.study.env.word_bits);
        match operation {
            Add | Subtract | Multiply | And | Or | Xor => self.make(Kind::Widen(operation), &[a, b]),
            ShiftLeft | ShiftRightSigned | ShiftRightUnsigned => self.shift(operation, a, b),
            MultiplyHighSigned | MultiplyHighUnsigned if bits == word && self.has(Idiom::MultiplyHigh(true)) => {
                self.make(Kind::Idiom(Idiom::MultiplyHigh(operation == MultiplyHighSigned)), &[a, b])
            }
            MinSigned | MaxSigned | MinUnsigned | MaxUnsigned => self.extremum(value, operation, a, b),
            Select => {
                let inputs = [self.mask(a)?, self.lanes_of(b)?, self.lanes_of(c)?];
                Ok(self.add(Kind::Widen(Select), &inputs))
            }
            FloatFromBits(precision) if width(precision) <= bits => self.lanes_of(a),
            FloatToBits(precision) if width(precision) <= bits => {
                self.check_formats(precision, &[a]).and_then(|()| self.lanes_of(a))
            }
            // An invariant integer may be in a float register, and would be taken for a float.
            FloatFromInteger(precision, signed) if !self.study.is_invariant(self.kernel.id, a) => {
                self.check_float(precision)?;
                // A word that is converted as unsigned must not be a negative lane.
                let lanes_signed = if bits == word {
                    Some(signed)
                } else {
                    self.whole(&[a]).filter(|_| signed || self.range(a).0 >= 0)
                };
                self.make(Kind::Widen(FloatFromInteger(precision, lanes_signed.ok_or(Reason::TooWide)?)), &[a])
            }
            FloatToInteger(precision, to, _) if to == bits => self.float(operation, precision, &[a]),
            FloatNegate(precision) | FloatAbsolute(precision) => {
                self.float(operation, self.least_precision(precision, &[a]), &[a])
            }
            FloatSquareRoot(precision) => self.float(operation, precision, &[a]),
            FloatAdd(precision)
            | FloatSubtract(precision)
            | FloatMultiply(precision)
            | FloatDivide(precision)
            | FloatMin(precision)
            | FloatMax(precision) => self.float(operation, precision, &[a, b]),
            FloatMultiplyAdd(precision) => self.float(operation, precision, &[a, b, c]),
            FloatFromBits(_) | FloatToBits(_) | FloatToInteger(..) => Err(Reason::TooWide),
            _ => Err(Reason::NoLaneForm(format!("{operation:?}"))),
        }
    }

    pub fn check_float(&self, precision: Precision) -> Result<(), Reason> {
        let env = self.study.env;
        match env.options.fast_math || (self.unit.has_exact_floats() && !env.observes_float_flags()) {
            _ if width(precision) != self.plan.bits => Err(Reason::TooWide),
            true => Ok(()),
            false => Err(Reason::NeedsFastMath),
        }
    }

    fn float(&mut self, operation: Operation, precision: Precision, inputs: &[Value]) -> Built {
        self.check_float(precision)?;
        self.check_formats(precision, inputs)?;
        self.make(Kind::Widen(operation), inputs)
    }

    fn sum(&mut self, mut sum: Linear) -> Built {
        let (bits, id, index) = (self.plan.bits, self.kernel.id, self.kernel.index);
        let mut varying: Vec<(Value, i64)> =
            sum.terms.iter().map(|&(term, multiple)| (term, sign_extend(multiple, bits))).collect();
        varying.retain(|&(term, multiple)| multiple != 0 && !self.study.is_invariant(id, term));
        sum.terms.retain(|&(term, _)| self.study.is_invariant(id, term));
        let start = self.graph().sum(sum);
        let mut addend = match varying.iter().position(|&(term, _)| term == index) {
            Some(position) => Some(self.add(Kind::Index { start, step: varying.remove(position).1 }, &[])),
            None if self.graph().as_constant(start) == Some(0) && !varying.is_empty() => None,
            None => Some(self.lanes_of(start)?),
        };
        // Plain terms come first, so that products can be added to them and negative ones taken away.
        varying.sort_by_key(|&(term, multiple)| {
            (
                multiple < 0,
                multiple != 1 || matches!(self.study.values.graph[term], Node::Apply(Operation::Multiply, _)),
            )
        });
        let mut total = addend.take_if(|_| varying.first().is_none_or(|&(_, multiple)| multiple < 0));
        for (term, multiple) in varying {
            let (lanes, size) =
                (self.lanes_of(term)?, if total.is_some() { multiple.wrapping_abs() } else { multiple });
            let part = match size > 0 && size.count_ones() == 1 {
                true => self.with(Operation::ShiftLeft, lanes, size.trailing_zeros().into()),
                false => self.with(Operation::Multiply, lanes, size),
            };
            total = Some(match (total, self.plan[part].clone()) {
                (None, _) => part,
                (Some(total), _) if multiple < 0 => self.add(Kind::Widen(Operation::Subtract), &[total, part]),
                (Some(total), Recipe { kind: Kind::Widen(Operation::Multiply), inputs })
                    if self.has(Idiom::MultiplyAdd) =>
                {
                    self.add(Kind::Idiom(Idiom::MultiplyAdd), &[inputs[0], inputs[1], total])
                }
                (Some(total), _) => self.add(Kind::Widen(Operation::Add), &[total, part]),
            });
        }
        total
            .into_iter()
            .chain(addend)
            .reduce(|a, b| self.add(Kind::Widen(Operation::Add), &[a, b]))
            .ok_or(Reason::TooWide)
    }

    /// `a` and `b`, and a signedness in which lanes hold both, if `value` is `a + sign * b + constant`.
    fn pair(&mut self, value: Value, sign: i64, constant: i64) -> Option<(Value, Value, [bool; 2])> {
        let mut sum = self.graph().linear(value);
        sum.constant = sum.constant.wrapping_sub(constant);
        let &(a, _) = sum
            .terms
            .iter()
            .find(|&&(term, multiple)| multiple == 1 && !self.study.is_invariant(self.kernel.id, term))?;
        let graph = self.graph();
        let whole = graph.sum(sum);
        let rest = graph.subtract(whole, a);
        let b = graph.scale(rest, sign);
        Some((a, b, [false, true].map(|signed| self.fits(a, signed) && self.fits(b, signed))))
    }

    fn shift(&mut self, operation: Operation, value: Value, amount: Value) -> Built {
        let (bits, word) = (i64::from(self.plan.bits), i64::from(self.study.env.word_bits));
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
            let is_small = least >= 0 && most < bits.into();
            return self.make(Kind::Widen(in_lane.filter(|_| is_small).ok_or(Reason::TooWide)?), &[value, amount]);
        };
        if let Some(operation) =
            in_lane.filter(|&operation| constant < bits || operation == Operation::ShiftRightSigned)
        {
            let lanes = self.lanes_of(value)?;
            return Ok(self.with(operation, lanes, constant.min(bits - 1)));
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
        let (a, b) = self.factors(value).filter(|_| 2 * bits <= word && constant < 2 * bits).ok_or(Reason::TooWide)?;
        let signed = self
            .whole(&[a, b])
            .filter(|signed| usable(signed) && self.has(Idiom::MultiplyHigh(*signed)))
            .ok_or(Reason::TooWide)?;
        // An unsigned product that fills the word is not what an arithmetic shift takes it for.
        if !signed && 2 * bits == word && operation == Operation::ShiftRightSigned && constant > bits {
            return Err(Reason::TooWide);
        }
        let high = self.make(Kind::Idiom(Idiom::MultiplyHigh(signed)), &[a, b])?;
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

    /// The two sides of a product.
    pub fn factors(&mut self, value: Value) -> Option<(Value, Value)> {
        match self.graph()[value].clone() {
            Node::Apply(Operation::Multiply, [a, b, _]) => Some((a, b)),
            Node::Sum(Linear { terms, constant: 0 }) if terms.len() == 1 => {
                Some((terms[0].0, self.graph().constant(terms[0].1)))
            }
            _ => None,
        }
    }

    /// A minimum or maximum as it must be done on lanes of this signedness.
    pub fn ordering(&self, operation: Operation, signed: bool) -> Operation {
        match operation {
            _ if signed => operation,
            Operation::MinSigned => Operation::MinUnsigned,
            Operation::MaxSigned => Operation::MaxUnsigned,
            _ => operation,
        }
    }

    fn extremum(&mut self, value: Value, operation: Operation, a: Value, b: Value) -> Built {
        if let Some(x) = magnitude_of(self.graph(), value) {
            let is_exact = self.plan.bits < self.study.env.word_bits;
            if let Some((a, b, fitting)) =
                self.pair(x, -1, 0).filter(|&(_, b, _)| is_exact && self.study.values.graph.as_constant(b) != Some(0))
                && let Some(signed) = [false, true].into_iter().find(|&signed| fitting[usize::from(signed)])
            {
                if self.has(Idiom::AbsoluteDifference(signed)) {
                    return self.make(Kind::Idiom(Idiom::AbsoluteDifference(signed)), &[a, b]);
                }
                let [most, least] = [Operation::MaxSigned, Operation::MinSigned]
                    .map(|operation| self.make(Kind::Widen(self.ordering(operation, signed)), &[a, b]));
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
        match self.whole(&[a, b]) {
            Some(signed) => self.make(Kind::Widen(self.ordering(operation, signed)), &[a, b]),
            None => self.saturation(value),
        }
    }

    /// A sum or difference that overflows its lanes and is then clamped to them.
    fn saturation(&mut self, value: Value) -> Built {
        let ((low, high), mut inner, mut clamps) = (self.range(value), value, vec![]);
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
        for (sign, idiom) in [(1, Idiom::SaturatingAdd as fn(bool) -> Idiom), (-1, Idiom::SaturatingSubtract)] {
            let Some((a, b, fitting)) =
                self.pair(inner, sign, 0).filter(|_| inner != value && self.plan.bits < self.study.env.word_bits)
            else {
                continue;
            };
            let suits = |&signed: &bool| {
                let (least, most) = self.limits(signed);
                let is_inside = |&(_, limit): &(Operation, i64)| (least..=most).contains(&limit.into());
                fitting[usize::from(signed)]
                    && low >= least
                    && high <= most
                    && clamps.iter().all(is_inside)
                    && self.has(idiom(signed))
            };
            if let Some(signed) = [true, false].into_iter().find(suits) {
                let (mut lanes, (least, most)) = (self.make(Kind::Idiom(idiom(signed)), &[a, b])?, self.limits(signed));
                for &(operation, limit) in clamps.iter().rev().filter(|&&(operation, limit)| {
                    i128::from(limit) != if operation == Operation::MaxSigned { least } else { most }
                }) {
                    let limit = self.constant(limit);
                    lanes = self.add(Kind::Widen(self.ordering(operation, signed)), &[lanes, limit]);
                }
                return Ok(lanes);
            }
        }
        Err(Reason::TooWide)
    }

    /// The mask of the lanes where a value is not zero.
    pub fn mask(&mut self, condition: Value) -> Built {
        use Condition::{Eq, Ge, Gt, Hi, Hs, Le, Lo, Ls, Lt, Mi, Ne, Pl};
        let is_truth = |builder: &Self, value| {
            builder.study.values.graph.possible(value) == 1
                && matches!(builder.study.values.graph[value], Node::Apply(..) | Node::Test(..))
        };
        let (kind, inputs) = match self.graph()[condition].clone() {
            Node::Apply(operation @ (Operation::And | Operation::Or), [a, b, _])
                if is_truth(self, a) && is_truth(self, b) =>
            {
                (
                    if operation == Operation::And { Kind::BothMasks } else { Kind::EitherMask },
                    vec![self.mask(a)?, self.mask(b)?],
                )
            }
            Node::Apply(Operation::Compare(Eq), [a, zero, _])
                if is_truth(self, a) && self.graph().as_constant(zero) == Some(0) =>
            {
                (Kind::InverseMask, vec![self.mask(a)?])
            }
            Node::Apply(operation @ Operation::FloatCompare(_, precision), [a, b, _]) => {
                return self.float(operation, precision, &[a, b]);
            }
            Node::Test(tested, flags) => {
                let Node::Apply(Operation::FlagsOfFloatCompare(precision), [a, b, _]) = self.graph()[flags] else {
                    return self.lanes_of(flags).and(Err(Reason::TooWide));
                };
                let (relation, inputs, inverted) = match tested {
                    Eq | Ne => (Eq, [a, b], tested == Ne),
                    Gt | Le => (Lt, [b, a], tested == Le),
                    Mi | Lo | Pl | Hs => (Lt, [a, b], matches!(tested, Pl | Hs)),
                    Ls | Hi => (Le, [a, b], tested == Hi),
                    Lt | Ge if self.unit.less_is_ordered() => (Lt, [a, b], tested == Ge),
                    Lt | Ge => (Le, [b, a], tested == Lt),
                    _ => return Err(Reason::NoLaneForm("a test for NaN".into())),
                };
                let precision = self.least_precision(precision, &inputs);
                let ordered = self.float(Operation::FloatCompare(relation, precision), precision, &inputs)?;
                if !inverted {
                    return Ok(ordered);
                }
                (Kind::InverseMask, vec![ordered])
            }
            _ => {
                let (relation, a, b) = self.graph().relation(condition, true);
                let relation = if self.whole(&[a, b]).ok_or(Reason::TooWide)? { relation } else { unsigned(relation) };
                return self.make(Kind::Widen(Operation::Compare(relation)), &[a, b]);
            }
        };
        Ok(self.add(kind, &inputs))
    }
}

pub fn width(precision: Precision) -> u8 {
    16 << precision as u8
}
