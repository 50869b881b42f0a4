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
        (Operation::And, &[a, b]) => a & b,
        (Operation::Or, &[a, b]) => a | b,
        (Operation::Xor, &[a, b]) => a ^ b,
        (Operation::ShiftLeft, &[a, b]) => amount(b).map_or(0, |b| a << b),
        (Operation::ShiftRightUnsigned, &[a, b]) => amount(b).map_or(0, |b| (unsigned(a) >> b) as i64),
        (Operation::ShiftRightSigned, &[a, b]) => a >> amount(b).unwrap_or(63),
        (Operation::MinSigned, &[a, b]) => a.min(b),
        (Operation::MaxSigned, &[a, b]) => a.max(b),
        (Operation::SignExtend(width), &[a]) => sign_extend(a, width),
        (Operation::CountLeadingZeros, &[a]) => i64::from(unsigned(a).leading_zeros()) - i64::from(64 - bits),
        (Operation::Compare(Condition::Eq), &[a, b]) => (a == b).into(),
        (Operation::Compare(Condition::Ne), &[a, b]) => (a != b).into(),
        (Operation::Compare(Condition::Lt), &[a, b]) => (a < b).into(),
        (Operation::Compare(Condition::Le), &[a, b]) => (a <= b).into(),
        _ => return None,
    };
    Some(sign_extend(result, bits))
}
