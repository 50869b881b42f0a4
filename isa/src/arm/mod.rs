//! Armv8.1-M Mainline with MVE.

mod codec;
mod dialect;
pub mod feature;
mod mnemonic;
mod operand;
mod reference;
mod register;
#[cfg(test)]
mod tests;
pub mod unit;

pub(crate) use dialect::Arm;
#[cfg(feature = "semantics")]
pub(crate) use tables::MEANINGS;

#[allow(unused_imports, clippy::identity_op, reason = "generated")]
mod tables {
    use super::{dialect::mark, feature, operand::Kind, register::class, unit};
    use crate::engine::generated::*;

    include!(concat!(env!("OUT_DIR"), "/arm.rs"));
}
