//! The order of the sections that one rule takes.

use crate::{
    message::text,
    model::{Link, OutputId, RuleId, Section, SectionId},
    script::{Rule, SectionPattern, Sort},
};
use alloc::vec::Vec;
use core::cmp::Ordering;

pub fn sort_members(link: &mut Link, id: RuleId, rule: &Rule, output: &[u8]) {
    let by_flag = link.options.sort_by_name.then_some(Sort::Name);
    let by_flag = by_flag.or(link.options.sort_by_alignment.then_some(Sort::Alignment));
    // Each of these is one function, in pieces.
    let by_flag = by_flag.filter(|_| !matches!(output, b".init" | b".fini"));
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
