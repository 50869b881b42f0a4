//! RISC-V: its ABI, and the rules for flags and attributes.

use super::{Abi, Backend, Editor, Words, append_code, riscv_relax::Relaxer};
use crate::{
    attributes::{Attributes, Choice, Conflict, Scheme},
    message::{Result, text},
    model::{Link, SectionId, SymbolId},
};
use alloc::{boxed::Box, format, vec::Vec};
use lathe_isa::relocation::{Kind, riscv::*};
use object::elf;

const FLOAT_ABI: u32 = 6;
const EMBEDDED_ABI: u32 = 8;
const STACK_ALIGNMENT: u64 = 4;
const ARCH: u64 = 5;
const ATOMIC_ABI: u64 = 14;
const X3_USE: u64 = 16;
/// The order of single-letter extensions in an architecture string.
const CANONICAL_ORDER: &[u8] = b"iemafdqlcbkjtpvh";

const AUIPC: u8 = 0x17;
/// `lui` differs from `auipc` in this bit.
const LUI_BIT: u8 = 0x20;
const AUIPC_T3: u32 = 0x0000_0e17;
const LW_T3: u32 = 0x000e_2e03;
const LD_T3: u32 = 0x000e_3e03;
const JR_T3: u32 = 0x000e_0067;

const IRELATIVE: Option<u32> = Some(elf::R_RISCV_IRELATIVE.0);

pub const RV64: Abi = Abi {
    machine: elf::EM_RISCV,
    page_size: 0x1000,
    got_symbol: b"_GLOBAL_OFFSET_TABLE_",
    small_data_symbol: b"__global_pointer$",
    thread_pointer: |_| 0,
    thread_block: 0x800,
    words: Words {
        address: ABS64,
        thread_offset: TLS_TPREL64,
        block_offset: TLS_DTPREL64,
        module: TLS_DTPMOD64,
        irelative: IRELATIVE,
    },
    branch_bias: 0,
    stub_group_size: 0,
    special_segment: Some((elf::SHT_RISCV_ATTRIBUTES, elf::ProgramType(0x7000_0003))),
    reserved_names: &[],
    attributes: Scheme {
        section_name: b".riscv.attributes",
        section_kind: elf::SHT_RISCV_ATTRIBUTES,
        vendor: b"riscv",
        form: |tag| (tag % 2 == 0, tag % 2 == 1),
        choices: &[
            // The value 2 suits both.
            Choice::of(ATOMIC_ABI, &[(1, "the A6C atomics ABI"), (3, "the A7 atomics ABI")]),
            Choice::of(X3_USE, &[(1, "x3 as global pointer"), (2, "x3 as shadow stack pointer"), (3, "x3 freely")]),
        ],
        of_data: |_| {},
        merge: merge_attributes,
    },
};

pub const RV32: Abi = Abi {
    words: Words {
        address: ABS32,
        thread_offset: TLS_TPREL32,
        block_offset: TLS_DTPREL32,
        module: TLS_DTPMOD32,
        irelative: IRELATIVE,
    },
    ..RV64
};

pub struct RiscV(pub &'static Abi);

impl Backend for RiscV {
    fn abi(&self) -> &'static Abi {
        self.0
    }

    fn merge_flags(&self, merged: u32, next: u32) -> core::result::Result<u32, Conflict> {
        let name = |flags: u32| {
            let float = ["soft", "single", "double", "quad"][(flags & FLOAT_ABI) as usize / 2];
            format!("the {float}-float{} ABI", if flags & EMBEDDED_ABI != 0 { " RVE" } else { "" })
        };
        if (merged ^ next) & (FLOAT_ABI | EMBEDDED_ABI) == 0 {
            Ok(merged | next)
        } else {
            Err((name(next), name(merged)))
        }
    }

    fn start_got(&self, link: &mut Link, got: SectionId) {
        link.sections[got].append(&[0; 8][..link.format.word_size]);
    }

    fn add_indirect_stub(&self, link: &mut Link, section: SectionId, slot: SymbolId) -> u8 {
        let start = append_code(link, section, &[AUIPC_T3, if link.format.is_64() { LD_T3 } else { LW_T3 }, JR_T3]);
        let label = link.add_local(b"", elf::STT_NOTYPE, section, start.into());
        link.sections[section].relocate(start, PCREL_HI20, slot, 0);
        link.sections[section].relocate(start + 4, PCREL_LO12_I, label, 0);
        0
    }

    /// A call goes to zero from any address, since its `jalr` counts from `x0`.
    fn do_without(&self, kind: &Kind, code: &mut [u8]) -> bool {
        let is_call = [CALL, CALL_PLT].contains(&kind);
        if is_call {
            kind.field.write(code, false, 0);
            (code[5], code[6]) = (code[5] & 0x7f, code[6] & 0xf0);
        }
        is_call
    }

    fn make_absolute(&self, kind: &Kind, code: &mut [u8]) -> bool {
        let is_possible = [PCREL_HI20, CALL, CALL_PLT].contains(&kind) && code[0] & 0x7f == AUIPC;
        code[0] |= if is_possible { LUI_BIT } else { 0 };
        is_possible
    }

    fn editor(&self, link: &mut Link) -> Result<Box<dyn Editor>> {
        Ok(Box::new(Relaxer::new(link)?))
    }
}

fn merge_attributes(merged: &mut Attributes, next: &Attributes) -> Option<Conflict> {
    for (&tag, value) in next {
        let known = merged.entry(tag).or_insert_with(|| value.clone());
        if tag == ARCH {
            known.text = unite(&known.text, &value.text);
        } else if tag == STACK_ALIGNMENT && known.number != value.number {
            let name = |bytes| format!("a stack aligned to {bytes} bytes");
            return Some((name(value.number), name(known.number)));
        }
        known.number = known.number.max(value.number);
    }
    None
}

/// An extension such as `zicsr2p0` as its name and version.
fn split_version(extension: &[u8]) -> (&[u8], Option<(u32, u32)>) {
    let digits = |bytes: &[u8]| bytes.len() - bytes.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let (rest, minor) = extension.split_at(digits(extension));
    let Some(rest) = rest.strip_suffix(b"p") else { return (extension, None) };
    let (name, major) = rest.split_at(digits(rest));
    (name, text(major).parse().ok().zip(text(minor).parse().ok()))
}

/// The architecture string with the extensions of both, each in its later version.
fn unite(first: &[u8], second: &[u8]) -> Vec<u8> {
    let letter = |name: &[u8], index| CANONICAL_ORDER.iter().position(|letter| Some(letter) == name.get(index));
    let mut extensions: Vec<&[u8]> = [first, second].iter().flat_map(|arch| arch.split(|&byte| byte == b'_')).collect();
    extensions.sort_by_key(|extension| {
        let (name, version) = split_version(extension);
        let rank = match name {
            [b'r', b'v', ..] => (0, None),
            [_] => (1, letter(name, 0)),
            [b'z', ..] => (2, letter(name, 1)),
            _ => (3, None),
        };
        (rank, name, core::cmp::Reverse(version))
    });
    extensions.dedup_by_key(|extension| split_version(extension).0);
    extensions.join(&b'_')
}
