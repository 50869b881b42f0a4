//! Counts instructions in the disassembly of the whole library, before and after Lathe.

use std::{collections::BTreeSet, fs};

use anyhow::Result;
use lathe_boards::output_of;
use lathe_driver::{Level, NoIncludes, Options};

use super::library::{Compiler, Library};
use crate::shell::{self, command};

pub const DISASSEMBLER: &str = "llvm-objdump-22 -d --no-show-raw-insn --triple=thumbv8.1m.main --mcpu=cortex-m55";

/// GCC 12 cannot compile this file.
const BEYOND_GCC: &str = "arm_barycenter_f16";

/// The passes that make a tail-predicated loop.
const PREDICATING_PASSES: [&str; 2] = ["tail-predication", "fold-tail"];

/// Each column's title, and whether it counts an instruction, given as its words.
type Column = (&'static str, fn(&[&str]) -> bool);
const COLUMNS: [Column; 4] = [
    ("letp", |words| matches!(words, ["letp", ..])),
    ("hardware loops", |words| matches!(words, ["le" | "letp", "lr", ..])),
    ("reads of P0", |words| matches!(words, ["vmrs", _, "p0"] | ["vstr", "p0", ..])),
    ("writes of P0", |words| matches!(words, ["vmsr" | "vldr", "p0", ..])),
];

/// Prints the counts, and names the functions that get a tail-predicated loop in a file that the suite lacks.
pub fn print(library: &Library, options: &Options, is_in_suite: impl Fn(&str) -> bool) -> Result<()> {
    let (directory, mut unchecked) = (shell::built("cmsis-dsp/objects"), BTreeSet::new());
    fs::create_dir_all(&directory)?;
    println!("\n{:28}{}", "In the whole library", COLUMNS.map(|(title, _)| format!("{title:>16}")).concat());
    for compiler in [Compiler::Gcc, Compiler::Clang] {
        for level in [Level::O0, Level::O1] {
            let (mut options, mut disassemble) = (options.clone(), command(DISASSEMBLER));
            (options.level, options.ordinary_memory, options.remarks) = (level, compiler != Compiler::Gcc, true);
            for name in library.code_files().filter(|&name| compiler != Compiler::Gcc || name != BEYOND_GCC) {
                let assembly = library.assembly(compiler, name, &[])?;
                let object =
                    lathe_driver::assemble(&format!("{name}.s"), assembly.as_bytes(), &options, &mut NoIncludes);
                let remarks = object.remarks.iter().filter(|_| !is_in_suite(name));
                let predicated =
                    remarks.filter(|remark| PREDICATING_PASSES.iter().any(|pass| remark.applied.contains(pass)));
                unchecked.extend(predicated.map(|remark| remark.function.clone()));
                fs::write(directory.join(name), output_of(object)?)?;
                disassemble.arg(name);
            }
            let counts = count(&shell::output(disassemble.current_dir(&directory))?);
            println!("{:28}{}", compiler.name_at(level), counts.map(|count| format!("{count:16}")).concat());
        }
    }
    println!("\nTail-predicated, and not in the suite: {}", unchecked.len());
    unchecked.iter().for_each(|function| println!("  {function}"));
    Ok(())
}

fn count(listing: &str) -> [usize; COLUMNS.len()] {
    let instructions = listing.lines().filter_map(|line| Some(line.split_once(':')?.1));
    let instructions: Vec<Vec<&str>> =
        instructions.map(|text| text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect()).collect();
    COLUMNS.map(|(_, counts)| instructions.iter().filter(|words| counts(words)).count())
}
