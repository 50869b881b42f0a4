//! Lathe as a library: assemble, optimize and link without I/O.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod assemble;
mod diagnostic;
mod link;
mod optimize;
mod options;
mod remark;

pub use assemble::{Includes, NoIncludes, Translation, assemble};
pub use diagnostic::{Diagnostic, Severity};
pub use lathe_isa::{Target, UnknownTarget};
pub use lathe_optimizer::PlanFormat;
pub use link::{BuildId, LinkFiles, LinkInput, LinkOptions, Linked, Orphans, Strip, builtin_linker_script, link};
pub use optimize::optimize;
pub use options::{Level, Options, Warnings};
pub use remark::Remark;
