//! `lathe run`, `flash`, `verify` and `bench`, on emulated boards.

mod bench;
#[path = "../common/mod.rs"]
mod common;
mod formats;
mod outputs;
mod run;
mod verify;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../firmware/dsp");

const BOARDS: [(&str, &str); 5] = [
    ("an547", "cortex-m55"),
    ("virt-rv64", "rv64gcv"),
    ("virt-rv32", "rv32gcv"),
    ("pseries", "power9"),
    ("ppce500", "ppc32"),
];
