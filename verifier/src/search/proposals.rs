//! Changes that may take a seed nearer to a block that has not run, the most promising first.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;

use hashbrown::HashMap;

use super::{
    Outcome, Pair,
    coverage::{Coverage, Grade},
    vary::Seed,
};
use crate::{
    blocks::FAR,
    run::End,
    shadow::{Purpose, Use},
    solve,
    state::{Cell, State},
};

/// After this many tries for one aim, its proposals are a last resort.
const TRIES: u32 = 24;
const LAST_RESORT: u32 = 1000;
/// How many changes may be made to mend the path that another has broken.
const MENDINGS: u8 = 3;
/// A run that has had this long gets no more time.
const LONGEST_RUN: u64 = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aim {
    Edge(usize),
    /// Any other entry of a table that this instruction jumps through.
    Entry(usize),
    /// To let this seed's run be compared.
    Ending(usize),
    /// To give a run that was cut short the time to go further.
    Onward,
}

#[derive(Clone, Copy)]
pub struct Proposal {
    pub seed: usize,
    pub aim: Aim,
    /// Without one, the seed gets more time.
    change: Option<(Cell, u64)>,
    /// The seed whose path is to be kept, and how many changes have been made to it.
    origin: (usize, u8),
}

impl Proposal {
    pub fn state(&self, seeds: &[Seed]) -> State {
        let state = &seeds[self.seed].state;
        match self.change {
            Some((cell, value)) => state.with(cell, value),
            None => State { most_work: 5 * state.most_work, ..state.clone() },
        }
    }

    pub fn may_be_mended(&self) -> bool {
        matches!(self.aim, Aim::Edge(_)) && self.origin.1 < MENDINGS
    }

    /// Whether it has missed its edge in a way that another change may mend.
    pub fn needs_mending(&self, outcome: &Outcome) -> bool {
        let has_missed = |edge| outcome.records[1].edges.iter().all(|taken| taken.0 as usize != edge);
        matches!(self.aim, Aim::Edge(edge) if has_missed(edge)) && self.may_be_mended()
    }
}

#[derive(Default)]
pub struct Proposals {
    all: Vec<(Proposal, u32)>,
    queue: BinaryHeap<Reverse<(u32, Reverse<usize>)>>,
    tries: HashMap<Aim, u32>,
}

/// What proposals are made from: a seed whose run has just been followed.
#[derive(Clone, Copy)]
pub struct Source<'s, 'c> {
    pub pair: &'s Pair<'s, 'c>,
    pub coverage: &'s Coverage,
    pub seeds: &'s [Seed],
    pub outcome: &'s Outcome,
}

fn edges_of(found: &Use) -> Option<[u32; 2]> {
    let Purpose::Condition(jumps) = found.kind else { return None };
    Some([jumps, !jumps].map(|jumps| 2 * found.op + u32::from(jumps)))
}

impl Proposals {
    fn rank(&self, aim: Aim, coverage: &Coverage, seeds: &[Seed]) -> u32 {
        let tries = self.tries.get(&aim).copied().unwrap_or(0);
        let (distance, tries) = match aim {
            Aim::Edge(edge) => {
                let distance = coverage.blocks.distance_after(edge / 2, edge % 2 == 1);
                // An edge that only ruled-out states have taken is worth a few more tries.
                match coverage.of_edge(edge) {
                    Grade::Untaken => (distance, tries),
                    Grade::Taken | Grade::Agreed if tries < 8 => (distance.saturating_add(4), tries),
                    _ => return FAR,
                }
            }
            Aim::Entry(op) => (coverage.blocks.distance_after(op, true), tries / 8),
            // However near a goal, a change cannot help if the run ends before it.
            Aim::Onward => (0, 2 * tries),
            Aim::Ending(seed) => (seeds[seed].nearness(&coverage.blocks).saturating_add(2), 3 * tries),
        };
        distance.saturating_add(tries / 2 + tries / TRIES * LAST_RESORT)
    }

    /// The best proposal. One that is a last resort is given only if `is_desperate`.
    pub fn next(&mut self, coverage: &Coverage, seeds: &[Seed], is_desperate: bool) -> Option<Proposal> {
        loop {
            let Reverse((rank, Reverse(number))) = self.queue.pop()?;
            let (proposal, handicap) = self.all[number];
            let now = self.rank(proposal.aim, coverage, seeds).saturating_add(handicap);
            if now <= rank && (now < LAST_RESORT || is_desperate) {
                // A long run uses up more of its aim's share.
                let cost = if proposal.aim == Aim::Onward { 0 } else { (seeds[proposal.seed].work / 2500).min(5) };
                *self.tries.entry(proposal.aim).or_default() += 1 + cost as u32;
                return Some(proposal);
            }
            self.queue.extend((now != FAR).then_some(Reverse((now, Reverse(number)))));
            if now <= rank {
                return None;
            }
        }
    }

    fn add(
        &mut self,
        source: &Source,
        aim: Aim,
        origin: (usize, u8),
        changes: impl IntoIterator<Item = Option<(Cell, u64)>>,
    ) {
        let (seed, rank) = (source.seeds.len() - 1, self.rank(aim, source.coverage, source.seeds));
        let old = &source.outcome.records[0];
        let handicap = 6 * u32::from(old.excluded_from.is_some()) + (old.work / 4000) as u32;
        for (place, change) in (0..).zip(changes).filter(|_| rank != FAR) {
            let handicap = handicap + place.min(6);
            self.queue.push(Reverse((rank.saturating_add(handicap), Reverse(self.all.len()))));
            self.all.push((Proposal { seed, aim, change, origin }, handicap));
        }
    }

    /// Proposes ways on from the last seed. `repairs` are for a state that is ruled out. Only a seed that has made
    /// progress may have more time.
    pub fn explore(&mut self, source: &Source, repairs: Vec<(Cell, u64)>, is_progress: bool) {
        let Source { pair, coverage, seeds, outcome } = *source;
        let ([old, new], seed) = (&outcome.records, seeds.len() - 1);
        let counts: HashMap<u32, u32> = new.edges.iter().map(|edge| edge.0).zip(new.counts.iter().copied()).collect();
        for found in pair.shadow.uses.iter().filter(|found| coverage.blocks.owner(found.op as usize).is_some()) {
            let aim = match edges_of(found) {
                Some([taken, other]) => {
                    // A run that does not end is stuck in a loop whose way out it never takes.
                    let is_stuck = old.end == End::OutOfTime && counts.get(&taken).is_some_and(|&count| count > 8);
                    let is_wanted = self.rank(Aim::Edge(other as usize), coverage, seeds) < LAST_RESORT;
                    match () {
                        () if counts.contains_key(&other) => continue,
                        () if is_stuck => Aim::Ending(seed),
                        () if is_wanted => Aim::Edge(other as usize),
                        () => continue,
                    }
                }
                None if found.kind == Purpose::Target => Aim::Entry(found.op as usize),
                None => continue,
            };
            if self.rank(aim, coverage, seeds) < LAST_RESORT {
                self.add(source, aim, (seed, 0), solve::flips(&pair.shadow, found, &pair.usages).into_iter().map(Some));
            }
        }
        let needs_time = old.end == End::OutOfTime && seeds[seed].state.most_work < LONGEST_RUN && is_progress;
        self.add(source, Aim::Ending(seed), (seed, 0), repairs.into_iter().map(Some));
        self.add(source, Aim::Onward, (seed, 0), needs_time.then_some(None));
    }

    /// The last seed came of `missed`. Proposes changes of other inputs that take it back to the path that it left.
    pub fn mend(&mut self, source: &Source, missed: Proposal) {
        let (Source { pair, seeds, .. }, Aim::Edge(edge)) = (*source, missed.aim) else { return };
        let (path, own) = (&seeds[missed.origin.0].edges, &seeds[seeds.len() - 1].edges);
        let has_strayed = |found: &&Use| {
            edges_of(found).is_some_and(|[_, other]| {
                other as usize == edge || path.binary_search(&other).is_ok() && own.binary_search(&other).is_err()
            })
        };
        let strays = pair.shadow.uses.iter().filter(has_strayed);
        let at_aim = strays.clone().find(|found| found.op as usize == edge / 2);
        let can_return = |found: &&Use| source.coverage.blocks.leads_to(found.op as usize, edge / 2);
        if let Some(found) = at_aim.or_else(|| strays.rev().find(can_return)) {
            let mut flips = solve::flips(&pair.shadow, found, &pair.usages);
            // The input that was changed may move on, but not just back.
            flips.sort_by_key(|&(cell, _)| missed.change.is_some_and(|change| change.0 == cell));
            self.add(source, missed.aim, (missed.origin.0, missed.origin.1 + 1), flips.into_iter().take(3).map(Some));
        }
    }
}
