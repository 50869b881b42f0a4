//! Writing the executable.

mod relocate;
mod symbols;

use crate::{
    BuildId, Strip,
    elf::flag,
    explain::Fault,
    frames::Frames,
    layout::{Layout, Segment},
    message::Result,
    model::{Link, List, Output, OutputId, SectionId},
    tables::BUILD_ID_OFFSET,
};
use alloc::{vec, vec::Vec};
use object::elf::{self, SectionType};
use relocate::Relocator;
use xxhash_rust::xxh3::xxh3_128_with_seed;

/// Where an address in an input section lies in the file, if it does.
pub fn file_offset(link: &Link, section: SectionId, address: u64) -> Option<usize> {
    let output = Some(&link.outputs[link.sections[section].output?]).filter(|it| it.has_contents() && it.is_present)?;
    Some(output.file_offset.wrapping_add(address.wrapping_sub(output.address)) as usize)
}

pub fn image(link: &Link, layout: &Layout, frames: &Frames, faults: &mut Vec<Fault>) -> Result<Vec<u8>> {
    let present: Vec<OutputId> = link.order.iter().copied().filter(|&id| link.outputs[id].is_present).collect();
    let start = layout.contents_end.next_multiple_of(8);
    let (tables, table_offset, section_count) = section_tables(link, &present, start);
    let mut image = vec![0; start as usize + tables.len()];
    image[start as usize..].copy_from_slice(&tables);
    let mut headers = file_header(link, layout, table_offset, section_count);
    layout.segments.iter().for_each(|segment| program_header(link, segment, &mut headers));
    image[..headers.len()].copy_from_slice(&headers);

    let relocator = Relocator::new(link);
    for &id in present.iter().filter(|&&id| link.outputs[id].has_contents()) {
        let output = &link.outputs[id];
        let contents = &mut image[output.file_offset as usize..][..output.size as usize];
        for (offset, length, pattern) in &output.patterns {
            let bytes = contents[*offset as usize..][..*length as usize].iter_mut();
            bytes.zip(pattern.iter().cycle()).for_each(|(byte, value)| *byte = *value);
        }
        for id in link.sections_of(id) {
            let section = &link.sections[id];
            let bytes = &mut contents[(section.address - output.address) as usize..][..section.data.len()];
            bytes.copy_from_slice(&section.data);
            relocator.apply_all(id, bytes, faults)?;
        }
    }
    frames.finish(link, &mut image);
    stamp(link, &mut image);
    Ok(image)
}

/// Fills in the build ID.
fn stamp(link: &Link, image: &mut [u8]) {
    if let (Some(note), &Some(BuildId::Hash(length))) = (link.build_id, &link.options.build_id)
        && let Some(at) = file_offset(link, note, link.sections[note].address)
    {
        let hash = xxh3_128_with_seed(image, 0).to_be_bytes();
        let more = (1..).flat_map(|seed| xxh3_128_with_seed(&hash, seed).to_be_bytes());
        let id = &mut image[at + BUILD_ID_OFFSET..][..length.into()];
        id.iter_mut().zip(hash.into_iter().chain(more)).for_each(|(byte, value)| *byte = value);
    }
}

/// The symbol and string tables and the section headers, to lie at `start`; the headers' offset; and their number.
fn section_tables(link: &Link, present: &[OutputId], start: u64) -> (Vec<u8>, u64, u64) {
    let (format, word) = (link.format, link.format.word_size);
    // An empty section has no header, so its symbols go to the one before it.
    let (mut indices, mut last): (List<OutputId, u16>, _) = (link.outputs.map(|_| 0), 0);
    for &id in &link.order {
        last += u16::from(link.outputs[id].is_present);
        indices[id] = last;
    }
    let (mut bytes, mut names, mut headers) = (Vec::new(), vec![0], vec![0; 16 + 6 * word]);
    let mut add_header = |names: &mut Vec<u8>, output: &Output, linked: u64, info: u64| {
        let Output { kind, flags, address, file_offset, size, alignment, entry_size, .. } = *output;
        format.append(&mut headers, [(4, names.len() as u64), (4, kind.0.into()), (word, flags), (word, address)]);
        format.append(&mut headers, [(word, file_offset), (word, size), (4, linked), (4, info)]);
        format.append(&mut headers, [(word, alignment), (word, entry_size)]);
        names.extend(output.name.iter().chain(&[0]));
    };
    for &id in present {
        let described = link.sections_of(id).find_map(|section| link.sections[link.sections[section].linked?].output);
        let linked = described.filter(|_| link.outputs[id].has(flag::LINK_ORDER)).map_or(0, |output| indices[output]);
        add_header(&mut names, &link.outputs[id], linked.into(), 0);
    }
    let mut add_table = |name: &'static [u8], kind: SectionType, contents: &[u8]| {
        let (file_offset, size) = (start + bytes.len() as u64, contents.len() as u64);
        bytes.extend_from_slice(contents);
        Output { name, kind, file_offset, size, alignment: 1, ..Output::default() }
    };
    let mut count = present.len() as u64 + 2;
    if link.options.strip != Strip::All {
        let table = symbols::Table::of(link, &indices);
        let entries = add_table(b".symtab", elf::SHT_SYMTAB, &table.entries);
        let entries = Output { alignment: word as u64, entry_size: 8 + 2 * word as u64, ..entries };
        add_header(&mut names, &entries, count, table.local_count);
        add_header(&mut names, &add_table(b".strtab", elf::SHT_STRTAB, &table.names), 0, 0);
        count += 2;
    }
    let own = add_table(b".shstrtab", elf::SHT_STRTAB, &[&names[..], b".shstrtab\0"].concat());
    add_header(&mut names, &own, 0, 0);
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    let offset = start + bytes.len() as u64;
    bytes.extend(headers);
    (bytes, offset, count)
}

fn file_header(link: &Link, layout: &Layout, section_table: u64, sections: u64) -> Vec<u8> {
    let (format, word) = (link.format, link.format.word_size);
    let mut bytes = vec![0x7f, b'E', b'L', b'F', word as u8 / 4, 1 + u8::from(format.big_endian), 1];
    bytes.resize(16, 0);
    format.append(&mut bytes, [(2, elf::ET_EXEC.0.into()), (2, link.backend.abi().machine.0.into()), (4, 1)]);
    format.append(&mut bytes, [(word, layout.entry), (word, format.file_header_size()), (word, section_table)]);
    format.append(&mut bytes, [(4, link.header_flags.into()), (2, format.file_header_size())]);
    format.append(&mut bytes, [(2, format.program_header_size()), (2, layout.segments.len() as u64)]);
    format.append(&mut bytes, [(2, 16 + 6 * word as u64), (2, sections), (2, sections - 1)]);
    bytes
}

fn program_header(link: &Link, segment: &Segment, bytes: &mut Vec<u8>) {
    let (format, word, flags) = (link.format, link.format.word_size, segment.flags.into());
    // The flags come second in a 64-bit header, and last but one in a 32-bit header.
    let (early, late) = if format.is_64() { (4, 0) } else { (0, 4) };
    format.append(bytes, [(4, segment.kind.0.into()), (early, flags), (word, segment.file_offset)]);
    format.append(bytes, [(word, segment.address), (word, segment.load_address), (word, segment.file_size)]);
    format.append(bytes, [(word, segment.memory_size), (late, flags), (word, segment.alignment)]);
}
