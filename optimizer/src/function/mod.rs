//! One function as a control-flow graph of instructions.
//!
//! Blocks hold instructions alone. Everything else in the source is a note that rides before an instruction or at
//! a block's edge, so no pass can see debug information. IT and VPT instructions and local jumps are gone too:
//! each instruction carries its guard, each block its successors, and [`emit`] writes them again.

mod align;
pub mod edit;
pub mod emit;
pub mod frame;
pub mod lift;
pub mod pools;
pub mod reach;
pub mod slots;
pub mod unwind;

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use hashbrown::HashMap;
use lathe_assembler::{Detail, Place, Statement, SymbolId};
use lathe_facts::Memory;
use lathe_isa::{Effects, ExpressionId, Flow, Guard, Instruction, Lanes, Role, Unit, Units};

use self::frame::{RowId, SaveArea};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

impl BlockId {
    /// Stands for the outside: its successors are all the ways into the function.
    pub const ROOT: Self = Self(0);
    /// Stands between indirect branches and the labels in jump tables.
    pub const TABLE: Self = Self(1);
    /// Starts at the function's symbol.
    pub const ENTRY: Self = Self(2);

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn at(self, index: usize) -> At {
        At { block: self, index: index as u32 }
    }
}

/// An instruction's position, or with the block's length as index, the block's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct At {
    pub block: BlockId,
    pub index: u32,
}

/// A run of [`Function::notes`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Notes {
    start: u32,
    end: u32,
}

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
    /// What a callee may read. [`Env::derive_reads`](crate::env::Env::derive_reads) keeps it in `reads`.
    pub passed: Units,
    /// The compiler has said what the callee, or after a return the caller, reads.
    pub is_declared: bool,
    /// The compiler has said that the call does not return.
    pub never_returns: bool,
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

/// How control can leave the function at a block's end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Leave {
    #[default]
    Never,
    Return,
    /// By a jump to a function, named or not.
    TailCall(Option<SymbolId>),
    /// Into code of which nothing is known.
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub ops: Vec<Op>,
    /// Where the last instruction branches to.
    pub taken: Option<BlockId>,
    /// Where control goes otherwise, by falling through or by a jump.
    pub next: Option<BlockId>,
    /// The successors of [`BlockId::ROOT`] and [`BlockId::TABLE`].
    pub fan: Vec<BlockId>,
    pub leave: Leave,
    /// Alignment, labels and data before the instructions.
    pub lead: Notes,
    /// Notes after the last instruction.
    pub tail: Notes,
    /// The source's jump to `next`.
    pub jump: Option<Op>,
    pub label: Option<SymbolId>,
    /// The label is not the source's.
    pub label_is_new: bool,
    /// An edit took its last instruction.
    pub emptied: bool,
    /// The lead holds data, so nothing may fall through it.
    pub has_data: bool,
    /// The compiler could move no access across some place in it.
    pub has_barrier: bool,
    /// What a profile says of the loop that it heads.
    pub heat: Heat,
    /// Its neighbours in the layout.
    pub before: Option<BlockId>,
    pub after: Option<BlockId>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Heat {
    /// The loop took next to no time.
    pub is_cold: bool,
    /// Its mean number of trips.
    pub trips: Option<u32>,
    /// The bytes of code that it would be worth to save all its time, without that of its inner loops.
    pub worth: Option<u32>,
}

impl Block {
    pub fn successors(&self) -> impl Iterator<Item = BlockId> + '_ {
        let taken = self.taken.filter(|&taken| Some(taken) != self.next);
        self.next.into_iter().chain(taken).chain(self.fan.iter().copied())
    }

    /// Whether it ends in a call or trap. If no code follows, that one does not return.
    pub fn ends_in_call(&self) -> bool {
        self.ops.iter().rfind(|op| op.role() != Role::Nop).is_some_and(Op::is_call)
    }

    pub fn only_leads_to(&self, next: BlockId) -> bool {
        (self.next, self.taken, self.leave) == (Some(next), None, Leave::Never) && !self.ends_in_branch()
    }

    /// Whether the last instruction may go elsewhere than to `next`.
    pub fn ends_in_branch(&self) -> bool {
        self.ops.last().is_some_and(|op| op.effects.flow != Flow::Next && !op.is_call())
    }
}

/// What the rest of the program expects of a function.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contract {
    /// What is read after it returns.
    pub on_return: Units,
    /// What is read after it jumps to another function, apart from the jump's own arguments.
    pub on_tail_call: Units,
    /// What may be read at any time, so that it can be neither changed nor borrowed.
    pub reserved: Units,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub blocks: Vec<Block>,
    pub contract: Contract,
    /// All the registers that hold its results, if the compiler has said so at every return.
    pub results: Option<Units>,
    /// Why nothing may be pushed below its frame, if nothing may.
    pub fixed_frame: Option<&'static str>,
    pub unwind_table: unwind::Table,
    pub slots: slots::Slots,
    pub frame_rows: frame::Rows,
    /// How many `it` and `vpst` the source has.
    pub block_openers: usize,
    /// Code in another function refers to a label inside this one.
    pub has_foreign_entry: bool,
    /// Why the function cannot be changed, if it cannot.
    pub barrier: Option<&'static str>,
    /// Where the data at each label of a literal pool starts in the notes.
    pools: HashMap<SymbolId, u32>,
    /// Which block each branch operand of the source leads to.
    targets: HashMap<ExpressionId, BlockId>,
    notes: Vec<Statement>,
}

impl Function {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The blocks in the order of their addresses.
    pub fn layout(&self) -> impl Iterator<Item = BlockId> + '_ {
        core::iter::successors(Some(BlockId::ENTRY), |&block| self[block].after)
    }

    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.blocks.iter().flat_map(|block| &block.ops)
    }

    pub fn ops_mut(&mut self) -> impl Iterator<Item = &mut Op> {
        self.blocks.iter_mut().flat_map(|block| &mut block.ops)
    }

    /// A block's instructions with their positions.
    pub fn positions(&self, block: BlockId) -> impl DoubleEndedIterator<Item = (At, &Op)> + ExactSizeIterator + Clone {
        self[block].ops.iter().enumerate().map(move |(index, op)| (block.at(index), op))
    }

    pub fn end(&self, block: BlockId) -> At {
        block.at(self[block].ops.len())
    }

    /// The position of a block's last instruction.
    pub fn last(&self, block: BlockId) -> At {
        block.at(self[block].ops.len() - 1)
    }

    pub fn notes(&self, notes: Notes) -> &[Statement] {
        &self.notes[notes.start as usize..notes.end as usize]
    }

    /// The statements from the label of a pool that nothing can store to.
    pub fn pool(&self, label: SymbolId) -> Option<&[Statement]> {
        self.pools.get(&label).map(|&start| &self.notes[start as usize..])
    }

    pub fn add_note(&mut self, note: Statement) -> Notes {
        self.notes.push(note);
        Notes { start: self.notes.len() as u32 - 1, end: self.notes.len() as u32 }
    }

    /// One run of notes followed by another.
    pub fn join(&mut self, first: Notes, second: Notes) -> Notes {
        if first.start == first.end {
            return second;
        }
        if second.start == second.end || first.end == second.start {
            return Notes { start: first.start, end: first.end + second.end - second.start };
        }
        let mut start = first.start;
        if first.end as usize != self.notes.len() {
            start = self.notes.len() as u32;
            self.notes.extend_from_within(first.start as usize..first.end as usize);
        }
        self.notes.extend_from_within(second.start as usize..second.end as usize);
        Notes { start, end: self.notes.len() as u32 }
    }
}

impl Index<BlockId> for Function {
    type Output = Block;
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}

impl Index<At> for Function {
    type Output = Op;
    fn index(&self, at: At) -> &Op {
        &self[at.block].ops[at.index as usize]
    }
}
