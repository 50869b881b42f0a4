//! The passes that every target shares. Each reads the [`Analyses`](crate::analysis::Analyses) and collects edits.
//!
//! One run plans for all the loops of a function at once. Their plans cannot clash, because a plan changes only its
//! own loop, preheader and exit edges, and relies only on registers that no other loop may take for dead.

pub mod copies;
pub mod counter;
pub mod dead_code;
pub mod draft;
pub mod hardware_loop;
pub mod hoist;
pub mod materializer;
pub mod prepare;
pub mod recompute;
pub mod session;
pub mod uses;
