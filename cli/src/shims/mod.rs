//! `lathe shims DIR`: a directory in which a compiler driver finds Lathe as its assembler and linker.

mod compiler;

pub use self::compiler::{COMPILERS, run as compile};
use crate::{failure::Failure, output};
use std::{env, ffi::OsString, fs, io, path::Path};

/// The names under which the program acts as a subcommand.
pub const TOOLS: [&str; 2] = ["as", "ld"];

const HELP: &str = "Usage: lathe shims DIR

Makes links to this program in DIR. Then build with `gcc -B DIR -Wa,-O2`.

  as, ld, ld.bfd        The assembler and the linker; remove the last two to keep your linker
  cc1, cc1plus, lto1    Run GCC's own, and add what it knows to the assembly as comments
  include/lathe.h       Hints from C; GCC searches this folder by itself
";

/// Runs the subcommand.
pub fn run(arguments: Vec<OsString>) -> Result<(), Failure> {
    let directory = match arguments.as_slice() {
        [flag] if flag == "--help" || flag == "-h" => return output::print(HELP),
        [directory] if !directory.as_encoded_bytes().starts_with(b"-") => Path::new(directory),
        _ => return Err(Failure::Usage("`lathe shims` takes one directory".into())),
    };
    let program = env::current_exe().map_err(|error| Failure::Input(format!("cannot find this program: {error}")))?;
    fs::create_dir_all(directory).map_err(|error| Failure::file("create", directory, error))?;
    let names = TOOLS.into_iter().chain(["ld.bfd"]).chain(COMPILERS);
    let shims: Vec<_> = names.map(|name| directory.join(format!("{name}{}", env::consts::EXE_SUFFIX))).collect();
    if let Some(foreign) = shims.iter().find(|shim| is_foreign(shim, &program)) {
        return Err(Failure::Input(format!("{} exists and is not a link to Lathe", foreign.display())));
    }
    write_header(&directory.join("include"))?;
    shims.iter().try_for_each(|shim| relink(&program, shim).map_err(|error| Failure::file("create", shim, error)))
}

/// Puts `lathe.h` in a folder. One that is there already keeps its date, so that nothing is rebuilt for it.
pub fn write_header(folder: &Path) -> Result<(), Failure> {
    let (path, header) = (folder.join("lathe.h"), include_bytes!("lathe.h"));
    if fs::read(&path).is_ok_and(|old| old == header) {
        return Ok(());
    }
    fs::create_dir_all(folder).map_err(|error| Failure::file("create", folder, error))?;
    output::write(&path, header)
}

/// Whether replacing `shim` would destroy something else, such as a real toolchain's `ld`.
fn is_foreign(shim: &Path, program: &Path) -> bool {
    shim.symlink_metadata().is_ok() && !fs::read_link(shim).is_ok_and(|old| old.file_name() == program.file_name())
}

fn relink(program: &Path, shim: &Path) -> io::Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;
    match fs::read_link(shim) {
        Ok(old) if old == program => return Ok(()),
        Ok(_) => fs::remove_file(shim)?,
        Err(_) => {}
    }
    symlink(program, shim)
}
