//! Builds a [`Function`] from a region's statements.

mod edges;
mod facts;

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use lathe_assembler::{Detail, Frame, Kind, Program, Statement, SymbolId, Unwind};
use lathe_facts::Memory;
use lathe_isa::{Flow, Guard, Instruction, Role, Units};

use super::{Block, BlockId, Function, frame::Cursor};
use crate::{
    function::survey::Survey,
    machine::{
        env::Env,
        op::{Notes, Op, Site},
    },
};

/// Lifts region `number`. Without `for_editing`, the result serves the analysis of registers alone: notes are left
/// out, and a run of plain instructions is one operation.
pub fn lift(env: &Env, survey: &Survey, number: usize, for_editing: bool) -> Function {
    let region = &survey.regions[number];
    env.features.set(region.features);
    let mut lifter = Lifter {
        env,
        survey,
        number,
        for_editing,
        function: Function { blocks: vec![Block::default(); 3], results: Some(Units::NONE), ..Function::default() },
        labels: Vec::new(),
        pending: 0,
        boundary: None,
        closed: false,
        frame: Cursor::default(),
        line: None,
        inline_assembly: region.in_inline_assembly,
        anchored: false,
        measured: false,
        has_anchor: false,
        restart: None,
        inverted: false,
        facts: facts::Pending::default(),
    };
    let mut section = region.section;
    for index in region.statements.clone() {
        let statement = env.program.borrow().statements()[index];
        if let Kind::Section(entered) = statement.kind {
            section = entered;
        }
        if section == region.section { lifter.take(statement) } else { lifter.note(statement) }
    }
    lifter.finish()
}

fn is_plain(op: &Op) -> bool {
    op.effects.flow == Flow::Next && op.role() == Role::Ordinary && !op.is_vector()
}

struct Lifter<'e, 'p, 'a> {
    env: &'e Env<'p, 'a>,
    survey: &'e Survey,
    number: usize,
    for_editing: bool,
    function: Function,
    labels: Vec<(SymbolId, BlockId)>,
    /// The first note that has no owner yet.
    pending: u32,
    /// The first of those that belongs with what follows rather than with what came before.
    boundary: Option<u32>,
    /// The last block can take no more instructions.
    closed: bool,
    frame: Cursor,
    line: Option<Detail>,
    inline_assembly: bool,
    anchored: bool,
    has_anchor: bool,
    measured: bool,
    /// The block of the first instruction, if a branch in the function names the function itself.
    restart: Option<BlockId>,
    /// The open VPT block is in an else slot.
    inverted: bool,
    facts: facts::Pending,
}

impl Lifter<'_, '_, '_> {
    fn current(&self) -> BlockId {
        BlockId(self.function.blocks.len() as u32 - 1)
    }

    fn symbol(&self) -> SymbolId {
        self.survey.regions[self.number].symbol
    }

    fn note(&mut self, statement: Statement) {
        if self.for_editing {
            self.function.notes.push(statement);
        }
    }

    fn mark_boundary(&mut self) {
        self.boundary.get_or_insert(self.function.notes.len() as u32);
    }

    fn claim_notes(&mut self, end: Option<u32>) -> Notes {
        let end = end.unwrap_or(self.function.notes.len() as u32);
        self.boundary = None;
        Notes { start: core::mem::replace(&mut self.pending, end), end }
    }

    fn extend_lead(&mut self) {
        let (block, notes) = (self.current(), self.claim_notes(None));
        self.function[block].lead = self.function.join(self.function[block].lead, notes);
    }

    fn start_block(&mut self) {
        let (previous, tail) = (self.current(), self.claim_notes(self.boundary));
        // One buffer serves each block in turn, and leaves it a copy with no room to spare.
        let mut ops = core::mem::take(&mut self.function[previous].ops);
        self.function[previous].ops = ops.clone();
        ops.clear();
        self.function.blocks.push(Block { ops, before: Some(previous), ..Block::default() });
        self.function[previous].tail = tail;
        self.function[previous].after = Some(self.current());
        self.closed = false;
    }

    fn take(&mut self, statement: Statement) {
        let block = &self.function[self.current()];
        let (has_ops, has_data, has_barrier) = (!block.ops.is_empty(), block.has_data, block.has_barrier);
        self.measured |=
            matches!(statement.kind, Kind::Label(symbol) if self.env.program.borrow().symbol(symbol).is_measured());
        match statement.kind {
            Kind::Instruction(instruction) => return self.instruction(instruction, statement),
            Kind::Label(symbol) if self.is_entry_symbol(symbol) && self.current() == BlockId::ENTRY && !has_ops => {
                self.note(statement);
                return self.extend_lead();
            }
            Kind::Label(symbol) if self.survey.uses(symbol).any() => {
                self.mark_boundary();
                if has_ops || has_data || has_barrier || self.current() == BlockId::ENTRY {
                    self.start_block();
                }
                let block = self.current();
                self.labels.push((symbol, block));
                self.function[block].label.get_or_insert(symbol);
                self.note(statement);
                // Data that other code can find may be a variable.
                let uses = self.survey.uses(symbol);
                if !(uses.in_data || uses.escapes || uses.foreign || uses.may_be_stored_to) {
                    self.function.pools.insert(symbol, self.function.notes.len() as u32);
                }
                return self.extend_lead();
            }
            Kind::Bytes(_) | Kind::Value(..) | Kind::Space(_) => {
                self.mark_boundary();
                if has_ops {
                    self.start_block();
                }
                let block = self.current();
                (self.function[block].has_data, self.closed) = (true, true);
                self.note(statement);
                return self.extend_lead();
            }
            Kind::Align(..) | Kind::Size(..) | Kind::Unwind(Unwind::End) => self.mark_boundary(),
            Kind::Frame(directive) if self.for_editing => {
                if directive == Frame::End {
                    self.mark_boundary();
                }
                self.frame.follow(directive, self.env);
            }
            Kind::Line(line) => self.line = Some(line),
            Kind::InlineAssembly(starts) => self.mark_inline_assembly(starts),
            Kind::Fact(fact) if !self.take_fact(fact) => return,
            Kind::Hint(_) => self.facts.is_in_empty_assembly = false,
            Kind::Anchored(_) => (self.anchored, self.has_anchor) = (true, true),
            _ => {}
        }
        self.note(statement);
        // Nothing may be inserted ahead of the directives that open a function.
        if !has_ops
            && matches!(
                statement.kind,
                Kind::Frame(Frame::Start(_)) | Kind::Unwind(Unwind::Start) | Kind::Mode(_) | Kind::Anchored(_)
            )
            && !self.closed
        {
            self.extend_lead();
        }
    }

    fn is_entry_symbol(&self, symbol: SymbolId) -> bool {
        let program = self.env.program.borrow();
        symbol == self.symbol() || program.symbol(symbol).is_function() || program.symbol(symbol).is_global()
    }

    fn instruction(&mut self, instruction: Instruction, statement: Statement) {
        if self.closed {
            self.start_block();
        }
        if self.restart.is_none() && self.survey.uses(self.symbol()).branched_to {
            // What sets such a loop up goes between the symbol and this block.
            if self.current() == BlockId::ENTRY {
                self.start_block();
            }
            self.restart = Some(self.current());
        }
        let mut op = self.env.op(instruction, statement.place);
        self.apply_facts(&mut op);
        if matches!(op.role(), Role::OpenBlock { .. } | Role::CompareAndOpenBlock { .. }) {
            self.inverted = false;
            self.function.block_openers += usize::from(matches!(op.role(), Role::OpenBlock { .. }));
        }
        let env = self.env;
        let plain = match (op.role(), op.guard()) {
            (Role::OpenBlock { .. }, _) => return,
            (Role::CompareAndOpenBlock { .. }, _) => env.backend.without_block(env, &op),
            (_, guard @ (Guard::Then | Guard::Else)) => {
                if core::mem::replace(&mut self.inverted, guard == Guard::Else) != self.inverted {
                    self.push(env.backend.invert_mask(env), statement);
                }
                if guard == Guard::Else { env.with_guard(&op, Guard::Then) } else { Some(op) }
            }
            _ => Some(op),
        };
        self.push(plain, statement);
    }

    fn push(&mut self, op: Option<Op>, statement: Statement) {
        let Some(mut op) = op else {
            self.function.barrier = Some("has a VPT block that cannot be taken apart");
            return;
        };
        let block = self.current();
        if self.for_editing {
            let row = self.frame.record(&mut self.function.frame_rows);
            op.site = Site { place: statement.place, line: self.line, row, ..op.site };
        } else if let Some(run) = self.function[block].ops.last_mut().filter(|run| is_plain(run) && is_plain(&op)) {
            run.reads = run.live_before(op.reads);
            run.effects.writes |= op.writes();
            return;
        }
        op.notes = self.claim_notes(None);
        op.inline_assembly = self.inline_assembly;
        op.fixed = core::mem::take(&mut self.anchored) || op.memory == Memory::Volatile;
        self.closed = op.effects.flow != Flow::Next && !op.is_call();
        self.function[block].ops.push(op);
    }

    fn finish(mut self) -> Function {
        self.mark_boundary();
        self.start_block();
        self.extend_lead();
        let closing = self.current();
        (self.function[closing].has_data, self.function[closing].ops) = (true, Vec::new());
        // A label that only data or the function's end follows marks an end, and starts no code.
        for block in self.function.ids().skip(BlockId::ENTRY.index() + 1).rev() {
            let precedes_data = self.function[block].after.is_some_and(|after| self.function[after].has_data);
            self.function[block].has_data |= precedes_data && self.function[block].ops.is_empty();
        }
        let program = self.env.program.borrow();
        if self.measured {
            self.function.barrier = Some("has a size that the source has used as a number");
        }
        let blocks: HashMap<SymbolId, BlockId> = self.labels.iter().copied().collect();
        for block in self.function.ids().skip(BlockId::ENTRY.index()) {
            self.connect(&program, &blocks, block);
        }
        self.find_entries(&program);
        self.fix_variable_loads(&program);
        if self.for_editing {
            self.function.survey_frame(self.env, self.survey.regions[self.number].statements.end);
        }
        self.function
    }

    /// A load by name passes for a constant only if it reads the function's own pool, or one that no function holds
    /// and nothing can store to.
    fn fix_variable_loads(&mut self, program: &Program) {
        let Function { blocks, pools, .. } = &mut self.function;
        let is_pool = |(label, _): (SymbolId, i64)| {
            let uses = self.survey.uses(label);
            let is_private = !(uses.in_data || uses.escapes || uses.may_be_stored_to);
            pools.contains_key(&label)
                || program.symbol(label).is_temporary() && self.survey.owner(label).is_none() && is_private
        };
        for op in blocks.iter_mut().flat_map(|block| &mut block.ops).filter(|op| op.effects.loads && op.is_pure()) {
            op.fixed = !op.instruction.symbolic().and_then(|operand| program.as_symbol(operand)).is_some_and(is_pool);
        }
    }
}
