//! The analyses. None of them knows a target: they see units, effects and meanings.

pub mod cfg;
pub mod evaluator;
pub mod facts;
pub mod graph;
pub mod idioms;
pub mod interval;
pub mod liveness;
pub mod loops;
pub mod probe;
pub mod products;
#[cfg(test)]
pub mod proofs;
pub mod quasi_affine;
pub mod recurrence;
pub mod simplify;
pub mod slots;
pub mod trips;
pub mod values;

use self::{cfg::Cfg, liveness::Liveness, loops::Loops, values::Values};
use crate::{function::Function, machine::env::Env};

/// The analyses that hold until a function is next edited.
pub struct Structure {
    pub cfg: Cfg,
    pub loops: Loops,
    pub liveness: Liveness,
}

impl Structure {
    pub fn of(function: &Function) -> Self {
        Self::over(function, Cfg::of(function))
    }

    pub fn over(function: &Function, cfg: Cfg) -> Self {
        Self { loops: Loops::of(function, &cfg), liveness: Liveness::of(function, &cfg), cfg }
    }
}

/// A function with everything that a pass may ask about it.
pub struct Analyses<'s, 'p, 'a> {
    pub env: &'s Env<'p, 'a>,
    pub function: &'s Function,
    pub cfg: &'s Cfg,
    pub loops: &'s Loops,
    pub liveness: &'s Liveness,
    pub values: Values<'s, 'p, 'a>,
}

impl<'s, 'p, 'a> Analyses<'s, 'p, 'a> {
    pub fn new(env: &'s Env<'p, 'a>, function: &'s Function, structure: &'s Structure) -> Self {
        let Structure { cfg, loops, liveness } = structure;
        Self { env, function, cfg, loops, liveness, values: Values::new(env, function, cfg) }
    }
}
