//! Fetching CMSIS-DSP, and compiling its files to assembly that is kept for the next run.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use lathe_driver::{Level, Target};

use crate::{
    example,
    shell::{self, command},
};

const VERSION: &str = "1.10.3";

/// The define stands in for CMSIS-Core, which the package lacks. Helium stays on.
const FLAGS: &str = "-O2 -ffast-math -D__GNUC_PYTHON__ -IInclude -IPrivateInclude -w -S";

#[derive(Clone, Copy, PartialEq)]
pub enum Compiler {
    Gcc,
    GccWithLines,
    Clang,
    ClangWithoutVectorizers,
}

impl Compiler {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gcc => "gcc",
            Self::GccWithLines => "gcc-g",
            Self::Clang => "clang",
            Self::ClangWithoutVectorizers => "clang-no-vectorizers",
        }
    }

    pub fn has_facts(self) -> bool {
        matches!(self, Self::Gcc | Self::GccWithLines)
    }

    /// The name of its output as Lathe assembles it at a level.
    pub fn name_at(self, level: Level) -> String {
        format!("{}{}", self.name(), if level == Level::O0 { "" } else { "+lathe" })
    }

    fn command(self) -> String {
        let clang = "clang-22 --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -isystem /usr/include/newlib";
        match self {
            Self::Gcc => format!("{} -flax-vector-conversions", example::gcc(Target::CortexM55)),
            Self::GccWithLines => format!("{} -g", Self::Gcc.command()),
            Self::Clang => clang.into(),
            Self::ClangWithoutVectorizers => format!("{clang} -fno-vectorize -fno-slp-vectorize"),
        }
    }
}

pub struct Library {
    directory: PathBuf,
    /// The flag with which GCC adds its facts.
    shims: String,
    /// The C files, by their names without the extension.
    files: BTreeMap<String, PathBuf>,
}

impl Library {
    /// Takes an unpacked copy of the package, or fetches one.
    pub fn open(copy: Option<&Path>) -> Result<Self> {
        let directory = copy.map_or_else(fetch, |copy| Ok(std::path::absolute(copy)?))?;
        let source = directory.join("Source");
        let mut files = BTreeMap::new();
        for group in fs::read_dir(&source).with_context(|| format!("cannot read {}", source.display()))? {
            let group = group?.path();
            if !group.is_dir() {
                continue;
            }
            for file in fs::read_dir(group)? {
                let file = file?;
                let name = file.file_name();
                if let Some(name) = name.to_string_lossy().strip_suffix(".c").filter(|name| name.starts_with("arm_")) {
                    files.insert(name.to_owned(), file.path());
                }
            }
        }
        Ok(Self { directory, shims: shell::shims()?, files })
    }

    /// The files that hold functions, as opposed to tables.
    pub fn code_files(&self) -> impl Iterator<Item = &str> {
        let is_table = |path: &Path| path.parent().is_some_and(|group| group.ends_with("CommonTables"));
        self.files.iter().filter(move |(_, path)| !is_table(path)).map(|(name, _)| &**name)
    }

    /// The files that are named after a symbol in this assembly.
    pub fn files_used_by<'a>(&'a self, assembly: &'a str) -> impl Iterator<Item = String> {
        // With -g, `.file` names headers, some of which share a name with a C file.
        let lines = assembly.lines().filter(|line| !line.trim_start().starts_with(".file"));
        let words = lines.flat_map(|line| line.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_'));
        words.filter(|word| self.files.contains_key(*word)).map(String::from)
    }

    /// A compiler that sees the library's headers.
    pub fn compiler(&self, compiler: Compiler) -> Command {
        let mut command = command(&format!("{} {FLAGS}", compiler.command()));
        command.args(compiler.has_facts().then_some(&self.shims)).current_dir(&self.directory);
        command
    }

    pub fn assembly(&self, compiler: Compiler, name: &str, more_flags: &[&str]) -> Result<String> {
        let directory = shell::built("cmsis-dsp/compiled").join(compiler.name());
        let path = directory.join(format!("{name}.s"));
        if !path.exists() {
            let source = self.files.get(name).with_context(|| format!("the library has no {name}.c"))?;
            fs::create_dir_all(&directory)?;
            // An interrupted compiler must not leave half a file to be trusted next time.
            let partial = path.with_extension("partial");
            shell::output(self.compiler(compiler).args(more_flags).arg(source).arg("-o").arg(&partial))?;
            fs::rename(partial, &path)?;
        }
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    }
}

fn fetch() -> Result<PathBuf> {
    let cache = shell::built("cmsis-dsp");
    let unpacked = cache.join(format!("cmsisdsp-{VERSION}"));
    if !unpacked.is_dir() {
        fs::create_dir_all(&cache)?;
        let download = format!("pip download --quiet --no-deps --no-binary cmsisdsp cmsisdsp=={VERSION}");
        shell::run(command(&download).current_dir(&cache))?;
        shell::run(command(&format!("tar xf cmsisdsp-{VERSION}.tar.gz")).current_dir(&cache))?;
    }
    Ok(unpacked)
}
