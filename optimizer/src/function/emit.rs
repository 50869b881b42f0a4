//! Turns a [`Function`] back into statements.

use alloc::{vec, vec::Vec};

use lathe_assembler::{Kind, Place, Statement, Unwind};
use lathe_facts::Memory;
use lathe_isa::Role;

use super::{BlockId, Function, frame::Cursor};
use crate::machine::{
    env::Env,
    op::{Notes, Op, SaveArea},
};

/// A function's statements, and for each block where its last branch stands among them.
pub struct Emitted {
    pub statements: Vec<Statement>,
    pub branches: Vec<(usize, BlockId)>,
    /// Where each block's statements start.
    pub starts: Vec<(usize, BlockId)>,
}

/// Gives `None` if the target lacks an instruction that the layout needs.
pub fn emit(env: &Env, function: &mut Function) -> Option<Emitted> {
    let reached = thread_edges(function);
    let layout: Vec<BlockId> = function.layout().collect();
    let jumps = choose_jumps(env, function, &layout, &reached);
    let pushes = function.ops().any(|op| op.site.save_area.bytes(env) != 0);
    let entry = (pushes && function.unwind_table.frame.is_some()).then(SaveArea::default);
    let mut writer =
        Writer { env, frame: Cursor::default(), entry, statements: Vec::new(), place: Place(0), follows_switch: false };
    let mut new_labels = vec![false; function.blocks.len()];
    for &block in &layout {
        let targets = function[block].taken.into_iter().chain(function[block].next.filter(|_| jumps[block.index()]));
        for target in targets.filter(|&target| target != BlockId::TABLE) {
            if function[target].label.is_none() {
                function[target].label = Some(env.program.borrow_mut().new_label());
                function[target].label_is_new = true;
            }
            new_labels[target.index()] = function[target].label_is_new;
        }
    }
    let (mut branches, mut starts) = (Vec::new(), Vec::new());
    for &id in &layout {
        let block = &function[id];
        writer.place = function.site_at(id.at(0)).map_or(writer.place, |site| site.place);
        writer.notes(function, block.lead);
        starts.push((writer.statements.len(), id));
        block.label.filter(|_| new_labels[id.index()]).into_iter().for_each(|label| writer.push(Kind::Label(label)));
        let mut ops = block.ops.clone();
        if let Some(taken) = block.taken.filter(|&taken| taken != BlockId::TABLE) {
            aim(env, function, ops.last_mut()?, taken)?;
        }
        for op in env.backend.form_blocks(env, &mut |first, second| function.join(first, second), &ops)? {
            writer.op(function, &op);
        }
        let block = &function[id];
        if block.taken.is_some() {
            branches.push((writer.statements.len() - 1, id));
        }
        match (block.next.filter(|_| jumps[id.index()]), block.jump) {
            (Some(next), jump) => {
                let site = function.site_at(next.at(0));
                let mut jump =
                    jump.or_else(|| env.backend.jump(env).map(|op| Op { site: site.unwrap_or(op.site), ..op }))?;
                jump.site.save_area = site.map(|site| site.save_area).unwrap_or_default();
                aim(env, function, &mut jump, next)?;
                let is_overwritten = writer.follows_switch;
                writer.op(function, &jump);
                // The linker's branch may be longer than this jump, and must not reach the code after it.
                if is_overwritten {
                    writer.push(Kind::Instruction(jump.instruction));
                }
            }
            (None, jump) => writer.notes(function, jump.map(|jump| jump.notes).unwrap_or_default()),
        }
        writer.notes(function, block.tail);
    }
    Some(Emitted { statements: writer.statements, branches, starts })
}

/// Makes edges skip blocks that have become empty, and finds the blocks that control still reaches.
fn thread_edges(function: &mut Function) -> Vec<bool> {
    let mut reached = vec![false; function.blocks.len()];
    let mut work = vec![BlockId::ROOT];
    while let Some(id) = work.pop() {
        if core::mem::replace(&mut reached[id.index()], true) {
            continue;
        }
        // An edge of the source stays as it is: it may be a stepping stone for a short branch.
        let thread = |target: BlockId| {
            let is_stone = function[target].jump.is_some() && !function[target].emptied;
            if is_stone || !function[target].emptied && function[target].label.is_some() {
                target
            } else {
                function.skip_empty(target)
            }
        };
        let forward_only = function[id].ops.last().is_some_and(|op| matches!(op.role(), Role::LoopStart { .. }));
        let (taken, next) = (
            function[id].taken.map(|taken| if forward_only { taken } else { thread(taken) }),
            function[id].next.map(thread),
        );
        (function[id].taken, function[id].next) = (taken, next);
        work.extend(function[id].successors());
    }
    reached
}

/// Decides which blocks end in a jump, and inverts a branch where that saves one.
fn choose_jumps(env: &Env, function: &mut Function, layout: &[BlockId], reached: &[bool]) -> Vec<bool> {
    let mut jumps = vec![false; function.blocks.len()];
    // Blocks that start at the same address share a number; `run` is that of the blocks just passed.
    let (mut runs, mut run) = (vec![0; function.blocks.len()], 1);
    for &id in layout.iter().rev() {
        let block = &mut function[id];
        if let Some(next) = block.next.filter(|_| reached[id.index()]) {
            let invertible = block.taken.is_some_and(|taken| runs[taken.index()] == run) && runs[next.index()] != run;
            if let Some(last) = block.ops.last_mut().filter(|last| invertible && !last.fixed && block.jump.is_none())
                && let Some(inverse) = env.backend.invert_branch(env, last)
            {
                *last = inverse.in_place_of(last);
                core::mem::swap(&mut block.taken, &mut block.next);
            }
            jumps[id.index()] =
                block.next.is_some_and(|next| runs[next.index()] != run) || block.jump.is_some_and(|jump| jump.fixed);
        }
        run += u32::from(jumps[id.index()] || !block.ops.is_empty() || block.has_data);
        runs[id.index()] = run;
    }
    jumps
}

fn aim(env: &Env, function: &Function, branch: &mut Op, target: BlockId) -> Option<()> {
    if branch.instruction.symbolic().and_then(|operand| function.targets.get(&operand)) != Some(&target) {
        let operand = env.program.borrow_mut().symbol_expression(function[target].label?);
        branch.instruction = branch.instruction.with_symbolic(operand);
    }
    Some(())
}

struct Writer<'e, 'p, 'a> {
    env: &'e Env<'p, 'a>,
    frame: Cursor,
    /// What the open entry of the unwind table describes, if the function has to be cut into several.
    entry: Option<SaveArea>,
    statements: Vec<Statement>,
    place: Place,
    follows_switch: bool,
}

impl Writer<'_, '_, '_> {
    fn push(&mut self, kind: Kind) {
        self.statements.push(Statement { kind, place: self.place });
    }

    fn notes(&mut self, function: &Function, notes: Notes) {
        for &note in function.notes(notes) {
            match (note.kind, self.entry) {
                (Kind::Frame(directive), _) if !self.frame.follow(directive, self.env) => {}
                (Kind::Unwind(Unwind::Start), Some(save_area)) => self.start_entry(function, save_area),
                (Kind::Unwind(step), Some(_)) if step != Unwind::End => {}
                _ => self.statements.push(note),
            }
        }
    }

    fn start_entry(&mut self, function: &Function, save_area: SaveArea) {
        self.entry = Some(save_area);
        self.push(Kind::Unwind(Unwind::Start));
        function.unwind_table.describe(save_area).for_each(|step| self.push(Kind::Unwind(step)));
    }

    fn op(&mut self, function: &Function, op: &Op) {
        self.notes(function, op.notes);
        self.place = op.site.place;
        let (statements, place) = (&mut self.statements, self.place);
        let mut emit = |directive| statements.push(Statement { kind: Kind::Frame(directive), place });
        self.frame.reach(&function.frame_rows, op.site.row, op.site.save_area, self.env, &mut emit);
        let save_area = SaveArea { moved: None, ..op.site.save_area };
        if self.entry.is_some_and(|described| described != save_area) {
            self.push(Kind::Unwind(Unwind::End));
            self.start_entry(function, save_area);
        }
        // The text may be rewritten again, by someone who says that its memory is ordinary.
        if op.memory == Memory::Volatile {
            let fact = self.env.program.borrow_mut().new_fact("volatile");
            self.push(fact);
        }
        self.follows_switch = op.switch.is_some();
        self.push(op.switch.map_or(Kind::Instruction(op.instruction), Kind::Label));
    }
}
