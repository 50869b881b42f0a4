//! Lets loads and stores step their own pointers.

use alloc::vec::Vec;

use lathe_isa::{Access, Guard, Operand, Operation, Role, Unit, Units, Value};

use crate::{
    Pass,
    analysis::{Study, loops::LoopId},
    env::{Env, op},
    function::{At, BlockId, Op, edit::Edits},
    passes::{
        draft::Draft,
        prepare::{ops, screen},
    },
    session::Log,
};

/// How an access gets its address and steps its base.
#[derive(Clone, Copy)]
enum Stepping {
    Before(i64),
    After(i64),
}

/// The base and offset of an access that adds a constant to a general register and leaves that register alone.
fn plain_access(study: &mut Study, at: At) -> Option<(Unit, i64)> {
    let (env, op) = (study.env, &study.function[at]);
    let address = study.values.accesses(at).first()?.address;
    let (base, Access::Read) = env.registers(op).last()? else { return None };
    let once = env.registers(op).filter(|(register, _)| *register == base).count() == 1;
    let listed = env.isa.operands(op.instruction).iter().any(|operand| matches!(operand, Operand::List(..)));
    let value = study.values.input(at, base.first);
    let usable = once
        && !listed
        && !op.fixed
        && !matches!(op.guard(), Guard::If(_))
        && env.convention.general.contains(base.first);
    Some((base.first, study.values.graph.distance(address, value).filter(|_| usable)?))
}

fn readdress(env: &Env, access: &Op, base: Unit, stepping: Stepping) -> Option<Op> {
    let (text, base) = (env.text(access), env.name(base));
    let head = &text[..text.find('[')?];
    let mut op = match stepping {
        Stepping::Before(step) => op!(env, "{head}[{base}, #{step}]!"),
        Stepping::After(step) => op!(env, "{head}[{base}], #{step}"),
    }?;
    op.tail_predicated = access.tail_predicated;
    env.derive_reads(&mut op);
    Some(op)
}

/// Folds an addition to a pointer into the access before or after it.
pub fn fold_steps(study: &mut Study, edits: &mut Edits, log: &mut Log) {
    let is_hot = |op: &Op| op.is_vector() || matches!(op.role(), Role::LoopEnd { .. });
    for id in study.loops.ids().filter(|&id| study.loops[id].height == 0) {
        if screen(study, id).is_ok() && ops(study, id).any(is_hot) {
            study.loops.blocks(id).iter().for_each(|&block| fold_in_block(study, block, edits, log));
        }
    }
}

fn fold_in_block(study: &mut Study, block: BlockId, edits: &mut Edits, log: &mut Log) {
    let (env, function) = (study.env, study.function);
    let live = study.liveness.through(function, block);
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
        let (old, new) = (study.values.input(at, pointer), study.values.output(at, pointer));
        let Some(step) = study.values.graph.distance(new, old) else { continue };
        let uses = |(_, other): &(At, &Op)| other.touches().contains(pointer);
        let earlier = function.positions(block).filter(|(other, _)| *other < at).rfind(uses);
        let later = function.positions(block).filter(|(other, _)| *other > at).find(uses);
        // Where an access is, counted from the pointer before the step.
        let folded = [(earlier, 0), (later, step)].into_iter().find_map(|(access, already)| {
            let (access_at, access) = access?;
            let stepping = match plain_access(study, access_at).filter(|&(base, _)| base == pointer)?.1 + already {
                0 => Stepping::After(step),
                offset if offset == step => Stepping::Before(step),
                _ => return None,
            };
            Some((access_at, readdress(env, access, pointer, stepping)?))
        });
        if let Some((access, folded)) = folded.filter(|_| log.permit_in(study, Pass::WriteBack, block)) {
            edits.set(access, Some(folded));
            edits.set(at, None);
            stepped |= pointer;
        }
    }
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
pub fn give_streams_pointers(study: &mut Study, edits: &mut Edits, log: &mut Log) {
    for id in study.loops.ids() {
        let (&[body], Ok(preheader)) = (study.loops.blocks(id), screen(study, id)) else { continue };
        let mut streams = if ops(study, id).any(Op::is_vector) { find_streams(study, id, body) } else { continue };
        while !streams.is_empty() {
            if let Some((draft, setup)) = assign_pointers(study, id, preheader, &streams) {
                if log.permit_in(study, Pass::WriteBack, body) {
                    draft.commit(study, edits);
                    edits.insert(study.function.end(preheader), setup);
                }
                break;
            }
            streams.pop();
        }
    }
}

fn find_streams(study: &mut Study, id: LoopId, body: BlockId) -> Vec<Stream> {
    let (function, needed) = (study.function, study.liveness.live_in(body));
    let live = study.liveness.through(function, body);
    let stream = |study: &mut Study, access: At| {
        let (temporary, offset) = plain_access(study, access).filter(|&(base, _)| !needed.contains(base))?;
        let (maker, op) =
            function.positions(body).take(access.index as usize).rfind(|(_, op)| op.touches().contains(temporary))?;
        let only_makes = op.is_pure()
            && op.guard() == Guard::Always
            && op.writes() & live[maker.index as usize + 1] == temporary.into();
        let next_use =
            function[body].ops[access.index as usize + 1..].iter().find(|op| op.touches().contains(temporary));
        let value = study.values.input(access, temporary);
        let (start, step) = study
            .stride(id, value)
            .filter(|&(_, step)| step != 0 && only_makes && !next_use.is_some_and(|op| op.reads.contains(temporary)))?;
        // A temporary that is live after the loop must end as the last address.
        let outlives = live[access.index as usize + 1].contains(temporary);
        (!outlives || offset == 0).then(|| Stream {
            access,
            maker,
            temporary,
            first: study.values.graph.offset(start, offset),
            step,
        })
    };
    function
        .positions(body)
        .filter(|(_, op)| op.accesses_memory())
        .filter_map(|(at, _)| stream(study, at))
        .take(8)
        .collect()
}

fn assign_pointers(study: &mut Study, id: LoopId, preheader: BlockId, streams: &[Stream]) -> Option<(Draft, Vec<Op>)> {
    let (env, function) = (study.env, study.function);
    let mut draft = Draft::new(study, id, preheader);
    let live = study.liveness.through(function, streams[0].access.block);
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
    draft.prune(study, kept, Units::NONE);
    if draft.touched(study).meets(kept) {
        return None;
    }
    let mut pruned = draft.clone();
    pruned.prune_preheader(study);
    [pruned, draft].into_iter().find_map(|mut draft| {
        let mut bench = draft.bench(study);
        // LR stays free for a hardware loop.
        let mut spare = (env.convention.general & bench.free) - draft.touched(study) - kept - lathe_isa::arm::unit::LR;
        let wanted: Units = streams.iter().filter_map(|stream| bench.holder(stream.first)).collect();
        for stream in
            streams.iter().filter(|stream| !outlives(stream)).chain(streams.iter().filter(|stream| outlives(stream)))
        {
            let (pointer, first, stepping) = match outlives(stream) {
                true => (
                    stream.temporary,
                    study.values.graph.with(Operation::Subtract, stream.first, stream.step),
                    Stepping::Before(stream.step),
                ),
                false => {
                    let holder = bench.holder(stream.first).filter(|&holder| spare.contains(holder));
                    (
                        holder.or_else(|| spare.iter().min_by_key(|&unit| wanted.contains(unit)))?,
                        stream.first,
                        Stepping::After(stream.step),
                    )
                }
            };
            bench.compute(study, first, pointer)?;
            bench.free -= pointer;
            spare -= pointer;
            draft.set(stream.access, Some(readdress(env, &function[stream.access], pointer, stepping)?));
        }
        (bench.ops.len() <= 2 * streams.len() + draft.removed([preheader])).then_some((draft, bench.ops))
    })
}
