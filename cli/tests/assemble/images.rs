use std::fmt::Write;

use crate::{
    common::Workspace,
    gnu::{ARM, MACHINES, Machine, RV32, RV64},
};

#[test]
fn directives_macros_and_expressions() {
    let workspace = Workspace::new();
    for machine in &MACHINES {
        workspace.compare(machine, "language.s --defsym GIVEN=0x21");
    }
}

#[test]
fn a_section_name_stands_for_its_start() {
    let workspace = Workspace::new();
    let source = "nop\n.data\n.long .text, .later + 4, .bss, here - .data\nhere:\n.section .later, \"a\"\n.quad 1, 2\n";
    workspace.write("named.s", source);
    MACHINES.iter().for_each(|machine| workspace.compare(machine, "named.s"));
}

#[test]
fn a_distance_may_pass_two_gibibytes() {
    let workspace = Workspace::new();
    workspace.write("wide.s", ".bss\nfirst: .space 0x90000000\nlast:\n.data\n.quad last - first\n");
    workspace.compare(&RV64, "wide.s");
}

#[test]
fn a_late_choice_of_frame_tables_loses_none() {
    let workspace = Workspace::new();
    workspace.write("late.s", "f: .cfi_startproc\nret\n.cfi_endproc\n.cfi_sections .debug_frame\n");
    workspace.compare(&RV64, "late.s");
}

#[test]
fn hand_written_arm() {
    let workspace = Workspace::new();
    workspace.compare(&ARM, "arm.s");
    workspace.assert_same("arm-none-eabi-readelf -A FILE");
    workspace.compare(&ARM, "divided.s");
    workspace.compare(&ARM, "habits.s");
    workspace.compare(&ARM, "implicit.s -mimplicit-it=thumb");
}

#[test]
fn a_branch_to_a_plain_label_elsewhere_names_its_section() {
    let workspace = Workspace::new();
    workspace.write("far.s", ".syntax unified\nbl far\nb far\nbeq far\n.section .text.far, \"ax\"\nnop\nfar: bx lr\n");
    workspace.compare(&ARM, "far.s");
    assert_eq!(workspace.run("readelf -rW ours.o | grep -c ' .text.far$'"), "3\n");
}

#[test]
fn a_value_that_would_differ_from_gnu_as_is_an_error() {
    let workspace = Workspace::new();
    for (line, fault) in [
        (".byte '\\0'", "GNU as reads `'\\0` as `'0`"),
        (".octa 1 - 2", "the upper half of this value is in doubt"),
        (".equiv size, 1; .set size, 2", "`size` is already defined"),
        (".equiv size, 1; size:", "`size` is already defined"),
        ("a: b a; b: .if a == b; .endif", "is not a constant at this point"),
    ] {
        workspace.write("doubt.s", format!(".syntax unified; {line}"));
        workspace.expect("lathe as --target cortex-m55 doubt.s", 1, &[fault]);
    }
}

#[test]
fn code_that_is_only_executed() {
    let workspace = Workspace::new();
    workspace.run(&format!("arm-none-eabi-gcc {} -O2 -mpure-code -D__thread= -S features.c", ARM.compiler_flags));
    workspace.compare(&ARM, "features.s");
    workspace.assert_same("arm-none-eabi-readelf -SW FILE | grep -c AXy");
}

#[test]
fn hand_written_risc_v() {
    let workspace = Workspace::new();
    for (machine, flag) in [(&RV64, ""), (&RV32, ""), (&RV64, "-mno-relax"), (&RV32, "-march=rv32imafdv")] {
        workspace.compare(machine, &format!("riscv.s {flag}"));
        workspace.assert_same("riscv64-unknown-elf-readelf -Ah FILE | grep -i 'arch\\|flags'");
    }
}

#[test]
fn compiled_code_with_its_debug_information() {
    let workspace = Workspace::new();
    for machine in &MACHINES {
        let (triple, flags) = (machine.triple, machine.compiler_flags);
        for level in ["-O0 -gdwarf-4", "-O2 -g -fPIC -funwind-tables", "-Os -g -ffunction-sections -fcommon"] {
            workspace.run(&format!("{triple}-gcc {flags} {level} -S features.c"));
            workspace.compare(machine, "features.s");
            workspace.assert_same(&format!("{triple}-readelf --debug-dump=frames,loc FILE"));
            workspace.assert_same(&format!("{triple}-objdump -WL FILE | awk '/^features.c /{{print $2, $3}}'"));
        }
    }
}

#[test]
fn debug_sections_are_compressed_on_request() {
    let workspace = Workspace::new();
    for machine @ Machine { triple, flags, compiler_flags, .. } in &MACHINES {
        workspace.run(&format!("{triple}-gcc {compiler_flags} -O2 -g -S features.c"));
        workspace.compare(machine, "features.s --compress-debug-sections=zlib");
        workspace.assert_same(&format!("{triple}-readelf --debug-dump=loc,abbrev FILE"));
        workspace.run("readelf -SW ours.o | grep '] .debug_info .* C '");
        workspace.expect(&format!("lathe as {flags} features.s --compress-debug-sections=zstd"), 2, &["not `zstd`"]);
    }
}

#[test]
fn sections_are_left_unpadded_on_request() {
    let workspace = Workspace::new();
    workspace.write("short.s", "nop\n.byte 1\n.section .text.next, \"ax\"\n.byte 2\n");
    [ARM, RV64].iter().for_each(|machine| workspace.compare(machine, "short.s --no-pad-sections"));
}

#[test]
fn exception_tables() {
    let workspace = Workspace::new();
    for machine in [&ARM, &RV64] {
        workspace
            .run(&format!("{}-g++ {} -O2 -ffunction-sections -S throw.cpp", machine.triple, machine.compiler_flags));
        workspace.compare(machine, "throw.s");
    }
}

#[test]
fn clang_output_gives_what_clang_itself_links() {
    let workspace = Workspace::new();
    for (target, flags) in [("cortex-m55", "arm-none-eabi -mcpu=cortex-m55"), ("rv64gcv", "riscv64 -march=rv64gcv")] {
        workspace.run(&format!("clang-22 --target={flags} -O2 -g -S features.c"));
        workspace.run(&format!(
            "clang-22 --target={flags} -c features.s -o gnu.o && lathe as --target {target} features.s -o ours.o"
        ));
        workspace.run("for file in gnu ours; do ld.lld-22 -e 0 --unresolved-symbols=ignore-all $file.o -o $file; done");
        workspace.run("llvm-dwarfdump-22 --verify --quiet ours");
        workspace.assert_same("llvm-objdump-22 -s -j .rodata -j .data FILE");
        workspace.assert_same("llvm-dwarfdump-22 --debug-line FILE | awk '/^0x/ && $2 {print $2, $3} /md5/' | sort -u");
    }
}

/// Branches, loads and alignments at random, dense enough that many lie on the border of their range.
fn crowded(seed: u64, branches: &[&str], filler: &str) -> String {
    let (mut random, mut source) = (fastrand::Rng::with_seed(seed), String::new());
    for label in 0..1500usize {
        let reach = *random.choice(&[12, 24, 120, 200]).unwrap();
        let to = (label + random.usize(reach..2 * reach)).saturating_sub(random.usize(..2) * 3 * reach).min(1499);
        let alignment = if random.u8(..12) == 0 { random.choice(["2", "3", "2,,2"]).unwrap() } else { "0" };
        let branch = random.choice(branches).unwrap();
        writeln!(source, ".p2align {alignment}\n.L{label}: {branch} .L{to}\n.rept {}; {filler}; .endr", random.u8(..6))
            .unwrap();
    }
    source + ".globl end\nend:\n"
}

#[test]
fn borderline_branches_get_the_sizes_of_gnu_as() {
    let workspace = Workspace::new();
    for seed in 0..6 {
        workspace.write(
            "crowded.s",
            format!(".syntax unified\n{}", crowded(seed, &["beq", "bne", "b", "adr r0,", "ldr r1,"], "nop")),
        );
        workspace.compare(&ARM, "crowded.s");
        workspace.write("crowded.s", crowded(seed, &["beqz a0,", "blt a0, a1,", "j"], "nop"));
        workspace.compare(&RV64, ["crowded.s", "crowded.s -mno-relax"][seed as usize % 2]);
    }
}

#[test]
fn a_large_section_settles_like_a_small_one() {
    let workspace = Workspace::new();
    workspace.write("large.s", ".rept 20000\nbeqz a0, 1f\nblt a0, a1, 1f\nnop\n1:\n.endr\nend:\n");
    workspace.compare(&RV64, "large.s");
}

#[test]
fn hand_written_source_gets_a_line_table() {
    let workspace = Workspace::new();
    workspace.write("lines.s", "f: nop\n\n nop\n# 70 \"macro.S\"\n nop\n.section .text.more,\"ax\"\ng: nop\n");
    for flag in ["-g", "--gdwarf-4", "--gdwarf-5"] {
        workspace.compare(&RV64, &format!("lines.s {flag}"));
        workspace.run("llvm-dwarfdump-22 --verify --quiet ours");
        let found =
            workspace.run("for offset in 0 2 4; do riscv64-unknown-elf-addr2line -s -e ours -j .text $offset; done");
        assert_eq!(found, "lines.s:1\nlines.s:3\nmacro.S:70\n");
    }
}
