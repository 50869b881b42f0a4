//! Counting what builds of a function cost, and reporting it.

mod html;
mod listing;
mod table;

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::{
    Platform,
    call::{Harness, Mismatch, Plan, Subject, Tolerance, difference},
};
pub use html::html;
pub use listing::{Rewrite, rewrites};
pub use table::table;

/// The version of the JSON document. Fields may be added without changing it.
const FORMAT: u32 = 1;

/// Cycles vary with the state of caches, so the least of this many calls counts.
const CALLS_FOR_CYCLES: usize = 3;

/// What is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// Instructions that an emulator ran, from the function's first to its return.
    Instructions,
    /// Cycles of a processor, less those of calling an empty function.
    Cycles,
}

/// Several builds of one function, at several sizes.
#[derive(Debug, Serialize)]
pub struct Benchmark {
    /// The call's description.
    pub call: String,
    /// Where it ran.
    pub platform: String,
    /// What was counted.
    pub unit: Unit,
    /// What counted it, as board files name it.
    pub counter: String,
    /// The values of the call's variables in each case.
    pub sizes: Vec<BTreeMap<String, u32>>,
    /// The others are compared with the first.
    pub builds: Vec<Build>,
    /// What Lathe did.
    pub rewrites: Vec<Rewrite>,
}

/// The figures of one build.
#[derive(Debug, Serialize)]
pub struct Build {
    /// What made it.
    pub name: String,
    /// The size of the function's symbol.
    pub bytes: u64,
    /// One for each size.
    pub counts: Vec<u64>,
}

impl Benchmark {
    /// Measures each build. All must give the results of the first.
    pub fn measure(plan: &Plan, builds: &[Subject], tolerance: Tolerance, platform: &mut dyn Platform) -> Result<Self> {
        let (place, counter, rate) = (platform.name(), platform.counter().name(), platform.ticks_per_instruction());
        let (mut wanted, mut measured) = (Vec::new(), Vec::new());
        for subject in builds {
            let mut harness = Harness::start(plan, subject, platform)?;
            let (calls, layout) = (if rate.is_some() { 1 } else { CALLS_FOR_CYCLES }, harness.layout(&plan.cases[0]));
            let overhead =
                (0..calls).try_fold(u64::MAX, |least, _| harness.overhead(&layout).map(|it| it.min(least)))?;
            ensure!(overhead > 0, "the {counter} counter stands still on {place}; choose another in the board file");
            let mut counts = Vec::new();
            for (index, case) in plan.cases.iter().enumerate() {
                let (layout, mut ticks) = (harness.layout(case), u64::MAX);
                let mismatch =
                    |problem| Mismatch::new(plan, case, &layout, &place, format!("{} {problem}", subject.name));
                for _ in 0..calls {
                    let outcome = harness.call(&layout)?.map_err(mismatch)?;
                    ticks = ticks.min(outcome.ticks);
                    match wanted.get(index).map(|wanted| difference(plan.call, &layout, wanted, &outcome, tolerance)) {
                        None => wanted.push(outcome),
                        Some(Some(problem)) => bail!(mismatch(problem)),
                        Some(None) => {}
                    }
                }
                ensure!(ticks != u64::from(u32::MAX), "the {counter} counter overflows at {}", plan.show_sizes(case));
                let ticks = ticks.saturating_sub(overhead);
                // The overhead includes the one instruction of the empty function.
                counts.push(rate.map_or(ticks, |rate| (ticks as f64 / rate).round() as u64 + 1));
            }
            measured.push(Build {
                name: subject.name.clone(),
                bytes: harness.image.size_of(&plan.call.function),
                counts,
            });
        }
        let named = |sizes: &[u32]| plan.call.variables.iter().cloned().zip(sizes.iter().copied()).collect();
        Ok(Self {
            call: plan.call.text.clone(),
            platform: place,
            unit: if rate.is_some() { Unit::Instructions } else { Unit::Cycles },
            counter,
            sizes: plan.cases.iter().map(|case| named(&case.sizes)).collect(),
            builds: measured,
            rewrites: Vec::new(),
        })
    }

    /// What the figures are.
    fn caption(&self) -> String {
        match self.unit {
            Unit::Instructions => format!("Instructions executed on {}, not cycles", self.platform),
            Unit::Cycles => format!("Cycles by {} on {}, less an empty call's", self.counter, self.platform),
        }
    }

    fn size_label(&self, row: usize) -> String {
        let sizes: Vec<_> = self.sizes[row].iter().map(|(name, size)| format!("{name}={size}")).collect();
        if sizes.is_empty() { "one call".into() } else { sizes.join(" ") }
    }

    /// A build's count as a share of the first build's.
    fn share(&self, build: &Build, row: usize) -> f64 {
        build.counts[row].max(1) as f64 / self.builds[0].counts[row].max(1) as f64
    }
}

/// The benchmarks as a JSON document.
pub fn json(benchmarks: &[Benchmark]) -> String {
    format!("{:#}\n", serde_json::json!({ "format": FORMAT, "benchmarks": benchmarks }))
}
