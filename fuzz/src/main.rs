//! The command line of the hunt for miscompiles.

use std::{
    fs,
    path::PathBuf,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use lathe_driver::Target;
use lathe_fuzz::{Family, Hunt, mutate};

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
    /// Run nothing; damage these assembly files and generated ones, and look for panics and hangs
    #[arg(long, num_args = 0.., value_name = "FILE")]
    mutate: Option<Vec<PathBuf>>,
    /// Where failures are saved
    #[arg(long, default_value = "target/fuzz")]
    findings: PathBuf,
}

fn main() -> Result<ExitCode> {
    let call = Call::parse();
    let targets = if call.target.is_empty() { Target::ALL } else { &call.target };
    let families = if call.family.is_empty() { Family::value_variants() } else { &call.family };
    let deadline = Instant::now() + Duration::from_secs(call.seconds);
    if let Some(files) = &call.mutate {
        let corpus = files.iter().map(|file| fs::read(file).with_context(|| file.display().to_string()));
        let (corpus, mut failures, mut inputs) = (corpus.collect::<Result<Vec<_>>>()?, 0, 0);
        for seed in (call.seed..).take_while(|&seed| seed == call.seed || Instant::now() < deadline) {
            for &target in targets {
                let found = mutate(target, &corpus, seed, call.size, &call.findings)?;
                found.iter().for_each(|failure| println!("{failure}"));
                (failures, inputs) = (failures + found.len(), inputs + call.size);
            }
        }
        println!("{inputs} inputs, {failures} failed");
        return Ok(ExitCode::from(u8::from(failures > 0)));
    }
    let mut hunts = targets.iter().map(|&target| Hunt::new(target, &call.findings)).collect::<Result<Vec<_>>>()?;
    for seed in call.seed.. {
        for hunt in &mut hunts {
            let known = hunt.tally.failures.len();
            for &family in families {
                if let Err(error) = hunt.run(family, seed, call.size) {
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
    targets.iter().zip(&hunts).for_each(|(target, hunt)| println!("{target}: {}", hunt.tally));
    Ok(if hunts.iter().all(|hunt| hunt.tally.failures.is_empty()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
