//! Finding a place for the sections that the script does not name.

use super::summarize;
use crate::{
    Orphans,
    elf::flag,
    message::{Result, error},
    model::{LINKER, Link, Output, OutputId, SectionId},
    script::{Description, Rule, Script, Statement},
};
use alloc::vec::Vec;
use hashbrown::HashMap;
use object::elf;

/// More than this many need extended section numbering, which no loader of executables expects.
const MAX_OUTPUTS: u32 = 0xfef0;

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

pub fn place_orphans<'a>(link: &mut Link<'a>, script: &mut Script<'a>, orphans: Vec<SectionId>) -> Result<()> {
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
    insert_outputs(link, script, created, &by_name);
    Ok(())
}

/// Gives new output sections their statements. The first of each class finds a neighbour, and the rest follow it.
fn insert_outputs<'a>(
    link: &mut Link<'a>,
    script: &mut Script<'a>,
    created: Vec<OutputId>,
    by_name: &HashMap<&[u8], OutputId>,
) {
    let mut by_class: [Vec<OutputId>; Class::Unallocated as usize] = Default::default();
    for id in created {
        summarize(link, script, id);
        let class = Class::of(&link.outputs[id]);
        // A section with an address of its own must not draw others after it.
        let has_address = link.options.section_starts.iter().any(|(name, _)| name.as_bytes() == link.outputs[id].name);
        if class == Class::Unallocated || has_address {
            script.statements.push(Statement::Output(id));
            continue;
        }
        let first = by_class[class as usize].first().copied();
        by_class[class as usize].push(id);
        let neighbour = first.or_else(|| by_name.get(class.leader()).copied()).or_else(|| nearest(link, script, class));
        if first.is_none() {
            script.statements.insert(script.position_after(statement_of(script, neighbour)), Statement::Output(id));
        }
        if let Some(neighbour) = neighbour {
            let Description { region, load_region, ref segments, .. } = script.outputs[neighbour];
            let (segments, output) = (segments.clone(), &mut script.outputs[id]);
            (output.region, output.load_region, output.segments) = (region, load_region, segments);
        }
    }
    for outputs in by_class {
        if let Some(first) = statement_of(script, outputs.first().copied()) {
            script.statements.splice(first..=first, outputs.into_iter().map(Statement::Output));
        }
    }
}

fn statement_of(script: &Script, output: Option<OutputId>) -> Option<usize> {
    script.outputs_in_order().find(|&(_, id)| Some(id) == output).map(|(index, _)| index)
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
