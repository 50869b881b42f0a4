//! Pseudo-instructions that stand for a sequence which depends on their operands, exactly as GNU as expands them.

use core::fmt::{self, Write};

use super::{
    RiscV, feature,
    register::{self, class},
};
use crate::{
    Expansion,
    engine::{Dialect, Filter, Scanner, select},
};

type Expander = fn(&mut Sequence, &mut Scanner) -> Option<()>;

const SEQUENCES: &[(&str, Expander)] = &[
    ("li", constant),
    ("la", constant),
    ("lla", constant),
    ("sext.b", |sequence, scanner| extend(sequence, scanner, 8, 'a')),
    ("sext.h", |sequence, scanner| extend(sequence, scanner, 16, 'a')),
    ("zext.h", |sequence, scanner| extend(sequence, scanner, 16, 'l')),
    ("zext.w", |sequence, scanner| extend(sequence, scanner, 32, 'l')),
    ("vmsge.vx", |sequence, scanner| at_least(sequence, scanner, "")),
    ("vmsgeu.vx", |sequence, scanner| at_least(sequence, scanner, "u")),
];

struct Sequence<'d> {
    dialect: &'d RiscV,
    filter: Filter,
    instructions: Expansion,
}

impl Sequence<'_> {
    fn is_wide(&self) -> bool {
        self.filter.features.has(feature::RV64)
    }

    /// Adds an instruction, in the form that it would get in the source.
    fn push(&mut self, outer: &mut Scanner, statement: fmt::Arguments) -> Option<()> {
        let mut text = heapless::String::<48>::new();
        text.write_fmt(statement).ok()?;
        let mut scanner = Scanner::new(text.as_bytes(), outer.context);
        let mnemonic = RiscV::TABLES.find(scanner.word())?;
        self.instructions.push(select(self.dialect, &mnemonic, self.filter, &mut scanner)?.0).ok()
    }

    fn load(&mut self, scanner: &mut Scanner, to: i64, value: i64) -> Option<()> {
        let low = value << 52 >> 52;
        let high = value.wrapping_sub(low);
        if i32::try_from(value).is_err() {
            let shift = high.trailing_zeros();
            self.load(scanner, to, high >> shift)?;
            self.push(scanner, format_args!("slli x{to},x{to},{shift}"))?;
            return if low == 0 { Some(()) } else { self.push(scanner, format_args!("addi x{to},x{to},{low}")) };
        }
        if high != 0 {
            self.push(scanner, format_args!("lui x{to},{}", high as u32 >> 12))?;
        }
        if low != 0 || high == 0 {
            let (width, from) = (if self.is_wide() { "w" } else { "" }, if high == 0 { 0 } else { to });
            self.push(scanner, format_args!("addi{width} x{to},x{from},{low}"))?;
        }
        Some(())
    }
}

pub fn is_sequence(mnemonic: &[u8]) -> bool {
    SEQUENCES.iter().any(|row| row.0.as_bytes() == mnemonic)
}

/// The instructions that the statement stands for. A failure leaves the scanner in place.
pub fn expand(dialect: &RiscV, mnemonic: &[u8], filter: Filter, scanner: &mut Scanner) -> Option<Expansion> {
    let (start, (_, expander)) = (scanner.at, SEQUENCES.iter().find(|row| row.0.as_bytes() == mnemonic)?);
    let mut sequence = Sequence { dialect, filter, instructions: Expansion::new() };
    let fits = expander(&mut sequence, scanner).is_some() && scanner.peek() == 0 && scanner.rest().is_empty();
    scanner.at = start;
    fits.then_some(sequence.instructions)
}

/// Reads a register and the comma after it.
fn leading(class: &crate::engine::Class, scanner: &mut Scanner) -> Option<i64> {
    register::read(class, scanner).filter(|_| scanner.eat(b','))
}

fn constant(sequence: &mut Sequence, scanner: &mut Scanner) -> Option<()> {
    let (to, value) = (leading(class::X, scanner)?, scanner.constant()?);
    let value =
        if sequence.is_wide() { value } else { (value.unsigned_abs() >> 32 == 0).then_some(value as i32)?.into() };
    sequence.load(scanner, to, value)
}

fn extend(sequence: &mut Sequence, scanner: &mut Scanner, bits: u8, fill: char) -> Option<()> {
    let (to, from) = (leading(class::X, scanner)?, register::read(class::X, scanner)?);
    let shift = Some(if sequence.is_wide() { 64 } else { 32 } - bits).filter(|&shift| shift > 0)?;
    sequence.push(scanner, format_args!("slli x{to},x{from},{shift}"))?;
    sequence.push(scanner, format_args!("sr{fill}i x{to},x{to},{shift}"))
}

/// There is no "at least" against a scalar, so "less than" is inverted among the active elements.
fn at_least(sequence: &mut Sequence, scanner: &mut Scanner, sign: &str) -> Option<()> {
    let (to, vector, scalar) =
        (leading(class::V, scanner)?, leading(class::V, scanner)?, register::read(class::X, scanner)?);
    if !scanner.eat(b',') {
        sequence.push(scanner, format_args!("vmslt{sign}.vx v{to},v{vector},x{scalar}"))?;
        return sequence.push(scanner, format_args!("vmnand.mm v{to},v{to},v{to}"));
    }
    scanner.eat_text("v0.t").then_some(())?;
    let has_spare = scanner.eat(b',');
    let less = Some(if has_spare { register::read(class::V, scanner)? } else { to }).filter(|&less| less != 0)?;
    sequence.push(scanner, format_args!("vmslt{sign}.vx v{less},v{vector},x{scalar},v0.t"))?;
    match (has_spare, to) {
        (false, _) => sequence.push(scanner, format_args!("vmxor.mm v{to},v{to},v0")),
        (true, 0) => sequence.push(scanner, format_args!("vmandn.mm v0,v0,v{less}")),
        (true, _) => {
            sequence.push(scanner, format_args!("vmandn.mm v{less},v0,v{less}"))?;
            sequence.push(scanner, format_args!("vmandn.mm v{to},v{to},v0"))?;
            sequence.push(scanner, format_args!("vmor.mm v{to},v{less},v{to}"))
        }
    }
}
