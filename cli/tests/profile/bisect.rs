//! `lathe bisect`.

use crate::common::Workspace;

const BUILD: &str = "for s in *.s; do lathe as --target cortex-m55 -O1 $s -o $s.o || exit; done";

fn with_files(count: usize) -> Workspace {
    let workspace = Workspace::new();
    let function = |name: &str| {
        format!(
            ".global {name}; .type {name}, %function\n{name}: movs r2, #100\n1: str r1, [r0], #4\nsubs r2, #1\nbne 1b\nbx lr\n"
        )
    };
    for file in 0..count {
        let functions = ["a", "b", "c"].map(|letter| function(&format!("{letter}{file}")));
        workspace.write(&format!("{file}.s"), format!(".syntax unified\n{}", functions.concat()));
    }
    workspace
}

#[test]
fn the_bad_rewrite_among_a_hundred_files_is_found_in_fifteen_builds() {
    let workspace = with_files(100);
    let test = "! arm-none-eabi-objdump -d --disassemble=b61 61.s.o | grep -qw le";
    let found = "61.s:10: `hardware-loops` in `b61` makes the test fail; avoid it with -Wa,--skip,b61";
    let said = workspace.expect(&format!("lathe bisect --build '{BUILD}' --test '{test}'"), 0, &[found]);
    assert!(said.matches("build ").count() <= 15, "{said}");
    workspace.run(&format!("lathe as --target cortex-m55 -O1 --skip b61 61.s -o 61.s.o && {test}"));
}

#[test]
fn a_search_that_cannot_work_says_why() {
    let workspace = with_files(2);
    for (build, test, cause) in [
        (BUILD, "true", "the test passes with every rewrite"),
        (BUILD, "false", "the test also fails with no rewrite at all"),
        ("true", "false", "the build made no rewrite"),
        ("echo broken; false", "false", "broken\nlathe: error: the build with every rewrite failed"),
        (&format!("test -e built && exit; {BUILD}; touch built"), "false", "--build must remake everything"),
    ] {
        workspace.expect(&format!("lathe bisect --build '{build}' --test '{test}'"), 1, &[cause]);
    }
}
