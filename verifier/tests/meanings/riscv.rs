//! RISC-V in QEMU's user mode.

use fastrand::Rng;
use lathe_isa::{
    Target, Unit,
    riscv::{feature, unit},
    semantics::Pattern,
};
use lathe_verifier::interpreter::{Hardware, Registers};

use crate::{Rig, qemu_version, sample, trial::Trial};

pub struct RiscV {
    target: Target,
    vector_bits: u16,
    version: u32,
}

/// A record has eight bytes for each x and f register, then fcsr, vcsr, vl and vtype, and from byte 768 the vectors.
const HARNESS: &str = r#"
    .option norvc
    .option norelax
    .macro goto label
    j \label
    .endm
    .macro before
    call restore
    lui x1, RECORD >> 12
    LOAD x1, 8(x1)
    .endm
    .macro mark spare
    lui x\spare, RECORD >> 12
    sw x\spare, TAKEN(x\spare)
    .endm
    .macro after spare
    lui x\spare, RECORD >> 12
    STORE x1, 8(x\spare)
    STORE x2, 16(x\spare)
    call save
    .endm
    .macro leave
    li a0, 0
    li a7, 93
    ecall
    .endm
    .macro each instruction, file, start, from
    .irp number, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    .if \number >= \from
    \instruction \file\number, \start + 8 * \number(x2)
    .endif
    .endr
    .endm
    .macro vectors instruction
    addi t0, x2, 768
    csrr t1, vlenb
    slli t1, t1, 3
    .irp number, 0, 8, 16, 24
    \instruction v\number, (t0)
    add t0, t0, t1
    .endr
    .endm
    .globl _start
_start:
    lui t0, SLOTS >> 12
    jr t0
restore:
    lui x2, RECORD >> 12
    la t3, cursor
    LOAD t0, (t3)
    li t1, BYTES
    add t1, t1, t0
    STORE t1, (t3)
    mv t2, x2
1:  LOAD t3, (t0)
    STORE t3, (t2)
    addi t0, t0, WORD
    addi t2, t2, WORD
    bne t0, t1, 1b
    vectors vl8r.v
    each fld, f, 256, 0
    lw t0, 512(x2)
    csrw fcsr, t0
    lw t0, 520(x2)
    csrw vcsr, t0
    lw t0, 528(x2)
    lw t1, 536(x2)
    vsetvl x0, t0, t1
    each LOAD, x, 0, 3
    LOAD x2, 16(x2)
    ret
save:
    lui x2, RECORD >> 12
    each STORE, x, 0, 3
    each fsd, f, 256, 0
    .set at, 512
    .irp register, fcsr, vcsr, vl, vtype
    csrr t0, \register
    STORE t0, at(x2)
    .set at, at + 8
    .endr
    # QEMU keeps the reserved bits that are written to vxrm.
    csrr t0, vcsr
    andi t0, t0, 7
    STORE t0, 520(x2)
    vectors vs8r.v
    li a0, 1
    mv a1, x2
    li a2, BYTES
    li a7, 64
    ecall
    ret
    .data
cursor: .dc.a records
"#;

impl RiscV {
    pub fn new(target: Target, vector_bits: u16) -> Self {
        Self { target, vector_bits, version: qemu_version("qemu-riscv64") }
    }
}

impl Rig for RiscV {
    fn target(&self) -> Target {
        self.target
    }

    fn hardware(&self) -> Hardware {
        Hardware { vector_bits: self.vector_bits, ..Hardware::default() }
    }

    fn runs(&self, row: &Pattern) -> bool {
        // QEMU 7.2 lacks these extensions, aborts on a fixed rounding in vectors, and counts too far in `ctzw`.
        let is_recent = [feature::ZVBB, feature::ZVKB, feature::ZICOND, feature::ZCB, feature::ZFA]
            .iter()
            .any(|&wanted| row.features.has(wanted));
        self.version >= 9 || !is_recent && !["rtz", ".rod", "ctzw"].iter().any(|part| row.mnemonic.contains(part))
    }

    fn errs_on(&self, trial: &Trial) -> bool {
        // It passes a 64-bit element to these as an unsigned word.
        let is_cut =
            trial.mnemonic.starts_with("vslide1") || trial.mnemonic.starts_with("vfslide1") && self.version < 9;
        // To read a register both as a mask and as elements is reserved, and it refuses some such.
        let is_reserved = trial.text.contains("v0, v0.t");
        is_reserved || self.target == Target::Rv32gcv && is_cut && trial.after[536] & 0x38 == 0x18
    }

    fn tame(&self, registers: &mut Registers, row: &Pattern, random: &mut Rng) {
        let (width, grouping) = (random.u64(..4), random.choice([0, 0, 0, 1, 2, 3, 5, 6, 7]).unwrap());
        let most = (u64::from(self.vector_bits) << ((grouping + 3) & 7)) >> (6 + width);
        let grouping = if most < u64::from(self.vector_bits) / 64 { 0 } else { grouping };
        let most = (u64::from(self.vector_bits) << ((grouping + 3) & 7)) >> (6 + width);
        let length = [most, random.u64(..=most), random.u64(..=most.min(5))][random.usize(..3)];
        let status = [
            (unit::VTYPE, random.u64(..4) << 6 | width << 3 | grouping),
            (unit::VL, length),
            (unit::VXRM, random.u64(..4)),
            (unit::VXSAT, u64::from(random.u8(..8) == 0)),
            (unit::FRM, random.u64(..5)),
            (unit::FFLAGS, if random.u8(..8) == 0 { random.u64(..32) } else { 0 }),
        ];
        status.into_iter().for_each(|(unit, value)| registers.set(unit, value));
        let is_vector = row.mnemonic.starts_with('v');
        let bits = if is_vector { 8 << width.max(1) } else { 16 << random.u32(..3) };
        let kind = random.u8(..sample::KINDS);
        for number in 0..32 {
            if random.u8(..8) != 0 {
                registers.set(Unit(unit::F0.0 + number), sample::float(bits, random) | u64::MAX.unbounded_shl(bits));
            }
            if is_vector && number != 0 && random.bool() {
                sample::fill(registers.bytes_mut(Unit(unit::V0.0 + number)), 1 << width, kind, random);
            }
        }
    }

    fn pack(&self, registers: &Registers, record: &mut [u8]) {
        let get = |unit| registers.get(unit);
        let flags = u64::from((get(unit::FFLAGS) as u8).reverse_bits() >> 3);
        let status =
            [get(unit::FRM) << 5 | flags, get(unit::VXRM) << 1 | get(unit::VXSAT), get(unit::VL), get(unit::VTYPE)];
        let words = (0..64).map(|number| get(Unit(number))).chain(status).chain([0; 28]).flat_map(u64::to_le_bytes);
        let vectors = (64..96).flat_map(|number| registers.bytes(Unit(number))).copied();
        record.iter_mut().zip(words.chain(vectors)).for_each(|(byte, value)| *byte = value);
    }

    fn general(&self, number: u8) -> std::ops::Range<usize> {
        8 * usize::from(number)..8 * usize::from(number + 1)
    }

    fn harness(&self) -> String {
        let (load, store, word) = if self.target == Target::Rv64gcv { ("ld", "sd", "8") } else { ("lw", "sw", "4") };
        HARNESS.replace("LOAD", load).replace("STORE", store).replace("WORD", word)
    }

    fn command(&self) -> String {
        let (bits, length) = (self.target.word_bits(), self.vector_bits);
        let more =
            if self.version >= 9 { "zfh=true,zvfh=true,zvbb=true,zicond=true,zcb=true,zfa=true" } else { "Zfh=true" };
        format!(
            "riscv64-unknown-elf-as -march=rv{bits}gcv in.s -o in.o
            riscv64-unknown-elf-ld -melf{bits}lriscv -Ttext=0x20000000 $LAYOUT in.o -o in.elf
            timeout 60 qemu-riscv{bits} -cpu \
            rv{bits},v=true,vext_spec=v1.0,vlen={length},rvv_ta_all_1s=true,rvv_ma_all_1s=true,{more} in.elf > out.bin"
        )
    }
}
