//! Lathe beside GNU as, llvm-mc and lld, on SQLite.

use anyhow::{Context, Result};

use super::{Bench, Machine, command, sqlite, usage::Usage};
use crate::shell;

pub const ASSEMBLING: &str = "\
The shares are Lathe's time to the faster peer's, its memory to GNU as's, and its time at -O1 to GNU as's.
                          GNU as           llvm-mc         Lathe -O0         Lathe -O1   time memory    -O1";

pub const LINKING: &str = "             lld, one thread             Lathe   time memory";

pub fn assemble(bench: &Bench, machine: &Machine) -> Result<()> {
    let Machine { target, triple, assembler: flags, llvm_mc, .. } = machine;
    for debug in ["-g0", "-g"] {
        let source = sqlite::assembly(machine, debug)?;
        sqlite::adapt_for_llvm(&source, "adapted.s")?;
        let commands = [
            command(&format!("{triple}-as {flags} {source} -o out.o")),
            command(&format!("llvm-mc-22 {llvm_mc} -filetype=obj --no-warn adapted.s -o out.o")),
            bench.lathe(&format!("as {flags} {source} -o out.o")),
            bench.lathe(&format!("as {flags} -O1 {source} -o out.o")),
        ];
        let [gnu, llvm, plain, optimizing] = Usage::least(bench.runs, commands)?;
        let (time, memory) = (plain.seconds / gnu.seconds.min(llvm.seconds), plain.megabytes / gnu.megabytes);
        print!("{:10} {debug:3} {gnu} {llvm} {plain} {optimizing}", target.name());
        println!("{time:7.2}{memory:7.2}{:7.2}", optimizing.seconds / gnu.seconds);
    }
    Ok(())
}

/// The flags that link with the C library. There is no start-up code or operating system, so some symbols are missing.
pub fn libraries(machine: &Machine) -> Result<String> {
    let mut gcc = command(&format!("{}-gcc {} -### -static -xnone none.o", machine.triple, machine.gcc));
    let said = String::from_utf8(gcc.output()?.stderr)?;
    let link = said.lines().find(|line| line.contains("collect2")).context("GCC shows no link command")?;
    let paths: Vec<_> =
        link.split(' ').map(|word| word.trim_matches('"')).filter(|word| word.starts_with("-L")).collect();
    Ok(format!("-static -e sqlite3_open --unresolved-symbols=ignore-all {} -( -lc -lgcc -)", paths.join(" ")))
}

pub fn link(bench: &Bench, machine: &Machine) -> Result<()> {
    let Machine { target, triple, assembler: flags, .. } = machine;
    shell::output(&mut command(&format!("{triple}-as {flags} {} -o in.o", sqlite::assembly(machine, "-g")?)))?;
    let arguments = format!("in.o {} -o out.elf", libraries(machine)?);
    let commands = [command(&format!("ld.lld-22 --threads=1 {arguments}")), bench.lathe(&format!("ld {arguments}"))];
    let [lld, lathe] = Usage::least(bench.runs, commands)?;
    let (time, memory) = (lathe.seconds / lld.seconds, lathe.megabytes / lld.megabytes);
    println!("{:10} {lld} {lathe}{time:7.2}{memory:7.2}", target.name());
    Ok(())
}
