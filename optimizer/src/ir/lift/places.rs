//! Which registers and slots are live, as lifting sees them: across calls, and under the conditions of IT blocks.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use lathe_isa::{Condition, Guard, Unit, Units};

use super::Line;
use crate::{analysis::cfg::Cfg, function::Function};

/// A set of units and slots.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Places {
    pub units: Units,
    pub slots: u128,
}

impl Places {
    /// The members' numbers. Slots follow units.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let slots = (0..u128::BITS - self.slots.leading_zeros()).filter(move |slot| self.slots >> slot & 1 != 0);
        self.units.iter().map(|unit| usize::from(unit.0)).chain(slots.map(|slot| Unit::COUNT + slot as usize))
    }
}

/// What is live on entry to each block. Says in each line what is live after it, and which old values it merges.
pub fn solve(function: &Function, cfg: &Cfg, spans: &[Range<usize>], lines: &mut [Line], flags: Units) -> Vec<Places> {
    let mut entering = vec![Places::default(); function.blocks.len()];
    cfg.solve_backward(|id| {
        let onward = function[id].successors().map(|next| entering[next.index()]);
        let leaving =
            onward.fold(Places::default(), |a, b| Places { units: a.units | b.units, slots: a.slots | b.slots });
        let live = through(&mut lines[spans[id.index()].clone()], leaving, flags);
        core::mem::replace(&mut entering[id.index()], live) != live
    });
    entering
}

fn through(lines: &mut [Line], leaving: Places, flags: Units) -> Places {
    // What is live if the condition holds, and if it does not.
    let (mut live, mut condition, mut slots) = ([leaving.units; 2], Condition::Al, leaving.slots);
    for line in lines.iter_mut().rev() {
        line.live_after = live[0] | live[1];
        let guard = if let Guard::If(guard) = line.op.guard() { Some(guard) } else { None };
        if line.writes.meets(flags) || guard.is_some_and(|guard| ![condition, condition.inverse()].contains(&guard)) {
            (live, condition) = ([line.live_after; 2], guard.unwrap_or(condition));
        }
        let before = |live: Units| (live - (line.writes - line.kept)) | line.reads;
        match guard.map(|guard| usize::from(guard != condition)) {
            Some(side) => {
                line.merged = line.writes & live[1 - side];
                live[side] = before(live[side]);
                live[1 - side] |= line.reads & flags;
            }
            None => live = live.map(before),
        }
        for transfer in &line.transfers {
            slots = if line.op.effects.stores { slots & !(1 << transfer.slot) } else { slots | 1 << transfer.slot };
        }
    }
    Places { units: live[0] | live[1], slots }
}
