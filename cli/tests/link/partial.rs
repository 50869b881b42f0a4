//! `-r`: either linker can finish what Lathe has begun, and gets what it would from GNU ld's object.

use crate::common::Workspace;

const SHARED: &str = "inline int &counter() { static int count = 3; return count; }
    template <class T> __attribute__((noinline)) T twice(T n) { if (n < 0) throw n; return n + n; }";

#[test]
fn the_image_is_that_of_a_partial_link_by_gnu_ld() {
    for (triple, flags) in [
        ("arm-none-eabi", "-mcpu=cortex-m55 -mpure-code -fno-exceptions"),
        ("riscv64-unknown-elf", "-mno-relax"),
        ("powerpc-linux-gnu", "-fno-pic -fno-asynchronous-unwind-tables"),
    ] {
        let workspace = Workspace::new();
        workspace.write("a.c", "static char big[70000]; int shared; const char *b(int); void *_start(void) { return b(shared) ? big : \"one\"; }");
        workspace.write(
            "b.c",
            "static char own[9]; extern int late; const char *b(int n) { return n > late ? own + 5 : \"two\"; }",
        );
        workspace.write("c.c", "int late = 1;");
        workspace.write("test.ld", "SECTIONS { .text 0x1000 : { *(.text*) } .rodata : { *(.rodata*) } }");
        workspace.run(&format!("{triple}-gcc {flags} -O2 -g -fcommon -c a.c b.c c.c"));
        workspace.run(&format!("{triple}-ld -r a.o b.o -o gnu.o && lathe ld -r a.o b.o -o ours.o"));
        workspace.expect("nm -P ours.o", 0, &["late U", "shared C"]);
        workspace.run(&format!("for it in gnu ours; do {triple}-ld -T test.ld $it.o c.o -o $it; done"));
        workspace.assert_same(&format!("{triple}-objcopy -O verilog FILE bytes && cat bytes"));
        workspace.assert_same(&format!("{triple}-readelf --debug-dump=info,decodedline FILE"));
    }
}

#[test]
fn groups_and_unwind_tables_survive() {
    let workspace = Workspace::with_linker();
    for (name, body) in [
        ("a", "int a() { return twice(counter()++); }"),
        ("b", "int b() { return twice(-counter()); }"),
        (
            "main",
            "int a(), b(); int main() { try { a(); twice(1); b(); } catch (int n) { return n + counter(); } return 1; }",
        ),
    ] {
        workspace.write(&format!("{name}.cpp"), format!("{SHARED}\n{body}"));
    }
    for (compiler, emulator) in
        [("powerpc64le-linux-gnu-g++", "qemu-ppc64le"), ("riscv64-linux-gnu-g++", "qemu-riscv64")]
    {
        workspace.run(&format!("{compiler} -O1 -g -c a.cpp b.cpp main.cpp && lathe ld -r a.o b.o -o both.o"));
        workspace.run(&format!("{compiler} -B shims -static both.o main.o -o first && {emulator} first"));
        workspace.run(&format!("{compiler} -static main.o both.o -o second && {emulator} second"));
    }
}
