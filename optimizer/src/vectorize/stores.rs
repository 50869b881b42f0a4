//! Simplifies the stores of one trip.

use lathe_isa::Value;

use super::kernel::{Access, Kernel};
use crate::analysis::{Study, graph::Graph};

impl Access {
    /// Whether the two touch no byte in common on any one trip.
    pub fn misses(&self, graph: &Graph, other: &Self) -> bool {
        self.memory.origin().is_apart_from(other.memory.origin())
            || are_disjoint(graph, (self.address, self.bytes), (other.address, other.bytes))
    }
}

/// Whether two runs of bytes are at a known distance, and do not meet.
pub fn are_disjoint(graph: &Graph, (a, a_bytes): (Value, u8), (b, b_bytes): (Value, u8)) -> bool {
    graph.distance(b, a).is_some_and(|distance| !(1 - i64::from(b_bytes)..a_bytes.into()).contains(&distance))
}

impl Kernel {
    /// Drops each store that the same trip overwrites before anything can read it.
    pub fn drop_dead_stores(&mut self, graph: &Graph) {
        for index in (0..self.accesses.len()).rev() {
            let store = self.accesses[index];
            let overwrites = |later: &Access| {
                (later.address, later.bytes) == (store.address, store.bytes)
                    && (later.mask == store.mask || graph.as_constant(later.mask) == Some(1))
            };
            let mut unread = self.accesses[index + 1..].iter().take_while(|it| it.is_store || it.misses(graph, &store));
            if store.is_store && unread.any(|later| later.is_store && overwrites(later)) {
                self.accesses.remove(index);
            }
        }
    }

    /// Puts the higher of two neighbouring stores of a run-time stride first. If a record then runs into the next one,
    /// the later trip's store still comes last.
    pub fn order_strided_stores(&mut self, study: &mut Study) {
        for end in 1..self.accesses.len() {
            for index in (0..end).rev() {
                let (first, second, graph) = (self.accesses[index], self.accesses[index + 1], &study.values.graph);
                let rises = graph.distance(second.address, first.address) >= Some(first.bytes.into());
                if !(first.is_store && second.is_store && rises)
                    || self.stream(study, first.address).is_none_or(|stream| stream.stride.is_none())
                {
                    break;
                }
                self.accesses.swap(index, index + 1);
            }
        }
    }
}
