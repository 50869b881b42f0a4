//! Memory regions, and which of them each section is in.

use crate::{
    message::{Message, error, text},
    model::{Link, OutputId, quality},
    script::Script,
};
use alloc::vec::Vec;

#[derive(Clone, Default)]
pub struct Region<'a> {
    pub name: &'a [u8],
    pub origin: u64,
    pub length: u64,
    /// The next free address.
    pub next: u64,
    /// The last section in it that has no load region. The next such section follows its load address.
    pub last: Option<OutputId>,
}

impl Region<'_> {
    pub fn holds(&self, address: u64) -> bool {
        address.wrapping_sub(self.origin) < self.length
    }
}

/// Gives each section the regions that it names, or the load region of the section before it, and lists all regions:
/// the script's, then the one that holds all memory, then any that are named and never declared.
pub fn resolve<'a>(link: &mut Link<'a>, script: &Script<'a>) -> Vec<Region<'a>> {
    let names = script.regions.iter().map(|region| region.name).chain([&b"*default*"[..]]);
    let mut regions: Vec<Region> = names.map(|name| Region { name, ..Region::default() }).collect();
    let mut before = (None, None);
    for (_, id) in script.outputs_in_order() {
        let description = &script.outputs[id];
        let [region, mut load_region] = [description.region, description.load_region].map(|name| {
            let name = name?;
            let known = script.find_region(name).or_else(|| regions.iter().position(|region| region.name == name));
            known.or_else(|| {
                link.messages.push(undeclared(script, id, name).warning());
                regions.push(Region { name, ..Region::default() });
                Some(regions.len() - 1)
            })
        });
        if description.address.is_none() && description.load_address.is_none() && region == before.0 {
            load_region = load_region.or(before.1.filter(|_| !description.is_appended));
        }
        before = (region, load_region);
        (link.outputs[id].region, link.outputs[id].load_region) = before;
    }
    regions
}

pub fn undeclared(script: &Script, user: OutputId, name: &[u8]) -> Message {
    script.outputs[user].position.locate(error!("there is no region `{}`", text(name)))
}

/// The first region whose attributes admit a section.
pub fn by_attributes(script: &Script, mut qualities: u8) -> Option<usize> {
    if qualities & (quality::ALLOCATED | quality::READ_ONLY | quality::CODE) == quality::ALLOCATED {
        qualities |= quality::DATA;
    }
    script.regions.iter().position(|region| region.admits & qualities != 0 && region.refuses & qualities == 0)
}
