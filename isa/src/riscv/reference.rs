//! RISC-V's relocation operators, and the relocation that each field has.

use super::operand::Kind;
use crate::{
    Origin,
    engine::{Field, Reference, Scanner},
};

/// The relocations under the short names that the tables use.
pub mod relocation {
    macro_rules! numbers {
        ($($short:ident = $long:ident),*) => { $(pub const $short: u8 = object::elf::$long.0 as u8;)* };
    }

    numbers!(BRANCH = R_RISCV_BRANCH, JAL = R_RISCV_JAL, CALL_PLT = R_RISCV_CALL_PLT);
    numbers!(RVC_BRANCH = R_RISCV_RVC_BRANCH, RVC_JUMP = R_RISCV_RVC_JUMP);
    numbers!(HI20 = R_RISCV_HI20, LO12_I = R_RISCV_LO12_I, GOT_HI20 = R_RISCV_GOT_HI20);
    numbers!(PCREL_HI20 = R_RISCV_PCREL_HI20, PCREL_LO12_I = R_RISCV_PCREL_LO12_I);
    numbers!(TLS_GOT_HI20 = R_RISCV_TLS_GOT_HI20, TLS_GD_HI20 = R_RISCV_TLS_GD_HI20);
    numbers!(TPREL_HI20 = R_RISCV_TPREL_HI20, TPREL_LO12_I = R_RISCV_TPREL_LO12_I, TPREL_ADD = R_RISCV_TPREL_ADD);
}

use relocation::*;

/// The part of an address that an operator takes.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    High,
    Low,
    ThreadPointer,
}

/// From operator 1 on. The relocation of a low part in a store is the one after that given.
const OPERATORS: [(&str, Part, u8); 10] = [
    ("hi", Part::High, HI20),
    ("lo", Part::Low, LO12_I),
    ("pcrel_hi", Part::High, PCREL_HI20),
    ("pcrel_lo", Part::Low, PCREL_LO12_I),
    ("got_pcrel_hi", Part::High, GOT_HI20),
    ("tls_ie_pcrel_hi", Part::High, TLS_GOT_HI20),
    ("tls_gd_pcrel_hi", Part::High, TLS_GD_HI20),
    ("tprel_hi", Part::High, TPREL_HI20),
    ("tprel_lo", Part::Low, TPREL_LO12_I),
    ("tprel_add", Part::ThreadPointer, TPREL_ADD),
];

fn row(operator: u8) -> Option<(&'static str, Part, u8)> {
    OPERATORS.get(usize::from(operator).checked_sub(1)?).copied()
}

/// Reads the name after `%`.
pub fn read_operator(scanner: &mut Scanner) -> Option<u8> {
    let name = scanner.word();
    OPERATORS.iter().position(|row| row.0.as_bytes().eq_ignore_ascii_case(name)).map(|index| index as u8 + 1)
}

pub fn operator_name(operator: u8) -> Option<&'static str> {
    row(operator).map(|row| row.0)
}

/// The low part is signed, so the high one is rounded.
pub fn apply_operator(operator: u8, value: i64) -> i64 {
    match row(operator) {
        Some((_, Part::Low, _)) => value << 52 >> 52,
        // No field takes such a value, so it is refused instead of cut.
        Some(_) if !(-1 << 32..1 << 32).contains(&value) => value,
        Some(_) => value.wrapping_add(0x800) >> 12 & 0xf_ffff,
        None => value,
    }
}

pub fn reference(field: &Field<Kind>, operator: u8) -> Option<Reference> {
    let relocation = match (field.kind, row(operator)) {
        (Kind::Jump(relocation) | Kind::Pair(relocation), None)
        | (Kind::Low | Kind::LoadOffset, Some((_, Part::Low, relocation)))
        | (Kind::High, Some((_, Part::High, relocation)))
        | (Kind::ThreadPointer, Some((_, Part::ThreadPointer, relocation))) => relocation,
        (Kind::StoreOffset, Some((_, Part::Low, relocation))) => relocation + 1,
        _ => return None,
    };
    let is_plain = matches!(operator_name(operator), Some("hi" | "lo")) || matches!(field.kind, Kind::Jump(_));
    let origin = if operator == 0 { field.origin } else { Origin::Absolute };
    Some(Reference { origin, relocation: Some(relocation.into()), offset: 0, needs_linker: !is_plain })
}
