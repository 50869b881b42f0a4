//! Which edges of the changed build have been taken, and how well that has tested them.

use alloc::{vec, vec::Vec};

use super::Outcome;
use crate::blocks::{Block, Blocks};

/// How much a run says of an edge that it takes.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    #[default]
    Untaken,
    /// Its stretch was not compared.
    Taken,
    /// The builds agreed, in a state that the compiler has ruled out. Only such a state may reach a fallback.
    Agreed,
    Compared,
}

pub struct Coverage {
    pub blocks: Blocks,
    /// By edge: its best grade, and a bit for each number of times up to four that a compared run has taken it.
    edges: Vec<(Grade, u8)>,
    /// By edge: how many compared runs have taken it.
    runs: Vec<u32>,
}

/// What a run has added.
#[derive(Default)]
pub struct News {
    pub is_any: bool,
    pub is_progress: bool,
}

impl Coverage {
    pub fn new(blocks: Blocks) -> Self {
        let count = blocks.all.last().map_or(0, |last| 2 * last.ops.end);
        let mut coverage = Self { blocks, edges: vec![Default::default(); count], runs: vec![0; count] };
        coverage.measure();
        coverage
    }

    pub fn of_edge(&self, edge: usize) -> Grade {
        self.edges[edge].0
    }

    pub fn of_block(&self, block: &Block) -> Grade {
        Self::best(&self.edges, block)
    }

    fn best(edges: &[(Grade, u8)], block: &Block) -> Grade {
        edges[2 * block.ops.start].0.max(edges[2 * block.ops.start + 1].0)
    }

    pub fn runs_of(&self, block: usize) -> u64 {
        let first = 2 * self.blocks.all[block].ops.start;
        self.runs[first].max(self.runs[first + 1]).into()
    }

    pub fn forget_runs(&mut self) {
        self.runs.fill(0);
    }

    pub fn goals(&self) -> impl Iterator<Item = &Block> + Clone {
        self.blocks.all.iter().filter(|block| block.is_goal)
    }

    fn measure(&mut self) {
        self.blocks.measure(|block| block.is_goal && Self::best(&self.edges, block) < Grade::Compared);
    }

    pub fn note(&mut self, outcome: &Outcome) -> News {
        let ([old, new], mut news, mut has_reached) = (&outcome.records, News::default(), false);
        for (&(edge, stretch), &count) in new.edges.iter().zip(&new.counts) {
            let Some(block) = self.blocks.owner(edge as usize / 2).map(|it| &self.blocks.all[it]) else { continue };
            let grade = match stretch as usize {
                stretch if stretch >= outcome.agreed => Grade::Taken,
                stretch if old.excluded_from.is_some_and(|first| first <= stretch) => Grade::Agreed,
                _ => Grade::Compared,
            };
            self.runs[edge as usize] += u32::from(grade == Grade::Compared);
            let (best, counts) = &mut self.edges[edge as usize];
            let bit = if block.is_goal && grade == Grade::Compared { 1 << (count.min(4) - 1) } else { 0 };
            let is_better = grade > *best && (block.is_goal || block.distance != crate::blocks::FAR);
            has_reached |= is_better && block.is_goal && grade == Grade::Compared;
            news.is_any |= is_better || bit & !*counts != 0;
            news.is_progress |= is_better && (block.is_goal || *best == Grade::Untaken);
            (*best, *counts) = (grade.max(*best), *counts | bit);
        }
        if has_reached {
            self.measure();
        }
        news
    }
}
