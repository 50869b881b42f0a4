//! Forms IT and VPT blocks, as long as they can be, around guarded instructions.
//!
//! An else slot inverts P0 and leaves it inverted, so it is exactly a `vpnot` between two then slots. Under tail
//! predication the two differ in the disabled lanes of P0.

use alloc::{string::String, vec::Vec};

use lathe_isa::{Flow, Guard, Lanes, Role, arm::unit::P0};

use super::forms;
use crate::{
    Pass,
    analysis::Analyses,
    function::BlockId,
    machine::{
        env::Env,
        op::{Notes, Op},
    },
    peephole::session::Session,
};

const SLOTS: usize = 4;

pub fn form(env: &Env, join: &mut dyn FnMut(Notes, Notes) -> Notes, mut ops: &[Op]) -> Option<Vec<Op>> {
    let mut formed = Vec::with_capacity(ops.len());
    while let [first, rest @ ..] = ops {
        let compares = first.role() == Role::CompareLanes && first.guard() == Guard::Always && !first.fixed;
        let taken = match first.guard() {
            Guard::If(_) => if_then(env, ops, &mut formed)?,
            Guard::Then => vector_block(env, join, None, ops, &mut formed)?,
            _ if compares && rest.first().is_some_and(|next| next.guard() == Guard::Then) => {
                1 + vector_block(env, join, Some(first), rest, &mut formed)?
            }
            _ => {
                formed.push(*first);
                1
            }
        };
        ops = &ops[taken..];
    }
    Some(formed)
}

/// Appends a block's opener, which takes over the notes of its first member, and then the members.
fn open(opener: Op, members: &[Op], formed: &mut Vec<Op>) {
    formed.push(opener.in_place_of(&members[0]));
    formed.push(Op { notes: Notes::default(), ..members[0] });
    formed.extend(&members[1..]);
}

/// Returns how many of `ops` it took.
fn if_then(env: &Env, ops: &[Op], formed: &mut Vec<Op>) -> Option<usize> {
    let Guard::If(condition) = ops[0].guard() else { return None };
    let mut mask = String::new();
    for pair in ops.windows(2).take(SLOTS - 1) {
        match pair[1].guard() {
            _ if pair[0].effects.flow != Flow::Next || pair[0].inline_assembly != pair[1].inline_assembly => break,
            Guard::If(next) if next == condition => mask.push('t'),
            Guard::If(next) if next == condition.inverse() => mask.push('e'),
            _ => break,
        }
    }
    open(env.assemble(forms::open_block(&mask, condition))?, &ops[..=mask.len()], formed);
    Some(mask.len() + 1)
}

fn vector_block(
    env: &Env,
    join: &mut dyn FnMut(Notes, Notes) -> Notes,
    compare: Option<&Op>,
    ops: &[Op],
    formed: &mut Vec<Op>,
) -> Option<usize> {
    let (mut members, mut taken, mut slot) = (Vec::new(), 0, Guard::Then);
    while members.len() < SLOTS {
        let member = match ops[taken..] {
            [first, ..] if first.guard() == Guard::Then => first,
            [invert, next, ..] if is_inversion(&invert) && next.guard() == Guard::Then => {
                slot = if slot == Guard::Then { Guard::Else } else { Guard::Then };
                taken += 1;
                Op { notes: join(invert.notes, next.notes), ..next }
            }
            _ => break,
        };
        members.push(if slot == Guard::Then { member } else { env.with_guard(&Op { fixed: false, ..member }, slot)? });
        taken += 1;
    }
    let mask: String =
        members[1..].iter().map(|member| if member.guard() == Guard::Then { 't' } else { 'e' }).collect();
    match compare {
        Some(compare) => {
            formed.push(env.assemble(forms::compare_opening(&env.text(compare), Some(&mask))?)?.in_place_of(compare));
            formed.extend(members);
        }
        None => open(env.assemble(forms::open_vector_block(mask))?, &members, formed),
    }
    Some(taken)
}

fn is_inversion(op: &Op) -> bool {
    op.role() == Role::InvertMask && op.guard() == Guard::Always
}

/// Whether the function could tell a tail-predicated `vpnot` from an else slot.
pub fn shows_inverted_tail(analyses: &Analyses) -> bool {
    let function = analyses.function;
    let sees_tail = |op: &Op| op.reads.contains(P0) && matches!(op.effects.lanes, Lanes::Scalar | Lanes::Whole);
    let outlives_loop = |block: BlockId| {
        let ends_loop = function[block].ops.last().is_some_and(|op| op.tail_predicated);
        let is_outside = |next: &BlockId| !function[*next].ops.first().is_some_and(|op: &Op| op.tail_predicated);
        ends_loop
            && function[block].successors().filter(is_outside).any(|next| analyses.liveness.live_in(next).contains(P0))
    };
    function.ops().any(|op| op.tail_predicated && op.role() == Role::InvertMask)
        && (function.ops().any(sees_tail) || function.ids().any(outlives_loop))
}

/// Counts a function as changed if forming its blocks anew saves instructions.
pub fn note_merges(session: &mut Session) {
    let (env, function) = (session.env, &session.function);
    if !session.changed && function.ops().any(|op| op.guard() == Guard::Then && !op.fixed) {
        let formed = function.ids().filter_map(|block| form(env, &mut |first, _| first, &function[block].ops));
        let openers = formed.flatten().filter(|op| matches!(op.role(), Role::OpenBlock { .. })).count();
        session.changed = openers < function.block_openers && env.permit(Pass::Predicates, None);
    }
}
