//! Arm's dialect: Thumb only, with implicit addends.

mod attributes;
mod directives;
mod divided;
mod implicit;
mod processor;
mod unwind;

use alloc::string::String;

use lathe_isa::{Flow, Instruction, InstructionSet, Origin, arm::feature::BASELINE};
use object::elf::{self, RelocationType};

use crate::{
    attributes::Attributes,
    dialect::{Contents, DataOperator, Dialect, Facts, Gap, Relaxation},
    object::Object,
    parse::Parser,
    program::{Program, SymbolId},
};

/// What Arm's flags and directives remember.
#[derive(Default)]
pub struct State {
    pub processor: processor::Processor,
    /// Those that the source states.
    pub attributes: Attributes,
    unwind: unwind::State,
    implicit_block: Option<implicit::Block>,
}

pub struct Arm;

const fn word(suffix: &'static str, relocation: RelocationType) -> DataOperator {
    DataOperator { suffix, bytes: 4, relocation }
}

/// The operator of the 31-bit offsets in unwind tables.
const OFFSET_31: u8 = 0;
/// `R_ARM_GOT_BREL` and `R_ARM_BASE_PREL`, under their older names.
const GOT_ENTRY: RelocationType = elf::R_ARM_GOT32;
const GOT_BASE: RelocationType = elf::R_ARM_GOTPC;

const LONG_BRANCHES: [RelocationType; 3] = [elf::R_ARM_THM_PC22, elf::R_ARM_THM_JUMP24, elf::R_ARM_THM_JUMP19];

static FACTS: Facts = Facts {
    comment: b'@',
    double_slash_comments: true,
    dollar_is_location: false,
    register_aliases: true,
    argument_characters: b"[]{}#",
    directives: directives::DIRECTIVES,
    data_operators: &[
        word("(prel31)", elf::R_ARM_PREL31),
        word("(got)", GOT_ENTRY),
        word("(gotoff)", elf::R_ARM_GOTOFF),
        word("(got_prel)", elf::R_ARM_GOT_PREL),
        word("(target1)", elf::R_ARM_TARGET1),
        word("(target2)", elf::R_ARM_TARGET2),
        word("(sbrel)", elf::R_ARM_SBREL32),
        word("(tlsgd)", elf::R_ARM_TLS_GD32),
        word("(tlsldm)", elf::R_ARM_TLS_LDM32),
        word("(tlsldo)", elf::R_ARM_TLS_LDO32),
        word("(gottpoff)", elf::R_ARM_TLS_IE32),
        word("(tpoff)", elf::R_ARM_TLS_LE32),
    ],
    relaxation: Relaxation::Predictive,
    instruction_alignment: 1,
    instruction_address_mask: 0,
    local_common_alignment: 1,
    code_size_power: Some(2),
    linker_relaxes: false,
    explicit_addends: false,
    function_bias: 1,
    code_symbol: Some("$t"),
    machine: elf::EM_ARM,
    code_alignment: 2,
    data_alignment: -4,
    return_column: 14,
    initial_frame: &[gimli::DW_CFA_def_cfa.0, 13, 0],
    frame_version: 1,
    eh_frame_alignment: None,
};

/// Whether an instruction takes a label's address, as `adr` does, rather than loading from it or going to it.
fn takes_address(set: &dyn InstructionSet, instruction: Instruction) -> bool {
    let effects = set.effects(instruction);
    let is_word_relative = |fixup: &lathe_isa::Fixup| matches!(fixup.origin, Origin::Relative { align: 4, .. });
    effects.flow == Flow::Next
        && !effects.loads
        && !effects.pinned
        && set.fixups(instruction).iter().any(is_word_relative)
}

fn is_function(program: &Program, symbol: SymbolId) -> bool {
    program.with_aliased(symbol).into_iter().any(|symbol| program.symbol(symbol).is_function())
}

impl Dialect for Arm {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn configure(&self, program: &mut Program) -> Result<(), String> {
        program.has_named_model = program.arm.processor.apply_flags(&program.options.machine_flags)?;
        program.has_older_syntax = true;
        program.features = program.arm.processor.features;
        Ok(())
    }

    fn frame_register(&self, set: &dyn InstructionSet, name: &[u8]) -> Option<u16> {
        const FIRST_DOUBLE: u16 = 256;
        const FIRST_SINGLE: u16 = 64;
        if name.eq_ignore_ascii_case(b"ra_auth_code") {
            return Some(143);
        }
        let register = set.register_named(name)?;
        match (register.first.0.checked_sub(lathe_isa::arm::unit::S0.0), register.count) {
            (Some(single), 1) => Some(FIRST_SINGLE + u16::from(single)),
            (Some(single), 2) => Some(FIRST_DOUBLE + u16::from(single / 2)),
            _ => set.dwarf_number(register.first),
        }
    }

    fn older_instruction(&self, parser: &mut Parser, text: &[u8]) -> bool {
        divided::instruction(parser, text).is_some()
    }

    fn retry_instruction(&self, parser: &mut Parser, text: &[u8]) -> bool {
        parser.program.arm.processor.has_implicit_blocks && implicit::guard(parser, text).is_some()
    }

    fn before_layout(&self, program: &mut Program) {
        unwind::lower(program);
    }

    fn may_shorten(&self, program: &Program, instruction: Instruction, symbol: SymbolId) -> bool {
        let named = program.symbol(symbol);
        if named.is_temporary() && !named.is_global() && !is_function(program, symbol) {
            return true;
        }
        let may_be_replaced = named.is_global() && program.symbols[symbol].other.visibility() == elf::STV_DEFAULT;
        let is_branch = matches!(program.set.effects(instruction).flow, Flow::Jump | Flow::Branch);
        !named.is_weak() && if is_branch { !may_be_replaced } else { !is_function(program, symbol) }
    }

    fn pad_code(&self, object: &mut Object, bytes: u32, gap: Gap) {
        const BLOCK: u32 = 64;
        const NOP: [u8; 2] = [0x00, 0xbf];
        const MOVE_TO_ITSELF: [u8; 2] = [0xc0, 0x46];
        const WIDE_NOP: [u8; 4] = [0xaf, 0xf3, 0x00, 0x80];
        if bytes % 2 == 1 {
            object.map_as(Contents::Data);
            object.append(&[0]);
        }
        if bytes >= 2 {
            object.map_as(Contents::Code);
            // GNU as pads for the processor that the file ends with, and leaves whole blocks as zeros.
            let nops = if gap == Gap::Alignment { bytes % BLOCK } else { bytes };
            if object.program.features.has(BASELINE) {
                object.append_repeated(&MOVE_TO_ITSELF, nops / 2);
            } else {
                object.append_repeated(&NOP, nops / 2 % 2);
                object.append_repeated(&WIDE_NOP, nops / 4);
            }
            object.append_repeated(&[0], bytes - nops);
        }
    }

    fn resolves_locally(&self, program: &Program, relocation: RelocationType, symbol: SymbolId) -> bool {
        let symbol = program.symbol(symbol);
        // Only a branch can be sent on to another definition, through a veneer.
        let is_branch = LONG_BRANCHES.contains(&relocation);
        !symbol.is_indirect_function() && if is_branch { !symbol.is_global() } else { !symbol.is_weak() }
    }

    fn address_bias(&self, program: &Program, instruction: Instruction, symbol: SymbolId) -> i64 {
        (is_function(program, symbol) && takes_address(program.set, instruction)).into()
    }

    /// The linker adds the Thumb bit. GNU as forgets that for a local label that only `.thumb_func` marks.
    fn relocates_distance(&self, program: &Program, symbol: SymbolId) -> bool {
        let named = program.symbol(symbol);
        let is_typed = program.with_aliased(symbol).into_iter().any(|symbol| program.symbols[symbol].is_typed);
        named.is_weak() || is_function(program, symbol) && (is_typed || named.is_global())
    }

    fn data_relocation(&self, bytes: u8) -> Option<RelocationType> {
        match bytes {
            1 => Some(elf::R_ARM_ABS8),
            2 => Some(elf::R_ARM_ABS16),
            4 => Some(elf::R_ARM_ABS32),
            _ => None,
        }
    }

    fn relative_relocation(&self, absolute: RelocationType, symbol: &[u8]) -> Option<RelocationType> {
        match absolute {
            elf::R_ARM_ABS32 if symbol == b"_GLOBAL_OFFSET_TABLE_" => Some(GOT_BASE),
            elf::R_ARM_ABS32 => Some(elf::R_ARM_REL32),
            elf::R_ARM_THM_MOVW_ABS_NC => Some(elf::R_ARM_THM_MOVW_PREL_NC),
            elf::R_ARM_THM_MOVT_ABS => Some(elf::R_ARM_THM_MOVT_PREL),
            _ => None,
        }
    }

    fn needs_symbol(&self, program: &Program, relocation: RelocationType, symbol: SymbolId) -> bool {
        // A function's symbol carries the Thumb bit, and few instructions have room for an addend. GNU ld 2.44
        // refuses a long branch to a label that is no function, unless the relocation names its section.
        let is_plain_word = [elf::R_ARM_ABS32, elf::R_ARM_REL32, elf::R_ARM_PREL31].contains(&relocation);
        !(is_plain_word || LONG_BRANCHES.contains(&relocation)) || is_function(program, symbol)
    }

    fn is_thread_local(&self, relocation: RelocationType) -> bool {
        (elf::R_ARM_TLS_GD32..=elf::R_ARM_TLS_LE32).contains(&relocation)
    }

    fn finish(&self, object: &mut Object) -> u32 {
        attributes::write(object);
        elf::EF_ARM_EABI_VER5.0
    }
}
