mod execution;

use alloc::{format, string::String, vec::Vec};

use object::elf;

use super::{Power, unit};
use crate::{
    Flow, InstructionSet, Role, Target, Unit, Units,
    engine::{
        Engine,
        tests::{Bench, Oracle, Subject},
    },
};

const fn subject(set: &'static Engine<Power>, gnu: &'static str, llvm: &'static str) -> Subject<Power> {
    Subject {
        set,
        gnu: Oracle { command: gnu, prelude: "", errs_on: |_| false },
        // It puts the hint of a touch last on every processor, and writes to the copies of SPRGs that are read-only.
        llvm: Oracle {
            command: llvm,
            prelude: "",
            errs_on: |line| line.starts_with("dcbt") || line.starts_with("mtsprg"),
        },
        frame: |_, mnemonic, operands, _| format!("{mnemonic}{operands}"),
    }
}

const WIDE: Subject<Power> = subject(
    &Engine(Power(Target::Power9)),
    "powerpc64le-linux-gnu-as -a64 -mpower9 -many -mlittle",
    "llvm-mc-22 --filetype=obj --triple=powerpc64le --mcpu=pwr9",
);
const NARROW: Subject<Power> = subject(
    &Engine(Power(Target::Ppc32)),
    "powerpc-linux-gnu-as -a32 -mppc -many",
    "llvm-mc-22 --filetype=obj --triple=powerpc --mcpu=ppc",
);

#[test]
fn wide_rows_agree_with_other_assemblers() {
    WIDE.rows_agree();
}

#[test]
fn narrow_rows_agree_with_other_assemblers() {
    NARROW.rows_agree();
}

#[test]
fn printing_round_trips() {
    WIDE.printing_round_trips();
    NARROW.printing_round_trips();
}

#[test]
fn meanings_stay_within_effects() {
    WIDE.meanings_stay_within_effects();
    NARROW.meanings_stay_within_effects();
}

#[test]
fn spellings_that_people_use() {
    let lines = [
        "ADD %r3, %R4, %r5",
        "lwz %r3, -8(%r1)",
        "lwz 3, 8 ( 1 )",
        "cmpw %cr7, 3, 4",
        "beq cr7, .+8",
        "bne- .-8",
        "bc+ 12, 4*cr5+lt, .+8",
        "bc- 4, 20, .-8",
        "crxor 4*cr1+eq, lt, 4*cr7+so",
        "isel 3, 0, 4, gt",
        "lis 3, 0x12348765@ha",
        "addi 3, 3, 0x12348765@l",
        "ori 3, 3, 0x12348765@l",
        "li 3, 0xffff8000",
        "rlwinm 3, 4, 0, 0xff0000ff",
        "xxlor %vs34, %vs1, %vs63",
        "vadduwm %v0, %v1, %v31",
        "mfcr 12, 32",
        "mtcrf 8, 12",
        "bcl 20, 31, .+4",
    ]
    .map(String::from);
    for subject in [WIDE, NARROW] {
        let known = subject.agrees_on(&lines);
        let refused = |(line, known): &(&String, bool)| !known || Bench::new(subject.set).assemble(line).is_err();
        assert_eq!(lines.iter().zip(known).filter(refused).collect::<Vec<_>>(), []);
    }
}

#[test]
fn operators_choose_relocations() {
    let cases = [
        (WIDE, "ld 3, .+0@toc@l(2)", elf::R_PPC64_TOC16_LO_DS, 0),
        (WIDE, "addis 3, 2, .+0@got@tprel@ha", elf::R_PPC64_GOT_TPREL16_HA, 0),
        (WIDE, "oris 3, 3, .+0@highera", elf::R_PPC64_ADDR16_HIGHERA, 0),
        (NARROW, "lwz 3, .+0@got(30)", elf::R_PPC_GOT16, 2),
        (NARROW, "bl .+0@PLT", elf::R_PPC_PLTREL24, 0),
        (NARROW, "add 3, 3, .+0@tls", elf::R_PPC_TLS, 0),
    ];
    for (subject, line, relocation, offset) in cases {
        let done = Bench::new(subject.set).assemble(line).unwrap();
        let fixup = subject.set.fixups(done.parsed[0])[0];
        assert_eq!((fixup.relocation, fixup.offset), (Some(relocation.0), offset), "{line}");
        assert_eq!(done.printed.replace('\t', " "), line.to_lowercase());
    }
}

#[test]
fn effects_follow_operands() {
    let r = |number| Units::of(Unit(number));
    let cases = [
        ("addi 3, 0, 1", Units::NONE, r(3), Flow::Next),
        ("add 3, 0, 1", r(0) | r(1), r(3), Flow::Next),
        ("lmw 29, 8(1)", r(1), r(29) | r(30) | r(31), Flow::Next),
        ("mtcrf 0x81, 4", r(4), r(96) | r(103), Flow::Next),
        ("mtspr 9, 4", r(4), unit::CTR.into(), Flow::Next),
        ("bc 0, 6, .+8", r(97) | unit::CTR, unit::CTR.into(), Flow::Branch),
        ("beqlr 1", r(97) | unit::LR, Units::NONE, Flow::MaybeReturn),
        ("b 8", Units::NONE, Units::NONE, Flow::Indirect),
    ];
    let effects = |line| NARROW.set.effects(Bench::new(NARROW.set).assemble(line).unwrap().parsed[0]);
    for (line, reads, writes, flow) in cases {
        assert_eq!((effects(line).reads, effects(line).writes, effects(line).flow), (reads, writes, flow), "{line}");
    }
    assert_eq!(effects("bc 16, 0, .-8").role, Role::LoopEnd { tail_predicated: false });
}
