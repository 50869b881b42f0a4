//! Checks an allocation by following each name through the registers and slots. It uses nothing that the allocator
//! computed but the steps themselves.

use alloc::{vec, vec::Vec};

use lathe_isa::{Guard, Register, Units};

use super::{Allocation, Step};
use crate::{
    analysis::cfg::Cfg,
    function::{At, BlockId},
    ir::{Body, Class, Frame, Instruction, Kind, Name},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    /// A register, by its first unit and its size.
    Register(u8, u8),
    Slot(u32),
    /// What an instruction would give if it ran again.
    Result(At),
}

impl From<Register> for Cell {
    fn from(register: Register) -> Self {
        Self::Register(register.first.0, register.count)
    }
}

/// What is sure to be where.
#[derive(Clone, Default)]
struct State(Vec<(Name, Cell)>);

impl State {
    fn holds(&self, cell: Cell, name: Name) -> bool {
        self.0.contains(&(name, cell))
    }

    fn destroy(&mut self, units: Units) {
        self.0.retain(|it| !matches!(it.1, Cell::Register(first, count) if units.meets(Units::run(lathe_isa::Unit(first), count))));
    }

    fn names(&self, cell: Cell) -> Vec<Name> {
        self.0.iter().filter(|it| it.1 == cell).map(|it| it.0).collect()
    }

    fn fill(&mut self, register: Register, names: Vec<Name>) {
        self.destroy(register.units());
        self.0.extend(names.into_iter().map(|name| (name, register.into())));
    }

    /// Lets each first name stand for what the second does, all at once.
    fn rename(&mut self, pairs: &[(Name, Name)]) {
        let aliases = self
            .0
            .iter()
            .flat_map(|&(name, cell)| pairs.iter().filter(move |pair| pair.1 == name).map(move |pair| (pair.0, cell)));
        let aliases: Vec<(Name, Cell)> = aliases.collect();
        self.0.retain(|entry| pairs.iter().all(|pair| pair.0 != entry.0));
        self.0.extend(aliases);
    }
}

/// Whether every instruction runs once, in order, and finds what it names in registers that it can use.
pub fn is_faithful(body: &Body, cfg: &Cfg, allocation: &Allocation) -> bool {
    let is_whole = |&id: &BlockId| {
        let own = |step: &Step| if let Step::Run(at, _) | Step::Skip(at) = *step { Some(at) } else { None };
        allocation.steps[id.index()]
            .iter()
            .filter_map(own)
            .eq((0..body[id].instructions.len()).map(|index| id.at(index)))
    };
    let live = crate::ir::live::Live::of(body, cfg, |_| true);
    let (mut states, mut is_stale) = (vec![None; body.blocks.len()], vec![false; body.blocks.len()]);
    (states[BlockId::ROOT.index()], is_stale[BlockId::ROOT.index()]) = (Some(State::default()), true);
    while is_stale.contains(&true) {
        for &id in &cfg.order {
            let Some(mut state) =
                core::mem::take(&mut is_stale[id.index()]).then(|| states[id.index()].clone()).flatten()
            else {
                continue;
            };
            let mut frame = body.frame(body[id].frame);
            if !allocation.steps[id.index()].iter().all(|step| follow(body, step, &mut frame, &mut state)) {
                return false;
            }
            for next in body.outline[id].successors() {
                let (mut state, phis) = (state.clone(), &body[next].phis);
                state.rename(&phis.iter().filter_map(|phi| Some((phi.result, phi.from(id)?))).collect::<Vec<_>>());
                state.0.retain(|entry| live.enters(next, entry.0) || phis.iter().any(|phi| phi.result == entry.0));
                state.0.sort_unstable();
                is_stale[next.index()] |= match &mut states[next.index()] {
                    Some(State(known)) => {
                        known.extract_if(.., |entry| state.0.binary_search(entry).is_err()).count() > 0
                    }
                    unknown => unknown.replace(state).is_none(),
                };
            }
        }
    }
    cfg.order.iter().all(is_whole)
}

/// Whether no move or reload goes to a register that its frame does not have. A whole function may need one that does.
pub fn keeps_unsaved(body: &Body, allocation: &Allocation) -> bool {
    body.blocks.iter().zip(&allocation.steps).all(|(block, steps)| {
        let mut frame = block.frame;
        steps.iter().all(|step| match *step {
            Step::Run(at, _) => (frame = block.instructions[at.index as usize].anchor.unwrap_or(frame), true).1,
            _ => step.written().all(|register| !register.units().meets(body.frame(frame).unsaved)),
        })
    })
}

fn follow<'b>(body: &'b Body, step: &Step, frame: &mut &'b Frame, state: &mut State) -> bool {
    let instruction = |at: At| &body[at.block].instructions[at.index as usize];
    let may_write =
        |register: Register| body.registers.contains(register.first) && !register.units().meets(frame.unsaved);
    match *step {
        Step::Run(at, ref registers) => {
            *frame = instruction(at).anchor.map_or(*frame, |id| body.frame(id));
            return run(body, at, instruction(at), registers, frame, state);
        }
        Step::Skip(at) => match (instruction(at), &instruction(at).results[..]) {
            (Instruction { kind: Kind::Copy, inputs, .. }, [to]) => state.rename(&[(to.name, inputs[0].name)]),
            (skipped, [result]) if is_repeatable(skipped) => {
                state.0.retain(|entry| entry.0 != result.name && entry.1 != Cell::Result(at));
                state.0.push((result.name, Cell::Result(at)));
            }
            _ => return false,
        },
        // A bound name may be given to the caller's own register.
        Step::Move { to, from } if body.registers.contains(to.first) => {
            let names = state.names(from.into());
            state.fill(to, names);
        }
        Step::Swap(one, other) if may_write(one) && may_write(other) => {
            let names = [one, other].map(|it| state.names(it.into()));
            [other, one].into_iter().zip(names).for_each(|(to, names)| state.fill(to, names));
        }
        Step::Load { to, slot } if frame.base.is_some() => state.fill(to, state.names(Cell::Slot(slot))),
        Step::Store { slot, from } if frame.base.is_some() => {
            let names = state.names(from.into());
            state.0.retain(|entry| entry.1 != Cell::Slot(slot));
            state.0.extend(names.into_iter().map(|name| (name, Cell::Slot(slot))));
        }
        Step::Remake { to, at } if instruction(at).inputs.iter().all(|it| state.holds(it.register.into(), it.name)) => {
            state.fill(to, state.names(Cell::Result(at)))
        }
        _ => return false,
    }
    true
}

fn is_repeatable(instruction: &Instruction) -> bool {
    let is_plain = instruction.op().is_none_or(|op| op.is_pure() && op.guard() == Guard::Always);
    is_plain && instruction.anchor.is_none() && instruction.results.len() == 1
}

fn run(
    body: &Body,
    at: At,
    instruction: &Instruction,
    registers: &[Register],
    frame: &Frame,
    state: &mut State,
) -> bool {
    let (inputs, results) = registers.split_at(instruction.inputs.len());
    let written: Units = results.iter().copied().collect();
    let are_allowed = instruction.operands().zip(registers).all(|(operand, &register)| {
        let choices = operand.choices.filter(|_| body.home(operand.name).class != Class::Special);
        choices.map_or(register == operand.register, |allowed| allowed.contains(register.first))
    });
    let are_read = instruction.inputs.iter().zip(inputs).all(|(input, &register)| {
        state.holds(register.into(), input.name)
            && input.tie.is_none_or(|tie| results[usize::from(tie)] == register)
            && !(input.is_apart && register.units().meets(written))
    });
    let are_written =
        instruction.results.iter().zip(results).all(|(result, register)| match body.home(result.name).binding() {
            Some(unit) => unit == register.first,
            None => !register.units().meets(frame.unsaved),
        });
    state.destroy(written | instruction.clobbers);
    state.0.retain(|entry| entry.1 != Cell::Result(at) && instruction.results.iter().all(|it| it.name != entry.0));
    state.0.extend(instruction.results.iter().zip(results).map(|(result, &register)| (result.name, register.into())));
    if is_repeatable(instruction)
        && instruction.inputs.iter().all(|input| body.home(input.name).class == Class::Special)
    {
        state.0.push((instruction.results[0].name, Cell::Result(at)));
    }
    are_allowed && are_read && are_written && written.len() == results.iter().map(|it| usize::from(it.count)).sum()
}
