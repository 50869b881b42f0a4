//! What a run covered and found.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use lathe_driver::Remark;

/// The counts for one target.
#[derive(Debug, Default)]
pub struct Tally {
    /// The loops in the generated assembly.
    pub loops: usize,
    /// Those that some level rewrote.
    pub rewritten: usize,
    /// Those that each pass rewrote.
    pub by_pass: BTreeMap<&'static str, usize>,
    /// The rewritten functions that behaved as their originals in the interpreter, at each level that changed them.
    pub interpreted: usize,
    /// The same under QEMU.
    pub agreed: usize,
    /// Those whose originals faulted on every input, or that the emulator cannot run.
    pub untested: usize,
    /// A line for each difference, panic or warning.
    pub failures: Vec<String>,
}

impl Tally {
    /// Counts the loops of one file, from its remarks at all levels.
    pub(crate) fn count(&mut self, remarks: &[Remark]) {
        let mut loops: BTreeMap<_, BTreeSet<&'static str>> = BTreeMap::new();
        for remark in remarks {
            loops.entry((&remark.function, remark.line, remark.column)).or_default().extend(&remark.applied);
        }
        self.loops += loops.len();
        self.rewritten += loops.values().filter(|passes| !passes.is_empty()).count();
        loops.into_values().flatten().for_each(|pass| *self.by_pass.entry(pass).or_default() += 1);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = |count: usize| 100.0 * count as f64 / self.loops.max(1) as f64;
        let Self { loops, rewritten, interpreted, agreed, untested, .. } = self;
        write!(out, "{loops} loops, {rewritten} rewritten ({:.0}%); ", share(*rewritten))?;
        write!(out, "{interpreted} comparisons agreed in the interpreter, {agreed} under QEMU; ")?;
        write!(out, "{untested} untested, {} failed", self.failures.len())?;
        self.by_pass.iter().try_for_each(|(pass, &count)| write!(out, "\n  {pass:18}{count:7}{:6.1}%", share(count)))
    }
}
