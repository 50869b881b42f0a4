//! The names of Arm's registers, and the calling convention.

use core::fmt::{self, Write};

use super::unit::{self, S0};
use crate::{
    Convention, Register, Unit, Units,
    engine::{Class, Scanner},
};

pub mod class {
    use super::{Class, S0, Unit};

    const fn of(letter: u8, first: Unit, count: u8, inner_bits: u8, description: &'static str) -> Class {
        Class { letter, first, count, inner_bits, description }
    }

    pub const R: &Class = &of(b'r', Unit(0), 1, 0, "a general register");
    /// As `R`, with `zr` in the place of `pc`.
    pub const Z: &Class = &of(b'z', Unit(0), 1, 0, "a general register or zr");
    pub const S: &Class = &of(b's', S0, 1, 0, "a single-precision register");
    pub const D: &Class = &of(b'd', S0, 2, 0, "a double-precision register");
    pub const Q: &Class = &of(b'q', S0, 4, 0, "a vector register");
    // Lanes are numbered through all registers, and each belongs to the one unit that holds it.
    pub const Q8: &Class = &of(b'Q', S0, 1, 2, "a lane from q0[0] to q7[15]");
    pub const Q16: &Class = &of(b'Q', S0, 1, 1, "a lane from q0[0] to q7[7]");
    pub const Q32: &Class = &of(b'Q', S0, 1, 0, "a lane from q0[0] to q7[3]");
    pub const D32: &Class = &of(b'D', S0, 1, 0, "a lane from d0[0] to d15[1]");
}

/// The AAPCS with float arguments in registers.
pub const CONVENTION: Convention = {
    const fn r(first: u8, count: u8) -> Units {
        Units::run(Unit(first), count)
    }
    let (low_floats, high_floats) = (r(S0.0, 16), r(S0.0 + 16, 16));
    let modes = Units::of(unit::FLOAT_MODE).and(Units::of(unit::TAIL_SIZE));
    Convention {
        all: r(0, 15).and(r(unit::N.0, 11)).and(r(S0.0, 32)),
        general: r(0, 13).and(Units::of(unit::LR)),
        vector: r(S0.0, 32),
        flags: unit::FLAGS,
        sticky: Units::of(unit::Q).and(Units::of(unit::FLOAT_STICKY)),
        arguments: r(0, 4).and(r(12, 1)).and(low_floats),
        results: r(0, 4).and(low_floats),
        preserved: r(4, 8).and(Units::of(unit::SP)).and(high_floats).and(modes),
        stack_pointer: unit::SP,
        link: unit::LR,
    }
};

/// The class letter and number of a built-in name.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn named(name: &[u8]) -> Option<(u8, u8)> {
    let (letter, number) = match *name {
        [letter, digit @ b'0'..=b'9'] => (letter | 0x20, digit - b'0'),
        [letter, tens @ b'1'..=b'3', ones @ b'0'..=b'9'] => (letter | 0x20, (tens - b'0') * 10 + (ones - b'0')),
        [first, second] => match &[first | 0x20, second | 0x20] {
            b"sp" => (b'r', 13),
            b"lr" => (b'r', 14),
            b"pc" => (b'r', 15),
            b"ip" => (b'r', 12),
            b"fp" => (b'r', 11),
            b"sl" => (b'r', 10),
            b"sb" => (b'r', 9),
            b"wr" => (b'r', 7),
            b"zr" => return Some((b'z', 15)),
            _ => return None,
        },
        _ => return None,
    };
    match (letter, number) {
        (b'r' | b'd', 0..16) | (b's', 0..32) | (b'q', 0..8) => Some((letter, number)),
        (b'a', 1..=4) => Some((b'r', number - 1)),
        (b'v', 1..=8) => Some((b'r', number + 3)),
        _ => None,
    }
}

/// Takes a built-in name, or one that `.req` gave.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn read_name(scanner: &mut Scanner) -> Option<(u8, u8)> {
    // An offset register may have its sign, and any register a `%`.
    scanner.at += usize::from(matches!(scanner.peek(), b'+' | b'%'));
    let word = scanner.word();
    named(word).or_else(|| word.first().and_then(|_| named(scanner.context.register_alias(word)?)))
}

fn lanes(class: &Class) -> i64 {
    (if class.letter == b'Q' { 4 } else { 2 }) << class.inner_bits
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn read(class: &Class, scanner: &mut Scanner) -> Option<i64> {
    let (letter, number) = read_name(scanner)?;
    match (class.letter, letter) {
        (wanted, _) if wanted == letter => Some(number.into()),
        (b'z', b'r') if number != 15 => Some(number.into()),
        (b'Q', b'q') | (b'D', b'd') if scanner.eat(b'[') => {
            scanner.eat(b'#');
            let lane = scanner.constant().filter(|lane| (0..lanes(class)).contains(lane))?;
            scanner.eat(b']').then_some(i64::from(number) * lanes(class) + lane)
        }
        _ => None,
    }
}

pub fn write(class: &Class, number: i64, out: &mut dyn Write) -> fmt::Result {
    let letter = char::from(class.letter | 0x20);
    match (class.letter, number) {
        (b'r' | b'z', 13) => out.write_str("sp"),
        (b'r' | b'z', 14) => out.write_str("lr"),
        (b'r', 15) => out.write_str("pc"),
        (b'z', 15) => out.write_str("zr"),
        (b'z', _) => write!(out, "r{number}"),
        (b'Q' | b'D', _) => write!(out, "{letter}{}[{}]", number / lanes(class), number % lanes(class)),
        _ => write!(out, "{letter}{number}"),
    }
}

const WHOLE: [&Class; 4] = [class::R, class::S, class::D, class::Q];

pub fn by_name(name: &[u8]) -> Option<Register> {
    let (letter, number) = named(name)?;
    WHOLE.iter().find(|class| class.letter == letter).map(|class| class.register(number.into()))
}

pub fn classify(register: Register) -> Option<(&'static Class, i64)> {
    let classes = match register.first.0 {
        0..16 => &WHOLE[..1],
        32..64 => &WHOLE[1..],
        _ => return None,
    };
    classes.iter().find_map(|&class| Some((class, class.number(register, 0)?)))
}
