//! Comparing runs of the suite.

use super::run::{BLOCK_SIZES, Calls, Costs};

/// One build of the library, and how it ran.
pub struct Measured {
    pub name: String,
    pub calls: Calls,
    pub instructions: Costs,
    /// Empty unless they were asked for.
    pub cycles: Costs,
    pub code_bytes: u64,
}

/// A line for each function whose results differ, with the sizes at which they do.
pub fn wrong_results(optimized: &Measured, input: &Measured) -> Vec<String> {
    let mut lines = Vec::new();
    for (function, calls) in &input.calls {
        let wrong = calls.iter().filter(|(size, call)| optimized.calls[function][size].hash != call.hash);
        let sizes: Vec<u32> = wrong.map(|(size, _)| *size).collect();
        if !sizes.is_empty() {
            lines.push(format!("{}: {function} at sizes {sizes:?}", optimized.name));
        }
    }
    lines
}

#[derive(Clone, Copy)]
pub enum Unit {
    Instructions,
    ModelledCycles,
}

impl Unit {
    fn name(self) -> &'static str {
        match self {
            Self::Instructions => "instructions",
            Self::ModelledCycles => "modelled cycles",
        }
    }

    fn costs(self, build: &Measured) -> &Costs {
        match self {
            Self::Instructions => &build.instructions,
            Self::ModelledCycles => &build.cycles,
        }
    }

    pub fn print_table(self, builds: &[&Measured]) {
        let row = |title: &str, cell: &dyn Fn(&Measured) -> String| {
            println!("{title:28}{}", builds.iter().map(|build| format!("{:>22}", cell(build))).collect::<String>());
        };
        println!("\nOne emulated call, in {}, at block sizes {BLOCK_SIZES:?}", self.name());
        row("", &|build| build.name.clone());
        for function in builds[0].calls.keys() {
            row(function, &|build| spelled(self.costs(build)[function]));
        }
        row("bytes of code", &|build| build.code_bytes.to_string());
    }

    pub fn print_means(self, pairs: &[(&Measured, &Measured)]) {
        let sizes = BLOCK_SIZES.map(|size| format!("{size:>8}")).concat();
        println!("\n{:36}{sizes}{:>8}{:>8}", format!("Geometric means of {}", self.name()), "all", "bytes");
        for (ours, peer) in pairs {
            let means = [0, 1, 2].map(|index| {
                let costs = self.costs(ours).values().zip(self.costs(peer).values());
                geometric_mean(&costs.map(|(ours, peer)| ours[index] as f64 / peer[index] as f64).collect::<Vec<_>>())
            });
            let totals = [geometric_mean(&means), ours.code_bytes as f64 / peer.code_bytes as f64];
            let figures: String = means.iter().chain(&totals).map(|figure| format!("{figure:8.3}")).collect();
            println!("{:36}{figures}", format!("{} / {}", ours.name, peer.name));
        }
    }

    pub fn print_slower(self, optimized: &Measured, input: &Measured) {
        let costs = self.costs(input).iter().zip(self.costs(optimized).values());
        let slower: Vec<_> = costs
            .filter(|((_, before), after)| before.iter().zip(*after).any(|(before, after)| after > before))
            .collect();
        println!(
            "\nFunctions with more {} in {} than in {}: {}",
            self.name(),
            optimized.name,
            input.name,
            slower.len()
        );
        for ((function, before), after) in slower {
            println!("  {function:28}{} -> {}", spelled(*before), spelled(*after));
        }
    }
}

fn spelled(costs: [u64; 3]) -> String {
    costs.map(|cost| cost.to_string()).join("/")
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
