//! Chooses the memory map. Unless Lathe is whole, the link fails if it outgrows 512 KiB.

fn main() {
    println!("cargo::rustc-link-search=memory/{}", if cfg!(feature = "whole") { "sram" } else { "itcm" });
}
