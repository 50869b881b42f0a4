//! Running Cargo for the Cortex-M55.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use crate::shell::{self, command};

pub const TARGET: &str = "thumbv8m.main-none-eabihf";

/// Where `core` and `alloc` for the target come from.
pub enum Core {
    /// rustup has installed them.
    Prebuilt,
    /// Cargo builds them from the library's source in this directory.
    Source(PathBuf),
}

impl Core {
    /// Takes rustup's target if it is there or can be added, and otherwise conda-forge's source for this compiler.
    pub fn find() -> Result<Self> {
        let libraries = shell::output(&mut command(&format!("rustc --print target-libdir --target {TARGET}")))?;
        if Path::new(libraries.trim()).is_dir() {
            return Ok(Self::Prebuilt);
        }
        let description = shell::output(&mut command("rustc --version"))?;
        let version = description.split(' ').nth(1).unwrap_or_default();
        let prefix = shell::built(&format!("rust-src-{version}"));
        let source = prefix.join("lib/rustlib/src/rust/library");
        if source.is_dir() {
            return Ok(Self::Source(source));
        }
        if shell::is_on_path("micromamba") {
            let create = format!("micromamba create -q -y -c conda-forge --no-deps rust-src={version} -p");
            shell::run(command(&create).arg(prefix))?;
            return Ok(Self::Source(source));
        }
        ensure!(shell::is_on_path("rustup"), "install Rust's {TARGET} target, or rustup or micromamba to fetch it");
        shell::run(&mut command(&format!("rustup target add {TARGET}")))?;
        Ok(Self::Prebuilt)
    }

    /// `cargo` with these arguments, for the target.
    pub fn cargo(&self, arguments: &str) -> Command {
        let mut cargo = command(&format!("cargo {arguments} --target {TARGET}"));
        if let Self::Source(source) = self {
            cargo.env("CARGO_UNSTABLE_BUILD_STD", "core,alloc").env("RUSTC_BOOTSTRAP", "1");
            cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", source);
        }
        cargo
    }
}
