//! Moves invariant instructions out of vector loops.

use lathe_isa::{Guard, Units};

use super::prepare::{has_barrier, ops, screen};
use crate::{Pass, analysis::Analyses, function::edit::Edits, unit::log::Log};

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let (function, loops) = (analyses.function, analyses.loops);
    for id in loops.ids().filter(|&id| loops[id].height == 0 && ops(analyses, id).any(|op| op.is_vector())) {
        let (Ok(preheader), false) = (screen(analyses, id), has_barrier(analyses, id)) else { continue };
        let (mut varying, mut written_twice, mut read) = (Units::NONE, Units::NONE, Units::NONE);
        for op in ops(analyses, id) {
            read |= op.reads;
            written_twice |= varying & op.writes();
            varying |= op.writes();
        }
        let occupied = written_twice | analyses.liveness.live_in(loops[id].header);
        for &block in loops.blocks(id).iter().filter(|&&block| loops.on_every_trip(analyses.cfg, id, block)) {
            for (at, op) in function.positions(block) {
                let movable = op.is_pure() && op.guard() == Guard::Always && !(op.tail_predicated && op.is_vector());
                // A compiler leaves scalar work for later code in a vector loop where it overlaps, and so is free.
                if movable
                    && (op.is_vector() || op.writes().meets(read))
                    && !op.reads.meets(varying)
                    && !op.writes().meets(occupied)
                    && log.permit_in(analyses, Pass::Hoist, block)
                {
                    varying -= op.writes();
                    edits.set(at, None);
                    edits.insert(function.end(preheader), [*op]);
                }
            }
        }
    }
}
