//! Compiles each architecture's instruction tables to statics. `docs/tables.md` describes the language.

mod attribute;
mod emit;
mod expression;
mod family;
mod field;
#[path = "../src/engine/format.rs"]
mod format;
mod meaning;
mod program;
mod row;
#[allow(dead_code, reason = "the crate uses the rest")]
#[path = "../src/semantics/format.rs"]
mod semantics;
mod shape;
mod table;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use table::Table;

/// A fault in a table; its place is added by the reader.
type Fallible<T> = Result<T, String>;

const PRELUDE: &str = "src/engine/prelude.table";

fn main() {
    println!("cargo::rerun-if-changed={PRELUDE}");
    for architecture in ["arm", "riscv", "power"] {
        let folder = Path::new("src").join(architecture).join("tables");
        if has_cargo_feature(architecture) && folder.is_dir() {
            println!("cargo::rerun-if-changed={}", folder.display());
            if let Err(faults) = compile(architecture, &folder) {
                faults.lines().for_each(|fault| println!("cargo::error={fault}"));
            }
        }
    }
}

fn has_cargo_feature(name: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{}", name.to_uppercase().replace('-', "_"))).is_some()
}

fn compile(architecture: &str, folder: &Path) -> Fallible<()> {
    let mut table = Table::default();
    table.terms = env::var_os("CARGO_FEATURE_SEMANTICS").map(|_| meaning::Terms::default());
    table.read(Path::new(PRELUDE))?;
    table.read(&folder.join("legend.table"))?;
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    fs::write(out.join(format!("{architecture}.rs")), emit::statics(&table)?).map_err(|error| error.to_string())
}

/// Reads a decimal or `0x` number, which may be negative.
fn number(text: &str) -> Fallible<i64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).map(|value| value as i64),
        None => text.parse(),
    }
    .map_err(|_| format!("`{text}` is not a number"))
}

/// The index of `item`, which is added if it is new.
fn intern<T: PartialEq>(pool: &mut Vec<T>, item: T) -> usize {
    pool.iter().position(|known| *known == item).unwrap_or_else(|| {
        pool.push(item);
        pool.len() - 1
    })
}

/// Narrows an index to the byte that a program or syntax has for it.
fn byte(index: usize, what: &str) -> Fallible<u8> {
    u8::try_from(index).map_err(|_| format!("more than 256 {what}"))
}
