//! The comparison of memory traces catches planted changes that leave every result as it was.

use std::path::Path;

use lathe_driver::Target;
use lathe_fuzz::Hunt;

/// Each change is what to replace in `original`, by what, and the start of the report; an empty one is for no report.
fn check(target: Target, original: &str, changes: &[(&str, &str, &str)]) {
    let hunt = Hunt::new(target, Path::new(env!("CARGO_TARGET_TMPDIR"))).unwrap();
    let file = |body: &str| format!(".global fz_0_\n.type fz_0_, %function\nfz_0_: {body}\n");
    for (old, new, expected) in [("", "", "")].iter().chain(changes) {
        let report = hunt.difference(&file(original), &file(&original.replacen(old, new, 1))).unwrap();
        let report = report.unwrap_or_default();
        assert!(report.starts_with(expected) && report.is_empty() == expected.is_empty(), "{new}: `{report}`");
    }
}

#[test]
fn on_arm() {
    let original = ".syntax unified; ldrb r3, [r1]; ldrb r3, [r2]; movs r3, #3; vctp.32 r3; vpst; vldrwt.32 q0, [r1]
        ldr r3, [r0]; str r3, [r0]; movs r0, #0; bx lr";
    let changes = [
        ("ldrb r3, [r2]", "ldrb r3, [r2]; ldrb r3, [r2]", "access 3 is a load of 1"),
        ("ldrb r3, [r1]; ldrb r3, [r2]", "ldrb r3, [r2]; ldrb r3, [r1]", "access 1 is a load of 1"),
        ("ldrb r3, [r2]", "ldrh r3, [r2]", "access 2 is a load of 2"),
        ("str r3, [r0]", "", "access 7 is none, where the original has a store of 4"),
        ("#3", "#4", "access 6 is a lane load of 4"),
        ("#3", "#2", ""),
        ("bx lr", "push {lr}; ldr r3, =0x12345678; pop {pc}", ""),
    ];
    check(Target::CortexM55, original, &changes);
}

#[test]
fn on_riscv() {
    let original = "vsetivli zero, 3, e16, m1; vle16.v v8, (a1); flw ft0, 0(a2); li a0, 0; ret";
    let changes = [
        (" 3,", " 4,", "access 4 is a lane load of 2"),
        (" 3,", " 2,", ""),
        ("flw ft0, 0(a2)", "", "access 4 is none, where the original has a load of 4"),
    ];
    check(Target::Rv64gcv, original, &changes);
}

#[test]
fn on_power() {
    let original = "lwz 9, 0(3); lwz 10, 0(4); stw 9, 0(3); li 3, 0; blr";
    check(
        Target::Ppc32,
        original,
        &[("lwz 10, 0(4); stw 9, 0(3)", "stw 9, 0(3); lwz 10, 0(4)", "access 2 is a store")],
    );
}

#[test]
fn a_function_that_strays_into_the_harness_shows_nothing() {
    let hunt = Hunt::new(Target::Power9, Path::new(env!("CARGO_TARGET_TMPDIR"))).unwrap();
    let judge = |access: &str| {
        let file = |result| format!(".lcomm own, 8\n.global fz_0_\nfz_0_: {access}; li 3, {result}; blr\n");
        hunt.difference(&file(0), &file(1))
    };
    for access in ["stw 6, 0(3)", "stw 6, -8(1)", "lis 9, own@ha; stw 6, own@l(9)"] {
        assert!(judge(access).unwrap().unwrap().starts_with("the result"), "{access}");
    }
    for access in ["stw 6, -32768(2)", "lis 9, noise@ha; stw 6, noise@l(9)", "lis 9, noise@ha; lwz 6, noise@l(9)"] {
        assert!(judge(access).unwrap_err().to_string().contains("strays"), "{access}");
    }
}
