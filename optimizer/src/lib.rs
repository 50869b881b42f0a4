//! Loop and vector optimization of an assembly program.
//!
//! `file` finds the functions and what their callers need. `function` lifts one to a graph, edits it and writes it
//! back. `analysis` answers questions about it, `passes` and `target` plan the edits, and `verify` checks the result.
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
mod codegen;
mod env;
mod file;
mod function;
mod ir;
mod machine;
mod options;
mod passes;
mod pipeline;
mod remark;
mod session;
mod target;
mod transform;
mod vectorize;
mod verify;

pub use file::profile::{FunctionProfile, LoopProfile};
pub use options::{Options, Pass, PlanFormat};
pub use pipeline::optimize;
pub use remark::{Reason, Remark, Report, Rewrite};
