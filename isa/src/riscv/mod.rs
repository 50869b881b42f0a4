//! RISC-V with the vector extension, in both word sizes.

mod constants;
mod csr;
mod demands;
mod dialect;
mod elements;
pub mod feature;
mod operand;
mod reference;
mod register;
mod sequence;
mod stack;
#[cfg(test)]
mod tests;
pub mod unit;

pub use csr::named as control_register;
pub use demands::{Demands, Length, demands};
pub(crate) use dialect::RiscV;
pub use elements::{Elements, elements, is_masked};
#[cfg(feature = "semantics")]
pub(crate) use tables::MEANINGS;

#[allow(unused_imports, clippy::identity_op, reason = "generated")]
mod tables {
    use super::{demands::mark, feature, operand::Kind, reference::relocation::*, register::class, unit};
    use crate::{Access, engine::generated::*};

    include!(concat!(env!("OUT_DIR"), "/riscv.rs"));
}
