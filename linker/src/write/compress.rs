//! `--compress-debug-sections=zlib`.

use crate::{
    elf::flag,
    model::{Link, OutputId},
};
use alloc::vec::Vec;
use object::elf;

const LEVEL: u8 = 6;

/// The debug sections are the last in `image`. One that would not shrink stays as it is.
pub fn debug_sections(link: &mut Link, present: &[OutputId], image: &mut Vec<u8>) {
    let is_debug = |id: &OutputId| link.outputs[*id].is_debug() && link.outputs[*id].has_contents();
    let sections: Vec<OutputId> = present.iter().copied().filter(is_debug).collect();
    let Some(start) = sections.iter().map(|&id| link.outputs[id].file_offset).min() else { return };
    let (plain, word) = (image.split_off(start as usize), link.format.word_size);
    for id in sections {
        let output = &mut link.outputs[id];
        let mut contents = &plain[(output.file_offset - start) as usize..][..output.size as usize];
        let mut packed = Vec::new();
        let kind = elf::ELFCOMPRESS_ZLIB.0.into();
        link.format.append(&mut packed, [(4, kind), (word - 4, 0), (word, output.size), (word, output.alignment)]);
        packed.extend(miniz_oxide::deflate::compress_to_vec_zlib(contents, LEVEL));
        if packed.len() < contents.len() && output.name.starts_with(b".debug") {
            (contents, output.flags, output.alignment) = (&packed, output.flags | flag::COMPRESSED, word as u64);
        }
        image.resize(image.len().next_multiple_of(output.alignment as usize), 0);
        (output.file_offset, output.size) = (image.len() as u64, contents.len() as u64);
        image.extend_from_slice(contents);
    }
}
