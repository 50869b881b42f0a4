//! Classifies the registers that a loop carries from trip to trip, other than its inductions.

use alloc::{vec, vec::Vec};

use lathe_isa::{Condition, Operation, Precision, Unit, Units, Value};

use super::{
    kernel::{Delayed, Kernel},
    steps::joined,
    translate::Translator,
};
use crate::{
    Reason,
    analysis::{
        Analyses,
        facts::extension,
        graph::{Graph, Node},
        interval::Interval,
    },
    function::BlockId,
};

/// A register that folds a value from each trip into itself.
#[derive(Clone, Debug)]
pub struct Reduction {
    pub unit: Unit,
    /// A sum, a bitwise operation, a minimum or a maximum.
    pub operation: Operation,
    pub start: Value,
    /// What one trip folds in.
    pub terms: Vec<Value>,
    /// The width at which it works; the register holds that many bits, extended.
    pub bits: u8,
    pub signed: bool,
    /// False if nothing reads the bits above those.
    pub is_extended: bool,
    /// The scalar loop leaves other bits above those, so the code after it must not read them.
    pub is_partial: bool,
    /// For a sum of two words: the register and start of the upper one. Terms are then signed, or not, as `signed`
    /// says, and a product among them is exact.
    pub upper: Option<(Unit, Value)>,
    /// For the place of a minimum or maximum: the register of that, and how a term must stand to it to be taken.
    pub place_of: Option<(Unit, Condition)>,
}

impl Reduction {
    pub fn units(&self) -> Units {
        [self.unit].into_iter().chain(self.upper.map(|(unit, _)| unit)).collect()
    }
}

impl Translator<'_> {
    /// Finds the narrowest extension that a carried register is sure to keep, and tells later translation of it.
    /// Gives its start in that form.
    pub fn narrow_carried(&mut self, analyses: &mut Analyses, unit: Unit, phi: Value, start: Value) -> Value {
        let Some(next) = self.body.end.get(unit).filter(|_| analyses.scalars().contains(unit)) else {
            return start;
        };
        let (known, checks) = (self.known.clone(), self.kernel.checks.len());
        for (bits, signed) in [8, 16, 32]
            .into_iter()
            .filter(|&bits| bits < analyses.env.word_bits)
            .flat_map(|bits| [(bits, true), (bits, false)])
        {
            let graph = &mut analyses.values.graph;
            let (narrow, first) = (graph.extend(phi, bits, signed), graph.extend(start, bits, signed));
            // An argument of type `int` is extended, but only a check can tell, and that must not leak a secret.
            let misfits: Vec<Value> = sources(analyses, start, 3)
                .into_iter()
                .filter(|&it| analyses.values.graph.extend(it, bits, signed) != it)
                .collect();
            let fits = misfits.is_empty();
            if !fits && (bits < 32 || misfits.iter().any(|&misfit| analyses.values.graph.as_constant(misfit).is_some()))
            {
                continue;
            }
            let needs_check = !fits && self.reads_high_bits(analyses, phi, bits, signed);
            if needs_check && !self.steers(analyses, phi) {
                continue;
            }
            self.known.insert(phi, narrow);
            let next = self.translate(analyses, next);
            let graph = &mut analyses.values.graph;
            // A signed extremum that is extended with zeros is better known as one of the low bits alone.
            let is_signed_order = |(inner, ..): (Value, u8, bool)| {
                matches!(graph[inner], Node::Apply(Operation::MinSigned | Operation::MaxSigned, _))
            };
            let is_mixed = !signed && bits == 32 && extension(graph, next).is_some_and(is_signed_order);
            let holds = !is_mixed && graph.extend(next, bits, signed) == next;
            self.known.clone_from(&known);
            self.kernel.checks.truncate(checks);
            if holds {
                self.known.insert(phi, narrow);
                self.kernel.checks.extend(needs_check.then_some((Condition::Eq, first, start)));
                return first;
            }
        }
        start
    }
}

impl Kernel {
    /// Notes the range of a value that is a constant on each path to it, as a counter is after a compiler's odd trip.
    pub fn bound_by_sources(&mut self, analyses: &mut Analyses, value: Value) {
        for (term, _) in analyses.values.graph.linear(value).terms {
            let sources = sources(analyses, term, 3);
            let constants: Option<Vec<i64>> = sources.iter().map(|&it| analyses.values.graph.as_constant(it)).collect();
            let ranges =
                constants.into_iter().flatten().map(|it| Interval::new(it.into(), it.into(), analyses.env.word_bits));
            self.facts.ranges.extend(ranges.reduce(Interval::hull).map(|range| (term, range)));
        }
    }
}

/// What a value is on each path to it.
fn sources(analyses: &mut Analyses, value: Value, depth: u8) -> Vec<Value> {
    let choices = match analyses.values.graph[value] {
        _ if depth == 0 => return vec![value],
        Node::Phi(block, unit)
            if let from @ ([_] | [_, _] | [_, _, _] | [_, _, _, _]) = analyses.cfg.predecessors(block)
                && from.iter().all(|&from| from >= BlockId::ENTRY) =>
        {
            from.iter().map(|&from| analyses.values.at_end(from, unit)).collect()
        }
        Node::Apply(Operation::Select, [_, a, b]) => vec![a, b],
        _ => return vec![value],
    };
    choices.into_iter().flat_map(|choice| sources(analyses, choice, depth - 1)).collect()
}

/// A carried register: its value at the start of a trip, of the first trip, and of the next one.
#[derive(Clone, Copy)]
pub struct Carried {
    pub unit: Unit,
    pub phi: Value,
    pub start: Value,
    pub next: Value,
}

impl Kernel {
    pub fn classify(&mut self, analyses: &mut Analyses, mut carried: Vec<Carried>, trips: Value) -> Result<(), Reason> {
        let all = carried.clone();
        self.take_places(analyses, &mut carried, trips);
        while let Some(register) = carried.pop() {
            if !self.mentions(analyses, register.next, register.phi) {
                let [first, later] =
                    [register.start, register.next].map(|it| self.facts.range(&analyses.values.graph, it).bounds(true));
                let either = Interval::new(first.0.min(later.0), first.1.max(later.1), analyses.env.word_bits);
                self.facts.ranges.extend(analyses.scalars().contains(register.unit).then_some((register.phi, either)));
                self.delayed.push(Delayed { leaf: register.phi, start: register.start, next: register.next });
            } else if let Some((other, reduction)) = (0..carried.len()).find_map(|other| {
                let pair = [(register, carried[other]), (carried[other], register)]
                    .into_iter()
                    .find_map(|(low, high)| self.long_sum(analyses, low, high));
                Some((other, pair?))
            }) {
                carried.remove(other);
                self.reductions.push(reduction);
            } else {
                let reduction = self.any_reduction(analyses, register);
                self.reductions.push(reduction.ok_or_else(|| Reason::Carried(analyses.env.describe(register.unit)))?);
                // The total does the operation that gives its next value.
                self.float_work.retain(|&(_, operation)| operation != register.next);
            }
        }
        // A running total that anything else reads is a recurrence, and so is a delay of a delay of itself.
        let roots: Vec<Value> = self.roots().collect();
        for register in all {
            let readers = match self.delayed.iter().position(|delayed| delayed.leaf == register.phi) {
                Some(_) => self
                    .delayed
                    .iter()
                    .map(|delayed| delayed.next)
                    .filter(|&next| self.is_circular(analyses, register.phi, next, 4))
                    .collect(),
                None => roots.clone(),
            };
            if readers.into_iter().any(|root| self.mentions(analyses, root, register.phi)) {
                return Err(Reason::Carried(analyses.env.describe(register.unit)));
            }
        }
        Ok(())
    }

    /// Whether following delays from `leaf` leads to `reader`, or goes on too long to tell.
    fn is_circular(&self, analyses: &mut Analyses, leaf: Value, reader: Value, depth: u8) -> bool {
        let Some(&Delayed { next, .. }) = self.delayed.iter().find(|delayed| delayed.leaf == leaf) else {
            return false;
        };
        next == reader
            || depth == 0
            || self.delayed.iter().any(|other| {
                self.mentions(analyses, next, other.leaf) && self.is_circular(analyses, other.leaf, reader, depth - 1)
            })
    }

    pub fn mentions(&self, analyses: &mut Analyses, value: Value, leaf: Value) -> bool {
        self.any(analyses, value, &|_, node| node == leaf)
    }

    pub fn any_reduction(&self, analyses: &mut Analyses, register: Carried) -> Option<Reduction> {
        let mut found = self.reduction(analyses, register).or_else(|| self.partial_reduction(analyses, register));
        if found.is_none() {
            let steps = self.steps(analyses, [register])?;
            found = joined(steps.into_iter().map(|[step]| self.partial_reduction(analyses, step)));
        }
        found
    }

    fn reduction(&self, analyses: &mut Analyses, Carried { unit, phi, start, next }: Carried) -> Option<Reduction> {
        let word = analyses.env.word_bits;
        let mut found = Reduction {
            unit,
            operation: Operation::Select,
            start,
            terms: Vec::new(),
            bits: word,
            signed: true,
            is_extended: true,
            is_partial: false,
            upper: None,
            place_of: None,
        };
        found.terms = self.split(analyses, next, phi, &mut found)?;
        if is_ordering(found.operation) && found.bits < word {
            let narrow = analyses.values.graph.extend(phi, found.bits, found.signed);
            (self.substitute(analyses, next, &[(phi, narrow)]) == next).then_some(())?;
            let graph = &mut analyses.values.graph;
            // Narrowing the running value must never change it, once it has been narrowed at the start.
            found.start = graph.extend(start, found.bits, found.signed);
            found.terms.iter().all(|&term| graph.extend(term, found.bits, found.signed) == term).then_some(())?;
        }
        let graph = &mut analyses.values.graph;
        (found.operation != Operation::Select && graph.extend(next, found.bits, found.signed) == next).then_some(found)
    }

    /// A minimum or maximum of a register's low bits, which takes the bits above them along from the element.
    fn partial_reduction(&self, analyses: &mut Analyses, register: Carried) -> Option<Reduction> {
        let word = analyses.env.word_bits;
        [8, 16, 32].into_iter().filter(|&bits| bits < word).flat_map(|bits| [(bits, true), (bits, false)]).find_map(
            |(bits, signed)| {
                let graph = &mut analyses.values.graph;
                let ordered = crate::analysis::idioms::extremum(graph, register.next, bits)?;
                let next = graph.extend(ordered, bits, signed);
                let narrow = graph.extend(register.phi, bits, signed);
                let mut found = self.reduction(analyses, Carried { next, ..register })?;
                let reads_low_bits = self.substitute(analyses, next, &[(register.phi, narrow)]) == next;
                found.is_partial = true;
                (reads_low_bits && (found.bits, found.signed) == (bits, signed)).then_some(found)
            },
        )
    }

    /// The terms that `value` folds into `phi`. Records the operation and width in `found`.
    fn split(&self, analyses: &mut Analyses, value: Value, phi: Value, found: &mut Reduction) -> Option<Vec<Value>> {
        if value == phi {
            return Some(Vec::new());
        }
        if let Some((inner, bits, signed)) = extension(&analyses.values.graph, value) {
            // An ordering sees the upper bits too, so no extension under it may change the running value.
            let keeps_value = signed == found.signed || (signed && bits > found.bits);
            if bits < found.bits {
                (found.bits, found.signed) = (bits, signed);
            } else if is_ordering(found.operation) && !keeps_value {
                return None;
            }
            return self.split(analyses, inner, phi, found);
        }
        let (operation, inputs) = match analyses.values.graph[value].clone() {
            Node::Sum(sum) => {
                let graph = &mut analyses.values.graph;
                let constant = (sum.constant != 0).then(|| graph.constant(sum.constant));
                let parts = sum
                    .terms
                    .iter()
                    .map(|&(term, multiple)| graph.scale(term, multiple))
                    .chain(constant)
                    .collect::<Vec<_>>();
                (Operation::Add, Some(parts).filter(|parts| parts.len() > 1)?)
            }
            Node::Apply(Operation::Select, [condition, a, b]) => {
                let sides = [self.split(analyses, a, phi, found)?, self.split(analyses, b, phi, found)?];
                // Joining the terms of a side would reorder a float sum.
                let is_ordered = matches!(found.operation, Operation::FloatAdd(_)) && !analyses.env.options.fast_math;
                if is_ordered && sides.iter().any(|terms| terms.len() > 1) {
                    return None;
                }
                let graph = &mut analyses.values.graph;
                let [a, b] = sides.map(|terms| {
                    terms
                        .into_iter()
                        .reduce(|a, b| graph.apply(found.operation, &[a, b]))
                        .or_else(|| identity(graph, found.operation))
                });
                let term = graph.apply(Operation::Select, &[condition, a?, b?]);
                return Some(vec![crate::analysis::idioms::recognize(graph, term)]);
            }
            Node::Apply(Operation::FloatMultiplyAdd(precision), [a, b, c]) if analyses.env.options.fast_math => (
                Operation::FloatAdd(precision),
                vec![c, analyses.values.graph.apply(Operation::FloatMultiply(precision), &[a, b])],
            ),
            Node::Apply(Operation::FloatSubtract(precision), [a, b, _]) => (
                Operation::FloatAdd(precision),
                vec![a, analyses.values.graph.apply(Operation::FloatNegate(precision), &[b])],
            ),
            Node::Apply(
                operation @ (Operation::Add | Operation::And | Operation::Or | Operation::Xor | Operation::FloatAdd(_)),
                [a, b, _],
            ) => (operation, vec![a, b]),
            Node::Apply(operation, [a, b, _]) if is_ordering(operation) => (operation, vec![a, b]),
            _ => return None,
        };
        let (running, rest): (Vec<Value>, Vec<Value>) =
            inputs.into_iter().partition(|&input| self.mentions(analyses, input, phi));
        let previous = core::mem::replace(&mut found.operation, operation);
        let (&[running], true) = (&running[..], [operation, Operation::Select].contains(&previous)) else {
            return None;
        };
        Some([self.split(analyses, running, phi, found)?, rest].concat())
    }

    /// Recognizes a sum of two words, whose upper one takes the carry of the lower.
    fn long_sum(&self, analyses: &mut Analyses, low: Carried, high: Carried) -> Option<Reduction> {
        let graph = &mut analyses.values.graph;
        let (term, rise) = (graph.subtract(low.next, low.phi), graph.subtract(high.next, high.phi));
        let flags = graph.apply(Operation::FlagsOfSum, &[low.phi, term]);
        let carries = [
            (Condition::Lo, low.next, low.phi),
            (Condition::Lo, low.next, term),
            (Condition::Hi, low.phi, low.next),
            (Condition::Hi, term, low.next),
        ];
        let carries = carries.map(|(relation, a, b)| graph.apply(Operation::Compare(relation), &[a, b]));
        let carry = carries
            .into_iter()
            .chain([graph.test(Condition::Hs, flags)])
            .find(|carry| graph.linear(rise).terms.contains(&(*carry, 1)))?;
        let (upper, word) = (graph.subtract(rise, carry), graph.bits);
        let signed = match graph[term].clone() {
            Node::Apply(Operation::Multiply, [a, b, _])
                if upper == graph.apply(Operation::MultiplyHighSigned, &[a, b]) =>
            {
                true
            }
            Node::Apply(Operation::Multiply, [a, b, _])
                if upper == graph.apply(Operation::MultiplyHighUnsigned, &[a, b]) =>
            {
                false
            }
            // A product that may have lost its upper word would be taken for an exact one.
            Node::Apply(Operation::Multiply, [a, b, _]) if graph.signed_bits(a) + graph.signed_bits(b) > word => {
                return None;
            }
            _ if upper == graph.with(Operation::ShiftRightSigned, term, i64::from(word) - 1) => true,
            Node::Apply(Operation::Multiply, _) => return None,
            _ if graph.as_constant(upper) == Some(0) => false,
            _ => return None,
        };
        let upper = Some((high.unit, high.start));
        (word == 32).then(|| Reduction {
            unit: low.unit,
            operation: Operation::Add,
            start: low.start,
            terms: vec![term],
            bits: 64,
            signed,
            is_extended: false,
            is_partial: false,
            upper,
            place_of: None,
        })
    }
}

pub fn is_ordering(operation: Operation) -> bool {
    use Operation::{FloatMax, FloatMin, MaxSigned, MaxUnsigned, MinSigned, MinUnsigned};
    matches!(operation, MinSigned | MaxSigned | MinUnsigned | MaxUnsigned | FloatMin(_) | FloatMax(_))
}

/// A minimum or maximum as it must be done on lanes of this signedness.
pub fn ordering(operation: Operation, signed: bool) -> Operation {
    match operation {
        Operation::MinSigned if !signed => Operation::MinUnsigned,
        Operation::MaxSigned if !signed => Operation::MaxUnsigned,
        _ => operation,
    }
}

/// The term that changes nothing.
pub fn identity(graph: &mut Graph, operation: Operation) -> Option<Value> {
    match operation {
        Operation::Add | Operation::Or | Operation::Xor => Some(graph.constant(0)),
        Operation::And => Some(graph.constant(-1)),
        Operation::FloatAdd(Precision::Single) => Some(graph.constant(1 << 31)),
        _ => None,
    }
}
