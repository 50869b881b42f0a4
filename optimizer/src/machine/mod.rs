//! Instructions, the target that runs them, and what they cost.

pub mod backend;
pub mod cost;
pub mod env;
pub mod forms;
pub mod op;
