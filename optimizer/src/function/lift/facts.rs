//! Gives instructions and blocks what the compiler has said of them.

use lathe_assembler::{Detail, Place};
use lathe_facts::{Fact, Memory};
use lathe_isa::{Flow, Guard, Units};

use super::Lifter;
use crate::machine::op::Op;

/// Facts that are about one statement, which may be several instructions.
#[derive(Default)]
pub struct Pending {
    /// That statement's place, once it is reached.
    place: Option<Place>,
    memory: Memory,
    reads: Option<Units>,
    never_returns: bool,
    is_builtin: bool,
    taken_percent: Option<u8>,
    /// Inline assembly has started, and has had no instruction or hint.
    pub is_in_empty_assembly: bool,
}

impl Lifter<'_, '_, '_> {
    /// Returns whether the fact stays true where it stands, whatever becomes of the instructions.
    pub(super) fn take_fact(&mut self, detail: Detail) -> bool {
        if self.facts.place.is_some() {
            self.facts = Pending { is_in_empty_assembly: self.facts.is_in_empty_assembly, ..Pending::default() };
        }
        let env = self.env;
        match env.program.borrow().fact(detail) {
            Some(Fact::Access(memory)) if self.facts.memory != Memory::Volatile => self.facts.memory = memory,
            Some(Fact::Reads(units)) => self.facts.reads = Some(units),
            Some(Fact::NoReturn(units)) => (self.facts.reads, self.facts.never_returns) = (Some(units), true),
            Some(Fact::Builtin(units)) => (self.facts.reads, self.facts.is_builtin) = (Some(units), true),
            Some(Fact::Taken(percent)) => self.facts.taken_percent = Some(percent),
            Some(Fact::Access(_)) | None => {}
            Some(Fact::Barrier) => {
                self.mark_barrier();
                return true;
            }
            Some(_) => return true,
        }
        false
    }

    /// Clang's only trace of `asm("" ::: "memory")` is a pair of marks with nothing between them.
    pub(super) fn mark_inline_assembly(&mut self, starts: bool) {
        self.inline_assembly = starts;
        if core::mem::replace(&mut self.facts.is_in_empty_assembly, starts) && !starts {
            self.mark_barrier();
        }
    }

    fn mark_barrier(&mut self) {
        if self.closed {
            self.start_block();
        }
        let block = self.current();
        self.function[block].has_barrier = true;
    }

    pub(super) fn apply_facts(&mut self, op: &mut Op) {
        if *self.facts.place.get_or_insert(op.site.place) != op.site.place {
            self.facts = Pending { place: Some(op.site.place), ..Pending::default() };
        }
        let (facts, convention) = (&mut self.facts, &self.env.convention);
        facts.is_in_empty_assembly = false;
        (op.taken_percent, op.is_declared) = (facts.taken_percent, facts.reads.is_some());
        op.never_returns = facts.never_returns && op.is_call() && op.guard() == Guard::Always;
        op.is_builtin = facts.is_builtin;
        op.memory = match facts.memory {
            _ if !op.accesses_memory() => Memory::Unknown,
            Memory::Unknown if self.env.options.ordinary_memory => Memory::PLAIN,
            known => known,
        };
        match op.effects.flow {
            Flow::Next => {}
            // The list also names what the return itself restores.
            Flow::Return | Flow::MaybeReturn => {
                let results = facts.reads.map(|reads| reads - convention.preserved - convention.link);
                self.function.results = self.function.results.zip(results).map(|(known, more)| known | more);
            }
            _ => op.pass(facts.reads.unwrap_or_default()),
        }
    }
}
