//! Tells which values are computed alike, and puts the operands of each lane in an order that all lanes share.

use hashbrown::HashMap;
use lathe_isa::{Operation, Value};

use super::stretch::{Stretch, anchored};
use crate::analysis::{
    graph::{Graph, Node},
    simplify::commutes,
};

/// How far into an expression likeness is followed.
const DEPTH: u8 = 40;

/// Moving every load by some distance changes no value's shape, and leaves values of one shape in their order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// A hash of its operations and of the arrays that it reads. Constants and other scalars are all alike.
    pub shape: u64,
    /// The offset of its first load.
    first: Option<i64>,
    /// The sum of the offsets of its loads and the numbers of its scalars.
    weight: i64,
}

impl Key {
    pub fn has_load(self) -> bool {
        self.first.is_some()
    }

    /// Whether it has the shape of another, and loads from lower addresses on the whole.
    pub fn is_before(self, other: Self) -> bool {
        self.has_load() && self.shape == other.shape && self.weight < other.weight
    }
}

fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1)
}

/// Whether the first two inputs may change places.
pub fn is_symmetric(operation: Operation) -> bool {
    use Operation::{FloatAdd, FloatMultiply, FloatMultiplyAdd};
    commutes(operation) || matches!(operation, FloatAdd(_) | FloatMultiply(_) | FloatMultiplyAdd(_))
}

pub struct Likeness<'l> {
    pub stretch: &'l Stretch<'l>,
    keys: HashMap<Value, Key>,
    /// A number for each operation that has been met.
    operations: HashMap<Operation, u64>,
}

impl<'l> Likeness<'l> {
    pub fn new(stretch: &'l Stretch<'l>) -> Self {
        Self { stretch, keys: HashMap::new(), operations: HashMap::new() }
    }

    pub fn key(&mut self, graph: &mut Graph, value: Value) -> Key {
        self.key_within(graph, value, DEPTH)
    }

    pub fn are_alike(&mut self, graph: &mut Graph, lanes: &[Value]) -> bool {
        let shape = self.key(graph, lanes[0]).shape;
        lanes.iter().all(|&lane| self.key(graph, lane).shape == shape)
    }

    fn key_within(&mut self, graph: &mut Graph, value: Value, depth: u8) -> Key {
        if let Some(&known) = self.keys.get(&value) {
            return known;
        }
        let (node, scalar) = (graph[value].clone(), Key { weight: value.0.into(), ..Key::default() });
        let key = match node {
            Node::Constant(_) => Key::default(),
            _ if depth == 0 || self.stretch.entering.contains(&value) => scalar,
            Node::Load(_, address, bytes) if self.stretch.loads.contains_key(&value) => {
                let (base, offset) = anchored(graph, address);
                // The elements of a table have a base each.
                let array = Some(self.key_within(graph, base, depth - 1)).filter(|it| it.has_load());
                let (shape, weight) = array.map_or((base.0.into(), offset), |it| (it.shape, it.weight));
                Key { shape: mix(mix(1, shape), bytes.into()), first: Some(offset), weight }
            }
            Node::Sum(_) | Node::Apply(..) | Node::Test(..) if graph.home(value) == self.stretch.block => {
                let mut inputs: heapless::Vec<Key, 5> =
                    node.inputs().map(|input| self.key_within(graph, input, depth - 1)).collect();
                let (tag, unordered) = match node {
                    // Signs may alternate from lane to lane.
                    Node::Apply(Operation::FloatSubtract(it), _) => (self.number(Operation::FloatAdd(it)), 2),
                    Node::Apply(operation, _) => (self.number(operation), 2 * usize::from(is_symmetric(operation))),
                    Node::Test(..) => (2, 0),
                    _ => (3, inputs.len()),
                };
                inputs[..unordered].sort_unstable();
                match inputs[..] {
                    // A multiple may be one in some lane, and an addend zero.
                    [term] if matches!(node, Node::Sum(_) | Node::Apply(Operation::FloatNegate(_), _)) => term,
                    _ => Key {
                        shape: inputs.iter().fold(tag, |hash, input| mix(hash, input.shape)),
                        first: inputs.iter().find_map(|input| input.first),
                        weight: inputs.iter().fold(0, |sum: i64, input| sum.wrapping_add(input.weight)),
                    },
                }
            }
            _ => scalar,
        };
        self.keys.insert(value, key);
        key
    }

    fn number(&mut self, operation: Operation) -> u64 {
        let next = self.operations.len() as u64 + 4;
        *self.operations.entry(operation).or_insert(next)
    }
}
