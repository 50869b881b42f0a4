//! The compilation unit that a debugger needs to find a line table, when no compiler wrote one.

use alloc::vec::Vec;

use gimli::constants as dwarf;

use super::Object;
use crate::program::SectionId;

const PRODUCER: &str = concat!("Lathe ", env!("CARGO_PKG_VERSION"));

impl Object<'_, '_> {
    pub(super) fn write_unit(&mut self, version: u8, line_table: SectionId, code: &[SectionId]) {
        let bytes = self.program.address_bytes();
        let ranges = (code.len() > 1).then(|| self.write_ranges(version, code));
        let offset_form = if version >= 4 { dwarf::DW_FORM_sec_offset } else { dwarf::DW_FORM_data4 };
        let mut attributes = Vec::from([
            (dwarf::DW_AT_name, dwarf::DW_FORM_string),
            (dwarf::DW_AT_comp_dir, dwarf::DW_FORM_string),
            (dwarf::DW_AT_producer, dwarf::DW_FORM_string),
            (dwarf::DW_AT_language, dwarf::DW_FORM_data2),
            (dwarf::DW_AT_stmt_list, offset_form),
            (dwarf::DW_AT_low_pc, dwarf::DW_FORM_addr),
        ]);
        attributes.push(if ranges.is_some() {
            (dwarf::DW_AT_ranges, offset_form)
        } else {
            (dwarf::DW_AT_high_pc, dwarf::DW_FORM_addr)
        });
        let abbreviations = self.enter_debug(".debug_abbrev");
        let start = self.address();
        self.append(&[1, dwarf::DW_TAG_compile_unit.0 as u8, dwarf::DW_CHILDREN_no.0]);
        attributes.iter().for_each(|(name, form)| self.append(&[name.0 as u8, form.0 as u8]));
        self.append(&[0, 0, 0]);

        let name = self.program.debug.files.iter().flatten().next().map(|file| file.name.clone()).unwrap_or_default();
        let directory = self.program.options.object.directory.clone();
        self.enter_debug(".debug_info");
        self.with_length(|object| {
            object.append_integer(version.into(), 2);
            if version >= 5 {
                object.append(&[dwarf::DW_UT_compile.0, bytes]);
            }
            object.append_address(abbreviations, start, 4, false);
            if version < 5 {
                object.append(&[bytes]);
            }
            object.append(&[1]);
            for text in [&object.remapped(&name), &object.remapped(directory.as_bytes()), PRODUCER.as_bytes()] {
                object.append_string(text);
            }
            object.append_integer(dwarf::DW_LANG_Mips_Assembler.0.into(), 2);
            object.append_address(line_table, 0, 4, false);
            match ranges {
                Some((section, offset)) => {
                    object.append_integer(0, bytes);
                    object.append_address(section, offset, 4, false);
                }
                None => object.append_bounds(code[0]),
            }
        });
    }

    fn append_bounds(&mut self, section: SectionId) {
        for address in [0, self.size_of(section)] {
            self.append_address(section, address, self.program.address_bytes(), false);
        }
    }

    /// Gives the place of the list.
    fn write_ranges(&mut self, version: u8, code: &[SectionId]) -> (SectionId, u32) {
        let bytes = self.program.address_bytes();
        let section = self.enter_debug(if version >= 5 { ".debug_rnglists" } else { ".debug_ranges" });
        let mut start = self.address();
        if version < 5 {
            code.iter().for_each(|&section| self.append_bounds(section));
            self.append_repeated(&[0], 2 * u32::from(bytes));
            return (section, start);
        }
        self.with_length(|object| {
            object.append_integer(version.into(), 2);
            object.append(&[bytes, 0, 0, 0, 0, 0]);
            start = object.address();
            for &section in code {
                object.append(&[dwarf::DW_RLE_start_end.0]);
                object.append_bounds(section);
            }
            object.append(&[dwarf::DW_RLE_end_of_list.0]);
        });
        (section, start)
    }
}
