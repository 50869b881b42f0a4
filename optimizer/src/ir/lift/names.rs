//! Gives each value of a register or a slot its own name.

use alloc::{vec, vec::Vec};

use lathe_isa::{Access, Guard, Register, Role, Unit, Units};

use super::{Lifter, Line, places::Places};
use crate::{
    analysis::probe::copy_of,
    function::BlockId,
    ir::{Body, Class, FrameId, Home, Instruction, Kind, Leaders, Name, Operand, Phi},
    machine::op::Op,
};

const UNSET: Name = Name(u32::MAX);

struct Namer<'n, 'l, 'p, 'a> {
    lifter: &'n Lifter<'l, 'p, 'a>,
    body: &'n mut Body,
    /// The name in each place.
    current: Vec<Name>,
}

/// Fills the body's blocks. `frames` has the frame after each line.
pub fn assign(lifter: &Lifter, body: &mut Body, entering: &[Places], frames: &[FrameId]) {
    let (cfg, mut ends) = (&lifter.cfg, vec![Vec::new(); body.blocks.len()]);
    let mut namer = Namer { lifter, body, current: vec![UNSET; 2 * Unit::COUNT] };
    for &id in cfg.order.iter().filter(|&&id| id != BlockId::ROOT) {
        match *cfg.predecessors(id) {
            _ if id == namer.body.start => namer.start(id, entering[id.index()]),
            [BlockId::ROOT] => {}
            [only] => namer.current.clone_from(&ends[only.index()]),
            _ => {
                for place in entering[id.index()].iter() {
                    let result = namer.define(place);
                    namer.body[id].phis.push(Phi { result, inputs: Vec::new() });
                }
            }
        }
        namer.block(id, frames);
        ends[id.index()] = namer.current.clone();
    }
    for &id in &cfg.order {
        for (phi, place) in body[id].phis.iter_mut().zip(entering[id.index()].iter()) {
            phi.inputs = cfg.predecessors(id).iter().map(|&from| (from, ends[from.index()][place])).collect();
        }
    }
    spread_bindings(body);
}

/// Names that a phi or a tie joins are bound together or not at all.
fn spread_bindings(body: &mut Body) {
    let mut webs = Leaders::new(body.homes.len());
    for phi in body.blocks.iter().flat_map(|block| &block.phis) {
        phi.inputs.iter().for_each(|input| webs.join(input.1.0, phi.result.0));
    }
    for instruction in body.instructions() {
        for input in &instruction.inputs {
            input.tie.into_iter().for_each(|tie| webs.join(input.name.0, instruction.results[usize::from(tie)].name.0));
        }
    }
    let count = body.homes.len() as u32;
    (0..count).for_each(|name| body.homes[webs.find(name) as usize].is_bound |= body.homes[name as usize].is_bound);
    (0..count).for_each(|name| body.homes[name as usize].is_bound = body.homes[webs.find(name) as usize].is_bound);
}

impl Namer<'_, '_, '_, '_> {
    fn define(&mut self, place: usize) -> Name {
        let unit = (place < Unit::COUNT).then_some(Unit(place as u8));
        let class = match unit {
            Some(unit) if !self.body.registers.contains(unit) => Class::Special,
            Some(unit) if !self.lifter.env.convention.general.contains(unit) => Class::Float,
            _ => Class::General,
        };
        self.current[place] =
            self.body.name(Home { class, unit, is_bound: class == Class::Special, was_spilled: unit.is_none() });
        self.current[place]
    }

    fn bind(&mut self, name: Name) {
        self.body.homes[name.index()].is_bound = true;
    }

    fn start(&mut self, id: BlockId, entering: Places) {
        let given = |results| Instruction::new(Kind::Given, Vec::new(), results);
        let registers =
            entering.units.iter().map(|unit| Operand::fixed(self.define(unit.0.into()), unit, Access::Write));
        let registers: Vec<Operand> = registers.collect();
        registers
            .iter()
            .filter(|it| self.lifter.callers.contains(it.register.first))
            .for_each(|it| self.body.homes[it.name.index()].is_bound = true);
        let mut instructions = vec![Instruction { anchor: Some(self.body[id].frame), ..given(registers) }];
        for place in (Places { units: Units::NONE, ..entering }).iter() {
            instructions.push(given(vec![Operand::free(self.define(place), Access::Write)]));
        }
        self.body[id].instructions = instructions;
    }

    fn block(&mut self, id: BlockId, frames: &[FrameId]) {
        let lifter = self.lifter;
        for at in lifter.spans[id.index()].clone() {
            let (line, serial) = (&lifter.lines[at], at as u32 + 1);
            self.body[id].notes.push((serial, line.op.notes));
            let (registers, trails) =
                (self.body.registers, line.op.role() == Role::Nop || line.op.effects.loads && line.is_anchor);
            if let Some(call) = self.body[id].instructions.last_mut().filter(|last| last.op().is_some_and(Op::is_call))
                && trails
                && call.serial + 1 == serial
                && !line.op.writes().meets(registers | lifter.callers | lifter.env.convention.stack_pointer)
                && line.op.effects.flow == lathe_isa::Flow::Next
            {
                (call.trailer, call.anchor) = (Some(line.op.instruction), Some(frames[at]));
                call.clobbers -= line.op.writes();
                continue;
            }
            for mut instruction in
                if line.transfers.is_empty() { vec![self.instruction(line)] } else { self.transfers(line) }
            {
                (instruction.serial, instruction.anchor) = (serial, line.is_anchor.then_some(frames[at]));
                let unsaved = self.body.frame(frames[at]).unsaved;
                for result in &instruction.results {
                    let home = &mut self.body.homes[result.name.index()];
                    home.is_bound |= line.step.is_keeping || home.unit.is_some_and(|unit| unsaved.contains(unit));
                }
                self.body[id].instructions.push(instruction);
            }
        }
    }

    fn transfers(&mut self, line: &Line) -> Vec<Instruction> {
        let mut made = Vec::new();
        for transfer in &line.transfers {
            let (slot, register) = (Unit::COUNT + transfer.slot, usize::from(transfer.unit.0));
            let (to, from) = if line.op.effects.stores { (slot, register) } else { (register, slot) };
            let (from, to) = (self.current[from], self.define(to));
            let operands = |name| [(Register::from(transfer.unit), name)];
            made.push(match transfer.extension {
                Some(op) => {
                    Instruction::of(self.lifter.env, op.at(line.op.site), &operands(from), &operands(to), Units::NONE)
                }
                None => Instruction::copy(to, from),
            });
        }
        made
    }

    fn instruction(&mut self, line: &Line) -> Instruction {
        let (env, mut op) = (self.lifter.env, Op { notes: Default::default(), ..line.op });
        let (mut reads, mut writes) =
            (line.reads | line.merged | (line.kept & line.writes & line.live_after), line.writes);
        let flags = env.convention.flags;
        if writes.meets(flags)
            && !(writes & flags).meets(line.live_after)
            && let Some(plain) = env.with_flags(&op, false).filter(|_| !line.is_rigid)
        {
            (op, writes) = (plain, writes - flags);
            reads -= flags - op.reads;
        }
        let clobbers =
            if op.is_call() { core::mem::replace(&mut writes, line.writes & line.live_after) } else { Units::NONE };
        let inputs: Vec<(Register, Name)> =
            reads.iter().map(|unit| (unit.into(), self.current[usize::from(unit.0)])).collect();
        let results: Vec<(Register, Name)> =
            writes.iter().map(|unit| (unit.into(), self.define(unit.0.into()))).collect();
        // What is not allocated is never copied, and neither is part of a vector.
        let choices = env.registers(&op).filter(|(register, _)| register.count > 1).map(|(register, _)| register);
        let packed = if op.is_vector() { env.convention.vector } else { choices.collect() };
        let counter = matches!(op.role(), Role::LoopStart { .. } | Role::LoopEnd { .. }).then(|| op.writes());
        for &(register, name) in inputs.iter().chain(&results) {
            if (packed | counter.unwrap_or_default()).contains(register.first) {
                self.bind(name);
            }
        }
        if line.is_rigid {
            let fixed = |operands: &[(Register, Name)], access| {
                operands.iter().map(|&(at, name)| Operand::fixed(name, at, access)).collect()
            };
            return Instruction {
                clobbers,
                ..Instruction::new(Kind::Op(op), fixed(&inputs, Access::Read), fixed(&results, Access::Write))
            };
        }
        match (&inputs[..], &results[..]) {
            (&[(_, from)], &[(_, to)])
                if self.body.home(from).class == self.body.home(to).class
                    && self.body.home(to).class != Class::Special
                    && (op.guard(), op.is_vector()) == (Guard::Always, false)
                    && copy_of(env, &op).is_some() =>
            {
                Instruction::copy(to, from)
            }
            _ => Instruction::of(env, op, &inputs, &results, line.merged),
        }
    }
}
