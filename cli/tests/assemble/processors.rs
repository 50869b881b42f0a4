//! Other processors than the targets' own, and what newer compilers say about them.

use crate::{
    common::Workspace,
    gnu::{ARM, Machine, RV32},
};

#[test]
fn baseline_cores_get_the_bytes_and_attributes_of_gnu_as() {
    let workspace = Workspace::new();
    for flags in ["-mthumb -march=armv6s-m", "-mthumb -mcpu=cortex-m0plus", "-mthumb -march=armv8-m.base"] {
        workspace.compare(&Machine { flags, ..ARM }, "baseline.s");
        workspace.assert_same("arm-none-eabi-readelf -A FILE");
    }
    for core in ["cortex-m0", "cortex-m23"] {
        workspace.run(&format!("arm-none-eabi-gcc -mcpu={core} -O2 -g -D__thread= -S features.c"));
        workspace.compare(&Machine { flags: "-mthumb", ..ARM }, "features.s");
    }
}

#[test]
fn thumb_2_is_an_error_on_a_baseline_core() {
    let workspace = Workspace::new();
    workspace.write("wide.s", ".syntax unified\nadd r0, r1, #300\nit eq\nmovw r0, #1\nbeq 1f\n.space 300\n1:\n");
    let faults =
        ["wide.s:2:1: error: the instruction needs the Thumb-2", "wide.s:3:1", "wide.s:5:1: error: the distance"];
    assert!(workspace.expect("lathe as -mcpu=cortex-m0 wide.s", 1, &faults).contains("wide.s:4:1"));
    assert!(!workspace.expect("lathe as -mcpu=cortex-m23 wide.s", 1, &faults).contains("wide.s:4:1"));
}

#[test]
fn the_e_base_is_marked_as_gnu_as_marks_it() {
    let workspace = Workspace::new();
    workspace.run("riscv64-unknown-elf-gcc -march=rv32emc -mabi=ilp32e -O2 -S features.c");
    workspace.compare(&Machine { flags: "-march=rv32emc -mabi=ilp32e", ..RV32 }, "features.s");
    workspace.assert_same("riscv64-unknown-elf-readelf -h FILE | grep Flags");
}

#[test]
fn clang_gets_its_own_instructions_through_the_shim() {
    let workspace = Workspace::new();
    workspace.run("lathe shims tools");
    for (target, flags) in [
        ("riscv64", "-march=rva23u64"),
        ("riscv64", "-march=rva22u64_v_zvkn_xtheadsync"),
        ("riscv32", "-march=rv32imafb_zce_zbkb -mabi=ilp32f"),
        ("arm-none-eabi", "-march=armv8.1m.main+mve+cdecp0 -mbranch-protection=standard -mcmse"),
        ("arm-none-eabi", "-mcpu=cortex-m0plus"),
    ] {
        let clang = format!("clang-22 --target={target} {flags} -Os -D__thread= -c features.c");
        workspace.run(&format!("{clang} -o gnu && {clang} -fno-integrated-as -B tools -o ours"));
        // GNU as, and so Lathe, compresses a little differently.
        let mnemonics = "llvm-objdump-22 -d --no-show-raw-insn FILE | awk '/^ +[0-9a-f]+:/ {print $2}'";
        workspace.assert_same(&format!(
            "{mnemonics} | grep -v '^nop\\|^\\.\\|^add\\|^mv\\|^li\\|^[0-9a-f][0-9a-f]$' | sed 's/\\.w//'"
        ));
    }
}

#[test]
fn an_extension_without_rows_is_accepted_until_it_is_used() {
    let workspace = Workspace::new();
    let flag = "-march=rv32imafdc_zicsr_zmmul_zaamo_zalrsc_zca_zcd_zcf_zknh_sstc_xvendor2p1";
    workspace.write("plain.s", "flw fa0, 4(a0)\n.option arch, -c\nflw fa0, 4(a0)\n.option arch, +c\n");
    workspace.run(&format!("lathe as {flag} plain.s -o plain.o"));
    workspace.expect("riscv64-unknown-elf-readelf -A plain.o", 0, &["_zknh1p0_sstc1p0_xvendor2p1\""]);
    workspace.expect("riscv64-unknown-elf-readelf -x .text plain.o", 0, &[" 48610725 4500 "]);
    workspace.write("used.s", "sha256sig0 a0, a1\n");
    workspace.expect(&format!("lathe as {flag} used.s"), 1, &["used.s:1:1: error: unknown instruction `sha256sig0`"]);
    workspace.expect("lathe as -march=rv32gc_zcmp plain.s", 2, &["take the encodings of `zcd`"]);
}

#[test]
fn base64_gives_its_bytes() {
    let workspace = Workspace::new();
    workspace.write("table.s", ".data\n.base64 \"AAEC/w==\", \"gA==\"\n.base64 \"AQID\"\n");
    workspace.expect("lathe as -a64 table.s -o table.o && readelf -x .data table.o", 0, &[" 000102ff 80010203 "]);
    workspace.write("table.s", ".base64 \"AA*A\"\n");
    workspace.expect("lathe as -a64 table.s", 1, &["table.s:1:9: error: the string is not Base64"]);
}

#[test]
fn the_comment_names_the_version_and_the_level() {
    let workspace = Workspace::new();
    workspace.write("named.s", ".ident \"compiler\"\n");
    let ours = concat!("Lathe ", env!("CARGO_PKG_VERSION"), " -O2");
    workspace.expect("lathe as -a64 -O2 named.s -o named.o && readelf -p .comment named.o", 0, &["compiler", ours]);
}
