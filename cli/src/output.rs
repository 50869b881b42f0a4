//! Writing results: a file appears whole or not at all, and a device or pipe is written in place.

use crate::failure::Failure;
use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::Path,
};

/// Writes `bytes` to `path`, where `-` means standard output.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    write_with_mode(path, bytes, 0o666)
}

/// Like [`write`], for a file that may be run.
pub fn write_executable(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    write_with_mode(path, bytes, 0o777)
}

/// Refuses an output that is one of the inputs under any name.
pub fn check_spares(output: &Path, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<(), Failure> {
    let length = |path: &Path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| file.len());
    let Some(at_stake @ 1..) = length(output) else { return Ok(()) };
    // A link has thousands of inputs, and their lengths cost less than their real paths.
    let is_same =
        |input: &Path| length(input) == Some(at_stake) && input.canonicalize().ok() == output.canonicalize().ok();
    if inputs.into_iter().any(|input| is_same(input.as_ref())) {
        let path = output.display();
        return Err(Failure::Usage(format!("{path} is both an input and an output, which would replace the source")));
    }
    Ok(())
}

/// Writes `text` to standard error. If that fails, there is nowhere to say so.
pub fn report(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// Writes to standard output. A reader that has gone away is no failure.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Input(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

fn write_with_mode(path: &Path, bytes: &[u8], mode: u32) -> Result<(), Failure> {
    if path == Path::new("-") {
        return print(bytes);
    }
    write_file(path, bytes, mode).map_err(|error| Failure::file("write", path, error))
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn write_file(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let destination = match fs::metadata(path) {
        Ok(existing) if !existing.is_file() => return OpenOptions::new().write(true).open(path)?.write_all(bytes),
        // A symbolic link stays one: the file that it names is replaced.
        Ok(_) => fs::canonicalize(path)?,
        Err(_) => path.to_owned(),
    };
    let mut builder = tempfile::Builder::new();
    builder.prefix(".lathe");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    #[cfg(unix)]
    let _signals = HeldSignals::new();
    let mut draft = builder.tempfile_in(destination.parent().unwrap_or(Path::new(".")))?;
    draft.as_file_mut().write_all(bytes)?;
    draft.persist(destination)?;
    Ok(())
}

/// While this lives, signals wait, so that an interrupt leaves no draft behind.
#[cfg(unix)]
struct HeldSignals(libc::sigset_t);

#[cfg(unix)]
impl HeldSignals {
    fn new() -> Self {
        // SAFETY: a set of signals is plain data, and the calls only read and fill these two.
        unsafe {
            let (mut all, mut before) = std::mem::zeroed();
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
            Self(before)
        }
    }
}

#[cfg(unix)]
impl Drop for HeldSignals {
    fn drop(&mut self) {
        // SAFETY: the set is the one that `new` was given.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
    }
}
