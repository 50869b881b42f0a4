//! Unwinding and debugging through functions that the optimizer has rewritten.

use crate::{
    common::Workspace,
    programs::{AN547, ARM, MACHINE},
};

/// A workspace in which Lathe is the assembler too.
fn with_assembler() -> Workspace {
    let workspace = Workspace::new();
    workspace.run("lathe shims both");
    workspace
}

const THROWS: &str = r#"
#include <cstdio>
#include <cstdlib>
struct Guard { ~Guard() { std::printf("unwound "); } };
__attribute__((noipa)) void fail(int value) { throw value; }
extern "C" __attribute__((noipa)) void scale(int *to, const int *from, int count) {
    Guard guard;
    for (int i = 0; i < count; i++) to[i] = from[i] * 3 + 1;
    fail(to[count - 1]);
}
int values[50];
int main() {
    values[49] = 2;
    try { scale(values, values, 50); } catch (int value) { std::printf("caught %d\n", value); }
    std::exit(0);
}"#;

#[test]
fn an_exception_unwinds_through_a_rewritten_function() {
    let builds = [
        (format!("arm-none-eabi-g++ {ARM} -Wl,--defsym=getentropy=abort"), format!("{AN547} {MACHINE}")),
        ("powerpc64le-linux-gnu-g++ -mcpu=power9 -static".into(), "qemu-ppc64le -cpu power10".into()),
        ("riscv64-linux-gnu-g++ -march=rv64gcv -static".into(), "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0".into()),
    ];
    for (compiler, emulator) in builds {
        let workspace = with_assembler();
        workspace.write("throws.cpp", THROWS);
        let remarks = workspace.run(&format!(
            "{compiler} -B both -O2 -fno-tree-vectorize -fno-branch-count-reg -Wa,-O2,--remarks throws.cpp -o program"
        ));
        assert!(
            remarks.contains("scale: vectorized") || remarks.contains("scale: made a hardware loop"),
            "{compiler}: {remarks}"
        );
        assert!(workspace.run(&format!("{emulator} program")).contains("unwound caught 7\n"), "{compiler}");
    }
}

const LEAF: &str = "int data[64];
__attribute__((noipa)) void ramp(int *to, int step, int count) {
    for (int i = 0; i < count; i++)
        to[i] = to[i] * step;
}
__attribute__((noipa)) int outer(int count) { ramp(data, 3, count); return data[5] + 1; }
int main(void) { return outer(40) != 1; }
";

#[test]
fn gdb_finds_the_callers_from_inside_a_loop_that_has_taken_lr() {
    for (level, rewrite) in [(1, "ramp: made a hardware loop"), (2, "ramp: vectorized")] {
        let workspace = with_assembler();
        workspace.write("leaf.c", LEAF);
        let flags = format!("-O2 -g -fno-tree-vectorize -fno-branch-count-reg -Wa,-O{level},--remarks");
        let remarks = workspace.run(&format!("arm-none-eabi-gcc {ARM} -B both {flags} leaf.c -o program"));
        assert!(remarks.contains(rewrite), "{remarks}");
        let emulator = format!("timeout 30 {AN547} -serial none -monitor none -S -gdb stdio {MACHINE} program");
        workspace.write(
            "commands",
            format!("target remote | {emulator}\nbreak leaf.c:4\ncontinue\ncontinue\nbacktrace\nkill\n"),
        );
        let (_, session) = workspace.attempt("gdb-multiarch -nx -batch -x commands program");
        let frames: Vec<&str> = session.lines().filter(|line| line.starts_with('#')).collect();
        let expected = [("ramp", "leaf.c:4"), ("outer", "leaf.c:6"), ("main", "leaf.c:7")];
        assert_eq!(frames.len(), expected.len(), "{session}");
        assert!(
            frames.iter().zip(expected).all(|(frame, (name, line))| frame.contains(name) && frame.ends_with(line)),
            "{session}"
        );
    }
}
