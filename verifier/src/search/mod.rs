//! Looks for states that run every new block, and then varies them to show a difference.
//!
//! A state that takes a new edge is followed to see which inputs decide its branches. Each branch whose other side
//! leads toward a block that is still to be reached gives proposals, and the nearest are run first.

mod pair;
mod vary;

use alloc::{collections::BinaryHeap, vec, vec::Vec};
use core::cmp::Reverse;

use hashbrown::HashMap;
pub use pair::{Outcome, Pair};
use vary::{Seed, Variety};

use crate::{
    Options,
    blocks::{Blocks, FAR},
    code::Code,
    contract::Contracts,
    run::End,
    shadow::Purpose,
    solve,
    state::{Cell, State},
};

/// At the usual effort: the instructions that may be run in looking for the blocks of one function, without progress
/// and in all, and then in varying the states.
const PATIENCE: u64 = 1_500_000;
const LOOKING: u64 = 8_000_000;
const VARYING: u64 = 600_000;
/// The most variations: some, and more for each goal.
const VARIATIONS: [u64; 2] = [150, 25];
/// How many proposals for one edge come before all others.
const TRIES: u32 = 12;

/// A change to a seed, the most promising first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Proposal {
    rank: Reverse<u32>,
    number: Reverse<usize>,
}

struct Change {
    seed: usize,
    /// The edge that it is meant to take, if it is not just meant to end the run.
    edge: Option<usize>,
    cell: Cell,
    value: u64,
}

pub struct Search<'p, 'c> {
    pub pair: Pair<'p, 'c>,
    pub blocks: Blocks,
    pub states: u32,
    /// An instruction without a meaning at which a run has stopped, in one of the builds.
    pub unknown: Option<(usize, usize)>,
    variety: Variety,
    seeds: Vec<Seed>,
    changes: Vec<Change>,
    queue: BinaryHeap<Proposal>,
    /// By edge of the changed build: a bit for each rough number of times that a run has taken it, and that a run
    /// has which was compared.
    seen: Vec<[u8; 2]>,
    tries: HashMap<usize, u32>,
    progress_at: u64,
}

impl<'p, 'c> Search<'p, 'c> {
    pub fn new(
        builds: &'p mut [Code<'c>; 2],
        functions: [usize; 2],
        contracts: &'p Contracts,
        options: Options,
    ) -> Self {
        let [old, mut blocks] = [0, 1].map(|side| Blocks::of(&builds[side], functions[side]));
        blocks.choose_goals(&builds[1], options.is_rewrite.then_some((&old, &builds[0])));
        let (random, least_vector) = (fastrand::Rng::with_seed(1), builds[0].image.least_vector);
        let variety = Variety { random, least_vector, fast_math: options.fast_math, formats: [false; 2] };
        let seen = vec![[0; 2]; 2 * builds[1].functions[functions[1]].end];
        let (pair, (seeds, changes, queue, tries)) =
            (Pair::new(builds, functions, contracts, options), Default::default());
        Self { pair, blocks, states: 0, unknown: None, variety, seeds, changes, queue, seen, tries, progress_at: 0 }
    }

    /// Whether a block has run in a stretch that was compared.
    pub fn is_reached(&self, first_op: usize) -> bool {
        self.seen[2 * first_op][1] | self.seen[2 * first_op + 1][1] != 0
    }

    fn scaled(&self, amount: u64) -> u64 {
        amount * u64::from(self.pair.options.effort) / 100
    }

    fn is_looking(&self) -> bool {
        let work = self.pair.work;
        self.blocks.all[0].distance != FAR
            && work - self.progress_at < self.scaled(PATIENCE)
            && work < self.scaled(LOOKING)
    }

    fn measure(&mut self) {
        let seen = &self.seen;
        self.blocks
            .measure(|block| block.is_goal && seen[2 * block.ops.start][1] | seen[2 * block.ops.start + 1][1] == 0);
    }

    /// Gives a state in which the builds differ, if it finds one.
    pub fn run(&mut self) -> Option<State> {
        self.measure();
        self.look().and_then(|()| self.vary()).err()
    }

    fn look(&mut self) -> Result<(), State> {
        let mut fresh = 0;
        while self.is_looking() || fresh < 3 {
            let change = self.next_change().filter(|_| fresh >= 2);
            let (state, is_wanted) = match change.or_else(|| self.wander()).filter(|_| fresh >= 2) {
                Some(found) if self.is_looking() => found,
                _ => {
                    fresh += 1;
                    let state = self.variety.fresh(fresh - 1);
                    self.pair.learn(&state);
                    (state, false)
                }
            };
            self.try_state(state, is_wanted)?;
        }
        Ok(())
    }

    fn next_change(&mut self) -> Option<(State, bool)> {
        while let Some(Proposal { rank: Reverse(rank), number: Reverse(number) }) = self.queue.pop() {
            let change = &self.changes[number];
            let now = self.rank(change.edge, change.seed);
            if now == FAR {
                continue;
            }
            if now > rank {
                self.queue.push(Proposal { rank: Reverse(now), number: Reverse(number) });
                continue;
            }
            if now > 400 && self.variety.random.bool() {
                self.queue.push(Proposal { rank: Reverse(now), number: Reverse(number) });
                return None;
            }
            *self.tries.entry(change.edge.unwrap_or(usize::MAX - change.seed)).or_default() += 1;
            return Some((self.seeds[change.seed].state.with(change.cell, change.value), false));
        }
        None
    }

    fn rank(&self, edge: Option<usize>, seed: usize) -> u32 {
        let tries =
            self.tries.get(&edge.unwrap_or(usize::MAX - seed)).map_or(0, |tries| tries / 3 + tries / TRIES * 400);
        let distance = match edge {
            Some(edge) if self.seen[edge][0] != 0 && self.blocks.distance_after(edge / 2, edge % 2 == 1) != 0 => FAR,
            Some(edge) => self.blocks.distance_after(edge / 2, edge % 2 == 1),
            None => self.nearness(&self.seeds[seed]),
        };
        distance.saturating_add(tries)
    }

    fn nearness(&self, seed: &Seed) -> u32 {
        seed.blocks.iter().map(|&block| self.blocks.all[block as usize].distance).min().unwrap_or(FAR)
    }

    /// With nothing to propose, changes a seed that comes near a goal at random.
    fn wander(&mut self) -> Option<(State, bool)> {
        let count = self.seeds.len();
        let drawn = (0..4).filter(|_| count > 0).map(|_| self.variety.random.usize(..count)).collect::<Vec<_>>();
        let seed =
            &self.seeds[drawn.into_iter().min_by_key(|&it| (self.nearness(&self.seeds[it]), self.seeds[it].work))?];
        let state = match self.variety.random.u8(..10) {
            0 => return None,
            1 => State {
                exceptions: seed.state.exceptions.clone(),
                ..{
                    let number = self.variety.random.usize(..);
                    self.variety.fresh(number)
                }
            },
            2..5 => self.variety.stress(seed),
            5..7 => self.variety.with_other_number(&seed.state, seed)?,
            _ => {
                let state = seed.state.clone();
                self.pair.compare(&state, true);
                let decisions: Vec<_> =
                    self.pair.shadow.uses.iter().filter(|it| !matches!(it.kind, Purpose::Address(_))).collect();
                let found = self.variety.random.choice(decisions)?;
                let (cell, value) = self.variety.random.choice(solve::flips(
                    &self.pair.shadow,
                    found.node,
                    found.kind,
                    &self.pair.usages,
                ))?;
                state.with(cell, value)
            }
        };
        Some((state, self.variety.random.u8(..3) == 0))
    }

    fn vary(&mut self) -> Result<(), State> {
        let goals: Vec<u32> =
            (0..).zip(&self.blocks.all).filter(|(_, it)| it.is_goal).map(|(number, _)| number).collect();
        let most_work = self.pair.work + self.scaled(VARYING + VARYING * goals.len() as u64 / 40);
        for round in 0..self.scaled(VARIATIONS[0] + VARIATIONS[1] * goals.len() as u64) as usize {
            let Some(goal) = goals.get(round % goals.len().max(1)).filter(|_| self.pair.work < most_work) else {
                break;
            };
            let runs_goal = self.seeds.iter().filter(|seed| seed.blocks.binary_search(goal).is_ok());
            let runs_goal: Vec<&Seed> = runs_goal.collect();
            let drawn = [(); 2].map(|()| self.variety.random.choice(&runs_goal));
            if let Some(seed) = drawn.into_iter().flatten().min_by_key(|seed| seed.work) {
                let state = self.variety.stress(seed);
                self.try_state(state, false)?;
            }
        }
        Ok(())
    }

    /// Compares the builds, and keeps the state if it does something new or `is_wanted`.
    fn try_state(&mut self, state: State, is_wanted: bool) -> Result<(), State> {
        let outcome = self.pair.compare(&state, false);
        self.states += 1;
        if outcome.mismatch.is_some() {
            return Err(state);
        }
        for (side, record) in outcome.records.iter().enumerate() {
            self.unknown = self.unknown.or(if let End::NoMeaning(op) = record.end { Some((side, op)) } else { None });
        }
        if self.note(&outcome) || is_wanted {
            let is_changed = self.pair.learn(&state);
            self.variety.formats = self.pair.usages.formats;
            let outcome = self.pair.compare(&state, true);
            if outcome.mismatch.is_some() {
                return Err(state);
            }
            if is_changed {
                self.note(&outcome);
            }
            self.keep(state, &outcome);
        }
        Ok(())
    }

    /// Notes the edges that a run took, and gives whether any is news.
    fn note(&mut self, outcome: &Outcome) -> bool {
        let (record, mut is_news, mut has_reached) = (&outcome.records[1], false, false);
        for (&(edge, stretch), &count) in record.edges.iter().zip(&record.counts) {
            let Some(block) = self.blocks.owner(edge as usize / 2).map(|it| &self.blocks.all[it]) else { continue };
            let is_useful = block.is_goal || block.distance != FAR;
            let bit = if block.is_goal { 1 << (count.min(4) - 1) } else { 1 };
            let (seen, is_compared) = (&mut self.seen[edge as usize], (stretch as usize) < outcome.agreed);
            let is_first = is_compared && seen[1] == 0;
            has_reached |= is_first && block.is_goal;
            is_news |= is_useful && (seen[0] == 0 || is_first) || block.is_goal && is_compared && seen[1] & bit == 0;
            if is_useful && seen[0] == 0 || is_first && block.is_goal {
                self.progress_at = self.pair.work;
            }
            *seen = [seen[0] | bit, seen[1] | if is_compared { bit } else { 0 }];
        }
        if has_reached {
            self.measure();
        }
        is_news
    }

    /// Makes a seed of the state that was just followed, and proposes changes to it.
    fn keep(&mut self, state: State, outcome: &Outcome) {
        let (shadow, usages, record) = (&self.pair.shadow, &self.pair.usages, &outcome.records[1]);
        let block_of = |op: u32| self.blocks.owner(op as usize);
        let in_goal = shadow.uses.iter().filter(|it| block_of(it.op).is_some_and(|it| self.blocks.all[it].is_goal));
        let mut inputs = shadow.inputs_of(in_goal.map(|found| found.node));
        if inputs.is_empty() || self.is_looking() && self.variety.random.u8(..4) == 0 {
            inputs = shadow.inputs_of(shadow.uses.iter().map(|found| found.node));
        }
        let is_pointer = |value: i128| (0x2000_0000..0x6000_0000).contains(&value);
        let pointers = inputs.iter().filter(|it| is_pointer(it.1)).map(|it| (it.0, it.1 as u64)).collect();
        let mut numbers: Vec<_> = inputs.iter().filter(|it| !is_pointer(it.1)).map(|it| it.0).collect();
        numbers.truncate(12);
        let mut blocks: Vec<u32> =
            record.edges.iter().filter_map(|&(edge, _)| Some(block_of(edge / 2)? as u32)).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let seed = self.seeds.len();
        self.seeds.push(Seed { state, pointers, numbers, blocks, work: outcome.records[0].work });

        // A run that does not end is stuck in the loop whose branch it takes most.
        let counts: HashMap<u32, u32> =
            record.edges.iter().map(|edge| edge.0).zip(record.counts.iter().copied()).collect();
        let is_stuck = outcome.records[0].end == End::OutOfTime;
        for found in &shadow.uses {
            let (taken, other) = match found.kind {
                Purpose::Condition(jumps) => (2 * found.op + u32::from(jumps), 2 * found.op + u32::from(!jumps)),
                Purpose::Target => (2 * found.op + 1, 2 * found.op + 1),
                Purpose::Address(_) => continue,
            };
            let is_way_out =
                is_stuck && counts.get(&taken).is_some_and(|&count| count > 8) && !counts.contains_key(&other);
            let edge = (found.kind != Purpose::Target && block_of(found.op).is_some()).then_some(other as usize);
            let edge = edge.filter(|&edge| self.rank(Some(edge), seed) != FAR);
            let is_table = found.kind == Purpose::Target && self.blocks.distance_after(found.op as usize, true) != FAR;
            if edge.is_some() || (is_way_out || is_table) && self.rank(None, seed) != FAR {
                for (place, (cell, value)) in (0..).zip(solve::flips(shadow, found.node, found.kind, usages)) {
                    let rank = Reverse(self.rank(edge, seed).saturating_add(place));
                    self.queue.push(Proposal { rank, number: Reverse(self.changes.len()) });
                    self.changes.push(Change { seed, edge, cell, value });
                }
            }
        }
    }
}
