//! Finding compilers' numbered labels, such as `.LVL812`, without hashing.
//!
//! They are most of the symbols in a large file, and are used nearly in order, so an array for each prefix stays in
//! the cache where a hash table does not. Whether a name is kept here depends on the name alone, once its prefix
//! has been seen.

use alloc::vec::Vec;
use core::num::NonZeroU32;

use super::SymbolId;

const MOST_PREFIXES: usize = 16;

/// One more than a symbol's id.
pub type Slot = Option<NonZeroU32>;

pub fn symbol_in(slot: Slot) -> Option<SymbolId> {
    slot.map(|stored| SymbolId(stored.get() - 1))
}

pub fn slot_of(symbol: SymbolId) -> Slot {
    NonZeroU32::new(symbol.0 + 1)
}

pub struct Series {
    /// Each prefix after `.L`, packed into a word, with its labels by number.
    prefixes: Vec<(u64, Vec<Slot>)>,
    /// Keeps the arrays in proportion to the source.
    highest: usize,
}

impl Series {
    pub fn new(source_bytes: usize) -> Self {
        Self { prefixes: Vec::new(), highest: source_bytes / 16 }
    }

    #[inline]
    fn split(&self, name: &[u8]) -> Option<(u64, usize)> {
        let rest = name.strip_prefix(b".L")?;
        let (letters, digits) = rest.split_at(rest.iter().position(|byte| !byte.is_ascii_alphabetic())?);
        if letters.len() > 8 || digits.len() > 8 || matches!(digits, [b'0', _, ..]) {
            return None;
        }
        let append =
            |number: usize, digit: &u8| digit.is_ascii_digit().then(|| 10 * number + usize::from(digit - b'0'));
        let number = digits.iter().try_fold(0, append).filter(|&number| number <= self.highest)?;
        Some((letters.iter().fold(0, |word, &letter| word << 8 | u64::from(letter)), number))
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        let (prefix, number) = self.split(name)?;
        symbol_in(*self.prefixes.iter().find(|known| known.0 == prefix)?.1.get(number)?)
    }

    /// The place of a name, if it belongs here.
    #[inline]
    pub fn slot(&mut self, name: &[u8]) -> Option<&mut Slot> {
        let (prefix, number) = self.split(name)?;
        let index = self.prefixes.iter().position(|known| known.0 == prefix).unwrap_or(self.prefixes.len());
        if index == self.prefixes.len() && index < MOST_PREFIXES {
            self.prefixes.push((prefix, Vec::new()));
        }
        let (_, slots) = self.prefixes.get_mut(index)?;
        slots.resize(slots.len().max(number + 1), None);
        slots.get_mut(number)
    }
}
