//! The fields whose bits are more than a scaled number.

use super::operand::Kind;

pub fn encode(kind: Kind, value: i64, bits: u32) -> Option<u32> {
    let word = value as u32;
    let fits_word = i64::from(word) == value || i64::from(word as i32) == value;
    let (first, count) = (word.trailing_zeros(), word.count_ones());
    let is_run = word != 0 && first + count + word.leading_zeros() == 32;
    match kind {
        Kind::Splat64 => {
            let stored = (0..8).fold(0, |stored, byte| stored | ((value >> (8 * byte)) as u32 & 1) << byte);
            (decode(kind, stored, bits) == value).then_some(stored)
        }
        _ if !fits_word => None,
        Kind::Modified | Kind::ModifiedCarry => modified(word),
        Kind::InsertWidth | Kind::ExtractWidth => {
            let below = if kind == Kind::InsertWidth { lowest_bit(bits) } else { 0 };
            (lowest_bit(bits) + word <= 32).then_some(below + word - 1)
        }
        Kind::ListWithBase | Kind::ListWithoutBase => {
            (word < 256 && (word >> (bits >> 8 & 7) & 1 != 0) == (kind == Kind::ListWithBase)).then_some(word)
        }
        Kind::Singles | Kind::Doubles => is_run.then_some(first << 7 | count),
        Kind::TwoVectors => (is_run && count == 2).then_some(first),
        Kind::FourVectors => (is_run && count == 4).then_some(first),
        Kind::NextSingle | Kind::NextGeneral(_) | Kind::LowerLane => (decode(kind, 0, bits) == value).then_some(0),
        Kind::Float => {
            Some(word >> 24 & 0x80 | word >> 19 & 0x7f).filter(|&stored| decode(kind, stored, 0) as u32 == word)
        }
        Kind::Splat32 => splat(word, &[0, 2, 4, 6, 12, 13]),
        Kind::Mask32 => splat(word, &[0, 2, 4, 6]),
        Kind::Splat16 => splat(word, &[0, 2]),
        Kind::Jump24 | Kind::Call => (word & 1 == 0).then(|| flip_jump_bits(word >> 1 & 0xff_ffff)),
        Kind::Address => Some(if value < 0 { 0x1000 | word.wrapping_neg() } else { word }),
        Kind::FutureElse => [0, 1].into_iter().find(|&stored| decode(kind, stored, bits) == value),
        _ => None,
    }
}

pub fn decode(kind: Kind, stored: u32, bits: u32) -> i64 {
    let byte = stored & 0xff;
    let word = match kind {
        Kind::Modified | Kind::ModifiedCarry => match stored >> 8 {
            pattern @ 0..4 => byte * REPEATS[pattern as usize],
            _ => (byte | 0x80).rotate_right(stored >> 7),
        },
        Kind::InsertWidth => (stored + 1).saturating_sub(lowest_bit(bits)),
        Kind::ExtractWidth => stored + 1,
        Kind::Singles | Kind::Doubles => return ((1 << (stored & 0x7f).min(32)) - 1) << (stored >> 7),
        Kind::TwoVectors => 0b11 << stored,
        Kind::FourVectors => 0b1111 << stored,
        Kind::NextSingle => (bits << 1 & 0x1e | bits >> 5 & 1) + 1,
        Kind::NextGeneral(place) => bits >> place & 0xe | 1,
        Kind::LowerLane => bits >> 11 & 0x1c | bits >> 4 & 1,
        Kind::Float => {
            (stored & 0x80) << 24 | if stored & 0x40 == 0 { 0x4000_0000 } else { 0x3e00_0000 } | (stored & 0x3f) << 19
        }
        Kind::Splat32 | Kind::Mask32 | Kind::Splat16 => match stored >> 8 {
            12 => byte << 8 | 0xff,
            13 => byte << 16 | 0xffff,
            mode => byte << (mode / 2 % 4 * 8),
        },
        Kind::Splat64 => {
            return (0..8).filter(|place| byte >> place & 1 != 0).map(|place| 0xff_i64 << (8 * place)).sum();
        }
        Kind::Jump24 | Kind::Call => ((flip_jump_bits(stored) << 8) as i32 >> 7) as u32,
        Kind::Address if stored & 0x1000 != 0 => (stored & 0xfff).wrapping_neg(),
        Kind::FutureElse => (bits >> 23 & 0xf) * 2 + 2 + stored * 2,
        _ => stored,
    };
    (word as i32).into()
}

const REPEATS: [u32; 4] = [1, 0x0001_0001, 0x0100_0100, 0x0101_0101];

#[inline]
fn modified(word: u32) -> Option<u32> {
    if word < 256 {
        return Some(word);
    }
    let rotation = word.leading_zeros() + 8;
    if word.rotate_left(rotation) < 256 {
        return Some(rotation << 7 | word.rotate_left(rotation) & 0x7f);
    }
    let byte = (word | word >> 8) & 0xff;
    REPEATS.iter().position(|repeat| byte * repeat == word).map(|pattern| (pattern as u32) << 8 | byte)
}

/// Whether a modified immediate is a rotated byte, whose top bit a logical instruction copies to C.
pub fn is_rotated(value: i64) -> bool {
    modified(value as u32).is_some_and(|stored| stored >= 0x400)
}

/// The first of `modes` in which a byte gives the word, above that byte.
fn splat(word: u32, modes: &[u32]) -> Option<u32> {
    let stored = |&mode: &u32| mode << 8 | word >> (if mode < 12 { mode * 4 } else { (mode - 11) * 8 }) & 0xff;
    modes.iter().map(stored).find(|&stored| decode(Kind::Splat32, stored, 0) as u32 == word)
}

fn lowest_bit(bits: u32) -> u32 {
    bits >> 10 & 0x1c | bits >> 6 & 3
}

/// A long branch stores the two bits below its sign inverted when the sign is clear.
fn flip_jump_bits(offset: u32) -> u32 {
    if offset & 1 << 23 == 0 { offset ^ 3 << 21 } else { offset }
}
