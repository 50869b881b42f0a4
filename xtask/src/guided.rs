//! Fuzzing the parsers with libFuzzer.

use std::{fs, process::Command};

use anyhow::{Result, ensure};
use clap::Args;

use crate::{
    setup,
    shell::{self, command},
};

/// Each parser, and the most bytes of an input for it.
const PARSERS: &[(&str, usize)] = &[
    ("assembly", 4096),
    ("expressions", 1024),
    ("macros", 1024),
    ("scripts", 8192),
    ("objects", 16384),
    ("calls", 512),
    ("flags", 512),
    ("boards", 2048),
    ("executables", 16384),
];

const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

#[derive(Args)]
pub struct Flags {
    /// Without it, every parser in turn
    #[arg(long, value_parser = PARSERS.iter().map(|parser| parser.0).collect::<Vec<_>>())]
    parser: Vec<String>,
    /// CPU time for each
    #[arg(long, default_value_t = 600)]
    seconds: u64,
}

pub fn run(flags: &Flags) -> Result<()> {
    setup::require_everything()?;
    // With a target named, build scripts get no counters, which they could not link.
    let host = shell::output(&mut command("rustc --print host-tuple"))?;
    let mut build =
        command(&format!("cargo build --locked -p lathe-fuzz --features libfuzzer --bin libfuzzer --target {host}"));
    shell::run(build.env("RUSTFLAGS", COVERAGE).env("CARGO_TARGET_DIR", shell::built("libfuzzer")))?;
    let program = shell::built("libfuzzer").join(host.trim()).join("debug/libfuzzer");

    let mut failed = Vec::new();
    for &(parser, longest) in
        PARSERS.iter().filter(|row| flags.parser.is_empty() || flags.parser.iter().any(|name| name == row.0))
    {
        let folder = shell::built("fuzz").join(parser);
        fs::create_dir_all(folder.join("corpus"))?;
        let mut search = Command::new(&program);
        search.current_dir(&folder).env("LATHE_PARSER", parser).env("LATHE_CPU_SECONDS", flags.seconds.to_string());
        // The program keeps its own limits on time and memory.
        search.args([&format!("-max_len={longest}"), "-rss_limit_mb=0", "-report_slow_units=1200", "corpus"]);
        failed.extend(shell::run(&mut search).is_err().then(|| folder.display().to_string()));
    }
    ensure!(failed.is_empty(), "failing inputs are saved in {}", failed.join(", "));
    Ok(())
}
