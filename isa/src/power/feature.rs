//! POWER's optional parts.

use crate::Features;

/// 64-bit instructions.
pub const WIDE: Features = Features(1 << 0);
/// What server processors from POWER4 to POWER8 add to PowerPC, apart from vectors.
pub const SERVER: Features = Features(1 << 1);
/// AltiVec.
pub const ALTIVEC: Features = Features(1 << 2);
/// VSX.
pub const VSX: Features = Features(1 << 3);
/// What version 3.0 of the architecture adds.
pub const V3: Features = Features(1 << 4);
/// Book E's supervisor instructions.
pub const BOOK_E: Features = Features(1 << 5);
/// Branch hints have the two-bit encoding of version 2.
pub const TWO_BIT_HINTS: Features = Features(1 << 6);
/// Every instruction is accepted, as with `-many`. The other features still choose between rival encodings.
pub const ANY: Features = Features(1 << 7);

/// All that POWER9 has.
pub const POWER9: Features = Features(WIDE.0 | SERVER.0 | ALTIVEC.0 | VSX.0 | V3.0 | TWO_BIT_HINTS.0);

// These follow from the others and from the target.
pub(super) const ONE_BIT_HINTS: Features = Features(1 << 32);
pub(super) const SERVER_FORMS: Features = Features(1 << 33);
pub(super) const OLDER_FORMS: Features = Features(1 << 34);
pub(super) const BOOK_E_FORMS: Features = Features(1 << 35);
pub(super) const ELF32: Features = Features(1 << 36);
pub(super) const ELF64: Features = Features(1 << 37);
pub(super) const BIG_ENDIAN: Features = Features(1 << 39);
pub(super) const SELECT: Features = Features(1 << 38);

/// Adds the features that only the tables name.
#[inline]
pub(super) fn implied(chosen: Features, word_bits: u8) -> Features {
    let when = |condition: bool, then: Features, otherwise: Features| if condition { then.0 } else { otherwise.0 };
    let none = Features(0);
    let all = chosen.0 | when(chosen.has(ANY), Features(POWER9.0 & !TWO_BIT_HINTS.0 | BOOK_E.0), none);
    Features(
        all | when(chosen.has(TWO_BIT_HINTS), none, ONE_BIT_HINTS)
            | when(chosen.has(SERVER), SERVER_FORMS, OLDER_FORMS)
            | when(chosen.has(BOOK_E), BOOK_E_FORMS, none)
            | when(word_bits == 64, ELF64, Features(ELF32.0 | BIG_ENDIAN.0))
            | when(all & (SERVER.0 | BOOK_E.0) != 0, SELECT, none),
    )
}
