//! The remarks that an object carries for a profiler, in the section [`SECTION`].
//!
//! Each is a loop's address, four 32-bit words, and its message padded to a multiple of eight bytes. The words are
//! the format and the message's length, the loop's number and whether it is vectorized, the number of loops in its
//! function, and that function's size before it was rewritten.

use alloc::{string::String, vec::Vec};

use lathe_isa::Target;

/// The name of the section.
pub const SECTION: &str = ".lathe.remarks";
/// The top byte of the first word. A reader stops at a format that it does not know.
const FORMAT: u32 = 1;

/// What became of one loop.
#[derive(Clone, Debug)]
pub struct Loop {
    /// Its number among the loops of its function's source, by their order there.
    pub number: u32,
    /// How many those are.
    pub loops: u32,
    /// The size of that source.
    pub source_bytes: u32,
    /// Whether it has a vector version.
    pub is_vectorized: bool,
    /// The remark.
    pub message: String,
}

impl Loop {
    /// What follows the address.
    pub fn bytes(&self, target: Target) -> Vec<u8> {
        let length = FORMAT << 24 | self.message.len() as u32;
        let words = [length, self.number << 1 | u32::from(self.is_vectorized), self.loops, self.source_bytes];
        let words = words.map(if target.is_big_endian() { u32::to_be_bytes } else { u32::to_le_bytes });
        let mut bytes = [words.as_flattened(), self.message.as_bytes()].concat();
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        bytes
    }
}

/// The addresses and loops in a section.
pub fn read(mut bytes: &[u8], target: Target) -> impl Iterator<Item = (u64, Loop)> {
    core::iter::from_fn(move || {
        let mut number = |size: u8| {
            let (field, push) =
                (bytes.split_off(..usize::from(size))?, |high: u64, &low: &u8| high << 8 | u64::from(low));
            Some(if target.is_big_endian() { field.iter().fold(0, push) } else { field.iter().rfold(0, push) })
        };
        let address = number(target.word_bits() / 8)? & !1;
        let [length, tag, loops, source_bytes] =
            [number(4)?, number(4)?, number(4)?, number(4)?].map(|word| word as u32);
        let length = (length >> 24 == FORMAT).then_some(length as usize & 0xff_ffff)?;
        let message = String::from_utf8_lossy(&bytes.split_off(..length.next_multiple_of(8))?[..length]);
        let message = message.replace(char::is_control, " ");
        Some((address, Loop { number: tag >> 1, loops, source_bytes, is_vectorized: tag & 1 != 0, message }))
    })
}
