//! What a build through the shims may and may not do, with real compilers and under QEMU.

#[path = "../common/mod.rs"]
mod common;
mod contexts;
mod debugging;
mod features;
mod packages;
mod shims;

use common::Workspace;

const ARM: &str = "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard";
const RISCV: &str = "riscv64-linux-gnu-gcc -march=rv64gcv";
const POWER: &str = "powerpc64le-linux-gnu-gcc -mcpu=power9";
const NEWLIB: &str = "--specs=rdimon.specs an547.s -Wl,--section-start=.vectors=0,-Ttext-segment=0x60000000";
const AN547: &str = "qemu-system-arm -M mps3-an547 -nic none -display none -semihosting";

/// A workspace with the folder `tools`.
fn with_shims() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("an547.s", include_str!("../link/sources/an547.s"));
    workspace.run("lathe shims tools");
    workspace
}
