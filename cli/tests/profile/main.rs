//! `lathe profile`, `--profile`, `lathe bisect`, and control from C.

mod bisect;
#[path = "../common/mod.rs"]
mod common;
mod counts;
mod feedback;
mod from_c;
mod page;

use common::Workspace;
use serde_json::Value;

const GCC: &str = "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard -O2 -ffunction-sections -B tools";
const NEWLIB: &str = "--specs=rdimon.specs an547.s -Wl,--section-start=.vectors=0,-Ttext-segment=0x60000000";

/// A workspace with the folder `tools`.
fn with_shims() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("an547.s", include_str!("../link/sources/an547.s"));
    workspace.run("lathe shims tools");
    workspace
}

/// The same, with app.c built as old.elf and, at -O2, as new.elf.
fn with_builds() -> Workspace {
    let workspace = with_shims();
    workspace.run(&format!("{GCC} {NEWLIB} -g app.c -o old.elf && {GCC} {NEWLIB} -g -Wa,-O2 app.c -o new.elf"));
    workspace
}

fn profile(workspace: &Workspace, arguments: &str) -> Value {
    workspace.run(&format!("lathe profile {arguments} -o profile.json"));
    serde_json::from_slice(&workspace.read("profile.json")).unwrap()
}

fn function<'v>(profile: &'v Value, name: &str) -> &'v Value {
    profile["functions"].as_array().unwrap().iter().find(|function| function["name"] == name).unwrap()
}
