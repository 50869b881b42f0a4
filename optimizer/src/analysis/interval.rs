//! Sets of machine words that are one run on the number circle.

use lathe_isa::Condition;

use super::simplify::is_signed;

/// The words that equal some integer from `low` to `high`, modulo two to the `bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
    bits: u8,
}

impl Interval {
    pub fn new(low: i128, high: i128, bits: u8) -> Self {
        let size = high.saturating_sub(low).min((1 << bits) - 1);
        let low = low.rem_euclid(1 << bits);
        Self { low, high: low + size, bits }
    }

    pub fn full(bits: u8) -> Self {
        Self::new(0, i128::MAX, bits)
    }

    /// The words that stand in `relation` to some word of `self`; `None` if there are none.
    pub fn related(self, relation: Condition) -> Option<Self> {
        let least = least(self.bits, is_signed(relation));
        let greatest = least + self.modulus() - 1;
        let (low, high) = self.bounds(is_signed(relation));
        let (low, high) = match relation {
            Condition::Eq => return Some(self),
            Condition::Ne if low == high => (low + 1, low + self.modulus() - 1),
            Condition::Lt | Condition::Lo => (least, high - 1),
            Condition::Le | Condition::Ls => (least, high),
            Condition::Gt | Condition::Hi => (low + 1, greatest),
            Condition::Ge | Condition::Hs => (low, greatest),
            _ => (least, greatest),
        };
        (low <= high).then(|| Self::new(low, high, self.bits))
    }

    /// Whether `relation` holds between every pair of members, or between none.
    pub fn decide(self, relation: Condition, other: Self) -> Option<bool> {
        let can = |relation| other.related(relation).is_some_and(|allowed| allowed.meets(self));
        (can(relation) != can(relation.inverse())).then(|| can(relation))
    }

    fn modulus(self) -> i128 {
        1 << self.bits
    }

    /// The least and greatest member, as signed or unsigned numbers.
    pub fn bounds(self, signed: bool) -> (i128, i128) {
        let least = least(self.bits, signed);
        let low = (self.low - least).rem_euclid(self.modulus()) + least;
        let high = low + self.high - self.low;
        if high < least + self.modulus() { (low, high) } else { (least, least + self.modulus() - 1) }
    }

    pub fn contains(self, word: i128) -> bool {
        (word - self.low).rem_euclid(self.modulus()) <= self.high - self.low
    }

    pub fn meets(self, other: Self) -> bool {
        self.contains(other.low) || other.contains(self.low)
    }

    /// A run that holds every word that both hold.
    pub fn intersect(self, other: Self) -> Self {
        let pieces = [-self.modulus(), 0, self.modulus()]
            .map(|turn| (self.low.max(other.low + turn), self.high.min(other.high + turn)));
        let mut pieces = pieces.into_iter().filter(|(low, high)| low <= high);
        match (pieces.next(), pieces.next()) {
            (Some((low, high)), None) => Self::new(low, high, self.bits),
            _ => self.smaller(other),
        }
    }

    /// A run that holds every word that either holds.
    pub fn hull(self, other: Self) -> Self {
        let hull = |signed| {
            let (a, b) = (self.bounds(signed), other.bounds(signed));
            Self::new(a.0.min(b.0), a.1.max(b.1), self.bits)
        };
        hull(false).smaller(hull(true))
    }

    fn smaller(self, other: Self) -> Self {
        if self.high - self.low <= other.high - other.low { self } else { other }
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high, self.bits)
    }

    pub fn offset(self, constant: i64) -> Self {
        Self::new(self.low + i128::from(constant), self.high + i128::from(constant), self.bits)
    }

    pub fn times(self, factor: i64) -> Self {
        let ends = [self.low, self.high].map(|end| end.checked_mul(factor.into()));
        match ends {
            [Some(a), Some(b)] => Self::new(a.min(b), a.max(b), self.bits),
            _ => Self::full(self.bits),
        }
    }
}

fn least(bits: u8, signed: bool) -> i128 {
    if signed { -(1 << (bits - 1)) } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all() -> impl Iterator<Item = Interval> + Clone {
        (0..8).flat_map(|low| (0..8).map(move |size| Interval::new(low, low + size, 3)))
    }

    #[test]
    fn operations_keep_every_member() {
        for (a, b) in all().flat_map(|a| all().map(move |b| (a, b))) {
            for word in 0..8 {
                assert!(!(a.contains(word) && b.contains(word)) || (a.meets(b) && a.intersect(b).contains(word)));
                assert!(!(a.contains(word) || b.contains(word)) || a.hull(b).contains(word));
                assert!(!a.contains(word) || a.times(-3).contains(word * -3));
            }
        }
    }

    #[test]
    fn decisions_agree_with_every_pair() {
        let signed = |word: i128| (word + 4) % 8 - 4;
        for (a, b) in all().flat_map(|a| all().map(move |b| (a, b))) {
            for (x, y) in (0..64).map(|pair| (pair / 8, pair % 8)).filter(|&(x, y)| a.contains(x) && b.contains(y)) {
                for (relation, holds) in
                    [(Condition::Eq, x == y), (Condition::Lo, x < y), (Condition::Le, signed(x) <= signed(y))]
                {
                    assert_ne!(a.decide(relation, b), Some(!holds));
                }
            }
        }
    }
}
