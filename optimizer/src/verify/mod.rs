//! Checks a function's statements as the processor would meet them. It uses nothing that the passes computed.

#[cfg(feature = "riscv")]
pub mod configuration;
#[cfg(feature = "riscv")]
mod vector_state;

use alloc::{string::String, vec, vec::Vec};

use hashbrown::HashMap;
use lathe_assembler::{Kind, Place, Program, SectionId, Statement, SymbolId};
use lathe_isa::{Argument, Context, Effects, ExpressionId, Flow, Guard, Instruction, ParseState, Role, Unit};

/// An instruction that breaks a rule.
pub type Fault = (Place, &'static str);

pub const COUNTER_UNSET: &str = "this loop end can be reached with its count unset or overwritten";

/// The states that the loop hardware may be in, as a set.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Possible {
    counting: bool,
    idle: bool,
    masked: bool,
    unmasked: bool,
    /// No count has been put aside, as an inner loop does with that of the loop around it.
    unsaved: bool,
}

impl Possible {
    const OUTSIDE: Self = Self { counting: false, idle: true, masked: false, unmasked: true, unsaved: true };

    fn or(self, other: Self) -> Self {
        Self {
            counting: self.counting | other.counting,
            idle: self.idle | other.idle,
            masked: self.masked | other.masked,
            unmasked: self.unmasked | other.unmasked,
            unsaved: self.unsaved | other.unsaved,
        }
    }
}

/// A function's instructions in order.
pub struct Listing {
    pub code: Vec<(Instruction, Effects, Place)>,
    /// The instruction that each one branches to, where that is in the function.
    pub targets: Vec<Option<usize>>,
    /// For each instruction, and for the end, whether some branch goes there.
    is_target: Vec<bool>,
    /// Where the linker may put a branch, and where that would go.
    switches: HashMap<usize, usize>,
}

impl Listing {
    pub fn of(program: &Program, statements: &[Statement], home: SectionId, switches: &[[SymbolId; 2]]) -> Self {
        let (mut code, mut labels, mut section) = (Vec::new(), HashMap::<SymbolId, usize>::new(), home);
        for statement in statements {
            match statement.kind {
                Kind::Section(entered) => section = entered,
                Kind::Label(symbol) if section == home => _ = labels.insert(symbol, code.len()),
                Kind::Instruction(instruction) if section == home => {
                    code.push((instruction, program.effects(instruction), statement.place))
                }
                _ => {}
            }
        }
        let target = |(instruction, effects, _): &(Instruction, Effects, Place)| {
            let operand = instruction.symbolic().filter(|_| matches!(effects.flow, Flow::Jump | Flow::Branch))?;
            let (symbol, mut offset) = program.as_symbol(operand)?;
            // GCC writes a far branch on POWER as a near one to `$+8`, over a jump.
            let mut index = *labels.get(&symbol)?;
            while let (1..=16, Some(&(passed, ..))) = (offset, code.get(index)) {
                (offset, index) = (offset - i64::from(program.instruction_set().size(passed)), index + 1);
            }
            Some(index)
        };
        let (targets, mut is_target): (Vec<_>, _) = (code.iter().map(target).collect(), vec![false; code.len() + 1]);
        targets.iter().flatten().for_each(|&target| is_target[target] = true);
        let switches = switches
            .iter()
            .filter_map(|[from, to]| Some((*labels.get(from)?, *labels.get(to)?)))
            .collect::<HashMap<usize, usize>>();
        switches.values().for_each(|&target| is_target[target] = true);
        Self { code, targets, is_target, switches }
    }

    /// Whether control is sure to be able to go from instruction `index` to the one after it. A call that stands
    /// before a branch's target may be one that never returns.
    pub fn continues(&self, program: &Program, index: usize) -> bool {
        let (instruction, effects, _) = self.code[index];
        let (call, last, _) = self.code[index - usize::from(index > 0 && effects.role == Role::Nop)];
        let may_stop = last.flow == Flow::Call && self.is_target[index + 1] && !saves_registers(program, call);
        instruction.guard() != Guard::Always
            || !(may_stop || matches!(effects.flow, Flow::Jump | Flow::Return | Flow::Indirect | Flow::Table))
    }

    pub fn faults(&self, program: &Program, counter: Option<Unit>) -> Vec<Fault> {
        let mut faults = Vec::new();
        self.check_blocks(program, &mut faults);
        for &switch in self.switches.keys().filter(|&&switch| self.is_target.get(switch + 1) == Some(&true)) {
            let (_, effects, place) = self.code[switch];
            faults.extend(
                (effects.flow == Flow::Jump).then_some((place, "the linker's branch would overwrite code that runs")),
            );
        }
        if let Some(counter) = counter.filter(|_| {
            self.code
                .iter()
                .any(|(_, effects, _)| matches!(effects.role, Role::LoopStart { .. } | Role::LoopEnd { .. }))
        }) {
            self.check_loops(program, counter, &mut faults);
        }
        faults
    }

    /// Each guard must be the one that the assembler reads from the block's opener.
    fn check_blocks(&self, program: &Program, faults: &mut Vec<Fault>) {
        let mut state = ParseState { features: program.instruction_set().features(), ..ParseState::default() };

        for (index, &(instruction, effects, place)) in self.code.iter().enumerate() {
            let slot = state.open_slots.pop();
            let is_loop = matches!(effects.role, Role::LoopStart { .. } | Role::LoopEnd { .. });
            if slot.unwrap_or_default() != instruction.guard() {
                faults.push((place, "this instruction does not match its block's mask"));
            } else if slot.is_some() && (self.is_target[index] || is_loop) {
                faults.push((place, "a branch target or loop instruction is inside a block"));
            }
            if matches!(effects.role, Role::OpenBlock { .. } | Role::CompareAndOpenBlock { .. }) {
                _ = program.instruction_set().parse(
                    program.instruction_text(instruction).as_bytes(),
                    &mut state,
                    &mut NoExpressions,
                );
            }
        }
    }

    fn check_loops(&self, program: &Program, counter: Unit, faults: &mut Vec<Fault>) {
        // A counter that is not a general register is written for no other purpose.
        let dedicated = !program.instruction_set().convention().general.contains(counter);
        let mut states = vec![Possible::default(); self.code.len() + 1];
        for entry in 0..self.code.len() {
            let mut work =
                if states[entry] == Possible::default() { vec![(entry, Possible::OUTSIDE)] } else { continue };
            while let Some((index, arriving)) = work.pop() {
                let state = states[index].or(arriving);
                if core::mem::replace(&mut states[index], state) == state || index == self.code.len() {
                    continue;
                }
                let effects = self.code[index].1;
                let (started, stopped) = (
                    Possible { counting: true, idle: false, ..state },
                    Possible { counting: false, idle: true, ..state },
                );
                let (taken, next) = match effects.role {
                    Role::LoopStart { tail_bits: Some(_) } => {
                        (stopped, Possible { masked: true, unmasked: false, ..started })
                    }
                    Role::LoopStart { .. } => (stopped, started),
                    Role::LoopEnd { tail_predicated: true } => {
                        (state, Possible { unsaved: state.unsaved, ..Possible::OUTSIDE })
                    }
                    Role::ClearTail => (state, Possible { masked: false, unmasked: true, ..state }),
                    Role::LoopEnd { .. } => (state, state),
                    _ if effects.flow == Flow::Call && !saves_registers(program, self.code[index].0) => {
                        (stopped, stopped)
                    }
                    _ if effects.writes.contains(counter) => {
                        let restores = !state.unsaved && (effects.loads || is_move(effects));
                        (stopped, if dedicated || restores { started } else { stopped })
                    }
                    _ if effects.reads.contains(counter) && (effects.stores || is_move(effects)) => {
                        (state, Possible { unsaved: state.idle, ..state })
                    }
                    _ => (state, state),
                };
                work.extend(self.switches.get(&index).map(|&target| (target, state)));
                work.extend(self.targets[index].map(|target| (target, taken)));
                // What follows a switch's jump is room for the linker's branch, and no way into the function.
                let continues = self.continues(program, index) || self.switches.contains_key(&index);
                work.extend(continues.then_some((index + 1, next)));
            }
        }
        for (index, (&(_, effects, place), state)) in self.code.iter().zip(states).enumerate() {
            let leaves = effects.flow != Flow::Next && self.targets[index].is_none();
            faults.extend(match effects.role {
                Role::LoopEnd { .. } if state.idle => Some((place, COUNTER_UNSET)),
                Role::LoopEnd { tail_predicated } if if tail_predicated { state.unmasked } else { state.masked } => {
                    Some((place, "this loop end does not match its start"))
                }
                Role::LoopStart { .. } if state.masked => Some((place, "a loop starts under tail predication")),
                _ if leaves && state.masked => Some((place, "control leaves the function under tail predication")),
                _ => None,
            });
        }
    }
}

fn is_move(effects: Effects) -> bool {
    effects.reads.iter().count() == 1 && effects.writes.iter().count() == 1
}

/// Whether a call is to one of POWER's routines for saving and restoring registers, which leave the counter alone.
fn saves_registers(program: &Program, call: Instruction) -> bool {
    let callee = call.symbolic().and_then(|operand| program.as_symbol(operand));
    let starts = ["_savegpr", "_savefpr", "_savevr", "_restgpr", "_restfpr", "_restvr"];
    callee.is_some_and(|(symbol, _)| {
        starts.iter().any(|start| program.symbol(symbol).name().starts_with(start.as_bytes()))
    })
}

/// A block's opener has no expression in it.
struct NoExpressions;

impl Context for NoExpressions {
    fn expression(&mut self, _: &[u8]) -> Result<(Argument, usize), String> {
        Err(String::new())
    }

    fn group(&mut self, _: &[Argument]) -> ExpressionId {
        ExpressionId(core::num::NonZeroU32::MAX)
    }

    fn literal(&mut self, _: Argument, _: u8) -> ExpressionId {
        self.group(&[])
    }

    fn register_alias(&self, _: &[u8]) -> Option<&[u8]> {
        None
    }

    fn warn(&mut self, _: &str) {}
}
