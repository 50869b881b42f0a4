//! Copies instructions and blocks under new names, and joins the copies with their originals.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Block, Body, Instruction, Name, Phi, live::Live};
use crate::{
    analysis::cfg::Cfg,
    function::{BlockId, edit::Position},
};

/// What has been copied, and to what.
#[derive(Default)]
pub struct Copies {
    pub names: HashMap<Name, Name>,
    pub blocks: HashMap<BlockId, BlockId>,
}

impl Copies {
    pub fn name(&self, name: Name) -> Name {
        self.names.get(&name).copied().unwrap_or(name)
    }

    fn block(&self, block: BlockId) -> BlockId {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    fn define(&mut self, body: &mut Body, name: Name) -> Name {
        let copy = body.name(body.home(name));
        self.names.insert(name, copy);
        copy
    }

    /// An instruction that reads the latest copies of its inputs.
    pub fn instruction(&mut self, body: &mut Body, mut instruction: Instruction) -> Instruction {
        instruction.inputs.iter_mut().for_each(|input| input.name = self.name(input.name));
        instruction.results.iter_mut().for_each(|result| result.name = self.define(body, result.name));
        Instruction { serial: 0, ..instruction }
    }

    /// Copies blocks, which are in the order of `cfg`, and lays them out as they were after `last`. Their edges to
    /// other blocks lead there too. Phis keep their inputs from other blocks.
    pub fn of(body: &mut Body, cfg: &Cfg, blocks: &[BlockId], mut last: BlockId) -> Self {
        let (mut copies, mut layout) = (Self::default(), blocks.to_vec());
        layout.sort_unstable_by_key(|&block| cfg.position(block));
        for block in layout {
            let Block { frame, frequency, taken, .. } = body[block];
            last = body.add_block(Block { frame, frequency, taken, ..Block::default() }, Position::After(last));
            copies.blocks.insert(block, last);
        }
        for &block in blocks {
            let (copy, Block { mut phis, instructions, .. }) = (copies.block(block), body[block].clone());
            phis.iter_mut().for_each(|phi| phi.result = copies.define(body, phi.result));
            body[copy].instructions = instructions.into_iter().map(|it| copies.instruction(body, it)).collect();
            body[copy].phis = phis;
        }
        for &block in blocks {
            let (copy, edges) = (copies.block(block), body.outline[block].clone());
            let made = &mut body.outline[copy];
            [made.taken, made.next] = [edges.taken, edges.next].map(|edge| edge.map(|to| copies.block(to)));
            (made.leave, made.heat) = (edges.leave, edges.heat);
            for input in body[copy].phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
                *input = (copies.block(input.0), copies.name(input.1));
            }
            for exit in edges.successors().filter(|to| !copies.blocks.contains_key(to)) {
                for phi in &mut body[exit].phis {
                    phi.inputs.extend(phi.from(block).map(|name| (copy, copies.name(name))));
                }
            }
        }
        copies
    }

    /// Makes the code after the blocks read whichever of a name and its copy has been set. `live` is from before the
    /// copy, and has only the names that the blocks define.
    pub fn join(&self, body: &mut Body, live: &Live, first_new: BlockId) {
        let cfg = Cfg::of(&body.outline);
        let is_outside = |id: &BlockId| *id < first_new && !self.blocks.contains_key(id);
        // What each name is called in each block outside.
        let mut aliases: HashMap<(BlockId, Name), Name> = HashMap::new();
        let at_end = |aliases: &HashMap<_, Name>, block: BlockId, name: Name| match block >= first_new {
            true => self.name(name),
            false => aliases.get(&(block, name)).copied().unwrap_or(name),
        };
        let mut joins = Vec::new();
        for id in cfg.order.iter().copied().filter(is_outside) {
            for &name in live.entering(id) {
                let alias = match cfg.sole_predecessor(id) {
                    Some(from) => at_end(&aliases, from, name),
                    None => joins.push_mut((id, name, body.name(body.home(name)))).2,
                };
                aliases.insert((id, name), alias);
            }
        }
        for id in body.ids() {
            let Block { phis, instructions, .. } = &mut body[id];
            for input in phis.iter_mut().flat_map(|phi| &mut phi.inputs).filter(|input| is_outside(&input.0)) {
                input.1 = at_end(&aliases, input.0, input.1);
            }
            for input in instructions.iter_mut().flat_map(|it| &mut it.inputs).filter(|_| is_outside(&id)) {
                input.name = at_end(&aliases, id, input.name);
            }
        }
        for (id, name, result) in joins {
            let inputs = cfg.predecessors(id).iter().map(|&from| (from, at_end(&aliases, from, name))).collect();
            body[id].phis.push(Phi { result, inputs });
        }
    }
}
