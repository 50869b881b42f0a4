//! The switch that the build script puts on each rule.

use std::cell::Cell;

use crate::survey::RULES;

/// Without some rules the optimizer would never end.
const MOST_TESTS: u32 = 500_000;

thread_local! {
    static OFF: Cell<Option<usize>> = const { Cell::new(None) };
    static TESTS: Cell<u32> = const { Cell::new(0) };
    static HAS_REFUSED: [Cell<bool>; RULES.len()] = const { [const { Cell::new(false) }; _] };
}

/// Stands for `condition`, but never gives the value `refuses` while rule `number` is off.
pub fn rule(number: usize, refuses: bool, condition: bool) -> bool {
    assert!(TESTS.replace(TESTS.get() + 1) < MOST_TESTS);
    if condition == refuses {
        HAS_REFUSED.with(|rules| rules[number].set(true));
    }
    if OFF.get() == Some(number) { !refuses } else { condition }
}

/// What `work` gives with at most one rule off, and the rules that refused something meanwhile.
pub fn without<T>(off: Option<usize>, work: impl FnOnce() -> T) -> (T, Vec<usize>) {
    OFF.set(off);
    TESTS.set(0);
    (work(), HAS_REFUSED.with(|rules| (0..rules.len()).filter(|&number| rules[number].take()).collect()))
}
