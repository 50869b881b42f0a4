//! Arm's relocation operators, and the relocation that each field has.

use object::elf;

use super::operand::Kind;
use crate::{OutOfRange, engine::Scanner};

/// From operator 1 on: its spelling, and the shift and mask of the part that it takes.
const OPERATORS: [(&str, u8, i64); 6] = [
    (":lower16:", 0, 0xffff),
    (":upper16:", 16, 0xffff),
    (":lower0_7:", 0, 0xff),
    (":lower8_15:", 8, 0xff),
    (":upper0_7:", 16, 0xff),
    (":upper8_15:", 24, 0xff),
];

fn operator_row(operator: u8) -> Option<(&'static str, u8, i64)> {
    OPERATORS.get(usize::from(operator).checked_sub(1)?).copied()
}

pub fn read_operator(scanner: &mut Scanner) -> Option<u8> {
    OPERATORS.iter().position(|(name, ..)| scanner.eat_text(name)).map(|index| index as u8 + 1)
}

pub fn operator_name(operator: u8) -> &'static str {
    operator_row(operator).map_or("", |(name, ..)| name)
}

pub fn apply_operator(operator: u8, value: i64) -> i64 {
    operator_row(operator).map_or(value, |(_, shift, mask)| value >> shift & mask)
}

/// Whichever part an operator takes, the field holds the whole addend.
pub fn addend(operator: u8, addend: i64) -> Result<i64, OutOfRange> {
    match operator_row(operator) {
        Some((.., 0xffff)) => match i16::try_from(addend) {
            Ok(_) => Ok(addend & 0xffff),
            Err(_) => Err(OutOfRange { min: i16::MIN.into(), max: i16::MAX.into(), step: 1 }),
        },
        _ => Ok(addend),
    }
}

/// The relocation, if any, unless the field does not take the operator.
pub fn relocation(kind: Kind, operator: u8) -> Option<Option<u32>> {
    const THM_ALU_ABS_G0_NC: u32 = 132;
    const THM_BF16: u32 = 136;
    const THM_BF12: u32 = 137;
    const THM_BF18: u32 = 138;
    Some(Some(match (kind, operator) {
        (Kind::LowHalf, 1) => elf::R_ARM_THM_MOVW_ABS_NC.0,
        (Kind::HighHalf, 2) => elf::R_ARM_THM_MOVT_ABS.0,
        (Kind::Byte, 3..=6) => THM_ALU_ABS_G0_NC + u32::from(operator - 3),
        (_, 1..) => return None,
        (Kind::Jump6, _) => elf::R_ARM_THM_JUMP6.0,
        (Kind::Jump8, _) => elf::R_ARM_THM_PC9.0,
        (Kind::Jump11, _) => elf::R_ARM_THM_PC11.0,
        (Kind::Jump19, _) => elf::R_ARM_THM_JUMP19.0,
        (Kind::Jump24, _) => elf::R_ARM_THM_JUMP24.0,
        (Kind::Call, _) => elf::R_ARM_THM_PC22.0,
        (Kind::Literal8, _) => elf::R_ARM_THM_PC8.0,
        (Kind::Literal12, _) => elf::R_ARM_THM_PC12.0,
        (Kind::Address, _) => elf::R_ARM_THM_ALU_PREL_11_0.0,
        (Kind::Future12, _) => THM_BF12,
        (Kind::Future16, _) => THM_BF16,
        (Kind::Future18, _) => THM_BF18,
        _ => return Some(None),
    }))
}
