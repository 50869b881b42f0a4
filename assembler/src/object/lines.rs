//! The DWARF line table.
//!
//! It is written here rather than by gimli, because `.debug_info` already refers to its files by number, and because
//! each step in address may need relocations.

use alloc::{borrow::Cow, vec, vec::Vec};

use gimli::{DwLne, constants as dwarf, leb128::write::Leb128};
use hashbrown::HashMap;

use super::Object;
use crate::{
    SortByRank,
    dialect::Field,
    program::{Line, SectionId, SourceFile, View},
};

const LINE_BASE: i64 = -5;
const LINE_RANGE: i64 = 14;
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const OPCODE_BASE: i64 = OPERAND_COUNTS.len() as i64 + 1;

/// The registers of the line program's machine.
struct State {
    section: SectionId,
    address: Option<u32>,
    row: Line,
}

impl Object<'_, '_> {
    pub(super) fn write_lines(&mut self) {
        let (layout, mut own_rows) = (self.layout, core::mem::take(&mut self.source_rows));
        own_rows.retain(|row| self.program.sections[row.0].is_code());
        let has_rows =
            |&section: &SectionId| !layout.track(section).rows.is_empty() && self.program.sections[section].is_code();
        let mut sections: Vec<_> = (0..layout.tracks.len() as u32).map(SectionId).filter(has_rows).collect();
        sections.sort_by_rank(|&section| layout.track(section).rows[0].line.0);
        sections.extend(own_rows.chunk_by(|first, second| first.0 == second.0).map(|rows| rows[0].0));
        let is_filled = |name| self.program.sections.find(name).is_some_and(|section| self.size_of(section) > 0);
        let has_unit = is_filled(".debug_info");
        if is_filled(".debug_line") || sections.is_empty() && !has_unit {
            return;
        }
        let has_file_zero = matches!(self.program.debug.files.first(), Some(Some(_)));
        let version =
            if has_file_zero { 5 } else { self.program.options.object.dwarf_version.unwrap_or(3).clamp(3, 5) };
        let table = self.enter_debug(".debug_line");
        self.with_length(|object| {
            object.line_header(version);
            for &section in sections.iter().filter(|&&section| !layout.track(section).rows.is_empty()) {
                let track = layout.track(section);
                let mut state = State::new(section);
                for row in &track.rows {
                    object.row(&mut state, track.address(row.spot), object.program.details.lines[row.line]);
                }
                object.end_sequence(&state);
            }
            for rows in own_rows.chunk_by(|first, second| first.0 == second.0) {
                let mut state = State::new(rows[0].0);
                rows.iter().for_each(|&(_, address, row)| object.row(&mut state, address, row));
                object.end_sequence(&state);
            }
        });
        if !has_unit {
            self.write_unit(version, table, &sections);
        }
    }

    /// A file name after `--debug-prefix-map`.
    pub(super) fn remapped<'n>(&self, name: &'n [u8]) -> Cow<'n, [u8]> {
        let mut rules = self.program.options.object.prefix_map.iter().rev();
        let replaced = rules.find_map(|(old, new)| Some([new.as_bytes(), name.strip_prefix(old.as_bytes())?].concat()));
        replaced.map_or(name.into(), Cow::Owned)
    }

    fn line_header(&mut self, version: u8) {
        self.append_integer(version.into(), 2);
        if version >= 5 {
            self.append(&[self.program.address_bytes(), 0]);
        }
        self.with_length(|object| {
            object.append(&[object.program.facts.code_alignment]);
            object.append(if version >= 4 { &[1] } else { &[] });
            object.append(&[1, LINE_BASE as u8, LINE_RANGE as u8, OPCODE_BASE as u8]);
            object.append(&OPERAND_COUNTS);
            object.file_table(version >= 5);
        });
    }

    fn file_table(&mut self, has_formats: bool) {
        let mut files = self.program.debug.files.clone();
        files.resize(files.len().max(1), None);
        let first = files.iter().flatten().next().cloned();
        let current = files[0].as_ref().and_then(|file| file.directory.as_deref());
        let mut directories =
            vec![self.remapped(current.unwrap_or(self.program.options.object.directory.as_bytes())).into_owned()];
        files[0] = first;
        let has_md5 = files.iter().all(|file| file.as_ref().is_some_and(|file| file.md5.is_some()));
        let mut numbers: HashMap<_, _> = HashMap::from([(directories[0].clone(), 0)]);
        let mut entries = Vec::new();
        for file in &files[usize::from(!has_formats)..] {
            let unnamed = SourceFile { directory: None, name: b"<unassigned>".into(), md5: None, shown: "".into() };
            let SourceFile { directory, name, md5, .. } = file.as_ref().unwrap_or(&unnamed);
            let (directory, name) = match (directory, memchr::memrchr(b'/', name)) {
                (Some(directory), _) if !directory.is_empty() => (Some(&directory[..]), &name[..]),
                (_, Some(slash @ 1..)) if slash + 1 < name.len() => (Some(&name[..slash]), &name[slash + 1..]),
                _ => (None, &name[..]),
            };
            let number = directory.map_or(0, |directory| {
                *numbers.entry(self.remapped(directory).into_owned()).or_insert_with_key(|directory| {
                    directories.push(directory.clone());
                    directories.len() as u64 - 1
                })
            });
            entries.extend(if name.is_empty() { &unnamed.name } else { name }.iter().chain(&[0]));
            entries.extend(Leb128::unsigned(number).bytes());
            match md5 {
                _ if !has_formats => entries.extend([0, 0]),
                Some(md5) if has_md5 => entries.extend(md5.to_be_bytes()),
                _ => {}
            }
        }
        if has_formats {
            let path = [dwarf::DW_LNCT_path.0 as u8, dwarf::DW_FORM_string.0 as u8];
            self.append(&[1, path[0], path[1]]);
            self.append_unsigned(directories.len() as u64);
            directories.iter().for_each(|directory| self.append_string(directory));
            self.append(&[2 + u8::from(has_md5), path[0], path[1]]);
            self.append(&[dwarf::DW_LNCT_directory_index.0 as u8, dwarf::DW_FORM_udata.0 as u8]);
            if has_md5 {
                self.append(&[dwarf::DW_LNCT_MD5.0 as u8, dwarf::DW_FORM_data16.0 as u8]);
            }
            self.append_unsigned(files.len() as u64);
            self.append(&entries);
        } else {
            // An empty name would end the list.
            directories[1..].iter().for_each(|name| self.append_string(if name.is_empty() { b"." } else { name }));
            self.append(&[0]);
            self.append_string(&entries);
        }
    }

    fn extended(&mut self, opcode: DwLne, operand_bytes: usize) {
        self.append(&[0, operand_bytes as u8 + 1, opcode.0]);
    }

    fn row(&mut self, state: &mut State, address: u32, row: Line) {
        for (opcode, old, new) in [
            (dwarf::DW_LNS_set_file, state.row.file, row.file),
            (dwarf::DW_LNS_set_column, state.row.column, row.column),
            (dwarf::DW_LNS_set_isa, state.row.isa.into(), row.isa.into()),
        ] {
            if old != new {
                self.append(&[opcode.0]);
                self.append_unsigned(new);
            }
        }
        if row.discriminator != 0 {
            let number = Leb128::unsigned(row.discriminator.into());
            self.extended(dwarf::DW_LNE_set_discriminator, number.len());
            self.append(number.bytes());
        }
        for (opcode, is_set) in [
            (dwarf::DW_LNS_negate_stmt, state.row.is_statement != row.is_statement),
            (dwarf::DW_LNS_set_basic_block, row.basic_block),
            (dwarf::DW_LNS_set_prologue_end, row.prologue_end),
            (dwarf::DW_LNS_set_epilogue_begin, row.epilogue_begin),
        ] {
            if is_set {
                self.append(&[opcode.0]);
            }
        }
        // Only setting the address starts the views again without moving.
        let from = state.address.filter(|&from| from != address || row.view != View::Reset);
        let mut steps = i64::from(self.advance(state.section, from, address));
        let mut lines = i64::from(row.line) - i64::from(state.row.line);
        if !(LINE_BASE..LINE_BASE + LINE_RANGE).contains(&lines) {
            self.append(&[dwarf::DW_LNS_advance_line.0]);
            self.append_signed(core::mem::take(&mut lines));
        }
        let special = |steps: i64| lines - LINE_BASE + LINE_RANGE * steps + OPCODE_BASE;
        if special(steps) > 255 {
            self.append(&[dwarf::DW_LNS_advance_pc.0]);
            self.append_unsigned(core::mem::take(&mut steps) as u64);
        }
        self.append(&[special(steps) as u8]);
        (state.address, state.row) = (Some(address), row);
    }

    /// Moves the address if that takes a relocation. Otherwise gives the steps that the caller is to take.
    fn advance(&mut self, section: SectionId, from: Option<u32>, to: u32) -> u32 {
        let unit = u32::from(self.program.facts.code_alignment);
        match from {
            Some(from) if (to - from).is_multiple_of(unit) && !self.may_shrink(section, from, to) => {
                return (to - from) / unit;
            }
            Some(from) if to - from <= u16::MAX.into() && self.program.facts.linker_relaxes => {
                self.append(&[dwarf::DW_LNS_fixed_advance_pc.0]);
                let distance = self.relocate_distance(Field::Bytes(2), section, from, to);
                self.append_integer(distance, 2);
            }
            _ => {
                let bytes = self.program.address_bytes();
                self.extended(dwarf::DW_LNE_set_address, bytes.into());
                self.append_address(section, to, bytes, false);
            }
        }
        0
    }

    fn end_sequence(&mut self, state: &State) {
        let steps = self.advance(state.section, state.address, self.layout.track(state.section).size());
        if steps > 0 {
            self.append(&[dwarf::DW_LNS_advance_pc.0]);
            self.append_unsigned(steps);
        }
        self.extended(dwarf::DW_LNE_end_sequence, 0);
    }
}

impl State {
    fn new(section: SectionId) -> Self {
        Self { section, address: None, row: Line { file: 1, line: 1, is_statement: true, ..Line::default() } }
    }
}
