//! What one trip of a loop computes, as a function of the trip's number.
//!
//! Values are nodes of the function's graph over three new kinds of leaf: the trip's number, a load, and the value
//! that a register carried over from the trip before.

use alloc::vec::Vec;

use hashbrown::HashMap;
use lathe_facts::Memory;
use lathe_isa::{Condition, Operation, Units, Value};

use super::{
    leaf::{Leaf, as_load},
    nest::Nest,
    plan::Stream,
    reduction::Reduction,
    search::Tests,
};
use crate::{
    analysis::{
        Analyses,
        facts::Facts,
        graph::{Graph, NO_INPUT, Node},
        interval::Interval,
        loops::LoopId,
    },
    function::At,
};

/// The greatest step of a stream or an index. Lowering multiplies it by a number of lanes.
pub const MAX_STEP: u64 = 1 << 31;

/// The vector loop runs only if this relation holds.
pub type Check = (Condition, Value, Value);

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub address: Value,
    pub bytes: u8,
    pub mask: Value,
    /// What is stored, or the leaf that stands for what is loaded.
    pub value: Value,
    pub is_store: bool,
    /// The scalar instruction faults unless the address is a multiple of the size.
    pub must_be_aligned: bool,
    pub memory: Memory,
}

/// A register that holds what the previous trip computed.
#[derive(Clone, Copy)]
pub struct Delayed {
    pub leaf: Value,
    pub start: Value,
    pub next: Value,
}

pub struct Kernel {
    pub id: LoopId,
    /// The trip's number, from zero.
    pub index: Value,
    pub facts: Facts,
    /// In program order.
    pub accesses: Vec<Access>,
    pub reductions: Vec<Reduction>,
    pub delayed: Vec<Delayed>,
    /// Loads from one address, which are made once before the loop.
    pub hoisted: Vec<Value>,
    /// The registers whose last values come from such loads too, which checks must then keep stores away from.
    pub checked_ends: Units,
    pub checks: Vec<Check>,
    /// The operations that may raise a float exception, other than a total's, and the instructions that do them.
    pub float_work: Vec<(At, Value)>,
    /// How many trips of the kernel one trip of the scalar loop makes.
    pub unrolled: i64,
    /// Its trips run in the opposite order, and its checks show that none depends on another.
    pub is_mirrored: bool,
    pub nest: Option<Nest>,
    /// A search has these.
    pub tests: Option<Tests>,
}

impl Kernel {
    /// An empty kernel for a loop that makes at most `trips`.
    pub fn new(analyses: &mut Analyses, id: LoopId, mut facts: Facts, trips: Value) -> Self {
        let most = match facts.range(&analyses.values.graph, trips).bounds(false) {
            (0, _) => 1 << analyses.env.word_bits,
            (_, most) => most,
        };
        let index = Leaf::Index.value(analyses, id, [trips, NO_INPUT], (128 - (most - 1).leading_zeros()).max(1) as u8);
        facts.ranges.push((index, Interval::new(0, most - 1, analyses.env.word_bits)));
        let (accesses, reductions, delayed, hoisted, checks) = Default::default();
        Self {
            id,
            index,
            facts,
            accesses,
            reductions,
            delayed,
            hoisted,
            checked_ends: Units::NONE,
            checks,
            float_work: Vec::new(),
            unrolled: 1,
            is_mirrored: false,
            nest: None,
            tests: None,
        }
    }

    /// A number for the trips of a kernel that makes several for each of this one's.
    pub fn finer_index(&self, analyses: &mut Analyses) -> Value {
        Leaf::Index.value(analyses, self.id, [self.index, NO_INPUT], u8::MAX)
    }

    pub fn load(&self, analyses: &mut Analyses, address: Value, mask: Value, bytes: u8) -> Value {
        Leaf::Load(bytes).value(analyses, self.id, [address, mask], bytes * 8)
    }

    /// The start and step of a value that rises evenly with the trip's number.
    pub fn affine(&self, analyses: &mut Analyses, value: Value) -> Option<(Value, i64)> {
        let step = analyses
            .values
            .graph
            .linear(value)
            .terms
            .iter()
            .find(|&&(term, _)| term == self.index)
            .map_or(0, |&(_, step)| step);
        let moving = analyses.values.graph.scale(self.index, step);
        let start = analyses.values.graph.subtract(value, moving);
        analyses.is_invariant(self.id, start).then_some((start, step))
    }

    /// The stream of an address that rises evenly with the trip's number, and with an inner trip's.
    pub fn stream(&self, analyses: &mut Analyses, address: Value) -> Option<Stream> {
        let (first, inner) = self.on_first_inner_trip(analyses, address)?;
        match self.affine(analyses, first) {
            Some((start, step)) => {
                (step.unsigned_abs() <= MAX_STEP).then_some(Stream { start, step, stride: None, inner })
            }
            None => self.stride(analyses, first).map(|(start, stride)| Stream {
                start,
                step: 0,
                stride: Some(stride),
                inner,
            }),
        }
    }

    /// The start and step of an address that rises evenly by an amount that is known only at run time.
    fn stride(&self, analyses: &mut Analyses, address: Value) -> Option<(Value, Value)> {
        let [first, second] =
            self.evenly_spaced(analyses, address, self.index, &|analyses, term| analyses.is_invariant(self.id, term))?;
        let step = analyses.values.graph.subtract(second, first);
        analyses.values.graph.as_constant(step).is_none().then_some((first, step))
    }

    /// A sum's values when `index` is zero and one, if it is a multiple of that by an invariant, and of `is_other` terms.
    pub fn evenly_spaced(
        &self,
        analyses: &mut Analyses,
        sum: Value,
        index: Value,
        is_other: &dyn Fn(&mut Analyses, Value) -> bool,
    ) -> Option<[Value; 2]> {
        let is_even = |analyses: &mut Analyses, term| match analyses.values.graph[term] {
            Node::Apply(Operation::Multiply, [a, b, _]) if (a == index) != (b == index) => {
                analyses.is_invariant(self.id, if a == index { b } else { a })
            }
            _ => term == index || is_other(analyses, term),
        };
        analyses.values.graph.linear(sum).terms.iter().all(|&(term, _)| is_even(analyses, term)).then(|| {
            [0, 1].map(|trip| {
                let trip = analyses.values.graph.constant(trip);
                self.substitute(analyses, sum, &[(index, trip)])
            })
        })
    }

    /// Rebuilds a value from the bottom up. `change` may replace a node before its inputs are looked at.
    pub fn transform(
        &self,
        analyses: &mut Analyses,
        value: Value,
        done: &mut HashMap<Value, Value>,
        change: &mut dyn FnMut(&mut Analyses, Value) -> Option<Value>,
    ) -> Value {
        if let Some(&known) = done.get(&value) {
            return known;
        }
        let result = match (change(analyses, value), as_load(&analyses.values.graph, value)) {
            (Some(changed), _) => changed,
            _ if analyses.is_invariant(self.id, value) => value,
            (_, Some((address, mask, bytes))) => {
                let [address, mask] = [address, mask].map(|input| self.transform(analyses, input, done, change));
                self.load(analyses, address, mask, bytes)
            }
            _ => {
                let node = analyses.values.graph[value].clone();
                let is_leaf = matches!(node, Node::Token(..));
                let inputs: Vec<Value> = node
                    .inputs()
                    .filter(|_| !is_leaf)
                    .map(|input| self.transform(analyses, input, done, change))
                    .collect();
                if is_leaf { value } else { analyses.values.graph.with_inputs(value, &inputs) }
            }
        };
        done.insert(value, result);
        result
    }

    /// A value with some of its nodes replaced.
    pub fn substitute(&self, analyses: &mut Analyses, value: Value, pairs: &[(Value, Value)]) -> Value {
        self.transform(analyses, value, &mut pairs.iter().copied().collect(), &mut |_, _| None)
    }

    /// Whether any node of a value that varies in the loop is one that `wanted` accepts.
    pub fn any(&self, analyses: &mut Analyses, value: Value, wanted: &dyn Fn(&Graph, Value) -> bool) -> bool {
        let mut found = false;
        self.transform(analyses, value, &mut HashMap::new(), &mut |analyses, node| {
            found |= wanted(&analyses.values.graph, node);
            None
        });
        found
    }

    /// Whether an access stores to one address on every trip. Vector code leaves it to the last trip, which is scalar.
    pub fn is_deferred(&self, analyses: &Analyses, access: &Access) -> bool {
        access.is_store && analyses.is_invariant(self.id, access.address)
    }

    pub fn defers_stores(&self, analyses: &Analyses) -> bool {
        self.accesses.iter().any(|access| self.is_deferred(analyses, access))
    }

    /// Every value that the vector loop must compute.
    pub fn roots(&self) -> impl Iterator<Item = Value> + '_ {
        let accesses = self.accesses.iter().flat_map(|access| [access.address, access.mask, access.value]);
        accesses
            .chain(self.reductions.iter().flat_map(|reduction| reduction.terms.iter().copied()))
            .chain(self.tests.iter().flat_map(|tests| tests.conditions.iter().copied()))
            .chain(self.delayed.iter().map(|delayed| delayed.next))
            .chain(
                self.nest
                    .iter()
                    .flat_map(|nest| &nest.inner_phis)
                    .flat_map(|inner_phi| [inner_phi.start, inner_phi.next]),
            )
    }
}
