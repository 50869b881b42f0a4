//! What one trip of a loop computes, as a function of the trip's number.
//!
//! Values are nodes of the function's graph over three new kinds of leaf: the trip's number, a load, and the value
//! that a register carried over from the trip before.

use alloc::vec::Vec;

use hashbrown::HashMap;
use lathe_facts::Memory;
use lathe_isa::{Condition, Operation, Value};

use super::{
    leaf::{Leaf, as_load},
    nest::Nest,
    plan::Stream,
    reduction::Reduction,
};
use crate::analysis::{
    Study,
    facts::Facts,
    graph::{Graph, NO_INPUT, Node},
    interval::Interval,
    loops::LoopId,
};
use crate::function::At;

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
    pub checks: Vec<Check>,
    /// The operations that may raise a float exception, other than a total's, and the instructions that do them.
    pub float_work: Vec<(At, Value)>,
    /// How many trips of the kernel one trip of the scalar loop makes.
    pub unrolled: i64,
    /// Its trips run in the opposite order, and its checks show that none depends on another.
    pub is_mirrored: bool,
    pub nest: Option<Nest>,
}

impl Kernel {
    /// An empty kernel for a loop that makes at most `trips`.
    pub fn new(study: &mut Study, id: LoopId, mut facts: Facts, trips: Value) -> Self {
        let most = match facts.range(&study.values.graph, trips).bounds(false) {
            (0, _) => 1 << study.env.word_bits,
            (_, most) => most,
        };
        let index = Leaf::Index.value(study, id, [trips, NO_INPUT], (128 - (most - 1).leading_zeros()).max(1) as u8);
        facts.ranges.push((index, Interval::new(0, most - 1, study.env.word_bits)));
        let (accesses, reductions, delayed, hoisted, checks) = Default::default();
        Self {
            id,
            index,
            facts,
            accesses,
            reductions,
            delayed,
            hoisted,
            checks,
            float_work: Vec::new(),
            unrolled: 1,
            is_mirrored: false,
            nest: None,
        }
    }

    /// A number for the trips of a kernel that makes several for each of this one's.
    pub fn finer_index(&self, study: &mut Study) -> Value {
        Leaf::Index.value(study, self.id, [self.index, NO_INPUT], u8::MAX)
    }

    pub fn load(&self, study: &mut Study, address: Value, mask: Value, bytes: u8) -> Value {
        Leaf::Load(bytes).value(study, self.id, [address, mask], bytes * 8)
    }

    /// The start and step of a value that rises evenly with the trip's number.
    pub fn affine(&self, study: &mut Study, value: Value) -> Option<(Value, i64)> {
        let step = study
            .values
            .graph
            .linear(value)
            .terms
            .iter()
            .find(|&&(term, _)| term == self.index)
            .map_or(0, |&(_, step)| step);
        let moving = study.values.graph.scale(self.index, step);
        let start = study.values.graph.subtract(value, moving);
        study.is_invariant(self.id, start).then_some((start, step))
    }

    /// The stream of an address that rises evenly with the trip's number, and with an inner trip's.
    pub fn stream(&self, study: &mut Study, address: Value) -> Option<Stream> {
        let (first, inner) = self.on_first_inner_trip(study, address)?;
        match self.affine(study, first) {
            Some((start, step)) => {
                (step.unsigned_abs() <= MAX_STEP).then_some(Stream { start, step, stride: None, inner })
            }
            None if inner.is_some() => None,
            None => {
                self.stride(study, first).map(|(start, stride)| Stream { start, step: 0, stride: Some(stride), inner })
            }
        }
    }

    /// The start and step of an address that rises evenly by an amount that is known only at run time.
    fn stride(&self, study: &mut Study, address: Value) -> Option<(Value, Value)> {
        let [first, second] =
            self.evenly_spaced(study, address, self.index, &|study, term| study.is_invariant(self.id, term))?;
        let step = study.values.graph.subtract(second, first);
        study.values.graph.as_constant(step).is_none().then_some((first, step))
    }

    /// A sum's values when `index` is zero and one, if it is a multiple of that by an invariant, and of `is_other` terms.
    pub fn evenly_spaced(
        &self,
        study: &mut Study,
        sum: Value,
        index: Value,
        is_other: &dyn Fn(&mut Study, Value) -> bool,
    ) -> Option<[Value; 2]> {
        let is_even = |study: &mut Study, term| match study.values.graph[term] {
            Node::Apply(Operation::Multiply, [a, b, _]) if (a == index) != (b == index) => {
                study.is_invariant(self.id, if a == index { b } else { a })
            }
            _ => term == index || is_other(study, term),
        };
        study.values.graph.linear(sum).terms.iter().all(|&(term, _)| is_even(study, term)).then(|| {
            [0, 1].map(|trip| {
                let trip = study.values.graph.constant(trip);
                self.substitute(study, sum, &[(index, trip)])
            })
        })
    }

    /// Rebuilds a value from the bottom up. `change` may replace a node before its inputs are looked at.
    pub fn transform(
        &self,
        study: &mut Study,
        value: Value,
        done: &mut HashMap<Value, Value>,
        change: &mut dyn FnMut(&mut Study, Value) -> Option<Value>,
    ) -> Value {
        if let Some(&known) = done.get(&value) {
            return known;
        }
        let result = match (change(study, value), as_load(&study.values.graph, value)) {
            (Some(changed), _) => changed,
            _ if study.is_invariant(self.id, value) => value,
            (_, Some((address, mask, bytes))) => {
                let [address, mask] = [address, mask].map(|input| self.transform(study, input, done, change));
                self.load(study, address, mask, bytes)
            }
            _ => {
                let node = study.values.graph[value].clone();
                let is_leaf = matches!(node, Node::Token(..));
                let inputs: Vec<Value> = node
                    .inputs()
                    .filter(|_| !is_leaf)
                    .map(|input| self.transform(study, input, done, change))
                    .collect();
                if is_leaf { value } else { study.values.graph.with_inputs(value, &inputs) }
            }
        };
        done.insert(value, result);
        result
    }

    /// A value with some of its nodes replaced.
    pub fn substitute(&self, study: &mut Study, value: Value, pairs: &[(Value, Value)]) -> Value {
        self.transform(study, value, &mut pairs.iter().copied().collect(), &mut |_, _| None)
    }

    /// Whether any node of a value that varies in the loop is one that `wanted` accepts.
    pub fn any(&self, study: &mut Study, value: Value, wanted: &dyn Fn(&Graph, Value) -> bool) -> bool {
        let mut found = false;
        self.transform(study, value, &mut HashMap::new(), &mut |study, node| {
            found |= wanted(&study.values.graph, node);
            None
        });
        found
    }

    /// Whether an access stores to one address on every trip. Vector code leaves it to the last trip, which is scalar.
    pub fn is_deferred(&self, study: &Study, access: &Access) -> bool {
        access.is_store && study.is_invariant(self.id, access.address)
    }

    pub fn defers_stores(&self, study: &Study) -> bool {
        self.accesses.iter().any(|access| self.is_deferred(study, access))
    }

    /// Every value that the vector loop must compute.
    pub fn roots(&self) -> impl Iterator<Item = Value> + '_ {
        let accesses = self.accesses.iter().flat_map(|access| [access.address, access.mask, access.value]);
        accesses
            .chain(self.reductions.iter().flat_map(|reduction| reduction.terms.iter().copied()))
            .chain(self.delayed.iter().map(|delayed| delayed.next))
            .chain(self.nest.iter().flat_map(|nest| &nest.threads).flat_map(|thread| [thread.start, thread.next]))
    }
}
