//! The sizes that an instruction may take, and the distances that each of them reaches.
//!
//! Relaxation asks in every pass, and the instruction set is slow to answer, so answers are kept by instruction.

use alloc::vec::Vec;
use core::{cell::RefCell, num::NonZeroU32};

use hashbrown::HashMap;
use lathe_isa::{ExpressionId, Instruction, InstructionSet, Origin, OutOfRange};

use crate::{dialect::origin, program::Program};

/// One form of an instruction.
#[derive(Clone, Copy)]
pub struct Rung {
    size: u8,
    origin: Origin,
    range: OutOfRange,
}

impl Rung {
    /// Nothing, unless the first symbolic operand is a distance.
    pub fn of(set: &dyn InstructionSet, form: Instruction) -> Option<Self> {
        let origin = set.fixups(form).first().map(|fixup| fixup.origin).filter(|&origin| origin != Origin::Absolute)?;
        Some(Self { size: set.size(form), origin, range: set.resolve(form, 0, i64::MAX).err()? })
    }

    #[inline]
    pub fn reaches(&self, address: u32, to: i64) -> bool {
        let (distance, OutOfRange { min, max, step }) = (to.wrapping_sub(origin(self.origin, address)), self.range);
        (min..=max).contains(&distance) && distance & i64::from(step - 1) == 0
    }
}

/// The forms of an instruction whose size layout chooses.
#[derive(Clone, Copy)]
pub struct Ladder {
    /// The instruction as it was parsed, and its wider form.
    pub rungs: [Option<Rung>; 2],
    pub wider: Option<Instruction>,
    pub least_size: u8,
    /// The size if neither reaches a target in the same section.
    pub far_size: u8,
    /// The size if the distance is not known.
    pub unknown_size: u8,
}

impl Ladder {
    /// For an instruction that can be no more than its wider form, if it has one.
    pub fn plain(set: &dyn InstructionSet, instruction: Instruction) -> Self {
        let wider = set.widen(instruction);
        let (least_size, size) = (set.size(instruction), set.size(wider.unwrap_or(instruction)));
        let rungs = [Some(instruction), wider].map(|form| Rung::of(set, form?));
        Self { rungs, wider, least_size, far_size: size, unknown_size: size }
    }

    #[inline]
    pub fn size(&self, address: u32, to: Option<i64>) -> u32 {
        let fitting = |to| self.rungs.iter().flatten().find(|rung| rung.reaches(address, to));
        to.map_or(self.unknown_size, |to| fitting(to).map_or(self.far_size, |rung| rung.size)).into()
    }
}

/// An index into [`Ladders::list`].
pub type LadderId = u32;

#[derive(Default)]
pub struct Ladders {
    pub list: RefCell<Vec<Ladder>>,
    by_instruction: RefCell<HashMap<Instruction, Option<LadderId>>>,
}

impl Program<'_> {
    /// The ladder of an instruction, if layout chooses its size.
    #[inline]
    pub(crate) fn ladder(&self, instruction: Instruction) -> Option<LadderId> {
        let key = instruction.symbolic().map(|_| instruction.with_symbolic(ExpressionId(NonZeroU32::MIN)))?;
        *self.ladders.by_instruction.borrow_mut().entry(key).or_insert_with(|| {
            let mut list = self.ladders.list.borrow_mut();
            list.push(self.dialect.ladder(self.set, key)?);
            Some(list.len() as LadderId - 1)
        })
    }

    /// The wider form of such an instruction, or itself.
    pub(crate) fn widened(&self, instruction: Instruction) -> Instruction {
        let wider = self.ladder(instruction).and_then(|id| self.ladders.list.borrow()[id as usize].wider);
        wider.zip(instruction.symbolic()).map_or(instruction, |(wider, operand)| wider.with_symbolic(operand))
    }
}
