//! Vectorizes straight code.
//!
//! A pack is a plan with a constant number of lanes and no loop. `stretch` cuts blocks where nothing may be reordered.
//! `search` tries the `seeds` of each: stores and sums that `likeness` shows to be computed alike. `roll` and `pairs`
//! make a kernel of a seed, which `lower` hands to the loop vectorizer's builder and to a target's [`PackUnit`]. A
//! `version` joins that code with the `residue` of the scalar code, behind the checks of `order`. If `price` finds that
//! it pays, `install` puts it in.

mod install;
mod likeness;
mod lower;
mod order;
mod pairs;
mod price;
mod residue;
mod roll;
mod search;
mod seeds;
mod stretch;
mod version;

use alloc::vec::Vec;
use core::cell::OnceCell;

use self::{search::Search, stretch::Stretch};
use crate::{
    Pass, Reason,
    analysis::Analyses,
    codegen::select::Tables,
    function::{BlockId, edit::Edits},
    machine::{env::Env, op::Op},
    peephole::session::Session,
    transform::vectorize::{VectorUnit, code::Code, lowering::Job, plan::Plan},
    unit::log::Log,
};

/// What a vector unit adds for packs.
pub trait PackUnit: VectorUnit {
    /// The factor at which a vector has exactly so many lanes of `bits`, if there is one.
    fn factor(&self, _: &Env, lanes: i64, bits: u8) -> Option<u8> {
        (lanes * i64::from(bits) == 128).then_some(1)
    }

    /// Whether an access to elements of `bytes` can add this offset to its pointer.
    fn reaches(&self, offset: i64, bytes: u8) -> bool;

    /// Whether a scalar instruction faults unless the vector unit is on.
    fn needs_unit(&self, _: &Env, _: &Op) -> bool {
        false
    }

    /// Whether a vector load must wait for narrower stores to its bytes to leave the processor.
    fn waits_for_stores(&self) -> bool {
        true
    }

    /// Lowers each of `steps` in turn. They are the job's plan, with some of its stores each.
    fn lower_pack(&self, analyses: &mut Analyses, job: Job, steps: &[Plan], code: &mut Code) -> Result<(), Reason>;
}

/// What all the packs of a function share.
pub struct Packer<'k> {
    unit: &'static dyn PackUnit,
    tables: &'k Tables,
    /// The linker must be able to keep the function off the vector unit.
    needs_switches: bool,
    /// A profile has found next to no time in the function.
    is_cold: bool,
    frequencies: &'k OnceCell<Vec<f32>>,
}

pub fn run(session: &mut Session, unit: &'static dyn PackUnit) {
    let (env, is_named) = (session.env, session.hints.named);
    let is_wanted = cfg!(feature = "vectorize") && env.options.vectorize && env.enabled(Pass::Pack);
    if !is_wanted || !session.may_start_vectors() || session.log.withheld.contains(&Pass::Pack) {
        return;
    }
    let (enabled, tables, is_cold) = (env.keep_permitted(), session.tables, session.is_cold);
    if unit.is_present(env) {
        session.run(|analyses: &mut Analyses, edits: &mut Edits, log: &mut Log| {
            let (function, frequencies, mut versions) = (analyses.function, &OnceCell::new(), Vec::new());
            for &block in &analyses.cfg.order {
                let ranges = stretch::promising(env, &function[block].ops);
                if ranges.is_empty() || function[block].has_barrier || is_fallback(analyses, log, block) {
                    continue;
                }
                let (tables, needs_switches) =
                    (tables.get_or_init(|| Tables::of(env)), env.options.for_linker && !is_named);
                let packer = Packer { unit, tables, needs_switches, is_cold, frequencies };
                let live = analyses.liveness.through(function, block);
                for mut range in ranges {
                    while range.len() > 1 {
                        let stretch = Stretch::of(analyses, block, range.clone(), &live);
                        versions.append(&mut Search::new(&packer, &stretch, &mut log.plans).run(analyses));
                        range.start = stretch.range.end + 1;
                    }
                }
            }
            versions.retain(|version| log.permit_in(analyses, Pass::Pack, version.block));
            install::install(analyses, versions, edits);
        });
    }
    env.features.set(enabled);
}

/// Whether a block is in a loop that seldom runs, because it has a vector version.
fn is_fallback(analyses: &Analyses, log: &Log, block: BlockId) -> bool {
    let mut around = core::iter::successors(analyses.loops.innermost(block), |&id| analyses.loops[id].parent).take(2);
    around.any(|id| log.headers.get(&analyses.loops[id].header).is_some_and(|&it| log.fates[it].is_vectorized()))
}
