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
pub mod survey;
pub mod unwind;

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use hashbrown::HashMap;
use lathe_assembler::{Statement, SymbolId};
use lathe_isa::{ExpressionId, Flow, Role, Units};

use crate::{
    machine::op::{Notes, Op},
    report::profile::Heat,
};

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

    /// Only its blocks and their edges.
    pub fn outline(&self) -> Self {
        let edges = |block: &Block| Block { ops: Vec::new(), fan: block.fan.clone(), ..*block };
        Self { blocks: self.blocks.iter().map(edges).collect(), ..Self::default() }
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
