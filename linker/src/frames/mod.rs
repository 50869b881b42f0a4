//! `.eh_frame`: drops the records of removed functions, shares equal headers (CIEs), and builds the search index.

mod padding;

use crate::{
    elf::{align_up, flag},
    message::{Result, error},
    model::{Cut, Link, Relocation, SectionId, SymbolId},
};
use alloc::{collections::BTreeMap, vec, vec::Vec};
use core::ops::Range;
use hashbrown::HashMap;
use object::elf;

/// No record is padded to a greater alignment.
const MAX_PADDED: u64 = 1 << 12;
const INDEX_HEADER_SIZE: usize = 12;
/// Version 1, then the encodings of the section's address, the count and the table: PC-relative, plain and
/// index-relative words.
const INDEX_ENCODINGS: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

struct Record {
    bytes: Range<usize>,
    /// How much of its end is whole words of padding.
    padding: usize,
    relocations: Range<usize>,
    role: Role,
    is_live: bool,
}

#[derive(Clone, Copy)]
enum Role {
    Header,
    /// An FDE, with the index of its header in the same section.
    Function {
        header: usize,
        start: Option<Relocation>,
    },
    Terminator,
}

/// A function's record in the output, by input offsets.
struct Entry {
    record: (SectionId, u64),
    header: (SectionId, u64),
    start: Relocation,
}

#[derive(Default)]
pub struct Frames {
    sections: BTreeMap<SectionId, Vec<Record>>,
    entries: Vec<Entry>,
    index: Option<SectionId>,
}

impl Frames {
    /// Splits every `.eh_frame` into records.
    pub fn split(link: &mut Link) -> Result<Self> {
        let mut frames = Self::default();
        for (id, section) in link.sections.iter().filter(|(_, it)| it.is_live && it.name == b".eh_frame") {
            let damaged =
                || error!("damaged object: .eh_frame is malformed").in_file(link.objects[section.object].name());
            frames.sections.insert(id, split_section(link, id).ok_or_else(damaged)?);
        }
        if link.options.frame_index && !link.options.is_partial() {
            frames.index = Some(link.add_section(b".eh_frame_hdr", elf::SHT_PROGBITS, flag::ALLOC, 4));
        }
        Ok(frames)
    }

    pub fn holds(&self, section: SectionId) -> bool {
        self.sections.contains_key(&section)
    }

    /// For each function's section, the symbols that unwinding through it needs, sorted.
    pub fn dependencies(&self, link: &Link) -> Vec<(SectionId, SymbolId)> {
        let mut edges = Vec::new();
        for (&id, records) in self.sections.iter().filter(|(id, _)| link.sections[**id].is_live) {
            for record in records {
                if let Role::Function { header, start: Some(start) } = record.role
                    && let Some(function) = link.symbols[start.symbol].section()
                {
                    let used = record.relocations.clone().chain(records[header].relocations.clone());
                    edges.extend(used.map(|index| (function, link.sections[id].relocations[index].symbol)));
                }
            }
        }
        edges.sort_unstable();
        edges
    }

    /// Decides which records stay, and sizes the index.
    pub fn prune(&mut self, link: &mut Link) {
        self.sections.retain(|&id, _| link.sections[id].is_live);
        let mut count = 0;
        for records in self.sections.values_mut() {
            for index in 0..records.len() {
                if let Role::Function { header, start: Some(start) } = records[index].role
                    && link.symbols[start.symbol].is_defined()
                    && !link.is_discarded(start.symbol)
                {
                    (records[index].is_live, records[header].is_live) = (true, true);
                    count += 1;
                }
            }
        }
        if let Some(index) = self.index.filter(|_| count > 0) {
            link.sections[index].append(&vec![0; INDEX_HEADER_SIZE + 8 * count]);
        }
    }

    /// Cuts out dead records and repeated headers. A header must come before its users, so this follows the output.
    /// As with GNU ld, frames that a script puts in a section of another name stay whole.
    pub fn share_headers(&mut self, link: &mut Link) {
        let (mut first_copies, mut edits) = (HashMap::new(), Vec::new());
        let is_own = |id: &_| link.outputs[*id].name == b".eh_frame" && link.outputs[*id].exists;
        let own = link.outputs.ids().find(is_own);
        let in_order = link.order.iter().flat_map(|&output| link.sections_of(output));
        for (id, records) in in_order.filter_map(|id| Some((id, self.sections.get(&id)?))) {
            let section = &link.sections[id];
            let is_edited = section.output == own;
            let (mut cuts, mut homes, mut lengths) = (Vec::new(), vec![(id, 0); records.len()], Vec::new());
            for (index, record) in records.iter().enumerate() {
                let here = (id, record.bytes.start as u64);
                homes[index] = here;
                match record.role {
                    Role::Header if record.is_live && is_edited => {
                        let relocations = section.relocations[record.relocations.clone()].iter();
                        let uses: Vec<_> = relocations.map(|it| (it.symbol, it.addend, it.kind.number)).collect();
                        let key = (
                            section.output,
                            &section.data[record.bytes.start + 4..record.bytes.end - record.padding],
                            uses,
                        );
                        homes[index] = *first_copies.entry(key).or_insert(here);
                    }
                    Role::Function { header, start: Some(start) } if record.is_live => {
                        self.entries.push(Entry { record: here, header: homes[header], start });
                    }
                    _ => {}
                }
                if !record.is_live || homes[index] != here {
                    Cut::push(&mut cuts, here.1, record.bytes.len() as u64);
                } else if !matches!(record.role, Role::Terminator) {
                    lengths.push((here.1 - Cut::total(&cuts), record.bytes.len() - record.padding - 4));
                    if record.padding != 0 {
                        Cut::push(&mut cuts, (record.bytes.end - record.padding) as u64, record.padding as u64);
                    }
                }
            }
            edits.extend(is_edited.then_some((id, cuts, lengths)));
        }
        drop(first_copies);
        let last = edits.iter().rposition(|(.., lengths)| !lengths.is_empty());
        for (index, (id, cuts, mut lengths)) in edits.into_iter().enumerate() {
            let alignment = link.sections[id].output.map_or(1, |output| link.outputs[output].alignment);
            let section = &mut link.sections[id];
            section.apply_cuts(cuts);
            section.is_hollow = section.size == 0;
            // Zeros between two sections would read as a terminator, so the last record grows over them.
            if let Some((start, length)) = lengths.last_mut().filter(|_| Some(index) != last)
                && *start + 4 + *length as u64 == section.size
            {
                let gap = (align_up(section.size, alignment.min(MAX_PADDED)) - section.size) as usize;
                section.append(&vec![0; gap]);
                *length += gap;
            }
            for (start, length) in lengths {
                link.format.store(&mut section.data.to_mut()[start as usize..][..4], length as u64);
            }
        }
    }

    /// Writes what depends on addresses: each record's distance to its header, and the index.
    pub fn finish(&self, link: &Link, image: &mut [u8]) {
        let address = |(section, offset)| link.address_in(section, offset);
        let mut store = |section: SectionId, address: u64, value: u64| {
            if let Some(at) = crate::write::file_offset(link, section, address) {
                link.format.store(&mut image[at..at + 4], value);
            }
        };
        let mut table = Vec::with_capacity(self.entries.len());
        for entry in &self.entries {
            let pointer = address(entry.record).wrapping_add(4);
            store(entry.record.0, pointer, pointer.wrapping_sub(address(entry.header)));
            table.push((link.destination(entry.start.symbol, entry.start.addend), address(entry.record)));
        }
        let frames = self.entries.first().and_then(|entry| link.sections[entry.record.0].output);
        let (Some(index), Some(frames)) = (self.index, frames) else { return };
        table.sort_unstable();
        let base = link.sections[index].address;
        let encodings = link.format.read_u32(&INDEX_ENCODINGS, 0).unwrap_or_default().into();
        let header = [encodings, link.outputs[frames].address.wrapping_sub(base.wrapping_add(4)), table.len() as u64];
        let rows =
            table.iter().flat_map(|&(function, record)| [function.wrapping_sub(base), record.wrapping_sub(base)]);
        for (word, value) in header.into_iter().chain(rows).enumerate() {
            store(index, base.wrapping_add(4 * word as u64), value);
        }
    }
}

fn split_section(link: &Link, id: SectionId) -> Option<Vec<Record>> {
    let section = &link.sections[id];
    let (mut records, mut offset, mut next_relocation) = (Vec::<Record>::new(), 0, 0);
    let mut forms = HashMap::new();
    while offset < section.data.len() {
        let length = link.format.read_u32(&section.data, offset)? as usize;
        let bytes = section.data.get(offset + 4..)?.get(..length)?;
        let end = offset + 4 + length;
        let relocations = &section.relocations[next_relocation..];
        let relocations = &relocations[..relocations.iter().take_while(|it| (it.offset as usize) < end).count()];
        let role = match link.format.read_u32(bytes, 0) {
            None if length == 0 => Role::Terminator,
            None => return None,
            Some(0) => Role::Header,
            Some(distance) => {
                let header = (offset + 4).checked_sub(distance as usize)?;
                let header = records.binary_search_by_key(&header, |record| record.bytes.start).ok()?;
                matches!(records[header].role, Role::Header).then_some(())?;
                Role::Function {
                    header,
                    start: relocations.iter().find(|it| it.offset as usize == offset + 8).copied(),
                }
            }
        };
        let relocations = next_relocation..next_relocation + relocations.len();
        next_relocation = relocations.end;
        // Only 64-bit assemblers pad to more than a word.
        let body = bytes.get(4..).filter(|_| cfg!(any(feature = "riscv", feature = "power")) && link.format.is_64());
        let nops = body.and_then(|body| match role {
            Role::Function { header, .. } => padding::of_function(body, *forms.get(&header)?),
            _ => padding::of_header(body, link.format.word_size).map(|(form, nops)| {
                forms.insert(records.len(), form);
                nops
            }),
        });
        records.push(Record {
            bytes: offset..end,
            padding: nops.unwrap_or(0) & !3,
            relocations,
            role,
            is_live: length == 0,
        });
        offset = end;
    }
    Some(records)
}
