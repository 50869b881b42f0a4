//! Vectors with typed indices, and sorting.

use alloc::vec::Vec;
use core::{cmp::Ordering, marker::PhantomData, ops, slice};

pub struct List<Id, T>(Vec<T>, PhantomData<Id>);

impl<Id: From<usize>, T> List<Id, T> {
    pub fn push(&mut self, item: T) -> Id {
        self.0.push(item);
        Id::from(self.0.len() - 1)
    }

    pub fn next_id(&self) -> Id {
        Id::from(self.0.len())
    }

    pub fn reserve(&mut self, more: usize) {
        self.0.reserve(more);
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + use<Id, T> {
        (0..self.0.len()).map(Id::from)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Id, &T)> {
        self.0.iter().enumerate().map(|(index, item)| (Id::from(index), item))
    }

    pub fn values(&self) -> slice::Iter<'_, T> {
        self.0.iter()
    }

    pub fn values_mut(&mut self) -> slice::IterMut<'_, T> {
        self.0.iter_mut()
    }

    /// A list with the same indices.
    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> List<Id, U> {
        List(self.0.iter().map(convert).collect(), PhantomData)
    }
}

impl<Id, T> Default for List<Id, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<Id: Into<usize>, T> ops::Index<Id> for List<Id, T> {
    type Output = T;
    #[inline]
    fn index(&self, id: Id) -> &T {
        &self.0[id.into()]
    }
}

impl<Id: Into<usize>, T> ops::IndexMut<Id> for List<Id, T> {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.0[id.into()]
    }
}

macro_rules! indices {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl From<usize> for $name {
            #[inline]
            fn from(index: usize) -> Self {
                Self(index as u32)
            }
        }

        impl From<$name> for usize {
            #[inline]
            fn from(id: $name) -> usize {
                id.0 as usize
            }
        }
    )*};
}
indices!(ObjectId SectionId SymbolId OutputId RuleId);

/// A stable sort for short lists. All callers share one copy of the algorithm, which is large.
pub fn sort_by<T: Copy>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    #[inline(never)]
    fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
        let mut indices: Vec<usize> = (0..count).collect();
        indices.sort_by(|&a, &b| compare(a, b));
        indices
    }
    let unsorted = items.to_vec();
    let indices = order(items.len(), &|a, b| compare(&unsorted[a], &unsorted[b]));
    items.iter_mut().zip(indices).for_each(|(item, index)| *item = unsorted[index]);
}

pub fn sort_by_key<T: Copy, Key: Ord>(items: &mut [T], key: impl Fn(&T) -> Key) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}
