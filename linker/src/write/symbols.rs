//! The executable's symbol table.

use crate::model::{Binding, Link, List, OutputId, Symbol, SymbolId};
use alloc::{vec, vec::Vec};
use object::elf;

pub struct Table {
    pub entries: Vec<u8>,
    pub names: Vec<u8>,
    pub local_count: u64,
}

fn is_listed(link: &Link, id: SymbolId, symbol: &Symbol) -> bool {
    let is_dropped =
        symbol.binding == Binding::Local && (link.options.discard_locals || symbol.name.starts_with(b".L"));
    let is_named = !symbol.name.is_empty() && symbol.kind != elf::STT_SECTION;
    !is_dropped && is_named && symbol.is_defined() && !link.is_discarded(id)
}

impl Table {
    pub fn of(link: &Link, indices: &List<OutputId, u16>) -> Self {
        let (format, entry_size) = (link.format, 8 + 2 * link.format.word_size);
        let mut table = Self { entries: vec![0; entry_size], names: vec![0], local_count: 0 };
        let thread_data = link.thread_data().0;
        let listed = link.symbols.iter().filter(|&(id, symbol)| is_listed(link, id, symbol));
        let (locals, globals): (Vec<_>, Vec<_>) = listed.partition(|(_, symbol)| symbol.binding == Binding::Local);
        table.local_count = 1 + locals.len() as u64;
        for (id, symbol) in locals.into_iter().chain(globals) {
            let address = link.address(id);
            let size = match symbol.section() {
                Some(section) if link.sections[section].has(crate::elf::flag::CODE) => {
                    link.address_in(section, symbol.value.wrapping_add(symbol.size)).wrapping_sub(address)
                }
                _ => symbol.size,
            };
            let value = address.wrapping_sub(if symbol.kind == elf::STT_TLS { thread_data } else { 0 });
            let section = match link.output_of(id).map(|output| indices[output]) {
                Some(0) | None => elf::SHN_ABS.0.into(),
                Some(index) => index.into(),
            };
            let binding = match symbol.binding {
                Binding::Local => elf::STB_LOCAL,
                Binding::Weak => elf::STB_WEAK,
                Binding::Global => elf::STB_GLOBAL,
            };
            let (name, info, other) =
                (table.names.len() as u64, (binding.0 << 4 | symbol.kind.0).into(), symbol.other.into());
            if format.is_64() {
                format.append(
                    &mut table.entries,
                    [(4, name), (1, info), (1, other), (2, section), (8, value), (8, size)],
                );
            } else {
                format.append(
                    &mut table.entries,
                    [(4, name), (4, value), (4, size), (1, info), (1, other), (2, section)],
                );
            }
            table.names.extend_from_slice(symbol.name);
            table.names.push(0);
        }
        table
    }
}
