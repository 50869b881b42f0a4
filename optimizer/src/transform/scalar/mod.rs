//! Transforms of straight code.

pub mod combine;
pub mod demand;
mod memory;
