//! Rolls lanes that work in pairs, as the parts of complex numbers do.

use alloc::{vec, vec::Vec};

use lathe_isa::{Operation, Precision, Value};

use super::roll::Roller;
use crate::{
    analysis::graph::{Graph, NO_INPUT, Node},
    transform::vectorize::plan::Pairing,
};

/// How many sums and signs a float is followed through.
const DEPTH: u8 = 4;

/// The lanes with each two neighbours exchanged.
pub fn exchanged(lanes: &[Value]) -> Vec<Value> {
    (0..lanes.len()).map(|lane| lanes[lane ^ 1]).collect()
}

/// The first of some numbers, if each is the negation of the one before.
pub fn alternating(numbers: &[i64]) -> Option<i64> {
    numbers.windows(2).all(|pair| pair[0] != pair[1] && pair[1] == pair[0].wrapping_neg()).then_some(numbers[0])
}

/// The terms of a float sum, each with whether it is subtracted.
#[derive(Default)]
struct Terms {
    products: Vec<([Value; 2], bool)>,
    others: Vec<(Value, bool)>,
}

impl Terms {
    fn add(&mut self, graph: &Graph, value: Value, is_negated: bool, depth: u8) {
        let mut add = |value, flips: bool| self.add(graph, value, is_negated != flips, depth - 1);
        match graph[value] {
            _ if depth == 0 => self.others.push((value, is_negated)),
            Node::Apply(Operation::FloatNegate(_), [a, ..]) => add(a, true),
            Node::Apply(Operation::FloatAdd(_), [a, b, _]) => _ = (add(a, false), add(b, false)),
            Node::Apply(Operation::FloatSubtract(_), [a, b, _]) => _ = (add(a, false), add(b, true)),
            Node::Apply(Operation::FloatMultiply(_), [a, b, _]) => self.add_product(graph, [a, b], is_negated),
            Node::Apply(Operation::FloatMultiplyAdd(_), [a, b, c]) => {
                add(c, false);
                self.add_product(graph, [a, b], is_negated);
            }
            _ => self.others.push((value, is_negated)),
        }
    }

    fn add_product(&mut self, graph: &Graph, factors: [Value; 2], mut is_negated: bool) {
        let factors = factors.map(|factor| match graph[factor] {
            Node::Apply(Operation::FloatNegate(_), [inner, ..]) => {
                is_negated = !is_negated;
                inner
            }
            _ => factor,
        });
        self.products.push((factors, is_negated));
    }
}

/// The precision of a float sum.
fn precision_of(graph: &Graph, value: Value) -> Option<Precision> {
    use Operation::{FloatAdd, FloatMultiplyAdd, FloatSubtract};
    match graph[value] {
        Node::Apply(FloatAdd(precision) | FloatSubtract(precision) | FloatMultiplyAdd(precision), _) => Some(precision),
        _ => None,
    }
}

impl Roller<'_, '_, '_, '_, '_> {
    /// Lanes that come from memory in order once each two are exchanged.
    pub(super) fn roll_exchanged(&mut self, lanes: &[Value], depth: u8) -> Option<Value> {
        let keys: Vec<_> = lanes.iter().map(|&lane| self.key(lane)).collect();
        let rises = (1..lanes.len()).all(|lane| keys[(lane - 1) ^ 1].is_before(keys[lane ^ 1]));
        rises.then(|| {
            let straight = self.roll(&exchanged(lanes), depth);
            self.pair(Pairing::Exchange, [straight, NO_INPUT], lanes)
        })
    }

    /// Floats that are subtracted in every other lane, and added in the rest.
    pub(super) fn roll_turned(&mut self, lanes: &[Value], depth: u8) -> Option<Value> {
        let precision = precision_of(self.graph(), lanes[0])?;
        let split = |&lane: &Value| match self.analyses.values.graph[lane] {
            Node::Apply(Operation::FloatAdd(it), [a, b, _]) if it == precision => Some(([a, b], 1)),
            Node::Apply(Operation::FloatSubtract(it), [a, b, _]) if it == precision => Some(([a, b], -1)),
            _ => None,
        };
        let (mut rows, signs): (Vec<[Value; 2]>, Vec<i64>) = lanes.iter().map(split).collect::<Option<_>>()?;
        let is_forward = alternating(&signs)? < 0;
        // A sum's operands take the order of a difference's.
        let [first, second] = rows[usize::from(!is_forward)].map(|input| self.key(input));
        for (row, _) in rows.iter_mut().zip(signs).filter(|it| it.1 > 0) {
            if (self.key(row[0]) <= self.key(row[1])) != (first <= second) {
                row.reverse();
            }
        }
        let [kept, turned] = [0, 1].map(|side| rows.iter().map(|row| row[side]).collect::<Vec<Value>>());
        let inputs = [self.roll(&kept, depth), self.roll(&exchanged(&turned), depth)];
        Some(self.pair(Pairing::AddTurned { is_forward, precision: Some(precision) }, inputs, lanes))
    }

    /// Products of complex floats, however they are fused, with what is added to them.
    pub(super) fn roll_product(&mut self, lanes: &[Value], depth: u8) -> Option<Value> {
        let precision = precision_of(self.graph(), lanes[0])?;
        let mut sums = Vec::new();
        for &lane in lanes {
            (precision_of(self.graph(), lane) == Some(precision)).then_some(())?;
            sums.push_mut(Terms::default()).add(self.graph(), lane, false, DEPTH);
        }
        sums.iter_mut().for_each(|sum| sum.others.sort_by_key(|&(term, is_negated)| (is_negated, self.key(term))));
        let signs = |sum: &Terms| sum.others.iter().map(|it| it.1).collect::<Vec<bool>>();
        sums.iter().all(|sum| sum.products.len() == 2 && signs(sum) == signs(&sums[0])).then_some(())?;
        let (is_negated, mut factors) = (sums[1].products[0].1, [Vec::new(), Vec::new()]);
        for pair in sums.chunks(2) {
            let with_sign = |sign: bool| pair[0].products.iter().find(|it| it.1 == sign).map(|it| it.0);
            let (mut real, [c, d]) = (with_sign(is_negated)?, with_sign(!is_negated)?);
            real.sort_by_key(|&factor| self.key(factor));
            let is = |place: usize, [a, b]: [Value; 2]| {
                [[a, b], [b, a]].map(|it| (it, is_negated)).contains(&pair[1].products[place])
            };
            // In a square the two are the same product, so each must have a place of its own.
            let are_crossed = |&[c, d]: &[Value; 2]| {
                real[0] != c && [0, 1].into_iter().any(|place| is(place, [real[0], d]) && is(1 - place, [c, real[1]]))
            };
            let imaginary = [[c, d], [d, c]].into_iter().find(are_crossed)?;
            (0..2).for_each(|side| factors[side].extend([real[side], imaginary[side]]));
        }
        let inputs = factors.map(|lanes| self.roll(&lanes, depth));
        let mut terms = vec![(self.pair(Pairing::Product(precision), inputs, lanes), is_negated)];
        for (position, is_negated) in signs(&sums[0]).into_iter().enumerate() {
            let column: Vec<Value> = sums.iter().map(|sum| sum.others[position].0).collect();
            terms.push((self.roll(&column, depth), is_negated));
        }
        terms.sort_by_key(|term| term.1);
        let graph = self.graph();
        let (first, is_negated) = terms.remove(0);
        let first = if is_negated { graph.apply(Operation::FloatNegate(precision), &[first]) } else { first };
        Some(terms.into_iter().fold(first, |total, (term, is_negated)| {
            let operation =
                if is_negated { Operation::FloatSubtract(precision) } else { Operation::FloatAdd(precision) };
            graph.apply(operation, &[total, term])
        }))
    }
}
