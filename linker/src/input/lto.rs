//! GCC's link-time optimization.
//!
//! The inputs are read twice. The first time, an object with link-time code gives only its symbols, and GCC is told
//! how each was resolved. The second time, the objects that GCC made stand in place of the first such object.

use super::Loader;
use crate::{
    LtoRequest,
    attributes::take_text,
    message::{Result, error, text},
    model::{Binding, Definition, Object, ObjectId, Symbol, SymbolId},
    options::HAS_ALL_FLAGS,
    script::Script,
};
use alloc::{format, string::String, vec::Vec};
use hashbrown::HashSet;

#[derive(Default)]
pub struct Lto<'a> {
    claimed: Vec<(ObjectId, Vec<Entry<'a>>)>,
    /// The members taken so far, by the number of their archive and their offset.
    members: Vec<(usize, u64)>,
    compiled: Option<Compiled<'a>>,
}

struct Compiled<'a> {
    /// Those not yet read.
    objects: Vec<(String, &'a [u8])>,
    replaced: HashSet<(&'a str, usize)>,
    /// GCC has counted on these, though what it made may no longer refer to them.
    members: Vec<(usize, u64)>,
    /// What the objects of the first reading define.
    defined: HashSet<&'a [u8]>,
}

/// A symbol of link-time code.
struct Entry<'a> {
    name: &'a [u8],
    /// The ID of its translation unit, in hexadecimal, and its number there.
    unit: &'a [u8],
    slot: u32,
    is_definition: bool,
    symbol: SymbolId,
}

impl Lto<'_> {
    pub fn is_compiled(&self) -> bool {
        self.compiled.is_some()
    }

    /// Whether an object that is still to be read again defines `name`, so that no other member is to be taken for it.
    pub fn awaits(&self, name: &[u8]) -> bool {
        HAS_ALL_FLAGS && self.compiled.as_ref().is_some_and(|compiled| compiled.defined.contains(name))
    }

    pub fn note_member(&mut self, archive: usize, offset: u64) {
        self.members.extend(HAS_ALL_FLAGS.then_some((archive, offset)));
    }

    pub fn members_taken_from(&self, archive: usize) -> Vec<u64> {
        let members = self.compiled.iter().filter(|_| HAS_ALL_FLAGS).flat_map(|compiled| &compiled.members);
        members.filter(|member| member.0 == archive).map(|member| member.1).collect()
    }
}

fn location<'a>(object: &Object<'a>) -> (&'a str, usize) {
    object.stored_at.unwrap_or((object.path, 0))
}

/// An entry is a name, a COMDAT key, a kind, a visibility, a size and a number, in the compiler's byte order.
fn take_entry<'a>(rest: &mut &'a [u8], object: ObjectId) -> Option<(Symbol<'a>, u32)> {
    let (name, key) = (take_text(rest)?, take_text(rest)?);
    let (&[kind, _], size, slot) =
        (rest.split_off(..2)?.first_chunk()?, rest.split_off(..8)?.first_chunk()?, rest.split_off(..4)?.first_chunk()?);
    let (definition, is_weak) = match kind {
        0 | 1 => (Definition::Absolute, kind == 1 || !key.is_empty()),
        2 | 3 => (Definition::Undefined, kind == 3),
        4 => (Definition::Common, false),
        _ => return None,
    };
    let binding = if is_weak { Binding::Weak } else { Binding::Global };
    // The value only tells two objects' definitions apart.
    let (size, value) = (u64::from_ne_bytes(*size), object.0.into());
    Some((Symbol { name, value, size, definition, object, binding, ..Symbol::default() }, u32::from_ne_bytes(*slot)))
}

impl<'a> Loader<'a> {
    /// Enters the symbols of an object's link-time code, from the table of each translation unit in it.
    pub(super) fn claim(&mut self, object: ObjectId, tables: &[(&'a [u8], &'a [u8])]) -> Result<()> {
        let mut entries = Vec::new();
        for &(unit, mut rest) in tables {
            while !rest.is_empty() {
                let damaged = || error!("damaged object: the symbols of its link-time code are malformed");
                let (symbol, slot) = take_entry(&mut rest, object).ok_or_else(damaged)?;
                let (name, is_definition) = (symbol.name, symbol.definition == Definition::Absolute);
                entries.push(Entry { name, unit, slot, is_definition, symbol: self.resolve(symbol) });
            }
        }
        self.lto.claimed.push((object, entries));
        Ok(())
    }

    /// Whether GCC's objects stand for this one.
    pub(super) fn substitute(&mut self, object: &Object<'a>) -> Result<bool> {
        let Some(compiled) = self.lto.compiled.as_mut().filter(|it| it.replaced.contains(&location(object))) else {
            return Ok(false);
        };
        for (path, data) in core::mem::take(&mut compiled.objects) {
            self.add_object(Object { path: self.finder.arena.alloc_str(&path), ..Object::default() }, data, false)?;
        }
        Ok(true)
    }

    /// Has GCC compile all link-time code, if there is any, and gives what the second reading starts from.
    pub(super) fn compile(&mut self, script: &mut Script<'a>) -> Result<Option<Lto<'a>>> {
        if self.lto.claimed.is_empty() {
            return Ok(None);
        }
        if let Some(error) = self.link.messages.iter().find(|message| message.is_error) {
            return Err(error.clone());
        }
        let (link, outside) = (&self.link, self.known_outside(script));
        let claimed: HashSet<ObjectId> = self.lto.claimed.iter().map(|claim| claim.0).collect();
        let has_machine_code = link.objects.ids().skip(1).any(|id| !claimed.contains(&id));
        let mut request =
            LtoRequest { files: Vec::new(), resolutions: format!("{}\n", claimed.len()), has_machine_code };
        let mut prevailing = HashSet::new();
        for (object, entries) in &self.lto.claimed {
            let file = match location(&link.objects[*object]) {
                (path, 0) => path.into(),
                (archive, offset) => format!("{archive}@{offset:#x}"),
            };
            request.resolutions += &format!("{file} {}\n", entries.len());
            request.files.push(file);
            for entry in entries {
                let symbol = &link.symbols[entry.symbol];
                let is_link_time = claimed.contains(&symbol.object) && !symbol.is_scripted && symbol.name == entry.name;
                let may_prevail = entry.is_definition || symbol.definition == Definition::Common;
                let prevails =
                    is_link_time && may_prevail && symbol.object == *object && prevailing.insert(entry.symbol);
                let resolution = match (is_link_time, entry.is_definition) {
                    _ if !symbol.is_defined() => "UNDEF",
                    _ if prevails && (outside.contains(&entry.symbol) || link.options.is_partial()) => "PREVAILING_DEF",
                    _ if prevails => "PREVAILING_DEF_IRONLY",
                    (true, true) => "PREEMPTED_IR",
                    (true, false) => "RESOLVED_IR",
                    (false, true) => "PREEMPTED_REG",
                    (false, false) => "RESOLVED_EXEC",
                };
                request.resolutions +=
                    &format!("{} {} {resolution} {}\n", entry.slot, text(entry.unit), text(entry.name));
            }
        }
        let objects =
            self.finder.files.compile(&request).map_err(|reason| error!("link-time optimization failed: {reason}"))?;
        let replaced = claimed.iter().map(|&object| location(&link.objects[object])).collect();
        let is_lasting = |it: &&Symbol| it.definition != Definition::Undefined && !claimed.contains(&it.object);
        let defined = link.globals.values().map(|&id| &link.symbols[id]).filter(is_lasting).map(|it| it.name).collect();
        let members = core::mem::take(&mut self.lto.members);
        Ok(Some(Lto { compiled: Some(Compiled { objects, replaced, members, defined }), ..Lto::default() }))
    }

    /// The symbols that machine code, a flag or a script mentions, which GCC must therefore keep.
    fn known_outside(&self, script: &mut Script<'a>) -> HashSet<SymbolId> {
        let (link, mut reads) = (&self.link, Vec::new());
        script.assignments().filter(|it| !it.is_dormant).for_each(|it| it.value.collect_reads(&mut reads));
        let names = reads.iter().map(|read| read.name).chain(self.renames.values().copied()).chain([&b"_start"[..]]);
        let mentioned = link.objects.values().flat_map(|object| &object.globals).chain(&link.roots);
        mentioned.copied().chain(names.filter_map(|name| link.find(name))).collect()
    }
}
