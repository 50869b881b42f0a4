//! The data and Thumb relocations of "ELF for the Arm Architecture". Cortex-M has no Arm state.

use super::{Calculation::*, GotEntry, Kind, Origin::*, Range::*, field::*, relocations};

const UNWIND_OFFSET: Field = Field::new(Unit::Word, &[bits(0, 31, 0)]);
const LONG_BRANCH: Field =
    Field::new(Unit::ThumbPair, &[bits(1, 11, 0), bits(12, 10, 16), bits(22, 1, 11), bits(23, 1, 13), bits(24, 1, 26)])
        .with_sign(Sign::ThumbBranch);
const CONDITIONAL_BRANCH: Field =
    Field::new(Unit::ThumbPair, &[bits(1, 11, 0), bits(12, 6, 16), bits(18, 1, 13), bits(19, 1, 11), bits(20, 1, 26)]);
const SHORT_BRANCH: Field = Field::new(Unit::Half, &[bits(1, 11, 0)]);
const SHORT_CONDITIONAL: Field = Field::new(Unit::Half, &[bits(1, 8, 0)]);
const FUTURE_12: Field = Field::new(Unit::ThumbPair, &[bits(1, 1, 11), bits(2, 10, 1), bits(12, 1, 16)]);
const FUTURE_16: Field = Field::new(Unit::ThumbPair, &[bits(1, 1, 11), bits(2, 10, 1), bits(12, 5, 16)]);
const FUTURE_18: Field = Field::new(Unit::ThumbPair, &[bits(1, 1, 11), bits(2, 10, 1), bits(12, 7, 16)]);
const MOVW: Field = Field::new(Unit::ThumbPair, &[bits(0, 8, 0), bits(8, 3, 12), bits(11, 1, 26), bits(12, 4, 16)]);
const MOVT: Field = Field::new(Unit::ThumbPair, &[bits(16, 8, 0), bits(24, 3, 12), bits(27, 1, 26), bits(28, 4, 16)]);
const LITERAL: Field =
    Field::new(Unit::ThumbPair, &[bits(0, 12, 0)]).with_sign(Sign::Apart { positive: 1 << 23, negative: 0 });
const SHORT_LITERAL: Field = Field::new(Unit::Half, &[bits(2, 8, 0)]).multiple_of(4);
const ADR: Field = Field::new(Unit::ThumbPair, &[bits(0, 8, 0), bits(8, 3, 12), bits(11, 1, 26)])
    .with_sign(Sign::Apart { positive: 0, negative: 0b101 << 21 });
const BYTE_0: Field = Field::new(Unit::Half, &[bits(0, 8, 0)]);
const BYTE_1: Field = Field::new(Unit::Half, &[bits(8, 8, 0)]);
const BYTE_2: Field = Field::new(Unit::Half, &[bits(16, 8, 0)]);
const BYTE_3: Field = Field::new(Unit::Half, &[bits(24, 8, 0)]);

relocations! { "R_ARM_";
      0 NONE:              Marker,                               NOTHING,            Any;
      2 ABS32:             Address(Zero),                        WORD,               Any;
      3 REL32:             Address(Place),                       WORD,               Any;
      5 ABS16:             Address(Zero),                        HALF,               Either(16);
      8 ABS8:              Address(Zero),                        BYTE,               Either(8);
     10 THM_CALL:          Branch,                               LONG_BRANCH,        Signed(25);
     11 THM_PC8:           Address(PlaceWord),                   SHORT_LITERAL,      Unsigned(10);
     17 TLS_DTPMOD32:      Module,                               WORD,               Any;
     18 TLS_DTPOFF32:      Address(ThreadBlock),                 WORD,               Any;
     24 GOTOFF32:          Address(Table),                       WORD,               Any;
     25 BASE_PREL:         GotBase(Place),                       WORD,               Any;
     26 GOT_BREL:          Got(GotEntry::Address, Table),        WORD,               Any;
     30 THM_JUMP24:        Branch,                               LONG_BRANCH,        Signed(25);
     38 TARGET1:           Address(Zero),                        WORD,               Any;
     40 V4BX:              Marker,                               NOTHING,            Any;
     41 TARGET2:           Address(Place),                       WORD,               Any;
     42 PREL31:            Address(Place),                       UNWIND_OFFSET,      Signed(31);
     47 THM_MOVW_ABS_NC:   Address(Zero),                        MOVW,               Any;
     48 THM_MOVT_ABS:      Address(Zero),                        MOVT,               Any;
     49 THM_MOVW_PREL_NC:  Address(Place),                       MOVW,               Any;
     50 THM_MOVT_PREL:     Address(Place),                       MOVT,               Any;
     51 THM_JUMP19:        Branch,                               CONDITIONAL_BRANCH, Signed(21);
     53 THM_ALU_PREL_11_0: Address(PlaceWord),                   ADR,                Magnitude(12);
     54 THM_PC12:          Address(PlaceWord),                   LITERAL,            Magnitude(12);
     95 GOT_ABS:           Got(GotEntry::Address, Zero),         WORD,               Any;
     96 GOT_PREL:          Got(GotEntry::Address, Place),        WORD,               Any;
    102 THM_JUMP11:        Address(Place),                       SHORT_BRANCH,       Signed(12);
    103 THM_JUMP8:         Address(Place),                       SHORT_CONDITIONAL,  Signed(9);
    104 TLS_GD32:          Got(GotEntry::GeneralDynamic, Place), WORD,               Any;
    105 TLS_LDM32:         Got(GotEntry::LocalDynamic, Place),   WORD,               Any;
    106 TLS_LDO32:         Address(ThreadBlock),                 WORD,               Any;
    107 TLS_IE32:          Got(GotEntry::ThreadOffset, Place),   WORD,               Any;
    108 TLS_LE32:          Address(Thread),                      WORD,               Any;
    132 THM_ALU_ABS_G0_NC: Address(Zero),                        BYTE_0,             Any;
    133 THM_ALU_ABS_G1_NC: Address(Zero),                        BYTE_1,             Any;
    134 THM_ALU_ABS_G2_NC: Address(Zero),                        BYTE_2,             Any;
    135 THM_ALU_ABS_G3:    Address(Zero),                        BYTE_3,             Any;
    136 THM_BF16:          Address(Place),                       FUTURE_16,          Signed(17);
    137 THM_BF12:          Address(Place),                       FUTURE_12,          Signed(13);
    138 THM_BF18:          Address(Place),                       FUTURE_18,          Signed(19);
}

/// The addend that a `REL` relocation keeps in the field at the start of `bytes`.
#[inline]
pub fn implicit_addend(kind: &Kind, bytes: &[u8]) -> i64 {
    let read = |field: Field| field.read(bytes, false);
    // An instruction that takes an upper part of the value still holds the addend's low bits.
    if kind == THM_MOVT_ABS || kind == THM_MOVT_PREL {
        read(MOVW)
    } else if (THM_ALU_ABS_G0_NC.number..=THM_ALU_ABS_G3.number).contains(&kind.number) {
        read(BYTE_0) & 0xff
    } else if kind == THM_PC8 {
        ((read(SHORT_LITERAL) + 4) & 0x3ff) - 4
    } else {
        read(kind.field)
    }
}
