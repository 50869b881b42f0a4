//! Loop and vector optimization of an assembly program.
//!
//! This crate is internal to Lathe and may change in any release. Programs use `lathe-driver`.

#![no_std]
#![forbid(unsafe_code)]
