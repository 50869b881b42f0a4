//! What to assemble for, and how far to optimize.

use alloc::{format, string::String, vec::Vec};

use lathe_isa::Target;
use lathe_optimizer::{FunctionProfile, Pass, PlanFormat};

use crate::{Diagnostic, ObjectOptions, Severity};

/// How far code is rewritten.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Not at all: the bytes are those that GNU as gives.
    #[default]
    O0,
    /// Hardware loops, tail predication, predicate clean-up and `vsetvli` placement.
    O1,
    /// Loops are also vectorized. This needs the Cargo feature `vectorize`, which is on by default.
    O2,
}

/// What becomes of warnings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warnings {
    /// They are reported.
    #[default]
    Report,
    /// They are dropped.
    Ignore,
    /// They are errors.
    Fail,
}

/// The settings of [`assemble`](crate::assemble()) and [`optimize`](crate::optimize()).
///
/// ```
/// use lathe_driver::{Level, Options, Target};
///
/// let mut options = Options::for_machine(None, &["-mcpu=cortex-m55+nomve"]).unwrap();
/// options.level = Level::O1;
/// assert_eq!(options.target(), Target::CortexM55);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    target: Target,
    machine_flags: Vec<String>,
    /// How far code is rewritten.
    pub level: Level,
    /// Lets [`Level::O2`] reorder and fuse float operations.
    pub fast_math: bool,
    /// The caller's word that the code touches no device or shared memory, other than by accesses that the compiler
    /// has marked as volatile. Without it, only accesses that the compiler has marked as ordinary are changed.
    pub ordinary_memory: bool,
    /// Glob patterns; if there are any, only the functions that match one are rewritten.
    pub only: Vec<String>,
    /// Glob patterns of functions to leave alone.
    pub skip: Vec<String>,
    /// The names of passes not to run.
    pub disabled_passes: Vec<String>,
    /// Stop after this many rewrites.
    pub max_rewrites: Option<usize>,
    /// Whether a rewrite may make a function use more stack.
    pub frame_growth: bool,
    /// Say what became of each loop, in [`Translation::remarks`](crate::Translation).
    pub remarks: bool,
    /// Where an earlier run spent its time. Cold code then keeps its size, and hot loops are tuned for their counts.
    pub profile: Vec<FunctionProfile>,
    /// The source is a compiler's temporary file, so remarks and the optimizer's warnings name what `.file` does.
    pub source_is_temporary: bool,
    /// For `lathe bisect`.
    #[doc(hidden)]
    pub lists_rewrites: bool,
    /// For `lathe --print-plans`.
    #[doc(hidden)]
    pub print_plans: Option<PlanFormat>,
    /// For `lathe --print-after`.
    #[doc(hidden)]
    pub print_after: Vec<String>,
    /// For `lathe --ignore-costs`.
    #[doc(hidden)]
    pub ignores_costs: bool,
    /// What becomes of warnings.
    pub warnings: Warnings,
    /// Symbols that are defined before the first line.
    pub symbols: Vec<(String, i64)>,
    /// Debug information and the like.
    pub object: ObjectOptions,
}

impl Options {
    /// Plain assembly for everything that the target has.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            machine_flags: Vec::new(),
            level: Level::O0,
            fast_math: false,
            ordinary_memory: false,
            only: Vec::new(),
            skip: Vec::new(),
            disabled_passes: Vec::new(),
            max_rewrites: None,
            frame_growth: true,
            remarks: false,
            profile: Vec::new(),
            source_is_temporary: false,
            lists_rewrites: false,
            print_plans: None,
            print_after: Vec::new(),
            ignores_costs: false,
            warnings: Warnings::Report,
            symbols: Vec::new(),
            object: ObjectOptions::default(),
        }
    }

    /// Plain assembly for what GNU as's machine flags describe. Each flag is one word, such as `-march=rv64gc`.
    /// Without `target`, the flags must imply one.
    pub fn for_machine(target: Option<Target>, flags: &[impl AsRef<str>]) -> Result<Self, Diagnostic> {
        let error = |message| Diagnostic::new(Severity::Error, message);
        let machine_flags: Vec<String> = flags.iter().map(|flag| flag.as_ref().into()).collect();
        let target = target.or_else(|| implied_target(&machine_flags));
        let target =
            target.ok_or_else(|| error("no target; give --target, or a flag such as -mcpu or -march".into()))?;
        let options = Self { machine_flags, ..Self::new(target) };
        lathe_assembler::Program::new("", b"", &options.for_assembler()).map_err(error)?;
        Ok(options)
    }

    /// The processor.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Checks the settings that are given as text, as [`assemble`](crate::assemble()) does before it optimizes.
    ///
    /// ```
    /// let mut options = lathe_driver::Options::new(lathe_driver::Target::Power9);
    /// options.disabled_passes.push("vectorise".into());
    /// assert!(options.check().unwrap_err().message.starts_with("unknown pass `vectorise`"));
    /// ```
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.for_optimizer().map(drop)
    }

    pub(crate) fn for_optimizer(&self) -> Result<lathe_optimizer::Options, Diagnostic> {
        let unknown = |name: &String| {
            let names: Vec<&str> = Pass::ALL.iter().map(|&(_, name)| name).collect();
            Diagnostic::new(Severity::Error, format!("unknown pass `{name}`; the passes are {}", names.join(", ")))
        };
        let passes = |names: &[String]| -> Result<Vec<Pass>, Diagnostic> {
            names.iter().map(|name| Pass::named(name).ok_or_else(|| unknown(name))).collect()
        };
        if self.level >= Level::O2 && !cfg!(feature = "vectorize") {
            return Err(Diagnostic::new(Severity::Error, "-O2 needs the Cargo feature `vectorize` of lathe-driver"));
        }
        Ok(lathe_optimizer::Options {
            vectorize: self.level >= Level::O2,
            fast_math: self.fast_math,
            ordinary_memory: self.ordinary_memory,
            only: self.only.clone(),
            skip: self.skip.clone(),
            disabled: passes(&self.disabled_passes)?,
            print_after: passes(&self.print_after)?,
            ignores_costs: self.ignores_costs,
            max_rewrites: self.max_rewrites.and_then(|most| most.try_into().ok()),
            no_frame_growth: !self.frame_growth,
            remarks: self.remarks,
            lists_rewrites: self.lists_rewrites,
            profile: if cfg!(feature = "vectorize") { self.profile.clone() } else { Vec::new() },
            print_plans: self.print_plans,
            ..lathe_optimizer::Options::default()
        })
    }

    pub(crate) fn for_assembler(&self) -> lathe_assembler::Options {
        let level = if self.max_rewrites == Some(0) { Level::O0 } else { self.level };
        lathe_assembler::Options {
            target: self.target,
            machine_flags: self.machine_flags.clone(),
            symbols: self.symbols.clone(),
            producer: format!(concat!("Lathe ", env!("CARGO_PKG_VERSION"), " -O{}"), level as u8),
            object: self.object.clone(),
        }
    }
}

/// The starts of flags that imply a target, the most telling first.
const TELLING_FLAGS: &[(&str, Target)] = &[
    ("-march=rv64", Target::Rv64gcv),
    ("-march=rv32", Target::Rv32gcv),
    ("-march=rva", Target::Rv64gcv),
    ("-march=rvb", Target::Rv64gcv),
    ("-march=rvi20u64", Target::Rv64gcv),
    ("-march=rvi20u32", Target::Rv32gcv),
    ("-march=rvm", Target::Rv32gcv),
    ("-mabi=lp64", Target::Rv64gcv),
    ("-mabi=ilp32", Target::Rv32gcv),
    ("-a64", Target::Power9),
    ("-a32", Target::Ppc32),
    ("-mppc64", Target::Power9),
    ("-mpower", Target::Power9),
    ("-mppc", Target::Ppc32),
    ("-me500", Target::Ppc32),
    ("-mbooke", Target::Ppc32),
    ("-march=arm", Target::CortexM55),
    ("-march=thumb", Target::CortexM55),
    ("-mcpu=cortex", Target::CortexM55),
    ("-mthumb", Target::CortexM55),
    ("-mfpu=", Target::CortexM55),
    ("-mfloat-abi=", Target::CortexM55),
    ("-meabi=", Target::CortexM55),
];

fn implied_target(flags: &[String]) -> Option<Target> {
    TELLING_FLAGS.iter().find(|(start, _)| flags.iter().any(|flag| flag.starts_with(start))).map(|row| row.1)
}
