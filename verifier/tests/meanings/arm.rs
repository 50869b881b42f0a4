//! The Cortex-M55 of QEMU's AN547 board.

use fastrand::Rng;
use lathe_isa::{Target, Unit, arm::unit, semantics::Pattern};
use lathe_verifier::interpreter::Registers;

use crate::{Rig, sample, trial::Trial};

pub struct Arm;

/// A record is r0 to r12, lr, sp, APSR, VPR, FPSCR and s0 to s31.
const HARNESS: &str = r#"
    .syntax unified
    .thumb
    .macro goto label
    b.w \label
    .endm
    .macro record register
    movw \register, #RECORD & 0xffff
    movt \register, #RECORD >> 16
    .endm
    .macro before
    bl restore
    record lr
    ldr lr, [lr, #52]
    .endm
    .macro mark spare
    record r\spare
    str r\spare, [r\spare, #TAKEN]
    .endm
    .macro after spare
    record r\spare
    stm r\spare, {r0-r12, lr}
    bl save
    .endm
    .macro leave
    movs r0, #0x18
    movw r1, #0x26
    movt r1, #2
    bkpt 0xab
    .endm
    .word 0, start + 1
    .fill 14, 4, 0x41
    leave
start:
    ldr r0, =0xe000ed88
    mov r1, #0xf00000
    str r1, [r0]
    isb
    movs r0, #1
    adr r1, open
    bkpt 0xab
    ldr r1, =RECORD + BYTES
    ldr r2, =RECORD
    ldr r3, =BYTES
    ldr r4, =records
    stm r1, {r0, r2, r3, r4}
    ldr pc, =SLOTS + 1
    .balign 4
open: .word name, 5, 7
name: .asciz "out.bin"
    .ltorg
    .section .helpers, "ax"
restore:
    record r0
    ldr r1, [r0, #BYTES + 12]
    add r2, r1, #BYTES
    str r2, [r0, #BYTES + 12]
1:  ldm r1!, {r4-r11}
    stm r0!, {r4-r11}
    cmp r1, r2
    bne 1b
    record r12
    add r4, r12, #56
    ldm r4!, {r0-r3}
    vldm r4, {s0-s31}
    mov sp, r0
    msr apsr_nzcvqg, r1
    vmsr vpr, r2
    vmsr fpscr, r3
    ldm r12, {r0-r12}
    bx lr
save:
    record r4
    add r4, r4, #56
    mov r0, sp
    mrs r1, apsr
    vmrs r2, vpr
    vmrs r3, fpscr
    stm r4!, {r0-r3}
    vstm r4, {s0-s31}
    movs r0, #5
    ldr r1, =RECORD + BYTES
    bkpt 0xab
    bx lr
    .ltorg
"#;

impl Rig for Arm {
    fn target(&self) -> Target {
        Target::CortexM55
    }

    fn errs_on(&self, trial: &Trial) -> bool {
        // It takes the value for one of 48 bits before the shift, and not only after it.
        let is_long_shift = trial.mnemonic.ends_with("rshrl") && trial.text.contains("#48");
        // The architecture does not say what these do.
        let misuses_stack = trial.after[56] & 3 != 0
            || ["bx", "blx"].contains(&trial.mnemonic) && trial.text.contains("\tsp")
            || trial.mnemonic.starts_with('v') && trial.text.contains("[sp") && !trial.text.contains("]; ");
        let is_short_list = trial.text.contains("push.w") && !trial.text.contains(',');
        is_long_shift || misuses_stack || is_short_list
    }

    fn tame(&self, registers: &mut Registers, row: &Pattern, random: &mut Rng) {
        if row.mnemonic.contains("f64") {
            for first in (32..64).step_by(2) {
                let double = sample::float(64, random);
                registers.set(Unit(first), double);
                registers.set(Unit(first + 1), double >> 32);
            }
        }
        let tail = if row.mnemonic.starts_with(['v', 'l']) && random.u8(..4) == 0 { random.u64(..4) } else { 4 };
        if tail < 4 || row.mnemonic.starts_with("le") {
            registers.set(unit::LR, random.u64(..20));
        }
        let mask = [random.u64(..) & 0xffff, (random.u64(..) & 0x1111) * 15][random.usize(..2)];
        // QEMU lets the lowest byte of the wider lane say whether these raise flags.
        let is_mixed = ["vcvtb", "vcvtt", "vqdmull"].iter().any(|start| row.mnemonic.starts_with(start));
        let (mask, tail) = if is_mixed { ((mask & 0x101) * 255, 4) } else { (mask, tail) };
        let flags = [unit::N, unit::Z, unit::C, unit::V].into_iter().zip([8, 4, 2, 1]);
        let others = [(unit::Q, 1), (unit::GE, 15), (unit::FLOAT_FLAGS, 15), (unit::FLOAT_MODE, 0x3c8_0000)];
        flags.chain(others).for_each(|(unit, bits)| registers.set(unit, random.u64(..) & bits));
        let sticky = if random.u8(..8) == 0 { random.u64(..) & 0x800_009f } else { 0 };
        let exact = [(unit::P0, mask), (unit::TAIL_SIZE, tail), (unit::FLOAT_STICKY, sticky)];
        exact.into_iter().for_each(|(unit, value)| registers.set(unit, value));
        // A branch to an even address would leave Thumb state.
        if row.mnemonic.ends_with('x') && row.mnemonic.starts_with('b') {
            (0..15).map(Unit).for_each(|unit| registers.set(unit, registers.get(unit) | 1));
        }
        registers.set(unit::SP, registers.get(unit::SP) & !3);
    }

    fn prefix(&self, random: &mut Rng) -> Vec<u8> {
        match random.u8(..5) {
            0 => vec![random.u8(..14) << 4 | 8, 0xbf],
            // `vpst` and `vpste`
            1 => vec![0x71, 0xfe, 0x4d, 0x0f],
            2 => vec![0x71, 0xfe, 0x4d, 0x8f],
            _ => Vec::new(),
        }
    }

    fn filler(&self, size: u8) -> &'static [u8] {
        // `add r0, r0, r0` and `vadd.i8 q7, q7, q7` each double their register.
        if size == 2 { &[0x00, 0x44] } else { &[0x0e, 0xef, 0x4e, 0xe8] }
    }

    fn pack(&self, registers: &Registers, record: &mut [u8]) {
        let get = |unit| registers.get(unit) as u32;
        let flags = unit::FLAGS.iter().fold(0, |all, flag| all | get(flag));
        let status = [
            flags << 28 | get(unit::Q) << 27 | get(unit::GE) << 16,
            get(unit::P0),
            get(unit::FLOAT_FLAGS) << 28 | get(unit::FLOAT_STICKY) | get(unit::FLOAT_MODE) | get(unit::TAIL_SIZE) << 16,
        ];
        let general = (0..13).chain([14, 13]).map(|number| get(Unit(number)));
        let words = general.chain(status).chain((32..64).map(|number| get(Unit(number))));
        record.iter_mut().zip(words.flat_map(u32::to_le_bytes)).for_each(|(byte, value)| *byte = value);
    }

    fn general(&self, number: u8) -> std::ops::Range<usize> {
        4 * usize::from(number)..4 * usize::from(number + 1)
    }

    fn harness(&self) -> String {
        HARNESS.into()
    }

    fn command(&self) -> String {
        "arm-none-eabi-as -mthumb -march=armv8.1-m.main+mve.fp+fp.dp in.s -o in.o
        arm-none-eabi-ld -e 0 -Ttext=0 --section-start=.helpers=0x21008000 $LAYOUT in.o -o in.elf
        timeout 60 qemu-system-arm -M mps3-an547 -nic none -display none -semihosting -kernel in.elf"
            .into()
    }
}
