//! Finding a place for the sections that the script does not name, as GNU ld does.
//!
//! An orphan joins an output section of its own name if that is of its kind. Otherwise it gets a new one. The first
//! of each class follows the class's usual section, or else the last that resembles it, and the rest follow the first.

use super::{append_output, new_output, summary};
use crate::{
    Orphans,
    elf::flag,
    message::{Result, error},
    model::{LINKER, Link, Output, OutputId, RuleId, SectionId, quality::*},
    script::{Description, Expression, Rule, Script, Statement},
};
use alloc::vec::Vec;
use hashbrown::HashMap;
use object::elf::{self, SectionType};

/// More than this many need extended section numbering, which no loader of executables expects.
const MAX_OUTPUTS: u32 = 0xfef0;

#[derive(Clone, Copy)]
enum Class {
    Code,
    Constant,
    Thread,
    Data,
    Zeros,
    Note,
    Small,
    Relocations,
}

/// For each class, the section that its orphans follow, and the qualities which that has while it is empty.
const LEADERS: [(&[u8], u8); 8] = [
    (b".text", IN_IMAGE | READ_ONLY | CODE),
    (b".rodata", IN_IMAGE | READ_ONLY),
    (b".tdata", IN_IMAGE | THREAD),
    (b".data", IN_IMAGE),
    (b".bss", ALLOCATED),
    (b".interp", IN_IMAGE | READ_ONLY),
    (b".sdata", IN_IMAGE | SMALL),
    (b"", 0),
];

impl Class {
    fn of(qualities: u8, kind: SectionType) -> Self {
        let has = |any: u8| qualities & any != 0;
        match () {
            () if kind == elf::SHT_NOTE => Self::Note,
            () if !has(LOADED | THREAD) => Self::Zeros,
            () if has(SMALL) => Self::Small,
            () if has(THREAD) => Self::Thread,
            () if !has(READ_ONLY) => Self::Data,
            () if kind == elf::SHT_REL || kind == elf::SHT_RELA => Self::Relocations,
            () if has(CODE) => Self::Code,
            () => Self::Constant,
        }
    }
}

struct Placer<'p, 'a> {
    link: &'p mut Link<'a>,
    script: &'p mut Script<'a>,
    /// The output sections that have each name.
    namesakes: HashMap<&'a [u8], Vec<OutputId>>,
    /// The rule that holds an output section's orphans.
    rules: HashMap<OutputId, RuleId>,
    /// For each class: the section whose regions it takes, if that is settled, and its latest output section.
    anchors: [Option<OutputId>; LEADERS.len()],
    latest: [Option<OutputId>; LEADERS.len()],
    /// The qualities that the orphans of one name and type have together.
    combined: HashMap<(&'a [u8], u32), u8>,
}

pub fn place_orphans<'a>(link: &mut Link<'a>, script: &mut Script<'a>, orphans: Vec<SectionId>) -> Result<()> {
    let anchors = LEADERS.map(|(name, _)| link.find_output(name));
    let (namesakes, rules, latest, combined) = Default::default();
    let mut placer = Placer { link, script, namesakes, rules, anchors, latest, combined };
    for &id in &placer.link.order {
        placer.namesakes.entry(placer.link.outputs[id].name).or_default().push(id);
    }
    for &id in &orphans {
        let (section, new) = (&placer.link.sections[id], placer.link.qualities(id));
        let all = placer.combined.entry((section.name, section.kind.0)).or_insert(new);
        if (*all ^ new) & IN_MEMORY == 0 {
            *all = (*all | new) & !READ_ONLY | *all & new & READ_ONLY;
        }
    }
    for id in orphans {
        placer.place(id);
        if placer.script.outputs.next_id().0 > MAX_OUTPUTS {
            return Err(error!("there are more output sections than the limit of {MAX_OUTPUTS}"));
        }
    }
    Ok(())
}

impl<'a> Placer<'_, 'a> {
    fn place(&mut self, id: SectionId) {
        let (policy, section) = (self.link.options.orphans, &mut self.link.sections[id]);
        let (name, is_common) = (section.name, section.name == b"COMMON");
        let is_gateways = Some(id) == self.link.gateways;
        let policy = if is_gateways { Orphans::Place } else { policy };
        if policy == Orphans::Discard && !is_common {
            section.is_live = false;
            return;
        }
        let is_own_note =
            (section.object == LINKER || section.name.starts_with(b".lathe.")) && !section.has(flag::ALLOC);
        if matches!(policy, Orphans::Warn | Orphans::Error) && section.size != 0 && !is_own_note {
            let message = error!("the script does not place {}", self.link.describe(id));
            self.link.messages.push(if policy == Orphans::Warn { message.warning() } else { message });
        }
        let name: &[u8] = match name {
            b".tcommon" => b".tbss",
            _ if self.link.options.is_partial() => name,
            // One base reaches both only if they lie together.
            b".got" | b".toc" if self.namesakes.contains_key(&b".toc"[..]) => b".toc",
            b".toc" => b".got",
            _ => name,
        };
        let known = match () {
            () if is_common => Some(self.home_of_commons()),
            () if is_gateways => self.link.find_output(name),
            () => self.namesake(name, id),
        };
        let output = known.unwrap_or_else(|| self.insert(name, id));
        let (link, script) = (&mut *self.link, &mut *self.script);
        let rule = *self.rules.entry(output).or_insert_with(|| {
            let rule = script.rules.push(Rule { output, ..Rule::default() });
            script.outputs[output].body.push(Statement::Inputs(rule));
            link.outputs[output].rules.push(rule);
            link.members.push(Vec::new())
        });
        link.sections[id].rule = Some(rule);
        link.members[rule].push(id);
        summary::absorb(link, script, output, id);
    }

    fn home_of_commons(&mut self) -> OutputId {
        let names_commons = |rule: &&Rule| rule.sections.iter().any(|it| it.name.literal() == Some(b"COMMON"));
        let named = self.script.rules.values().filter(names_commons).map(|rule| rule.output);
        let named = { named }.find(|&id| self.script.outputs[id].is_active());
        named.or(self.link.find_output(b".bss")).unwrap_or_else(|| {
            let id = append_output(self.link, self.script, b".bss");
            self.namesakes.insert(b".bss", Vec::from([id]));
            id
        })
    }

    fn namesake(&self, name: &[u8], id: SectionId) -> Option<OutputId> {
        if self.link.options.is_partial() {
            return self.partner(name, id);
        }
        let (namesakes, qualities) = (self.namesakes.get(name)?, self.link.qualities(id));
        let suits = |output: &&OutputId| {
            let output = &self.link.outputs[**output];
            let is_alike = (output.qualities ^ qualities) & IN_MEMORY == 0
                && output.nominal_kind == summary::nominal_kind(self.link, id);
            output.exists && (output.qualities == 0 || is_alike)
        };
        namesakes.iter().find(suits).or_else(|| namesakes.iter().rfind(|&&it| !self.link.outputs[it].exists)).copied()
    }

    /// In a partial link a group's member stays alone, and sections that describe others join only if those did.
    fn partner(&self, name: &[u8], id: SectionId) -> Option<OutputId> {
        let traits = |id: SectionId| {
            let section = &self.link.sections[id];
            let described = section.linked.and_then(|it| self.link.sections[it].rule);
            (section.kind, section.flags & !(flag::WRITE | flag::CODE), section.entry_size, described)
        };
        let suits = |&output: &OutputId| {
            let first = self.link.sections_of(output).next();
            first.is_none_or(|it| self.link.sections[it].next_in_group.is_none() && traits(it) == traits(id))
        };
        self.link.sections[id].next_in_group.is_none().then_some(())?;
        self.namesakes.get(name)?.iter().copied().find(suits)
    }

    /// Makes an output section for an orphan, and gives it a statement.
    fn insert(&mut self, name: &'a [u8], id: SectionId) -> OutputId {
        let (section, own) = (&self.link.sections[id], self.link.qualities(id));
        let (kind, all) = (summary::nominal_kind(self.link, id), self.combined[&(section.name, section.kind.0)]);
        let qualities = if (all ^ own) & IN_MEMORY == 0 { all } else { own };
        let class = Class::of(qualities, kind) as usize;
        let mut description = Description { name, is_orphan: true, ..Description::default() };
        if own & ALLOCATED == 0 {
            description.address = Some(Expression::Number(0));
        }
        let mut position = self.script.statements.len();
        // GNU ld may put one that is outside memory between others, where it sets `.` back to zero for them.
        let goes_last = own & ALLOCATED == 0 || self.link.options.is_partial();
        if !goes_last {
            self.anchors[class] = self.anchors[class].or_else(|| match class == Class::Relocations as usize {
                true => self.before_relocations(),
                false => self.link.find_output(LEADERS[class].0),
            });
            let anchor = self.anchors[class].or_else(|| {
                let exact = self.last_alike(Some(kind), |other| (other ^ qualities) & !DATA == 0);
                self.anchors[class] = exact;
                exact.or_else(|| self.nearest(qualities, Some(kind))).or_else(|| self.nearest(qualities, None))
            });
            if let Some(anchor) = anchor.map(|anchor| &self.script.outputs[anchor]) {
                (description.region, description.load_region) =
                    (anchor.region.or(anchor.load_region), anchor.load_region);
                description.segments.clone_from(&anchor.segments);
            }
            position = match self.latest[class] {
                Some(latest) => self.script.position_of(latest).map_or(position, |index| index + 1),
                None => self.position_after(anchor),
            };
        }
        let output = new_output(self.link, self.script, description);
        self.namesakes.entry(name).or_default().push(output);
        self.script.statements.insert(position, Statement::Output(output));
        if !goes_last {
            self.latest[class] = Some(output);
        }
        output
    }

    fn position_after(&self, anchor: Option<OutputId>) -> usize {
        let is_in_memory = |id| !self.link.outputs[id].has_inputs || self.link.outputs[id].has_any(ALLOCATED);
        self.script.position_after(anchor.and_then(|anchor| self.script.position_of(anchor)), &is_in_memory)
    }

    /// The qualities of each output section in turn, leaving out those that exist and are not of type `kind`.
    fn candidates(&self, kind: Option<SectionType>) -> impl DoubleEndedIterator<Item = (OutputId, u8)> {
        self.script.outputs_in_order().filter_map(move |(_, id)| {
            let output = &self.link.outputs[id];
            if output.exists {
                return kind.is_none_or(|kind| kind == output.nominal_kind).then_some((id, output.qualities));
            }
            let leader = LEADERS.iter().find(|leader| leader.0 == output.name && !self.script.outputs[id].no_load);
            Some((id, leader.filter(|it| self.link.find_output(it.0) == Some(id)).map_or(0, |leader| leader.1)))
        })
    }

    fn last_alike(&self, kind: Option<SectionType>, is_alike: impl Fn(u8) -> bool) -> Option<OutputId> {
        self.candidates(kind).rfind(|&(_, qualities)| is_alike(qualities)).map(|(id, _)| id)
    }

    /// The last output section that has the orphan's qualities, or else those that matter most for its class.
    fn nearest(&self, own: u8, kind: Option<SectionType>) -> Option<OutputId> {
        let has = |quality: u8| own & quality != 0;
        let is_near = |other: u8| {
            let agrees = |on: u8| (own ^ other) & on == 0;
            match () {
                () if has(CODE) => agrees(IN_IMAGE | CODE | SMALL | THREAD),
                () if has(READ_ONLY) => agrees(IN_IMAGE | READ_ONLY) && (agrees(SMALL) || other & SMALL == 0),
                () if has(SMALL) => agrees(IN_IMAGE | THREAD) || other & SMALL != 0 && !has(FILLED),
                () if has(FILLED) => agrees(IN_IMAGE | SMALL | THREAD),
                () => agrees(ALLOCATED),
            }
        };
        self.last_alike(kind, |other| (own ^ other) & !DATA == 0).or_else(|| match () {
            () if has(THREAD) && !has(CODE | READ_ONLY) => self.end_of_thread_data(has(LOADED)),
            () => self.last_alike(kind, is_near),
        })
    }

    /// The last read-only section, or else the last in memory, before any that is named like relocations.
    fn before_relocations(&self) -> Option<OutputId> {
        let outputs = self.script.outputs_in_order().map(|(_, id)| (id, &self.link.outputs[id]));
        let rank = |it: &Output| it.has_any(ALLOCATED).then_some(it.has_any(READ_ONLY));
        outputs.take_while(|(_, it)| !it.name.starts_with(b".rel")).max_by_key(|(_, it)| rank(it)).map(|(id, _)| id)
    }

    /// Thread-local sections lie together, with data before zeros. The first of them follows the last loaded section.
    fn end_of_thread_data(&self, is_loaded: bool) -> Option<OutputId> {
        let (mut found, mut is_inside) = (None, false);
        for (id, qualities) in self.candidates(None) {
            let is_thread = qualities & (THREAD | ALLOCATED) == THREAD | ALLOCATED;
            if is_inside && !is_thread || is_thread && is_loaded && qualities & LOADED == 0 {
                break;
            }
            is_inside |= is_thread;
            if is_thread || qualities & IN_IMAGE == IN_IMAGE {
                found = Some(id);
            }
        }
        found
    }
}
