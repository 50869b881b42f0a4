//! `lathe ld`, against GNU ld and under QEMU. GNU tools make the objects.

mod cmake;
#[path = "../common/mod.rs"]
mod common;
mod errors;
mod gnu;
mod programs;
mod rewritten;
mod scripts;
