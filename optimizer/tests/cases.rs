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
