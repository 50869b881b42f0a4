//! Which calls to make, the smallest first.

use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};

use super::{
    Call,
    layout::{self, Layout},
    syntax::Role,
};
use crate::Board;

/// Around each power of two that a vector, or a group of them, may hold.
const EDGES: &[u32] =
    &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 257, 1031];
const EDGES_OF_LATER_SIZES: &[u32] = &[1, 2, 3, 4, 8, 9, 17];
const BENCH_SIZES: &[u32] = &[1, 4, 16, 64, 256, 1024];
const BENCH_LATER_SIZES: &[u32] = &[16];

/// How many elements after another buffer an output starts. Most are less than a vector.
const OVERLAPS: &[isize] = &[0, 1, -1, 3, 15];

const MOST_CASES: usize = 50_000;

/// The values of one variable, from `n=1,4,16..20`.
#[derive(Clone, Debug)]
pub struct Sizes {
    name: String,
    values: Vec<u32>,
}

impl FromStr for Sizes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, list) = text.split_once('=').context("expected a name and its values, such as n=1,4,16..20")?;
        let number = |text: &str| text.trim().parse::<u32>().ok().with_context(|| format!("`{text}` is not a size"));
        let mut values = Vec::new();
        for item in list.split(',') {
            let (first, last) = item.split_once("..").unwrap_or((item, item));
            let range = number(first)?..=number(last)?;
            ensure!(!range.is_empty(), "`{item}` holds no size");
            values.extend(range.take(MOST_CASES + 1));
            ensure!(values.len() <= MOST_CASES, "there are more than {MOST_CASES} sizes");
        }
        Ok(Self { name: name.trim().into(), values })
    }
}

/// One call.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub sizes: Vec<u32>,
    /// The buffer numbered `i` starts `(2 * i + 1) * skew` elements past a boundary.
    pub skew: usize,
    /// Whether much of the data is at the limits of its type.
    pub is_extreme: bool,
    pub overlap: Option<Overlap>,
    pub seed: u64,
}

/// One buffer starts `distance` elements after the start of another.
#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    pub output: usize,
    pub other: usize,
    pub distance: isize,
}

/// The calls to make of one function on one board.
pub struct Plan<'p> {
    /// The board.
    pub board: &'p Board,
    /// The function.
    pub call: &'p Call,
    pub(crate) cases: Vec<Case>,
    /// The bytes that the largest case needs.
    pub(super) arena_size: usize,
    /// Whether extreme floats may occur. `--fast-math` promises nothing about them.
    pub(super) has_extreme_floats: bool,
}

impl<'p> Plan<'p> {
    /// Edge sizes, each with plain and extreme data, and if asked with buffers that are misaligned or overlap.
    pub fn edges(board: &'p Board, call: &'p Call, sizes: &[Sizes], misaligns: bool, overlaps: bool) -> Result<Self> {
        let mut shapes = vec![Case::default(), Case { is_extreme: true, ..Case::default() }];
        if misaligns {
            shapes.extend([1, 2].map(|skew| Case { skew, ..Case::default() }));
        }
        let buffers = layout::buffers(&call.arguments);
        for (output, &(role, element)) in buffers.iter().enumerate().filter(|_| overlaps) {
            for (other, &(other_role, other_element)) in buffers.iter().enumerate() {
                if role != Role::In && element == other_element && (other_role == Role::In || other < output) {
                    let distances = OVERLAPS.iter().filter(|&&distance| misaligns || distance == 0);
                    let overlaps = distances.map(|&distance| Some(Overlap { output, other, distance }));
                    shapes.extend(overlaps.map(|overlap| Case { overlap, ..Case::default() }));
                }
            }
        }
        Self::new(board, call, sizes, [EDGES, EDGES_OF_LATER_SIZES], &shapes)
    }

    /// One aligned call of each size, for timing.
    pub fn plain(board: &'p Board, call: &'p Call, sizes: &[Sizes]) -> Result<Self> {
        Self::new(board, call, sizes, [BENCH_SIZES, BENCH_LATER_SIZES], &[Case::default()])
    }

    fn new(board: &'p Board, call: &'p Call, given: &[Sizes], defaults: [&[u32]; 2], shapes: &[Case]) -> Result<Self> {
        if let Some(Sizes { name, .. }) = given.iter().find(|sizes| !call.variables.contains(&sizes.name)) {
            bail!("the call has no size named `{name}`");
        }
        let mut combinations = vec![Vec::new()];
        for (index, name) in call.variables.iter().enumerate() {
            let chosen = given.iter().rfind(|sizes| sizes.name == *name);
            let values = chosen.map_or(defaults[index.min(1)], |sizes| &sizes.values);
            let count = combinations.len().saturating_mul(values.len()).saturating_mul(shapes.len());
            ensure!(count <= MOST_CASES, "that makes more than {MOST_CASES} calls; choose fewer sizes with --size");
            let longer = |start: &Vec<u32>| values.iter().map(|value| [start, &[*value][..]].concat()).collect();
            combinations = combinations.iter().flat_map::<Vec<_>, _>(longer).collect();
        }
        combinations.sort_by_key(|sizes| sizes.iter().map(|&size| u64::from(size)).sum::<u64>());

        let mut plan = Self { board, call, cases: Vec::new(), arena_size: 0, has_extreme_floats: true };
        for (sizes, shape) in combinations.iter().flat_map(|sizes| shapes.iter().map(move |shape| (sizes, shape))) {
            let case = Case { sizes: sizes.clone(), seed: plan.cases.len() as u64, ..shape.clone() };
            // A size that makes a buffer's length negative is outside what the function takes.
            if let Some(size) = Layout::size(&plan, &case).with_context(|| plan.show_sizes(&case))? {
                plan.arena_size = plan.arena_size.max(size);
                plan.cases.push(case);
            }
        }
        ensure!(!plan.cases.is_empty(), "at every size, some buffer's length is negative; choose sizes with --size");
        Ok(plan)
    }

    /// The number of calls.
    pub fn call_count(&self) -> usize {
        self.cases.len()
    }

    /// Keeps infinities, NaNs, denormals and negative zero out of the data.
    pub fn use_ordinary_floats(&mut self) {
        self.has_extreme_floats = false;
    }

    pub(crate) fn show_sizes(&self, case: &Case) -> String {
        let sizes = self.call.variables.iter().zip(&case.sizes).map(|(name, size)| format!("{name} = {size}"));
        if case.sizes.is_empty() { "the call".into() } else { sizes.collect::<Vec<_>>().join(", ") }
    }
}
