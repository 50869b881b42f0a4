//! Stack slots that stand as units, so that analyses take a spill or a reload for a copy.

use alloc::vec::Vec;

use lathe_isa::{Unit, Units};

use super::{At, Function};
use crate::machine::env::Env;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// From the stack pointer on entry to the function.
    pub offset: i64,
    /// Its value is that many bytes, extended with zeros.
    pub bytes: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Slots {
    pub units: Vec<(Unit, Slot)>,
    /// For each block, the stack pointer before each instruction and at the end, from that on entry.
    pub depths: Vec<Vec<i64>>,
}

impl Slots {
    pub fn get(&self, unit: Unit) -> Option<Slot> {
        self.units.iter().find(|known| known.0 == unit).map(|known| known.1)
    }

    pub fn all(&self) -> Units {
        self.units.iter().map(|known| known.0).collect()
    }

    pub fn depth(&self, at: At) -> i64 {
        self.depths.get(at.block.index()).and_then(|depths| depths.get(at.index as usize)).copied().unwrap_or(0)
    }
}

impl Function {
    /// Makes each of `accesses` read or write its units in place of memory.
    pub fn promote_slots(&mut self, env: &Env, slots: Slots, accesses: &[(At, [Option<Unit>; 2])]) {
        for &(at, units) in accesses {
            let (op, touched) =
                (&mut self[at.block].ops[at.index as usize], units.into_iter().flatten().collect::<Units>());
            *(if op.effects.stores { &mut op.effects.writes } else { &mut op.effects.reads }) |= touched;
            (op.slots, op.effects.loads, op.effects.stores) = (units, false, false);
            env.derive_reads(op);
        }
        self.slots = slots;
    }

    /// Makes them accesses again.
    pub fn demote_slots(&mut self, env: &Env) {
        self.slots = Slots::default();
        for op in self.ops_mut().filter(|op| op.slots[0].is_some()) {
            (op.slots, op.effects) = ([None; 2], env.op(op.instruction, op.site.place).effects);
            env.derive_reads(op);
        }
    }
}
