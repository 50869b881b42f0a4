//! Takes each function of a file through its target's passes, checks the result, and puts it back.

use alloc::{format, string::String, vec, vec::Vec};

use lathe_assembler::{Place, Program, SortByRank, Statement};
use lathe_facts::calls::{self, Context};

use crate::{
    Options, Pass, Reason, Remark, Report,
    analysis::{Structure, cfg::Cfg, values::Values},
    env::Env,
    file::{
        callers::Callers,
        facts::FileFacts,
        hints::Hints,
        locations,
        roles::{Roles, Switch},
        survey::Survey,
        variables,
    },
    function::{
        Block,
        lift::lift,
        reach::{lay_out, measure, starts_on_word},
    },
    session::{Log, Session},
    target::backend,
    verify::{COUNTER_UNSET, Listing},
};

/// What is left out, in turn, while a rewritten function cannot be laid out.
const RETREATS: [&[Pass]; 3] = [
    &[],
    &[Pass::WhileLoops, Pass::Schedule],
    &[Pass::WhileLoops, Pass::Schedule, Pass::Vectorize, Pass::FoldRemainder, Pass::Hoist, Pass::FoldTail],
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
    let spoiled = spoiled_loops(&env, &survey);
    env.loops_are_spoiled = !spoiled.is_empty();
    report.warnings.extend(spoiled);
    let (facts, has_work) = (FileFacts::of(&env, &survey), survey.regions.iter().any(|region| region.promising));
    let needs_roles = cfg!(feature = "vectorize") && (options.for_linker || options.vectorize && has_work);
    let roles = needs_roles.then(|| Roles::of(&env, &survey, &facts));
    let (mut replacements, mut switches) = (Vec::new(), vec![Vec::new(); survey.regions.len()]);
    if has_work {
        let callers = Callers::of(&env, &survey, &hints);
        let mut file = File {
            env: &env,
            survey: &survey,
            facts: &facts,
            roles: roles.as_ref(),
            callers,
            report,
            has_warned: false,
        };
        for (number, region) in survey.regions.iter().enumerate().filter(|(_, region)| region.promising) {
            let statements = file.optimize_function(number, &hints[number], &mut switches[number]);
            replacements.extend(statements.map(|statements| (region.statements.clone(), statements)));
        }
        report = file.report;
    }
    if cfg!(feature = "vectorize") && !replacements.is_empty() {
        let edits = variables::withdraw(program, &survey, &replacements);
        locations::withdraw(program, &mut replacements);
        replacements.extend(edits);
        replacements.sort_by_rank(|(range, _)| range.start as i64);
    }
    let summary =
        roles.filter(|_| options.for_linker).map(|it| it.summarize(program, &survey, &switches, &mut replacements));
    program.replace(replacements);
    summary.into_iter().flatten().for_each(|(beside, words)| program.append_for_linker(calls::SECTION, beside, &words));
    report
}

/// A warning for each instruction that leaves a state in which hardware loops fault.
fn spoiled_loops(env: &Env, survey: &Survey) -> Vec<(Place, String)> {
    let mut warnings = Vec::new();
    for number in (0..survey.regions.len()).filter(|&number| survey.regions[number].sets_mode) {
        let function = lift(env, survey, number, true);
        let cfg = Cfg::of(&function);
        let mut values = Values::new(env, &function, &cfg);
        for (at, op) in cfg.order.iter().flat_map(|&block| function.positions(block)) {
            warnings
                .extend(env.backend.spoils_loops(env, &mut values, at, op).map(|text| (op.site.place, text.into())));
        }
    }
    warnings
}

struct File<'e, 'p, 'a> {
    env: &'e Env<'p, 'a>,
    survey: &'e Survey,
    facts: &'e FileFacts,
    roles: Option<&'e Roles>,
    callers: Callers,
    report: Report,
    /// The user has been told that some memory is not known to be ordinary.
    has_warned: bool,
}

impl<'e, 'p, 'a> File<'e, 'p, 'a> {
    fn optimize_function(
        &mut self,
        number: usize,
        hints: &'e Hints,
        switches: &mut Vec<Switch>,
    ) -> Option<Vec<Statement>> {
        let (env, region) = (self.env, &self.survey.regions[number]);
        let word_aligned = starts_on_word(env.program.borrow().statements(), region.statements.start);
        let (mut log, mut result) = (Log::default(), None);
        let is_wanted = env.options.remarks || self.callers.has_work(number);
        for withheld in RETREATS.into_iter().filter(|_| is_wanted) {
            let mut session = self.begin(number, hints);
            session.log.withheld = withheld;
            match session.function.barrier.map(Reason::Barrier).or(hints.excluded.then_some(Reason::Excluded)) {
                Some(reason) => session.log.retract(&reason),
                None => {
                    session.prepare();
                    env.backend.optimize(&mut session);
                }
            }
            env.features.set(region.features);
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
        if let Some(place) = log.unknown_memory.filter(|_| !core::mem::replace(&mut self.has_warned, true)) {
            self.report.warnings.push((place, UNKNOWN_MEMORY.into()));
        }
        #[cfg(feature = "riscv")]
        if !hints.excluded {
            self.check_vector_state(number);
        }
        if !self.verify(number, result.as_ref().map(|(statements, _)| &statements[..]), switches, hints) {
            log.retract(&Reason::Unverified);
            result = None;
            switches.clear();
        }
        self.report.plans += &log.plans;
        if env.options.remarks {
            let before = || measure(env, &env.program.borrow().statements()[region.statements.clone()], true).0;
            self.remark(number, log, result.as_ref().map_or(0, |&(_, size)| size as i32 - before() as i32));
        }
        result.map(|(statements, _)| statements)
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
        let mut session = Session::new(self.env, function, structure, hints);
        session.confinement = match self.roles.and_then(|roles| roles.contexts[number]) {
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

    fn remark(&mut self, number: usize, log: Log, code_growth: i32) {
        for fate in log.fates {
            let Some(site) = fate.site else { continue };
            let (file, line, column) = self.env.position(site);
            // After vectorizing, later passes see only the fallback.
            let is_moot = |(_, reason): &(Pass, Reason)| {
                matches!(fate.applied[..], [Pass::Vectorize | Pass::FoldRemainder, ..])
                    || !fate.applied.is_empty()
                        && matches!(reason, Reason::AlreadyHardware | Reason::AlreadyTailPredicated)
            };
            let declined = fate.declined.filter(|declined| !is_moot(declined));
            let declined = declined.or(fate.applied.is_empty().then_some((Pass::HardwareLoops, Reason::NothingToDo)));
            let (function, applied, stack_growth) = (self.name(number), fate.applied, fate.stack_growth);
            self.report.remarks.push(Remark {
                function,
                file,
                line,
                column,
                applied,
                declined,
                code_growth,
                stack_growth,
            });
        }
    }
}
