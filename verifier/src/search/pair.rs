//! Runs both builds of a function from one state, and says whether they agree.

use alloc::vec::Vec;

use lathe_isa::Units;

use crate::{
    Options,
    code::Code,
    contract::Contracts,
    difference::{Judge, Kind, Mismatch},
    interpreter::Hardware,
    memory::Memory,
    run::{End, Event, Record, Room, Setting, SpillSlots, run},
    shadow::Shadow,
    solve,
    state::{State, Usages},
};

/// How many times a state is run again after more of its inputs have turned out to be pointers.
const RELEARNING: usize = 5;

pub struct Pair<'p, 'c> {
    pub builds: &'p mut [Code<'c>; 2],
    pub functions: [usize; 2],
    pub contracts: &'p Contracts,
    pub options: Options,
    pub usages: Usages,
    /// Of the last run that was followed.
    pub shadow: Shadow,
    /// The instructions run so far.
    pub work: u64,
    memory: Memory,
    spill_slots: SpillSlots,
    places: Vec<u32>,
    idle: Units,
}

pub struct Outcome {
    pub records: [Record; 2],
    /// The stretches that were compared and agree.
    pub agreed: usize,
    pub mismatch: Option<Mismatch>,
}

impl<'p, 'c> Pair<'p, 'c> {
    pub fn new(
        builds: &'p mut [Code<'c>; 2],
        functions: [usize; 2],
        contracts: &'p Contracts,
        options: Options,
    ) -> Self {
        let (usages, shadow, memory, spill_slots, places) = Default::default();
        let idle = contracts.platform.idle(builds[0].touches(functions[0]) | builds[1].touches(functions[1]));
        Self { builds, functions, contracts, options, usages, shadow, work: 0, memory, spill_slots, places, idle }
    }

    fn run(
        &mut self,
        side: usize,
        is_original: bool,
        state: &State,
        limits: (u64, usize),
        is_followed: bool,
    ) -> Record {
        let (contracts, listing) = (self.contracts, self.builds[0].listing);
        let keeps_unknown = !self.options.ordinary_memory && !listing.functions[self.functions[0]].is_hinted;
        let setting =
            Setting { contracts, original: listing, state, usages: &self.usages, keeps_unknown, idle: self.idle };
        if is_original {
            self.memory.clear()
        } else {
            self.memory.rewind()
        }
        if is_followed {
            self.shadow.clear();
        }
        let (shadow, (most_work, most_stretches)) = (is_followed.then_some(&mut self.shadow), limits);
        let room = Room {
            memory: &mut self.memory,
            spill_slots: &mut self.spill_slots,
            shadow,
            places: &mut self.places,
            is_original,
            most_work,
            most_stretches,
        };
        let record = run(&mut self.builds[side], self.functions[side], &setting, room);
        self.work += 100 + record.work * if is_followed { 3 } else { 1 } + 20 * record.stretches.len() as u64;
        record
    }

    /// Runs the original until no more of the state's inputs turn out to be pointers.
    pub fn learn(&mut self, state: &State) -> bool {
        let word_bytes = self.contracts.platform.word_bytes();
        let rounds = (0..RELEARNING).take_while(|_| {
            self.run(0, true, state, state.limits(), true);
            solve::learn(&self.shadow, word_bytes, &mut self.usages)
        });
        rounds.count() > 0
    }

    /// With `is_followed`, the shadow is the changed build's afterward.
    pub fn compare(&mut self, state: &State, is_followed: bool) -> Outcome {
        let mut outcome = self.against(1, state, state, is_followed);
        if let Some(mismatch) = outcome.mismatch {
            let is_inexact = self.options.fast_math && outcome.records.iter().any(|record| record.is_inexact);
            let is_unknown = matches!(mismatch.kind, Kind::Stopped(End::NoMeaning(_)));
            // An original that shows its agnostic lanes or undefined bits has no one right result.
            let Hardware { sets_agnostic, undefined, .. } = state.hardware;
            let hardware = Hardware { sets_agnostic: !sets_agnostic, undefined: !undefined, ..state.hardware };
            let mut is_unsteady = || {
                let control = self.against(0, state, &State { hardware, ..state.clone() }, false).mismatch;
                control.is_some_and(|control| control.stretch <= mismatch.stretch)
            };
            let is_excluded = outcome.records[0].excluded_from.is_some_and(|first| first <= mismatch.stretch);
            if is_excluded || is_inexact || is_unknown || is_unsteady() {
                outcome.mismatch = None;
            }
        }
        outcome
    }

    fn against(&mut self, side: usize, state: &State, second_state: &State, is_followed: bool) -> Outcome {
        let mut old = self.run(0, true, state, state.limits(), false);
        let limits = match old.end {
            // What follows a call that does not return is no part of the run.
            End::Finished if old.stretches.last().is_some_and(|last| last.event != Event::Return) => {
                (8 * old.work + 4000, old.stretches.len())
            }
            End::Finished => (8 * old.work + 4000, usize::MAX),
            // The rest is run only to see where it goes.
            _ if old.stretches.is_empty() => (old.work + 200, 1),
            _ => (4 * old.work + 4000, old.stretches.len() + 1),
        };
        let new = self.run(side, false, second_state, limits, is_followed);
        // A return that has lost the stack pointer is no result.
        old.stretches.pop_if(|last| last.event == Event::Return && old.end != End::Finished);
        let (builds, records) = ([&self.builds[0], &self.builds[side]], [&old, &new]);
        let (fast_math, sets_agnostic) = (self.options.fast_math, state.hardware.sets_agnostic && side == 1);
        let judge =
            Judge { builds, contracts: self.contracts, memory: &self.memory, records, fast_math, sets_agnostic };
        let mismatch = judge.mismatch();
        let agreed = mismatch.map_or(old.stretches.len(), |mismatch| mismatch.stretch);
        Outcome { records: [old, new], agreed, mismatch }
    }
}
