//! An instruction, with all that is known of it.

use lathe_assembler::{Detail, Place, SymbolId};
use lathe_facts::Memory;
use lathe_isa::{Effects, Flow, Guard, Instruction, Lanes, Role, Unit, Units};

use super::env::Env;

/// A run of a function's notes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Notes {
    pub start: u32,
    pub end: u32,
}

/// Registers that a rewrite has put aside for the length of a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SaveArea {
    /// General registers pushed below the frame, by number.
    pub pushed: u32,
    /// The bytes of the first callee-saved vector registers, pushed below those.
    pub below: u16,
    /// The bytes of slots below all those.
    pub spills: u16,
    /// The first register's value is in the second.
    pub moved: Option<(Unit, Unit)>,
}

impl SaveArea {
    pub fn pushing(units: Units) -> Self {
        Self { pushed: units.iter().fold(0, |mask, unit| mask | 1 << unit.0), ..Self::default() }
    }

    pub fn bytes(self, env: &Env) -> u32 {
        self.saved_bytes(env) + u32::from(self.spills)
    }

    pub fn saved_bytes(self, env: &Env) -> u32 {
        self.pushed.count_ones() * u32::from(env.word_bits / 8) + u32::from(self.below)
    }
}

/// A row of the table of call frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RowId(pub u32);

/// Where an instruction stands in the source and in the frame. A new instruction takes its neighbour's.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub place: Place,
    pub line: Option<Detail>,
    pub row: RowId,
    /// What a rewrite has put aside here. A new instruction that has a save area keeps it.
    pub save_area: SaveArea,
}

impl Site {
    pub fn at(place: Place) -> Self {
        Self { place, line: None, row: RowId::default(), save_area: SaveArea::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub instruction: Instruction,
    pub effects: Effects,
    /// What the instruction reads with its predication, and for a call what the callee may read.
    pub reads: Units,
    /// What a callee may read. [`Env::derive_reads`](crate::machine::env::Env::derive_reads) keeps it in `reads`.
    pub passed: Units,
    /// The compiler has said what the callee, or after a return the caller, reads.
    pub is_declared: bool,
    /// The compiler has said that the call does not return.
    pub never_returns: bool,
    /// The compiler has said that the callee does what its name stands for.
    pub is_builtin: bool,
    pub memory: Memory,
    /// The units that its accesses are to, while slots stand as units.
    pub slots: [Option<Unit>; 2],
    /// How many times in a hundred the compiler expects a branch to be taken.
    pub taken_percent: Option<u8>,
    /// It is a branch that takes no room and is never taken, unless the linker writes one at this label.
    pub switch: Option<SymbolId>,
    pub site: Site,
    pub notes: Notes,
    /// It may be neither changed, moved nor removed.
    pub fixed: bool,
    pub inline_assembly: bool,
    /// It is in a loop whose only effect is time.
    pub marks_time: bool,
    /// It may run between a `dlstp` and its `letp`.
    pub tail_predicated: bool,
    /// It may raise a float exception, and that matters.
    pub raises: bool,
}

impl Op {
    pub fn new(instruction: Instruction, effects: Effects, place: Place) -> Self {
        Self {
            instruction,
            effects,
            reads: effects.reads,
            passed: Units::NONE,
            is_declared: false,
            never_returns: false,
            is_builtin: false,
            memory: Memory::Unknown,
            slots: [None; 2],
            taken_percent: None,
            switch: None,
            site: Site::at(place),
            notes: Notes::default(),
            fixed: false,
            inline_assembly: false,
            marks_time: false,
            tail_predicated: false,
            raises: false,
        }
    }

    /// The instruction at another's site.
    pub fn at(self, site: Site) -> Self {
        let save_area = if self.site.save_area == SaveArea::default() { site.save_area } else { self.site.save_area };
        Self { site: Site { save_area, ..site }, ..self }
    }

    pub fn with_save_area(self, save_area: SaveArea) -> Self {
        Self { site: Site { save_area, ..self.site }, ..self }
    }

    /// The instruction with another's site and notes.
    pub fn in_place_of(self, other: &Self) -> Self {
        Self { site: other.site, notes: other.notes, ..self }
    }

    pub fn guard(&self) -> Guard {
        self.instruction.guard()
    }

    pub fn role(&self) -> Role {
        self.effects.role
    }

    pub fn writes(&self) -> Units {
        self.effects.writes
    }

    pub fn touches(&self) -> Units {
        self.reads | self.clobbers()
    }

    /// Lets a callee read `units` too.
    pub fn pass(&mut self, units: Units) {
        self.passed |= units;
        self.reads |= units;
    }

    pub fn is_call(&self) -> bool {
        matches!(self.effects.flow, Flow::Call | Flow::Trap)
    }

    /// Whether it returns from a trap, or on Arm computes a branch from the program counter.
    pub fn leaves_trap(&self) -> bool {
        self.effects.flow == Flow::Indirect && self.effects.pinned && !self.effects.loads
    }

    pub fn is_vector(&self) -> bool {
        self.effects.lanes != Lanes::Scalar
    }

    pub fn accesses_memory(&self) -> bool {
        self.effects.loads || self.effects.stores
    }

    /// What may differ afterward. A callee may have a private convention, so nothing is assumed of it.
    pub fn clobbers(&self) -> Units {
        if self.is_call() { Units::ALL } else { self.effects.writes }
    }

    /// Whether writing registers is all that it does. A literal load is such an instruction.
    pub fn is_pure(&self) -> bool {
        let effects = &self.effects;
        let literal = self.instruction.symbolic().is_some() && (effects.reads & Units::run(Unit(0), 32)).is_empty();
        let acts = matches!(
            effects.role,
            Role::Nop | Role::Protection | Role::ClearTail | Role::LoopStart { tail_bits: Some(_) }
        );
        effects.flow == Flow::Next
            && !(self.fixed || effects.pinned || effects.stores || acts || effects.writes.is_empty())
            && (!effects.loads || literal)
    }

    /// What is live before it, given what is live after it.
    pub fn live_before(&self, after: Units) -> Units {
        (after - self.effects.writes) | self.reads
    }
}
