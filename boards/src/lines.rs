//! Source lines, by the executable's debug information.

use gimli::{Dwarf, EndianSlice, RunTimeEndian};
use object::{File, Object, ObjectSection};

pub struct Lines<'f>(Option<addr2line::Context<EndianSlice<'f, RunTimeEndian>>>);

impl<'f> Lines<'f> {
    pub fn of(file: &File<'f>) -> Self {
        let endian = if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let section = |id: gimli::SectionId| {
            let bytes = file.section_by_name(id.name()).and_then(|section| section.data().ok());
            Ok::<_, ()>(EndianSlice::new(bytes.unwrap_or_default(), endian))
        };
        Self(Dwarf::load(section).ok().and_then(|dwarf| addr2line::Context::from_dwarf(dwarf).ok()))
    }

    /// The file and line that an address was compiled from.
    pub fn innermost(&self, address: u64) -> Option<(&str, u32)> {
        let place = self.0.as_ref()?.find_location(address).ok()??;
        place.file.zip(place.line)
    }

    /// The same, but for inlined code the line that calls it.
    pub fn outermost(&self, address: u64) -> Option<(&str, u32)> {
        let mut frames = self.0.as_ref()?.find_frames(address).skip_all_loads().ok()?;
        let place = std::iter::from_fn(|| frames.next().ok()?).last()?.location?;
        place.file.zip(place.line)
    }
}
