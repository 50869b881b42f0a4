//! Decoding and checking an input section's relocations.

use crate::{
    message::{Message, Result, error, text},
    model::{Encoded, Link, NO_SYMBOL, Relocation, Section, SectionId},
};
use alloc::vec::Vec;

/// Moves the section's relocations from `encoded` to `relocations`.
pub fn decode_all(link: &mut Link, id: SectionId) -> Result<()> {
    let section = &link.sections[id];
    let mut relocations = Vec::with_capacity(section.encoded.bytes.len() / entry_size(link, section.encoded));
    for_each(link, section, |relocation| relocations.push(relocation))?;
    if !relocations.is_sorted_by_key(|relocation| relocation.offset) {
        relocations.sort_by_key(|relocation| relocation.offset);
    }
    let section = &mut link.sections[id];
    (section.relocations, section.encoded) = (relocations, Encoded::default());
    Ok(())
}

fn entry_size(link: &Link, encoded: Encoded) -> usize {
    link.format.word_size * if encoded.has_addends { 3 } else { 2 }
}

/// Visits each encoded relocation. Its type is known, its symbol exists, and its field lies inside the section.
#[inline]
pub fn for_each(link: &Link, section: &Section, mut visit: impl FnMut(Relocation)) -> Result<()> {
    let (format, object) = (link.format, &link.objects[section.object]);
    for entry in section.encoded.bytes.chunks_exact(entry_size(link, section.encoded)) {
        let word = |index: usize| format.read_word(entry, index * format.word_size);
        let (offset, info) = (word(0).unwrap_or_default(), word(1).unwrap_or_default());
        let (index, number) = if format.is_64() { (info >> 32, info as u32) } else { (info >> 8, info as u32 & 0xff) };
        let Some(&Some(kind)) = link.kinds.get(number as usize) else {
            return Err(unsupported(link, section, number, offset));
        };
        let symbol = if index == 0 { Some(NO_SYMBOL) } else { object.symbol(index as u32) };
        let place = usize::try_from(offset).ok().and_then(|offset| section.data.get(offset..));
        let (Some(symbol), Some(place)) = (symbol, place.filter(|place| place.len() >= kind.field.size())) else {
            let name = text(section.name);
            return Err(error!("damaged object: {} at {name}+{offset:#x} has no such place or symbol", kind.name));
        };
        let addend = word(2).map_or_else(|| link.backend.implicit_addend(kind, place), |it| format.signed(it));
        visit(Relocation { offset: offset as u32, symbol, kind, addend });
    }
    Ok(())
}

#[cold]
fn unsupported(link: &Link, section: &Section, number: u32, offset: u64) -> Message {
    let (name, target, hint) = (text(section.name), link.target, link.backend.explain_unsupported(number));
    error!("relocation type {number} at {name}+{offset:#x} is not supported for {target}{hint}")
}
