//! Turns each rule off in turn, and looks for a case whose output changes.

use std::{collections::BTreeSet, fs, panic, thread};

use crate::{case, switch};

pub struct Rule {
    file: &'static str,
    line: usize,
    function: &'static str,
    condition: &'static str,
}

pub const RULES: &[Rule] = &include!(concat!(env!("OUT_DIR"), "/rules.rs"));

impl Rule {
    /// As `unnoticed.txt` has it: without the line, which any edit may change.
    fn name(&self) -> String {
        format!("{} {}: {}", self.file, self.function, self.condition)
    }
}

/// The numbers of the rules without which some case changes or panics.
fn noticed() -> BTreeSet<usize> {
    let mut noticed = BTreeSet::new();
    for path in case::paths(concat!(env!("CARGO_MANIFEST_DIR"), "/../../optimizer")) {
        let source = fs::read_to_string(path).unwrap();
        let (expected, mut refused) = switch::without(None, || case::run(&source).expected);
        let output = || panic::catch_unwind(|| case::run(&source).expected);
        let hook = panic::take_hook();
        panic::set_hook(Box::new(|_| {}));
        refused.retain(|&rule| {
            !noticed.contains(&rule) && !switch::without(Some(rule), output).0.is_ok_and(|text| text == expected)
        });
        panic::set_hook(hook);
        noticed.extend(refused);
    }
    noticed
}

#[test]
fn some_case_notices_when_a_rule_is_off() {
    // A recursion that has lost its bound must reach the switch's limit before the end of the stack.
    let noticed = thread::Builder::new().stack_size(1 << 30).spawn(noticed).unwrap().join().unwrap();
    println!("the cases notice {} of {} rules", noticed.len(), RULES.len());
    let listed = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/unnoticed.txt")).unwrap();
    let mut excused: Vec<&str> = listed.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let mut faults = Vec::new();
    for (_, rule) in RULES.iter().enumerate().filter(|(number, _)| !noticed.contains(number)) {
        match excused.iter().position(|&name| name == rule.name()) {
            Some(index) => _ = excused.remove(index),
            None => faults.push(format!("no case needs this, at line {}: {}", rule.line, rule.name())),
        }
    }
    faults.extend(excused.iter().map(|name| format!("unnoticed.txt need not list this: {name}")));
    faults.sort();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
