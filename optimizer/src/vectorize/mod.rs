//! The vectorizer.
//!
//! `candidate` turns a loop into a `kernel`, by way of `body`, `reduction` and `reroll`. `builder` and
//! `sinks` make a `plan` for each lane width. A target's [`VectorUnit`] lowers a plan to `code` for each of its
//! factors, and `version` adds the checks of `overlap` and has registers allocated. Every version is costed, and
//! only the cheapest is installed.

mod aftermath;
mod allocate;
mod body;
mod builder;
mod candidate;
pub mod code;
pub mod kernel;
mod overlap;
pub mod plan;
mod precision;
pub mod reduction;
mod reroll;
mod sinks;
pub mod version;

use alloc::{format, string::String, vec::Vec};
use core::fmt::Write;

use lathe_isa::{Register, Units, Value};

use self::{
    builder::Builder,
    candidate::Candidate,
    code::{Code, Temp},
    plan::{Idiom, Plan},
    version::{Request, Saves, Version},
};
use crate::{
    Pass, PlanFormat, Reason,
    analysis::{Study, loops::LoopId},
    env::Env,
    file::hints::VectorizeHint,
    function::{Op, edit::Edits},
    passes::prepare::ops,
    session::{Log, Session},
};

/// Versions are compared by the product of their costs at these element counts.
const COUNTS: [i64; 3] = [12, 64, 256];
/// The cycles that a scalar loop is taken to spend before its first trip.
const SCALAR_SETUP: f64 = 4.0;
/// Functions with these in their names may run before the vector unit is on, or while another context owns it.
const EARLY_NAMES: [&str; 12] = [
    "handler",
    "_isr",
    "isr_",
    "irq",
    "reset",
    "systeminit",
    "startup",
    "crt0",
    "__libc_init",
    "_init_data",
    "trap_entry",
    "__pre_init",
];
const EARLY_FUNCTIONS: [&str; 7] = ["_start", "__start", "_cstart", "memcpy", "memset", "memmove", "bzero"];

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
pub trait VectorUnit: Sync {
    /// Register groupings or interleave counts.
    fn factors(&self) -> &'static [u8];
    fn shape(&self, plan: &Plan, factor: u8) -> Shape;
    fn has(&self, idiom: Idiom, bits: u8) -> bool;
    /// Whether lanes of `bits`, or the exact products of two, can be summed to a total of `total` bits.
    fn sums(&self, bits: u8, total: u8, products: bool, signed: bool) -> bool;
    /// Whether vector float gives the bits that scalar float does.
    fn has_exact_floats(&self) -> bool;
    /// Writes the code that does `count` elements.
    fn lower(&self, study: &mut Study, plan: &Plan, factor: u8, count: Value, code: &mut Code) -> Result<(), Reason>;
    /// The groups of vector registers, in the order in which to use them.
    fn registers(&self, count: u8, align: u8) -> Vec<Register>;
    fn spell(&self, env: &Env, register: Register, part: u8) -> String;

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

    /// How many vector registers can be saved to make room.
    fn savable(&self) -> u8 {
        0
    }

    /// Saves general registers and some vector ones that hold no `results`, and says what that frees.
    fn save(&self, _: &Env, general: Units, vectors: u8, _results: Units) -> Option<(Saves, Units)> {
        (general.is_empty() && vectors == 0).then(|| (Saves { push: Vec::new(), pop: Vec::new() }, Units::NONE))
    }
}

pub fn run(session: &mut Session, unit: Option<&'static dyn VectorUnit>) {
    if !(cfg!(feature = "vectorize") && session.env.options.vectorize) {
        return;
    }
    let (hints, name) = (session.hints, session.name.to_ascii_lowercase());
    let is_early = EARLY_NAMES.iter().any(|part| name.contains(part)) || EARLY_FUNCTIONS.contains(&&name[..]);
    let leaves_handler = |op: &Op| op.effects.pinned && op.effects.flow != lathe_isa::Flow::Next && !op.is_call();
    let is_early = (is_early || session.function.ops().any(leaves_handler)) && !hints.named;
    session.run(|study: &mut Study, edits: &mut Edits, log: &mut Log| {
        study.values.assume_steady_loads(study.loops);
        for id in study.loops.ids().filter(|&id| study.loops[id].height == 0) {
            if ops(study, id).any(|op| op.is_vector() && op.accesses_memory()) {
                continue;
            }
            let hint = hint_for(study, id, &hints.vectorize);
            let verdict = match unit {
                Some(_) if is_early && hint.is_none() => Err(Reason::StartUp),
                Some(unit) => Candidate::of(study, id)
                    .and_then(|candidate| Ok((choose(study, &candidate, unit, hint, &mut log.plans)?, candidate))),
                None => Err(Reason::Unsupported),
            };
            if let Some((version, candidate)) = log.decide(study, Pass::Vectorize, id, verdict) {
                log.grow_stack(study, id, version.shelter.bytes(study.env));
                version.install(study, &candidate, edits);
            }
        }
    });
}

/// The last hint that stands after every earlier loop and before this one's end.
fn hint_for(study: &Study, id: LoopId, hints: &[VectorizeHint]) -> Option<VectorizeHint> {
    let end = |id| ops(study, id).map(|op| op.site.place).max();
    let hint = hints.iter().rfind(|hint| Some(hint.place) <= end(id))?;
    let mut innermost = study.loops.ids().filter(|&other| study.loops[other].height == 0);
    (!innermost.any(|other| (Some(hint.place)..end(id)).contains(&end(other)))).then_some(*hint)
}

impl Version {
    /// The modelled cycles for `count` elements, of which scalar code takes `scalar` each.
    fn cost(&self, count: i64, scalar: f64) -> f64 {
        let (Shape { lanes, copies, has_scalar_tail, .. }, (once, trip, tail)) = (self.shape, self.costs);
        let (whole, rest) = (count / (lanes * copies), count % (lanes * copies));
        let tail = if has_scalar_tail {
            rest as f64 * scalar
        } else {
            f64::from(tail.unwrap_or(trip)) * (rest as u64).div_ceil(lanes as u64) as f64
        };
        f64::from(once) + f64::from(trip) * whole as f64 + tail
    }
}

fn choose(
    study: &mut Study,
    candidate: &Candidate,
    unit: &'static dyn VectorUnit,
    hint: Option<VectorizeHint>,
    log: &mut String,
) -> Result<Version, Reason> {
    let kernel = &candidate.kernel;
    let (least, most) = kernel.facts.range(&study.values.graph, candidate.count.trips).bounds(false);
    let counts = COUNTS.map(|count| {
        i128::from(count).clamp(least * i128::from(kernel.unrolled), most * i128::from(kernel.unrolled)).min(1 << 20)
            as i64
    });
    let scalar = f64::from(candidate.scalar_cost) / kernel.unrolled as f64;
    let score = |version: &Version| counts.iter().map(|&count| version.cost(count, scalar)).product::<f64>();
    let (mut best, mut refusal): (Option<(Version, Plan, u8)>, _) = (None, Reason::TooWide);
    let mut refuse = |reason| refusal = if matches!(refusal, Reason::TooWide) { reason } else { refusal.clone() };
    let mut printer = Printer::new(study, kernel.id, scalar, log);
    for bits in [8, 16, 32, 64] {
        let builder = Builder {
            study,
            kernel,
            unit,
            held: &candidate.held,
            plan: Plan { bits, ..Plan::default() },
            lanes: Default::default(),
        };
        let Ok(plan) = builder.finish().map_err(&mut refuse) else { continue };
        let mut costs = String::new();
        for &factor in unit.factors() {
            let shape = unit.shape(&plan, factor);
            // A width is given for 128-bit registers.
            let width = if shape.is_scalable { 128 * i64::from(factor) / i64::from(bits) } else { shape.lanes };
            let is_met = |wanted: Option<u32>, actual| wanted.is_none_or(|wanted| i64::from(wanted) == actual);
            if !hint.is_none_or(|hint| is_met(hint.width, width) && is_met(hint.interleave, shape.copies)) {
                continue;
            }
            let Ok(version) =
                Request { candidate, unit, plan: &plan, factor, least: 0 }.build(study).map_err(&mut refuse)
            else {
                continue;
            };
            _ = writeln!(
                costs,
                "width {width}, interleave {}: {:?} cycles for {counts:?} elements",
                shape.copies,
                counts.map(|count| (version.cost(count, scalar) + 0.5) as i64)
            );
            if best.as_ref().is_none_or(|(best, ..)| score(&version) < score(best)) {
                best = Some((version, plan.clone(), factor));
            }
        }
        printer.plan(study, candidate, &plan, &costs);
    }
    printer.finish();
    let is_forced = hint.is_some_and(|hint| hint.width.is_some() || hint.interleave.is_some());
    let (version, plan, factor) =
        best.ok_or(if is_forced && refusal == Reason::TooWide { Reason::HintUnmet } else { refusal })?;
    let pays = |count: &i64| version.cost(*count, scalar) <= scalar * *count as f64 + SCALAR_SETUP;
    if hint.is_some() || counts.iter().all(pays) {
        return Ok(version);
    }
    let least = (counts[0]..counts[1])
        .find(pays)
        .filter(|_| pays(&counts[1]) && score(&version) < counts.iter().map(|&count| scalar * count as f64).product());
    Request { candidate, unit, plan: &plan, factor, least: least.ok_or(Reason::Unprofitable)? }.build(study)
}

/// Writes the plans of one loop for `--print-plans`.
struct Printer<'o> {
    format: Option<PlanFormat>,
    out: &'o mut String,
}

impl<'o> Printer<'o> {
    fn new(study: &Study, id: LoopId, scalar: f64, out: &'o mut String) -> Self {
        let format = study.env.options.print_plans;
        if let Some(site) = study.function.site_at(study.loops[id].header.at(0)).filter(|_| format.is_some()) {
            let (file, line, _) = study.env.position(site);
            let title = format!("loop at {file}:{line}: scalar code takes {scalar:.1} modelled cycles an element");
            _ = if format == Some(PlanFormat::Dot) {
                writeln!(out, "digraph {{\n  label={title:?};")
            } else {
                writeln!(out, "{title}")
            };
        }
        Self { format, out }
    }

    fn plan(&mut self, study: &Study, candidate: &Candidate, plan: &Plan, costs: &str) {
        let holder = |value| {
            candidate.held.iter().find(|held| held.1 == value).map(|&(unit, _)| format!("{}", study.env.name(unit)))
        };
        let describe = |value| {
            study
                .values
                .graph
                .as_constant(value)
                .map(|constant| format!("{constant}"))
                .or_else(|| holder(value))
                .unwrap_or_else(|| "invariant".into())
        };
        let title = format!("{}-bit lanes", plan.bits);
        match self.format {
            Some(PlanFormat::Text) => {
                _ = writeln!(self.out, "  {title}");
                plan.write_text(&describe, self.out);
                costs.lines().for_each(|line| _ = writeln!(self.out, "    {line}"));
            }
            Some(PlanFormat::Dot) => {
                _ = writeln!(
                    self.out,
                    "  subgraph cluster{} {{\n    label={:?};",
                    plan.bits,
                    format!("{title}\n{costs}")
                );
                plan.write_dot(&format!("b{}", plan.bits), &describe, self.out);
                self.out.push_str("  }\n");
            }
            None => {}
        }
    }

    fn finish(self) {
        self.out.push_str(if self.format == Some(PlanFormat::Dot) { "}\n" } else { "" });
    }
}
