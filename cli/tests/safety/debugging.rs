//! What a debugger and an unwinder are told holds at every instruction.

use crate::{AN547, ARM, NEWLIB, with_shims};

const MAIN: &str = "void scale(int *, const int *, int, int);
int data[9];
int main(void) { scale(data, data, 77, 9); return 0; }
";

/// Each step prints the gain and the caller, until the function returns.
const STEPS: &str = "break *scale\ncontinue
while $_caller_is(\"scale\", 0)
  print gain
  print $_caller_is(\"main\")
  stepi
end\nkill\n";

#[test]
fn a_debugger_sees_true_values_and_callers() {
    let workspace = with_shims();
    workspace.write("main.c", MAIN);
    for (level, version) in [(1, 5), (2, 5), (2, 4)] {
        let flags = format!("-B tools -O2 -gdwarf-{version} -fno-branch-count-reg -Wa,-O{level}");
        workspace.run(&format!("{ARM} {NEWLIB} {flags} main.c scale.c -o program"));
        let emulator = format!("timeout 60 {AN547} -serial none -monitor none -S -gdb stdio -kernel program");
        workspace.write("commands", format!("target remote | {emulator}\n{STEPS}"));
        let (_, session) = workspace.attempt("gdb-multiarch -nx -batch -x commands program");
        let printed: Vec<&str> =
            session.lines().filter_map(|line| Some(line.strip_prefix('$')?.split_once(" = ")?.1)).collect();
        assert!(printed.len() > 30, "{session}");
        assert!(printed.chunks(2).all(|step| matches!(step, ["77" | "<optimized out>", "1"])), "{session}");
    }
}

#[test]
fn a_backtrace_from_a_fault_in_a_loop_reaches_main() {
    let workspace = with_shims();
    for level in [1, 2] {
        let flags = format!("-B tools -O2 -fno-branch-count-reg -fasynchronous-unwind-tables -Wa,-O{level},--remarks");
        workspace.expect(&format!("{ARM} {NEWLIB} {flags} backtrace.c scale.c -o program"), 0, &["stack +"]);
        workspace.expect(&format!("timeout 20 {AN547} -kernel program"), 0, &["reached main"]);
    }
}

#[test]
fn a_variable_that_has_left_its_spill_slot_is_not_shown_there() {
    let workspace = with_shims();
    let places = |level: u8| {
        workspace.run(&format!("lathe as --target rv64gcv -O{level} slots.s -o slots.o"));
        let (_, dump) = workspace.attempt("riscv64-unknown-elf-readelf --debug-dump=info slots.o");
        ["DW_OP_fbreg: -8", "DW_OP_fbreg: -32"].map(|place| dump.contains(place))
    };
    assert_eq!([places(0), places(2)], [[true, true], [false, true]]);
}
