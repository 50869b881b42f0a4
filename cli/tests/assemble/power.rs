//! POWER objects have the contents and relocations that GNU as gives them.

use crate::{
    common::Workspace,
    gnu::{Machine, POWER9, PPC32},
};

#[track_caller]
fn assert_same_object(workspace: &Workspace, Machine { triple, flags, .. }: &Machine, source: &str) {
    workspace.run(&format!("{triple}-as {flags} -many {source} -o gnu && lathe as {flags} -many {source} -o ours"));
    workspace.expect(&format!("{triple}-objdump -r gnu"), 0, &["R_PPC"]);
    workspace
        .assert_same(&format!("{triple}-objdump -drs -j .text -j .data -j .rodata -j .toc -j .got2 -j .eh_frame FILE"));
    workspace.assert_same(&format!("{triple}-readelf -hAsW FILE | grep -E 'Flags|Tag|FUNC|TLS' | cut -d: -f2- | sort"));
}

#[test]
fn start_up_code() {
    [POWER9, PPC32].iter().for_each(|machine| assert_same_object(&Workspace::new(), machine, "power.s"));
}

#[test]
fn compiled_code_in_each_model() {
    let workspace = Workspace::new();
    for machine in [&POWER9, &PPC32] {
        for model in ["-O2 -fPIC -g", "-O2 -fPIE", "-Os -fpic", "-O0 -fno-pie"] {
            workspace.run(&format!("{}-gcc {} {model} -S threads.c", machine.triple, machine.compiler_flags));
            assert_same_object(&workspace, machine, "threads.s");
        }
    }
}

#[test]
fn the_other_byte_order_is_refused_by_name() {
    let refusal = "`-mbig` is not supported for the 64-bit, little-endian power9";
    Workspace::new().expect("lathe as -a64 -mbig power.s", 2, &[refusal]);
}

#[test]
fn a_branch_over_a_jump_is_no_reason_to_doubt_the_counter() {
    let workspace = Workspace::new();
    workspace.write("far.s", "f: mtctr 4\n1: lwzu 9,4(3)\ncmpwi 9,0\nbeq $+8\nb 2f\nbdnz 1b\n2: blr\n");
    workspace.run("lathe as --target ppc32 -O1 --fatal-warnings far.s");
}

/// The linker's switch falls on a jump here, and the room after that jump is no second entry.
#[test]
fn a_switch_on_a_jump_is_no_reason_to_doubt_the_counter() {
    let workspace = Workspace::new();
    let source = "f:
        1:  sldi 10,8,1; mtctr 8; addi 3,3,-2; addi 9,1,-84
        2:  lhzu 11,-2(10); sthu 11,2(9); bdnz 2b
            cmpdi 6,9; beq 4f
            mr 5,10; mtctr 8; blt 1b
        3:  clrldi 3,7,56; blr
        4:  mr 7,12; b 3b
            .ident \"clang version 22\"\n";
    workspace.write("switch.s", source);
    workspace.expect(
        "lathe as --target power9 -O2 --ordinary-memory --remarks --fatal-warnings switch.s",
        0,
        &["vectorized"],
    );
}

#[test]
fn a_function_needs_no_directive_to_start_on_a_word() {
    let workspace = Workspace::new();
    let source =
        "f: cmpdi 5,0\nbeq 2f\nmtctr 5\n.p2align 4\n1: lwzu 9,4(4)\nstwu 9,4(3)\nbdnz 1b\n.p2align 4\n2: blr\n";
    workspace.write("bare.s", source);
    workspace.expect("lathe as --target power9 -O2 --ordinary-memory --remarks bare.s", 0, &["f: vectorized"]);
}
