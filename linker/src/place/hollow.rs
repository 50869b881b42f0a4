//! The sections that GNU ld makes in every link, mostly to leave them empty. Scripts name them, and as orphans they
//! draw others after them, so they move real sections: each aligns its output and lends it its qualities.

use crate::{
    elf::flag,
    model::{Binding, Definition, Link, Relocation, SectionId},
};
use alloc::vec::Vec;
use lathe_isa::{Architecture, Target};
use object::elf::{SHT_NOBITS, SHT_PROGBITS, SHT_REL, SHT_RELA, SectionType};

const CONSTANT: u64 = flag::ALLOC;
const CODE: u64 = flag::ALLOC | flag::CODE;
const DATA: u64 = flag::ALLOC | flag::WRITE;

/// A name, a type, flags and an alignment, where zero means a word.
type Row = (&'static str, SectionType, u64, u8);

/// Those that come before all objects, and those that follow the first object with relocations.
fn rows(target: Target) -> [&'static [Row]; 2] {
    const INTERWORKING: &[Row] = &[
        (".glue_7", SHT_PROGBITS, CODE, 4),
        (".glue_7t", SHT_PROGBITS, CODE, 4),
        (".vfp11_veneer", SHT_PROGBITS, CODE, 4),
        (".v4_bx", SHT_PROGBITS, CODE, 4),
    ];
    const ARM: &[Row] =
        &[(".iplt", SHT_PROGBITS, CODE, 4), (".rel.iplt", SHT_REL, CONSTANT, 4), (".igot.plt", SHT_PROGBITS, DATA, 4)];
    const PPC64: &[Row] = &[
        (".sfpr", SHT_PROGBITS, CODE, 4),
        (".glink", SHT_PROGBITS, CODE, 8),
        (".eh_frame", SHT_PROGBITS, CONSTANT, 4),
        (".iplt", SHT_NOBITS, DATA, 8),
        (".rela.iplt", SHT_RELA, CONSTANT, 8),
        (".branch_lt", SHT_PROGBITS, DATA, 8),
    ];
    const PPC32: &[Row] = &[
        (".glink", SHT_PROGBITS, CODE, 1),
        (".eh_frame", SHT_PROGBITS, CONSTANT, 4),
        (".iplt", SHT_NOBITS, DATA, 16),
        (".rela.iplt", SHT_RELA, CONSTANT, 4),
        (".branch_lt", SHT_PROGBITS, DATA, 4),
        (".sdata", SHT_PROGBITS, DATA, 1),
        (".sdata2", SHT_PROGBITS, CONSTANT, 1),
    ];
    match target {
        Target::CortexM55 => [INTERWORKING, ARM],
        Target::Power9 if cfg!(feature = "power") => [PPC64, &[]],
        Target::Ppc32 if cfg!(feature = "power") => [&[], PPC32],
        _ => [&[], &[(".rela.dyn", SHT_RELA, CONSTANT, 0)]],
    }
}

/// The hollow sections that still need their object.
pub struct Hollows(Vec<SectionId>);

impl Hollows {
    pub fn add(link: &mut Link) -> Self {
        let word = link.format.word_size as u64;
        let [_, late] = if link.options.is_partial() { [&[][..]; 2] } else { rows(link.target) }.map(|rows| {
            let add = |&(name, kind, flags, alignment): &Row| {
                let id = link.add_section(
                    name.as_bytes(),
                    kind,
                    flags,
                    if alignment == 0 { word } else { alignment.into() },
                );
                // These wait for stubs that are made during layout, so they count as sections even when none are.
                let waits = matches!(name, ".eh_frame" | ".branch_lt") && link.target == Target::Power9;
                let section = &mut link.sections[id];
                (section.is_live, section.is_stand_in, section.is_hollow) = (true, true, !waits);
                id
            };
            rows.iter().map(add).collect()
        });
        Self(late)
    }

    /// Follows garbage collection, since only a live section's relocations count.
    pub fn attach(self, link: &mut Link) {
        // RISC-V has them only for a pointer that a dynamic linker might have to fill in.
        let counts = |relocation: &Relocation| {
            let symbol = &link.symbols[relocation.symbol];
            link.target.architecture() != Architecture::RiscV
                || relocation.kind == link.backend.abi().words.address
                    && (symbol.binding == Binding::Weak || symbol.definition == Definition::Undefined)
        };
        let relocated =
            link.sections.values().filter(|it| it.is_live && it.has(flag::ALLOC) && !it.relocations.is_empty());
        let is_wanted = relocated.clone().any(|it| it.relocations.iter().any(counts));
        let owner = relocated.map(|it| it.object).next().filter(|_| is_wanted);
        let owner = owner.map(|first| link.small_common_owner.unwrap_or(first));
        for id in self.0 {
            let section = &mut link.sections[id];
            (section.object, section.is_root) = (owner.unwrap_or_default(), false);
            section.is_live &= owner.is_some();
        }
    }
}
