//! Lathe as a library: assemble, optimize and link without I/O.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod diagnostic;

pub use diagnostic::{Diagnostic, Severity};
pub use lathe_isa::{Target, UnknownTarget};
