use alloc::{format, string::String, vec::Vec};

use super::{Demands, Length, RiscV, csr, demands, unit};
use crate::{
    Access, Features, Flow, Instruction, InstructionSet, Register, Target, Unit, Units,
    engine::{
        Engine,
        tests::{Bench, Oracle, Subject},
    },
};

macro_rules! subject {
    ($target:expr, $bits:literal) => {
        Subject {
            set: &Engine(RiscV($target)),
            gnu: Oracle {
                command: concat!(
                    "riscv64-unknown-elf-as -mno-relax -march=rv",
                    $bits,
                    "gcvh_zba_zbb_zbc_zbs_zfh_zihintpause_svinval"
                ),
                prelude: "",
                errs_on: |_| false,
            },
            llvm: Oracle {
                command: concat!(
                    "llvm-mc-22 --filetype=obj --triple=riscv",
                    $bits,
                    " --mattr=+m,+a,+f,+d,+c,+v,+h,+zba,+zbb,+zbc,+zbs,+zfh,+zicond,+zvbb,+zihintpause,+svinval"
                ),
                prelude: "",
                errs_on: |_| false,
            },
            frame: |_, mnemonic, operands, _| format!("{mnemonic}{operands}"),
        }
    };
}

const RV64: Subject<RiscV> = subject!(Target::Rv64gcv, "64");
const RV32: Subject<RiscV> = subject!(Target::Rv32gcv, "32");

fn parsed(line: &str) -> Instruction {
    Bench::new(RV64.set).assemble(line).unwrap().parsed[0]
}

fn units(names: &str) -> Units {
    let named = |name: &str| match name {
        "vl" => unit::VL,
        "vtype" => unit::VTYPE,
        "frm" => unit::FRM,
        "fflags" => unit::FFLAGS,
        "vxsat" => unit::VXSAT,
        "vxrm" => unit::VXRM,
        _ => RV64.set.register_named(name.as_bytes()).unwrap().first,
    };
    names.split_whitespace().map(named).collect()
}

#[test]
fn rows_agree_with_other_assemblers() {
    RV64.rows_agree();
    RV32.rows_agree();
}

#[test]
fn further_extensions_agree_with_llvm() {
    use super::feature::{C, ZAWRS, ZBKB, ZCB, ZCMOP, ZCMP, ZFA, ZICBOM, ZICBOP, ZICBOZ, ZIHINTNTL, ZIMOP, ZVBC};
    // The features that differ from the target's, and the same for LLVM.
    let groups: [(&[Features], &str); 3] = [
        (&[C, ZIHINTNTL], ".option arch, +zihintntl"),
        (&[ZCMP], ".option arch, -c, -zcd, +zcmp"),
        (
            &[ZCB, ZCMOP, ZBKB, ZFA, ZICBOM, ZICBOP, ZICBOZ, ZIHINTNTL, ZAWRS, ZIMOP, ZVBC],
            ".option arch, +zcb, +zcmop, +zbkb, +zfa, +zicbom, +zicbop, +zicboz, +zihintntl, +zawrs, +zimop, +zvbc",
        ),
    ];
    for subject in [RV64, RV32] {
        for (more, prelude) in groups {
            let features = more.iter().fold(subject.set.features().0, |all, one| all ^ one.0);
            // Unlike GNU as, LLVM never compresses these.
            let errs_on = if more.contains(&C) { subject.llvm.errs_on } else { |line: &str| line.starts_with("ntl") };
            subject.further_rows_agree(Features(features), &Oracle { prelude, errs_on, ..subject.llvm });
        }
    }
}

#[test]
fn the_e_base_has_sixteen_registers() {
    let features = Features(RV32.set.features().0 | super::feature::EMBEDDED.0 | super::feature::ZCMP.0);
    let accepts = |line| {
        let mut bench = Bench::new(RV32.set);
        bench.state.features = features;
        bench.assemble(line).is_ok()
    };
    assert!(["add a5, s1, t2", "fadd.s f31, f16, f17", "cm.push {ra, s0-s1}, -16"].into_iter().all(accepts));
    assert!(!["add a5, a6, t2", "lw a0, 0(s2)", "li t3, 0x12345", "cm.push {ra, s0-s2}, -16"].into_iter().any(accepts));
    let copy = Bench::new(RV32.set).assemble("mv a0, a1").unwrap().parsed[0];
    assert_eq!(RV32.set.rebuild(copy, features, copy.guard(), &|_, _| Unit(16).into()), None);
}

#[test]
fn printing_round_trips() {
    RV64.printing_round_trips();
    RV32.printing_round_trips();
}

#[test]
fn meanings_stay_within_effects() {
    RV64.meanings_stay_within_effects();
    RV32.meanings_stay_within_effects();
}

#[test]
fn sequences_agree_with_other_assemblers() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut lines: Vec<String> = (0..600)
        .map(|_| format!("li a{}, {}", random.u8(..8), random.i64(..) >> random.u8(..64) << random.u8(..24)))
        .collect();
    let operands = ["v1, v2, a0", "v1, v2, a0, v0.t", "v0, v2, a0, v0.t, v3", "v1, v2, a0, v0.t, v3"];
    lines.extend(operands.iter().flat_map(|operands| ["", "u"].map(|sign| format!("vmsge{sign}.vx {operands}"))));
    lines.extend(
        ["la a0, 5", "lla t0, 74565", "li a0, 0xffffffff", "li a0, 0x7ffff800", "li sp, 4096"].map(String::from),
    );
    assert!(RV64.agrees_on(&lines).iter().all(|&known| known));
    RV32.agrees_on(&lines);
}

#[test]
fn register_names_agree_with_other_assemblers() {
    let name = |number| {
        let mut name = String::new();
        csr::write(number, &mut name).unwrap();
        name
    };
    let lines: Vec<String> = (0..4096)
        .map(name)
        .filter(|name| name.parse::<u16>().is_err())
        .map(|name| format!("csrr a0, {name}"))
        .collect();
    let known = RV32.agrees_on(&lines);
    assert_eq!(lines.iter().zip(known).filter(|(_, known)| !known).collect::<Vec<_>>(), []);
}

#[test]
fn effects_cover_groups_and_implicit_state() {
    let cases = [
        ("add zero, a0, zero", "a0", ""),
        ("fadd.s fa0, fa1, fa2", "fa1 fa2 frm fflags", "fa0 fflags"),
        ("fcvt.w.s a0, fa1, rtz", "fa1 fflags", "a0 fflags"),
        ("vsetvli zero, zero, e8", "vl vtype", "vtype"),
        ("vsetvli a0, zero, e8", "", "a0 vl vtype"),
        ("vadd.vx v2, v5, a0, v0.t", "v0 v2 v3 v5 a0 vl vtype", "v2 v3"),
        ("vmseq.vi v4, v6, 1", "v4 v6 v7 vl vtype", "v4"),
        ("vsmul.vv v1, v3, v5", "v1 v3 v5 vl vtype vxrm vxsat", "v1 vxsat"),
        ("vle8ff.v v1, (a0)", "v1 a0 vl vtype", "v1 vl"),
        ("vsseg2e8.v v29, (a0)", "v29 v30 v31 a0 vl vtype", ""),
        ("vmv2r.v v4, v8", "v8 v9 vtype", "v4 v5"),
        ("vl2re8.v v4, (a0)", "a0", "v4 v5"),
        ("csrr a0, vl", "vl", "a0"),
        ("csrwi vxrm, 1", "vxrm", "vxrm"),
    ];
    for (line, reads, writes) in cases {
        let effects = RV64.set.effects(parsed(line));
        assert_eq!((effects.reads, effects.writes), (units(reads), units(writes)), "{line}");
    }
}

#[test]
fn jumps_through_registers_are_told_apart() {
    let cases = [
        ("ret", Flow::Return),
        ("jr ra", Flow::Return),
        ("jalr zero, 0(ra)", Flow::Return),
        ("jr a5", Flow::Indirect),
        ("jalr a5", Flow::Call),
    ];
    for (line, flow) in cases {
        assert_eq!(RV64.set.effects(parsed(line)).flow, flow, "{line}");
    }
}

#[test]
fn demands_are_no_more_than_needed() {
    let stated = |length, parts: &str| {
        let has = |part| parts.contains(part);
        Some(Demands { length, element_width: has('w'), ratio: has('r'), tail_policy: has('t'), mask_policy: has('m') })
    };
    let cases = [
        ("vadd.vv v1, v2, v3", stated(Length::Exact, "wrt")),
        ("vadd.vv v1, v2, v3, v0.t", stated(Length::Exact, "wrtm")),
        ("vmerge.vvm v1, v2, v3, v0", stated(Length::Exact, "wrt")),
        ("vle16.v v1, (a0), v0.t", stated(Length::Exact, "rtm")),
        ("vse16.v v1, (a0), v0.t", stated(Length::Exact, "r")),
        ("vsuxei8.v v1, (a0), v2", stated(Length::Exact, "wr")),
        ("vmand.mm v1, v2, v3", stated(Length::Exact, "r")),
        ("vmv.x.s a0, v1", stated(Length::Ignored, "w")),
        ("vmv.s.x v1, a0", stated(Length::Zeroness, "wt")),
        ("vmv1r.v v1, v2", stated(Length::Ignored, "")),
        ("vs1r.v v1, (a0)", None),
        ("add a0, a1, a2", None),
    ];
    for (line, expected) in cases {
        assert_eq!(demands(parsed(line)), expected, "{line}");
    }
}

#[test]
fn renaming_chooses_the_size_again() {
    let set = RV64.set;
    let into_t0 = |register: Register, access| if access == Access::Write { Unit(5).into() } else { register };
    let (short, bench) = (parsed("and a0, a0, a1"), Bench::new(set));
    let long = set.rebuild(short, set.features(), short.guard(), &into_t0).unwrap();
    assert_eq!((set.size(short), set.size(long), &*bench.print(long)), (2, 4, "and\tt0, a0, a1"));
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let cases = [
        ("addi a0, a1, 4096", "13: this operand of `addi` must be from -2048 to 2047"),
        ("lw a0, 4(fa0)", "9: expected a general register"),
        ("vsetvli a0, a1, e7", "16: expected a vector type such as `e32, m1, ta, ma`"),
        ("flw fa0, 0(a0", "13: expected `)`"),
    ];
    for (line, expected) in cases {
        assert_eq!(Bench::new(RV64.set).assemble(line).err().as_deref(), Some(expected));
    }
    let on_rv32 = Bench::new(RV32.set).assemble("ld a0, 0(a1)").err();
    assert_eq!(on_rv32.as_deref(), Some("0: the instruction needs a 64-bit target, which is not enabled"));
}
