//! Register names and the calling convention.

use core::fmt::{self, Write};

use super::unit;
use crate::{
    Convention, Register, Unit, Units,
    engine::{Class, Scanner},
};

pub mod class {
    use super::{Class, unit};

    const fn class(letter: u8, first: crate::Unit, description: &'static str) -> Class {
        Class { letter, first, count: 1, inner_bits: 0, description }
    }

    pub const X: &Class = &class(b'x', unit::ZERO, "a general register");
    pub const F: &Class = &class(b'f', unit::F0, "a float register");
    pub const V: &Class = &class(b'v', unit::V0, "a vector register");
}

/// The convention's names: a prefix, its first number, and the first register and count of the run that it covers.
const RUNS: [(&str, u8, u8, u8); 10] = [
    ("a", 0, 10, 8),
    ("s", 0, 8, 2),
    ("s", 2, 18, 10),
    ("t", 0, 5, 3),
    ("t", 3, 28, 4),
    ("fa", 0, 42, 8),
    ("fs", 0, 40, 2),
    ("fs", 2, 50, 10),
    ("ft", 0, 32, 8),
    ("ft", 8, 60, 4),
];

const FIRST_NAMES: [&str; 5] = ["zero", "ra", "sp", "gp", "tp"];

/// The unit that a name stands for, in either case.
#[inline(always)]
pub fn named(name: &[u8]) -> Option<Unit> {
    let (letters, number) = match *name {
        [ref letters @ .., tens @ b'1'..=b'3', ones @ b'0'..=b'9'] => (letters, 10 * (tens - b'0') + ones - b'0'),
        [ref letters @ .., ones @ b'0'..=b'9'] => (letters, ones - b'0'),
        _ if name.eq_ignore_ascii_case(b"fp") => return Some(Unit(8)),
        _ => {
            return (0..)
                .zip(FIRST_NAMES)
                .find(|known| known.1.as_bytes().eq_ignore_ascii_case(name))
                .map(|known| Unit(known.0));
        }
    };
    let is = |prefix: &str| prefix.len() == letters.len() && prefix.bytes().zip(letters).all(|(a, b)| a == b | 0x20);
    for (prefix, lowest, first, count) in RUNS {
        if is(prefix) && number.wrapping_sub(lowest) < count {
            return Some(Unit(first + number - lowest));
        }
    }
    let file = ["x", "f", "v"].into_iter().position(is)?;
    (number < 32).then_some(Unit(32 * file as u8 + number))
}

#[inline(always)]
pub fn read(class: &Class, scanner: &mut Scanner) -> Option<i64> {
    let number = named(scanner.word())?.0.wrapping_sub(class.first.0);
    (number < 32).then_some(number.into())
}

pub fn write(class: &Class, number: i64, out: &mut dyn Write) -> fmt::Result {
    let unit = class.first.0.wrapping_add(number as u8);
    let run = RUNS.iter().find(|&&(.., first, count)| (first..first + count).contains(&unit));
    match (FIRST_NAMES.get(usize::from(unit)), run) {
        (Some(name), _) => out.write_str(name),
        (_, Some((prefix, lowest, first, _))) if number < 32 => write!(out, "{prefix}{}", lowest + unit - first),
        _ => write!(out, "{}{number}", char::from(class.letter)),
    }
}

pub fn classify(register: Register) -> Option<(&'static Class, i64)> {
    let class = [class::X, class::F, class::V].get(usize::from(register.first.0 / 32)).copied()?;
    Some((class, class.number(register, 0)?))
}

const fn run(first: u8, count: u8) -> Units {
    Units::run(Unit(first), count)
}

/// The general registers that the E base lacks.
pub const UPPER: Units = run(16, 16);

/// The registers in which the vector convention passes values: `v0` and `v8` to `v23`.
const VECTOR_VALUES: Units = run(64, 1).and(run(72, 16));

pub static CONVENTION: Convention = Convention {
    all: run(1, unit::FFLAGS.0),
    general: run(1, 1).and(run(5, 27)),
    vector: run(32, 64),
    flags: Units::NONE,
    sticky: Units::of(unit::VXSAT).and(Units::of(unit::FFLAGS)),
    // The static chain is in `t2`, or in `t3` where `t2` holds landing pad labels.
    arguments: run(10, 8).and(run(42, 8)).and(run(7, 1)).and(run(28, 1)).and(VECTOR_VALUES),
    results: run(10, 2).and(run(42, 2)).and(VECTOR_VALUES),
    preserved: run(2, 3).and(run(8, 2)).and(run(18, 10)).and(run(40, 2)).and(run(50, 10)).and(Units::of(unit::FRM)),
    stack_pointer: Unit(2),
    link: Unit(1),
};
