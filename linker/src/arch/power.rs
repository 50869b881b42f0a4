//! POWER: the TOC and local entry points of ELFv2, the small data of 32-bit PowerPC, and stubs.

use super::{Abi, Backend, Words, append_code, reaches};
use crate::{
    attributes::{Attributes, Choice, Conflict, Scheme},
    elf::{Format, flag},
    message,
    model::{Binding, Definition, LINKER, Link, Relocation, Section, SectionId, Symbol, SymbolId},
    provided::provide,
    stubs::StubKind,
};
use alloc::{format, vec::Vec};
use lathe_isa::relocation::{
    Kind, Range,
    power::{ppc32, ppc64},
};
use object::elf;

const NOP: u32 = 0x6000_0000;
const BLR: u32 = 0x4e80_0020;
const BLRL: u32 = 0x4e80_0021;
const BCTR: u32 = 0x4e80_0420;
const MTCTR_R12: u32 = 0x7d89_03a6;
const MTLR_R0: u32 = 0x7c08_03a6;
const LIS_R12: u32 = 0x3d80_0000;
const LI_R12: u32 = 0x3980_0000;
const ADDI_R12: u32 = 0x398c_0000;
const ORI_R12: u32 = 0x618c_0000;
const ORIS_R12: u32 = 0x658c_0000;
const SHIFT_R12_UP: u32 = 0x798c_07c6;
const LD: u32 = 0xe800_0000;
const STD: u32 = 0xf800_0000;
const LWZ: u32 = 0x8000_0000;
const LFD: u32 = 0xc800_0000;
const STFD: u32 = 0xd800_0000;
const LVX_AT_R12_R0: u32 = 0x7c0c_00ce;
const STVX_AT_R12_R0: u32 = 0x7c0c_01ce;
const SAVE_TOC: u32 = access(STD, 2, 24, 1);
const RESTORE_TOC: u32 = access(LD, 2, 24, 1);
const SAVE_RETURN: &[u32] = &[access(STD, 0, 16, 1), BLR];
const RESTORE_RETURN: &[u32] = &[access(LD, 0, 16, 1), MTLR_R0, BLR];

/// The `st_other` of a function that may change `r2`.
const CHANGES_TOC: u8 = 1 << 5;
/// A base register points this far into its area, to use the negative offsets too.
const BASE_OFFSET: u64 = 0x8000;
const FLOAT_ABI: u64 = 4;
const VECTOR_ABI: u64 = 8;
const STRUCT_RETURN: u64 = 12;

/// `ADDR16` in an instruction that extends the sign.
const SIGNED_16_ON_32: &Kind = &Kind { range: Range::Signed(16), ..*ppc32::ADDR16 };
const SIGNED_16_ON_64: &Kind = &Kind { range: Range::Signed(16), ..*ppc64::ADDR16 };

/// Whether an instruction is arithmetic on a signed immediate, or a load or store.
fn extends_sign(instruction: u32) -> bool {
    matches!(instruction >> 26, 7 | 8 | 11..=14 | 32..=55)
}

const fn access(opcode: u32, register: u32, offset: i32, base: u32) -> u32 {
    opcode | register << 21 | base << 16 | offset as u16 as u32
}

/// The register-saving routines that `-Os` code calls: prefix, first register, opcode, base register and ending.
const SAVERS: [(&str, u32, u32, u32, &[u32]); 8] = [
    ("_savegpr0_", 14, STD, 1, SAVE_RETURN),
    ("_restgpr0_", 14, LD, 1, RESTORE_RETURN),
    ("_savegpr1_", 14, STD, 12, &[BLR]),
    ("_restgpr1_", 14, LD, 12, &[BLR]),
    ("_savefpr_", 14, STFD, 1, SAVE_RETURN),
    ("_restfpr_", 14, LFD, 1, RESTORE_RETURN),
    ("_savevr_", 20, STVX_AT_R12_R0, 0, &[BLR]),
    ("_restvr_", 20, LVX_AT_R12_R0, 0, &[BLR]),
];

const PPC64: Abi = Abi {
    machine: elf::EM_PPC64,
    page_size: 0x1_0000,
    got_symbol: b".TOC.",
    small_data_symbol: b"_SDA_BASE_",
    thread_pointer: |_| 0x7000,
    thread_block: 0x8000,
    words: Words {
        address: ppc64::ADDR64,
        thread_offset: ppc64::TPREL64,
        block_offset: ppc64::DTPREL64,
        module: ppc64::DTPMOD64,
        irelative: Some(248),
    },
    branch_bias: 0,
    stub_group_size: 0x1c0_0000,
    special_segment: None,
    reserved_names: &[
        (".sdata", elf::SHT_PROGBITS),
        (".sdata2", elf::SHT_PROGBITS),
        (".sbss", elf::SHT_NOBITS),
        (".toc", elf::SHT_PROGBITS),
    ],
    attributes: Scheme {
        section_name: b".gnu.attributes",
        section_kind: elf::SHT_GNU_ATTRIBUTES,
        vendor: b"gnu",
        form: |tag| (tag % 2 == 0, tag % 2 == 1 || tag == 32),
        choices: &[
            Choice {
                mask: 0b11,
                ..Choice::of(
                    FLOAT_ABI,
                    &[(1, "the hard-float ABI"), (2, "the soft-float ABI"), (3, "the single-float ABI")],
                )
            },
            Choice {
                mask: 0b1100,
                ..Choice::of(FLOAT_ABI, &[(4, "IBM long double"), (8, "64-bit long double"), (12, "IEEE long double")])
            },
            Choice::of(VECTOR_ABI, &[(2, "the AltiVec ABI"), (3, "the SPE ABI")]),
            Choice::of(STRUCT_RETURN, &[(1, "r3 and r4 to return small structures"), (2, "memory to return them")]),
        ],
        of_data: |_| {},
        merge: |merged, next| {
            next.iter().for_each(|(&tag, value)| _ = merged.entry(tag).or_insert_with(|| value.clone()));
            None
        },
    },
};

const PPC32: Abi = Abi {
    machine: elf::EM_PPC,
    got_symbol: b"_GLOBAL_OFFSET_TABLE_",
    words: Words {
        address: ppc32::ADDR32,
        thread_offset: ppc32::TPREL32,
        block_offset: ppc32::DTPREL32,
        module: ppc32::DTPMOD32,
        irelative: Some(248),
    },
    ..PPC64
};

pub struct Power {
    pub is_64: bool,
}

impl Power {
    fn keeps_no_toc(&self, relocation: &Relocation) -> bool {
        self.is_64 && [ppc64::REL24_NOTOC, ppc64::REL24_P9NOTOC].contains(&relocation.kind)
    }

    /// Whether the symbol is a stub that starts by saving `r2`, for its caller to restore.
    fn saves_toc(&self, symbol: &Symbol) -> bool {
        self.is_64 && symbol.object == LINKER && symbol.other == CHANGES_TOC && !symbol.is_scripted
    }

    /// A caller with the TOC in place skips the code that sets it up.
    fn destination(&self, link: &Link, relocation: &Relocation) -> u64 {
        let symbol = &link.symbols[relocation.symbol];
        let skipped = match self.keeps_no_toc(relocation) {
            true if self.saves_toc(symbol) => 4,
            false if self.is_64 => 1 << (symbol.other >> 5) & !3,
            _ => 0,
        };
        link.destination(relocation.symbol, self.branch_addend(relocation)).wrapping_add(skipped)
    }

    /// Appends code that puts an address in `r12`, runs `then`, and jumps to `r12`. Nothing else is free at every call.
    fn jump_by_r12(&self, link: &mut Link, section: SectionId, symbol: SymbolId, addend: i64, then: &[u32]) {
        use ppc64::{ADDR16_HIGH, ADDR16_HIGHER, ADDR16_HIGHEST, ADDR16_LO};
        let steps: &[_] = match self.is_64 {
            true => &[
                (LIS_R12, ADDR16_HIGHEST),
                (ORI_R12, ADDR16_HIGHER),
                (SHIFT_R12_UP, ppc64::NONE),
                (ORIS_R12, ADDR16_HIGH),
                (ORI_R12, ADDR16_LO),
            ],
            false => &[(LIS_R12, ppc32::ADDR16_HA), (ADDI_R12, ppc32::ADDR16_LO)],
        };
        for &(instruction, kind) in steps {
            let immediate = append_code(link, section, &[instruction]) + if link.format.big_endian { 2 } else { 0 };
            link.sections[section].relocate(immediate, kind, symbol, addend);
        }
        append_code(link, section, &[then, &[MTCTR_R12, BCTR]].concat());
    }
}

impl Backend for Power {
    fn abi(&self) -> &'static Abi {
        if self.is_64 { &PPC64 } else { &PPC32 }
    }

    fn merge_flags(&self, _: u32, next: u32) -> Result<u32, Conflict> {
        if self.is_64 && next & 3 == 1 { Err(("the ELFv1 ABI".into(), "ELFv2".into())) } else { Ok(0) }
    }

    fn header_flags(&self, _: u32, _: &Attributes) -> u32 {
        if self.is_64 { 2 } else { 0 }
    }

    /// Pieces of `.init` and of boot code fall through to each other.
    fn code_fill(&self, format: Format, length: u64) -> Vec<u8> {
        let mut fill = Vec::new();
        format.append(&mut fill, [(if length.is_multiple_of(4) { 4 } else { 0 }, NOP.into())]);
        fill
    }

    fn add_support_code(&self, link: &mut Link) -> message::Result<()> {
        if !self.is_64 {
            return Ok(());
        }
        let section = link.add_section(b".text.save_restore", elf::SHT_PROGBITS, flag::ALLOC | flag::CODE, 4);
        for (prefix, first, opcode, base, ending) in SAVERS {
            let wanted =
                (first..32).map(|register| (register, link.find_undefined(format!("{prefix}{register}").as_bytes())));
            let entries: Vec<_> = wanted.skip_while(|(_, symbol)| symbol.is_none()).collect();
            for &(register, symbol) in &entries {
                let slot = register as i32 - 32;
                let start = match base {
                    0 => append_code(link, section, &[access(LI_R12, 0, 16 * slot, 0), opcode | register << 21]),
                    _ => append_code(link, section, &[access(opcode, register, 8 * slot, base)]),
                };
                if let Some(symbol) = symbol.map(|id| &mut link.symbols[id]) {
                    (symbol.definition, symbol.value) = (Definition::Section(section), start.into());
                    (symbol.kind, symbol.binding) = (elf::STT_FUNC, Binding::Global);
                }
            }
            if !entries.is_empty() {
                append_code(link, section, ending);
            }
        }
        Ok(())
    }

    fn narrow_ranges(&self, link: &mut Link) {
        let signed = if self.is_64 { SIGNED_16_ON_64 } else { SIGNED_16_ON_32 };
        for section in link.sections.values_mut().filter(|section| section.has(flag::CODE)) {
            for relocation in section.relocations.iter_mut().filter(|it| it.kind.number == signed.number) {
                if link.format.read_u32(&section.data, relocation.offset as usize & !3).is_some_and(extends_sign) {
                    relocation.kind = signed;
                }
            }
        }
    }

    fn start_got(&self, link: &mut Link, got: SectionId) {
        let base = link.intern(self.abi().got_symbol);
        if self.is_64 {
            link.sections[got].append(&[0; 8]);
            return link.sections[got].relocate(0, ppc64::ADDR64, base, 0);
        }
        // Older code finds the table by calling the word before it.
        append_code(link, got, &[BLRL, 0, 0, 0]);
        let calls_table = |it: &Relocation| it.symbol == base && [ppc32::LOCAL24PC, ppc32::REL24].contains(&it.kind);
        if link.sections.values().any(|section| section.is_live && section.relocations.iter().any(calls_table)) {
            link.sections[got].flags |= flag::CODE;
        }
    }

    fn define_bases(&self, link: &mut Link) {
        match link.got.and_then(|got| Some((got, link.sections[got].output?))) {
            Some((_, output)) if self.is_64 => {
                provide(link, PPC64.got_symbol, Definition::StartOf(output), BASE_OFFSET)
            }
            Some((got, _)) => provide(link, PPC32.got_symbol, Definition::Section(got), 4),
            None => {}
        }
        let areas: [[&[u8]; 3]; 2] = [[b"_SDA_BASE_", b".sdata", b".sbss"], [b"_SDA2_BASE_", b".sdata2", b".sbss2"]];
        for [base, data, zeros] in areas.into_iter().filter(|_| !self.is_64) {
            let is_used = |id: &_| link.sections_of(*id).any(|section| !link.sections[section].is_stand_in);
            if let Some(area) = link.find_output(data).filter(is_used).or(link.find_output(zeros).filter(is_used)) {
                link.intern(base);
                provide(link, base, Definition::StartOf(area), BASE_OFFSET);
            }
            provide(link, base, Definition::Absolute, 0);
        }
    }

    fn add_indirect_stub(&self, link: &mut Link, section: SectionId, slot: SymbolId) -> u8 {
        append_code(link, section, if self.is_64 { &[SAVE_TOC] } else { &[] });
        self.jump_by_r12(link, section, slot, 0, &[access(if self.is_64 { LD } else { LWZ }, 12, 0, 12)]);
        if self.is_64 { CHANGES_TOC } else { 0 }
    }

    fn branch_addend(&self, relocation: &Relocation) -> i64 {
        // This addend only tells a dynamic linker's stub where `r30` points.
        if !self.is_64 && relocation.kind == ppc32::PLTREL24 { 0 } else { relocation.addend }
    }

    fn stub_for(&self, link: &Link, section: &Section, relocation: &Relocation) -> Option<StubKind> {
        let symbol = &link.symbols[relocation.symbol];
        let entry = if self.is_64 { symbol.other >> 5 } else { 0 };
        let is_far = !reaches(link, section, relocation, self.destination(link, relocation));
        match self.keeps_no_toc(relocation) {
            false if entry == 1 && (is_far || !self.saves_toc(symbol)) => Some(StubKind::SaveToc),
            // The global entry point sets the TOC up from `r12`.
            true if entry > 1 => Some(StubKind::Jump),
            _ => is_far.then_some(StubKind::Jump),
        }
    }

    fn add_stub(&self, link: &mut Link, pool: SectionId, kind: StubKind, symbol: SymbolId, addend: i64) -> SymbolId {
        let start = append_code(link, pool, if kind == StubKind::SaveToc { &[SAVE_TOC] } else { &[] });
        self.jump_by_r12(link, pool, symbol, addend, &[]);
        let stub = link.add_local(link.join(&[link.symbols[symbol].name, b"@stub"]), elf::STT_FUNC, pool, start.into());
        link.symbols[stub].size = link.sections[pool].size - u64::from(start);
        link.symbols[stub].other = if kind == StubKind::SaveToc { CHANGES_TOC } else { 0 };
        stub
    }

    fn prepare_branch(&self, link: &Link, relocation: &Relocation, code: &mut [u8]) -> Option<u64> {
        let (symbol, format) = (&link.symbols[relocation.symbol], link.format);
        if !symbol.is_defined() {
            format.store(&mut code[..4], NOP.into());
            return None;
        }
        let is_call = format.read_u32(code, 0).is_some_and(|branch| branch & 1 != 0);
        if is_call && self.saves_toc(symbol) && !self.keeps_no_toc(relocation) && format.read_u32(code, 4) == Some(NOP)
        {
            format.store(&mut code[4..8], RESTORE_TOC.into());
        }
        Some(self.destination(link, relocation))
    }
}
