//! The tables that relocations call for: the global offset table, and the slots and stubs of indirect functions.

use crate::{
    BuildId,
    elf::flag,
    message::error,
    model::{Definition, Link, NO_SYMBOL, Relocation, SectionId, Symbol, SymbolId},
};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;
use lathe_isa::{
    Architecture,
    relocation::{Calculation, GotEntry, Origin},
};
use object::elf;

/// Where the ID starts in its note.
pub const BUILD_ID_OFFSET: usize = 16;

pub struct Tables {
    got: SectionId,
    /// One word for each indirect function, which the C library fills in at start-up.
    slots: SectionId,
    /// The `IRELATIVE` relocations that tell it how.
    requests: SectionId,
    stubs: SectionId,
}

/// The entry that a relocation uses, and the part of its addend that applies to the entry's address.
#[inline]
pub fn got_key(link: &Link, entry: GotEntry, relocation: &Relocation) -> ((GotEntry, SymbolId, i64), i64) {
    match (entry, link.target.architecture()) {
        (GotEntry::LocalDynamic, Architecture::Power) => ((entry, NO_SYMBOL, 0), 0),
        (GotEntry::LocalDynamic, _) => ((entry, NO_SYMBOL, 0), relocation.addend),
        (_, Architecture::Power) => ((entry, relocation.symbol, relocation.addend), 0),
        _ => ((entry, relocation.symbol, 0), relocation.addend),
    }
}

/// An executable names its linker. An object passes on whether its stack is executable, if all its parts say so.
fn add_notes(link: &mut Link) {
    if !link.options.is_partial() {
        let id = link.add_section(b".comment", elf::SHT_PROGBITS, flag::MERGE | flag::STRINGS, 1);
        link.sections[id].append(concat!("Linker: Lathe ", env!("CARGO_PKG_VERSION"), "\0").as_bytes());
        (link.sections[id].entry_size, link.signature) = (1, Some(id));
        return;
    }
    let asked = link.objects.values().skip(1).try_fold(false, |any, object| Some(any | object.executable_stack?));
    if let Some(is_executable) = link.options.executable_stack.or(asked) {
        let id = link.add_section(b".note.GNU-stack", elf::SHT_PROGBITS, if is_executable { flag::CODE } else { 0 }, 1);
        link.sections[id].is_live = true;
    }
}

impl Tables {
    /// Adds the sections while they are still empty, so that the script's rules can claim them.
    pub fn reserve(link: &mut Link) -> Self {
        let (word, data) = (link.format.word_size as u64, flag::ALLOC | flag::WRITE);
        if let Some(build_id) = link.options.build_id.as_ref().filter(|_| !link.options.is_partial()) {
            let id = match build_id {
                BuildId::Hash(length) => vec![0; usize::from(*length)],
                BuildId::Sha1 => vec![0; 20],
                BuildId::Md5 => vec![0; 16],
                BuildId::Fixed(bytes) => bytes.clone(),
            };
            let mut note = Vec::new();
            link.format.append(&mut note, [(4, 4), (4, id.len() as u64), (4, elf::NT_GNU_BUILD_ID.0.into())]);
            note.extend(b"GNU\0".iter().chain(&id));
            note.resize(note.len().next_multiple_of(4), 0);
            let section = link.add_section(b".note.gnu.build-id", elf::SHT_NOTE, flag::ALLOC, 4);
            link.sections[section].append(&note);
            link.build_id = Some(section);
        }
        add_notes(link);
        let requests = link.add_section(b".rela.iplt", elf::SHT_RELA, flag::ALLOC, word);
        link.sections[requests].entry_size = 3 * word;
        Self {
            got: link.add_section(b".got", elf::SHT_PROGBITS, data, word),
            slots: link.add_section(b".iplt", elf::SHT_PROGBITS, data, word),
            requests,
            stubs: link.add_section(b".text.iplt", elf::SHT_PROGBITS, flag::ALLOC | flag::CODE, 16),
        }
    }

    /// Makes the entries that live sections need.
    pub fn fill(self, link: &mut Link) {
        if link.options.is_partial() {
            return;
        }
        let (mut wanted, mut stand_ins, mut uses_base) = (Vec::new(), HashMap::new(), false);
        let base = link.find_undefined(link.backend.abi().got_symbol);
        for id in link.sections.ids() {
            if !link.sections[id].is_live || [self.requests, self.stubs].contains(&id) {
                continue;
            }
            let mut relocations = core::mem::take(&mut link.sections[id].relocations);
            let is_frames = link.sections[id].name == b".eh_frame";
            for relocation in &mut relocations {
                let symbol = relocation.symbol;
                if link.symbols[symbol].kind == elf::STT_GNU_IFUNC && link.symbols[symbol].is_defined() && !is_frames {
                    relocation.symbol = *stand_ins.entry(symbol).or_insert_with(|| self.add_indirect(link, symbol));
                }
                match relocation.kind.calculation {
                    Calculation::Got(entry, _) => wanted.push(got_key(link, entry, relocation).0),
                    Calculation::GotBase(_) | Calculation::Address(Origin::Table) => uses_base = true,
                    _ => uses_base |= Some(symbol) == base,
                }
            }
            link.sections[id].relocations = relocations;
        }
        if uses_base || !wanted.is_empty() {
            link.got = Some(self.got);
            link.intern(link.backend.abi().got_symbol);
            link.backend.start_got(link, self.got);
            wanted.into_iter().for_each(|key| self.add_got_entry(link, key));
        }
    }

    fn add_got_entry(&self, link: &mut Link, key: (GotEntry, SymbolId, i64)) {
        let (words, got) = (&link.backend.abi().words, &mut link.sections[self.got]);
        link.got_entries.entry(key).or_insert_with(|| {
            let (entry, symbol, addend) = key;
            let contents: &[_] = match entry {
                GotEntry::Address => &[Some(words.address)],
                GotEntry::ThreadOffset => &[Some(words.thread_offset)],
                GotEntry::BlockOffset => &[Some(words.block_offset)],
                GotEntry::GeneralDynamic => &[Some(words.module), Some(words.block_offset)],
                GotEntry::LocalDynamic => &[Some(words.module), None],
            };
            let start = got.size as u32;
            for kind in contents {
                let offset = got.append(&[0; 8][..link.format.word_size]);
                if let Some(kind) = kind {
                    got.relocate(offset, kind, symbol, addend);
                }
            }
            start
        });
    }

    /// Makes the stub that stands for an indirect function everywhere, so that its address compares equal.
    fn add_indirect(&self, link: &mut Link, resolver: SymbolId) -> SymbolId {
        let (format, words, name) = (link.format, &link.backend.abi().words, link.symbols[resolver].name);
        let Some(irelative) = words.irelative else {
            let name = crate::explain::demangle(name);
            link.messages.push(error!("`{name}` is an indirect function (IFUNC), which {} does not have", link.target));
            return resolver;
        };
        let size = format.word_size;
        let slot = link.sections[self.slots].append(&[0; 8][..size]);
        let slot = link.add_local(b"", elf::STT_OBJECT, self.slots, slot.into());
        let mut request = Vec::new();
        format.append(&mut request, [(size, 0), (size, irelative.into()), (size, 0)]);
        let requests = &mut link.sections[self.requests];
        let offset = requests.append(&request);
        requests.relocate(offset, words.address, slot, 0);
        requests.relocate(offset + 2 * size as u32, words.address, resolver, 0);
        let start = link.sections[self.stubs].size;
        let other = link.backend.add_indirect_stub(link, self.stubs, slot);
        link.symbols.push(Symbol {
            name: link.join(&[name, b"@plt"]),
            value: start,
            size: link.sections[self.stubs].size - start,
            definition: Definition::Section(self.stubs),
            kind: elf::STT_FUNC,
            other,
            ..Symbol::default()
        })
    }
}
