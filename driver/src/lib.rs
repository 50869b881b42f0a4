//! Lathe as a library: assemble, optimize and link without I/O.
//!
//! | Function | From | To | Settings | Files come from |
//! |---|---|---|---|---|
//! | [`assemble`] | Assembly text | An ELF object | [`Options`] | [`Includes`] |
//! | [`optimize`] | Assembly text | Assembly text | [`Options`] | [`Includes`] |
//! | [`verify()`] | Assembly text | A comparison with its original | [`Options`] | [`Includes`] |
//! | [`link()`] | Objects, archives and scripts | An ELF executable | [`LinkOptions`] | [`LinkFiles`] |
//!
//! Each gives its [`Diagnostic`]s beside its output, and no output if one of them is an error. The features `arm`,
//! `riscv` and `power` choose the architectures that are built in. `vectorize` gives [`Level::O2`], `verify`
//! gives [`verify()`], and `all-directives` gives `.loc`, `.cfi_*`, `.reloc` and floats in data. All are on by default.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod diagnostic;
mod includes;
mod link;
mod options;
mod remark;
mod translate;
#[cfg(feature = "verify")]
mod verify;

pub use diagnostic::{Diagnostic, Severity};
pub use includes::{Includes, NoIncludes};
pub use lathe_assembler::ObjectOptions;
pub use lathe_isa::{Target, UnknownTarget};
pub use lathe_optimizer::{FunctionProfile, LoopProfile};
#[doc(hidden)]
pub use lathe_optimizer::{PlanFormat, Rewrite};
pub use link::{
    BuildId, LinkFiles, LinkInput, LinkOptions, Linked, LtoRequest, Orphans, SortCommon, Strip, builtin_linker_script,
    link,
};
pub use options::{Level, Options, Warnings};
pub use remark::Remark;
pub use translate::{Translation, assemble, optimize};
#[cfg(feature = "verify")]
pub use verify::{Comparison, Reference, Verification, verify};
