//! Turns a body and its allocation back into a function.

use alloc::vec::Vec;

use lathe_assembler::{Detail, Kind as Note, Statement};
use lathe_facts::{Memory, Origin};
use lathe_isa::{Access, Guard, Operation, Register, Role, Unit};

use super::{
    allocate::{Allocation, Step},
    schedule::latency::{self, Item},
};
use crate::{
    Pass,
    analysis::{cfg::Cfg, liveness::Liveness},
    function::{BlockId, Function, edit::Position},
    ir::{Body, Frame, Instruction},
    machine::{
        backend::Second,
        env::Env,
        op::{Notes, Op, Site},
    },
};

/// An instruction with its registers.
pub fn rewrite(env: &Env, instruction: &Instruction, op: &Op, registers: &[Register]) -> Option<Op> {
    let pairs = || instruction.operands().zip(registers).filter(|(operand, _)| operand.choices.is_some());
    if pairs().all(|(operand, &register)| operand.register == register) {
        return Some(*op);
    }
    let rename = |old: Register, access: Access| {
        let found =
            pairs().find(|(operand, _)| operand.access == access && operand.register.units().contains(old.first));
        found.map_or(old, |(operand, new)| Register {
            first: Unit(new.first.0 + old.first.0 - operand.register.first.0),
            ..old
        })
    };
    env.rebuild(op, op.guard(), &rename)
}

/// The function, whose blocks have the numbers of the body's.
pub fn lower(env: &Env, body: &Body, allocation: &Allocation) -> Option<Function> {
    let cfg = Cfg::of(&body.outline);
    let mut writer = Writer { env, body, function: body.outline.clone(), line: None };
    for id in body
        .outline
        .layout()
        .skip_while(|&id| id != body.start)
        .filter(|&id| cfg.is_reached(id) || !body[id].notes.is_empty())
    {
        writer.block(id, &allocation.steps[id.index()])?;
    }
    let mut function = writer.function;
    shorten(env, &mut function, &cfg);
    cfg.order.iter().for_each(|&id| place_landings(&mut function, body, &cfg, id));
    Some(function)
}

/// Takes the short encodings that set the flags, wherever those are dead.
fn shorten(env: &Env, function: &mut Function, cfg: &Cfg) {
    let (liveness, roomy) = (Liveness::of(function, cfg), env.convention.general - env.backend.compact());
    for &id in cfg.order.iter().filter(|_| env.backend.has_short_flag_forms()) {
        // A vector loop's steps are yet to be folded into its accesses.
        if function[id].ops.iter().any(Op::is_vector) {
            continue;
        }
        let live = liveness.through(function, id);
        for (op, live) in function[id].ops.iter_mut().zip(&live[1..]) {
            if !live.meets(env.convention.flags)
                && op.guard() == Guard::Always
                && op.is_pure()
                && !op.touches().meets(roomy)
            {
                *op = env.shorter(op).unwrap_or(*op);
            }
        }
    }
}

/// Leads a block's edges past the blocks on them that have stayed empty, and finds the other a place.
fn place_landings(function: &mut Function, body: &Body, cfg: &Cfg, from: BlockId) {
    let is_landing = |function: &Function, id: &BlockId| {
        let block = &function[*id];
        *id > BlockId::ENTRY
            && block.label.is_none()
            && block.jump.is_none()
            && block.taken.is_none()
            && cfg.sole_predecessor(*id) == Some(from)
    };
    let Some(landing) = function[from].taken.filter(|id| is_landing(function, id) && body[*id].notes.is_empty()) else {
        return;
    };
    let Some(to) = function[landing].next else { return };
    if function[landing].ops.is_empty() {
        function[from].taken = Some(to);
        return;
    }
    // Just before its target it needs no jump, but what fell into the target then does.
    let mut earlier = core::iter::successors(function[to].before, |&id| function[id].before);
    let previous = earlier.find(|&id| {
        function[id].has_data
            || cfg.is_reached(id) && function[id].ops.len() + usize::from(function[id].next != Some(to)) > 0
    });
    let falls = previous.map_or(0.0, |id| {
        function[id].next.map_or(0.0, |next| if function.skip_empty(next) == to { body.flow(id, next) } else { 0.0 })
    });
    let is_hardware =
        function[from].ops.last().is_some_and(|op| matches!(op.role(), Role::LoopStart { .. } | Role::LoopEnd { .. }));
    let follows_data = function[to].before.is_none_or(|id| function[id].has_data);
    let is_before = !follows_data && (is_hardware || falls < body[landing].frequency);
    function.relocate(landing, if is_before { Position::Before(to) } else { Position::After(from) });
}

struct Writer<'w, 'p, 'a> {
    env: &'w Env<'p, 'a>,
    body: &'w Body,
    function: Function,
    /// The source line that the last instruction has.
    line: Option<Detail>,
}

impl Writer<'_, '_, '_> {
    fn block(&mut self, id: BlockId, steps: &[Step]) -> Option<()> {
        let (env, body) = (self.env, self.body);
        let (mut frame, mut items) = (body.frame(body[id].frame), Vec::new());
        for step in steps {
            let added =
                |op: Op| Item { op: Op { site: Site { line: None, ..frame.site }, ..op }, is_anchor: false, tag: 0 };
            let Step::Run(at, registers) = step else {
                items.extend(self.helpers(step, frame)?.into_iter().map(added));
                continue;
            };
            let instruction = &body[id].instructions[at.index as usize];
            if let Some(op) = instruction.op() {
                let site = if instruction.anchor.is_some() {
                    op.site
                } else {
                    Site { row: frame.site.row, save_area: frame.site.save_area, ..op.site }
                };
                let (is_anchor, tag) = (instruction.anchor.is_some() || instruction.ends_block(), instruction.serial);
                let taken_percent = instruction.ends_block().then_some((100.0 * body[id].taken + 0.5) as u8);
                items.push(Item {
                    op: Op { site, taken_percent, ..rewrite(env, instruction, op, registers)? },
                    is_anchor,
                    tag,
                });
                let trailer = |it| Item { op: Op { site, fixed: true, ..env.op(it, site.place) }, is_anchor, tag };
                items.extend(instruction.trailer.map(trailer));
            }
            frame = instruction.anchor.map_or(frame, |id| body.frame(id));
        }
        if env.enabled(Pass::Schedule) {
            latency::run(env, &mut items);
        }
        let (mut notes, mut ops) = (&body[id].notes[..], Vec::with_capacity(items.len()));
        self.line = None;
        for Item { mut op, tag: serial, .. } in items {
            op.notes = self.joined(notes.split_off(..notes.partition_point(|it| it.0 <= serial && serial > 0))?);
            self.restate_line(&mut op);
            ops.push(op);
        }
        let rest = self.joined(notes);
        match self.function[id].jump {
            Some(jump) => self.function[id].jump = Some(Op { notes: self.function.join(rest, jump.notes), ..jump }),
            None => self.function[id].tail = self.function.join(rest, self.function[id].tail),
        }
        let block = &mut self.function[id];
        (block.emptied, block.ops) = (block.emptied && ops.is_empty(), ops);
        Some(())
    }

    fn joined(&mut self, notes: &[(u32, Notes)]) -> Notes {
        notes.iter().fold(Notes::default(), |all, &(_, more)| self.function.join(all, more))
    }

    /// An instruction that has moved away from its `.loc` gets another.
    fn restate_line(&mut self, op: &mut Op) {
        let line = |note: &Statement| if let Note::Line(line) = note.kind { Some(line) } else { None };
        self.line = self.function.notes(op.notes).iter().rev().find_map(line).or(self.line);
        op.site.line = op.site.line.or(self.line);
        if let Some(line) = op.site.line.filter(|&line| Some(line) != self.line && !op.fixed) {
            let note = self.function.add_note(Statement { kind: Note::Line(line), place: op.site.place });
            (op.notes, self.line) = (self.function.join(op.notes, note), Some(line));
        }
    }

    /// The instructions of a step that the allocator has added.
    fn helpers(&self, step: &Step, frame: &Frame) -> Option<Vec<Op>> {
        let (env, backend, word) = (self.env, self.env.backend, self.env.word_bits / 8);
        let spill = |slot: u32, access: &dyn Fn(Unit, i64) -> Option<Op>| {
            let (base, offset) = frame.base?;
            let op = access(base, self.body.slots[slot as usize] - offset)?;
            Some([Op { memory: Memory::Ordinary { alignment: word, origin: Origin::Spill }, ..op }].into())
        };
        match *step {
            Step::Load { to, slot } => spill(slot, &|base, offset| backend.load(env, to.first, base, offset, word)),
            Step::Store { slot, from } => {
                spill(slot, &|base, offset| backend.store(env, from.first, base, offset, word))
            }
            _ => shuffle(env, self.body, step),
        }
    }
}

/// The instructions of a step that only moves scalars between registers, or makes one again.
pub fn shuffle(env: &Env, body: &Body, step: &Step) -> Option<Vec<Op>> {
    let backend = env.backend;
    match *step {
        Step::Move { to, from } if env.convention.general.contains(to.first) => {
            Some([backend.copy(env, to.first, from.first)?].into())
        }
        Step::Move { to, from } => Some([backend.copy_float(env, to.first, from.first)?].into()),
        Step::Swap(one, other) => {
            let flip = |(to, by): (Register, Register)| {
                backend.compute(env, Operation::Xor, to.first, to.first, Second::Register(by.first))
            };
            [(one, other), (other, one), (one, other)].into_iter().map(flip).collect()
        }
        Step::Remake { to, at } => {
            let instruction = &body[at.block].instructions[at.index as usize];
            let registers: Vec<Register> = instruction.inputs.iter().map(|input| input.register).chain([to]).collect();
            instruction.op().into_iter().map(|op| rewrite(env, instruction, op, &registers)).collect()
        }
        _ => Some(Vec::new()),
    }
}
