use alloc::vec::Vec;

use super::{ARM, unit};
use crate::{
    Unit, Units,
    engine::tests::{Computed, Rig, State},
};

/// A state is r0 to r12, lr, APSR, VPR, FPSCR and s0 to s31. The stack pointer walks through them,
/// and each is written out by semihosting.
const PROLOGUE: &str = r#"
    .syntax unified
    .word states, start + 1
    .macro trial bytes:vararg
    bl restore
    pop {r0-r12, lr}
    .byte \bytes
    push {r0-r12, lr}
    bl save
    .endm
restore:
    add r3, sp, #56
    ldm r3!, {r0-r2}
    msr apsr_nzcvqg, r0
    vmsr vpr, r1
    vmsr fpscr, r2
    vldm r3, {s0-s31}
    bx lr
save:
    add r3, sp, #56
    mrs r0, apsr
    vmrs r1, vpr
    vmrs r2, fpscr
    stm r3!, {r0-r2}
    vstm r3!, {s0-s31}
    ldr r1, =write
    str sp, [r1, #4]
    movs r0, #5
    bkpt 0xab
    mov sp, r3
    bx lr
    .ltorg
start:
    movs r0, #1
    adr r1, open
    bkpt 0xab
    movw r1, #:lower16:write
    movt r1, #:upper16:write
    str r0, [r1]
    b 1f
    .balign 4
open: .word name, 5, 7
1:
    movw r0, #0xed88
    movt r0, #0xe000
    mov r1, #0xf00000
    str r1, [r0]
    isb
"#;

const EPILOGUE: &str = r#"
    movs r0, #0x18
    ldr r1, =0x20026
    bkpt 0xab
    .data
write: .word 0, 0, 196
name: .asciz "out.bin"
    .balign 8
states: .incbin "in.bin"
"#;

/// Each status unit's word, and its bits there.
const STATUS: [(Unit, usize, u32); 9] = [
    (unit::N, 14, 1 << 31),
    (unit::Z, 14, 1 << 30),
    (unit::C, 14, 1 << 29),
    (unit::V, 14, 1 << 28),
    (unit::Q, 14, 1 << 27),
    (unit::GE, 14, 0xf << 16),
    (unit::P0, 15, 0xffff),
    (unit::FLOAT_FLAGS, 16, 0xf << 28),
    (unit::FLOAT_STICKY, 16, 0x0800_009f),
];

fn places() -> impl Iterator<Item = (Unit, usize, u32)> {
    let registers = (0..13).chain([14]).zip(0..).chain((32..64).zip(17..));
    registers.map(|(unit, word)| (Unit(unit), word, !0)).chain(STATUS)
}

fn pack(state: &State) -> Vec<u8> {
    let mut words = [0; 49];
    // Tail predication is off.
    words[16] = 4 << 16;
    for (unit, word, mask) in places() {
        words[word] |= (state[usize::from(unit.0)] as u32) << mask.trailing_zeros() & mask;
    }
    words.iter().flat_map(|word: &u32| word.to_le_bytes()).collect()
}

fn unpack(bytes: &[u8]) -> State {
    let mut state = [0; _];
    for (unit, word, mask) in places() {
        let word = u32::from_le_bytes(bytes.as_chunks().0[word]);
        state[usize::from(unit.0)] = ((word & mask) >> mask.trailing_zeros()).into();
    }
    state
}

#[test]
fn effects_and_meanings_hold_under_qemu() {
    ARM.execution_agrees(&Rig {
        tracked: places().map(|(unit, ..)| unit).collect(),
        ignored: Units::of(unit::FLOAT_MODE),
        prologue: PROLOGUE,
        epilogue: EPILOGUE,
        errs_on: |_| false,
        command: "arm-none-eabi-as -mthumb -march=armv8.1-m.main+mve.fp+fp.dp in.s -o in.o
            arm-none-eabi-ld -e 0 -Ttext=0 -Tdata=0x60000000 in.o -o in.elf
            timeout 40 qemu-system-arm -M mps3-an547 -nic none -display none -semihosting -kernel in.elf",
        pack,
        unpack,
        holds: |unit, value| match value {
            Computed::Flags { negative, zero, carry, overflow } => {
                Some([negative, zero, carry, overflow][usize::from(unit.0 - unit::N.0)].into())
            }
            Computed::Number(number) if !unit::FLAGS.contains(unit) => Some((number as u32).into()),
            _ => None,
        },
        satisfies: |state, condition, _| {
            let [n, z, c, v] = [unit::N, unit::Z, unit::C, unit::V].map(|flag| state[usize::from(flag.0)] != 0);
            [z, c, n, v, c && !z, n == v, n == v && !z][condition as usize / 2] != (condition as usize % 2 == 1)
        },
    });
}
