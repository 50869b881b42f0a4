//! `-b binary`: a file of any kind as the contents of a `.data` section.

use super::{Loader, object::MAX_CONTENTS};
use crate::{
    elf::flag,
    message::{Result, error},
    model::{Binding, Definition, Object, Section, Symbol},
};
use alloc::{borrow::Cow, vec::Vec};
use object::elf;

impl<'a> Loader<'a> {
    pub(super) fn add_raw(&mut self, path: &'a str, data: &'a [u8]) -> Result<()> {
        let size = data.len() as u64;
        if size > MAX_CONTENTS {
            return Err(error!("this file is over the limit of 2 GiB").in_file(path));
        }
        let object = self.link.objects.push(Object { path, ..Object::default() });
        let section = self.link.add_section(b".data", elf::SHT_PROGBITS, flag::ALLOC | flag::WRITE, 1);
        let empty = core::mem::take(&mut self.link.sections[section]);
        self.link.sections[section] = Section { object, size, data: Cow::Borrowed(data), is_live: true, ..empty };
        let stem: Vec<u8> = path.bytes().map(|byte| if byte.is_ascii_alphanumeric() { byte } else { b'_' }).collect();
        let inside = Definition::Section(section);
        for (suffix, definition, value) in
            [("_start", inside, 0), ("_end", inside, size), ("_size", Definition::Absolute, size)]
        {
            let name = self.link.join(&[b"_binary_", &stem, suffix.as_bytes()]);
            let id =
                self.resolve(Symbol { name, value, definition, object, binding: Binding::Global, ..Symbol::default() });
            self.link.objects[object].globals.push(id);
        }
        Ok(())
    }
}
