//! Builds values in a normal form, so that different spellings of one computation become one node.

use lathe_isa::{Condition, Operation, Value, fold};

use super::{
    facts::extension,
    graph::{Graph, Linear, NO_INPUT, Node, low_bits},
};

/// Names a rewrite, so that the tests in `proofs` fail until Z3 has proved it on some shape.
macro_rules! rule {
    ($name:literal, $result:expr) => {{
        #[cfg(test)]
        $crate::analysis::proofs::note($name);
        $result
    }};
}
pub(super) use rule;

impl Graph {
    pub fn apply(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        let input = |index: usize| inputs.get(index).copied().unwrap_or(NO_INPUT);
        let (mut a, mut b) = (input(0), input(1));
        if commutes(operation) && (self.as_constant(a).is_some(), a) > (self.as_constant(b).is_some(), b) {
            rule!("commute", core::mem::swap(&mut a, &mut b));
        }
        let second = (b != NO_INPUT).then(|| self.as_constant(b)).flatten();
        if let Some(first) = self.as_constant(a)
            && let Some(result) = match second {
                Some(second) => fold(operation, &[first, second], self.bits),
                None => fold(operation, &[first], self.bits),
            }
        {
            return rule!("fold", self.constant(result));
        }
        self.reduce(operation, [a, b, input(2)], second)
            .unwrap_or_else(|| self.intern(Node::Apply(operation, [a, b, input(2)])))
    }

    pub fn with(&mut self, operation: Operation, value: Value, constant: i64) -> Value {
        let constant = self.constant(constant);
        self.apply(operation, &[value, constant])
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.apply(Operation::Add, &[a, b])
    }

    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        self.apply(Operation::Subtract, &[a, b])
    }

    pub fn offset(&mut self, value: Value, constant: i64) -> Value {
        self.with(Operation::Add, value, constant)
    }

    pub fn scale(&mut self, value: Value, factor: i64) -> Value {
        self.with(Operation::Multiply, value, factor)
    }

    /// The low `bits` of a value, extended to the word.
    pub fn extend(&mut self, value: Value, bits: u8, signed: bool) -> Value {
        if signed {
            self.apply(Operation::SignExtend(bits), &[value])
        } else {
            self.with(Operation::And, value, low_bits(bits) as i64)
        }
    }

    /// The value of a linear form.
    pub fn sum(&mut self, sum: Linear) -> Value {
        match sum.terms[..] {
            [] => self.constant(sum.constant),
            [(value, 1)] if sum.constant == 0 => value,
            _ => self.intern_sum(&sum),
        }
    }

    /// `a + factor * b`, unless that has too many terms.
    fn combine(&mut self, mut a: Linear, b: Value, factor: i64) -> Option<Value> {
        let b = self.linear(b);
        a.constant = self.wrap(a.constant.wrapping_add(b.constant.wrapping_mul(factor)));
        for (term, multiple) in b.terms {
            let multiple = self.wrap(multiple.wrapping_mul(factor));
            // A product that loses the high bits has no use for an extension.
            if let Some((inner, _, _)) = extension(self, term)
                .filter(|&(_, bits, _)| u32::from(bits) + multiple.trailing_zeros() >= self.bits.into())
            {
                let total = rule!("extension in a product", self.combine(a, inner, multiple)?);
                a = self.linear(total);
                continue;
            }
            match a.terms.binary_search_by_key(&term, |&(known, _)| known) {
                Ok(index) => a.terms[index].1 = self.wrap(a.terms[index].1.wrapping_add(multiple)),
                Err(index) => a.terms.insert(index, (term, multiple)).ok()?,
            }
            a.terms.retain(|&(_, multiple)| multiple != 0);
        }
        Some(self.sum(a))
    }

    /// A value that gives `value` when multiplied by `divisor`, if every coefficient divides.
    pub fn divide_exactly(&mut self, value: Value, divisor: i64) -> Option<Value> {
        let mut sum = self.linear(value);
        for coefficient in sum.terms.iter_mut().map(|(_, multiple)| multiple).chain([&mut sum.constant]) {
            *coefficient = (coefficient.checked_rem(divisor)? == 0).then(|| *coefficient / divisor)?;
        }
        Some(self.sum(sum))
    }

    fn reduce(&mut self, operation: Operation, [a, b, c]: [Value; 3], constant: Option<i64>) -> Option<Value> {
        let shift = constant.map(|amount| (amount as u64 & self.mask()).min(self.bits.into()) as u8);
        match (operation, constant) {
            (Operation::Add, _) => rule!("sum", self.combine(self.linear(a), b, 1)),
            (Operation::Subtract, _) => rule!("difference", self.combine(self.linear(a), b, -1)),
            (Operation::Multiply, Some(factor)) => rule!("multiple", self.combine(Linear::default(), a, factor)),
            (Operation::ShiftLeft, Some(_)) => {
                rule!(
                    "shift as a multiple",
                    self.combine(Linear::default(), a, 1i64.checked_shl(shift?.into()).unwrap_or(0))
                )
            }
            (Operation::ShiftRightUnsigned, Some(_)) => self.shift_right(a, shift?, false),
            (Operation::ShiftRightSigned, Some(_)) => self.shift_right(a, shift?.min(self.bits - 1), true),
            (Operation::And, Some(mask)) => self.and_mask(a, mask),
            (Operation::Xor, Some(-1)) => {
                rule!("complement", self.combine(Linear { constant: -1, ..Linear::default() }, a, -1))
            }
            (Operation::Or | Operation::Xor, Some(0)) => rule!("neutral zero", Some(a)),
            (Operation::And | Operation::Or, _) if a == b => rule!("idempotence", Some(a)),
            (Operation::Xor, _) if a == b => rule!("cancellation", Some(self.constant(0))),
            (Operation::SignExtend(bits), _) if self.signed_bits(a) <= bits => rule!("idle extension", Some(a)),
            (Operation::SignExtend(bits), _) => {
                let inner = self.narrowed(a, bits);
                (inner != a).then(|| rule!("inner extension", self.extend(inner, bits, true)))
            }
            (Operation::Select, _) => match self.as_constant(a) {
                Some(condition) => rule!("known choice", Some(if condition != 0 { b } else { c })),
                None => rule!("equal choices", (b == c).then_some(b)),
            },
            (Operation::Compare(condition), None) if self.as_constant(a).is_some() => {
                rule!("constant second", Some(self.apply(Operation::Compare(swapped(condition)), &[b, a])))
            }
            (Operation::Compare(Condition::Ne), Some(0)) if self.possible(a) == 1 => rule!("truth", Some(a)),
            (Operation::Compare(Condition::Eq), Some(0)) => match self[a] {
                Node::Apply(Operation::Compare(inner), [x, y, _]) => {
                    rule!("inverse relation", Some(self.apply(Operation::Compare(inner.inverse()), &[x, y])))
                }
                Node::Test(inner, flags) => {
                    rule!("inverse test", Some(self.intern(Node::Test(inner.inverse(), flags))))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// A value with the same low `bits`, without the extensions that cannot affect them.
    pub fn narrowed(&mut self, value: Value, bits: u8) -> Value {
        let stripped = |graph: &Self, value: Value| match graph[value] {
            Node::Apply(Operation::SignExtend(from), [inner, ..]) if from >= bits => inner,
            Node::Apply(Operation::LowWord, [inner, ..]) if bits <= 32 => inner,
            _ => graph
                .with_constant(value, Operation::And)
                .filter(|&(_, mask)| !mask as u64 & low_bits(bits) == 0)
                .map_or(value, |(inner, _)| inner),
        };
        let sum = self.linear(value);
        if sum.terms.iter().all(|&(term, _)| stripped(self, term) == term) {
            return value;
        }
        let start = self.constant(sum.constant);
        let narrowed = sum.terms.iter().try_fold(start, |total, &(term, multiple)| {
            self.combine(self.linear(total), stripped(self, term), multiple)
        });
        rule!("narrowed sum", narrowed.unwrap_or(value))
    }

    fn and_mask(&mut self, value: Value, mask: i64) -> Option<Value> {
        let (wanted, possible) = (mask as u64 & self.mask(), self.possible(value));
        if wanted & possible == 0 {
            return rule!("empty mask", Some(self.constant(0)));
        }
        if !wanted & possible == 0 {
            return rule!("idle mask", Some(value));
        }
        if let Some((inner, first)) = self.with_constant(value, Operation::And) {
            return rule!("two masks", Some(self.with(Operation::And, inner, first & mask)));
        }
        // A rotation whose wrapped part is masked off is a shift.
        if let Node::Apply(Operation::Or, [a, b, _]) = self[value]
            && let Some((kept, _)) = [(a, b), (b, a)].into_iter().find(|&(_, other)| self.possible(other) & wanted == 0)
        {
            return rule!("masked rotation", Some(self.with(Operation::And, kept, mask)));
        }
        let narrowed = self.narrowed(value, 64 - wanted.leading_zeros() as u8);
        if narrowed != value {
            return rule!("extension under a mask", Some(self.with(Operation::And, narrowed, mask)));
        }
        if let Some((inner, amount @ 0..64)) = self.with_constant(value, Operation::ShiftRightUnsigned) {
            let narrowed = self.narrowed(inner, (64 - wanted.leading_zeros() as u8 + amount as u8).min(self.bits));
            if narrowed != inner {
                let shifted = self.with(Operation::ShiftRightUnsigned, narrowed, amount);
                return rule!("extension under a field", Some(self.with(Operation::And, shifted, mask)));
            }
        }
        // Clearing low bits is a shift down and up, which keeps multiples visible.
        let low = wanted.trailing_zeros();
        let is_run = ((wanted >> low).wrapping_add(1)) & (wanted >> low) == 0;
        if low == 0 || !is_run || wanted.count_ones() < 8 {
            return None;
        }
        let shifted = self.with(Operation::ShiftRightUnsigned, value, low.into());
        let field = self.with(Operation::And, shifted, (wanted >> low) as i64);
        rule!("cleared low bits", Some(self.scale(field, 1 << low)))
    }

    fn shift_right(&mut self, value: Value, amount: u8, signed: bool) -> Option<Value> {
        if amount == 0 {
            return rule!("idle shift", Some(value));
        }
        if signed && self.possible(value) >> (self.bits - 1) == 0 {
            return rule!("shift with no sign", Some(self.with(Operation::ShiftRightUnsigned, value, amount.into())));
        }
        if !signed && self.possible(value).checked_shr(amount.into()).unwrap_or(0) == 0 {
            return rule!("all shifted out", Some(self.constant(0)));
        }
        let operation = if signed { Operation::ShiftRightSigned } else { Operation::ShiftRightUnsigned };
        if let Some((inner, first)) =
            self.with_constant(value, operation).filter(|&(_, first)| (0..64).contains(&first))
        {
            return rule!("two shifts", Some(self.with(operation, inner, first + i64::from(amount))));
        }
        let (value, bits, _) = extension(self, value)
            .filter(|&(_, bits, extends_sign)| extends_sign == signed && bits > amount)
            .unwrap_or((value, self.bits, signed));
        let quotient = self.divide_exactly(value, 1i64.checked_shl(amount.into()).filter(|&divisor| divisor > 0)?)?;
        rule!("exact shift", Some(self.extend(quotient, bits - amount, signed)))
    }

    /// One if `flags` satisfy `condition`, otherwise zero.
    pub fn test(&mut self, condition: Condition, flags: Value) -> Value {
        use Condition::{Al, Eq, Ge, Gt, Le, Lt, Mi, Ne, Pl, Vc, Vs};
        let zero = self.constant(0);
        let Node::Apply(source, [a, b, _]) = self[flags] else { return self.intern(Node::Test(condition, flags)) };
        let relation = match (source, condition) {
            (_, Vs | Vc | Al) => None,
            (Operation::FlagsOfResult, Eq | Ne | Mi | Pl) => rule!("flags of a result", Some((condition, a, zero))),
            (Operation::FlagsOfDifference, Mi | Pl) => {
                rule!("sign of a difference", Some((condition, self.subtract(a, b), zero)))
            }
            (Operation::FlagsOfDifference, _) => rule!("flags of a difference", Some((condition, a, b))),
            (Operation::FlagsOfSum, Eq | Ne | Mi | Pl) => {
                rule!("result of a sum", Some((condition, self.add(a, b), zero)))
            }
            // Adding a constant sets the flags as subtracting its negation does, except at the ends of the range.
            (Operation::FlagsOfSum, _) => match self.as_constant(b) {
                Some(0) => rule!("sum with zero", is_signed(condition).then_some((condition, a, zero))),
                Some(addend) if self.wrap(addend.wrapping_neg()) != addend => {
                    rule!("sum with a constant", Some((condition, a, self.constant(-addend))))
                }
                _ => None,
            },
            (Operation::FlagsOfUnsignedCompare, Eq | Ne | Lt | Le | Gt | Ge) => {
                rule!("unsigned flags", Some((unsigned(condition), a, b)))
            }
            _ => None,
        };
        match relation {
            Some((Mi, a, b)) => self.apply(Operation::Compare(Lt), &[a, b]),
            Some((Pl, a, b)) => self.apply(Operation::Compare(Ge), &[a, b]),
            Some((relation, a, b)) => self.apply(Operation::Compare(relation), &[a, b]),
            None => self.intern(Node::Test(condition, flags)),
        }
    }

    /// The relation that holds when `condition` is not zero, or with `holds` false, when it is.
    pub fn relation(&mut self, condition: Value, holds: bool) -> (Condition, Value, Value) {
        let (relation, a, b) = match self[condition] {
            Node::Apply(Operation::Compare(relation), [a, b, _]) => (relation, a, b),
            _ => (Condition::Ne, condition, self.constant(0)),
        };
        (if holds { relation } else { relation.inverse() }, a, b)
    }

    /// The same operation on other inputs, which are in the order of [`Node::inputs`].
    pub fn with_inputs(&mut self, value: Value, inputs: &[Value]) -> Value {
        match self[value].clone() {
            Node::Sum(sum) => {
                sum.terms.iter().zip(inputs).fold(self.constant(sum.constant), |total, (&(_, multiple), &term)| {
                    let term = self.scale(term, multiple);
                    self.add(total, term)
                })
            }
            Node::Apply(operation, _) => self.apply(operation, inputs),
            Node::Test(condition, _) => self.test(condition, inputs[0]),
            _ => value,
        }
    }

    /// Rebuilds a value from the bottom up, letting `replace` change each node. Looks only `depth` deep.
    pub fn rewrite(&mut self, value: Value, depth: u8, replace: &mut dyn FnMut(&mut Self, Value) -> Value) -> Value {
        let node = self[value].clone();
        if depth == 0 || matches!(node, Node::Token(..)) {
            return replace(self, value);
        }
        let inputs: heapless::Vec<Value, 5> =
            node.inputs().map(|input| self.rewrite(input, depth - 1, replace)).collect();
        let rebuilt = if node.inputs().eq(inputs.iter().copied()) { value } else { self.with_inputs(value, &inputs) };
        replace(self, rebuilt)
    }
}

pub fn commutes(operation: Operation) -> bool {
    use Operation::*;
    matches!(
        operation,
        Add | Multiply
            | MultiplyHighSigned
            | MultiplyHighUnsigned
            | And
            | Or
            | Xor
            | MinSigned
            | MaxSigned
            | MinUnsigned
            | MaxUnsigned
            | FlagsOfSum
    )
}

pub fn is_signed(condition: Condition) -> bool {
    matches!(condition, Condition::Lt | Condition::Le | Condition::Gt | Condition::Ge)
}

/// The same relation between unsigned numbers.
pub fn unsigned(relation: Condition) -> Condition {
    use Condition::{Ge, Gt, Hi, Hs, Le, Lo, Ls, Lt};
    [(Lt, Lo), (Le, Ls), (Gt, Hi), (Ge, Hs)].into_iter().find(|pair| pair.0 == relation).map_or(relation, |pair| pair.1)
}

/// The relation with its operands exchanged.
pub fn swapped(condition: Condition) -> Condition {
    use Condition::{Ge, Gt, Hi, Hs, Le, Lo, Ls, Lt};
    let pairs = [(Lt, Gt), (Le, Ge), (Lo, Hi), (Ls, Hs)];
    pairs
        .into_iter()
        .flat_map(|(a, b)| [(a, b), (b, a)])
        .find(|&(from, _)| from == condition)
        .map_or(condition, |(_, to)| to)
}
