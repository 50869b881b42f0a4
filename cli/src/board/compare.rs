//! `lathe verify` and `lathe bench`.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::{Args, Parser};
use lathe_boards::{
    Board,
    bench::{self, Benchmark},
    call::{self, Call, Plan, Sizes, Subject, Tolerance},
    output_of,
};
use lathe_driver::{Level, Options, Translation};

use super::{Format, Place, Report, dispatch, read};
use crate::{
    assemble::{SearchPath, Translate},
    failure::Failure,
    output, source,
};

/// Two builds of one function.
#[derive(Args)]
struct Pair {
    #[command(flatten)]
    place: Place,
    /// The assembly or C file
    file: PathBuf,
    /// The function and its arguments, such as 'dot(in i16[n], in i16[n], n) -> i32'
    #[arg(long)]
    call: String,
    /// Rewrite at this level [default: 2, or 0 with --against]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=2))]
    level: Option<u8>,
    /// Let -O2 reorder and fuse float operations, and let floats differ by rounding
    #[arg(long)]
    fast_math: bool,
    /// Take this file, as it is written, for the original
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Also link this object, archive or .s file
    #[arg(long, value_name = "FILE")]
    link: Vec<PathBuf>,
    /// The values of one size, such as n=1,4,16..20
    #[arg(long, value_name = "NAME=LIST")]
    size: Vec<Sizes>,
    /// How far floats may differ, relative to the larger of them and 1
    #[arg(long)]
    tolerance: Option<f64>,
    /// Search DIR for included files
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
}

/// Checks on a board that a rewritten function does what the original does
#[derive(Parser)]
#[command(bin_name = "lathe verify")]
struct Verify {
    #[command(flatten)]
    pair: Pair,
    /// Never let two buffers overlap
    #[arg(long)]
    no_overlap: bool,
    /// Start every buffer on a 64-byte boundary
    #[arg(long)]
    aligned: bool,
}

/// Counts a function's instructions under QEMU, or its cycles through a probe, before and after rewriting
#[derive(Parser)]
#[command(bin_name = "lathe bench")]
struct Bench {
    #[command(flatten)]
    pair: Pair,
    #[command(flatten)]
    report: Report,
}

impl Pair {
    fn options(&self, board: &Board) -> Options {
        let mut options = board.options();
        let level = self.level.unwrap_or(if self.against.is_some() { 0 } else { 2 });
        options.level = [Level::O0, Level::O1, Level::O2][usize::from(level)];
        // The buffers are the harness's own.
        (options.fast_math, options.ordinary_memory, options.remarks) = (self.fast_math, true, true);
        options
    }

    fn tolerance(&self) -> Tolerance {
        self.tolerance.map_or(if self.fast_math { Tolerance::Rounding } else { Tolerance::Exact }, Tolerance::Relative)
    }

    fn call(&self, board: &Board) -> Result<Call, Failure> {
        Call::parse(&self.call, board.target).map_err(|error| Failure::Usage(error.to_string()))
    }

    fn assembly(&self, path: &Path, board: &Board) -> Result<Vec<u8>, Failure> {
        source::assembly(path, board.target, &self.include)
    }

    fn translate(&self, path: &Path, source: &[u8], options: &Options, translate: Translate) -> Translation {
        translate(&path.to_string_lossy(), source, options, &mut SearchPath::new(&self.include, Some(&path.into())))
    }

    /// With a line table, so that a fault has a source line. Also says whether a loop in it reads ahead.
    fn object(&self, path: &Path, source: &[u8], options: &Options) -> Result<((String, Vec<u8>), bool)> {
        let mut options = options.clone();
        options.object.describe_source = true;
        let translation = self.translate(path, source, &options, lathe_driver::assemble);
        if translation.output.is_some() && options.level != Level::O0 {
            translation.diagnostics.iter().for_each(|warning| output::report(&format!("{warning}\n")));
        }
        let reads_ahead = translation.remarks.iter().any(|remark| remark.reads_ahead);
        Ok(((path.display().to_string(), output_of(translation)?), reads_ahead))
    }

    /// The original, and the build that is compared with it.
    fn builds(&self, board: &Board, source: &[u8]) -> Result<[Subject; 2]> {
        let (plain, options) = (board.options(), self.options(board));
        let library = |path: &PathBuf| match path.extension() {
            Some(extension) if extension == "s" => self.object(path, &read(path)?, &plain).map(|(object, _)| object),
            _ => Ok((path.display().to_string(), read(path)?)),
        };
        let libraries = self.link.iter().map(library).collect::<Result<Vec<_>>>()?;
        let subject = |path: &Path, source: &[u8], options: &Options| -> Result<Subject> {
            let short = path.file_name().filter(|_| self.against.is_none()).map_or(path, Path::new);
            let name = format!("{} at -{:?}", short.display(), options.level);
            let (object, reads_ahead) = self.object(path, source, options)?;
            Ok(Subject { name, objects: [&[object], &libraries[..]].concat(), reads_ahead })
        };
        let original = match &self.against {
            Some(path) => subject(path, &self.assembly(path, board)?, &plain)?,
            None => subject(&self.file, source, &plain)?,
        };
        Ok([original, subject(&self.file, source, &options)?])
    }
}

/// Runs `lathe verify`.
pub fn verify(arguments: Vec<OsString>) -> Result<(), Failure> {
    dispatch(arguments, |Verify { pair, no_overlap, aligned }| {
        let board = Board::find(&pair.place.board)?;
        let call = pair.call(&board)?;
        let mut plan = Plan::edges(&board, &call, &pair.size, !aligned, !no_overlap)?;
        if pair.tolerance() != Tolerance::Exact {
            plan.use_ordinary_floats();
        }
        let [original, changed] = pair.builds(&board, &pair.assembly(&pair.file, &board)?)?;
        if original.objects == changed.objects {
            output::report(
                "lathe: warning: nothing was rewritten, so the builds are the same; `lathe opt --remarks` says why\n",
            );
        }
        for mut platform in pair.place.platforms(&board)? {
            call::verify(&plan, [&original, &changed], pair.tolerance(), &mut *platform)?;
            let (function, count, place) = (&call.function, plan.call_count(), platform.name());
            let (changed, original) = (&changed.name, &original.name);
            output::print(format!("{function}: {changed} agrees with {original} in {count} calls on {place}\n"))?;
        }
        Ok(())
    })
}

/// Runs `lathe bench`.
pub fn bench(arguments: Vec<OsString>) -> Result<(), Failure> {
    dispatch(arguments, |Bench { pair, report }| {
        output::check_spares(&report.output, [&pair.file].into_iter().chain(&pair.against).chain(&pair.link))?;
        let board = Board::find(&pair.place.board)?;
        let (call, source) = (pair.call(&board)?, pair.assembly(&pair.file, &board)?);
        let plan = Plan::plain(&board, &call, &pair.size)?;
        let builds = pair.builds(&board, &source)?;
        let mut platforms = pair.place.platforms(&board)?;
        let mut benchmark = Benchmark::measure(&plan, &builds, pair.tolerance(), &mut *platforms[0])?;

        let rewritten = pair.translate(&pair.file, &source, &pair.options(&board), lathe_driver::optimize);
        let after = rewritten.output.unwrap_or_default();
        benchmark.rewrites = bench::rewrites(&call.function, &source, &after, &rewritten.remarks);
        let render = match report.format() {
            Format::Table => bench::table,
            Format::Json => bench::json,
            Format::Html => bench::html,
        };
        Ok(output::write(&report.output, render(&[benchmark]).as_bytes())?)
    })
}
