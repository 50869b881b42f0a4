//! POWER's `@` operators, and the relocation that each gives a field.
//!
//! Most operators are a base, which says what is measured, and then a part, which says which 16 bits are taken.
//! Such an operator's number is ten times its base's index plus its part's.

use core::fmt::{self, Write};

use object::elf::{self, RelocationType};

use super::operand::Kind;
use crate::engine::{Field, Reference, Scanner};

/// Each part's spelling and shift, and whether it allows for the sign of the lowest part.
const PARTS: [(&str, u8, bool); 10] = [
    ("", 0, false),
    ("@l", 0, false),
    ("@h", 16, false),
    ("@ha", 16, true),
    ("@higher", 32, false),
    ("@highera", 32, true),
    ("@highest", 48, false),
    ("@highesta", 48, true),
    ("@high", 16, false),
    ("@higha", 16, true),
];

/// ELF numbers the relocations of a base's parts in runs, in the order of [`PARTS`].
struct Base {
    name: &'static str,
    /// The relocation of `@l`, where both sizes of ELF have the same number.
    low: RelocationType,
    /// In 64-bit ELF, that of `@l` in a field whose low bits are opcode.
    low_aligned: Option<RelocationType>,
    /// In 64-bit ELF, those of `@higher` and `@high`.
    upper: Option<(RelocationType, RelocationType)>,
}

const fn base(name: &'static str, low: RelocationType, low_aligned: Option<RelocationType>) -> Base {
    Base { name, low, low_aligned, upper: None }
}

const BASES: [Base; 11] = [
    Base {
        upper: Some((elf::R_PPC64_ADDR16_HIGHER, elf::R_PPC64_ADDR16_HIGH)),
        ..base("", elf::R_PPC64_ADDR16_LO, Some(elf::R_PPC64_ADDR16_LO_DS))
    },
    base("@toc", elf::R_PPC64_TOC16_LO, Some(elf::R_PPC64_TOC16_LO_DS)),
    base("@plt", elf::R_PPC64_PLT16_LO, Some(elf::R_PPC64_PLT16_LO_DS)),
    base("@got", elf::R_PPC64_GOT16_LO, Some(elf::R_PPC64_GOT16_LO_DS)),
    base("@sectoff", elf::R_PPC64_SECTOFF_LO, Some(elf::R_PPC64_SECTOFF_LO_DS)),
    Base {
        upper: Some((elf::R_PPC64_TPREL16_HIGHER, elf::R_PPC64_TPREL16_HIGH)),
        ..base("@tprel", elf::R_PPC64_TPREL16_LO, Some(elf::R_PPC64_TPREL16_LO_DS))
    },
    Base {
        upper: Some((elf::R_PPC64_DTPREL16_HIGHER, elf::R_PPC64_DTPREL16_HIGH)),
        ..base("@dtprel", elf::R_PPC64_DTPREL16_LO, Some(elf::R_PPC64_DTPREL16_LO_DS))
    },
    base("@got@tlsgd", elf::R_PPC64_GOT_TLSGD16_LO, None),
    base("@got@tlsld", elf::R_PPC64_GOT_TLSLD16_LO, None),
    base("@got@tprel", elf::R_PPC64_GOT_TPREL16_LO_DS, Some(elf::R_PPC64_GOT_TPREL16_LO_DS)),
    base("@got@dtprel", elf::R_PPC64_GOT_DTPREL16_LO_DS, Some(elf::R_PPC64_GOT_DTPREL16_LO_DS)),
];

/// Operators that have no parts, numbered from [`LOCAL`] on.
const LONE: [&str; 4] = ["@local", "@notoc", "@sdarel", "@sda21"];
const TOC: usize = 1;
const PLT: u8 = 20;
const LOCAL: u8 = 110;
const NO_TOC: u8 = 111;
const SMALL_DATA: u8 = 112;
const SMALL_DATA_21: u8 = 113;
const REL24_NOTOC: RelocationType = RelocationType(116);

fn split(operator: u8) -> (usize, usize) {
    if operator < LOCAL { (usize::from(operator / 10), usize::from(operator % 10)) } else { (usize::MAX, 0) }
}

/// Takes the operator that the scanner stands at.
pub fn read_operator(scanner: &mut Scanner) -> Option<u8> {
    let rest = scanner.rest();
    let text = &rest[..rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'@').count()];
    scanner.at += text.len();
    let with_base = |(index, base): (usize, &Base)| {
        let (_, ending) = text.split_at_checked(base.name.len()).filter(|(start, _)| is(start, base.name))?;
        Some(index * 10 + PARTS.iter().position(|(part, ..)| is(ending, part))?)
    };
    let lone = || LONE.iter().position(|name| is(text, name)).map(|index| usize::from(LOCAL) + index);
    BASES.iter().enumerate().find_map(with_base).or_else(lone).map(|operator| operator as u8)
}

fn is(text: &[u8], name: &str) -> bool {
    text.eq_ignore_ascii_case(name.as_bytes())
}

pub fn write_operator(operator: u8, out: &mut dyn Write) -> fmt::Result {
    match split(operator) {
        (usize::MAX, _) => out.write_str(LONE[usize::from(operator - LOCAL)]),
        (base, part) => write!(out, "{}{}", BASES[base].name, PARTS[part].0),
    }
}

/// Whether the operator only takes a part, so that no linker is needed for a constant.
pub fn is_arithmetic(operator: u8) -> bool {
    operator < 10
}

pub fn apply_operator(field: &Field<Kind>, operator: u8, value: i64) -> i64 {
    let (_, part @ 1..) = split(operator) else { return value };
    let (_, shift, adjusted) = PARTS[part];
    let half = value.wrapping_add(if adjusted { 0x8000 } else { 0 }) >> shift;
    if field.min() < 0 { (half as i16).into() } else { (half as u16).into() }
}

fn half_word(operator: u8, is_aligned: bool, is_wide: bool) -> Option<RelocationType> {
    let (index, part) = split(operator);
    let base = BASES.get(index).filter(|_| operator != PLT && (is_wide || index != TOC))?;
    let (first, step) = match part {
        0 | 1 if is_aligned && is_wide => (base.low_aligned?.0 - 1, part),
        0..4 if !is_aligned || !is_wide => (base.low.0 - 1, part),
        4..8 if is_wide && !is_aligned => (base.upper?.0.0, part - 4),
        8.. if is_wide && !is_aligned => (base.upper?.1.0, part - 8),
        _ => return None,
    };
    Some(RelocationType(first + step as u32))
}

pub fn reference(field: &Field<Kind>, operator: u8, is_wide: bool) -> Option<Reference> {
    let either = |narrow, wide| if is_wide { wide } else { narrow };
    let relocation = match (field.kind, operator) {
        (Kind::Half, SMALL_DATA) if !is_wide => Some(elf::R_PPC_SDAREL16),
        (Kind::Half, SMALL_DATA_21) if !is_wide => Some(elf::R_PPC_EMB_SDA21),
        (Kind::Half | Kind::AlignedHalf, _) => Some(half_word(operator, field.kind == Kind::AlignedHalf, is_wide)?),
        (Kind::Far, PLT) | (Kind::ThroughTable, 0) => Some(either(elf::R_PPC_PLTREL24, elf::R_PPC64_REL24)),
        (Kind::Far, LOCAL) if !is_wide => Some(elf::R_PPC_LOCAL24PC),
        (Kind::Far, NO_TOC) if is_wide => Some(REL24_NOTOC),
        (_, 1..) => return None,
        (Kind::Far, _) => Some(elf::R_PPC_REL24),
        (Kind::FarAbsolute, _) => Some(elf::R_PPC_ADDR24),
        (Kind::Near | Kind::Likely | Kind::Unlikely, _) => Some(elf::R_PPC_REL14),
        (Kind::NearAbsolute, _) => Some(elf::R_PPC_ADDR14),
        (Kind::ThreadOffset, _) => Some(elf::R_PPC_TLS),
        (Kind::GlobalDynamic, _) => Some(either(elf::R_PPC_TLSGD, elf::R_PPC64_TLSGD)),
        (Kind::LocalDynamic, _) => Some(either(elf::R_PPC_TLSLD, elf::R_PPC64_TLSLD)),
        _ => None,
    };
    // The 32-bit target is the big-endian one.
    let is_second_half = !is_wide && matches!(field.kind, Kind::Half | Kind::AlignedHalf) && operator != SMALL_DATA_21;
    let needs_linker = !is_arithmetic(operator) && operator != LOCAL || field.kind.is_before_literal_operator();
    Some(Reference {
        origin: field.origin,
        relocation: relocation.map(|kind| kind.0),
        offset: 2 * u8::from(is_second_half),
        needs_linker,
    })
}
