//! Operands that a table cannot describe by itself.

use core::fmt::{self, Write};

use super::{constants, csr, reference, register, stack, unit};
use crate::{
    Access, Argument, Effects, Unit, Units,
    engine::{Field, Scanner, Term, token},
};

#[derive(Clone, Copy)]
pub enum Kind {
    Plain,
    /// Takes `%lo` and its relatives.
    Low,
    /// The same before `(register)`, where it may be left out.
    LoadOffset,
    StoreOffset,
    /// May be left out too, but takes no operator.
    ShortOffset,
    /// Takes `%hi` and its relatives.
    High,
    /// The operand of `c.lui`: twenty bits that six stand for.
    ShortUpper,
    /// `%tprel_add`.
    ThreadPointer,
    /// A branch target with this relocation.
    Jump(u8),
    /// The symbol of an `auipc` pair, with the relocation of the `auipc`.
    Pair(u8),
    Rounding,
    /// One side of a fence.
    Accesses,
    Csr(Access),
    VectorType,
    Mask,
    /// The first register of a vector group, whose size the configuration decides.
    Group(Access),
    /// The first of this many vector registers.
    Span(u8, Access),
    /// The major opcode of an `.insn`.
    Opcode,
    /// A register of any file, in an `.insn`.
    AnyRegister,
    /// The operand of `fli`.
    FloatConstant,
    /// The list of a push or pop.
    SavedRegisters(Access),
    /// How far that moves the stack, with the signed bytes of one register.
    StackStep(i8),
}

const ACCESS_LETTERS: &[u8; 4] = b"iorw";
const GROUPINGS: [&str; 8] = ["m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"];
const WIDTHS: [&str; 4] = ["e8", "e16", "e32", "e64"];
/// The parts of a vector type in the order that they are written, each with its place.
const TYPE_PARTS: [(&[&str], u8); 4] = [(&WIDTHS, 3), (&GROUPINGS, 0), (&["tu", "ta"], 6), (&["mu", "ma"], 7)];

/// The major opcodes in order, with a dash for those that longer instructions have.
const OPCODES: &str = "LOAD LOAD_FP CUSTOM_0 MISC_MEM OP_IMM AUIPC OP_IMM_32 - STORE STORE_FP CUSTOM_1 AMO OP LUI OP_32 - \
    MADD MSUB NMSUB NMADD OP_FP OP_V CUSTOM_2 - BRANCH JALR - JAL SYSTEM - CUSTOM_3";

/// Whether a register in parentheses is next.
fn is_at_base(scanner: &mut Scanner) -> bool {
    let start = scanner.at;
    let found = scanner.eat(b'(') && register::named(scanner.word()).is_some() && scanner.eat(b')');
    scanner.at = start;
    found
}

#[inline(always)]
pub fn read_token(scanner: &mut Scanner) -> Option<(u8, i64)> {
    if scanner.peek() <= b'9' {
        return scanner.plain_number().filter(|&value| value <= i32::MAX.into()).map(|value| (token::NUMBER, value));
    }
    register::named(scanner.word()).map(|unit| (1 + unit.0 / 32, (unit.0 % 32).into()))
}

#[inline(always)]
pub fn read_term(field: &Field<Kind>, is_narrow: bool, scanner: &mut Scanner) -> Option<Term> {
    let mut term = match (scanner.peek(), field.kind) {
        (b'%', _) => with_operator(field, scanner)?,
        (b'(', Kind::LoadOffset | Kind::StoreOffset | Kind::ShortOffset) if is_at_base(scanner) => 0.into(),
        (_, Kind::Jump(_) | Kind::Pair(_)) => {
            let argument = scanner.expression()?;
            scanner.eat_text("@plt");
            // A number in place of a datum's symbol is an offset that lacks its base, or a constant for `la`.
            let takes_numbers = matches!(field.kind, Kind::Jump(_) | Kind::Pair(reference::relocation::CALL_PLT));
            return (takes_numbers || matches!(argument, Argument::Symbolic(_)))
                .then_some(Term { argument, operator: 0 });
        }
        (b'0'..=b'9' | b'-', _) => Term { argument: scanner.expression()?, operator: 0 },
        _ => {
            // Rows for an immediate are tried on registers, which must not become symbols.
            let start = scanner.at;
            let word = scanner.word();
            scanner.at = start;
            // In upper case, the name may well be a constant's.
            if word.first().is_some_and(u8::is_ascii_lowercase)
                && register::named(word).is_some_and(|unit| unit < unit::F0)
            {
                return None;
            }
            Term { argument: scanner.expression()?, operator: 0 }
        }
    };
    // On a 32-bit target, all ones is minus one, but GNU as does not compress it.
    let is_narrow = is_narrow && matches!(field.kind, Kind::Low | Kind::LoadOffset | Kind::StoreOffset);
    if let (Argument::Constant(value @ 0..=0xffff_ffff), true) = (&mut term.argument, is_narrow) {
        *value = (*value as i32).into();
    }
    Some(term)
}

fn with_operator(field: &Field<Kind>, scanner: &mut Scanner) -> Option<Term> {
    scanner.at += 1;
    let operator = reference::read_operator(scanner)?;
    let needs_linker = reference::reference(field, operator)?.needs_linker;
    // As in GNU as, the operator applies to all that follows: `%lo(x)+4` is `%lo(x+4)`.
    match scanner.expression()? {
        Argument::Constant(value) if !needs_linker => Some(reference::apply_operator(operator, value).into()),
        constant @ Argument::Constant(_) => {
            Some(Term { argument: Argument::Symbolic(scanner.context.group(&[constant])), operator })
        }
        argument => Some(Term { argument, operator }),
    }
}

pub fn read_own(kind: Kind, scanner: &mut Scanner) -> Option<Term> {
    let start = scanner.at;
    let known = match kind {
        Kind::AnyRegister => return register::named(scanner.word()).map(|unit| i64::from(unit.0 % 32).into()),
        Kind::FloatConstant => return constants::read(scanner).map(Term::from),
        Kind::SavedRegisters(_) => return stack::read(scanner).map(Term::from),
        Kind::Accesses => accesses(scanner.word()),
        Kind::Csr(_) => csr::named(scanner.word()).map(i64::from),
        Kind::VectorType => vector_type(scanner),
        _ => match scanner.word() {
            [b'C', quadrant @ b'0'..=b'2'] => Some((quadrant - b'0').into()),
            word => OPCODES.split(' ').position(|name| name.as_bytes() == word).map(|index| (index as i64) << 2 | 3),
        },
    };
    let value = known.or_else(|| {
        scanner.at = start;
        scanner.constant()
    });
    value.map(Term::from)
}

fn accesses(word: &[u8]) -> Option<i64> {
    let mut letters = ACCESS_LETTERS.iter().zip([8, 4, 2, 1]);
    let bits = word.iter().map(|letter| letters.find(|known| *known.0 == letter | 0x20).map(|known| known.1));
    bits.sum::<Option<i64>>().filter(|&set| set != 0)
}

/// Reads `e32, m2, ta, ma`, any part of which may be left out.
fn vector_type(scanner: &mut Scanner) -> Option<i64> {
    let mut bits = None;
    for (names, place) in TYPE_PARTS {
        let start = scanner.at;
        let word = (bits.is_none() || scanner.eat(b',')).then(|| scanner.word()).filter(|word| !word.is_empty());
        match word.and_then(|word| names.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(word))) {
            Some(index) => bits = Some(bits.unwrap_or(0) | (index as i64) << place),
            None => scanner.at = start,
        }
    }
    bits
}

pub fn write_own(kind: Kind, value: i64, out: &mut dyn Write) -> fmt::Result {
    match kind {
        Kind::AnyRegister => register::write(register::class::X, value, out),
        Kind::FloatConstant => constants::write(value, out),
        Kind::SavedRegisters(_) => stack::write(value, out),
        Kind::Csr(_) => csr::write(value as u16, out),
        Kind::Accesses if value != 0 => {
            let mut letters = ACCESS_LETTERS.iter().zip([8, 4, 2, 1]).filter(|letter| value & letter.1 != 0);
            letters.try_for_each(|(&letter, _)| out.write_char(letter.into()))
        }
        Kind::VectorType if value & !0xdf == 0 && value & 7 != 4 => {
            let [width, grouping, tail, mask] =
                TYPE_PARTS.map(|(names, place)| names[(value >> place) as usize % names.len()]);
            write!(out, "{width}, {grouping}, {tail}, {mask}")
        }
        _ => write!(out, "{value}"),
    }
}

pub fn describe(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::ShortUpper => "from 1 to 31, or from 0xfffe0 to 0xfffff",
        Kind::ThreadPointer => "`%tprel_add(symbol)`",
        Kind::Pair(_) => "a symbol",
        Kind::Accesses => "some of the letters `iorw`, in that order",
        Kind::Csr(_) => "a control and status register, or a number from 0 to 4095",
        Kind::VectorType => "a vector type such as `e32, m1, ta, ma`",
        Kind::Opcode => "a major opcode",
        Kind::AnyRegister => "a register",
        Kind::FloatConstant => "`min`, `inf`, `nan` or one of the 29 numbers that `fli` can load",
        Kind::SavedRegisters(_) => "`{ra}`, `{ra, s0}`, or `{ra, s0-sN}` for any N but 10",
        Kind::StackStep(_) => "the list's bytes rounded up to 16, plus 0, 16, 32 or 48; negative for a push",
        _ => return None,
    })
}

pub fn add_effects(kind: Kind, value: Option<i64>, effects: &mut Effects) {
    const DYNAMIC: i64 = 7;
    let mut vectors = |first: i64, count: i64, access| {
        let units = Units::run(Unit(unit::V0.0 + first as u8), count.min(32 - first) as u8);
        effects.reads |= if access == Access::Write { Units::NONE } else { units };
        effects.writes |= if access == Access::Read { Units::NONE } else { units };
    };
    match (kind, value) {
        // A group is aligned to its size, so its first register bounds it.
        (Kind::Group(access), Some(first)) => vectors(first, 1 << first.trailing_zeros().min(3), access),
        (Kind::Span(count, access), Some(first)) => vectors(first, count.into(), access),
        (Kind::SavedRegisters(Access::Read), Some(list)) => effects.reads |= stack::units(list),
        (Kind::SavedRegisters(_), Some(list)) => effects.writes |= stack::units(list),
        (Kind::Mask, Some(0)) => effects.reads |= unit::V0,
        (Kind::Rounding, Some(DYNAMIC)) => effects.reads |= unit::FRM,
        (Kind::Csr(access), Some(number)) => csr::add_effects(number, access, effects),
        (Kind::Opcode, _) => (effects.reads, effects.writes) = (register::CONVENTION.all, register::CONVENTION.all),
        _ => {}
    }
}
