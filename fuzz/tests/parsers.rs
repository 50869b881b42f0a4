//! One seed for every parser, each in a process of its own.

use std::process::Command;

use clap::ValueEnum;
use lathe_fuzz::Parser;

#[test]
fn no_input_panics_hangs_or_exhausts_memory() {
    for parser in Parser::value_variants() {
        let flags = format!("--parser {parser} --seconds 0 --size 200 --findings");
        let mut hunt = Command::new(env!("CARGO_BIN_EXE_lathe-fuzz"));
        let output = hunt.args(flags.split(' ')).arg(env!("CARGO_TARGET_TMPDIR")).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{parser}: {said}");
        // Input that is refused at once tests little.
        let accepted: u32 = said.split(' ').nth(2).unwrap().parse().unwrap();
        assert!(accepted > 20, "{parser}: {said}");
    }
}
