//! Static linking of ELF objects and archives under a GNU linker script.
//!
//! This crate is internal to Lathe and may change in any release. Programs use `lathe-driver`.

#![no_std]
#![forbid(unsafe_code)]
