//! What an earlier run says of each function, where that still fits it.

use alloc::{string::String, vec::Vec};

use lathe_assembler::Program;
use lathe_isa::Architecture;

/// Code with less than this share of a run's time is cold.
const COLD_SHARE: f64 = 1.0 / 4000.0;
/// Saving a hundredth of the time is worth this many hundredths of the firmware's size.
const BYTES_PER_TIME: f64 = 4.0;
/// Alignment may add this much to a function.
const PADDING: u64 = 2;

/// What a profile says of one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionProfile {
    /// Its symbol.
    pub name: String,
    /// The source file of a local symbol.
    pub file: Option<String>,
    /// Its size in the executable, or before Lathe rewrote it. A function of another size has changed since.
    pub bytes: u64,
    /// Its share of the time, from zero to one.
    pub share: f64,
    /// The size of the firmware that it is part of.
    pub firmware_bytes: Option<u64>,
    /// How many loops it has, if `loops` holds all that ran.
    pub loop_count: Option<usize>,
    /// The loops that ran.
    pub loops: Vec<LoopProfile>,
}

/// What a profile says of one loop, or of one version of it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LoopProfile {
    /// Its number among its function's loops, in the order of the source.
    pub number: usize,
    /// Its share of the time, without that of its inner loops.
    pub share: f64,
    /// Its mean number of scalar trips, if that is known.
    pub trips: Option<u64>,
}

impl LoopProfile {
    /// One with these fields.
    pub fn new(number: usize, share: f64, trips: Option<u64>) -> Self {
        Self { number, share, trips }
    }
}

impl FunctionProfile {
    /// That of a function which never ran.
    pub fn new(name: String, bytes: u64) -> Self {
        Self { name, file: None, bytes, share: 0.0, firmware_bytes: None, loop_count: None, loops: Vec::new() }
    }

    pub(crate) fn is_cold(&self) -> bool {
        self.share < COLD_SHARE
    }

    pub(crate) fn heat(&self, number: usize) -> Heat {
        let versions = self.loops.iter().filter(|found| found.number == number);
        let trips = versions.clone().try_fold(0, |most, found| Some(found.trips?.max(most))).filter(|&trips| trips > 0);
        let share: f64 = versions.map(|found| found.share).sum();
        Heat {
            is_cold: share < COLD_SHARE,
            trips: trips.map(|trips| trips.min(1 << 20) as u32),
            worth: self.firmware_bytes.map(|bytes| (share * BYTES_PER_TIME * bytes as f64) as u32),
        }
    }

    /// Whether it can be of a function whose text takes `bytes`.
    pub(crate) fn fits(&self, program: &Program, bytes: u64) -> bool {
        let (least, most) = match program.target().architecture() {
            Architecture::Arm => (bytes.saturating_sub(PADDING), bytes + PADDING),
            // The linker shortens calls and addresses.
            Architecture::RiscV => (bytes / 2, bytes),
            // Loops are aligned to more than a function is.
            _ => (bytes - bytes / 4, bytes + bytes / 4),
        };
        (least..=most).contains(&self.bytes)
    }
}

/// The entries that may be of the function `name` in this file.
pub fn entries<'p>(profile: &'p [FunctionProfile], program: &Program, name: &str) -> Vec<&'p FunctionProfile> {
    let is_here = |file: &String| program.source_name().is_none_or(|own| own == file.as_bytes());
    profile.iter().filter(|entry| entry.name == name && entry.file.as_ref().is_none_or(is_here)).collect()
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Heat {
    /// The loop took next to no time.
    pub is_cold: bool,
    /// Its mean number of trips.
    pub trips: Option<u32>,
    /// The bytes of code that it would be worth to save all its time, without that of its inner loops.
    pub worth: Option<u32>,
}
