//! Sorting by a number. The library's sorts cost kilobytes of code for each type and key, and here all share one.

use alloc::{collections::BinaryHeap, vec::Vec};

/// A stable sort for lists of any type.
pub trait SortByRank<T> {
    /// Sorts by rising `rank`, which is asked once of each item.
    fn sort_by_rank<R: Into<i64>>(&mut self, rank: impl FnMut(&T) -> R);
}

impl<T> SortByRank<T> for [T] {
    fn sort_by_rank<R: Into<i64>>(&mut self, rank: impl FnMut(&T) -> R) {
        let ranks = self.iter().map(rank).map(Into::into).zip(0..).collect();
        arrange(ranks, &mut |first, second| self.swap(first, second));
    }
}

/// Takes each item's rank and place, and asks for the swaps that put the items in order.
fn arrange(mut sources: Vec<(i64, usize)>, swap: &mut dyn FnMut(usize, usize)) {
    if cfg!(target_os = "none") {
        // Slower, in a tenth of the code.
        sources = BinaryHeap::from(sources).into_sorted_vec();
    } else {
        sources.sort_unstable();
    }
    for start in 0..sources.len() {
        let mut place = start;
        loop {
            let source = core::mem::replace(&mut sources[place].1, place);
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[test]
fn it_agrees_with_the_stable_sort_of_the_library() {
    for length in 0..60 {
        let mut found: Vec<(i32, i32)> = (0..length).map(|index| (index * index * 7 % 11 - 5, index)).collect();
        let mut wanted = found.clone();
        wanted.sort_by_key(|&(rank, _)| rank);
        found.sort_by_rank(|&(rank, _)| rank);
        assert_eq!(found, wanted);
    }
}
