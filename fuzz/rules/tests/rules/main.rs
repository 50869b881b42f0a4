//! A copy of the optimizer with a switch on each rule, and the test that turns them off.

#![allow(clippy::all, unused, reason = "the copy is linted where it comes from")]

extern crate self as lathe_optimizer;

include!(concat!(env!("OUT_DIR"), "/lib.rs"));

#[path = "../../../../optimizer/tests/case/mod.rs"]
mod case;
#[warn(clippy::all, unused)]
mod survey;
#[warn(clippy::all, unused)]
mod switch;
