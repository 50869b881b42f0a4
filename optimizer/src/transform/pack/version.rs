//! The vector version of some instructions of a block: what is left of those, around the vector code and its checks.

use alloc::vec::Vec;
use core::ops::Range;

use lathe_isa::{Unit, Units, Value};

use super::{
    Packer,
    lower::{Surroundings, open_checks},
    order::{self, Event, Schedule},
    price::must_gain,
    residue::{Fate, Residue},
    roll::Rolled,
    seeds::Seed,
    stretch::Stretch,
};
use crate::{
    Reason,
    analysis::Analyses,
    codegen::region::{Emitted, Target},
    function::BlockId,
    ir::region::Exit,
    machine::{env::Env, op::Op},
    transform::vectorize::{kernel::Check, plan::Plan},
};

/// The bytes of the jump back from the scalar code.
const JUMP_BYTES: i32 = 4;

pub struct Version {
    pub block: BlockId,
    /// The instructions that it stands for.
    pub range: Range<usize>,
    /// Runs of instructions, each of which ends in a branch to the scalar code.
    pub checks: Vec<Vec<Op>>,
    pub ops: Vec<Op>,
    pub has_switch: bool,
    /// The modelled cycles of the instructions that go, and of those that come.
    pub scalar_cycles: f32,
    pub vector_cycles: f32,
    pub growth: i32,
    pub plan: Plan,
}

/// A seed that has been rolled, and the part of the block that it may change.
pub struct Attempt<'t> {
    pub packer: &'t Packer<'t>,
    pub stretch: &'t Stretch<'t>,
    pub seed: &'t Seed,
    pub rolled: &'t Rolled,
    pub residue: Residue<'t>,
    pub window: Range<usize>,
    pub has_switch: bool,
    /// The cycles of all the instructions that could go, if the pack must pay.
    pub most_saved: Option<f32>,
}

struct VectorCode {
    plan: Plan,
    checks: Vec<Vec<Op>>,
    ops: Vec<Op>,
    cycles: f32,
}

/// Refuses to use any register that must be `kept`, other than to raise a sticky flag.
fn must_spare(env: &Env, used: Units, kept: Units) -> Result<(), Reason> {
    (used & (kept - env.convention.sticky)).iter().next().map_or(Ok(()), |unit| Err(Reason::InUse(env.describe(unit))))
}

impl Attempt<'_> {
    /// The version whose vector code stands before the instruction at `place`.
    pub fn at(&self, analyses: &mut Analyses, place: usize) -> Result<Version, Reason> {
        let (env, stretch, end) = (analyses.env, self.stretch, self.window.end);
        let result: Units = self.seed.sum.iter().map(|sum| sum.unit).collect();
        let after = self.residue.of(analyses, place..end, stretch.live[end] - result);
        let live = after.first().map_or(stretch.live[end] - result, |first| first.1);
        let late = self.residue.instructions(env, place, &after);
        must_spare(env, late.iter().map(Op::touches).collect(), result)?;
        let VectorCode { plan, checks, ops, cycles } = self.vector_code(analyses, place, &after, live)?;

        let needed = checks.iter().flatten().chain(&ops).rfold(live | result, |live, op| op.live_before(live));
        // What comes before a check serves the scalar code too, so it stays as it is.
        let first = if checks.is_empty() { self.window.start } else { place };
        let (start, early) = self.lead_in(analyses, first..place, needed).ok_or(Reason::NotComputable)?;
        let (old, rest) = (env.cost_of(&stretch.ops[start..end]), env.cost_of(&[&early[..], &late].concat()));
        let ops = [early, ops, late].concat();
        let bytes: u32 = checks.iter().chain([&ops]).map(|ops| env.cost_of(ops).1).sum();
        let keeps_scalar = self.has_switch || !checks.is_empty();
        Ok(Version {
            block: stretch.block,
            range: start..end,
            checks,
            ops,
            has_switch: self.has_switch,
            scalar_cycles: old.0 - rest.0,
            vector_cycles: cycles * env.backend.costs().vector_slowness,
            growth: bytes as i32 + if keeps_scalar { JUMP_BYTES } else { -(old.1 as i32) },
            plan,
        })
    }

    /// The new instructions. `after` has the fates of the old ones that follow them, and those read `live`.
    fn vector_code(
        &self,
        analyses: &mut Analyses,
        place: usize,
        after: &[(Fate, Units)],
        live: Units,
    ) -> Result<VectorCode, Reason> {
        let (env, &Self { packer, stretch, seed, rolled, .. }) = (analyses.env, self);
        let (mut held, fallback) = (self.held(analyses, place), stretch.live[place]);
        let mut loads = rolled.shared.clone();
        loads.retain(|&load| held.iter().all(|it| it.1 != stretch.touches[load].value));
        let (schedule, overlaps) = self.schedule(analyses, place, after, &loads)?;
        let (plan, factor) = packer.plan(analyses, seed, rolled, &held)?;
        let code = packer.lower(analyses, seed, (&plan, factor), schedule, &held)?;
        let lines = code.setup.iter().chain(code.main.iter().flat_map(|stretch| &stretch.lines));
        let least = lines.map(|line| line.cycles).sum::<f32>() * env.backend.costs().vector_slowness;
        self.most_saved.map_or(Ok(()), |most| must_gain(most, least))?;

        let checks = open_checks(analyses, overlaps.into_iter().chain(code.checks.iter().copied()))?;
        if !checks.is_empty() {
            self.residue.packed.iter().all(|&index| index >= place).then_some(()).ok_or(Reason::NotComputable)?;
            held.retain(|it| (fallback | env.convention.stack_pointer).contains(it.0));
        }
        let site = stretch.ops[place.min(self.window.end - 1)].site;
        let loads = loads.iter().map(|&load| stretch.touches[load].value).collect();
        let emitted = packer.allocate(analyses, &code, &checks, &Surroundings { site, held, fallback, live, loads })?;
        let cycles = emitted.blocks.iter().map(|block| block.extra.cycles).sum();
        let (checks, ops) = stages(emitted).ok_or(Reason::Registers)?;
        // The allocator knows nothing of flags, masks and the vector length.
        must_spare(env, checks.iter().flatten().map(Op::writes).collect(), fallback | live)?;
        must_spare(env, ops.iter().map(Op::writes).collect(), live)?;
        Ok(VectorCode { plan, checks, ops, cycles })
    }

    /// Where in a range the version must start, and what is left from there on, if `needed` is read afterward.
    fn lead_in(&self, analyses: &mut Analyses, range: Range<usize>, needed: Units) -> Option<(usize, Vec<Op>)> {
        let (env, first, convention) = (analyses.env, range.start, &analyses.env.convention);
        let mut fates = self.residue.of(analyses, range, needed);
        fates.push((Fate::Dropped, needed));
        let changed = fates.iter().position(|it| !matches!(it.0, Fate::Kept))?;
        // Another pack may leave anything in a register that the scalar code does not read.
        let scalars = (convention.general | env.backend.floats() | convention.flags) - convention.stack_pointer;
        let shared = (0..=changed).rfind(|&it| !(fates[it].1 - self.stretch.live[first + it]).meets(scalars))?;
        Some((first + shared, self.residue.instructions(env, first + shared, &fates[shared..])))
    }

    /// What each register holds at a place, if the window reads or has written it.
    fn held(&self, analyses: &mut Analyses, place: usize) -> Vec<(Unit, Value)> {
        let (env, stretch) = (analyses.env, self.stretch);
        let written: Units = stretch.ops[self.window.start..place].iter().map(Op::writes).collect();
        let known = (written | stretch.live[self.window.start]) & (env.convention.general | env.backend.floats());
        // The sum is no longer made where it was.
        let is_late = |unit: &Unit| self.seed.sum.as_ref().is_some_and(|sum| sum.unit == *unit && sum.index < place);
        let units = (known | env.convention.stack_pointer).iter().filter(|unit| !is_late(unit));
        let mut held: Vec<_> =
            units.map(|unit| (unit, analyses.values.before(stretch.block.at(place), unit))).collect();
        // A float register of 64 bits is spread as a float, which would spoil an integer that it also holds.
        if env.word_bits == 64 && held.iter().any(|it| env.backend.floats().contains(it.0)) {
            let integers = self.rolled.integers(&analyses.values.graph);
            held.retain(|it| !(env.backend.floats().contains(it.0) && integers.contains(&it.1)));
        }
        held
    }

    /// The schedule that needs fewest checks, with those.
    fn schedule(
        &self,
        analyses: &mut Analyses,
        place: usize,
        after: &[(Fate, Units)],
        shared: &[usize],
    ) -> Result<(Schedule, Vec<Check>), Reason> {
        let &Self { stretch, seed, rolled, .. } = self;
        // Which loads stay before the vector code is not known until that has its registers.
        let stays = |touch: &usize| match stretch.touches[*touch].index {
            index if index < place => !self.residue.is_packed(index),
            index => after.get(index - place).is_some_and(|it| matches!(it.0, Fate::Kept)),
        };
        let mut verdict = |schedule: Schedule| {
            let mut events = schedule.events(&analyses.values.graph, seed, rolled, place);
            events.extend(shared.iter().map(|&load| Event::shared(load, place, seed, schedule)));
            events.extend((0..stretch.touches.len()).filter(stays).map(|touch| Event::unmoved(stretch, touch)));
            order::checks(analyses, stretch, events).map(|checks| (schedule, checks))
        };
        match verdict(Schedule::InTurn) {
            in_turn if seed.records.len() <= 1 || in_turn.as_ref().is_ok_and(|it| it.1.is_empty()) => in_turn,
            Ok(in_turn) => {
                Ok(verdict(Schedule::Together).ok().filter(|it| it.1.len() < in_turn.1.len()).unwrap_or(in_turn))
            }
            Err(_) => verdict(Schedule::Together),
        }
    }
}

/// A region's checks, and the straight code that follows them.
fn stages(emitted: Emitted) -> Option<(Vec<Vec<Op>>, Vec<Op>)> {
    let (mut checks, mut ops, count) = (Vec::new(), Vec::new(), emitted.blocks.len());
    for (index, mut block) in emitted.blocks.into_iter().enumerate() {
        (block.next == if index + 1 < count { Target::Block(index + 1) } else { Target::End }).then_some(())?;
        ops.append(&mut block.ops);
        match block.taken {
            Some(Target::Leave(Exit::Fallback)) => checks.push(core::mem::take(&mut ops)),
            Some(_) => return None,
            None => {}
        }
    }
    Some((checks, ops))
}
