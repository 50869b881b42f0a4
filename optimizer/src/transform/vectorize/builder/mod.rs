//! Builds the plan for one lane width, or finds that the width is too narrow.
//!
//! Sums, products and bitwise operations give the right low bits at any width. Right shifts, comparisons, minima and
//! maxima need their inputs whole, which is proved from ranges or got round with an idiom.

mod exact;
mod fixed_point;
mod masks;
mod shared_sums;
mod widths;

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use lathe_assembler::SortByRank;
use lathe_isa::{Condition, Operation, Precision, Unit, Units, Value, sign_extend};

use super::{
    VectorUnit,
    kernel::{Kernel, MAX_STEP},
    leaf::{Leaf, as_load},
    nest::InnerPhi,
    plan::{Idiom, Kind, Plan, Recipe, RecipeId},
    reduction::ordering,
};
use crate::{
    Reason,
    analysis::{
        Analyses,
        facts::extension,
        graph::{Graph, Linear, Node, low_bits},
        idioms::{clamp_by_sign, magnitude_of},
    },
    codegen::select::lanes::LaneRules,
};

pub type Built = Result<RecipeId, Reason>;

/// The refusal of lanes that are wider than a float. That of narrower lanes says more.
pub const NARROW_FLOAT: Reason = Reason::Unvectorizable("its floats are narrower than its other values");

pub struct Builder<'b, 's, 'p, 'a> {
    pub analyses: &'b mut Analyses<'s, 'p, 'a>,
    pub kernel: &'b Kernel,
    pub unit: &'static dyn VectorUnit,
    pub rules: &'b LaneRules,
    /// What registers hold before the loop.
    pub held: &'b [(Unit, Value)],
    pub plan: Plan,
    shared_sums: shared_sums::SharedSums,
    /// It is there if values may have twice the plan's width.
    widths: Option<widths::Widths>,
    pub lanes: HashMap<Value, RecipeId>,
    pub known: HashMap<Recipe, RecipeId>,
    /// The inner loop's phis that are in use, in the order of their numbers.
    pub inner_phis: Vec<InnerPhi>,
    /// The float operations that have been built, each with its recipe.
    pub float_work: Vec<(Value, RecipeId)>,
}

impl<'b, 's, 'p, 'a> Builder<'b, 's, 'p, 'a> {
    pub fn new(
        analyses: &'b mut Analyses<'s, 'p, 'a>,
        kernel: &'b Kernel,
        unit: &'static dyn VectorUnit,
        rules: &'b LaneRules,
        held: &'b [(Unit, Value)],
        plan: Plan,
    ) -> Self {
        let (shared_sums, (widths, lanes, known, inner_phis, float_work)) =
            (shared_sums::SharedSums::of(analyses, kernel), Default::default());
        Self { analyses, kernel, unit, rules, held, plan, shared_sums, widths, lanes, known, inner_phis, float_work }
    }

    pub fn graph(&mut self) -> &mut Graph {
        &mut self.analyses.values.graph
    }

    pub fn too_wide(&self, what: &'static str) -> Reason {
        Reason::TooWide(what, self.plan.bits)
    }

    pub fn add(&mut self, kind: Kind, inputs: &[RecipeId]) -> RecipeId {
        let (recipes, recipe) = (&mut self.plan.recipes, Recipe { kind, inputs: inputs.into(), bits: self.plan.bits });
        *self.known.entry(recipe.clone()).or_insert_with(|| {
            recipes.push(recipe);
            RecipeId(recipes.len() - 1)
        })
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
        self.has_rule(Kind::Idiom(idiom)) && !(saturates && self.analyses.env.observes_float_flags())
    }

    fn has_rule(&self, kind: Kind) -> bool {
        kind.word().is_some_and(|word| self.rules.has(self.analyses.env, self.unit, self.plan.bits, word))
    }

    fn range(&self, value: Value) -> (i128, i128) {
        self.kernel.facts.range(&self.analyses.values.graph, value).bounds(true)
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
        let built = self.build_in_any_width(value)?;
        self.lanes.insert(value, built);
        Ok(built)
    }

    /// Whether a register of this kind holds a value before the loop.
    pub fn is_held(&self, value: Value, kind: Units) -> bool {
        self.held.iter().any(|&(unit, held)| held == value && kind.contains(unit))
    }

    fn uniform(&mut self, value: Value) -> Option<RecipeId> {
        let (convention, node) = (&self.analyses.env.convention, &self.analyses.values.graph[value]);

        let is_computed =
            matches!(node, Node::Apply(..) | Node::Test(..)) && extension(&self.analyses.values.graph, value).is_none();
        match *node {
            Node::Constant(constant) => Some(self.constant(constant)),
            _ if self.is_held(value, self.analyses.scalars()) => Some(self.add(Kind::Uniform(value), &[])),
            _ if self.is_held(value, convention.vector) => Some(self.add(Kind::UniformFloat(value), &[])),
            _ if self.analyses.is_invariant(self.kernel.id, value) && !is_computed => {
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
        let mut inner_phis = self.kernel.nest.iter().flat_map(|nest| &nest.inner_phis);
        if let Some(inner_phi) = inner_phis.find(|inner_phi| [inner_phi.leaf, inner_phi.outcome].contains(&value)) {
            let number = self.inner_phis.iter().position(|known| known.leaf == inner_phi.leaf).unwrap_or_else(|| {
                self.inner_phis.push(*inner_phi);
                self.inner_phis.len() - 1
            });
            return Ok(
                self.add(if value == inner_phi.leaf { Kind::InnerPhi(number) } else { Kind::Outcome(number) }, &[])
            );
        }
        if let Some(delayed) = self.kernel.delayed.iter().find(|delayed| delayed.leaf == value) {
            return self.make(Kind::Previous { start: delayed.start }, &[delayed.next]);
        }
        match self.graph()[value].clone() {
            _ if value == self.kernel.index => self.sum(self.analyses.values.graph.linear(value)),
            Node::Sum(_) if let Some(inverse) = self.complemented(value) => {
                let lanes = self.lanes_of(inverse)?;
                Ok(self.with(Operation::Xor, lanes, -1))
            }
            Node::Sum(sum) => self.sum(sum.linear()),
            Node::Test(..) | Node::Apply(Operation::Compare(_) | Operation::FloatCompare(..), _) => {
                self.multiple(value, 1)
            }
            Node::Apply(operation, inputs) => {
                let built = self.operation(value, operation, inputs)?;
                self.float_work.extend(operation.may_raise().then_some((value, built)));
                Ok(built)
            }
            Node::Opaque(at, _) | Node::Load(at, ..) => {
                Err(Reason::NoLaneForm(self.analyses.env.text(&self.analyses.function[at])))
            }
            Node::Phi(_, unit) => Err(Reason::Carried(self.analyses.env.describe(unit))),
            Node::Token(tag, _) if let Leaf::Leftover(unit) = Leaf::of(tag) => {
                Err(Reason::InnerLeaves(self.analyses.env.describe(unit)))
            }
            _ => Err(Reason::NotComputable),
        }
    }

    fn extended(&mut self, inner: Value, bits: u8, signed: bool) -> Built {
        match as_load(self.graph(), inner) {
            _ if bits >= self.plan.bits => self.lanes_of(inner),
            Some((.., bytes)) if bytes * 8 == bits => self.load(inner, signed),
            // A field that lies within the lanes needs no more of its word than they hold.
            _ if let Some((word, amount)) = [Operation::ShiftRightUnsigned, Operation::ShiftRightSigned]
                .into_iter()
                .find_map(|shift| self.analyses.values.graph.with_constant(inner, shift))
                && let Some(above @ 0..) = Some(i64::from(self.plan.bits - bits) - amount).filter(|_| amount > 0)
                && self.whole(&[word]).is_none() =>
            {
                let lanes = self.lanes_of(word)?;
                let raised = self.with(Operation::ShiftLeft, lanes, above);
                let shift = if signed { Operation::ShiftRightSigned } else { Operation::ShiftRightUnsigned };
                Ok(self.with(shift, raised, above + amount))
            }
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
        let (bits, word) = (self.plan.bits, self.analyses.env.word_bits);
        match operation {
            And if self.has(Idiom::AndNot)
                && let Some(inputs) =
                    [(a, b), (b, a)].into_iter().find_map(|(kept, other)| Some([kept, self.complemented(other)?])) =>
            {
                self.make(Kind::Idiom(Idiom::AndNot), &inputs)
            }
            Or if let Some(product) = self.long_fraction(a, b) => product,
            Multiply if let Some(product) = self.long_product(a, b) => Ok(product),
            Add | Subtract | Multiply | And | Or | Xor => self.make(Kind::Widen(operation), &[a, b]),
            ShiftLeft | ShiftRightSigned | ShiftRightUnsigned => self.shift(operation, a, b),
            MultiplyHighSigned | MultiplyHighUnsigned if bits == word && self.has(Idiom::MultiplyHigh(true)) => {
                self.make(Kind::Idiom(Idiom::MultiplyHigh(operation == MultiplyHighSigned)), &[a, b])
            }
            DivideSigned | DivideUnsigned
                if self.analyses.is_invariant(self.kernel.id, b) && self.graph().as_constant(b).is_none() =>
            {
                self.quotient_by_invariant(a, b, operation == DivideSigned)
            }
            DivideSigned | DivideUnsigned => self.quotient(a, b, operation == DivideSigned),
            LowWord if bits <= 32 => self.lanes_of(a),
            MinSigned | MaxSigned | MinUnsigned | MaxUnsigned => self.extremum(value, operation, a, b),
            Select if let Some(clamped) = self.clamped(value, word) => Ok(clamped),
            Select => {
                let inputs = [self.mask(a)?, self.lanes_of(b)?, self.lanes_of(c)?];
                Ok(self.add(Kind::Widen(Select), &inputs))
            }
            FloatFromBits(precision) if width(precision) <= bits => self.lanes_of(a),
            FloatToBits(precision) if width(precision) <= bits => {
                let lanes = self.check_formats(precision, &[a]).and_then(|()| self.lanes_of(a))?;
                // A register's float is spread in the format of the lanes, whatever made it.
                (width(precision) == bits || !self.spreads_float(lanes)).then_some(lanes).ok_or(NARROW_FLOAT)
            }
            // An invariant integer may be in a float register, and would be taken for a float.
            FloatFromInteger(precision, signed) if !self.analyses.is_invariant(self.kernel.id, a) => {
                self.check_float(precision)?;
                // A word that is converted as unsigned must not be a negative lane.
                let lanes_signed = if bits == word {
                    Some(signed)
                } else {
                    self.whole(&[a]).filter(|_| signed || self.range(a).0 >= 0)
                };
                self.make(
                    Kind::Widen(FloatFromInteger(
                        precision,
                        lanes_signed.ok_or(self.too_wide("an integer that becomes a float"))?,
                    )),
                    &[a],
                )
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
            FloatToInteger(_, to, _) if to < bits => Err(NARROW_FLOAT),
            FloatToInteger(..) => Err(self.too_wide("the integer that a float becomes")),
            FloatFromBits(_) | FloatToBits(_) => Err(self.too_wide("a float")),
            MultiplyHighSigned | MultiplyHighUnsigned if bits < word => Err(self.too_wide("a product's upper word")),
            LowWord => Err(Reason::Unvectorizable("it reads bits that the architecture leaves undefined")),
            _ => Err(Reason::NoLaneOperation(Kind::Widen(operation).noun())),
        }
    }

    /// Lanes with the low `bits` of a selection, if it is a clamp that tests both ends at once.
    pub fn clamped(&mut self, selection: Value, bits: u8) -> Option<RecipeId> {
        let graph = self.graph();
        let (free, greatest) = clamp_by_sign(graph, selection, bits)?;
        let raised = graph.with(Operation::MaxSigned, free, 0);
        let clamped = graph.with(Operation::MinSigned, raised, greatest);
        self.lanes_of(clamped).ok()
    }

    /// Whether some lanes of a recipe may be copies of a float register.
    fn spreads_float(&self, id: RecipeId) -> bool {
        let mut spreads = Vec::<bool>::new();
        for Recipe { kind, inputs, .. } in &self.plan.recipes[..=id.0] {
            let is_chosen = *kind == Kind::Widen(Operation::Select) && inputs[1..].iter().any(|it| spreads[it.0]);
            spreads.push(is_chosen || matches!(kind, Kind::UniformFloat(_)));
        }
        spreads[id.0]
    }

    pub fn check_float(&self, precision: Precision) -> Result<(), Reason> {
        let env = self.analyses.env;
        match env.options.fast_math || (self.unit.has_exact_floats() && !env.observes_float_flags()) {
            _ if width(precision) > self.plan.bits => Err(self.too_wide("a float")),
            _ if width(precision) < self.plan.bits => Err(NARROW_FLOAT),
            _ if !self.unit.has_floats(env, self.plan.bits) => Err(Reason::Unsupported),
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
        varying.retain(|&(term, multiple)| multiple != 0 && !self.analyses.is_invariant(id, term));
        sum.terms.retain(|&(term, _)| self.analyses.is_invariant(id, term));
        let start = self.graph().sum(sum);
        let mut addend = match varying.iter().position(|&(term, step)| term == index && step.unsigned_abs() <= MAX_STEP)
        {
            Some(position) => Some(self.add(Kind::Index { start, step: varying.remove(position).1 }, &[])),
            None if self.graph().as_constant(start) == Some(0) && !varying.is_empty() => None,
            None => Some(self.lanes_of(start)?),
        };
        self.shared_sums.regroup(&mut varying);
        // Plain terms come first, so that products can be added to them and negative ones taken away.
        varying.sort_by_rank(|&(term, multiple)| {
            let is_product =
                multiple != 1 || matches!(self.analyses.values.graph[term], Node::Apply(Operation::Multiply, _));
            2 * u8::from(multiple < 0) + u8::from(is_product)
        });
        while let Some((product, multiple)) = self.split_product(&mut varying) {
            let subtracts = multiple == -1 && addend.is_some();
            let part =
                if multiple == 1 || subtracts { product? } else { self.with(Operation::Multiply, product?, multiple) };
            let operation = if subtracts { Operation::Subtract } else { Operation::Add };
            addend = Some(addend.map_or(part, |addend| self.add(Kind::Widen(operation), &[addend, part])));
        }
        let mut total = addend.take_if(|_| varying.first().is_none_or(|&(_, multiple)| multiple < 0));
        for (term, multiple) in varying {
            let part = self.multiple(term, if total.is_some() { multiple.wrapping_abs() } else { multiple })?;
            total = Some(match (total, self.plan[part].clone()) {
                (None, _) => part,
                (Some(total), _) if multiple < 0 => self.add(Kind::Widen(Operation::Subtract), &[total, part]),
                (Some(total), Recipe { kind: Kind::Widen(Operation::Multiply), inputs, .. })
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
            .ok_or(Reason::NotComputable)
    }

    /// The varying value whose bits are the opposite of this one's.
    fn complemented(&self, value: Value) -> Option<Value> {
        let sum = self.analyses.values.graph.linear(value);
        let [(inverse, -1)] = sum.terms[..] else { return None };
        (sum.constant == -1 && !self.analyses.is_invariant(self.kernel.id, inverse)).then_some(inverse)
    }

    fn multiple(&mut self, term: Value, factor: i64) -> Built {
        if matches!(
            self.graph()[term],
            Node::Test(..) | Node::Apply(Operation::Compare(_) | Operation::FloatCompare(..), _)
        ) {
            let inputs = [self.mask(term)?, self.constant(factor), self.constant(0)];
            return Ok(self.add(Kind::Widen(Operation::Select), &inputs));
        }
        // A product that loses the high bits of a lane has no use for an extension.
        let (bits, zeros) = (u32::from(self.plan.bits), factor.trailing_zeros());
        let inner = extension(self.graph(), term).filter(|&(_, from, _)| zeros > 0 && u32::from(from) + zeros >= bits);
        let lanes = inner.and_then(|(inner, ..)| self.lanes_of(inner).ok()).map_or_else(|| self.lanes_of(term), Ok)?;
        Ok(match factor {
            -1 => {
                let zero = self.constant(0);
                self.add(Kind::Widen(Operation::Subtract), &[zero, lanes])
            }
            1.. if factor.count_ones() == 1 => self.with(Operation::ShiftLeft, lanes, zeros.into()),
            _ => {
                let constant = self.graph().constant(factor);
                self.long_product(term, constant).unwrap_or_else(|| self.with(Operation::Multiply, lanes, factor))
            }
        })
    }

    /// The two sides of a product.
    pub fn factors(&mut self, value: Value) -> Option<(Value, Value)> {
        match self.graph()[value].clone() {
            Node::Apply(Operation::Multiply, [a, b, _]) => Some((a, b)),
            Node::Sum(sum) if sum.constant == 0 && sum.terms.len() == 1 => {
                Some((sum.terms[0].0, self.graph().constant(sum.terms[0].1)))
            }
            // A factor has been multiplied into each term.
            Node::Sum(sum) => {
                let common = sum
                    .terms
                    .iter()
                    .map(|term| term.1)
                    .fold(sum.constant.unsigned_abs(), |a, b| gcd(a, b.unsigned_abs()));
                let common = i64::try_from(common).ok().filter(|&common| common > 1)?;
                Some((self.graph().divide_exactly(value, common)?, self.graph().constant(common)))
            }
            _ => None,
        }
    }
}

pub fn width(precision: Precision) -> u8 {
    16 << precision as u8
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
