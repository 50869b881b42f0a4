//! The Power ISA 3.0, and 32-bit PowerPC with Book E.

mod dialect;
pub mod feature;
mod operand;
mod reference;
mod register;
#[cfg(test)]
mod tests;
pub mod unit;

pub(crate) use dialect::Power;
#[cfg(feature = "semantics")]
pub(crate) use tables::MEANINGS;

#[allow(unused_imports, clippy::identity_op, reason = "generated")]
mod tables {
    use super::{feature, operand::Kind, register::class, unit};
    use crate::engine::generated::*;

    include!(concat!(env!("OUT_DIR"), "/power.rs"));
}
