//! What must be known of the whole file before one function is changed.

pub mod callers;
pub mod carried;
pub mod facts;
pub mod hints;
pub mod locations;
pub mod log;
pub mod roles;
pub mod variables;
