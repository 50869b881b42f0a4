//! Instructions as table rows with operands, virtual or physical.

pub mod cost;
pub mod sequence;
