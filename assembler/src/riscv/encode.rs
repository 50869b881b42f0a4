//! Instructions with symbolic operands: long branches, `auipc` pairs, and what the linker may relax.
//!
//! Since the linker may take out bytes anywhere, even a branch within a section keeps its relocation.

use alloc::string::String;

use lathe_isa::{Flow, Instruction, InstructionSet, Origin, riscv::feature::RELAX};
use object::elf::{self, RelocationType};

use crate::{
    layout::{Ladder, Sum},
    object::{Anchor, Object},
};

const JUMP: u32 = 0x6f;
const ADD_UPPER_TO_PC: u32 = 0x17;
/// The bit that inverts the condition of a compressed branch, and of a full one.
const INVERSIONS: [u32; 2] = [1 << 13, 1 << 12];

/// A branch that no form reaches becomes its inverse over a jump.
pub fn ladder(set: &dyn InstructionSet, instruction: Instruction) -> Option<Ladder> {
    let (effects, ladder) = (set.effects(instruction), Ladder::plain(set, instruction));
    match effects.flow {
        // An `.insn` stays as the source gives it.
        _ if effects.pinned => None,
        Flow::Branch => Some(Ladder { far_size: ladder.least_size + 4, unknown_size: 8, ..ladder }),
        _ => ladder.wider.map(|_| ladder),
    }
}

pub fn encode(object: &mut Object, instruction: Instruction, size: u8) -> Result<(), String> {
    let set = object.program.set;
    let own_size = set.size(instruction);
    let form = if own_size == 2 && size != 2 && size != 6 { object.program.widened(instruction) } else { instruction };
    let Some(&fixup) = set.fixups(form).first() else { return object.encode(form, size) };
    let sum = object.evaluator().sum(fixup.expression)?;
    if object.features.has(RELAX) && object.may_change(sum) {
        return Err("the linker may change this distance, and no relocation fits the field".into());
    }
    let (sum, kind, address) =
        (object.evaluator().fold(sum), RelocationType(fixup.relocation.unwrap_or(0)), object.address());
    let bits = |instruction| u32::from_le_bytes(set.bytes(instruction));
    if own_size == 8 {
        return pair(object, bits(form), kind, sum);
    }
    if size > 4 {
        let over_jump = set.resolve(form, 0, size.into()).map_or(0, bits) ^ INVERSIONS[usize::from(size == 8)];
        object.append(&over_jump.to_le_bytes()[..usize::from(size - 4)]);
        object.relocate_sum(object.address(), elf::R_RISCV_JAL, sum)?;
        object.append(&JUMP.to_le_bytes());
        return Ok(());
    }
    if fixup.origin == Origin::Absolute && !fixup.needs_linker && sum.as_constant().is_some() {
        return object.encode(form, size);
    }
    object.relocate_sum(address, kind, sum)?;
    let mut filled = form;
    if fixup.origin == Origin::Absolute {
        allow_relaxing(object, kind);
    } else if let Some(to) = object.address_here(sum) {
        // A disassembler of the object reads the field.
        filled = set.resolve(form, 0, to.wrapping_sub(address.into())).unwrap_or(form);
    }
    object.append(&set.bytes(filled)[..size.into()]);
    Ok(())
}

fn pair(object: &mut Object, second: u32, kind: RelocationType, sum: Sum) -> Result<(), String> {
    let (address, base) = (object.address(), second >> 15 & 31);
    object.relocate_sum(address, kind, sum)?;
    allow_relaxing(object, kind);
    object.append(&(ADD_UPPER_TO_PC | base << 7).to_le_bytes());
    if kind != elf::R_RISCV_CALL_PLT {
        let is_store = second & 0x7b == 0x23;
        let low = if is_store { elf::R_RISCV_PCREL_LO12_S } else { elf::R_RISCV_PCREL_LO12_I };
        let high = object.point(object.section(), address);
        object.relocate_at(address + 4, low, high, 0);
        allow_relaxing(object, low);
    }
    object.append(&second.to_le_bytes());
    Ok(())
}

/// Tells the linker that it may shorten the next instruction, which has this relocation.
fn allow_relaxing(object: &mut Object, kind: RelocationType) {
    let may_relax = match kind {
        elf::R_RISCV_GOT_HI20 | elf::R_RISCV_TLS_GOT_HI20 | elf::R_RISCV_TLS_GD_HI20 => false,
        // For these, GNU as also asks what is in force at the end of the file.
        elf::R_RISCV_PCREL_HI20 | elf::R_RISCV_PCREL_LO12_I | elf::R_RISCV_PCREL_LO12_S => {
            object.program.features.has(RELAX)
        }
        _ => true,
    };
    if may_relax && object.features.has(RELAX) {
        object.relocate_at(object.address(), elf::R_RISCV_RELAX, Anchor::Zero, 0);
        object.mark_relaxable();
    }
}
