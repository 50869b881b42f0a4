//! An output appears whole or not at all.

use crate::common::Workspace;

/// A limit on the size of files fails a write half way, as a full disk does. Unless its signal is ignored, it also
/// interrupts the program there.
#[test]
fn a_failed_or_interrupted_write_leaves_the_old_output_and_nothing_else() {
    let workspace = Workspace::new();
    workspace.write("large.s", format!(".global _start\n_start: .space 100000\n# {}\n", "text ".repeat(20000)));
    workspace.write("built/old", "old");
    workspace.run("lathe as --target ppc32 large.s -o large.o");
    for call in ["as --target ppc32 large.s", "opt --target ppc32 large.s", "ld large.o"] {
        for output in ["built/old", "built/new"] {
            let command = format!("ulimit -c 0; ulimit -f 8; lathe {call} -o {output}");
            workspace.expect(
                &format!("trap '' XFSZ; {command}"),
                1,
                &[&format!("cannot write {output}: File too large")],
            );
            workspace.expect(&format!("{command}; kill -l $?"), 0, &["XFSZ"]);
            assert_eq!(workspace.run("ls -A built; head -c 9 built/old"), "old\nold");
        }
        workspace.expect(&format!("lathe {call} -o /dev/full"), 1, &["No space left"]);
    }
}
