//! The IR as text, for `--print-after` and for tests.

use alloc::{format, string::String, vec::Vec};
use core::fmt::Write;

use super::{Body, Instruction, Kind, Name};
use crate::{analysis::cfg::Cfg, function::BlockId, machine::env::Env};

impl Body {
    /// Names are numbered in the order of their first mentions, so that the text shows only what matters.
    pub fn print(&self, env: &Env, out: &mut String) {
        let cfg = Cfg::of(&self.outline);
        let mut printer = Printer { env, body: self, numbers: hashbrown::HashMap::new() };
        for id in self.outline.layout().chain([BlockId::TABLE]).filter(|&id| cfg.is_reached(id)) {
            let onward: String = self.outline[id].successors().map(|next| format!(" b{}", next.0)).collect();
            _ = writeln!(
                out,
                "b{}: runs {:.2}{}{onward}",
                id.0,
                self[id].frequency,
                if onward.is_empty() { "" } else { ", then" }
            );
            for phi in &self[id].phis {
                let result = printer.name(phi.result);
                let inputs: Vec<String> =
                    phi.inputs.iter().map(|it| format!("b{} {}", it.0.0, printer.name(it.1))).collect();
                _ = writeln!(out, "    {result} = phi {}", inputs.join(", "));
            }
            self[id]
                .instructions
                .iter()
                .for_each(|instruction| _ = writeln!(out, "    {}", printer.instruction(instruction)));
        }
    }
}

struct Printer<'p, 'e, 'a> {
    env: &'p Env<'e, 'a>,
    body: &'p Body,
    numbers: hashbrown::HashMap<Name, usize>,
}

impl Printer<'_, '_, '_> {
    fn name(&mut self, name: Name) -> String {
        let count = self.numbers.len();
        let number = *self.numbers.entry(name).or_insert(count);
        let binding =
            self.body.home(name).binding().map(|unit| format!(":{}", self.env.backend.unit_name(self.env, unit)));
        format!("%{number}{}", binding.unwrap_or_default())
    }

    /// Its results, what it is, and its inputs. The row's text keeps the registers that stand for them.
    fn instruction(&mut self, instruction: &Instruction) -> String {
        let mut list = |operands: &[super::Operand]| {
            let mut names: Vec<Name> = operands.iter().map(|operand| operand.name).collect();
            names.dedup();
            names.into_iter().map(|name| self.name(name)).collect::<Vec<String>>().join(" ")
        };
        let (inputs, results) = (list(&instruction.inputs), list(&instruction.results));
        let what = match &instruction.kind {
            Kind::Op(op) => format!("`{}`", self.env.text(op)),

            other => format!("{other:?}").to_lowercase(),
        };
        format!("{results}{}{what} {inputs}", if results.is_empty() { "" } else { " = " }).trim_end().into()
    }
}
