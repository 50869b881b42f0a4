//! Which output section each input section goes to, and in what order.

mod orphans;
mod rules;
mod sort;

use crate::{
    elf::flag,
    message::Result,
    model::{Link, Output, OutputId, SectionId},
    script::{Expression, Script, Statement},
};
use alloc::vec::Vec;
use object::elf;
use orphans::place_orphans;
pub use rules::match_rules;
use sort::{reverse_old_constructors, sort_members};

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
    script.rules.iter().for_each(|(id, rule)| sort_members(link, id, rule, script.outputs[rule.output].name));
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
    link.outputs_by_name = link.order.iter().rev().map(|&id| (link.outputs[id].name, id)).collect();
    for (name, address) in &link.options.section_starts {
        if let Some(id) = link.find_output(name.as_bytes()) {
            script.outputs[id].address = Some(Expression::Number(*address));
        }
    }
    Ok(())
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
