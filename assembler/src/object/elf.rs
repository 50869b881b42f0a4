//! Writing the file.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use miniz_oxide::deflate::compress_to_vec_zlib;
use object::{
    Endianness,
    elf::{self, SectionFlags},
    write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader},
};

use super::{Anchor, Object, symbols::SymbolTable};
use crate::{
    SortByRank,
    program::{SectionId, SymbolId},
};

/// Contents need no stricter alignment in the file, whatever they have in memory.
const FILE_ALIGNMENT: u64 = 16;

struct File {
    encoder: Encoder<Endianness>,
    bytes: Vec<u8>,
    headers: Vec<SectionHeader>,
    names: Vec<u8>,
}

impl File {
    fn align(&mut self, alignment: u64) {
        self.bytes.resize(self.bytes.len().next_multiple_of(alignment.clamp(1, FILE_ALIGNMENT) as usize), 0);
    }

    /// Adds a section with what `write` appends. Its size is that of `header` if that is larger.
    fn section(&mut self, name: &[&[u8]], header: SectionHeader, write: impl FnOnce(&mut Self)) {
        let sh_name = self.names.len() as u32;
        self.names.extend(name.iter().copied().flatten().chain(&[0]));
        self.align(header.sh_addralign);
        let sh_offset = self.bytes.len() as u64;
        write(self);
        let sh_size = header.sh_size.max(self.bytes.len() as u64 - sh_offset);
        self.headers.push(SectionHeader { sh_name, sh_offset, sh_size, ..header });
    }
}

struct Group {
    signature: SymbolId,
    is_comdat: bool,
    members: Vec<SectionId>,
}

impl Object<'_, '_> {
    fn groups(&self, sections: &[SectionId]) -> Vec<Group> {
        let (mut groups, mut by_signature) = (Vec::new(), HashMap::new());
        for &section in sections {
            if let Some((signature, is_comdat)) = self.program.sections[section].group {
                let index = *by_signature.entry(signature).or_insert_with(|| {
                    groups.push(Group { signature, is_comdat, members: Vec::new() });
                    groups.len() - 1
                });
                groups[index].members.push(section);
            }
        }
        groups
    }

    pub(super) fn write_elf(&mut self, flags: u32) -> Option<Vec<u8>> {
        let all = self.program.sections.ids();
        let sections: Vec<_> = all.filter(|&section| self.program.sections[section].whole == section).collect();
        let groups = self.groups(&sections);
        let (mut numbers, mut next) = (vec![0; self.program.sections.len()], groups.len() as u32 + 1);
        for section in &sections {
            numbers[section.0 as usize] = next;
            next += 1 + u32::from(!self.contents[section.0 as usize].relocations.is_empty());
        }
        let symbols = self.symbol_table(&numbers);
        if self.program.has_failed() {
            return None;
        }

        let target = self.program.target();
        let endian = if target.is_big_endian() { Endianness::Big } else { Endianness::Little };
        let encoder = Encoder::new(endian, target.word_bits() == 64, self.program.facts.machine);
        let contents: usize =
            self.contents.iter().map(|content| content.bytes.len() + 24 * content.relocations.len()).sum();
        let mut bytes =
            Vec::with_capacity(contents + 24 * symbols.entries.len() + symbols.names.len() + 256 * next as usize);
        bytes.resize(encoder.file_header_size() as usize, 0);
        let mut file = File { encoder, bytes, headers: Vec::new(), names: vec![0] };
        let symbol_section = next;
        for group in &groups {
            let sh_info = symbols.index(Anchor::Symbol(group.signature));
            file.section(
                &[b".group"],
                SectionHeader { sh_link: symbol_section, sh_info, ..encoder.comdat_section_header() },
                |file| {
                    let members = group.members.iter().flat_map(|member| {
                        let (number, content) = (numbers[member.0 as usize], &self.contents[member.0 as usize]);
                        number..=number + u32::from(!content.relocations.is_empty())
                    });
                    for word in [group.is_comdat.into()].into_iter().chain(members) {
                        file.bytes.extend(&self.program.in_target_order(word.into(), 4)[..4]);
                    }
                },
            );
        }
        for section in sections {
            self.write_section(&mut file, section, &numbers, &symbols, symbol_section);
        }
        self.write_symbols(&mut file, &symbols, symbol_section);
        file.section(&[b".shstrtab"], encoder.strtab_section_header(), |file| file.bytes.append(&mut file.names));

        file.align(8);
        let count = file.headers.len() as u32;
        let layout = FileHeaderLayout {
            e_shoff: file.bytes.len() as u64,
            section_num: count + 1,
            shstrtab_index: count,
            ..Default::default()
        };
        encoder.null_section_header(&mut file.bytes, &layout);
        file.headers.iter().for_each(|header| encoder.section_header(&mut file.bytes, header));
        let header = FileHeader {
            os_abi: if self.uses_gnu_extensions(&symbols) { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            abi_version: 0,
            e_type: elf::ET_REL,
            e_machine: self.program.facts.machine,
            e_entry: 0,
            e_flags: elf::FileFlags(flags),
        };
        let mut start = Vec::new();
        encoder.file_header(&mut start, &header, &layout).ok()?;
        file.bytes[..start.len()].copy_from_slice(&start);
        Some(file.bytes)
    }

    fn uses_gnu_extensions(&self, symbols: &SymbolTable) -> bool {
        let sections = &self.program.sections;
        let mut infos = symbols.entries.iter().map(|entry| entry.st_info);
        infos.any(|info| info.st_type() == elf::STT_GNU_IFUNC || info.st_bind() == elf::STB_GNU_UNIQUE)
            || sections.ids().any(|section| sections[section].has(elf::SHF_GNU_RETAIN))
    }

    fn write_section(
        &mut self,
        file: &mut File,
        id: SectionId,
        numbers: &[u32],
        symbols: &SymbolTable,
        symbol_section: u32,
    ) {
        let mut content = core::mem::take(&mut self.contents[id.0 as usize]);
        let section = &self.program.sections[id];
        let in_group = if section.group.is_some() { elf::SHF_GROUP.0 } else { 0 };
        let linked = section.linked_to.and_then(|symbol| {
            let by_name = || self.program.sections.find(str::from_utf8(self.program.symbol(symbol).name()).ok()?);
            self.evaluator().address(symbol).map(|(section, _)| section).or_else(by_name)
        });
        let mut header = SectionHeader {
            sh_type: section.kind,
            sh_flags: SectionFlags(section.flags.0 | in_group),
            sh_size: content.reserved.into(),
            sh_link: linked.map_or(0, |linked| numbers[linked.0 as usize]),
            sh_addralign: 1 << content.alignment,
            sh_entsize: match section.kind {
                elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY => {
                    self.program.address_bytes().into()
                }
                _ => section.entry_size,
            },
            ..SectionHeader::default()
        };
        if cfg!(feature = "all-directives")
            && self.program.options.object.compress_debug_sections
            && section.name().starts_with(b".debug_")
            && !section.is_allocated()
            && let Some(packed) = self.compressed(&content.bytes, header.sh_addralign)
        {
            (content.bytes, header.sh_addralign) = (packed, self.program.address_bytes().into());
            header.sh_flags.0 |= elf::SHF_COMPRESSED.0;
        }
        file.section(&[section.name()], header, |file| file.bytes.extend_from_slice(&content.bytes));
        if content.relocations.is_empty() {
            return;
        }
        if !content.relocations.is_sorted_by_key(|relocation| relocation.offset) {
            content.relocations.sort_by_rank(|relocation| relocation.offset);
        }
        let has_addends = self.program.facts.explicit_addends;
        let mut header = file.encoder.relocation_section_header(has_addends);
        (header.sh_link, header.sh_info) = (symbol_section, numbers[id.0 as usize]);
        header.sh_flags.0 |= in_group;
        file.section(&[if has_addends { b".rela" } else { b".rel" }, section.name()], header, |file| {
            for relocation in &content.relocations {
                let (r_offset, r_sym) = (relocation.offset.into(), symbols.index(relocation.anchor));
                let entry = Rel { r_offset, r_sym, r_type: relocation.kind, r_addend: relocation.addend };
                file.encoder.relocation(&mut file.bytes, has_addends, &entry);
            }
        });
    }

    /// A compression header and a zlib stream, if they are the shorter.
    fn compressed(&self, bytes: &[u8], alignment: u64) -> Option<Vec<u8>> {
        const LEVEL: u8 = 6;
        let word = self.program.address_bytes();
        let fields =
            [(elf::ELFCOMPRESS_ZLIB.0.into(), 4), (0, word - 4), (bytes.len() as u64, word), (alignment, word)];
        let field = |(value, size): (u64, u8)| self.program.in_target_order(value, size).into_iter().take(size.into());
        let packed: Vec<u8> = fields.into_iter().flat_map(field).chain(compress_to_vec_zlib(bytes, LEVEL)).collect();
        (packed.len() < bytes.len()).then_some(packed)
    }

    fn write_symbols(&self, file: &mut File, symbols: &SymbolTable, number: u32) {
        let encoder = file.encoder;
        let mut high_sections = Vec::new();
        file.section(&[b".symtab"], encoder.symtab_section_header(number + 1, symbols.locals), |file| {
            for (index, entry) in symbols.entries.iter().enumerate() {
                high_sections.extend(encoder.symbol(&mut file.bytes, entry).map(|section| (index, section)));
            }
        });
        file.section(&[b".strtab"], encoder.strtab_section_header(), |file| file.bytes.extend(&symbols.names));
        if number >= elf::SHN_LORESERVE.into() {
            file.section(&[b".symtab_shndx"], encoder.symtab_shndx_section_header(number), |file| {
                let start = file.bytes.len();
                file.bytes.resize(start + 4 * symbols.entries.len(), 0);
                for (index, section) in high_sections {
                    file.bytes[start + 4 * index..][..4]
                        .copy_from_slice(&self.program.in_target_order(section.into(), 4)[..4]);
                }
            });
        }
    }
}
