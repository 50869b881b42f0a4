//! `--enable-non-contiguous-regions`: a section that does not fit goes to the next rule that matches it.

use crate::{
    layout::Region,
    model::{Link, List, OutputId, RuleId, SectionId},
    script::Script,
};
use alloc::vec::Vec;

/// What each rule would hold if it got all that it matches.
pub struct Spiller(List<RuleId, Vec<SectionId>>);

impl Spiller {
    /// Leaves each section in its first rule only.
    pub(super) fn new(link: &mut Link) -> Self {
        if !link.options.spills() {
            return Self(List::default());
        }
        let spiller = Self(link.members.map(Vec::clone));
        spiller.distribute(link);
        spiller
    }

    fn distribute(&self, link: &mut Link) {
        for (rule, candidates) in self.0.iter() {
            link.members[rule] =
                candidates.iter().copied().filter(|&id| link.sections[id].rule == Some(rule)).collect();
        }
    }

    /// Relieves the first output section that overflows, from the input that crosses its region's end. Says whether
    /// any moved.
    pub fn update(&self, link: &mut Link, script: &Script, regions: &[Region]) -> bool {
        let excess = |&output: &OutputId| {
            let region = &regions[link.outputs[output].region?];
            let end = region.origin.saturating_add(region.length);
            let is_beyond = |id: &SectionId| link.sections[*id].address.saturating_add(link.sections[*id].size) > end;
            let can_move = |id: &SectionId| link.spare_rules.get(id).is_some_and(|rules| !rules.is_empty());
            let beyond = link.sections_of(output).filter(is_beyond).filter(can_move);
            Some(beyond.collect::<Vec<_>>()).filter(|sections| !sections.is_empty())
        };
        let Some(moving) = link.order.iter().find_map(excess) else { return false };
        for id in moving {
            let rule = link.spare_rules.get_mut(&id).map(|rules| rules.remove(0));
            (link.sections[id].rule, link.sections[id].output) = (rule, rule.map(|rule| script.rules[rule].output));
        }
        self.distribute(link);
        true
    }
}
