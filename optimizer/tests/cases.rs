//! Each file in `cases` beside its whole expected output. `LATHE_REFRESH=1` writes those anew.
//!
//! A comment `expect NAME: TEXT` says that the remarks on function NAME hold TEXT, which no refresh can change.

mod case;

use std::{env, fs, path::Path};

use case::Outcome;
use lathe_assembler::Program;
use object::{Object, ObjectSection};

fn code(mut program: Program) -> Vec<u8> {
    let object = program.assemble();
    assert_eq!(program.take_messages(), []);
    object::File::parse(&*object.unwrap()).unwrap().section_by_name(".text").unwrap().data().unwrap().to_vec()
}

fn check(path: &Path) -> Vec<String> {
    let source = fs::read_to_string(path).unwrap();
    let Outcome { program, remarks, expected: text } = case::run(&source);
    assert_eq!(code(program), code(case::parse(&text)), "{path:?}: the text and the object differ");
    let mut faults = Vec::new();
    for (name, wanted) in source.lines().filter_map(|line| line.split_once(" expect ")?.1.split_once(": ")) {
        let found: Vec<&String> = remarks.iter().filter(|remark| remark.starts_with(&format!("{name}: "))).collect();
        if !found.iter().any(|remark| remark.contains(wanted) && !remark.contains(&format!("not {wanted}"))) {
            faults.push(format!("{path:?}: {name} lacks `{wanted}`: {found:?}"));
        }
    }
    let expected = path.with_extension("expected");
    if env::var_os("LATHE_REFRESH").is_some() {
        fs::write(&expected, &text).unwrap();
    }
    if fs::read_to_string(&expected).ok() != Some(text) {
        faults.push(format!("{expected:?} differs; set LATHE_REFRESH=1 and read the diff"));
    }
    faults
}

#[test]
fn every_case_gives_its_expected_output() {
    let inputs = case::paths(env!("CARGO_MANIFEST_DIR"));
    let faults: Vec<String> = inputs.iter().flat_map(|path| check(path)).collect();
    assert!(!inputs.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}

/// Constant-time code may divide by a secret.
#[test]
fn a_divisor_adds_no_branch() {
    let branches = |operation: &str| {
        let source = format!(
            "@ cortex-m55 -O2 --ordinary-memory\n.syntax unified\n.type f, %function\nf:\n@ lathe: returns r0\n\
             push {{r4-r8, lr}}\ncmp r3, #0\nble 9f\n1: ldr r4, [r1], #4\n{operation} r4, r4, r2\nstr r4, [r0], #4\n\
             subs r3, #1\nbne 1b\n9: pop {{r4-r8, pc}}\n.size f, . - f\n"
        );
        let text = case::run(&source).expected;
        let before_loop = text.split_once("dlstp").expect(&text).0;
        let is_branch = |line: &&str| line.trim_start().starts_with(['b', 'c']) && line.contains(".L");
        before_loop.lines().filter(is_branch).filter(|line| !line.contains("blo")).count()
    };
    assert_eq!(branches("udiv"), branches("add"));
    assert_eq!(branches("sdiv"), branches("add"));
}
