//! The output's symbol table.

use crate::{
    elf::{Format, flag},
    model::{Binding, Definition, LINKER, Link, List, OutputId, Symbol, SymbolId},
};
use alloc::{vec, vec::Vec};
use object::elf;

pub struct Table {
    format: Format,
    pub entries: Vec<u8>,
    pub names: Vec<u8>,
    pub local_count: u32,
    count: u32,
    /// Where each symbol and each output section's own symbol is, if relocations are kept.
    pub of_symbol: List<SymbolId, u32>,
    pub of_output: List<OutputId, u32>,
}

fn is_listed(link: &Link, id: SymbolId, symbol: &Symbol) -> bool {
    let is_local = symbol.binding == Binding::Local;
    let is_dropped = is_local && (link.options.discard_locals || symbol.name.starts_with(b".L"));
    let is_named = !symbol.name.is_empty() && symbol.kind != elf::STT_SECTION;
    let is_passed_on = || link.options.is_partial() && !is_local && (symbol.object != LINKER || symbol.is_needed());
    !is_dropped && is_named && (symbol.is_defined() || is_passed_on()) && !link.is_discarded(id)
}

impl Table {
    pub fn new(format: Format) -> Self {
        let (entries, of_symbol, of_output) = (vec![0; 8 + 2 * format.word_size], List::default(), List::default());
        Self { format, entries, names: vec![0], local_count: 1, count: 1, of_symbol, of_output }
    }

    /// `needed` says which symbols the kept relocations refer to.
    pub fn of(
        link: &Link,
        present: &[OutputId],
        indices: &List<OutputId, u32>,
        needed: Option<&List<SymbolId, bool>>,
    ) -> Self {
        let mut table = Self::new(link.format);
        let base = |output: OutputId| if link.options.is_partial() { link.outputs[output].address } else { 0 };
        if needed.is_some() {
            (table.of_symbol, table.of_output) = (link.symbols.map(|_| 0), link.outputs.map(|_| 0));
            for &id in present {
                let value = link.outputs[id].address - base(id);
                table.of_output[id] =
                    table.push(&Symbol { kind: elf::STT_SECTION, value, ..Symbol::default() }, indices[id]);
            }
        }
        let thread_data = link.thread_data().0;
        let listed = link.symbols.iter().filter(|&(id, it)| is_listed(link, id, it) || needed.is_some_and(|it| it[id]));
        let (locals, globals): (Vec<_>, Vec<_>) = listed.partition(|(_, symbol)| symbol.binding == Binding::Local);
        for (id, symbol) in locals.into_iter().chain(globals) {
            let (address, output) = (link.address(id), link.output_of(id));
            let size = match symbol.section() {
                Some(section) if link.sections[section].has(flag::CODE) => {
                    link.address_in(section, symbol.value.wrapping_add(symbol.size)).wrapping_sub(address)
                }
                _ => symbol.size,
            };
            let is_relative = symbol.kind == elf::STT_TLS && !link.options.is_partial();
            let value = address.wrapping_sub(if is_relative { thread_data } else { output.map_or(0, base) });
            let (value, section) = match output.map(|output| indices[output]) {
                _ if !symbol.is_defined() => (0, elf::SHN_UNDEF.0.into()),
                _ if symbol.definition == Definition::Common && !symbol.is_scripted => {
                    (symbol.value, elf::SHN_COMMON.0.into())
                }
                Some(0) | None => (value, elf::SHN_ABS.0.into()),
                Some(index) => (value, index),
            };
            // An input section's own symbol is now a label inside the output section.
            let (name, kind) = match symbol.kind {
                elf::STT_SECTION => (&b".Lsection"[..], elf::STT_NOTYPE),
                kind => (symbol.name, kind),
            };
            let index = table.push(&Symbol { name, kind, value, size, ..*symbol }, section);
            if needed.is_some() {
                table.of_symbol[id] = index;
            }
        }
        table
    }

    /// Local symbols must come first.
    pub fn push(&mut self, symbol: &Symbol, section: u32) -> u32 {
        let binding = match symbol.binding {
            Binding::Local => elf::STB_LOCAL,
            Binding::Weak => elf::STB_WEAK,
            Binding::Global => elf::STB_GLOBAL,
        };
        let name = if symbol.name.is_empty() { 0 } else { self.names.len() as u64 };
        let [info, other] = [binding.0 << 4 | symbol.kind.0, symbol.other].map(u64::from);
        let (Symbol { value, size, .. }, section, entries) = (*symbol, section.into(), &mut self.entries);
        if self.format.is_64() {
            self.format.append(entries, [(4, name), (1, info), (1, other), (2, section), (8, value), (8, size)]);
        } else {
            self.format.append(entries, [(4, name), (4, value), (4, size), (1, info), (1, other), (2, section)]);
        }
        if name != 0 {
            self.names.extend_from_slice(symbol.name);
            self.names.push(0);
        }
        self.local_count += u32::from(symbol.binding == Binding::Local);
        self.count += 1;
        self.count - 1
    }
}
