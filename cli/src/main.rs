//! The `lathe` program: files, flags and rendering around `lathe-driver`.

#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic if the stream is closed or full")]

mod assemble;
mod bisect;
mod board;
mod completions;
mod failure;
mod ld;
mod make;
mod output;
mod response;
mod shims;
mod source;

use failure::Failure;
use std::{env, ffi::OsString, path::Path, process::ExitCode};

/// A subcommand takes its arguments with response files expanded.
type Subcommand = fn(Vec<OsString>) -> Result<(), Failure>;

/// Name, summary and entry point of each subcommand.
const SUBCOMMANDS: &[(&str, &str, Subcommand)] = &[
    // In the order that `--help` lists them.
    ("as", "Assemble, and with -O1 or -O2 optimize", assemble::assemble),
    ("opt", "Rewrite assembly text", assemble::optimize),
    ("ld", "Link objects and archives into an executable", ld::run),
    ("shims", "Make a folder of tools for `gcc -B DIR`", shims::run),
    ("run", "Run firmware under QEMU or through a probe", board::run),
    ("flash", "Write firmware to a board, or to a .bin, .hex or .srec file", board::flash),
    ("verify", "Check that rewritten functions do what their originals do", assemble::verify),
    ("bench", "Count a function's instructions or cycles, before and after", board::bench),
    ("profile", "Report where firmware spends its time, and what Lathe gained", board::profile),
    ("bisect", "Find the one rewrite in a build that makes a test fail", bisect::run),
    ("completions", "Print a script that completes commands in a shell", completions::run),
];

/// The optimizer makes many small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    run().map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Failure> {
    let mut arguments = env::args_os();
    let program = arguments.next().unwrap_or_default();
    let stem = Path::new(&program).file_stem().unwrap_or_default();
    if let Some(compiler) = shims::COMPILERS.into_iter().find(|compiler| stem == *compiler) {
        return shims::compile(compiler, arguments.collect());
    }
    let name = match tool_name(Path::new(&program)) {
        Some(tool) => tool.into(),
        None => arguments.next().ok_or_else(|| Failure::Usage(format!("no subcommand\n\n{}", help().trim_end())))?,
    };
    match &*name.to_string_lossy() {
        "-h" | "--help" | "help" => output::print(help()),
        "-V" | "--version" => output::print(concat!("lathe ", env!("CARGO_PKG_VERSION"), "\n")),
        name => match SUBCOMMANDS.iter().find(|(known, ..)| *known == name) {
            Some((.., subcommand)) => subcommand(response::expand(arguments)?),
            None => Err(Failure::Usage(format!("unknown subcommand `{name}`; `lathe --help` lists them"))),
        },
    }
}

/// The GNU tool that the program stands in for when started as `ld`, `arm-none-eabi-as`, `ld.lathe` or the like.
fn tool_name(program: &Path) -> Option<&'static str> {
    let last_word = program.file_stem()?.to_str()?.rsplit('-').next()?;
    shims::TOOLS.into_iter().find(|tool| *tool == last_word)
}

fn help() -> String {
    let rows: String = SUBCOMMANDS.iter().map(|(name, summary, _)| format!("  {name:13}{summary}\n")).collect();
    let about = env!("CARGO_PKG_DESCRIPTION");
    format!("{about}\n\nUsage: lathe SUBCOMMAND [ARGUMENTS]\n\n{rows}\nEach subcommand takes --help.\n")
}
