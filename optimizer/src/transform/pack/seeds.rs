//! Finds the work that a pack could start from: stores to neighbouring addresses, and sums of like terms.

use alloc::{vec, vec::Vec};

use lathe_facts::Origin;
use lathe_isa::{Operation, Unit, Value};

use super::{
    likeness::Likeness,
    stretch::{Stretch, TouchId, anchored},
};
use crate::analysis::{
    Analyses,
    facts::extension,
    graph::{Graph, Node},
};

/// The bytes that every unit can move at once.
pub const VECTOR_BYTES: usize = 16;
/// The numbers of lanes that are tried.
pub const LANES: [usize; 4] = [16, 8, 4, 2];
/// The numbers of elements in a record whose fields are computed in different ways.
pub const FIELDS: [usize; 5] = [1, 2, 3, 4, 8];
/// The most vectors that one run of stores is cut into, and the most terms of a sum.
const MAX_VECTORS: usize = 16;
const MAX_TERMS: usize = 128;

#[derive(Clone)]
pub enum Source {
    /// A value for each lane.
    Lanes(Vec<Value>),
    /// The bytes from an address on, which these loads read.
    Copy(Value, Vec<TouchId>),
}

/// Evenly spaced stores that one vector store can make.
#[derive(Clone)]
pub struct Group {
    pub stores: Vec<TouchId>,
    pub address: Value,
    pub step: i64,
    pub bytes: u8,
    pub source: Source,
}

/// The groups that together fill a run of bytes, one for each field.
pub type Record = Vec<Group>;

/// A sum that an instruction leaves in a register.
#[derive(Clone)]
pub struct Sum {
    pub index: usize,
    pub unit: Unit,
    /// The register holds the extension of so many bits, which is signed if the flag is set.
    pub width: (u8, bool),
    /// Vectors of terms, and what is left over.
    pub terms: Vec<Vec<Value>>,
    pub rest: Value,
}

#[derive(Clone)]
pub struct Seed {
    pub lanes: usize,
    pub records: Vec<Record>,
    pub sum: Option<Sum>,
}

impl Seed {
    pub fn of_stores(lanes: usize, records: Vec<Record>) -> Self {
        Self { lanes, records, sum: None }
    }

    pub fn stores(&self) -> impl Iterator<Item = TouchId> + '_ {
        self.records.iter().flatten().flat_map(|group| group.stores.iter().copied())
    }

    /// The instructions whose work it takes over.
    pub fn roots(&self, stretch: &Stretch) -> Vec<usize> {
        self.stores().map(|id| stretch.touches[id].index).chain(self.sum.as_ref().map(|sum| sum.index)).collect()
    }
}

/// What a store does, if that is the same to each of its bytes.
#[derive(Clone, Copy, PartialEq)]
enum Bytewise {
    Fill(i8),
    /// It copies from this far away.
    Copy(Value),
}

/// The starts of pieces of `size` that cover `length`. The last may overlap the one before.
fn starts(length: usize, size: usize) -> impl Iterator<Item = usize> {
    (0..if length < size { 0 } else { length }).step_by(size).map(move |start| start.min(length - size))
}

impl Stretch<'_> {
    /// The runs of stores that leave no gap, each by rising address.
    pub fn runs(&self, graph: &mut Graph) -> Vec<Vec<TouchId>> {
        let stores = self.touches.iter().enumerate();
        let stores = stores.filter(|(_, it)| it.is_store && !it.is_guarded && it.memory.origin() != Origin::Spill);
        let mut placed: Vec<_> = stores.map(|(id, store)| (anchored(graph, store.address), id)).collect();
        placed.sort_unstable();
        let adjoins = |&((base, offset), id): &((Value, i64), TouchId), next: &((Value, i64), TouchId)| {
            next.0 == (base, offset.wrapping_add(self.touches[id].bytes.into()))
        };
        placed.chunk_by(adjoins).filter(|run| run.len() > 1).map(|run| run.iter().map(|it| it.1).collect()).collect()
    }

    /// The load whose bytes a store writes.
    fn copied(&self, graph: &mut Graph, store: TouchId) -> Option<TouchId> {
        let store = self.touches[store];
        let load = *self.loads.get(&graph.narrowed(store.value, store.bytes * 8))?;
        (self.touches[load].bytes == store.bytes).then_some(load)
    }

    fn bytewise(&self, graph: &mut Graph, id: TouchId) -> Option<Bytewise> {
        let store = self.touches[id];
        if let Some(constant) = graph.as_constant(store.value) {
            let bytes = constant.to_le_bytes();
            let is_even = bytes.get(..store.bytes.into())?.iter().all(|&byte| byte == bytes[0]);
            return is_even.then_some(Bytewise::Fill(bytes[0] as i8));
        }
        let load = self.touches[self.copied(graph, id)?];
        Some(Bytewise::Copy(graph.subtract(load.address, store.address)))
    }

    /// The parts of a run that fill or copy. Their stores may have any sizes, and need no alignment.
    pub fn fills_and_copies(&self, graph: &mut Graph, run: &[TouchId]) -> Vec<Seed> {
        let kinds: Vec<_> = run.iter().map(|&id| (id, self.bytewise(graph, id))).collect();
        let parts = kinds.chunk_by(|a, b| a.1 == b.1).flat_map(|part| part.chunks(MAX_VECTORS * 4));
        let mut seeds = Vec::new();
        for (part, kind) in parts.filter_map(|part| Some((part, part[0].1?))) {
            let owners: Vec<TouchId> =
                part.iter().flat_map(|&(id, _)| core::iter::repeat_n(id, self.touches[id].bytes.into())).collect();
            let record = |start: usize| {
                let mut stores = owners[start..][..VECTOR_BYTES].to_vec();
                stores.dedup();
                let address = graph.offset(self.touches[owners[0]].address, start as i64);
                let source = match kind {
                    Bytewise::Fill(byte) => Source::Lanes(vec![graph.constant(byte.into()); VECTOR_BYTES]),
                    Bytewise::Copy(distance) => {
                        let loads = stores.iter().filter_map(|&id| self.copied(graph, id)).collect();
                        Source::Copy(graph.add(address, distance), loads)
                    }
                };
                vec![Group { stores, address, step: 1, bytes: 1, source }]
            };
            let records: Vec<Record> = starts(owners.len(), VECTOR_BYTES).map(record).collect();
            seeds.extend((!records.is_empty()).then(|| Seed::of_stores(VECTOR_BYTES, records)));
        }
        seeds
    }
}

/// Adds the terms of `multiple * value` to a list, as far as they matter to the low `bits`.
fn flatten(graph: &Graph, (value, multiple): (Value, i64), bits: u8, room: &mut usize, terms: &mut Vec<(Value, i64)>) {
    *room = room.saturating_sub(1);
    let parts: Vec<(Value, i64)> = match graph[value] {
        _ if *room == 0 => Vec::new(),
        Node::Sum(ref sum) if sum.constant == 0 => sum.terms.to_vec(),
        Node::Apply(Operation::Add, [a, b, _]) => vec![(a, 1), (b, 1)],
        Node::Apply(Operation::Subtract, [a, b, _]) => vec![(a, 1), (b, -1)],
        _ => extension(graph, value).filter(|it| it.1 >= bits).map(|it| (it.0, 1)).into_iter().collect(),
    };
    terms.extend(parts.is_empty().then_some((value, multiple)));
    for (part, factor) in parts {
        flatten(graph, (part, multiple.wrapping_mul(factor)), bits, room, terms);
    }
}

impl Likeness<'_> {
    /// The records of a run of stores in which each field is computed alike in all lanes.
    pub fn records(&mut self, graph: &mut Graph, run: &[TouchId], lanes: usize, fields: usize) -> Vec<Record> {
        let (touches, mut records) = (&self.stretch.touches, Vec::new());
        for part in run.chunk_by(|&a, &b| touches[a].bytes == touches[b].bytes) {
            let bytes = touches[part[0]].bytes;
            let starts = starts(part.len() / fields, lanes).filter(|_| lanes * usize::from(bytes) <= VECTOR_BYTES);
            for start in starts {
                let group = |field: usize| {
                    let stores: Vec<TouchId> = (start..start + lanes).map(|lane| part[lane * fields + field]).collect();
                    let values: Vec<Value> = stores.iter().map(|&id| touches[id].value).collect();
                    let (address, step) = (touches[stores[0]].address, i64::from(bytes) * fields as i64);
                    let is_alike = self.are_alike(graph, &values);
                    is_alike.then_some(Group { stores, address, step, bytes, source: Source::Lanes(values) })
                };
                records.extend((0..fields).map(group).collect::<Option<Record>>());
            }
        }
        records.truncate((MAX_VECTORS / fields).max(1));
        records
    }

    /// The ways to add up in lanes what an instruction gives, the widest first.
    pub fn sums(&mut self, analyses: &mut Analyses, index: usize) -> Vec<Seed> {
        let (stretch, convention) = (self.stretch, &analyses.env.convention);
        let (op, mut seeds) = (&stretch.ops[index], Vec::new());
        let results = op.writes() & stretch.live[index + 1];
        let unit = results.iter().next().filter(|&it| results.len() == 1 && convention.general.contains(it));
        let Some(unit) = unit.filter(|_| op.is_pure()) else {
            return seeds;
        };
        let (value, graph) = (analyses.values.output(stretch.block.at(index), unit), &mut analyses.values.graph);
        let (value, bits, signed) =
            extension(graph, value).filter(|it| it.1 == 32).unwrap_or((value, graph.bits, true));
        let constant = graph.linear(value).constant;
        let (value, mut terms) = (graph.offset(value, constant.wrapping_neg()), Vec::new());
        flatten(graph, (value, 1), bits, &mut (4 * MAX_TERMS), &mut terms);
        if !(4..=MAX_TERMS).contains(&terms.len()) {
            return seeds;
        }
        let mut keyed: Vec<_> = terms.iter().map(|&(term, multiple)| (self.key(graph, term), term, multiple)).collect();
        keyed.sort_unstable();
        for lanes in LANES.into_iter().filter(|lanes| (4..=terms.len()).contains(lanes)) {
            let (mut vectors, mut rest) = (Vec::new(), graph.constant(constant));
            for piece in keyed.chunk_by(|a, b| a.0.shape == b.0.shape).flat_map(|alike| alike.chunks(lanes)) {
                let values: Vec<Value> = piece.iter().map(|&(_, term, multiple)| graph.scale(term, multiple)).collect();
                match piece.len() == lanes && piece[0].0.has_load() {
                    true => vectors.push(values),
                    false => rest = values.into_iter().fold(rest, |rest, term| graph.add(rest, term)),
                }
            }
            let sum = (!vectors.is_empty()).then_some(Sum { index, unit, width: (bits, signed), terms: vectors, rest });
            seeds.extend(sum.map(|sum| Seed { lanes, records: Vec::new(), sum: Some(sum) }));
        }
        seeds
    }
}
