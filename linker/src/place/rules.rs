//! Which rule of the script takes each input section.

use crate::{
    elf::flag,
    list,
    model::{Link, RuleId, Section},
    script::{Rule, Script, SectionPattern},
};
use alloc::vec::Vec;
use hashbrown::HashMap;

pub fn takes(link: &Link, rule: &Rule, pattern: &SectionPattern, section: &Section) -> bool {
    let object = &link.objects[section.object];
    pattern.name.matches(section.name)
        && section.has(rule.required_flags)
        && section.flags & rule.forbidden_flags == 0
        && rule.file.matches(object)
        && !pattern.excluded.iter().any(|excluded| excluded.excludes(object))
}

/// Gives each section to the first rule that matches it, and applies `KEEP` and `/DISCARD/`.
pub fn match_rules<'a>(link: &mut Link<'a>, script: &mut Script<'a>) {
    drop_unmet_conditions(link, script);
    // A name is tried only against the patterns that start as it does.
    let mut by_prefix: HashMap<&[u8], Vec<(RuleId, &SectionPattern)>> = HashMap::new();
    for (id, rule) in script.rules.iter() {
        for pattern in &rule.sections {
            by_prefix.entry(pattern.name.prefix()).or_default().push((id, pattern));
        }
    }
    let mut lengths: Vec<usize> = by_prefix.keys().map(|prefix| prefix.len()).collect();
    list::sort_by(&mut lengths, usize::cmp);
    lengths.dedup();
    for id in link.sections.ids() {
        let section = &link.sections[id];
        let prefixes = lengths.iter().map_while(|&length| section.name.get(..length));
        let candidates = prefixes.filter_map(|prefix| by_prefix.get(prefix)).flatten();
        let matching = candidates.filter(|(rule, pattern)| takes(link, &script.rules[*rule], pattern, section));
        let choice =
            matching.map(|&(rule, _)| (rule, script.rules[rule].keep)).reduce(|a, b| (a.0.min(b.0), a.1 || b.1));
        let Some((first, is_kept)) = choice else { continue };
        let section = &mut link.sections[id];
        section.rule = Some(first);
        section.is_root |= is_kept;
        section.is_live &= !script.outputs[script.rules[first].output].is_discard();
    }
}

/// Disables each `ONLY_IF_RO` or `ONLY_IF_RW` section whose inputs are of the other kind.
fn drop_unmet_conditions(link: &Link, script: &mut Script) {
    for id in script.outputs.ids() {
        let Some(wanted) = script.outputs[id].only_if_writable else { continue };
        let mut writable = link.sections.values().filter(|section| section.is_live && section.has(flag::WRITE));
        let rules: Vec<&Rule> = script.rules.values().filter(|rule| rule.output == id).collect();
        let is_taken = |section| rules.iter().any(|rule| rule.sections.iter().any(|it| takes(link, rule, it, section)));
        if writable.any(is_taken) != wanted {
            script.rules.values_mut().filter(|rule| rule.output == id).for_each(|rule| rule.sections.clear());
            script.outputs[id].is_unmet = true;
        }
    }
}
