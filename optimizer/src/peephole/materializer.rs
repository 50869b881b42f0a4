//! Computes values of the graph in registers, from what registers already hold.

use alloc::vec::Vec;

use lathe_isa::{Operation, Unit, Units, Value};

use crate::{
    analysis::{
        Analyses,
        facts::extension,
        graph::{Linear, NO_INPUT, Node, low_bits},
        idioms::clamp,
    },
    machine::{backend::Second, env::Env, op::Op},
};

/// How deep an expression may be.
const DEPTH: u8 = 7;

/// Straight-line code under construction.
#[derive(Clone, Default)]
pub struct Materializer {
    pub ops: Vec<Op>,
    /// The general registers whose values are known.
    pub held: Vec<(Unit, Value)>,
    /// The registers and flags that may be overwritten.
    pub free: Units,
    /// Loads that may be made again.
    pub loads: Vec<Value>,
    /// Values that are still to be computed, whose ingredients are overwritten last.
    pub wanted: Vec<Value>,
    /// A value, and how many of its top bits the guards before this code show to be clear.
    pub headroom: Option<(Value, u32)>,
}

impl Materializer {
    pub fn holder(&self, value: Value) -> Option<Unit> {
        self.held.iter().find(|&&(_, held)| held == value).map(|&(unit, _)| unit)
    }

    /// Takes shorter encodings, if nothing needs the flags that they may set.
    pub fn shorten(&mut self, env: &Env) {
        let flags = env.convention.flags;
        if (flags - self.free).is_empty() && !self.ops.iter().any(|op| op.reads.meets(flags)) {
            self.ops.iter_mut().for_each(|op| *op = env.shorter(op).unwrap_or(*op));
        }
    }

    pub fn push(&mut self, op: Op) {
        self.held.retain(|&(unit, _)| !op.writes().contains(unit));
        self.ops.push(op);
    }

    /// Appends an instruction that leaves `value` in `to`.
    pub fn define(&mut self, op: Option<Op>, to: Unit, value: Value) -> Option<()> {
        self.push(op?);
        self.held.push((to, value));
        Some(())
    }

    /// A free general register, if possible one whose value is of no use.
    pub fn scratch(&self, analyses: &Analyses, avoid: Units) -> Option<Unit> {
        let free = (self.free & analyses.env.convention.general) - analyses.env.backend.awkward() - avoid;

        let is_held = |unit: &Unit| self.held.iter().any(|(known, _)| known == unit);
        free.iter().min_by_key(|unit| (self.holds_ingredient(analyses, *unit), is_held(unit)))
    }

    pub fn holds_ingredient(&self, analyses: &Analyses, unit: Unit) -> bool {
        let graph = &analyses.values.graph;
        let terms: Vec<_> =
            self.held.iter().filter(|held| held.0 == unit).flat_map(|held| graph.linear(held.1).terms).collect();
        !terms.is_empty()
            && self
                .wanted
                .iter()
                .any(|&wanted| graph.search(wanted, &|node| terms.iter().any(|&(term, _)| term == node)).is_some())
    }

    /// Gets a value into some register: one that has it, or else `preferred`, or else a free one.
    pub fn fetch(&mut self, analyses: &mut Analyses, value: Value, preferred: Option<Unit>) -> Option<Unit> {
        self.operand(analyses, value, preferred, Units::NONE, DEPTH)
    }

    /// Leaves a value in `to`. On failure the materializer is as it was.
    pub fn compute(&mut self, analyses: &mut Analyses, value: Value, to: Unit) -> Option<()> {
        self.attempt(|materializer| materializer.build(analyses, value, to, Units::NONE, DEPTH))
    }

    fn attempt<T>(&mut self, build: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let saved = self.clone();
        build(self).or_else(|| {
            *self = saved;
            None
        })
    }

    fn operand(
        &mut self,
        analyses: &mut Analyses,
        value: Value,
        preferred: Option<Unit>,
        busy: Units,
        depth: u8,
    ) -> Option<Unit> {
        if let Some(holder) = self.holder(value) {
            return Some(holder);
        }
        let to = preferred.filter(|&unit| !busy.contains(unit)).or_else(|| self.scratch(analyses, busy))?;
        self.attempt(|materializer| materializer.build(analyses, value, to, busy, depth)).map(|()| to)
    }

    /// `busy` registers hold parts of an enclosing expression.
    fn build(&mut self, analyses: &mut Analyses, value: Value, to: Unit, busy: Units, depth: u8) -> Option<()> {
        let (env, depth) = (analyses.env, depth.checked_sub(1)?);
        if self.held.contains(&(to, value)) {
            return Some(());
        }
        if let Some(from) = self.holder(value) {
            return self.define(env.backend.copy(env, to, from), to, value);
        }
        if let Some(constant) = analyses.values.graph.as_constant(value) {
            env.backend.constant(env, to, constant)?.into_iter().for_each(|op| self.push(op));
            self.held.push((to, value));
            return Some(());
        }
        if self.attempt(|materializer| materializer.combine_held(analyses, value, to, false)).is_some()
            || self.attempt(|materializer| materializer.saturate(analyses, value, to, busy, depth)).is_some()
            || self.attempt(|materializer| materializer.by_shape(analyses, value, to, busy, depth)).is_some()
        {
            return Some(());
        }
        self.attempt(|materializer| materializer.combine_held(analyses, value, to, true)).or_else(|| {
            // An end pointer may be all that is left of a small count.
            let room = analyses.values.graph.possible(value).leading_zeros() - (64 - u32::from(env.word_bits));
            let room = self.headroom.filter(|known| known.0 == value).map_or(room, |(_, known)| known.max(room));
            (1..=room.min(3)).find_map(|amount| {
                let multiple = analyses.values.graph.scale(value, 1 << amount);
                self.attempt(|materializer| {
                    materializer.combine_held(analyses, multiple, to, true)?;
                    materializer.define(
                        env.backend.compute(
                            env,
                            Operation::ShiftRightUnsigned,
                            to,
                            to,
                            Second::Constant(amount.into()),
                        ),
                        to,
                        value,
                    )
                })
            })
        })
    }

    fn saturate(&mut self, analyses: &mut Analyses, value: Value, to: Unit, busy: Units, depth: u8) -> Option<()> {
        let (env, (inner, least, greatest)) = (analyses.env, clamp(&mut analyses.values.graph, value)?);
        let shifted = analyses.values.graph.with_constant(inner, Operation::ShiftRightSigned);
        let (source, shift) = shifted.filter(|&(source, _)| self.holder(source).is_some()).unwrap_or((inner, 0));
        let from = self.operand(analyses, source, Some(to), busy, depth)?;
        self.define(env.backend.saturate(env, to, (from, shift), least..=greatest), to, value)
    }

    fn by_shape(&mut self, analyses: &mut Analyses, value: Value, to: Unit, busy: Units, depth: u8) -> Option<()> {
        match analyses.values.graph[value].clone() {
            Node::Sum(sum) => self.sum(analyses, sum.linear(), value, to, busy, depth),
            Node::Load(_, address, bytes) if self.loads.contains(&value) => {
                let graph = &mut analyses.values.graph;
                let near = self
                    .held
                    .iter()
                    .filter_map(|&(_, held)| graph.distance(address, held))
                    .min_by_key(|offset| offset.unsigned_abs());
                let offset = near.unwrap_or(graph.linear(address).constant);
                let base = graph.offset(address, offset.wrapping_neg());
                let base = self.operand(analyses, base, Some(to), busy, depth)?;
                self.define(analyses.env.backend.load(analyses.env, to, base, offset, bytes), to, value)
            }
            Node::Apply(Operation::Select, [condition, chosen, other]) => {
                let (relation, a, b) = analyses.values.graph.relation(condition, false);
                let a = self.operand(analyses, a, None, busy | to, depth).filter(|&a| a != to)?;
                let b = self.second(analyses, b, busy | to | a, depth)?;
                let busy = busy | a | b.units();
                let other = self
                    .second(analyses, other, busy | to, depth)
                    .filter(|other| !(other.units() | b.units()).contains(to))?;
                self.build(analyses, chosen, to, busy | other.units(), depth)?;
                analyses
                    .env
                    .backend
                    .move_if(analyses.env, (relation, a, b), to, other, self.free)?
                    .into_iter()
                    .for_each(|op| self.push(op));
                self.held.push((to, value));
                Some(())
            }
            Node::Apply(operation, [a, b, _]) => {
                self.attempt(|materializer| materializer.binary(analyses, (operation, a, b), value, to, busy, depth))
                    .or_else(|| {
                        // Only a multiple of the value may be at hand, as an end pointer holds four times a count.
                        let (inner, bits, signed) = extension(&analyses.values.graph, value)?;
                        let amount = analyses.env.word_bits - bits;
                        let (multiple, amount) = (
                            analyses.values.graph.scale(inner, 1 << amount),
                            analyses.values.graph.constant(amount.into()),
                        );
                        if self.holder(multiple).is_none()
                            && let Some(from) = self.operand(analyses, inner, Some(to), busy, depth)
                        {
                            let raised = analyses.env.backend.compute(
                                analyses.env,
                                Operation::ShiftLeft,
                                to,
                                from,
                                Second::Constant((analyses.env.word_bits - bits).into()),
                            );
                            self.define(raised, to, multiple)?;
                        }
                        let shift = if signed { Operation::ShiftRightSigned } else { Operation::ShiftRightUnsigned };
                        self.binary(analyses, (shift, multiple, amount), value, to, busy, depth)
                    })
            }
            _ => None,
        }
    }

    fn second(&mut self, analyses: &mut Analyses, value: Value, busy: Units, depth: u8) -> Option<Second> {
        match analyses.values.graph.as_constant(value) {
            Some(constant) => Some(Second::Constant(constant)),
            None => self.operand(analyses, value, None, busy, depth).map(Second::Register),
        }
    }

    fn binary(
        &mut self,
        analyses: &mut Analyses,
        (operation, a, b): (Operation, Value, Value),
        value: Value,
        to: Unit,
        busy: Units,
        depth: u8,
    ) -> Option<()> {
        let env = analyses.env;
        if let Operation::SignExtend(_) = operation {
            let a = self.operand(analyses, a, Some(to), busy, depth)?;
            return self.define(env.backend.compute(env, operation, to, a, Second::Constant(0)), to, value);
        }
        if b == NO_INPUT {
            return None;
        }
        let waiting: Units = self.holder(b).into_iter().collect();
        let a = self.operand(analyses, a, Some(to), busy | waiting, depth)?;
        let direct = analyses
            .values
            .graph
            .as_constant(b)
            .and_then(|b| env.backend.compute(env, operation, to, a, Second::Constant(b)));
        let op = direct.or_else(|| {
            // Two shifts clear high bits as quickly as a mask is made, and need no register for it.
            analyses
                .values
                .graph
                .as_constant(b)
                .is_none_or(|mask| operation != Operation::And || mask < 1 << 11 || mask & mask.wrapping_add(1) != 0)
                .then_some(())?;
            let b = self.operand(analyses, b, Some(to), busy | a, depth)?;
            env.backend.compute(env, operation, to, a, Second::Register(b))
        });
        self.define(op, to, value)
    }

    /// Takes the constant, or else one term, off a sum.
    fn sum(
        &mut self,
        analyses: &mut Analyses,
        sum: Linear,
        value: Value,
        to: Unit,
        busy: Units,
        depth: u8,
    ) -> Option<()> {
        // What is left of `x` when a multiple of its quotient is taken away is a mask of it.
        for &(term, multiple) in &sum.terms {
            let graph = &mut analyses.values.graph;
            if let Some((x, amount @ 1..32)) = graph
                .with_constant(term, Operation::ShiftRightUnsigned)
                .filter(|&(_, amount)| multiple == -1 << (amount & 31))
            {
                let (whole, low) =
                    (graph.scale(term, -multiple), graph.with(Operation::And, x, low_bits(amount as u8) as i64));
                let (added, rest) = (graph.add(value, whole), graph.subtract(low, x));
                let masked = graph.add(added, rest);
                if graph.linear(masked).terms.len() < sum.terms.len()
                    && self.attempt(|materializer| materializer.build(analyses, masked, to, busy, depth)).is_some()
                {
                    self.held.push((to, value));
                    return Some(());
                }
            }
        }
        let graph = &mut analyses.values.graph;
        let parts = match sum.terms[..] {
            _ if sum.constant != 0 => {
                (Operation::Add, graph.offset(value, sum.constant.wrapping_neg()), graph.constant(sum.constant))
            }
            [(term, multiple)] if multiple > 0 && multiple.count_ones() == 1 => {
                (Operation::ShiftLeft, term, graph.constant(multiple.ilog2().into()))
            }
            [(term, multiple)] if multiple < 0 => {
                (Operation::Multiply, graph.scale(term, multiple.checked_neg()?), graph.constant(-1))
            }
            [(term, multiple)] => (Operation::Multiply, term, graph.constant(multiple)),
            _ => {
                let &(term, multiple) = sum.terms.iter().min_by_key(|(_, multiple)| *multiple)?;
                let part = graph.scale(term, multiple);
                let (rest, size) = (graph.subtract(value, part), graph.scale(term, multiple.checked_abs()?));
                (if multiple < 0 { Operation::Subtract } else { Operation::Add }, rest, size)
            }
        };
        self.binary(analyses, parts, value, to, busy, depth)
    }

    /// Makes a value of one or two that are held, in one instruction, or in two if `with_constant` is set.
    fn combine_held(&mut self, analyses: &mut Analyses, value: Value, to: Unit, with_constant: bool) -> Option<()> {
        let (env, graph) = (analyses.env, &mut analyses.values.graph);
        let compute = |operation, first, second| env.backend.compute(env, operation, to, first, second);
        let near = self
            .held
            .iter()
            .find_map(|&(unit, held)| compute(Operation::Add, unit, Second::Constant(graph.distance(value, held)?)));
        if near.is_some() {
            return self.define(near, to, value);
        }
        let (wanted, held) = (graph.linear(value), self.held.clone());
        for &(first, a) in held
            .iter()
            .filter(|&&(_, a)| {
                graph.linear(a).terms.iter().any(|term| wanted.terms.iter().any(|other| other.0 == term.0))
            })
            .collect::<Vec<_>>()
        {
            let rest = graph.subtract(value, a);
            let rest = graph.linear(rest);
            for &(second, b) in &held {
                let b = graph.linear(b);
                let Some(factor) = rest.terms.first().zip(b.terms.first()).and_then(|(x, y)| x.1.checked_div(y.1))
                else {
                    continue;
                };
                let scaled = b.terms.iter().map(|&(term, multiple)| (term, graph.wrap(multiple.wrapping_mul(factor))));
                let constant = graph.wrap(rest.constant.wrapping_sub(b.constant.wrapping_mul(factor)));
                if factor.unsigned_abs().is_power_of_two()
                    && scaled.eq(rest.terms.iter().copied())
                    && (constant == 0 || with_constant)
                {
                    let second = if factor.unsigned_abs() == 1 {
                        Second::Register(second)
                    } else {
                        Second::Shifted(second, factor.trailing_zeros())
                    };
                    let Some(op) =
                        compute(if factor > 0 { Operation::Add } else { Operation::Subtract }, first, second)
                    else {
                        continue;
                    };
                    if constant == 0 {
                        return self.define(Some(op), to, value);
                    }
                    self.push(op);
                    return self.define(compute(Operation::Add, to, Second::Constant(constant)), to, value);
                }
            }
        }
        None
    }
}
