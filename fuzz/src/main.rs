//! The command line of the hunt for miscompiles.

use std::{
    path::PathBuf,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use lathe_driver::Target;
use lathe_fuzz::{Family, Hunt, ParserHunt, Planted};
use mimalloc::MiMalloc;

#[global_allocator]
static ALLOCATOR: cap::Cap<MiMalloc> = cap::Cap::new(MiMalloc, lathe_fuzz::MEMORY_LIMIT);

/// Runs generated loops before and after Lathe rewrites them
#[derive(Parser)]
#[command(bin_name = "cargo xtask fuzz")]
struct Call {
    /// Without it, every target
    #[arg(long)]
    target: Vec<Target>,
    /// Without it, every family
    #[arg(long)]
    family: Vec<Family>,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Start no further seed after this long; 0 runs one seed
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    /// Functions for each seed, target and family
    #[arg(long, default_value_t = 100)]
    size: usize,
    /// The percentage of files that QEMU runs after the interpreter
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u8).range(..=100))]
    sample: u8,
    /// Run everything under QEMU, and nothing in the interpreter
    #[arg(long, conflicts_with = "sample")]
    qemu_only: bool,
    /// Plant a fault in each rewritten function, and count how many of those that QEMU shows the interpreter catches
    #[arg(long)]
    plant: bool,
    /// Run no loops; look for input that makes this parser panic, hang or exhaust memory
    #[arg(long)]
    parser: Option<lathe_fuzz::Parser>,
    /// Where failures are saved
    #[arg(long, default_value = "target/fuzz")]
    findings: PathBuf,
}

fn main() -> Result<ExitCode> {
    let call = Call::parse();
    let targets = if call.target.is_empty() { Target::ALL } else { &call.target };
    let families = if call.family.is_empty() { Family::value_variants() } else { &call.family };
    let deadline = Instant::now() + Duration::from_secs(call.seconds);
    if let Some(parser) = call.parser {
        let hunt = ParserHunt::new(parser, targets, &call.findings)?;
        return Ok(ExitCode::from(u8::from(!hunt.run(call.seed, call.size, Duration::from_secs(call.seconds))?)));
    }
    let mut hunts = targets.iter().map(|&target| Hunt::new(target, &call.findings)).collect::<Result<Vec<_>>>()?;
    hunts.iter_mut().for_each(|hunt| hunt.sample = (!call.qemu_only).then_some(call.sample));
    let mut planted = Planted::default();
    for seed in call.seed.. {
        for hunt in &mut hunts {
            let known = hunt.tally.failures.len();
            for &family in families {
                let outcome = match call.plant {
                    true => hunt.plant(family, seed, call.size, &mut planted),
                    false => hunt.run(family, seed, call.size),
                };
                if let Err(error) = outcome {
                    hunt.tally.failures.push(format!("{error:#}"));
                }
            }
            hunt.tally.failures[known..].iter().for_each(|failure| println!("{failure}"));
        }
        if Instant::now() >= deadline {
            println!("seeds {} to {seed}", call.seed);
            break;
        }
    }
    match call.plant {
        true => println!("{planted}"),
        false => targets.iter().zip(&hunts).for_each(|(target, hunt)| println!("{target}: {}", hunt.tally)),
    }
    Ok(if hunts.iter().all(|hunt| hunt.tally.failures.is_empty()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
