//! Instruction scheduling: before allocation so that less is spilled, and after it so that less waits.

pub mod latency;
pub mod pressure;
