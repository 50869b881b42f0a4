//! What keeps straight code scalar before any pack is tried, and so gives no reason that a case could expect.

#[allow(dead_code, reason = "`cases.rs` uses the rest")]
mod case;

const REFUSALS: &str = include_str!("cases/arm-packs-refusals.s");
const CAUSES: [&str; 5] = ["fact: volatile", "fact: barrier", "bl other", "fact: handler", "lathe: live"];

/// The names of the functions that get a pack.
fn packed(source: &str) -> Vec<String> {
    let remarks = case::run(source).remarks.into_iter().filter(|remark| remark.contains(": packed: "));
    remarks.filter_map(|remark| Some(remark.split_once(':')?.0.into())).collect()
}

#[test]
fn each_cause_alone_keeps_its_function_scalar() {
    assert_eq!(packed(REFUSALS), [""; 0]);
    let cured: String =
        REFUSALS.split_inclusive('\n').filter(|line| !CAUSES.iter().any(|it| line.contains(it))).collect();
    assert_eq!(packed(&cured), ["volatile_access", "barrier", "call", "handler", "busy"]);
}

#[test]
fn nothing_is_packed_at_o1_or_in_unknown_memory() {
    let source = include_str!("cases/arm-packs.s");
    assert!(!packed(source).is_empty());
    for flag in [" -O2", " --ordinary-memory"] {
        assert_eq!(packed(&source.replacen(flag, "", 1)), [""; 0], "without{flag}");
    }
}
