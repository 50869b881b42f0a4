//! Compilers write the same few thousand instructions again and again, so work on one is worth remembering.

use alloc::{vec, vec::Vec};
use core::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

/// A source has an entry for this many of its bytes, so a small one costs next to nothing.
const SOURCE_BYTES_PER_ENTRY: usize = 512;
const MOST_ENTRIES: usize = 8192;

/// A table of fixed size, in which a new entry takes the place of an old one.
pub struct Memo<K, V>(Vec<Option<(K, V)>>);

impl<K: Copy + Eq + Hash, V: Copy> Memo<K, V> {
    pub fn for_source(bytes: usize) -> Self {
        Self(vec![None; (bytes / SOURCE_BYTES_PER_ENTRY).next_power_of_two().min(MOST_ENTRIES)])
    }

    /// The value for `key`, or else the place to put it.
    #[inline]
    pub fn find(&mut self, key: &K) -> Result<V, &mut Option<(K, V)>> {
        let index = FixedState::default().hash_one(key) as usize & (self.0.len() - 1);
        match &mut self.0[index] {
            Some((known, value)) if known == key => Ok(*value),
            place => Err(place),
        }
    }
}
