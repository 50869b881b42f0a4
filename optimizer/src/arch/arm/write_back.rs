//! Lets loads and stores step their own pointers.

use alloc::vec::Vec;

use lathe_isa::{Guard, Operation, Role, Unit, Units, Value};

use super::address::{Mode, plain_access, readdress};
use crate::{
    Pass,
    analysis::{Analyses, loops::LoopId},
    function::{At, BlockId, edit::Edits},
    machine::op::Op,
    peephole::{
        draft::Draft,
        prepare::{ops, screen},
    },
    unit::log::Log,
};

/// How many instructions, and how many accesses, a step is moved past.
const WINDOW: usize = 256;
const MAX_PASSED: usize = 16;

/// Folds an addition to a pointer into an access before or after it.
pub fn fold_steps(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let is_hot = |op: &Op| op.is_vector() || matches!(op.role(), Role::LoopEnd { .. });
    for id in analyses.loops.ids().filter(|&id| analyses.loops[id].height == 0) {
        if screen(analyses, id).is_ok() && ops(analyses, id).any(is_hot) {
            analyses.loops.blocks(id).iter().for_each(|&block| fold_in_block(analyses, block, edits, log));
        }
    }
}

fn fold_in_block(analyses: &mut Analyses, block: BlockId, edits: &mut Edits, log: &mut Log) {
    let function = analyses.function;
    let live = analyses.liveness.through(function, block);
    let mut stepped = Units::NONE;
    for (at, op) in
        function.positions(block).filter(|(_, op)| op.is_pure() && op.guard() == Guard::Always && !op.is_vector())
    {
        let needed = op.writes() & live[at.index as usize + 1];
        let Some(pointer) =
            needed.iter().next().filter(|_| needed == op.reads && needed.len() == 1 && !stepped.meets(needed))
        else {
            continue;
        };
        let (old, new) = (analyses.values.input(at, pointer), analyses.values.output(at, pointer));
        let Some(step) = analyses.values.graph.distance(new, old) else { continue };
        let (index, length) = (at.index as usize, function[block].ops.len());
        let is_use = |&other: &At| function[other].touches().contains(pointer);
        let earlier = (0..index).rev().take(WINDOW).map(|index| block.at(index)).filter(is_use);
        let later = (index + 1..length).take(WINDOW).map(|index| block.at(index)).filter(is_use);
        let folded =
            fold_into(analyses, earlier, pointer, step, 0).or_else(|| fold_into(analyses, later, pointer, step, step));
        if let Some(folded) = folded.filter(|_| log.permit_in(analyses, Pass::WriteBack, block)) {
            folded.into_iter().for_each(|(access, op)| edits.set(access, Some(op)));
            edits.set(at, None);
            stepped |= pointer;
        }
    }
}

/// Lets the first of a pointer's `uses` that can make the step make it, and mends the offsets of those that the step
/// passes on its way there. These uses see the pointer when it has moved by `already`.
fn fold_into(
    analyses: &mut Analyses,
    uses: impl Iterator<Item = At>,
    pointer: Unit,
    step: i64,
    already: i64,
) -> Option<Vec<(At, Op)>> {
    let mut changed = Vec::new();
    for at in uses.take(MAX_PASSED) {
        let (env, access) = (analyses.env, &analyses.function[at]);
        let from_old = plain_access(analyses, at).filter(|&(base, _)| base == pointer)?.1 + already;
        let stepping = [(0, Mode::StepAfter(step)), (step, Mode::StepBefore(step))];
        let mode = stepping.into_iter().find(|&(offset, _)| offset == from_old);
        if let Some(op) = mode.and_then(|(_, mode)| readdress(env, access, pointer, mode)) {
            changed.push((at, op));
            return Some(changed);
        }
        changed.push((at, readdress(env, access, pointer, Mode::Offset(from_old - (step - already)))?));
    }
    None
}

/// An access whose address the loop computes anew on each trip, for it alone.
#[derive(Clone, Copy)]
struct Stream {
    access: At,
    /// The instruction that computes the address, into `temporary`.
    maker: At,
    temporary: Unit,
    first: Value,
    step: i64,
}

/// Gives each such access in a vector loop a pointer of its own.
pub fn give_streams_pointers(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    for id in analyses.loops.ids() {
        let (&[body], Ok(preheader)) = (analyses.loops.blocks(id), screen(analyses, id)) else { continue };
        let mut streams =
            if ops(analyses, id).any(Op::is_vector) { find_streams(analyses, id, body) } else { continue };
        while !streams.is_empty() {
            if let Some((draft, setup)) = assign_pointers(analyses, id, preheader, &streams) {
                if log.permit_in(analyses, Pass::WriteBack, body) {
                    draft.commit(analyses, edits);
                    edits.insert(analyses.function.end(preheader), setup);
                }
                break;
            }
            streams.pop();
        }
    }
}

fn find_streams(analyses: &mut Analyses, id: LoopId, body: BlockId) -> Vec<Stream> {
    let (function, needed) = (analyses.function, analyses.liveness.live_in(body));
    let live = analyses.liveness.through(function, body);
    let stream = |analyses: &mut Analyses, access: At| {
        let (temporary, offset) = plain_access(analyses, access).filter(|&(base, _)| !needed.contains(base))?;
        let mut earlier = (0..access.index as usize).rev().take(WINDOW).map(|index| body.at(index));
        let maker = earlier.find(|&at| function[at].touches().contains(temporary))?;
        let op = &function[maker];
        let only_makes = op.is_pure()
            && op.guard() == Guard::Always
            && op.writes() & live[maker.index as usize + 1] == temporary.into();
        let later = &function[body].ops[access.index as usize + 1..];
        let is_read_again =
            || later.iter().find(|op| op.touches().contains(temporary)).is_some_and(|op| op.reads.contains(temporary));
        let value = analyses.values.input(access, temporary);
        let (start, step) =
            analyses.stride(id, value).filter(|&(_, step)| step != 0 && only_makes && !is_read_again())?;
        // A temporary that is live after the loop must end as the last address.
        let outlives = live[access.index as usize + 1].contains(temporary);
        (!outlives || offset == 0).then(|| Stream {
            access,
            maker,
            temporary,
            first: analyses.values.graph.offset(start, offset),
            step,
        })
    };
    function
        .positions(body)
        .filter(|(_, op)| op.accesses_memory())
        .filter_map(|(at, _)| stream(analyses, at))
        .take(8)
        .collect()
}

fn assign_pointers(
    analyses: &mut Analyses,
    id: LoopId,
    preheader: BlockId,
    streams: &[Stream],
) -> Option<(Draft, Vec<Op>)> {
    let (env, function) = (analyses.env, analyses.function);
    let mut draft = Draft::new(analyses, id, preheader);
    let live = analyses.liveness.through(function, streams[0].access.block);
    let outlives = |stream: &Stream| live[stream.access.index as usize + 1].contains(stream.temporary);
    // The accesses have no base until it is known which registers the loop has left.
    for stream in streams {
        draft.set(stream.maker, None);
        draft.set(
            stream.access,
            Some(Op { reads: function[stream.access].reads - stream.temporary, ..function[stream.access] }),
        );
    }
    let kept: Units = streams.iter().filter(|stream| outlives(stream)).map(|stream| stream.temporary).collect();
    draft.prune(analyses, kept, Units::NONE);
    if draft.touched(analyses).meets(kept) {
        return None;
    }
    let mut pruned = draft.clone();
    pruned.prune_preheader(analyses);
    [pruned, draft].into_iter().find_map(|mut draft| {
        let mut materializer = draft.materializer(analyses);
        // LR stays free for a hardware loop.
        let mut spare =
            (env.convention.general & materializer.free) - draft.touched(analyses) - kept - lathe_isa::arm::unit::LR;
        let wanted: Units = streams.iter().filter_map(|stream| materializer.holder(stream.first)).collect();
        for stream in
            streams.iter().filter(|stream| !outlives(stream)).chain(streams.iter().filter(|stream| outlives(stream)))
        {
            let (pointer, first, stepping) = match outlives(stream) {
                true => (
                    stream.temporary,
                    analyses.values.graph.with(Operation::Subtract, stream.first, stream.step),
                    Mode::StepBefore(stream.step),
                ),
                false => {
                    let holder = materializer.holder(stream.first).filter(|&holder| spare.contains(holder));
                    (
                        holder.or_else(|| spare.iter().min_by_key(|&unit| wanted.contains(unit)))?,
                        stream.first,
                        Mode::StepAfter(stream.step),
                    )
                }
            };
            materializer.compute(analyses, first, pointer)?;
            materializer.free -= pointer;
            spare -= pointer;
            draft.set(stream.access, Some(readdress(env, &function[stream.access], pointer, stepping)?));
        }
        (materializer.ops.len() <= 2 * streams.len() + draft.removed([preheader])).then_some((draft, materializer.ops))
    })
}
