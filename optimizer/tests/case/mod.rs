//! Running a file of `cases`. Its first line is a comment with the target and any of `-O2`, `--fast-math`,
//! `--ordinary-memory`, `--no-frame-growth`, `--ignore-costs` and `--print-after PASS`.

use std::{fs, path::PathBuf};

use lathe_assembler::{Files, Program};
use lathe_optimizer::{Options, Pass};

struct NoFiles;

impl Files for NoFiles {
    fn read(&mut self, _: &str) -> Result<Vec<u8>, String> {
        Err(String::new())
    }
}

pub struct Outcome<'s> {
    pub program: Program<'s>,
    /// Each starts with its function's name, or with `warning`. A verdict on a pack counts as one.
    pub remarks: Vec<String>,
    /// The rewritten text, and a comment for each remark and each line of the IR.
    pub expected: String,
}

/// The cases of the optimizer's crate, which is in `folder`.
pub fn paths(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(format!("{folder}/tests/cases")).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "s").collect()
}

pub fn parse(source: &str) -> Program<'_> {
    let target = source.split_whitespace().nth(1).unwrap().parse().unwrap();
    let mut program = Program::new("input.s", source.as_bytes(), &lathe_assembler::Options::new(target)).unwrap();
    program.parse(&mut NoFiles);
    program
}

pub fn run(source: &str) -> Outcome<'_> {
    let (header, mut program) = (source.lines().next().unwrap(), parse(source));
    let options = Options {
        vectorize: header.contains("-O2"),
        fast_math: header.contains("--fast-math"),
        ordinary_memory: header.contains("--ordinary-memory"),
        no_frame_growth: header.contains("--no-frame-growth"),
        ignores_costs: header.contains("--ignore-costs"),
        print_after: header
            .split("--print-after ")
            .skip(1)
            .filter_map(|it| Pass::named(it.split(' ').next()?))
            .collect(),
        remarks: true,
        ..Options::default()
    };
    let report = lathe_optimizer::optimize(&mut program, &options);
    let mut remarks: Vec<String> =
        report.remarks.iter().map(|remark| format!("{}: {remark}", remark.function)).collect();
    remarks.extend(report.warnings.iter().chain(&report.errors).map(|(_, message)| format!("warning: {message}")));
    let mut expected = String::from_utf8(program.print()).unwrap();
    expected.extend(
        remarks
            .iter()
            .map(String::as_str)
            .chain(report.plans.lines())
            .map(|remark| format!("{} {remark}\n", &header[..1])),
    );
    let mut function = "";
    for line in report.plans.lines() {
        function = line.strip_suffix(':').unwrap_or(function);
        remarks.extend(line.contains("packed: ").then(|| format!("{function}: {line}")));
    }
    Outcome { program, remarks, expected }
}
