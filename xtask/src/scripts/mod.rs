//! Generated firmware projects, linked by Lathe and by GNU ld.

mod dice;
mod expression;
mod image;
mod objects;
mod project;
mod script;

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use clap::Args;
use lathe_driver::LinkFiles;

use crate::{setup, shell};
use image::Image;
use project::Project;

#[derive(Args)]
pub struct Flags {
    /// Stop when GNU ld has linked this many
    #[arg(long, default_value_t = 20_000)]
    count: usize,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

enum Verdict {
    /// GNU ld does not link the project.
    Refused,
    Same,
    Different(String),
}

struct Files(BTreeMap<String, Vec<u8>>);

impl LinkFiles for Files {
    fn read(&self, path: &str) -> Result<Option<&[u8]>, String> {
        Ok(self.0.get(path).map(Vec::as_slice))
    }
}

/// Each project that comes out differently is left in target/scripts, with its sources and both executables and maps.
pub fn run(flags: &Flags) -> Result<()> {
    setup::require(&[
        "arm-none-eabi-gcc",
        "riscv64-unknown-elf-gcc",
        "powerpc-linux-gnu-gcc",
        "powerpc64le-linux-gnu-gcc",
    ])?;
    let (mut linked, mut refused, mut different) = (0, 0, 0);
    for seed in flags.seed.. {
        if linked == flags.count {
            break;
        }
        let work = tempfile::tempdir()?;
        match compare(&Project::generate(seed), work.path()).with_context(|| format!("seed {seed}"))? {
            Verdict::Refused => refused += 1,
            Verdict::Same => linked += 1,
            Verdict::Different(how) => {
                let kept = shell::built(&format!("scripts/{seed}"));
                fs::create_dir_all(&kept)?;
                for file in fs::read_dir(work.path())? {
                    let file = file?;
                    fs::copy(file.path(), kept.join(file.file_name()))?;
                }
                println!("seed {seed}: {how}");
                (linked, different) = (linked + 1, different + 1);
            }
        }
        ensure!(refused < 100 + 2 * linked, "GNU ld refuses most of the projects");
    }
    println!("GNU ld linked {linked} projects and refused {refused}; Lathe differs on {different}");
    ensure!(different == 0, "the projects that differ are in {}", shell::built("scripts").display());
    Ok(())
}

fn compare(project: &Project, work: &Path) -> Result<Verdict> {
    let files = Files(project.build(work)?);
    let (program, arguments) = project.gnu_command();
    fs::write(work.join("command"), format!("{program} {}\n", arguments.join(" ")))?;
    let gnu = Command::new(&program).args(arguments).args(["-o", "gnu.elf", "-Map=gnu.map"]).current_dir(work).output();
    let gnu = gnu.with_context(|| format!("cannot start {program}"))?;
    // Under PHDRS it may complain and still write a file, that does not load a section where its symbols say.
    let complaints = String::from_utf8_lossy(&gnu.stderr);
    if !gnu.status.success() || ["adjusted to", "not in segment"].iter().any(|it| complaints.contains(it)) {
        return Ok(Verdict::Refused);
    }
    let linked = lathe_driver::link(&project.options(), &files);
    fs::write(work.join("lathe.map"), linked.map.unwrap_or_default())?;
    let Some(ours) = linked.executable else {
        let messages: Vec<String> = linked.diagnostics.iter().map(ToString::to_string).collect();
        return Ok(Verdict::Different(format!("Lathe refuses it: {}", messages.join("; "))));
    };
    fs::write(work.join("lathe.elf"), &ours)?;
    let difference = Image::read(&ours)?.difference_from(&Image::read(&fs::read(work.join("gnu.elf"))?)?);
    Ok(difference.map_or(Verdict::Same, Verdict::Different))
}

#[test]
fn generated_projects_link_as_with_gnu_ld() {
    run(&Flags { count: 400, seed: 0 }).unwrap();
}
