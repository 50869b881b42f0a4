//! What instructions do. Compilers write the same few thousand again and again, so the answers are remembered.

use alloc::vec::Vec;
use core::{cell::RefCell, hash::BuildHasher, num::NonZeroU32};

use foldhash::fast::FixedState;
use lathe_isa::{Effects, ExpressionId, Instruction};

use super::Program;

/// A program has an entry for this many statements, so a small one costs next to nothing.
const STATEMENTS_PER_ENTRY: usize = 32;
const MOST_ENTRIES: usize = 4096;

/// A table of fixed size, in which a new entry takes the place of an old one.
pub type KnownEffects = RefCell<Vec<Option<(Instruction, Effects)>>>;

impl Program<'_> {
    /// What the instruction set says, but sooner.
    #[inline]
    pub fn effects(&self, instruction: Instruction) -> Effects {
        let mut table = self.known_effects.borrow_mut();
        if table.is_empty() {
            table.resize((self.statements.len() / STATEMENTS_PER_ENTRY).next_power_of_two().min(MOST_ENTRIES), None);
        }
        let key =
            instruction.symbolic().map_or(instruction, |_| instruction.with_symbolic(ExpressionId(NonZeroU32::MIN)));
        let index = FixedState::default().hash_one(key) as usize & (table.len() - 1);
        match &mut table[index] {
            Some((known, effects)) if *known == key => *effects,
            entry => entry.insert((key, self.set.effects(key))).1,
        }
    }
}
