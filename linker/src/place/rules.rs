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
        let choice = matching
            .clone()
            .map(|&(rule, _)| (rule, script.rules[rule].keep))
            .reduce(|a, b| (a.0.min(b.0), a.1 || b.1));
        let Some((first, is_kept)) = choice else { continue };
        let output = &script.outputs[script.rules[first].output];
        // Gateways follow all that their output section's description holds, and the signature is never loaded.
        let is_exempt = Some(id) == link.gateways
            || Some(id) == link.signature && output.name != section.name && !output.is_discard()
            || link.options.is_partial() && section.next_in_group.is_some() && !output.is_discard();
        if is_exempt {
            continue;
        }
        if link.options.spills() && !output.is_discard() {
            let mut later: Vec<RuleId> = matching.map(|&(rule, _)| rule).collect();
            list::sort_by(&mut later, RuleId::cmp);
            later.dedup_by_key(|rule| script.rules[*rule].output);
            later.retain(|&rule| rule != first && !script.outputs[script.rules[rule].output].is_discard());
            link.spare_rules.extend((!later.is_empty()).then_some((id, later)));
        }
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
