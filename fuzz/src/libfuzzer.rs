//! The program that `cargo xtask fuzz-parsers` builds with coverage counters. libFuzzer has its command line, so
//! `LATHE_PARSER` names the parser, and `LATHE_CPU_SECONDS` says when to stop.

#![no_main]

use std::{alloc::System, env, process, sync::LazyLock};

use clap::ValueEnum;
use cpu_time::ProcessTime;
use lathe_fuzz::{Guided, MEMORY_LIMIT, Parser};
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};

#[global_allocator]
static ALLOCATOR: cap::Cap<System> = cap::Cap::new(System, MEMORY_LIMIT);

static SEARCH: LazyLock<Guided> = LazyLock::new(|| {
    let name = env::var("LATHE_PARSER").expect("LATHE_PARSER names a parser");
    Guided::new(Parser::from_str(&name, true).expect("LATHE_PARSER names a parser")).expect("the samples can be made")
});

/// libFuzzer's own limit is on the wall clock, which gives less on a busy machine.
static CPU_SECONDS: LazyLock<Option<u64>> = LazyLock::new(|| env::var("LATHE_CPU_SECONDS").ok()?.parse().ok());

fuzz_target!(|input: &[u8]| -> Corpus { if SEARCH.feed(input) { Corpus::Keep } else { Corpus::Reject } });

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    if CPU_SECONDS.is_some_and(|limit| ProcessTime::now().as_duration().as_secs() >= limit) {
        process::exit(0);
    }
    match SEARCH.mutate(&data[..size], seed).filter(|next| next.len() <= max_size) {
        Some(next) => {
            data[..next.len()].copy_from_slice(&next);
            next.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});
