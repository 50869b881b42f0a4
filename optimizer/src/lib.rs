//! Loop and vector optimization of an assembly program.
//!
//! `unit` finds the functions and what their callers need. `function` lifts one to a graph, edits it and writes it
//! back. `analysis` answers questions about it, `peephole` and `arch` plan edits, `transform` and `codegen` make new
//! code, and `verify` checks the result.
//!
//! This crate is internal to Lathe and may change in any release. Programs use `lathe-driver`.

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(
    not(all(feature = "arm", feature = "riscv", feature = "power")),
    allow(dead_code, reason = "each target uses a part")
)]

extern crate alloc;

mod analysis;
mod arch;
mod codegen;
mod function;
mod ir;
mod machine;
mod peephole;
mod pipeline;
mod report;
mod transform;
mod unit;
mod verify;

pub use pipeline::optimize;
pub use report::options::{Options, Pass, PlanFormat};
pub use report::profile::{FunctionProfile, LoopProfile};
pub use report::remark::{Reason, Remark, Report, Rewrite};
