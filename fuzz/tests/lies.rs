//! Each family that guards a kind of fact finds a fault when Lathe is told a lie of that kind.

use std::path::Path;

use lathe_driver::{Options, Target};
use lathe_fuzz::{Family, Hunt, Lie};

fn finds(target: Target, family: Family, lie: Lie, report: &str) {
    let mut hunt = Hunt::new(target, Path::new(env!("CARGO_TARGET_TMPDIR"))).unwrap();
    let is_found = (0..8).any(|seed| {
        hunt.run_with_lie(family, seed, 24, lie).unwrap();
        hunt.tally.failures.iter().any(|failure| failure.contains(report))
    });
    assert!(is_found, "{}\n{}", hunt.tally, hunt.tally.failures.join("\n"));
}

/// Says that the instructions which `is_meant` picks read nothing.
fn reading_nothing(assembly: &mut String, is_meant: fn(&str) -> bool) {
    let line = |line: &str| match line.split_once("lathe-fact: reads") {
        Some((code, _)) if is_meant(code) => format!("{code}lathe-fact: reads\n"),
        _ => format!("{line}\n"),
    };
    *assembly = assembly.lines().map(line).collect();
}

#[test]
fn a_call_that_loses_its_arguments() {
    let lie: Lie = |assembly, _| reading_nothing(assembly, |code| code.contains("fz_"));
    finds(Target::CortexM55, Family::Calls, lie, "at byte");
}

#[test]
fn a_result_that_is_taken_for_a_temporary() {
    let lie: Lie = |assembly, _| reading_nothing(assembly, |code| !code.contains("fz_"));
    finds(Target::CortexM55, Family::Signatures, lie, "out at byte");
}

#[test]
fn a_volatile_access_that_is_taken_for_ordinary() {
    let lie: Lie = |assembly, _| *assembly = assembly.replace("lathe-fact: volatile", "lathe-fact: ordinary");
    finds(Target::Rv64gcv, Family::Volatiles, lie, "access");
}

#[test]
fn a_barrier_that_is_overlooked() {
    finds(Target::Power9, Family::Volatiles, |assembly, _| *assembly = assembly.replace("fact: barrier", ""), "access");
}

#[test]
fn a_reserved_register_that_is_taken_for_free() {
    let lie: Lie = |assembly, _| *assembly = assembly.replace("fact: reserved", "");
    finds(Target::CortexM55, Family::Reserved, lie, "the result");
}

#[test]
fn idle_lanes_that_raise_exceptions() {
    finds(Target::Power9, Family::Exceptions, |_, options: &mut Options| options.fast_math = true, "the result");
}
