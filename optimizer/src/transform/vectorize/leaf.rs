//! The values that a kernel takes as given, as tokens of the graph.

use lathe_isa::{Unit, Value};

use crate::analysis::{
    Analyses,
    graph::{Graph, Node},
    loops::LoopId,
};

/// What a token of the vectorizer stands for.
#[derive(Clone, Copy)]
pub enum Leaf {
    /// A trip's number.
    Index,
    /// A load of so many bytes.
    Load(u8),
    /// What an inner phi holds after an inner loop.
    Outcome,
    /// Anything else that an inner loop leaves in a register.
    Leftover(Unit),
    /// What a reduction leaves in its register.
    Total(Unit),
    /// The number of one trip, of which nothing is known.
    SomeTrip,
    /// The address at which a search's vector loop ends.
    Reached,
    /// A vector of a pack that no scalar operation gives.
    Arranged,
}

impl Leaf {
    /// Each loop has leaves of its own, even where two loops make the same trips or the same loads.
    pub fn node(self, id: LoopId, inputs: [Value; 2]) -> Node {
        let (kind, detail) = match self {
            Self::Index => (0, 0),
            Self::Load(bytes) => (1, bytes),
            Self::Outcome => (2, 0),
            Self::Leftover(unit) => (3, unit.0),
            Self::Total(unit) => (4, unit.0),
            Self::SomeTrip => (5, 0),
            Self::Reached => (6, 0),
            Self::Arranged => (7, 0),
        };
        Node::Token(id.number() << 11 | kind << 8 | u32::from(detail), inputs)
    }

    pub fn of(tag: u32) -> Self {
        let detail = tag as u8;
        match tag >> 8 & 7 {
            0 => Self::Index,
            1 => Self::Load(detail),
            2 => Self::Outcome,
            3 => Self::Leftover(Unit(detail)),
            4 => Self::Total(Unit(detail)),
            5 => Self::SomeTrip,
            6 => Self::Reached,
            _ => Self::Arranged,
        }
    }

    /// A value that varies in loop `id`, and has at most `bits` significant bits.
    pub fn value(self, analyses: &mut Analyses, id: LoopId, inputs: [Value; 2], bits: u8) -> Value {
        let home = analyses.home_in(id);
        analyses.values.graph.leaf(self.node(id, inputs), home, bits)
    }
}

/// The address, mask and size of a load's leaf.
pub fn as_load(graph: &Graph, value: Value) -> Option<(Value, Value, u8)> {
    match graph[value] {
        Node::Token(tag, [address, mask]) if let Leaf::Load(bytes) = Leaf::of(tag) => Some((address, mask, bytes)),
        _ => None,
    }
}
