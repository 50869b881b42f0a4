//! How the vector loop hands on: to the code after the loop, or to the scalar loop for its last trips.

use alloc::vec::Vec;

use lathe_isa::{Condition, Unit, Units, Value};

use super::{leaf::Leaf, reduction::Reduction, translate::Translation};
use crate::{
    Reason,
    analysis::{
        Analyses,
        graph::{Graph, NO_INPUT, Node},
        loops::LoopId,
    },
    function::{At, BlockId},
};

pub struct Ending {
    /// Without one, the scalar loop makes the trips that are left.
    pub exit: Option<Exit>,
    /// The scalar trips that vector code may make.
    pub trips: Value,
    /// What only the code after the loop reads, and a whole scalar trip makes again.
    pub stale: Units,
}

impl Ending {
    /// Also simplifies the totals, and keeps only those `ends` that depend on nothing but the trip's number.
    pub fn of(analyses: &mut Analyses, translation: &mut Translation) -> Result<Self, Reason> {
        let (exit, is_bottom_tested) = (Exit::of(analyses, translation), translation.is_bottom_tested(analyses));
        let Translation { kernel, ends, count, written, preheader, .. } = translation;
        let (env, id, written) = (analyses.env, kernel.id, *written);
        let (header, exit) = (analyses.loops[id].header, exit.filter(|_| !kernel.defers_stores(analyses)));
        let totals: Units = kernel.reductions.iter().map(Reduction::units).collect();

        // The last scalar trip would show a total in these before the code after the loop has made it simpler.
        let running: Vec<Value> = totals.iter().map(|unit| analyses.values.before(header.at(0), unit)).collect();
        let may_be_total = |graph: &Graph, node| running.contains(&node) || matches!(graph[node], Node::Opaque(..));
        let copies: Units =
            ends.iter().filter(|end| kernel.any(analyses, end.1, &may_be_total)).map(|end| end.0).collect();
        let telltales = (copies - totals) | (written & env.convention.flags);

        let counter: Units = env.backend.hardware_loops(env).map(|hardware| hardware.counter).into_iter().collect();
        // Which trip is the vector loop's last is not settled yet, and a particular one could cancel what varies.
        let home = (analyses.cfg.rank(*preheader), *preheader);
        let last = analyses.values.graph.leaf(Leaf::SomeTrip.node(id, [NO_INPUT; 2]), home, u8::MAX);
        ends.retain(|&(unit, value)| {
            let fixed = kernel.substitute(analyses, value, &[(kernel.index, last)]);
            let is_known = analyses.is_invariant(id, fixed) || kernel.is_loadable(analyses, value);
            // Without what it carries, the scalar loop could not make the last trip.
            let is_checked = !is_known
                && is_bottom_tested
                && analyses.liveness.live_in(header).contains(unit)
                && !totals.contains(unit)
                && kernel.is_loadable_with_checks(analyses, value, last);
            kernel.checked_ends |= if is_checked { unit.into() } else { Units::NONE };
            let is_known = is_known || is_checked;
            (analyses.scalars() | counter).contains(unit) && is_known
        });
        kernel.simplify_totals(analyses, exit.as_ref().filter(|exit| !exit.live.meets(telltales)))?;
        kernel.narrow_sums(analyses);
        let unknown = written - ends.iter().map(|&(unit, _)| unit).collect::<Units>() - totals - env.convention.sticky;
        let exit = exit.filter(|exit| !exit.live.meets(unknown));
        let stale = if exit.is_some() { Units::NONE } else { analyses.liveness.live_in(header) & unknown };
        if let Some(unit) = stale.iter().find(|&unit| is_bottom_tested || reads_last_trip(analyses, id, unit)) {
            return Err(Reason::Carried(env.describe(unit)));
        }

        let left_to_scalar = i64::from(exit.is_none() || !is_bottom_tested) + i64::from(!stale.is_empty());
        let trips = analyses.values.graph.offset(count.trips, -left_to_scalar);
        if left_to_scalar > 1 {
            kernel.checks.push((Condition::Hi, count.trips, analyses.values.graph.constant(left_to_scalar)));
        } else if kernel.facts.range(&analyses.values.graph, trips).contains(0)
            && !(left_to_scalar == 0 && analyses.endless(id).sweeps)
        {
            kernel.checks.push((Condition::Ne, trips, analyses.values.graph.constant(0)));
        }
        Ok(Self { exit, trips, stale })
    }
}

/// Whether any instruction may read what an earlier trip left in a unit. The values of opaque ones would not show it.
fn reads_last_trip(analyses: &mut Analyses, id: LoopId, unit: Unit) -> bool {
    let (function, blocks) = (analyses.function, analyses.loops.blocks(id));
    blocks.iter().flat_map(|&block| function.positions(block)).filter(|(_, op)| op.reads.contains(unit)).any(
        |(at, _)| {
            let input = analyses.values.input(at, unit);
            matches!(analyses.values.graph[input], Node::Phi(..))
        },
    )
}

/// The way from the end of the last whole trip to the code after the loop.
pub struct Exit {
    pub block: BlockId,
    /// What a loop that tests at its top runs once more before it leaves, without the test.
    pub last_words: Vec<At>,
    /// What is read from the end of that trip on.
    pub live: Units,
}

impl Exit {
    /// The exit, if it comes between whole trips.
    fn of(analyses: &Analyses, translation: &Translation) -> Option<Self> {
        let (function, count) = (analyses.function, translation.count);
        let (block, test) = (count.leave?, function.last(count.exit));
        let (mut live, mut last_words) = (analyses.liveness.live_in(block), Vec::new());
        // A hardware loop's end writes its counter only to go round again.
        if function[test].writes().meets(live) {
            return None;
        }
        if !translation.is_bottom_tested(analyses) {
            let mut earlier = function.positions(count.exit).rev().skip(1);
            if count.exit != analyses.loops[translation.kernel.id].header || earlier.any(|(_, op)| !op.is_pure()) {
                return None;
            }
            for (at, op) in function.positions(count.exit).rev().skip(1) {
                if op.writes().meets(live) || op.raises {
                    last_words.insert(0, at);
                    live = op.live_before(live);
                }
            }
        }
        Some(Self { block, last_words, live })
    }
}
