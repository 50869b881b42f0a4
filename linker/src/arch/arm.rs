//! Cortex-M: veneers, calls to absent weak functions, and the rules for build attributes.

use super::{Abi, Backend, Editor, Words, append_code, arm_unwind::UnwindIndex, reaches};
use crate::{
    attributes::{Attributes, Conflict, Scheme, number},
    elf::flag,
    message::{Result, error},
    model::{Link, Relocation, Section, SectionId, Symbol, SymbolId},
    stubs::StubKind,
};
use alloc::{boxed::Box, format};
use lathe_isa::relocation::{Kind, arm::*};
use object::elf;

// Thumb instructions as they lie in a little-endian word.
const NOP_W: u32 = 0x8000_f3af;
const LDR_PC_NEXT_WORD: u32 = 0xf000_f85f;
const MOVW_IP: u32 = 0x0c00_f240;
const MOVT_IP: u32 = 0x0c00_f2c0;
const BX_IP_THEN_NOP: u32 = 0xbf00_4760;

/// The relocations whose value has no Thumb bit.
const ADDRESS_ALONE: [&Kind; 8] = [ABS16, ABS8, THM_PC8, THM_PC12, THM_JUMP11, THM_JUMP8, THM_MOVT_ABS, THM_MOVT_PREL];

const EABI_VERSION: u32 = 0xff00_0000;
const EABI_5: u32 = 0x0500_0000;
const SOFT_FLOAT: u32 = 0x200;
const HARD_FLOAT: u32 = 0x400;

// Tags, from "Addenda to the ABI for the Arm Architecture".
const CPU_RAW_NAME: u64 = 4;
const CPU_NAME: u64 = 5;
const CPU_ARCH: u64 = 6;
const PROFILE: u64 = 7;
const FP_ARCH: u64 = 10;
const FP_NUMBER_MODEL: u64 = 23;
const ALIGN_PRESERVED: u64 = 25;
const HARD_FP_USE: u64 = 27;
const VFP_ARGS: u64 = 28;
const OPTIMIZATION_GOALS: u64 = 30;
const COMPATIBILITY: u64 = 32;
const BTI_USE: u64 = 74;
const PACRET_USE: u64 = 76;
const IN_VFP_REGISTERS: u64 = 1;
const NO_FLOAT_ARGUMENTS: u64 = 3;

const ABI: Abi = Abi {
    machine: elf::EM_ARM,
    page_size: 0x1000,
    got_symbol: b"_GLOBAL_OFFSET_TABLE_",
    small_data_symbol: b"",
    // A control block of two words comes first.
    thread_pointer: |alignment| (alignment.max(8) as i64).wrapping_neg(),
    thread_block: 0,
    words: Words {
        address: ABS32,
        thread_offset: TLS_LE32,
        block_offset: TLS_DTPOFF32,
        module: TLS_DTPMOD32,
        irelative: None,
    },
    branch_bias: -4,
    // A conditional branch reaches 1 MiB.
    stub_group_size: 0xf_0000,
    special_segment: Some((elf::SHT_ARM_EXIDX, elf::PT_ARM_EXIDX)),
    reserved_names: &[],
    attributes: Scheme {
        section_name: b".ARM.attributes",
        section_kind: elf::SHT_ARM_ATTRIBUTES,
        vendor: b"aeabi",
        form: |tag| {
            let is_text = matches!(tag, CPU_RAW_NAME | CPU_NAME) || tag > COMPATIBILITY && tag % 2 == 1;
            (!is_text, is_text || tag == COMPATIBILITY)
        },
        merge: merge_attributes,
    },
};

pub struct Arm;

impl Backend for Arm {
    fn abi(&self) -> &'static Abi {
        &ABI
    }

    fn merge_flags(&self, merged: u32, next: u32) -> core::result::Result<u32, Conflict> {
        let name = |flags: u32| format!("EABI version {}", flags >> 24);
        if (merged ^ next) & EABI_VERSION == 0 { Ok(merged) } else { Err((name(next), name(merged))) }
    }

    fn header_flags(&self, _: u32, attributes: &Attributes) -> u32 {
        EABI_5 | if number(attributes, VFP_ARGS) == IN_VFP_REGISTERS { HARD_FLOAT } else { SOFT_FLOAT }
    }

    fn implicit_addend(&self, kind: &Kind, bytes: &[u8]) -> i64 {
        implicit_addend(kind, bytes)
    }

    fn explain_unsupported(&self, number: u32) -> &'static str {
        match elf::RelocationType(number) {
            elf::R_ARM_PC24 | elf::R_ARM_CALL | elf::R_ARM_JUMP24 | elf::R_ARM_MOVW_ABS_NC | elf::R_ARM_MOVT_ABS => {
                ": this is Arm-state code, which Cortex-M cannot run; pass -mcpu when compiling and when linking"
            }
            _ => "",
        }
    }

    fn mode_bit(&self, symbol: &Symbol) -> u64 {
        u64::from(symbol.kind == elf::STT_FUNC)
    }

    fn function_address(&self, link: &Link, relocation: &Relocation) -> u64 {
        let address = link.address(relocation.symbol);
        let is_thumb = address & 1 != 0 && !ADDRESS_ALONE.contains(&relocation.kind);
        (address & !1).wrapping_add_signed(relocation.addend) | u64::from(is_thumb)
    }

    fn add_support_code(&self, link: &mut Link) {
        if let Some(entry) = link.symbols.values().find(|symbol| symbol.name.starts_with(b"__acle_se_")) {
            let error = error!("secure gateway veneers for CMSE entry functions are not supported");
            link.messages.push(error.in_file(link.objects[entry.object].name()));
        }
    }

    fn start_got(&self, link: &mut Link, got: SectionId) {
        link.sections[got].append(&[0; 12]);
    }

    fn stub_for(&self, link: &Link, section: &Section, relocation: &Relocation) -> Option<StubKind> {
        let kind = if section.has(flag::ARM_PURE_CODE) { StubKind::PureJump } else { StubKind::Jump };
        (!reaches(link, section, relocation, link.destination(relocation.symbol, relocation.addend))).then_some(kind)
    }

    fn add_stub(&self, link: &mut Link, pool: SectionId, kind: StubKind, symbol: SymbolId, addend: i64) -> SymbolId {
        // A plain label or an absolute address lacks the Thumb bit.
        let addend = addend.wrapping_add(i64::from(link.destination(symbol, addend) & 1 == 0));
        let start = link.sections[pool].size as u32;
        link.add_local(b"$t", elf::STT_NOTYPE, pool, start.into());
        if kind == StubKind::PureJump {
            append_code(link, pool, &[MOVW_IP, MOVT_IP, BX_IP_THEN_NOP]);
            link.sections[pool].relocate(start, THM_MOVW_ABS_NC, symbol, addend);
            link.sections[pool].relocate(start + 4, THM_MOVT_ABS, symbol, addend);
        } else {
            append_code(link, pool, &[LDR_PC_NEXT_WORD, 0]);
            link.sections[pool].relocate(start + 4, ABS32, symbol, addend);
            link.add_local(b"$d", elf::STT_NOTYPE, pool, (start + 4).into());
        }
        let name = link.join(&[b"__", link.symbols[symbol].name, b"_veneer"]);
        let stub = link.add_local(name, elf::STT_FUNC, pool, (start | 1).into());
        link.symbols[stub].size = link.sections[pool].size - u64::from(start);
        stub
    }

    fn prepare_branch(&self, link: &Link, relocation: &Relocation, code: &mut [u8]) -> Option<u64> {
        if !link.symbols[relocation.symbol].is_defined() {
            link.format.store(&mut code[..4], NOP_W.into());
            return None;
        }
        // `blx` would enter Arm state, so it becomes `bl`.
        code[3] |= if relocation.kind == THM_CALL { 0x10 } else { 0 };
        Some(link.destination(relocation.symbol, relocation.addend))
    }

    fn editor(&self, link: &mut Link) -> Result<Box<dyn Editor>> {
        Ok(Box::new(UnwindIndex::new(link)?))
    }
}

fn merge_attributes(merged: &mut Attributes, next: &Attributes) -> Option<Conflict> {
    let arguments = |it: &Attributes| {
        Some(number(it, VFP_ARGS)).filter(|&how| how != NO_FLOAT_ARGUMENTS && number(it, FP_NUMBER_MODEL) != 0)
    };
    let convention = |how| if how == IN_VFP_REGISTERS { "the hard-float ABI" } else { "the soft-float ABI" }.into();
    let passing = match (arguments(next), arguments(merged)) {
        (Some(later), Some(earlier)) if later != earlier => return Some((convention(later), convention(earlier))),
        (later, earlier) => later.or(earlier).unwrap_or(number(merged, VFP_ARGS).max(number(next, VFP_ARGS))),
    };
    let is_newer = number(next, CPU_ARCH) > number(merged, CPU_ARCH);
    // Zero allows double precision, so it is the wider setting wherever there is a float unit at all.
    let precision =
        [&*merged, next].into_iter().filter(|it| number(it, FP_ARCH) != 0).map(|it| number(it, HARD_FP_USE)).min();
    for (&tag, value) in next {
        let known = merged.entry(tag).or_default();
        match tag {
            CPU_RAW_NAME | CPU_NAME | PROFILE if is_newer => known.clone_from(value),
            ALIGN_PRESERVED | OPTIMIZATION_GOALS | BTI_USE | PACRET_USE => {}
            _ => known.number = known.number.max(value.number),
        }
    }
    // A promise holds for the whole only if every part makes it.
    for tag in [ALIGN_PRESERVED, BTI_USE, PACRET_USE] {
        merged.entry(tag).and_modify(|known| known.number = known.number.min(number(next, tag)));
    }
    merged.entry(VFP_ARGS).or_default().number = passing;
    merged.entry(HARD_FP_USE).or_default().number = precision.unwrap_or(0);
    None
}
