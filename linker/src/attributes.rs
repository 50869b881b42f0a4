//! Build attributes: checks that the objects can work together, and describes the whole.

use crate::{
    Options,
    elf::flag,
    message::{Message, Result, error},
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
    pub choices: &'static [Choice],
    /// Takes back what means nothing in an object without code.
    pub of_data: fn(&mut Attributes),
    /// Adds an object's other attributes to those of the objects before it.
    pub merge: fn(&mut Attributes, &Attributes) -> Option<Conflict>,
}

/// Bits of an attribute on which all objects must agree, apart from those whose value is not one of the options.
pub struct Choice {
    pub tag: u64,
    pub mask: u64,
    pub options: &'static [(u8, &'static str)],
    /// If a conflict is only a warning, whether the user has turned that off.
    pub is_excused: Option<fn(&Options) -> bool>,
}

impl Choice {
    pub const fn of(tag: u64, options: &'static [(u8, &'static str)]) -> Self {
        Self { tag, mask: u64::MAX, options, is_excused: None }
    }

    /// The bits for both objects together, or else their conflict.
    fn join(&self, earlier: &Attributes, later: &Attributes) -> core::result::Result<u64, Conflict> {
        let [earlier, later] = [earlier, later].map(|it| number(it, self.tag) & self.mask);
        let name = |value| self.options.iter().find(|option| u64::from(option.0) == value).map(|option| option.1);
        match (name(earlier), name(later)) {
            (Some(first), Some(second)) if earlier != later => Err((second.into(), first.into())),
            (Some(_), _) => Ok(earlier),
            (_, Some(_)) => Ok(later),
            _ => Ok(earlier.max(later)),
        }
    }
}

pub fn number(attributes: &Attributes, tag: u64) -> u64 {
    attributes.get(&tag).map_or(0, |value| value.number)
}

pub fn merge(link: &mut Link) -> Result<()> {
    let scheme = &link.backend.abi().attributes;
    let (mut merged, mut last_seen) = (None::<Attributes>, None);
    let (mut flags, mut conflicts, mut doubts) = (None, Vec::<(ObjectId, Conflict)>::new(), Vec::new());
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
        let Some(data) =
            object.attributes.filter(|&data| last_seen.replace((data, has_code[id])) != Some((data, has_code[id])))
        else {
            continue;
        };
        let damaged = || error!("damaged object: the build attributes are malformed").in_file(object.name());
        let mut attributes = parse(link, scheme, data).ok_or_else(damaged)?;
        if !has_code[id] {
            (scheme.of_data)(&mut attributes);
        }
        let Some(merged) = &mut merged else {
            merged = Some(attributes);
            continue;
        };
        let mut chosen = Vec::new();
        for choice in scheme.choices {
            chosen.push(choice.join(merged, &attributes).unwrap_or_else(|conflict| {
                match choice.is_excused.map(|is_excused| is_excused(link.options)) {
                    None => conflicts.push((id, conflict)),
                    Some(false) => doubts.push((id, conflict)),
                    Some(true) => {}
                }
                number(merged, choice.tag) & choice.mask
            }));
        }
        conflicts.extend((scheme.merge)(merged, &attributes).map(|conflict| (id, conflict)));
        for (choice, bits) in scheme.choices.iter().zip(chosen) {
            let known = &mut merged.entry(choice.tag).or_default().number;
            *known = *known & !choice.mask | bits;
        }
    }
    for (found, is_error) in [(conflicts, true), (doubts, false)] {
        if let Some((id, (later, earlier))) = found.first().filter(|_| !link.options.allow_mismatch) {
            let message = error!("this object uses {later}, but those before it use {earlier}");
            link.messages.push(Message { is_error, ..message.in_file(link.objects[*id].name()) });
        }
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
