//! Sharing equal strings and constants.
//!
//! Only sections that one rule of the script takes are merged, so symbols set around a rule still bound its data.

use crate::{
    elf::{align_up, flag},
    model::{Link, Section, SectionId, Shape},
};
use alloc::{collections::BTreeMap, vec, vec::Vec};
use hashbrown::HashMap;

/// Past this, padding each piece could cost far more than sharing saves.
const MAX_ALIGNMENT: u64 = 64;
/// Offsets in merged data are 32 bits wide.
const MAX_GROUP_SIZE: u64 = 1 << 29;

struct Piece<'d> {
    bytes: &'d [u8],
    alignment: u64,
}

pub fn merge_constants(link: &mut Link) {
    for rule in link.members.ids() {
        let mut groups: BTreeMap<_, Vec<SectionId>> = BTreeMap::new();
        for &id in link.members[rule].iter().filter(|&&id| is_mergeable(&link.sections[id])) {
            let section = &link.sections[id];
            groups.entry((section.has(flag::STRINGS), section.entry_size, section.alignment)).or_default().push(id);
        }
        for group in groups.into_values() {
            if group.iter().map(|&id| link.sections[id].size).sum::<u64>() < MAX_GROUP_SIZE {
                merge(link, &group);
            }
        }
    }
}

fn is_mergeable(section: &Section) -> bool {
    let (size, unit) = (section.data.len(), section.entry_size as usize);
    section.has(flag::MERGE)
        && section.flags & (flag::WRITE | flag::CODE) == 0
        && matches!(section.shape, Shape::Whole)
        && section.relocations.is_empty()
        && section.encoded.bytes.is_empty()
        && section.alignment <= MAX_ALIGNMENT
        && size != 0
        && size.is_multiple_of(unit)
        && (!section.has(flag::STRINGS) || section.data[size - unit..].iter().all(|&byte| byte == 0))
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

/// Moves the contents of the whole group into its first section.
fn merge(link: &mut Link, group: &[SectionId]) {
    let holder = group[0];
    let (mut unique, mut indices, mut maps) = (Vec::<Piece>::new(), HashMap::new(), Vec::new());
    for section in group.iter().map(|&id| &link.sections[id]) {
        let (mut map, mut offset) = (Vec::new(), 0);
        while offset < section.data.len() {
            let bytes = &section.data[offset..][..piece_length(section, &section.data[offset..])];
            let index = *indices.entry(bytes).or_insert_with(|| {
                unique.push(Piece { bytes, alignment: 1 });
                unique.len() - 1
            });
            // A piece keeps whatever alignment it had, since code may rely on it.
            let alignment = 1 << (offset as u64 | section.alignment).trailing_zeros();
            unique[index].alignment = unique[index].alignment.max(alignment);
            map.push((offset as u32, index as u32));
            offset += bytes.len();
        }
        maps.push(map);
    }
    drop(indices);
    // Sorting to find suffixes is worth its time only for strings that take the target's memory.
    let share_suffixes = link.sections[holder].has(flag::STRINGS | flag::ALLOC);
    let hosts = if share_suffixes { find_hosts(&unique) } else { (0..unique.len()).collect() };
    let (mut data, mut ends) = (Vec::new(), vec![0; unique.len()]);
    for (index, piece) in unique.iter().enumerate().filter(|&(index, _)| hosts[index] == index) {
        data.resize(align_up(data.len() as u64, piece.alignment) as usize, 0);
        data.extend_from_slice(piece.bytes);
        ends[index] = data.len();
    }
    for (_, piece) in maps.iter_mut().flatten() {
        *piece = (ends[hosts[*piece as usize]] - unique[*piece as usize].bytes.len()) as u32;
    }
    for (&id, pieces) in group.iter().zip(maps) {
        let section = &mut link.sections[id];
        section.shape = Shape::Merged { holder, pieces };
        if id != holder {
            section.set_data(Vec::new());
            section.alignment = 1;
        }
    }
    link.sections[holder].set_data(data);
}

/// For each string, a string that ends with it at a fitting alignment, or else itself.
fn find_hosts(pieces: &[Piece]) -> Vec<usize> {
    let mut hosts: Vec<usize> = (0..pieces.len()).collect();
    let mut by_ending = hosts.clone();
    by_ending.sort_unstable_by(|&a, &b| pieces[b].bytes.iter().rev().cmp(pieces[a].bytes.iter().rev()));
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
