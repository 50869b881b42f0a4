//! Removes an instruction whose readers can each do without it at no cost: by reading another register with the same
//! value, by taking another base and offset, or by taking over its work.

use alloc::{vec, vec::Vec};

use lathe_assembler::SortByRank;
use lathe_isa::{
    Flow, Guard, Role, Unit, Units, Value,
    arm::unit::{LR, SP},
};

use super::address::{Mode, base_and_offset, readdress};
use super::forms;
use crate::{
    Pass,
    analysis::{Analyses, graph::low_bits},
    function::{At, edit::Edits},
    machine::op::Op,
    peephole::{
        copies::reading,
        materializer::Materializer,
        uses::{Claims, Rewrite, around_vectors, readers, sole_result},
    },
    unit::log::Log,
};

const MAX_READERS: usize = 8;
/// `r7` and `r11`, through which an unwinder may find the frame.
const FRAME_POINTERS: Units = Units::of(Unit(7)).and(Units::of(Unit(11)));

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let (function, mut claims) = (analyses.function, Claims::default());
    for block in around_vectors(analyses) {
        let live = analyses.liveness.through(function, block);
        for (at, op) in function.positions(block).rev().filter(|(_, op)| op.role() == Role::Ordinary) {
            if let Some(unit) = sole_result(analyses, op, live[at.index as usize + 1])
                && let Some(rewrite) = absorb(analyses, at, unit)
            {
                claims.commit(analyses, rewrite, Pass::Simplify, edits, log);
            }
        }
    }
}

fn absorb(analyses: &mut Analyses, at: At, unit: Unit) -> Option<Rewrite> {
    let (function, value) = (analyses.function, analyses.values.output(at, unit));
    let mut rewrite = Rewrite { replaced: vec![(at, Vec::new())], ..Rewrite::default() };
    if analyses.values.before(at, unit) == value {
        return Some(Rewrite { needs: vec![(unit, value)], ..rewrite });
    }
    if FRAME_POINTERS.contains(unit) && function[at].reads.contains(SP) {
        return None;
    }
    // An access that stepped the register hands it on to further readers.
    let mut writers = vec![at];
    while let Some(writer) = writers.pop() {
        rewrite.loses.push((unit, analyses.values.output(writer, unit)));
        for reader in
            readers(analyses, writer, unit).filter(|readers| rewrite.replaced.len() + readers.len() <= MAX_READERS)?
        {
            let old = &function[reader];
            let stands_in = old.site.save_area.moved.is_some_and(|(_, stand_in)| stand_in == unit);
            if old.fixed || stands_in || rewrite.replaced.iter().any(|(at, _)| *at == reader) {
                return None;
            }
            let new = match base_and_offset(analyses, reader).filter(|&(base, _)| base == unit) {
                Some((_, offset)) => {
                    writers.extend(old.writes().contains(unit).then_some(reader));
                    rebased(analyses, reader, unit, offset)
                }
                None => renamed(analyses, reader, unit)
                    .or_else(|| merged(analyses, at, reader, unit))
                    .filter(|new| !new.reads.contains(unit)),
            }?;
            rewrite
                .needs
                .extend((new.reads - old.reads).iter().map(|unit| (unit, analyses.values.before(reader, unit))));
            rewrite.replaced.push((reader, vec![new]));
        }
    }
    Some(rewrite)
}

/// The registers that may take the place of `unit`, with their values. LR stays free for hardware loops.
fn others(analyses: &mut Analyses, at: At, kind: Units, unit: Unit) -> Vec<(Unit, Value)> {
    (kind - unit - LR).iter().map(|other| (other, analyses.values.before(at, other))).collect()
}

fn holder(analyses: &mut Analyses, at: At, kind: Units, unit: Unit) -> Option<Unit> {
    let value = analyses.values.input(at, unit);
    (kind - unit - LR).iter().find(|&other| analyses.values.before(at, other) == value)
}

/// The access from the nearest other base that can reach.
fn rebased(analyses: &mut Analyses, at: At, base: Unit, offset: i64) -> Option<Op> {
    let (env, old) = (analyses.env, analyses.values.input(at, base));
    let bases = others(analyses, at, env.convention.general | SP, base).into_iter();
    let mut near: Vec<(Unit, i64)> = bases
        .filter_map(|(other, value)| Some((other, analyses.values.graph.distance(old, value)? + offset)))
        .collect();
    near.sort_by_rank(|&(_, offset)| offset.abs());
    near.into_iter().find_map(|(other, offset)| readdress(env, &analyses.function[at], other, Mode::Offset(offset)))
}

/// The instruction with another register that holds the same value.
fn renamed(analyses: &mut Analyses, at: At, unit: Unit) -> Option<Op> {
    let (env, old) = (analyses.env, &analyses.function[at]);
    let kind = if env.convention.general.contains(unit) { env.convention.general } else { env.convention.vector };
    let new = reading(env, old, unit.into(), holder(analyses, at, kind, unit)?.into())?;
    let is_local = matches!(old.effects.flow, Flow::Next | Flow::Branch) && !old.effects.pinned;
    Some(new).filter(|new| is_local && new.writes() == old.writes() && new.role() == old.role())
}

/// One instruction that does the work of `writer` and of its reader at `at`.
fn merged(analyses: &mut Analyses, writer: At, at: At, unit: Unit) -> Option<Op> {
    let (env, old, input) = (analyses.env, &analyses.function[at], analyses.values.input(at, unit));
    if let Role::Splat { bits } = old.role() {
        // A predicated one also reads the lanes that it leaves alone.
        env.convention.general.contains(unit).then_some(())?;
        let (pattern, (to, _)) = (analyses.values.graph.as_constant(input)? as u64, env.registers(old).next()?);
        return env.with_guard(
            &env.assemble(forms::splat_number(env.name(to), pattern & low_bits(bits), bits))?,
            old.guard(),
        );
    }
    let is_plain = old.role() == Role::Ordinary && old.guard() == Guard::Always;
    if !is_plain || analyses.loops.innermost(writer.block) != analyses.loops.innermost(at.block) {
        return None;
    }
    let live_after = analyses.liveness.through(analyses.function, at.block)[at.index as usize + 1];
    let to = sole_result(analyses, old, live_after)?;
    let value = analyses.values.output(at, to);
    if value == input
        && let Some(from) = holder(analyses, at, env.convention.general | env.convention.vector, unit)
        && let Some(copy) = env.assemble(forms::transfer(env.name(to), env.name(from)))
    {
        return Some(copy);
    }
    let held = others(analyses, at, env.convention.general, unit);
    let mut materializer = Materializer { held, free: env.convention.flags - live_after, ..Materializer::default() };
    env.convention.general.contains(to).then(|| materializer.compute(analyses, value, to))??;
    materializer.shorten(env);
    if let [only] = materializer.ops[..] { Some(only) } else { None }
}
