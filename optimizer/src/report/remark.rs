//! What became of each loop, and why.

use alloc::{string::String, vec::Vec};
use core::fmt;

use lathe_assembler::Place;

use crate::Pass;

/// What the optimizer has to say of a file.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// One for each loop, if [`Options::remarks`](crate::Options::remarks) is set.
    pub remarks: Vec<Remark>,
    /// Each rewrite in turn, if [`Options::lists_rewrites`](crate::Options::lists_rewrites) is set.
    pub rewrites: Vec<Rewrite>,
    /// The vectorizer's plans, if [`Options::print_plans`](crate::Options::print_plans) is set.
    pub plans: String,
    /// Faults in the input, and rewrites that the verifier refused.
    pub warnings: Vec<(Place, String)>,
    /// Hints that cannot be understood.
    pub errors: Vec<(Place, String)>,
}

/// One of the steps that a limit on rewrites counts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rewrite {
    /// The function that it changed.
    pub function: String,
    /// The pass that made it.
    pub pass: &'static str,
    /// The file that `.loc` names, or else the assembly file.
    pub file: String,
    /// The line in that file, or zero.
    pub line: u32,
}

/// What became of one loop.
#[derive(Clone, Debug)]
pub struct Remark {
    /// The function that holds the loop.
    pub function: String,
    /// The file that `.loc` names, or else the assembly file.
    pub file: String,
    /// The loop's line in that file.
    pub line: u32,
    /// Its column, or zero.
    pub column: u32,
    /// The passes that changed the loop, in order.
    pub applied: Vec<Pass>,
    /// The most valuable rewrite that was not made.
    pub declined: Option<(Pass, Reason)>,
    /// How many bytes the whole function grew by.
    pub code_growth: i32,
    /// How many more bytes of stack are in use inside the loop.
    pub stack_growth: u32,
    /// It is now a search whose loads may reach past the last element that it tests.
    pub reads_ahead: bool,
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for pass in &self.applied {
            write!(out, "{separator}{}", pass.achievement())?;
            separator = ", ";
        }
        match &self.declined {
            Some((_, reason)) if self.applied.is_empty() => return write!(out, "left alone: {reason}"),
            Some((pass, reason)) => write!(out, "; not {}: {reason}", pass.achievement())?,
            None => {}
        }
        write!(out, " (function {:+} bytes", self.code_growth)?;
        if self.stack_growth != 0 {
            write!(out, ", stack +{} bytes", self.stack_growth)?;
        }
        out.write_str(if self.reads_ahead { ", reads ahead)" } else { ")" })
    }
}

impl Pass {
    fn achievement(self) -> &'static str {
        match self {
            Self::Recompile => "recompiled",
            Self::Unroll => "unrolled",
            Self::Builtins => "library calls expanded",
            Self::Unswitch => "unswitched",
            Self::Regroup => "given larger register groups",
            Self::Pair => "accesses paired",
            Self::Pack => "packed",
            Self::Predicates => "predicates cleaned",
            Self::Inline => "calls inlined",
            Self::Vectorize => "vectorized",
            Self::FoldRemainder => "merged with the vector loop before it",
            Self::FoldTail => "merged with its tail",
            Self::TailPredication => "tail-predicated",
            Self::HardwareLoops => "made a hardware loop",
            Self::WhileLoops => "zero guard absorbed",
            Self::WriteBack => "pointer steps folded",
            Self::Copies => "copies removed",
            Self::Simplify => "scalar code shortened",
            Self::Hoist => "invariants hoisted",
            Self::Schedule => "scheduled",
            Self::Vsetvli => "`vsetvli` placed",
        }
    }
}

impl Reason {
    /// What the user could change, where the reason itself does not say.
    pub(crate) fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Self::Call => "let the compiler inline the callee, or move the call out of the loop",
            Self::Volatile(_) | Self::MemoryBarrier => "work on an ordinary copy of the data",
            Self::UnknownMemory => "build through `lathe shims`, or give --ordinary-memory",
            Self::Loaded(_) => "copy the limit to a local variable before the loop",
            Self::TooManyChecks | Self::UnboundedAddress => "declare the pointers `restrict` if they do not overlap",
            Self::OnePlace => "accumulate in a local variable, and store it after the loop",
            Self::MayWrap => "count with `int` or `size_t`, in steps of one",
            Self::Unprofitable => "--profile gives Lathe the real counts, and LATHE_VECTORIZE() overrides it",
            Self::StartUp(_) | Self::Handler(_) => {
                "LATHE_VECTORIZE() overrides that, if the vector unit is on and saved"
            }
            Self::FrameGrowth(_) => "leave out --no-frame-growth",
            _ => return None,
        })
    }
}

/// Why a rewrite was not made. Strings are register names or instruction text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum Reason {
    #[error("its function is excluded by a flag or `lathe: off`")]
    Excluded,
    #[error("the pass is disabled, or the limit on rewrites is reached")]
    Disabled,
    #[error("its function {0}")]
    Barrier(&'static str),
    #[error("it holds inline assembly")]
    InlineAssembly,
    #[error("its only effect is time")]
    OnlyTime,
    #[error("`{0}` must stay exactly as it is")]
    Exact(String),
    #[error("it makes a call")]
    Call,
    #[error("it has an indirect branch")]
    IndirectBranch,
    #[error("it can be entered other than at its head")]
    SeveralEntries,
    #[error("the enabled features lack the instructions")]
    Unsupported,
    #[error("it is already a hardware loop")]
    AlreadyHardware,
    #[error("it is already tail-predicated")]
    AlreadyTailPredicated,
    #[error("an inner loop has the loop counter")]
    InnerLoopCounts,
    #[error("an outer loop has the loop counter")]
    OuterLoopCounts,
    #[error("it holds other loops")]
    NotInnermost,
    #[error("no trip count: no exit is tested on every trip")]
    NoCountedExit,
    #[error("no trip count: the exit does not compare integers")]
    NoComparison,
    #[error("no trip count: {0} is loaded inside the loop")]
    Loaded(String),
    #[error("no trip count: {0} does not change by a constant step")]
    NoStep(String),
    #[error("no trip count: the counter may step past its limit or wrap")]
    MayWrap,
    #[error("the count may be zero, which a hardware loop takes for one")]
    MayBeZero,
    #[error("the count cannot be computed from the registers before the loop")]
    CountUnavailable,
    #[error("{0} is in use, and no register is free to take its place")]
    CounterBusy(String),
    #[error("saving {0} would grow the frame")]
    FrameGrowth(String),
    #[error("{0} would have to be saved, and its function {1}")]
    CannotSave(String, &'static str),
    #[error("its blocks cannot be ordered so that the counted exit branches backward")]
    Layout,
    #[error("a branch or literal would be out of range")]
    OutOfRange,
    #[error("it would not pay at the likely trip count")]
    Unprofitable,
    #[error("it only calls other functions, and has no loop")]
    OnlyCalls,
    #[error("the profile says that it is cold")]
    Cold,
    #[error("by the profile, it would save too little time for {0} more bytes")]
    NotWorthBytes(u32),
    #[error("the count of `{0}` does not fall by the number of lanes on each trip")]
    MaskStep(String),
    #[error("its tail masks differ in count or lane size")]
    MasksDiffer,
    #[error("the trip count is not proved to be the element count divided by the lanes")]
    CountsDiffer,
    #[error("`{0}` would act on fewer lanes")]
    LanesUsed(String),
    #[error("lanes past the tail reach {0}, which is read later")]
    LanesLive(String),
    #[error("it has too many paths")]
    TooManyPaths,
    #[error("the code after it does not repeat its body for the remaining elements")]
    TailDiffers,
    #[error("its tail leaves something else in {0}, which may be read later")]
    TailLeaves(String),
    #[error("it may run from `{0}` before the vector unit is on")]
    StartUp(String),
    #[error("it may run in the interrupt handler `{0}`")]
    Handler(String),
    #[error("`{0}` is a volatile or atomic access")]
    Volatile(String),
    #[error("it holds a memory barrier")]
    MemoryBarrier,
    #[error("nothing says that its memory is ordinary")]
    UnknownMemory,
    #[error("it stores to one address on every trip")]
    OnePlace,
    #[error("lanes that skip `{0}` could raise a float exception, which needs --fast-math")]
    GuardedFloat(String),
    #[error("not every result of `{0}` is used, and to lose their float exceptions needs --fast-math")]
    UnusedFloat(String),
    #[error("{0} is reserved")]
    Reserved(String),
    #[error("the file sets FPSCR.LTPSIZE to a value at which a hardware loop faults")]
    LoopsSpoiled,
    #[error("it can leave before its count runs out")]
    EarlyExit,
    #[error("it can leave early, and `{0}` cannot be copied for a first trip")]
    NotCopied(String),
    #[error("its inner loop does not make the same trips on every one of its own")]
    InnerVaries,
    #[error("its inner loop stores where other trips of its own may reach")]
    InnerStores,
    #[error("it reads what its inner loop leaves in {0}")]
    InnerLeaves(String),
    #[error("vectorizing its inner loop gains more")]
    InnerGainsMore,
    #[error("the loop around it is vectorized instead")]
    OuterGainsMore,
    #[error("it is too large")]
    TooLarge,
    #[error("it neither stores nor sums")]
    NoResult,
    #[error("each trip needs the last one's {0}")]
    Carried(String),
    #[error("it reads or overwrites what it stored {0} {trips} earlier", trips = if *.0 == 1 { "trip" } else { "trips" })]
    Dependence(u32),
    #[error("an address has no known bounds")]
    UnboundedAddress,
    #[error("it needs too many checks for overlap")]
    TooManyChecks,
    #[error("the checks before the vector loop would never pass")]
    NeverTaken,
    #[error("there is no vector form of `{0}`")]
    NoLaneForm(String),
    #[error("there is no vector form of {0}")]
    NoLaneOperation(&'static str),
    #[error("{0} does not fit lanes of {1} bits")]
    TooWide(&'static str, u8),
    /// The text is the vectorizer's own, so that a build without it has none.
    #[error("{0}")]
    Unvectorizable(&'static str),
    #[error("it divides by a number that has no exact reciprocal in lanes, or that varies")]
    Division,
    #[error("its float results would change, which needs --fast-math")]
    NeedsFastMath,
    #[error("there are not enough free registers")]
    Registers,
    #[error("its values do not fit the frame's spill slots")]
    Slots,
    #[error("an instruction has no encoding for its new registers")]
    NoEncoding,
    #[error("its values do not fit the vector registers")]
    VectorRegisters,
    #[error("{0} holds a value across it, and the vector loop needs that register")]
    InUse(String),
    #[error("a value that the vector loop needs cannot be computed from the registers before it")]
    NotComputable,
    #[error("no plan has the width and interleave count that the hint asks for")]
    HintUnmet,
    #[error("the verifier refused the result")]
    Unverified,
    #[error("nothing in it can be improved")]
    NothingToDo,
}
