//! Inlines the small leaf functions that are all that a loop calls, so that it can be vectorized.

use alloc::vec::Vec;

use lathe_assembler::Program;
use lathe_facts::{Memory, Origin};
use lathe_isa::{Flow, Guard, Role};

use crate::{
    Pass,
    analysis::Analyses,
    function::{At, BlockId, Leave, edit::Edits, lift::lift, survey::Survey},
    machine::{env::Env, op::Op},
    unit::{callers::callee_of, hints::Hints, log::Log},
};

/// The most instructions that one loop takes in.
const MAX_INLINED: usize = 128;

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log, survey: &Survey, hints: &[Hints]) {
    let (function, loops) = (analyses.function, analyses.loops);
    for id in loops.ids().filter(|&id| loops[id].height == 0 && !function[loops[id].header].heat.is_cold) {
        let calls = loops.blocks(id).iter().flat_map(|&block| function.positions(block)).filter(|(_, op)| op.is_call());
        let bodies: Option<Vec<(At, Vec<Op>)>> =
            calls.map(|(at, call)| Some((at, body(analyses.env, survey, hints, call)?))).collect();
        let length = bodies.iter().flatten().map(|(_, body)| body.len()).sum();
        if (1..=MAX_INLINED).contains(&length)
            && log.may_inline(analyses, id)
            && log.permit_in(analyses, Pass::Inline, loops[id].header)
        {
            for (at, body) in bodies.into_iter().flatten() {
                edits.insert(at, body);
                edits.set(at, None);
            }
        }
    }
}

/// What a call runs before it returns, if that is straight code which needs no frame and could stand anywhere.
fn body(env: &Env, survey: &Survey, hints: &[Hints], call: &Op) -> Option<Vec<Op>> {
    let is_plain_call =
        call.effects.flow == Flow::Call && call.guard() == Guard::Always && !call.fixed && !call.inline_assembly;
    let symbol = callee_of(env, call).filter(|_| is_plain_call)?;
    let number = survey.owner(symbol).filter(|&number| !hints[number].excluded)?;
    let (region, features) = (&survey.regions[number], env.features.get());
    // A linker may put another definition in place of one that other files can see.
    let is_shared = |it: &Program| {
        it.symbol(symbol).is_global() || it.symbol(symbol).is_weak() || it.symbol(symbol).is_indirect_function()
    };
    let is_exact = env.program.borrow().as_symbol(call.instruction.symbolic()?) == Some((region.symbol, 0));
    if !is_exact || is_shared(&env.program.borrow()) || region.features != features || region.promising {
        return None;
    }
    let callee = lift(env, survey, number, true);
    let mut blocks = callee.blocks.iter().filter(|block| !block.ops.is_empty() || block.has_barrier);
    let (block, None) = (blocks.next()?, blocks.next()) else { return None };
    let (last, body) = block.ops.split_last()?;
    let is_first = callee.skip_empty(BlockId::ENTRY);
    let frame = env.convention.stack_pointer;
    let returns = block.leave == Leave::Return
        && block.next.is_none()
        && core::ptr::eq(block, &callee[is_first])
        && !last.accesses_memory()
        && !last.touches().contains(frame);
    let is_movable = |op: &Op| {
        let is_bound = op.fixed
            || op.inline_assembly
            || op.effects.pinned
            || op.instruction.symbolic().is_some()
            || op.is_vector();
        (op.effects.flow, op.role(), is_bound) == (Flow::Next, Role::Ordinary, false)
            && !op.touches().contains(frame)
            && !op.touches().contains(env.convention.link)
            && (!op.accesses_memory() || op.memory.is_ordinary())
    };
    // The callee's `restrict` pointers are numbered apart from the caller's.
    let adopted = |op: &Op| match op.memory {
        Memory::Ordinary { alignment, .. } => Op { memory: Memory::Ordinary { alignment, origin: Origin::Any }, ..*op },
        _ => *op,
    };
    (returns && callee.barrier.is_none() && !block.has_barrier && body.iter().all(is_movable))
        .then(|| body.iter().map(adopted).collect())
}
