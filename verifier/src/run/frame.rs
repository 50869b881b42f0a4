//! What is known of the original's frame: where its spill slots are, whether or not a run uses them.
//!
//! The changed build may keep anything in any of them, so a state in which a pointer reaches one shows nothing.

use hashbrown::HashMap;
use lathe_facts::Origin;
use lathe_isa::Units;

use crate::{
    code::Code,
    interpreter::{Bus, Core},
    memory::LINE,
    platform::FRAME,
};

#[derive(Default)]
pub struct SpillSlots {
    /// For each line, a bit for each byte.
    lines: HashMap<u64, u64>,
    pub is_surveyed: bool,
    /// The lowest slot that is stored before the frame is made, as GCC 12 may do in a large one.
    pub earliest: Option<u64>,
}

impl SpillSlots {
    pub fn in_line(&self, address: u64) -> u64 {
        self.lines.get(&(address & !(LINE - 1))).copied().unwrap_or(0)
    }

    pub fn add(&mut self, address: u64, bytes: u8) {
        for at in (address..).take(bytes.into()).take_while(|at| FRAME.contains(at)) {
            *self.lines.entry(at & !(LINE - 1)).or_default() |= 1 << (at % LINE);
        }
    }

    /// Tries each spill and reload whose address is made of `bases`, which `core` has as the function's body does.
    pub fn survey(&mut self, code: &mut Code, function: usize, core: &Core, bases: Units) {
        self.is_surveyed = true;
        for op in &mut code.ops[code.functions[function].clone()] {
            if op.site.memory.origin() == Origin::Spill && (op.address - bases).is_empty() {
                let mut trial = Core::new(code.decoder.target(), core.hardware);
                trial.registers.clone_from(&core.registers);
                let vector_type = || core.registers.signed(crate::platform::VECTOR_TYPE);
                _ = op.routine(code.decoder, vector_type).map(|routine| trial.execute(routine, self));
            }
        }
    }
}

impl Bus for SpillSlots {
    fn load(&mut self, address: u64, bytes: u8) -> u128 {
        self.add(address, bytes);
        0
    }

    fn store(&mut self, address: u64, bytes: u8, _: u128) {
        self.add(address, bytes);
    }
}
