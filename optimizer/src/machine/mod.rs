//! Instructions as table rows with operands, virtual or physical.

pub mod sequence;
