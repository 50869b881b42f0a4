//! Chooses where in the preheader the vector version branches off, and makes it a region of the IR from there.
//!
//! Early on it skips what only the scalar loop needs; later on it can use what has been computed for that.

use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;
use lathe_assembler::SortByRank;
use lathe_isa::{Access, Role, Unit, Units};

use super::{
    code::{Label, Line, Source},
    estimate::Estimate,
    overlap::GUARDED_STACK,
    request::Lowered,
    version::Version,
};
use crate::{
    Reason,
    analysis::{Analyses, liveness::is_dead},
    codegen::{
        region::{Lender, Permissions},
        select::setup::Selector,
    },
    ir::{
        Instruction, Kind, Name, Operand,
        region::{Exit, Phase, Region},
    },
    machine::{
        cost::VectorWork,
        env::Env,
        op::{Op, SaveArea},
    },
    peephole::draft::trusted,
};

/// The most places that are tried between the first and the last.
const MAX_SPLITS: usize = 10;
/// Beside so many checks, an instruction of the preheader more or less is not worth a search.
const MANY_CHECKS: usize = 8;
/// How far back the registers are looked for that the function has written.
const MAX_DOMINATORS: usize = 64;

/// How the checks find their registers.
#[derive(Clone, Copy, PartialEq)]
pub enum Checks {
    /// What one has computed serves the next, and the set-up.
    Shared,
    /// Each computes all that it needs.
    Apart,
    /// They have the borrowed registers too, which a failed one gives back.
    AfterSaving,
    /// They are left out of a version that is only costed, and each is taken to cost so many cycles.
    Assumed(f32),
}

/// Where a version branches off: after `split` instructions of the preheader, whose `wanted` registers it makes too.
#[derive(Clone, Copy)]
pub struct Fork {
    split: usize,
    wanted: Units,
    /// The count is fetched from a hardware loop's counter.
    reads_counter: bool,
    /// It is neither the earliest nor the latest.
    is_between: bool,
}

/// A version that has no registers yet.
pub struct Placed {
    pub fork: Fork,
    region: Region,
    permissions: Permissions,
    pub estimate: Estimate,
    /// The mean cycles of its checks, if it has any.
    pub check_cycles: Option<f32>,
}

fn pseudo(kind: Kind, inputs: Vec<Operand>) -> Instruction {
    Instruction::new(kind, inputs, Vec::new())
}

impl Lowered<'_> {
    /// The places, the likeliest first.
    pub fn forks(&self, analyses: &Analyses) -> Vec<Fork> {
        let (candidate, stack_pointer) = (self.request.candidate, analyses.env.convention.stack_pointer);
        let block = &analyses.function[candidate.preheader];
        // The checks may make the loop's own loads, which may read what is pushed.
        let (checks_load, has_table) = (!self.loads.is_empty(), analyses.function.unwind_table.frame.is_some());
        let is_movable = |op: &Op| {
            // A load, or a push, can be made by each version for itself.
            let is_ordered = block.has_barrier || has_table && op.writes().contains(stack_pointer);
            let is_plain =
                !is_ordered && !op.fixed && !op.effects.pinned && !op.is_call() && op.role() != Role::Protection;
            (op.is_pure() && !is_ordered)
                || (is_plain
                    && !(checks_load && op.effects.stores)
                    && op.writes().contains(stack_pointer) != op.effects.loads)
        };
        let (early, length) =
            (block.ops.iter().rposition(|op| !is_movable(op)).map_or(0, |index| index + 1), block.ops.len());
        let between = if self.checks.len() < MANY_CHECKS { MAX_SPLITS } else { 1 };
        let later = (early + 1..=length).rev().take(1).chain((early + 1..length).take(between));
        // Last of all, the checks come early, and the set-up has all that the preheader makes for the scalar loop.
        let invariants =
            (analyses.liveness.live_in(candidate.header) - candidate.written) & analyses.env.convention.general;
        // Peeled trips have stepped a search's counter. Other loops read theirs only if no register has the count.
        let reads_counter = self.request.plan.search.is_some();
        let first = Fork { split: early, wanted: Units::NONE, reads_counter, is_between: false };
        let last = (early < length).then_some(Fork { wanted: invariants, ..first });
        let fetching = self.code.counter.as_ref().filter(|_| !first.reads_counter);
        let fetching = fetching.map(|_| Fork { split: length, reads_counter: true, ..first });
        let later = later.map(|split| Fork { split, is_between: split < length, ..first });
        [first].into_iter().chain(later).chain(last).chain(fetching).collect()
    }

    /// Selects the checks and the set-up at a place.
    pub fn place(&self, analyses: &mut Analyses, fork: Fork, style: Checks) -> Result<Placed, Reason> {
        let (env, candidate, reserved) = (analyses.env, self.request.candidate, analyses.function.contract.reserved);
        if let Some(unit) = (self.code.reserved & reserved).iter().next() {
            return Err(Reason::Reserved(env.describe(unit)));
        }
        let live = analyses.liveness.through(analyses.function, candidate.preheader)[fork.split] | reserved;
        let mut selector = self.selector(analyses, fork, live);
        let mut count = self.make_checks(analyses, &mut selector, 0..self.leading, style)?;
        if style == Checks::AfterSaving {
            selector.region.anchor(pseudo(Kind::Save, Vec::new()), 0.0);
            selector.enter_frame(live, true, &[]);
        }
        count += self.make_checks(analyses, &mut selector, self.leading..self.checks.len(), style)?;
        let (check_cycles, assumed) = match style {
            Checks::Assumed(each) => (Some(each), each * count),
            _ => ((count > 0.0).then(|| self.estimate(env, &selector.region).once / count), 0.0),
        };
        let held = (0..).map(Name).zip(&self.code.sources).filter(|it| *it.1 == Source::Held);
        let floats: Vec<Operand> = held
            .filter_map(|(name, _)| Some(Operand::fixed(name, self.code.homes[name.index()].unit?, Access::Write)))
            .collect();
        let float_units: Units = floats.iter().map(|float| float.register).collect();
        self.make_prelude(analyses, &mut selector, fork.split, float_units | fork.wanted);
        match style {
            // It could change what has been saved, or the stack pointer.
            Checks::AfterSaving if !selector.region.prelude.is_empty() => return Err(Reason::Registers),
            Checks::AfterSaving => {}
            _ => selector.region.anchor(pseudo(Kind::Save, Vec::new()), 0.0),
        }
        selector.enter_frame((self.live - candidate.written - self.request.totals()) | reserved, true, &floats);
        selector.learn(&mut analyses.values.graph, &candidate.kernel.facts);
        (selector.free, selector.steady) = (!self.live, !(candidate.written | self.request.totals()));
        let region = self.append_code(analyses, selector).ok_or(Reason::NotComputable)?;
        let permissions = self.permissions(analyses, &region, float_units)?;
        let estimate = self.estimate(env, &region);
        Ok(Placed {
            fork,
            region,
            permissions,
            estimate: Estimate { once: estimate.once + assumed, ..estimate },
            check_cycles,
        })
    }

    fn estimate(&self, env: &Env, region: &Region) -> Estimate {
        let is_real = |it: &&Instruction| matches!(it.kind, Kind::Op(_) | Kind::Frame(..));
        let lengths = region.body.blocks.iter().map(|block| block.instructions.iter().filter(is_real).count());
        Estimate::of(env, self.shape, region.extras.iter().copied().zip(lengths))
    }

    /// A version's cost with what its pressure shows of saves and spills.
    pub fn forecast(&self, analyses: &Analyses, placed: &Placed) -> Result<Estimate, Reason> {
        let (env, mut estimate) = (analyses.env, placed.estimate);
        let ([general, vectors], spills) = self.lender(analyses, placed).forecast()?;
        estimate.once += (2 * general + 4 * vectors) as f32;
        estimate.trip += 2.0 * (spills[0] as f32 + spills[1] as f32 * env.vector_cycles(VectorWork::Transfer, 1, 0));
        Ok(estimate)
    }

    fn lender<'l, 'p, 'a>(&self, analyses: &Analyses<'l, 'p, 'a>, placed: &'l Placed) -> Lender<'l, 'p, 'a> {
        Lender { env: analyses.env, storage: self.request.unit, region: &placed.region, may: &placed.permissions }
    }

    /// Gives a version its registers.
    pub fn allocate(&self, analyses: &Analyses, placed: &Placed) -> Result<Version, Reason> {
        let (env, function, candidate, split) =
            (analyses.env, analyses.function, self.request.candidate, placed.fork.split);
        let sites = [candidate.preheader.at(split), candidate.header.at(0)].map(|at| function.site_at(at));
        let code = self.lender(analyses, placed).allocate(sites)?;
        let grows = code.save_area != SaveArea::default();
        if env.options.no_frame_growth && grows {
            return Err(Reason::FrameGrowth("registers".into()));
        }
        let is_guarded = self.request.guards_stack && code.save_area.bytes(env) <= GUARDED_STACK;
        if let Some(cause) = function.fixed_frame.filter(|_| grows && !is_guarded) {
            return Err(Reason::CannotSave("a register".into(), cause));
        }
        let prelude = placed.region.prelude.len();
        let mut estimate =
            Estimate::of(env, self.shape, code.blocks.iter().map(|block| (block.extra, block.ops.len())));
        estimate.once +=
            (code.save_area.saved_bytes(env) / 4) as f32 - (env.backend.costs().before_loop - 1.0) * prelude as f32;
        Ok(Version { split, prelude, code, resumes: self.request.resumes(self.shape), estimate })
    }

    fn selector(&self, analyses: &mut Analyses, Fork { split, reads_counter, .. }: Fork, live: Units) -> Selector<'_> {
        let (env, function, candidate) = (analyses.env, analyses.function, self.request.candidate);
        let (at, region) = (candidate.preheader.at(split), Region::new(env, self.code.homes.clone()));
        let mut selector = Selector::new(region, &self.request.tables.scalar);
        let written: Units = function[at.block].ops[..split].iter().map(Op::writes).collect();
        let known = (trusted(analyses, at.block) & env.convention.general) | ((written | live) & analyses.scalars());
        (known | env.convention.stack_pointer)
            .iter()
            .for_each(|unit| selector.hold(env, unit, analyses.values.before(at, unit)));
        let (_, most) = candidate.facts.range(&analyses.values.graph, candidate.trips).bounds(false);
        selector.headroom = Some((candidate.trips, most.leading_zeros() - (128 - u32::from(env.word_bits))));
        (selector.free, selector.depth) = (!live, function.slots.depth(at));
        selector.loads.clone_from(&self.loads);
        selector.learn(&mut analyses.values.graph, &candidate.facts);
        selector.equate(candidate.spelled_trips, candidate.count.trips);
        selector.enter_frame(live, false, &[]);
        if let Some((unit, copy, line)) = self.code.counter.as_ref().filter(|_| reads_counter) {
            append(&mut selector.region, &HashMap::new(), line);
            selector.remember(analyses.values.before(at, *unit), copy.name);
        }
        selector
    }

    /// Appends each check that is not known to pass, and gives their number.
    fn make_checks(
        &self,
        analyses: &mut Analyses,
        selector: &mut Selector,
        range: Range<usize>,
        style: Checks,
    ) -> Result<f32, Reason> {
        let (candidate, mut count) = (self.request.candidate, 0.0);
        for (index, &check @ (relation, a, b)) in self.checks.iter().enumerate().take(range.end).skip(range.start) {
            // The kernel's facts take its premises for granted.
            let facts = if candidate.premises.contains(&check) { &candidate.facts } else { &candidate.kernel.facts };
            match facts.decide(&analyses.values.graph, relation, a, b) {
                Some(false) => return Err(Reason::NeverTaken),
                None if !self.checks[..index].contains(&check) => {
                    count += 1.0;
                    if !matches!(style, Checks::Assumed(_)) {
                        selector.require(analyses, check).ok_or(Reason::NotComputable)?;
                    }
                }
                _ => {}
            }
            if style != Checks::Shared {
                selector.forget_results();
            }
        }
        Ok(count)
    }

    /// Appends the rest of the preheader, as far as it makes `wanted` or what is read after the loop.
    fn make_prelude(&self, analyses: &mut Analyses, selector: &mut Selector, split: usize, wanted: Units) {
        let (env, function, candidate) = (analyses.env, analyses.function, self.request.candidate);
        let after =
            (self.live - candidate.written) | env.convention.stack_pointer | wanted | function.contract.reserved;
        let (mut needed, mut kept) = (after, Vec::new());
        for (at, op) in function.positions(candidate.preheader).skip(split).rev() {
            kept.extend((!is_dead(op, needed)).then_some((at, *op)));
            needed = analyses.liveness.before(op, needed);
        }
        selector.depth = function.slots.depth(function.end(candidate.preheader));
        if !kept.is_empty() {
            selector.enter_frame(needed, false, &[]);
            let written: Units = kept.iter().map(|(_, op)| op.writes()).collect();
            selector.run_prelude(kept.iter().rev().map(|it| it.1).collect(), after | written);
            for unit in (written & (analyses.scalars() | env.convention.stack_pointer)).iter() {
                let last = kept.iter().find(|(_, op)| op.writes().contains(unit));
                last.into_iter().for_each(|&(at, _)| selector.hold(env, unit, analyses.values.output(at, unit)));
            }
        }
    }

    /// Appends the set-up, the loops, and the delivery of their results.
    fn append_code(&self, analyses: &mut Analyses, mut selector: Selector) -> Option<Region> {
        let (code, mut finals, mut names) = (&self.code, Vec::new(), HashMap::new());
        for line in &code.setup {
            self.resolve(analyses, &mut selector, &mut names, line, true)?;
            append(&mut selector.region, &names, line);
        }
        // A constant needs no register until the loop is over.
        let (late, early): (Vec<_>, Vec<_>) = code
            .finals
            .iter()
            .partition(|it| code.reached.is_some() || analyses.values.graph.as_constant(it.1).is_some());
        for (unit, value) in early {
            finals.push((unit, selector.value(analyses, value)?));
        }
        // A variable comes last, when nothing else needs the value that it starts with.
        let unread = code.results.iter().map(|it| pseudo(Kind::Given, [Operand::free(it.1.name, Access::Read)].into()));
        let unread: Vec<Line> =
            unread.map(|instruction| Line { instruction, cycles: 0.0, stands_alone: false }).collect();
        for with_variables in [false, true] {
            for line in code.main.iter().flat_map(|stretch| &stretch.lines).chain(&unread) {
                self.resolve(analyses, &mut selector, &mut names, line, with_variables)?;
            }
        }
        let slots = analyses.function.slots.all();
        for (unit, name) in finals.extract_if(.., |(unit, _)| slots.contains(*unit)) {
            selector.store(analyses, unit, name)?;
        }
        // The ways to the exit and to the scalar loop must both pass the results.
        let (mut blocks, mut leaving) = (Vec::new(), None);
        for stretch in code.main.iter().filter(|stretch| stretch.label.is_some() || !stretch.lines.is_empty()) {
            blocks.push((selector.region.start_block(stretch.phase, stretch.times), stretch));
            let mut lines = &stretch.lines[..];
            leaving = if stretch.branch == Some(Label::Exit) { lines.split_off_last() } else { leaving };
            for line in lines {
                for name in line.instruction.inputs.iter().map(|input| input.name) {
                    if let Source::Afterward(value) = code.sources[name.index()] {
                        code.reached.into_iter().for_each(|(leaf, pointer)| _ = selector.remember(leaf, pointer.name));
                        names.insert(name, selector.value(analyses, value)?);
                    }
                }
                append(&mut selector.region, &names, line);
            }
        }
        for &(from, stretch) in &blocks {
            let to = blocks.iter().find(|it| it.1.label.is_some() && it.1.label == stretch.branch);
            to.into_iter().for_each(|to| selector.region.branch(from, to.0));
        }
        selector.region.start_block(Phase::Once, 1.0);
        match code.reached {
            Some((leaf, pointer)) => _ = selector.remember(leaf, pointer.name),
            None => selector.forget_all(),
        }
        for (unit, value) in late {
            finals.push((unit, selector.value(analyses, value)?));
        }
        finals.extend(code.results.iter().map(|&(unit, temp)| (unit, temp.name)));
        for (unit, name) in finals.extract_if(.., |(unit, _)| slots.contains(*unit)) {
            selector.store(analyses, unit, name)?;
        }
        let (mut region, inputs) =
            (selector.region, finals.iter().map(|&(unit, name)| Operand::fixed(name, unit, Access::Read)));
        region.change_frame(
            pseudo(Kind::Restore, inputs.collect()),
            self.live | analyses.function.contract.reserved,
            false,
        );
        if let Some(branch) = leaving {
            region.start_block(Phase::Drain, 1.0);
            append(&mut region, &names, branch);
            region.leave(Exit::Done);
        }
        region.pinned.clone_from(&code.pinned);
        Some(region)
    }

    /// Selects the values that a line reads. `names` has those that have been, each with the name that holds it.
    fn resolve(
        &self,
        analyses: &mut Analyses,
        selector: &mut Selector,
        names: &mut HashMap<Name, Name>,
        line: &Line,
        with_variables: bool,
    ) -> Option<()> {
        for name in line.instruction.inputs.iter().map(|input| input.name) {
            match self.code.sources[name.index()] {
                _ if names.contains_key(&name) => {}
                Source::Invariant(value) => _ = names.insert(name, selector.value(analyses, value)?),
                Source::Variable(value) => {
                    let start = selector.value(analyses, value)?;
                    if with_variables {
                        selector.region.push(Instruction::copy(name, start), 0.0);
                        names.insert(name, name);
                    }
                }
                _ => {}
            }
        }
        Some(())
    }

    fn permissions(&self, analyses: &Analyses, region: &Region, floats: Units) -> Result<Permissions, Reason> {
        let (env, code, written) = (analyses.env, &self.code, self.request.candidate.written);
        let (convention, reserved) = (&env.convention, analyses.function.contract.reserved);
        let (preserved, results) = (self.live - written, (self.live & written) | self.request.totals());
        if let Some(unit) = ((code.reserved & preserved) - convention.general).iter().next() {
            return Err(Reason::InUse(env.describe(unit)));
        }
        // An unwinder may find the frame by a register that was set from the stack pointer.
        let from_stack =
            analyses.function.ops().filter(|op| op.reads.contains(convention.stack_pointer) && op.is_pure());
        let frame_pointers = from_stack.map(Op::writes).collect::<Units>() & env.backend.frame_pointers();
        let kept =
            code.reserved | reserved | results | env.backend.awkward() | env.backend.reservable() | frame_pointers;
        let mut borrowable: Vec<Unit> = ((preserved & convention.general) - kept).iter().collect();
        borrowable.retain(|&unit| self.request.unit.can_save(env, unit));
        // One whose value the loop reads is at work already.
        let in_loops = region.body.blocks.iter().zip(&region.extras).filter(|it| it.1.phase == Phase::Trip);
        let inputs = in_loops.flat_map(|it| &it.0.instructions).flat_map(|it| &it.inputs);
        let read: Units = inputs.filter_map(|input| region.body.home(input.name).binding()).collect();
        // A register that the function has written has been saved, if its caller needs that.
        let earlier =
            core::iter::successors(Some(self.request.candidate.preheader), |&block| analyses.cfg.dominator(block));
        let earlier = earlier.skip(1).take(MAX_DOMINATORS).flat_map(|block| &analyses.function[block].ops);
        let parkable = (env.options.no_frame_growth || analyses.function.fixed_frame.is_some()).then(|| {
            earlier.map(Op::writes).collect::<Units>() | (convention.general - convention.preserved - convention.link)
        });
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

fn append(region: &mut Region, names: &HashMap<Name, Name>, line: &Line) {
    let mut instruction = line.instruction.clone();
    instruction.inputs.iter_mut().for_each(|input| input.name = *names.get(&input.name).unwrap_or(&input.name));
    if line.stands_alone { region.push(instruction, line.cycles) } else { region.anchor(instruction, line.cycles) }
}

impl Fork {
    /// Whether it is worth trying, beside a version that shares all of the preheader's `ops`. Of the places in between,
    /// only that after the last instruction which this version needs is.
    pub fn follows_need(self, ops: &[Op], whole: &Placed) -> bool {
        let body = &whole.region.body;
        let read: Units = body.uses().filter_map(|name| body.home(name).binding()).collect();
        let last = ops.iter().rposition(|op| op.writes().meets(read));
        !self.is_between || last.map(|index| index + 1) == Some(self.split)
    }
}

impl Placed {
    /// How many of the preheader's instructions it shares, and how many of the others it runs too.
    pub fn preheader(&self) -> (usize, usize) {
        (self.fork.split, self.region.prelude.len())
    }
}
