//! Calling one of the user's functions on a board, with no C compiler.
//!
//! A [`Call`] describes the arguments, and a [`Plan`] lists the cases to try. For each, the host lays out buffers and
//! fills a frame of registers. A few lines of assembly on the board call the function with that frame and save it
//! again, so all the reasoning stays on the host.

mod compare;
mod convention;
mod harness;
mod layout;
mod plan;
mod scalar;
mod syntax;
mod verify;

pub use compare::Tolerance;
pub(crate) use compare::difference;
pub(crate) use harness::Harness;
pub use harness::Subject;
pub use plan::{Plan, Sizes};
pub use syntax::Call;
pub use verify::{Mismatch, verify};
