//! Sharing equal strings and constants.
//!
//! As in GNU ld 2.40, the like sections of one output section share their pieces, and a piece stays in the first
//! object that has it.

use crate::{
    elf::{align_up, flag},
    list,
    model::{Link, Piece, Section, SectionId, Shape},
};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;

/// Past this, padding each piece could cost far more than sharing saves.
const MAX_ALIGNMENT: u64 = 256;
/// Offsets in merged data are 32 bits wide.
const MAX_GROUP_SIZE: u64 = 1 << 29;

struct Unique<'d> {
    bytes: &'d [u8],
    alignment: u64,
    /// The copy that stays, as its section's index in the group and its offset there.
    copy: (u32, u32),
}

/// A piece of an input section, as its offset, its index among the unique ones, and whether it is only padding.
type Occurrence = (u32, u32, bool);

pub fn merge_constants(link: &mut Link) {
    let key = |it: &Section| (it.output, it.has(flag::STRINGS), it.entry_size, it.alignment);
    let mut sections: Vec<SectionId> = link.sections.ids().filter(|&id| is_mergeable(&link.sections[id])).collect();
    list::sort_by_key(&mut sections, |&id| key(&link.sections[id]));
    let groups: Vec<_> = sections.chunk_by(|&a, &b| key(&link.sections[a]) == key(&link.sections[b])).collect();
    for group in groups {
        if group.iter().map(|&id| link.sections[id].size).sum::<u64>() < MAX_GROUP_SIZE {
            merge(link, group);
        }
    }
}

fn is_mergeable(section: &Section) -> bool {
    let (size, unit) = (section.data.len(), section.entry_size as usize);
    section.has(flag::MERGE)
        && section.output.is_some()
        && section.flags & (flag::WRITE | flag::CODE) == 0
        && matches!(section.shape, Shape::Whole)
        && section.relocations.is_empty()
        && section.encoded.bytes.is_empty()
        && section.alignment <= MAX_ALIGNMENT
        && size != 0
        && size.is_multiple_of(unit)
        && if section.has(flag::STRINGS) {
            section.data[size - unit..].iter().all(|&byte| byte == 0)
        } else {
            section.entry_size.is_multiple_of(section.alignment)
        }
}

/// The length of the first piece of `rest`.
fn piece_length(section: &Section, rest: &[u8]) -> usize {
    let unit = section.entry_size as usize;
    let terminator = match unit {
        _ if !section.has(flag::STRINGS) => Some(0),
        1 => memchr::memchr(0, rest),
        _ => rest.chunks(unit).position(|character| character.iter().all(|&byte| byte == 0)),
    };
    terminator.map_or(rest.len(), |index| (index + 1) * unit)
}

fn split<'d>(link: &'d Link, group: &[SectionId]) -> (Vec<Unique<'d>>, Vec<Vec<Occurrence>>) {
    let (mut unique, mut indices, mut maps) = (Vec::<Unique>::new(), HashMap::new(), Vec::new());
    for (number, section) in group.iter().map(|&id| &link.sections[id]).enumerate() {
        let (mut map, mut offset) = (Vec::<Occurrence>::new(), 0);
        while offset < section.data.len() {
            let bytes = &section.data[offset..][..piece_length(section, &section.data[offset..])];
            // A piece keeps whatever alignment it had, since code may rely on it.
            let alignment = 1 << (offset as u64 | section.alignment).trailing_zeros();
            let new = Unique { bytes, alignment, copy: (number as u32, offset as u32) };
            let is_padding = bytes.len() as u64 == section.entry_size && alignment < section.alignment;
            map.push(match map.last() {
                Some(&(_, before, _)) if is_padding => (offset as u32, before, true),
                _ => {
                    let index = *indices.entry(bytes).or_insert(unique.len());
                    match unique.get_mut(index) {
                        None => unique.push(new),
                        Some(old) if old.alignment < alignment => *old = new,
                        Some(_) => {}
                    }
                    (offset as u32, index as u32, false)
                }
            });
            offset += bytes.len();
        }
        maps.push(map);
    }
    (unique, maps)
}

fn merge(link: &mut Link, group: &[SectionId]) {
    let ((unique, maps), first) = (split(link, group), &link.sections[group[0]]);
    let (unit, alignment) = (first.entry_size as u32, first.alignment);
    // Sorting to find suffixes is not worth its time for the many strings of debug information.
    let hosts =
        if first.has(flag::STRINGS) && !first.is_debug() { find_hosts(&unique) } else { (0..unique.len()).collect() };
    let (mut contents, mut ends, mut last) = (vec![Vec::new(); group.len()], vec![0; unique.len()], 0);
    for (number, (map, data)) in maps.iter().zip(&mut contents).enumerate() {
        for &(_, index, _) in map.iter().filter(|it| unique[it.1 as usize].copy == (number as u32, it.0)) {
            let (index, piece) = (index as usize, &unique[index as usize]);
            last = number;
            if hosts[index] == index {
                data.resize(align_up(data.len() as u64, piece.alignment) as usize, 0);
                data.extend_from_slice(piece.bytes);
                ends[index] = data.len() as u32;
            }
        }
    }
    // What follows the group may count on its alignment, if every input kept that.
    if group.iter().all(|&id| link.sections[id].size.is_multiple_of(alignment)) {
        let padded = align_up(contents[last].len() as u64, alignment);
        contents[last].resize(padded as usize, 0);
    }
    let locate = |(start, index, is_padding): Occurrence| {
        let host = hosts[index as usize];
        let length = if is_padding { unit } else { unique[index as usize].bytes.len() as u32 };
        Piece { start, holder: group[unique[host].copy.0 as usize], moved: ends[host] - length }
    };
    let shapes: Vec<_> = maps.into_iter().map(|map| Shape::Merged(map.into_iter().map(locate).collect())).collect();
    for ((&id, shape), data) in group.iter().zip(shapes).zip(contents) {
        let section = &mut link.sections[id];
        (section.shape, section.is_hollow) = (shape, data.is_empty());
        section.set_data(data);
    }
}

/// For each string, a string that ends with it at a fitting alignment, or else itself.
fn find_hosts(pieces: &[Unique]) -> Vec<usize> {
    let mut hosts: Vec<usize> = (0..pieces.len()).collect();
    // Under one alignment, only strings whose lengths agree modulo that can share.
    let is_uniform = pieces.iter().all(|piece| piece.alignment == pieces[0].alignment);
    let phase = |piece: &Unique| if is_uniform { piece.bytes.len() as u64 & (piece.alignment - 1) } else { 0 };
    let mut by_ending = hosts.clone();
    by_ending.sort_unstable_by(|&a, &b| {
        let (a, b) = (&pieces[a], &pieces[b]);
        phase(b).cmp(&phase(a)).then_with(|| b.bytes.iter().rev().cmp(a.bytes.iter().rev()))
    });
    for pair in by_ending.windows(2) {
        let (host, piece) = (&pieces[hosts[pair[0]]], &pieces[pair[1]]);
        if let Some(prefix) = host.bytes.strip_suffix(piece.bytes)
            && (prefix.len() as u64 | host.alignment).is_multiple_of(piece.alignment)
        {
            hosts[pair[1]] = hosts[pair[0]];
        }
    }
    hosts
}
