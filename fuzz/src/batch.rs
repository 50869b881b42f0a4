//! Takes a file of cases through every level, and narrows what goes wrong.

mod interpret;
mod plant;

use std::{fs, panic, path::Path, process, time::Duration};

use anyhow::{Context, Result};
use interpret::difference;
use lathe_driver::{Diagnostic, Level, NoIncludes, Options, Remark, Target, Translation, assemble, optimize};
pub use plant::Planted;

use crate::{
    Family, Lie, Tally,
    case::{Buffer, Case, Content},
    compiler::Compiler,
    dice::Dice,
    generate::surroundings::reservable,
    machine::{Conditions, Machine, Verdict, describe, object},
    mutate::mutate,
    watchdog::watched,
};

/// A level, and whether `--fast-math` is on.
const SETTINGS: [(Level, bool); 3] = [(Level::O1, false), (Level::O2, false), (Level::O2, true)];
/// Narrowing is slow, and the failures of one batch tend to share a cause.
const NARROWED_PER_SETTING: usize = 2;
/// How many instructions of a mutant are changed.
const CHANGES: &[u32] = &[1, 1, 1, 2, 2, 3];
/// How long Lathe may work on one file.
const PATIENCE: Duration = Duration::from_secs(60);
const PLAIN: Conditions = Conditions {
    vector_bits: 128,
    element_bits: 64,
    agnostic_ones: true,
    exact_floats: false,
    same_accesses: false,
    may_stray: false,
};

pub struct Batch<'m> {
    machine: &'m Machine,
    title: String,
    prelude: String,
    knowledge: Knowledge,
    /// Every access is volatile, or is in a loop with one that is.
    keeps_accesses: bool,
    pub lie: Option<Lie>,
    pub sample: Option<u8>,
    /// The level at which every case runs. Only loops have remarks, so other code may change without one.
    runs_all: Option<Level>,
    /// Every function that can be is recompiled, whether or not that pays.
    ignores_costs: bool,
    compiler: Option<Compiler>,
    /// The seed of the changes to the assembly.
    mutation: Option<u64>,
    cases: Vec<Case>,
    conditions: Conditions,
}

/// What Lathe is told of a file.
#[derive(Clone, Copy, PartialEq)]
enum Knowledge {
    Nothing,
    /// That its memory is ordinary.
    Memory,
    /// That, and by hints which registers hold results.
    MemoryAndResults,
    Facts,
}

/// Assembly, and its object without rewrites.
struct Subject {
    assembly: String,
    original: Vec<u8>,
}

fn is_expected(found: &Diagnostic) -> bool {
    found.message.contains("--ordinary-memory")
}

/// The rewritten object, or the panic or warning that came in its place.
fn rewrite(assembly: &str, options: &Options) -> Result<(Vec<u8>, Vec<Remark>), String> {
    let run = || assemble("before.s", assembly.as_bytes(), options, &mut NoIncludes);
    match panic::catch_unwind(run) {
        Ok(Translation { output: Some(object), diagnostics, remarks, .. }) if diagnostics.iter().all(is_expected) => {
            Ok((object, remarks))
        }
        Ok(translation) => Err(describe(&translation.diagnostics)),
        Err(_) => Err("the optimizer panics".into()),
    }
}

/// The cases on which [`rewrite`] fails, by halving.
fn rejected<'c>(assembly: &str, options: &Options, cases: &[&'c Case]) -> Vec<(&'c Case, String)> {
    let mut options = options.clone();
    options.only = cases.iter().map(|case| case.glob()).collect();
    match (rewrite(assembly, &options), cases) {
        (Ok(_), _) => Vec::new(),
        (Err(message), [case]) => vec![(case, message)],
        _ => cases.chunks(cases.len().div_ceil(2)).flat_map(|half| rejected(assembly, &options, half)).collect(),
    }
}

impl<'m> Batch<'m> {
    pub fn generate(machine: &'m Machine, family: Family, seed: u64, size: usize) -> Result<Self> {
        let dice = Dice::new(seed << 16 | (machine.target as u64) << 8 | family as u64);
        let (title, mutation) =
            (format!("{}-{family}-{seed}", machine.target), (family == Family::Mutants).then_some(seed));
        let family = family.source(machine.target, &dice);
        // Clang reserves only RISC-V's scratch registers.
        let needs_gcc = family == Family::Reserved && !matches!(machine.target, Target::Rv64gcv | Target::Rv32gcv);
        let mut compiler = family.is_c().then(|| Compiler::random(machine.target, &dice, needs_gcc));
        let (is_gcc, mut prelude) = (compiler.as_ref().is_some_and(Compiler::is_gcc), family.prelude(machine.target));
        let knowledge = match family {
            _ if is_gcc && mutation.is_none() && (dice.chance(80) || needs_gcc) => Knowledge::Facts,
            Family::Volatiles => Knowledge::Nothing,
            _ => dice.pick(&[Knowledge::Memory, Knowledge::MemoryAndResults, Knowledge::MemoryAndResults]),
        };
        // Only a compiler's output is recompiled.
        prelude += dice.maybe(if family.is_c() { 0 } else { 70 }, ".ident \"a compiler\"\n");
        let register = reservable(machine.target, &dice);
        if family == Family::Reserved && knowledge == Knowledge::Facts && dice.chance(50) {
            prelude += &format!("register long global __asm__(\"{register}\");\n");
        } else if family == Family::Reserved {
            compiler = compiler.map(|compiler| compiler.with(&format!("-ffixed-{register}")));
        }
        let (vector_bits, agnostic_ones) = (dice.pick(&[128, 128, 256, 512]), dice.chance(70));
        let cases = family.generate(machine.target, &dice, size, register)?;
        let is_embedded = matches!(machine.target, Target::Rv64gcv | Target::Rv32gcv) && seed % 5 == 4;
        let profile = compiler.as_ref().filter(|_| is_embedded).map(|_| dice.word("zve32x zve32f zve64x"));
        compiler = compiler.map(|it| profile.iter().fold(it, |it, profile| it.with_profile(machine.target, profile)));
        let element_bits = if profile.is_some_and(|it| it.contains("32")) { 32 } else { 64 };
        let conditions =
            Conditions { vector_bits, element_bits, agnostic_ones, may_stray: mutation.is_some(), ..PLAIN };
        // A trace does not show which accesses are ordinary, so only the interpreter judges recompiled ones.
        let ignores_costs = seed % 2 == 1;
        let keeps_accesses = family == Family::Volatiles && !ignores_costs;
        let runs_all = match family {
            Family::Intrinsics | Family::Predicates | Family::Glue | Family::Vsetvli => Some(Level::O1),
            Family::Packs => Some(Level::O2),
            _ => None,
        };
        Ok(Self {
            machine,
            title,
            prelude,
            knowledge,
            keeps_accesses,
            lie: None,
            sample: None,
            runs_all,
            ignores_costs,
            compiler,
            mutation,
            cases,
            conditions,
        })
    }

    /// A batch of the one function in a file of assembly.
    pub fn saved(machine: &'m Machine, name: &str, source: &str) -> Self {
        let content = if source.contains("floats") { Content::Floats } else { Content::Integers };
        let buffers = [Buffer { content, ..Buffer::of_integers(8, 16, 64) }; 3];
        let cases =
            vec![Case { least: -7, uses_floats: content == Content::Floats, ..Case::new(0, source.into(), buffers) }];
        Self {
            machine,
            title: name.into(),
            prelude: String::new(),
            knowledge: Knowledge::MemoryAndResults,
            keeps_accesses: false,
            lie: None,
            sample: None,
            runs_all: Some(Level::O1),
            ignores_costs: false,
            compiler: None,
            mutation: None,
            cases,
            conditions: PLAIN,
        }
    }

    /// Compares a saved function with `changed`, as if `-O1` had made that of it.
    pub fn compare_with(&self, changed: &str) -> Result<Verdict> {
        let objects = [&self.subject(&self.cases)?.original[..], &object(self.machine.target, changed)?];
        let conditions = Conditions { same_accesses: true, may_stray: true, ..PLAIN };
        Ok(self.machine.compare(objects, &[&self.cases[0]], conditions)?.remove(0))
    }

    fn conditions(&self, options: &Options) -> Conditions {
        let same_accesses = options.level == Level::O1 || self.keeps_accesses;
        Conditions { exact_floats: options.fast_math, same_accesses, ..self.conditions }
    }

    fn name(&self, case: &Case, options: &Options) -> String {
        format!("{}-{}-{:?}{}", self.title, case.number, options.level, if options.fast_math { "-fast" } else { "" })
    }

    fn source(&self, cases: &[Case]) -> String {
        cases.iter().fold(self.prelude.clone(), |text: String, case| text + &case.source)
    }

    fn subject(&self, cases: &[Case]) -> Result<Subject> {
        let source = self.source(cases);
        let assembly = match &self.compiler {
            Some(compiler) if self.knowledge == Knowledge::Facts => compiler.compile_with_facts(&source)?,
            // A mutant's spills would be none.
            Some(compiler) if self.mutation.is_some() => compiler.clone().with("-fno-verbose-asm").compile(&source)?,
            Some(compiler) => compiler.compile(&source)?,
            None => source,
        };
        let mut assembly =
            self.mutation.iter().fold(assembly, |text, &seed| mutate(&text, self.machine.target, seed, CHANGES));
        let results = match self.machine.target {
            Target::CortexM55 => "r0 r1 d0",
            Target::Rv64gcv | Target::Rv32gcv => "a0 a1 fa0",
            _ => "r3 r4 f1",
        };
        for case in cases.iter().filter(|_| self.knowledge == Knowledge::MemoryAndResults) {
            let label = format!("\n{}:", Case::name(case.number));
            assembly = assembly.replace(&label, &format!("\n# lathe: returns {results}{label}"));
        }
        Ok(Subject { original: self.machine.original(&assembly)?, assembly })
    }

    /// A mutant may depend on where it lies, on what the last call left, on RISC-V's agnostic lanes, or on the code at
    /// Arm's return address. It then differs from a copy of itself in which those differ, and shows nothing.
    fn judge(&self, subject: &Subject, rewritten: &[u8], cases: &[&Case], options: &Options) -> Result<Vec<Verdict>> {
        let compare = |other: &[u8]| self.machine.compare([&subject.original, other], cases, self.conditions(options));
        let mut verdicts = compare(rewritten)?;
        if self.mutation.is_some() && verdicts.iter().any(Verdict::differs) {
            let copy = subject.assembly.replace(", ta,", ", tu,").replace(", ma\n", ", mu\n");
            let pad = |line: &str| if line.starts_with("\tbl\t") { "\tnop\n" } else { "" };
            let copy: String = copy.split_inclusive('\n').flat_map(|line| [line, pad(line)]).collect();
            let controls = compare(&object(self.machine.target, &copy)?)?;
            verdicts
                .iter_mut()
                .zip(controls)
                .filter(|pair| pair.1.differs())
                .for_each(|pair| *pair.0 = Verdict::Untested);
        }
        Ok(verdicts)
    }

    /// Has Lathe work on a file. A thread cannot be stopped, so a hang saves the file and ends the process.
    fn watch<T>(&self, assembly: &str, options: &Options, findings: &Path, work: impl FnOnce() -> T) -> T {
        let folder = findings.join(format!("{}-hangs", self.title));
        let report = || {
            eprintln!("{}: Lathe has not finished in {PATIENCE:?}", folder.display());
            let save = |name, text: &str| fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), text));
            if let Err(error) = save("before.s", assembly).and_then(|()| save("fault.txt", &format!("{options:?}\n"))) {
                eprintln!("cannot save the file: {error}");
            }
            process::exit(1)
        };
        watched(PATIENCE, report, work)
    }

    /// Compares every rewritten case with its original, and saves each failure in a folder under `findings`.
    pub fn run(&self, findings: &Path, tally: &mut Tally) -> Result<()> {
        let mut subject = self.subject(&self.cases).with_context(|| self.title.clone())?;
        let mut all_remarks = Vec::new();
        for (level, fast_math) in SETTINGS {
            let mut options = Options::new(self.machine.target);
            (options.level, options.fast_math, options.remarks) = (level, fast_math, true);
            options.ignores_costs = self.ignores_costs;
            options
                .disabled_passes
                .extend(["recompile", "pack"].into_iter().filter(|_| self.keeps_accesses).map(String::from));
            options.ordinary_memory = matches!(self.knowledge, Knowledge::Memory | Knowledge::MemoryAndResults);
            self.lie.into_iter().for_each(|lie| lie(&mut subject.assembly, &mut options));
            // A mutant's floats need not stay small, so the order of its sums may show.
            let is_tried = |case: &&Case| !fast_math || case.uses_floats && self.mutation.is_none();
            let mut cases: Vec<&Case> = self.cases.iter().filter(is_tried).collect();
            if cases.is_empty() {
                continue;
            }
            options.only.extend(cases.iter().filter(|_| fast_math).map(|case| case.glob()));
            let mut failures = Vec::new();
            let examined = self.watch(&subject.assembly, &options.clone(), findings, || {
                self.examine(&subject.assembly, &options).or_else(|_| {
                    failures = rejected(&subject.assembly, &options, &cases);
                    options.skip = failures.iter().map(|(case, _)| case.glob()).collect();
                    self.examine(&subject.assembly, &options)
                })
            });
            let (verification, remarks) = examined.map_err(anyhow::Error::msg).with_context(|| self.title.clone())?;
            let is_news = |remark: &&Remark| !remark.applied.is_empty() && !all_remarks.contains(*remark);
            let news: Vec<&Remark> = remarks.iter().filter(is_news).collect();
            let runs_all = self.runs_all == Some(level);
            let differs = |case: &Case| verification.as_ref().is_some_and(|it| difference(it, case).is_some());
            cases.retain(|case| runs_all || differs(case) || news.iter().any(|remark| case.owns(&remark.function)));
            if let Some(verification) = &verification {
                self.sift(&subject.assembly, (verification, &options), &mut cases, findings, tally)?;
            }
            let mut chosen = options.clone();
            chosen.only = cases.iter().map(|case| case.glob()).collect();
            let object = (!cases.is_empty()).then(|| rewrite(&subject.assembly, &chosen).map_err(anyhow::Error::msg));
            let verdicts = object.map_or(Ok(Vec::new()), |object| self.judge(&subject, &object?.0, &cases, &options));
            for (case, verdict) in cases.into_iter().zip(verdicts.with_context(|| self.title.clone())?) {
                match verdict {
                    Verdict::Same => tally.agreed += 1,
                    Verdict::Untested => tally.untested += 1,
                    Verdict::Differs(message) => failures.push((case, message)),
                }
            }
            for (index, (case, message)) in failures.into_iter().enumerate() {
                let name = self.name(case, &options);
                let passes = (index < NARROWED_PER_SETTING && self.lie.is_none())
                    .then(|| self.narrow(case, &options, &remarks, &findings.join(&name), &message))
                    .transpose()?;
                tally.failures.push(format!("{name} [{}]: {message}", passes.unwrap_or_default()));
            }
            all_remarks.extend(remarks);
        }
        tally.count(&all_remarks);
        Ok(())
    }

    /// Saves a case alone, with as few passes and rewrites as still fail. Returns the names of those passes.
    fn narrow(&self, case: &Case, options: &Options, remarks: &[Remark], folder: &Path, fault: &str) -> Result<String> {
        let alone = std::slice::from_ref(case);
        let (subject, mut options) = (self.subject(alone)?, options.clone());
        options.skip.clear();
        let conditions = self.conditions(&options);
        let fails = |options: &Options| -> Result<bool> {
            let rewritten = self.watch(&subject.assembly, options, folder, || rewrite(&subject.assembly, options));
            let Ok((object, _)) = rewritten else { return Ok(true) };
            Ok(self.judge(&subject, &object, &[case], options)?[0].differs())
        };
        let own = remarks.iter().filter(|remark| case.owns(&remark.function));
        let mut passes: Vec<&str> = own.flat_map(|remark| remark.applied.clone()).collect();
        passes.sort_unstable();
        passes.dedup();
        if fails(&options)? {
            for pass in std::mem::take(&mut passes) {
                options.disabled_passes.push(pass.into());
                if !fails(&options)? {
                    options.disabled_passes.pop();
                    passes.push(pass);
                }
            }
            for limit in (1..=8).map(Some).chain([None]) {
                options.max_rewrites = limit;
                if fails(&options)? {
                    break;
                }
            }
        } else {
            passes = vec!["only in its batch"];
        }
        fs::create_dir_all(folder)?;
        fs::write(folder.join("before.s"), &subject.assembly)?;
        let after =
            panic::catch_unwind(|| optimize("before.s", subject.assembly.as_bytes(), &options, &mut NoIncludes));
        fs::write(folder.join("after.s"), after.ok().and_then(|after| after.output).unwrap_or_default())?;
        if let Some(compiler) = &self.compiler {
            fs::write(folder.join("case.c"), format!("// {compiler}\n{}", self.source(alone)))?;
        }
        let (disabled, limit) = (options.disabled_passes, options.max_rewrites);
        fs::write(
            folder.join("fault.txt"),
            format!(
                "{fault}\ndisabled {disabled:?}, limit {limit:?}, ignores costs {}, {conditions:?}\n",
                self.ignores_costs
            ),
        )?;
        Ok(passes.join(" "))
    }
}
