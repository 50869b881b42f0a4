//! Plants a fault in each rewritten function, to measure how many of those that QEMU shows the verifier finds.

use std::{fmt, fs, path::Path};

use anyhow::{Context, Result};
use lathe_driver::{Level, NoIncludes, Options, Reference, optimize, verify};

use super::{
    Batch, Knowledge,
    interpret::{checked, difference},
};
use crate::{
    case::Case,
    machine::{describe, object},
    mutate::mutate,
};

/// The faults of one instruction that changed a result under QEMU.
#[derive(Debug, Default)]
pub struct Planted {
    /// How many the verifier found too.
    pub caught: usize,
    /// The names of the others.
    pub missed: Vec<String>,
}

impl fmt::Display for Planted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "caught {} of {} planted faults", self.caught, self.caught + self.missed.len())?;
        self.missed.iter().try_for_each(|name| write!(out, "\n  missed {name}"))
    }
}

impl Batch<'_> {
    /// Saves the files in which a fault is missed in a folder under `findings`.
    pub fn plant(mut self, seed: u64, findings: &Path, planted: &mut Planted) -> Result<()> {
        self.knowledge = Knowledge::MemoryAndResults;
        let (subject, mut options) = (self.subject(&self.cases)?, Options::new(self.machine.target));
        (options.level, options.ordinary_memory, options.remarks) = (Level::O2, true, true);
        let rewrite = || optimize("before.s", subject.assembly.as_bytes(), &options, &mut NoIncludes);
        let translation = self.watch(&subject.assembly, &options, findings, rewrite);
        let right = String::from_utf8(translation.output.with_context(|| describe(&translation.diagnostics))?)?;
        // A line marker would hide which mutant the assembler refuses.
        let is_marker = |line: &str| line.starts_with(['#', '@']) && line.contains(".c\"");
        let right: String = right.split_inclusive('\n').filter(|line| !is_marker(line)).collect();
        let wrong = mutate(&right, self.machine.target, seed, &[1]);
        let is_rewritten =
            |case: &&Case| translation.remarks.iter().any(|it| case.owns(&it.function) && !it.applied.is_empty());
        let cases: Vec<&Case> = self.cases.iter().filter(is_rewritten).collect();
        let objects = [&subject.original[..], &object(self.machine.target, &wrong)?];
        let verdicts = self.machine.compare(objects, &cases, self.conditions)?;
        options.level = Level::O0;
        let original = Reference::Against("before.s", subject.assembly.as_bytes());
        let [control, verification] = [&right, &wrong]
            .map(|text| checked(verify("after.s", text.as_bytes(), original, &options, 100, &mut NoIncludes)));
        let (control, verification) = (control?, verification?);
        for (case, _) in cases.into_iter().zip(verdicts).filter(|(_, verdict)| verdict.differs()) {
            // A complaint that the right code draws too shows nothing.
            if difference(&verification, case).is_some() && difference(&control, case).is_none() {
                planted.caught += 1;
                continue;
            }
            let folder = findings.join(format!("{}-planted", self.title));
            fs::create_dir_all(&folder)?;
            for (name, text) in [("before.s", &subject.assembly), ("after.s", &right), ("planted.s", &wrong)] {
                fs::write(folder.join(name), text)?;
            }
            planted.missed.push(format!("{}-{}", self.title, case.number));
        }
        Ok(())
    }
}
