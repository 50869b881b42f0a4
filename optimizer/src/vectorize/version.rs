//! Builds the vector version of a loop beside the scalar one, which stays as the fallback.
//!
//! ```text
//! preheader ─▶ checks ─▶ setup ─▶ vector loop ─▶ exit, or the scalar loop for what is left
//!                 └────▶ rest of the preheader ─▶ scalar loop
//! ```
//!
//! The checks come as early as they can, so that the vector path skips what only the scalar loop needs.

use alloc::{vec, vec::Vec};

use lathe_assembler::SortByRank;
use lathe_isa::{Condition, Operation, Role, Unit, Units, Value};

use super::{
    Shape, VectorUnit,
    allocate::{Allocator, Piece},
    candidate::Candidate,
    code::{Class, Code, EXIT, Form, append, shape},
    kernel::Check,
    plan::Plan,
};
use crate::{
    Reason,
    analysis::{Study, liveness::is_dead},
    function::{
        BlockId, Leave, Op,
        edit::{Edits, Position},
        frame::Shelter,
    },
    passes::{bench::Bench, draft::trusted},
    target::Second,
};

/// An exit that returns within this many instructions is copied instead of jumped to.
const SHORT_EXIT: usize = 6;
/// The most general registers that are pushed to make room.
const MAX_PUSHED: usize = 5;

pub struct Version {
    /// How many of the preheader's instructions both versions share.
    split: usize,
    /// Each ends with a branch to the scalar version.
    checks: Vec<Vec<Op>>,
    /// The preheader's other instructions, as far as the vector version needs them.
    prelude: Vec<Op>,
    setup: Vec<Op>,
    main: Vec<Piece>,
    pub shelter: Shelter,
    resumes: bool,
    pub shape: Shape,
    /// Cycles that are spent once, on each trip, and on each trip of a separate tail.
    pub costs: (u32, u32, Option<u32>),
}

/// Instructions that save registers below the frame, and that restore them.
pub struct Saves {
    pub push: Vec<(Op, Shelter)>,
    pub pop: Vec<(Op, Shelter)>,
}

pub struct Request<'r> {
    pub candidate: &'r Candidate,
    pub unit: &'static dyn VectorUnit,
    pub plan: &'r Plan,
    pub factor: u8,
    /// Fewer elements than this are left to the scalar loop.
    pub least: i64,
}

impl Request<'_> {
    pub fn build(&self, study: &mut Study) -> Result<Version, Reason> {
        let (env, candidate, kernel) = (study.env, self.candidate, &self.candidate.kernel);
        let shape = self.unit.shape(self.plan, self.factor);
        let graph = &mut study.values.graph;
        let (mut trips, mut least) = (candidate.trips, self.least / kernel.unrolled);
        if shape.has_scalar_tail {
            let chunk =
                Some(shape.lanes * shape.copies / kernel.unrolled).filter(|&chunk| chunk > 0).ok_or(Reason::TooWide)?;
            (trips, least) = (graph.with(Operation::And, trips, -chunk), least.max(chunk));
        }
        let (count, last) = (graph.scale(trips, kernel.unrolled), graph.offset(trips, -1));
        let mut checks: Vec<Check> = kernel.checks.clone();
        checks.extend((least > 1).then(|| (Condition::Hs, candidate.trips, graph.constant(least))));
        checks.extend(kernel.overlap_checks(
            study,
            count,
            (!shape.is_scalable).then_some(shape.lanes * shape.copies),
        )?);

        let resumed = self.resumes(shape).then(|| study.liveness.live_in(study.loops[kernel.id].header));
        let live: Units = resumed.into_iter().chain(candidate.exit.as_ref().map(|exit| exit.live)).collect();
        let mut code = Code::default();
        for unit in ((live & candidate.written) - self.totals()).iter() {
            let &(_, value) =
                candidate.ends.iter().find(|end| end.0 == unit).ok_or_else(|| Reason::Carried(env.describe(unit)))?;
            let value = kernel.substitute(study, value, &[(candidate.trip, last)]);
            code.finals.push((unit, kernel.facts.refine(&mut study.values.graph, value)));
        }
        let counter = env.backend.hardware_loops(env).map(|hardware| hardware.counter);
        let left = code.finals.extract_if(.., |&mut (unit, _)| Some(unit) == counter).next();
        self.unit.lower(study, self.plan, self.factor, count, &mut code)?;
        self.hand_over(study, &mut code, left.map(|(_, value)| value), trips, shape)?;
        checks.append(&mut code.checks);

        let ops = &study.function[candidate.preheader].ops;
        let is_movable = |op: &Op| {
            op.is_pure()
                || (op.writes().contains(env.convention.stack_pointer)
                    && !op.fixed
                    && !op.effects.loads
                    && !op.is_call())
        };
        let early = ops.iter().rposition(|op| !is_movable(op)).map_or(0, |index| index + 1);
        let mut verdict = self.place(study, (early, false), &checks, &code, live, shape);
        for placement in [(ops.len(), false), (early, true)].into_iter().filter(|_| early < ops.len()) {
            verdict = verdict.or_else(|_| self.place(study, placement, &checks, &code, live, shape));
        }
        verdict
    }

    /// Whether the scalar loop may have to finish.
    fn resumes(&self, shape: Shape) -> bool {
        self.candidate.exit.is_none() || shape.has_scalar_tail
    }

    fn totals(&self) -> Units {
        self.plan.totals.iter().map(|total| total.of.units()).collect()
    }

    /// Adds the lines that leave the loop if nothing is left for scalar code, and otherwise set its counter.
    fn hand_over(
        &self,
        study: &mut Study,
        code: &mut Code,
        counter: Option<Value>,
        trips: Value,
        form: Shape,
    ) -> Result<(), Reason> {
        // A loop that tests at its top finds out for itself.
        if form.has_scalar_tail && self.candidate.exit.is_some() && self.candidate.trips == self.candidate.count.trips {
            let left = study.values.graph.subtract(self.candidate.trips, trips);
            let left = code.scalar(left);
            self.unit.test_for_zero(code, left).ok_or(Reason::Unsupported)?;
            shape(&mut code.main, Form::Branch(EXIT));
        }
        if let Some(value) = counter {
            let value = code.scalar(value);
            append!(code.main, 1, "{}{value}", self.unit.counter_setter());
        }
        Ok(())
    }

    /// Branches off after `split` instructions of the preheader. If it `rescues`, the rest destroy nothing of use.
    fn place(
        &self,
        study: &mut Study,
        (split, rescues): (usize, bool),
        checks: &[Check],
        code: &Code,
        live: Units,
        shape: Shape,
    ) -> Result<Version, Reason> {
        let (env, function, candidate) = (study.env, study.function, self.candidate);
        let (convention, preheader) = (&env.convention, candidate.preheader);
        let known = trusted(study, preheader)
            | function[preheader].ops[..split].iter().map(Op::writes).collect::<Units>()
            | study.liveness.through(function, preheader)[split];
        let held = ((known & convention.general) | convention.stack_pointer)
            .iter()
            .map(|unit| (unit, study.values.before(preheader.at(split), unit)))
            .collect();
        let (_, most) = candidate.kernel.facts.range(&study.values.graph, candidate.trips).bounds(false);
        let mut bench = Bench {
            held,
            headroom: (candidate.premise.is_none())
                .then_some((candidate.trips, most.leading_zeros() - (128 - u32::from(env.word_bits)))),
            free: !study.liveness.through(function, preheader)[split],
            loads: candidate.kernel.hoisted.clone(),
            ..Bench::default()
        };
        let initial =
            code.temps.iter().filter_map(|class| if let Class::General { value, .. } = class { *value } else { None });
        bench.wanted = initial
            .chain(code.finals.iter().map(|&(_, value)| value))
            .chain(checks.iter().flat_map(|&(_, a, b)| [a, b]))
            .collect();
        let mut blocks = Vec::new();
        for &(relation, a, b) in
            checks.iter().enumerate().filter(|&(index, check)| !checks[..index].contains(check)).map(|(_, check)| check)
        {
            let is_premise = candidate.premise == Some((relation, a, b));
            match candidate.kernel.facts.decide(&study.values.graph, relation, a, b).filter(|_| !is_premise) {
                Some(true) => {}
                Some(false) => return Err(Reason::NeverTaken),
                None => blocks.push(branch_unless(study, &mut bench, (relation, a, b)).ok_or(Reason::Registers)?),
            }
        }

        let floats: Vec<(Unit, Value)> =
            candidate.held.iter().copied().filter(|&(unit, _)| convention.vector.contains(unit)).collect();
        let (preserved, results) = (live - candidate.written, (live & candidate.written) | self.totals());
        let mut needed = preserved | convention.stack_pointer | floats.iter().map(|&(unit, _)| unit).collect::<Units>();
        let mut kept: Vec<_> = function
            .positions(preheader)
            .skip(split)
            .rev()
            .filter(|(_, op)| {
                let is_needed = !is_dead(op, needed);
                needed = study.liveness.before(op, needed);
                is_needed
            })
            .collect();
        kept.reverse();
        let busy = kept.iter().map(|(_, op)| op.touches()).collect::<Units>() | needed | results | code.reserved;
        for &(at, op) in &kept {
            if rescues {
                bench.rescue(study, op.writes(), busy);
            }
            bench.push(*op);
            let written = op.writes() & (convention.general | convention.stack_pointer);
            bench.held.extend(written.iter().map(|unit| (unit, study.values.output(at, unit))));
        }
        let prelude = core::mem::take(&mut bench.ops);

        // Whatever is in the way is pushed, as little of it as will do.
        let in_the_way = code.reserved & preserved;
        let mut spare: Vec<Unit> = ((preserved & convention.general) - code.reserved).iter().collect();
        spare.sort_by_rank(|&unit| bench.holds_ingredient(study, unit));
        let mut refusal = Reason::Registers;
        let attempts = (0..=MAX_PUSHED.min(spare.len()))
            .flat_map(|general| (0..=self.unit.savable()).map(move |vectors| (general, vectors)));
        for (general, vectors) in attempts {
            let pushed = in_the_way | spare.iter().take(general).copied().collect::<Units>();
            let Some((saves, freed)) = self.unit.save(env, pushed, vectors, results) else { continue };
            if env.options.no_frame_growth && !saves.push.is_empty() {
                return Err(Reason::FrameGrowth("registers".into()));
            }
            let shelter = saves.push.last().map(|&(_, shelter)| shelter).unwrap_or_default();
            let mut bench = Bench {
                free: (!preserved | freed)
                    - results
                    - code.reserved
                    - (convention.all - convention.general - convention.vector - convention.flags),
                ..bench.clone()
            };
            for (_, value) in bench.held.iter_mut().filter(|(unit, _)| *unit == convention.stack_pointer) {
                *value = study.values.graph.offset(*value, -i64::from(shelter.bytes(env)));
            }
            match (Allocator { study, unit: self.unit, code, bench, results, floats: &floats }).run() {
                Ok((setup, mut main)) => {
                    let before = [Shelter::default()].into_iter().chain(saves.push.iter().map(|&(_, shelter)| shelter));
                    let setup: Vec<Op> = saves
                        .push
                        .iter()
                        .zip(before)
                        .map(|(&(op, _), before)| op.sheltered(before))
                        .chain(setup.into_iter().map(|op| op.sheltered(shelter)))
                        .collect();
                    main.iter_mut().flat_map(|piece| &mut piece.ops).for_each(|op| *op = op.sheltered(shelter));
                    main.push(Piece {
                        form: Form::Plain,
                        ops: saves.pop.iter().map(|&(op, shelter)| op.sheltered(shelter)).collect(),
                    });
                    let looping = code.trip_cost + code.tail_cost.unwrap_or(0);
                    let lines: u32 = code
                        .setup
                        .iter()
                        .map(|line| line.cost.saturating_sub(1))
                        .chain(code.main.iter().map(|line| line.cost))
                        .sum();
                    let straight = blocks.iter().map(Vec::len).sum::<usize>() + setup.len();
                    let once = self.unit.setup_cost(straight as u32) + lines - looping + shelter.bytes(env) / 4;
                    return Ok(Version {
                        split,
                        checks: blocks,
                        prelude,
                        setup,
                        main,
                        shelter,
                        resumes: self.resumes(shape),
                        shape,
                        costs: (once, code.trip_cost, code.tail_cost),
                    });
                }
                Err(Reason::Registers) => {}
                Err(reason) => {
                    refusal = reason;
                    break;
                }
            }
        }
        Err(refusal)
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

impl Version {
    pub fn install(self, study: &Study, candidate: &Candidate, edits: &mut Edits) {
        let (function, preheader, header) =
            (study.function, candidate.preheader, study.loops[candidate.kernel.id].header);
        let [early, inside] = [preheader.at(self.split), header.at(0)].map(|at| function.site_at(at));
        let at = |site: Option<_>| move |op: Op| op.at(site.unwrap_or(op.site));
        let mut last = preheader;
        let mut add = |edits: &mut Edits, ops: Vec<Op>| {
            last = edits.add_sited_block(ops, Position::After(last));
            last
        };
        let checks: Vec<BlockId> =
            self.checks.into_iter().map(|ops| add(edits, ops.into_iter().map(at(early)).collect())).collect();

        // Each block's instructions, the label that it starts with, and the one that it branches to.
        let mut blocks = vec![(
            self.prelude.into_iter().chain(self.setup.into_iter().map(at(inside))).collect::<Vec<Op>>(),
            None,
            None,
        )];
        for piece in self.main {
            if let Form::Label(label) = piece.form {
                blocks.push((Vec::new(), Some(label), None));
            }
            let end = blocks.len() - 1;
            blocks[end].0.extend(piece.ops.into_iter().map(at(inside)));
            if let Form::Branch(label) = piece.form {
                blocks[end].2 = Some(label);
                blocks.push((Vec::new(), None, None));
            }
        }
        let exit = candidate.exit.as_ref().filter(|_| !self.resumes);
        let last_words = exit.iter().flat_map(|exit| &exit.last_words).map(|&at| function[at]);
        blocks.last_mut().into_iter().for_each(|(ops, ..)| ops.extend(last_words.clone()));
        let destination = exit.map_or(header, |exit| exit.block);
        let onward = &function[function.skip_empty(destination)];
        let is_plain = |op: &Op| {
            !op.fixed && !op.effects.pinned && op.instruction.symbolic().is_none() && op.role() != Role::Protection
        };
        let returns = onward.leave == Leave::Return
            && onward.next.is_none()
            && onward.ops.len() <= SHORT_EXIT
            && onward.ops.iter().all(is_plain);
        if let Some((ops, ..)) = blocks.last_mut().filter(|_| returns) {
            ops.extend(&onward.ops);
        }
        let ids: Vec<BlockId> = blocks.iter_mut().map(|(ops, ..)| add(edits, core::mem::take(ops))).collect();
        let scalar = add(edits, function[preheader].ops[self.split..].to_vec());
        (self.split..function[preheader].ops.len()).for_each(|index| edits.set(preheader.at(index), None));

        let chain: Vec<BlockId> =
            [preheader].into_iter().chain(checks.iter().copied()).chain(ids.iter().copied()).collect();
        let labelled = |label| {
            blocks.iter().position(|block| block.1 == Some(label)).map(|index| ids[index]).or(candidate.count.leave)
        };
        let taken = [None]
            .into_iter()
            .chain(checks.iter().map(|_| Some(scalar)))
            .chain(blocks.iter().map(|block| block.2.and_then(labelled)));
        for (index, (&block, taken)) in chain.iter().zip(taken).enumerate() {
            edits.set_successors(block, taken, chain.get(index + 1).copied().or((!returns).then_some(destination)));
        }
        for (&id, _) in ids.iter().zip(&blocks).filter(|(_, block)| block.1.is_some() && block.1 == block.2) {
            edits.copy_lines(id, study.loops.blocks(candidate.kernel.id));
        }
        if returns {
            edits.set_return(chain[chain.len() - 1]);
        }
        edits.set_successors(scalar, None, Some(header));
    }
}
