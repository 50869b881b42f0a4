//! What is known of the frame: which registers hold fixed places in it, and where its spill slots are.

use hashbrown::HashMap;
use lathe_facts::Origin;
use lathe_isa::{Convention, Flow, Role, Units};

use crate::{
    code::{Code, Op},
    interpreter::{Bus, Core},
    memory::LINE,
    platform::FRAME,
};

/// Tells the slots of the frame from its arrays, by how their addresses are made.
pub struct Anchors {
    /// The registers that are a constant distance from the stack pointer.
    pub anchored: Units,
    /// Those that the current block has given constants, as the offsets of a large frame are.
    constant: Units,
    /// The stack pointer has moved by a variable amount, so what is computed from it points to an array.
    has_allocated: bool,
    /// How many of the next instructions are conditional.
    guarded: u8,
}

impl Anchors {
    pub fn new(convention: &Convention) -> Self {
        Self { anchored: convention.stack_pointer.into(), constant: Units::NONE, has_allocated: false, guarded: 0 }
    }

    /// Whether the sum of these registers is a fixed place in the frame.
    pub fn is_fixed(&self, units: Units) -> bool {
        units.meets(self.anchored) && (units - self.anchored - self.constant).is_empty()
    }

    /// Gives whether the instruction moves the stack pointer by a variable amount.
    #[inline]
    pub fn follow(&mut self, op: &Op, convention: &Convention) -> bool {
        let (reads, writes, pointer) = (op.effects.reads, op.effects.writes, convention.stack_pointer);
        let accesses = op.effects.loads || op.effects.stores;
        let terms = if accesses { op.address } else { reads & convention.general };
        let allocates = (reads & writes).contains(pointer) && !(terms - self.constant - pointer).is_empty();
        // A pointer that steps is walking through an array.
        let is_array = reads.meets(self.anchored & writes) || self.has_allocated && reads.contains(pointer);
        let is_fixed = !accesses && !is_array && self.is_fixed(reads);
        let is_certain = self.guarded == 0 && !op.is_half_an_address();
        let is_constant = !accesses && is_certain && (reads - self.constant).is_empty();
        self.guarded =
            if let Role::OpenBlock { slots } = op.effects.role { slots } else { self.guarded.saturating_sub(1) };
        self.constant = match op.effects.flow {
            Flow::Next if is_constant => self.constant | writes,
            Flow::Next => self.constant - writes,
            _ => Units::NONE,
        };
        self.anchored = if is_fixed { self.anchored | writes } else { self.anchored - writes } | pointer;
        self.has_allocated |= allocates;
        allocates
    }
}

/// The original's, whether or not a run uses them. The changed build may keep anything in any of them, so a state in
/// which a pointer reaches one shows nothing.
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
