//! Saves a tail mask as its count. GCC reads P0 after a `vctp`, keeps the bits in a register or the frame, and writes
//! them back. If nothing else sees them, the count can travel the same way, and a `vctp` take the place of each write.

use alloc::{vec, vec::Vec};

use lathe_isa::{
    Guard, Unit,
    arm::unit::{P0, SP},
};

use super::{
    masks::{carries, is_move_to_mask, is_plain, saved_in, tail_mask},
    slots,
};
use crate::{
    Pass,
    analysis::{Study, player::MemoryAccess},
    env::op,
    function::{At, Op, edit::Edits},
    passes::{
        bench::Bench,
        uses::{Claims, Rewrite, readers, sole_result},
    },
    session::Log,
};

/// Following a mask through the frame visits the whole function, so only this many are followed, and only so far.
const MAX_MASKS: usize = 32;
const MAX_MOVES: usize = 16;

pub fn plan(study: &mut Study, edits: &mut Edits, log: &mut Log) {
    let (function, general, mut claims) = (study.function, study.env.convention.general, Claims::default());
    let reads_mask = |(_, op): &(At, &Op)| op.reads == P0.into() && is_plain(op) && op.writes().meets(general);
    let reads = study.cfg.order.iter().flat_map(|&block| function.positions(block)).filter(reads_mask);
    for (at, _) in reads.take(MAX_MASKS) {
        if let Some(rewrite) = send_count(study, at) {
            claims.commit(study, rewrite, Pass::Predicates, edits, log);
        }
    }
}

fn send_count(study: &mut Study, read: At) -> Option<Rewrite> {
    let (env, function, mask) = (study.env, study.function, study.values.input(read, P0));
    // A count this small passes through halfwords and extensions unharmed.
    let (bits, count) = tail_mask(study, mask).filter(|&(_, count)| study.values.graph.possible(count) < 1 << 15)?;
    let first = saved_in(study, read)?;
    let held = env.convention.general.iter().map(|unit| (unit, study.values.before(read, unit))).collect();
    let mut bench = Bench { held, ..Bench::default() };
    bench.compute(study, count, first).filter(|()| bench.ops.len() <= 2)?;
    let mut rewrite = Rewrite { replaced: vec![(read, bench.ops)], ..Rewrite::default() };
    let (mut work, mut moves) = (vec![(read, first)], 0..MAX_MOVES);
    while let Some((writer, unit)) = work.pop() {
        moves.next()?;
        for at in readers(study, writer, unit)? {
            let (op, value) = (&function[at], study.values.input(at, unit));
            if is_move_to_mask(op) {
                rewrite.replaced.push((at, vec![op!(env, "vctp.{bits} {}", env.name(unit))?]));
            } else if op.effects.stores {
                work.extend(reloads(study, at, unit)?);
            } else {
                let live_after = study.liveness.through(function, at.block)[at.index as usize + 1];
                let to = sole_result(study, op, live_after)?;
                work.push(Some((at, to)).filter(|_| carries(study, at, to, value))?);
            }
        }
    }
    Some(rewrite)
}

/// The loads that fetch again what `store` puts in the frame from `unit`, with the registers that they fill.
fn reloads(study: &mut Study, store: At, unit: Unit) -> Option<Vec<(At, Unit)>> {
    let (op, value) = (&study.function[store], study.values.input(store, unit));
    let accesses = study.values.accesses(store).iter().filter(|access| access.value == Some(value));
    let [slot] = accesses.copied().collect::<Vec<_>>()[..] else { return None };
    let top = study.values.before(store, SP);
    let is_slot =
        op.guard() == Guard::Always && slot.bytes >= 2 && study.values.graph.distance(slot.address, top).is_some();
    let is_private = slots::is_spill(op) || op.memory.is_ordinary() && !study.function.exposes_stack_pointer(study.env);
    let loads = (is_slot && is_private).then(|| slots::loads(study, store, slot))??;
    let filled = |(at, access): (At, MemoryAccess)| {
        let (loaded, mut written) = (access.value.filter(|_| access.bytes >= 2)?, study.function[at].writes().iter());
        Some((at, written.find(|&unit| carries(study, at, unit, loaded))?))
    };
    loads.into_iter().map(filled).collect()
}
