//! Writes the plans of one loop for `--print-plans`.

use alloc::{format, string::String};
use core::fmt::Write;

use super::{candidate::Candidate, plan::Plan};
use crate::{
    PlanFormat,
    analysis::{Analyses, loops::LoopId},
};

pub struct Printer<'o> {
    format: Option<PlanFormat>,
    out: &'o mut String,
}

impl<'o> Printer<'o> {
    pub fn new(analyses: &Analyses, id: LoopId, scalar: f32, out: &'o mut String) -> Self {
        let format = analyses.env.options.print_plans;
        if let Some(site) = analyses.function.site_at(analyses.loops[id].header.at(0)).filter(|_| format.is_some()) {
            let (file, line, _) = analyses.env.position(site);
            let title = format!("loop at {file}:{line}: scalar code takes {scalar:.1} modelled cycles an element");
            _ = if format == Some(PlanFormat::Dot) {
                writeln!(out, "digraph {{\n  label={title:?};")
            } else {
                writeln!(out, "{title}")
            };
        }
        Self { format, out }
    }

    pub fn plan(&mut self, analyses: &Analyses, candidate: &Candidate, plan: &Plan, costs: &str) {
        let holder = |value| {
            candidate.held.iter().find(|held| held.1 == value).map(|&(unit, _)| {
                if analyses.function.slots.get(unit).is_some() {
                    "a spill slot".into()
                } else {
                    format!("{}", analyses.env.name(unit))
                }
            })
        };
        let describe = |value| {
            analyses
                .values
                .graph
                .as_constant(value)
                .map(|constant| format!("{constant}"))
                .or_else(|| holder(value))
                .unwrap_or_else(|| "invariant".into())
        };
        let (title, name) = match plan.bits {
            bits if plan.is_mixed() => (format!("{bits}-bit and {}-bit lanes", 2 * bits), format!("{bits}mixed")),
            bits => (format!("{bits}-bit lanes"), format!("{bits}")),
        };
        match self.format {
            Some(PlanFormat::Text) => {
                _ = writeln!(self.out, "  {title}");
                plan.write_text(&describe, self.out);
                costs.lines().for_each(|line| _ = writeln!(self.out, "    {line}"));
            }
            Some(PlanFormat::Dot) => {
                _ = writeln!(self.out, "  subgraph cluster{name} {{\n    label={:?};", format!("{title}\n{costs}"));
                plan.write_dot(&format!("b{name}"), &describe, self.out);
                self.out.push_str("  }\n");
            }
            None => {}
        }
    }

    pub fn finish(self) {
        self.out.push_str(if self.format == Some(PlanFormat::Dot) { "}\n" } else { "" });
    }
}
