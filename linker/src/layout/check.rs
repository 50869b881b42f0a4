//! Checks on the final addresses: the address space, regions and overlaps.

use super::{Region, regions::undeclared};
use crate::{
    elf::flag,
    list,
    message::{Message, error, text},
    model::{Link, Output, OutputId, quality},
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
    let tenants: Vec<OutputId> =
        present.into_iter().filter(|&id| link.outputs[id].has_any(quality::IN_MEMORY)).collect();
    for (index, region) in regions.iter().enumerate() {
        let mut inside = tenants.iter().filter_map(|&id| Some((id, start_in(&link.outputs[id], index)?)));
        problems.extend(match script.regions.get(index) {
            Some(declared) => check_region(link, inside.collect(), region).map(|it| declared.position.locate(it)),
            None => inside.next().map(|(id, _)| undeclared(script, id, region.name)),
        });
    }
    if problems.iter().all(|problem| !problem.is_error) && !link.options.allow_overlap {
        let allocated =
            tenants.iter().map(|&id| &link.outputs[id]).filter(|it| it.has(flag::ALLOC) && it.footprint() != 0);
        let loaded = allocated.clone().filter(|output| output.has_any(quality::LOADED));
        problems.extend(find_overlap(allocated.collect(), |it| it.address, ""));
        problems.extend(find_overlap(loaded.collect(), |it| it.load_address, "loaded "));
        problems.dedup_by_key(|problem| problem.is_error && problem.file.is_none());
    }
}

fn start_in(output: &Output, region: usize) -> Option<u64> {
    let is_loaded = output.load_region == Some(region) && output.has_any(quality::LOADED);
    (output.region == Some(region)).then_some(output.address).or(is_loaded.then_some(output.load_address))
}

fn check_region(link: &Link, tenants: Vec<(OutputId, u64)>, region: &Region) -> Option<Message> {
    let (name, mut end) = (text(region.name), region.origin);
    for &(id, start) in &tenants {
        let output = &link.outputs[id];
        if start < region.origin {
            return Some(error!("`{}` is at {start:#x}, below region `{name}`", text(output.name)));
        }
        end = end.max(start + output.footprint());
    }
    let (needed, length) = (end - region.origin, region.length);
    let excess = needed.checked_sub(length).filter(|&excess| excess != 0)?;
    // Each part is an input section, or else what the script adds to an output section.
    let mut parts = Vec::new();
    for (id, _) in tenants {
        let taken = link.sections_of(id).map(|section| link.sections[section].size).fold(0, u64::saturating_add);
        parts.extend(link.sections_of(id).map(|section| (link.sections[section].size, Some(section), id)));
        parts.push((link.outputs[id].size.saturating_sub(taken), None, id));
    }
    list::sort_by_key(&mut parts, |&(size, ..)| Reverse(size));
    let mut error = error!("region `{name}` overflows by {excess} bytes: it has {length}, and {needed} are needed");
    error.text += "\nthe largest parts are:";
    for (size, section, output) in parts.into_iter().take(CONTRIBUTORS_SHOWN).filter(|&(size, ..)| size != 0) {
        let space = || format!("space and padding in {}", text(link.outputs[output].name));
        error.text += &format!("\n{size:>10}  {}", section.map_or_else(space, |section| link.describe(section)));
    }
    Some(error)
}

fn find_overlap(mut outputs: Vec<&Output>, start: fn(&Output) -> u64, how: &str) -> Option<Message> {
    list::sort_by_key(&mut outputs, |output| start(output));
    // Sections that run at one address are an overlay, or one reserves room for the other.
    let share_start = |pair: &[&Output]| how.is_empty() && pair[0].address == pair[1].address;
    let pair = outputs.windows(2).find(|it| start(it[0]) + it[0].size > start(it[1]) && !share_start(it))?;
    let show = |it: &Output| format!("`{}` {how}at {:#x}..{:#x}", text(it.name), start(it), start(it) + it.size);
    let message = error!("{} overlaps {}", show(pair[1]), show(pair[0]));
    // A script that has overlays may mean others to share memory too, and GNU ld lets it.
    Some(if outputs.windows(2).any(share_start) { message.warning() } else { message })
}
