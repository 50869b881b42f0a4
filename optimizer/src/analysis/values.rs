//! The SSA form of a function: which value each unit holds at each point.
//!
//! Blocks are evaluated when a pass first asks about them, so code far from any loop costs nothing.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use lathe_assembler::SortByRank;
use lathe_isa::{Flow, Role, Unit, Units, Value};

use super::{
    cfg::Cfg,
    evaluator::{Evaluator, MemoryAccess, Outcome},
    graph::{Graph, Node},
    loops::Loops,
};
use crate::{
    function::{At, BlockId, Function},
    machine::{env::Env, op::Op},
};

/// How many joins in a row are searched for a value that all their paths agree on.
const JOIN_DEPTH: u8 = 4;
/// A search up the dominators leaves its answer at one block in this many, which keeps both time and memory small.
const REMEMBERED: usize = 8;
/// From this far into a block, a unit's writers are listed once instead of searched for each time.
const LONG_BLOCK: usize = 256;

/// Where an instruction's inputs, stated outputs and accesses start.
#[derive(Clone, Copy, Default)]
struct Record {
    inputs: u32,
    writes: u32,
    accesses: u32,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    defines: Units,
    merges: Units,
    /// Its first record, once it is evaluated.
    records: Option<u32>,
    condition: Option<Value>,
}

pub struct Values<'s, 'p, 'a> {
    pub graph: Graph,
    env: &'s Env<'p, 'a>,
    function: &'s Function,
    cfg: &'s Cfg,
    loops: Option<&'s Loops>,
    blocks: Vec<BlockState>,
    records: Vec<Record>,
    inputs: Vec<(Unit, Value)>,
    outcome: Outcome,
    entries: HashMap<(BlockId, Unit), Value>,
    writers: HashMap<(BlockId, Unit), Vec<usize>>,
}

/// What may differ after an instruction. A call that a compiler has described keeps to the convention.
fn lost(env: &Env, function: &Function, op: &Op) -> Units {
    let (convention, is_plain) = (&env.convention, op.is_declared && op.effects.flow == Flow::Call);
    let kept = (convention.preserved & convention.general) - convention.stack_pointer - function.contract.reserved;
    if is_plain { !kept | op.writes() } else { op.clobbers() }
}

impl<'s, 'p, 'a> Values<'s, 'p, 'a> {
    pub fn new(env: &'s Env<'p, 'a>, function: &'s Function, cfg: &'s Cfg) -> Self {
        let graph = Graph::new(env.word_bits);
        let (blocks, records, inputs) = Default::default();
        Self {
            graph,
            env,
            function,
            cfg,
            loops: None,
            blocks,
            records,
            inputs,
            outcome: Outcome::default(),
            entries: HashMap::new(),
            writers: HashMap::new(),
        }
    }

    /// Takes loads from invariant addresses in innermost loops to be invariant. The caller must check that at run time.
    pub fn assume_steady_loads(&mut self, loops: &'s Loops) {
        self.loops = Some(loops);
    }

    /// A unit needs a phi where it is defined between a join's dominator and one of its predecessors.
    fn place_phis(&mut self) {
        let defines =
            |block: &crate::function::Block| block.ops.iter().map(|op| lost(self.env, self.function, op)).collect();
        self.blocks = self
            .function
            .blocks
            .iter()
            .map(|block| BlockState { defines: defines(block), ..BlockState::default() })
            .collect();
        self.function[BlockId::ROOT].fan.iter().for_each(|entry| self.blocks[entry.index()].merges = Units::ALL);
        for &block in &self.cfg.order {
            if let Some((after, counter)) = self.unstepped(block) {
                self.blocks[after.index()].merges |= counter;
            }
        }
        let cfg = self.cfg;
        let mut joins: Vec<BlockId> =
            cfg.order.iter().copied().filter(|&join| cfg.predecessors(join).len() > 1).collect();
        // From the leaves of the dominator tree upward, a path that one join has walked is one step for the next.
        joins.sort_by_rank(|&join| -i64::from(cfg.dominator(join).map_or(0, |above| cfg.rank(above))));
        let (mut changed, mut path) = (true, Vec::new());
        while core::mem::take(&mut changed) {
            let mut shortcuts: Vec<Option<(BlockId, Units)>> = vec![None; self.blocks.len()];
            for &join in &joins {
                let set_in = |block: BlockId| self.blocks[block.index()].defines | self.blocks[block.index()].merges;
                let (above, mut merges) = (cfg.dominator(join), self.blocks[join.index()].merges);
                for mut top in cfg.predecessors(join).iter().copied().filter(|&from| Some(from) != above) {
                    while let Some(parent) = cfg.dominator(top).filter(|&parent| Some(parent) != above) {
                        let (next, units) = shortcuts[top.index()].unwrap_or((parent, set_in(top)));
                        path.push((core::mem::replace(&mut top, next), units));
                    }
                    let below_top = path.drain(..).rfold(Units::NONE, |higher, (block, units)| {
                        shortcuts[block.index()].insert((top, higher | units)).1
                    });
                    merges |= below_top | set_in(top);
                }
                changed |= core::mem::replace(&mut self.blocks[join.index()].merges, merges) != merges;
            }
        }
    }

    /// Where a hardware loop that counts in a general register goes when it ends or is skipped. The register is not
    /// written on that edge, whatever the branch's meaning says.
    fn unstepped(&self, block: BlockId) -> Option<(BlockId, Units)> {
        let block = &self.function[block];
        let branch = block.ops.last()?;
        let after = match branch.role() {
            Role::LoopEnd { .. } => block.next,
            Role::LoopStart { .. } => block.taken,
            _ => None,
        };
        Some((after?, branch.writes() & self.env.convention.general))
    }

    /// Evaluates a block and those that dominate it.
    pub fn evaluate(&mut self, block: BlockId) {
        if self.blocks.is_empty() {
            self.place_phis();
        }
        let chain = core::iter::successors(Some(block), |&block| self.cfg.dominator(block));
        let missing: Vec<BlockId> = chain.take_while(|block| self.blocks[block.index()].records.is_none()).collect();
        missing.into_iter().rev().for_each(|block| self.evaluate_one(block));
    }

    fn evaluate_one(&mut self, block: BlockId) {
        let (env, function) = (self.env, self.function);
        self.blocks[block.index()].records = Some(self.records.len() as u32);
        self.records.push(self.mark());
        let steady = self.loops.and_then(|loops| Some((loops, loops.innermost(block)?)));
        let steady = steady.filter(|&(loops, id)| loops[id].height == 0 && loops.on_every_trip(self.cfg, id, block));
        let mut writer = [None; Unit::COUNT];
        for (at, op) in function.positions(block) {
            if op.is_call() {
                lost(env, function, op).iter().for_each(|unit| writer[usize::from(unit.0)] = Some(at.index));
            } else {
                let first = self.inputs.len();
                for unit in op.reads.iter() {
                    let value = match writer[usize::from(unit.0)] {
                        Some(index) => self.written(At { block, index }, unit),
                        None => self.merged(block, unit, JOIN_DEPTH),
                    };
                    self.inputs.push((unit, value));
                }
                let (graph, inputs, outcome) = (&mut self.graph, &self.inputs[first..], &mut self.outcome);
                Evaluator { env, function, graph, at, rank: self.cfg.rank(block), inputs, outcome, steady }
                    .evaluate(op);
                op.writes().iter().for_each(|unit| writer[usize::from(unit.0)] = Some(at.index));
            }
            self.records.push(self.mark());
        }
        self.blocks[block.index()].condition =
            self.outcome.condition.take().filter(|_| function[block].ends_in_branch());
    }

    fn mark(&self) -> Record {
        Record {
            inputs: self.inputs.len() as u32,
            writes: self.outcome.writes.len() as u32,
            accesses: self.outcome.accesses.len() as u32,
        }
    }

    fn span(&self, at: At, field: fn(&Record) -> u32) -> core::ops::Range<usize> {
        let index = (self.blocks[at.block.index()].records.unwrap_or_default() + at.index) as usize;
        field(&self.records[index]) as usize..field(&self.records[index + 1]) as usize
    }

    fn written(&mut self, at: At, unit: Unit) -> Value {
        let stated =
            self.outcome.writes[self.span(at, |record| record.writes)].iter().rfind(|(known, _)| *known == unit);
        stated.map(|&(_, value)| value).unwrap_or_else(|| self.leaf(Node::Opaque(at, unit), at.block, unit))
    }

    fn leaf(&mut self, node: Node, block: BlockId, unit: Unit) -> Value {
        self.graph.leaf(node, (self.cfg.rank(block), block), self.env.backend.unit_bits(unit))
    }

    /// The value on entry to a block whose dominators are evaluated.
    fn merged(&mut self, block: BlockId, unit: Unit, depth: u8) -> Value {
        let (mut at, mut passed) = (block, Vec::new());
        let value = loop {
            match self.entries.get(&(at, unit)) {
                Some(&known) if passed.len() < REMEMBERED => return known,
                Some(&known) => break known,
                None => passed.push(at),
            }
            match self.cfg.dominator(at).filter(|_| !self.blocks[at.index()].merges.contains(unit)) {
                Some(above) if self.blocks[above.index()].defines.contains(unit) => {
                    break self.held(self.function.end(above), unit, depth);
                }
                Some(above) => at = above,
                None => break self.agreed(at, unit, depth).unwrap_or_else(|| self.leaf(Node::Phi(at, unit), at, unit)),
            }
        };
        self.entries.extend(passed.into_iter().rev().step_by(REMEMBERED).map(|block| ((block, unit), value)));
        value
    }

    /// The value that every path into a join gives, if those paths are evaluated and none comes round a loop.
    fn agreed(&mut self, join: BlockId, unit: Unit, depth: u8) -> Option<Value> {
        let (cfg, depth) = (self.cfg, depth.checked_sub(1)?);
        let ready = |from: &BlockId| {
            let is_unstepped = self.unstepped(*from).is_some_and(|(to, units)| to == join && units.contains(unit));
            !is_unstepped
                && *from != BlockId::ROOT
                && cfg.rank(*from) < cfg.rank(join)
                && self.blocks[from.index()].records.is_some()
        };
        if cfg.predecessors(join).len() > 4 || !cfg.predecessors(join).iter().all(ready) {
            return None;
        }
        let mut values = cfg.predecessors(join).iter().map(|&from| self.held(self.function.end(from), unit, depth));
        let first = values.next()?;
        values.all(|value| value == first).then_some(first)
    }

    fn held(&mut self, at: At, unit: Unit, depth: u8) -> Value {
        let (ops, index) = (&self.function[at.block].ops, at.index as usize);
        let (env, function) = (self.env, self.function);
        let writes = |op: &Op| lost(env, function, op).contains(unit);
        let writer = if index < LONG_BLOCK {
            ops[..index].iter().rposition(writes)
        } else {
            let list = || (0..ops.len()).filter(|&index| writes(&ops[index])).collect();
            let writers: &Vec<usize> = self.writers.entry((at.block, unit)).or_insert_with(list);
            writers[..writers.partition_point(|&writer| writer < index)].last().copied()
        };
        match writer {
            Some(index) => self.written(at.block.at(index), unit),
            None => self.merged(at.block, unit, depth),
        }
    }

    /// The value of a unit just before `at`. This searches the block; [`Self::input`] does not.
    pub fn before(&mut self, at: At, unit: Unit) -> Value {
        self.evaluate(at.block);
        self.held(at, unit, JOIN_DEPTH)
    }

    pub fn at_end(&mut self, block: BlockId, unit: Unit) -> Value {
        self.before(self.function.end(block), unit)
    }

    /// The value of a unit that an instruction reads.
    pub fn input(&mut self, at: At, unit: Unit) -> Value {
        self.evaluate(at.block);
        let read = self.inputs[self.span(at, |record| record.inputs)].iter().find(|(known, _)| *known == unit);
        read.map(|&(_, value)| value).unwrap_or_else(|| self.before(at, unit))
    }

    /// The value of a unit that an instruction writes.
    pub fn output(&mut self, at: At, unit: Unit) -> Value {
        if self.function[at].is_call() {
            return self.before(at.block.at(at.index as usize + 1), unit);
        }
        self.evaluate(at.block);
        self.written(at, unit)
    }

    /// The accesses that an instruction's row states, leaving out loads of known literals.
    pub fn accesses(&mut self, at: At) -> &[MemoryAccess] {
        self.evaluate(at.block);
        &self.outcome.accesses[self.span(at, |record| record.accesses)]
    }

    /// A value that is not zero when the branch that ends `block` is taken.
    pub fn condition(&mut self, block: BlockId) -> Option<Value> {
        self.evaluate(block);
        self.blocks[block.index()].condition
    }
}
