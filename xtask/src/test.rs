//! Everything that CI checks, the quickest first.

use anyhow::Result;
use lathe_boards::Board;

use crate::{
    bare_metal::Core,
    regression, setup,
    shell::{self, command},
};

pub fn run() -> Result<()> {
    shell::run(&mut command("cargo fmt --all --check"))?;
    setup::require_everything()?;
    regression::run(&Board::built_in().filter(|board| board.qemu.is_some()).collect::<Vec<_>>())?;
    shell::run(&mut command("cargo clippy --workspace --all-targets --locked -- -D warnings"))?;
    shell::run(&mut Core::find()?.cargo("check --locked --package lathe-driver"))?;
    shell::run(&mut command("cargo test --workspace --locked"))
}
