//! SQLite's assembly, from the source in the `libsqlite3-sys` package.
//!
//! Files are edited a line at a time, since a child's peak memory starts at its parent's.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Write},
};

use anyhow::Result;

use super::{Machine, command, directory};
use crate::shell;

const MANIFEST: &str = r#"package = { name = "sources", edition = "2024" }
lib.path = "none.rs"
dependencies.libsqlite3-sys = "=0.41.0"
[workspace]"#;
const SOURCE: &str = "vendor/libsqlite3-sys/sqlite3/sqlite3.c";
const FLAGS: &str = "-O2 -DSQLITE_OS_OTHER=1 -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -w -S";

/// The name of the file that GCC makes with `debug`, which is `-g` or `-g0`.
pub fn assembly(machine: &Machine, debug: &str) -> Result<String> {
    if !directory().join(SOURCE).exists() {
        fs::write(directory().join("Cargo.toml"), MANIFEST)?;
        shell::run(&mut command("cargo vendor --quiet --respect-source-config"))?;
    }
    let name = format!("{}{debug}.s", machine.target);
    if !directory().join(&name).exists() {
        shell::run(&mut command(&format!(
            "{}-gcc {} {FLAGS} {debug} {SOURCE} -o partial",
            machine.triple, machine.gcc
        )))?;
        fs::rename(directory().join("partial"), directory().join(&name))?;
    }
    Ok(name)
}

fn lines(name: &str) -> io::Result<io::Lines<impl BufRead>> {
    Ok(BufReader::new(File::open(directory().join(name))?).lines())
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._$".contains(byte);
    line.as_bytes().chunk_by(move |left, right| is_name(left) == is_name(right)).flat_map(str::from_utf8)
}

/// Writes `to` without what llvm-mc refuses of GCC's output. That leaves it a little less to do.
pub fn adapt_for_llvm(from: &str, to: &str) -> Result<()> {
    let mut out = BufWriter::new(File::create(directory().join(to))?);
    for line in lines(from)? {
        let line = line?;
        match line.split_whitespace().next().unwrap_or_default() {
            ".arch_extension" | ".arch" | ".fpu" => {}
            ".file" if line.contains(".file 0") => {}
            ".loc" => writeln!(out, "{}", line.split(" view ").next().unwrap_or_default())?,
            "mfcr" if line.contains(',') => writeln!(out, "{}", line.replace("mfcr", "mfocrf"))?,
            _ => {
                let edited: String =
                    words(&line).map(|word| if word.starts_with(".LVU") { "0" } else { word }).collect();
                writeln!(out, "{edited}")?;
            }
        }
    }
    Ok(out.flush()?)
}

/// Writes `count` copies of `from` as one file, each with its own symbols.
pub fn copy(from: &str, count: usize, to: &str) -> Result<()> {
    let mut defined = HashSet::new();
    for line in lines(from)? {
        match line?.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
            [".set" | ".thumb_set" | ".comm" | ".lcomm", name, ..] | [name, "=", ..] => defined.insert(name.to_owned()),
            [first, ..] if first.starts_with(|it: char| it.is_ascii_digit()) => false,
            [first, ..] if let Some(name) = first.strip_suffix(':') => defined.insert(name.to_owned()),
            _ => false,
        };
    }
    let mut out = BufWriter::new(File::create(directory().join(to))?);
    for copy in 0..count {
        for line in lines(from)? {
            let line = line?;
            if copy > 0 && line.contains(".attribute") {
                continue;
            }
            for word in words(&line) {
                let is_renamed = copy > 0 && defined.contains(word) && !line.contains('"');
                if is_renamed { write!(out, "{word}_{copy}") } else { write!(out, "{word}") }?;
            }
            writeln!(out)?;
        }
    }
    Ok(out.flush()?)
}
