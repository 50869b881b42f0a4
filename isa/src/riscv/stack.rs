//! The operands of Zcmp's pushes and pops. A list's code counts from 4 for `ra` alone.

use core::fmt::{self, Write};

use super::register::{self, class};
use crate::{Unit, Units, engine::Scanner};

/// The registers in the order in which lists take them in: `ra`, and `s0` to `s11`.
const ORDER: [u8; 13] = [1, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27];
const FIRST_CODE: i64 = 4;
/// Its list goes up to `s11`, so none ends at `s10`.
const LAST_CODE: i64 = 15;

fn members(code: i64) -> &'static [u8] {
    &ORDER[..if code == LAST_CODE { ORDER.len() } else { (code - FIRST_CODE + 1).max(0) as usize }]
}

pub fn units(code: i64) -> Units {
    members(code).iter().map(|&number| Unit(number)).collect()
}

/// Reads `{ra, s0-s3}` or `{x1, x8-x9, x18-x19}`.
pub fn read(scanner: &mut Scanner) -> Option<i64> {
    let rank = |scanner: &mut Scanner| {
        let number = register::read(class::X, scanner)?;
        ORDER.iter().position(|&known| i64::from(known) == number)
    };
    let (mut count, mut has_more) = (0, scanner.eat(b'{'));
    while has_more {
        let first = rank(scanner).filter(|&first| first == count)?;
        count = 1 + if scanner.eat(b'-') { rank(scanner).filter(|&last| last >= first)? } else { first };
        has_more = scanner.eat(b',');
    }
    (FIRST_CODE..=LAST_CODE).find(|&code| members(code).len() == count).filter(|_| scanner.eat(b'}'))
}

pub fn write(code: i64, out: &mut dyn Write) -> fmt::Result {
    match members(code).len() {
        ..=1 => out.write_str("{ra}"),
        2 => out.write_str("{ra, s0}"),
        count => write!(out, "{{ra, s0-s{}}}", count - 2),
    }
}

/// How far the instruction in `bits` moves the stack, with `extra` units of 16 bytes beyond its list's.
pub fn step(slot: i8, extra: u32, bits: u32) -> i64 {
    let saved = members((bits >> 4 & 15).into()).len() as u32 * u32::from(slot.unsigned_abs());
    i64::from(slot.signum()) * i64::from(saved.next_multiple_of(16) + 16 * extra)
}

pub fn encode_step(slot: i8, value: i64, bits: u32) -> Option<u32> {
    (0..4).find(|&extra| step(slot, extra, bits) == value)
}
