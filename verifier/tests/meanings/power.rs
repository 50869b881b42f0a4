//! POWER9 and 32-bit PowerPC in QEMU's user mode.

use fastrand::Rng;
use lathe_isa::{
    Target, Unit,
    power::{feature, unit},
    semantics::Pattern,
};
use lathe_verifier::interpreter::Registers;

use crate::{Rig, qemu_version, sample, trial::Trial};

pub struct Power {
    target: Target,
    version: u32,
}

/// A record has eight bytes for each general register, then CR, XER, CTR, LR and FPSCR, VSCR at byte 304, and from
/// byte 320 sixteen bytes for each vector-scalar register.
const HARNESS: &str = r#"
    .macro goto label
    b \label
    .endm
    .macro before
    bl restore
    lis 1, RECORD >> 16
    LOAD 1, 280(1)
    mtlr 1
    lis 1, RECORD >> 16
    LOAD 1, 8(1)
    .endm
    .macro mark spare
    lis \spare, RECORD >> 16
    stw \spare, TAKEN(\spare)
    .endm
    .macro after spare
    lis \spare, RECORD >> 16
    STORE 1, 8(\spare)
    mflr 1
    STORE 1, 280(\spare)
    bl save
    .endm
    .macro leave
    li 0, 1
    li 3, 0
    sc
    .endm
    .macro each instruction, first, count, start, step
    .set number, \first
    .rept \count
    \instruction number, \start + \step * number(1)
    .set number, number + 1
    .endr
    .endm
    .globl _start
_start:
    lis 3, SLOTS >> 16
    mtctr 3
    bctr
restore:
    lis 1, RECORD >> 16
    lis 5, cursor@ha
    LOAD 3, cursor@l(5)
    addi 4, 3, BYTES
    STORE 4, cursor@l(5)
    li 4, 0
1:  lwzx 5, 3, 4
    stwx 5, 1, 4
    addi 4, 4, 4
    cmpwi 4, BYTES
    bne 1b
    lfd 0, 288(1)
    mtfsf 255, 0
    .if WORD == 8
    li 3, 304
    lvx 0, 1, 3
    mtvscr 0
    each lxv, 0, 64, 320, 16
    .else
    each lfd, 0, 32, 320, 16
    .endif
    each LOAD, 2, 3, 240, 8
    mtcr 2
    mtxer 3
    mtctr 4
    LOAD 0, 0(1)
    each LOAD, 2, 30, 0, 8
    blr
save:
    lis 1, RECORD >> 16
    STORE 0, 0(1)
    each STORE, 2, 30, 0, 8
    mfcr 2
    mfxer 3
    mfctr 4
    each STORE, 2, 3, 240, 8
    .if WORD == 8
    each stxv, 0, 64, 320, 16
    mfvscr 0
    li 3, 304
    stvx 0, 1, 3
    .else
    each stfd, 0, 32, 320, 16
    .endif
    mffs 0
    li 3, 292 - WORD / 8 * 4
    stfiwx 0, 1, 3
    # Only the summaries of exceptions and the rounding are compared.
    lwzx 4, 1, 3
    lis 5, 0x3e00
    ori 5, 5, 3
    and 4, 4, 5
    stwx 4, 1, 3
    li 0, 4
    li 3, 1
    mr 4, 1
    li 5, BYTES
    sc
    blr
    .data
cursor: .dc.a records
"#;

impl Power {
    pub fn new(target: Target) -> Self {
        Self { target, version: qemu_version("qemu-ppc64le") }
    }

    fn is_wide(&self) -> bool {
        self.target == Target::Power9
    }
}

impl Rig for Power {
    fn target(&self) -> Target {
        self.target
    }

    fn runs(&self, row: &Pattern) -> bool {
        // No absolute branch reaches the trials.
        let is_absolute = ["ba", "bla", "bca", "bcla"].contains(&row.mnemonic);
        let is_optional =
            row.features.0 & feature::POWER9.0 != 0 || ["isel", "fsqrt", "fsqrts"].contains(&row.mnemonic);
        !is_absolute && (self.is_wide() || !is_optional)
    }

    fn errs_on(&self, trial: &Trial) -> bool {
        let status =
            if self.is_wide() { [trial.after[291], trial.after[288]] } else { [trial.after[292], trial.after[295]] };
        let [raised, rounding] = status;
        // It negates before it rounds, and misses a quotient that overflows only into the sign.
        let is_negated = trial.mnemonic.contains("nm") && rounding > 1;
        let overflows = trial.mnemonic.starts_with("divdeo") && trial.after[267] & 0x40 != 0;
        // Before version 10, one invalid lane spoils a conversion's others.
        let is_spoiled = self.version < 10 && trial.mnemonic.starts_with("xvcv") && raised & 0x20 != 0;
        // It raises no underflow beside another lane's overflow.
        raised & 0x18 == 0x18 || is_negated || overflows || is_spoiled
    }

    fn tame(&self, registers: &mut Registers, row: &Pattern, random: &mut Rng) {
        (0..8).for_each(|field| registers.set(Unit(unit::CR0.0 + field), random.u64(..16)));
        let newer = if self.is_wide() { !0 } else { !0xc_0000 };
        let status = [
            (unit::CA, random.u64(..) & 0x2004_0000 & newer),
            (unit::XER, random.u64(..) & 0xc008_0000 & newer),
            (unit::FLOAT_STICKY, 0),
            (unit::FLOAT_MODE, random.u64(..) & if self.is_wide() { 0x1_0003 } else { 3 }),
        ];
        status.into_iter().for_each(|(unit, value)| registers.set(unit, value));
        // An operation in single precision is defined only for numbers that a single can hold.
        let name = row.mnemonic;
        let is_single = name.starts_with('f') && name.ends_with('s') && !name.starts_with("fcf")
            || name.starts_with("xs") && name.ends_with("sp") && !name.starts_with("xscv") && name != "xsrsp"
            || name.contains("stfs")
            || name.starts_with("stxssp")
            || name == "xscvdpspn";
        if is_single || name.starts_with('f') && random.bool() {
            for number in 0..64 {
                let single = f64::from(f32::from_bits(sample::float(32, random) as u32)).to_bits();
                let value = if is_single { single } else { sample::float(64, random) };
                registers.bytes_mut(Unit(unit::VS0.0 + number))[8..].copy_from_slice(&value.to_le_bytes());
            }
        }
        // QEMU keeps reserved bits.
        if name == "mtxer" {
            (0..32).map(Unit).for_each(|unit| registers.set(unit, registers.get(unit) & 0xe00c_007f & newer));
        } else if name == "mtvscr" {
            (64..96).map(Unit).for_each(|unit| registers.set(unit, random.u64(..) & 0x1_0001));
        }
        if name.starts_with(['l', 's']) && name.contains("xvl") {
            let unit = Unit(random.u8(..32));
            registers.set(unit, random.u64(..20) << 56);
        }
    }

    fn pack(&self, registers: &Registers, record: &mut [u8]) {
        let get = |unit| registers.get(unit);
        let fields = (0..8).fold(0, |all, field| all << 4 | get(Unit(unit::CR0.0 + field)));
        let special = [fields, get(unit::XER) | get(unit::CA), get(unit::CTR), get(unit::LR)];
        let (sticky, modes) = (get(unit::FLOAT_STICKY), get(unit::FLOAT_MODE));
        let raised = (0..5).zip([29, 26, 28, 27, 25]).fold(0, |all, (from, to)| all | (sticky >> from & 1) << to);
        let word = |value: u64| if self.is_wide() { value.to_le_bytes() } else { (value << 32).to_be_bytes() };
        let double = |value: u64| if self.is_wide() { value.to_le_bytes() } else { value.to_be_bytes() };
        let mut bytes: Vec<u8> = (0..32).map(|number| get(Unit(number))).chain(special).flat_map(word).collect();
        bytes.extend([raised | modes & 3, 0, modes & 0x1_0000 | sticky >> 27, 0].into_iter().flat_map(double));
        for vector in (0..64).map(|number| registers.bytes(Unit(unit::VS0.0 + number))) {
            bytes.extend(vector);
        }
        if !self.is_wide() {
            bytes.truncate(320 + 32 * 16);
            for register in bytes[320..].chunks_mut(16) {
                register.reverse();
                register[8..].fill(0);
            }
        }
        record[..bytes.len()].copy_from_slice(&bytes);
    }

    fn general(&self, number: u8) -> std::ops::Range<usize> {
        8 * usize::from(number)..8 * usize::from(number + 1)
    }

    fn harness(&self) -> String {
        let (start, load, store, word) =
            if self.is_wide() { (".abiversion 2", "ld", "std", "8") } else { ("", "lwz", "stw", "4") };
        start.to_owned() + &HARNESS.replace("LOAD", load).replace("STORE", store).replace("WORD", word)
    }

    fn command(&self) -> String {
        let (tools, flags, qemu) = match self.is_wide() {
            true => ("powerpc64le", "-a64 -mpower9 -mlittle", "qemu-ppc64le -cpu power9"),
            false => ("powerpc", "-a32 -mppc", "qemu-ppc"),
        };
        format!(
            "{tools}-linux-gnu-as {flags} in.s -o in.o
            {tools}-linux-gnu-ld -Ttext=0x20f00000 $LAYOUT in.o -o in.elf
            timeout 60 {qemu} in.elf > out.bin"
        )
    }
}
