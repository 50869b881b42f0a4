//! Computes each value in the cheapest way that the rules know, from whatever is at hand.
//!
//! An instruction is weighed together with all that only it needs. So this one search folds constants, reuses common
//! subexpressions, forwards stores to loads, drops idle extensions and selects instructions, and never adds to the cost.

mod branches;

use alloc::{vec, vec::Vec};
use core::ops::Range;

use hashbrown::{HashMap, HashSet};
use lathe_isa::{Guard, Unit, Units, Value};

use super::{
    demand::{demands, wrongly_extended},
    memory::Contents,
};
use crate::{
    analysis::{
        cfg::Cfg,
        evaluator::MemoryAccess,
        graph::{Graph, Node},
        loops::{LoopId, Loops},
        probe::transfers,
    },
    codegen::select::{
        cover::{Cover, Part, Search, Stock},
        rules::{Rules, Transfer},
    },
    function::BlockId,
    ir::{Body, Class, Instruction, Name, Operand, live::Live, meaning::Meanings},
    machine::{
        cost::OVERHEAD,
        env::Env,
        op::{Op, Site},
    },
};

/// How far back the instructions that would die are followed, and the sums that may be built on.
const MAX_CONE: u8 = 7;
const NEARBY: u8 = 3;
/// The most matches that one search tries.
const MAX_MATCHES: u32 = 150;
/// The least that a change must save.
const LEAST_GAIN: f32 = 0.15;
/// What an instruction outside a loop costs inside it, for the register that holds its result.
const HELD: f32 = 0.35;
/// What it costs to keep a value for longer: for each instruction of its block, at most, and across a call.
const KEPT: [f32; 3] = [0.02, 0.8, 1.6];
/// A block outside loops is minor if it runs less than this share as often as the busiest. Then this is all its budget.
const MINOR: f32 = 0.1;
const ONE_INSTRUCTION: f32 = 1.9;
/// What it costs to read an induction after its step, which then needs a copy.
const STALE: f32 = 0.6;

/// An instruction that has been visited.
struct Visited {
    instruction: Instruction,
    block: BlockId,
    cycles: f32,
    is_dead: bool,
}

/// The code so far.
struct Program<'c> {
    cfg: &'c Cfg,
    loops: &'c Loops,
    live: Live,
    scarcity: f32,
    frequencies: Vec<f32>,
    visited: Vec<Visited>,
    /// For each name: its instruction, its block, its readers, and the last visited instruction that mentions it.
    sources: Vec<Option<usize>>,
    blocks: Vec<BlockId>,
    counts: Vec<u32>,
    mentions: Vec<usize>,
    /// The names that have each width of each value.
    holders: HashMap<(Value, u8), Vec<Name>>,
    block: BlockId,
    /// It is in a loop that makes no call, so that constants can stay in registers.
    can_hoist: bool,
    /// It takes so little of the function's time that a long search would not be repaid.
    is_minor: bool,
    /// The first visited instruction of the block, and its last call.
    start: usize,
    call: usize,
    /// For each name that the rest of the block reads, how often.
    awaited: HashMap<Name, u32>,
    /// For each phi of a loop's header, its value on the next trip.
    successors: HashMap<Name, Name>,
}

fn widths(word: u8) -> impl Iterator<Item = u8> {
    [8, 16, 32, 64].into_iter().filter(move |&width| width <= word)
}

impl Program<'_> {
    /// What the instructions of a block cost, against those of the current one.
    fn weight_of(&self, block: BlockId) -> f32 {
        let is_outside = self.loops.innermost(self.block).is_some_and(|id| !self.loops.contains(id, block));
        let share = self.frequencies[block.index()] / self.frequencies[self.block.index()];
        if is_outside { HELD } else { share }
    }

    /// Takes a reader from a name. Gives the cost of what dies, which is listed in `dying`.
    fn release(&mut self, name: Name, depth: u8, dying: &mut Vec<usize>) -> f32 {
        self.counts[name.index()] -= 1;
        let is_idle =
            |visited: &Visited| visited.instruction.results.iter().all(|it| self.counts[it.name.index()] == 0);
        let source = self.sources[name.index()]
            .filter(|&it| depth > 0 && is_idle(&self.visited[it]) && self.visited[it].instruction.is_removable());
        let Some(source) = source else { return 0.0 };
        self.visited[source].is_dead = true;
        dying.push(source);
        let inputs: Vec<Name> = self.visited[source].instruction.inputs.iter().map(|input| input.name).collect();
        let own = self.visited[source].cycles * self.weight_of(self.visited[source].block);
        own + inputs.into_iter().map(|input| self.release(input, depth - 1, dying)).sum::<f32>()
    }

    /// Gives a name a reader, and with that brings back what had died.
    fn acquire(&mut self, name: Name) {
        self.counts[name.index()] += 1;
        if let Some(source) =
            self.sources[name.index()].filter(|&source| core::mem::take(&mut self.visited[source].is_dead))
        {
            (0..self.visited[source].instruction.inputs.len())
                .for_each(|index| self.acquire(self.visited[source].instruction.inputs[index].name));
        }
    }

    /// What it costs to read a name here. `seen` are the instructions that are paid for already.
    fn price(&self, name: Name, seen: &mut Vec<usize>) -> f32 {
        let Some(source) =
            self.sources[name.index()].filter(|source| self.visited[*source].is_dead && !seen.contains(source))
        else {
            return 0.0;
        };
        seen.push(source);
        let Visited { instruction, block, cycles, .. } = &self.visited[source];
        let inputs =
            instruction.inputs.iter().map(|input| if seen.len() < 32 { self.price(input.name, seen) } else { 1.0 });
        cycles * self.weight_of(*block) + inputs.sum::<f32>()
    }

    /// The name that has taken over from a phi by now.
    fn stepped(&self, name: Name) -> Option<Name> {
        let is_made = |next: &Name| {
            self.sources[next.index()].is_some() && self.cfg.dominates(self.blocks[next.index()], self.block)
        };
        self.successors.get(&name).copied().filter(is_made)
    }

    /// What it costs for a name to stay in a register until here.
    fn keeping(&self, name: Name) -> f32 {
        let is_live = self.awaited.get(&name).is_some_and(|&count| count > 0) || self.live.leaves(self.block, name);
        match self.mentions[name.index()] {
            _ if self.stepped(name).is_some() => STALE,
            _ if is_live => 0.0,
            last if last <= self.call => KEPT[2],
            last if last <= self.start => KEPT[1],
            last => KEPT[1].min(KEPT[0] * (self.visited.len() - last) as f32),
        }
    }

    fn offer(&mut self, graph: &mut Graph, name: Name, value: Value) {
        for width in widths(graph.bits) {
            self.holders.entry((graph.extend(value, width, false), width)).or_default().push(name);
        }
    }
}

impl Stock for Program<'_> {
    fn find(&self, graph: &mut Graph, value: Value, bits: u8) -> Option<(f32, Name)> {
        let width = widths(graph.bits).find(|&width| width >= bits)?;
        let holders = self.holders.get(&(graph.extend(value, width, false), width))?.iter().rev().take(8);
        let usable = holders.filter(|name| self.cfg.dominates(self.blocks[name.index()], self.block));
        usable
            .map(|&name| (self.price(name, &mut Vec::new()) + self.scarcity * self.keeping(name), name))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn weight(&self, graph: &Graph, value: Value) -> f32 {
        if self.can_hoist && self.scarcity == 1.0 && graph.as_constant(value).is_some() { 1.5 * HELD } else { 1.0 }
    }
}

struct Combiner<'c, 'p, 'a> {
    env: &'c Env<'p, 'a>,
    rules: &'c Rules,
    body: &'c mut Body,
    program: Program<'c>,
    meanings: Meanings,
    demands: Vec<u8>,
    wrongly_extended: HashSet<Name>,
    contents: Contents,
    /// For each block that has been visited, its instructions and the condition of its branch.
    done: Vec<(Range<usize>, Option<Value>)>,
}

/// `scarcity` multiplies what it costs to keep a value in a register.
pub fn run(env: &Env, rules: &Rules, body: &mut Body, cfg: &Cfg, loops: &Loops, scarcity: f32) {
    let (demands, count) = (demands(env, body, cfg), body.homes.len());
    // A phi's bits are known only while none of its inputs changes.
    let is_exact = |name: Name| demands[name.index()] == env.word_bits && body.home(name).class == Class::General;
    let mut first = Meanings::of(env, body, cfg);
    let meanings = first.knowing_phis(env, body, cfg, is_exact);
    let wrongly_extended = wrongly_extended(body, &mut first, &demands);
    let successors = |id: LoopId| {
        let latch = Some(&loops[id].latches).filter(|latches| latches.len() == 1).map(|latches| latches[0]);
        body[loops[id].header].phis.iter().filter_map(move |phi| Some((phi.result, phi.from(latch?)?)))
    };
    let program = Program {
        cfg,
        loops,
        live: Live::of(body, cfg, |_| true),
        scarcity,
        frequencies: body.blocks.iter().map(|block| block.frequency).collect(),
        visited: Vec::with_capacity(3 * body.instructions().count() / 2),
        sources: vec![None; count],
        blocks: vec![BlockId::ROOT; count],
        counts: body.use_counts(),
        mentions: vec![0; count],
        holders: HashMap::with_capacity(2 * count),
        block: BlockId::ROOT,
        can_hoist: false,
        is_minor: false,
        start: 0,
        call: 0,
        awaited: HashMap::new(),
        successors: loops.ids().flat_map(successors).collect(),
    };
    let calls = |&id: &BlockId| body[id].instructions.iter().any(|it| it.op().is_some_and(Op::is_call));
    let around = |id: BlockId| core::iter::successors(loops.innermost(id), |&id| loops[id].parent).take(8);
    let calling: HashSet<LoopId> = body.ids().filter(calls).flat_map(around).collect();
    let busiest = body.blocks.iter().map(|block| block.frequency).fold(0.0, f32::max);
    let done = vec![(0..0, None); body.blocks.len()];
    let mut ends = vec![Contents::default(); body.blocks.len()];
    let mut combiner = Combiner {
        env,
        rules,
        body,
        program,
        meanings,
        demands,
        wrongly_extended,
        contents: Contents::default(),
        done,
    };
    for &id in &cfg.order {
        combiner.contents = cfg.sole_predecessor(id).map(|from| ends[from.index()].clone()).unwrap_or_default();
        combiner.program.can_hoist = loops.innermost(id).is_some_and(|id| !calling.contains(&id));
        combiner.program.is_minor =
            loops.innermost(id).is_none() && combiner.program.frequencies[id.index()] < MINOR * busiest;
        combiner.block(id);
        ends[id.index()] = core::mem::take(&mut combiner.contents);
    }
    let Combiner { program, done, .. } = combiner;
    for (number, visited) in program.visited.into_iter().enumerate() {
        if done[visited.block.index()].0.contains(&number) {
            body[visited.block].instructions.push(visited.instruction);
        }
    }
    body.clean();
}

impl Combiner<'_, '_, '_> {
    fn block(&mut self, id: BlockId) {
        let (instructions, program) = (core::mem::take(&mut self.body[id].instructions), &mut self.program);
        (program.block, program.start) = (id, program.visited.len());
        program.awaited.clear();
        instructions
            .iter()
            .flat_map(|it| &it.inputs)
            .for_each(|input| *program.awaited.entry(input.name).or_default() += 1);
        self.replace_branches(id);
        self.meanings.enter(self.body, self.program.cfg, id);
        for name in self.body[id].phis.iter().map(|phi| phi.result).collect::<Vec<Name>>() {
            self.declare(name, None);
        }
        let free = self.body.free_flags(self.env, &self.program.live, id, &instructions);
        let is_guarded = |index: usize| {
            instructions.get(index).and_then(Instruction::op).is_some_and(|op| op.guard() != Guard::Always)
        };
        let openers: Vec<f32> = (0..instructions.len())
            .map(|index| {
                f32::from(is_guarded(index)) * OVERHEAD
                    / if is_guarded(index + 1) || is_guarded(index.wrapping_sub(1)) { 2.5 } else { 1.0 }
            })
            .collect();
        for ((instruction, free), opener) in instructions.into_iter().zip(free).zip(openers) {
            self.visit(instruction, free, opener);
            self.program.call =
                if self.last().op().is_some_and(Op::is_call) { self.program.visited.len() } else { self.program.call };
        }
        self.done[id.index()].0 = self.program.start..self.program.visited.len();
    }

    fn last(&self) -> &Instruction {
        &self.program.visited[self.program.visited.len() - 1].instruction
    }

    fn declare(&mut self, name: Name, source: Option<usize>) {
        let (program, home) = (&mut self.program, self.body.home(name));
        (program.sources[name.index()], program.blocks[name.index()]) = (source, program.block);
        program.mentions[name.index()] = program.visited.len() + usize::from(source.is_none());
        if home.class == Class::General && !home.is_bound {
            let value = self.meanings.get(name);
            program.offer(&mut self.meanings.graph, name, value);
        }
    }

    /// Appends an instruction whose results have their meanings, and whose inputs have been acquired.
    fn append(&mut self, instruction: Instruction, opener: f32) {
        let cycles = instruction
            .op()
            .map_or(0.0, |op| self.env.cycles(op) + opener + f32::from(self.env.isa.size(op.instruction)) / 256.0);
        let (results, number): (Vec<Name>, _) =
            (instruction.results.iter().map(|it| it.name).collect(), self.program.visited.len());
        instruction.inputs.iter().for_each(|input| self.program.mentions[input.name.index()] = number + 1);
        self.program.visited.push(Visited { instruction, block: self.program.block, cycles, is_dead: false });
        results.into_iter().for_each(|name| self.declare(name, Some(number)));
    }

    fn append_new(&mut self, instruction: Instruction, serial: u32) {
        let (program, count) = (&mut self.program, self.body.homes.len());
        program.sources.resize(count, None);
        program.blocks.resize(count, program.block);
        program.counts.resize(count, 0);
        program.mentions.resize(count, 0);
        instruction.inputs.iter().for_each(|input| program.acquire(input.name));
        self.meanings.evaluate(self.env, self.body, program.cfg, program.block, &instruction);
        self.append(Instruction { serial, ..instruction }, 0.0);
    }

    fn visit(&mut self, instruction: Instruction, free: Units, opener: f32) {
        let outcome = self.meanings.evaluate(self.env, self.body, self.program.cfg, self.program.block, &instruction);
        self.done[self.program.block.index()].1 = outcome.condition;
        let known = instruction
            .op()
            .map(|op| self.contents.follow(&mut self.meanings.graph, op, &outcome.accesses))
            .unwrap_or_default();
        for result in instruction.results.iter().filter(|_| !known.is_empty()) {
            let mut replace =
                |_: &mut Graph, node| known.iter().find(|known| known.0 == node).map_or(node, |known| known.1);
            let value = self.meanings.get(result.name);
            let value = self.meanings.graph.rewrite(value, 2, &mut replace);
            self.meanings.set(result.name, value);
        }
        let is_done = instruction.op().is_some_and(|op| {
            let is_value = instruction.is_removable() && (instruction.is_pure() || !known.is_empty());
            is_value && self.recompute(&instruction, op, free, opener).is_some()
                || self.readdress(&instruction, op, &outcome.accesses, free).is_some()
        });
        instruction
            .inputs
            .iter()
            .for_each(|input| _ = self.program.awaited.entry(input.name).and_modify(|count| *count -= 1));
        if !is_done {
            self.append(instruction, opener);
        }
    }

    /// Looks for a cover that costs less than `own` and all that only `inputs` need.
    fn improve(
        &mut self,
        inputs: &[Name],
        own: f32,
        free: Units,
        seek: impl FnOnce(&mut Search, f32) -> Option<(f32, alloc::rc::Rc<Cover>)>,
    ) -> Option<alloc::rc::Rc<Cover>> {
        let mut dying = Vec::new();
        let steps = inputs.iter().filter_map(|&name| self.program.stepped(name));
        let mut nearby: Vec<Value> = steps.map(|name| self.meanings.get(name)).collect();
        let own = own + STALE * nearby.len() as f32;
        let budget =
            own + inputs.iter().map(|&name| self.program.release(name, MAX_CONE, &mut dying)).sum::<f32>() - LEAST_GAIN;
        let budget = if self.program.is_minor { budget.min(ONE_INSTRUCTION) } else { budget };
        if budget > 1.0 {
            inputs.iter().for_each(|&name| self.gather(name, NEARBY, &mut nearby));
        }
        let found = seek(
            &mut Search::new(self.env, self.rules, &mut self.meanings.graph, &self.program, &nearby, free, MAX_MATCHES),
            budget,
        );
        if found.is_none() {
            inputs.iter().for_each(|&name| self.program.acquire(name));
        }
        Some(found?.1)
    }

    /// Lists the sums that a name is made from.
    fn gather(&self, name: Name, depth: u8, nearby: &mut Vec<Value>) {
        let value = self.meanings.get(name);
        let inner = crate::analysis::facts::extension(&self.meanings.graph, value).map_or(value, |it| it.0);
        if matches!(self.meanings.graph[inner], Node::Sum(_)) && !nearby.contains(&value) {
            nearby.push(value);
        }
        let source = self.program.sources[name.index()]
            .filter(|_| depth > 0 && nearby.len() < 8)
            .map(|it| &self.program.visited[it].instruction);
        source
            .filter(|it| it.is_pure())
            .iter()
            .flat_map(|it| &it.inputs)
            .for_each(|input| self.gather(input.name, depth - 1, nearby));
    }

    fn recompute(&mut self, instruction: &Instruction, op: &Op, free: Units, opener: f32) -> Option<()> {
        let mut used =
            instruction.results.iter().map(|result| result.name).filter(|name| self.program.counts[name.index()] > 0);
        let (result, None) = (used.next()?, used.next()) else { return None };
        let home = Some(self.body.home(result)).filter(|home| home.class == Class::General && !home.is_bound)?;
        let (value, bits) = (self.meanings.get(result), self.demands[result.index()]);
        let inputs: Vec<Name> = instruction.inputs.iter().map(|input| input.name).collect();
        let cover = self
            .improve(&inputs, self.env.cycles(op) + opener, free, |search, budget| search.value(value, bits, budget))?;
        let made = self.build(&cover, op.site, instruction.serial, &mut Vec::new());
        self.body.homes[made.index()].unit = self.body.home(made).unit.or(home.unit);
        self.append_new(Instruction::copy(result, made), instruction.serial);
        Some(())
    }

    /// Gives an access a cheaper address, or a load the extension that its readers want.
    fn readdress(&mut self, instruction: &Instruction, op: &Op, accesses: &[MemoryAccess], free: Units) -> Option<()> {
        let is_plain = instruction.anchor.is_none()
            && op.guard() == Guard::Always
            && !op.is_vector()
            && !op.is_pure()
            && !instruction.ends_block();
        let &[access] = accesses else { return None };
        (is_plain && op.instruction.symbolic().is_none() && instruction.results.len() == usize::from(!access.is_store))
            .then_some(())?;
        let can_die =
            |name: Name| self.program.counts[name.index()] == 1 && self.program.sources[name.index()].is_some();
        let flips = instruction.results.iter().any(|result| self.wrongly_extended.contains(&result.name));
        let may_gain = |input: &Operand| can_die(input.name) || self.program.stepped(input.name).is_some();
        (flips || instruction.inputs.iter().any(may_gain)).then_some(())?;
        let &[(unit, is_signed)] = &transfers(self.env, op)?[..] else { return None };
        let operands = if access.is_store { &instruction.inputs } else { &instruction.results };
        let data = operands.iter().find(|operand| operand.register.first == unit)?.name;
        let is_float = Some(self.body.home(data)).filter(|home| !home.is_bound)?.class == Class::Float;
        let is_signed = is_signed != flips;
        let transfer = Transfer { bytes: access.bytes, is_store: access.is_store, is_signed, is_float };
        let mut inputs: Vec<Name> = instruction.inputs.iter().map(|input| input.name).collect();
        inputs.retain(|&name| name != data);
        let cover = self.improve(&inputs, self.env.cycles(op) + f32::from(flips), free, |search, budget| {
            search.access(transfer, access.address, budget)
        })?;
        let Cover::Make(form, parts) = &*cover else { return None };
        let register = if is_float { self.rules.float } else { self.rules.placeholders[0] };
        let mut known = self.inputs(parts, op.site, instruction.serial, &mut Vec::new());
        known.push((register, data));
        for mut made in self.rules.instantiate(self.env, self.body, form, op.site, &mut known) {
            made.results.iter_mut().for_each(|result| result.name = data);
            made.op_mut().into_iter().for_each(|new| new.memory = op.memory);
            let value = self.meanings.get(data);
            let value = if flips { self.meanings.graph.extend(value, 8 * access.bytes, is_signed) } else { value };
            self.program.counts[data.index()] -= u32::from(access.is_store);
            self.append_new(made, instruction.serial);
            self.meanings.set(data, value);
            self.declare_again(data, access.is_store);
        }
        Some(())
    }

    /// A load that is made anew still gives the value that later loads were told of.
    fn declare_again(&mut self, data: Name, is_store: bool) {
        if !is_store {
            self.declare(data, Some(self.program.visited.len() - 1));
        }
    }

    fn inputs<'c>(
        &mut self,
        parts: &'c [Part],
        site: Site,
        serial: u32,
        built: &mut Vec<(&'c Cover, Name)>,
    ) -> Vec<(Unit, Name)> {
        parts
            .iter()
            .map(|part| (self.rules.placeholders[2 + part.index], self.build(&part.cover, site, serial, built)))
            .collect()
    }

    /// Appends a cover's instructions. `built` are the parts that have been made.
    fn build<'c>(&mut self, cover: &'c Cover, site: Site, serial: u32, built: &mut Vec<(&'c Cover, Name)>) -> Name {
        let (form, parts) = match cover {
            Cover::Have(name) => return *name,
            _ if let Some(known) = built.iter().find(|known| core::ptr::eq(known.0, cover)) => return known.1,
            Cover::Make(form, parts) => (form, parts),
        };
        let mut known = self.inputs(parts, site, serial, built);
        for instruction in self.rules.instantiate(self.env, self.body, form, site, &mut known) {
            self.append_new(instruction, serial);
        }
        let result = known.iter().rfind(|known| known.0 == self.rules.placeholders[0]).map_or(Name(0), |known| known.1);
        built.push((cover, result));
        result
    }
}
