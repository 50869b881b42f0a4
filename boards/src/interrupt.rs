//! Ctrl-C as a way to end a run, and not the program.

use std::{
    process,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::Result;

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED_STATUS: i32 = 130;

static IS_CAUGHT: AtomicBool = AtomicBool::new(false);
static HAS_COME: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C stops the firmware as if its time had run out. A second ends the program.
pub fn catch() -> Result<()> {
    IS_CAUGHT.store(true, Relaxed);
    Ok(ctrlc::set_handler(|| {
        if HAS_COME.swap(true, Relaxed) {
            process::exit(INTERRUPTED_STATUS);
        }
    })?)
}

#[cfg(unix)]
pub(crate) fn is_caught() -> bool {
    IS_CAUGHT.load(Relaxed)
}

/// Whether the user has asked for the run to end.
pub fn has_come() -> bool {
    HAS_COME.load(Relaxed)
}
