//! What a caller asks of the optimizer, and what it is told.

pub mod options;
pub mod profile;
pub mod remark;
