//! Setting Lathe's builds of the example kernels beside GCC's and Clang's.

use std::fs;

use anyhow::{Context, Result, ensure};
use lathe_boards::{
    Board, Emulation,
    bench::{self, Benchmark},
    call::{Call, Plan, Subject, Tolerance},
    output_of,
};
use lathe_driver::{Level, NoIncludes, Target};

use crate::{emulation, example, setup, shell};

/// Each kernel's name and arguments, and whether `helium.c` has a form of it.
const KERNELS: &[(&str, &str, bool)] = &[
    ("add_i32", "(out i32[n], in i32[n], in i32[n], n)", true),
    ("scale_q15", "(out i16[n], in i16[n], i16, n)", false),
    ("relu_i8", "(out i8[n], in i8[n], n)", true),
    ("axpy_f32", "(inout f32[n], in f32[n], f32, n)", true),
    ("dot_q15", "(in i16[n], in i16[n], n) -> i32", true),
    ("sum_u8", "(in u8[n], n) -> u32", false),
    ("peak_i32", "(in i32[n], n) -> i32", false),
    ("fir_q15", "(out i16[n], in i16[n+31], in i16[32], 32, n)", true),
];

fn clang(target: Target) -> &'static str {
    match target {
        Target::CortexM55 => "clang-22 --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard",
        Target::Rv64gcv => "clang-22 --target=riscv64-unknown-elf -march=rv64gcv -mabi=lp64d -mcmodel=medany",
        Target::Rv32gcv => "clang-22 --target=riscv32-unknown-elf -march=rv32gcv -mabi=ilp32d",
        Target::Power9 => "clang-22 --target=powerpc64le-linux-gnu -mcpu=power9",
        _ => "clang-22 --target=powerpc-linux-gnu -mcpu=e500mc",
    }
}

/// Prints the tables, and writes the JSON and the page. `only` chooses kernels by part of their name.
pub fn run(boards: &[Board], only: &str) -> Result<()> {
    emulation::require(boards)?;
    fs::create_dir_all(shell::built("bench"))?;
    let mut benchmarks = Vec::new();
    for board in boards {
        for file in example::compiled_kernels(board.target) {
            benchmarks.extend(measure(board, file, only).with_context(|| board.name.clone())?);
        }
    }
    ensure!(!benchmarks.is_empty(), "no kernel has `{only}` in its name");
    for (name, text) in [("kernels.json", bench::json(&benchmarks)), ("kernels.html", bench::html(&benchmarks))] {
        let path = shell::built("bench").join(name);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        println!("Wrote {}", path.display());
    }
    Ok(())
}

/// GCC's assembly as it stands and rewritten, then each compiler's best.
fn builds(board: &Board, file: &str) -> Result<Vec<Subject>> {
    let subject = |name: &str, object| Subject {
        name: name.into(),
        objects: vec![(format!("{file}.o"), object)],
        reads_ahead: false,
    };
    let mut builds = Vec::new();
    for (name, level) in ["GCC -O2", "+ Lathe -O1", "+ Lathe -O2"].into_iter().zip(example::LEVELS) {
        builds.push(subject(name, example::assemble(board, file, level)?));
    }
    for (name, compiler) in [("GCC -O3", example::gcc(board.target)), ("Clang -O3", clang(board.target))] {
        setup::require(&[compiler])?;
        let object = shell::built("bench/peer.o");
        let compile = format!("{compiler} {} -O3 -c {file}.c -o", example::C_FLAGS);
        shell::output(shell::command(&compile).arg(&object).current_dir(example::directory()))?;
        builds.push(subject(name, fs::read(object)?));
    }
    Ok(builds)
}

fn measure(board: &Board, file: &str, only: &str) -> Result<Vec<Benchmark>> {
    let builds = builds(board, file)?;
    let source = fs::read(example::directory().join(format!("{}/{file}.s", board.target)))?;
    let mut options = board.options();
    (options.level, options.remarks) = (Level::O2, true);
    let rewritten = lathe_driver::optimize(&format!("{file}.s"), &source, &options, &mut NoIncludes);
    let (remarks, after) = (rewritten.remarks.clone(), output_of(rewritten)?);

    let mut benchmarks = Vec::new();
    for (name, arguments, has_helium_form) in KERNELS {
        let name = if file == "helium" { format!("{name}_helium") } else { name.to_string() };
        if name.contains(only) && (*has_helium_form || file != "helium") {
            let call = Call::parse(&format!("{name}{arguments}"), board.target)?;
            let plan = Plan::plain(board, &call, &["n=3,16,61,250,1024".parse()?])?;
            let mut benchmark = Benchmark::measure(&plan, &builds, Tolerance::Exact, &mut Emulation::all(board)?[0])?;
            benchmark.rewrites = bench::rewrites(&name, &source, &after, &remarks);
            println!("{}", bench::table(std::slice::from_ref(&benchmark)));
            benchmarks.push(benchmark);
        }
    }
    Ok(benchmarks)
}
