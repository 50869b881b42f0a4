//! Finding files along the search path.

use super::{archive, join_path};
use crate::{
    Files, Options,
    message::{Result, error},
    model::Arena,
    script::Script,
};
use alloc::{format, string::String, vec::Vec};
use lathe_isa::Target;

/// A file's path and contents.
type Found<'a> = (&'a str, &'a [u8]);

#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub options: &'a Options,
    pub files: &'a dyn Files,
    pub arena: &'a Arena,
}

impl<'a> Finder<'a> {
    fn try_open(self, path: &str) -> Result<Option<Found<'a>>> {
        let data = self.files.read(path).map_err(|reason| error!("cannot read {path}: {reason}"))?;
        Ok(data.map(|data| (&*self.arena.alloc_str(path), data)))
    }

    pub fn open(self, path: &str) -> Result<Found<'a>> {
        self.try_open(path)?.ok_or_else(|| error!("cannot find {path}"))
    }

    fn with_sysroot(self, path: &str) -> String {
        match path.strip_prefix('=').or_else(|| path.strip_prefix("$SYSROOT")) {
            Some(inside) => format!("{}{inside}", self.options.sysroot.trim_end_matches('/')),
            None => path.into(),
        }
    }

    fn directories(self, script: &Script) -> Vec<String> {
        self.options.search_paths.iter().chain(&script.search_paths).map(|path| self.with_sysroot(path)).collect()
    }

    /// Looks in the working directory and then along the search path.
    pub fn try_search(self, name: &str, script: &Script) -> Result<Option<Found<'a>>> {
        let name = self.with_sysroot(name);
        let directories = [String::new()].into_iter().chain(self.directories(script));
        directories.map(|it| self.try_open(&join_path(&it, &name))).find_map(Result::transpose).transpose()
    }

    pub fn search(self, name: &str, script: &Script) -> Result<Found<'a>> {
        self.try_search(name, script)?.ok_or_else(|| error!("cannot find {name}, here or on the search path"))
    }

    /// Finds `-lname`, passing over archives for other targets.
    pub fn library(self, name: &str, script: &Script, target: Option<Target>) -> Result<Found<'a>> {
        let file = name.strip_prefix(':').map_or_else(|| format!("lib{name}.a"), String::from);
        let (directories, mut hint) = (self.directories(script), String::new());
        for directory in &directories {
            match (self.try_open(&join_path(directory, &file))?, target) {
                (Some((path, data)), Some(target)) if archive::is_foreign(data, target) => {
                    hint += &format!("\n{path} is not for {target}");
                }
                (Some(found), _) => return Ok(found),
                (None, _) => {}
            }
        }
        for directory in &directories {
            if let Some((path, _)) = self.try_open(&join_path(directory, &format!("lib{name}.so")))? {
                hint += &format!("\n{path} needs dynamic linking, which Lathe does not do; link with -static");
            }
        }
        Err(error!("cannot find -l{name}: no {file} on the search path{hint}"))
    }
}
