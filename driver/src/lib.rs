//! Lathe as a library: assemble, optimize and link without I/O.

#![no_std]
#![forbid(unsafe_code)]
