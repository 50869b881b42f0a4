//! Running the suite's firmware, and reading what it prints.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use lathe_boards::{Board, Ending, Image};

use crate::emulation;

/// The line of the firmware that calls no function.
pub const EMPTY_CASE: &str = "nothing";

/// The sizes that are measured, as in the firmware.
pub const BLOCK_SIZES: [u32; 3] = [13, 64, 250];

/// What each function costs at those sizes.
pub type Costs = BTreeMap<String, [u64; 3]>;

pub struct Call {
    pub hash: u32,
    pub instructions: u64,
}

/// Each function's calls, by their size.
pub type Calls = BTreeMap<String, BTreeMap<u32, Call>>;

/// Runs the firmware to its end, and gives what it printed.
pub fn console(board: &Board, qemu_arguments: Vec<String>, image: &Image) -> Result<String> {
    let mut variant = board.emulation()?.every_variant().remove(0);
    variant.arguments.extend(qemu_arguments);
    let (ending, console) = emulation::run(board, &variant, image)?;
    let last_function = console.lines().last().unwrap_or(EMPTY_CASE);
    ensure!(ending == Ending::Exit(0), "calling {last_function}, the firmware {ending}");
    Ok(console)
}

pub fn calls(board: &Board, image: &Image) -> Result<Calls> {
    let qemu = board.emulation()?;
    let console = console(board, Vec::new(), image)?;
    let call = |word: &str| {
        let numbers: Option<Vec<u32>> = word.split(':').map(|digits| u32::from_str_radix(digits, 16).ok()).collect();
        let [size, hash, ticks] = numbers?[..] else { return None };
        // The clock gives all ones when it has overflowed.
        (ticks != u32::MAX).then(|| (size, Call { hash, instructions: qemu.instructions(ticks.into()) }))
    };
    let function = |line: &str| {
        let (name, words) = line.split_once(' ')?;
        Some((name.to_owned(), words.split(' ').map(call).collect::<Option<_>>()?))
    };
    let lines = console.lines().map(|line| function(line).with_context(|| format!("the firmware printed `{line}`")));
    let mut calls: Calls = lines.collect::<Result<_>>()?;
    let clock = calls.remove(EMPTY_CASE).context("the firmware did not measure its clock")?;
    for (size, call) in calls.values_mut().flatten() {
        call.instructions -= clock[size].instructions;
    }
    Ok(calls)
}

pub fn instructions(calls: &Calls) -> Costs {
    calls
        .iter()
        .map(|(function, calls)| (function.clone(), BLOCK_SIZES.map(|size| calls[&size].instructions)))
        .collect()
}
