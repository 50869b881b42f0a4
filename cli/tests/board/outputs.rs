//! What every subcommand does when its output has nowhere good to go.

use crate::common::Workspace;

fn workspace() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("part.inc", "bx lr\n");
    workspace.write("f.s", ".global f\nf:\n.include \"part.inc\"\n.warning\n");
    workspace.run("lathe as -mthumb f.s -o f.o && lathe ld -e f f.o -o f.bin");
    workspace
}

#[test]
fn no_output_replaces_an_input() {
    let workspace = workspace();
    for (call, input) in [
        ("as -mthumb f.s -o", "part.inc"),
        ("as -mthumb f.s --MD", "f.s"),
        ("opt -mthumb f.s -o", "part.inc"),
        ("ld f.o --dependency-file", "f.o"),
        ("flash f.bin -o", "f.bin"),
        ("bench --board an547 f.s --call 'f()' -o", "f.s"),
    ] {
        let before = workspace.read(input);
        workspace.expect(&format!("lathe {call} ./{input}"), 2, &["both an input and an output"]);
        assert_eq!(workspace.read(input), before, "{call}");
    }
    workspace.run("lathe opt -mthumb f.s -o f.s");
}

#[test]
fn the_status_does_not_depend_on_standard_error() {
    let workspace = workspace();
    for (call, status) in [
        ("absent", 2),
        ("as -mthumb -v -a f.s", 0),
        ("ld absent.o", 1),
        ("ld -e absent f.o", 0),
        ("run --board f.s f.bin", 1),
        ("verify --board an547 f.s --call 'f()'", 0),
    ] {
        workspace.expect(&format!("lathe {call} 2>/dev/full"), status, &[]);
    }
}

#[test]
fn a_reader_may_leave_early() {
    let said = Workspace::new().run("yes nop | head -n 50000 | lathe opt -mthumb | head -n 1");
    assert_eq!(said, "nop\n");
}
