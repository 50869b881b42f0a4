//! Looks for states that run every new block, and then varies them to show a difference.
//!
//! A state that takes a new edge becomes a seed, and is followed to see which inputs decide its branches. Each branch
//! whose other side leads toward a block that is still to be reached gives proposals, and the nearest are run first.

mod coverage;
mod pair;
mod proposals;
mod vary;

use alloc::vec::Vec;

use coverage::News;
pub use coverage::{Coverage, Grade};
pub use pair::{Outcome, Pair};
use proposals::{Proposal, Proposals, Source};
use vary::{Seed, Variety};

use crate::{
    blocks::{Block, Blocks, FAR},
    code::Op,
    run::End,
    shadow::Purpose,
    solve,
    state::{Cell, State},
};

/// At the usual effort: the instructions that may be run in looking for the blocks of one function with no progress,
/// and in all. A function gets more for each 200 of its own.
const PATIENCE: [u64; 2] = [1_000_000, 200_000];
const LOOKING: [u64; 2] = [5_000_000, 2_300_000];
/// The instructions that may be run in varying the states, and the most variations. Each goal adds more.
const VARYING: [u64; 2] = [500_000, 15_000];
const VARIATIONS: [u64; 2] = [150, 25];
/// New code with no vector instruction has been varied enough when each goal has run in this many variations.
const SCALAR_VARIATIONS: [u64; 2] = [80, 0];
/// How many states are made from nothing before any is changed.
const FRESH: usize = 2;

pub struct Search<'p, 'c> {
    pub pair: Pair<'p, 'c>,
    pub coverage: Coverage,
    pub states: u32,
    /// An instruction without a meaning at which a run has stopped, and the build that has it.
    pub unknown: Option<(usize, usize)>,
    variety: Variety,
    seeds: Vec<Seed>,
    proposals: Proposals,
    progress_at: u64,
}

/// Why a state is tried.
#[derive(Clone, Copy)]
enum Motive {
    Chance,
    /// It becomes a seed whatever it does.
    Seed,
    Proposal(Proposal),
}

impl<'p, 'c> Search<'p, 'c> {
    pub fn new(pair: Pair<'p, 'c>) -> Self {
        let (builds, functions, options) = (&*pair.builds, pair.functions, pair.options);
        let [old, mut blocks] = [0, 1].map(|side| Blocks::of(&builds[side], functions[side]));
        blocks.choose_goals(&builds[1], options.is_rewrite.then_some((&old, &builds[0])));
        let (random, least_vector) = (fastrand::Rng::with_seed(1), builds[0].image.least_vector);
        let variety = Variety { random, least_vector, fast_math: options.fast_math, formats: [false; 2] };
        let coverage = Coverage::new(blocks);
        let (seeds, proposals) = Default::default();
        Self { pair, coverage, states: 0, unknown: None, variety, seeds, proposals, progress_at: 0 }
    }

    fn budget(&self, [some, each]: [u64; 2], count: usize) -> u64 {
        (some + each * count as u64) * u64::from(self.pair.options.effort) / 100
    }

    fn is_looking(&self) -> bool {
        let (work, size) = (self.pair.work, self.pair.builds[1].functions[self.pair.functions[1]].len() / 200);
        let is_open = self.coverage.blocks.all[0].distance != FAR;
        is_open && work - self.progress_at < self.budget(PATIENCE, size) && work < self.budget(LOOKING, size)
    }

    /// Gives a state in which the builds differ, if it finds one.
    pub fn run(&mut self) -> Option<State> {
        self.look().and_then(|()| self.vary()).err()
    }

    fn look(&mut self) -> Result<(), State> {
        let mut fresh = 0;
        while fresh < FRESH || self.is_looking() {
            let is_desperate = self.variety.random.u8(..4) == 0;
            let proposal = (fresh >= FRESH).then(|| self.proposals.next(&self.coverage, &self.seeds, is_desperate));
            let has_all = || self.coverage.goals().all(|block| self.coverage.of_block(block) >= Grade::Agreed);
            let found = match proposal {
                Some(Some(proposal)) => Some((proposal.state(&self.seeds), Motive::Proposal(proposal))),
                Some(None) if fresh > 4 && has_all() => break,
                Some(None) if fresh > 4 => self.wander(),
                _ => None,
            };
            let (state, motive) = found.unwrap_or_else(|| {
                let state = self.variety.fresh(fresh);
                fresh += 1;
                self.pair.learn(&state);
                (state, Motive::Chance)
            });
            self.try_state(state, motive)?;
        }
        Ok(())
    }

    /// With nothing to propose, changes at random a seed that comes near a goal.
    fn wander(&mut self) -> Option<(State, Motive)> {
        let drawn = [(); 4].map(|()| self.variety.random.choice(&self.seeds)).into_iter().flatten();
        let seed = drawn.min_by_key(|seed| (seed.nearness(&self.coverage.blocks), seed.work))?;
        let state = match self.variety.random.usize(..100) {
            0..8 => return None,
            number @ 8..20 => State { exceptions: seed.state.exceptions.clone(), ..self.variety.fresh(number) },
            20..32 => self.variety.stress(seed),
            32..48 => self.variety.with_larger_numbers(seed),
            48..65 => self.variety.with_other_number(&seed.state, seed)?,
            _ => {
                self.pair.compare(&seed.state, true);
                let decisions = self.pair.shadow.uses.iter().filter(|it| !matches!(it.kind, Purpose::Address(_)));
                let found = self.variety.random.choice(decisions.collect::<Vec<_>>())?;
                let (cell, value) =
                    self.variety.random.choice(solve::flips(&self.pair.shadow, found, &self.pair.usages))?;
                seed.state.with(cell, value)
            }
        };
        Some((state, if self.variety.random.u8(..6) == 0 { Motive::Seed } else { Motive::Chance }))
    }

    fn vary(&mut self) -> Result<(), State> {
        let blocks = (0..).zip(&self.coverage.blocks.all);
        let reached = blocks.filter(|(_, block)| block.is_goal && self.coverage.of_block(block) == Grade::Compared);
        let goals: Vec<u32> = reached.map(|(number, _)| number).collect();
        let most_work = self.pair.work + self.budget(VARYING, goals.len());
        let ops = |block: &Block| &self.pair.builds[1].ops[block.ops.clone()];
        let has_vectors = self.coverage.goals().flat_map(ops).any(Op::is_vector);
        let enough = if has_vectors { u64::MAX } else { self.budget(SCALAR_VARIATIONS, 0) };
        self.coverage.forget_runs();
        for goal in goals.iter().cycle().take(self.budget(VARIATIONS, goals.len()) as usize) {
            if self.coverage.runs_of(*goal as usize) >= enough {
                continue;
            }
            let runs_goal = |seed: &&Seed| !seed.is_excluded && seed.blocks.binary_search(goal).is_ok();
            let seeds: Vec<&Seed> = self.seeds.iter().filter(runs_goal).collect();
            let drawn = [(); 2].map(|()| self.variety.random.choice(&seeds)).into_iter().flatten();
            if let Some(seed) = drawn.min_by_key(|seed| seed.work).filter(|_| self.pair.work < most_work) {
                let state = self.variety.stress(seed);
                self.try_state(state, Motive::Chance)?;
            }
        }
        Ok(())
    }

    /// Compares the builds, and makes a seed of the state if it does something new.
    fn try_state(&mut self, state: State, motive: Motive) -> Result<(), State> {
        // Most proposals miss, and are followed to be mended.
        let is_followed = matches!(motive, Motive::Proposal(proposal) if proposal.may_be_mended());
        let outcome = self.pair.compare(&state, is_followed);
        self.states += 1;
        let missed = match motive {
            _ if outcome.mismatch.is_some() => return Err(state),
            Motive::Proposal(proposal) if proposal.needs_mending(&outcome) => Some(proposal),
            _ => None,
        };
        for (side, record) in outcome.records.iter().enumerate() {
            self.unknown = self.unknown.or(if let End::NoMeaning(op) = record.end { Some((side, op)) } else { None });
        }
        let news = self.note(&outcome);
        let is_wanted = news.is_any || matches!(motive, Motive::Seed);
        if !is_wanted && missed.is_none() {
            return Ok(());
        }
        let mut repairs = Vec::new();
        if is_wanted {
            // Old paths hold no new pointers.
            if news.is_progress
                || outcome.records[0].excluded_from.is_some()
                || outcome.records[0].end != End::OutOfTime
            {
                self.pair.learn(&state);
                repairs = self.repairs(&outcome);
            }
            self.variety.formats = self.pair.usages.formats;
        }
        let outcome = if is_wanted { self.pair.compare(&state, true) } else { outcome };
        if outcome.mismatch.is_some() {
            return Err(state);
        }
        self.note(&outcome);
        self.seeds.push(Seed::of(state, &outcome, &self.pair.shadow, &self.coverage.blocks));
        let source = Source { pair: &self.pair, coverage: &self.coverage, seeds: &self.seeds, outcome: &outcome };
        if is_wanted {
            self.proposals.explore(&source, repairs, news.is_progress);
        }
        missed.into_iter().for_each(|missed| self.proposals.mend(&source, missed));
        Ok(())
    }

    fn note(&mut self, outcome: &Outcome) -> News {
        let news = self.coverage.note(outcome);
        self.progress_at = if news.is_progress { self.pair.work } else { self.progress_at };
        news
    }

    /// Other values for the inputs of the access at which the original, just followed, went wrong.
    fn repairs(&self, outcome: &Outcome) -> Vec<(Cell, u64)> {
        let (shadow, has_stopped) =
            (&self.pair.shadow, !matches!(outcome.records[0].end, End::Finished | End::OutOfTime));
        let count = shadow.uses_at_exclusion.unwrap_or(if has_stopped { shadow.uses.len() } else { 0 });
        let inputs = shadow.inputs_of(shadow.uses[..count].iter().rev().take(3).map(|last| last.node));
        let others = |is_pointer: bool, value: i128| match is_pointer {
            true => [value & !15; 3],
            false => [value / 2, (value < 1).into(), 16],
        };
        let changes = inputs.iter().rev().take(4).flat_map(|&(input, value)| {
            let others = others(self.pair.usages.of(input.reader).is_pointer, value).into_iter();
            others.filter(move |&other| other != value).map(move |other| (input.cell, other as u64))
        });
        let mut changes: Vec<_> = changes.collect();
        changes.dedup();
        changes
    }
}
