//! Which names are live at the edges of each block. Each name's life is followed back from its uses, so the work is
//! in proportion to the answer.

use alloc::{vec, vec::Vec};

use lathe_isa::Units;

use super::{Body, Instruction, Name};
use crate::{analysis::cfg::Cfg, function::BlockId, machine::env::Env};

pub struct Live {
    /// For each block, in order. A block's own phis are not among those that enter it.
    entering: Vec<Vec<Name>>,
    leaving: Vec<Vec<Name>>,
}

/// What one block does with a name, before anything else.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Writes,
    Reads,
    /// A phi of a successor reads it.
    HandsOn,
}

impl Body {
    /// For each of a block's instructions, the flags whose values nothing after it reads.
    pub fn free_flags(&self, env: &Env, live: &Live, block: BlockId, instructions: &[Instruction]) -> Vec<Units> {
        let bound = |names: &mut dyn Iterator<Item = Name>| {
            names.filter_map(|name| self.home(name).binding()).collect::<Units>()
        };
        let (mut busy, mut free) =
            (bound(&mut live.leaving(block).iter().copied()), vec![Units::NONE; instructions.len()]);
        for (instruction, free) in instructions.iter().zip(&mut free).rev() {
            *free = env.convention.flags - env.convention.preserved - busy;
            busy -= bound(&mut instruction.results.iter().map(|result| result.name));
            busy |= bound(&mut instruction.inputs.iter().map(|input| input.name));
        }
        free
    }
}

impl Live {
    /// The lives of the names that `counts` accepts.
    pub fn of(body: &Body, cfg: &Cfg, counts: impl Fn(Name) -> bool) -> Self {
        let (mut events, mut written) = (Vec::new(), vec![BlockId::ROOT; body.homes.len()]);
        for &id in &cfg.order {
            for phi in &body[id].phis {
                written[phi.result.index()] = id;
                events.extend(counts(phi.result).then_some((phi.result, Event::Writes, id)));
                let inputs = phi.inputs.iter().filter(|input| counts(input.1));
                events.extend(inputs.map(|&(from, name)| (name, Event::HandsOn, from)));
            }
            for instruction in &body[id].instructions {
                let exposed = instruction.inputs.iter().filter(|it| counts(it.name) && written[it.name.index()] != id);
                events.extend(exposed.map(|input| (input.name, Event::Reads, id)));
                for result in instruction.results.iter().filter(|it| counts(it.name)) {
                    written[result.name.index()] = id;
                    events.push((result.name, Event::Writes, id));
                }
            }
        }
        Self::from_events(cfg, body.blocks.len(), events)
    }

    pub fn from_events(cfg: &Cfg, blocks: usize, mut events: Vec<(Name, Event, BlockId)>) -> Self {
        let mut live = Self { entering: vec![Vec::new(); blocks], leaving: vec![Vec::new(); blocks] };
        let (mut writes, mut work) = (vec![None; blocks], Vec::new());
        events.sort_unstable();
        for (name, event, block) in events {
            let add = |list: &mut Vec<Name>| list.last() != Some(&name) && (list.push(name), true).1;
            match event {
                Event::Writes => writes[block.index()] = Some(name),
                Event::Reads if add(&mut live.entering[block.index()]) => work.extend(cfg.predecessors(block)),
                Event::Reads => {}
                Event::HandsOn => work.push(block),
            }
            while let Some(block) = work.pop() {
                if add(&mut live.leaving[block.index()])
                    && writes[block.index()] != Some(name)
                    && add(&mut live.entering[block.index()])
                {
                    work.extend(cfg.predecessors(block));
                }
            }
        }
        live
    }

    pub fn entering(&self, block: BlockId) -> &[Name] {
        &self.entering[block.index()]
    }

    pub fn leaving(&self, block: BlockId) -> &[Name] {
        &self.leaving[block.index()]
    }

    pub fn enters(&self, block: BlockId, name: Name) -> bool {
        self.entering(block).binary_search(&name).is_ok()
    }

    pub fn leaves(&self, block: BlockId, name: Name) -> bool {
        self.leaving(block).binary_search(&name).is_ok()
    }
}
