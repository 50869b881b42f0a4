//! Program headers, and where each section lies in the file.

use super::Region;
use crate::{
    elf::{access, align_up, flag},
    list,
    message::{Message, Result, error, text},
    model::{Link, Output, OutputId},
    script::Script,
};
use alloc::{vec, vec::Vec};
use object::elf::{self, ProgramType};

const MAX_FILE_SIZE: u64 = (1 << 31) - 1;

#[derive(Default)]
pub struct Segment {
    pub kind: ProgramType,
    pub flags: u32,
    pub file_offset: u64,
    pub address: u64,
    pub load_address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub alignment: u64,
    pub(super) stated_load_address: Option<u64>,
    outputs: Vec<OutputId>,
    pub(super) has_headers: bool,
}

impl Segment {
    fn new(link: &Link, kind: ProgramType, outputs: Vec<OutputId>) -> Self {
        let any =
            |flags: u64, access: u32| if outputs.iter().any(|&id| link.outputs[id].has(flags)) { access } else { 0 };
        let writes = if kind == elf::PT_TLS { 0 } else { any(flag::WRITE, access::WRITE) };
        Self { kind, flags: access::READ | writes | any(flag::CODE, access::EXECUTE), outputs, ..Self::default() }
    }
}

pub fn header_size(link: &Link, segments: usize) -> u64 {
    link.format.file_header_size() + segments as u64 * link.format.program_header_size()
}

/// Each thread's block is a copy of all thread-local sections, so the first must be aligned for them all.
pub fn align_thread_data(link: &mut Link) {
    let local: Vec<OutputId> = link.order.iter().copied().filter(|&id| link.outputs[id].has(flag::TLS)).collect();
    let mut existing = link.order.iter().filter(|&&id| link.outputs[id].exists);
    let second = existing.find(|&id| Some(id) == local.first()).and(existing.next());
    // An empty one that lies apart from the rest is no part of the block.
    if local.first().is_some_and(|&first| !link.outputs[first].is_kept) && second != local.get(1) {
        return;
    }
    if let Some(alignment) = local.iter().map(|&id| link.outputs[id].alignment).max() {
        link.outputs[local[0]].alignment = alignment;
    }
}

/// Groups the sections into segments, and sets the address of the headers.
pub fn plan(link: &mut Link, script: &Script, regions: &[Region]) -> Result<Vec<Segment>> {
    let mut segments = if script.segments.is_empty() { automatic(link, regions) } else { declared(link, script)? };
    let (size, page) = (header_size(link, segments.len()), link.page_size());
    let is_automatic = script.segments.is_empty() && script.loads_headers;
    let mut header_address = None;
    for (index, load) in segments.iter_mut().filter(|segment| segment.kind == elf::PT_LOAD).enumerate() {
        let first =
            load.outputs.first().map(|&id| &link.outputs[id]).filter(|it| index == 0 && it.load_address >= size);
        let has_room =
            |it: &&Output| load.has_headers && it.address >= size || is_automatic && it.address % page >= size;
        let start = first.filter(has_room).map(|first| (first.address - size) / page * page);
        (load.has_headers, header_address) = (start.is_some(), header_address.or(start));
    }
    link.header_address = header_address.unwrap_or(0);
    Ok(segments)
}

fn is_in_memory(output: &Output) -> bool {
    output.is_present && output.has(flag::ALLOC)
}

fn declared(link: &Link, script: &Script) -> Result<Vec<Segment>> {
    let mut members = vec![Vec::new(); script.segments.len()];
    // A section that names no segment goes where the one before it went.
    let first_named = link.order.iter().map(|&id| &script.outputs[id].segments).find(|names| !names.is_empty());
    let mut names = first_named.map_or(&[][..], Vec::as_slice);
    for &id in &link.order {
        let description = &script.outputs[id];
        if !description.segments.is_empty() {
            names = &description.segments;
        } else if description.no_load {
            continue;
        }
        for name in names.iter().filter(|name| **name != b"NONE") {
            let index = script.segments.iter().position(|segment| segment.name == *name);
            let index = index.ok_or_else(|| description.position.locate(error!("PHDRS has no `{}`", text(name))))?;
            members[index].extend(is_in_memory(&link.outputs[id]).then_some(id));
        }
    }
    let segments = script.segments.iter().zip(members).map(|(declared, mut outputs)| {
        let is_load = declared.kind == elf::PT_LOAD.0;
        list::sort_by_key(
            &mut outputs,
            |&id| if is_load { link.outputs[id].load_address } else { link.outputs[id].address },
        );
        Segment { has_headers: declared.has_headers, ..Segment::new(link, ProgramType(declared.kind), outputs) }
    });
    Ok(segments.collect())
}

fn automatic(link: &Link, regions: &[Region]) -> Vec<Segment> {
    // An empty section that is kept can still part two others.
    let counts = |it: &Output| it.has(flag::ALLOC) && (it.is_present || it.is_kept);
    let mut sorted: Vec<OutputId> = link.order.iter().copied().filter(|&id| counts(&link.outputs[id])).collect();
    list::sort_by_key(&mut sorted, |&id| {
        let output = &link.outputs[id];
        (output.load_address, output.address, output.footprint() != 0, !output.has_contents())
    });
    let (mut loads, mut last) = (Vec::<Vec<OutputId>>::new(), None);
    let (mut is_writable, mut has_zeros) = (false, false);
    for &id in &sorted {
        let output = &link.outputs[id];
        let takes_room = output.footprint() != 0;
        // Contents after zeros would have a flasher write those, and what `NOLOAD` is to leave alone.
        let may_join = !(has_zeros && takes_room && output.has_contents());
        if !last.replace(output).is_some_and(|last| may_join && continues(link, regions, last, output, is_writable)) {
            loads.push(Vec::new());
            (is_writable, has_zeros) = (false, false);
        }
        loads.last_mut().into_iter().for_each(|load| load.extend(takes_room.then_some(id)));
        is_writable |= output.has(flag::WRITE);
        has_zeros |= takes_room && !output.has_contents();
    }
    let mut loads: Vec<&[OutputId]> = loads.iter().map(Vec::as_slice).filter(|load| !load.is_empty()).collect();
    list::sort_by_key(&mut loads, |load| link.outputs[load[0]].address);
    let mut segments: Vec<Segment> = loads.iter().map(|load| Segment::new(link, elf::PT_LOAD, load.to_vec())).collect();

    sorted.retain(|&id| link.outputs[id].is_present);
    list::sort_by_key(&mut sorted, |&id| link.outputs[id].address);
    let select =
        |keep: fn(&Output) -> bool| sorted.iter().copied().filter(|&id| keep(&link.outputs[id])).collect::<Vec<_>>();
    let adjoin = |&a: &OutputId, &b: &OutputId| {
        let (a, b) = (&link.outputs[a], &link.outputs[b]);
        a.alignment == b.alignment && a.address + a.size == b.address
    };
    let notes = select(|output| output.kind == elf::SHT_NOTE);
    let mut others: Vec<_> = notes.chunk_by(adjoin).map(|run| (elf::PT_NOTE, run.to_vec())).collect();
    others.push((elf::PT_TLS, select(|output| output.has(flag::TLS))));
    others.push((elf::PT_GNU_EH_FRAME, select(|output| output.name == b".eh_frame_hdr")));
    if let Some((section_kind, kind)) = link.backend.abi().special_segment {
        let is_special = |id: &OutputId| link.outputs[*id].is_present && link.outputs[*id].kind == section_kind;
        others.push((kind, link.order.iter().copied().filter(is_special).take(1).collect()));
    }
    let others = others.into_iter().filter(|(_, outputs)| !outputs.is_empty());
    segments.extend(others.map(|(kind, outputs)| Segment::new(link, kind, outputs)));

    let asked = link.objects.values().filter_map(|object| object.executable_stack).max();
    if let Some(is_executable) = link.options.executable_stack.or(asked) {
        let flags = access::READ | access::WRITE | if is_executable { access::EXECUTE } else { 0 };
        segments.push(Segment { kind: elf::PT_GNU_STACK, flags, alignment: 16, ..Segment::default() });
    }
    segments
}

/// Whether `next` can be loaded in one piece with the segment that ends in `last`. A flasher writes the gap between
/// them too, so that never leaves a region.
fn continues(link: &Link, regions: &[Region], last: &Output, next: &Output, is_writable: bool) -> bool {
    let (end, page) = (last.load_address.wrapping_add(last.footprint()), link.page_size());
    let shares_page = end.wrapping_sub(1) / page == next.load_address / page;
    let is_gap_in = |region: &Region| region.holds(last.load_address) == region.holds(next.load_address);
    last.address.wrapping_sub(last.load_address) == next.address.wrapping_sub(next.load_address)
        && next.load_address >= end
        && last.region == next.region
        && (next.load_address == end || regions.iter().all(is_gap_in))
        && (shares_page || next.load_address.saturating_sub(align_up(end, page)) < page)
        && (shares_page || is_writable || !next.has(flag::WRITE) || page == 1)
}

fn too_large(output: &Output) -> Message {
    error!("`{}` would make the file larger than the limit of 2 GiB", text(output.name))
}

/// Places every section in the file, completes the segments, and gives the end of the last section.
pub fn assign_file_offsets(link: &mut Link, segments: &mut [Segment]) -> Result<u64> {
    let headers = header_size(link, segments.len());
    let (mut end, mut is_placed) = (headers, link.outputs.map(|_| false));
    for segment in segments.iter().filter(|segment| segment.kind == elf::PT_LOAD) {
        let Some(&first) = segment.outputs.first() else { continue };
        let start = if segment.has_headers { link.header_address } else { link.outputs[first].address };
        let load_start = link.outputs[first].load_address.wrapping_sub(link.outputs[first].address - start);
        // A loader maps pages, so offset and address agree within one.
        let base = if segment.has_headers { 0 } else { end + start.wrapping_sub(end) % link.page_size() };
        for &id in segment.outputs.iter().filter(|&&id| !core::mem::replace(&mut is_placed[id], true)) {
            let output = &mut link.outputs[id];
            output.file_offset = base.saturating_add(output.load_address.wrapping_sub(load_start));
            if output.has_contents() {
                end = end.max(output.file_offset.saturating_add(output.size));
            } else if id != first {
                output.file_offset = output.file_offset.min(end.max(base));
            }
            if end > MAX_FILE_SIZE {
                return Err(too_large(output));
            }
        }
    }
    // Debug sections come last, where compressing them moves nothing else.
    let mut rest: Vec<OutputId> = link.order.iter().copied().filter(|&id| !is_placed[id]).collect();
    list::sort_by_key(&mut rest, |&id| link.outputs[id].is_debug());
    for id in rest {
        let output = &mut link.outputs[id];
        output.file_offset = end;
        if output.is_present && output.has_contents() {
            output.file_offset = align_up(end, output.alignment);
            end = output.file_offset.saturating_add(output.size);
            if end > MAX_FILE_SIZE {
                return Err(too_large(output));
            }
        }
    }
    for segment in segments {
        let warning = measure(link, segment, headers);
        link.messages.extend(warning);
    }
    Ok(end)
}

/// Warns of a section that is flashed to its place, but that a loader of programs would not put there.
fn measure(link: &Link, segment: &mut Segment, headers: u64) -> Option<Message> {
    if segment.kind == elf::PT_PHDR {
        segment.file_offset = link.format.file_header_size();
        segment.address = link.header_address + segment.file_offset;
        (segment.load_address, segment.alignment) = (segment.address, link.format.word_size as u64);
        (segment.file_size, segment.memory_size) = (headers - segment.file_offset, headers - segment.file_offset);
        return None;
    }
    let (first, mut warning) = (&link.outputs[*segment.outputs.first()?], None);
    let is_load = segment.kind == elf::PT_LOAD;
    let lead = if segment.has_headers && is_load { first.file_offset } else { 0 };
    segment.file_offset = first.file_offset - lead;
    segment.address = first.address - lead;
    segment.load_address = segment.stated_load_address.unwrap_or(first.load_address.wrapping_sub(lead));
    segment.alignment = if is_load { link.page_size() } else { 1 };
    for output in segment.outputs.iter().map(|&id| &link.outputs[id]) {
        let size = if segment.kind == elf::PT_TLS { output.size } else { output.footprint() };
        let distance = output.address.wrapping_sub(segment.address);
        let load_distance = output.load_address.wrapping_sub(first.load_address).wrapping_add(lead);
        let end = if is_load && (output.has_contents() || output.address < segment.address) {
            load_distance
        } else {
            distance
        };
        if output.has(flag::ALLOC) {
            segment.memory_size = segment.memory_size.max(end.wrapping_add(size));
        }
        if output.has_contents() {
            segment.file_size = segment.file_size.max(end.wrapping_add(size));
        }
        if !is_load {
            segment.alignment = segment.alignment.max(output.alignment);
        } else if output.has_contents() && load_distance != distance {
            let (name, first) = (text(output.name), text(first.name));
            warning = Some(
                error!("`{name}` shares a segment with `{first}`, but runs at another distance from it").warning(),
            );
        }
    }
    warning
}
