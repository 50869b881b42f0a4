use alloc::vec::Vec;

use super::{WIDE, unit};
use crate::{
    Condition, Unit, Units,
    engine::tests::{Computed, Rig, State},
};

/// A state is 64 vector registers, 32 general ones, CR, XER and CTR. Register 1 walks through them,
/// and each is written to standard output.
const PROLOGUE: &str = r#"
    .abiversion 2
    .macro trial bytes:vararg
    bl restore
    .byte \bytes
    bl save
    .endm
    .macro each instruction, first, count, start, step
    .set number, \first
    .rept \count
    \instruction number, \start + \step * number(1)
    .set number, number + 1
    .endr
    .endm
restore:
    each lxv, 0, 64, 0, 16
    each ld, 2, 3, 1264, 8
    mtcr 2
    mtxer 3
    mtctr 4
    ld 0, 1024(1)
    each ld, 2, 30, 1024, 8
    blr
save:
    std 0, 1024(1)
    each std, 2, 30, 1024, 8
    mfcr 2
    mfxer 3
    mfctr 4
    each std, 2, 3, 1264, 8
    each stxv, 0, 64, 0, 16
    li 0, 4
    li 3, 1
    mr 4, 1
    li 5, 1304
    sc
    addi 1, 1, 1304
    blr
    .globl _start
_start:
    lis 1, states@ha
    addi 1, 1, states@l
"#;

const EPILOGUE: &str = r#"
    li 0, 1
    li 3, 0
    sc
    .data
states: .incbin "in.bin"
"#;

/// Each unit's offset, and its bits there. The summary overflow starts clear, since no meaning states its copies.
fn places() -> impl Iterator<Item = (Unit, usize, u128)> {
    let general = (0..32).filter(|&number| number != 1).map(|n| (Unit(n), 1024 + 8 * usize::from(n), u64::MAX.into()));
    let vectors = (0..64).map(|n| (Unit(unit::VS0.0 + n), 16 * usize::from(n), u128::MAX));
    let fields = (0..8).map(|n| (Unit(unit::CR0.0 + n), 1280, 0xf000_0000 >> (4 * n)));
    let others = [(unit::CA, 1288, 0x2004_0000), (unit::XER, 1288, 0x4008_0000), (unit::CTR, 1296, u64::MAX.into())];
    general.chain(vectors).chain(fields).chain(others)
}

fn pack(state: &State) -> Vec<u8> {
    let mut bytes = alloc::vec![0; 1304];
    for (unit, offset, mask) in places() {
        let part = (state[usize::from(unit.0)] << mask.trailing_zeros() & mask).to_le_bytes();
        bytes[offset..].iter_mut().zip(part).for_each(|(byte, part)| *byte |= part);
    }
    bytes
}

fn unpack(bytes: &[u8]) -> State {
    let mut state = [0; _];
    for (unit, offset, mask) in places() {
        let whole = u128::from_le_bytes(core::array::from_fn(|index| bytes.get(offset + index).copied().unwrap_or(0)));
        state[usize::from(unit.0)] = (whole & mask) >> mask.trailing_zeros();
    }
    state
}

#[test]
fn effects_and_meanings_hold_under_qemu() {
    WIDE.execution_agrees(&Rig {
        tracked: places().map(|(unit, ..)| unit).collect(),
        ignored: Units::run(unit::FLOAT_STICKY, 2),
        prologue: PROLOGUE,
        epilogue: EPILOGUE,
        // These use modes that no state holds, or leave a part of their result undefined.
        errs_on: |line| {
            ["mtfs", "mffsc", "mtvscr", "mcrfs", "bcd", "mtfpr", "mtvr", "mtvsrd\t", "mtvsrwa", "mtvsrwz"]
                .iter()
                .any(|start| line.starts_with(start))
        },
        command: "powerpc64le-linux-gnu-as -a64 -mpower9 -mlittle in.s -o in.o
            powerpc64le-linux-gnu-ld in.o -o in.elf
            timeout 40 qemu-ppc64le -cpu power9 in.elf > out.bin",
        pack,
        unpack,
        holds: |unit, value| match value {
            Computed::Flags { negative, zero, overflow, .. } => Some(match (negative != overflow, zero) {
                (true, _) => 8,
                (_, true) => 2,
                _ => 4,
            }),
            Computed::Number(number) if !(32..96).contains(&unit.0) => Some((number as u64).into()),
            _ => None,
        },
        satisfies: |state, condition, units| {
            let bit = match condition {
                Condition::Lt => 8,
                Condition::Gt => 4,
                Condition::Eq => 2,
                _ => 1,
            };
            units.iter().any(|field| state[usize::from(field.0)] & bit != 0)
        },
    });
}
