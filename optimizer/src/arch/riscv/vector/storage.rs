//! Where the allocator keeps values. A vector's size is not known, so in place of spilling one a loop takes a smaller
//! grouping.

use alloc::vec::Vec;

use lathe_isa::{Operation, Register, Unit, Units, riscv::unit::V0};

use super::Rvv;
use crate::{
    arch::Second,
    codegen::colouring::{Saves, Storage},
    env::{Env, op},
    function::{Op, frame::SaveArea},
    machine::sequence::Bank,
};

const STACK_ALIGNMENT: u16 = 16;

impl Storage for Rvv {
    fn registers(&self, count: u8, align: u8) -> Vec<Register> {
        let firsts = (8..32).chain(1..8).filter(|first| first % align == 0 && first + count <= 32);
        firsts.map(|first| Register { first: Unit(V0.0 + first), count }).collect()
    }

    fn copy_vector(&self, env: &Env, to: Register, from: Register) -> Option<Op> {
        op!(env, "vmv{}r.v {}, {}", to.count, env.name(to.first), env.name(from.first))
    }

    fn slot_bytes(&self, env: &Env, bank: Bank) -> Option<u16> {
        (bank == Bank::General).then_some((env.word_bits / 8).into())
    }

    fn transfer(&self, env: &Env, register: Register, slot: u16, is_store: bool, _: Units) -> Option<(Op, u32)> {
        let (pointer, bytes) = (env.convention.stack_pointer, env.word_bits / 8);
        match is_store {
            true => env.backend.store(env, register.first, pointer, slot.into(), bytes).zip(Some(1)),
            false => env.backend.load(env, register.first, pointer, slot.into(), bytes).zip(Some(2)),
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
            saves.push.push((self.transfer(env, unit.into(), save_area.spills, true, spare)?.0, save_area));
            loads.push(self.transfer(env, unit.into(), save_area.spills, false, spare)?.0);
        }
        saves.pop = loads.into_iter().chain([step(total.into())?]).map(|op| (op, save_area)).collect();
        Some(saves)
    }
}
