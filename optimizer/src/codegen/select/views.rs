//! The operations that a value can be seen as the result of.
//!
//! The graph keeps each value in one normal form, and instructions come in many. A view need only have the low bits
//! that are wanted.

use alloc::vec::Vec;

use lathe_isa::{Condition, Operation, Value, sign_extend};

use crate::analysis::{
    facts::extension,
    graph::{Graph, Linear, NO_INPUT, Node, low_bits},
    idioms,
    simplify::{commutes, swapped},
};

pub type View = (Operation, [Value; 3]);

/// How many low bits of each input a view needs, for so many of its result.
pub fn demands(graph: &Graph, (operation, inputs): &View, bits: u8) -> [u8; 3] {
    use Operation::*;
    let (word, constant) = (graph.bits, (inputs[1] != NO_INPUT).then(|| graph.as_constant(inputs[1])).flatten());
    match (*operation, constant) {
        (And, Some(mask)) => [bits.min(64 - mask.leading_zeros() as u8).max(1), bits, 0],
        (Add | Subtract | Multiply | And | Or | Xor, _) => [bits; 3],
        (ShiftLeft, Some(amount @ 0..64)) => [bits.saturating_sub(amount as u8).max(1), word, 0],
        (ShiftLeft, _) => [bits, word, 0],
        (ShiftRightSigned | ShiftRightUnsigned, Some(amount @ 0..64)) => [(bits + amount as u8).min(word), word, 0],
        (SignExtend(from), _) => [bits.min(from), 0, 0],
        (Select, _) => [word, bits, bits],
        _ => [word; 3],
    }
}

struct Viewer<'v> {
    graph: &'v mut Graph,
    bits: u8,
    views: Vec<View>,
}

/// The views of the low `bits` of a value. `nearby` are sums that it may be worth building on.
pub fn views(graph: &mut Graph, value: Value, bits: u8, nearby: &[Value]) -> Vec<View> {
    let mut viewer = Viewer { graph, bits, views: Vec::with_capacity(8) };
    let value = if bits < viewer.graph.bits { viewer.graph.narrowed(value, bits) } else { value };
    let is_sum = matches!(viewer.graph[value], Node::Sum(_));
    match viewer.graph[value].clone() {
        Node::Sum(sum) => viewer.sum(value, sum.linear(), nearby),
        Node::Apply(operation, inputs) => viewer.operation(value, operation, inputs),
        _ => {}
    }
    // A compiler often keeps a pointer only with a bias.
    for &biased in nearby.iter().filter(|_| !is_sum) {
        let bias = viewer.graph.distance(value, biased);
        bias.into_iter().for_each(|bias| viewer.with(Operation::Add, biased, bias));
    }
    viewer.extensions(value);
    viewer.views
}

impl Viewer<'_> {
    fn add(&mut self, operation: Operation, a: Value, b: Value) {
        let orders = [[a, b, NO_INPUT], [b, a, NO_INPUT]];
        for inputs in orders.into_iter().take(if commutes(operation) { 2 } else { 1 }) {
            self.views.extend((!self.views.contains(&(operation, inputs))).then_some((operation, inputs)));
        }
    }

    fn with(&mut self, operation: Operation, value: Value, constant: i64) {
        let constant = self.graph.constant(constant);
        self.add(operation, value, constant);
    }

    /// A value is its own extension from as many bits as it has, or as are wanted.
    fn extensions(&mut self, value: Value) {
        for width in [8, 16, 32].into_iter().filter(|&width| width < self.graph.bits).collect::<Vec<u8>>() {
            if self.bits <= width || self.graph.signed_bits(value) <= width {
                self.add(Operation::SignExtend(width), value, NO_INPUT);
            }
            if self.bits <= width || self.graph.possible(value) >> width == 0 {
                self.with(Operation::And, value, low_bits(width) as i64);
            }
        }
    }

    fn operation(&mut self, value: Value, operation: Operation, [a, b, c]: [Value; 3]) {
        use Operation::*;
        let word = self.graph.bits;
        match operation {
            Select => self.selection(value, a, b, c),
            Compare(relation) => {
                self.add(operation, a, b);
                self.add(Compare(swapped(relation)), b, a);
            }
            _ => self.add(operation, a, b),
        }
        if let Some((inner, width, is_signed)) = extension(self.graph, value) {
            let shifted =
                [ShiftRightUnsigned, ShiftRightSigned].into_iter().find_map(|it| self.graph.with_constant(inner, it));
            let (source, low) =
                shifted.filter(|it| (0..=i64::from(word - width)).contains(&it.1)).unwrap_or((inner, 0));
            let (above, down) =
                (i64::from(word - width) - low, if is_signed { ShiftRightSigned } else { ShiftRightUnsigned });
            // The graph would fold the shift away, so the view keeps it whole.
            let raised = self.graph.constant(above);
            let raised =
                if above == 0 { source } else { self.graph.intern(Node::Apply(ShiftLeft, [source, raised, NO_INPUT])) };
            self.with(down, raised, (word - width).into());
            if word == 64 && low + i64::from(width) <= 32 && low + i64::from(width) > 8 {
                let raised = self.graph.scale(source, 1 << (above - 32));
                let lower = self.graph.extend(raised, 32, is_signed);
                self.with(down, lower, (32 - width).into());
            }
        }
        match (operation, (b != NO_INPUT).then(|| self.graph.as_constant(b)).flatten()) {
            (ShiftRightSigned | ShiftRightUnsigned, Some(amount @ 0..64))
                if self.bits + amount as u8 <= word || self.graph.possible(a) >> (word - 1) == 0 =>
            {
                self.add(if operation == ShiftRightSigned { ShiftRightUnsigned } else { ShiftRightSigned }, a, b);
            }
            (And | Or | Xor, None) => self.regroup(operation, a, b),
            (MinSigned | MaxSigned | MinUnsigned | MaxUnsigned, _) => self.extremum(value, operation, a, b),
            _ => {}
        }
    }

    /// Whether an `or` is also a sum and an `xor`.
    fn is_disjoint(&self, a: Value, b: Value) -> bool {
        self.graph.possible(a) & self.graph.possible(b) == 0
    }

    fn regroup(&mut self, operation: Operation, a: Value, b: Value) {
        if operation == Operation::Or && self.is_disjoint(a, b) {
            self.add(Operation::Add, a, b);
        }
        for (outer, inner) in [(a, b), (b, a)] {
            if let Node::Apply(nested, [x, y, _]) = self.graph[inner]
                && (nested == operation
                    || (operation, nested) == (Operation::Xor, Operation::Or) && self.is_disjoint(x, y))
            {
                for (first, last) in [(x, y), (y, x)] {
                    let part = self.graph.apply(operation, &[outer, first]);
                    self.add(operation, part, last);
                }
            }
        }
    }

    fn clamp(&mut self, free: Value, least: i64, greatest: i64) {
        let lowered = self.graph.with(Operation::MinSigned, free, greatest);
        self.with(Operation::MaxSigned, lowered, least);
    }

    fn extremum(&mut self, value: Value, operation: Operation, a: Value, b: Value) {
        if let Some((free, least, greatest)) = idioms::clamp(self.graph, value) {
            self.clamp(free, least, greatest);
        }
        if let Some(inner) = idioms::magnitude_of(self.graph, value) {
            let (is_natural, negated) =
                (self.graph.with(Operation::Compare(Condition::Ge), inner, 0), self.graph.scale(inner, -1));
            self.views.push((Operation::Select, [is_natural, inner, negated]));
        } else if let (Operation::MinUnsigned, Some((free, 0)), Some(greatest @ 1..)) =
            (operation, self.graph.with_constant(a, Operation::MaxSigned), self.graph.as_constant(b))
        {
            self.clamp(free, 0, greatest);
        }
    }

    fn selection(&mut self, value: Value, condition: Value, chosen: Value, other: Value) {
        for (holds, chosen, other) in [(true, chosen, other), (false, other, chosen)] {
            let (relation, a, b) = self.graph.relation(condition, holds);
            let test = self.graph.intern(Node::Apply(Operation::Compare(relation), [a, b, NO_INPUT]));
            self.views.push((Operation::Select, [test, chosen, other]));
        }
        if let Some((free, greatest)) = idioms::clamp_by_sign(self.graph, value, self.bits) {
            self.clamp(free, 0, greatest);
        }
        if let Some(found) = idioms::extremum(self.graph, value, self.bits)
            && let Node::Apply(operation, [a, b, _]) = self.graph[found]
        {
            self.add(operation, a, b);
            self.extremum(found, operation, a, b);
        }
    }

    fn sum(&mut self, value: Value, sum: Linear, nearby: &[Value]) {
        let constant = sign_extend(sum.constant, self.bits);
        if constant != 0 {
            let rest = self.graph.offset(value, sum.constant.wrapping_neg());
            self.with(Operation::Add, rest, constant);
        }
        if sum.constant == -1 && sum.terms[0].1 < 0 {
            let complement = self.graph.with(Operation::Xor, value, -1);
            self.with(Operation::Xor, complement, -1);
        }
        for &(term, multiple) in &sum.terms {
            self.split(value, term, multiple);
        }
        for &part in nearby {
            let (part, wanted) =
                (self.graph.narrowed(part, self.bits), |term| sum.terms.iter().find(|it| it.0 == term));
            let parts = self.graph.linear(part);
            let factor = parts.terms.first().and_then(|&(term, multiple)| wanted(term)?.1.checked_div(multiple));
            let divides = |factor: &i64| {
                parts.terms.iter().all(|it| wanted(it.0).is_some_and(|own| own.1 == it.1.wrapping_mul(*factor)))
            };
            factor
                .filter(divides)
                .filter(|_| part != value)
                .into_iter()
                .for_each(|factor| self.split(value, part, factor));
        }
        let zeros =
            sum.terms.iter().map(|term| term.1).chain([sum.constant]).map(i64::trailing_zeros).min().unwrap_or(0);
        if let Some(quotient) = (1..62).contains(&zeros).then(|| self.graph.divide_exactly(value, 1 << zeros)).flatten()
        {
            self.with(Operation::ShiftLeft, quotient, zeros.into());
        }
    }

    /// Views that take a multiple of `part` off a sum.
    fn split(&mut self, value: Value, part: Value, factor: i64) {
        let (multiple, opposite) = (self.graph.scale(part, factor), self.graph.scale(part, factor.wrapping_neg()));
        let rest = self.graph.subtract(value, multiple);
        if factor < 0 {
            self.add(Operation::Subtract, rest, opposite);
        }
        if self.graph.as_constant(rest) != Some(0) {
            return self.add(Operation::Add, rest, multiple);
        }
        // A power of two may be negative, as the top bit of a word.
        let unsigned = factor as u64 & self.graph.mask();
        if unsigned.is_power_of_two() {
            // The second shift of an extension can leave the field anywhere.
            if let Some((inner, width, is_signed)) = extension(self.graph, part)
                && let down @ 1.. = i64::from(self.graph.bits - width) - i64::from(unsigned.ilog2())
            {
                let above = self.graph.constant((self.graph.bits - width).into());
                let raised = self.graph.intern(Node::Apply(Operation::ShiftLeft, [inner, above, NO_INPUT]));
                self.with(
                    if is_signed { Operation::ShiftRightSigned } else { Operation::ShiftRightUnsigned },
                    raised,
                    down,
                );
            }
            return self.with(Operation::ShiftLeft, part, unsigned.ilog2().into());
        }
        self.with(Operation::Multiply, part, sign_extend(factor, self.bits));
        for (operation, more) in
            [(Operation::Add, factor.wrapping_sub(1)), (Operation::Subtract, factor.wrapping_add(1))]
        {
            if more > 1 && more.count_ones() == 1 {
                let shifted = self.graph.scale(part, more);
                self.add(operation, shifted, part);
            }
        }
    }
}
