//! Where the allocator keeps values. A leaf function may have its own use for the stack below its pointer, so slots are
//! the float registers that are spare.

use alloc::vec::Vec;

use lathe_isa::{
    Register, Unit, Units,
    power::unit::{V0, VS0},
};

use super::Vsx;
use crate::{
    codegen::colouring::{Saves, Storage},
    env::{Env, op},
    function::{Op, frame::SaveArea},
    machine::sequence::Bank,
};

fn keepers(spare: Units) -> Units {
    spare & Units::run(VS0, 32)
}

fn number(unit: Unit) -> u8 {
    unit.0 - VS0.0
}

impl Storage for Vsx {
    fn registers(&self, _: u8, _: u8) -> Vec<Register> {
        (0..32).map(|number| Unit(V0.0 + number).into()).collect()
    }

    fn copy_vector(&self, env: &Env, to: Register, from: Register) -> Option<Op> {
        op!(env, "vor {},{1},{1}", to.first.0 - V0.0, from.first.0 - V0.0)
    }

    fn slot_bytes(&self, _: &Env, _: Bank) -> Option<u16> {
        Some(1)
    }

    fn transfer(&self, env: &Env, register: Register, slot: u16, is_store: bool, spare: Units) -> Option<(Op, u32)> {
        let (unit, keeper) = (register.first, number(keepers(spare).iter().nth(slot.into())?));
        let op = match (env.convention.general.contains(unit), is_store) {
            (true, true) => op!(env, "mtvsrd {keeper},{}", unit.0),
            (true, false) => op!(env, "mfvsrd {},{keeper}", unit.0),
            (false, true) => op!(env, "xxlor {keeper},{0},{0}", number(unit)),
            (false, false) => op!(env, "xxlor {},{keeper},{keeper}", number(unit)),
        };
        op.zip(Some(1))
    }

    fn save(&self, env: &Env, general: Units, _: u8, slots: u16, spare: Units) -> Option<Saves> {
        let mut saves = Saves::default();
        for (unit, slot) in general.iter().zip(slots..) {
            saves.push.push((self.transfer(env, unit.into(), slot, true, spare)?.0, SaveArea::default()));
            saves.pop.push((self.transfer(env, unit.into(), slot, false, spare)?.0, SaveArea::default()));
        }
        Some(saves)
    }

    /// Only a register that no unwinder restores can be moved without a word to it.
    fn can_save(&self, env: &Env, unit: Unit) -> bool {
        !env.convention.preserved.contains(unit)
    }
}
