//! Plans anew the loops that a compiler's own vector code stands in the way of.
//!
//! A target says how such a loop is written in scalar code. That is tried on a copy of the function, and is kept only
//! where the vectorizer then does better than the input.

use alloc::{string::String, vec::Vec};

use super::{VectorUnit, Vectorizer, choose::Choice, in_ordinary_memory, is_cold, is_seldom_repeated};
use crate::{
    Pass, Reason,
    analysis::{Analyses, Structure, loops::LoopId},
    function::{
        At, BlockId,
        edit::{Edits, Position},
    },
    machine::op::Op,
    peephole::{prepare::ops, session::Session},
    unit::log::Log,
};

const NO_GAIN: Reason = Reason::Unvectorizable("longer vectors would not repay taking its own apart");

/// The changes after which a loop neither holds vector code nor keeps vector state for other code.
pub struct Scalarized {
    /// That of an innermost loop.
    pub header: BlockId,
    /// What ends the preheader.
    pub before: Vec<Op>,
    pub replaced: Vec<(At, Vec<Op>)>,
    /// What runs on each of the `exits`, which may be those of the loop around it.
    pub after: Vec<Op>,
    pub exits: Vec<(BlockId, BlockId)>,
}

/// A target's verdict on each loop that concerns it.
pub type Scalarizer = fn(&Analyses) -> Vec<(LoopId, Result<Scalarized, Reason>)>;

impl Scalarized {
    fn apply(&self, analyses: &Analyses, edits: &mut Edits) -> Option<()> {
        let preheader = analyses.loops[analyses.loops.innermost(self.header)?].preheader?;
        edits.insert(analyses.function.end(preheader), self.before.iter().copied());
        for (at, ops) in &self.replaced {
            edits.insert(*at, ops.iter().copied());
            edits.set(*at, None);
        }
        for &(from, to) in self.exits.iter().filter(|_| !self.after.is_empty()) {
            edits.on_edge(from, to, self.after.clone(), Position::After(from));
        }
        Some(())
    }
}

/// Leaves in scalar code the loops that the vectorizer is then going to take.
pub fn run(session: &mut Session, unit: &'static dyn VectorUnit, scalarize: Scalarizer) {
    let env = session.env;
    if !(cfg!(feature = "vectorize") && env.options.vectorize && env.enabled(Pass::Vectorize))
        || session.confinement.is_some()
    {
        return;
    }
    let (enabled, mut loops) = (env.keep_permitted(), Vec::new());
    session.run(|analyses, _, log| {
        for (id, verdict) in if unit.is_present(env) { scalarize(analyses) } else { Vec::new() } {
            let cycles: f32 = ops(analyses, id).map(|op| env.cycles_in_loop(op)).sum();
            match verdict {
                Ok(scalarized) => loops.push((scalarized, cycles)),
                Err(reason) => _ = log.decide::<()>(analyses, Pass::Vectorize, id, Err(reason)),
            }
        }
    });
    if !loops.is_empty() {
        let verdicts = Vectorizer { unit, tables: session.tables, hints: session.hints, follows_unrolling: false }
            .try_out(session, &loops);
        session.run(|analyses, edits, log| {
            for ((scalarized, _), verdict) in loops.iter().zip(&verdicts) {
                let Some(id) = analyses.loops.innermost(scalarized.header) else { continue };
                if verdict.is_err() && !env.options.ignores_costs {
                    log.decide(analyses, Pass::Vectorize, id, verdict.clone());
                } else if log.permit(analyses, Pass::Vectorize, scalarized.header) {
                    scalarized.apply(analyses, edits);
                }
            }
        });
    }
    env.features.set(enabled);
}

impl Vectorizer<'_> {
    /// The verdict on each loop, which comes with the cycles that its trips take in the input.
    fn try_out(&self, session: &mut Session, loops: &[(Scalarized, f32)]) -> Vec<Result<(), Reason>> {
        let (function, mut verdicts) = (session.function.clone(), Vec::new());
        let structure = Structure::of(&function);
        let mut trial = Session::new(session.env, function, structure, session.hints, session.tables);
        trial.run(|analyses, edits, _| loops.iter().for_each(|(it, _)| _ = it.apply(analyses, edits)));
        trial.run_over_slots(|analyses, _, _| {
            analyses.values.assume_steady_loads(analyses.loops);
            for (scalarized, cycles) in loops {
                verdicts.push(self.judge_scalarized(analyses, scalarized, *cycles, &mut session.log));
            }
        });
        verdicts
    }

    fn judge_scalarized(
        &self,
        analyses: &mut Analyses,
        scalarized: &Scalarized,
        cycles: f32,
        log: &mut Log,
    ) -> Result<(), Reason> {
        let (env, id) = (analyses.env, analyses.loops.innermost(scalarized.header).ok_or(Reason::NoResult)?);
        let hint = self.hint(analyses, id);
        match hint {
            None if is_cold(analyses, id) => return Err(Reason::Cold),
            None if is_seldom_repeated(analyses, id) => return Err(Reason::Unprofitable),
            _ => {}
        }
        let mut verdicts = self.consider(analyses, id, hint, &mut String::new());
        let (_, id, verdict) = verdicts.swap_remove(verdicts.iter().position(|it| it.2.is_ok()).unwrap_or(0));
        let (version, candidate) = match in_ordinary_memory(analyses, id, hint, verdict, log) {
            // The register may be one that stands for a lane.
            Err(Reason::Carried(_)) if !scalarized.replaced.is_empty() => Err(Reason::Carried("results".into())),
            verdict => verdict,
        }?;
        let around = env.cost_of(&scalarized.before).0 + env.cost_of(&scalarized.after).0;
        let gains = hint.is_some()
            || scalarized.replaced.is_empty()
            || Choice::new(analyses, &candidate, hint, None).beats(version.estimate, around, cycles);
        gains.then_some(()).ok_or(NO_GAIN)
    }
}
