//! Everything that CI checks.

use std::{panic, thread};

use anyhow::Result;
use lathe_boards::Board;

use crate::{
    bare_metal::Core,
    bench, dsp, regression, rust_firmware, setup,
    shell::{self, command},
};

pub fn run() -> Result<()> {
    shell::run(&mut command("cargo fmt --all --check"))?;
    shell::run(&mut command("rustfmt --check --edition 2024 boards/plugin/count.rs"))?;
    shell::run(&mut command("cargo fmt --check --manifest-path firmware/rust/Cargo.toml --all"))?;
    let core = Core::find()?;
    together([
        &setup::require_everything,
        &|| {
            shell::run(&mut command("cargo clippy --workspace --all-targets --locked -- -D warnings"))?;
            shell::run(&mut command("cargo test --workspace --locked --no-run"))
        },
        &|| {
            rust_firmware::build(&core)?;
            rust_firmware::lint(&core)?;
            // Building `core` changes the environment, which would make the host's build scripts run again.
            shell::run(
                core.cargo("check --locked --package lathe-driver").env("CARGO_TARGET_DIR", shell::built("no-std")),
            )
        },
    ])?;
    together([&|| shell::run(&mut command("cargo test --workspace --locked")), &|| {
        regression::run(&Board::built_in().filter(|board| board.qemu.is_some()).collect::<Vec<_>>())?;
        bench::run(&[Board::find("an547")?], "dot")?;
        dsp::run(&dsp::Flags::only("_q7"))?;
        dsp::profile()
    }])?;
    rust_firmware::run(&core)
}

/// Runs jobs side by side, since none keeps every core busy.
fn together<const N: usize>(jobs: [&(dyn Fn() -> Result<()> + Sync); N]) -> Result<()> {
    thread::scope(|scope| {
        let running = jobs.map(|job| scope.spawn(job));
        running.into_iter().try_for_each(|job| job.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
    })
}
