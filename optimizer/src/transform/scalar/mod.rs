//! Transforms of straight code.

pub mod combine;
mod demand;
mod memory;
