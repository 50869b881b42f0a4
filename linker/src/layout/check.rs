//! Checks on the final addresses: the address space, regions and overlaps.

use super::Region;
use crate::{
    elf::flag,
    message::{Message, error, text},
    model::{Link, Output, OutputId},
    script::Script,
};
use alloc::{format, vec::Vec};
use core::cmp::Reverse;

const CONTRIBUTORS_SHOWN: usize = 5;

pub fn addresses(link: &Link, script: &Script, regions: &[Region], problems: &mut Vec<Message>) {
    let present: Vec<OutputId> = link.order.iter().copied().filter(|&id| link.outputs[id].is_present).collect();
    let limit = if link.format.is_64() { u128::from(u64::MAX) } else { 1 << 32 };
    for &id in &present {
        let output = &link.outputs[id];
        let start = output.address.max(output.load_address);
        if u128::from(start) + u128::from(output.size) > limit {
            let (name, size) = (text(output.name), output.size);
            let error = error!("`{name}`, with {size:#x} bytes at {start:#x}, runs past the end of memory");
            return problems.push(script.outputs[id].position.locate(error));
        }
    }
    let allocated: Vec<OutputId> = present.into_iter().filter(|&id| link.outputs[id].has(flag::ALLOC)).collect();
    for (index, region) in regions.iter().enumerate() {
        let problem = check_region(link, &allocated, index, region);
        problems.extend(problem.map(|problem| script.regions[index].position.locate(problem)));
    }
    if problems.is_empty() && !link.options.allow_overlap {
        let loaded = allocated.iter().map(|&id| &link.outputs[id]).filter(|output| output.has_contents());
        let fixed = allocated.iter().filter(|&&id| !script.outputs[id].is_overlay).map(|&id| &link.outputs[id]);
        let overlap = find_overlap(fixed.filter(|it| it.footprint() != 0).collect(), |it| it.address, "");
        problems.extend(overlap.or_else(|| find_overlap(loaded.collect(), |it| it.load_address, "loaded ")));
    }
}

fn check_region(link: &Link, allocated: &[OutputId], index: usize, region: &Region) -> Option<Message> {
    let (name, mut end, mut tenants) = (text(region.name), region.origin, Vec::new());
    for &id in allocated {
        let output = &link.outputs[id];
        let start = match (output.region == Some(index), output.load_region == Some(index)) {
            (true, _) => output.address,
            (false, true) if output.has_contents() => output.load_address,
            _ => continue,
        };
        if start < region.origin {
            return Some(error!("`{}` is at {start:#x}, below region `{name}`", text(output.name)));
        }
        end = end.max(start + output.footprint());
        tenants.push(id);
    }
    let (needed, length) = (end - region.origin, region.length);
    let excess = needed.checked_sub(length).filter(|&excess| excess != 0)?;
    // Each part is an input section, or else what the script adds to an output section.
    let mut parts = Vec::new();
    for id in tenants {
        let taken = link.sections_of(id).map(|section| link.sections[section].size).fold(0, u64::saturating_add);
        parts.extend(link.sections_of(id).map(|section| (link.sections[section].size, Some(section), id)));
        parts.push((link.outputs[id].size.saturating_sub(taken), None, id));
    }
    parts.sort_by_key(|&(size, ..)| Reverse(size));
    let mut error = error!("region `{name}` overflows by {excess} bytes: it has {length}, and {needed} are needed");
    error.text += "\nthe largest parts are:";
    for (size, section, output) in parts.into_iter().take(CONTRIBUTORS_SHOWN).filter(|&(size, ..)| size != 0) {
        let space = || format!("space and padding in {}", text(link.outputs[output].name));
        error.text += &format!("\n{size:>10}  {}", section.map_or_else(space, |section| link.describe(section)));
    }
    Some(error)
}

fn find_overlap(mut outputs: Vec<&Output>, start: fn(&Output) -> u64, how: &str) -> Option<Message> {
    outputs.sort_by_key(|output| start(output));
    // Sections with one address and their own load addresses are an overlay written by hand.
    let is_overlay =
        |a: &Output, b: &Output| a.address == b.address && a.load_address != b.load_address && how.is_empty();
    let pair = outputs.windows(2).find(|it| start(it[0]) + it[0].size > start(it[1]) && !is_overlay(it[0], it[1]))?;
    let show = |it: &Output| format!("`{}` {how}at {:#x}..{:#x}", text(it.name), start(it), start(it) + it.size);
    Some(error!("{} overlaps {}", show(pair[1]), show(pair[0])))
}
