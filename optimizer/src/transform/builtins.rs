//! Does the work of a few library functions in place of their calls, as the compiler could have.
//!
//! The code has the registers that the callee could have destroyed. The call stays, for the linker to switch to.
//!
//! ```text
//! check ─▶ setup ─▶ loop ─▶ the code after the call
//!   └────▶ call ──────────▶
//! ```

use alloc::{string::String, vec, vec::Vec};

use lathe_isa::{Flow, Guard, Unit, Units};

use super::vectorize::version::switch;
use crate::{
    Pass,
    analysis::Analyses,
    function::{
        At,
        edit::{Edits, Position},
    },
    ir::frequency::frequencies,
    machine::{env::Env, op::Op},
    peephole::session::Session,
    unit::{callers::callee_of, log::Log},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Copy,
    Move,
    Fill,
    /// Each counts in a value of so many bits.
    LeadingZeros(u8),
    TrailingZeros(u8),
}

/// A call that runs less often than this for each run of its function is not worth the bytes.
const LEAST_FREQUENCY: f32 = 0.02;

/// How often the branches of a check, a set-up and a loop are expected to be taken.
const TAKEN_PERCENTS: [u8; 3] = [30, 5, 70];

const NAMES: [(&str, Builtin); 7] = [
    ("memcpy", Builtin::Copy),
    ("memmove", Builtin::Move),
    ("memset", Builtin::Fill),
    ("__clzsi2", Builtin::LeadingZeros(32)),
    ("__clzdi2", Builtin::LeadingZeros(64)),
    ("__ctzsi2", Builtin::TrailingZeros(32)),
    ("__ctzdi2", Builtin::TrailingZeros(64)),
];

pub struct Call {
    pub builtin: Builtin,
    pub result_is_read: bool,
    /// The bits that may be set in the first argument.
    pub possible: u64,
}

/// The forms that stand for a call.
#[derive(Default)]
pub struct Expansion {
    /// If there are any, the last branches to the call.
    pub check: Vec<String>,
    /// The last may branch to the end.
    pub setup: Vec<String>,
    /// If there are any, the last branches to the first.
    pub repeated: Vec<String>,
}

pub type Expander = fn(&Env, &Call) -> Option<Expansion>;

pub fn run(session: &mut Session, expander: Expander) {
    let (env, is_named) = (session.env, session.hints.named);
    let may_grow = !(session.is_cold || env.favours_size);
    let has_switch = env.options.for_linker && !is_named;
    let has_calls = || session.function.ops().any(|op| op.is_builtin);
    if cfg!(feature = "vectorize") && env.options.vectorize && may_grow && session.may_start_vectors() && has_calls() {
        let enabled = env.keep_permitted();
        session.run(|analyses, edits, log| plan(analyses, edits, log, expander, has_switch));
        env.features.set(enabled);
    }
}

fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log, expander: Expander, has_switch: bool) {
    let (env, function) = (analyses.env, analyses.function);
    let frequencies = frequencies(function, analyses.cfg, analyses.loops);
    for &block in analyses.cfg.order.iter().filter(|block| frequencies[block.index()] >= LEAST_FREQUENCY) {
        let mut found = Vec::new();
        for (at, call) in function.positions(block).filter(|(_, op)| op.is_builtin) {
            let parts = describe(analyses, at).and_then(|call| assemble(env, expander(env, &call)?));
            let is_free = |parts: &[Vec<Op>; 3]| {
                !parts.iter().flatten().map(Op::writes).collect::<Units>().meets(function.contract.reserved)
            };
            if let Some(parts) = parts.filter(|it| is_free(it) && log.permit_in(analyses, Pass::Builtins, block)) {
                edits.set(at, None);
                found.push((block.at(at.index as usize - found.len()), call, parts));
            }
        }
        found.into_iter().rev().for_each(|(at, call, parts)| install(env, edits, at, call, parts, has_switch));
    }
}

fn describe(analyses: &mut Analyses, at: At) -> Option<Call> {
    let (env, call) = (analyses.env, &analyses.function[at]);
    let is_plain = (call.effects.flow, call.guard(), call.fixed) == (Flow::Call, Guard::Always, false);
    let callee = callee_of(env, call).filter(|_| is_plain)?;
    let builtin = {
        let program = env.program.borrow();
        // A caller may keep registers across a callee that it can see.
        let symbol = Some(program.symbol(callee)).filter(|symbol| !symbol.is_defined())?;
        NAMES.iter().find(|(name, _)| name.as_bytes() == symbol.name())?.1
    };
    let first: Unit = (env.convention.results & env.convention.general).iter().next()?;
    let result_is_read = analyses.liveness.through(analyses.function, at.block)[at.index as usize + 1].contains(first);
    let argument = analyses.values.input(at, first);
    Some(Call { builtin, result_is_read, possible: analyses.values.graph.possible(argument) })
}

fn assemble(env: &Env, Expansion { check, setup, repeated }: Expansion) -> Option<[Vec<Op>; 3]> {
    let assemble = |forms: Vec<String>| -> Option<Vec<Op>> {
        let plain =
            |op: Op| Op { memory: if op.accesses_memory() { lathe_facts::Memory::PLAIN } else { op.memory }, ..op };
        forms.into_iter().map(|form| env.assemble(form).map(plain)).collect()
    };
    let mut parts = [assemble(check)?, assemble(setup)?, assemble(repeated)?];
    for (part, percent) in parts.iter_mut().zip(TAKEN_PERCENTS) {
        part.last_mut().into_iter().for_each(|last| last.taken_percent = Some(percent));
    }
    Some(parts)
}

/// `at` is where the call stood.
fn install(env: &Env, edits: &mut Edits, at: At, call: &Op, [check, setup, repeated]: [Vec<Op>; 3], has_switch: bool) {
    let gate: Vec<Op> = has_switch.then(|| switch(env)).flatten().into_iter().collect();
    let (skips, after) = (setup.last().is_some_and(|op| op.effects.flow != Flow::Next), edits.split(at));
    // Each block goes in ahead of those that follow it.
    let mut add = |ops: Vec<Op>| {
        let ops = ops.into_iter().map(|op| op.at(call.site)).collect::<Vec<Op>>();
        (!ops.is_empty()).then(|| edits.add_sited_block(ops, Position::After(at.block)))
    };
    let fallback = add(if gate.is_empty() && check.is_empty() { vec![] } else { vec![*call] });
    let [repeated, setup, gate, check] = [repeated, setup, gate, check].map(add);
    let mut next = after;
    fallback.into_iter().for_each(|fallback| edits.set_successors(fallback, None, Some(after)));
    for (block, taken) in [(repeated, repeated), (setup, skips.then_some(after)), (gate, fallback), (check, fallback)] {
        if let Some(block) = block {
            edits.set_successors(block, taken, Some(core::mem::replace(&mut next, block)));
        }
    }
    edits.set_successors(at.block, None, Some(next));
}
