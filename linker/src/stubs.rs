//! Stubs (veneers) for branches that cannot go straight to their targets.
//!
//! Code is split into groups that a branch can always cross, and each group's stubs follow it. A branch that is sent
//! to a stub stays so, which makes the layout converge.

use crate::{
    elf::flag,
    model::{Link, Relocation, SectionId, SymbolId},
};
use alloc::vec::Vec;
use hashbrown::{HashMap, HashSet};
use lathe_isa::relocation::Calculation;
use object::elf;

/// What a stub must do, beyond jumping.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum StubKind {
    Jump,
    /// Holds no data, for execute-only memory.
    PureJump,
    /// Saves the TOC pointer for a callee that does not keep it.
    SaveToc,
}

#[derive(Default)]
pub struct Stubs {
    /// The last section of each section's group.
    group_ends: HashMap<SectionId, SectionId>,
    /// The section of stubs after each group's last.
    pools: HashMap<SectionId, SectionId>,
    made: HashMap<(SectionId, StubKind, SymbolId, i64), SymbolId>,
    symbols: HashSet<SymbolId>,
}

impl Stubs {
    /// Adds stubs for the present addresses, and says whether it did.
    pub fn update(&mut self, link: &mut Link) -> bool {
        let mut wanted = Vec::new();
        for (id, section) in link.sections.iter().filter(|(_, it)| it.output.is_some() && it.has(flag::CODE)) {
            for (index, relocation) in section.relocations.iter().enumerate() {
                if relocation.kind.calculation == Calculation::Branch
                    && link.symbols[relocation.symbol].is_defined()
                    && !link.is_discarded(relocation.symbol)
                    && let Some(kind) = link.backend.stub_for(link, section, relocation)
                    && !self.symbols.contains(&relocation.symbol)
                {
                    wanted.push((id, index, kind));
                }
            }
        }
        if !wanted.is_empty() && self.group_ends.is_empty() {
            self.form_groups(link);
        }
        for &(section, index, kind) in &wanted {
            let (pool, relocation) = (self.pool(link, section), link.sections[section].relocations[index]);
            let bias = link.backend.abi().branch_bias;
            let (symbol, addend) = (relocation.symbol, link.backend.branch_addend(&relocation).wrapping_sub(bias));
            let stub = self.made.entry((pool, kind, symbol, addend));
            let stub = *stub.or_insert_with(|| link.backend.add_stub(link, pool, kind, symbol, addend));
            self.symbols.insert(stub);
            link.sections[section].relocations[index] = Relocation { symbol: stub, addend: bias, ..relocation };
        }
        !wanted.is_empty()
    }

    fn form_groups(&mut self, link: &Link) {
        let span = link.backend.abi().stub_group_size;
        for &output in &link.order {
            let code: Vec<SectionId> =
                link.sections_of(output).filter(|&id| link.sections[id].has(flag::CODE)).collect();
            let mut rest = code.as_slice();
            while let [first, later @ ..] = rest {
                let start = link.sections[*first].address;
                let end = |id: SectionId| link.sections[id].address.wrapping_add(link.sections[id].size);
                let last = later.iter().take_while(|&&id| end(id).wrapping_sub(start) <= span).count();
                self.group_ends.extend(rest[..=last].iter().map(|&id| (id, rest[last])));
                rest = &rest[last + 1..];
            }
        }
    }

    fn pool(&mut self, link: &mut Link, section: SectionId) -> SectionId {
        let last = self.group_ends[&section];
        *self.pools.entry(last).or_insert_with(|| {
            let pool = link.add_section(b".text.stubs", elf::SHT_PROGBITS, flag::ALLOC | flag::CODE, 8);
            let (rule, output) = (link.sections[last].rule, link.sections[last].output);
            (link.sections[pool].rule, link.sections[pool].output) = (rule, output);
            if let (Some(rule), Some(output)) = (rule, output) {
                let members = &mut link.members[rule];
                members.insert(members.iter().take_while(|&&id| id != last).count() + 1, pool);
                link.outputs[output].alignment = link.outputs[output].alignment.max(8);
            }
            pool
        })
    }
}
