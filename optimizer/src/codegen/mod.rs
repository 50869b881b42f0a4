//! From values to machine code: selection for scalars, and register allocation.

pub mod allocate;
pub mod scalar;
