//! Where the allocator keeps values.

use alloc::{format, string::String, vec::Vec};

use lathe_isa::{
    Register, Units,
    arm::unit::{SP, q},
};

use super::{Helium, VECTOR};
use crate::{
    codegen::colouring::{Saves, Storage},
    env::{Env, op},
    function::{Op, frame::SaveArea},
    machine::sequence::Bank,
};

const CALLEE_SAVED: [Register; 4] = [q(4), q(5), q(6), q(7)];

impl Storage for Helium {
    fn registers(&self, _: u8, _: u8) -> Vec<Register> {
        [3, 2, 1, 0, 4, 5, 6, 7].map(q).into()
    }

    fn copy_vector(&self, env: &Env, to: Register, from: Register) -> Option<Op> {
        op!(env, "vmov {}, {}", env.name(to), env.name(from))
    }

    fn slot_bytes(&self, _: &Env, bank: Bank) -> Option<u16> {
        Some(if bank == Bank::General { 4 } else { 16 })
    }

    /// Under tail predication a vector's idle words are neither stored nor loaded, so its slot merges as it would.
    fn transfer(&self, env: &Env, register: Register, slot: u16, is_store: bool, _: Units) -> Option<(Op, u32)> {
        match (register.count, is_store) {
            (1, true) => env.backend.store(env, register.first, SP, slot.into(), 4).zip(Some(1)),
            (1, false) => env.backend.load(env, register.first, SP, slot.into(), 4).zip(Some(1)),
            (_, true) => op!(env, "vstrw.32 {}, [sp, #{slot}]", env.name(register)).zip(Some(VECTOR)),
            (_, false) => op!(env, "vldrw.u32 {}, [sp, #{slot}]", env.name(register)).zip(Some(VECTOR)),
        }
    }

    fn save(&self, env: &Env, general: Units, vectors: u8, slot_bytes: u16, _: Units) -> Option<Saves> {
        let (mut saves, mut save_area) = (Saves::default(), SaveArea::pushing(general));
        let mut add = |push: Option<Op>, pop: Option<Op>, save_area| {
            saves.push.push((push?, save_area));
            saves.pop.insert(0, (pop?, save_area));
            Some(())
        };
        if !general.is_empty() {
            let list = general.iter().map(|unit| format!("{}", env.name(unit))).collect::<Vec<String>>().join(", ");
            add(op!(env, "push {{{list}}}"), op!(env, "pop {{{list}}}"), save_area)?;
        }
        if vectors > 0 {
            let last = 7 + 2 * vectors;
            save_area.below = 16 * u16::from(vectors);
            add(op!(env, "vpush {{d8-d{last}}}"), op!(env, "vpop {{d8-d{last}}}"), save_area)?;
        }
        if slot_bytes > 0 {
            save_area.spills = slot_bytes;
            add(op!(env, "sub sp, sp, #{slot_bytes}"), op!(env, "add sp, sp, #{slot_bytes}"), save_area)?;
        }
        Some(saves)
    }

    fn park(&self, env: &Env, general: Units, spare: Units) -> Option<Saves> {
        let (mut saves, mut keepers) = (Saves::default(), spare.iter());
        for unit in general.iter() {
            let (unit, keeper) = (env.name(unit), env.name(keepers.next()?));
            saves.push.push((op!(env, "vmov {keeper}, {unit}")?, SaveArea::default()));
            saves.pop.push((op!(env, "vmov {unit}, {keeper}")?, SaveArea::default()));
        }
        Some(saves)
    }

    fn savable(&self) -> &'static [Register] {
        &CALLEE_SAVED
    }
}
