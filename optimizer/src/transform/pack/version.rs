//! The vector version of some instructions of a block, and how it takes their place.
//!
//! ```text
//! ─▶ linker's switch ─▶ checks ─▶ what is left of the scalar code, around the vector code ─▶
//!           └─────────────┴─────▶ the scalar code, out of line ────────────────────────────┘
//! ```
//!
//! The scalar code stays only if there is a switch or a check.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use hashbrown::HashMap;
use lathe_assembler::Kind;
use lathe_isa::{Unit, Units, Value};

use super::{
    Packer,
    lower::{Surroundings, open_checks},
    order::{self, Event, Schedule},
    residue::{Fate, Residue},
    roll::Rolled,
    seeds::Seed,
    stretch::Stretch,
};
use crate::{
    Reason,
    analysis::Analyses,
    codegen::region::{Emitted, Target},
    function::{
        BlockId, Leave,
        edit::{Edits, Position},
    },
    ir::region::Exit,
    machine::op::Op,
    transform::vectorize::{kernel::Check, plan::Plan, version::switch},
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
}

impl Attempt<'_> {
    /// The version whose vector code stands before the instruction at `place`.
    pub fn at(&self, analyses: &mut Analyses, place: usize) -> Result<Version, Reason> {
        let (env, &Self { packer, stretch, seed, rolled, .. }, end) = (analyses.env, self, self.window.end);
        let result: Units = seed.sum.iter().map(|sum| sum.unit).collect();
        let after = self.residue.of(analyses, place..end, stretch.live[end] - result);
        let live = after.first().map_or(stretch.live[end] - result, |first| first.1);
        let left = self.residue.instructions(env, place, &after);
        if let Some(unit) = left.iter().find_map(|op| (op.touches() & result).iter().next()) {
            return Err(Reason::InUse(env.describe(unit)));
        }
        let mut held = self.held(analyses, place);
        let loads = rolled.shared.iter().filter(|&&load| held.iter().all(|it| it.1 != stretch.touches[load].value));
        let loads: Vec<usize> = loads.copied().collect();
        let (schedule, overlaps) = self.schedule(analyses, place, &after, &loads)?;
        let (plan, factor) = packer.plan(analyses, seed, rolled, &held)?;
        let code = packer.lower(analyses, seed, (&plan, factor), schedule, &held)?;
        let checks = open_checks(analyses, overlaps.into_iter().chain(code.checks.iter().copied()))?;
        // What comes before a check serves the scalar code too, so it stays as it is.
        if !checks.is_empty() {
            self.residue.packed.iter().all(|&index| index >= place).then_some(()).ok_or(Reason::NotComputable)?;
            held.retain(|it| (stretch.live[place] | env.convention.stack_pointer).contains(it.0));
        }
        let (site, fallback) = (stretch.ops[place.min(end - 1)].site, stretch.live[place]);
        let loads = loads.iter().map(|&load| stretch.touches[load].value).collect();
        let emitted = packer.allocate(analyses, &code, &checks, &Surroundings { site, held, fallback, live, loads })?;
        let vector_cycles: f32 = emitted.blocks.iter().map(|block| block.extra.cycles).sum();
        let (checks, vector) = stages(emitted).ok_or(Reason::Registers)?;
        for (ops, kept) in checks.iter().map(|ops| (ops, fallback | live)).chain([(&vector, live)]) {
            let lost = ops.iter().map(Op::writes).collect::<Units>() & (kept - env.convention.sticky);
            lost.iter().next().map_or(Ok(()), |unit| Err(Reason::InUse(env.describe(unit))))?;
        }

        let needed = checks.iter().flatten().chain(&vector).rfold(live | result, |live, op| op.live_before(live));
        let first = if checks.is_empty() { self.window.start } else { place };
        let mut before = self.residue.of(analyses, first..place, needed);
        before.push((Fate::Dropped, needed));
        // Another pack may leave anything in a register that the scalar code does not read.
        let changed = before.iter().position(|it| !matches!(it.0, Fate::Kept)).unwrap_or(0);
        let scalars =
            (env.convention.general | env.backend.floats() | env.convention.flags) - env.convention.stack_pointer;
        let skipped = (0..=changed).rfind(|&it| !(before[it].1 - stretch.live[first + it]).meets(scalars));
        let skipped = skipped.ok_or(Reason::NotComputable)?;
        let range = first + skipped..end;
        let early = self.residue.instructions(env, range.start, &before[skipped..]);
        let (old, rest) = (env.cost_of(&stretch.ops[range.clone()]), env.cost_of(&[&early[..], &left].concat()));
        let ops = [early, vector, left].concat();
        let bytes = env.cost_of(&ops).1 + checks.iter().map(|ops| env.cost_of(ops).1).sum::<u32>();
        let keeps_scalar = self.has_switch || !checks.is_empty();
        Ok(Version {
            block: stretch.block,
            range,
            checks,
            ops,
            has_switch: self.has_switch,
            scalar_cycles: old.0 - rest.0,
            vector_cycles: vector_cycles * env.backend.costs().vector_slowness,
            growth: bytes as i32 + if keeps_scalar { JUMP_BYTES } else { -(old.1 as i32) },
            plan,
        })
    }

    /// What each register holds at a place, if the window reads or has written it.
    fn held(&self, analyses: &mut Analyses, place: usize) -> Vec<(Unit, Value)> {
        let (env, stretch) = (analyses.env, self.stretch);
        let written: Units = stretch.ops[self.window.start..place].iter().map(Op::writes).collect();
        let known = (written | stretch.live[self.window.start]) & (env.convention.general | env.backend.floats());
        // The sum is no longer made where it was.
        let is_late = |unit: &Unit| self.seed.sum.as_ref().is_some_and(|sum| sum.unit == *unit && sum.index < place);
        let units = (known | env.convention.stack_pointer).iter().filter(|unit| !is_late(unit));
        units.map(|unit| (unit, analyses.values.before(stretch.block.at(place), unit))).collect()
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

/// The last block that nothing falls out of, so that cold code can follow it.
fn last_closed(analyses: &Analyses) -> Option<BlockId> {
    let function = analyses.function;
    let is_closed = |id: &BlockId| {
        let block = &function[*id];
        let leaves = matches!(block.leave, Leave::Return | Leave::TailCall(Some(_))) && block.next.is_none();
        (leaves || block.jump.is_some())
            && analyses.cfg.is_reached(*id)
            && !function.notes(block.tail).iter().any(|note| matches!(note.kind, Kind::Section(_)))
    };
    function.layout().filter(is_closed).last()
}

/// Puts versions that share no instruction in their places.
pub fn install(analyses: &Analyses, mut versions: Vec<Version>, edits: &mut Edits) {
    // A block is cut from its end, so that the places before each cut stay what they were.
    versions.sort_by_key(|version| (version.block, core::cmp::Reverse(version.range.start)));
    let (mut ends, mut fallbacks) = (HashMap::new(), Vec::new());
    for Version { block, range, checks, ops, has_switch, .. } in versions {
        let (join, scalar) = (edits.split(block.at(range.end)), edits.split(block.at(range.start)));
        ends.entry(block).or_insert(join);
        let site = analyses.function[block.at(range.start)].site;
        let gate = has_switch.then(|| switch(analyses.env)).flatten().map(|switch| vec![switch.at(site)]);
        fallbacks.extend((has_switch || !checks.is_empty()).then_some(scalar));
        let (mut last, mut taken) = (block, None);
        for ops in gate.into_iter().chain(checks).chain([ops]) {
            let next = edits.add_sited_block(ops, Position::After(last));
            edits.set_successors(last, taken, Some(next));
            (last, taken) = (next, Some(scalar));
        }
        edits.set_successors(last, None, Some(join));
        edits.copy_lines(last, &[scalar]);
    }
    if let Some(home) = last_closed(analyses).map(|home| ends.get(&home).copied().unwrap_or(home)) {
        fallbacks.into_iter().for_each(|scalar| edits.move_block(scalar, Position::After(home)));
    }
}
