//! Optimizes and assembles the kernels, and hands their objects to the linker.

use std::{env, error::Error, fs, path::PathBuf};

use lathe_driver::{Level, NoIncludes, Options, Target, assemble};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-link-search=memory/itcm");
    let mut options = Options::new(Target::CortexM55);
    options.level = Level::O2;
    for name in ["helium", "scalar"] {
        let source = format!("../../dsp/cortex-m55/{name}.s");
        println!("cargo::rerun-if-changed={source}");
        let translation = assemble(&source, &fs::read(&source)?, &options, &mut NoIncludes);
        for diagnostic in &translation.diagnostics {
            println!("cargo::warning={diagnostic}");
        }
        let object = PathBuf::from(env::var("OUT_DIR")?).join(format!("{name}.o"));
        fs::write(&object, translation.output.ok_or("the kernels have errors")?)?;
        println!("cargo::rustc-link-arg={}", object.display());
    }
    Ok(())
}
