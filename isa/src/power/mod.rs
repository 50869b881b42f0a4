//! The Power ISA.

pub mod unit;
