//! Compiles the plugin that counts instructions in QEMU, so that `lathe profile` can carry it.

use std::{env, error::Error, fs, path::Path, process::Command};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=plugin/count.rs");
    let (target, folder) = (env::var("TARGET")?, env::var("OUT_DIR")?);
    for (name, flags) in [("older", &[][..]), ("newer", &["--cfg=scoreboards"])] {
        let library = Path::new(&folder).join(name);
        // A library for Windows, or for a static C library, cannot leave its symbols to the program that loads it.
        if target.contains("windows") || target.contains("musl") {
            fs::write(library, [])?;
            continue;
        }
        // Under Clippy, the wrapper lints this file too.
        let mut words =
            env::var_os("RUSTC_WORKSPACE_WRAPPER").into_iter().chain(env::var_os("RUSTC")).filter(|it| !it.is_empty());
        let mut rustc = Command::new(words.next().ok_or("Cargo names no compiler")?);
        rustc.args(words).args(["plugin/count.rs", "--edition=2024", "--crate-type=cdylib", "--target", &target]);
        rustc.args(["-Copt-level=2", "-Cpanic=abort", "-Cstrip=symbols"]).args(flags).arg("-o").arg(library);
        rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
        rustc.args(target.contains("apple").then_some("-Clink-args=-undefined dynamic_lookup"));
        if !rustc.status()?.success() {
            return Err("cannot compile plugin/count.rs".into());
        }
    }
    Ok(())
}
