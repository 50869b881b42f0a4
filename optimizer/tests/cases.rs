//! Each file in `cases` beside its whole expected output. `LATHE_REFRESH=1` writes those anew.
//!
//! A file's first line is a comment with the target and any of `-O2`, `--fast-math` and `--no-frame-growth`.
//! A comment `expect NAME: TEXT` says that the remarks on function NAME hold TEXT, which no refresh can change.

use std::{env, fmt::Write, fs, path::Path};

use lathe_assembler::{Files, Program};
use lathe_optimizer::{Options, Report};

struct NoFiles;

impl Files for NoFiles {
    fn read(&mut self, _: &str) -> Result<Vec<u8>, String> {
        Err(String::new())
    }
}

/// The rewritten text, the report, and the object.
fn optimize(header: &str, source: &str, runs: bool) -> (String, Report, Vec<u8>) {
    let target = header.split_whitespace().nth(1).unwrap().parse().unwrap();
    let options = Options {
        vectorize: header.contains("-O2"),
        fast_math: header.contains("--fast-math"),
        no_frame_growth: header.contains("--no-frame-growth"),
        remarks: true,
        ..Options::default()
    };
    let mut program = Program::new("input.s", source.as_bytes(), &lathe_assembler::Options::new(target)).unwrap();
    program.parse(&mut NoFiles);
    let report = if runs { lathe_optimizer::optimize(&mut program, &options) } else { Report::default() };
    let (text, object) = (String::from_utf8(program.print()).unwrap(), program.assemble());
    assert_eq!(program.take_messages(), []);
    (text, report, object.unwrap())
}

fn code(object: &[u8]) -> Vec<u8> {
    use object::{Object, ObjectSection};
    object::File::parse(object).unwrap().section_by_name(".text").unwrap().data().unwrap().to_vec()
}

fn check(path: &Path) -> Vec<String> {
    let source = fs::read_to_string(path).unwrap();
    let header = source.lines().next().unwrap();
    let (mut text, report, object) = optimize(header, &source, true);
    assert_eq!(code(&optimize(header, &text, false).2), code(&object), "{path:?}: the text and the object differ");
    let mut remarks: Vec<String> =
        report.remarks.iter().map(|remark| format!("{}: {remark}", remark.function)).collect();
    remarks.extend(report.warnings.iter().chain(&report.errors).map(|(_, message)| format!("warning: {message}")));
    let mut faults = Vec::new();
    for (name, wanted) in source.lines().filter_map(|line| line.split_once(" expect ")?.1.split_once(": ")) {
        let found: Vec<&String> = remarks.iter().filter(|remark| remark.starts_with(&format!("{name}: "))).collect();
        if !found.iter().any(|remark| remark.contains(wanted) && !remark.contains(&format!("not {wanted}"))) {
            faults.push(format!("{path:?}: {name} lacks `{wanted}`: {found:?}"));
        }
    }
    remarks.iter().for_each(|remark| writeln!(text, "{} {remark}", &header[..1]).unwrap());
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
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let inputs: Vec<_> =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "s").collect();
    let faults: Vec<String> = inputs.iter().flat_map(|path| check(path)).collect();
    assert!(!inputs.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}
