//! What a compiler knew of its assembly, and what an object knows of its calls.
//!
//! [`gcc`] writes facts into assembly as comments, and [`Fact`] reads one back. [`calls`] finds the functions that
//! may run without the vector unit, for the optimizer and again for the linker. [`remarks`] are for a profiler.
//!
//! This crate is internal to Lathe and may change in any release. Programs use `lathe-driver`.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod calls;
mod fact;
pub mod gcc;
pub mod remarks;

pub use fact::{Fact, MARKER, Memory, Origin, register_units};
