//! What ordinary memory is known to hold, so that a load can be given what was stored or loaded before.

use alloc::vec::Vec;

use lathe_facts::Origin;
use lathe_isa::{Guard, Value};

use crate::{
    analysis::{evaluator::MemoryAccess, graph::Graph},
    machine::op::Op,
};

/// The most places that are remembered.
const MAX_KNOWN: usize = 24;

/// A range of bytes, and what is known of where it lies.
#[derive(Clone, Copy)]
pub struct Extent {
    pub address: Value,
    pub bytes: u8,
    pub origin: Origin,
}

impl Extent {
    pub fn of(op: &Op, access: &MemoryAccess) -> Self {
        Self { address: access.address, bytes: access.bytes, origin: op.memory.origin() }
    }

    pub fn may_overlap(&self, other: &Self, graph: &Graph) -> bool {
        match graph.distance(self.address, other.address) {
            Some(distance) => (1 - i64::from(self.bytes)..other.bytes.into()).contains(&distance),
            None => !self.origin.is_apart_from(other.origin),
        }
    }
}

#[derive(Clone, Default)]
pub struct Contents(Vec<(Extent, Value)>);

impl Contents {
    /// Follows an instruction. Gives the value of each of its loads that is known, after the load's own.
    pub fn follow(&mut self, graph: &mut Graph, op: &Op, accesses: &[MemoryAccess]) -> Vec<(Value, Value)> {
        if op.is_call()
            || !op.is_pure()
                && op.accesses_memory()
                && (!op.memory.is_ordinary() || accesses.is_empty() || op.is_vector())
        {
            self.0.clear();
            return Vec::new();
        }
        let mut found = Vec::new();
        for access in accesses {
            let (extent, is_certain) =
                (Extent::of(op, access), op.guard() == Guard::Always && access.bytes * 8 <= graph.bits);
            let known = self.0.iter().rfind(|known| (known.0.address, known.0.bytes) == (extent.address, extent.bytes));
            match (access.is_store, known.map(|known| known.1), access.value) {
                (false, Some(known), Some(own)) => found.push((own, known)),
                (is_store, _, value) => {
                    self.0.retain(|known| !is_store || !known.0.may_overlap(&extent, graph));
                    self.0.extend(
                        value
                            .filter(|_| is_certain)
                            .map(|value| (extent, graph.extend(value, 8 * access.bytes, false))),
                    );
                }
            }
        }
        self.0.drain(..self.0.len().saturating_sub(MAX_KNOWN));
        found
    }
}
