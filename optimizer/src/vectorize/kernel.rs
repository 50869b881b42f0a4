//! What one trip of a loop computes, as a function of the trip's number.
//!
//! Values are nodes of the function's graph over three new kinds of leaf: the trip's number, a load, and the value
//! that a register carried over from the trip before.

use alloc::vec::Vec;

use hashbrown::HashMap;
use lathe_isa::{Condition, Operation, Unit, Units, Value};

use super::{
    body::{Body, Masked},
    reduction::Reduction,
};
use crate::{
    Reason,
    analysis::{
        Study,
        facts::{Facts, extension},
        graph::{Graph, NO_INPUT, Node},
        idioms::{extremum, recognize},
        interval::Interval,
        loops::LoopId,
    },
};

/// Tokens that name the leaves. A load's is this plus its size.
const INDEX: u32 = 1 << 20;
const LOAD: u32 = INDEX + 1;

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
    pub is_aligned: bool,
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
    /// How many trips of the kernel one trip of the scalar loop makes.
    pub unrolled: i64,
}

/// The address, mask and size of a load's leaf.
pub fn as_load(graph: &Graph, value: Value) -> Option<(Value, Value, u8)> {
    match graph[value] {
        Node::Token(tag, [address, mask]) if tag > LOAD => Some((address, mask, (tag - LOAD) as u8)),
        _ => None,
    }
}

impl Kernel {
    /// An empty kernel for a loop that makes at most `trips`.
    pub fn new(study: &mut Study, id: LoopId, mut facts: Facts, trips: Value) -> Self {
        let most = match facts.range(&study.values.graph, trips).bounds(false) {
            (0, _) => 1 << study.env.word_bits,
            (_, most) => most,
        };
        let index = Self::leaf(
            study,
            id,
            Node::Token(INDEX, [trips, NO_INPUT]),
            (128 - (most - 1).leading_zeros()).max(1) as u8,
        );
        facts.ranges.push((index, Interval::new(0, most - 1, study.env.word_bits)));
        let (accesses, reductions, delayed, hoisted, checks) = Default::default();
        Self { id, index, facts, accesses, reductions, delayed, hoisted, checks, unrolled: 1 }
    }

    fn leaf(study: &mut Study, id: LoopId, node: Node, bits: u8) -> Value {
        let header = study.loops[id].header;
        study.values.graph.leaf(node, (study.cfg.rank(header), header), bits)
    }

    /// A number for the trips of a kernel that makes several for each of this one's.
    pub fn finer_index(&self, study: &mut Study) -> Value {
        Self::leaf(study, self.id, Node::Token(INDEX, [self.index, NO_INPUT]), u8::MAX)
    }

    pub fn load(&self, study: &mut Study, address: Value, mask: Value, bytes: u8) -> Value {
        Self::leaf(study, self.id, Node::Token(LOAD + u32::from(bytes), [address, mask]), bytes * 8)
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

    /// Every value that the vector loop must compute.
    pub fn roots(&self) -> impl Iterator<Item = Value> + '_ {
        let accesses = self.accesses.iter().flat_map(|access| [access.address, access.mask, access.value]);
        accesses
            .chain(self.reductions.iter().flat_map(|reduction| reduction.terms.iter().copied()))
            .chain(self.delayed.iter().map(|delayed| delayed.next))
    }
}

/// Translates the values of a flattened body into a kernel's.
pub struct Translator<'k> {
    pub kernel: &'k mut Kernel,
    pub body: &'k Body,
    /// The number of the last trip.
    pub last: Value,
    /// What each register holds when a trip starts, and every value translated so far.
    pub known: HashMap<Value, Value>,
}

impl Translator<'_> {
    /// Expresses the loop's inductions by the trip's number, and gives the other registers that it carries.
    pub fn find_inductions(&mut self, study: &mut Study, carried: Units) -> Vec<(Unit, Value)> {
        let (id, mut others) = (self.kernel.id, Vec::new());
        for unit in carried.iter() {
            let phi = study.values.before(study.loops[id].header.at(0), unit);
            let wraps = self.body.end.get(unit).and_then(|next| extension(&study.values.graph, next));
            let induction = study.recurrence(id, phi).and_then(|recurrence| {
                let graph = &mut study.values.graph;
                let moved = graph.apply(Operation::Multiply, &[self.kernel.index, recurrence.step]);
                let value = graph.add(recurrence.start, moved);
                if recurrence.bits == graph.bits {
                    return Some(value);
                }
                // Only the low bits of the first value need be those of an extension, if nothing reads the others.
                let (_, bits, signed) = wraps.filter(|&(_, bits, _)| bits == recurrence.bits)?;
                let start = graph.extend(recurrence.start, bits, signed);
                if start != recurrence.start {
                    self.kernel.checks.push((Condition::Eq, start, recurrence.start));
                }
                let extended = graph.extend(value, bits, signed);
                Some(self.kernel.facts.refine(graph, extended))
            });
            match induction {
                Some(value) => _ = self.known.insert(phi, value),
                None => others.push((unit, phi)),
            }
        }
        others
    }

    pub fn translate(&mut self, study: &mut Study, value: Value) -> Value {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let node = study.values.graph[value].clone();
        let result = match node {
            _ if study.is_invariant(self.kernel.id, value) => value,
            Node::Load(..) => self.translate_load(study, value),
            _ => {
                let inputs: Vec<Value> = node.inputs().map(|input| self.translate(study, input)).collect();
                let graph = &mut study.values.graph;
                let rebuilt = graph.with_inputs(value, &inputs);
                let rebuilt = if extension(graph, rebuilt).is_some() {
                    self.kernel.facts.refine(graph, rebuilt)
                } else {
                    rebuilt
                };
                recognize(graph, rebuilt)
            }
        };
        self.known.insert(value, result);
        result
    }

    fn translate_load(&mut self, study: &mut Study, value: Value) -> Value {
        let accesses = &self.body.accesses;
        let Some(position) =
            accesses.iter().position(|masked| !masked.access.is_store && masked.access.value == Some(value))
        else {
            return value;
        };
        let Masked { access, mask, .. } = accesses[position];
        let same_place = |other: &&Masked| (other.access.address, other.access.bytes) == (access.address, access.bytes);
        let always = study.values.graph.constant(1);
        let last_store = accesses[..position].iter().rfind(|other| other.access.is_store);
        if let Some(stored) = last_store
            .filter(same_place)
            .filter(|store| [always, mask].contains(&store.mask))
            .and_then(|store| store.access.value)
        {
            let stored = self.translate(study, stored);
            return study.values.graph.extend(stored, access.bytes * 8, false);
        }
        // What some other access touches on every trip is safe to read on every trip.
        let mask = if accesses.iter().filter(same_place).any(|other| other.mask == always) {
            always
        } else {
            self.translate(study, mask)
        };
        let address = self.address(study, access.address);
        self.kernel.load(study, address, mask, access.bytes)
    }

    /// An address, on the condition that the narrow indices in it do not wrap.
    fn address(&mut self, study: &mut Study, address: Value) -> Value {
        let mut address = self.translate(study, address);
        for (term, multiple) in study.values.graph.linear(address).terms {
            if let Some((inner, bits @ 32.., signed)) = extension(&study.values.graph, term)
                && let Some((start, step @ (..=-1 | 1..))) = self.kernel.affine(study, inner)
            {
                let graph = &mut study.values.graph;
                let start = graph.extend(start, bits, signed);
                let [widened, last] = [self.kernel.index, self.last].map(|trip| {
                    let moved = graph.scale(trip, step);
                    graph.add(start, moved)
                });
                self.kernel.checks.push((Condition::Eq, graph.extend(last, bits, signed), last));
                let change = graph.subtract(widened, term);
                let change = graph.scale(change, multiple);
                address = graph.add(address, change);
            }
        }
        address
    }

    pub fn translate_accesses(&mut self, study: &mut Study) -> Result<(), Reason> {
        for &Masked { at, access, mask } in &self.body.accesses {
            let op = &study.function[at];
            let raw = access.value.ok_or_else(|| Reason::NoLaneForm(study.env.text(op)))?;
            let mut value = self.translate(study, raw);
            let (address, mask) = match as_load(&study.values.graph, value).filter(|_| !access.is_store) {
                _ if access.is_store => {
                    let mask = self.translate(study, mask);
                    if let Node::Apply(Operation::Select, [condition, chosen, _]) = study.values.graph[value]
                        && condition == mask
                    {
                        value = chosen;
                    }
                    value = extremum(&mut study.values.graph, value, access.bytes * 8).unwrap_or(value);
                    (self.address(study, access.address), mask)
                }
                _ if study.is_invariant(self.kernel.id, raw) => {
                    self.kernel.hoisted.push(raw);
                    (access.address, mask)
                }
                Some((address, mask, _)) => (address, mask),
                // The load reads what this trip has just stored.
                None => continue,
            };
            let is_aligned =
                op.touches().meets(study.env.convention.vector) && study.env.backend.floats_must_be_aligned();
            self.kernel.accesses.push(Access {
                address,
                bytes: access.bytes,
                mask,
                value,
                is_store: access.is_store,
                is_aligned,
            });
        }
        Ok(())
    }
}
