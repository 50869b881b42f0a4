//! The order of the sections that one rule takes.

use super::rules::takes;
use crate::{
    list,
    message::text,
    model::{LINKER, Link, OutputId, RuleId, Section, SectionId},
    script::{Rule, SectionPattern, Sort},
};
use alloc::vec::Vec;
use core::cmp::Ordering;

type Sorts = [Option<Sort>; 2];

fn sorts_of(link: &Link, pattern: &SectionPattern) -> Sorts {
    let by_flag = link.options.sort_by_name.then_some(Sort::Name);
    let by_flag = by_flag.or(link.options.sort_by_alignment.then_some(Sort::Alignment));
    // Each of these is one function, in pieces.
    let by_flag = by_flag.filter(|_| !matches!(pattern.name.literal(), Some(b".init" | b".fini")));
    match pattern.sorts {
        [None, _] => [by_flag, None],
        [Some(Sort::Never), _] => [None, None],
        [Some(Sort::Priority), _] => [Some(Sort::Priority), None],
        [outer, inner] => [outer, inner.or(by_flag).filter(|&inner| Some(inner) != outer)],
    }
}

pub fn sort_members(link: &mut Link, id: RuleId, rule: &Rule, in_input_order: &[SectionId]) {
    let mut members = core::mem::take(&mut link.members[id]);
    let sorts = rule.sections.first().map_or([None; 2], |pattern| sorts_of(link, pattern));
    if members.len() > 1 && rule.sections.iter().any(|pattern| sorts_of(link, pattern) != sorts) {
        let mut is_due = link.sections.map(|_| false);
        members.drain(..).for_each(|member| is_due[member] = true);
        let order = mixed_order(link, rule, in_input_order).into_iter();
        members.extend(order.filter(|&section| core::mem::take(&mut is_due[section])));
    } else if rule.sort_files || sorts != [None; 2] {
        list::sort_by(&mut members, |&a, &b| compare(link, rule, sorts, a, b));
    }
    link.members[id] = members;
}

/// Patterns that sort in different ways define no order. GNU ld's is that of a search tree, which each match
/// descends by its own pattern's comparison, and to whose end an unsorted match is added.
fn mixed_order(link: &Link, rule: &Rule, in_input_order: &[SectionId]) -> Vec<SectionId> {
    // Each node is a section and its children. All others are to the right of the first node.
    let (mut nodes, mut last) = (Vec::from([(SectionId(0), [None::<usize>; 2])]), 0);
    for &section in in_input_order.iter().filter(|&&id| link.sections[id].object != LINKER || link.sections[id].is_live)
    {
        for pattern in rule.sections.iter().filter(|pattern| takes(link, rule, pattern, &link.sections[section])) {
            let sorts = sorts_of(link, pattern);
            let (mut parent, mut side) = (if rule.sort_files || sorts != [None; 2] { 0 } else { last }, 1);
            while let Some(child) = nodes[parent].1[side] {
                (parent, side) = (child, usize::from(compare(link, rule, sorts, section, nodes[child].0).is_ge()));
            }
            if (parent, side) == (last, 1) {
                last = nodes.len();
            }
            nodes[parent].1[side] = Some(nodes.len());
            nodes.push((section, [None; 2]));
        }
    }
    let (mut order, mut ancestors, mut next) = (Vec::new(), Vec::new(), nodes[0].1[1]);
    loop {
        ancestors.extend(core::iter::successors(next, |&node| nodes[node].1[0]));
        let Some(node) = ancestors.pop() else { return order };
        order.push(nodes[node].0);
        next = nodes[node].1[1];
    }
}

fn compare(link: &Link, rule: &Rule, sorts: Sorts, a: SectionId, b: SectionId) -> Ordering {
    let (a, b) = (&link.sections[a], &link.sections[b]);
    let file = |it: &Section| rule.sort_files.then(|| (link.objects[it.object].path, link.objects[it.object].member));
    let by = |sort: Sort| match sort {
        Sort::Name => a.name.cmp(b.name),
        Sort::Alignment => b.alignment.cmp(&a.alignment),
        Sort::Priority => (priority(a.name), a.name).cmp(&(priority(b.name), b.name)),
        Sort::Never => Ordering::Equal,
    };
    sorts.into_iter().flatten().fold(file(a).cmp(&file(b)), |order, sort| order.then_with(|| by(sort)))
}

fn is_old_constructor_list(name: &[u8]) -> bool {
    name.starts_with(b".ctors") || name.starts_with(b".dtors")
}

/// A name without a priority comes first, as it does among names with its own stem.
fn priority(name: &[u8]) -> Option<u32> {
    let number: u32 = text(name.rsplit(|&byte| byte == b'.').next()?).parse().ok()?;
    if is_old_constructor_list(name) { 65535u32.checked_sub(number) } else { Some(number) }
}

/// `.ctors` runs from its end and `.init_array` from its start.
pub fn reverse_old_constructors(link: &mut Link, section: SectionId, output: OutputId) {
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
