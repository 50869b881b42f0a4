//! Assembly text to a program, and a program to text or an ELF object.
//!
//! `parse` builds a [`Program`], which the optimizer may edit. `layout` gives its statements addresses, `object`
//! encodes them, and `print` writes them back as text. Each architecture adds a `Dialect`.
//!
//! This crate is internal to Lathe and may change in any release. Programs use `lathe-driver`.

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(
    not(all(feature = "arm", feature = "riscv", feature = "power")),
    allow(unused, reason = "each architecture uses only some of the shared services")
)]

extern crate alloc;

#[cfg(feature = "arm")]
mod arm;
mod attributes;
mod dialect;
mod layout;
mod limits;
mod message;
mod object;
mod options;
mod parse;
#[cfg(feature = "power")]
mod power;
mod print;
mod program;
#[cfg(feature = "riscv")]
mod riscv;
mod scan;
mod search;
mod sort;

pub use layout::Measure;
pub use message::{Message, Severity};
pub use options::{Files, ObjectOptions, Options};
pub use program::{Detail, Frame, Kind, Place, Program, Section, SectionId, Statement, SymbolId, SymbolRef, Unwind};
pub use sort::SortByRank;

/// The name of the symbols that [`Program::marked`] asks for.
#[cfg(feature = "addresses")]
pub const INSTRUCTION_MARK: &str = "an instruction";
