//! What the branches that guard a block say about values.

use alloc::vec::Vec;

use lathe_isa::{Condition, Operation, Value};

use super::{
    Analyses,
    graph::{Graph, Node, low_bits},
    interval::Interval,
    simplify::{is_signed, swapped},
};
use crate::function::BlockId;

/// How many dominators are searched for guards.
const REACH: usize = 24;
/// How deep into an expression a range is followed.
const DEPTH: u8 = 6;

#[derive(Clone, Default)]
pub struct Facts {
    pub ranges: Vec<(Value, Interval)>,
    relations: Vec<(Condition, Value, Value)>,
}

impl Analyses<'_, '_, '_> {
    /// What holds whenever control is in `block`.
    pub fn facts_in(&mut self, block: BlockId) -> Facts {
        let cfg = self.cfg;
        let mut chain: Vec<BlockId> =
            core::iter::successors(Some(block), |&block| cfg.dominator(block)).take(REACH).collect();
        let mut facts = Facts::default();
        while let Some(guarded) = chain.pop() {
            if let Some(guard) = cfg.sole_predecessor(guarded)
                && let Some((relation, a, b)) = self.relation_on_edge(guard, guarded)
            {
                facts.assume(&mut self.values.graph, relation, a, b);
            }
        }
        facts
    }

    /// The relation that sends control from `from` to `to` rather than the other way.
    pub fn relation_on_edge(&mut self, from: BlockId, to: BlockId) -> Option<(Condition, Value, Value)> {
        let block = &self.function[from];
        let condition = self.values.condition(from).filter(|_| block.taken != block.next)?;
        Some(self.values.graph.relation(condition, block.next != Some(to)))
    }
}

impl Facts {
    pub fn assume(&mut self, graph: &mut Graph, relation: Condition, a: Value, b: Value) {
        for (relation, a, b) in [(relation, a, b), (swapped(relation), b, a)] {
            if graph.as_constant(a).is_none() {
                self.ranges.extend(self.range(graph, b).related(relation).map(|range| (a, range)));
            }
            self.relations.push((relation, a, b));
        }
        if graph.as_constant(b).is_none()
            && matches!(relation, Condition::Ne | Condition::Lt | Condition::Gt | Condition::Lo | Condition::Hi)
        {
            let nonzero = Interval::new(1, graph.mask().into(), graph.bits);
            self.ranges.extend([(graph.subtract(a, b), nonzero), (graph.subtract(b, a), nonzero)]);
        }
    }

    pub fn range(&self, graph: &Graph, value: Value) -> Interval {
        self.range_within(graph, value, DEPTH)
    }

    fn range_within(&self, graph: &Graph, value: Value, depth: u8) -> Interval {
        let between = |(low, high): (i128, i128)| Interval::new(low, high, graph.bits);
        let inner = |value| self.range_within(graph, value, depth - 1);
        let by_bits = between(graph.bounds(value));
        let by_shape = match graph[value] {
            Node::Constant(constant) => return between((constant.into(), constant.into())),
            _ if depth == 0 => by_bits,
            Node::Sum(ref sum) => {
                sum.terms.iter().fold(between((0, 0)).offset(sum.constant), |total, &(term, multiple)| {
                    total.plus(inner(term).times(multiple))
                })
            }
            Node::Apply(operation @ (Operation::ShiftRightSigned | Operation::ShiftRightUnsigned), [a, b, _]) => {
                match graph.as_constant(b) {
                    Some(amount @ 0..64) => {
                        let (low, high) = inner(a).bounds(operation == Operation::ShiftRightSigned);
                        between((low >> amount, high >> amount))
                    }
                    _ => by_bits,
                }
            }
            Node::Apply(Operation::Multiply, [a, b, _]) => {
                let (a, b) = (inner(a).bounds(true), inner(b).bounds(true));
                let corners = [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1];
                between(corners.into_iter().fold((i128::MAX, i128::MIN), |(low, high), it| (low.min(it), high.max(it))))
            }
            Node::Apply(Operation::Select, [_, a, b]) => inner(a).hull(inner(b)),
            Node::Apply(
                operation @ (Operation::MaxSigned
                | Operation::MaxUnsigned
                | Operation::MinSigned
                | Operation::MinUnsigned),
                [a, b, _],
            ) => {
                let signed = matches!(operation, Operation::MaxSigned | Operation::MinSigned);
                let pick = if matches!(operation, Operation::MaxSigned | Operation::MaxUnsigned) {
                    i128::max
                } else {
                    i128::min
                };
                let is_magnitude = operation == Operation::MaxSigned && graph.are_opposite(a, b);
                let (mut a, b) = (inner(a).bounds(signed), inner(b).bounds(signed));
                // Only the least number is its own negation.
                if is_magnitude && a.0 > -(1 << (graph.bits - 1)) {
                    a.0 = a.0.max(0);
                }
                between((pick(a.0, b.0), pick(a.1, b.1)))
            }
            _ => match extension(graph, value) {
                Some((a, bits, signed)) => self.low_part(graph, a, bits, signed, depth - 1).unwrap_or(by_bits),
                None => by_bits,
            },
        };
        let known =
            self.ranges.iter().filter_map(|&(subject, range)| Some(range.offset(graph.distance(value, subject)?)));
        known.fold(by_shape.intersect(by_bits), Interval::intersect)
    }

    /// The range of the low `bits` of a value, extended, if they do not wrap within its own range or within that of
    /// another extension of it.
    fn low_part(&self, graph: &Graph, value: Value, bits: u8, signed: bool, depth: u8) -> Option<Interval> {
        let others = self.ranges.iter().filter_map(|&(subject, range)| {
            let (inner, _, _) = extension(graph, subject).filter(|&(_, known, _)| known >= bits)?;
            let (low, high) = graph.bounds(subject);
            Some(range.intersect(Interval::new(low, high, graph.bits)).offset(graph.distance(value, inner)?))
        });
        let fitting = others
            .chain([self.range_within(graph, value, depth)])
            .filter(|range| range.high - range.low < (1 << bits) - 1);
        let narrow = fitting.map(|range| Interval::new(range.low, range.high, bits)).reduce(Interval::intersect)?;
        let (low, high) = narrow.bounds(signed);
        Some(Interval::new(low, high, graph.bits))
    }

    pub fn decide(&self, graph: &Graph, relation: Condition, a: Value, b: Value) -> Option<bool> {
        let relations = || self.relations.iter().copied().chain([(Condition::Eq, a, a)]);
        let known = |wanted| relations().any(|(known, x, y)| (x, y) == (a, b) && implies(known, wanted));
        match (known(relation), known(relation.inverse())) {
            (false, false) => self.range(graph, a).decide(relation, self.range(graph, b)),
            (holds, _) => Some(holds),
        }
    }

    /// The value without the selections and extensions that the facts settle.
    pub fn refine(&self, graph: &mut Graph, value: Value) -> Value {
        graph.rewrite(value, DEPTH, &mut |graph, value| {
            if let Node::Apply(Operation::Compare(relation), [a, b, _]) = graph[value] {
                return self.decide(graph, relation, a, b).map_or(value, |holds| graph.constant(holds.into()));
            }
            if let Node::Apply(Operation::ShiftRightSigned, _) = graph[value]
                && let (low, high) = self.range(graph, value).bounds(true)
                && low == high
            {
                return graph.constant(low as i64);
            }
            let fits = |&(inner, bits, signed): &(Value, u8, bool)| {
                let (low, high) = self.range(graph, inner).bounds(signed);
                let least = if signed { -(1i128 << (bits - 1)) } else { 0 };
                low >= least && high < least + (1 << bits)
            };
            extension(graph, value).filter(fits).map_or(value, |(inner, ..)| inner)
        })
    }
}

/// The value, width and signedness that `value` extends.
pub fn extension(graph: &Graph, value: Value) -> Option<(Value, u8, bool)> {
    if let Node::Apply(Operation::SignExtend(bits), [inner, ..]) = graph[value] {
        return Some((inner, bits, true));
    }
    let (inner, mask) = graph.with_constant(value, Operation::And)?;
    let bits = mask.trailing_ones() as u8;
    (mask as u64 == low_bits(bits)).then_some((inner, bits, false))
}

fn implies(known: Condition, wanted: Condition) -> bool {
    use Condition::{Eq, Ge, Gt, Hi, Hs, Le, Lo, Ls, Lt, Ne};
    let weaker = match known {
        Lt => [Le, Ne],
        Gt => [Ge, Ne],
        Lo => [Ls, Ne],
        Hi => [Hs, Ne],
        Eq if is_signed(wanted) => [Le, Ge],
        Eq => [Ls, Hs],
        _ => [known; 2],
    };
    known == wanted || weaker.contains(&wanted)
}

#[cfg(test)]
mod tests {
    use lathe_isa::Unit;

    use super::*;

    #[test]
    fn a_value_equals_itself() {
        use Condition::{Al, Eq, Ge, Hs, Le, Ls, Pl, Vc};
        let mut graph = Graph::new(32);
        let value = graph.leaf(Node::Phi(BlockId::ROOT, Unit(0)), (0, BlockId::ROOT), 32);
        let decide = |relation| Facts::default().decide(&graph, relation, value, value);
        for relation in Condition::ALL {
            let holds = [Eq, Hs, Ls, Ge, Le, Pl, Vc, Al].contains(&relation);
            assert_ne!(decide(relation), Some(!holds), "{relation:?}");
        }
        assert_eq!([Ge, Ls].map(decide), [Some(true); 2]);
    }
}
