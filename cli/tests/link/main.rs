//! `lathe ld`, against GNU ld and under QEMU. GNU tools make the objects.

mod cmake;
#[path = "../common/mod.rs"]
mod common;
mod errors;
mod flags;
mod gnu;
mod layout;
mod lto;
mod partial;
mod programs;
mod rewritten;
mod scripts;
mod secure;
mod veneers;
