//! Compares two builds of each function by running both in an interpreter, from states that it makes up.
//!
//! | Module | Job |
//! |---|---|
//! | [`interpreter`] | Executes one instruction by its row's meaning |
//! | `image`, `listing`, `code` | Link a build, and decode it with what the compiler said of each instruction |
//! | `blocks`, `constants`, `contract` | Find the blocks to reach, and what calls and returns may read |
//! | `state`, `memory`, `run` | Make up a state as it is read, and record what a function does in it |
//! | `difference` | Compares two records |
//! | `shadow`, `solve`, `search` | Follow inputs to branches, and change them until every block has run |
//! | `report` | Shrinks a failing state, and describes it |
//!
//! Nothing here comes from the optimizer. This crate is internal to Lathe and may change in any release. Programs use
//! `lathe-driver`.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod blocks;
mod code;
mod constants;
mod contract;
mod difference;
mod image;
pub mod interpreter;
mod listing;
mod memory;
mod platform;
mod report;
mod run;
mod search;
mod shadow;
mod solve;
mod state;

use alloc::{format, string::String, vec::Vec};

use lathe_assembler::Program;
use lathe_isa::semantics::Decoder;
pub use report::{Difference, Verdict};

use crate::{
    code::Code,
    contract::Contracts,
    listing::Listing,
    search::{Pair, Search},
};

/// What a comparison may assume, and how hard it tries.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The second program is Lathe's rewrite of the first, so only the functions that differ are compared.
    pub is_rewrite: bool,
    /// A scalar access of which nothing is known may be merged, split or moved.
    pub ordinary_memory: bool,
    /// Float operations may be reordered and fused.
    pub fast_math: bool,
    /// The number of states, as a percentage of the usual number.
    pub effort: u32,
}

/// Why two programs cannot be compared.
#[derive(Clone, Debug)]
pub struct Error {
    /// In words.
    pub cause: String,
    /// The changed program does not assemble, as when a rewrite has put a label out of reach.
    pub is_unassembled: bool,
}

impl<T: Into<String>> From<T> for Error {
    fn from(cause: T) -> Self {
        Self { cause: cause.into(), is_unassembled: false }
    }
}

/// Compares the functions of two parsed programs, which are of no further use.
pub fn compare<'s>(
    original: &mut Program<'s>,
    changed: &mut Program<'s>,
    options: Options,
) -> Result<Vec<Verdict>, Error> {
    let listings = [Listing::of(original), Listing::of(changed)];
    let mut pairs = Vec::new();
    for (number, function) in listings[0].functions.iter().enumerate() {
        match listings[1].function_named(&function.name) {
            Some(other) if options.is_rewrite && listings[1].functions[other].is_same_as(function) => {}
            Some(other) => pairs.push([number, other]),
            None if function.is_global => {
                return Err(format!("only the original has the function `{}`", function.name).into());
            }
            None => {}
        }
    }
    if pairs.is_empty() {
        return Ok(Vec::new());
    }
    let decoder = Decoder::new(original.target()).ok_or("this build of Lathe leaves out the target")?;
    let [old, new] = image::link([original, changed], &listings)?;
    let mut builds = [Code::new(&decoder, old, &listings[0]), Code::new(&decoder, new, &listings[1])];
    let [old, new] = &mut builds;
    new.follow_as(old);
    let contracts = Contracts::of(old, new);
    let verdict = |pair: [usize; 2]| {
        let mut search = Search::new(Pair::new(&mut builds, pair, &contracts, options));
        let failure = search.run();
        report::verdict(search, failure, [original, changed])
    };
    Ok(pairs.into_iter().map(verdict).collect())
}
