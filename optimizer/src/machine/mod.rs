//! How instructions are written, and what they cost.

pub mod cost;
pub mod forms;
