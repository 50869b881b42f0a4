//! Analyses a loop once, for all the plans that are then tried on it.

use alloc::vec::Vec;

use lathe_isa::{Condition, Role, Unit, Units, Value};

use super::{
    ending::Exit,
    kernel::{Check, Kernel},
    nest::Inner,
    reduction::Reduction,
    translate::Translation,
};
use crate::{
    Reason,
    analysis::{
        Study,
        facts::Facts,
        graph::{Graph, Node},
        loops::LoopId,
        trips::TripCount,
    },
    function::{BlockId, Op},
    passes::prepare::{ops, screen},
};

/// The most instructions and blocks in a loop that is vectorized.
const MAX_OPS: usize = 160;
const MAX_BLOCKS: usize = 24;
/// A constant this large in an address is taken for a device's.
const DEVICE_ADDRESS: u64 = 1 << 24;

pub struct Candidate {
    pub kernel: Kernel,
    pub count: TripCount,
    /// The start of the code that stays as the fallback.
    pub header: BlockId,
    pub preheader: BlockId,
    /// What holds in the preheader.
    pub facts: Facts,
    /// A check that the kernel's facts take for granted, so that they cannot be used to drop it.
    pub premise: Option<Check>,
    /// The scalar trips that vector code may make. Without an `exit`, the scalar loop makes the rest.
    pub trips: Value,
    pub exit: Option<Exit>,
    /// The number of a scalar trip, and what registers hold at its end, for those that depend on nothing else.
    pub trip: Value,
    pub ends: Vec<(Unit, Value)>,
    /// What the loop writes, other than totals that vector code leaves as they are.
    pub written: Units,
    /// What the registers that the loop reads hold before it.
    pub held: Vec<(Unit, Value)>,
    /// The cycles of a scalar trip without its inner loop, and of one trip of that.
    pub scalar_cost: u32,
    pub inner_cost: u32,
}

impl Candidate {
    pub fn of(study: &mut Study, id: LoopId) -> Result<Self, Reason> {
        let (env, function, header) = (study.env, study.function, study.loops[id].header);
        screen(study, id)?;
        check_shape(study, id)?;
        let inner =
            inner_loop(study, id)?.map(|inner| check_shape(study, inner).and_then(|()| Inner::of(study, inner)));
        let mut translation = Translation::of(study, id, inner.transpose()?)?;
        let Translation { kernel, carried, ends, count, .. } = &mut translation;
        let (live, last) = (study.liveness.live_in(header), study.values.graph.offset(count.trips, -1));
        kernel.classify(study, core::mem::take(carried))?;
        check_accesses(study, kernel)?;
        let counter: Units = env.backend.hardware_loops(env).map(|hardware| hardware.counter).into_iter().collect();
        let totals: Units = kernel.reductions.iter().map(Reduction::units).collect();
        let running: Vec<Value> = totals.iter().map(|unit| study.values.before(header.at(0), unit)).collect();
        let may_be_total = |graph: &Graph, node| running.contains(&node) || matches!(graph[node], Node::Opaque(..));
        let mut shows_total = |end: &&(Unit, Value)| kernel.any(study, end.1, &may_be_total);
        let copies_of_totals = ends.iter().filter(&mut shows_total).map(|end| end.0).collect::<Units>() - totals;
        let trip = kernel.index;
        ends.retain(|&(unit, value)| {
            let fixed = kernel.substitute(study, value, &[(trip, last)]);
            (env.convention.general | counter).contains(unit) && study.is_invariant(id, fixed)
        });
        let known = ends.iter().map(|&(unit, _)| unit).collect::<Units>() | totals | env.convention.sticky;
        let (exit, is_bottom_tested) = (Exit::of(study, &translation), translation.is_bottom_tested(study));
        let Translation { mut kernel, count, preheader, premise, written, ends, .. } = translation;
        // The last scalar trip would show a total in these before the code after the loop has made it simpler.
        let telltales = copies_of_totals | (written & env.convention.flags);
        kernel.simplify_totals(study, exit.as_ref().filter(|exit| !exit.live.meets(telltales)))?;
        let exit = exit.filter(|exit| ((exit.live & written) - known).is_empty());

        // A value that only the code after the loop reads is made again by a whole scalar trip.
        let stale = if exit.is_some() { Units::NONE } else { (live & written) - known };
        if let Some(unit) = stale.iter().find(|&unit| is_bottom_tested || reads_last_trip(study, id, unit)) {
            return Err(Reason::Carried(env.describe(unit)));
        }
        let left_to_scalar = i64::from(exit.is_none() || !is_bottom_tested) + i64::from(!stale.is_empty());
        let trips = study.values.graph.offset(count.trips, -left_to_scalar);
        if left_to_scalar > 1 {
            kernel.checks.push((Condition::Hi, count.trips, study.values.graph.constant(left_to_scalar)));
        } else if kernel.facts.range(&study.values.graph, trips).contains(0)
            && !(left_to_scalar == 0 && study.endless(id).sweeps)
        {
            kernel.checks.push((Condition::Ne, trips, study.values.graph.constant(0)));
        }
        let idle: Units = kernel
            .reductions
            .iter()
            .filter(|reduction| reduction.terms.is_empty())
            .map(|reduction| reduction.unit)
            .collect();
        kernel.reroll(study);
        kernel.mirror(study, trips);
        let held = (live & (env.convention.general | env.convention.vector))
            .iter()
            .map(|unit| (unit, study.values.at_end(preheader, unit)))
            .collect();
        let cost = |op: &Op| u32::from(!matches!(op.role(), Role::LoopEnd { .. })) + u32::from(op.effects.loads);
        let own = study.loops.blocks(id).iter().filter(|&&block| study.loops.innermost(block) == Some(id));
        let scalar_cost = own.flat_map(|&block| &function[block].ops).map(cost).sum();
        let inner_cost = ops(study, id).map(cost).sum::<u32>() - scalar_cost;
        let written = written - idle - stale - env.convention.sticky;
        let facts = study.facts_in(preheader);
        Ok(Self {
            kernel,
            count,
            header,
            preheader,
            facts,
            premise,
            trips,
            exit,
            trip,
            ends,
            written,
            held,
            scalar_cost,
            inner_cost,
        })
    }
}

/// Whether any instruction may read what an earlier trip left in a unit. The values of opaque ones would not show it.
fn reads_last_trip(study: &mut Study, id: LoopId, unit: Unit) -> bool {
    let (function, blocks) = (study.function, study.loops.blocks(id));
    blocks.iter().flat_map(|&block| function.positions(block)).filter(|(_, op)| op.reads.contains(unit)).any(
        |(at, _)| {
            let input = study.values.input(at, unit);
            matches!(study.values.graph[input], Node::Phi(..))
        },
    )
}

/// The one loop inside a loop, if it has any.
pub fn inner_loop(study: &Study, id: LoopId) -> Result<Option<LoopId>, Reason> {
    let loops = study.loops;
    let mut inside = loops.blocks(id).iter().filter_map(|&block| loops.innermost(block)).filter(|&inner| inner != id);
    let first = inside.next();
    if inside.all(|other| Some(other) == first) { Ok(first) } else { Err(Reason::NotInnermost) }
}

fn check_shape(study: &Study, id: LoopId) -> Result<(), Reason> {
    let blocks = study.loops.blocks(id);
    if ops(study, id).count() > MAX_OPS || blocks.len() > MAX_BLOCKS {
        return Err(Reason::TooLarge);
    }
    if ops(study, id).any(|op: &Op| op.inline_assembly && op.fixed) {
        return Err(Reason::InlineAssembly);
    }
    let starts_inner_loop = |op: &Op| op.role() == Role::LoopStart { tail_bits: None } && study.loops[id].height > 0;
    if let Some(op) = ops(study, id).find(|op| {
        !matches!(op.role(), Role::Ordinary | Role::LoopEnd { .. }) && !starts_inner_loop(op)
            || op.tail_predicated
            || op.writes().meets(study.env.backend.integer_sticky())
    }) {
        return Err(Reason::Exact(study.env.text(op)));
    }
    Ok(())
}

/// Refuses what looks like a device: a constant address, a store to one place, or a copy from one place.
fn check_accesses(study: &mut Study, kernel: &Kernel) -> Result<(), Reason> {
    let mut streams_in = false;
    for access in &kernel.accesses {
        let (base, offset) = kernel.split_address(study, access.address);
        let (base, is_fixed) = (study.values.graph.linear(base), study.values.graph.as_constant(offset).is_some());
        let is_large = base.constant.unsigned_abs() >= DEVICE_ADDRESS
            && base.terms.iter().all(|&(term, multiple)| multiple != 1 || study.values.graph.signed_bits(term) < 24);
        if is_large || (base.terms.is_empty() && kernel.affine(study, access.address).is_some()) {
            return Err(Reason::Device);
        }
        if is_fixed && access.is_store {
            return Err(Reason::OnePlace);
        }
        streams_in |= !is_fixed && !access.is_store;
    }
    let stored = kernel.accesses.iter().filter(|access| access.is_store).map(|store| store.value);
    let roots: Vec<Value> =
        stored.chain(kernel.reductions.iter().flat_map(|reduction| reduction.terms.iter().copied())).collect();
    let copies = |root: &Value| {
        kernel.hoisted.iter().any(|&load| study.values.graph.search(*root, &|node| node == load).is_some())
    };
    if !streams_in && roots.iter().any(copies) {
        return Err(Reason::OnePlace);
    }
    if kernel.reductions.is_empty() && !kernel.accesses.iter().any(|access| access.is_store) {
        Err(Reason::NoResult)
    } else {
        Ok(())
    }
}
