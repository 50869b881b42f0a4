//! Adding statements that take room, with the counts that let nearby labels be subtracted at once.

use alloc::{format, string::String};

use super::Parser;
use crate::{
    limits,
    program::{Datum, Definition, Expression, Kind, Padding, Program, Run, SectionId, Space, SymbolId, fits},
};

impl Program<'_> {
    #[inline]
    pub(crate) fn advance(&mut self, bytes: u32) {
        let section = &mut self.sections[self.current];
        section.offset = section.offset.wrapping_add(bytes);
    }

    /// Notes that the size of what was just added is not known yet.
    #[inline]
    pub(crate) fn end_fragment(&mut self) {
        self.sections[self.current].fragment += 1;
    }

    #[inline]
    pub(crate) fn place_label(&mut self, label: SymbolId) {
        let section = &self.sections[self.current];
        self.symbols[label].definition =
            Definition::Label { section: self.current, fragment: section.fragment, offset: section.offset };
        self.push(Kind::Label(label));
    }

    pub(crate) fn enter_section(&mut self, section: SectionId) {
        self.current = section;
        self.structure_offset = None;
        self.push(Kind::Section(section));
    }

    pub(crate) fn push_value(&mut self, value: Expression, datum: Datum) {
        let value = self.expressions.add(value);
        self.push(Kind::Value(value, datum.into()));
        if datum.bytes == 0 { self.end_fragment() } else { self.advance(datum.bytes.into()) }
    }

    pub(crate) fn push_space(&mut self, space: Space) {
        let space = self.details.spaces.add(space);
        self.push(Kind::Space(space));
    }

    pub(crate) fn push_alignment(&mut self, power: u8, padding: Padding) {
        if let Some(offset) = &mut self.structure_offset {
            *offset = offset.wrapping_add(offset.wrapping_neg() & ((1 << power) - 1));
        } else if power > 0 {
            let padding = self.details.paddings.add(padding);
            self.push(Kind::Align(power, padding));
            self.end_fragment();
        }
    }

    /// The low `bytes` of a value in the target's order, at the start of the result.
    #[inline]
    pub(crate) fn in_target_order(&self, value: u64, bytes: u8) -> [u8; 8] {
        if self.target().is_big_endian() {
            value.unbounded_shl(64 - 8 * u32::from(bytes)).to_be_bytes()
        } else {
            value.to_le_bytes()
        }
    }
}

impl Parser<'_, '_> {
    /// Keeps later data out of the last run.
    pub(super) fn end_run(&mut self) {
        self.merge_barrier = self.program.statements.len();
    }

    /// Adds data, or with `is_code` encoded instructions.
    #[inline]
    pub fn push_bytes(&mut self, bytes: &[u8], is_code: bool) -> Result<(), String> {
        let program = &mut *self.program;
        if let Some(offset) = &mut program.structure_offset {
            *offset = offset.wrapping_add(bytes.len() as i64);
            return if bytes.iter().all(|&byte| byte == 0) { Ok(()) } else { Err("a `.struct` holds no data".into()) };
        }
        if (program.details.data.len() + bytes.len()) as u64 > limits::CONTENT_BYTES {
            program.stop(format!("the sections hold more than the limit of {} GiB", limits::CONTENT_BYTES >> 30));
            return Ok(());
        }
        let start = program.details.data.len() as u32;
        program.details.data.extend_from_slice(bytes);
        let end = program.details.data.len() as u32;
        program.advance(end - start);
        self.is_recorded = true;
        if let Some(last) = program.statements[self.merge_barrier..].last()
            && let Kind::Bytes(run) = last.kind
            && let run = &mut program.details.runs[run]
            && run.is_code == is_code
            && (last.place == program.place || self.may_merge && !program.sections[program.current].is_code())
        {
            run.end = end;
            run.is_merged |= last.place != program.place;
        } else {
            let run = program.details.runs.add(Run { start, end, is_code, is_merged: false });
            program.push(Kind::Bytes(run));
        }
        Ok(())
    }

    /// Adds a datum of one to eight bytes.
    #[inline]
    pub fn push_integer(&mut self, value: i64, bytes: u8) -> Result<(), String> {
        if !fits(value, bytes) {
            self.program.warn(format!("{value:#x} is cut to {} bits", 8 * bytes));
        }
        self.push_bytes(&self.program.in_target_order(value as u64, bytes)[..bytes.into()], false)
    }
}
