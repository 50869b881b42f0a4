//! The script that applies when the caller gives none. It keeps the order of sections and the symbols that C
//! libraries expect of GNU ld.

use alloc::string::String;
use lathe_isa::Target;

const TEMPLATE: &str = include_str!("builtin.ld");

/// The built-in script: those lines of the template that have no `@` tags or that have the target's.
pub fn script(target: Target) -> String {
    let tag = match target {
        Target::CortexM55 => "arm",
        Target::Rv64gcv => "rv64",
        Target::Rv32gcv => "rv32",
        Target::Power9 => "ppc64",
        _ => "ppc32",
    };
    let lines = TEMPLATE.lines().filter_map(|line| match line.split_once(" @") {
        Some((text, tags)) => tags.split(' ').any(|it| tag.starts_with(it)).then_some(text.trim_end()),
        None => Some(line),
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// For a partial link. Each other section joins those of its own name, after these.
pub fn partial_script() -> String {
    let names = [".text", ".rodata", ".tdata", ".tbss", ".data", ".sdata", ".sbss", ".bss"];
    names.iter().fold(String::from("SECTIONS {"), |text, name| text + " " + name + " : { *(" + name + ") }") + " }"
}
