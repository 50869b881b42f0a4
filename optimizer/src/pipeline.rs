//! Takes each function of a file through its target's passes, checks the result, and puts it back.

use alloc::{boxed::Box, format, string::String, vec, vec::Vec};
use core::cell::{LazyCell, OnceCell};

use lathe_assembler::{Place, Program, SortByRank, Statement};
use lathe_facts::calls::{self, Context};

use crate::{
    FunctionProfile, Options, Pass, Reason, Remark, Report, Rewrite,
    analysis::{Structure, cfg::Cfg, values::Values},
    arch::{Passes, backend, start_up},
    codegen::select::Tables,
    function::{
        Block,
        lift::lift,
        reach::{lay_out, measure, starts_on_word},
        survey::Survey,
    },
    machine::{env::Env, op::Site},
    peephole::session::Session,
    report::profile,
    transform::{placement, recompile, vectorize::inline},
    unit::{
        callers::Callers,
        carried::Carried,
        facts::FileFacts,
        hints::Hints,
        locations,
        log::{Fate, Log},
        roles::{Roles, Switch},
        variables,
    },
    verify::{COUNTER_UNSET, Listing},
};

/// What is left out, in turn, while a rewritten function cannot be laid out.
const RETREATS: [&[Pass]; 5] = [
    &[],
    &[Pass::Pack],
    &[Pass::Pack, Pass::WhileLoops, Pass::Schedule],
    &[Pass::Pack, Pass::WhileLoops, Pass::Schedule, Pass::Recompile, Pass::Unroll, Pass::Builtins],
    &[
        Pass::Pack,
        Pass::Recompile,
        Pass::Unroll,
        Pass::Builtins,
        Pass::WhileLoops,
        Pass::Schedule,
        Pass::Inline,
        Pass::Vectorize,
        Pass::FoldRemainder,
        Pass::Hoist,
        Pass::FoldTail,
    ],
];

const UNKNOWN_MEMORY: &str = "loops in this file stay scalar, since nothing says that their memory is ordinary; compile \
    with GCC through `lathe shims`, or give --ordinary-memory if the file touches no device or shared memory";

/// Rewrites a program's loops.
pub fn optimize(program: &mut Program, options: &Options) -> Report {
    let mut report = Report::default();
    let Some(backend) = backend(program.target().architecture()) else { return report };
    let survey = Survey::of(program);
    let hints: Vec<Hints> =
        survey.regions.iter().map(|region| Hints::of(program, region, options, &mut report.errors)).collect();
    let mut env = Env::new(program, backend, options);
    env.unobserved = env.convention.sticky - survey.observed;
    let spoiled = spoiled_loops(&env, backend, &survey);
    env.loops_are_spoiled = !spoiled.is_empty();
    report.warnings.extend(spoiled);
    let facts = FileFacts::of(&env, &survey);
    env.favours_size = facts.favours_size;
    let is_promising = |number: usize| survey.regions[number].promising || may_recompile(&env, &facts, number);
    let has_work = (0..survey.regions.len()).any(is_promising);
    let needs_roles = cfg!(feature = "vectorize") && (options.for_linker || options.vectorize && has_work);
    let roles = needs_roles.then(|| Roles::of(&env, start_up(&env), &survey, &facts));
    let (mut replacements, mut switches) = (Vec::new(), vec![Vec::new(); survey.regions.len()]);
    let (mut carried, mut slots) = (Carried::default(), Vec::new());
    if has_work {
        let (callers, tables) = (Callers::of(&env, &survey, &hints), OnceCell::new());
        let mut file = File {
            env: &env,
            passes: backend,
            survey: &survey,
            facts: &facts,
            hints: &hints,
            roles: roles.as_ref(),
            callers: &callers,
            tables: &tables,
            report,
            carried,
            unknown_memory: None,
            outdated: Vec::new(),
            reused_slots: Vec::new(),
        };
        for (number, region) in survey.regions.iter().enumerate().filter(|&(number, _)| is_promising(number)) {
            let statements = file.optimize_function(number, &hints[number], &mut switches[number]);
            replacements.extend(statements.map(|statements| (region.statements.clone(), statements)));
        }
        if cfg!(feature = "vectorize") {
            file.warn();
        }
        (report, carried, slots) = (file.report, file.carried, file.reused_slots);
    }
    if cfg!(feature = "vectorize") && !replacements.is_empty() {
        let edits = variables::withdraw(program, &survey, &replacements, &slots);
        locations::withdraw(program, &mut replacements);
        replacements.extend(edits);
        replacements.sort_by_rank(|(range, _)| range.start as i64);
    }
    let summary =
        roles.filter(|_| options.for_linker).map(|it| it.summarize(program, &survey, &switches, &mut replacements));
    program.replace(replacements);
    summary.into_iter().flatten().for_each(|(beside, words)| program.append_for_linker(calls::SECTION, beside, &words));
    if cfg!(feature = "vectorize") {
        carried.append_to(program);
    }
    report
}

/// Whether a function is a compiler's, and enough is known of its memory.
fn may_recompile(env: &Env, facts: &FileFacts, number: usize) -> bool {
    let is_vouched_for = env.options.ordinary_memory && env.program.borrow().is_compiled();
    cfg!(feature = "vectorize") && env.options.vectorize && (facts.functions[number].is_described || is_vouched_for)
}

/// A warning for each instruction that leaves a state in which hardware loops fault.
fn spoiled_loops(env: &Env, passes: &dyn Passes, survey: &Survey) -> Vec<(Place, String)> {
    let mut warnings = Vec::new();
    for number in (0..survey.regions.len()).filter(|&number| survey.regions[number].sets_mode) {
        let function = lift(env, survey, number, true);
        let cfg = Cfg::of(&function);
        let mut values = Values::new(env, &function, &cfg);
        for (at, op) in cfg.order.iter().flat_map(|&block| function.positions(block)) {
            warnings.extend(passes.spoils_loops(env, &mut values, at, op).map(|text| (op.site.place, text.into())));
        }
    }
    warnings
}

struct File<'e, 'p, 'a> {
    env: &'e Env<'p, 'a>,
    passes: &'e dyn Passes,
    survey: &'e Survey,
    facts: &'e FileFacts,
    hints: &'e [Hints],
    roles: Option<&'e Roles>,
    callers: &'e Callers,
    tables: &'e OnceCell<Tables>,
    report: Report,
    carried: Carried,
    /// The first loop that would be vectorized if its memory were known to be ordinary.
    unknown_memory: Option<Place>,
    /// The functions that have changed since the profile was made.
    outdated: Vec<usize>,
    reused_slots: Vec<variables::ReusedSlots>,
}

impl<'e, 'p, 'a> File<'e, 'p, 'a> {
    fn optimize_function(
        &mut self,
        number: usize,
        hints: &'e Hints,
        switches: &mut Vec<Switch>,
    ) -> Option<Vec<Statement>> {
        let (env, region) = (self.env, &self.survey.regions[number]);
        let word_aligned = starts_on_word(&env.program.borrow(), region.statements.start);
        let (mut log, mut result) = (Log::default(), None);
        let carries = cfg!(feature = "vectorize") && env.options.for_linker;
        let is_wanted = env.options.remarks || env.options.vectorize || carries || self.callers.has_work(number);
        let source_bytes =
            LazyCell::new(|| measure(env, &env.program.borrow().statements()[region.statements.clone()], true).0);
        let mut is_cold = false;
        for withheld in RETREATS.into_iter().filter(|_| is_wanted) {
            let mut session = self.transform(number, withheld, Vec::new(), &|| *source_bytes);
            if cfg!(feature = "vectorize")
                && let vain @ [_, ..] = &session.log.inlined_in_vain()[..]
            {
                session = self.transform(number, withheld, vain.into(), &|| *source_bytes);
            }
            is_cold = session.is_cold;
            log = session.log;
            result = session.changed.then(|| lay_out(env, &mut session.function, word_aligned)).flatten();
            if result.is_some() || !session.changed {
                let function = &session.function;
                let switch = |block: &Block| Some([block.ops.last()?.switch?, function[block.taken?].label?]);
                *switches = function.blocks.iter().filter_map(switch).collect();
                break;
            }
            log.retract(&Reason::OutOfRange);
        }
        self.report.warnings.append(&mut log.warnings);
        self.unknown_memory = self.unknown_memory.or(log.unknown_memory);
        #[cfg(feature = "riscv")]
        if !hints.excluded {
            self.check_vector_state(number);
        }
        let refusal = if is_cold && result.as_ref().is_some_and(|&(_, size)| size > *source_bytes) {
            Some(Reason::Cold)
        } else {
            let statements = result.as_ref().map(|(statements, _)| &statements[..]);
            (!self.verify(number, statements, switches, hints)).then_some(Reason::Unverified)
        };
        if let Some(reason) = refusal {
            log.retract(&reason);
            result = None;
            switches.clear();
        }
        if cfg!(feature = "vectorize") && !(env.options.print_after.is_empty() || log.plans.is_empty()) {
            self.report.plans += &format!("{}:\n", self.name(number));
        }
        self.report.plans += &log.plans;
        if cfg!(feature = "vectorize") {
            self.list_rewrites(number);
            self.reused_slots.extend(result.as_ref().map(|_| (number, core::mem::take(&mut log.reused_slots))));
        }
        if (env.options.remarks || carries) && !log.fates.is_empty() {
            let growth = result.as_ref().map_or(0, |&(_, size)| size as i32 - *source_bytes as i32);
            let remarks: Vec<_> = log.fates.iter().map(|fate| self.remark(number, fate, growth)).collect();
            if carries {
                let program = env.program.borrow();
                let statements = result.as_ref().map_or(&program.statements()[region.statements.clone()], |it| &it.0);
                self.carried.add(&program, region, statements, *source_bytes, &log.fates, &remarks);
            }
            self.report.remarks.extend(remarks.into_iter().flatten().filter(|_| env.options.remarks));
        }
        result.map(|(statements, _)| statements)
    }

    /// Takes a function through the passes that are not `withheld`.
    fn transform(
        &mut self,
        number: usize,
        withheld: &'static [Pass],
        keep_calls: Vec<usize>,
        bytes: &dyn Fn() -> u32,
    ) -> Session<'e, 'p, 'a> {
        let (env, hints) = (self.env, &self.hints[number]);
        let mut session = self.begin(number, hints);
        (session.log.withheld, session.log.keep_calls) = (withheld, keep_calls);
        if cfg!(feature = "vectorize")
            && !(env.options.profile.is_empty() || session.log.fates.is_empty())
            && let Some(profile) = self.profile_of(number, bytes())
        {
            session.follow(profile);
        }
        match session.function.barrier.map(Reason::Barrier).or(hints.excluded.then_some(Reason::Excluded)) {
            Some(reason) => session.log.retract(&reason),
            None => {
                session.prepare();
                if cfg!(feature = "vectorize") && env.options.vectorize && session.confinement.is_none() {
                    session.run(|analyses, edits, log| inline::plan(analyses, edits, log, self.survey, self.hints));
                }
                self.passes.optimize(&mut session);
                placement::run(&mut session);
            }
        }
        env.features.set(self.survey.regions[number].features);
        session
    }

    fn profile_of(&mut self, number: usize, bytes: u32) -> Option<&'p FunctionProfile> {
        let program = self.env.program.borrow();
        let entries = profile::entries(&self.env.options.profile, &program, &self.name(number));
        let fitting = entries.iter().find(|entry| entry.fits(&program, bytes.into()));
        if fitting.is_none() && !entries.is_empty() && self.outdated.last() != Some(&number) {
            self.outdated.push(number);
        }
        fitting.copied()
    }

    /// Gives the warnings of which a file gets one.
    fn warn(&mut self) {
        self.report.warnings.extend(self.unknown_memory.map(|place| (place, UNKNOWN_MEMORY.into())));
        if let [first, others @ ..] = &self.outdated[..] {
            let (name, place) = (self.name(*first), self.start(*first));
            let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            self.report
                .warnings
                .push((place, format!("the profile is of older code, and is not used for `{name}`{others}")));
        }
    }

    fn start(&self, number: usize) -> Place {
        self.env.program.borrow().statements()[self.survey.regions[number].statements.start].place
    }

    fn list_rewrites(&mut self, number: usize) {
        for (pass, site) in self.env.rewrites.take() {
            let (file, line, _) = self.env.position(site.unwrap_or(Site::at(self.start(number))));
            self.report.rewrites.push(Rewrite { function: self.name(number), pass: pass.name(), file, line });
        }
    }

    fn begin(&self, number: usize, hints: &'e Hints) -> Session<'e, 'p, 'a> {
        let mut function = lift(self.env, self.survey, number, true);
        for block in &mut function.blocks {
            block.ops.iter_mut().chain(&mut block.jump).for_each(|op| op.fixed |= op.inline_assembly && !hints.named);
        }
        function.mark_tail_predication(self.env);
        let cfg = Cfg::of(&function);
        self.callers.bind(self.env, self.survey, self.facts, number, &mut function, &cfg);
        let structure = Structure::over(&function, cfg);
        let mut session = Session::new(self.env, function, structure, hints, self.tables);
        if may_recompile(self.env, self.facts, number) {
            let (env, survey, callers, tables) = (self.env, self.survey, self.callers, self.tables);
            session.is_compilers = true;
            session.recompiler = Some(Box::new(move |function, log| {
                let rules = &tables.get_or_init(|| Tables::of(env)).scalar;
                recompile(env, rules, function, &|call| callers.kept_by(env, survey, call), log)
            }));
        }
        session.confinement = match self.roles.and_then(|roles| roles.contexts[number]) {
            _ if !cfg!(feature = "vectorize") => None,
            _ if self.facts.functions[number].lacks_vectors => Some(Reason::Unsupported),
            Some(Context::StartUp(entry)) => Some(Reason::StartUp(self.name(entry))),
            Some(Context::Handler(handler)) => Some(Reason::Handler(self.name(handler))),
            None => None,
        };
        session
    }

    /// Whether the rewritten statements, if there are any, have no fault that the source lacks.
    fn verify(&mut self, number: usize, rewritten: Option<&[Statement]>, switches: &[Switch], hints: &Hints) -> bool {
        let (env, region) = (self.env, &self.survey.regions[number]);
        let counter = env.backend.hardware_loops(env).map(|hardware| hardware.counter);
        // A general register may be loaded for a loop end in any way; a dedicated counter may not.
        let checks_source = region.has_loop_end
            && !hints.excluded
            && counter.is_some_and(|counter| !env.convention.general.contains(counter));
        if rewritten.is_none() && !checks_source {
            return true;
        }
        let program = env.program.borrow();
        let faults = |statements| Listing::of(&program, statements, region.section, switches).faults(&program, counter);
        let before = faults(&program.statements()[region.statements.clone()]);
        let unset = before.iter().filter(|(_, fault)| checks_source && *fault == COUNTER_UNSET);
        self.report.warnings.extend(unset.map(|&(place, fault)| (place, fault.into())));
        let new = rewritten.and_then(|statements| faults(statements).into_iter().find(|fault| !before.contains(fault)));
        if let Some((place, fault)) = new {
            self.report
                .warnings
                .push((place, format!("a rewrite failed verification, so the function is unchanged: {fault}")));
        }
        new.is_none()
    }

    /// Warns of vector instructions in the source that may find no valid configuration.
    #[cfg(feature = "riscv")]
    fn check_vector_state(&mut self, number: usize) {
        let (program, region) = (self.env.program.borrow(), &self.survey.regions[number]);
        if program.target().architecture() == lathe_isa::Architecture::RiscV {
            let listing = Listing::of(&program, &program.statements()[region.statements.clone()], region.section, &[]);
            let faults = listing.vector_faults(&program, program.symbol(region.symbol).is_global());
            self.report.warnings.extend(faults.into_iter().map(|(place, fault)| (place, fault.into())));
        }
    }

    fn name(&self, number: usize) -> String {
        String::from_utf8_lossy(self.env.program.borrow().symbol(self.survey.regions[number].symbol).name())
            .into_owned()
    }

    fn remark(&self, number: usize, fate: &Fate, code_growth: i32) -> Option<Remark> {
        let (file, line, column) = self.env.position(fate.site?);
        // After vectorizing, later passes see only the fallback.
        let is_moot = |(_, reason): &(Pass, Reason)| {
            fate.is_vectorized()
                || !fate.applied.is_empty() && matches!(reason, Reason::AlreadyHardware | Reason::AlreadyTailPredicated)
        };
        let declined = fate.declined.clone().filter(|declined| !is_moot(declined));
        let declined = declined.or(fate.applied.is_empty().then_some((Pass::HardwareLoops, Reason::NothingToDo)));
        let (function, applied, stack_growth) = (self.name(number), fate.applied.clone(), fate.stack_growth);
        Some(Remark {
            function,
            file,
            line,
            column,
            applied,
            declined,
            code_growth,
            stack_growth,
            reads_ahead: fate.reads_ahead,
        })
    }
}
