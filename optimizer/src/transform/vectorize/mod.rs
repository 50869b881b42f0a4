//! The vectorizer.
//!
//! `candidate` turns a loop into a `kernel`, by way of `counts`, `body`, `translate`, `reduction`, `stores`, `unpack`,
//! `reroll`, `mirror` and, for an outer loop, `nest`. `builder` and `sinks` make a `plan` for each lane width. A target's
//! [`VectorUnit`] lowers a plan to `code` for each of its factors, `request` adds the checks of `overlap`, and `place`
//! finds registers, which gives a `version`. `choose` costs them all, and only the cheapest is installed.

mod assemble;
mod body;
mod builder;
mod candidate;
mod choose;
pub mod code;
mod counts;
mod ending;
mod exit_uses;
mod fields;
pub mod inline;
pub mod inner_phis;
pub mod kernel;
mod leaf;
mod mirror;
mod nest;
mod overlap;
mod place;
pub mod plan;
mod precision;
mod print;
pub mod reduction;
mod reload;
mod remainder;
mod request;
mod reroll;
pub mod scalarize;
mod selections;
mod sinks;
mod stores;
mod translate;
mod unpack;
pub mod version;

use alloc::{string::String, vec, vec::Vec};

use lathe_isa::{Register, Unit, Value};

use self::{
    candidate::{Candidate, inner_loop},
    choose::choose,
    code::{Code, Temp},
    plan::{Idiom, Plan},
    scalarize::{Lanewise, builds_vectors_in_memory},
    version::Version,
};
use crate::{
    Pass, Reason,
    analysis::{Analyses, loops::LoopId},
    codegen::colouring::Storage,
    env::Env,
    function::{Op, edit::Edits},
    peephole::prepare::ops,
    session::{Log, Session},
    unit::hints::VectorizeHint,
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
}

/// What a target's vector unit can do, and how a plan is lowered for it.
pub trait VectorUnit: Storage {
    /// Whether the enabled features have the unit.
    fn is_present(&self, env: &Env) -> bool;
    /// Register groupings or interleave counts.
    fn factors(&self) -> &'static [u8];
    fn shape(&self, plan: &Plan, factor: u8) -> Shape;
    fn has(&self, idiom: Idiom, bits: u8) -> bool;
    /// Whether lanes of `bits`, or the exact products of two, can be summed to a total of `total` bits.
    fn sums(&self, bits: u8, total: u8, products: bool, signed: bool) -> bool;
    /// Whether vector float gives the bits that scalar float does.
    fn has_exact_floats(&self) -> bool;
    /// Writes the code that does `count` elements.
    fn lower(
        &self,
        analyses: &mut Analyses,
        plan: &Plan,
        factor: u8,
        count: Value,
        code: &mut Code,
    ) -> Result<(), Reason>;
    fn spell(&self, env: &Env, register: Register, part: u8) -> String;

    /// The cost of the instructions before the loop, most of which wait for the one before.
    fn setup_cost(&self, instructions: u32) -> u32 {
        instructions
    }

    /// How much longer a trip takes than its cost says, beside scalar code, where more units can run that.
    fn slowness(&self) -> f64 {
        1.0
    }

    /// The bytes that all of a loop's time is worth where no profile says, if code space is scarce.
    fn usual_worth(&self) -> Option<u32> {
        None
    }

    /// Whether a record of several lanes' size is best moved in whole lanes, which then need no alignment.
    fn joins_fields_of_wide_records(&self) -> bool {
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

    /// The start of an instruction that sets the loop counter from a register.
    fn counter_setter(&self) -> &'static str {
        ""
    }

    /// Appends lines of which the last branches if `value` is zero.
    fn test_for_zero(&self, _: &mut Code, _value: Temp) -> Option<()> {
        None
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
    fn recognize(&self, _: &mut Analyses, _: &Plan, _: LoopId) -> Option<Vec<Unit>> {
        None
    }
}

pub fn run(session: &mut Session, unit: &'static dyn VectorUnit) {
    let (env, hints, confinement) = (session.env, session.hints, session.confinement.clone());
    if !(cfg!(feature = "vectorize") && env.options.vectorize) {
        return;
    }
    let enabled = env.keep_permitted();
    session.run_over_slots(|analyses: &mut Analyses, edits: &mut Edits, log: &mut Log| {
        analyses.values.assume_steady_loads(analyses.loops);
        for id in analyses.loops.ids().filter(|&id| analyses.loops[id].height == 0) {
            if !is_scalar(analyses, id) && !builds_vectors_in_memory(analyses, id) {
                continue;
            }
            let hint = hint_for(analyses, id, &hints.vectorize);
            let is_asked_for = hint.is_some() || hints.named;
            let refusal = match &confinement {
                _ if !unit.is_present(env) => Some(Reason::Unsupported),
                _ if env.loops_are_spoiled => Some(Reason::LoopsSpoiled),
                Some(reason) if !is_asked_for || *reason == Reason::Unsupported => Some(reason.clone()),
                _ if hint.is_none() && is_cold(analyses, id) => Some(Reason::Cold),
                _ => (hint.is_none() && is_seldom_repeated(analyses, id)).then_some(Reason::Unprofitable),
            };
            let verdicts = match refusal {
                Some(reason) => vec![(Pass::Vectorize, id, Err(reason))],
                None => consider(analyses, id, unit, hint, &mut log.plans),
            };
            for (pass, id, mut verdict) in verdicts {
                // This is asked last, so that the user hears of it only where it makes the difference.
                let is_unknown = |op: &&Op| op.accesses_memory() && !op.is_pure() && !op.memory.is_ordinary();
                if let Some(op) = ops(analyses, id).find(is_unknown).filter(|_| verdict.is_ok() && hint.is_none()) {
                    log.unknown_memory.get_or_insert(op.site.place);
                    verdict = Err(Reason::UnknownMemory);
                }
                if verdict.as_ref().is_ok_and(|(version, _)| !version.allocation.is_faithful()) {
                    let place = ops(analyses, id).map(|op| op.site.place).next();
                    log.warnings.extend(place.map(|place| (place, MISALLOCATED.into())));
                    verdict = Err(Reason::Unverified);
                }
                if let Some((version, candidate)) = log.decide(analyses, pass, id, verdict) {
                    log.grow_stack(analyses, id, version.allocation.save_area.bytes(env));
                    version.install(analyses, &candidate, env.options.for_linker && !is_asked_for, edits);
                }
            }
        }
    });
    env.features.set(enabled);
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

/// The verdicts on an innermost loop and on a loop that holds only it. At most one is a version.
fn consider(
    analyses: &mut Analyses,
    id: LoopId,
    unit: &'static dyn VectorUnit,
    hint: Option<VectorizeHint>,
    plans: &mut String,
) -> Vec<(Pass, LoopId, Verdict)> {
    if hint.is_none()
        && analyses.env.enabled(Pass::FoldRemainder)
        && let Some(merged) = remainder::merge(analyses, id, unit)
    {
        return vec![(Pass::FoldRemainder, id, Ok(merged))];
    }
    let mut attempt = |analyses: &mut Analyses, id, inner: Option<&Version>| -> Verdict {
        let candidate = Candidate::of(analyses, id, unit)?;
        Ok((choose(analyses, &candidate, unit, hint, inner, plans)?, candidate))
    };
    let inner = attempt(analyses, id, None);
    // A hint inside the outer loop asks for the inner one.
    let may_be_meant = |outer| hint.is_none_or(|hint| ops(analyses, outer).all(|op| op.site.place > hint.place));
    let is_eligible = |&outer: &LoopId| {
        inner_loop(analyses, outer) == Ok(Some(id)) && is_scalar(analyses, outer) && may_be_meant(outer)
    };
    let Some(outer_id) = analyses.loops[id].parent.filter(is_eligible) else {
        return vec![(Pass::Vectorize, id, inner)];
    };
    let outer = attempt(analyses, outer_id, inner.as_ref().ok().map(|(version, _)| version));
    let inner = if outer.is_ok() { Err(Reason::OuterGainsMore) } else { inner };
    vec![(Pass::Vectorize, id, inner), (Pass::Vectorize, outer_id, outer)]
}

/// The last hint that stands after every earlier loop and before this one's end.
fn hint_for(analyses: &Analyses, id: LoopId, hints: &[VectorizeHint]) -> Option<VectorizeHint> {
    let end = |id| ops(analyses, id).map(|op| op.site.place).max();
    let hint = hints.iter().rfind(|hint| Some(hint.place) <= end(id))?;
    let mut innermost = analyses.loops.ids().filter(|&other| analyses.loops[other].height == 0);
    (!innermost.any(|other| (Some(hint.place)..end(id)).contains(&end(other)))).then_some(*hint)
}
