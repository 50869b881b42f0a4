//! ELF's flags as plain numbers, and its word sizes and byte orders.

use alloc::vec::Vec;
use lathe_isa::Target;

/// Section flags.
pub mod flag {
    use object::elf::*;
    pub const WRITE: u64 = SHF_WRITE.0;
    pub const ALLOC: u64 = SHF_ALLOC.0;
    pub const CODE: u64 = SHF_EXECINSTR.0;
    pub const MERGE: u64 = SHF_MERGE.0;
    pub const STRINGS: u64 = SHF_STRINGS.0;
    pub const LINK_ORDER: u64 = SHF_LINK_ORDER.0;
    pub const GROUP: u64 = SHF_GROUP.0;
    pub const TLS: u64 = SHF_TLS.0;
    pub const COMPRESSED: u64 = SHF_COMPRESSED.0;
    pub const RETAIN: u64 = SHF_GNU_RETAIN.0;
    pub const EXCLUDE: u64 = SHF_EXCLUDE.0;
    pub const ARM_PURE_CODE: u64 = 0x2000_0000;
}

/// Segment flags.
pub mod access {
    pub const EXECUTE: u32 = object::elf::PF_X.0;
    pub const WRITE: u32 = object::elf::PF_W.0;
    pub const READ: u32 = object::elf::PF_R.0;
}

/// The word size and byte order of a target's files.
#[derive(Clone, Copy)]
pub struct Format {
    pub word_size: usize,
    pub big_endian: bool,
}

impl Format {
    pub fn of(target: Target) -> Self {
        Self { word_size: usize::from(target.word_bits() / 8), big_endian: target.is_big_endian() }
    }

    pub fn is_64(self) -> bool {
        self.word_size == 8
    }

    pub fn file_header_size(self) -> u64 {
        if self.is_64() { 64 } else { 52 }
    }

    pub fn program_header_size(self) -> u64 {
        if self.is_64() { 56 } else { 32 }
    }

    /// Wraps `value` as the target's address arithmetic does.
    #[inline]
    pub fn signed(self, value: u64) -> i64 {
        if self.is_64() { value as i64 } else { i64::from(value as i32) }
    }

    #[inline]
    pub fn read_u32(self, bytes: &[u8], offset: usize) -> Option<u32> {
        let word = *bytes.get(offset..)?.first_chunk()?;
        Some(if self.big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
    }

    #[inline]
    pub fn read_word(self, bytes: &[u8], offset: usize) -> Option<u64> {
        if !self.is_64() {
            return self.read_u32(bytes, offset).map(u64::from);
        }
        let word = *bytes.get(offset..)?.first_chunk()?;
        Some(if self.big_endian { u64::from_be_bytes(word) } else { u64::from_le_bytes(word) })
    }

    /// Fills `bytes`, which are at most eight, with the low end of `value`.
    #[inline]
    pub fn store(self, bytes: &mut [u8], value: u64) {
        let size = bytes.len();
        if self.big_endian {
            bytes.copy_from_slice(&value.to_be_bytes()[8 - size..]);
        } else {
            bytes.copy_from_slice(&value.to_le_bytes()[..size]);
        }
    }

    /// Appends each value with its size in bytes.
    #[inline]
    pub fn append<const COUNT: usize>(self, bytes: &mut Vec<u8>, fields: [(usize, u64); COUNT]) {
        for (size, value) in fields {
            let mut field = [0; 8];
            self.store(&mut field[..size], value);
            bytes.extend_from_slice(&field[..size]);
        }
    }
}

/// Rounds up to a multiple of `alignment`, where 0 means 1. Wraps, as a script's arithmetic does.
#[inline]
pub fn align_up(value: u64, alignment: u64) -> u64 {
    if alignment.is_power_of_two() {
        value.wrapping_add(alignment - 1) & !(alignment - 1)
    } else {
        value.checked_next_multiple_of(alignment).unwrap_or(value)
    }
}
