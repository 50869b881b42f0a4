//! What the caller asks of the optimizer.

use alloc::{string::String, vec::Vec};

use crate::FunctionProfile;

/// A rewrite that can be turned off by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Drops redundant mask moves and merges VPT blocks.
    Predicates,
    /// Inlines small leaf functions into loops.
    Inline,
    /// Vectorizes scalar loops.
    Vectorize,
    /// Folds a vector loop and the scalar loop for its remainder into one loop.
    FoldRemainder,
    /// Folds a vector loop and its predicated tail into one loop.
    FoldTail,
    /// Turns `vctp` loops into `dlstp` and `letp`.
    TailPredication,
    /// Turns counted loops into hardware loops.
    HardwareLoops,
    /// Lets a hardware loop's start test for a count of zero.
    WhileLoops,
    /// Folds pointer steps into write-back.
    WriteBack,
    /// Propagates and coalesces copies.
    Copies,
    /// Shortens the scalar code in and around vector code.
    Simplify,
    /// Moves invariant code out of loops.
    Hoist,
    /// Orders and aligns loop bodies.
    Schedule,
    /// Places `vsetvli`.
    Vsetvli,
    /// Takes a function through the IR, and allocates its registers anew.
    Recompile,
    /// Writes out the trips of short loops.
    Unroll,
    /// Joins accesses to neighbouring words.
    Pair,
    /// Does the work of `memcpy` and the like in place of their calls.
    Builtins,
    /// Tests a loop's invariant conditions before it, and gives the usual outcome a copy of the loop.
    Unswitch,
    /// Vectorizes straight code.
    Pack,
    /// Puts a copy with larger register groups before a loop that steps by `vl`.
    Regroup,
}

impl Pass {
    /// Every pass, with the name that `--disable` takes.
    pub const ALL: [(Self, &'static str); 21] = [
        (Self::Predicates, "predicates"),
        (Self::Inline, "inline"),
        (Self::Vectorize, "vectorize"),
        (Self::FoldRemainder, "fold-remainder"),
        (Self::FoldTail, "fold-tail"),
        (Self::TailPredication, "tail-predication"),
        (Self::HardwareLoops, "hardware-loops"),
        (Self::WhileLoops, "while-loops"),
        (Self::WriteBack, "write-back"),
        (Self::Copies, "copies"),
        (Self::Simplify, "simplify"),
        (Self::Hoist, "hoist"),
        (Self::Schedule, "schedule"),
        (Self::Vsetvli, "vsetvli"),
        (Self::Recompile, "recompile"),
        (Self::Unroll, "unroll"),
        (Self::Pair, "pair"),
        (Self::Builtins, "builtins"),
        (Self::Unswitch, "unswitch"),
        (Self::Pack, "pack"),
        (Self::Regroup, "regroup"),
    ];

    /// The pass with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| *known == name).map(|&(pass, _)| pass)
    }

    /// The name that `--disable` takes.
    pub const fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// How the vectorizer's plans are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlanFormat {
    /// For a person.
    Text,
    /// For Graphviz, one graph a loop.
    Dot,
}

/// The optimizer's settings.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Vectorize, as `-O2` does.
    pub vectorize: bool,
    /// Let float operations be reordered, fused and flushed.
    pub fast_math: bool,
    /// Take memory for ordinary where no fact says what it is.
    pub ordinary_memory: bool,
    /// Unless empty, only functions that match one of these globs are changed.
    pub only: Vec<String>,
    /// Functions that match one of these globs are left alone.
    pub skip: Vec<String>,
    /// Passes that do not run.
    pub disabled: Vec<Pass>,
    /// The most rewrites to make in the file.
    pub max_rewrites: Option<u32>,
    /// Rewrite nothing, because the file could not be laid out afterward.
    pub has_no_room: bool,
    /// Tell the linker of each function's calls, and leave it a way from each vector loop to the scalar one.
    pub for_linker: bool,
    /// Never use more stack than the input does.
    pub no_frame_growth: bool,
    /// Say what became of each loop.
    pub remarks: bool,
    /// List every rewrite.
    pub lists_rewrites: bool,
    /// Where an earlier run spent its time.
    pub profile: Vec<FunctionProfile>,
    /// Keep what is recompiled or packed even where the model says that it is no cheaper.
    pub ignores_costs: bool,
    /// Print the IR after these passes.
    pub print_after: Vec<Pass>,
    /// Print the vectorizer's plans and their costs.
    pub print_plans: Option<PlanFormat>,
}
