//! Where each literal lies in its pool. As in GNU as, a word fills the gap before a double, and equal words are shared.

use alloc::vec::Vec;

use lathe_isa::ExpressionId;

use crate::program::{Detail, Expression, Literal, Program, SymbolId};

/// No load of a double reaches further, so the search for a place to share stops here.
const SEARCHED_WORDS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    Gap,
    Known(i64),
    Later(ExpressionId),
}

#[derive(Default)]
pub struct Pool {
    pub words: Vec<Word>,
    /// Each literal's label, and the index of its first word.
    pub labels: Vec<(SymbolId, usize)>,
    pub has_doubles: bool,
}

impl Pool {
    pub fn of(program: &Program, literals: &[Detail]) -> Self {
        let mut pool = Self::default();
        for &literal in literals {
            let Literal { label, value, bytes } = program.details.literals[literal];
            let index = match program.expressions[value] {
                Expression::Constant(both) if bytes == 8 => {
                    pool.add_double([both as u32, (both >> 32) as u32].map(|half| Word::Known(half.into())))
                }
                Expression::Constant(word) => pool.add_word(Word::Known(word), value),
                _ => pool.add_word(Word::Later(value), value),
            };
            pool.labels.push((label, index));
        }
        pool
    }

    fn add_word(&mut self, word: Word, value: ExpressionId) -> usize {
        // Equal words from the source are one literal already.
        let searched = if self.has_doubles { SEARCHED_WORDS } else { 0 };
        let found = self.words.iter().take(searched).position(|&old| old == word || old == Word::Gap);
        let index = found.unwrap_or_else(|| {
            self.words.push(Word::Gap);
            self.words.len() - 1
        });
        // One that is too large is to get the error that any datum does.
        self.words[index] = if matches!(word, Word::Known(0..=0xffff_ffff)) { word } else { Word::Later(value) };
        index
    }

    fn add_double(&mut self, halves: [Word; 2]) -> usize {
        self.has_doubles = true;
        let found = self.words.as_chunks().0.iter().take(SEARCHED_WORDS / 2).position(|&old| old == halves);
        found.map(|pair| 2 * pair).unwrap_or_else(|| {
            self.words.resize(self.words.len().next_multiple_of(2), Word::Gap);
            self.words.extend(halves);
            self.words.len() - 2
        })
    }
}
