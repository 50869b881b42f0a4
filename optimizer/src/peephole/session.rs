//! Runs passes over one function.

use alloc::{boxed::Box, vec::Vec};

use core::cell::OnceCell;

use lathe_assembler::SortByRank;

use crate::{
    FunctionProfile, Pass, Reason,
    analysis::{Analyses, Structure, loops::LoopId},
    codegen::select::Tables,
    function::{BlockId, Function, edit::Edits},
    machine::env::Env,
    peephole::{dead_code, prepare},
    report::profile::Heat,
    unit::{
        hints::Hints,
        log::{Fate, Log},
    },
};

/// How often a pass is run again while it finds work.
const ROUNDS: usize = 4;

pub type Recompiler<'e> = Box<dyn Fn(&Function, &mut Log) -> Option<Function> + 'e>;
type Planner<'f> = &'f mut dyn FnMut(&mut Analyses, &mut Edits, &mut Log);

pub struct Session<'e, 'p, 'a> {
    pub env: &'e Env<'p, 'a>,
    pub function: Function,
    /// Why it may not start to use the vector unit, unless the user asks for that.
    pub confinement: Option<Reason>,
    pub hints: &'e Hints,
    /// Makes another version of it through the IR, if it may have one.
    pub recompiler: Option<Recompiler<'e>>,
    /// A compiler has made it, and enough is known of its memory.
    pub is_compilers: bool,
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
                reads_ahead: false,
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
            is_compilers: false,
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

    /// Whether a rewrite may bring the vector unit in anywhere in the function.
    pub fn may_start_vectors(&self) -> bool {
        let is_confined = |reason: &Reason| !self.hints.named || *reason == Reason::Unsupported;
        !(self.env.loops_are_spoiled || self.confinement.as_ref().is_some_and(is_confined))
    }

    pub fn will_recompile(&self) -> bool {
        let is_wanted = self.env.enabled(Pass::Recompile) && !self.log.withheld.contains(&Pass::Recompile);
        cfg!(feature = "vectorize") && self.recompiler.is_some() && is_wanted && !self.is_cold
    }

    /// Takes the function through the IR, and credits all its loops with that if the result is kept.
    pub fn recompile(&mut self) -> bool {
        let (env, pass) = (self.env, Pass::Recompile);
        if self.will_recompile()
            && let Some(recompiler) = self.recompiler.take()
            && let Some(function) = recompiler(&self.function, &mut self.log)
            && env.permit(pass, function.site_at(BlockId::ENTRY.at(0)))
        {
            self.log.fates.iter_mut().for_each(|fate| fate.applied.push(pass));
            (self.structure, self.function) = (Structure::of(&function), function);
            self.function.mark_tail_predication(self.env);
            return self.clear_up(true);
        }
        false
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
