//! Lathe as a library: assemble, optimize and link without I/O.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod assemble;
mod diagnostic;
mod optimize;
mod options;
mod remark;

pub use assemble::{Includes, NoIncludes, Translation, assemble};
pub use diagnostic::{Diagnostic, Severity};
pub use lathe_isa::{Target, UnknownTarget};
pub use optimize::optimize;
pub use options::{Level, Options, Warnings};
pub use remark::Remark;
