//! Feeds generated and damaged input to Lathe's parsers, which may refuse it but not panic, hang or exhaust memory.

mod damage;
mod grammar;
mod guided;
mod subject;

use std::{
    collections::{BTreeSet, HashSet},
    fmt,
    fs::{self, File},
    io::{Seek, Write},
    panic,
    path::{Path, PathBuf},
    process,
    sync::{Arc, Mutex, atomic::AtomicU64, atomic::Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use clap::ValueEnum;
use cpu_time::ProcessTime;
pub use guided::Guided;
use lathe_driver::Target;
use subject::Subject;

use crate::dice::Dice;

/// CPU time for one input. The largest that the limits allow takes a few seconds.
const PATIENCE: Duration = Duration::from_secs(30);
/// An input that takes longer is not worth varying.
const BRISK: Duration = Duration::from_millis(20);

/// How often a refused text is tried again without its faulty lines, so that it reaches the later phases.
const REPAIRS: u32 = 3;
const MOST_SAMPLES: usize = 3000;

/// What reads the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Parser {
    /// Instructions and directives, through to the object
    Assembly,
    /// The assembler's expressions and symbols
    Expressions,
    /// Macros, repeats, conditions and includes
    Macros,
    /// Linker scripts
    Scripts,
    /// The call descriptions of `verify` and `bench`
    Calls,
    /// Objects and archives
    Objects,
    /// Machine flags, with RISC-V's ISA strings
    Flags,
    /// Board files
    Boards,
    /// Executables, as `run` and `flash` read them
    Executables,
}

impl Parser {
    fn is_binary(self) -> bool {
        matches!(self, Self::Objects | Self::Executables)
    }
}

impl fmt::Display for Parser {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The search for one parser's faults. It takes over the process: its panic hook, and its end if an input hangs.
pub struct ParserHunt {
    parser: Parser,
    subjects: Vec<Subject>,
    findings: PathBuf,
    /// Holds the input that is being tried, which so outlasts a hang or an abort.
    current: File,
    tried: Arc<AtomicU64>,
    accepted: u64,
    /// Messages without their names and numbers. A new one shows that an input has reached new code.
    messages: HashSet<(Target, String)>,
    /// The places that have panicked.
    panics: BTreeSet<String>,
}

/// Where the last panic was, and what it said.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

impl ParserHunt {
    /// Failing inputs will be saved under `findings`.
    pub fn new(parser: Parser, targets: &[Target], findings: &Path) -> Result<Self> {
        let subjects = targets.iter().map(|&target| Subject::new(parser, target)).collect::<Result<_>>()?;
        fs::create_dir_all(findings)?;
        let (current, tried) = (findings.join(format!("{parser}-current")), Arc::default());
        panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            *PANIC.lock().unwrap() = (place, panic.payload_as_str().unwrap_or_default().into());
        }));
        let hung = current.clone();
        watch(Arc::clone(&tried), move || {
            println!("{}: hangs", hung.display());
            process::exit(1);
        });
        let (messages, panics, current) = (HashSet::new(), BTreeSet::new(), File::create(current)?);
        Ok(Self { parser, subjects, findings: findings.into(), current, tried, accepted: 0, messages, panics })
    }

    /// Tries `size` inputs on each target for one seed after another, and says whether nothing was found.
    pub fn run(mut self, first_seed: u64, size: usize, duration: Duration) -> Result<bool> {
        let (start, cpu, targets) = (Instant::now(), ProcessTime::now(), self.subjects.len());
        for seed in (first_seed..).take_while(|&seed| seed == first_seed || start.elapsed() < duration) {
            let dice = Dice::new(seed);
            for index in (0..size).flat_map(|_| 0..targets) {
                let mut input = Some(self.subjects[index].next_input(&dice));
                for _ in 0..=REPAIRS {
                    input = input.map(|input| self.attempt(index, input, &dice)).transpose()?.flatten();
                }
            }
        }
        let [wall, cpu] = [start.elapsed(), cpu.elapsed()].map(|time| time.as_secs_f64() / 60.0);
        let (tried, kinds, panics) = (self.tried.load(Relaxed), self.messages.len(), self.panics.len());
        println!("{tried} inputs, {} accepted, {kinds} kinds of refusal, {panics} panics", self.accepted);
        println!("{wall:.1} minutes, {cpu:.1} of them on the CPU");
        Ok(panics == 0)
    }

    /// Gives the repaired input, if it is refused and can be repaired.
    fn attempt(&mut self, index: usize, input: Vec<u8>, dice: &Dice) -> Result<Option<Vec<u8>>> {
        self.current.rewind()?;
        self.current.write_all(&input)?;
        self.current.set_len(input.len() as u64)?;
        self.tried.fetch_add(1, Relaxed);
        let (subject, start) = (&self.subjects[index], ProcessTime::now());
        let feed = |input: &[u8]| {
            panic::catch_unwind(panic::AssertUnwindSafe(|| subject.feed(input)))
                .map_err(|_| PANIC.lock().unwrap().clone())
        };
        match feed(&input) {
            Ok(result) => {
                self.accepted += u64::from(result.is_ok());
                let (is_accepted, faults, known) =
                    (result.is_ok(), result.err().unwrap_or_default(), self.messages.len());
                self.messages.extend(faults.iter().map(|fault| (subject.target, gist(&fault.message))));
                let repaired = damage::without_lines(&input, &faults.iter().filter_map(|fault| fault.line).collect());
                let is_worth_keeping = self.messages.len() > known || is_accepted && dice.chance(20);
                if is_worth_keeping && start.elapsed() < BRISK {
                    let samples = &mut self.subjects[index].samples;
                    samples.push(input.clone());
                    if samples.len() > MOST_SAMPLES {
                        samples.swap_remove(dice.roll(MOST_SAMPLES as i64 / 10..=MOST_SAMPLES as i64) as usize);
                    }
                }
                return Ok((repaired != input && !self.parser.is_binary()).then_some(repaired));
            }
            Err((place, message)) if self.panics.insert(place.clone()) => {
                let fails = |input: &[u8]| feed(input).is_err_and(|panic| panic.0 == place);
                let input = if self.parser.is_binary() { input } else { damage::shrink(input, fails) };
                let name = format!("{}-{}-{}", self.parser, subject.target, self.tried.load(Relaxed));
                fs::write(self.findings.join(&name), input)?;
                println!("{}: panics at {place}: {message}", self.findings.join(name).display());
            }
            Err(_) => {}
        }
        Ok(None)
    }
}

/// The lower-case words of a message's first line, up to the first text that it quotes and after the last.
fn gist(message: &str) -> String {
    let mut parts = message.lines().next().unwrap_or_default().split('`');
    let words = [parts.next(), parts.next_back()].into_iter().flatten().flat_map(|part| part.split(' '));
    words.filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase())).take(8).collect()
}

/// Calls `give_up` if `tried` stands still for too long. The clock is the CPU's, so a busy machine is no failure.
fn watch(tried: Arc<AtomicU64>, give_up: impl FnOnce() + Send + 'static) {
    thread::spawn(move || {
        let mut last = (0, ProcessTime::now());
        while last.1.elapsed() < PATIENCE {
            thread::sleep(Duration::from_secs(1));
            if tried.load(Relaxed) != last.0 {
                last = (tried.load(Relaxed), ProcessTime::now());
            }
        }
        give_up();
    });
}
