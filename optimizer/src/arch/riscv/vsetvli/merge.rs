//! Removing a setting by letting those that reach it, its origins, serve in its place.

use alloc::{vec, vec::Vec};

use lathe_isa::riscv::Length;

use super::{
    flow::{Flow, State},
    model::{Action, Avl, Model, Need, Setting, Source, VectorType, bit},
};
use crate::{analysis::Analyses, function::BlockId};

struct Round<'r> {
    model: &'r mut Model,
    flow: Flow,
    /// By setting: what is needed of it, which grows as it takes over from others.
    needs: Vec<Need>,
    /// By setting: what the flow says of the code after it no longer holds.
    is_disturbed: Vec<bool>,
    may_change_origins: bool,
}

/// How a setting is to go.
enum Removal {
    /// Each origin gets a type, and the result may come from elsewhere.
    Merge(Vec<(usize, VectorType)>, Option<Source>),
    /// It takes the place of its one origin, with this type.
    MoveUp(usize, VectorType),
}

/// Removes what can be removed on one analysis, last first. Says whether anything was.
pub fn round(
    analyses: &Analyses,
    model: &mut Model,
    may_change_origins: bool,
    permit: &mut impl FnMut(BlockId) -> bool,
) -> bool {
    let flow = Flow::of(analyses, model);
    // An agnostic policy asks for nothing.
    let need = |(setting, live): (&Setting, &super::flow::Live)| match live.need {
        _ if setting.is_fixed => Need::ALL,
        need => Need { policies: need.policies & !setting.kind.policies(), ..need },
    };
    let needs = model.settings.iter().zip(&flow.after).map(need).collect();
    let order = in_order(analyses, model);
    let mut round = Round { is_disturbed: vec![false; model.settings.len()], model, flow, needs, may_change_origins };
    let mut changed = false;
    for index in order.into_iter().rev() {
        let setting = round.model.settings[index];
        if !(setting.is_fixed || setting.is_trial || round.is_disturbed[index])
            && let Some(plan) = round.merge(index).or_else(|| round.move_up(index))
            && permit(setting.block)
        {
            round.apply(index, plan);
            changed = true;
        }
    }
    changed
}

fn in_order(analyses: &Analyses, model: &Model) -> Vec<usize> {
    let steps = analyses.cfg.order.iter().flat_map(|block| &model.blocks[block.index()]);
    let settings = steps.filter_map(|step| if let Action::Set(index) = step.action { Some(index) } else { None });
    settings.filter(|&index| !model.settings[index].is_gone).collect()
}

impl Round<'_> {
    fn is_result_read(&self, index: usize) -> bool {
        self.flow.after[index].holds(self.model.settings[index].result)
    }

    /// The settings that reach this one, if all are known and as the flow found them.
    fn origins(&self, index: usize) -> Option<(&State, Vec<usize>)> {
        let state = self.flow.before[index].as_ref()?;
        let origins = state.origins.as_ref()?.iter().map(|&origin| origin as usize).filter(|&origin| origin != index);
        origins.clone().all(|origin| !self.is_disturbed[origin]).then(|| (state, origins.collect()))
    }

    fn merge(&self, index: usize) -> Option<Removal> {
        let (setting, need) = (&self.model.settings[index], self.needs[index]);
        if !need.is_valid && !self.is_result_read(index) {
            return Some(Removal::Merge(Vec::new(), None));
        }
        let (state, origins) = self.origins(index)?;
        let is_kept = state.is_kept_by(self.model, setting);
        let holders = state.length.holders;
        let stand_in = match need.length {
            _ if self.is_result_read(index) && !is_kept => return None,
            _ if self.is_result_read(index) && holders & bit(setting.result) == 0 => {
                let holder = (holders != 0).then(|| Source::Register(holders.trailing_zeros() as u8));
                Some(state.length.value.map(Source::Constant).or(holder)?)
            }
            _ if is_kept => None,
            Length::Ignored if setting.avl != Avl::Same => None,
            Length::Zeroness if state.is_zeroness_kept_by(setting) => None,
            _ => return None,
        };
        let retype = |origin: usize| {
            let (own, kind) = (self.needs[origin], self.model.settings[origin].kind);
            // Another ratio would give another length.
            let is_length_used = own.length.max(need.length) == Length::Exact
                || self.is_result_read(origin)
                || self.is_result_read(index);
            let ratio = own.ratio || is_length_used || self.model.settings[origin].avl == Avl::Same;
            let new = self.serving((kind, Need { ratio, ..own }), (setting.kind, need))?;
            (self.may_change_origins || new == kind).then_some((origin, new))
        };
        Some(Removal::Merge(origins.into_iter().map(retype).collect::<Option<_>>()?, stand_in))
    }

    /// Where the origin's length is of no use, the later setting can run in its place.
    fn move_up(&self, index: usize) -> Option<Removal> {
        let (state, origins) = self.origins(index).filter(|_| self.may_change_origins)?;
        let (&[origin], setting) = (&origins[..], &self.model.settings[index]) else { return None };
        let (earlier, own) = (&self.model.settings[origin], self.needs[origin]);
        let serves = match own.length {
            Length::Ignored => true,
            Length::Zeroness if state.is_zeroness_kept_by(setting) => true,
            _ => state.is_kept_by(self.model, setting),
        };
        if !serves
            || earlier.block != setting.block
            || earlier.is_fixed
            || earlier.is_trial
            || setting.avl == Avl::Same
            || self.is_result_read(origin)
        {
            return None;
        }
        let steps = &self.model.blocks[setting.block.index()];
        let (from, to) = (self.flow.positions[origin], self.flow.positions[index]);
        let is_in_the_way = |step| {
            let (reads, writes) = self.model.registers(step);
            writes & setting.reads() != 0
                || (reads | writes) & bit(setting.result) != 0
                || matches!(step.action, Action::Use(_, true))
        };
        if from > to || steps[from + 1..to].iter().any(is_in_the_way) {
            return None;
        }
        Some(Removal::MoveUp(
            origin,
            self.serving((setting.kind, Need { ratio: true, ..self.needs[index] }), (earlier.kind, own))?,
        ))
    }

    /// A type that meets two needs, each given with the type that met it. It is the first where it can be.
    fn serving(&self, (first, own): (VectorType, Need), (second, other): (VectorType, Need)) -> Option<VectorType> {
        let choices = |part: fn(VectorType) -> i8, is_own: bool, is_other: bool| {
            let choices = [part(first), part(second)].into_iter();
            choices.filter(move |&value| (!is_own || value == part(first)) && (!is_other || value == part(second)))
        };
        let policies = if other.is_exact { second.policies() } else { first.policies() & !other.policies };
        let keeps = |kind: VectorType, need: Need| {
            !need.is_exact && policies & need.policies == 0 || policies == kind.policies()
        };
        let shapes = choices(VectorType::ratio, own.ratio, other.ratio)
            .flat_map(|ratio| choices(VectorType::width, own.width, other.width).map(move |width| (width, ratio)));
        let mut types =
            shapes.filter_map(|(width, ratio)| VectorType::shaped(width, ratio, policies, self.model.widest));
        types.next().filter(|_| keeps(first, own) && keeps(second, other))
    }

    fn apply(&mut self, index: usize, plan: Removal) {
        let (setting, need) = (self.model.settings[index], self.needs[index]);
        match plan {
            Removal::Merge(origins, stand_in) => {
                self.model.settings[index].stand_in = stand_in;
                for (origin, kind) in origins {
                    let old = core::mem::replace(&mut self.model.settings[origin].kind, kind);
                    self.is_disturbed[origin] |= old.ratio() != kind.ratio();
                    self.needs[origin] = self.needs[origin].and(need);
                }
            }
            Removal::MoveUp(origin, kind) => {
                let earlier = &mut self.model.settings[origin];
                (earlier.result, earlier.avl, earlier.kind) = (setting.result, setting.avl, kind);
                self.is_disturbed[origin] = true;
            }
        }
        (self.model.settings[index].is_gone, self.is_disturbed[index]) = (true, true);
    }
}

/// Turns a setting into `vsetvli zero, zero` where it keeps the length, and is the last to read its register.
pub fn drop_spent_lengths(analyses: &Analyses, model: &mut Model, permit: &mut impl FnMut(BlockId) -> bool) {
    let flow = Flow::of(analyses, model);
    for index in in_order(analyses, model) {
        let (setting, after) = (model.settings[index], flow.after[index]);
        if let (Avl::Register(register), Some(state)) = (setting.avl, &flow.before[index])
            && !(setting.is_fixed || after.holds(register) || after.holds(setting.result))
            && state.length.ratio == Some(setting.kind.ratio())
            && state.is_kept_by(model, &setting)
            && permit(setting.block)
        {
            (model.settings[index].result, model.settings[index].avl) = (0, Avl::Same);
        }
    }
}
