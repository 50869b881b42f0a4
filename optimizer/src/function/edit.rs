//! The one place where a function changes. Passes collect [`Edits`] against an unchanged function.

use alloc::{vec, vec::Vec};

use lathe_assembler::{Kind, SortByRank, Statement};
use lathe_facts::Fact;
use lathe_isa::Role;

use super::{At, Block, BlockId, Function, Leave};
use crate::machine::{
    env::Env,
    op::{Notes, Op, Site},
};

#[derive(Clone, Copy)]
enum Change {
    InsertBefore(Op),
    Replace(Option<Op>),
}

/// Where a new block goes in the layout.
#[derive(Clone, Copy, Debug)]
pub enum Position {
    Before(BlockId),
    After(BlockId),
}

#[derive(Clone)]
enum Restructure {
    Add { ops: Vec<Op>, position: Position, like: Option<At> },
    Return(BlockId),
    Split(At),
    Lines { block: BlockId, from: Vec<BlockId> },
    Successors { block: BlockId, taken: Option<BlockId>, next: Option<BlockId> },
    Redirect { from: BlockId, old: BlockId, new: BlockId },
    Move { block: BlockId, position: Position },
    KeepOrder { block: BlockId, landing: BlockId },
}

/// Changes to one function. Positions are those before any change; block-level changes apply in order.
#[derive(Clone)]
pub struct Edits {
    changes: Vec<(At, Change)>,
    structure: Vec<Restructure>,
    blocks: u32,
}

impl Edits {
    pub fn new(function: &Function) -> Self {
        Self { changes: Vec::new(), structure: Vec::new(), blocks: function.blocks.len() as u32 }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.structure.is_empty()
    }

    /// Replaces or removes an instruction. Its notes stay where they are. The last replacement wins.
    pub fn set(&mut self, at: At, op: Option<Op>) {
        self.changes.push((at, Change::Replace(op)));
    }

    pub fn insert(&mut self, before: At, ops: impl IntoIterator<Item = Op>) {
        self.changes.extend(ops.into_iter().map(|op| (before, Change::InsertBefore(op))));
    }

    /// Adds a block without successors, whose instructions have the source line and frame of `like`.
    pub fn add_block(&mut self, ops: Vec<Op>, position: Position, like: At) -> BlockId {
        self.add(ops, position, Some(like))
    }

    /// Adds a block whose instructions have their sites already.
    pub fn add_sited_block(&mut self, ops: Vec<Op>, position: Position) -> BlockId {
        self.add(ops, position, None)
    }

    fn add(&mut self, ops: Vec<Op>, position: Position, like: Option<At>) -> BlockId {
        self.structure.push(Restructure::Add { ops, position, like });
        self.blocks += 1;
        BlockId(self.blocks - 1)
    }

    /// Moves a block's end to a new block. `from` counts the instructions as they are after their own changes.
    pub fn split(&mut self, from: At) -> BlockId {
        self.structure.push(Restructure::Split(from));
        self.blocks += 1;
        BlockId(self.blocks - 1)
    }

    /// Spreads the source lines of other blocks over a new one that does their work, so that a breakpoint finds it.
    pub fn copy_lines(&mut self, block: BlockId, from: &[BlockId]) {
        self.structure.push(Restructure::Lines { block, from: from.into() });
    }

    /// Says that a new block ends in a return.
    pub fn set_return(&mut self, block: BlockId) {
        self.structure.push(Restructure::Return(block));
    }

    pub fn set_successors(&mut self, block: BlockId, taken: Option<BlockId>, next: Option<BlockId>) {
        self.structure.push(Restructure::Successors { block, taken, next });
    }

    /// Makes the edges from `from` to `old` lead to `new`.
    pub fn redirect(&mut self, from: BlockId, old: BlockId, new: BlockId) {
        self.structure.push(Restructure::Redirect { from, old, new });
    }

    /// Runs `ops` on the way from `from` to `to`.
    pub fn on_edge(&mut self, from: BlockId, to: BlockId, ops: Vec<Op>, position: Position) -> BlockId {
        let block = self.add_block(ops, position, to.at(0));
        self.set_successors(block, None, Some(to));
        self.redirect(from, to, block);
        block
    }

    /// Lays a block's instructions out elsewhere.
    pub fn move_block(&mut self, block: BlockId, position: Position) {
        self.structure.push(Restructure::Move { block, position });
        self.blocks += 1;
    }

    /// Stops output from inverting a block's branch or leading it past `landing`.
    pub fn keep_order(&mut self, block: BlockId, landing: BlockId) {
        self.structure.push(Restructure::KeepOrder { block, landing });
    }

    pub fn apply(mut self, env: &Env, function: &mut Function) {
        let sites: Vec<Option<Site>> = (self.structure.iter())
            .map(|change| if let Restructure::Add { like, .. } = change { function.site_at((*like)?) } else { None })
            .collect();
        self.changes.sort_by_rank(|(at, change)| {
            i64::from(at.block.0) << 32 | i64::from(2 * at.index + u32::from(matches!(change, Change::Replace(_))))
        });
        // What is added at a block's end runs before the next block's changes to the frame.
        let by_block = self.changes.chunk_by(|a, b| a.0.block == b.0.block);
        let ends: Vec<_> = by_block.clone().map(|changes| function.site_at(function.end(changes[0].0.block))).collect();
        by_block.zip(ends).for_each(|(changes, end_site)| function.change_block(changes, end_site));
        for (change, site) in self.structure.into_iter().zip(sites) {
            match change {
                Restructure::Add { mut ops, position, .. } => {
                    ops.iter_mut()
                        .for_each(|op| *op = Op { notes: Notes::default(), ..op.at(site.unwrap_or(op.site)) });
                    function.place(Block { ops, ..Block::default() }, position);
                }
                Restructure::Successors { block, taken, next } => {
                    (function[block].taken, function[block].next) = (taken, next)
                }
                Restructure::Redirect { from, old, new } => {
                    let Block { taken, next, .. } = &mut function[from];
                    [taken, next].into_iter().filter(|edge| **edge == Some(old)).for_each(|edge| *edge = Some(new));
                }
                Restructure::Split(from) => _ = cfg!(feature = "vectorize").then(|| function.split(from)),
                Restructure::Lines { block, from } => function.copy_lines(block, &from),
                Restructure::Return(block) => function[block].leave = Leave::Return,
                Restructure::Move { block, position } => function.move_ops(env, block, position),
                Restructure::KeepOrder { block, landing } => {
                    function[block].ops.last_mut().into_iter().for_each(|branch| branch.fixed = true);
                    function[landing].label = Some(env.program.borrow_mut().new_label());
                    function[landing].label_is_new = true;
                }
            }
        }
        function.mark_tail_predication(env);
    }
}

impl Function {
    /// The site of the first instruction that runs from `at` on.
    pub fn site_at(&self, at: At) -> Option<Site> {
        let onward = core::iter::successors(self[at.block].next, |&block| self[block].next).take(8);
        let first = |block: &Block, index| block.ops.get(index).or(block.jump.as_ref()).map(|op| op.site);
        first(&self[at.block], at.index as usize)
            .or_else(|| onward.filter_map(|block| first(&self[block], 0)).next())
            .or_else(|| self[at.block].ops.last().map(|op| op.site))
    }

    fn change_block(&mut self, changes: &[(At, Change)], end_site: Option<Site>) {
        let block = changes[0].0.block;
        let old = core::mem::take(&mut self[block].ops);
        let mut ops = Vec::with_capacity(old.len() + changes.len());
        let (mut changes, mut carried) = (changes.iter().peekable(), Notes::default());
        for index in 0..=old.len() {
            let mut kept = old.get(index).copied();
            let site = kept.map(|op| op.site).or(end_site);
            carried = self.join(carried, kept.map(|op| op.notes).unwrap_or_default());
            let mut add =
                |op: Op| ops.push(Op { notes: core::mem::take(&mut carried), ..op.at(site.unwrap_or(op.site)) });
            while let Some((_, change)) = changes.next_if(|(at, _)| at.index as usize == index) {
                match *change {
                    Change::InsertBefore(op) => add(op),
                    Change::Replace(op) => kept = op,
                }
            }
            kept.into_iter().for_each(add);
        }
        match self[block].jump {
            Some(jump) => self[block].jump = Some(Op { notes: self.join(carried, jump.notes), ..jump }),
            None => self[block].tail = self.join(carried, self[block].tail),
        }
        self[block].emptied = ops.is_empty();
        ops.shrink_to_fit();
        self[block].ops = ops;
    }

    pub fn place(&mut self, block: Block, position: Position) -> BlockId {
        self.blocks.push(block);
        let id = BlockId(self.blocks.len() as u32 - 1);
        self.link(id, position);
        id
    }

    /// Moves the end of a block, from an instruction on, to a new one.
    pub fn split(&mut self, from: At) -> BlockId {
        let old = &mut self[from.block];
        let Block { taken, next, leave, heat, tail, has_barrier, .. } = *old;
        let (ops, jump) = (old.ops.split_off(from.index as usize), old.jump.take());
        let rest = Block { ops, taken, next, leave, heat, tail, jump, has_barrier, ..Block::default() };
        let rest = self.place(rest, Position::After(from.block));
        let old = &mut self[from.block];
        (old.taken, old.next, old.leave, old.tail) = (None, Some(rest), Leave::Never, Notes::default());
        rest
    }

    fn link(&mut self, id: BlockId, position: Position) {
        let (before, after) = match position {
            Position::Before(after) => (self[after].before, Some(after)),
            Position::After(before) => (Some(before), self[before].after),
        };
        (self[id].before, self[id].after) = (before, after);
        before.into_iter().for_each(|before| self[before].after = Some(id));
        after.into_iter().for_each(|after| self[after].before = Some(id));
    }

    /// Lays a block out elsewhere, with all its notes.
    pub fn relocate(&mut self, id: BlockId, position: Position) {
        let Block { before, after, .. } = self[id];
        before.into_iter().for_each(|before| self[before].after = after);
        after.into_iter().for_each(|after| self[after].before = before);
        self.link(id, position);
    }

    fn copy_lines(&mut self, block: BlockId, from: &[BlockId]) {
        let runs =
            from.iter().flat_map(|&from| [self[from].lead].into_iter().chain(self[from].ops.iter().map(|op| op.notes)));
        let lines: Vec<Kind> = runs
            .flat_map(|notes| self.notes(notes))
            .map(|note| note.kind)
            .filter(|kind| matches!(kind, Kind::Line(_)))
            .collect();
        let (count, mut current) = (self[block].ops.len(), None);
        for index in 0..count {
            let (start, place) = (self.notes.len() as u32, self[block].ops[index].site.place);
            let share = &lines[(index * lines.len()).div_ceil(count)..((index + 1) * lines.len()).div_ceil(count)];
            self.notes.extend(share.iter().map(|&kind| Statement { kind, place }));
            self[block].ops[index].notes = Notes { start, end: self.notes.len() as u32 };
            // An instruction that is moved later takes its line along.
            current = if let Some(&Kind::Line(line)) = share.last() { Some(line) } else { current };
            self[block].ops[index].site.line = current.or(self[block].ops[index].site.line);
        }
    }

    /// Gives the marks of barriers among some notes, with the line numbers if asked. The rest go to `staying`.
    fn sift(&mut self, env: &Env, notes: Notes, with_lines: bool, staying: &mut Vec<Statement>) -> Notes {
        let (notes, start) = (self.notes(notes).to_vec(), self.notes.len() as u32);
        let is_mark = |note: &Statement, starts| note.kind == Kind::InlineAssembly(starts);
        for (index, note) in notes.iter().enumerate() {
            let travels = match note.kind {
                Kind::Fact(fact) => env.program.borrow().fact(fact) == Some(Fact::Barrier),
                Kind::InlineAssembly(true) => notes[index..].iter().any(|note| is_mark(note, false)),
                Kind::InlineAssembly(false) => notes[..index].iter().any(|note| is_mark(note, true)),
                _ => with_lines && notes.iter().any(|it| it.place == note.place && matches!(it.kind, Kind::Line(_))),
            };
            if travels { &mut self.notes } else { &mut *staying }.push(*note);
        }
        Notes { start, end: self.notes.len() as u32 }
    }

    /// Line numbers and barriers travel with the instructions. Other notes keep their order, on which debug ranges rely.
    fn move_ops(&mut self, env: &Env, block: BlockId, position: Position) {
        let (mut ops, mut staying) = (core::mem::take(&mut self[block].ops), Vec::new());
        let has_barrier = core::mem::take(&mut self[block].has_barrier);
        let leading = core::mem::take(&mut self[block].lead);
        let lead = self.sift(env, leading, false, &mut staying);
        for op in &mut ops {
            op.notes = self.sift(env, op.notes, true, &mut staying);
        }
        let start = self.notes.len() as u32;
        self.notes.append(&mut staying);
        self[block].lead = Notes { start, end: self.notes.len() as u32 };
        self[block].emptied = true;
        let Block { taken, next, leave, .. } = self[block];
        let moved = self.place(Block { lead, ops, taken, next, leave, has_barrier, ..Block::default() }, position);
        (self[block].taken, self[block].next, self[block].leave) = (None, Some(moved), Leave::Never);
    }

    /// Finds the instructions that run under tail predication, where every vector write is partial.
    pub fn mark_tail_predication(&mut self, env: &Env) {
        let starts = |op: &Op| matches!(op.role(), Role::LoopStart { tail_bits: Some(_) });
        let mut work: Vec<(BlockId, bool)> =
            self.ids().filter(|&block| self[block].ops.iter().any(starts)).map(|block| (block, false)).collect();
        let mut entered = vec![false; if work.is_empty() { 0 } else { self.blocks.len() }];
        while let Some((block, mut active)) = work.pop() {
            for op in &mut self[block].ops {
                if active && !op.tail_predicated && !op.is_call() {
                    op.tail_predicated = true;
                    env.derive_reads(op);
                }
                active =
                    starts(op) || (active && !(op.role() == Role::ClearTail && op.guard() == lathe_isa::Guard::Always));
            }
            let onward = match self[block].ops.last().filter(|_| self[block].ends_in_branch()).map(Op::role) {
                Some(Role::LoopEnd { tail_predicated: true }) => self[block].taken.into_iter().collect(),
                Some(Role::LoopStart { tail_bits: Some(_) }) => self[block].next.into_iter().collect(),
                _ => self[block].successors().collect::<Vec<_>>(),
            };
            work.extend(
                onward
                    .into_iter()
                    .filter(|next| active && !core::mem::replace(&mut entered[next.index()], true))
                    .map(|next| (next, true)),
            );
        }
    }

    /// The first block from `block` on that does anything.
    pub fn skip_empty(&self, block: BlockId) -> BlockId {
        let is_empty = |block: &Block| {
            block.ops.is_empty()
                && !block.has_barrier
                && block.leave == Leave::Never
                && !block.jump.is_some_and(|jump| jump.fixed)
        };
        let onward = core::iter::successors(Some(block), |&block| self[block].next.filter(|_| is_empty(&self[block])));
        onward.take(16).last().unwrap_or(block)
    }
}
