//! The record of what became of each loop.

use alloc::{string::String, vec::Vec};

use hashbrown::HashMap;
use lathe_assembler::Place;

use crate::{
    Pass, Reason,
    analysis::{Analyses, loops::LoopId},
    function::BlockId,
    machine::op::Site,
};

#[derive(Clone, Debug)]
pub struct Fate {
    pub site: Option<Site>,
    /// Where its instructions stand in the source, apart from those of inner loops.
    pub places: Vec<Place>,
    pub applied: Vec<Pass>,
    pub declined: Option<(Pass, Reason)>,
    pub stack_growth: u32,
    pub reads_ahead: bool,
}

impl Fate {
    pub fn is_vectorized(&self) -> bool {
        self.applied.iter().any(|pass| matches!(pass, Pass::Vectorize | Pass::FoldRemainder))
    }
}

/// The fate of each loop of the input, by its header.
#[derive(Default)]
pub struct Log {
    pub fates: Vec<Fate>,
    pub headers: HashMap<BlockId, usize>,
    pub plans: String,
    /// The words of the frame that may now hold other values, by their offsets from the first stack pointer.
    pub reused_slots: Vec<i64>,
    /// Passes that are off for this function alone.
    pub withheld: &'static [Pass],
    /// The loops that inlining has been found not to help.
    pub keep_calls: Vec<usize>,
    /// The first loop that would be vectorized if its memory were known to be ordinary.
    pub unknown_memory: Option<Place>,
    /// Rewrites that a pass's own check refused.
    pub warnings: Vec<(Place, String)>,
}

impl Log {
    fn fate(&mut self, analyses: &Analyses, id: LoopId) -> Option<&mut Fate> {
        self.headers.get(&analyses.loops[id].header).map(|&index| &mut self.fates[index])
    }

    /// Asks leave for a rewrite at a block.
    pub fn permit(&self, analyses: &Analyses, pass: Pass, block: BlockId) -> bool {
        !self.withheld.contains(&pass) && analyses.env.permit(pass, analyses.function.site_at(block.at(0)))
    }

    /// The same for a small one, which is credited to the loop around that block.
    pub fn permit_in(&mut self, analyses: &Analyses, pass: Pass, block: BlockId) -> bool {
        let permitted = self.permit(analyses, pass, block);
        let fate = analyses.loops.innermost(block).filter(|_| permitted).and_then(|id| self.fate(analyses, id));
        fate.filter(|fate| !fate.applied.contains(&pass)).into_iter().for_each(|fate| fate.applied.push(pass));
        permitted
    }

    /// Records a pass's verdict on a loop, and gives the plan if it is to be carried out.
    pub fn decide<T>(&mut self, analyses: &Analyses, pass: Pass, id: LoopId, verdict: Result<T, Reason>) -> Option<T> {
        let header = analyses.loops[id].header;
        let lacks_room = analyses.env.options.has_no_room || self.withheld.contains(&pass);
        let refusal = if lacks_room { Reason::OutOfRange } else { Reason::Disabled };
        match verdict.and_then(|plan| if self.permit_in(analyses, pass, header) { Ok(plan) } else { Err(refusal) }) {
            Ok(plan) => Some(plan),
            Err(reason) => {
                self.fate(analyses, id)?.declined.get_or_insert((pass, reason));
                None
            }
        }
    }

    /// Whether this is the header of one of the input's loops, which no vector loop has taken the work from.
    pub fn is_scalar_original(&self, header: BlockId) -> bool {
        self.headers.get(&header).is_some_and(|&number| !self.fates[number].is_vectorized())
    }

    /// Forgets why a loop was refused.
    pub fn reconsider(&mut self, header: BlockId) {
        self.headers.get(&header).into_iter().for_each(|&number| self.fates[number].declined = None);
    }

    pub fn may_inline(&self, analyses: &Analyses, id: LoopId) -> bool {
        self.headers.get(&analyses.loops[id].header).is_some_and(|number| !self.keep_calls.contains(number))
    }

    /// The loops whose calls were inlined, and that were not then vectorized.
    pub fn inlined_in_vain(&self) -> Vec<usize> {
        let is_vain =
            |&number: &usize| self.fates[number].applied.contains(&Pass::Inline) && !self.fates[number].is_vectorized();
        (0..self.fates.len()).filter(is_vain).collect()
    }

    pub fn grow_stack(&mut self, analyses: &Analyses, id: LoopId, bytes: u32) {
        self.fate(analyses, id).into_iter().for_each(|fate| fate.stack_growth += bytes);
    }

    pub fn read_ahead(&mut self, analyses: &Analyses, id: LoopId) {
        self.fate(analyses, id).into_iter().for_each(|fate| fate.reads_ahead = true);
    }

    /// Says of every loop that nothing was done to it after all.
    pub fn retract(&mut self, reason: &Reason) {
        for fate in &mut self.fates {
            if !core::mem::take(&mut fate.applied).is_empty() || fate.declined.is_none() {
                fate.declined = Some((Pass::HardwareLoops, reason.clone()));
                (fate.stack_growth, fate.reads_ahead) = (0, false);
            }
        }
    }
}
