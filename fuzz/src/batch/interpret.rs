//! Compares a batch in the interpreter, which leaves few cases for QEMU.

use std::{fs, mem, panic, path::Path};

use anyhow::{Result, bail};
use lathe_driver::{NoIncludes, Options, Reference, Remark, Severity, Translation, Verification, optimize, verify};

use super::{Batch, is_expected, rewrite};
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
    /// Rewrites a file, and compares it in the interpreter if that is in use. Fails with a panic or a warning.
    pub(super) fn examine(
        &self,
        assembly: &str,
        options: &Options,
    ) -> Result<(Option<Verification>, Vec<Remark>), String> {
        if self.sample.is_none() {
            return rewrite(assembly, options).map(|(_, remarks)| (None, remarks));
        }
        let compare =
            || verify("before.s", assembly.as_bytes(), Reference::Assembled, options, EFFORT, &mut NoIncludes);
        let verification = panic::catch_unwind(compare).map_err(|_| "the optimizer or the verifier panics")?;
        let mut verification = checked(verification).map_err(|error| error.to_string())?;
        let Translation { diagnostics, remarks, .. } = mem::take(&mut verification.rewriting);
        if diagnostics.iter().all(is_expected) {
            Ok((Some(verification), remarks))
        } else {
            Err(describe(&diagnostics))
        }
    }

    /// Keeps the cases that QEMU is to run: the sample, those that differ, and those of which nothing ran.
    pub(super) fn sift(
        &self,
        assembly: &str,
        (verification, options): (&Verification, &Options),
        cases: &mut Vec<&Case>,
        findings: &Path,
        tally: &mut Tally,
    ) -> Result<()> {
        let (mut options, source) = (options.clone(), assembly.as_bytes());
        // QEMU judges a mutant that differs, because it may depend on its own address.
        for case in cases.iter().filter(|_| self.mutation.is_none()) {
            let Some(fault) = difference(verification, case) else { continue };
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
        let is_sampled = fastrand::Rng::with_seed(tally.interpreted as u64).u8(..100) < self.sample.unwrap_or(100);
        cases.retain(|case| {
            let own = || verification.comparisons.iter().filter(|found| case.owns(&found.function));
            let agrees = own().all(|found| !found.differs && (found.unreached < found.blocks || found.blocks == 0));
            tally.interpreted += usize::from(agrees && own().next().is_some());
            is_sampled || !agrees
        });
        Ok(())
    }
}
