//! Which units hold a value that matters. An instruction whose results do not matter makes nothing live, so a
//! counter that only feeds itself is dead.

use alloc::{vec, vec::Vec};

use lathe_isa::Units;

use super::cfg::Cfg;
use crate::{
    function::{BlockId, Function, Leave},
    machine::op::Op,
};

pub struct Liveness {
    live_in: Vec<Units>,
    /// What is live at the entries other than the first. An unwinder may go there from any call.
    side_entries: Units,
    reserved: Units,
}

impl Liveness {
    pub fn of(function: &Function, cfg: &Cfg) -> Self {
        let reserved = function.contract.reserved;
        let mut liveness = Self { live_in: vec![reserved; function.blocks.len()], side_entries: Units::NONE, reserved };
        loop {
            cfg.solve_backward(|block| {
                let live_out = liveness.live_out(function, block);
                let live = function[block].ops.iter().rev().fold(live_out, |live, op| liveness.before(op, live));
                core::mem::replace(&mut liveness.live_in[block.index()], live) != live
            });
            let side_entries = function[BlockId::ROOT].fan[1..].iter().map(|&block| liveness.live_in(block)).collect();
            if core::mem::replace(&mut liveness.side_entries, side_entries) == side_entries {
                return liveness;
            }
        }
    }

    pub fn live_in(&self, block: BlockId) -> Units {
        self.live_in[block.index()]
    }

    pub fn live_out(&self, function: &Function, block: BlockId) -> Units {
        function[block].successors().map(|next| self.live_in(next)).collect::<Units>()
            | leaving(function, block)
            | self.reserved
    }

    pub fn before(&self, op: &Op, after: Units) -> Units {
        match op.is_call() {
            true => op.live_before(after | self.side_entries) | self.reserved,
            false if is_dead(op, after) => after,
            false => op.live_before(after) | self.reserved,
        }
    }

    /// What is live before each instruction of a block, and last what is live after it.
    pub fn through(&self, function: &Function, block: BlockId) -> Vec<Units> {
        let ops = &function[block].ops;
        let mut live = vec![self.live_out(function, block); ops.len() + 1];
        for (index, op) in ops.iter().enumerate().rev() {
            live[index] = self.before(op, live[index + 1]);
        }
        live
    }
}

pub fn is_dead(op: &Op, live_after: Units) -> bool {
    !op.writes().meets(live_after) && op.is_pure() && !op.raises
}

/// What is read outside the function if control leaves it at the end of `block`.
pub fn leaving(function: &Function, block: BlockId) -> Units {
    match function[block].leave {
        Leave::Never => Units::NONE,
        Leave::Return => function.contract.on_return,
        Leave::TailCall(_) => function.contract.on_tail_call,
        Leave::Unknown if function[block].ends_in_call() => function.contract.on_tail_call,
        Leave::Unknown => Units::ALL,
    }
}
