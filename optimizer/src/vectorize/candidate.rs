//! Analyses a loop once, for all the plans that are then tried on it.

use alloc::vec::Vec;

use lathe_facts::Memory;
use lathe_isa::{Operation, Role, Unit, Units, Value};

use super::{
    VectorUnit,
    ending::{Ending, Exit},
    kernel::{Access, Check, Kernel},
    nest::Inner,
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
    passes::prepare::{has_barrier, ops, screen},
};

/// The most instructions and blocks in a loop that is vectorized.
const MAX_OPS: usize = 800;
const MAX_BLOCKS: usize = 48;

/// The further cycles of a trip that divides.
const DIVISION: u32 = 5;

pub struct Candidate {
    pub kernel: Kernel,
    pub count: TripCount,
    pub spelled_trips: Value,
    /// The start of the code that stays as the fallback.
    pub header: BlockId,
    pub preheader: BlockId,
    /// What holds in the preheader.
    pub facts: Facts,
    /// Checks that the kernel's facts take for granted, so that those cannot be used to drop them.
    pub premises: Vec<Check>,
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
    /// The part of `scalar_cost` that some trips skip.
    pub conditional_cost: u32,
    pub inner_trips: i64,
}

impl Candidate {
    pub fn of(study: &mut Study, id: LoopId, unit: &dyn VectorUnit) -> Result<Self, Reason> {
        let (env, function, header) = (study.env, study.function, study.loops[id].header);
        check_shape(study, id)?;
        let inner =
            inner_loop(study, id)?.map(|inner| check_shape(study, inner).and_then(|()| Inner::of(study, inner, unit)));
        let inner = inner.transpose()?;
        let inner_trips = inner.as_ref().map_or(0, |inner| inner.likely_trips);
        let mut translation = Translation::of(study, id, inner, unit)?;
        translation.reload_delayed(study);
        translation.kernel.classify(study, core::mem::take(&mut translation.carried))?;
        translation.kernel.join_stores(&mut study.values.graph);
        translation.kernel.drop_dead_stores(&study.values.graph);
        check_accesses(study, &translation)?;
        check_hoisted(study, &translation.kernel)?;
        let Ending { exit, trips, stale } = Ending::of(study, &mut translation)?;
        let Translation { mut kernel, count, spelled_trips, preheader, facts, premises, written, ends, .. } =
            translation;
        let (live, trip) = (study.liveness.live_in(header), kernel.index);
        let idle: Units = kernel
            .reductions
            .iter()
            .filter(|reduction| reduction.terms.is_empty())
            .map(|reduction| reduction.unit)
            .collect();
        [1, 2].into_iter().find_map(|bytes| kernel.unpack(study, bytes)).or_else(|| kernel.reroll(study));
        kernel.order_strided_stores(study);
        kernel.mirror(study, trips);
        let held = (live & (study.scalars() | env.convention.vector))
            .iter()
            .map(|unit| (unit, study.values.at_end(preheader, unit)))
            .collect();
        let slots = function.slots.all();
        let cost = |op: &Op| {
            u32::from(!matches!(op.role(), Role::LoopEnd { .. })) + u32::from(op.effects.loads || op.reads.meets(slots))
        };
        let own = study.loops.blocks(id).iter().filter(|&&block| study.loops.innermost(block) == Some(id));
        let skipped = own.clone().filter(|&&block| !study.loops.on_every_trip(study.cfg, id, block));
        let conditional_cost = skipped.flat_map(|&block| &function[block].ops).map(cost).sum();
        let scalar_cost: u32 = own.flat_map(|&block| &function[block].ops).map(cost).sum();
        let inner_cost = ops(study, id).map(cost).sum::<u32>() - scalar_cost;
        let divides = |graph: &Graph, node| {
            matches!(graph[node], Node::Apply(Operation::DivideSigned | Operation::DivideUnsigned, _))
        };
        let has_division = kernel
            .roots()
            .any(|root| kernel.any(study, root, &|graph, node| divides(graph, node) && graph.home(node) == header));
        let scalar_cost = scalar_cost + if has_division { DIVISION } else { 0 };
        let written = written - idle - stale - env.convention.sticky;

        Ok(Self {
            kernel,
            count,
            spelled_trips,
            header,
            preheader,
            facts,
            premises,
            trips,
            exit,
            trip,
            ends,
            written,
            held,
            scalar_cost,
            inner_cost,
            conditional_cost,
            inner_trips,
        })
    }
}

/// The one loop inside a loop, if it has any.
pub fn inner_loop(study: &Study, id: LoopId) -> Result<Option<LoopId>, Reason> {
    let loops = study.loops;
    let mut inside = loops.blocks(id).iter().filter_map(|&block| loops.innermost(block)).filter(|&inner| inner != id);
    let first = inside.next();
    if inside.all(|other| Some(other) == first) { Ok(first) } else { Err(Reason::NotInnermost) }
}

fn check_shape(study: &Study, id: LoopId) -> Result<(), Reason> {
    screen(study, id)?;
    let blocks = study.loops.blocks(id);
    if ops(study, id).count() > MAX_OPS || blocks.len() > MAX_BLOCKS {
        return Err(Reason::TooLarge);
    }
    if !blocks.iter().all(|&block| has_only_arithmetic_assembly(study, &study.function[block].ops)) {
        return Err(Reason::InlineAssembly);
    }
    if let Some(op) = ops(study, id).find(|op| op.memory == Memory::Volatile) {
        return Err(Reason::Volatile(study.env.text(op)));
    }
    if has_barrier(study, id) {
        return Err(Reason::MemoryBarrier);
    }
    let reserved = ops(study, id).map(Op::writes).collect::<Units>() & study.function.contract.reserved;
    if let Some(unit) = reserved.iter().next() {
        return Err(Reason::Reserved(study.env.describe(unit)));
    }
    let starts_inner_loop = |op: &Op| op.role() == Role::LoopStart { tail_bits: None } && study.loops[id].height > 0;
    if let Some(op) = ops(study, id).find(|op| {
        !matches!(op.role(), Role::Ordinary | Role::Splat { .. } | Role::LoopEnd { .. }) && !starts_inner_loop(op)
            || op.tail_predicated
            || op.writes().meets(study.env.backend.integer_sticky())
    }) {
        return Err(Reason::Exact(study.env.text(op)));
    }
    Ok(())
}

/// Whether each piece of inline assembly is one instruction that computes a register from others, as an intrinsic is.
fn has_only_arithmetic_assembly(study: &Study, ops: &[Op]) -> bool {
    let (general, is_assembly) = (study.env.convention.general, |op: &Op| op.inline_assembly && op.fixed);
    let computes = |op: &Op| {
        Op { fixed: false, ..*op }.is_pure()
            && !op.accesses_memory()
            && op.reads.meets(general)
            && op.writes().meets(general)
    };
    let mut pieces = ops.split(|op| !is_assembly(op));
    pieces.all(|piece| piece.len() <= 1 && piece.iter().all(computes))
}

fn check_accesses(study: &mut Study, translation: &Translation) -> Result<(), Reason> {
    let (kernel, graph) = (&translation.kernel, &study.values.graph);
    let stores = kernel.accesses.iter().filter(|access| access.is_store);
    // The last trip must make a deferred store, and no trip may need it.
    let can_wait = |store: &Access| {
        graph.as_constant(store.mask) == Some(1)
            && translation.is_bottom_tested(study)
            && kernel.accesses.iter().all(|it| it.is_store || it.address != store.address)
    };
    if stores.clone().any(|store| kernel.is_deferred(study, store) && !can_wait(store)) {
        return Err(Reason::OnePlace);
    }
    if kernel.reductions.is_empty() && stores.clone().all(|store| kernel.is_deferred(study, store)) {
        if kernel.defers_stores(study) {
            return Err(Reason::OnePlace);
        }
        Err(Reason::NoResult)
    } else {
        Ok(())
    }
}

/// A hoisted load is made before any store, so one that follows a store may give a stale pointer. None may be followed
/// before the checks have shown that it is right.
fn check_hoisted(study: &Study, kernel: &Kernel) -> Result<(), Reason> {
    let is_hoisted = |access: &&Access| !access.is_store && kernel.hoisted.contains(&access.value);
    let late = kernel.accesses.iter().skip_while(|access| !access.is_store).filter(is_hoisted);
    let is_late = |node| late.clone().any(|load| load.value == node);
    match late.clone().any(|load| study.values.graph.search(load.address, &is_late).is_some()) {
        true => Err(Reason::UnboundedAddress),
        false => Ok(()),
    }
}
