//! The vectorizer.
//!
//! `candidate` turns a loop into a `kernel`, by way of `counts`, `body`, `translate`, `reduction`, `stores`, `unpack`,
//! `reroll`, `mirror` and, for an outer loop, `nest`. `builder` and `sinks` make a `plan` for each lane width. A target's
//! [`VectorUnit`] lowers a plan to `code` for each of its factors, with `lowering` and the rules that `matching` finds.
//! `request` adds the checks of `overlap` and `columns`, and `place` makes a region of the IR. `choose` has an `estimate` for each, and
//! only the cheapest gets registers and becomes a `version`.
//!
//! A loop that can leave early is tried again after `reshape`, and `search` has what it needs at each of those steps.
//! `replan` comes first, and has a target clear a loop of the compiler's own vector code.

pub mod body;
pub mod builder;
mod candidate;
mod choose;
pub mod code;
mod columns;
mod counts;
mod ending;
mod estimate;
mod exit_uses;
mod fields;
pub mod inline;
pub mod kernel;
pub mod leaf;
pub mod lowering;
pub mod matching;
mod mirror;
mod nest;
mod overlap;
mod place;
pub mod plan;
mod position;
mod precision;
mod print;
pub mod reduction;
mod reload;
mod remainder;
pub mod replan;
mod request;
mod reroll;
mod reshape;
pub mod scalarize;
pub mod search;
pub mod selections;
mod sinks;
mod steps;
mod stores;
mod translate;
mod unpack;
mod upper_word;
pub mod version;

use alloc::{string::String, vec, vec::Vec};
use core::cell::OnceCell;

use lathe_isa::Unit;

use self::{
    candidate::{Candidate, inner_loop},
    choose::Choice,
    code::{Code, Temp},
    lowering::Job,
    plan::Plan,
    reshape::Reshape,
    scalarize::{Lanewise, builds_vectors_in_memory},
    search::Search,
    version::Version,
};
use crate::{
    Pass, Reason,
    analysis::{Analyses, loops::LoopId},
    codegen::{region::Storage, select::Tables},
    function::{BlockId, edit::Edits},
    machine::{env::Env, op::Op},
    peephole::{prepare::ops, session::Session},
    transform::loops::unroll,
    unit::{
        hints::{Hints, VectorizeHint},
        log::Log,
    },
};

/// A loop that the compiler expects to go round less often than this, in a hundred, is not worth a vector version.
const SELDOM: u8 = 11;

const MISALLOCATED: &str = "a vector loop's registers failed verification, so the loop stays scalar";

/// How a lowered plan walks its elements.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The lanes of one copy of the body; where they depend on the hardware, on the one that costs describe.
    pub lanes: i64,
    /// How many copies of the body a trip runs.
    pub copies: i64,
    pub is_scalable: bool,
    pub has_scalar_tail: bool,
    /// The last trip may be partial, but only by whole pairs of lanes. Its scalar tail is at most one element.
    pub takes_pairs: bool,
}

impl Shape {
    /// With a scalar tail, what the vector loop's count is a multiple of.
    pub fn granule(&self) -> i64 {
        if self.takes_pairs { 2 } else { self.lanes * self.copies }
    }
}

/// What a target's vector unit can do, and how a plan is lowered for it.
pub trait VectorUnit: Storage {
    /// Whether the enabled features have the unit.
    fn is_present(&self, env: &Env) -> bool;
    /// The ways to lower a plan, such as register groupings or interleave counts, that are worth costing from a count up.
    fn factors(&self, analyses: &Analyses, plan: &Plan, least_costed: i64) -> &'static [u8];
    fn shape(&self, plan: &Plan, factor: u8) -> Shape;
    /// For how many lanes a trip's loads come before its stores.
    fn lanes_in_flight(&self, shape: Shape, _factor: u8) -> i64 {
        shape.lanes * shape.copies
    }
    /// Whether lanes of `bits`, or the exact products of two, can be summed to a total of `total` bits.
    fn sums(&self, bits: u8, total: u8, products: bool, signed: bool) -> bool;
    /// Whether vector float gives the bits that scalar float does.
    fn has_exact_floats(&self) -> bool;
    fn lower(&self, analyses: &mut Analyses, job: Job, code: &mut Code) -> Result<(), Reason>;
    /// Lowers a plan that has tests, and gives the pointer of the first element that they load.
    fn lower_search(&self, analyses: &mut Analyses, job: Job, search: &Search, code: &mut Code)
    -> Result<Temp, Reason>;
    /// Whether such a plan loads whole aligned blocks. Its count must then be neither zero nor huge.
    fn searches_by_blocks(&self, _: &Plan) -> bool {
        false
    }
    /// Whether scalar code has a way to the lesser of two numbers.
    fn has_scalar_minimum(&self) -> bool {
        true
    }
    /// The bytes that all of a loop's time is worth where no profile says, if code space is scarce.
    fn usual_worth(&self) -> Option<u32> {
        None
    }

    /// Whether a sum's terms may have twice the plan's width.
    fn sums_wide_lanes(&self) -> bool {
        false
    }

    /// Whether a record of several lanes' size is best moved in whole lanes, which then need no alignment.
    fn joins_fields_of_wide_records(&self) -> bool {
        false
    }

    /// Whether a record's fields can be moved as such, and whole records only if they are aligned.
    fn moves_fields_apart(&self) -> bool {
        false
    }

    fn widest_lane(&self, env: &Env) -> u8 {
        env.word_bits
    }

    fn has_floats(&self, _: &Env, _bits: u8) -> bool {
        true
    }

    /// Whether the alignment that a compiler states stands in for a check. Where scalar code works without it, many
    /// programs break that promise.
    fn trusts_stated_alignment(&self) -> bool {
        false
    }

    /// Whether an integer sum may start and end in a float register.
    fn sums_in_float_registers(&self) -> bool {
        false
    }

    fn sums_in_order(&self) -> bool {
        false
    }

    /// Whether the flags' "less" is false, and "greater or equal" true, after comparing a NaN.
    fn less_is_ordered(&self) -> bool {
        false
    }

    /// The form that sets the hardware loop's counter.
    fn start_loop(&self, _count: Temp) -> Option<String> {
        None
    }
    /// The form that reads it, if it is no general register.
    fn read_counter(&self, _to: Temp) -> Option<String> {
        None
    }
    /// The forms of a comparison with zero, and of the branch that is taken if that holds.
    fn branch_if_zero(&self, _: Temp) -> Option<[String; 2]> {
        None
    }
    /// What a scalar division by zero gives.
    fn quotient_by_zero(&self) -> i64 {
        0
    }
    /// Whether a shift by the whole width of a lane leaves nothing, where other units take only the amount's low bits.
    fn shifts_all_out(&self) -> bool {
        false
    }

    /// What a vector instruction does, if each of its lanes is a unit.
    fn lanewise(&self, _: &Env, _: &Op) -> Option<Lanewise> {
        None
    }

    /// Each total's register, if a loop of one block does to whole vectors just what a plan does.
    fn recognize(&self, _: &mut Analyses, _: Job, _: LoopId) -> Option<Vec<Unit>> {
        None
    }
}

/// Short loops that stay scalar are written out, which may leave the loops around them fit to vectorize.
pub fn run(session: &mut Session, unit: &'static dyn VectorUnit) {
    if cfg!(feature = "vectorize") && session.env.options.vectorize {
        run_on(session, unit, None);
        let around = unroll::run(session);
        if !around.is_empty() {
            around.iter().for_each(|&header| session.log.reconsider(header));
            run_on(session, unit, Some(&around));
        }
    }
}

/// Takes all innermost loops, or only those with these headers.
fn run_on(session: &mut Session, unit: &'static dyn VectorUnit, headers: Option<&[BlockId]>) {
    let (env, hints, confinement) = (session.env, session.hints, session.confinement.clone());
    let (enabled, vectorizer) = (
        env.keep_permitted(),
        Vectorizer { unit, tables: session.tables, hints, follows_unrolling: headers.is_some() },
    );
    let mut reshapes = Vec::new();
    session.run_over_slots(|analyses: &mut Analyses, edits: &mut Edits, log: &mut Log| {
        analyses.values.assume_steady_loads(analyses.loops);
        for id in analyses.loops.ids().filter(|&id| analyses.loops[id].height == 0) {
            let is_chosen = headers.is_none_or(|headers| headers.contains(&analyses.loops[id].header));
            if !is_chosen || !is_scalar(analyses, id) && !builds_vectors_in_memory(analyses, id) {
                continue;
            }
            let hint = vectorizer.hint(analyses, id);
            let is_asked_for = hint.is_some() || hints.named;
            let refusal = match &confinement {
                _ if !unit.is_present(env) => Some(Reason::Unsupported),
                _ if env.loops_are_spoiled => Some(Reason::LoopsSpoiled),
                Some(reason) if !is_asked_for || *reason == Reason::Unsupported => Some(reason.clone()),
                _ if hint.is_none() && is_cold(analyses, id) => Some(Reason::Cold),
                _ => (hint.is_none() && is_seldom_repeated(analyses, id)).then_some(Reason::Unprofitable),
            };
            let mut verdicts = match refusal {
                Some(reason) => vec![(Pass::Vectorize, id, Err(reason))],
                None => vectorizer.consider(analyses, id, hint, &mut log.plans),
            };
            if let Err(refusal) = &mut verdicts[0].2 {
                match Reshape::of(analyses, id, refusal.clone()) {
                    Err(reason) => *refusal = reason,
                    Ok(reshape) => {
                        verdicts.retain(|verdict| verdict.1 != id && matches!(reshape, Reshape::Peel(_)));
                        reshapes.push(reshape);
                    }
                }
            }
            for (pass, id, verdict) in verdicts {
                let verdict = in_ordinary_memory(analyses, id, hint, verdict, log);
                vectorizer.carry_out(analyses, (pass, id, verdict), hint, edits, log);
            }
        }
    });
    if !reshapes.is_empty() {
        vectorizer.reshape(session, &reshapes);
    }
    env.features.set(enabled);
}

/// This is asked last, so that the user hears of it only where it makes the difference.
fn in_ordinary_memory(
    analyses: &Analyses,
    id: LoopId,
    hint: Option<VectorizeHint>,
    verdict: Verdict,
    log: &mut Log,
) -> Verdict {
    let is_unknown = |op: &&Op| op.accesses_memory() && !op.is_pure() && !op.memory.is_ordinary();
    let Some(op) = ops(analyses, id).find(is_unknown).filter(|_| verdict.is_ok() && hint.is_none()) else {
        return verdict;
    };
    log.unknown_memory.get_or_insert(op.site.place);
    Err(Reason::UnknownMemory)
}

fn is_cold(analyses: &Analyses, id: LoopId) -> bool {
    analyses.function[analyses.loops[id].header].heat.is_cold
}

fn is_seldom_repeated(analyses: &Analyses, id: LoopId) -> bool {
    if analyses.function[analyses.loops[id].header].heat.trips.is_some() {
        return false;
    }
    let [latch] = analyses.loops[id].latches[..] else { return false };
    let block = &analyses.function[latch];
    let taken = block.ops.last().and_then(|branch| branch.taken_percent);
    block.taken == Some(analyses.loops[id].header) && taken.is_some_and(|percent| percent < SELDOM)
}

fn is_scalar(analyses: &Analyses, id: LoopId) -> bool {
    !ops(analyses, id).any(|op| op.is_vector() && op.accesses_memory())
}

type Verdict = Result<(Version, Candidate), Reason>;

/// What all the loops of a function share.
struct Vectorizer<'v> {
    unit: &'static dyn VectorUnit,
    tables: &'v OnceCell<Tables>,
    hints: &'v Hints,
    follows_unrolling: bool,
}

impl Vectorizer<'_> {
    fn hint(&self, analyses: &Analyses, id: LoopId) -> Option<VectorizeHint> {
        hint_for(analyses, id, &self.hints.vectorize)
    }

    /// The verdicts on an innermost loop and on a loop that holds only it.
    fn consider(
        &self,
        analyses: &mut Analyses,
        id: LoopId,
        hint: Option<VectorizeHint>,
        plans: &mut String,
    ) -> Vec<(Pass, LoopId, Verdict)> {
        let tables = self.tables.get_or_init(|| Tables::of(analyses.env));
        if hint.is_none()
            && analyses.env.enabled(Pass::FoldRemainder)
            && let Some(merged) = remainder::merge(analyses, id, self.unit, tables)
        {
            return vec![(Pass::FoldRemainder, id, Ok(merged))];
        }
        let inner = self.attempt(analyses, id, false, hint, None, plans);
        // A hint inside the outer loop asks for the inner one.
        let may_be_meant = |outer| hint.is_none_or(|hint| ops(analyses, outer).all(|op| op.site.place > hint.place));
        let is_eligible = |&outer: &LoopId| {
            inner_loop(analyses, outer) == Ok(Some(id)) && is_scalar(analyses, outer) && may_be_meant(outer)
        };
        let Some(outer_id) = analyses.loops[id].parent.filter(is_eligible) else {
            return vec![(Pass::Vectorize, id, inner)];
        };
        let outer = self.attempt(analyses, outer_id, false, hint, inner.as_ref().ok(), plans);
        let is_replaced = outer.as_ref().is_ok_and(|(_, candidate)| !candidate.is_interchanged);
        let inner = if is_replaced || outer.is_ok() && inner.is_err() { Err(Reason::OuterGainsMore) } else { inner };
        vec![(Pass::Vectorize, id, inner), (Pass::Vectorize, outer_id, outer)]
    }

    fn attempt(
        &self,
        analyses: &mut Analyses,
        id: LoopId,
        is_peeled: bool,
        hint: Option<VectorizeHint>,
        inner: Option<&(Version, Candidate)>,
        plans: &mut String,
    ) -> Verdict {
        let tables = self.tables.get_or_init(|| Tables::of(analyses.env));
        let candidate = Candidate::of(analyses, id, is_peeled, self.unit)?;
        let mut choice = Choice::new(analyses, &candidate, hint, inner);
        choice.will_fold = self.follows_unrolling || candidate.stores_in_unrolled_loop;
        Ok((choice.best(analyses, self.unit, tables, plans)?, candidate))
    }

    /// Records a verdict, and installs its version.
    fn carry_out(
        &self,
        analyses: &Analyses,
        (pass, id, verdict): (Pass, LoopId, Verdict),
        hint: Option<VectorizeHint>,
        edits: &mut Edits,
        log: &mut Log,
    ) {
        let (env, is_asked_for) = (analyses.env, hint.is_some() || self.hints.named);
        if matches!(verdict, Err(Reason::Unverified)) {
            let place = ops(analyses, id).map(|op| op.site.place).next();
            log.warnings.extend(place.map(|place| (place, MISALLOCATED.into())));
        }
        if let Some((version, candidate)) = log.decide(analyses, pass, id, verdict) {
            log.grow_stack(analyses, id, version.code.save_area.bytes(env));
            if candidate.kernel.tests.is_some() {
                log.read_ahead(analyses, id);
            }
            version.install(analyses, &candidate, env.options.for_linker && !is_asked_for, edits);
        }
    }
}

/// The last hint that stands after every earlier loop and before this one's end.
fn hint_for(analyses: &Analyses, id: LoopId, hints: &[VectorizeHint]) -> Option<VectorizeHint> {
    let end = |id| ops(analyses, id).map(|op| op.site.place).max();
    let hint = hints.iter().rfind(|hint| Some(hint.place) <= end(id))?;
    let mut innermost = analyses.loops.ids().filter(|&other| analyses.loops[other].height == 0);
    (!innermost.any(|other| (Some(hint.place)..end(id)).contains(&end(other)))).then_some(*hint)
}
