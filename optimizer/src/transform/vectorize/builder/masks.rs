//! Conditions as masks.

use super::*;
use crate::analysis::simplify::{is_signed, unsigned};

impl Builder<'_, '_, '_, '_> {
    /// The mask of the lanes where a value is not zero.
    pub fn mask(&mut self, condition: Value) -> Built {
        use Condition::{Eq, Ge, Gt, Hi, Hs, Le, Lo, Ls, Lt, Mi, Ne, Pl};
        let is_truth = |builder: &Self, value| {
            builder.analyses.values.graph.possible(value) == 1
                && matches!(builder.analyses.values.graph[value], Node::Apply(..) | Node::Test(..))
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
                let built = self.float(operation, precision, &[a, b])?;
                self.float_work.push((condition, built));
                return Ok(built);
            }
            // A sum carries if it is less than either term.
            Node::Test(tested @ (Hs | Lo), flags)
                if let Node::Apply(Operation::FlagsOfSum, [a, b, _]) = self.graph()[flags] =>
            {
                let sum = self.graph().add(a, b);
                let carries = self.graph().apply(Operation::Compare(tested.inverse()), &[sum, a]);
                return self.mask(carries);
            }
            Node::Test(tested, flags) => {
                let Node::Apply(Operation::FlagsOfFloatCompare(precision), [a, b, _]) = self.graph()[flags] else {
                    return match self.graph()[flags] {
                        Node::Apply(..) => Err(Reason::NoLaneOperation("a test of the carry or overflow flag")),
                        _ => self.lanes_of(flags).and(Err(Reason::NotComputable)),
                    };
                };
                let (relation, inputs, inverted) = match tested {
                    Eq | Ne => (Eq, [a, b], tested == Ne),
                    Gt | Le => (Lt, [b, a], tested == Le),
                    Mi | Lo | Pl | Hs => (Lt, [a, b], matches!(tested, Pl | Hs)),
                    Ls | Hi => (Le, [a, b], tested == Hi),
                    Lt | Ge if self.unit.less_is_ordered() => (Lt, [a, b], tested == Ge),
                    Lt | Ge => (Le, [b, a], tested == Lt),
                    _ => return Err(Reason::NoLaneOperation("a test for NaN")),
                };
                let precision = self.least_precision(precision, &inputs);
                let ordered = self.float(Operation::FloatCompare(relation, precision), precision, &inputs)?;
                self.float_work.push((flags, ordered));
                if !inverted {
                    return Ok(ordered);
                }
                (Kind::InverseMask, vec![ordered])
            }
            _ => {
                let (relation, a, b) = self.graph().relation(condition, true);
                let signed = self.whole(&[a, b]).or_else(|| self.wraps_harmlessly(relation, a, b).then_some(false));
                let relation =
                    if signed.ok_or(self.too_wide("what is compared"))? { relation } else { unsigned(relation) };
                return self.make(Kind::Widen(Operation::Compare(relation)), &[a, b]);
            }
        };
        Ok(self.add(kind, &inputs))
    }

    /// Whether negative values of `a` stay above `b` in unsigned lanes, as a test for a range needs.
    fn wraps_harmlessly(&self, relation: Condition, a: Value, b: Value) -> bool {
        let ((low, high), (least, most), size) = (self.range(a), self.range(b), 1i128 << self.plan.bits);
        !is_signed(relation) && least >= 0 && high < size && low + size > most && most < size
    }
}
