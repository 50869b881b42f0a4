mod execution;

use alloc::{format, string::String, vec::Vec};

use super::{Arm, dialect::mark, feature, unit};
use crate::{
    Access, Condition, Features, Flow, Guard, InstructionSet, Register, Unit, Units,
    engine::{
        Engine,
        tests::{Bench, Oracle, Subject},
    },
};

const SET: &Engine<Arm> = &Engine(Arm);

const ARM: Subject<Arm> = Subject {
    set: SET,
    gnu: Oracle {
        command: "arm-none-eabi-as -mthumb -march=armv8.1-m.main+mve.fp+fp.dp+pacbti",
        prelude: ".syntax unified",
        errs_on: gnu_errs_on,
    },
    llvm: Oracle {
        command: "llvm-mc-22 --filetype=obj --triple=thumbv8.1m.main --mcpu=cortex-m55 --mattr=+pacbti",
        prelude: ".syntax unified",
        // It keeps a list of one register, which is unpredictable, and widens a load for the sign of zero.
        errs_on: |line| {
            let is_multiple = (line.contains("ldm") || line.contains("stm")) && !line.contains('v');
            is_multiple && line.matches(',').count() == 1 || line.contains("[pc, #-0]")
        },
    },
    frame: |marks, mnemonic, operands, random| {
        let (stem, types) = mnemonic.split_at(mnemonic.find('.').unwrap_or(mnemonic.len()));
        let width = if !stem.starts_with('v') && random.u8(..6) == 0 { ".w" } else { "" };
        match (stem.strip_prefix("it"), stem.strip_prefix("vpst").or(stem.strip_prefix("vpt"))) {
            (Some(slots), _) => {
                let first = Condition::ALL.into_iter().find(|known| known.name() == operands.trim()).unwrap();
                let nop = |slot| format!("; nop{}", if slot == 't' { first } else { first.inverse() }.name());
                format!("{mnemonic}{operands}{}", "t".chars().chain(slots.chars()).map(nop).collect::<String>())
            }
            (_, Some(slots)) => {
                let fill: String = "t".chars().chain(slots.chars()).map(|slot| format!("; vpnot{slot}")).collect();
                format!("{mnemonic}{operands}{fill}")
            }
            _ if marks & mark::VPT != 0 && random.bool() => format!("vpst; {stem}t{types}{operands}"),
            _ if marks & mark::IN != 0 || marks & (mark::OUT | mark::VPT) == 0 && random.u8(..4) == 0 => {
                format!("it gt; {stem}gt{width}{types}{operands}")
            }
            _ => format!("{stem}{width}{types}{operands}"),
        }
    },
};

/// Where binutils 2.40 departs from the architecture.
fn gnu_errs_on(line: &str) -> bool {
    let has = |parts: &[&str]| parts.iter().all(|part| line.contains(part));
    // It drops the sign, makes these shifts round, and misplaces the registers or bits of these conversions.
    has(&["#-0"])
        || has(&["vqshr"])
        || has(&["vcvt", "f16", "f32", "q"])
        || has(&["vcvtn", "f64"])
        || has(&["p9,"])
        // It lets `pc` through where that encodes another instruction.
        || has(&["mov", "pc"]) && !has(&["vmov"]) && (line.matches(',').count() == 2 || has(&["movs"]))
        || has(&["fmrx", "pc,"]) && !line.ends_with("fpscr")
        || has(&["fst", "[pc"])
        || has(&["fmxr"]) && line.ends_with("pc")
        || ["rt", "bt", "ht"].iter().any(|ending| has(&["ldr", ending, "[pc"]))
        // It makes an upward store a push, and a move in an IT block one that sets flags.
        || has(&["stm", "sp!"]) && !has(&["stmdb"]) && !has(&["stmfd"])
        || line.starts_with("it") && line.ends_with(" #0") && ["lsl", "lsr", "asr"].iter().any(|shift| has(&[shift]))
}

#[test]
fn rows_agree_with_other_assemblers() {
    ARM.rows_agree();
}

#[test]
fn custom_datapaths_agree_with_llvm() {
    let llvm = Oracle {
        command: "llvm-mc-22 --filetype=obj --triple=thumbv8.1m.main --mcpu=cortex-m55 \
            --mattr=+cdecp0,+cdecp1,+cdecp2,+cdecp3,+cdecp4,+cdecp5,+cdecp7",
        ..ARM.llvm
    };
    ARM.further_rows_agree(Features(SET.features().0 | (0xbf * feature::FIRST_DATAPATH.0)), &llvm);
    let mut bench = Bench::new(SET);
    bench.state.features = feature::FIRST_DATAPATH;
    assert!(bench.assemble("cx1 p1, r0, #0").is_err_and(|fault| fault.contains("+cdecpN")));
}

#[test]
fn baseline_cores_take_what_gnu_as_takes() {
    // GNU as gives `bl` the shorter reach of older cores and lacks the wide `udf`. For a Cortex-M23 it lets wide
    // conditional branches and wide moves between registers through, which only Mainline has.
    let errs_on = |line: &str| {
        let done = Bench::new(SET).assemble(line).map(|done| u32::from_le_bytes(*done.slot.0.first_chunk().unwrap()));
        let is_wide_branch = done.as_ref().is_ok_and(|bits| bits & 0xd000_f800 == 0x8000_f000) && line.contains("\t.");
        let is_wide_move =
            line.starts_with("mov") && done.is_ok_and(|bits| [0xea00, 0xfa00].contains(&(bits & 0xff00)));
        is_wide_branch || is_wide_move || ["bl\t", "bl.w", "udf"].iter().any(|start| line.starts_with(start))
    };
    let gnu = |command| Oracle { command, errs_on, ..ARM.gnu };
    ARM.subset_agrees(feature::BASELINE, &gnu("arm-none-eabi-as -mthumb -mcpu=cortex-m0"));
    ARM.subset_agrees(Features(feature::BASELINE.0 | feature::V8.0), &gnu("arm-none-eabi-as -mthumb -mcpu=cortex-m23"));
}

#[test]
fn printing_round_trips() {
    ARM.printing_round_trips();
}

#[test]
fn meanings_stay_within_effects() {
    ARM.meanings_stay_within_effects();
}

#[test]
fn spellings_that_people_use() {
    let lines: Vec<String> = include_str!("spellings.txt").lines().map(String::from).collect();
    let known = ARM.agrees_on(&lines);
    let refused = |(line, known): &(&String, bool)| !known || Bench::new(SET).assemble(line).is_err();
    assert_eq!(lines.iter().zip(known).filter(refused).collect::<Vec<_>>(), []);
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let cases = [
        ("frob r0", "0: unknown instruction `frob`"),
        ("vclz.f32 q0, q1", "0: unknown instruction `vclz.f32`; `vclz` takes .i16, .i32 or .i8"),
        ("ldr r0, [r1, #5000]", "14: this operand of `ldr` must be from 0 to 4095"),
        ("ldr r0, [r1, #4", "15: expected `]`"),
        ("vldrb.u32 q0, [r8]", "15: this operand of `vldrb.u32` must be r0 to r7"),
        ("vadd.i32 q0, q1, q8", "17: expected a general register"),
        ("addeq r0, r1", "0: a conditional instruction must be in an IT block"),
        ("it ne; addeq r0, r1", "0: this slot of the IT block needs the condition `ne`"),
        ("itt ne; bxne lr", "0: a branch must be the last instruction of its IT block"),
        ("vpst; vadd.i32 q0, q1, q2", "0: this slot of the VPT block needs the suffix `t`"),
        ("adds.n r8, r1, #1", "0: these operands need a 32-bit encoding"),
    ];
    for (line, fault) in cases {
        assert_eq!(Bench::new(SET).assemble(line).err().as_deref(), Some(fault), "{line}");
    }
    let mut bench = Bench::new(SET);
    bench.state.features = feature::FLOAT;
    let fault = bench.assemble("vadd.i32 q0, q1, q2").err();
    assert_eq!(fault.as_deref(), Some("0: the instruction needs MVE, which is not enabled"));
}

fn parsed(line: &str) -> crate::Instruction {
    let mut bench = Bench::new(SET);
    bench.state.detached = true;
    bench.assemble(line).unwrap().parsed[0]
}

#[test]
fn effects_follow_operands() {
    let r = |number| Units::of(Unit(number));
    let nz = Units::run(unit::N, 2);
    let cases = [
        ("tst r0, #1", r(0), nz, Flow::Next),
        ("tst r0, #256", r(0), nz | unit::C, Flow::Next),
        ("addgt counter, r1", r(4) | r(1), r(4), Flow::Next),
        ("csel r0, r1, zr, hi", r(1) | unit::C | unit::Z, r(0), Flow::Next),
        ("pop {r4, pc}", r(13), r(4) | r(13), Flow::Return),
        ("pop {pc}", r(13), r(13), Flow::Return),
        ("ldr pc, [r0, r1, lsl #2]", r(0) | r(1), Units::NONE, Flow::Indirect),
        ("tbb [pc, r3]", r(3), Units::NONE, Flow::Table),
        ("vmov.32 q1[2], r0", r(0), r(38), Flow::Next),
        ("vmov.8 q1[9], r0", r(0) | r(38), r(38), Flow::Next),
    ];
    for (line, reads, writes, flow) in cases {
        let effects = SET.effects(parsed(line));
        assert_eq!((effects.reads, effects.writes, effects.flow), (reads, writes, flow), "{line}");
    }
}

#[test]
fn rebuilding_picks_the_smallest_sound_form() {
    let gt = Guard::If(Condition::Gt);
    let cases = [
        ("adds r0, #1", Guard::Always, (0, 8), Some(("adds\tr8, r0, #1", 4))),
        ("adds r0, #1", gt, (0, 0), Some(("addsgt\tr0, r0, #1", 4))),
        ("add r8, r1, #1", gt, (8, 2), Some(("addgt\tr2, r1, #1", 2))),
        ("muls r0, r1, r0", Guard::Always, (0, 8), None),
        ("ldr r0, [r1], #4", Guard::Always, (0, 1), None),
        ("pop {r4, r5}", Guard::Always, (4, 6), None),
        ("pop {r4, r5}", Guard::Always, (5, 8), Some(("pop\t{r4, r8}", 4))),
        ("vaddt.i32 q0, q1, r2", Guard::Else, (0, 0), Some(("vadde.i32\tq0, q1, r2", 4))),
        ("add r0, r1", Guard::Then, (0, 0), None),
    ];
    for (line, guard, (from, to), expected) in cases {
        let rename = |register: Register, access| match access {
            Access::Write if register == Unit(from).into() => Unit(to).into(),
            _ => register,
        };
        let rebuilt = SET.rebuild(parsed(line), SET.features(), guard, &rename);
        let seen = rebuilt.map(|new| (Bench::new(SET).print(new), SET.size(new)));
        assert_eq!(seen, expected.map(|(text, size)| (text.into(), size)), "{line}");
    }
}
