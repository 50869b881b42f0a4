//! Which output section each input section goes to, and in what order.

use crate::{
    Orphans,
    elf::flag,
    message::{Result, error, text},
    model::{LINKER, Link, Output, OutputId, RuleId, Section, SectionId},
    script::{Description, Expression, Rule, Script, SectionPattern, Sort, Statement},
};
use alloc::vec::Vec;
use core::cmp::Ordering;
use hashbrown::HashMap;
use object::elf;

/// More than this many need extended section numbering, which no loader of executables expects.
const MAX_OUTPUTS: u32 = 0xfef0;

fn accepts(link: &Link, rule: &Rule, pattern: &SectionPattern, section: &Section) -> bool {
    let object = &link.objects[section.object];
    section.has(rule.required_flags)
        && section.flags & rule.forbidden_flags == 0
        && rule.file.matches(object)
        && !pattern.excluded.iter().any(|excluded| excluded.matches(object))
}

/// Gives each section to the first rule that matches it, and applies `KEEP` and `/DISCARD/`.
pub fn match_rules<'a>(link: &mut Link<'a>, script: &mut Script<'a>) {
    drop_unmet_conditions(link, script);
    // Many sections share a name, so patterns are tried once for each name.
    let mut candidates: HashMap<&[u8], Vec<(RuleId, &SectionPattern)>> = HashMap::new();
    let patterns: Vec<_> =
        script.rules.iter().flat_map(|(id, it)| it.sections.iter().map(move |it| (id, it))).collect();
    for id in link.sections.ids() {
        let section = &link.sections[id];
        let by_name = || patterns.iter().copied().filter(|(_, pattern)| pattern.name.matches(section.name)).collect();
        let matching = candidates.entry(section.name).or_insert_with(by_name).iter();
        let mut rules = matching.filter(|(rule, it)| accepts(link, &script.rules[*rule], it, section)).map(|it| it.0);
        let Some(first) = rules.next() else { continue };
        let is_kept = script.rules[first].keep || rules.any(|rule| script.rules[rule].keep);
        let section = &mut link.sections[id];
        section.rule = Some(first);
        section.is_root |= is_kept;
        section.is_live &= !script.outputs[script.rules[first].output].is_discard();
    }
}

/// Removes each `ONLY_IF_RO` or `ONLY_IF_RW` section whose inputs are of the other kind.
fn drop_unmet_conditions(link: &Link, script: &mut Script) {
    for id in script.outputs.ids() {
        let Some(wanted) = script.outputs[id].only_if_writable else { continue };
        let mut writable = link.sections.values().filter(|section| section.is_live && section.has(flag::WRITE));
        let rules: Vec<&Rule> = script.rules.values().filter(|rule| rule.output == id).collect();
        let takes = |rule: &Rule, section: &Section| {
            rule.sections.iter().any(|it| it.name.matches(section.name) && accepts(link, rule, it, section))
        };
        if writable.any(|section| rules.iter().any(|rule| takes(rule, section))) != wanted {
            script.rules.values_mut().filter(|rule| rule.output == id).for_each(|rule| rule.sections.clear());
            script.statements.retain(|statement| !matches!(statement, Statement::Output(output) if *output == id));
        }
    }
}

/// Fills `members`, `outputs` and `order`, with new output sections for what the script does not name.
pub fn arrange<'a>(link: &mut Link<'a>, script: &mut Script<'a>) -> Result<()> {
    link.members = script.rules.map(|_| Vec::new());
    let mut live: Vec<SectionId> = link.sections.ids().filter(|&id| link.sections[id].is_live).collect();
    live.sort_by_key(|&id| link.sections[id].object);
    let mut orphans = Vec::new();
    for id in live {
        match link.sections[id].rule {
            Some(rule) if script.outputs[script.rules[rule].output].is_discard() => link.sections[id].is_live = false,
            Some(rule) => link.members[rule].push(id),
            None => orphans.push(id),
        }
    }
    script.rules.iter().for_each(|(id, rule)| sort_members(link, id, rule));
    link.outputs = script.outputs.map(|_| Output::default());
    script.outputs.ids().for_each(|id| summarize(link, script, id));
    place_orphans(link, script, orphans)?;
    for id in script.outputs.ids() {
        summarize(link, script, id);
        for section in link.sections_of(id).collect::<Vec<_>>() {
            link.sections[section].output = Some(id);
            reverse_old_constructors(link, section, id);
        }
    }
    script.statements.retain(|it| !matches!(it, Statement::Output(id) if script.outputs[*id].is_discard()));
    link.order = script.outputs_in_order().map(|(_, id)| id).collect();
    for (name, address) in &link.options.section_starts {
        if let Some(id) = link.find_output(name.as_bytes()) {
            script.outputs[id].address = Some(Expression::Number(*address));
        }
    }
    Ok(())
}

fn sort_members(link: &mut Link, id: RuleId, rule: &Rule) {
    let by_flag = link.options.sort_by_name.then_some(Sort::Name);
    let by_flag = by_flag.or(link.options.sort_by_alignment.then_some(Sort::Alignment));
    let sorts_of = |pattern: &SectionPattern| match pattern.sorts {
        [None, _] => [by_flag, None],
        [Some(Sort::Never), _] => [None, None],
        [outer, inner] => [outer, inner.or(by_flag)],
    };
    if !rule.sort_files && rule.sections.iter().all(|pattern| sorts_of(pattern) == [None, None]) {
        return;
    }
    // Neighbouring patterns that sort alike form a run, whose sections are sorted together.
    let runs: Vec<&[SectionPattern]> = rule.sections.chunk_by(|a, b| sorts_of(a) == sorts_of(b)).collect();
    let run_of = |section: &Section| runs.iter().position(|run| run.iter().any(|it| it.name.matches(section.name)));
    let mut keyed: Vec<_> = link.members[id].iter().map(|&it| (run_of(&link.sections[it]).unwrap_or(0), it)).collect();
    keyed.sort_by(|&(run, a), &(other_run, b)| {
        let (a, b) = (&link.sections[a], &link.sections[b]);
        let file =
            |it: &Section| rule.sort_files.then(|| (link.objects[it.object].path, link.objects[it.object].member));
        let order = file(a).cmp(&file(b)).then(run.cmp(&other_run));
        sorts_of(&runs[run][0]).into_iter().flatten().fold(order, |order, sort| order.then_with(|| compare(sort, a, b)))
    });
    link.members[id] = keyed.into_iter().map(|(_, section)| section).collect();
}

fn compare(sort: Sort, a: &Section, b: &Section) -> Ordering {
    match sort {
        Sort::Name => a.name.cmp(b.name),
        Sort::Alignment => b.alignment.cmp(&a.alignment),
        Sort::Priority => (priority(a.name), a.name).cmp(&(priority(b.name), b.name)),
        Sort::Never => Ordering::Equal,
    }
}

fn is_old_constructor_list(name: &[u8]) -> bool {
    name.starts_with(b".ctors") || name.starts_with(b".dtors")
}

fn priority(name: &[u8]) -> u32 {
    match name.rsplit(|&byte| byte == b'.').next().and_then(|digits| text(digits).parse::<u16>().ok()) {
        Some(number) if is_old_constructor_list(name) => (u16::MAX - number).into(),
        Some(number) => number.into(),
        None => u32::MAX,
    }
}

/// `.ctors` runs from its end and `.init_array` from its start.
fn reverse_old_constructors(link: &mut Link, section: SectionId, output: OutputId) {
    let (section, word) = (&mut link.sections[section], link.format.word_size as u32);
    if is_old_constructor_list(section.name)
        && matches!(link.outputs[output].name, b".init_array" | b".fini_array")
        && let Some(last) = (section.data.len() as u32).checked_sub(word)
        && section.relocations.iter().all(|it| it.offset <= last && it.kind.field.size() == word as usize)
    {
        section.relocations.iter_mut().for_each(|relocation| relocation.offset = last - relocation.offset);
        section.relocations.reverse();
    }
}

/// Works out an output section's type, flags and alignment from its inputs and its description.
fn summarize<'a>(link: &mut Link<'a>, script: &Script<'a>, id: OutputId) {
    let description = &script.outputs[id];
    let mut output = Output { name: description.name, kind: elf::SHT_NOBITS, alignment: 1, ..Output::default() };
    let mut has_data = false;
    for statement in &description.body {
        match statement {
            Statement::Inputs(rule) => output.rules.push(*rule),
            Statement::Data { .. } | Statement::Text(_) => has_data = true,
            _ => {}
        }
    }
    let mut inputs = output.rules.iter().flat_map(|&rule| &link.members[rule]).map(|&it| &link.sections[it]).peekable();
    let mut shared_flags = flag::MERGE | flag::STRINGS | flag::LINK_ORDER | flag::ARM_PURE_CODE;
    match inputs.peek() {
        Some(first) => output.entry_size = first.entry_size,
        None if has_data => (output.flags, shared_flags) = (flag::ALLOC, 0),
        None => (output.flags, shared_flags) = (flag::ALLOC | flag::WRITE, 0),
    }
    for section in inputs {
        output.flags |= section.flags & (flag::ALLOC | flag::WRITE | flag::CODE | flag::TLS);
        output.alignment = output.alignment.max(section.alignment);
        shared_flags &= section.flags;
        if section.entry_size != output.entry_size {
            (output.entry_size, shared_flags) = (0, shared_flags & !(flag::MERGE | flag::STRINGS));
        }
        output.kind = match (output.kind, section.kind) {
            (elf::SHT_NOBITS, kind) | (kind, elf::SHT_NOBITS) => kind,
            (kind, other) if kind == other => kind,
            _ => elf::SHT_PROGBITS,
        };
    }
    output.flags |= shared_flags;
    if has_data && !output.has_contents() || description.no_allocation {
        output.kind = elf::SHT_PROGBITS;
    }
    output.kind = if description.no_load { elf::SHT_NOBITS } else { description.kind.unwrap_or(output.kind) };
    output.flags &= !if description.no_allocation { flag::ALLOC } else { 0 };
    output.flags &= !if description.read_only { flag::WRITE } else { 0 };
    link.outputs[id] = output;
}

/// The kinds of section that stay together, in their usual order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Note,
    Code,
    Constant,
    ThreadData,
    ThreadZeros,
    Data,
    Zeros,
    Unallocated,
}

impl Class {
    fn of(output: &Output) -> Self {
        match (output.has_contents(), output.has(flag::TLS)) {
            _ if !output.has(flag::ALLOC) => Self::Unallocated,
            _ if output.kind == elf::SHT_NOTE => Self::Note,
            (true, true) => Self::ThreadData,
            (false, true) => Self::ThreadZeros,
            (false, false) => Self::Zeros,
            _ if output.has(flag::WRITE) => Self::Data,
            _ if output.has(flag::CODE) => Self::Code,
            _ => Self::Constant,
        }
    }

    /// The section that orphans of this class follow, if the script has it.
    fn leader(self) -> &'static [u8] {
        match self {
            Self::Note => b".note.gnu.build-id",
            Self::Code => b".text",
            Self::Constant => b".rodata",
            Self::ThreadData => b".tdata",
            Self::ThreadZeros => b".tbss",
            Self::Data => b".data",
            Self::Zeros => b".bss",
            Self::Unallocated => b".comment",
        }
    }
}

fn place_orphans<'a>(link: &mut Link<'a>, script: &mut Script<'a>, orphans: Vec<SectionId>) -> Result<()> {
    let by_name: HashMap<_, _> = script.outputs_in_order().rev().map(|(_, id)| (script.outputs[id].name, id)).collect();
    let (mut rules, mut created) = (HashMap::new(), Vec::new());
    for id in orphans {
        let name: &[u8] = match link.sections[id].name {
            b"COMMON" => b".bss",
            b".tcommon" => b".tbss",
            // One base reaches both only if they lie together.
            b".got" | b".toc" if by_name.contains_key(&b".toc"[..]) => b".toc",
            b".toc" => b".got",
            name if name.starts_with(b".ARM.exidx") => b".ARM.exidx",
            name => name,
        };
        let (policy, section) = (link.options.orphans, &mut link.sections[id]);
        if policy == Orphans::Discard {
            section.is_live = false;
            continue;
        }
        if policy != Orphans::Place && section.size != 0 && (section.object != LINKER || section.has(flag::ALLOC)) {
            let message = error!("the script does not place {}", link.describe(id));
            link.messages.push(if policy == Orphans::Warn { message.warning() } else { message });
        }
        let rule = *rules.entry(name).or_insert_with(|| {
            let output = by_name.get(name).copied().unwrap_or_else(|| {
                created.push(link.outputs.push(Output::default()));
                script.outputs.push(Description { name, ..Description::default() })
            });
            let rule = script.rules.push(Rule { output, ..Rule::default() });
            script.outputs[output].body.push(Statement::Inputs(rule));
            link.members.push(Vec::new())
        });
        link.sections[id].rule = Some(rule);
        link.members[rule].push(id);
    }
    if script.outputs.next_id().0 > MAX_OUTPUTS {
        return Err(error!("there are more output sections than the limit of {MAX_OUTPUTS}"));
    }
    // The last orphan of each class, which the next one follows.
    let mut latest = [None; Class::Unallocated as usize + 1];
    for id in created {
        summarize(link, script, id);
        let class = Class::of(&link.outputs[id]);
        // A section with an address of its own must not draw others after it.
        let has_address = link.options.section_starts.iter().any(|(name, _)| name.as_bytes() == link.outputs[id].name);
        if class == Class::Unallocated || has_address {
            script.statements.push(Statement::Output(id));
            continue;
        }
        let leader = || by_name.get(class.leader()).copied();
        let neighbour = latest[class as usize].replace(id).or_else(leader).or_else(|| nearest(link, script, class));
        let index = script.outputs_in_order().rfind(|&(_, it)| Some(it) == neighbour).map(|(index, _)| index);
        script.statements.insert(script.position_after(index), Statement::Output(id));
        if let Some(neighbour) = neighbour {
            let Description { region, load_region, ref segments, .. } = script.outputs[neighbour];
            let (segments, output) = (segments.clone(), &mut script.outputs[id]);
            (output.region, output.load_region, output.segments) = (region, load_region, segments);
        }
    }
    Ok(())
}

/// The last output section of the same class, or else of the closest class before it. Zeros follow everything.
fn nearest(link: &Link, script: &Script, class: Class) -> Option<OutputId> {
    // A note ahead of everything would push a vector table from its place.
    let limit = if class == Class::Note { Class::Constant } else { class };
    let is_used = |id: &OutputId| {
        link.sections_of(*id).next().is_some() || class == Class::Zeros && link.outputs[*id].has_contents()
    };
    let used = script.outputs_in_order().map(|(_, id)| id).filter(is_used);
    let candidates = used.map(|id| (Class::of(&link.outputs[id]), id)).filter(|&(other, _)| other <= limit);
    candidates.max_by_key(|&(other, _)| (other == class, (class != Class::Zeros).then_some(other))).map(|(_, id)| id)
}
