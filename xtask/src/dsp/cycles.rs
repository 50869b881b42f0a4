//! Modelled cycles: QEMU logs the instructions of each call, and llvm-mca times them as one straight line.

use std::{collections::HashMap, fs, path::Path};

use anyhow::{Context, Result, ensure};
use lathe_boards::Board;

use super::{
    build::Build,
    census::DISASSEMBLER,
    run::{self, BLOCK_SIZES, Costs, EMPTY_CASE},
};
use crate::shell::{self, command};

const MODEL: &str = "llvm-mca-22 -mtriple=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55 -iterations=1 \
    -all-views=false -summary-view";

pub fn model(board: &Board, build: &Build) -> Result<Costs> {
    let [elf, log, source] = ["elf", "log", "s"].map(|kind| shell::built(&format!("cmsis-dsp/trace.{kind}")));
    let (functions, calls) = trace(board, build, &log)?;
    fs::write(&elf, &build.traced_image.elf)?;
    let instructions = disassemble(&elf)?;

    let mut text = String::from(".syntax unified\n");
    for addresses in &calls {
        text.push_str("@ LLVM-MCA-BEGIN\n");
        for address in addresses {
            text.push_str(instructions.get(address).with_context(|| format!("no instruction is at {address:#x}"))?);
        }
        text.push_str("@ LLVM-MCA-END\n");
    }
    fs::write(&source, text)?;
    let summaries = shell::output(command(MODEL).arg(&source))?;
    let totals = summaries.lines().filter_map(|line| line.strip_prefix("Total Cycles:"));
    let totals = totals.map(|total| total.trim().parse()).collect::<Result<Vec<u64>, _>>()?;
    let expected = functions.len() * BLOCK_SIZES.len();
    ensure!(totals.len() == expected, "llvm-mca timed {} calls of {expected}", totals.len());
    Ok(functions.into_iter().zip(totals.as_chunks().0.iter().copied()).collect())
}

/// The functions in the order of their calls, and for each call the addresses that it executes.
fn trace(board: &Board, build: &Build, log: &Path) -> Result<(Vec<String>, Vec<Vec<u64>>)> {
    let image = &build.traced_image;
    let address = |name: &str| Ok::<_, anyhow::Error>(image.symbol(name).context("the firmware has no clock")? & !1);
    let (start, stop) = (address("lathe_clock_start")?, address("lathe_clock_since")?);
    let ranges = format!("{start:#x}+1,{stop:#x}+1,{:#x}..{:#x}", build.library_start, board.memory.code.range().end);
    let arguments = ["-singlestep", "-d", "exec,nochain", "-dfilter", &ranges, "-D", &log.to_string_lossy()];
    let console = run::console(board, arguments.map(String::from).into(), image)?;
    let functions = console.lines().filter(|name| *name != EMPTY_CASE).map(String::from).collect();

    let log = fs::read_to_string(log)?;
    let logged = log.lines().filter(|line| line.starts_with("Trace"));
    let mut addresses: Vec<u64> =
        logged.filter_map(|line| u64::from_str_radix(line.split('/').nth(1)?, 16).ok()).collect();
    // QEMU logs an instruction again if it was interrupted before it ran.
    addresses.dedup();
    let calls = addresses.split(|&address| address == start).skip(1);
    let calls = calls.map(|call| call.iter().copied().take_while(|&address| address != stop).collect::<Vec<_>>());
    Ok((functions, calls.filter(|call| !call.is_empty()).collect()))
}

/// A line of source for the instruction at each address.
fn disassemble(elf: &Path) -> Result<HashMap<u64, String>> {
    let listing = shell::output(command(DISASSEMBLER).arg(elf))?;
    let instruction = |line: &str| {
        let (address, text) = line.split_once(':')?;
        let text = stand_in(text.split('@').next()?.trim());
        // The model follows no branch, so any target will do.
        let text = match text.split_once(" <") {
            Some((code, _)) => code.rsplit_once("0x").map_or(code.into(), |(start, _)| format!("{start}elsewhere")),
            None => text,
        };
        Some((u64::from_str_radix(address.trim(), 16).ok()?, text + "\n"))
    };
    Ok(listing.lines().filter_map(instruction).collect())
}

/// The model has no timing for hardware loops, calls or copying the float flags. Each is timed as a plain one.
fn stand_in(text: &str) -> String {
    let words: Vec<&str> = text.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
    match words[..] {
        ["le" | "letp" | "bl", ..] => "b elsewhere".into(),
        ["blx", register] => format!("bx {register}"),
        ["lctp"] => "nop".into(),
        [start, "lr", count, ..] if start.starts_with("dls") || start.starts_with("wls") => format!("mov lr, {count}"),
        ["vmrs", "APSR_nzcv", _] => "vmrs r12, fpscr".into(),
        _ => text.into(),
    }
}
