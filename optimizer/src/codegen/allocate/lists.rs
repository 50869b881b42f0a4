//! A list for each of many numbers, all in one allocation.

use alloc::{vec, vec::Vec};
use core::ops::Index;

pub struct Lists<T> {
    starts: Vec<u32>,
    members: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    /// Each list has the members that come with its number, in their order.
    pub fn of(count: usize, entries: impl DoubleEndedIterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        entries.clone().for_each(|(number, _)| starts[number] += 1);
        (0..count).for_each(|number| starts[number + 1] += starts[number]);
        let mut members = vec![T::default(); starts[count] as usize];
        for (number, member) in entries.rev() {
            starts[number] -= 1;
            members[starts[number] as usize] = member;
        }
        Self { starts, members }
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    fn index(&self, number: usize) -> &[T] {
        &self.members[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}
