//! Transforms of loops.

pub mod hoist;
pub mod unroll;
pub mod unswitch;

use crate::{
    analysis::{
        cfg::Cfg,
        loops::{LoopId, Loops},
    },
    function::{BlockId, edit::Position},
    ir::Body,
};

/// The one block from which a loop is entered, if there is only one.
fn entrance(cfg: &Cfg, loops: &Loops, id: LoopId) -> Option<BlockId> {
    let entering = &cfg.predecessors(loops[id].header)[loops[id].latches.len()..];
    if let (&[only], false) = (entering, loops[id].tangled) { Some(only) } else { None }
}

/// Gives each loop that has one way in a block of its own on that way.
pub fn add_preheaders(body: &mut Body) {
    let cfg = Cfg::of(&body.outline);
    let loops = Loops::of(&body.outline, &cfg);
    for id in loops.ids().filter(|&id| loops[id].preheader.is_none()) {
        entrance(&cfg, &loops, id)
            .into_iter()
            .for_each(|from| _ = body.split_edge(from, loops[id].header, Position::After(from)));
    }
}
