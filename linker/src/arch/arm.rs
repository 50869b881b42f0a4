//! Cortex-M: veneers, the Thumb bit, and calls to absent weak functions.

use super::{Abi, Backend, Editor, Words, append_code, arm_attributes, arm_gateways, arm_unwind::UnwindIndex, reaches};
use crate::{
    attributes::{Attributes, Conflict},
    elf::flag,
    message::Result,
    model::{Link, Relocation, Section, SectionId, Symbol, SymbolId},
    options::HAS_ALL_FLAGS,
    script::Script,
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
const BX_IP: u32 = 0x4760;
/// `b` over a `nop`, which is all that `nop.w` can be without Thumb-2.
const SKIP: u32 = 0xbf00_e000;
/// `push {r0}`, `ldr r0, 1f`, `mov ip, r0`, `pop {r0}`, `bx ip`, `nop`, `1:`. Only low registers can be loaded.
const JUMP_BY_R0: [u32; 3] = [0x4802_b401, 0xbc01_4684, 0xbf00_4760];
/// `push {r0, r1}`, `movs r0, #0`, three of `lsls r0, #8` and `adds r0, #0`, `str r0, [sp, #4]`, `pop {r0, pc}`.
const JUMP_BY_BYTES: [u32; 6] = [0x2000_b403, 0x3000_0200, 0x3000_0200, 0x3000_0200, 0xbd01_9001, 0];

/// The relocations whose value has no Thumb bit.
const ADDRESS_ALONE: [&Kind; 8] = [ABS16, ABS8, THM_PC8, THM_PC12, THM_JUMP11, THM_JUMP8, THM_MOVT_ABS, THM_MOVT_PREL];

const EABI_VERSION: u32 = 0xff00_0000;
const EABI_5: u32 = 0x0500_0000;
const SOFT_FLOAT: u32 = 0x200;
const HARD_FLOAT: u32 = 0x400;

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
    attributes: arm_attributes::SCHEME,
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
        EABI_5 | if arm_attributes::is_hard_float(attributes) { HARD_FLOAT } else { SOFT_FLOAT }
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

    fn add_support_code(&self, link: &mut Link) -> Result<()> {
        arm_gateways::add(link)
    }

    fn check_layout(&self, link: &mut Link, script: &Script) {
        if HAS_ALL_FLAGS {
            arm_gateways::check_addresses(link, script);
        }
    }

    fn start_got(&self, link: &mut Link, got: SectionId) {
        link.sections[got].append(&[0; 12]);
    }

    fn stub_for(&self, link: &Link, section: &Section, relocation: &Relocation) -> Option<StubKind> {
        let kind = if section.has(flag::ARM_PURE_CODE) { StubKind::PureJump } else { StubKind::Jump };
        // A veneer among the gateways could hold the bits of `sg`, and so be one more way in.
        (section.name != arm_gateways::SECTION
            && !reaches(link, section, relocation, link.destination(relocation.symbol, relocation.addend)))
        .then_some(kind)
    }

    fn add_stub(&self, link: &mut Link, pool: SectionId, kind: StubKind, symbol: SymbolId, addend: i64) -> SymbolId {
        // A plain label or an absolute address lacks the Thumb bit.
        let addend = addend.wrapping_add(i64::from(link.destination(symbol, addend) & 1 == 0));
        let start = link.sections[pool].size as u32;
        link.add_local(b"$t", elf::STT_NOTYPE, pool, start.into());
        let (is_pure, attributes) = (kind == StubKind::PureJump, &link.attributes);
        let (code, fields): (&[u32], &[(u32, &Kind)]) = match () {
            () if is_pure && arm_attributes::has_movw(attributes) => {
                (&[MOVW_IP, MOVT_IP, BX_IP, 0], &[(0, THM_MOVW_ABS_NC), (4, THM_MOVT_ABS)])
            }
            () if is_pure => (
                &JUMP_BY_BYTES,
                &[(2, THM_ALU_ABS_G3), (6, THM_ALU_ABS_G2_NC), (10, THM_ALU_ABS_G1_NC), (14, THM_ALU_ABS_G0_NC)],
            ),
            () if arm_attributes::has_thumb_2(attributes) => (&[LDR_PC_NEXT_WORD], &[(4, ABS32)]),
            () => (&JUMP_BY_R0, &[(12, ABS32)]),
        };
        append_code(link, pool, code);
        if !is_pure {
            let literal = append_code(link, pool, &[0]);
            link.add_local(b"$d", elf::STT_NOTYPE, pool, literal.into());
        }
        fields.iter().for_each(|&(offset, kind)| link.sections[pool].relocate(start + offset, kind, symbol, addend));
        let name = link.join(&[b"__", link.symbols[symbol].name, b"_veneer"]);
        let stub = link.add_local(name, elf::STT_FUNC, pool, (start | 1).into());
        link.symbols[stub].size = link.sections[pool].size - u64::from(start);
        stub
    }

    fn prepare_branch(&self, link: &Link, relocation: &Relocation, code: &mut [u8]) -> Option<u64> {
        if !link.symbols[relocation.symbol].is_defined() {
            let nothing = if arm_attributes::has_thumb_2(&link.attributes) { NOP_W } else { SKIP };
            link.format.store(&mut code[..4], nothing.into());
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
