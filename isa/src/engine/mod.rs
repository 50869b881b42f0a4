//! One engine that parses, prints and explains the instructions of every architecture from its tables.
//!
//! The build script compiles `src/ARCH/tables/` to a [`Tables`]. What rows cannot say, such as the names of
//! registers and the suffixes of mnemonics, comes from the architecture's [`Dialect`].
//!
//! The matcher's small steps are forced inline for speed, except on bare metal, where code size matters more.

mod decoded;
mod dialect;
mod explain;
mod field;
mod fold;
#[allow(dead_code, reason = "an architecture may leave some codes unused")]
mod format;
mod interpret;
mod matcher;
mod print;
mod replay;
mod scanner;
mod set;
mod shape;
mod tables;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use decoded::FORCED;
pub(crate) use dialect::{Class, Dialect, Reference};
pub(crate) use explain::{Miss, unknown_mnemonic};
pub(crate) use field::{Codec, Field, Syntax};
pub use fold::{fold, sign_extend};
#[cfg(feature = "semantics")]
pub(crate) use format::SLOTS;
pub(crate) use format::{LONGEST_MNEMONIC, token};
pub(crate) use matcher::{Filter, select};
pub(crate) use replay::in_size;
pub(crate) use scanner::{Scanner, Term};
pub(crate) use set::Engine;
pub(crate) use tables::{Mnemonic, Tables};

/// The names that generated tables use.
#[allow(unused_imports, reason = "each architecture uses some")]
pub(crate) mod generated {
    pub(crate) use super::{
        field::{Codec, Field, Syntax, run},
        tables::{Tables, Traits},
    };
    pub(crate) use crate::{Condition, Features, Flow, Lanes, Operation, Origin, Precision, Role, Unit, Units, Zero};
}
