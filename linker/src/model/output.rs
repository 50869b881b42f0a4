//! An output section, and the qualities by which GNU ld places one.

use super::{RuleId, Section};
use crate::elf::flag;
use alloc::vec::Vec;
use object::elf::{self, SectionType};

/// What decides a section's region, its neighbours and whether it takes room. ELF's flags cannot say it all: a
/// `(COPY)` section is not allocated, yet takes room in its region if its inputs are loaded.
pub mod quality {
    pub const ALLOCATED: u8 = 1;
    pub const LOADED: u8 = 2;
    pub const FILLED: u8 = 4;
    pub const READ_ONLY: u8 = 8;
    pub const CODE: u8 = 16;
    pub const THREAD: u8 = 32;
    pub const SMALL: u8 = 64;
    /// Loaded and not code, whether it is writable or not.
    pub const DATA: u8 = 128;

    pub const IN_MEMORY: u8 = ALLOCATED | LOADED;
    pub const IN_IMAGE: u8 = ALLOCATED | LOADED | FILLED;
}

impl Section<'_> {
    pub fn qualities(&self, has_small_data: bool) -> u8 {
        use quality::*;
        let is_filled = self.kind != elf::SHT_NOBITS;
        let is_loaded = is_filled && self.has(flag::ALLOC);
        let facts = [
            (ALLOCATED, self.has(flag::ALLOC)),
            (LOADED, is_loaded),
            (FILLED, is_filled),
            (READ_ONLY, !self.has(flag::WRITE)),
            (CODE, self.has(flag::CODE)),
            (THREAD, self.has(flag::TLS)),
            (SMALL, has_small_data && (self.name.starts_with(b".sdata") || self.name.starts_with(b".sbss"))),
            (DATA, is_loaded && !self.has(flag::CODE) && !self.is_stand_in),
        ];
        facts.into_iter().fold(0, |all, (quality, holds)| if holds { all | quality } else { all })
    }
}

/// The script's description of it has the same index.
#[derive(Default)]
pub struct Output<'a> {
    pub name: &'a [u8],
    pub kind: SectionType,
    pub flags: u64,
    pub qualities: u8,
    pub alignment: u64,
    pub entry_size: u64,
    pub address: u64,
    pub load_address: u64,
    pub size: u64,
    /// The script's rules for it, in order.
    pub rules: Vec<RuleId>,
    /// It has an input or a statement, or the script asks for its address. Otherwise it is passed over.
    pub exists: bool,
    pub has_inputs: bool,
    /// The type that an orphan must have to join it: that of its first input, or else the one that its name implies.
    pub nominal_kind: SectionType,
    /// It counts as a section even while it is empty.
    pub is_kept: bool,
    /// It is empty, not kept, and sets no symbol, so it moves nothing.
    pub is_ignored: bool,
    /// It gets a section header.
    pub is_present: bool,
    pub region: Option<usize>,
    pub load_region: Option<usize>,
    /// What the script itself writes: data and fill, as an offset, a length and a pattern.
    pub patterns: Vec<(u64, u64, Vec<u8>)>,
    pub file_offset: u64,
}

impl Output<'_> {
    pub fn has(&self, flags: u64) -> bool {
        self.flags & flags == flags
    }

    pub fn has_any(&self, qualities: u8) -> bool {
        self.qualities & qualities != 0
    }

    pub fn has_contents(&self) -> bool {
        self.kind != elf::SHT_NOBITS
    }

    pub fn is_debug(&self) -> bool {
        !self.has(flag::ALLOC) && super::section::is_debug_name(self.name)
    }

    /// Each thread has its `.tbss` elsewhere, so that takes no addresses from its neighbours.
    pub fn is_thread_zeros(&self) -> bool {
        self.has_any(quality::THREAD) && !self.has_any(quality::LOADED)
    }

    pub fn footprint(&self) -> u64 {
        if self.is_thread_zeros() { 0 } else { self.size }
    }
}
