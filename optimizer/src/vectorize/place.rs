//! Chooses where in the preheader the vector version branches off, and makes the checks and set-up there.
//!
//! Early on it skips what only the scalar loop needs; later on it can use what has been computed for that.

use alloc::vec::Vec;

use lathe_assembler::SortByRank;
use lathe_isa::{Condition, Operation, Role, Unit, Units, Value};

use super::{
    allocate::{Allocator, Piece},
    code::{Class, EXIT, Form},
    kernel::Check,
    request::Lowered,
    version::{Saves, Version},
};
use crate::{
    Reason,
    analysis::{Study, facts::Facts, liveness::is_dead},
    function::{Op, frame::Shelter},
    passes::{bench::Bench, draft::trusted},
    target::Second,
};

/// The most general registers that are put aside to make room.
const MAX_SAVED: usize = 5;
/// The most places that are tried between the first and the last.
const MAX_SPLITS: usize = 10;

impl Lowered<'_> {
    /// The versions that branch off at each place, the likeliest first.
    pub fn versions<'v>(&'v self, study: &'v mut Study) -> impl Iterator<Item = Result<Version, Reason>> + 'v {
        let ops = &study.function[self.request.candidate.preheader].ops;
        let stack_pointer = study.env.convention.stack_pointer;
        // The checks may make the loop's own loads, which may read what is pushed.
        let checks_load = !self.request.candidate.kernel.hoisted.is_empty();
        let has_barrier = study.function[self.request.candidate.preheader].has_barrier;
        let has_table = study.function.unwind_table.frame.is_some();
        let is_movable = |op: &Op| {
            // A load, or a push, can be made by each version for itself.
            let is_ordered = has_barrier || has_table && op.writes().contains(stack_pointer);
            let is_plain =
                !is_ordered && !op.fixed && !op.effects.pinned && !op.is_call() && op.role() != Role::Protection;
            (op.is_pure() && !is_ordered)
                || (is_plain
                    && !(checks_load && op.effects.stores)
                    && op.writes().contains(stack_pointer) != op.effects.loads)
        };
        let early = ops.iter().rposition(|op| !is_movable(op)).map_or(0, |index| index + 1);
        let later = (early + 1..=ops.len()).rev().take(1).chain((early + 1..ops.len()).take(MAX_SPLITS));
        [early].into_iter().chain(later).map(move |split| self.place(study, split))
    }

    /// The version that branches off after `split` instructions of the preheader.
    fn place(&self, study: &mut Study, split: usize) -> Result<Version, Reason> {
        let mut bench = self.bench(study, split);
        let checks = self.make_checks(study, &mut bench)?;
        let candidate = self.request.candidate;
        let floats: Vec<(Unit, Value)> =
            candidate.held.iter().copied().filter(|&(unit, _)| study.env.convention.vector.contains(unit)).collect();
        let prelude = self.make_prelude(study, &mut bench, split, floats.iter().map(|&(unit, _)| unit).collect());
        learn(study, &mut bench, &candidate.kernel.facts);
        let (saves, setup, mut main) = self.allocate(study, bench, &floats)?;
        let shelter = saves.push.last().map(|&(_, shelter)| shelter).unwrap_or_default();
        if study.env.options.no_frame_growth && shelter != Shelter::default() {
            return Err(Reason::FrameGrowth("registers".into()));
        }
        if let Some(cause) = study.function.fixed_frame.filter(|_| shelter != Shelter::default()) {
            return Err(Reason::CannotSave("a register".into(), cause));
        }
        let before = [Shelter::default()].into_iter().chain(saves.push.iter().map(|&(_, shelter)| shelter));
        let pushes = saves.push.iter().zip(before).map(|(&(op, _), before)| op.sheltered(before));
        let setup: Vec<Op> = pushes.chain(setup.into_iter().map(|op| op.sheltered(shelter))).collect();
        main.iter_mut().flat_map(|piece| &mut piece.ops).for_each(|op| *op = op.sheltered(shelter));
        let pops = saves.pop.iter().map(|&(op, shelter)| op.sheltered(shelter)).collect();
        // The ways to the exit and to the scalar loop must both pass them.
        let leaves = main.iter().position(|piece| piece.form == Form::Branch(EXIT));
        main.insert(leaves.unwrap_or(main.len()), Piece { form: Form::Plain, ops: pops });

        let code = &self.code;
        let lines =
            code.setup.iter().map(|line| line.cost.saturating_sub(1)).chain(code.main.iter().map(|line| line.cost));
        let straight = checks.iter().map(Vec::len).sum::<usize>() + setup.len() + saves.pop.len();
        let once = self.request.unit.setup_cost(straight as u32) + lines.sum::<u32>() + shelter.bytes(study.env) / 4;
        let costs = (once - code.trip_cost - code.tail_cost.unwrap_or(0), code.trip_cost, code.tail_cost);
        let (resumes, shape) = (self.request.resumes(self.shape), self.shape);
        Ok(Version { split, checks, prelude, setup, main, shelter, resumes, shape, costs })
    }

    fn bench(&self, study: &mut Study, split: usize) -> Bench {
        let (env, function, candidate) = (study.env, study.function, self.request.candidate);
        let (preheader, kernel) = (candidate.preheader, &candidate.kernel);
        let live = study.liveness.through(function, preheader)[split];
        let written: Units = function[preheader].ops[..split].iter().map(Op::writes).collect();
        let known =
            ((trusted(study, preheader) | written | live) & env.convention.general) | env.convention.stack_pointer;
        let held = known.iter().map(|unit| (unit, study.values.before(preheader.at(split), unit))).collect();
        let initial = self
            .code
            .temps
            .iter()
            .filter_map(|class| if let Class::General { value, .. } = class { *value } else { None });
        let wanted = initial
            .chain(self.code.finals.iter().map(|&(_, value)| value))
            .chain(self.checks.iter().flat_map(|&(_, a, b)| [a, b]));
        let (_, most) = candidate.facts.range(&study.values.graph, candidate.trips).bounds(false);
        let mut bench = Bench {
            held,
            free: !live,
            loads: kernel.hoisted.clone(),
            wanted: wanted.collect(),
            headroom: Some((candidate.trips, most.leading_zeros() - (128 - u32::from(env.word_bits)))),
            ..Bench::default()
        };
        learn(study, &mut bench, &candidate.facts);
        bench
    }

    /// A block for each check that is not known to pass.
    fn make_checks(&self, study: &mut Study, bench: &mut Bench) -> Result<Vec<Vec<Op>>, Reason> {
        let (candidate, mut blocks) = (self.request.candidate, Vec::new());
        for (index, &check @ (relation, a, b)) in self.checks.iter().enumerate() {
            // The kernel's facts take its premise for granted.
            let facts = if candidate.premise == Some(check) { &candidate.facts } else { &candidate.kernel.facts };
            match facts.decide(&study.values.graph, relation, a, b) {
                Some(false) => return Err(Reason::NeverTaken),
                None if !self.checks[..index].contains(&check) => {
                    blocks.push(branch_unless(study, bench, check).ok_or(Reason::Registers)?)
                }
                _ => {}
            }
        }
        Ok(blocks)
    }

    /// The rest of the preheader, as far as it makes `floats` or what is read after the loop.
    fn make_prelude(&self, study: &mut Study, bench: &mut Bench, split: usize, floats: Units) -> Vec<Op> {
        let (convention, candidate) = (&study.env.convention, self.request.candidate);
        let mut needed = (self.live - candidate.written) | convention.stack_pointer | floats;
        let mut kept = Vec::new();
        for (at, op) in study.function.positions(candidate.preheader).skip(split).rev() {
            kept.extend((!is_dead(op, needed)).then_some((at, op)));
            needed = study.liveness.before(op, needed);
        }
        for (at, op) in kept.into_iter().rev() {
            bench.push(*op);
            let written = op.writes() & (convention.general | convention.stack_pointer);
            bench.held.extend(written.iter().map(|unit| (unit, study.values.output(at, unit))));
        }
        core::mem::take(&mut bench.ops)
    }

    /// Puts aside as little as will do of what is in the way. Gives that, the set-up and the loops.
    fn allocate(
        &self,
        study: &mut Study,
        bench: Bench,
        floats: &[(Unit, Value)],
    ) -> Result<(Saves, Vec<Op>, Vec<Piece>), Reason> {
        let (env, unit, code, written) = (study.env, self.request.unit, &self.code, self.request.candidate.written);
        let (convention, reserved) = (&env.convention, study.function.contract.reserved);
        if let Some(unit) = (code.reserved & reserved).iter().next() {
            return Err(Reason::Reserved(env.describe(unit)));
        }
        let (preserved, results) = (self.live - written, (self.live & written) | self.request.totals());
        let mut spare: Vec<Unit> = ((preserved & convention.general)
            - code.reserved
            - reserved
            - env.backend.awkward()
            - env.backend.reservable())
        .iter()
        .collect();
        spare.retain(|&spare| unit.can_save(env, spare));
        spare.sort_by_rank(|&spare| bench.holds_ingredient(study, spare));
        let usable = (convention.general | convention.vector | convention.flags) - results - code.reserved;
        let unread = (usable - preserved) - floats.iter().map(|&(unit, _)| unit).collect::<Units>();
        for general in 0..=MAX_SAVED.min(spare.len()) {
            let pushed = (code.reserved & preserved) | spare.iter().take(general).copied().collect::<Units>();
            let savings = (0..=unit.savable()).filter_map(|vectors| unit.save(env, pushed, vectors, unread));
            for saves in savings.filter(|saves| !saves.freed.meets(results | reserved)) {
                let depth = saves.push.last().map_or(0, |&(_, shelter)| shelter.bytes(env));
                let mut bench = Bench { free: (!preserved | saves.freed) & usable, ..bench.clone() };
                for (_, value) in bench.held.iter_mut().filter(|(unit, _)| *unit == convention.stack_pointer) {
                    *value = study.values.graph.offset(*value, -i64::from(depth));
                }
                match (Allocator { study, unit, code, bench, results, floats }).run() {
                    Err(Reason::Registers) => {}
                    verdict => return verdict.map(|(setup, main)| (saves, setup, main)),
                }
            }
        }
        Err(Reason::Registers)
    }
}

/// Adds the simpler forms that `facts` give the values in registers.
fn learn(study: &mut Study, bench: &mut Bench, facts: &Facts) {
    for (unit, value) in bench.held.clone() {
        let simpler = (unit, facts.refine(&mut study.values.graph, value));
        bench.held.extend((!bench.held.contains(&simpler)).then_some(simpler));
    }
}

/// The instructions that compute a check and branch if it fails.
fn branch_unless(study: &mut Study, bench: &mut Bench, (relation, a, b): Check) -> Option<Vec<Op>> {
    let (env, free) = (study.env, bench.free);
    let branch = |first, second| env.backend.branch_if(env, (relation.inverse(), first, second), free);
    let graph = &study.values.graph;
    if let Some((tested, mask)) =
        graph.with_constant(a, Operation::And).filter(|_| relation == Condition::Eq && graph.as_constant(b) == Some(0))
        && let Some(ops) = bench.holder(tested).and_then(|holder| env.backend.branch_if_any(env, holder, mask, free))
    {
        return Some(ops);
    }
    let first = bench.fetch(study, a, None)?;
    bench.free -= first;
    let ops = study.values.graph.as_constant(b).and_then(|constant| branch(first, Second::Constant(constant)));
    let ops = ops.or_else(|| branch(first, Second::Register(bench.fetch(study, b, None)?)))?;
    bench.free = free;
    ops.into_iter().for_each(|op| bench.push(op));
    Some(core::mem::take(&mut bench.ops))
}
