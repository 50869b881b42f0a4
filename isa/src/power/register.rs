//! The names of POWER's registers, and the calling conventions.

use super::unit::{self, CR0, V0, VS0};
use crate::{
    Convention, Register, Unit, Units,
    engine::{Class, Scanner},
};

pub mod class {
    use super::{CR0, Class, Unit, V0, VS0};

    const fn of(letter: u8, first: Unit, count: u8, inner_bits: u8, description: &'static str) -> Class {
        Class { letter, first, count, inner_bits, description }
    }

    pub const R: &Class = &of(b'r', Unit(0), 1, 0, "a general register");
    pub const F: &Class = &of(b'f', VS0, 1, 0, "a float register");
    pub const V: &Class = &of(b'v', V0, 1, 0, "a vector register");
    pub const X: &Class = &of(b'x', VS0, 1, 0, "a vector-scalar register");
    pub const CR: &Class = &of(b'c', CR0, 1, 0, "a condition field");
    pub const BIT: &Class = &of(b'b', CR0, 1, 2, "a condition bit");
    pub const RR: &Class = &of(b'r', Unit(0), 2, 1, "an even general register");
    pub const FF: &Class = &of(b'f', VS0, 2, 1, "an even float register");
}

const fn run(first: u8, count: u8) -> Units {
    Units::run(Unit(first), count)
}

const fn floats(first: u8, count: u8) -> Units {
    run(VS0.0 + first, count)
}

const fn vectors(first: u8, count: u8) -> Units {
    run(V0.0 + first, count)
}

/// ELFv2. A global entry reads its own address in r12, and r11 is the static chain.
pub const CONVENTION_64: Convention = Convention {
    all: run(0, unit::FLOAT_MODE.0 + 1),
    general: run(0, 1).and(run(3, 10)).and(run(14, 18)),
    vector: floats(0, 64),
    flags: run(CR0.0, 8).and(Units::of(unit::CA)),
    sticky: Units::of(unit::XER).and(Units::of(unit::FLOAT_STICKY)),
    arguments: run(2, 11).and(floats(1, 13)).and(vectors(2, 12)),
    results: run(3, 2).and(floats(1, 9)).and(vectors(2, 8)),
    preserved: run(1, 2)
        .and(run(13, 19))
        .and(floats(14, 18))
        .and(vectors(20, 12))
        .and(run(CR0.0 + 2, 3))
        .and(Units::of(unit::FLOAT_MODE)),
    stack_pointer: Unit(1),
    link: unit::LR,
};

/// System V. A bit of cr1 tells a variadic function whether it has float arguments.
pub const CONVENTION_32: Convention = Convention {
    // A call through the PLT finds it by r30.
    arguments: run(3, 9).and(run(30, 1)).and(floats(1, 8)).and(vectors(2, 12)).and(run(CR0.0 + 1, 1)),
    results: run(3, 8).and(floats(1, 8)).and(vectors(2, 1)),
    ..CONVENTION_64
};

/// The class letter and number of a name such as `r3`, `f.1` or `cr7`.
fn named(name: &[u8]) -> Option<(u8, i64)> {
    let (prefix, digits) = name.split_at(name.iter().position(u8::is_ascii_digit).unwrap_or(name.len()));
    let prefix = prefix.strip_suffix(b".").unwrap_or(prefix);
    let is = |text: &&str| prefix.eq_ignore_ascii_case(text.as_bytes());
    if digits.is_empty() {
        return [("sp", 1), ("rtoc", 2)].iter().find(|(text, _)| is(text)).map(|&(_, number)| (b'r', number));
    }
    let classes = [("r", b'r', 32), ("f", b'f', 32), ("v", b'v', 32), ("vs", b'x', 64), ("cr", b'c', 8)];
    let &(_, letter, count) = classes.iter().find(|(text, ..)| is(text))?;
    Some((letter, str::from_utf8(digits).ok()?.parse().ok().filter(|&number| number < count)?))
}

#[inline(always)]
pub fn read(class: &Class, scanner: &mut Scanner) -> Option<i64> {
    scanner.peek();
    scanner.plain_number().or_else(|| read_spelled(class, scanner))
}

fn read_spelled(class: &Class, scanner: &mut Scanner) -> Option<i64> {
    let start = scanner.at;
    if class.letter == b'b' {
        if let Some(bit) = read_bit(scanner) {
            return Some(bit);
        }
    } else {
        scanner.eat(b'%');
        if let Some((letter, number)) = named(scanner.word()) {
            return (letter == class.letter).then_some(number);
        }
    }
    scanner.at = start;
    scanner.constant()
}

/// Reads a sum of products such as `4*cr1+eq`.
fn read_bit(scanner: &mut Scanner) -> Option<i64> {
    let (mut sum, mut product) = (0, 1);
    loop {
        scanner.eat(b'%');
        let word = scanner.word();
        let bit = ["lt", "gt", "eq", "so", "un"].iter().position(|name| word.eq_ignore_ascii_case(name.as_bytes()));
        let factor = match (bit, named(word), word) {
            (Some(bit), ..) => bit.min(3) as i64,
            (_, Some((b'c', field)), _) => field,
            (.., &[digit @ b'0'..=b'9']) => (digit - b'0').into(),
            _ => return None,
        };
        product = (product * factor).min(i32::MAX.into());
        if !scanner.eat(b'*') {
            (sum, product) = (sum + product, 1);
            if !scanner.eat(b'+') {
                return matches!(scanner.peek(), 0 | b',').then_some(sum);
            }
        }
    }
}

const WHOLE: [(&Class, u8); 5] = [(class::R, 32), (class::F, 32), (class::V, 32), (class::X, 64), (class::CR, 8)];

pub fn by_name(name: &[u8]) -> Option<Register> {
    let name = name.strip_prefix(b"%").unwrap_or(name);
    let special = [("lr", unit::LR), ("ctr", unit::CTR), ("xer", unit::XER)];
    if let Some(&(_, unit)) = special.iter().find(|(text, _)| name.eq_ignore_ascii_case(text.as_bytes())) {
        return Some(unit.into());
    }
    let (letter, number) = named(name)?;
    WHOLE.iter().find(|(class, _)| class.letter == letter).map(|(class, _)| class.register(number))
}

pub fn classify(register: Register) -> Option<(&'static Class, i64)> {
    let number = |&(class, count): &(&'static Class, u8)| {
        class.number(register.first.into(), 0).filter(|&number| number < count.into()).map(|number| (class, number))
    };
    WHOLE.iter().find_map(number)
}

pub fn dwarf_number(unit: Unit) -> Option<u16> {
    let number = match unit {
        Unit(0..64) => unit.0,
        Unit(64..96) => unit.0 - V0.0 + 77,
        Unit(96..104) => unit.0 - CR0.0 + 68,
        unit::LR => 65,
        unit::CTR => 66,
        unit::XER => 76,
        _ => return None,
    };
    Some(number.into())
}
