//! Puts remarks in the object, each at the address of a loop that came from the one that it is about.

use alloc::{format, string::ToString, vec::Vec};

use hashbrown::{HashMap, HashSet};
use lathe_assembler::{Kind, Program, SectionId, Statement, SymbolId};
use lathe_facts::remarks::{self, Loop};
use lathe_isa::Flow;

use crate::{Remark, function::survey::Region, unit::log::Fate};

#[derive(Default)]
pub struct Carried(Vec<(SectionId, SymbolId, SymbolId, Loop)>);

impl Carried {
    /// Adds those of a function that has become `statements`, and whose source had `source_bytes`.
    pub fn add(
        &mut self,
        program: &Program,
        region: &Region,
        statements: &[Statement],
        source_bytes: u32,
        fates: &[Fate],
        remarks: &[Option<Remark>],
    ) {
        let mut owners = HashMap::new();
        for (number, fate) in fates.iter().enumerate() {
            owners.extend(fate.places.iter().map(|&place| (place, number)));
        }
        let mut behind = HashSet::new();
        for statement in statements {
            match statement.kind {
                Kind::Label(label) => _ = behind.insert(label),
                Kind::Instruction(branch) if matches!(program.effects(branch).flow, Flow::Jump | Flow::Branch) => {
                    if let Some((label, 0)) = branch.symbolic().and_then(|operand| program.as_symbol(operand))
                        && let Some(&number) = owners.get(&statement.place)
                        && let Some(remark) = &remarks[number]
                        && behind.remove(&label)
                    {
                        let is_vectorized = fates[number].is_vectorized();
                        let (number, loops) = (number as u32, fates.len() as u32);
                        let advice = remark.declined.as_ref().and_then(|(_, reason)| reason.advice());
                        let message = advice.map_or(remark.to_string(), |advice| format!("{remark}; {advice}"));
                        let told = Loop { number, loops, source_bytes, is_vectorized, message };
                        self.0.push((region.section, region.symbol, label, told));
                    }
                }
                _ => {}
            }
        }
    }

    pub fn append_to(self, program: &mut Program) {
        let mut anchors = HashMap::new();
        for (section, function, label, told) in self.0 {
            let anchor = *anchors.entry(section).or_insert(function);
            program.append_description(remarks::SECTION, (section, anchor), label, &told.bytes(program.target()));
        }
    }
}
