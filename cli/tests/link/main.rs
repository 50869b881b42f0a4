//! `lathe ld`, against GNU ld and under QEMU. GNU tools make the objects.

mod damage;
mod errors;
mod programs;
mod rewritten;
mod scripts;
mod workspace;
