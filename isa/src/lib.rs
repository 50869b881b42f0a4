//! Instruction tables, registers, calling conventions and relocations.
//!
//! This crate is internal to Lathe and may change in any release. Programs use `lathe-driver`.

#![no_std]
#![forbid(unsafe_code)]

mod target;

pub use target::{Architecture, Target, UnknownTarget};
