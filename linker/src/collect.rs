//! `--gc-sections`: keeps what the roots reach through relocations.

use crate::{
    elf::flag,
    frames::Frames,
    message::error,
    model::{Binding, Definition, LINKER, Link, List, Section, SectionId, Symbol, SymbolId},
    provided,
    script::Script,
};
use alloc::vec::Vec;
use hashbrown::{HashMap, HashSet};
use object::elf;

struct Marker<'l, 'a> {
    link: &'l Link<'a>,
    reached: List<SectionId, bool>,
    pending: Vec<SectionId>,
    /// Sections that `__start_NAME` and `__stop_NAME` would keep.
    by_name: HashMap<&'a [u8], Vec<SectionId>>,
    /// What each symbol of the script is made from, until that symbol is reached.
    aliases: HashMap<SymbolId, Vec<SymbolId>>,
}

/// Gives the sections that it removed.
pub fn remove_unused(link: &mut Link, script: &mut Script, frames: &Frames) -> Vec<SectionId> {
    for id in link.sections.ids() {
        let describes_nothing = link.sections[id].linked.is_some_and(|parent| !link.sections[parent].is_live);
        link.sections[id].is_live &= !describes_nothing;
    }
    if !link.options.gc_sections {
        return Vec::new();
    }
    let mut aliases: HashMap<SymbolId, Vec<SymbolId>> = HashMap::new();
    for assignment in script.assignments().filter(|it| !it.is_dormant && it.name != b".") {
        let mut reads = Vec::new();
        assignment.value.collect_reads(&mut reads);
        let sources = reads.iter().filter_map(|read| link.find(read.name));
        aliases.entry(link.find(assignment.name).unwrap_or_default()).or_default().extend(sources);
    }
    let Marker { reached, aliases: unused_aliases, .. } = mark(link, frames, aliases);
    let mut contributes = link.objects.map(|_| false);
    for (id, section) in link.sections.iter() {
        contributes[section.object] |= reached[id] && section.has(flag::ALLOC) && section.kind != elf::SHT_NOTE;
    }
    if script.entry.is_none() && !contributes.values().skip(1).any(|&it| it) {
        link.messages.push(error!("--gc-sections would remove everything: there is no entry symbol or KEEP"));
    }
    let unused = link.sections.iter().filter(|&(id, section)| {
        let is_attached = section.linked.is_some() || section.next_in_group.is_some() && !section.is_debug();
        let describes_object = !section.has(flag::ALLOC) && !is_attached && is_description(section);
        section.is_live && !reached[id] && !(describes_object && contributes[section.object])
    });
    let unused: Vec<SectionId> = unused.map(|(id, _)| id).collect();
    unused.iter().for_each(|&id| link.sections[id].is_live = false);
    drop_dangling(link, script, unused_aliases);
    unused
}

/// Whether a section outside memory stays with its object, though nothing refers to it.
fn is_description(section: &Section) -> bool {
    section.is_debug() || section.relocations.is_empty() || section.name.starts_with(b".lathe.")
}

/// Takes back the assignments that nothing uses and whose values went with a removed section.
fn drop_dangling(link: &mut Link, script: &mut Script, mut unused: HashMap<SymbolId, Vec<SymbolId>>) {
    let mut dropped = HashSet::new();
    loop {
        let is_gone = |id: &SymbolId| dropped.contains(id) || link.is_discarded(*id);
        let dangling: Vec<_> = unused.extract_if(|_, sources| sources.iter().any(is_gone)).collect();
        if dangling.is_empty() {
            break;
        }
        dropped.extend(dangling.into_iter().map(|(id, _)| id));
    }
    for assignment in script.assignments() {
        if let Some(id) = link.find(assignment.name).filter(|id| dropped.contains(id)) {
            (assignment.is_dormant, link.symbols[id].is_scripted) = (true, false);
        }
    }
}

fn mark<'l, 'a>(link: &'l Link<'a>, frames: &Frames, aliases: HashMap<SymbolId, Vec<SymbolId>>) -> Marker<'l, 'a> {
    let mut marker =
        Marker { link, reached: link.sections.map(|_| false), pending: Vec::new(), by_name: HashMap::new(), aliases };
    let mut dependents = Vec::new();
    for (id, section) in link.sections.iter() {
        dependents.extend(section.linked.map(|parent| (parent, id)));
        if provided::is_identifier(section.name) {
            marker.by_name.entry(section.name).or_default().push(id);
        }
        let is_note = section.kind == elf::SHT_NOTE && section.next_in_group.is_none() && section.linked.is_none();
        // The final link's script will keep these.
        let is_list = matches!(section.kind, elf::SHT_PREINIT_ARRAY | elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY);
        let is_deferred = link.options.is_partial() && (is_list || frames.holds(id));
        if section.is_root || is_deferred || section.has(flag::RETAIN) || is_note || section.object == LINKER {
            marker.reach(id);
        }
    }
    dependents.sort_unstable();
    let unwinding = frames.dependencies(link);
    link.roots.iter().for_each(|&symbol| marker.reach_symbol(symbol));
    if link.options.keep_exported {
        let is_exported = |it: &Symbol| it.binding != Binding::Local && matches!(it.other & 3, 0 | 3);
        link.symbols.iter().filter(|(_, it)| is_exported(it)).for_each(|(id, _)| marker.reach_symbol(id));
    }
    while let Some(id) = marker.pending.pop() {
        let section = &link.sections[id];
        // Unwind information mentions every function, and must not keep them all.
        if !frames.holds(id) {
            section.relocations.iter().for_each(|relocation| marker.reach_symbol(relocation.symbol));
        }
        section.next_in_group.into_iter().chain(following(&dependents, id)).for_each(|other| marker.reach(other));
        following(&unwinding, id).for_each(|symbol| marker.reach_symbol(symbol));
    }
    marker
}

/// What the sorted `edges` lead to from `from`.
fn following<T: Copy>(edges: &[(SectionId, T)], from: SectionId) -> impl Iterator<Item = T> {
    edges[edges.partition_point(|edge| edge.0 < from)..]
        .iter()
        .take_while(move |edge| edge.0 == from)
        .map(|edge| edge.1)
}

impl Marker<'_, '_> {
    fn reach(&mut self, id: SectionId) {
        if !self.reached[id] && self.link.sections[id].is_live {
            self.reached[id] = true;
            self.pending.push(id);
        }
    }

    fn reach_symbol(&mut self, id: SymbolId) {
        if !self.link.symbols[id].is_scripted {
            return self.reach_definition(id);
        }
        let mut pending = Vec::from([id]);
        while let Some(id) = pending.pop() {
            let sources = self.aliases.remove(&id);
            // An object's definition that the script replaces is needed only if the script reads it.
            if !self.link.symbols[id].is_scripted || sources.as_ref().is_some_and(|it| it.contains(&id)) {
                self.reach_definition(id);
            }
            pending.extend(sources.into_iter().flatten());
        }
    }

    fn reach_definition(&mut self, id: SymbolId) {
        let symbol = &self.link.symbols[id];
        if let Definition::Section(section) = symbol.definition {
            self.reach(section);
        } else if let Some(name) =
            symbol.name.strip_prefix(b"__start_").or_else(|| symbol.name.strip_prefix(b"__stop_"))
        {
            self.by_name.remove(name).into_iter().flatten().for_each(|section| self.reach(section));
        }
    }
}
