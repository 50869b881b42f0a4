//! Analyses a loop once, for all the plans that are then tried on it.

use alloc::vec::Vec;

use lathe_facts::Memory;
use lathe_isa::{Role, Unit, Units, Value};

use super::{
    VectorUnit,
    ending::{Ending, Exit},
    kernel::{Access, Check, Kernel},
    nest::Inner,
    reshape::peeled_trips,
    translate::Translation,
};
use crate::{
    Reason,
    analysis::{Analyses, facts::Facts, loops::LoopId, trips::TripCount},
    function::BlockId,
    machine::{cost::LOAD_WAIT, op::Op},
    peephole::prepare::{has_barrier, ops, screen},
};

/// The most instructions and blocks in a loop that is vectorized.
const MAX_OPS: usize = 800;
const MAX_BLOCKS: usize = 48;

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
    /// The number of a scalar trip, and what registers hold at its end, or in a search at its start, for those that
    /// depend on nothing else.
    pub trip: Value,
    pub ends: Vec<(Unit, Value)>,
    /// What the loop writes, other than totals that vector code leaves as they are.
    pub written: Units,
    /// What the registers that the loop reads hold before it.
    pub held: Vec<(Unit, Value)>,
    /// The cycles of a scalar trip without its inner loop, and of one trip of that.
    pub scalar_cost: f32,
    pub inner_cost: f32,
    /// The part of `scalar_cost` that some trips skip.
    pub conditional_cost: f32,
    pub inner_trips: i64,
    /// Its inner loop stores. Such a nest often has few outer trips, so that loop keeps its own vector version.
    pub is_interchanged: bool,
    /// Its inner loop stores, and is so short that the scalar code would be unrolled if it were left.
    pub stores_in_unrolled_loop: bool,
    /// The size of the trips that have been peeled for it.
    pub peeled_bytes: u32,
}

impl Candidate {
    /// Only a loop that `is_peeled` may leave early.
    pub fn of(analyses: &mut Analyses, id: LoopId, is_peeled: bool, unit: &dyn VectorUnit) -> Result<Self, Reason> {
        let (env, function, header) = (analyses.env, analyses.function, analyses.loops[id].header);
        check_shape(analyses, id)?;
        let inner = inner_loop(analyses, id)?
            .map(|inner| check_shape(analyses, inner).and_then(|()| Inner::of(analyses, inner, unit)));
        let inner = inner.transpose()?;
        let inner_trips = inner.as_ref().map_or(0, |inner| inner.likely_trips);
        let stores_in_unrolled_loop = inner.as_ref().is_some_and(Inner::is_unrolled_and_stores);
        let mut translation = Translation::of(analyses, id, inner, is_peeled, unit)?;
        translation.reload_delayed(analyses);
        translation.kernel.classify(analyses, core::mem::take(&mut translation.carried), translation.count.trips)?;
        translation.kernel.join_stores(&mut analyses.values.graph);
        translation.kernel.drop_dead_stores(&analyses.values.graph);
        let is_search = translation.kernel.tests.is_some();
        (!is_search).then(|| check_accesses(analyses, &translation)).transpose()?;
        check_hoisted(analyses, &translation.kernel)?;
        is_peeled.then(|| translation.check_peeled_loads(analyses)).transpose()?;
        let ending = if is_search { Ending::of_search } else { Ending::of };
        let Ending { exit, trips, stale } = ending(analyses, &mut translation)?;
        let Translation { mut kernel, count, spelled_trips, preheader, facts, mut premises, written, ends, .. } =
            translation;
        let (live, trip) = (analyses.liveness.live_in(header), kernel.index);
        let idle: Units = kernel
            .reductions
            .iter()
            .filter(|reduction| reduction.terms.is_empty())
            .map(|reduction| reduction.unit)
            .collect();
        if is_search {
            premises.extend(kernel.prepare_search(analyses)?);
        } else {
            let sizes = [1, 2].into_iter().filter(|_| !kernel.has_places()).collect::<Vec<u8>>();
            sizes.into_iter().find_map(|bytes| kernel.unpack(analyses, bytes)).or_else(|| kernel.reroll(analyses));
            kernel.check_places(analyses)?;
            kernel.order_strided_stores(analyses);
            kernel.mirror(analyses, trips);
        }
        let held = (live & (analyses.scalars() | env.convention.vector))
            .iter()
            .map(|unit| (unit, analyses.values.at_end(preheader, unit)))
            .collect();
        let slots = function.slots.all();
        let cost = |op: &Op| env.cycles_in_loop(op) + if op.reads.meets(slots) { LOAD_WAIT } else { 0.0 };
        let own = analyses.loops.blocks(id).iter().filter(|&&block| analyses.loops.innermost(block) == Some(id));
        let skipped = own.clone().filter(|&&block| !analyses.loops.on_every_trip(analyses.cfg, id, block));
        let conditional_cost = skipped.flat_map(|&block| &function[block].ops).map(cost).sum();
        let scalar_cost: f32 = own.flat_map(|&block| &function[block].ops).map(cost).sum();
        let inner_cost = ops(analyses, id).map(cost).sum::<f32>() - scalar_cost;
        let bytes: u32 = ops(analyses, id).map(|op| u32::from(env.isa.size(op.instruction))).sum();
        let written = written - idle - stale - env.convention.sticky;

        let is_interchanged = kernel.accesses.iter().any(|access| kernel.is_inner_store(analyses, access));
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
            is_interchanged,
            stores_in_unrolled_loop,
            peeled_bytes: if is_peeled { peeled_trips(analyses, id) as u32 * bytes } else { 0 },
        })
    }
}

/// The one loop inside a loop, if it has any.
pub fn inner_loop(analyses: &Analyses, id: LoopId) -> Result<Option<LoopId>, Reason> {
    let loops = analyses.loops;
    let mut inside = loops.blocks(id).iter().filter_map(|&block| loops.innermost(block)).filter(|&inner| inner != id);
    let first = inside.next();
    if inside.all(|other| Some(other) == first) { Ok(first) } else { Err(Reason::NotInnermost) }
}

fn check_shape(analyses: &Analyses, id: LoopId) -> Result<(), Reason> {
    screen(analyses, id)?;
    let blocks = analyses.loops.blocks(id);
    if ops(analyses, id).count() > MAX_OPS || blocks.len() > MAX_BLOCKS {
        return Err(Reason::TooLarge);
    }
    if !blocks.iter().all(|&block| has_only_arithmetic_assembly(analyses, &analyses.function[block].ops)) {
        return Err(Reason::InlineAssembly);
    }
    if let Some(op) = ops(analyses, id).find(|op| op.memory == Memory::Volatile) {
        return Err(Reason::Volatile(analyses.env.text(op)));
    }
    if has_barrier(analyses, id) {
        return Err(Reason::MemoryBarrier);
    }
    let reserved = ops(analyses, id).map(Op::writes).collect::<Units>() & analyses.function.contract.reserved;
    if let Some(unit) = reserved.iter().next() {
        return Err(Reason::Reserved(analyses.env.describe(unit)));
    }
    let starts_inner_loop = |op: &Op| op.role() == Role::LoopStart { tail_bits: None } && analyses.loops[id].height > 0;
    if let Some(op) = ops(analyses, id).find(|op| {
        !matches!(op.role(), Role::Ordinary | Role::Splat { .. } | Role::LoopEnd { .. }) && !starts_inner_loop(op)
            || op.tail_predicated
            || op.writes().meets(analyses.env.backend.integer_sticky())
    }) {
        return Err(Reason::Exact(analyses.env.text(op)));
    }
    Ok(())
}

/// Whether each piece of inline assembly is one instruction that computes a register from others, as an intrinsic is.
fn has_only_arithmetic_assembly(analyses: &Analyses, ops: &[Op]) -> bool {
    let (general, is_assembly) = (analyses.env.convention.general, |op: &Op| op.inline_assembly && op.fixed);
    let computes = |op: &Op| {
        Op { fixed: false, ..*op }.is_pure()
            && !op.accesses_memory()
            && op.reads.meets(general)
            && op.writes().meets(general)
    };
    let mut pieces = ops.split(|op| !is_assembly(op));
    pieces.all(|piece| piece.len() <= 1 && piece.iter().all(computes))
}

fn check_accesses(analyses: &mut Analyses, translation: &Translation) -> Result<(), Reason> {
    let (kernel, graph) = (&translation.kernel, &analyses.values.graph);
    let stores = kernel.accesses.iter().filter(|access| access.is_store);
    // The last trip must make a deferred store, and no trip may need it.
    let can_wait = |store: &Access| {
        graph.as_constant(store.mask) == Some(1)
            && translation.is_bottom_tested(analyses)
            && kernel.accesses.iter().all(|it| it.is_store || it.address != store.address)
    };
    if stores.clone().any(|store| kernel.is_deferred(analyses, store) && !can_wait(store)) {
        return Err(Reason::OnePlace);
    }
    if kernel.reductions.is_empty() && stores.clone().all(|store| kernel.is_deferred(analyses, store)) {
        if kernel.defers_stores(analyses) {
            return Err(Reason::OnePlace);
        }
        Err(Reason::NoResult)
    } else {
        Ok(())
    }
}

/// A hoisted load is made before any store, so one that follows a store may give a stale pointer. None may be followed
/// before the checks have shown that it is right.
fn check_hoisted(analyses: &Analyses, kernel: &Kernel) -> Result<(), Reason> {
    let is_hoisted = |access: &&Access| !access.is_store && kernel.hoisted.contains(&access.value);
    let late = kernel.accesses.iter().skip_while(|access| !access.is_store).filter(is_hoisted);
    let is_late = |node| late.clone().any(|load| load.value == node);
    match late.clone().any(|load| analyses.values.graph.search(load.address, &is_late).is_some()) {
        true => Err(Reason::UnboundedAddress),
        false => Ok(()),
    }
}
