//! Where the allocator keeps values.

use lathe_isa::arm::unit::SP;

use super::*;
use crate::{
    codegen::region::{Saves, Storage},
    machine::{backend::Second, op::SaveArea},
};

const CALLEE_SAVED: [Register; 4] = [q(4), q(5), q(6), q(7)];

impl Storage for Helium {
    fn registers(&self, _: u8, _: u8) -> Vec<Register> {
        [3, 2, 1, 0, 4, 5, 6, 7].map(q).into()
    }

    /// A vector's parts are its four single registers, from one.
    fn spell(&self, env: &Env, register: Register, part: u8) -> String {
        format!("{}", env.name(if part == 0 { register } else { Unit(register.first.0 + part - 1).into() }))
    }

    fn copy_vector(&self, env: &Env, to: Register, from: Register) -> Option<Op> {
        env.assemble(forms::transfer(env.name(to), env.name(from)))
    }

    fn slot_bytes(&self, _: &Env, is_vector: bool) -> Option<u16> {
        Some(if is_vector { 16 } else { 4 })
    }

    fn transfer(&self, env: &Env, register: Register, slot: u16, is_store: bool, _: Units) -> Option<Op> {
        let (name, address) = (env.name(register), forms::at_offset(env.name(SP), slot));
        env.assemble(match (register.count, is_store) {
            (1, true) => forms::store(name, address, 4),
            (1, false) => forms::load(name, address, 4, false),
            _ => memory::transfer_form(name, &address, (4, 32, (!is_store).then_some(false))),
        })
    }

    fn save(&self, env: &Env, general: Units, vectors: u8, slot_bytes: u16, _: Units) -> Option<Saves> {
        let (mut saves, mut save_area) = (Saves::default(), SaveArea::pushing(general));
        let mut add = |[push, pop]: [Option<Op>; 2], save_area| {
            saves.push.push((push?, save_area));
            saves.pop.insert(0, (pop?, save_area));
            Some(())
        };
        if !general.is_empty() {
            let list = general.iter().map(|unit| format!("{}", env.name(unit))).collect::<Vec<String>>().join(", ");
            add([forms::push(&list), forms::pop(&list)].map(|form| env.assemble(form)), save_area)?;
        }
        if vectors > 0 {
            save_area.below = 16 * u16::from(vectors);
            add([forms::push_vectors(vectors), forms::pop_vectors(vectors)].map(|form| env.assemble(form)), save_area)?;
        }
        if slot_bytes > 0 {
            save_area.spills = slot_bytes;
            let step = |operation| env.backend.compute(env, operation, SP, SP, Second::Constant(slot_bytes.into()));
            add([Operation::Subtract, Operation::Add].map(step), save_area)?;
        }
        Some(saves)
    }

    fn park(&self, env: &Env, general: Units, spare: Units) -> Option<Saves> {
        let (mut saves, mut keepers) = (Saves::default(), spare.iter());
        for unit in general.iter() {
            let (unit, keeper) = (env.name(unit), env.name(keepers.next()?));
            saves.push.push((env.assemble(forms::transfer(keeper, unit))?, SaveArea::default()));
            saves.pop.push((env.assemble(forms::transfer(unit, keeper))?, SaveArea::default()));
        }
        Some(saves)
    }

    fn savable(&self) -> &'static [Register] {
        &CALLEE_SAVED
    }
}
