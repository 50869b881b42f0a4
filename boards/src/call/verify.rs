//! Checking that two builds of a function do the same.

use std::fmt;

use anyhow::Result;

use super::{Harness, Plan, Subject, Tolerance, difference, layout::Layout, plan::Case};
use crate::Platform;

/// The smallest call that went wrong.
#[derive(Debug)]
pub struct Mismatch {
    /// Which build did what.
    pub problem: String,
    /// The platform and the sizes.
    pub setting: String,
    /// The call with its values and addresses.
    pub call: String,
    /// A likely cause other than a fault in the code.
    pub hint: Option<&'static str>,
}

impl Mismatch {
    pub(crate) fn new(plan: &Plan, case: &Case, layout: &Layout, platform: &str, problem: String) -> Self {
        let hint = case.overlap.map(|_| "two buffers overlap here; if the function forbids that, give --no-overlap");
        let hint = hint.or((case.skew > 0).then_some("if the function needs aligned buffers, give --aligned"));
        Self { problem, setting: format!("{} on {platform}", plan.show_sizes(case)), call: layout.shown.clone(), hint }
    }

    /// Marks a failure of the build that the other is compared with.
    pub(crate) fn in_original(self) -> Self {
        let hint = "check the call's description, or choose sizes that the function takes with --size";
        Self { hint: self.hint.or(Some(hint)), ..self }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n  smallest failing call: {}\n  {}", self.problem, self.setting, self.call)?;
        self.hint.map_or(Ok(()), |hint| write!(out, "\n  {hint}"))
    }
}

impl std::error::Error for Mismatch {}

/// Makes the plan's calls of both builds. A [`Mismatch`] is among the possible errors.
pub fn verify(plan: &Plan, builds: [&Subject; 2], tolerance: Tolerance, platform: &mut dyn Platform) -> Result<()> {
    let ([original, changed], place) = (builds, platform.name());
    let (mut wanted, mut failure_of_original) = (Vec::new(), None);
    let mut harness = Harness::start(plan, original, platform)?;
    for case in &plan.cases {
        let layout = harness.layout(case);
        match harness.call(&layout)? {
            Ok(outcome) => wanted.push(outcome),
            Err(problem) => {
                let problem = format!("{} {problem}", original.name);
                failure_of_original = Some(Mismatch::new(plan, case, &layout, &place, problem).in_original());
                break;
            }
        }
    }
    drop(harness);

    // The other build may fail at a smaller call than the original did.
    let mut harness = Harness::start(plan, changed, platform)?;
    for (case, wanted) in plan.cases.iter().zip(&wanted) {
        let layout = harness.layout(case);
        let called = harness.call(&layout)?;
        if let Some(problem) = called.map_or_else(Some, |it| difference(plan.call, &layout, wanted, &it, tolerance)) {
            return Err(Mismatch::new(plan, case, &layout, &place, format!("{} {problem}", changed.name)).into());
        }
    }
    failure_of_original.map_or(Ok(()), |mismatch| Err(mismatch.into()))
}
