//! Writing results: a file appears whole or not at all, and a device or pipe is written in place.

use crate::failure::Failure;
use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::Path,
};

/// Writes `bytes` to `path`, where `-` means standard output.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    write_with_mode(path, bytes, 0o666).map_err(|error| Failure::file("write", path, error))
}

/// Like [`write`], for a file that may be run.
pub fn write_executable(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    write_with_mode(path, bytes, 0o777).map_err(|error| Failure::file("write", path, error))
}

/// Writes `text` to standard output. A reader that has gone away is no failure.
pub fn print(text: &str) -> Result<(), Failure> {
    match write_standard_output(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Input(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

fn write_standard_output(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes)?;
    stdout.flush()
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn write_with_mode(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    if path == Path::new("-") {
        return write_standard_output(bytes);
    }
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
