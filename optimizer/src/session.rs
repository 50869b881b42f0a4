//! Runs passes over one function, and keeps a record of each loop's fate.

use alloc::{boxed::Box, string::String, vec::Vec};

use core::cell::OnceCell;

use hashbrown::HashMap;
use lathe_assembler::{Place, SortByRank};

use crate::{
    FunctionProfile, Pass, Reason,
    analysis::{Analyses, Structure, loops::LoopId},
    codegen::select::Tables,
    env::Env,
    function::{BlockId, Function, Heat, Site, edit::Edits},
    peephole::{dead_code, prepare},
    transform::loops::unroll,
    unit::hints::Hints,
};

/// How often a pass is run again while it finds work.
const ROUNDS: usize = 4;

pub type Recompiler<'e> = Box<dyn Fn(&Function, &mut Log) -> Option<Function> + 'e>;
type Planner<'f> = &'f mut dyn FnMut(&mut Analyses, &mut Edits, &mut Log);

#[derive(Clone, Debug)]
pub struct Fate {
    pub site: Option<Site>,
    /// Where its instructions stand in the source, apart from those of inner loops.
    pub places: Vec<Place>,
    pub applied: Vec<Pass>,
    pub declined: Option<(Pass, Reason)>,
    pub stack_growth: u32,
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
    headers: HashMap<BlockId, usize>,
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

    /// Asks leave for a small rewrite in a block, and credits it to the loop around that block.
    pub fn permit_in(&mut self, analyses: &Analyses, pass: Pass, block: BlockId) -> bool {
        let permitted =
            !self.withheld.contains(&pass) && analyses.env.permit(pass, analyses.function.site_at(block.at(0)));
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

    /// Says of every loop that nothing was done to it after all.
    pub fn retract(&mut self, reason: &Reason) {
        for fate in &mut self.fates {
            if !core::mem::take(&mut fate.applied).is_empty() || fate.declined.is_none() {
                (fate.declined, fate.stack_growth) = (Some((Pass::HardwareLoops, reason.clone())), 0);
            }
        }
    }
}

pub struct Session<'e, 'p, 'a> {
    pub env: &'e Env<'p, 'a>,
    pub function: Function,
    /// Why it may not start to use the vector unit, unless the user asks for that.
    pub confinement: Option<Reason>,
    pub hints: &'e Hints,
    /// Makes another version of it through the IR, if it may have one.
    pub recompiler: Option<Recompiler<'e>>,
    pub tables: &'e OnceCell<Tables>,
    pub log: Log,
    pub changed: bool,
    /// A profile has found next to no time in it, so it must not grow.
    pub is_cold: bool,
    structure: Structure,
}

impl<'e, 'p, 'a> Session<'e, 'p, 'a> {
    pub fn new(
        env: &'e Env<'p, 'a>,
        function: Function,
        structure: Structure,
        hints: &'e Hints,
        tables: &'e OnceCell<Tables>,
    ) -> Self {
        let mut log = Log::default();
        let mut headers: Vec<BlockId> = structure
            .loops
            .ids()
            .map(|id| structure.loops[id].header)
            .filter(|&header| header >= BlockId::ENTRY)
            .collect();
        headers.sort_by_rank(|header| header.0);
        for header in headers {
            log.headers.insert(header, log.fates.len());
            log.fates.push(Fate {
                site: function.site_at(header.at(0)),
                places: Vec::new(),
                applied: Vec::new(),
                declined: None,
                stack_growth: 0,
            });
        }
        for block in function.ids().filter(|_| cfg!(feature = "vectorize") && env.options.for_linker) {
            let number = structure.loops.innermost(block).and_then(|id| log.headers.get(&structure.loops[id].header));
            let ops = function[block].ops.iter().chain(&function[block].jump);
            number.into_iter().for_each(|&number| log.fates[number].places.extend(ops.clone().map(|op| op.site.place)));
        }
        Self {
            env,
            function,
            confinement: None,
            hints,
            recompiler: None,
            tables,
            log,
            changed: false,
            is_cold: false,
            structure,
        }
    }

    /// Marks each loop's header with what a profile says of the loop.
    pub fn follow(&mut self, profile: &FunctionProfile) {
        self.is_cold = profile.is_cold() && self.hints.vectorize.is_empty();
        let has_loops = profile.loop_count == Some(self.log.fates.len());
        let of_function = Heat { is_cold: profile.is_cold(), ..Heat::default() };
        for (&header, &number) in &self.log.headers {
            self.function[header].heat = if has_loops { profile.heat(number) } else { of_function };
        }
    }

    /// Fixes delay loops in place, and gives the other loops preheaders.
    pub fn prepare(&mut self) {
        let mut analyses = Analyses::new(self.env, &self.function, &self.structure);
        let delays: Vec<LoopId> =
            self.structure.loops.ids().filter(|&id| prepare::only_marks_time(&mut analyses, id)).collect();
        for &block in delays.iter().flat_map(|&id| self.structure.loops.blocks(id)) {
            let block = &mut self.function[block];
            block.ops.iter_mut().chain(&mut block.jump).for_each(|op| (op.fixed, op.marks_time) = (true, true));
        }
        self.edit(&mut |analyses, edits, _| prepare::add_preheaders(analyses, edits));
    }

    /// Runs a pass and clears up after it. Returns whether it changed anything.
    pub fn run(&mut self, mut pass: impl FnMut(&mut Analyses, &mut Edits, &mut Log)) -> bool {
        self.run_and_clear(&mut pass)
    }

    fn run_and_clear(&mut self, pass: Planner) -> bool {
        let changed = self.edit(pass);
        self.clear_up(changed)
    }

    fn clear_up(&mut self, changed: bool) -> bool {
        if changed {
            self.changed = true;
            _ = (0..ROUNDS).all(|_| self.edit(&mut |analyses, edits, _| dead_code::plan(analyses, edits)));
            self.edit(&mut |analyses, edits, _| prepare::add_preheaders(analyses, edits));
        }
        changed
    }

    /// Runs a pass to which the spill slots of loops are units.
    pub fn run_over_slots(&mut self, mut pass: impl FnMut(&mut Analyses, &mut Edits, &mut Log)) -> bool {
        let found = Analyses::new(self.env, &self.function, &self.structure).find_slots();
        let Some((slots, accesses)) = found else { return self.run_and_clear(&mut pass) };
        self.function.promote_slots(self.env, slots, &accesses);
        self.structure = Structure::of(&self.function);
        let changed = self.edit(&mut pass);
        self.function.demote_slots(self.env);
        self.structure = Structure::of(&self.function);
        self.clear_up(changed)
    }

    /// Unrolls short loops, if the function is going to be recompiled.
    pub fn unroll(&mut self) {
        if cfg!(feature = "vectorize")
            && self.recompiler.is_some()
            && self.env.enabled(Pass::Recompile)
            && !self.is_cold
        {
            self.run(unroll::plan);
        }
    }

    /// Takes the function through the IR, and credits all its loops with that if the result is kept.
    pub fn recompile(&mut self) {
        let (env, pass) = (self.env, Pass::Recompile);
        let is_wanted =
            cfg!(feature = "vectorize") && env.enabled(pass) && !self.log.withheld.contains(&pass) && !self.is_cold;
        if let Some(recompiler) = self.recompiler.take().filter(|_| is_wanted)
            && let Some(function) = recompiler(&self.function, &mut self.log)
            && env.permit(pass, function.site_at(BlockId::ENTRY.at(0)))
        {
            self.log.fates.iter_mut().for_each(|fate| fate.applied.push(pass));
            (self.structure, self.function) = (Structure::of(&function), function);
            self.function.mark_tail_predication(self.env);
            self.clear_up(true);
        }
    }

    pub fn repeat(&mut self, pass: impl Fn(&mut Analyses, &mut Edits, &mut Log)) {
        _ = (0..ROUNDS).all(|_| self.run(&pass));
    }

    fn edit(&mut self, pass: Planner) -> bool {
        let mut edits = Edits::new(&self.function);
        pass(&mut Analyses::new(self.env, &self.function, &self.structure), &mut edits, &mut self.log);
        let changed = !edits.is_empty();
        if changed {
            edits.apply(self.env, &mut self.function);
            self.structure = Structure::of(&self.function);
        }
        changed
    }
}
