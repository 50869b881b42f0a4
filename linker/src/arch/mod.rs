//! What linking needs to know about an architecture, beyond its table of relocations.

#[cfg(feature = "arm")]
mod arm;
#[cfg(feature = "arm")]
mod arm_attributes;
#[cfg(feature = "arm")]
mod arm_gateways;
#[cfg(feature = "arm")]
mod arm_unwind;
#[cfg(feature = "power")]
mod power;
#[cfg(feature = "riscv")]
mod riscv;
#[cfg(feature = "riscv")]
mod riscv_relax;

use crate::{
    attributes::{Attributes, Conflict, Scheme},
    elf::Format,
    message::Result,
    model::{Definition, Link, Relocation, Section, SectionId, Symbol, SymbolId},
    provided::provide,
    script::Script,
    stubs::StubKind,
};
use alloc::{boxed::Box, vec::Vec};
use lathe_isa::{Target, relocation::Kind};
use object::elf::{Machine, ProgramType, SectionType};

pub fn backend(target: Target) -> Option<&'static dyn Backend> {
    match target {
        #[cfg(feature = "arm")]
        Target::CortexM55 => Some(&arm::Arm),
        #[cfg(feature = "riscv")]
        Target::Rv64gcv => Some(&riscv::RiscV(&riscv::RV64)),
        #[cfg(feature = "riscv")]
        Target::Rv32gcv => Some(&riscv::RiscV(&riscv::RV32)),
        #[cfg(feature = "power")]
        Target::Power9 => Some(&power::Power { is_64: true }),
        #[cfg(feature = "power")]
        Target::Ppc32 => Some(&power::Power { is_64: false }),
        _ => None,
    }
}

pub struct Abi {
    pub machine: Machine,
    pub page_size: u64,
    /// The symbol that offsets in the global offset table count from.
    pub got_symbol: &'static [u8],
    pub small_data_symbol: &'static [u8],
    /// The thread pointer's distance from a thread's data with the given alignment.
    pub thread_pointer: fn(u64) -> i64,
    /// The like for the address that `__tls_get_addr` starts from.
    pub thread_block: u64,
    pub words: Words,
    /// The addend of a branch straight to its symbol.
    pub branch_bias: i64,
    /// How much code may share one pool of stubs.
    pub stub_group_size: u64,
    /// A kind of section that gets a segment of its own.
    pub special_segment: Option<(SectionType, ProgramType)>,
    pub attributes: Scheme,
    /// The types that section names imply, beyond those of ELF itself.
    pub reserved_names: &'static [(&'static str, SectionType)],
}

/// The relocations that fill an address-sized word.
pub struct Words {
    pub address: &'static Kind,
    pub thread_offset: &'static Kind,
    pub block_offset: &'static Kind,
    pub module: &'static Kind,
    pub irelative: Option<u32>,
}

#[allow(unused_variables)]
pub trait Backend {
    fn abi(&self) -> &'static Abi;

    /// Combines the `e_flags` of the objects so far with the next one's.
    fn merge_flags(&self, merged: u32, next: u32) -> core::result::Result<u32, Conflict>;

    fn header_flags(&self, merged: u32, attributes: &Attributes) -> u32 {
        merged
    }

    fn implicit_addend(&self, kind: &Kind, bytes: &[u8]) -> i64 {
        0
    }

    /// More to say about a relocation type that has no row.
    fn explain_unsupported(&self, number: u32) -> &'static str {
        ""
    }

    /// The bits of a symbol's value that are no part of its address.
    fn mode_bit(&self, symbol: &Symbol) -> u64 {
        0
    }

    /// `S + A` for a function, whose mode bit is set and not added.
    fn function_address(&self, link: &Link, relocation: &Relocation) -> u64 {
        link.destination(relocation.symbol, relocation.addend)
    }

    /// What a gap in code repeats, if the script gives no fill. Nothing means zeros.
    fn code_fill(&self, format: Format, length: u64) -> Vec<u8> {
        Vec::new()
    }

    /// Defines the routines that the ABI has the linker supply.
    fn add_support_code(&self, link: &mut Link) -> Result<()> {
        Ok(())
    }

    /// Reports what is wrong with their final addresses.
    fn check_layout(&self, link: &mut Link, script: &Script) {}

    /// Gives a relocation a narrower range where its instruction has one.
    fn narrow_ranges(&self, link: &mut Link) {}

    /// Writes the reserved entries of the global offset table.
    fn start_got(&self, link: &mut Link, got: SectionId);

    /// Defines the symbols that base registers hold.
    fn define_bases(&self, link: &mut Link) {
        if let Some(got) = link.got {
            provide(link, self.abi().got_symbol, Definition::Section(got), 0);
        }
    }

    /// Appends code that jumps through `slot`, and gives the `st_other` of its symbol.
    fn add_indirect_stub(&self, link: &mut Link, section: SectionId, slot: SymbolId) -> u8 {
        0
    }

    /// The part of a branch's addend that moves its destination.
    fn branch_addend(&self, relocation: &Relocation) -> i64 {
        relocation.addend
    }

    /// The stub that a branch to a defined symbol needs at the present addresses.
    fn stub_for(&self, link: &Link, section: &Section, relocation: &Relocation) -> Option<StubKind> {
        None
    }

    fn add_stub(&self, link: &mut Link, pool: SectionId, kind: StubKind, symbol: SymbolId, addend: i64) -> SymbolId {
        symbol
    }

    /// Edits the code at a branch as its target demands, and gives `S + A` unless the branch is gone.
    fn prepare_branch(&self, link: &Link, relocation: &Relocation, code: &mut [u8]) -> Option<u64> {
        Some(link.destination(relocation.symbol, relocation.addend))
    }

    /// Rewrites code that refers to a weak symbol which is absent, and says whether that settles the relocation.
    fn do_without(&self, kind: &Kind, code: &mut [u8]) -> bool {
        false
    }

    /// Turns PC-relative code whose target is too far into absolute code, if it can.
    fn make_absolute(&self, kind: &Kind, code: &mut [u8]) -> bool {
        false
    }

    fn editor(&self, link: &mut Link) -> Result<Box<dyn Editor>> {
        Ok(Box::new(()))
    }
}

/// Changes the contents of sections as their addresses allow or demand.
pub trait Editor {
    /// Works from the present addresses, and says whether the layout must be done again.
    fn update(&mut self, link: &mut Link, round: usize) -> bool;

    fn finish(&mut self, _: &mut Link) {}
}

impl Editor for () {
    fn update(&mut self, _: &mut Link, _: usize) -> bool {
        false
    }
}

/// Appends 32-bit instructions, and gives the offset of the first.
fn append_code(link: &mut Link, section: SectionId, words: &[u32]) -> u32 {
    let mut bytes = Vec::new();
    words.iter().for_each(|&word| link.format.append(&mut bytes, [(4, word.into())]));
    link.sections[section].append(&bytes)
}

/// Whether a branch can hold the distance to `destination`.
fn reaches(link: &Link, section: &Section, relocation: &Relocation, destination: u64) -> bool {
    let place = section.address.wrapping_add(relocation.offset.into());
    relocation.kind.fits(link.format.signed(destination.wrapping_sub(place)))
}
