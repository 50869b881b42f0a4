//! Building and running the Rust firmware in `firmware/rust`.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::{
    bare_metal::{Core, TARGET},
    setup,
    shell::{self, command},
};

/// Each package, and a line of its log. The firmware checks its own results; this checks the decoding.
const PACKAGES: &[(&str, &str)] =
    &[("kernels", "INFO the ramp's energy is 38554 ("), ("on-device", "INFO dot_q15_helium gave 38554; ")];

fn cargo(core: &Core, arguments: &str) -> Command {
    let mut cargo = core.cargo(&format!("{arguments} --release --locked"));
    cargo.current_dir(shell::root().join("firmware/rust")).env("CARGO_TARGET_DIR", shell::built("firmware/rust"));
    cargo
}

pub fn build(core: &Core) -> Result<()> {
    shell::run(&mut cargo(core, "build"))
}

/// Runs each package with `lathe run` as Cargo's runner, and one through the emulated probe.
pub fn run(core: &Core) -> Result<()> {
    setup::require(&["qemu-system-arm"])?;
    shell::lathe()?;
    build(core)?;
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([shell::built("debug")].into_iter().chain(std::env::split_paths(&inherited)))?;
    for (package, expected) in PACKAGES {
        let log = shell::output(cargo(core, &format!("run --quiet --bin {package}")).env("PATH", &path))?;
        print!("{log}");
        ensure!(log.contains(expected) && log.contains("main.rs:"), "{package} did not log `{expected}` with its line");
    }
    shell::run(&mut cargo(core, "build --features kernels/rtt"))?;
    let firmware = shell::built(&format!("firmware/rust/{TARGET}/release/kernels"));
    shell::run(command("cargo test --workspace --locked --test emulated -- --ignored").env("RTT_FIRMWARE", firmware))
}

pub fn lint(core: &Core) -> Result<()> {
    shell::run(cargo(core, "clippy --all-features").args(["--", "-D", "warnings"]))
}
