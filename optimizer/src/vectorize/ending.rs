//! How the vector loop hands on: to the code after the loop, or to the scalar loop for its last trips.

use alloc::vec::Vec;

use lathe_isa::Units;

use super::translate::Translation;
use crate::{
    analysis::Study,
    function::{At, BlockId},
};

/// The way from the end of the last whole trip to the code after the loop.
pub struct Exit {
    pub block: BlockId,
    /// What a loop that tests at its top runs once more before it leaves, without the test.
    pub last_words: Vec<At>,
    /// What is read from the end of that trip on.
    pub live: Units,
}

impl Exit {
    /// The exit, if it comes between whole trips.
    pub fn of(study: &Study, translation: &Translation) -> Option<Self> {
        let (function, count) = (study.function, translation.count);
        let (block, test) = (count.leave?, function.last(count.exit));
        let (mut live, mut last_words) = (study.liveness.live_in(block), Vec::new());
        // A hardware loop's end writes its counter only to go round again.
        if function[test].writes().meets(live) {
            return None;
        }
        if !translation.is_bottom_tested(study) {
            let mut earlier = function.positions(count.exit).rev().skip(1);
            if count.exit != study.loops[translation.kernel.id].header || earlier.any(|(_, op)| !op.is_pure()) {
                return None;
            }
            for (at, op) in function.positions(count.exit).rev().skip(1) {
                if op.writes().meets(live) {
                    last_words.insert(0, at);
                    live = op.live_before(live);
                }
            }
        }
        Some(Self { block, last_words, live })
    }
}
