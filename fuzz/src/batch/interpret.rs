//! Compares a batch in the interpreter, which leaves few cases for QEMU.

use std::{fs, path::Path};

use anyhow::{Result, bail};
use lathe_driver::{NoIncludes, Options, Reference, Severity, Verification, optimize, verify};

use super::Batch;
use crate::{Tally, case::Case, machine::describe};

/// A generated function is small, and the next one finds more than further states of this one would.
const EFFORT: u32 = 10;

/// How one of a case's functions differs, if one does.
pub fn difference<'v>(verification: &'v Verification, case: &Case) -> Option<&'v str> {
    let errors = verification.diagnostics.iter().filter(|found| found.severity == Severity::Error);
    errors.map(|found| &*found.message).find(|message| message.strip_prefix('`').is_some_and(|name| case.owns(name)))
}

/// Fails unless the files could be compared.
pub fn checked(verification: Verification) -> Result<Verification> {
    if verification.comparisons.is_empty() && !verification.has_passed() {
        bail!(describe(&verification.diagnostics));
    }
    Ok(verification)
}

impl Batch<'_> {
    /// Keeps the cases that QEMU is to run: the sample, those that differ, and those of which nothing ran.
    pub(super) fn interpret(
        &self,
        assembly: &str,
        options: &Options,
        cases: &mut Vec<&Case>,
        findings: &Path,
        tally: &mut Tally,
    ) -> Result<()> {
        let Some(sample) = self.sample.filter(|_| !cases.is_empty()) else { return Ok(()) };
        let mut options = options.clone();
        (options.remarks, options.only) = (false, cases.iter().map(|case| case.glob()).collect());
        let source = assembly.as_bytes();
        let compare = || verify("before.s", source, Reference::Assembled, &options, EFFORT, &mut NoIncludes);
        let verification = checked(self.watch(assembly, &options, findings, compare))?;
        // QEMU judges a mutant that differs, because it may depend on its own address.
        for case in cases.iter().filter(|_| self.mutation.is_none()) {
            let Some(fault) = difference(&verification, case) else { continue };
            let name = format!("{}-interpreted", self.name(case, &options));
            let folder = findings.join(&name);
            options.only = vec![case.glob()];
            fs::create_dir_all(&folder)?;
            fs::write(folder.join("before.s"), assembly)?;
            let after = optimize("before.s", source, &options, &mut NoIncludes).output;
            fs::write(folder.join("after.s"), after.unwrap_or_default())?;
            fs::write(folder.join("fault.txt"), format!("{fault}\n"))?;
            tally.failures.push(format!("{name}: {fault}"));
        }
        let is_sampled = fastrand::Rng::with_seed(tally.interpreted as u64).u8(..100) < sample;
        cases.retain(|case| {
            let own = || verification.comparisons.iter().filter(|found| case.owns(&found.function));
            let agrees = own().all(|found| !found.differs && (found.unreached < found.blocks || found.blocks == 0));
            tally.interpreted += usize::from(agrees && own().next().is_some());
            is_sampled || !agrees
        });
        Ok(())
    }
}
