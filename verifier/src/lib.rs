//! Runs instructions by their meanings, and compares two builds of a function.
//!
//! This crate is internal to Lathe and may change in any release. Programs use `lathe-driver`.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod interpreter;
