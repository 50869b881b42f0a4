//! GCC's `-flto`.

use crate::{
    common::Workspace,
    programs::{AN547, ARM, MACHINE},
};

#[test]
fn link_time_code_is_compiled_through_lathe_and_runs() {
    let workspace = Workspace::new();
    let compiler = "arm-none-eabi-gcc -B shims -mcpu=cortex-m55 -mfloat-abi=hard -O2 -g -Wa,-O1";
    workspace.write(
        "main.c",
        "#include <stdio.h>\nint scale(int), plain(void); int main(void) { printf(\"%d\\n\", scale(plain())); }",
    );
    workspace.write(
        "scale.c",
        "int scale(int n) { return 6 * n; } int seven(void) { return 7; } int unused(void) { return 1; }",
    );
    workspace.write("plain.c", "int seven(void); int plain(void) { return seven(); }");
    workspace.run(&format!("lathe shims shims && {compiler} -flto -c main.c scale.c && {compiler} -c plain.c"));
    workspace.run("arm-none-eabi-gcc-ar rcs 'lib scale.a' scale.o");
    workspace.run(&format!("{compiler} -flto -nostdlib -r main.o scale.o -o both.o"));
    for inputs in ["main.o plain.o 'lib scale.a'", "both.o plain.o"] {
        workspace.run(&format!("mkdir -p temporary && TMPDIR=temporary {compiler} {ARM} -flto {inputs} -o program"));
        workspace.expect(&format!("{AN547} {MACHINE} program"), 0, &["42\n"]);
        // Only what machine code refers to is still a function.
        let symbols = workspace.expect("nm program", 0, &[" seven\n"]);
        assert!(!symbols.contains(" scale\n") && !symbols.contains(" unused\n"), "{symbols}");
        assert_eq!(workspace.run("ls temporary"), "");
    }
}
