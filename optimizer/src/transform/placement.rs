//! Moves the rare blocks that a frequent path jumps over out of its way.

use alloc::vec::Vec;

use lathe_isa::Role;

use crate::{
    Pass,
    analysis::Analyses,
    function::{
        BlockId, Function,
        edit::{Edits, Position},
    },
    ir::Body,
    machine::{cost::OVERHEAD, op::Op},
    peephole::session::Session,
    unit::log::Log,
};

/// The most blocks that are moved together, and that are passed on the way to their new place.
const MAX_RUN: usize = 24;
const MAX_DISTANCE: usize = 96;
/// The cycles that a move must save, for the branches that it may lengthen.
const LEAST_GAIN: f32 = 0.15;
/// A scalar loop that a check sends short counts to has gained nothing to pay for a jump with, so that counts more.
const FALLBACK_WEIGHT: f32 = 20.0;

pub fn run(session: &mut Session) {
    if cfg!(feature = "vectorize") && session.env.options.vectorize && session.changed && session.is_compilers {
        session.run(plan);
    }
}

fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let (function, cfg) = (analyses.function, analyses.cfg);
    let is_solid = |&id: &BlockId| {
        let block = &function[id];
        block.has_data || cfg.is_reached(id) && (!block.ops.is_empty() || block.jump.is_some())
    };
    let layout: Vec<BlockId> = function.layout().filter(is_solid).collect();
    let body = &Body::sketch(function, cfg, analyses.loops);
    let plan = Layout { function, body, layout: &layout };
    let mut index = 0;
    while index < layout.len() {
        let Some((count, place)) = plan.detour(index).filter(|_| log.permit(analyses, Pass::Schedule, layout[index]))
        else {
            index += 1;
            continue;
        };
        for &block in layout[index + 1..][..count].iter().rev().filter(|&&it| !function[it].ops.is_empty()) {
            edits.move_block(block, Position::After(place));
        }
        index += count + 1;
    }
}

struct Layout<'l> {
    function: &'l Function,
    body: &'l Body,
    /// The blocks that take room.
    layout: &'l [BlockId],
}

impl Layout<'_> {
    /// How often the block at `index` goes to one that starts at `to`, by either of its edges.
    fn flow(&self, index: usize, to: BlockId) -> f32 {
        let (from, start) = (self.layout[index], self.function.skip_empty(to));
        let (edges, block) = (&self.function[from], &self.body[from]);
        let leads = |edge: Option<BlockId>| f32::from(edge.is_some_and(|it| self.function.skip_empty(it) == start));
        block.frequency * (leads(edges.taken) * block.taken + leads(edges.next) * (1.0 - block.taken))
    }

    fn falls_through(&self, index: usize) -> bool {
        self.layout.get(index + 1).is_some_and(|&after| !self.function[after].has_data && self.flow(index, after) > 0.0)
    }

    /// How many blocks after the one at `index` are to go, and after which block.
    fn detour(&self, index: usize) -> Option<(usize, BlockId)> {
        let (function, from) = (self.function, self.layout[index]);
        let target = function.skip_empty(function[from].next.filter(|_| !self.falls_through(index))?);
        let later = &self.layout[index + 1..];
        let count = later.iter().take(MAX_RUN).position(|&it| it == target).filter(|&count| count > 0)?;
        let repeats = |(passed, &id): (usize, &BlockId)| {
            function[id].taken.is_some_and(|to| later[..=passed].contains(&function.skip_empty(to)))
        };
        let weight = if later[..count].iter().enumerate().any(repeats) { FALLBACK_WEIGHT } else { 1.0 };
        let gain = OVERHEAD * (self.flow(index, target) - weight * self.flow(index + count, target));
        // A hardware loop's branches go only one way.
        let is_free = |&id: &BlockId| {
            let (block, stays_inside) =
                (&function[id], |to: BlockId| later[..count].contains(&function.skip_empty(to)));
            let is_hardware = |op: &Op| matches!(op.role(), Role::LoopStart { .. } | Role::LoopEnd { .. });
            let is_plain = |op: &Op| !op.inline_assembly && (!op.fixed || op.instruction.symbolic().is_none());
            !(block.has_data || block.jump.is_some_and(|jump| jump.fixed) || function[BlockId::TABLE].fan.contains(&id))
                && block.ops.iter().all(is_plain)
                && block.taken != Some(BlockId::TABLE)
                && (!block.ops.last().is_some_and(is_hardware) || block.taken.is_none_or(stays_inside))
        };
        let is_movable = !function[target].has_data && later[..count].iter().all(is_free);
        (gain > LEAST_GAIN && is_movable).then_some(())?;
        let ends_path = |&at: &usize| {
            let block = &function[self.layout[at]];
            !(self.falls_through(at) || block.ops.is_empty() || block.taken == Some(BlockId::TABLE))
                && (block.next.is_none() && !block.ends_in_call() || self.jumps_back(at))
        };
        let place = (index + count + 1..self.layout.len()).take(MAX_DISTANCE).find(ends_path)?;
        Some((count, self.layout[place]))
    }

    /// What follows such a block is in no forward jump's way.
    fn jumps_back(&self, index: usize) -> bool {
        let next = self.function[self.layout[index]].next.map(|next| self.function.skip_empty(next));
        next.is_some_and(|next| !self.layout[index..].iter().take(MAX_RUN).any(|&it| it == next))
    }
}
