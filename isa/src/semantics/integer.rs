//! Computes the integer operations.

use super::Integer;

impl Integer {
    /// The result in `bits`, which is at most 64 for the high half of a product. Numbers are held sign-extended.
    #[inline(always)]
    pub fn apply(self, a: i128, b: i128, bits: u8) -> i128 {
        let spare = 128 - u32::from(bits);
        let unsigned = |value: i128| value as u128 & u128::MAX >> spare;
        let amount = || u32::try_from(b).unwrap_or(u32::MAX);
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::MultiplyHighSigned => a.wrapping_mul(b).unbounded_shr(bits.into()),
            Self::MultiplyHighUnsigned => unsigned(a).wrapping_mul(unsigned(b)).unbounded_shr(bits.into()) as i128,
            Self::CarrylessMultiply => (0..128).filter(|bit| b >> bit & 1 != 0).fold(0, |sum, bit| sum ^ a << bit),
            Self::Divide => a.checked_div(b).unwrap_or(0),
            Self::And => return a & b,
            Self::Or => return a | b,
            Self::Xor => return a ^ b,
            Self::ShiftLeft => a.unbounded_shl(amount()),
            Self::ShiftRightUnsigned => unsigned(a).unbounded_shr(amount()) as i128,
            Self::ShiftRightSigned => return a.unbounded_shr(amount()),
            Self::Min => return a.min(b),
            Self::Max => return a.max(b),
            Self::MinUnsigned => return (a as u128).min(b as u128) as i128,
            Self::MaxUnsigned => return (a as u128).max(b as u128) as i128,
            Self::Equal => return (a == b).into(),
            Self::NotEqual => return (a != b).into(),
            Self::Less => return (a < b).into(),
            Self::LessOrEqual => return (a <= b).into(),
            Self::Below => return ((a as u128) < b as u128).into(),
            Self::BelowOrEqual => return (a as u128 <= b as u128).into(),
            Self::SignExtend => {
                let high = 128u32.saturating_sub(amount());
                a.unbounded_shl(high).unbounded_shr(high)
            }
            Self::LeadingZeros => (unsigned(a).leading_zeros() - spare).into(),
            Self::CountOnes => unsigned(a).count_ones().into(),
            Self::ReverseBits => a.reverse_bits() >> spare,
            Self::ReverseBytes => a.swap_bytes() >> spare,
            Self::Spread => i128::from_le_bytes(core::array::from_fn(|bit| 0xff * (a >> bit & 1) as u8)),
        };
        if spare == 0 { result } else { result << spare >> spare }
    }
}
