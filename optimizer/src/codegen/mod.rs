//! From values to machine code: selection for scalars, and register allocation.

pub mod allocate;
pub mod colouring;
pub mod cost;
pub mod lower;
pub mod scalar;
pub mod schedule;
pub mod select;
