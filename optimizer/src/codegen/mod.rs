//! From values to machine code: selection, scheduling and register allocation.

pub mod allocate;
pub mod cost;
pub mod lower;
pub mod placement;
pub mod region;
pub mod schedule;
pub mod select;
