//! Starting other programs.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the repository")
}

/// A place for what is built.
pub fn built(name: &str) -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())).join(name)
}

/// A command from words with no spaces in them, to run at the top of the repository.
pub fn command(words: &str) -> Command {
    let mut words = words.split_whitespace();
    let mut command = Command::new(words.next().expect("a command has a program"));
    command.args(words).current_dir(root());
    // `cargo run` describes xtask in these. Build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
            command.env_remove(name);
        }
    }
    command
}

/// Builds the `lathe` program, and gives its path. With the whole workspace's features, the tests share the build.
pub fn lathe() -> Result<PathBuf> {
    run(&mut command("cargo build --workspace --locked --bin lathe"))?;
    Ok(built("debug/lathe"))
}

/// Makes Lathe's shims, and gives the flag with which GCC finds them.
pub fn shims() -> Result<String> {
    let folder = built("shims");
    output(Command::new(lathe()?).arg("shims").arg(&folder))?;
    Ok(format!("-B{}", folder.display()))
}

fn spelled(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// Shows a command and runs it.
pub fn run(command: &mut Command) -> Result<()> {
    eprintln!("$ {}", spelled(command));
    output(command.stdout(Stdio::inherit()).stdin(Stdio::inherit())).map(drop)
}

/// Runs a command quietly, and gives its standard output.
pub fn output(command: &mut Command) -> Result<String> {
    let ended = command.stderr(Stdio::inherit()).output();
    let ended = ended.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(ended.status.success(), "`{}` failed: {}", spelled(command), ended.status);
    Ok(String::from_utf8(ended.stdout)?)
}

/// Whether a program of this name can be started.
pub fn is_on_path(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|directory| directory.join(&file).is_file())
}
