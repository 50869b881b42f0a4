//! `.ARM.exidx`. An entry covers all code up to the next one, so code without unwind information needs an entry
//! that says so, and an entry like the one before it is redundant.

use super::Editor;
use crate::{
    elf::flag,
    message::{Result, error},
    model::{LINKER, Link, Relocation, SectionId},
};
use alloc::{collections::BTreeMap, vec, vec::Vec};
use lathe_isa::relocation::arm::PREL31;
use object::elf;

const CANNOT_UNWIND: u32 = 1;

#[derive(Clone, Copy)]
struct Entry {
    function: Relocation,
    /// The second word, which a relocation makes an offset to a longer description.
    word: u32,
    table: Option<Relocation>,
}

pub struct UnwindIndex {
    /// For each section of code that has them, its index section and the entries as they came.
    inputs: BTreeMap<SectionId, (SectionId, Vec<Entry>)>,
    /// For each section of code, an entry that stops unwinding at its end.
    stops: BTreeMap<SectionId, Entry>,
}

impl UnwindIndex {
    pub fn new(link: &Link) -> Result<Self> {
        let mut inputs = BTreeMap::new();
        for (id, section) in link.sections.iter().filter(|(_, it)| it.output.is_some() && it.kind == elf::SHT_ARM_EXIDX)
        {
            let Some(code) = section.linked else { continue };
            let mut words = vec![None; section.data.len() / 4];
            for relocation in section.relocations.iter().filter(|relocation| relocation.kind == PREL31) {
                words[relocation.offset as usize / 4] = Some(*relocation);
            }
            let entries = words.chunks(2).enumerate().map(|(index, pair)| {
                let word = link.format.read_u32(&section.data, 8 * index + 4)?;
                Some(Entry { function: pair[0]?, word, table: pair[1] })
            });
            let damaged = || error!("damaged object: {} is malformed", link.describe(id));
            inputs.insert(code, (id, entries.collect::<Option<_>>().ok_or_else(damaged)?));
        }
        Ok(Self { inputs, stops: BTreeMap::new() })
    }
}

impl Editor for UnwindIndex {
    fn update(&mut self, link: &mut Link, _: usize) -> bool {
        if self.inputs.is_empty() {
            return false;
        }
        let placed =
            link.sections.iter().filter(|(_, it)| it.output.is_some() && it.has(flag::CODE) && it.object != LINKER);
        let mut code: Vec<_> = placed.map(|(id, section)| (section.address, section.size, id)).collect();
        code.sort_unstable();
        let mut tables: Vec<(SectionId, Vec<Entry>)> = Vec::new();
        // The last described code, and the word of the entry in force unless that has a table.
        let (mut described, mut in_force) = (None, None);
        for section in code.into_iter().map(|(_, size, id)| (size, Some(id))).chain([(1, None)]) {
            if let Some((index, entries)) = section.1.and_then(|id| self.inputs.get(&id)) {
                let is_news = |entry: &&Entry| {
                    let word = entry.table.is_none().then_some(entry.word);
                    core::mem::replace(&mut in_force, word) != word
                        || word.is_none()
                        || link.options.keep_unwind_entries
                };
                tables.push((*index, entries.iter().filter(is_news).copied().collect()));
                described = section.1;
            } else if let (Some(last), Some((_, entries))) = (described, tables.last_mut())
                && section.0 != 0
                && in_force.replace(CANNOT_UNWIND) != Some(CANNOT_UNWIND)
            {
                entries.push(*self.stops.entry(last).or_insert_with(|| {
                    let symbol = link.add_local(b"", elf::STT_NOTYPE, last, link.sections[last].size);
                    let function = Relocation { offset: 0, symbol, kind: PREL31, addend: 0 };
                    Entry { function, word: CANNOT_UNWIND, table: None }
                }));
            }
        }
        let mut has_resized = false;
        for (id, entries) in tables {
            let (section, mut data) = (&mut link.sections[id], Vec::new());
            section.relocations.clear();
            for entry in entries {
                let offset = data.len() as u32;
                link.format.append(&mut data, [(4, 0), (4, entry.word.into())]);
                section.relocations.push(Relocation { offset, ..entry.function });
                section.relocations.extend(entry.table.map(|table| Relocation { offset: offset + 4, ..table }));
            }
            has_resized |= section.size != data.len() as u64;
            section.set_data(data);
        }
        has_resized
    }
}
