use crate::common::Workspace;

#[test]
fn every_error_has_its_place_and_cause() {
    let workspace = Workspace::new();
    let source = String::from_utf8(workspace.read("errors.s")).unwrap();
    let stated = |(line, text): (usize, &str)| {
        Some(format!("errors.s:{line}:{}", text.split_once("@ ")?.1.replacen(' ', ": error: ", 1)))
    };
    let mut expected: Vec<_> = (1..).zip(source.lines()).filter_map(stated).collect();
    let (status, said) = workspace.attempt("lathe as --target cortex-m55 errors.s -o errors.o");
    let mut found: Vec<_> = said.lines().collect();
    expected.sort();
    found.sort();
    expected.iter().zip(&found).for_each(|(expected, found)| assert_eq!(found, expected));
    assert_eq!(found.len(), expected.len());
    assert_eq!((status, workspace.path("errors.o").exists()), (1, false));
}

#[test]
fn limits_are_named() {
    let workspace = Workspace::new();
    let doubling: String = (0..40).map(|step| format!(".set a{step}, a{0} + a{0}\n", step + 1)).collect();
    let cases = [
        (".macro m; m; .endm; m".into(), "nest deeper than the limit of 200"),
        (".include \"limit.s\"".into(), "nest deeper than the limit of 200"),
        (".rept 1 << 40; nop; .endr".into(), "limit of 128 MiB"),
        (".rept 100; .nop 60000; .endr".into(), "limit of 128 MiB"),
        (".macro m x; m \\x\\x; .endm; m a".into(), "longer than the limit of 1 MiB"),
        (format!(".macro m {}; .endm", (0..2000).map(|it| format!("p{it} ")).collect::<String>()), "1000 parameters"),
        (format!(".word {}", "(".repeat(5000)), "nests deeper than the limit of 200"),
        (format!(".word a{}", "*a".repeat(5000)), "limit of 2000"),
        (format!(".word a0\n{doubling}a40 = 1"), "limit of 100000 steps"),
        (".space 1 << 31".into(), "limit of 1 GiB"),
        (".bss; .space 1 << 33".into(), "limit of 4 GiB"),
        (".p2align 40".into(), "limit of 2^30"),
        (".file 1 << 21 \"a\"".into(), "limit of 1048576"),
        (".rept 200000; .err; .endr".into(), "100000"),
        ("a: .space b - a + 1; b:".into(), "does not settle"),
        ("@ note\r nop\r".into(), "carriage return alone"),
    ];
    for (source, cause) in cases {
        workspace.write("limit.s", source);
        let (status, said) = workspace.attempt("lathe as --target cortex-m55 limit.s -o limit.o");
        assert!(status == 1 && said.starts_with("limit.s:") && said.contains(cause), "{cause}: {said}");
    }
}

#[test]
fn what_would_be_lost_or_go_wrong_is_reported() {
    let workspace = Workspace::new();
    for (target, source, status, cause) in [
        ("rv64gcv", "a: call b; b: lui a0, %hi(b - a)", 1, "the linker may change this distance"),
        ("rv64gcv", "lui a0, %hi(1 << 32)", 1, "must be from 0 to 1048575"),
        ("power9", ".byte 1; nop", 1, "this instruction is not aligned"),
        ("cortex-m55", ".fnstart; .personality p; .cantunwind; .fnend", 1, "cannot have a `.personality`"),
        ("cortex-m55", ".word 1,", 0, "the missing value is taken as zero"),
        ("cortex-m55", ".comm c, 4; .comm c, 8", 0, "`c` keeps the size"),
        ("cortex-m55", ".section s, \"a\"; .section s, \"a\", %nobits", 0, "section `s` keeps"),
        ("cortex-m55", ".section s, \"aM\", %progbits, 4; .section s, \"aM\", %progbits, 8", 0, "section `s` keeps"),
        ("cortex-m55", ".macro .word; .endm", 0, "the directive `.word` hides this macro"),
    ] {
        workspace.write("odd.s", source);
        workspace.expect(&format!("lathe as --target {target} odd.s"), status, &[cause]);
    }
}

#[test]
fn a_view_is_a_number_and_no_address() {
    let workspace = Workspace::new();
    let rows = ".file 1 \"a.c\"\n.loc 1 1\n.loc 1 2 view second\n";
    for uses in ["", ".byte second", ".weak alias\nalias = second\nb alias"] {
        workspace.write("view.s", format!(".syntax unified\n{rows}{uses}"));
        workspace.run("lathe as --target cortex-m55 view.s");
    }
}
