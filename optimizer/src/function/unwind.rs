//! Keeps Arm's unwind tables true, and finds the functions in which nothing may be pushed.
//!
//! An entry of those tables gives one frame for all its addresses. So the code around which registers are pushed gets
//! an entry of its own, which repeats the function's and adds the push.

use alloc::vec::Vec;

use lathe_assembler::{Kind, Statement, Unwind};
use lathe_isa::Role;

use super::Function;
use crate::machine::{
    env::Env,
    op::{Op, SaveArea},
};

/// The first double register that a callee saves.
const FIRST_SAVED_DOUBLE: u8 = 8;

/// What a function's entry says.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The directives that describe the frame, if an unwinder may use them.
    pub frame: Option<Vec<Unwind>>,
}

impl Table {
    /// Whether an unwinder may look for the return address in the link register.
    pub fn needs_link(&self, env: &Env) -> bool {
        let saves_link = |step: &Unwind| matches!(step, Unwind::Save(mask) if mask >> env.convention.link.0 & 1 != 0);
        self.frame.as_ref().is_some_and(|frame| !frame.iter().any(saves_link))
    }

    /// The directives that follow the `.fnstart` of an entry.
    pub fn describe(&self, save_area: SaveArea) -> impl Iterator<Item = Unwind> + '_ {
        let general = (save_area.pushed != 0).then_some(Unwind::Save(save_area.pushed as u16));
        let doubles =
            (save_area.below != 0).then_some(Unwind::SaveDoubles(FIRST_SAVED_DOUBLE, (save_area.below / 8) as u8));
        let slots = (save_area.spills != 0).then_some(Unwind::Pad(save_area.spills.into()));
        self.frame.iter().flatten().copied().chain(general).chain(doubles).chain(slots)
    }
}

/// Why nothing is pushed in a function that could store below its frame.
pub const EXPOSES_STACK: &str = "may use the stack pointer as a value";

impl Function {
    /// `end` is the number of the first statement after the function.
    pub(super) fn survey_frame(&mut self, env: &Env, end: usize) {
        let directive = |it: &Statement| if let Kind::Unwind(it) = it.kind { Some(it) } else { None };
        let mut directives: Vec<Unwind> = self.notes.iter().filter_map(directive).collect();
        // Clang ends the entry after the function's size.
        let program = env.program.borrow();
        let mut later = program.statements()[end..].iter().take_while(|it| !matches!(it.kind, Kind::Instruction(_)));
        while directives.last().is_some_and(|&last| last != Unwind::End)
            && let Some(more) = later.find_map(directive)
        {
            directives.push(more);
        }
        if !directives.is_empty() && !directives.contains(&Unwind::Never) {
            let is_step = |it: &Unwind| matches!(it, Unwind::Save(_) | Unwind::SaveDoubles(..) | Unwind::Pad(_));
            if !matches!(&directives[..], [Unwind::Start, steps @ .., Unwind::End] if steps.iter().all(is_step)) {
                self.fixed_frame = Some("has an unwind table that could not say so");
            }
            self.unwind_table.frame = Some(directives.into_iter().filter(is_step).collect());
        }
        // A special register may be another name for the stack pointer.
        let reads_special =
            |op: &Op| op.effects.pinned && !op.accesses_memory() && op.writes().meets(env.convention.general);
        if self.exposes_stack_pointer(env) || self.ops().any(|op| reads_special(op) && !op.is_call()) {
            self.fixed_frame.get_or_insert(EXPOSES_STACK);
        }
    }

    /// Whether the function forms a pointer into its frame, so that not only accesses through SP reach it.
    pub fn exposes_stack_pointer(&self, env: &Env) -> bool {
        let pointer = env.convention.stack_pointer;
        let is_plain = |op: &Op| {
            op.effects.flow != lathe_isa::Flow::Next
                || op.writes() == pointer.into()
                || (op.accesses_memory() && env.registers(op).filter(|(it, _)| it.first == pointer).count() <= 1)
        };
        let stores_it = |op: &Op| {
            op.effects.stores
                && op.role() != Role::Push
                && env.registers(op).next().is_some_and(|(register, _)| register.first == pointer)
                && !op.writes().contains(pointer)
        };
        self.ops().filter(|op| op.effects.reads.contains(pointer)).any(|op| !is_plain(op) || stores_it(op))
    }
}
