//! Finding the files that `.include` and `.incbin` name.

use std::{
    fs,
    path::{Path, PathBuf},
};

use lathe_driver::Includes;

/// The working directory, those of `-I`, and last that of the source.
pub struct SearchPath {
    directories: Vec<PathBuf>,
    /// The files that have been read.
    pub found: Vec<PathBuf>,
}

impl SearchPath {
    pub fn new(directories: &[PathBuf], source: Option<&PathBuf>) -> Self {
        let beside_source = source.and_then(|source| source.parent()).map(Path::to_owned);
        let directories = [PathBuf::new()].into_iter().chain(directories.iter().cloned()).chain(beside_source);
        Self { directories: directories.collect(), found: Vec::new() }
    }
}

impl Includes for SearchPath {
    fn read(&mut self, name: &str) -> Result<Vec<u8>, String> {
        let path = self.directories.iter().map(|directory| directory.join(name)).find(|path| path.is_file());
        let path = path.ok_or("no such file here, beside the source or in any -I directory")?;
        let contents = fs::read(&path).map_err(|error| error.to_string())?;
        if !self.found.contains(&path) {
            self.found.push(path);
        }
        Ok(contents)
    }
}
