//! One seed of every family on every target.

use std::path::Path;

use clap::ValueEnum;
use lathe_driver::Target;
use lathe_fuzz::{Family, Hunt};

const FINDINGS: &str = env!("CARGO_TARGET_TMPDIR");

fn hunt(target: Target, passes: &str) {
    let mut hunt = Hunt::new(target, Path::new(FINDINGS)).unwrap();
    Family::value_variants().iter().for_each(|&family| hunt.run(family, 0, 60).unwrap());
    let tally = hunt.tally;
    assert!(tally.failures.is_empty(), "saved under {FINDINGS}:\n{}", tally.failures.join("\n"));
    // A loop that is left alone tests nothing.
    assert!(tally.rewritten * 8 > tally.loops && tally.agreed > 10 * tally.untested, "{tally}");
    assert!(passes.split(' ').all(|pass| tally.by_pass.contains_key(pass)), "{tally}");
}

#[test]
fn cortex_m55_loops_keep_their_behaviour() {
    hunt(
        Target::CortexM55,
        "vectorize predicates fold-tail tail-predication hardware-loops while-loops write-back simplify schedule",
    );
}

#[test]
fn riscv_loops_keep_their_behaviour() {
    hunt(Target::Rv64gcv, "vectorize vsetvli regroup");
    hunt(Target::Rv32gcv, "vectorize vsetvli regroup");
}

/// Every fifth seed compiles for a Zve profile.
#[test]
fn embedded_riscv_loops_keep_their_behaviour() {
    let mut hunt = Hunt::new(Target::Rv32gcv, Path::new(FINDINGS)).unwrap();
    [4, 9, 14].into_iter().for_each(|seed| hunt.run(Family::Scalar, seed, 20).unwrap());
    assert!(hunt.tally.failures.is_empty() && hunt.tally.by_pass.contains_key("vectorize"), "{}", hunt.tally);
}

#[test]
fn power_loops_keep_their_behaviour() {
    hunt(Target::Power9, "vectorize hardware-loops");
    hunt(Target::Ppc32, "hardware-loops");
}
