//! Assembly text to a program, and a program to text or an ELF object.
//!
//! This crate is internal to Lathe and may change in any release. Programs use `lathe-driver`.

#![no_std]
#![forbid(unsafe_code)]

mod program;

pub use program::{Detail, Frame, Kind, Place, SectionId, Statement, SymbolId, Unwind};
