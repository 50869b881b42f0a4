//! Saves a tail mask as its count. GCC reads P0 after a `vctp`, keeps the bits in a register or the frame, and writes
//! them back. If nothing else sees them, the count can travel the same way, and a `vctp` take the place of each write.

use alloc::{vec, vec::Vec};

use lathe_isa::{
    Guard, Unit,
    arm::unit::{P0, SP},
};

use super::forms;
use super::{
    masks::{carries, is_move_to_mask, is_plain, saved_in, tail_mask},
    slots,
};
use crate::{
    Pass,
    analysis::{Analyses, evaluator::MemoryAccess},
    function::{At, edit::Edits},
    machine::op::Op,
    peephole::{
        materializer::Materializer,
        uses::{Claims, Rewrite, readers, sole_result},
    },
    unit::log::Log,
};

/// Following a mask through the frame visits the whole function, so only this many are followed, and only so far.
const MAX_MASKS: usize = 32;
const MAX_MOVES: usize = 16;

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let (function, general, mut claims) = (analyses.function, analyses.env.convention.general, Claims::default());
    let reads_mask = |(_, op): &(At, &Op)| op.reads == P0.into() && is_plain(op) && op.writes().meets(general);
    let reads = analyses.cfg.order.iter().flat_map(|&block| function.positions(block)).filter(reads_mask);
    for (at, _) in reads.take(MAX_MASKS) {
        if let Some(rewrite) = send_count(analyses, at) {
            claims.commit(analyses, rewrite, Pass::Predicates, edits, log);
        }
    }
}

fn send_count(analyses: &mut Analyses, read: At) -> Option<Rewrite> {
    let (env, function, mask) = (analyses.env, analyses.function, analyses.values.input(read, P0));
    // A count this small passes through halfwords and extensions unharmed.
    let (bits, count) =
        tail_mask(analyses, mask).filter(|&(_, count)| analyses.values.graph.possible(count) < 1 << 15)?;
    let first = saved_in(analyses, read)?;
    let held = env.convention.general.iter().map(|unit| (unit, analyses.values.before(read, unit))).collect();
    let mut materializer = Materializer { held, ..Materializer::default() };
    materializer.compute(analyses, count, first).filter(|()| materializer.ops.len() <= 2)?;
    let mut rewrite = Rewrite { replaced: vec![(read, materializer.ops)], ..Rewrite::default() };
    let (mut work, mut moves) = (vec![(read, first)], 0..MAX_MOVES);
    while let Some((writer, unit)) = work.pop() {
        moves.next()?;
        for at in readers(analyses, writer, unit)? {
            let (op, value) = (&function[at], analyses.values.input(at, unit));
            if is_move_to_mask(op) {
                rewrite.replaced.push((at, vec![env.assemble(forms::tail_mask(env.name(unit), bits))?]));
            } else if op.effects.stores {
                work.extend(reloads(analyses, at, unit)?);
            } else {
                let live_after = analyses.liveness.through(function, at.block)[at.index as usize + 1];
                let to = sole_result(analyses, op, live_after)?;
                work.push(Some((at, to)).filter(|_| carries(analyses, at, to, value))?);
            }
        }
    }
    Some(rewrite)
}

/// The loads that fetch again what `store` puts in the frame from `unit`, with the registers that they fill.
fn reloads(analyses: &mut Analyses, store: At, unit: Unit) -> Option<Vec<(At, Unit)>> {
    let (op, value) = (&analyses.function[store], analyses.values.input(store, unit));
    let accesses = analyses.values.accesses(store).iter().filter(|access| access.value == Some(value));
    let [slot] = accesses.copied().collect::<Vec<_>>()[..] else { return None };
    let top = analyses.values.before(store, SP);
    let is_slot =
        op.guard() == Guard::Always && slot.bytes >= 2 && analyses.values.graph.distance(slot.address, top).is_some();
    let is_private =
        slots::is_spill(op) || op.memory.is_ordinary() && !analyses.function.exposes_stack_pointer(analyses.env);
    let loads = (is_slot && is_private).then(|| slots::loads(analyses, store, slot))??;
    let filled = |(at, access): (At, MemoryAccess)| {
        let (loaded, mut written) =
            (access.value.filter(|_| access.bytes >= 2)?, analyses.function[at].writes().iter());
        Some((at, written.find(|&unit| carries(analyses, at, unit, loaded))?))
    };
    loads.into_iter().map(filled).collect()
}
