use lathe_driver::{NoIncludes, Options, Target, assemble};

use crate::workspace::Workspace;

#[test]
fn every_error_has_its_place_and_cause() {
    let workspace = Workspace::new();
    let source = String::from_utf8(workspace.read("errors.s").unwrap()).unwrap();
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
    assert_eq!((status, workspace.read("errors.o")), (1, None));
}

#[test]
fn limits_are_named() {
    let workspace = Workspace::new();
    let doubling: String = (0..40).map(|step| format!(".set a{step}, a{0} + a{0}\n", step + 1)).collect();
    let cases = [
        (".macro m; m; .endm; m".into(), "nest deeper than the limit of 200"),
        (".include \"limit.s\"".into(), "nest deeper than the limit of 200"),
        (".rept 1 << 40; nop; .endr".into(), "limit of 128 MiB"),
        (".macro m x; m \\x\\x; .endm; m a".into(), "limit of 128 MiB"),
        (format!(".word {}", "(".repeat(5000)), "nests deeper than the limit of 200"),
        (format!(".word a{}", "*a".repeat(5000)), "limit of 2000"),
        (format!(".word a0\n{doubling}a40 = 1"), "limit of 100000 steps"),
        (".space 1 << 31".into(), "limit of 1 GiB"),
        (".bss; .space 1 << 33".into(), "limit of 4 GiB"),
        (".p2align 40".into(), "limit of 2^30"),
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
fn damaged_source_gives_an_object_or_an_error() {
    let workspace = Workspace::new();
    let mut random = fastrand::Rng::with_seed(std::env::var("LATHE_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let pieces =
        ["\\", "\"", "'", "/*", "(", ",", ":", ".", "-1", "99999", "1f", "\n", ";", "=", "@", "#", "%", "\0", "é", " "];
    let subjects = [
        ("language.s", Target::Ppc32),
        ("language.s", Target::Rv64gcv),
        ("arm.s", Target::CortexM55),
        ("riscv.s", Target::Rv32gcv),
    ];
    for (name, target) in subjects {
        let clean = workspace.read(name).unwrap();
        for _ in 0..1000 {
            let mut source = clean.clone();
            for _ in 0..random.usize(1..8) {
                let (start, from) = (random.usize(..source.len()), random.usize(..clean.len() - 20));
                let piece = if random.bool() {
                    random.choice(pieces).unwrap().as_bytes()
                } else {
                    &clean[from..][..random.usize(..20)]
                };
                source.splice(start..source.len().min(start + random.usize(..6)), piece.iter().copied());
            }
            let result = assemble(name, &source, &Options::new(target), &mut NoIncludes);
            assert!(
                result.output.is_some()
                    || result.diagnostics.iter().all(|found| found.line.is_some()) && !result.diagnostics.is_empty()
            );
        }
    }
}
