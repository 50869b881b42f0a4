//! RISC-V's dialect, whose objects stay right when the linker shortens code.

mod architecture;
mod encode;
mod extensions;
mod options;

use alloc::string::String;

use lathe_isa::{Features, Instruction, InstructionSet, riscv::feature};
use object::elf::{self, RelocationType};

pub use options::State;

use crate::{
    dialect::{Contents, DataOperator, Dialect, Facts, Field, Gap, Relaxation},
    layout::Ladder,
    object::{Anchor, Object},
    program::{Program, SymbolId},
};

pub struct RiscV;

const THREAD_OFFSET_32: u8 = 0;
const THREAD_OFFSET_64: u8 = 1;

static FACTS: Facts = Facts {
    comment: b'#',
    double_slash_comments: false,
    dollar_is_location: false,
    register_aliases: false,
    argument_characters: b"",
    directives: options::DIRECTIVES,
    data_operators: &[
        DataOperator { suffix: "", bytes: 4, relocation: elf::R_RISCV_TLS_DTPREL32 },
        DataOperator { suffix: "", bytes: 8, relocation: elf::R_RISCV_TLS_DTPREL64 },
    ],
    relaxation: Relaxation::Lagging,
    // As in GNU as, only `.text` is aligned unasked.
    instruction_alignment: 0,
    instruction_address_mask: 0,
    local_common_alignment: 1,
    code_size_power: None,
    linker_relaxes: true,
    explicit_addends: true,
    function_bias: 0,
    code_symbol: Some("$x"),
    machine: elf::EM_RISCV,
    code_alignment: 1,
    data_alignment: -4,
    return_column: 1,
    initial_frame: &[gimli::DW_CFA_def_cfa_register.0, 2],
    frame_version: 3,
    eh_frame_alignment: None,
};

impl Dialect for RiscV {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn configure(&self, program: &mut Program) -> Result<(), String> {
        options::configure(program)
    }

    fn frame_register(&self, set: &dyn InstructionSet, name: &[u8]) -> Option<u16> {
        const FIRST_CONTROL_REGISTER: u16 = 4096;
        match set.register_named(name) {
            Some(register) => set.dwarf_number(register.first),
            None => lathe_isa::riscv::control_register(name).map(|number| FIRST_CONTROL_REGISTER + number),
        }
    }

    fn ladder(&self, set: &dyn InstructionSet, instruction: Instruction) -> Option<Ladder> {
        encode::ladder(set, instruction)
    }

    fn reserved_padding(&self, features: Features, power: u8) -> Option<u32> {
        let most = (1u32 << power).saturating_sub(if features.has(feature::C) { 2 } else { 4 });
        (most == 0 || features.has(feature::RELAX)).then_some(most)
    }

    fn pad_code(&self, object: &mut Object, bytes: u32, gap: Gap) {
        const SHORT_NOP: [u8; 2] = [0x01, 0];
        const NOP: [u8; 4] = [0x13, 0, 0, 0];
        if gap == Gap::Final && object.program.features.has(feature::RELAX) {
            return object.append_repeated(&[0], bytes);
        }
        if gap == Gap::Reserved {
            object.relocate_at(object.address(), elf::R_RISCV_ALIGN, Anchor::Zero, bytes.into());
            object.mark_relaxable();
        }
        object.append_repeated(&[0], bytes % 2);
        if bytes >= 2 {
            object.map_as(Contents::Code);
            object.append_repeated(&SHORT_NOP, bytes / 2 % 2);
            object.append_repeated(&NOP, bytes / 4);
        }
    }

    fn encode(&self, object: &mut Object, instruction: Instruction, size: u8) -> Result<(), String> {
        encode::encode(object, instruction, size)
    }

    fn data_relocation(&self, bytes: u8) -> Option<RelocationType> {
        match bytes {
            4 => Some(elf::R_RISCV_32),
            8 => Some(elf::R_RISCV_64),
            _ => None,
        }
    }

    fn relative_relocation(&self, absolute: RelocationType, _: &[u8]) -> Option<RelocationType> {
        (absolute == elf::R_RISCV_32).then_some(elf::R_RISCV_32_PCREL)
    }

    fn difference_relocations(&self, field: Field) -> Option<[RelocationType; 2]> {
        Some(match field {
            Field::Bytes(1) => [elf::R_RISCV_ADD8, elf::R_RISCV_SUB8],
            Field::Bytes(2) => [elf::R_RISCV_ADD16, elf::R_RISCV_SUB16],
            Field::Bytes(4) => [elf::R_RISCV_ADD32, elf::R_RISCV_SUB32],
            Field::Bytes(8) => [elf::R_RISCV_ADD64, elf::R_RISCV_SUB64],
            Field::SixBits => [elf::R_RISCV_SET6, elf::R_RISCV_SUB6],
            Field::FrameStep(1) => [elf::R_RISCV_SET8, elf::R_RISCV_SUB8],
            Field::FrameStep(2) => [elf::R_RISCV_SET16, elf::R_RISCV_SUB16],
            Field::FrameStep(_) => [elf::R_RISCV_SET32, elf::R_RISCV_SUB32],
            Field::Leb => [elf::R_RISCV_SET_ULEB128, elf::R_RISCV_SUB_ULEB128],
            Field::Bytes(_) => return None,
        })
    }

    fn needs_symbol(&self, _: &Program, _: RelocationType, _: SymbolId) -> bool {
        false
    }

    fn is_thread_local(&self, relocation: RelocationType) -> bool {
        (elf::R_RISCV_TPREL_HI20..=elf::R_RISCV_TPREL_ADD).contains(&relocation)
            || (elf::R_RISCV_TLS_DTPREL32..=elf::R_RISCV_TLS_DTPREL64).contains(&relocation)
            || (elf::R_RISCV_TLS_GOT_HI20..=elf::R_RISCV_TLS_GD_HI20).contains(&relocation)
    }

    fn finish(&self, object: &mut Object) -> u32 {
        options::finish(object)
    }
}
