//! An ELF file's headers, and the tables that follow its contents.

use super::symbols::Table;
use crate::{
    layout::Segment,
    model::{Link, Output},
};
use alloc::{vec, vec::Vec};
use object::elf::{self, FileType};

pub struct File<'l, 'a> {
    link: &'l Link<'a>,
    bytes: Vec<u8>,
    headers: Vec<u8>,
    names: Vec<u8>,
    count: u32,
}

impl<'l, 'a> File<'l, 'a> {
    /// `bytes` start with room for the file's and the segments' headers.
    pub fn new(link: &'l Link<'a>, bytes: Vec<u8>) -> Self {
        Self { link, bytes, headers: vec![0; 16 + 6 * link.format.word_size], names: vec![0], count: 1 }
    }

    /// Describes a section that is already in the file.
    pub fn add_header(&mut self, section: &Output, linked: u32, info: u32) {
        let (format, word, headers) = (self.link.format, self.link.format.word_size, &mut self.headers);
        let Output { kind, flags, address, file_offset, size, alignment, entry_size, .. } = *section;
        format.append(headers, [(4, self.names.len() as u64), (4, kind.0.into()), (word, flags), (word, address)]);
        format.append(headers, [(word, file_offset), (word, size), (4, linked.into()), (4, info.into())]);
        format.append(headers, [(word, alignment), (word, entry_size)]);
        self.names.extend(section.name.iter().chain(&[0]));
        self.count += 1;
    }

    fn append(&mut self, contents: &[u8]) -> u64 {
        let offset = self.bytes.len().next_multiple_of(self.link.format.word_size);
        self.bytes.reserve_exact(offset + contents.len() - self.bytes.len());
        self.bytes.resize(offset, 0);
        self.bytes.extend_from_slice(contents);
        offset as u64
    }

    pub fn add_table(&mut self, section: Output, contents: &[u8], linked: u32, info: u32) {
        let (file_offset, size) = (self.append(contents), contents.len() as u64);
        let alignment = section.entry_size.clamp(1, self.link.format.word_size as u64);
        self.add_header(&Output { file_offset, size, alignment, ..section }, linked, info);
    }

    fn add_strings(&mut self, name: &[u8], strings: &[u8]) {
        self.add_table(Output { name, kind: elf::SHT_STRTAB, ..Output::default() }, strings, 0, 0);
    }

    pub fn add_symbols(&mut self, table: &Table) {
        let entry_size = 8 + 2 * self.link.format.word_size as u64;
        let section = Output { name: b".symtab", kind: elf::SHT_SYMTAB, entry_size, ..Output::default() };
        self.add_table(section, &table.entries, self.count + 1, table.local_count);
        self.add_strings(b".strtab", &table.names);
    }

    pub fn finish(mut self, kind: FileType, entry: u64, segments: &[Segment]) -> Vec<u8> {
        self.add_strings(b".shstrtab", &[&self.names[..], b".shstrtab\0"].concat());
        let section_headers = core::mem::take(&mut self.headers);
        let (section_table, sections) = (self.append(&section_headers), u64::from(self.count));
        let (link, format, word) = (self.link, self.link.format, self.link.format.word_size);
        let (segment_table, segment_size) =
            if kind == elf::ET_REL { (0, 0) } else { (format.file_header_size(), format.program_header_size()) };
        let mut bytes = vec![0x7f, b'E', b'L', b'F', word as u8 / 4, 1 + u8::from(format.big_endian), 1];
        // GNU ld heeds `SHF_GNU_RETAIN` only in an object that says it has GNU's extensions.
        let is_gnu = kind == elf::ET_REL && link.outputs.values().any(|output| output.has(crate::elf::flag::RETAIN));
        bytes.push(if is_gnu { elf::ELFOSABI_GNU.0 } else { 0 });
        bytes.resize(16, 0);
        format.append(&mut bytes, [(2, kind.0.into()), (2, link.backend.abi().machine.0.into()), (4, 1)]);
        format.append(&mut bytes, [(word, entry), (word, segment_table), (word, section_table)]);
        format.append(&mut bytes, [(4, link.header_flags.into()), (2, format.file_header_size())]);
        format.append(&mut bytes, [(2, segment_size), (2, segments.len() as u64)]);
        format.append(&mut bytes, [(2, 16 + 6 * word as u64), (2, sections), (2, sections - 1)]);
        for segment in segments {
            // The flags come second in a 64-bit header, and last but one in a 32-bit header.
            let ((early, late), flags) = (if format.is_64() { (4, 0) } else { (0, 4) }, segment.flags.into());
            format.append(&mut bytes, [(4, segment.kind.0.into()), (early, flags), (word, segment.file_offset)]);
            format
                .append(&mut bytes, [(word, segment.address), (word, segment.load_address), (word, segment.file_size)]);
            format.append(&mut bytes, [(word, segment.memory_size), (late, flags), (word, segment.alignment)]);
        }
        self.bytes[..bytes.len()].copy_from_slice(&bytes);
        self.bytes
    }
}
