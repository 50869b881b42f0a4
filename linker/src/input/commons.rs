//! Giving common symbols their space.

use crate::{
    SortCommon,
    elf::{align_up, flag},
    list,
    model::{Definition, Link, Section, SymbolId},
    table_order,
};
use alloc::vec::Vec;
use hashbrown::HashMap;
use lathe_isa::Target;
use object::elf;

/// `--sort-common` takes all alignments from this one up to be alike.
const GREATEST_SORTED: u64 = 16;
/// 32-bit PowerPC code reaches objects up to this size from `r13`.
const SMALL_DATA_SIZE: u64 = 8;

/// Gathers each object's common symbols in a section.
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
        let (name, tls): (&[u8], _) = match symbol.kind {
            elf::STT_TLS => (b".tcommon", flag::TLS),
            _ if link.target == Target::Ppc32 && symbol.size <= SMALL_DATA_SIZE => (b".sbss", 0),
            _ => (b"COMMON", 0),
        };
        let home = *sections.entry((symbol.object, name)).or_insert_with(|| {
            let (object, kind, flags) = (symbol.object, elf::SHT_NOBITS, flag::ALLOC | flag::WRITE | tls);
            link.sections.push(Section { name, object, kind, flags, is_live: true, ..Section::default() })
        });
        let (section, alignment) = (&mut link.sections[home], symbol.value.max(1));
        (symbol.definition, symbol.value) = (Definition::Section(home), align_up(section.size, alignment));
        (section.size, section.alignment) =
            (symbol.value.saturating_add(symbol.size), section.alignment.max(alignment));
    }
}
