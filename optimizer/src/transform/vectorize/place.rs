//! Chooses where in the preheader the vector version branches off, and makes the checks and set-up there.
//!
//! Early on it skips what only the scalar loop needs; later on it can use what has been computed for that.

use alloc::vec::Vec;
use core::ops::Range;

use lathe_assembler::SortByRank;
use lathe_isa::{Role, Unit, Units, Value};

use super::{assemble::Assembler, overlap::GUARDED_STACK, request::Lowered, version::Version};
use crate::{
    Reason,
    analysis::{Analyses, liveness::is_dead},
    codegen::{
        colouring::{Permissions, allocate},
        scalar::Selector,
    },
    function::{Op, frame::SaveArea},
    machine::sequence::{Instruction, Kind, Phase, Sequence},
    peephole::draft::trusted,
};

/// The most places that are tried between the first and the last.
const MAX_SPLITS: usize = 10;
/// How far back the registers are looked for that the function has written.
const MAX_DOMINATORS: usize = 64;

/// How the checks find their registers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Checks {
    /// What one has computed serves the next, and the set-up.
    Shared,
    /// Each computes all that it needs.
    Apart,
    /// They have the borrowed registers too, which a failed one gives back.
    AfterSaving,
}

impl Lowered<'_> {
    /// The versions that branch off at each place, the likeliest first.
    pub fn versions<'v>(&'v self, analyses: &'v mut Analyses) -> impl Iterator<Item = Result<Version, Reason>> + 'v {
        let ops = &analyses.function[self.request.candidate.preheader].ops;
        let stack_pointer = analyses.env.convention.stack_pointer;
        // The checks may make the loop's own loads, which may read what is pushed.
        let checks_load = !self.loads.is_empty();
        let has_barrier = analyses.function[self.request.candidate.preheader].has_barrier;
        let has_table = analyses.function.unwind_table.frame.is_some();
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
        // Last of all, the checks come early, and the set-up has all that the preheader makes for the scalar loop.
        let places = [early].into_iter().chain(later).map(|split| (split, Units::NONE));
        let invariants = analyses.liveness.live_in(self.request.candidate.header) - self.request.candidate.written;
        places.chain([(early, invariants & analyses.env.convention.general)]).map(move |(split, wanted)| {
            let styles = [Checks::Shared, Checks::Apart, Checks::AfterSaving]
                .into_iter()
                .take(if self.checks.is_empty() { 1 } else { 3 });
            let mut verdicts = styles.map(|style| self.place(analyses, split, style, wanted));
            verdicts.find(|verdict| !matches!(verdict, Err(Reason::Registers))).unwrap_or(Err(Reason::Registers))
        })
    }

    /// The version that branches off after `split` instructions of the preheader, and makes its `wanted` registers.
    fn place(&self, analyses: &mut Analyses, split: usize, style: Checks, wanted: Units) -> Result<Version, Reason> {
        let (env, candidate, unit) = (analyses.env, self.request.candidate, self.request.unit);
        if let Some(unit) = (self.code.reserved & analyses.function.contract.reserved).iter().next() {
            return Err(Reason::Reserved(env.describe(unit)));
        }
        let mut selector = self.selector(analyses, split);
        let save = |selector: &mut Selector| {
            selector.sequence.instructions.push(Instruction::new(Kind::Save, Vec::new()));
            selector.arrive_here();
        };
        self.make_checks(analyses, &mut selector, 0..self.leading, style == Checks::Shared)?;
        if style == Checks::AfterSaving {
            save(&mut selector);
        }
        self.make_checks(analyses, &mut selector, self.leading..self.checks.len(), style == Checks::Shared)?;
        let floats: Vec<(Unit, Value)> =
            candidate.held.iter().copied().filter(|&(unit, _)| env.convention.vector.contains(unit)).collect();
        let float_units: Units = floats.iter().map(|&(unit, _)| unit).collect();
        let prelude = self.make_prelude(analyses, &mut selector, split, float_units | wanted);
        match style {
            // It could change what has been saved, or the stack pointer.
            Checks::AfterSaving if prelude > 0 => return Err(Reason::Registers),
            Checks::AfterSaving => selector.arrive_here(),
            _ => save(&mut selector),
        }
        selector.learn(analyses, &candidate.kernel.facts);
        (selector.free, selector.changed_slots) = (!self.live, candidate.written | self.request.totals());
        Assembler::new(analyses, unit, &self.code, &mut selector, floats).run()?;

        let permissions = self.permissions(analyses, &selector.sequence, float_units)?;
        let allocation = allocate(env, unit, selector.sequence, &permissions)?;
        if env.options.no_frame_growth && allocation.save_area != SaveArea::default() {
            return Err(Reason::FrameGrowth("registers".into()));
        }
        let is_guarded = self.request.guards_stack && allocation.save_area.bytes(env) <= GUARDED_STACK;
        if let Some(cause) =
            analyses.function.fixed_frame.filter(|_| allocation.save_area != SaveArea::default() && !is_guarded)
        {
            return Err(Reason::CannotSave("a register".into(), cause));
        }
        let in_phase = |phase| allocation.instructions().filter(move |(instruction, _)| instruction.phase == phase);
        let cycles = |phase| in_phase(phase).map(|(instruction, (_, cost))| instruction.times * cost).sum::<u32>();
        let straight = in_phase(Phase::Entry).map(|(_, (ops, _))| ops.len() as u32).sum::<u32>();
        let waits = cycles(Phase::Entry).saturating_sub(straight);
        let once = unit.setup_cost(straight - prelude as u32)
            + waits
            + cycles(Phase::Once)
            + allocation.save_area.saved_bytes(env) / 4;
        let costs = (once, cycles(Phase::Trip), self.code.tail.as_ref().map(|_| cycles(Phase::Tail)));
        Ok(Version { split, prelude, allocation, resumes: self.request.resumes(self.shape), shape: self.shape, costs })
    }

    fn selector(&self, analyses: &mut Analyses, split: usize) -> Selector {
        let (env, function, candidate) = (analyses.env, analyses.function, self.request.candidate);
        let (at, mut selector) = (candidate.preheader.at(split), Selector::new(env));
        let live = analyses.liveness.through(function, at.block)[split];
        let written: Units = function[at.block].ops[..split].iter().map(Op::writes).collect();
        let known = (trusted(analyses, at.block) & env.convention.general) | ((written | live) & analyses.scalars());
        (known | env.convention.stack_pointer)
            .iter()
            .for_each(|unit| selector.hold(unit, analyses.values.before(at, unit)));
        let (_, most) = candidate.facts.range(&analyses.values.graph, candidate.trips).bounds(false);
        selector.headroom = Some((candidate.trips, most.leading_zeros() - (128 - u32::from(env.word_bits))));
        (selector.free, selector.depth, selector.changed_slots) = (!live, function.slots.depth(at), Units::ALL);
        (selector.sequence.fallback, selector.sequence.exit) = (live, self.live);
        selector.loads.clone_from(&self.loads);
        selector.learn(analyses, &candidate.facts);
        selector.equate(candidate.spelled_trips, candidate.count.trips);
        selector
    }

    /// Appends each check that is not known to pass.
    fn make_checks(
        &self,
        analyses: &mut Analyses,
        selector: &mut Selector,
        range: Range<usize>,
        shares: bool,
    ) -> Result<(), Reason> {
        let candidate = self.request.candidate;
        for (index, &check @ (relation, a, b)) in self.checks.iter().enumerate().take(range.end).skip(range.start) {
            // The kernel's facts take its premises for granted.
            let facts = if candidate.premises.contains(&check) { &candidate.facts } else { &candidate.kernel.facts };
            match facts.decide(&analyses.values.graph, relation, a, b) {
                Some(false) => return Err(Reason::NeverTaken),
                None if !self.checks[..index].contains(&check) => {
                    selector.require(analyses, check).ok_or(Reason::NotComputable)?
                }
                _ => {}
            }
            if !shares {
                selector.forget_results();
            }
        }
        Ok(())
    }

    /// Appends the rest of the preheader, as far as it makes `wanted` or what is read after the loop. Gives its length.
    fn make_prelude(&self, analyses: &mut Analyses, selector: &mut Selector, split: usize, wanted: Units) -> usize {
        let (function, pointer, candidate) =
            (analyses.function, analyses.env.convention.stack_pointer, self.request.candidate);
        let mut needed = (self.live - candidate.written) | pointer | wanted;
        let mut kept = Vec::new();
        for (at, op) in function.positions(candidate.preheader).skip(split).rev() {
            kept.extend((!is_dead(op, needed)).then_some((at, op)));
            needed = analyses.liveness.before(op, needed);
        }
        for &(at, op) in kept.iter().rev() {
            selector.run(*op);
            (op.writes() & (analyses.scalars() | pointer))
                .iter()
                .for_each(|unit| selector.hold(unit, analyses.values.output(at, unit)));
        }
        selector.depth = function.slots.depth(function.end(candidate.preheader));
        kept.len()
    }

    fn permissions(&self, analyses: &Analyses, sequence: &Sequence, floats: Units) -> Result<Permissions, Reason> {
        let (env, code, written) = (analyses.env, &self.code, self.request.candidate.written);
        let (convention, reserved) = (&env.convention, analyses.function.contract.reserved);
        let (preserved, results) = (self.live - written, (self.live & written) | self.request.totals());
        if let Some(unit) = ((code.reserved & preserved) - convention.general).iter().next() {
            return Err(Reason::InUse(env.describe(unit)));
        }
        let kept = code.reserved | reserved | results | env.backend.awkward() | env.backend.reservable();
        let mut borrowable: Vec<Unit> = ((preserved & convention.general) - kept).iter().collect();
        borrowable.retain(|&unit| self.request.unit.can_save(env, unit));
        // One whose value the loop reads is at work already.
        let read = sequence.physical_sources();
        // A register that the function has written has been saved, if its caller needs that.
        let earlier =
            core::iter::successors(Some(self.request.candidate.preheader), |&block| analyses.cfg.dominator(block));
        let saved = || {
            earlier
                .skip(1)
                .take(MAX_DOMINATORS)
                .flat_map(|block| &analyses.function[block].ops)
                .map(Op::writes)
                .collect::<Units>()
        };
        let parkable = (env.options.no_frame_growth || analyses.function.fixed_frame.is_some())
            .then(|| saved() | (convention.general - convention.preserved - convention.link));
        borrowable.sort_by_rank(|&unit| {
            2 * u8::from(parkable.is_some_and(|it| !it.contains(unit))) + u8::from(read.contains(unit))
        });
        let spare = convention.vector - self.live - results - code.reserved - floats;
        Ok(Permissions {
            borrowable,
            clobbered: code.reserved & preserved,
            untouchable: results | reserved,
            spare,
            parkable,
        })
    }
}
