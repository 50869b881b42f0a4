//! What a failed link says, and that it leaves the old output alone.

use crate::common::Workspace;

const CC: &str = "arm-none-eabi-gcc -mcpu=cortex-m55 -c";

#[track_caller]
fn refuse(workspace: &Workspace, arguments: &str, status: i32, expected: &[&str]) {
    workspace.write("a.out", "old");
    workspace.expect(&format!("lathe ld {arguments}"), status, expected);
    assert_eq!(workspace.read("a.out"), b"old");
}

#[test]
fn symbols() {
    let workspace = Workspace::with_linker();
    workspace.write("use.c", "int filter_run(void);\n\nint _start(void) {\n    return filter_run() + 1;\n}\n");
    workspace.write("typo.c", "int fliter_run(void) { return 1; }");
    workspace.write("mangled.cpp", "int filter_run() { return 1; }");
    workspace.run(&format!("{CC} -g -fno-exceptions use.c typo.c mangled.cpp"));
    let first = "use.c:4: error: undefined symbol `filter_run`";
    refuse(&workspace, "use.o typo.o", 1, &[first, "did you mean `fliter_run`? it is in typo.o", "in `_start`"]);
    refuse(&workspace, "use.o mangled.o", 1, &[first, "did you mean `filter_run()`? check `extern \"C\"`"]);
    refuse(&workspace, "typo.o ./typo.o", 1, &["./typo.o: error: `fliter_run` is defined twice", "is in typo.o"]);
    workspace.run(&format!("{CC} -mfloat-abi=hard typo.c -o hard.o"));
    refuse(&workspace, "use.o hard.o", 1, &["hard.o: error: this object uses the hard-float ABI"]);
    workspace.run(&format!("{CC} -flto typo.c -o lto.o"));
    refuse(&workspace, "lto.o", 1, &["lto.o: error:", "(LTO)"]);
    workspace.run("powerpc-linux-gnu-gcc -c typo.c -o power.o");
    refuse(
        &workspace,
        "use.o power.o",
        1,
        &["power.o: error: this object is for ppc32, but the link is for cortex-m55"],
    );
}

#[test]
fn scripts() {
    let workspace = Workspace::with_linker();
    workspace.run("arm-none-eabi-as -march=armv8.1-m.main parts.s -o parts.o");
    let deep = format!("a = {}1;", "(".repeat(100_000));
    for (script, expected) in [
        (
            "MEMORY { rom : o = 0, l = 30 }\nSECTIONS { .a : { *(.one .two stray_code) } > rom . = 1K; .b : { *(.text* .ro* .data*) } }",
            &["bad.ld:1:10: error: region `rom` overflows by 10 bytes", "24  parts.o:(.two)"][..],
        ),
        ("SECTIONS {\n  .text : { *(.text) \n", &["bad.ld:3:1: error: expected `}`"]),
        ("\nASSERT(SIZEOF(.text) < 2, \"too much code\")", &["bad.ld:2:1: error: too much code"]),
        ("SECTIONS { .text : { *(.text) . = 2; } }", &["bad.ld:1:31: error: `.` cannot move backwards"]),
        ("SECTIONS { .a 0 : { *(.one) } .b 4 : { *(.two) } }", &["overlaps"]),
        ("SECTIONS { /DISCARD/ : { *(.text.helper) } }", &["`helper` is used, but its section is discarded"]),
        ("NOCROSSREFS(.a .b) SECTIONS { .a : { *(.text) } .b : { *(.text.*) } }", &["NOCROSSREFS forbids"]),
        ("SECTIONS { .a : { *(.one) . += 0xf0000000; } }", &["limit of 2 GiB"]),
        ("SECTIONS { .a : { *(.one) . += SIZEOF(.a) + 1; } }", &["does not settle"]),
        ("MEMORY { a : o = 0, l = 1 b : o = 1, l = 1 } REGION_ALIAS(a, b)", &["region `a` is declared twice"]),
        ("SECTIONS { .a : { *(.one) } > rom }", &["bad.ld:1:12: error: there is no region `rom`"]),
        ("SECTIONS { .a : { start.o(.text) } }", &["bad.ld:1:19: error: cannot find start.o"]),
        ("OUTPUT_ARCH(riscv)", &["bad.ld:1:13: error: the script is for `riscv`, but the link is for cortex-m55"]),
        ("OUTPUT_FORMAT(elf32-bigarm)", &["the script is for `elf32-bigarm`"]),
        ("SECTIONS { .a 0 : { LONG(__ehdr_start) } }", &["`__ehdr_start` is used, but no segment has room"]),
        ("INCLUDE bad.ld", &["INCLUDE is limited to 16 levels"]),
        (&deep, &["limit of 128 operators"]),
    ] {
        workspace.write("bad.ld", script);
        refuse(&workspace, "-T bad.ld parts.o", 1, expected);
    }
}

#[test]
fn out_of_range() {
    let workspace = Workspace::with_linker();
    workspace.write("far.s", ".global _start\n_start: jal far\n");
    workspace.run("riscv64-unknown-elf-as far.s -o far.o");
    let expected = "R_RISCV_JAL at 0x1000 to `far` at 0x401000 is out of range: 4194304 is not between -1048576 and";
    refuse(&workspace, "far.o -Ttext=1000 --defsym far=0x401000", 1, &[expected, "far.o:(.text+0x0)"]);
    workspace.write("load.s", "li 3, signed\nori 3, 3, unsigned\n");
    for triple in ["powerpc-linux-gnu", "powerpc64le-linux-gnu"] {
        workspace.run(&format!(
            "{triple}-as load.s -o load.o && lathe ld load.o --defsym signed=-4 --defsym unsigned=0x9000"
        ));
        refuse(&workspace, "load.o --defsym signed=0x9000 --defsym unsigned=0", 1, &["not between -32768 and 32767"]);
    }
}

#[test]
fn padding_that_cannot_align() {
    let workspace = Workspace::new();
    workspace.write("short.s", "tail next\n.option norvc\n.balign 8\nnext: nop\n");
    workspace.run("riscv64-unknown-elf-as -march=rv64gc short.s -o short.o");
    refuse(
        &workspace,
        "short.o -Ttext=1000",
        1,
        &["short.o: error: the padding at .text+0x8 cannot align 0x1006 to 8"],
    );
}

#[test]
fn calls_and_probes() {
    let workspace = Workspace::with_linker();
    refuse(&workspace, "-pie a.o", 2, &["-pie: not supported", "dynamic linking"]);
    refuse(&workspace, "--icf=all a.o", 2, &["--icf=all: `all` is not supported"]);
    refuse(&workspace, "--compress-debug-sections=zstd a.o", 2, &["`zstd` is not supported"]);
    refuse(&workspace, "--frobnicate a.o", 2, &["--frobnicate: unknown flag"]);
    refuse(&workspace, "a.o", 1, &["cannot find a.o"]);
    for probe in ["shims/ld -v", "shims/ld --version", "powerpc64le-linux-gnu-gcc -B shims -Wl,--version"] {
        assert!(workspace.run(probe).contains("compatible with GNU ld"), "{probe}");
    }
    workspace.write("ld", "a real linker");
    assert_eq!(workspace.attempt("lathe shims .").0, 1);
    assert_eq!(workspace.read("ld"), b"a real linker");
}

#[test]
fn thread_data_of_the_greatest_alignment() {
    let workspace = Workspace::new();
    workspace.write("tls.s", ".global _start\n_start: .word t(tpoff)\n.section .tbss, \"awT\", %nobits\nt: .space 4\n");
    workspace.write("tls.ld", "SECTIONS { .text : { *(.text) } .tbss 0 : SUBALIGN(1 << 63) { *(.tbss) } }");
    workspace.run("arm-none-eabi-as tls.s -o tls.o");
    workspace.expect("lathe ld tls.o -T tls.ld", 0, &[]);
}

#[test]
fn an_undefined_symbol_in_debug_information() {
    let workspace = Workspace::new();
    workspace.write("use.s", ".global _start\n_start: .word 0\n.section .debug_info\n.word missing\n");
    workspace.run("arm-none-eabi-as use.s -o use.o");
    refuse(&workspace, "use.o", 1, &["undefined symbol `missing`", "use.o:(.debug_info+0x0)"]);
    workspace.expect("lathe ld use.o --warn-unresolved-symbols", 0, &["warning: undefined symbol `missing`"]);
}

#[test]
fn attributes_that_conflict() {
    let workspace = Workspace::new();
    let (arm, riscv) = ("arm-none-eabi-as -march=armv8-m.main", "riscv64-unknown-elf-as");
    for (assembler, directive, first, second, status, expected) in [
        (arm, ".eabi_attribute 7,", 77, 65, 1, "uses profile A, but those before it use profile M"),
        (arm, ".eabi_attribute 6,", 13, 16, 1, "uses Armv8-M Baseline, but those before it use Armv7E-M"),
        (arm, ".eabi_attribute 14,", 1, 2, 1, "uses r9 as thread pointer"),
        (arm, ".eabi_attribute 38,", 1, 2, 1, "uses alternative half floats"),
        (arm, ".eabi_attribute 26,", 1, 2, 0, "warning: this object uses 32-bit enums"),
        (riscv, ".attribute 14,", 1, 3, 1, "uses the A7 atomics ABI"),
        (riscv, ".attribute 14,", 2, 3, 0, ""),
        ("powerpc-linux-gnu-as", ".gnu_attribute 4,", 5, 9, 1, "uses 64-bit long double"),
        ("powerpc-linux-gnu-as", ".gnu_attribute 12,", 1, 2, 1, "uses memory to return"),
    ] {
        for (name, value) in [("a", first), ("b", second)] {
            workspace.write("it.s", format!("{directive} {value}\n.global {name}\n{name}: nop\n"));
            workspace.run(&format!("{assembler} it.s -o {name}.o"));
        }
        workspace.expect("lathe ld -e a a.o b.o", status, &[expected]);
    }
}
