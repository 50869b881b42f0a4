//! Instruction selection.
//!
//! A target's `rules` say which instructions compute which shapes. `views` gives the shapes that a value of the graph
//! can be seen as, and `cover` finds the cheapest way to it from the names at hand. `setup` does that for a region.
//! `lanes` has the rules for vectors.

pub mod cover;
pub mod lanes;
#[cfg(test)]
mod proofs;
pub mod rules;
pub mod setup;
mod views;

/// A target's rules, as they have been read for one file.
pub struct Tables {
    pub scalar: rules::Rules,
    pub lanes: lanes::LaneRules,
}

impl Tables {
    pub fn of(env: &crate::machine::env::Env) -> Self {
        Self { scalar: rules::Rules::of(env), lanes: lanes::LaneRules::default() }
    }
}
