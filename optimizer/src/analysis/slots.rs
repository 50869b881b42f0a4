//! Finds the spill slots of loops that can stand as values.
//!
//! The compiler's word that an access is a spill says that no pointer reaches its slot. What is left to show is that
//! every access through the stack pointer that meets the slot is such a one, and of the whole slot.

use alloc::{vec, vec::Vec};

use lathe_assembler::SortByRank;
use lathe_facts::Origin;
use lathe_isa::{Guard, Unit, Units, Value};

use super::Analyses;
use crate::{
    function::{
        At, BlockId, Leave,
        slots::{Slot, Slots},
    },
    machine::op::Op,
};

/// An instruction's accesses to the frame.
struct Use {
    at: At,
    slots: Vec<Slot>,
    is_plain_spill: bool,
}

fn is_spill(op: &Op) -> bool {
    op.memory.origin() == Origin::Spill
}

/// An instruction, and the slots that it reads or writes.
type SlotAccess = (At, [Option<Unit>; 2]);

impl Analyses<'_, '_, '_> {
    /// The general registers, and the slots that stand as units.
    pub fn scalars(&self) -> Units {
        self.env.convention.general | self.function.slots.all()
    }

    /// The slots, and their instructions.
    pub fn find_slots(&mut self) -> Option<(Slots, Vec<SlotAccess>)> {
        let (function, loops) = (self.function, self.loops);
        let height = |block: BlockId| loops.innermost(block).map(|id| loops[id].height).filter(|&height| height <= 1);
        function.ids().any(|block| height(block).is_some() && function[block].ops.iter().any(is_spill)).then_some(())?;
        let depths = self.depths()?;
        let uses = self.frame_uses(&depths)?;
        // What a loop writes stops it from being vectorized; what it only reads costs a load before it.
        let mut wanted: Vec<&Use> =
            uses.iter().filter(|it| it.is_plain_spill && height(it.at.block).is_some()).collect();
        wanted.sort_by_rank(|it| 2 * height(it.at.block).unwrap_or(0) + u32::from(!function[it.at].effects.stores));
        let first = self.env.convention.all.iter().last()?.0 + 1;
        let mut spare = Units::ALL.iter().filter(|unit| unit.0 >= first);
        let mut units: Vec<(Unit, Slot)> = Vec::new();
        for &slot in wanted.iter().flat_map(|it| &it.slots) {
            if !units.iter().any(|known| known.1 == slot) {
                units.extend(spare.next().map(|unit| (unit, slot)));
            }
        }
        let unit_of =
            |units: &[(Unit, Slot)], slot: &Slot| units.iter().find(|known| known.1 == *slot).map(|known| known.0);
        let meet =
            |a: &Slot, b: &Slot| a.offset < b.offset + i64::from(b.bytes) && b.offset < a.offset + i64::from(a.bytes);
        loop {
            let before = units.len();
            for found in &uses {
                let is_whole = found.is_plain_spill && found.slots.iter().all(|slot| unit_of(&units, slot).is_some());
                units.retain(|(_, slot)| {
                    found.slots.iter().all(|other| is_whole && other == slot || !meet(slot, other))
                });
            }
            if units.len() == before {
                break;
            }
        }
        let marked = |found: &Use| (found.at, [0, 1].map(|index| unit_of(&units, found.slots.get(index)?)));
        let accesses: Vec<_> = uses.iter().map(marked).filter(|(_, units)| units[0].is_some()).collect();
        (!accesses.is_empty()).then_some((Slots { units, depths }, accesses))
    }

    /// Where the stack pointer stands throughout, if it only ever moves by constants.
    fn depths(&mut self) -> Option<Vec<Vec<i64>>> {
        let (function, pointer) = (self.function, self.env.convention.stack_pointer);
        (function[BlockId::ROOT].fan == [BlockId::ENTRY]).then_some(())?;
        let mut depths = vec![Vec::new(); function.blocks.len()];
        depths[BlockId::ENTRY.index()].push(0);
        for &block in self.cfg.order.iter().filter(|&&block| block != BlockId::ROOT) {
            let mut depth = *depths[block.index()].first()?;
            for (at, op) in function.positions(block) {
                let leaves = at == function.last(block)
                    && function[block].leave != Leave::Never
                    && function[block].ends_in_branch();
                if op.writes().contains(pointer) && !op.is_call() && !leaves {
                    let (before, after) = (self.values.input(at, pointer), self.values.output(at, pointer));
                    depth += self.values.graph.distance(after, before).filter(|_| op.guard() == Guard::Always)?;
                }
                depths[block.index()].push(depth);
            }
            for next in function[block].successors() {
                match depths[next.index()].first() {
                    // A call that never returns may seem to run into code with another frame.
                    Some(&known) if known != depth => return None,
                    Some(_) => {}
                    None => depths[next.index()].push(depth),
                }
            }
        }
        Some(depths)
    }

    /// Every access that is known to be to the frame, unless one may meet a slot in a way that cannot be followed.
    fn frame_uses(&mut self, depths: &[Vec<i64>]) -> Option<Vec<Use>> {
        let (function, convention, mut uses) = (self.function, self.env.convention, Vec::new());
        let accessors = self.cfg.order.iter().flat_map(|&block| function.positions(block));
        for (at, op) in accessors.filter(|(_, op)| op.accesses_memory() && !op.is_call()) {
            let (pointer, depth) =
                (self.values.before(at, convention.stack_pointer), depths[at.block.index()][at.index as usize]);
            let accesses = self.values.accesses(at).to_vec();
            let offset = |analyses: &Self, address: Value| analyses.values.graph.distance(address, pointer);
            let slots: Vec<Slot> = accesses
                .iter()
                .filter_map(|it| Some(Slot { offset: offset(self, it.address)? + depth, bytes: it.bytes }))
                .collect();
            if slots.is_empty() {
                let bases: Vec<Value> = (op.reads & (convention.general | convention.stack_pointer))
                    .iter()
                    .map(|it| self.values.input(at, it))
                    .collect();
                let is_unstated = accesses.is_empty() && !op.writes().contains(convention.stack_pointer);
                (!(is_spill(op) || is_unstated && bases.into_iter().any(|base| offset(self, base).is_some())))
                    .then_some(())?;
                continue;
            }
            let is_plain = slots.len() == accesses.len()
                && slots.len() <= 2
                && accesses.iter().all(|it| it.value.is_some() && it.bytes <= self.env.word_bits / 8)
                && !(op.fixed
                    || op.is_vector()
                    || op.writes().contains(convention.stack_pointer)
                    || op.effects.flow != lathe_isa::Flow::Next);
            uses.push(Use { at, slots, is_plain_spill: is_plain && is_spill(op) });
        }
        Some(uses)
    }
}
