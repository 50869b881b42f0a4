//! Clears loops of the short vectors that a compiler makes of neighbouring statements, so they can be planned anew.
//!
//! `shape` finds where `vl` is a constant, and `forms` says what an instruction then does to each lane. `trip` writes a
//! loop's body as scalar work, `live` says which lanes are needed afterward, and `emit` finds registers for the names
//! that `copies` leaves. A scalar loop that only carries such a configuration has it set again on the way out.

mod copies;
mod emit;
mod forms;
mod live;
mod shape;
mod trip;

use alloc::vec::Vec;
use core::cell::LazyCell;

use lathe_facts::Origin;
use lathe_isa::{
    Role, Unit, Units,
    riscv::{
        feature,
        unit::{V0, VL, VTYPE},
    },
};

use self::{
    emit::{Allocation, Spare},
    live::{Bytes, live_bytes},
    shape::{Configurations, Shaped},
    trip::Trip,
};
use super::{
    ZERO,
    forms::set_fixed_length,
    vsetvli::model::{Avl, Model},
};
use crate::{
    Reason,
    analysis::{Analyses, loops::LoopId},
    codegen::region::general_registers,
    function::{At, BlockId},
    machine::op::Op,
    peephole::prepare::{ops, screen},
    transform::vectorize::replan::Scalarized,
};

const CONFIGURATION: Units = Units::of(VL).and(Units::of(VTYPE));
/// The most instructions in a loop that is taken apart.
const MAX_OPS: usize = 100;

const BRANCHES: Reason = Reason::Unvectorizable("it has short vectors of its own, and branches");
const NO_SCALAR_FORM: Reason = Reason::Unvectorizable("it has short vectors of its own, whose work has no scalar form");
const UNKNOWN_LANES: Reason =
    Reason::Unvectorizable("it has short vectors of its own, and more is read of them than their lanes");

pub fn scalarize(analyses: &Analyses) -> Vec<(LoopId, Result<Scalarized, Reason>)> {
    let loops = analyses.loops;
    let is_concerned = |&id: &LoopId| {
        loops[id].height == 0
            && (analyses.liveness.live_in(loops[id].header).meets(CONFIGURATION) || uses_unit(analyses, id))
            && screen(analyses, id).is_ok_and(|preheader| !analyses.function[preheader].ends_in_branch())
    };
    let concerned: Vec<LoopId> = loops.ids().filter(is_concerned).collect();
    let has_constant = |model: &Model| model.settings.iter().any(|it| matches!(it.avl, Avl::Immediate(_)));
    let model = (!concerned.is_empty() && analyses.env.has(feature::V)).then(|| Model::of(analyses));
    let Some(model) = model.flatten().filter(has_constant) else { return Vec::new() };
    let configurations = Configurations::of(analyses, &model);
    let live = LazyCell::new(|| live_bytes(analyses, &configurations));
    let verdict = |id: LoopId| {
        if !uses_unit(analyses, id) {
            return set_again(analyses, &configurations, id).map(Ok);
        }
        let mut positions = loops.blocks(id).iter().flat_map(|&block| analyses.function.positions(block));
        let is_short = positions.all(|(at, op)| {
            !op.is_vector()
                || op.role() == Role::Configure
                || configurations.before(at).is_some()
                || !op.reads.contains(VL)
        });
        is_short.then(|| take_apart(analyses, &configurations, &live, id))
    };
    concerned.into_iter().filter_map(|id| Some((id, verdict(id)?))).collect()
}

fn touches_unit(op: &Op) -> bool {
    op.touches().meets(CONFIGURATION | Units::run(V0, 32))
}

fn uses_unit(analyses: &Analyses, id: LoopId) -> bool {
    ops(analyses, id).any(touches_unit)
}

/// The instruction that brings back the configuration before `at`.
fn setting(analyses: &Analyses, configurations: &Configurations, at: At) -> Option<Op> {
    let (env, configuration) = (analyses.env, configurations.before(at)?);
    env.assemble(set_fixed_length(env.name(ZERO), configuration.length, configuration.kind?.0))
}

/// Frees the configuration in a scalar loop, and in a scalar loop that holds nothing else.
fn set_again(analyses: &Analyses, configurations: &Configurations, id: LoopId) -> Option<Scalarized> {
    let (loops, header) = (analyses.loops, analyses.loops[id].header);
    let holds_it_alone = |&outer: &LoopId| {
        loops.blocks(outer).iter().all(|&block| [Some(outer), Some(id)].contains(&loops.innermost(block)))
            && screen(analyses, outer).is_ok()
            && !uses_unit(analyses, outer)
    };
    let after = [setting(analyses, configurations, header.at(0))?].into();
    let mut exits = loops.exits(analyses.function, loops[id].parent.filter(holds_it_alone).unwrap_or(id));
    exits.retain(|&(_, to)| analyses.liveness.live_in(to).meets(CONFIGURATION));
    Some(Scalarized { header, before: Vec::new(), replaced: Vec::new(), after, exits })
}

fn take_apart(
    analyses: &Analyses,
    configurations: &Configurations,
    live: &[Bytes],
    id: LoopId,
) -> Result<Scalarized, Reason> {
    let (env, function, exits) = (analyses.env, analyses.function, analyses.loops.exits(analyses.function, id));
    let (&[header], &[(_, exit)]) = (analyses.loops.blocks(id), &exits[..]) else { return Err(BRANCHES) };
    let body = &function[header].ops;
    (body.len() <= MAX_OPS).then_some(()).ok_or(Reason::TooLarge)?;
    let (mut trip, mut replaced) = (Trip::new(env.word_bits, header.at(0)), Vec::new());
    for (at, op) in function.positions(header).filter(|(_, op)| touches_unit(op)) {
        if op.fixed || op.memory.origin() == Origin::Spill {
            return Err(Reason::Exact(env.text(op)));
        }
        if op.accesses_memory() && !op.memory.is_ordinary() {
            return Err(Reason::UnknownMemory);
        }
        if op.role() != Role::Configure || op.writes().meets(env.convention.general) {
            let shaped = Shaped::of(env, op, configurations.before(at)).ok_or(NO_SCALAR_FORM)?;
            trip.step(at, &shaped, op.memory).ok_or(NO_SCALAR_FORM)?;
        }
        replaced.push(at);
    }
    let branch = header.at(body.len() - 1);
    let mut outputs = trip.close(branch, &live[exit.index()]).ok_or(UNKNOWN_LANES)?;
    trip.remove_copies(body, &mut outputs);
    let allocation =
        Allocation::of(&trip, &outputs, &spare(analyses, live, [header, exit])).ok_or(Reason::Registers)?;

    let scalarized = || {
        let in_place_of = |at: At| {
            let lines = trip.lines.iter().filter(|line| line.at == at).map(|line| allocation.instructions(env, line));
            let mut ops = lines.collect::<Option<Vec<_>>>()?.concat();
            ops.extend((at == branch).then_some(function[branch]));
            Some((at, ops))
        };
        let replaced = replaced.into_iter().chain([branch]).map(in_place_of).collect::<Option<_>>()?;
        let mut after = allocation.after(env, &outputs)?;
        if analyses.liveness.live_in(exit).meets(CONFIGURATION) {
            after.push(setting(analyses, configurations, branch)?);
        }
        Some(Scalarized { header, before: allocation.before(env, &trip)?, replaced, after, exits })
    };
    scalarized().ok_or(NO_SCALAR_FORM)
}

fn spare(analyses: &Analyses, live: &[Bytes], ends @ [header, _]: [BlockId; 2]) -> Spare {
    let (env, convention) = (analyses.env, &analyses.env.convention);
    let touched: Units = analyses.function[header].ops.iter().map(Op::touches).collect();
    let kept = touched | analyses.function.contract.reserved | env.backend.reservable() | env.backend.frame_pointers();
    let held: Units = ends.iter().map(|&block| analyses.liveness.live_in(block)).collect();
    let usable = general_registers(env).map(|register| register.first).filter(|&unit| !kept.contains(unit));
    let (mut passing, free): (Vec<Unit>, Vec<Unit>) = usable.partition(|&unit| held.contains(unit));
    // An unwinder would not find the others.
    passing.retain(|&unit| !(convention.preserved | convention.link).contains(unit));
    // These orders leave the most large groups whole.
    let vectors = (1..8).chain((8..32).rev()).map(|number| Unit(V0.0 + number));
    let vectors = vectors.filter(|&unit| ends.iter().all(|block| live[block.index()].of(unit) == 0)).collect();
    Spare { free, passing, vectors }
}
