//! If-conversion: branches that only choose among values give way to the cheapest instructions for those choices.

use alloc::{vec, vec::Vec};

use lathe_isa::{Flow, Operation, Role, Units, Value};

use super::{Combiner, LEAST_GAIN, MAX_CONE};
use crate::{
    analysis::idioms::recognize,
    codegen::select::cover::Search,
    function::{BlockId, Leave},
    ir::{Class, Instruction, Name, Phi},
    machine::cost::OVERHEAD,
};

/// The most blocks on the ways from a fork to its join, and the most values that they choose.
const MAX_BLOCKS: usize = 6;
const MAX_PHIS: usize = 3;

impl Combiner<'_, '_, '_> {
    /// Computes the phis of `join` without the branches that lead to it, if that is cheaper.
    pub(super) fn replace_branches(&mut self, join: BlockId) -> Option<()> {
        let (env, phis) = (self.env, &self.body[join].phis);
        let is_plain =
            |phi: &Phi| self.body.home(phi.result).class == Class::General && !self.body.home(phi.result).is_bound;
        ((1..=MAX_PHIS).contains(&phis.len()) && phis.iter().all(is_plain)).then_some(())?;
        let (blocks, phis) = (self.ways_to(join)?, phis.clone());
        let values: Vec<Value> = phis.iter().map(|phi| self.chosen(phi, blocks[0], join)).collect::<Option<_>>()?;
        let branches: Vec<usize> = blocks.iter().filter_map(|&block| self.branch_of(block)).collect();
        let program = &mut self.program;
        let site = program.visited[*branches.first()?].instruction.op()?.site;

        let tested = branches.iter().flat_map(|&branch| &program.visited[branch].instruction.inputs).map(|it| it.name);
        let inputs: Vec<Name> = phis.iter().flat_map(|phi| &phi.inputs).map(|input| input.1).chain(tested).collect();
        let tests =
            branches.iter().map(|&it| program.visited[it].cycles * program.weight_of(program.visited[it].block));
        let jumps = blocks.iter().filter(|&&block| self.body.outline[block].jump.is_some());
        let jumps = jumps.map(|&block| OVERHEAD * program.weight_of(block) * (1.0 - self.body[block].taken));
        let mut budget = tests.chain(jumps).sum::<f32>() - LEAST_GAIN;
        budget += inputs.iter().map(|&name| program.release(name, MAX_CONE, &mut Vec::new())).sum::<f32>();

        let busy: Units = program.live.entering(join).iter().filter_map(|&it| self.body.home(it).binding()).collect();
        let free = env.convention.flags - env.convention.preserved - busy;
        // The join would go straight on from the fork, so what that has is near.
        let start = core::mem::replace(&mut program.start, self.done[blocks[0].index()].0.start);
        let mut search = Search::new(env, self.rules, &mut self.meanings.graph, program, &[], free, super::MAX_MATCHES);
        let cover = |(phi, value): (&Phi, Value)| {
            let (cost, cover) = search.value(value, self.demands[phi.result.index()], budget)?;
            budget -= cost;
            Some(cover)
        };
        let covers: Option<Vec<_>> = phis.iter().zip(values).map(cover).collect();
        program.start = start;
        let Some(covers) = covers else {
            inputs.iter().for_each(|&name| program.acquire(name));
            return None;
        };
        self.bypass(&blocks, join);
        for (phi, cover) in phis.iter().zip(covers) {
            let made = self.build(&cover, site, 0, &mut Vec::new());
            self.append_new(Instruction::copy(phi.result, made), 0);
        }
        Some(())
    }

    /// The visited instruction that ends a block, if it is a branch.
    fn branch_of(&self, block: BlockId) -> Option<usize> {
        self.done[block.index()]
            .0
            .clone()
            .next_back()
            .filter(|&last| self.program.visited[last].instruction.ends_block())
    }

    /// The block that forks and then all those between it and `join`, if they have no effect.
    fn ways_to(&self, join: BlockId) -> Option<Vec<BlockId>> {
        let (cfg, body) = (self.program.cfg, &*self.body);
        let is_entered_forward =
            |block: BlockId| cfg.predecessors(block).iter().all(|&it| cfg.rank(it) < cfg.rank(block));
        let (mut blocks, mut seen) = (vec![cfg.dominator(join).filter(|_| is_entered_forward(join))?], 0);
        while let Some(&block) = blocks.get(seen) {
            let (edges, branch) = (&body.outline[block], self.branch_of(block));
            let is_plain_branch = |branch: usize| {
                let instruction = &self.program.visited[branch].instruction;
                let kind = instruction.op().map(|op| (op.effects.flow, op.role(), op.switch));
                kind == Some((Flow::Branch, Role::Ordinary, None))
                    && instruction.anchor.is_none()
                    && instruction.results.is_empty()
            };
            let mut others = self.done[block.index()].0.clone().filter(|&it| Some(it) != branch);
            let is_idle = cfg.rank(block) < cfg.rank(join)
                && is_entered_forward(block)
                && body[block].phis.is_empty()
                && others.all(|it| self.program.visited[it].instruction.is_removable());
            let only_leads_on = edges.leave == Leave::Never
                && edges.next.is_some()
                && !edges.jump.is_some_and(|jump| jump.fixed)
                && branch.is_none_or(is_plain_branch);
            (only_leads_on && (seen == 0 || is_idle) && seen <= MAX_BLOCKS).then_some(())?;
            for next in edges.successors().filter(|&next| next != join) {
                (next != blocks[0]).then_some(())?;
                blocks.extend((!blocks.contains(&next)).then_some(next));
            }
            seen += 1;
        }
        Some(blocks)
    }

    /// What a phi of `join` will hold, once control has reached the end of `block`.
    fn chosen(&mut self, phi: &Phi, block: BlockId, join: BlockId) -> Option<Value> {
        let (taken, next) = (self.body.outline[block].taken, self.body.outline[block].next?);
        let mut by = |to: BlockId| match to == join {
            true => {
                let value = self.meanings.get(phi.from(block)?);
                Some(self.meanings.graph.narrowed(value, self.demands[phi.result.index()]))
            }
            false => self.chosen(phi, to, join),
        };
        let Some(taken) = taken else { return by(next) };
        let (sides, graph) = ([by(taken)?, by(next)?], &mut self.meanings.graph);
        let selected = graph.apply(Operation::Select, &[self.done[block.index()].1?, sides[0], sides[1]]);
        Some(recognize(graph, selected))
    }

    /// Leads the first of the blocks straight to `join`, and leaves only their notes of the others.
    fn bypass(&mut self, blocks: &[BlockId], join: BlockId) {
        self.done[blocks[0].index()].0.end -= usize::from(self.branch_of(blocks[0]).is_some());
        (self.body[blocks[0]].taken, self.body[join].phis) = (0.0, Vec::new());
        let outline = &mut self.body.outline;
        (outline[blocks[0]].taken, outline[blocks[0]].next) = (None, Some(join));
        for &block in &blocks[1..] {
            self.body.abandon(block);
            self.done[block.index()].0 = 0..0;
        }
    }
}
