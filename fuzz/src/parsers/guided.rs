//! One parser as libFuzzer sees it. An input's last byte chooses the target, and the grammars help with mutations.

use std::{
    process,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use anyhow::Result;
use cpu_time::ProcessTime;
use lathe_driver::Target;

use super::{BRISK, Parser, subject::Subject, watch};
use crate::dice::Dice;

/// A search that coverage guides.
pub struct Guided {
    subjects: Vec<Subject>,
    tried: Arc<AtomicU64>,
}

impl Guided {
    /// From now on the process aborts if an input hangs, so that libFuzzer saves it.
    pub fn new(parser: Parser) -> Result<Self> {
        let subjects = Target::ALL.iter().map(|&target| Subject::new(parser, target)).collect::<Result<_>>()?;
        let tried = Arc::default();
        watch(Arc::clone(&tried), || process::abort());
        Ok(Self { subjects, tried })
    }

    fn subject(&self, choice: u8) -> &Subject {
        &self.subjects[usize::from(choice) % self.subjects.len()]
    }

    /// Says whether the input was quick enough to be worth varying.
    pub fn feed(&self, input: &[u8]) -> bool {
        let Some((&choice, input)) = input.split_last() else { return true };
        let start = ProcessTime::now();
        self.tried.fetch_add(1, Relaxed);
        _ = self.subject(choice).feed(input);
        start.elapsed() < 5 * BRISK
    }

    /// A new input, or a damaged copy of this one. With none, libFuzzer's own mutations are to have their turn.
    pub fn mutate(&self, input: &[u8], seed: u32) -> Option<Vec<u8>> {
        let dice = Dice::new(seed.into());
        let (mut next, choice) = match input.split_last() {
            Some(_) if dice.chance(40) => return None,
            Some((&choice, input)) if !input.is_empty() && dice.chance(75) => {
                (self.subject(choice).damage(input, &dice), choice)
            }
            _ => {
                let choice = dice.roll(0..=255) as u8;
                (self.subject(choice).next_input(&dice), choice)
            }
        };
        next.push(choice);
        Some(next)
    }
}
