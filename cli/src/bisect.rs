//! `lathe bisect`: finds the one rewrite in a whole build that makes a test fail.
//!
//! Every `lathe as` of the build finds a folder through the environment. On the first build it lists its rewrites
//! there. On each later one it reads there how many of them to make.

use std::{
    env,
    ffi::OsString,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use lathe_driver::Rewrite;

use crate::{board::dispatch, failure::Failure, output};

const FOLDER_VARIABLE: &str = "LATHE_BISECT";

/// Finds the one rewrite in a whole build that makes a test fail
#[derive(Parser)]
#[command(bin_name = "lathe bisect")]
struct Flags {
    /// A shell command that assembles everything anew, such as 'make clean all'
    #[arg(long, value_name = "COMMAND")]
    build: String,
    /// A shell command whose status is zero if the build works
    #[arg(long, value_name = "COMMAND")]
    test: String,
}

/// One source's part in a search.
pub struct Unit(PathBuf);

impl Unit {
    /// That of `source`, if a search is on. A compiler's temporary files have no lasting names, so a source is known by
    /// its `.file` and the first word of each line, which a date or a path does not change.
    pub fn of(source: &[u8]) -> Option<Self> {
        let (folder, mut hasher) = (PathBuf::from(env::var_os(FOLDER_VARIABLE)?), DefaultHasher::new());
        for line in source.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
            let first_word = line.split(u8::is_ascii_whitespace).next();
            if line.starts_with(b".file") { Some(line) } else { first_word }.hash(&mut hasher);
        }
        Some(Self(folder.join(format!("{:016x}", hasher.finish()))))
    }

    /// How many rewrites to make, unless this is the first build.
    pub fn limit(&self) -> Option<usize> {
        fs::read_to_string(self.0.with_extension("limit")).ok()?.parse().ok()
    }

    /// Lists the rewrites that were made.
    pub fn list(&self, rewrites: &[Rewrite]) -> Result<(), Failure> {
        let line = |Rewrite { function, pass, file, line, .. }: &Rewrite| {
            let place = if *line == 0 { file.clone() } else { format!("{file}:{line}") };
            format!("{place}: `{pass}` in `{function}` makes the test fail; avoid it with -Wa,--skip,{function}\0")
        };
        output::write(&self.0.with_extension("list"), rewrites.iter().map(line).collect::<String>().as_bytes())
    }
}

/// Runs the subcommand.
pub fn run(arguments: Vec<OsString>) -> Result<(), Failure> {
    dispatch(arguments, |flags: Flags| {
        let folder = tempfile::tempdir().context("cannot make a temporary directory")?;
        let mut search = Search { flags, folder: folder.path(), builds: 0 };
        ensure!(!search.passes("every rewrite")?, "the test passes with every rewrite");
        let units = search.lists()?;
        let rewrites: Vec<&String> = units.iter().flat_map(|(_, rewrites)| rewrites).collect();
        ensure!(
            !rewrites.is_empty(),
            "the test fails, but the build made no rewrite; it must assemble with -O1 or -O2"
        );
        let mut passes_with = |count: usize| {
            let mut left = count;
            for (unit, own) in &units {
                fs::write(unit.with_extension("limit"), if left < own.len() { left } else { usize::MAX }.to_string())?;
                fs::remove_file(unit)?;
                left = left.saturating_sub(own.len());
            }
            let passes = search.passes(&format!("{count} of {} rewrites", rewrites.len()))?;
            let is_whole = search.lists()?.iter().map(|unit| &unit.0).eq(units.iter().map(|unit| &unit.0));
            ensure!(
                is_whole,
                "this build did not assemble the same files as the first; --build must remake everything"
            );
            Ok(passes)
        };
        // The test passes with `good` rewrites, as far as is known, and fails with `bad`.
        let (mut good, mut bad) = (0, rewrites.len());
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            *(if passes_with(middle)? { &mut good } else { &mut bad }) = middle;
        }
        ensure!(good > 0 || passes_with(0)?, "the test also fails with no rewrite at all");
        Ok(output::print(format!("{}\n", rewrites[good]))?)
    })
}

struct Search<'f> {
    flags: Flags,
    folder: &'f Path,
    builds: u32,
}

impl Search<'_> {
    fn passes(&mut self, what: &str) -> Result<bool> {
        self.builds += 1;
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
        let command = |text: &str| {
            let mut command = Command::new(shell);
            // A cache would give the last build's objects.
            command
                .args([flag, text])
                .env(FOLDER_VARIABLE, self.folder)
                .env("CCACHE_DISABLE", "1")
                .stdin(Stdio::null());
            command.output().with_context(|| format!("cannot start {shell}"))
        };
        let built = command(&self.flags.build)?;
        if !built.status.success() {
            output::report(&String::from_utf8_lossy(&[built.stdout, built.stderr].concat()));
            bail!("the build with {what} failed ({})", built.status);
        }
        let passes = command(&self.flags.test)?.status.success();
        output::report(&format!(
            "build {}, with {what}: the test {}\n",
            self.builds,
            if passes { "passes" } else { "fails" }
        ));
        Ok(passes)
    }

    /// Each source's list, and its rewrites.
    fn lists(&self) -> Result<Vec<(PathBuf, Vec<String>)>> {
        let mut lists = Vec::new();
        for entry in fs::read_dir(self.folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "list") {
                let rewrites = fs::read_to_string(&path)?.split_terminator('\0').map(String::from).collect();
                lists.push((path, rewrites));
            }
        }
        lists.sort();
        Ok(lists)
    }
}
