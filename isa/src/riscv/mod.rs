//! RISC-V.

pub mod unit;
