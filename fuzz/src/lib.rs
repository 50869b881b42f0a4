//! Hunts miscompiles: generates loops from a seed, and runs them before and after Lathe rewrites them.
//!
//! `generate` writes cases, `batch` takes a file of them through every level, and `machine` runs both versions under
//! QEMU with the harness in `harness/`. `parsers` feeds generated and damaged input to the parsers.

mod batch;
mod case;
mod compiler;
mod dice;
mod generate;
mod machine;
mod mutate;
mod parsers;
mod tally;
mod trace;
mod watchdog;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
pub use batch::Planted;
pub use generate::Family;
use lathe_driver::{Options, Target};
use machine::Verdict;
pub use parsers::{Guided, Parser, ParserHunt};
pub use tally::Tally;

/// Changes what Lathe is told of a file, to show that the search would find the fault of not knowing.
pub type Lie = fn(&mut String, &mut Options);

/// Twice the largest output that the limits allow, and a little. Past it, a search aborts.
pub const MEMORY_LIMIT: usize = 5 << 30;

/// The search on one target.
pub struct Hunt {
    machine: machine::Machine,
    findings: PathBuf,
    /// With this, cases are compared in the interpreter, and that percentage of the files under QEMU too.
    pub sample: Option<u8>,
    /// What has been covered and found so far.
    pub tally: Tally,
}

impl Hunt {
    /// Builds the harness. Each failure will be saved in a folder under `findings`.
    pub fn new(target: Target, findings: &Path) -> Result<Self> {
        Ok(Self {
            machine: machine::Machine::new(target)?,
            findings: findings.into(),
            sample: None,
            tally: Tally::default(),
        })
    }

    /// Tries the function `fz_0_` of a file of assembly. Its buffers hold floats if the file has the word "floats".
    pub fn replay(&mut self, name: &str, source: &str) -> Result<()> {
        let mut batch = batch::Batch::saved(&self.machine, name, source);
        batch.sample = Some(100);
        batch.run(&self.findings, &mut self.tally)
    }

    /// How two versions of the function `fz_0_` differ, in their results or their memory accesses.
    pub fn difference(&self, original: &str, changed: &str) -> Result<Option<String>> {
        match batch::Batch::saved(&self.machine, "pair", original).compare_with(changed)? {
            Verdict::Same => Ok(None),
            Verdict::Differs(report) => Ok(Some(report)),
            Verdict::Untested => bail!("the original faults on every input, or strays into the harness"),
        }
    }

    /// Tries the first `size` functions that the seed gives. A family that is not for this target has none.
    pub fn run(&mut self, family: Family, seed: u64, size: usize) -> Result<()> {
        if !family.suits(self.machine.target) {
            return Ok(());
        }
        let mut batch = batch::Batch::generate(&self.machine, family, seed, size)?;
        batch.sample = self.sample;
        batch.run(&self.findings, &mut self.tally)
    }

    /// Changes an instruction in the rewritten form of each of those functions, and counts what the verifier catches.
    pub fn plant(&self, family: Family, seed: u64, size: usize, planted: &mut Planted) -> Result<()> {
        if !family.suits(self.machine.target) || family == Family::Mutants {
            return Ok(());
        }
        batch::Batch::generate(&self.machine, family, seed, size)?.plant(seed, &self.findings, planted)
    }

    /// As [`run`](Self::run) with a lie, and without narrowing what fails.
    pub fn run_with_lie(&mut self, family: Family, seed: u64, size: usize, lie: Lie) -> Result<()> {
        let mut batch = batch::Batch::generate(&self.machine, family, seed, size)?;
        batch.lie = Some(lie);
        batch.run(&self.findings, &mut self.tally)
    }
}
