//! Writing the executable or object.

mod compress;
mod file;
mod relocate;
mod relocations;
mod symbols;

use crate::{
    BuildId, Strip,
    elf::flag,
    explain::Fault,
    frames::Frames,
    layout::Layout,
    message::{Result, error},
    model::{Binding, Definition, Link, List, OutputId, SectionId, Symbol},
    options::HAS_ALL_FLAGS,
    tables::BUILD_ID_OFFSET,
};
use alloc::{vec, vec::Vec};
use file::File;
use object::elf;
use relocate::Relocator;
use relocations::Kept;
use symbols::Table;
use xxhash_rust::xxh3::xxh3_128_with_seed;

/// What the second name of a secure entry function starts with.
pub const ENTRY_PREFIX: &[u8] = b"__acle_se_";

/// Where an address in an input section lies in the file, if it does.
pub fn file_offset(link: &Link, section: SectionId, address: u64) -> Option<usize> {
    let output = Some(&link.outputs[link.sections[section].output?]).filter(|it| it.has_contents() && it.is_present)?;
    Some(output.file_offset.wrapping_add(address.wrapping_sub(output.address)) as usize)
}

fn present(link: &Link) -> Vec<OutputId> {
    link.order.iter().copied().filter(|&id| link.outputs[id].is_present).collect()
}

/// The file up to the end of the last section, with room for its headers.
pub fn contents(link: &Link, layout: &Layout, frames: &Frames, faults: &mut Vec<Fault>) -> Result<Vec<u8>> {
    let mut image = vec![0; layout.contents_end as usize];
    let relocator = Relocator::new(link);
    for id in present(link).into_iter().filter(|&id| link.outputs[id].has_contents()) {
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
            if link.options.is_partial() {
                relocations::adjust_in_place(link, id, bytes)?;
            } else {
                relocator.apply_all(id, bytes, faults)?;
            }
        }
    }
    frames.finish(link, &mut image);
    Ok(image)
}

/// Adds the tables and the headers.
pub fn complete(link: &mut Link, layout: &Layout, mut image: Vec<u8>) -> Result<Vec<u8>> {
    let present = present(link);
    if HAS_ALL_FLAGS && link.options.compress_debug {
        compress::debug_sections(link, &present, &mut image);
    }
    let kept = link.options.keeps_relocations().then(|| Kept::gather(link, &present)).transpose()?;
    let kept = kept.filter(|_| HAS_ALL_FLAGS);
    // Groups come first. An empty section has no header, so its symbols go to the one before it.
    let (before, after) = kept.as_ref().map_or((0, 0), Kept::counts);
    let (mut indices, mut last): (List<OutputId, u32>, _) = (link.outputs.map(|_| 0), before);
    for &id in &link.order {
        last += u32::from(link.outputs[id].is_present);
        indices[id] = last;
    }
    let symbols_index = last + after + 1;
    if symbols_index + 2 >= u32::from(elf::SHN_LORESERVE) {
        return Err(error!("with its relocations, the output has more sections than ELF can number"));
    }
    let has_symbols = link.options.strip != Strip::All || kept.is_some();
    let table = has_symbols.then(|| Table::of(link, &present, &indices, kept.as_ref().map(|kept| &kept.symbols)));
    let (mut file, kept) = (File::new(link, image), kept.as_ref().zip(table.as_ref()));
    kept.into_iter().for_each(|(kept, table)| kept.add_groups(link, &mut file, table, &indices, symbols_index));
    for &id in &present {
        let described = link.sections_of(id).find_map(|section| link.sections[link.sections[section].linked?].output);
        let linked = described.filter(|_| link.outputs[id].has(flag::LINK_ORDER)).map_or(0, |output| indices[output]);
        file.add_header(&link.outputs[id], linked, 0);
    }
    kept.into_iter().for_each(|(kept, table)| kept.add_sections(link, &mut file, table, &indices, symbols_index));
    table.iter().for_each(|table| file.add_symbols(table));
    let kind = if link.options.is_partial() { elf::ET_REL } else { elf::ET_EXEC };
    let mut image = file.finish(kind, layout.entry, &layout.segments);
    stamp(link, &mut image);
    Ok(image)
}

/// An object that only defines the addresses of the executable's global symbols, or of its secure gateways.
pub fn import_library(link: &Link) -> Vec<u8> {
    let is_entry = |symbol: &Symbol| link.find_defined(&[ENTRY_PREFIX, symbol.name].concat()).is_some();
    let is_own = |symbol: &Symbol| matches!(symbol.definition, Definition::Section(_) | Definition::Absolute);
    let mut table = Table::new(link.format);
    for (id, symbol) in link.symbols.iter().filter(|(_, it)| it.binding != Binding::Local && is_own(it)) {
        if !link.is_discarded(id) && (is_entry(symbol) || !link.options.only_gateways) {
            table.push(&Symbol { value: link.address(id), ..*symbol }, elf::SHN_ABS.0.into());
        }
    }
    let mut file = File::new(link, vec![0; link.format.file_header_size() as usize]);
    file.add_symbols(&table);
    file.finish(elf::ET_REL, 0, &[])
}

/// Fills in the build ID.
fn stamp(link: &Link, image: &mut [u8]) {
    let Some(at) = link.build_id.and_then(|note| file_offset(link, note, link.sections[note].address)) else { return };
    let id: Vec<u8> = match link.options.build_id {
        Some(BuildId::Hash(length)) => {
            let hash = xxh3_128_with_seed(image, 0).to_be_bytes();
            let more = (1..).flat_map(|seed| xxh3_128_with_seed(&hash, seed).to_be_bytes());
            hash.into_iter().chain(more).take(length.into()).collect()
        }
        #[cfg(feature = "all-link-flags")]
        Some(BuildId::Sha1) => sha1_smol::Sha1::from(&*image).digest().bytes().into(),
        #[cfg(feature = "all-link-flags")]
        Some(BuildId::Md5) => md5::compute(&*image).0.into(),
        _ => return,
    };
    image[at + BUILD_ID_OFFSET..][..id.len()].copy_from_slice(&id);
}
