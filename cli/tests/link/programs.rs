//! Programs linked with real C libraries, run under QEMU.

use crate::common::Workspace;

pub const ARM: &str = "-mcpu=cortex-m55 -mfloat-abi=hard --specs=rdimon.specs an547.s -Wl,--section-start=.vectors=0,-Ttext-segment=0x60000000";
const PICOLIBC: &str = "-mcmodel=medany --specs=picolibc.specs --oslib=semihost --crt0=semihost -Wl,--defsym=__flash=0x80000000,--defsym=__flash_size=1M,--defsym=__ram=0x80400000";
pub const MACHINE: &str = "-nic none -display none -semihosting -kernel";
pub const AN547: &str = "qemu-system-arm -M mps3-an547";

fn run(compiler: &str, sources: &str, emulator: &str, expected: &str) {
    let workspace = Workspace::with_linker();
    for flags in ["-O2", "-Os -g -gz -fPIC -ffunction-sections -fdata-sections -Wl,--gc-sections"] {
        workspace.run(&format!("{compiler} -B shims {flags} -fcommon {sources} -lm -o program -Wl,-Map=map"));
        assert!(workspace.read("map").starts_with(b"Archive member"));
        let output = workspace.run(&format!("{emulator} program"));
        assert!(output.contains(expected), "{flags}: {output}");
    }
    // Debug information still leads from an address to its line.
    let main =
        workspace.run("nm -P program").lines().find_map(|it| Some(it.strip_prefix("main T ")?.to_owned())).unwrap();
    let triple = compiler.split("-g").take(compiler.matches("-g").count()).collect::<Vec<_>>().join("-g");
    let line = workspace.run(&format!("{triple}-addr2line -e program {}", main.split(' ').next().unwrap()));
    assert!(line.contains("hosted.c:2") || line.contains("throw.cpp:1"), "{line}");
}

fn run_c(compiler: &str, flags: &str, emulator: &str) {
    run(compiler, &format!("{flags} hosted.c other.c"), emulator, "ab 47 1 7 6 1.414 ending 16\n");
}

fn run_cpp(compiler: &str, flags: &str, emulator: &str) {
    run(compiler, &format!("{flags} throw.cpp"), emulator, "unwound caught\n");
}

#[test]
fn newlib_on_cortex_m55() {
    run_c("arm-none-eabi-gcc", ARM, &format!("{AN547} {MACHINE}"));
}

#[test]
fn picolibc_on_riscv() {
    for (bits, abi) in [(64, "lp64d"), (32, "ilp32d")] {
        let emulator = format!("qemu-system-riscv{bits} -M virt -bios none {MACHINE}");
        run_c("riscv64-unknown-elf-gcc", &format!("-march=rv{bits}gc -mabi={abi} {PICOLIBC}"), &emulator);
    }
}

#[test]
fn glibc() {
    run_c("powerpc64le-linux-gnu-gcc", "-static -mcpu=power9", "qemu-ppc64le -cpu power9");
    run_c("powerpc-linux-gnu-gcc", "-static", "qemu-ppc");
    run_c("riscv64-linux-gnu-gcc", "-static", "qemu-riscv64");
}

#[test]
fn exceptions_on_cortex_m55() {
    // Debian's C++ library wants a function that its C library lacks.
    run_cpp("arm-none-eabi-g++", &format!("{ARM} -Wl,--defsym=getentropy=abort"), &format!("{AN547} {MACHINE}"));
}

#[test]
fn exceptions_with_glibc() {
    run_cpp("powerpc64le-linux-gnu-g++", "-static", "qemu-ppc64le -cpu power10");
    run_cpp("riscv64-linux-gnu-g++", "-static", "qemu-riscv64");
}

/// Far calls on POWER, where the callee also needs its TOC.
#[test]
fn long_branch_stubs() {
    let far = "-static -ffunction-sections -Wl,--section-start=far=0x30000000 -fno-inline";
    for (compiler, emulator) in [("powerpc64le-linux-gnu-gcc", "qemu-ppc64le"), ("powerpc-linux-gnu-gcc", "qemu-ppc")] {
        let workspace = Workspace::with_linker();
        let source =
            "#include <stdio.h>\n__attribute__((section(\"far\"))) int f(int n) { return printf(\"%d\", n) + 1; }
            int main(void) { return f(42) - 3; }";
        workspace.write("far.c", source);
        workspace.run(&format!("{compiler} -B shims {far} far.c -o program"));
        assert!(workspace.run("nm program").contains(" f@stub"));
        assert_eq!(workspace.run(&format!("{emulator} program")), "42");
    }
}

#[test]
fn relaxation_matches_gnu_ld() {
    let workspace = Workspace::with_linker();
    let source = ".global _start\n_start: call near\ntail near\ncall far\n.weak absent\ncall absent\n.balign 16\n\
        near: lui a0, %hi(small)\nlw a1, %lo(small)(a0)\nsw a1, %lo(small)(a0)\nlla a2, small\n\
        lui a3, %tprel_hi(own)\nadd a3, a3, tp, %tprel_add(own)\nlw a3, %tprel_lo(own)(a3)\n\
        beqz a3, _start\n.space 0x100000\nfar: tail far\n\
        .section .sdata,\"aw\"\n.space 64\nsmall: .word far - near\n.section .tbss,\"awT\",@nobits\nown: .space 4\n";
    workspace.write("calls.s", source);
    workspace.write("calls.ld", "SECTIONS { .text 0x400000 : { *(.text) } .sdata 0x800000 : { __global_pointer$ = .; *(.sdata) } .tbss : { *(.tbss) } }");
    for bits in [32, 64] {
        workspace.run(&format!("riscv64-unknown-elf-as -march=rv{bits}gc calls.s -o calls.o"));
        for flags in ["", "--no-relax"] {
            workspace.compare("riscv64-unknown-elf", &format!("-m elf{bits}lriscv -T calls.ld calls.o {flags}"));
        }
    }
}
