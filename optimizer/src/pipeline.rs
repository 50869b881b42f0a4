//! Takes each function of a file through its target's passes, checks the result, and puts it back.

use alloc::{format, string::String, vec::Vec};

use lathe_assembler::{Program, Statement};

use crate::{
    Options, Pass, Reason, Remark, Report,
    analysis::{Structure, cfg::Cfg},
    env::Env,
    file::{callers::Callers, hints::Hints, locations, survey::Survey},
    function::{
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

/// Rewrites a program's loops.
pub fn optimize(program: &mut Program, options: &Options) -> Report {
    let mut report = Report::default();
    let Some(backend) = backend(program.target().architecture()) else { return report };
    let survey = Survey::of(program);
    let hints: Vec<Hints> =
        survey.regions.iter().map(|region| Hints::of(program, region, options, &mut report.errors)).collect();
    if !survey.regions.iter().any(|region| region.promising) {
        return report;
    }
    let mut env = Env::new(program, backend, options);
    env.unobserved = env.convention.sticky - survey.observed;
    let callers = Callers::of(&env, &survey, &hints.iter().map(|hints| hints.live).collect::<Vec<_>>());
    let mut file = File { env: &env, survey: &survey, callers, report };
    let mut replacements = Vec::new();
    for (number, region) in survey.regions.iter().enumerate().filter(|(_, region)| region.promising) {
        replacements.extend(
            file.optimize_function(number, &hints[number]).map(|statements| (region.statements.clone(), statements)),
        );
    }
    let report = file.report;
    if !replacements.is_empty() {
        locations::withdraw(program, &mut replacements);
        program.replace(replacements);
    }
    report
}

struct File<'e, 'p, 'a> {
    env: &'e Env<'p, 'a>,
    survey: &'e Survey,
    callers: Callers,
    report: Report,
}

impl<'e, 'p, 'a> File<'e, 'p, 'a> {
    fn optimize_function(&mut self, number: usize, hints: &'e Hints) -> Option<Vec<Statement>> {
        let (env, region) = (self.env, &self.survey.regions[number]);
        let word_aligned = starts_on_word(env.program.borrow().statements(), region.statements.start);
        let (mut log, mut result) = (Log::default(), None);
        env.features.set(region.features);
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
            log = session.log;
            result = session.changed.then(|| lay_out(env, &mut session.function, word_aligned)).flatten();
            if result.is_some() || !session.changed {
                break;
            }
            log.retract(&Reason::OutOfRange);
        }
        self.report.warnings.append(&mut log.warnings);
        #[cfg(feature = "riscv")]
        if !hints.excluded {
            self.check_vector_state(number);
        }
        if !self.verify(number, result.as_ref().map(|(statements, _)| &statements[..]), hints) {
            log.retract(&Reason::Unverified);
            result = None;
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
        self.callers.bind(self.env, self.survey, number, &mut function, &cfg);
        let structure = Structure::over(&function, cfg);
        Session::new(self.env, function, structure, self.name(number), hints)
    }

    /// Whether the rewritten statements, if there are any, have no fault that the source lacks.
    fn verify(&mut self, number: usize, rewritten: Option<&[Statement]>, hints: &Hints) -> bool {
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
        let faults = |statements| Listing::of(&program, statements, region.section).faults(&program, counter);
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
            let listing = Listing::of(&program, &program.statements()[region.statements.clone()], region.section);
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
