//! Whether the upper word of a register can make a difference. POWER sums an `int` in all 64 bits.

use alloc::vec;

use hashbrown::HashMap;
use lathe_isa::{Unit, Units};

use crate::{
    analysis::{Analyses, liveness::leaving},
    function::BlockId,
    machine::op::Op,
    transform::scalar::demand::Needs,
};

const LOW: i16 = 32;
/// The most instructions that are followed.
const MAX_STEPS: usize = 1500;

/// Whether nothing can show the upper word that a unit has at the start of a block.
pub fn is_unseen(analyses: &Analyses, start: BlockId, unit: Unit) -> bool {
    let (function, mut steps) = (analyses.function, 0);
    let (mut entering, mut work) = (HashMap::<BlockId, Units>::new(), vec![(start, Units::from(unit))]);
    while let Some((block, arriving)) = work.pop() {
        let known = entering.entry(block).or_default();
        let mut spoiled = (arriving & analyses.liveness.live_in(block)) - *known;
        *known |= spoiled;
        for op in &function[block].ops {
            // An unwinder may go from any call to another entry.
            if op.is_call() && spoiled.meets(analyses.liveness.before(op, Units::NONE)) {
                return false;
            }
            steps += usize::from(!spoiled.is_empty());
            match after(analyses, op, spoiled).filter(|_| steps <= MAX_STEPS) {
                Some(left) => spoiled = left,
                None => return false,
            }
        }
        if spoiled.meets(leaving(function, block) | function.contract.reserved) {
            return false;
        }
        work.extend(function[block].successors().filter(|_| !spoiled.is_empty()).map(|next| (next, spoiled)));
    }
    true
}

/// The units whose upper words may be wrong after an instruction, unless it shows one.
fn after(analyses: &Analyses, op: &Op, spoiled: Units) -> Option<Units> {
    let (read, mut left) = (op.reads & spoiled, spoiled - op.writes());
    if read.is_empty() {
        return Some(left);
    }
    let (needs, general) = (Needs::of(analyses.env, op)?, analyses.env.convention.general);
    for input in read.iter() {
        (general.contains(input) && needs.of_effects(input) <= LOW).then_some(())?;
        for result in op.writes().iter() {
            let reaches = |bits: i16| needs.of_result(result, input).any(|(shift, most)| most.min(bits + shift) > LOW);
            (!reaches(if general.contains(result) { LOW } else { 2 * LOW })).then_some(())?;
            left |= if reaches(2 * LOW) { result.into() } else { Units::NONE };
        }
    }
    Some(left)
}
