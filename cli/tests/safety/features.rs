//! Only what the flags, the directives and the attributes all allow is emitted.

use crate::{POWER, with_shims};

const CLANG: &str = "clang-22 --target=thumbv8.1m.main-none-eabi -fno-integrated-as -fno-vectorize -fno-unroll-loops";

#[test]
fn each_ban_is_kept() {
    let workspace = with_shims();
    workspace.run("sed 's/int \\*/float */g; s/int gain/float gain/; s/ ^ 1//' scale.c > floats.c");
    let builds = [
        (format!("{CLANG} -mcpu=cortex-m55 -mfloat-abi=hard floats.c"), true),
        (format!("{CLANG} -mcpu=cortex-m55+nomve -mfloat-abi=hard scale.c"), false),
        (format!("{CLANG} -mcpu=cortex-m55+nomve.fp -mfloat-abi=hard scale.c"), true),
        (format!("{CLANG} -mcpu=cortex-m55+nomve.fp -mfloat-abi=hard floats.c"), false),
        (format!("{CLANG} -mcpu=cortex-m55 -mfloat-abi=soft scale.c"), false),
        (format!("{POWER} scale.c"), true),
        (format!("{POWER} -mno-vsx scale.c"), false),
        (format!("{POWER} -mno-vsx -mvsx scale.c"), true),
        (format!("{POWER} -mstrict-align scale.c"), false),
        (format!("{POWER} -mcpu=power8 -Wa,-many scale.c"), false),
    ];
    for (build, is_allowed) in builds {
        let flags = "-B tools -O2 -fno-tree-vectorize -c -Wa,-O2,--fast-math,--ordinary-memory,--remarks";
        let remarks = workspace.run(&format!("{build} {flags}"));
        let expected = if is_allowed { "scale: vectorized" } else { "the enabled features lack" };
        assert!(remarks.contains(expected), "{build}: {remarks}");
    }
}

#[test]
fn half_floats_need_zvfh() {
    let workspace = with_shims();
    let body = "1: flh fa0, 0(a0); fadd.h fa0, fa0, fa1; fsh fa0, 0(a0); addi a0, a0, 2; addi a1, a1, -1; bnez a1, 1b";
    workspace.write("half.s", format!(".global half\nhalf: {body}; ret\n"));
    for (extension, expected) in [("zfh", "the enabled features lack"), ("zfh_zvfh", "half: vectorized")] {
        workspace.expect(
            &format!("lathe as -march=rv64gcv_{extension} -O2 --ordinary-memory --remarks half.s"),
            0,
            &[expected],
        );
    }
}
