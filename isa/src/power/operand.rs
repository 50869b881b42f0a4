//! The operands that POWER spells, stores or acts on in a way of its own.

use super::{reference, unit};
use crate::{
    Argument, Effects, Flow, Unit, Units,
    engine::{Field, Scanner, Term},
};

/// What `kind=` and `codec=` name in the tables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    /// The low half of the instruction.
    Half,
    /// The same, but for its low bits.
    AlignedHalf,
    /// The targets of branches.
    Far,
    FarAbsolute,
    Near,
    NearAbsolute,
    /// A near target whose one-bit hint depends on its direction.
    Likely,
    Unlikely,
    /// A call's target, when `@plt` follows later in the syntax.
    ThroughTable,
    /// The variable that `@tls`, `@tlsgd` or `@tlsld` marks an instruction with.
    ThreadOffset,
    GlobalDynamic,
    LocalDynamic,
    /// The options of `bc`, which may count.
    Options,
    /// The number of a special register.
    Special,
    /// A bit for each condition field that is written.
    SetFields,
    /// The same with one bit set, for a field that is written or read.
    SetField,
    GetField,
    /// The first register that `lmw` writes or `stmw` reads.
    LoadedFrom,
    StoredFrom,
}

impl Kind {
    /// Whether the row's syntax spells the operator, so that the operand must leave it alone.
    pub fn is_before_literal_operator(self) -> bool {
        matches!(self, Self::ThroughTable | Self::ThreadOffset | Self::GlobalDynamic | Self::LocalDynamic)
    }
}

pub fn read_term(field: &Field<Kind>, scanner: &mut Scanner) -> Option<Term> {
    scanner.peek();
    let start = scanner.at;
    let (mut argument, mut operator) = (scanner.expression()?, 0);
    if scanner.peek() == b'@' && !field.kind.is_before_literal_operator() {
        let before = &scanner.text[start..scanner.at];
        operator = reference::read_operator(scanner)?;
        if matches!(scanner.peek(), b'+' | b'-') {
            // `x@l+4` means `x+4@l`.
            let (whole, length) = scanner.context.expression(&[before, scanner.rest()].concat()).ok()?;
            (argument, scanner.at) = (whole, scanner.at + length.checked_sub(before.len())?);
        }
    }
    match argument {
        Argument::Constant(value) if reference::is_arithmetic(operator) => {
            Some(as_signed(field, reference::apply_operator(field, operator, value)).into())
        }
        Argument::Constant(_) => None,
        Argument::Symbolic(_) => Some(Term { argument, operator }),
    }
}

/// Reads `0xffff8000` as the negative word that 32-bit code means by it.
fn as_signed(field: &Field<Kind>, value: i64) -> i64 {
    u32::try_from(value).ok().filter(|_| field.min() < 0).map_or(value, |word| (word as i32).into())
}

pub fn encode(kind: Kind, value: i64) -> Option<u32> {
    match kind {
        // The bit reverses the usual guess, which is that a branch is taken if it goes backward.
        Kind::Likely | Kind::Unlikely => {
            let reversed = (value < 0) != (kind == Kind::Likely);
            (value % 4 == 0).then_some(u32::from(reversed) << 14 | (value >> 2) as u32 & 0x3fff)
        }
        _ => u8::try_from(value).ok().filter(|mask| mask.is_power_of_two()).map(u32::from),
    }
}

pub fn decode(kind: Kind, stored: u32) -> i64 {
    if matches!(kind, Kind::Likely | Kind::Unlikely) { ((stored << 2) as i16).into() } else { stored.into() }
}

/// The effects of an operand whose value is not known yet.
pub fn add_possible_effects(kind: Kind, effects: &mut Effects) {
    if kind == Kind::Special {
        let named: Units = [unit::LR, unit::CTR, unit::XER, unit::CA].into_iter().collect();
        (effects.reads, effects.writes) = (effects.reads | named, effects.writes | named);
    }
}

pub fn add_effects(kind: Kind, value: i64, effects: &mut Effects) {
    let fields = || (0..8).filter(|field| value << field & 0x80 != 0).map(|field| Unit(unit::CR0.0 + field));
    let upward = || Units::run(Unit(value as u8), 32 - value as u8);
    match kind {
        // A number names no label that the target could be followed to.
        Kind::Far | Kind::FarAbsolute | Kind::Near | Kind::NearAbsolute | Kind::Likely | Kind::Unlikely => {
            effects.pinned = true;
            effects.flow = if effects.flow == Flow::Call { Flow::Call } else { Flow::Indirect };
        }
        Kind::Options if value & 4 == 0 => {
            (effects.reads, effects.writes) = (effects.reads | unit::CTR, effects.writes | unit::CTR)
        }
        Kind::SetFields | Kind::SetField => effects.writes |= fields().collect::<Units>(),
        Kind::GetField => effects.reads |= fields().collect::<Units>(),
        Kind::LoadedFrom => effects.writes |= upward(),
        Kind::StoredFrom => effects.reads |= upward(),
        _ => {}
    }
}
