//! Computes the integer operations of a meaning whose inputs are known.

use crate::{Condition, Operation};

/// Copies the highest of `bits` low bits upward.
pub fn sign_extend(value: i64, bits: u8) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

/// The result of an operation on words of `bits`, which are held sign-extended.
#[inline]
pub fn fold(operation: Operation, inputs: &[i64], bits: u8) -> Option<i64> {
    let unsigned = |value: i64| value as u64 & u64::MAX >> (64 - bits);
    let amount = |value: i64| Some(unsigned(value)).filter(|&amount| amount < bits.into());
    let result = match (operation, inputs) {
        (Operation::Add, &[a, b]) => a.wrapping_add(b),
        (Operation::Subtract, &[a, b]) => a.wrapping_sub(b),
        (Operation::Multiply, &[a, b]) => a.wrapping_mul(b),
        (Operation::MultiplyHighSigned, &[a, b]) => ((i128::from(a) * i128::from(b)) >> bits) as i64,
        (Operation::MultiplyHighUnsigned, &[a, b]) => {
            ((u128::from(unsigned(a)) * u128::from(unsigned(b))) >> bits) as i64
        }
        (Operation::DivideSigned, &[a, b]) => a.checked_div(b)?,
        (Operation::DivideUnsigned, &[a, b]) => unsigned(a).checked_div(unsigned(b))? as i64,
        (Operation::And, &[a, b]) => a & b,
        (Operation::Or, &[a, b]) => a | b,
        (Operation::Xor, &[a, b]) => a ^ b,
        (Operation::ShiftLeft, &[a, b]) => amount(b).map_or(0, |b| a << b),
        (Operation::ShiftRightUnsigned, &[a, b]) => amount(b).map_or(0, |b| (unsigned(a) >> b) as i64),
        (Operation::ShiftRightSigned, &[a, b]) => a >> amount(b).unwrap_or(63),
        (Operation::MinSigned, &[a, b]) => a.min(b),
        (Operation::MaxSigned, &[a, b]) => a.max(b),
        (Operation::MinUnsigned, &[a, b]) => unsigned(a).min(unsigned(b)) as i64,
        (Operation::MaxUnsigned, &[a, b]) => unsigned(a).max(unsigned(b)) as i64,
        (Operation::SignExtend(width), &[a]) => sign_extend(a, width),
        (Operation::CountLeadingZeros, &[a]) => i64::from(unsigned(a).leading_zeros()) - i64::from(64 - bits),
        (Operation::Compare(condition), &[a, b]) => i64::from(match condition {
            Condition::Eq => a == b,
            Condition::Ne => a != b,
            Condition::Lt => a < b,
            Condition::Le => a <= b,
            Condition::Gt => a > b,
            Condition::Ge => a >= b,
            Condition::Lo => unsigned(a) < unsigned(b),
            Condition::Ls => unsigned(a) <= unsigned(b),
            Condition::Hi => unsigned(a) > unsigned(b),
            Condition::Hs => unsigned(a) >= unsigned(b),
            _ => return None,
        }),
        _ => return None,
    };
    Some(sign_extend(result, bits))
}
