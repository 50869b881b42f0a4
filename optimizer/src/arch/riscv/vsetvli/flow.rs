//! What is known of the configuration before each setting, and what is needed of it afterwards.

use alloc::{vec, vec::Vec};

use super::model::{Action, Avl, Model, Need, Registers, Setting, Source, Step, bit, general};
use crate::{
    analysis::{Analyses, liveness::leaving},
    function::BlockId,
};

/// What is known of `vl`. The parts that speak of asking hold at `ratio`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct LengthFacts {
    /// Known only while the type is sure to be valid.
    pub ratio: Option<i8>,
    /// Its value.
    pub value: Option<u16>,
    /// The registers that equal it.
    pub holders: Registers,
    /// A constant that gives it when asked for.
    asked: Option<u16>,
    /// The registers that give it when asked for.
    sources: Registers,
    is_most: bool,
    pub is_nonzero: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct State {
    /// The settings, one of which was the last to run, unless something else may have been.
    pub origins: Option<heapless::Vec<u32, 8>>,
    pub length: LengthFacts,
    /// For each register, the others that equal it.
    twins: [Registers; 32],
    constants: [Option<u16>; 32],
}

fn common<T: PartialEq>(first: Option<T>, second: Option<T>) -> Option<T> {
    first.filter(|value| second.as_ref() == Some(value))
}

impl State {
    fn unknown() -> Self {
        Self { origins: None, length: LengthFacts::default(), twins: [0; 32], constants: [None; 32] }
    }

    fn meet(&mut self, other: &Self) {
        self.origins = self.origins.take().zip(other.origins.as_ref()).and_then(|(mut all, more)| {
            for origin in more {
                if let Err(place) = all.binary_search(origin) {
                    all.insert(place, *origin).ok()?;
                }
            }
            Some(all)
        });
        let (own, theirs) = (self.length, other.length);
        self.length = LengthFacts {
            ratio: common(own.ratio, theirs.ratio),
            value: common(own.value, theirs.value),
            holders: own.holders & theirs.holders,
            asked: common(own.asked, theirs.asked),
            sources: own.sources & theirs.sources,
            is_most: own.is_most & theirs.is_most,
            is_nonzero: own.is_nonzero & theirs.is_nonzero,
        };
        for register in 0..32 {
            self.twins[register] &= other.twins[register];
            self.constants[register] = common(self.constants[register], other.constants[register]);
        }
    }

    fn forget(&mut self, written: Registers) {
        if written == 0 {
            return;
        }
        self.length.holders &= !written;
        self.length.sources &= !written;
        for register in 0..32 {
            self.twins[register] &= !written;
            if written >> register & 1 != 0 {
                (self.twins[register], self.constants[register]) = (0, None);
            }
        }
    }

    fn assign(&mut self, to: u8, source: Source) {
        if source == Source::Register(to) {
            return;
        }
        self.forget(bit(to));
        match source {
            Source::Constant(value) => self.constants[usize::from(to)] = Some(value),
            Source::Register(from) => {
                let twins = self.twins[usize::from(from)] | bit(from);
                (0..32).filter(|twin| twins >> twin & 1 != 0).for_each(|twin| self.twins[twin] |= bit(to));
                (self.twins[usize::from(to)], self.constants[usize::from(to)]) =
                    (twins, self.constants[usize::from(from)]);
                for set in [&mut self.length.holders, &mut self.length.sources] {
                    *set |= if *set & bit(from) != 0 { bit(to) } else { 0 };
                }
            }
        }
    }

    fn constant(&self, avl: Avl) -> Option<u16> {
        match avl {
            Avl::Immediate(length) => Some(length.into()),
            Avl::Register(register) => self.constants[usize::from(register)],
            Avl::Most | Avl::Same => None,
        }
    }

    /// Whether a setting that runs now leaves `vl` as it is.
    pub fn is_kept_by(&self, model: &Model, setting: &Setting) -> bool {
        let (facts, ratio) = (&self.length, setting.kind.ratio());
        let is_same_ratio = facts.ratio == Some(ratio);
        let by_constant = |length| {
            if model.is_granted(length, ratio) {
                facts.value == Some(length)
            } else {
                is_same_ratio && facts.asked == Some(length)
            }
        };
        match setting.avl {
            Avl::Same => is_same_ratio,
            Avl::Most => is_same_ratio && facts.is_most,
            // A length that fitted a smaller VLMAX is granted in full.
            _ if facts.holders & setting.reads() != 0 && facts.ratio >= Some(ratio) => true,
            avl => is_same_ratio && facts.sources & setting.reads() != 0 || self.constant(avl).is_some_and(by_constant),
        }
    }

    fn asks_nonzero(&self, setting: &Setting) -> bool {
        setting.avl == Avl::Most || self.constant(setting.avl).is_some_and(|length| length > 0)
    }

    /// Whether `vl` is zero after the setting exactly if it is now.
    pub fn is_zeroness_kept_by(&self, setting: &Setting) -> bool {
        let facts = &self.length;
        facts.is_nonzero && self.asks_nonzero(setting)
            || facts.ratio.is_some() && (facts.sources | facts.holders) & setting.reads() != 0
    }

    fn set(&mut self, model: &Model, index: usize, is_result_read: bool) {
        let (setting, old) = (&model.settings[index], self.length);
        let (ratio, is_kept) = (setting.kind.ratio(), self.is_kept_by(model, setting));
        if setting.avl == Avl::Same && !is_kept {
            // It may have set `vill`.
            (self.origins, self.length) = (None, LengthFacts::default());
            return;
        }
        let mut facts = match (is_kept, old.ratio == Some(ratio)) {
            (true, true) => old,
            (true, false) => LengthFacts {
                value: old.value,
                holders: old.holders,
                is_nonzero: old.is_nonzero,
                ..LengthFacts::default()
            },
            (false, _) => LengthFacts::default(),
        };
        let asked = self.constant(setting.avl);
        (facts.ratio, facts.asked) = (Some(ratio), asked.or(facts.asked));
        facts.value = asked.filter(|&length| model.is_granted(length, ratio)).or(facts.value);
        facts.is_most |= setting.avl == Avl::Most;
        facts.is_nonzero |= self.asks_nonzero(setting);
        if let Avl::Register(register) = setting.avl {
            facts.sources |= self.twins[usize::from(register)] | bit(register);
        }
        (self.origins, self.length) = (Some(heapless::Vec::from_array([index as u32])), facts);
        self.forget(bit(setting.result));
        // A result that nothing reads may go with its setting.
        self.length.holders |= if is_result_read { bit(setting.result) } else { 0 };
    }

    fn step(&mut self, model: &Model, step: &Step, after: &[Live]) {
        match step.action {
            Action::Move(to, source) => self.assign(to, source),
            Action::Lose => *self = Self::unknown(),
            Action::Set(index) => match model.settings[index] {
                Setting { is_gone: false, result, .. } => self.set(model, index, after[index].holds(result)),
                Setting { stand_in: Some(source), result, .. } => self.assign(result, source),
                _ => {}
            },
            Action::Use(_, true) => {
                self.length = LengthFacts { ratio: self.length.ratio, ..LengthFacts::default() };
            }
            Action::Use(..) | Action::Other => self.forget(step.writes),
        }
    }
}

/// What later code depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Live {
    pub need: Need,
    registers: Registers,
}

impl Live {
    const NONE: Self = Self { need: Need::NONE, registers: 0 };

    pub fn holds(self, register: u8) -> bool {
        self.registers & bit(register) != 0
    }

    fn and(self, other: Self) -> Self {
        Self { need: self.need.and(other.need), registers: self.registers | other.registers }
    }
}

pub struct Flow {
    /// By setting; nothing for one that cannot be reached.
    pub before: Vec<Option<State>>,
    /// By setting.
    pub after: Vec<Live>,
    /// By setting: its index among the steps of its block.
    pub positions: Vec<usize>,
    /// By block.
    pub on_entry: Vec<Live>,
}

impl Flow {
    pub fn of(analyses: &Analyses, model: &Model) -> Self {
        let settings = model.settings.len();
        let mut flow = Self {
            before: vec![None; settings],
            after: vec![Live::NONE; settings],
            positions: vec![0; settings],
            on_entry: vec![Live::NONE; model.blocks.len()],
        };
        analyses.cfg.solve_backward(|block| {
            let live = flow.through(analyses, model, block);
            core::mem::replace(&mut flow.on_entry[block.index()], live) != live
        });
        let mut entering: Vec<Option<State>> = vec![None; model.blocks.len()];
        let mut is_stale = vec![false; model.blocks.len()];
        (entering[BlockId::ROOT.index()], is_stale[BlockId::ROOT.index()]) = (Some(State::unknown()), true);
        while is_stale.contains(&true) {
            for &block in &analyses.cfg.order {
                let was_stale = core::mem::take(&mut is_stale[block.index()]);
                let Some(mut state) = was_stale.then(|| entering[block.index()].clone()).flatten() else { continue };
                for step in &model.blocks[block.index()] {
                    if let Action::Set(index) = step.action {
                        flow.before[index] = Some(state.clone());
                    }
                    state.step(model, step, &flow.after);
                }
                for next in analyses.function[block].successors() {
                    let known = &mut entering[next.index()];
                    let mut met = state.clone();
                    known.iter().for_each(|known| met.meet(known));
                    is_stale[next.index()] |= known.as_ref() != Some(&met);
                    *known = Some(met);
                }
            }
        }
        flow
    }

    /// What is live on entry to a block, given its successors.
    fn through(&mut self, analyses: &Analyses, model: &Model, block: BlockId) -> Live {
        let outside = leaving(analyses.function, block);
        let outside = Live { need: Need::of_reading(outside), registers: general(outside) };
        let mut live =
            analyses.function[block].successors().fold(outside, |all, next| all.and(self.on_entry[next.index()]));
        for (position, step) in model.blocks[block.index()].iter().enumerate().rev() {
            match step.action {
                Action::Set(index) if !model.settings[index].is_gone => {
                    let setting = &model.settings[index];
                    live.registers |= if setting.is_trial && setting.keeps_result { bit(setting.result) } else { 0 };
                    (self.after[index], self.positions[index]) = (live, position);
                    live.need = if setting.avl == Avl::Same { Need::SAME_LENGTH } else { Need::NONE };
                }
                Action::Use(need, _) => live.need = live.need.and(need),
                Action::Lose => {
                    let op = &analyses.function[block.at(position)];
                    let reads =
                        if op.is_call() { analyses.liveness.before(op, lathe_isa::Units::NONE) } else { op.reads };
                    // Code may count on a callee leaving the configuration alone.
                    live.need = if op.is_call() && live.need.is_valid { Need::ALL } else { Need::of_reading(reads) };
                }
                _ => {}
            }
            let (reads, writes) = model.registers(step);
            live.registers = live.registers & !writes | reads;
        }
        live
    }
}
