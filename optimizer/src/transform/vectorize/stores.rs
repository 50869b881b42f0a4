//! Simplifies the stores of one trip.

use alloc::{vec, vec::Vec};

use lathe_facts::Memory;
use lathe_isa::{Condition, Operation, Value};

use super::kernel::{Access, Kernel};
use crate::analysis::{
    Analyses,
    graph::{Graph, Node},
    idioms::extremum,
};

impl Access {
    /// Whether the two touch no byte in common on any one trip.
    pub fn misses(&self, graph: &Graph, other: &Self) -> bool {
        self.memory.origin().is_apart_from(other.memory.origin())
            || are_exclusive(graph, self.mask, other.mask)
            || are_disjoint(graph, (self.address, self.bytes), (other.address, other.bytes))
    }
}

/// Whether two runs of bytes are at a known distance, and do not meet.
pub fn are_disjoint(graph: &Graph, (a, a_bytes): (Value, u8), (b, b_bytes): (Value, u8)) -> bool {
    graph.distance(b, a).is_some_and(|distance| !(1 - i64::from(b_bytes)..a_bytes.into()).contains(&distance))
}

/// The conditions that must all hold for a mask to.
fn conditions(graph: &Graph, mask: Value) -> Vec<Value> {
    match graph[mask] {
        Node::Apply(Operation::And, [a, b, _]) if graph.possible(a) | graph.possible(b) == 1 => {
            [conditions(graph, a), conditions(graph, b)].concat()
        }
        _ => vec![mask],
    }
}

fn are_inverse(graph: &Graph, a: Value, b: Value) -> bool {
    let denies = |a, b| graph.with_constant(a, Operation::Compare(Condition::Eq)) == Some((b, 0));
    match (&graph[a], &graph[b]) {
        _ if denies(a, b) || denies(b, a) => true,
        (Node::Apply(Operation::Compare(one), compared), Node::Apply(Operation::Compare(other), same)) => {
            one.inverse() == *other && compared == same
        }
        (Node::Test(one, flags), Node::Test(other, same)) => one.inverse() == *other && flags == same,
        _ => false,
    }
}

/// Whether two masks never hold on the same trip.
pub fn are_exclusive(graph: &Graph, a: Value, b: Value) -> bool {
    let others = conditions(graph, b);
    conditions(graph, a).into_iter().any(|one| others.iter().any(|&other| are_inverse(graph, one, other)))
}

/// For masks that differ only in one condition and its inverse, that condition of the first, and what they share.
fn fork(graph: &mut Graph, a: Value, b: Value) -> Option<(Value, Value)> {
    let (first, mut second) = (conditions(graph, a), conditions(graph, b));
    let (shared, own): (Vec<Value>, Vec<Value>) = first.into_iter().partition(|it| second.contains(it));
    second.retain(|it| !shared.contains(it));
    let (&[one], &[other]) = (&own[..], &second[..]) else { return None };
    are_inverse(graph, one, other).then_some(())?;
    let shared = shared.into_iter().reduce(|all, condition| graph.apply(Operation::And, &[all, condition]));
    Some((one, shared.unwrap_or_else(|| graph.constant(1))))
}

impl Kernel {
    /// Makes one store of each two that the sides of a branch make to one place.
    pub fn join_stores(&mut self, graph: &mut Graph) {
        while (0..self.accesses.len()).any(|index| self.join_store(graph, index).is_some()) {}
    }

    fn join_store(&mut self, graph: &mut Graph, index: usize) -> Option<()> {
        let store = Some(self.accesses[index]).filter(|access| access.is_store)?;
        for position in index + 1..self.accesses.len() {
            let later = self.accesses[position];
            let is_twin = later.is_store && (later.address, later.bytes) == (store.address, store.bytes);
            if is_twin && let Some((condition, mask)) = fork(graph, store.mask, later.mask) {
                let value = graph.apply(Operation::Select, &[condition, store.value, later.value]);
                let value = extremum(graph, value, store.bytes * 8).unwrap_or(value);
                let memory = if store.memory == later.memory { store.memory } else { Memory::PLAIN };
                let must_be_aligned = store.must_be_aligned && later.must_be_aligned;
                self.accesses[position] = Access { value, mask, memory, must_be_aligned, ..later };
                self.accesses.remove(index);
                return Some(());
            }
            later.misses(graph, &store).then_some(())?;
        }
        None
    }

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
    pub fn order_strided_stores(&mut self, analyses: &mut Analyses) {
        for end in 1..self.accesses.len() {
            for index in (0..end).rev() {
                let (first, second, graph) = (self.accesses[index], self.accesses[index + 1], &analyses.values.graph);
                let rises = graph.distance(second.address, first.address) >= Some(first.bytes.into());
                if !(first.is_store && second.is_store && rises)
                    || self.stream(analyses, first.address).is_none_or(|stream| stream.stride.is_none())
                {
                    break;
                }
                self.accesses.swap(index, index + 1);
            }
        }
    }
}
