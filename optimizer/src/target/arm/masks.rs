//! Removes writes of P0 that change nothing, such as the end of GCC's `vmrs; sxth; vmsr`.

use lathe_isa::{Guard, Role, Value, arm::unit::P0};

use crate::{
    Pass,
    analysis::{Study, graph::Node},
    env::op,
    function::{At, edit::Edits},
    session::Log,
};

pub fn drop_round_trips(study: &mut Study, edits: &mut Edits, log: &mut Log) {
    let function = study.function;
    for &block in &study.cfg.order {
        for (at, op) in function.positions(block).filter(|(_, op)| op.writes() == P0.into() && op.is_pure()) {
            let (new, old) = (study.values.output(at, P0), study.values.before(at, P0));
            let made = tail_mask(study, new);
            let replacement = if new == old || (made.is_some() && made == tail_mask(study, old)) {
                None
            } else if let Some((bits, count)) =
                made.filter(|_| op.role() == Role::Ordinary && op.guard() == Guard::Always && !op.tail_predicated)
                && let Some(holder) =
                    study.env.convention.general.iter().find(|&unit| study.values.before(at, unit) == count)
                && let Some(again) = op!(study.env, "vctp.{bits} {}", study.env.name(holder))
            {
                // Making the mask again frees the register that kept it.
                Some(again)
            } else {
                continue;
            };
            if log.permit_in(study, Pass::Predicates, block) {
                edits.set(at, replacement);
            }
        }
    }
}

/// The lane size and count of the plain `vctp` that made a mask.
pub fn tail_mask(study: &mut Study, mask: Value) -> Option<(u8, Value)> {
    let Node::Opaque(at, P0) = study.values.graph[mask] else { return None };
    let op = &study.function[at];
    (op.guard() == Guard::Always && !op.tail_predicated).then(|| counted_lanes(study, at))?
}

/// The lane size and count of a `vctp`.
pub fn counted_lanes(study: &mut Study, at: At) -> Option<(u8, Value)> {
    let op = &study.function[at];
    let Role::TailMask { bits } = op.role() else { return None };
    let (count, _) = study.env.registers(op).next()?;
    Some((bits, study.values.input(at, count.first)))
}
