//! Follows a value through a slot of the function's frame.

use alloc::{vec, vec::Vec};

use lathe_facts::Origin;
use lathe_isa::{Guard, Role, arm::unit::SP};

use crate::{
    analysis::{Analyses, evaluator::MemoryAccess},
    function::{At, BlockId, Leave},
    machine::op::Op,
};

// What a slot may hold, as a set.
const STORED: u8 = 1;
const OTHER: u8 = 2;

/// Whether the compiler has said that no pointer reaches what an instruction accesses.
pub fn is_spill(op: &Op) -> bool {
    op.memory.origin() == Origin::Spill
}

/// Every load that can see what `store` puts in `slot`, if each sees nothing else. No pointer may reach the slot.
pub fn loads(analyses: &mut Analyses, store: At, slot: MemoryAccess) -> Option<Vec<(At, MemoryAccess)>> {
    let (function, mut found) = (analyses.function, Vec::new());
    let in_spill_slot = is_spill(&function[store]);
    let (mut entering, mut work) = (vec![0; function.blocks.len()], vec![(BlockId::ROOT, OTHER)]);
    while let Some((block, arriving)) = work.pop() {
        let mut holds = entering[block.index()] | arriving;
        if core::mem::replace(&mut entering[block.index()], holds) == holds {
            continue;
        }
        // Where SP differs from trip to trip, one address names several slots.
        if holds & STORED != 0 && block == analyses.values.graph.home(slot.address) {
            return None;
        }
        for (at, op) in function.positions(block) {
            if at == store {
                holds = STORED;
            } else if holds & STORED != 0 && op.is_call() {
                // The slot may be an argument.
                return None;
            } else if holds & STORED != 0 && (op.touches().contains(SP) || is_spill(op)) {
                let is_elsewhere = in_spill_slot
                    && !is_spill(op)
                    && (op.memory.is_ordinary() || op.role() == Role::Pop || !op.accesses_memory());
                holds = match step(analyses, at, slot, holds, &mut found) {
                    None if is_elsewhere && !is_placed(analyses, at, slot) => holds,
                    after => after?,
                };
            }
        }
        if holds & STORED != 0 && function[block].leave != Leave::Never && !in_spill_slot {
            return None;
        }
        work.extend(function[block].successors().map(|next| (next, holds)));
    }
    Some(found)
}

/// Whether it is known how far from the slot some access of an instruction is.
fn is_placed(analyses: &mut Analyses, at: At, slot: MemoryAccess) -> bool {
    let accesses = analyses.values.accesses(at).to_vec();
    accesses.iter().any(|access| analyses.values.graph.distance(access.address, slot.address).is_some())
}

/// What the slot may hold after an instruction that uses SP.
fn step(
    analyses: &mut Analyses,
    at: At,
    slot: MemoryAccess,
    holds: u8,
    found: &mut Vec<(At, MemoryAccess)>,
) -> Option<u8> {
    let (op, accesses, mut after) = (&analyses.function[at], analyses.values.accesses(at).to_vec(), holds);
    if op.accesses_memory() && accesses.is_empty() {
        return None;
    }
    for access in accesses {
        let start = analyses.values.graph.distance(access.address, slot.address)?;
        let (end, size) = (start + i64::from(access.bytes), i64::from(slot.bytes));
        match access.is_store {
            _ if end <= 0 || start >= size => {}
            // A vector store may be masked.
            _ if op.guard() != Guard::Always || op.is_vector() => after |= Some(OTHER).filter(|_| access.is_store)?,
            true if start <= 0 && end >= size => after = OTHER,
            true => after |= OTHER,
            false if start == 0 && end <= size && holds == STORED => found.push((at, access)),
            false => return None,
        }
    }
    if op.writes().contains(SP) {
        let top = analyses.values.output(at, SP);
        let is_freed = analyses.values.graph.distance(top, slot.address)? > 0;
        after = if is_freed { OTHER } else { after };
    }
    Some(after)
}
