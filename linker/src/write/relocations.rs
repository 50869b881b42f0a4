//! The relocations and section groups that `-r` and `--emit-relocs` keep.

use super::{file::File, relocate::tombstone, symbols::Table};
use crate::{
    elf::flag,
    input::relocations::for_each,
    message::Result,
    model::{Link, List, NO_SYMBOL, Output, OutputId, Relocation, Section, SectionId, SymbolId},
};
use alloc::vec::Vec;
use lathe_isa::Architecture;
use object::elf;

#[derive(Clone, Copy)]
enum Base {
    Zero,
    Symbol(SymbolId),
    Output(OutputId),
}

struct Entry {
    place: u64,
    number: u8,
    base: Base,
    addend: i64,
}

pub struct Kept {
    /// Each output section that has relocations, in order.
    sections: Vec<(OutputId, Vec<Entry>)>,
    /// Each group's name, flags and members.
    groups: Vec<(Base, u32, Vec<OutputId>)>,
    /// Whether any of those refers to each symbol.
    pub symbols: List<SymbolId, bool>,
}

/// Arm keeps an addend in the field that it is for.
fn has_addends(link: &Link) -> bool {
    link.target.architecture() != Architecture::Arm
}

fn visit(link: &Link, section: &Section, mut visit: impl FnMut(Relocation)) -> Result<()> {
    section.relocations.iter().copied().for_each(&mut visit);
    for_each(link, section, visit).map_err(|error| error.in_file(link.objects[section.object].name()))
}

/// What a relocation counts from in the output. An input section's own symbol becomes the output section's, unless
/// the field cannot hold the greater addend or relaxation may yet move the code, and then it stays as a label.
fn rebase(link: &Link, relocation: &Relocation) -> (Base, i64) {
    let Relocation { symbol, addend, kind, .. } = *relocation;
    let output = link.output_of(symbol).filter(|&output| link.outputs[output].is_present);
    let Some(output) = output.filter(|_| link.symbols[symbol].kind == elf::STT_SECTION) else {
        return (if symbol == NO_SYMBOL { Base::Zero } else { Base::Symbol(symbol) }, addend);
    };
    let offset = link.destination(symbol, addend).wrapping_sub(link.outputs[output].address) as i64;
    let is_possible = match link.target.architecture() {
        _ if !link.options.is_partial() => true,
        Architecture::Arm => {
            let mut field = [0; 8];
            kind.field.write(&mut field, link.format.big_endian, offset);
            link.backend.implicit_addend(kind, &field) == offset
        }
        Architecture::RiscV => !link.outputs[output].has(flag::CODE),
        _ => true,
    };
    if is_possible { (Base::Output(output), offset) } else { (Base::Symbol(symbol), addend) }
}

/// A partial link changes only the addends in `bytes`, which are a copy of the section.
pub fn adjust_in_place(link: &Link, id: SectionId, bytes: &mut [u8]) -> Result<()> {
    let section = &link.sections[id];
    visit(link, section, |relocation| {
        let value = match rebase(link, &relocation) {
            _ if link.is_discarded(relocation.symbol) => tombstone(section),
            (Base::Output(_), offset) if !has_addends(link) => offset,
            _ => return,
        };
        relocation.kind.field.write(&mut bytes[relocation.offset as usize..], link.format.big_endian, value);
    })
}

impl Kept {
    pub fn gather(link: &Link, present: &[OutputId]) -> Result<Self> {
        let mut kept = Self { sections: Vec::new(), groups: Vec::new(), symbols: link.symbols.map(|_| false) };
        for &output in present.iter().filter(|&&id| link.outputs[id].has_contents()) {
            let mut entries = Vec::new();
            let origin = if link.options.is_partial() { link.outputs[output].address } else { 0 };
            for section in link.sections_of(output).map(|id| &link.sections[id]) {
                visit(link, section, |relocation| {
                    if !link.is_discarded(relocation.symbol) {
                        let (base, addend) = kept.note(rebase(link, &relocation));
                        let place = section.address - origin + u64::from(relocation.offset);
                        entries.push(Entry { place, number: relocation.kind.number, base, addend });
                    }
                })?;
            }
            kept.sections.extend((!entries.is_empty()).then_some((output, entries)));
        }
        for group in &link.groups {
            let members: Vec<OutputId> = group.members.iter().filter_map(|&id| link.sections[id].output).collect();
            if let Some(symbol) = link.objects[group.object].symbol(group.signature).filter(|_| !members.is_empty()) {
                let output = link.output_of(symbol).filter(|_| link.symbols[symbol].kind == elf::STT_SECTION);
                let (name, _) = kept.note((output.map_or(Base::Symbol(symbol), Base::Output), 0));
                kept.groups.push((name, group.flags, members));
            }
        }
        Ok(kept)
    }

    fn note(&mut self, target: (Base, i64)) -> (Base, i64) {
        if let Base::Symbol(symbol) = target.0 {
            self.symbols[symbol] = true;
        }
        target
    }

    /// How many sections come before the output sections, and how many after them.
    pub fn counts(&self) -> (u32, u32) {
        (self.groups.len() as u32, self.sections.len() as u32)
    }

    pub fn add_groups(&self, link: &Link, file: &mut File, table: &Table, indices: &List<OutputId, u32>, symbols: u32) {
        let mut of_relocations = link.outputs.map(|_| None);
        for (index, (output, _)) in (symbols - self.counts().1..).zip(&self.sections) {
            of_relocations[*output] = Some(index);
        }
        for (name, flags, members) in &self.groups {
            let members = members.iter().flat_map(|&id| [Some(indices[id]), of_relocations[id]]).flatten();
            let mut words = Vec::new();
            [*flags].into_iter().chain(members).for_each(|word| link.format.append(&mut words, [(4, word.into())]));
            let section = Output { name: b".group", kind: elf::SHT_GROUP, entry_size: 4, ..Output::default() };
            file.add_table(section, &words, symbols, index_of(*name, table));
        }
    }

    pub fn add_sections(
        &self,
        link: &Link,
        file: &mut File,
        table: &Table,
        indices: &List<OutputId, u32>,
        symbols: u32,
    ) {
        let (format, word) = (link.format, link.format.word_size);
        let (prefix, kind, addend_size) =
            if has_addends(link) { (&b".rela"[..], elf::SHT_RELA, word) } else { (&b".rel"[..], elf::SHT_REL, 0) };
        for (id, entries) in &self.sections {
            let (output, mut bytes) = (&link.outputs[*id], Vec::new());
            for &Entry { place, number, base, addend } in entries {
                let info = u64::from(index_of(base, table)) << if format.is_64() { 32 } else { 8 } | u64::from(number);
                format.append(&mut bytes, [(word, place), (word, info), (addend_size, addend as u64)]);
            }
            let (name, entry_size) = (&[prefix, output.name].concat(), (2 * word + addend_size) as u64);
            let flags = elf::SHF_INFO_LINK.0 | output.flags & flag::GROUP;
            file.add_table(
                Output { name, kind, flags, entry_size, ..Output::default() },
                &bytes,
                symbols,
                indices[*id],
            );
        }
    }
}

fn index_of(base: Base, table: &Table) -> u32 {
    match base {
        Base::Zero => 0,
        Base::Symbol(symbol) => table.of_symbol[symbol],
        Base::Output(output) => table.of_output[output],
    }
}
