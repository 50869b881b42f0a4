//! Where the allocator keeps values. A vector's size is not known, so in place of spilling one a loop takes a smaller
//! grouping.

use alloc::{format, string::String, vec::Vec};

use lathe_isa::{Operation, Register, Unit, Units, riscv::unit::V0};

use super::{Rvv, forms};
use crate::{
    codegen::region::{Saves, Storage},
    machine::{
        backend::Second,
        env::Env,
        op::{Op, SaveArea},
    },
};

const STACK_ALIGNMENT: u16 = 16;

impl Storage for Rvv {
    fn registers(&self, count: u8, align: u8) -> Vec<Register> {
        let firsts = (8..32).chain(1..8).filter(|first| first % align == 0 && first + count <= 32);
        firsts.map(|first| Register { first: Unit(V0.0 + first), count }).collect()
    }

    /// A part is a distance from the group's first register.
    fn spell(&self, env: &Env, register: Register, part: u8) -> String {
        format!("{}", env.name(Unit(register.first.0 + part)))
    }

    fn copy_vector(&self, env: &Env, to: Register, from: Register) -> Option<Op> {
        env.assemble(forms::copy_registers(env.name(to.first), env.name(from.first), to.count))
    }

    fn slot_bytes(&self, env: &Env, is_vector: bool) -> Option<u16> {
        (!is_vector).then_some((env.word_bits / 8).into())
    }

    fn transfer(&self, env: &Env, register: Register, slot: u16, is_store: bool, _: Units) -> Option<Op> {
        let (pointer, bytes) = (env.convention.stack_pointer, env.word_bits / 8);
        match is_store {
            true => env.backend.store(env, register.first, pointer, slot.into(), bytes),
            false => env.backend.load(env, register.first, pointer, slot.into(), bytes),
        }
    }

    fn save(&self, env: &Env, general: Units, _: u8, slot_bytes: u16, spare: Units) -> Option<Saves> {
        let (word, pointer, mut saves) = (u16::from(env.word_bits / 8), env.convention.stack_pointer, Saves::default());
        let total = (word * general.len() as u16 + slot_bytes).next_multiple_of(STACK_ALIGNMENT);
        if total == 0 {
            return Some(saves);
        }
        let step = |by: i64| env.backend.compute(env, Operation::Add, pointer, pointer, Second::Constant(by));
        let mut save_area = SaveArea { spills: total, ..SaveArea::default() };
        saves.push.push((step(-i64::from(total))?, save_area));
        let mut loads = Vec::new();
        // The highest register is at the highest address.
        for unit in general.iter().collect::<Vec<_>>().into_iter().rev() {
            (save_area.pushed, save_area.spills) = (save_area.pushed | 1 << unit.0, save_area.spills - word);
            saves.push.push((self.transfer(env, unit.into(), save_area.spills, true, spare)?, save_area));
            loads.push(self.transfer(env, unit.into(), save_area.spills, false, spare)?);
        }
        saves.pop = loads.into_iter().chain([step(total.into())?]).map(|op| (op, save_area)).collect();
        Some(saves)
    }
}
