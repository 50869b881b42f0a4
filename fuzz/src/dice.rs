//! Seeded choices.

use std::{cell::RefCell, ops::RangeInclusive};

/// A source of choices that can be used several times in one expression.
pub struct Dice(RefCell<fastrand::Rng>);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(RefCell::new(fastrand::Rng::with_seed(seed)))
    }

    pub fn roll(&self, range: RangeInclusive<i64>) -> i64 {
        self.0.borrow_mut().i64(range)
    }

    pub fn chance(&self, percent: i64) -> bool {
        self.roll(0..=99) < percent
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.0.borrow_mut().usize(..choices.len())].clone()
    }

    /// One of the words of a text.
    pub fn word<'t>(&self, words: &'t str) -> &'t str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    /// The text, or else nothing.
    pub fn maybe<T: Default>(&self, percent: i64, text: T) -> T {
        if self.chance(percent) { text } else { T::default() }
    }

    pub fn shuffle<T>(&self, items: &mut [T]) {
        self.0.borrow_mut().shuffle(items);
    }
}
