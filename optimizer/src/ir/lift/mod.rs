//! Lifts a function to the IR.
//!
//! What builds and takes down the frame stays as it is, as anchors, so the frame never changes. The function's own
//! spill slots, and the registers that it has saved or may destroy, are what the allocator then has.

mod frame;
mod names;
mod places;
mod slots;

use alloc::{vec, vec::Vec};
use core::ops::Range;

use lathe_assembler::Kind;
use lathe_facts::Memory;
use lathe_isa::{Flow, Guard, Role, Unit, Units};

use self::{
    frame::{State, Step, only_leaves},
    slots::Transfer,
};
use super::{Block, Body, Frame, FrameId};
use crate::{
    Reason,
    analysis::{cfg::Cfg, liveness::leaving, loops::Loops},
    function::{self, BlockId, Function, Leave},
    machine::{
        env::Env,
        op::{Op, Site},
    },
};

/// The most instructions in a function that is lifted.
const MAX_OPS: usize = 20_000;

/// An instruction of the input, with what lifting learns of it.
struct Line {
    op: Op,
    step: Step,
    /// The frame before it: where the stack pointer and each possible frame pointer stand, and what is free to use.
    pointers: [Option<i64>; 3],
    released: Units,
    reads: Units,
    writes: Units,
    /// What a call may leave as it was, although it need not.
    kept: Units,
    /// The results that its guard may leave as they were, and that are then read.
    merged: Units,
    live_after: Units,
    transfers: Vec<Transfer>,
    is_anchor: bool,
    /// It keeps its registers.
    is_rigid: bool,
}

struct Lifter<'l, 'p, 'a> {
    env: &'l Env<'p, 'a>,
    function: Function,
    cfg: Cfg,
    /// Each block's lines, after which comes one that stands for the block's end.
    spans: Vec<Range<usize>>,
    lines: Vec<Line>,
    /// The registers that the caller expects back.
    callers: Units,
    /// The stack pointer, and the registers that may be a frame pointer.
    pointers: Vec<Unit>,
}

/// Lifts a function that has been through [`reshape`]. `kept_by` gives the registers that a declared call may be relied on to keep, beyond the convention.
pub fn lift(env: &Env, function: &Function, start: BlockId, kept_by: &dyn Fn(&Op) -> Units) -> Result<Body, Reason> {
    screen(function)?;
    let (mut function, convention) = (function.clone(), &env.convention);
    // What comes before the start is left in the outline.
    let preamble: Vec<BlockId> = function.layout().take_while(|&id| id != start).collect();
    let preamble: Vec<_> = preamble.into_iter().map(|id| (id, core::mem::take(&mut function[id].ops))).collect();
    let callers = (convention.preserved & (convention.general | env.backend.floats())) | convention.link;
    let pointers = [convention.stack_pointer].into_iter().chain(env.backend.frame_pointers().iter()).collect();
    let (cfg, spans) = (Cfg::of(&function), vec![0..0; function.blocks.len()]);
    let lines = Vec::with_capacity(function.ops().count() + function.blocks.len());
    let mut lifter = Lifter { env, function, cfg, spans, lines, callers, pointers };
    lifter.trace()?;
    let pointer = lifter.frame_pointer();
    let registers = (convention.general | env.backend.floats()) - lifter.function.contract.reserved;
    let registers = registers - pointer.map_or(Units::NONE, |index| lifter.pointers[index].into());
    let offsets = slots::promote(env, &mut lifter.lines, registers);
    lifter.describe(registers, kept_by);
    let entering = places::solve(&lifter.function, &lifter.cfg, &lifter.spans, &mut lifter.lines, convention.flags);
    let mut body = Body { blocks: vec![Block::default(); lifter.spans.len()], registers, start, ..Body::default() };
    let frames = lifter.frames(&mut body, pointer, &offsets);
    names::assign(&lifter, &mut body, &entering, &frames);
    for &id in &lifter.cfg.order {
        let block = &mut lifter.function[id];
        block.emptied |= !core::mem::take(&mut block.ops).is_empty();
    }
    body.outline = lifter.function;
    preamble.into_iter().for_each(|(id, ops)| body.outline[id].ops = ops);
    body.clean();
    let loops = Loops::of(&body.outline, &lifter.cfg);
    body.guess_branches(&loops);
    body.doubt_limits(env, &lifter.cfg);
    body.estimate_frequencies(&lifter.cfg, &loops);
    Ok(body)
}

fn screen(function: &Function) -> Result<(), Reason> {
    let is_exact = |op: &Op| op.role() == Role::Protection || op.effects.pinned && !(op.is_call() || op.is_vector());
    let falls_out = |block: &function::Block| block.leave == Leave::Unknown && !block.ends_in_call();
    Err(Reason::Barrier(match () {
        () if function[BlockId::ROOT].fan != [BlockId::ENTRY] || function.has_foreign_entry => "has several entries",
        () if function.blocks.iter().any(falls_out) => "runs on into other code",
        () if function.blocks.iter().any(|block| block.has_barrier) => "holds a memory barrier",
        () if function.ops().any(is_exact) => "holds instructions that must stay exactly as they are",
        () if function.ops().any(|op| op.is_call() && op.guard() != Guard::Always) => "makes a conditional call",
        () if function.ops().count() > MAX_OPS => "has more than 20,000 instructions",
        () => return Ok(()),
    }))
}

/// The block at a local entry point. Callers in the same module skip all that comes before it.
fn local_entry(env: &Env, function: &mut Function) -> Option<BlockId> {
    let only_finds_module = |&id: &BlockId| {
        let is_plain =
            function[id].ops.iter().all(|op| !op.writes().meets(env.convention.general) && !op.accesses_memory());
        function[id].after.filter(|&after| is_plain && function[id].only_leads_to(after) && function[id].jump.is_none())
    };
    let early: Vec<BlockId> = core::iter::successors(Some(BlockId::ENTRY), only_finds_module).take(4).collect();
    let is_marked =
        |&id: &BlockId| function.notes(function[id].lead).iter().any(|note| matches!(note.kind, Kind::Anchored(_)));
    let early = &early[..=early.iter().position(is_marked).filter(|_| env.backend.has_local_entries())?];
    let start = early[early.len() - 1];
    let is_branched_to =
        |block: &function::Block| block.taken == Some(start) || block.jump.is_some() && block.next == Some(start);
    (!function.blocks.iter().any(is_branched_to)).then_some(())?;
    function[BlockId::ROOT].fan.retain(|entry| *entry == BlockId::ENTRY || !early.contains(entry));
    // It was fixed only to stay after the directive.
    let reserved = function.contract.reserved;
    let first = function[start].ops.first_mut()?;
    first.fixed = first.memory == Memory::Volatile || first.inline_assembly || first.writes().meets(reserved);
    Some(start)
}

/// A copy without the edges from calls that never return, and in which only a jump table leads to the table's labels.
/// With it comes the block at which its body starts.
pub fn reshape(env: &Env, function: &Function) -> (Function, BlockId) {
    let mut function = function.clone();
    let start = local_entry(env, &mut function).unwrap_or(BlockId::ENTRY);
    for block in function.blocks.iter_mut().filter(|block| block.jump.is_none()) {
        if block.ops.iter().rfind(|op| op.role() != Role::Nop).is_some_and(|op| op.never_returns) {
            (block.next, block.leave) = (None, Leave::Unknown);
        }
    }
    let cfg = Cfg::of(&function);
    let mut moved: Vec<BlockId> = function.ids().collect();
    for label in function[BlockId::TABLE].fan.clone() {
        if cfg.predecessors(label).iter().any(|&from| from != BlockId::TABLE) && moved[label.index()] == label {
            moved[label.index()] = function.split(label.at(0));
        }
    }
    for (id, block) in (0..).map(BlockId).zip(&mut function.blocks) {
        let was_split = moved.get(id.index()).filter(|&&rest| rest != id);
        block.next = was_split.copied().or_else(|| block.next.map(|next| moved[next.index()]));
        block.taken = block.taken.map(|taken| moved[taken.index()]);
    }
    (function, start)
}

impl Lifter<'_, '_, '_> {
    fn line(&self, op: Op, state: &State) -> Line {
        let pointers = [0, 1, 2].map(|index| state.offset(*self.pointers.get(index)?));
        let [reads, writes, kept, merged, live_after] = [Units::NONE; 5];
        let (step, transfers, released) = (Step::default(), Vec::new(), state.released);
        Line {
            op,
            step,
            pointers,
            released,
            reads,
            writes,
            kept,
            merged,
            live_after,
            transfers,
            is_anchor: false,
            is_rigid: false,
        }
    }

    /// Makes the lines, with the state of the frame at each.
    fn trace(&mut self) -> Result<(), Reason> {
        let (env, unknown) = (self.env, Reason::Barrier("has a frame that Lathe cannot follow"));
        let states = frame::trace(env, &self.function, &self.cfg, self.callers);
        let filler = env.backend.jump(env).ok_or(Reason::Unsupported)?;
        for id in self.cfg.order.clone() {
            let (mut state, start) = (states[id.index()].clone().ok_or(Reason::Unsupported)?, self.lines.len());
            let mut leaving = None;
            for (index, op) in self.function[id].ops.iter().enumerate() {
                let mut line = self.line(*op, &state);
                line.step = match only_leaves(&self.function, id, index) {
                    true => {
                        let plain =
                            env.with_guard(&Op { fixed: false, ..*op }, Guard::Always).ok_or(unknown.clone())?;
                        leaving.insert(state.clone()).step(env, &plain)
                    }
                    false => state.step(env, op),
                };
                self.lines.push(line);
            }
            let is_restored = leaving.as_ref().unwrap_or(&state).is_restored(env, self.callers - env.convention.link);
            let has_table = !self.function[BlockId::TABLE].fan.is_empty();
            match self.function[id].leave {
                // With its frame in place, such a jump can only be a switch.
                Leave::TailCall(None)
                    if !is_restored && has_table && self.function[id].ops.last().is_some_and(|op| op.is_declared) =>
                {
                    self.function[id].leave = Leave::Never
                }
                Leave::Return | Leave::TailCall(_) if !is_restored => return Err(unknown),
                _ => {}
            }
            self.spans[id.index()] = start..self.lines.len();
            let site = self.function.site_at(self.function.end(id)).unwrap_or(Site::at(lathe_assembler::Place(0)));
            self.lines.push(self.line(Op { site, ..filler }, &state));
        }
        Ok(())
    }

    /// Which of `pointers` is given nothing but addresses in the frame, apart from the stack pointer.
    fn frame_pointer(&self) -> Option<usize> {
        (1..self.pointers.len()).find(|&index| {
            let sets = |pair: &&[Line]| pair[0].op.writes().contains(self.pointers[index]) && !pair[0].step.is_keeping;
            let mut settings = self.lines.windows(2).filter(sets).peekable();
            settings.peek().is_some() && settings.all(|pair| pair[1].pointers[index].is_some())
        })
    }

    /// Says what each line reads and writes, and how far it may be changed.
    fn describe(&mut self, registers: Units, kept_by: &dyn Fn(&Op) -> Units) {
        let (env, convention, contract) = (self.env, &self.env.convention, self.function.contract);
        let tested = |op: &Op| env.backend.guard_reads(op.guard());
        let named: Units =
            self.function.ops().map(|op| (op.reads - op.passed) | op.effects.reads | op.writes()).collect();
        let tracked = (named | (registers - self.callers)) & convention.all;
        let structural = (convention.preserved - registers - convention.flags - convention.vector) | contract.reserved;
        let stable = (convention.preserved & (convention.general | convention.vector)) - contract.reserved;
        for &id in &self.cfg.order {
            let span = self.spans[id.index()].clone();
            for (index, line) in self.lines[span.clone()].iter_mut().enumerate() {
                let op = &line.op;
                let is_guarded = matches!(op.guard(), Guard::If(_));
                line.reads =
                    if is_guarded && !op.is_vector() { op.effects.reads | op.passed | tested(op) } else { op.reads };
                line.writes = op.writes();
                if op.is_call() {
                    let is_plain = op.is_declared && op.effects.flow == Flow::Call;
                    line.writes = !(if is_plain { stable } else { Units::NONE } | convention.stack_pointer);
                    line.kept = (if is_plain { kept_by(op) | !registers } else { Units::ALL }) - op.writes();
                }
                let leaves =
                    index + 1 == span.len() && !matches!(self.function[id].leave, Leave::Never | Leave::Unknown);
                if leaves {
                    line.reads |= leaving(&self.function, id) - op.writes();
                    line.writes =
                        if is_guarded || self.function[id].next.is_none() { Units::NONE } else { line.writes };
                }
                if !line.transfers.is_empty() {
                    line.reads = line.transfers.iter().filter(|_| op.effects.stores).map(|it| it.unit).collect();
                }
                (line.reads, line.writes) = (line.reads & tracked, line.writes & tracked);
                let is_coupled = op.instruction.symbolic().is_some()
                    && env.isa.fixups(op.instruction).iter().any(|it| it.needs_linker);
                line.is_rigid = op.fixed
                    || op.is_call()
                    || leaves
                    || is_coupled
                    || line.step.is_keeping
                    || op.writes().meets(structural);
                line.is_anchor =
                    line.is_rigid || matches!(op.role(), Role::Nop | Role::LoopStart { .. } | Role::ClearTail);
            }
        }
    }

    /// In a function that makes no call, where the stack pointer comes to rest, and what is free of the bytes below
    /// it that no handler touches.
    fn red_zone(&self) -> Option<(i64, Range<i64>)> {
        let (env, word) = (self.env, i64::from(self.env.word_bits / 8));
        let size = Some(env.backend.red_zone(env)).filter(|&size| size > 0 && !env.options.no_frame_growth)?;
        let mut depths = self.lines.iter().map(|line| line.pointers[0].filter(|_| !line.op.is_call()));
        let depth = depths.try_fold(0, |least: i64, depth| Some(least.min(depth?)))?;
        let mut lowest = depth;
        for line in self
            .lines
            .iter()
            .filter(|line| line.step.reads_frame && !line.op.writes().contains(env.convention.stack_pointer))
        {
            // Without a frame, the function's own variables are there, and a pointer to one may reach any of it.
            (depth < 0 || !line.step.accesses.is_empty() && line.op.writes().len() <= 1).then_some(())?;
            for access in &line.step.accesses {
                match access.address {
                    frame::Known::Frame(offset) => lowest = lowest.min(offset),
                    _ => (depth < 0).then_some(())?,
                }
            }
        }
        Some((depth, depth - size..lowest - lowest.rem_euclid(word)))
    }

    /// Gives each block its frame, and each line the one after it.
    fn frames(&self, body: &mut Body, pointer: Option<usize>, offsets: &[i64]) -> Vec<FrameId> {
        let (env, index) = (self.env, pointer.unwrap_or(0));
        let spills = || self.lines.iter().filter(|line| !line.transfers.is_empty());
        // Under a frame pointer, the stack may go on growing long after the slots exist.
        let deepest =
            spills().filter_map(|line| line.pointers[0].filter(|_| index == 0)).min().or(offsets.first().copied());
        let (zone, word) = (self.red_zone(), env.word_bits / 8);
        let deepest = deepest.or(zone.as_ref().map(|zone| zone.0));
        let settled = spills().find_map(|line| line.pointers[index]).or(deepest.filter(|_| index == 0));
        let base = |line: &Line| {
            let depth = line.pointers[0].map(|depth| depth + i64::from(line.op.site.save_area.bytes(env)));
            let is_built =
                depth.is_none_or(|depth| Some(depth) <= deepest) && (index == 0 || line.pointers[index] == settled);
            Some((self.pointers[index], line.pointers[index].filter(|_| is_built && settled.is_some())?))
        };
        let scratch = (env.convention.general - env.backend.awkward()).iter().next().unwrap_or(Unit(0));
        let is_near = |offset: &i64| {
            settled
                .and_then(|at| env.backend.load(env, scratch, self.pointers[index], offset - at, env.word_bits / 8))
                .is_some()
        };
        let spare = zone
            .filter(|zone| Some(zone.0) == deepest)
            .into_iter()
            .flat_map(|zone| zone.1.rev().filter(|it| it % i64::from(word) == 0));
        body.slots = offsets.iter().copied().chain(spare.collect::<Vec<i64>>()).filter(is_near).collect();
        let mut frames = vec![FrameId::default(); self.lines.len()];
        for &id in &self.cfg.order {
            let span = self.spans[id.index()].clone();
            // A frame is described as it is at the end of its stretch, by when the unwinder has heard of it.
            for at in (span.start..=span.end).rev() {
                frames[at] = FrameId(body.frames.len().saturating_sub(1) as u32);
                if at == span.end || self.lines[at].is_anchor {
                    let line = &self.lines[at];
                    let last = (at == span.end && !span.is_empty())
                        .then(|| &self.lines[at - 1])
                        .filter(|last| !last.is_anchor);
                    let site = last.unwrap_or(line).op.site;
                    body.frames.push(Frame { site, unsaved: self.callers - line.released, base: base(line) });
                }
            }
            body[id].frame = FrameId(body.frames.len() as u32 - 1);
        }
        frames
    }
}
