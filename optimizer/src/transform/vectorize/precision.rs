//! Keeps single and double floats apart in lanes.
//!
//! A POWER register holds every float as a double, so its instructions mix precisions with no conversion between
//! them. Lanes have one format, and can follow only where that makes no difference.

use lathe_isa::{Operation, Precision, Value};

use super::builder::{Builder, width};
use crate::{Reason, analysis::graph::Node};

/// How many selections and signs a float is followed through.
const DEPTH: u8 = 8;

/// The widths that a float may have been made in, each of which is its own bit.
type Widths = u8;
/// It may come from a register that was set before the loop.
const UNKNOWN: Widths = 1;

impl Builder<'_, '_, '_, '_> {
    fn widths(&self, value: Value, depth: u8) -> Widths {
        use Operation::*;
        let Some(depth) = depth.checked_sub(1) else { return Widths::MAX };
        if let Some(delayed) = self.kernel.delayed.iter().find(|delayed| delayed.leaf == value) {
            return UNKNOWN | self.widths(delayed.next, depth);
        }
        let mut inner_phis = self.kernel.nest.iter().flat_map(|nest| &nest.inner_phis);
        if let Some(inner_phi) = inner_phis.find(|inner_phi| [inner_phi.leaf, inner_phi.outcome].contains(&value)) {
            let first = if value == inner_phi.leaf { self.widths(inner_phi.start, depth) } else { 0 };
            return first | self.widths(inner_phi.next, depth);
        }
        let Node::Apply(operation, [a, b, c]) = self.analyses.values.graph[value] else {
            return self.unconverted(value);
        };
        match operation {
            Select => self.widths(b, depth) | self.widths(c, depth),
            FloatNegate(precision) | FloatAbsolute(precision) => match self.widths(a, depth) {
                UNKNOWN => width(precision),
                known => known,
            },
            FloatFromBits(precision)
            | FloatFromInteger(precision, _)
            | FloatConvert(precision)
            | FloatAdd(precision)
            | FloatSubtract(precision)
            | FloatMultiply(precision)
            | FloatDivide(precision)
            | FloatMultiplyAdd(precision)
            | FloatSquareRoot(precision)
            | FloatMin(precision)
            | FloatMax(precision) => width(precision),
            _ => self.unconverted(value),
        }
    }

    /// The widths of a value that no float operation has made. In a register of 64 bits, an integer's are a double.
    fn unconverted(&self, value: Value) -> Widths {
        let convention = &self.analyses.env.convention;
        let is_float = self.is_held(value, convention.vector) && !self.is_held(value, convention.general);
        // Lanes are refused for this with a better reason.
        let is_opaque = matches!(self.analyses.values.graph[value], Node::Opaque(..))
            && !self.analyses.is_invariant(self.kernel.id, value);
        if is_float || is_opaque || self.analyses.env.word_bits < 64 { UNKNOWN } else { width(Precision::Double) }
    }

    /// Refuses inputs whose lanes would be in another format than `precision`.
    pub fn check_formats(&self, precision: Precision, inputs: &[Value]) -> Result<(), Reason> {
        // A register's float is spread in the format of the lanes.
        let allowed = width(precision) | if width(precision) == self.plan.bits { UNKNOWN } else { 0 };
        if inputs.iter().all(|&input| self.widths(input, DEPTH) & !allowed == 0) {
            Ok(())
        } else {
            Err(Reason::Unvectorizable("it mixes floats of two precisions"))
        }
    }

    /// The precision at which to compare floats or change their signs, which is exact in any that holds them.
    pub fn least_precision(&self, stated: Precision, inputs: &[Value]) -> Precision {
        let are_single = inputs.iter().all(|&input| self.widths(input, DEPTH) == width(Precision::Single));
        if are_single { Precision::Single } else { stated }
    }
}
