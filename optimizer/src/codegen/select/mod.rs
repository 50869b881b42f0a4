//! Instruction selection.
//!
//! A target's `rules` say which instructions compute which shapes. `views` gives the shapes that a value of the graph
//! can be seen as, and `cover` finds the cheapest way to it from the names at hand.

pub mod cover;
#[cfg(test)]
mod proofs;
pub mod rules;
mod views;
