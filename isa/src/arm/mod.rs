//! Armv8.1-M Mainline with MVE.

mod codec;
mod dialect;
pub mod feature;
mod mnemonic;
mod operand;
mod reference;
mod register;
pub mod unit;

pub(crate) use dialect::Arm;

#[allow(unused_imports, reason = "the tables use some of the shared names")]
mod tables {
    use super::{dialect::mark, feature, operand::Kind, register::class, unit};
    use crate::engine::generated::*;

    include!(concat!(env!("OUT_DIR"), "/arm.rs"));
}
