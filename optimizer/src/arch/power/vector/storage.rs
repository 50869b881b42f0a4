//! Where the allocator keeps values. A leaf function may have its own use for the stack below its pointer, so slots are
//! the float registers that are spare.

use alloc::{format, string::String, vec::Vec};

use lathe_isa::{
    Register, Unit, Units,
    power::unit::{V0, VS0},
};

use super::{Vsx, forms};
use crate::{
    codegen::region::{Saves, Storage},
    machine::{
        env::Env,
        op::{Op, SaveArea},
    },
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

    /// The first part is the number among all 64 VSX registers.
    fn spell(&self, _: &Env, register: Register, part: u8) -> String {
        format!("{}", if part == 1 { number(register.first) } else { register.first.0 % 32 })
    }

    fn copy_vector(&self, env: &Env, to: Register, from: Register) -> Option<Op> {
        env.assemble(forms::copy_vector(to.first.0 - V0.0, from.first.0 - V0.0))
    }

    fn slot_bytes(&self, _: &Env, _: bool) -> Option<u16> {
        Some(1)
    }

    fn transfer(&self, env: &Env, register: Register, slot: u16, is_store: bool, spare: Units) -> Option<Op> {
        let (unit, keeper) = (register.first, number(keepers(spare).iter().nth(slot.into())?));
        env.assemble(match (env.convention.general.contains(unit), is_store) {
            (true, true) => forms::to_high_half(keeper, unit.0),
            (true, false) => forms::from_half(unit.0, keeper, false),
            (false, true) => forms::copy_any(keeper, number(unit)),
            (false, false) => forms::copy_any(number(unit), keeper),
        })
    }

    fn save(&self, env: &Env, general: Units, _: u8, slots: u16, spare: Units) -> Option<Saves> {
        let mut saves = Saves::default();
        for (unit, slot) in general.iter().zip(slots..) {
            saves.push.push((self.transfer(env, unit.into(), slot, true, spare)?, SaveArea::default()));
            saves.pop.push((self.transfer(env, unit.into(), slot, false, spare)?, SaveArea::default()));
        }
        Some(saves)
    }

    /// Only a register that no unwinder restores can be moved without a word to it.
    fn can_save(&self, env: &Env, unit: Unit) -> bool {
        !env.convention.preserved.contains(unit)
    }
}
