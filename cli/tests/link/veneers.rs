//! Far calls on each Cortex-M architecture.

use crate::common::Workspace;

/// Ends QEMU with success if `far` gets all four arguments and returns.
const SOURCE: &str = "
    .syntax unified; .thumb; .weak absent; .global _start, far
    .section .vectors, \"a\"; .word 0x20001000, _start
    .section .text.near, FLAGS; .type _start, %function
_start: movs r0, #1; movs r1, #2; movs r2, #4; movs r3, #8; bl absent; bl far
    movs r1, #2; lsls r1, #16; adds r1, #0x26 - 15; adds r1, r0; movs r0, #0x18; bkpt 0xab
    .section .far, \"ax\"; .type far, %function
far: adds r0, r1; adds r0, r2; adds r0, r3; bx lr
";
const SCRIPT: &str =
    "SECTIONS { .vectors 0 : { *(.vectors) } .text : { *(.text.*) end = .; } .far 0x20000100 : { *(.far) } }";

#[test]
fn each_architecture_gets_veneers_that_it_can_run() {
    let workspace = Workspace::new();
    workspace.write("far.ld", SCRIPT);
    for architecture in ["armv6s-m", "armv8-m.base", "armv7-m", "armv8.1-m.main"] {
        for flags in ["\"ax\"", "\"0x20000006\""] {
            workspace.write("far.s", SOURCE.replace("FLAGS", flags));
            workspace.run(&format!("arm-none-eabi-as -march={architecture} far.s -o far.o"));
            // GNU ld 2.40 has no veneer for Armv6-M that is free of data.
            if (architecture, flags) == ("armv6s-m", "\"0x20000006\"") {
                assert!(
                    !workspace
                        .run("lathe ld -T far.ld far.o -o ours && nm --special-syms ours | grep -v ^00000000")
                        .contains("$d")
                );
            } else {
                workspace.compare("arm-none-eabi", "-T far.ld far.o");
            }
            // This board has a Cortex-M0.
            let board = if architecture == "armv6s-m" { "microbit" } else { "mps3-an547" };
            workspace.run(&format!(
                "timeout 20 qemu-system-arm -M {board} -nic none -display none -semihosting -kernel ours"
            ));
        }
    }
}

#[test]
fn one_object_for_armv7_m_lifts_the_whole() {
    let workspace = Workspace::new();
    workspace.write("it.s", ".thumb; nop\n");
    workspace.run("for it in armv6s-m armv7-m; do arm-none-eabi-as -march=$it it.s -o $it.o; done");
    workspace.expect("lathe ld -e 0 armv7-m.o armv6s-m.o && readelf -A a.out", 0, &["Tag_CPU_arch: v7\n"]);
}
