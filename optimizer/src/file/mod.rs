//! What must be known of the whole file before one function is changed.

pub mod callers;
pub mod hints;
pub mod locations;
pub mod survey;
