//! Finds RISC-V vector instructions that may run while `vtype` is invalid.

use alloc::{vec, vec::Vec};

use lathe_assembler::Program;
use lathe_isa::{
    Flow, Instruction, InstructionSet, Operand, Role, Unit,
    riscv::{demands, unit},
};

use super::{Fault, Listing};

/// A `vtype`. The width and the ratio SEW/LMUL are logarithms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Type {
    pub width: i8,
    pub ratio: i8,
    pub is_tail_agnostic: bool,
    pub is_mask_agnostic: bool,
}

impl Type {
    /// Whether every processor with the whole vector extension has it, or every one with any part of that.
    pub fn is_legal(self, has_whole_extension: bool) -> bool {
        self.width.max(self.ratio) <= if has_whole_extension { 6 } else { 5 }
    }
}

/// The operands of a `vsetvli` or `vsetivli`.
#[derive(Clone, Copy)]
pub struct Request {
    pub result: Unit,
    /// A register or a constant, unless the length is to stay.
    pub length: Option<Result<Unit, i64>>,
    pub kind: Type,
}

pub fn request(isa: &dyn InstructionSet, instruction: Instruction) -> Option<Request> {
    let operands = (isa.effects(instruction).role == Role::Configure).then(|| isa.operands(instruction))?;
    let [Operand::Register(result, _), length, Operand::Immediate(bits)] = operands[..] else { return None };
    let length = match length {
        Operand::Immediate(length) => Some(Err(length)),
        Operand::Register(register, _) if register.first != unit::ZERO => Some(Ok(register.first)),
        _ => (result.first != unit::ZERO).then_some(Err(-1)),
    };
    // Reserved bits make a width that nothing has.
    let width = if bits > 0xff { 11 } else { 3 + (bits >> 3 & 7) as i8 };
    let ratio = width - [0, 1, 2, 3, -4, -3, -2, -1][bits as usize & 7];
    let kind = Type { width, ratio, is_tail_agnostic: bits & 0x40 != 0, is_mask_agnostic: bits & 0x80 != 0 };
    Some(Request { result: result.first, length, kind })
}

// A set of states has a bit for each ratio, and these.
/// Left by a caller or callee that owes nothing.
const UNSET: u16 = 1 << 13;
const INVALID: u16 = 1 << 14;
/// Set in a way that is not known.
const TRUSTED: u16 = 1 << 15;

impl Listing {
    /// `is_global` says that the function's callers keep to the convention, which leaves `vtype` unspecified.
    pub fn vector_faults(&self, program: &Program, is_global: bool) -> Vec<Fault> {
        let isa = program.instruction_set();
        let mut states = vec![0; self.code.len() + 1];
        let mut work = vec![(0, if is_global { UNSET } else { TRUSTED })];
        while let Some((index, arriving)) = work.pop() {
            let state = states[index] | arriving;
            if core::mem::replace(&mut states[index], state) == state || index == self.code.len() {
                continue;
            }
            let (instruction, effects, _) = self.code[index];
            let callee = || instruction.symbolic().and_then(|operand| program.as_symbol(operand));
            let after = match request(isa, instruction) {
                Some(Request { kind, .. }) if !kind.is_legal(true) => INVALID,
                Some(Request { kind, .. }) => 1 << kind.ratio,
                None if effects.flow == Flow::Call
                    && callee().is_some_and(|(name, _)| !program.symbol(name).is_defined()) =>
                {
                    UNSET
                }
                None if effects.flow == Flow::Call || effects.writes.contains(unit::VTYPE) => TRUSTED,
                // One warning is enough for each way in.
                None if demands(instruction).is_some() && state & (UNSET | INVALID) != 0 => {
                    state & !(UNSET | INVALID) | TRUSTED
                }
                None => state,
            };
            work.extend(
                self.targets[index]
                    .into_iter()
                    .chain(self.continues(program, index).then_some(index + 1))
                    .map(|next| (next, after)),
            );
        }
        let fault = |(&(instruction, _, place), state): (&(Instruction, _, _), u16)| {
            let keeping = request(isa, instruction).filter(|found| found.length.is_none());
            if keeping.is_some_and(|found| !found.kind.is_legal(true)) {
                return Some((place, "`vsetvli zero, zero` cannot keep `vl` with a type that is not legal"));
            }
            let other_ratios = keeping.map_or(0, |found| state & 0x7f & !(1 << found.kind.ratio));
            let message = match state & (UNSET | INVALID) | other_ratios {
                _ if keeping.is_none() && demands(instruction).is_none() => return None,
                0 => return None,
                INVALID if state == INVALID => "this runs with an invalid vector type",
                bad if bad == other_ratios && bad == state => {
                    "`vsetvli zero, zero` changes VLMAX here, which is reserved"
                }
                bad if bad == other_ratios => "`vsetvli zero, zero` may change VLMAX here, which is reserved",
                _ => {
                    "this may run with an invalid vector type: no `vsetvli` sets one on some path from the entry or a call"
                }
            };
            Some((place, message))
        };
        self.code.iter().zip(states).filter_map(fault).collect()
    }
}
