//! Giving common symbols their space.

use crate::{
    SortCommon,
    elf::{align_up, flag},
    list,
    model::{Definition, Link, Section, Symbol, SymbolId},
    table_order,
};
use alloc::vec::Vec;
use hashbrown::HashMap;
use lathe_isa::Target;
use object::elf;

/// `--sort-common` takes all alignments from this one up to be alike.
const GREATEST_SORTED: u64 = 16;

/// Whether 32-bit PowerPC code may reach a common symbol from `r13`.
pub fn is_small(target: Target, symbol: &Symbol) -> bool {
    cfg!(feature = "power") && target == Target::Ppc32 && symbol.size <= 8 && symbol.kind != elf::STT_TLS
}

/// Gathers each object's common symbols in a section. GNU ld never collects the first object's small ones.
pub fn allocate(link: &mut Link) {
    let is_common = |id: &SymbolId| link.symbols[*id].definition == Definition::Common;
    let mut commons: Vec<SymbolId> = link.symbols.ids().filter(is_common).collect();
    table_order::sort(&mut commons, link.globals.len(), |&id| link.symbols[id].name);
    list::sort_by_key(&mut commons, |&id| match (link.options.sort_common, link.symbols[id].value) {
        (SortCommon::Descending, alignment) => GREATEST_SORTED - alignment.min(GREATEST_SORTED),
        (SortCommon::Ascending, alignment) => alignment.min(2 * GREATEST_SORTED),
        _ => 0,
    });
    let mut sections = HashMap::new();
    for id in commons {
        let symbol = &mut link.symbols[id];
        let (object, name, more_flags): (_, &[u8], _) = match link.small_common_owner {
            _ if symbol.kind == elf::STT_TLS => (symbol.object, b".tcommon", flag::TLS),
            Some(owner) if is_small(link.target, symbol) => {
                (symbol.object, b".sbss", if owner == symbol.object { flag::RETAIN } else { 0 })
            }
            _ => (symbol.object, b"COMMON", 0),
        };
        let home = *sections.entry((object, name)).or_insert_with(|| {
            let (kind, flags) = (elf::SHT_NOBITS, flag::ALLOC | flag::WRITE | more_flags);
            let is_same = |it: &Section| (it.object, it.name, it.kind, it.flags) == (object, name, kind, flags);
            let own = (name == b".sbss").then(|| link.sections.iter().find(|(_, it)| is_same(it))).flatten();
            let new = Section { name, object, kind, flags, is_live: true, ..Section::default() };
            own.map(|(id, _)| id).unwrap_or_else(|| link.sections.push(new))
        });
        let (section, alignment) = (&mut link.sections[home], symbol.value.max(1));
        (symbol.definition, symbol.value) = (Definition::Section(home), align_up(section.size, alignment));
        (section.size, section.alignment) =
            (symbol.value.saturating_add(symbol.size), section.alignment.max(alignment));
    }
}
