//! Build attributes: checks that the objects can work together, and describes the whole.

use crate::{
    elf::flag,
    message::{Result, error},
    model::{Link, ObjectId},
};
use alloc::{collections::BTreeMap, string::String, vec, vec::Vec};
use gimli::{EndianSlice, LittleEndian, leb128};
use object::elf::SectionType;

const FILE_SCOPE: u8 = 1;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Value {
    pub number: u64,
    pub text: Vec<u8>,
}

pub type Attributes = BTreeMap<u64, Value>;

/// Why two objects do not fit together, as what the later and the earlier one use.
pub type Conflict = (String, String);

/// An architecture's attributes.
pub struct Scheme {
    pub section_name: &'static [u8],
    pub section_kind: SectionType,
    pub vendor: &'static [u8],
    /// Whether a tag has a number, and whether it has text.
    pub form: fn(u64) -> (bool, bool),
    /// Adds an object's attributes to those of the objects before it.
    pub merge: fn(&mut Attributes, &Attributes) -> Option<Conflict>,
}

pub fn number(attributes: &Attributes, tag: u64) -> u64 {
    attributes.get(&tag).map_or(0, |value| value.number)
}

pub fn merge(link: &mut Link) -> Result<()> {
    let scheme = &link.backend.abi().attributes;
    let (mut merged, mut last_seen) = (None::<Attributes>, None);
    let (mut flags, mut conflicts) = (None, Vec::<(ObjectId, Conflict)>::new());
    let mut has_code = link.objects.map(|_| false);
    link.sections.values().for_each(|it| has_code[it.object] |= it.has(flag::CODE) && it.size != 0);
    for (id, object) in link.objects.iter().skip(1) {
        // Data that objcopy wrapped has no flags to speak of.
        if has_code[id] {
            match link.backend.merge_flags(flags.unwrap_or(object.flags), object.flags) {
                Ok(both) => flags = Some(both),
                Err(conflict) => conflicts.push((id, conflict)),
            }
        }
        // A library's members mostly say the same.
        let Some(data) = object.attributes.filter(|&data| last_seen.replace(data) != Some(data)) else { continue };
        let damaged = || error!("damaged object: the build attributes are malformed").in_file(object.name());
        let attributes = parse(link, scheme, data).ok_or_else(damaged)?;
        match &mut merged {
            Some(merged) => conflicts.extend((scheme.merge)(merged, &attributes).map(|conflict| (id, conflict))),
            None => merged = Some(attributes),
        }
    }
    if let Some((id, (later, earlier))) = conflicts.first().filter(|_| !link.options.allow_mismatch) {
        let error = error!("this object uses {later}, but those before it use {earlier}");
        link.messages.push(error.in_file(link.objects[*id].name()));
    }
    let merged = merged.unwrap_or_default();
    link.header_flags = link.backend.header_flags(flags.unwrap_or(0), &merged);
    if !merged.is_empty() {
        let data = encode(link, scheme, &merged);
        let section = link.add_section(scheme.section_name, scheme.section_kind, 0, 1);
        link.sections[section].append(&data);
    }
    link.attributes = merged;
    Ok(())
}

pub fn take_text<'d>(rest: &mut &'d [u8]) -> Option<&'d [u8]> {
    let text = rest.split_off(..memchr::memchr(0, rest)?);
    rest.split_off_first().and(text)
}

pub fn take_number(rest: &mut &[u8]) -> Option<u64> {
    let mut reader = EndianSlice::new(rest, LittleEndian);
    let number = leb128::read::unsigned(&mut reader).ok();
    *rest = reader.slice();
    number
}

/// The file-wide attributes of the scheme's vendor.
fn parse(link: &Link, scheme: &Scheme, data: &[u8]) -> Option<Attributes> {
    let mut attributes = Attributes::new();
    let mut vendors = if data.is_empty() { data } else { data.strip_prefix(b"A")? };
    while !vendors.is_empty() {
        let mut scopes = vendors.split_off(..link.format.read_u32(vendors, 0)? as usize)?.get(4..)?;
        let is_ours = take_text(&mut scopes)? == scheme.vendor;
        while is_ours && !scopes.is_empty() {
            let scope = scopes.split_off(..link.format.read_u32(scopes, 1)? as usize)?;
            let mut rest = scope.get(5..)?;
            while scope[0] == FILE_SCOPE && !rest.is_empty() {
                let tag = take_number(&mut rest)?;
                let (has_number, has_text) = (scheme.form)(tag);
                let number = if has_number { take_number(&mut rest)? } else { 0 };
                let text = if has_text { take_text(&mut rest)? } else { b"" };
                attributes.insert(tag, Value { number, text: text.into() });
            }
        }
    }
    Some(attributes)
}

fn encode(link: &Link, scheme: &Scheme, attributes: &Attributes) -> Vec<u8> {
    let mut body = Vec::new();
    for (&tag, value) in attributes.iter().filter(|(_, value)| **value != Value::default()) {
        let (has_number, has_text) = (scheme.form)(tag);
        for number in [Some(tag), has_number.then_some(value.number)].into_iter().flatten() {
            body.extend_from_slice(leb128::write::Leb128::unsigned(number).bytes());
        }
        if has_text {
            body.extend(value.text.iter().chain(&[0]));
        }
    }
    let mut data = vec![b'A'];
    link.format.append(&mut data, [(4, (4 + scheme.vendor.len() + 1 + 5 + body.len()) as u64)]);
    data.extend(scheme.vendor.iter().chain(&[0, FILE_SCOPE]));
    link.format.append(&mut data, [(4, 5 + body.len() as u64)]);
    data.extend(body);
    data
}
