//! Makes one predicated loop of a vector loop and the scalar loop that does its remainder.
//!
//! The scalar loop gives the plan. If the vector loop does just what that plan does, on the elements before, then the
//! plan can start where the vector loop starts. Both loops stay as the fallback.

use alloc::{vec, vec::Vec};

use lathe_isa::{Condition, Flow, Operation, Units, Value};

use super::{
    VectorUnit,
    candidate::Candidate,
    kernel::Check,
    lowering::Job,
    plan::{Kind, Plan},
    request::Request,
    version::Version,
};
use crate::{
    analysis::{
        Analyses,
        graph::{Graph, Node},
        loops::LoopId,
    },
    codegen::select::Tables,
    function::BlockId,
    machine::op::Op,
    peephole::prepare::screen,
};

/// How many blocks may lie between the loops, and how deep a value is followed back through them.
const REACH: usize = 6;
const DEPTH: u8 = 10;

/// The way from a vector loop of one block, which comes first, to a scalar loop's preheader.
struct Path {
    id: LoopId,
    blocks: Vec<BlockId>,
    trips: Value,
}

pub fn merge(
    analyses: &mut Analyses,
    id: LoopId,
    unit: &'static dyn VectorUnit,
    tables: &Tables,
) -> Option<(Version, Candidate)> {
    let blocks = way_back(analyses, vec![analyses.loops[id].preheader?])?;
    let vector_loop = analyses.loops.innermost(blocks[0])?;
    let preheader = screen(analyses, vector_loop).ok()?;
    let is_free = |op: &Op| !op.accesses_memory() || op.is_pure() || op.memory.is_ordinary();
    let mut between = blocks.iter().map(|&block| &analyses.function[block]);
    between.all(|block| !block.has_barrier && block.ops.iter().all(is_free)).then_some(())?;
    let facts = analyses.facts_in(preheader);
    let path = Path { id: vector_loop, trips: analyses.trip_count(vector_loop, &facts).ok()?.trips, blocks };
    let mut candidate = Candidate::of(analyses, id, false, unit).ok()?;
    let kernel = &candidate.kernel;
    let exit =
        candidate.exit.as_ref().filter(|_| kernel.hoisted.is_empty() && kernel.unrolled == 1 && !kernel.is_mirrored)?;
    let (plan, done) = [8, 16, 32].into_iter().find_map(|bits| {
        let mut plan = Plan::of(analyses, &candidate, unit, &tables.lanes, bits).ok()?;
        let done = analyses.values.graph.scale(path.trips, unit.shape(&plan, 1).lanes);
        path.start_earlier(analyses, &mut plan, unit, tables, done).map(|()| (plan, done))
    })?;

    let left = path.resolve(analyses, candidate.trips);
    // Where the scalar loop makes no trip, only its inductions and totals come out right.
    let is_carried = ((exit.live & candidate.written) - analyses.liveness.live_in(candidate.header)).is_empty();
    let mut checks =
        path.conditions(analyses, Some(exit.block).filter(|_| is_carried && kernel.delayed.is_empty()), left)?;
    let ops = path.blocks.iter().flat_map(|&block| &analyses.function[block].ops);
    let skipped = ops.map(Op::writes).collect::<Units>() - candidate.written - analyses.env.convention.sticky;
    for unit in (skipped & exit.live & analyses.scalars()).iter() {
        candidate.ends.push((unit, analyses.values.at_end(candidate.preheader, unit)));
    }
    let earlier = analyses.values.graph.subtract(candidate.trip, done);
    let mut shifted = |value| {
        let value = path.resolve(analyses, value);
        candidate.kernel.substitute(analyses, value, &[(candidate.trip, earlier)])
    };
    checks.extend(candidate.kernel.checks.iter().map(|&(relation, a, b)| (relation, shifted(a), shifted(b))));
    let ends = candidate.ends.iter().map(|&(unit, value)| (unit, shifted(value))).collect();
    let addresses: Vec<Value> = candidate.kernel.accesses.iter().map(|access| shifted(access.address)).collect();
    candidate.kernel.accesses.iter_mut().zip(addresses).for_each(|(access, address)| access.address = address);
    (candidate.kernel.checks, candidate.kernel.facts) = (checks, facts.clone());
    let held = candidate.held.iter().map(|&(unit, _)| (unit, analyses.values.at_end(preheader, unit))).collect();
    let (trips, written) = (total(&mut analyses.values.graph, done, left), candidate.written | skipped);
    let candidate = Candidate {
        header: path.blocks[0],
        preheader,
        facts,
        premises: Vec::new(),
        trips,
        ends,
        written,
        held,
        ..candidate
    };
    Some((
        Request { candidate: &candidate, unit, tables, plan: &plan, factor: 1, least: 0, guards_stack: false }
            .build(analyses)
            .ok()?,
        candidate,
    ))
}

/// Extends `blocks` backward to a vector loop, through blocks that only compute.
fn way_back(analyses: &Analyses, blocks: Vec<BlockId>) -> Option<Vec<BlockId>> {
    let (block, last) = (&analyses.function[blocks[0]], blocks[blocks.len() - 1]);
    if let Some(id) = analyses.loops.innermost(blocks[0]).filter(|&id| Some(id) != analyses.loops.innermost(last)) {
        let is_beside =
            analyses.loops[id].parent == analyses.loops.innermost(last) && analyses.loops.blocks(id).len() == 1;
        return (is_beside && block.ops.iter().any(Op::is_vector)).then_some(blocks);
    }
    let is_idle = block.ops.iter().all(|op| op.is_pure() || matches!(op.effects.flow, Flow::Branch | Flow::Return));
    let earlier = analyses
        .cfg
        .predecessors(blocks[0])
        .iter()
        .filter(|&&from| analyses.cfg.rank(from) < analyses.cfg.rank(blocks[0]));
    let mut ways = earlier.take(if is_idle && blocks.len() <= REACH { 3 } else { 0 });
    ways.find_map(|&from| way_back(analyses, [&[from], &blocks[..]].concat()))
}

/// `whole + rest`, where a quotient and its remainder make up the number that they came from.
fn total(graph: &mut Graph, whole: Value, rest: Value) -> Value {
    let sum = graph.add(whole, rest);
    let divided =
        graph.with_constant(rest, Operation::And).filter(|&(_, mask)| mask > 0 && mask & mask.wrapping_add(1) == 0);
    let Some((number, mask)) = divided else { return sum };
    let quotient = graph.with(Operation::ShiftRightUnsigned, number, mask.count_ones().into());
    let (multiple, added) = (graph.scale(quotient, mask.wrapping_add(1)), graph.add(whole, number));
    let joined = graph.subtract(added, multiple);
    if graph.linear(joined).terms.len() < graph.linear(sum).terms.len() { joined } else { sum }
}

impl Path {
    /// A value at the path's end, in terms of those before the vector loop as far as that can be done.
    fn resolve(&self, analyses: &mut Analyses, value: Value) -> Value {
        self.resolve_within(analyses, value, DEPTH)
    }

    fn resolve_within(&self, analyses: &mut Analyses, value: Value, depth: u8) -> Value {
        let (node, Some(depth)) = (analyses.values.graph[value].clone(), depth.checked_sub(1)) else { return value };
        match node {
            Node::Phi(block, _) if block == self.blocks[0] => {
                analyses.stride(self.id, value).map_or(value, |(start, step)| {
                    let graph = &mut analyses.values.graph;
                    let last = graph.offset(self.trips, -1);
                    let moved = graph.scale(last, step);
                    graph.add(start, moved)
                })
            }
            Node::Phi(block, unit) if let Some(edge) = self.blocks.windows(2).find(|edge| edge[1] == block) => {
                // What a hardware loop's branch writes depends on the way that it goes.
                let from = &analyses.function[edge[0]];
                if from.ends_in_branch() && from.ops.last().is_some_and(|op| op.writes().contains(unit)) {
                    return value;
                }
                let arriving = analyses.values.at_end(edge[0], unit);
                self.resolve_within(analyses, arriving, depth)
            }
            Node::Token(..) => value,
            _ => {
                let inputs: Vec<Value> =
                    node.inputs().map(|input| self.resolve_within(analyses, input, depth)).collect();
                analyses.values.graph.with_inputs(value, &inputs)
            }
        }
    }

    /// The conditions under which the path is taken. A branch to `exit` when nothing is `left` needs none.
    fn conditions(&self, analyses: &mut Analyses, exit: Option<BlockId>, left: Value) -> Option<Vec<Check>> {
        let (function, mut checks) = (analyses.function, Vec::new());
        for edge in self.blocks[1..].windows(2).filter(|edge| function[edge[0]].ends_in_branch()) {
            let (relation, a, b) = analyses.relation_on_edge(edge[0], edge[1])?;
            let check = (relation, self.resolve(analyses, a), self.resolve(analyses, b));
            let other = function[edge[0]].successors().find(|&next| next != edge[1]);
            // The exit must find the same registers by either way.
            let later =
                self.blocks.iter().skip_while(|&&block| block != edge[1]).flat_map(|&block| &function[block].ops);
            let written: Units = later.map(Op::writes).collect();
            let rejoins = other.zip(exit).is_some_and(|(other, exit)| {
                function.skip_empty(other) == function.skip_empty(exit)
                    && !written.meets(analyses.liveness.live_in(exit))
            });
            let is_moot = rejoins && check == (Condition::Ne, left, analyses.values.graph.constant(0));
            checks.extend((!is_moot).then_some(check));
        }
        Some(checks)
    }

    /// Moves a plan's start back by the `done` elements of the vector loop, if that loop does what the plan does.
    fn start_earlier(
        &self,
        analyses: &mut Analyses,
        plan: &mut Plan,
        unit: &'static dyn VectorUnit,
        tables: &Tables,
        done: Value,
    ) -> Option<()> {
        for recipe in &mut plan.recipes {
            if let Kind::Uniform(value) | Kind::UniformFloat(value) = &mut recipe.kind {
                *value = self.resolve(analyses, *value);
            }
        }
        for stream in &mut plan.streams {
            let (start, travelled) =
                (self.resolve(analyses, stream.start), analyses.values.graph.scale(done, stream.step));
            stream.start = analyses.values.graph.subtract(start, travelled);
        }
        let job = Job { unit, rules: &tables.lanes, plan, factor: 1, shape: unit.shape(plan, 1), count: done };
        let registers = unit.recognize(analyses, job, self.id)?;
        for (total, register) in plan.totals.iter_mut().zip(registers) {
            let handed_on = analyses.values.at_end(self.blocks[0], register);
            let start = self.resolve(analyses, total.of.start);
            (start == handed_on).then_some(())?;
            total.of.start = analyses.values.at_end(analyses.loops[self.id].preheader?, register);
        }
        Some(())
    }
}
