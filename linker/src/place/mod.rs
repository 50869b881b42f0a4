//! Which output section each input section goes to, and in what order.

mod hollow;
mod orphans;
mod rules;
mod sort;
mod spill;
mod summary;

use crate::{
    message::Result,
    model::{Link, Output, OutputId, SectionId},
    script::{Description, Expression, Script, Statement},
};
use alloc::vec::Vec;
pub use hollow::Hollows;
use orphans::place_orphans;
pub use rules::match_rules;
use sort::{reverse_old_constructors, sort_members};
pub use spill::Spiller;

/// Fills `members`, `outputs` and `order`, with new output sections for what the script does not name.
pub fn arrange<'a>(link: &mut Link<'a>, script: &mut Script<'a>) -> Result<Spiller> {
    link.members = script.rules.map(|_| Vec::new());
    let (in_input_order, mut orphans) = (in_input_order(link), Vec::new());
    for &id in &in_input_order {
        let section = &mut link.sections[id];
        match section.rule {
            _ if !section.is_live => {}
            Some(rule) if script.outputs[script.rules[rule].output].is_discard() => section.is_live = false,
            Some(rule) => {
                let spares = link.options.spills().then(|| link.spare_rules.get(&id)).flatten();
                spares.into_iter().flatten().chain([&rule]).for_each(|&rule| link.members[rule].push(id));
            }
            None => orphans.push(id),
        }
    }
    script.rules.iter().for_each(|(id, rule)| sort_members(link, id, rule, &in_input_order));
    link.outputs = script.outputs.map(|it| Output { name: it.name, alignment: 1, ..Output::default() });
    index_outputs(link, script);
    summary::survey(link, script);
    for (name, address) in &link.options.section_starts {
        let id = link.find_output(name.as_bytes()).unwrap_or_else(|| append_output(link, script, name.as_bytes()));
        script.outputs[id].address = Some(Expression::Number(*address));
        summary::create(link, script, id);
    }
    index_outputs(link, script);
    place_orphans(link, script, orphans)?;
    index_outputs(link, script);
    script.outputs.ids().for_each(|id| summary::finish(link, script, id));
    let spiller = Spiller::new(link);
    for id in script.outputs.ids() {
        for section in link.sections_of(id).collect::<Vec<_>>() {
            link.sections[section].output = Some(id);
            reverse_old_constructors(link, section, id);
        }
    }
    Ok(spiller)
}

/// An object's common symbols and the linker's own sections are made late, but count as part of their objects.
fn in_input_order(link: &Link) -> Vec<SectionId> {
    let mut by_object = link.objects.map(|_| Vec::new());
    link.sections.iter().for_each(|(id, section)| by_object[section.object].push(id));
    by_object.values().flatten().copied().collect()
}

fn index_outputs<'a>(link: &mut Link<'a>, script: &Script<'a>) {
    link.order = script.outputs_in_order().map(|(_, id)| id).filter(|&id| script.outputs[id].is_active()).collect();
    link.outputs_by_name = link.order.iter().rev().map(|&id| (link.outputs[id].name, id)).collect();
}

/// Adds an output section that has no statement yet.
fn new_output<'a>(link: &mut Link<'a>, script: &mut Script<'a>, description: Description<'a>) -> OutputId {
    let id = link.outputs.push(Output { name: description.name, alignment: 1, ..Output::default() });
    link.outputs_by_name.entry(description.name).or_insert(id);
    script.outputs.push(description)
}

fn append_output<'a>(link: &mut Link<'a>, script: &mut Script<'a>, name: &'a [u8]) -> OutputId {
    let id = new_output(link, script, Description { name, is_appended: true, ..Description::default() });
    script.statements.push(Statement::Output(id));
    id
}
