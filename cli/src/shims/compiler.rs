//! Stands in for GCC's `cc1`, `cc1plus` and `lto1`: runs the real one, and adds its facts to the assembly.

use std::{
    env,
    ffi::{OsStr, OsString},
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use lathe_facts::gcc;

use crate::{failure::Failure, output, response};

/// The names of GCC's compilers proper.
pub const COMPILERS: [&str; 3] = ["cc1", "cc1plus", "lto1"];

/// Runs the compiler `name`.
pub fn run(name: &str, mut arguments: Vec<OsString>) -> Result<(), Failure> {
    let compiler = find(name)?;
    let expanded = response::expand(arguments.iter().cloned())?;
    let flags: Vec<&str> = expanded.iter().filter_map(|argument| argument.to_str()).collect();
    let destination = arguments.iter().rposition(|argument| argument == "-o").map(|flag| flag + 1);
    let Some(destination) = destination.and_then(|index| arguments.get_mut(index)).filter(|_| has_facts(name, &flags))
    else {
        return compile(Command::new(&compiler).args(arguments));
    };
    let folder = tempfile::tempdir().map_err(|error| Failure::file("write in", &env::temp_dir(), error))?;
    let [assembly, dump] = ["out.s", "final"].map(|name| folder.path().join(name));
    let destination = PathBuf::from(std::mem::replace(destination, assembly.clone().into()));
    let mut dump_flag = OsString::from(gcc::DUMP_FLAG);
    dump_flag.push(&dump);
    compile(Command::new(&compiler).args(arguments).arg(gcc::NUMBERING_FLAG).arg(dump_flag))?;
    let assembly = fs::read(&assembly).map_err(|error| Failure::file("read", &assembly, error))?;
    // A file without functions has no dump.
    let annotated = gcc::annotate(&assembly, &fs::read(dump).unwrap_or_default(), &flags);
    if destination == Path::new("-") {
        return output::print(annotated);
    }
    fs::write(&destination, annotated).map_err(|error| Failure::file("write", &destination, error))
}

/// Whether the run makes code, and can be asked about it with no effect on its other outputs.
fn has_facts(name: &str, flags: &[&str]) -> bool {
    let lto = flags.iter().rfind(|flag| ["-flto", "-fno-lto"].contains(&flag.split('=').next().unwrap_or_default()));
    // An object for link-time optimization records every flag, and the dump's name changes from run to run.
    let records_flags = name != "lto1" && lto.is_some_and(|flag| *flag != "-fno-lto");
    let is_other_job = |flag: &&str| {
        let starts = ["-fwpa", "--output-pch", "--help", "--target-help", "-fdump-rtl-all", "-fdump-rtl-final"];
        ["-E", "-fsyntax-only", "--version", "-da", "-dp", "-dP", "-flinker-output=rel"].contains(flag)
            || starts.iter().any(|start| flag.starts_with(start))
    };
    !records_flags && !flags.iter().any(is_other_job)
}

fn compile(command: &mut Command) -> Result<(), Failure> {
    let status = command.status().map_err(|error| Failure::file("run", Path::new(command.get_program()), error))?;
    match status.code() {
        Some(0) => Ok(()),
        Some(code) => Err(Failure::Compiler(code as u8)),
        None => Err(Failure::Input(format!("{} ended with {status}", command.get_program().display()))),
    }
}

/// Asks the driver which program it would have run without Lathe's folders.
fn find(name: &str) -> Result<PathBuf, Failure> {
    let driver = env::var_os("COLLECT_GCC")
        .ok_or_else(|| Failure::Usage(format!("this `{name}` is for GCC to start, as in `gcc -B DIR`")))?;
    let is_foreign = |folder: &PathBuf| !is_lathe(&folder.join(name).with_extension(env::consts::EXE_EXTENSION));
    let options = response::split(&env::var("COLLECT_GCC_OPTIONS").unwrap_or_default());
    let given = options.windows(2).filter(|pair| pair[0] == "-B").map(|pair| PathBuf::from(&pair[1]));
    let searched = env::var_os("COMPILER_PATH").unwrap_or_default();
    let folders = given.chain(env::split_paths(&searched)).filter(|folder| folder.is_dir()).filter(is_foreign);
    let mut command = Command::new(&driver);
    command.env_remove("COMPILER_PATH").arg(format!("-print-prog-name={name}"));
    folders.for_each(|folder| _ = command.args([OsStr::new("-B"), folder.as_os_str()]));
    let answer = command.output().map_err(|error| Failure::file("run", Path::new(&driver), error))?;
    let found = PathBuf::from(String::from_utf8_lossy(&answer.stdout).trim_end());
    if !found.is_file() || is_lathe(&found) {
        return Err(Failure::Input(format!("{} has no `{name}` of its own", driver.display())));
    }
    Ok(found)
}

/// Whether a file is a link to this program, or to another copy of it.
fn is_lathe(file: &Path) -> bool {
    let own = env::current_exe().unwrap_or_default();
    fs::canonicalize(file).is_ok_and(|target| target.file_name() == own.file_name())
}
