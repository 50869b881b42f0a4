//! The static relocations of the RISC-V ELF psABI.

use super::{Calculation::*, GotEntry, Kind, Origin::*, Range::*, field::*, relocations};

const SIX_BITS: Field = Field::new(Unit::Byte, &[bits(0, 6, 0)]);
const LEB128: Field = Field::new(Unit::Leb128, &[bits(0, 64, 0)]);
const I_TYPE: Field = Field::new(Unit::Word, &[bits(0, 12, 20)]);
const S_TYPE: Field = Field::new(Unit::Word, &[bits(0, 5, 7), bits(5, 7, 25)]);
const U_TYPE: Field = Field::new(Unit::Word, &[high_bits(12, 20, 12, 12)]);
const U_AND_I: Field = Field::new(Unit::Double, &[high_bits(12, 20, 12, 12), bits(0, 12, 52)]);
const B_TYPE: Field =
    Field::new(Unit::Word, &[bits(1, 4, 8), bits(5, 6, 25), bits(11, 1, 7), bits(12, 1, 31)]).multiple_of(2);
const J_TYPE: Field =
    Field::new(Unit::Word, &[bits(1, 10, 21), bits(11, 1, 20), bits(12, 8, 12), bits(20, 1, 31)]).multiple_of(2);
const CB_TYPE: Field =
    Field::new(Unit::Half, &[bits(1, 2, 3), bits(3, 2, 10), bits(5, 1, 2), bits(6, 2, 5), bits(8, 1, 12)])
        .multiple_of(2);
const CJ_TYPE: Field = Field::new(
    Unit::Half,
    &[
        bits(1, 3, 3),
        bits(4, 1, 11),
        bits(5, 1, 2),
        bits(6, 1, 7),
        bits(7, 1, 6),
        bits(8, 2, 9),
        bits(10, 1, 8),
        bits(11, 1, 12),
    ],
)
.multiple_of(2);
const C_LUI: Field = Field::new(Unit::Half, &[high_bits(12, 5, 2, 12), high_bits(17, 1, 12, 12)]);

relocations! { "R_RISCV_";
      0 NONE:                Marker,                               NOTHING,  Any;
      1 ABS32 as "32":       Address(Zero),                        WORD,     Either(32);
      2 ABS64 as "64":       Address(Zero),                        DOUBLE,   Any;
      6 TLS_DTPMOD32:        Module,                               WORD,     Any;
      7 TLS_DTPMOD64:        Module,                               DOUBLE,   Any;
      8 TLS_DTPREL32:        Address(ThreadBlock),                 WORD,     Any;
      9 TLS_DTPREL64:        Address(ThreadBlock),                 DOUBLE,   Any;
     10 TLS_TPREL32:         Address(Thread),                      WORD,     Any;
     11 TLS_TPREL64:         Address(Thread),                      DOUBLE,   Any;
     16 BRANCH:              Address(Place),                       B_TYPE,   Signed(13);
     17 JAL:                 Address(Place),                       J_TYPE,   Signed(21);
     18 CALL:                Address(Place),                       U_AND_I,  Signed(32);
     19 CALL_PLT:            Address(Place),                       U_AND_I,  Signed(32);
     20 GOT_HI20:            Got(GotEntry::Address, Place),        U_TYPE,   Signed(32);
     21 TLS_GOT_HI20:        Got(GotEntry::ThreadOffset, Place),   U_TYPE,   Signed(32);
     22 TLS_GD_HI20:         Got(GotEntry::GeneralDynamic, Place), U_TYPE,   Signed(32);
     23 PCREL_HI20:          Address(Place),                       U_TYPE,   Signed(32);
     24 PCREL_LO12_I:        PairedLow,                            I_TYPE,   Any;
     25 PCREL_LO12_S:        PairedLow,                            S_TYPE,   Any;
     26 HI20:                Address(Zero),                        U_TYPE,   Signed(32);
     27 LO12_I:              Address(Zero),                        I_TYPE,   Any;
     28 LO12_S:              Address(Zero),                        S_TYPE,   Any;
     29 TPREL_HI20:          Address(Thread),                      U_TYPE,   Signed(32);
     30 TPREL_LO12_I:        Address(Thread),                      I_TYPE,   Any;
     31 TPREL_LO12_S:        Address(Thread),                      S_TYPE,   Any;
     32 TPREL_ADD:           Marker,                               NOTHING,  Any;
     33 ADD8:                Add,                                  BYTE,     Any;
     34 ADD16:               Add,                                  HALF,     Any;
     35 ADD32:               Add,                                  WORD,     Any;
     36 ADD64:               Add,                                  DOUBLE,   Any;
     37 SUB8:                Subtract,                             BYTE,     Any;
     38 SUB16:               Subtract,                             HALF,     Any;
     39 SUB32:               Subtract,                             WORD,     Any;
     40 SUB64:               Subtract,                             DOUBLE,   Any;
     41 GOT32_PCREL:         Got(GotEntry::Address, Place),        WORD,     Signed(32);
     43 ALIGN:               Marker,                               NOTHING,  Any;
     44 RVC_BRANCH:          Address(Place),                       CB_TYPE,  Signed(9);
     45 RVC_JUMP:            Address(Place),                       CJ_TYPE,  Signed(12);
     46 RVC_LUI:             Address(Zero),                        C_LUI,    Signed(18);
     47 GPREL_I:             Address(SmallData),                   I_TYPE,   Signed(12);
     48 GPREL_S:             Address(SmallData),                   S_TYPE,   Signed(12);
     51 RELAX:               Marker,                               NOTHING,  Any;
     52 SUB6:                Subtract,                             SIX_BITS, Any;
     53 SET6:                Address(Zero),                        SIX_BITS, Any;
     54 SET8:                Address(Zero),                        BYTE,     Any;
     55 SET16:               Address(Zero),                        HALF,     Any;
     56 SET32:               Address(Zero),                        WORD,     Any;
     57 REL32 as "32_PCREL": Address(Place),                       WORD,     Signed(32);
     59 PLT32:               Address(Place),                       WORD,     Signed(32);
     60 SET_ULEB128:         Address(Zero),                        LEB128,   Any;
     61 SUB_ULEB128:         Subtract,                             LEB128,   Any;
}
