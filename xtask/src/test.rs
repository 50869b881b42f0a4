//! Everything that CI checks, the quickest first.

use anyhow::Result;
use lathe_boards::Board;

use crate::{
    bare_metal::Core,
    bench, dsp, regression, rust_firmware, setup,
    shell::{self, command},
};

pub fn run() -> Result<()> {
    shell::run(&mut command("cargo fmt --all --check"))?;
    shell::run(&mut command("cargo fmt --check --manifest-path firmware/rust/Cargo.toml --all"))?;
    setup::require_everything()?;
    regression::run(&Board::built_in().filter(|board| board.qemu.is_some()).collect::<Vec<_>>())?;
    shell::run(&mut command("cargo clippy --workspace --all-targets --locked -- -D warnings"))?;
    let core = Core::find()?;
    shell::run(&mut core.cargo("check --locked --package lathe-driver"))?;
    shell::run(&mut command("cargo test --workspace --locked"))?;
    bench::run(&[Board::find("an547")?], "dot")?;
    dsp::run(&dsp::Flags::only("_q7"))?;
    rust_firmware::run(&core)?;
    rust_firmware::lint(&core)
}
