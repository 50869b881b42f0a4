//! `vsetvli` placement: the fewest settings that give each vector instruction what it demands.
//!
//! `model` reduces the function to settings, demands and moves between registers. `flow` finds what is known before
//! each setting and what is needed after it. `merge` folds a setting into those that reach it, changing them if it
//! must. A setting leaves its loop when it can be merged into a trial copy in the preheader, so no path ever runs
//! more settings than it did.

mod flow;
mod merge;
pub mod model;

use alloc::{format, vec, vec::Vec};

use lathe_isa::Unit;

use self::{
    flow::Flow,
    model::{Action, Avl, Model, Need, Setting, Step},
};
use super::forms;
use crate::{
    Pass,
    analysis::{Analyses, loops::LoopId},
    function::edit::Edits,
    machine::op::Op,
    unit::log::Log,
    verify::configuration::{Aligned, compare},
};

/// Each round takes linear time, and real code needs two or three.
const ROUNDS: usize = 8;
/// Nothing leaves a loop with more levels inside it, which keeps the work on a deep nest linear.
const MAX_HEIGHT: u32 = 8;

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    let Some(mut model) = Model::of(analyses).filter(|_| analyses.env.enabled(Pass::Vsetvli)) else { return };
    let trials = add_trials(analyses, &mut model);
    let mut permit = |block| log.permit_in(analyses, Pass::Vsetvli, block);
    let mut settle = |model: &mut Model| {
        for may_change_origins in [false, true] {
            _ = (0..ROUNDS).all(|_| merge::round(analyses, model, may_change_origins, &mut permit));
        }
    };
    settle(&mut model);
    if !trials.is_empty() {
        for (trial, original) in trials {
            (model.settings[trial].is_trial, model.settings[trial].is_gone) =
                (false, !model.settings[original].is_gone);
        }
        settle(&mut model);
    }
    merge::drop_spent_lengths(analyses, &mut model, &mut permit);

    let Some(blocks) = lower(analyses, &model) else { return };
    if blocks.iter().flatten().all(|line| matches!(line, Aligned::Both(_))) {
        return;
    }
    if let Err((place, fault)) = compare(analyses, &blocks) {
        log.warnings.push((place, format!("`vsetvli` placement failed verification, and is left out: {fault}")));
        return;
    }
    for (block, lines) in analyses.function.ids().zip(blocks) {
        let mut index = 0;
        for line in lines {
            match line {
                Aligned::Both(_) => {}
                Aligned::Old(_) => edits.set(block.at(index), None),
                Aligned::New(op) => edits.insert(block.at(index), [op]),
            }
            index += usize::from(!matches!(line, Aligned::New(_)));
        }
    }
}

/// Copies the first setting of each loop to its preheader, where that changes nothing. Gives each copy and original.
fn add_trials(analyses: &Analyses, model: &mut Model) -> Vec<(usize, usize)> {
    let flow = Flow::of(analyses, model);
    let found: Vec<_> = analyses
        .loops
        .ids()
        .filter_map(|id| Some((analyses.loops[id].preheader?, invariant(analyses, model, &flow, id)?)))
        .collect();
    let add = |(preheader, original): (crate::function::BlockId, usize)| {
        let trial = model.settings.len();
        let keeps_result = flow.after[original].holds(model.settings[original].result);
        model.settings.push(Setting {
            block: preheader,
            source: None,
            is_trial: true,
            keeps_result,
            ..model.settings[original]
        });
        model.blocks[preheader.index()].push(Step { action: Action::Set(trial), reads: 0, writes: 0 });
        (trial, original)
    };
    found.into_iter().map(add).collect()
}

/// The setting that every entry to a loop runs before any other, if it asks for the same on every trip.
fn invariant(analyses: &Analyses, model: &Model, flow: &Flow, id: LoopId) -> Option<usize> {
    let (function, loops) = (analyses.function, analyses.loops);
    let on_entry = flow.on_entry[loops[id].header.index()];
    if loops[id].tangled || loops[id].height > MAX_HEIGHT || function[loops[id].preheader?].ends_in_branch() {
        return None;
    }
    // Straight on from the header, and then past any branches that meet again without a setting or an exit.
    let exits = loops.exits(function, id);
    let is_unavoidable = |block| {
        loops.on_every_trip(analyses.cfg, id, block) && exits.iter().all(|exit| analyses.cfg.dominates(block, exit.0))
    };
    let mut blocks = loops.blocks(id).to_vec();
    blocks.sort_unstable_by_key(|&block| analyses.cfg.rank(block));
    let steps = || blocks.iter().flat_map(|block| &model.blocks[block.index()]);
    let Action::Set(first) = steps().find(|step| matches!(step.action, Action::Set(_) | Action::Lose))?.action else {
        return None;
    };
    let setting = &model.settings[first];
    let written = steps().fold(0, |all, step| all | model.registers(step).1);
    let is_steady = match (setting.avl, &flow.before[first]) {
        // This changes only the width and policies, which nothing before it may then need.
        (Avl::Same, Some(state)) => on_entry.need == Need::SAME_LENGTH && state.is_kept_by(model, setting),
        _ => !on_entry.need.is_valid && setting.reads() & written == 0,
    };
    (is_steady && !setting.is_fixed && is_unavoidable(setting.block) && !on_entry.holds(setting.result))
        .then_some(first)
}

/// The old and new instructions of each block, side by side.
fn lower(analyses: &Analyses, model: &Model) -> Option<Vec<Vec<Aligned>>> {
    let mut blocks = vec![Vec::new(); model.blocks.len()];
    for ((id, steps), lines) in analyses.function.ids().zip(&model.blocks).zip(&mut blocks) {
        let mut ops = analyses.function[id].ops.iter().copied();
        for step in steps {
            let Action::Set(index) = step.action else {
                lines.push(Aligned::Both(ops.next()?));
                continue;
            };
            let setting = &model.settings[index];
            let old = setting.source.and_then(|_| ops.next());
            if let Some(old) = old.filter(|_| !setting.is_gone && setting.source == Some(setting.operands())) {
                lines.push(Aligned::Both(old));
                continue;
            }
            lines.extend(instructions(analyses, setting)?.into_iter().map(Aligned::New).chain(old.map(Aligned::Old)));
        }
    }
    Some(blocks)
}

fn instructions(analyses: &Analyses, setting: &Setting) -> Option<Vec<Op>> {
    let (env, to, kind) = (analyses.env, Unit(setting.result), setting.kind.0);
    let result = env.name(to);
    let single = match (setting.is_gone, setting.stand_in, setting.avl) {
        (true, None, _) => return Some(Vec::new()),
        (true, Some(model::Source::Constant(length)), _) => return env.backend.constant(env, to, length.into()),
        (true, Some(model::Source::Register(from)), _) => env.backend.copy(env, to, Unit(from)),
        (false, _, Avl::Immediate(length)) => env.assemble(forms::set_fixed_length(result, length, kind)),
        (false, _, Avl::Register(from)) => env.assemble(forms::set_length(result, env.name(Unit(from)), kind)),
        (false, _, Avl::Most | Avl::Same) => env.assemble(forms::set_length(result, env.name(super::ZERO), kind)),
    };
    Some(vec![single?])
}
