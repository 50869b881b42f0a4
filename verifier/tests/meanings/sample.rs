//! Operands that are random or extreme.

use fastrand::Rng;

/// Fills bytes with lanes of one width and kind.
pub fn fill(bytes: &mut [u8], width: usize, kind: u8, random: &mut Rng) {
    for lane in bytes.chunks_mut(width) {
        let bits = 8 * lane.len() as u32;
        let value = match kind {
            0 => random.u64(..),
            1 => random.i64(-3..20) as u64,
            2 => random.u64(..8) * 8,
            3 | 4 => edge(bits, random),
            _ if bits == 8 => edge(bits, random),
            _ => float(bits, random),
        };
        lane.copy_from_slice(&value.to_le_bytes()[..lane.len()]);
    }
}

pub const KINDS: u8 = 8;

fn edge(bits: u32, random: &mut Rng) -> u64 {
    let near = [0, 0, 1 << (bits - 1), 1 << (bits - 1), 1 << random.u32(..bits), bits.into(), -i64::from(bits) as u64];
    random.choice(near).unwrap().wrapping_add_signed(random.choice([-1, 0, 0, 1]).unwrap())
}

pub fn float(bits: u32, random: &mut Rng) -> u64 {
    let fraction_bits = [10, 23, 52][bits as usize / 32];
    let top = (1 << (bits - 1 - fraction_bits)) - 1;
    let exponent = match random.u8(..10) {
        0 => 0,
        1 => top,
        2 => random.choice([1, 2, top - 1, top / 4, top / 4 + 1, top * 3 / 4]).unwrap(),
        3 => (top / 2 + random.choice([14, 15, 16, 30, 31, 32, 62, 63, 64]).unwrap()).min(top),
        4 => random.u64(..top),
        _ => top / 2 + random.u64(..8) - 3,
    };
    let all = (1 << fraction_bits) - 1;
    let fraction = [0, 0, 1, all, random.u64(..8) << (fraction_bits - 3), random.u64(..all)][random.usize(..6)];
    u64::from(random.bool()) << (bits - 1) | exponent << fraction_bits | fraction
}
