//! The linker's view of the file system.

use super::lto::Wrapper;
use lathe_driver::{LinkFiles, LtoRequest};
use std::{
    cell::RefCell,
    collections::BTreeMap,
    fs::File,
    io::{self, ErrorKind, Read},
};

/// Mapping a smaller file costs more than reading it.
const LEAST_MAPPED: u64 = 32 << 10;

/// Files stay in memory until the program ends.
pub struct Disk {
    loaded: RefCell<BTreeMap<String, &'static [u8]>>,
    wrapper: Option<Wrapper>,
}

impl Disk {
    pub fn new(wrapper: Option<Wrapper>) -> Self {
        Self { loaded: RefCell::default(), wrapper }
    }

    pub fn paths(&self) -> Vec<String> {
        self.loaded.borrow().keys().cloned().collect()
    }
}

impl LinkFiles for Disk {
    fn read(&self, path: &str) -> Result<Option<&[u8]>, String> {
        if let Some(data) = self.loaded.borrow().get(path) {
            return Ok(Some(data));
        }
        match load(path) {
            Ok(data) => Ok(Some(self.loaded.borrow_mut().entry(path.into()).or_insert(data))),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(error.to_string()),
        }
    }

    fn compile(&self, request: &LtoRequest) -> Result<Vec<(String, &[u8])>, String> {
        let wrapper = self.wrapper.as_ref().ok_or("no -plugin-opt names lto-wrapper")?;
        let objects = wrapper.run(request).map_err(|error| format!("lto-wrapper: {error}"))?;
        Ok(objects.into_iter().map(|(name, contents)| (name, &*contents.leak())).collect())
    }
}

fn load(path: &str) -> io::Result<&'static [u8]> {
    let mut file = File::open(path)?;
    if file.metadata()?.len() >= LEAST_MAPPED {
        // SAFETY: as with any linker, the inputs must not change while it runs.
        return Ok(Box::leak(Box::new(unsafe { memmap2::Mmap::map(&file) }?)));
    }
    let mut data = Vec::new();
    file.read_to_end(&mut data)?;
    Ok(data.leak())
}
