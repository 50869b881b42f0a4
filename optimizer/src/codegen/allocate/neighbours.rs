//! Renumbers the slots, so that those which are loaded or stored together lie side by side.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use lathe_isa::Units;

use super::{Allocation, Step, problem::Problem, tidy::touches};
use crate::ir::Leaders;

/// How many steps apart two accesses may be.
const WINDOW: usize = 8;

pub fn arrange(problem: &Problem, allocation: &mut Allocation) {
    let count = problem.body.slots.len();
    let (mut rows, mut neighbours) = (Leaders::new(count), vec![Vec::new(); count]);
    for [one, other] in affinities(problem, allocation) {
        let are_ends = neighbours[one as usize].len() < 2 && neighbours[other as usize].len() < 2;
        if are_ends && rows.find(one) != rows.find(other) {
            rows.join(one, other);
            neighbours[one as usize].push(other);
            neighbours[other as usize].push(one);
        }
    }
    let (mut numbers, mut next) = (vec![None; count], 0);
    for end in (0..count).filter(|&slot| neighbours[slot].len() < 2) {
        let mut slot = Some(end).filter(|&end| numbers[end].is_none());
        while let Some(this) = slot {
            (numbers[this], next) = (Some(next), next + 1);
            slot = neighbours[this].iter().map(|&it| it as usize).find(|&it| numbers[it].is_none());
        }
    }
    for step in allocation.steps.iter_mut().flatten() {
        if let Step::Load { slot, .. } | Step::Store { slot, .. } = step {
            *slot = numbers[*slot as usize].unwrap_or(*slot);
        }
    }
}

/// The pairs of slots of which two accesses could be one, the most frequent first.
fn affinities(problem: &Problem, allocation: &Allocation) -> Vec<[u32; 2]> {
    let mut weights = BTreeMap::<[u32; 2], f32>::new();
    for (steps, block) in allocation.steps.iter().zip(&problem.body.blocks) {
        let steps: Vec<&Step> = steps.iter().filter(|step| !matches!(step, Step::Skip(_))).collect();
        for (index, first) in steps.iter().enumerate() {
            let (mut touched, mut written) = (Units::NONE, Units::NONE);
            for (distance, second) in steps[index + 1..].iter().take(WINDOW).enumerate() {
                let pair = match **first {
                    Step::Load { to, slot } if let Step::Load { to: other, slot: next } = **second => (to != other
                        && !(touched.contains(to.first) && touched.contains(other.first)))
                    .then_some([slot, next]),
                    Step::Store { from, slot } if let Step::Store { from: other, slot: next } = **second => {
                        (!(written.contains(from.first) && written.contains(other.first))).then_some([slot, next])
                    }
                    _ => None,
                };
                if let Some([one, other]) = pair {
                    // Of two partners, an access can take only one.
                    let share = 1.0 - distance as f32 / (2 * WINDOW) as f32;
                    *weights.entry([one.min(other), one.max(other)]).or_default() += share * block.frequency;
                }
                let (reads, writes) = touches(problem, second);
                (touched, written) = (touched | reads | writes, written | writes);
            }
        }
    }
    let mut pairs: Vec<([u32; 2], f32)> = weights.into_iter().collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
    pairs.into_iter().map(|pair| pair.0).collect()
}
