//! Encoding the statements of each section.

use alloc::{format, string::String, vec::Vec};

use lathe_isa::ExpressionId;
use object::elf;

use super::{FrameEvent, Object};
use crate::{
    SortByRank,
    dialect::{Contents, Field, Gap},
    layout::{Pool, Word, reserved_padding},
    message::shown,
    program::{Anchored, Datum, Detail, Kind, Line, Padding, Pattern, SectionId, SourceFile, Space},
};

impl Object<'_, '_> {
    pub(super) fn encode_sections(&mut self) {
        let statements = core::mem::take(&mut self.program.statements);
        // Code comes first, so that data knows which distances in it the linker may change.
        let mut order: Vec<_> = self.program.sections.ids().collect();
        order.sort_by_rank(|&section| !self.program.sections[section].is_code());
        let mut anchored = Vec::new();
        for section in order {
            let track = self.layout.track(section);
            self.enter(section);
            let has_contents = self.program.sections[section].has_contents();
            self.content.alignment = track.alignment;
            self.content.bytes.reserve(if has_contents { track.size() as usize + 8 } else { 0 });
            let mut variables = track.variables.iter().peekable();
            for stretch in &track.stretches {
                self.features = stretch.features;
                for (index, statement) in stretch.statements.clone().zip(&statements[stretch.statements.clone()]) {
                    let size =
                        variables.next_if(|variable| variable.statement as usize == index).map(|found| found.size);
                    self.program.place = statement.place;
                    if let Kind::Anchored(detail) = statement.kind {
                        anchored.push((section, statement.place, detail));
                    } else if let Err(message) = self.statement(index, statement.kind, size) {
                        self.program.error(message);
                    }
                    if !has_contents {
                        self.discard_zeros();
                    }
                    if self.program.stopped {
                        return;
                    }
                }
            }
            self.end_section();
        }
        for (section, place, detail) in anchored {
            self.enter(section);
            self.program.place = place;
            if let Err(message) = self.anchored(self.program.details.anchored[detail]) {
                self.program.error(message);
            }
        }
    }

    /// Appends a statement. Even after an error it takes the room that layout gave it.
    #[inline]
    fn statement(&mut self, order: usize, kind: Kind, size: Option<u32>) -> Result<(), String> {
        match kind {
            Kind::Instruction(instruction) => {
                self.map_as(Contents::Code);
                if self.address() & self.program.facts.instruction_address_mask != 0 {
                    self.program.error("this instruction is not aligned; put `.p2align 2` before it".into());
                }
                #[cfg(feature = "addresses")]
                if let Some(marked) = &mut self.program.marked {
                    marked.push(order as u32);
                    self.mark(crate::INSTRUCTION_MARK, self.section, self.address());
                }
                if self.describes_source {
                    self.describe_instruction();
                }
                let (set, start) = (self.program.set, self.content.bytes.len());
                let size = size.map_or_else(|| set.size(instruction), |size| size as u8);
                if instruction.symbolic().is_none() {
                    self.append(&set.bytes(instruction));
                    self.content.bytes.truncate(start + usize::from(size));
                    return Ok(());
                }
                let result = self.program.dialect.encode(self, instruction, size);
                self.content.bytes.resize(start + usize::from(size), 0);
                return result;
            }
            Kind::Bytes(run) if !self.program.bytes(run).is_empty() => {
                self.map_as(if self.program.details.runs[run].is_code { Contents::Code } else { Contents::Data });
                self.content.bytes.extend_from_slice(self.program.bytes(run));
            }
            Kind::Value(value, datum) => return self.value(value, datum.into(), size),
            Kind::Space(space) => return self.space(space, size),
            Kind::Align(power, padding) => self.align(power, self.program.details.paddings[padding], size),
            Kind::Frame(frame) => {
                let (section, address, place) = (self.section, self.address(), self.program.place);
                self.frame_events.push(FrameEvent { frame, section, address, place, order });
            }
            Kind::Size(symbol, value) => {
                let size = self.evaluator().constant(value)?;
                self.sizes.insert(symbol, size as u64);
            }
            Kind::Mode(mode) => self.features = self.program.mode_features(mode),
            _ => {}
        }
        Ok(())
    }

    fn value(&mut self, value: ExpressionId, datum: Datum, size: Option<u32>) -> Result<(), String> {
        self.map_as(Contents::Data);
        let end = self.content.bytes.len() + size.unwrap_or(datum.bytes.into()) as usize;
        let result = match size {
            Some(size) => self.leb(value, datum.is_signed, size),
            None => self.datum(value, datum),
        };
        self.content.bytes.resize(end, 0);
        result
    }

    fn leb(&mut self, value: ExpressionId, is_signed: bool, size: u32) -> Result<(), String> {
        let sum = self.evaluator().sum(value)?;
        let mut rest = self.evaluator().number(sum)?;
        if self.may_change(sum) {
            self.relocate_difference(if is_signed { Field::Bytes(0) } else { Field::Leb }, sum)?;
        }
        for remaining in (0..size).rev() {
            self.append(&[rest as u8 & 0x7f | if remaining > 0 { 0x80 } else { 0 }]);
            rest = if is_signed { rest >> 7 } else { (rest as u64 >> 7) as i64 };
        }
        Ok(())
    }

    fn space(&mut self, space: Detail, size: Option<u32>) -> Result<(), String> {
        match self.program.details.spaces[space] {
            Space::Repeat { count, pattern } => {
                let count = self.evaluator().constant(count);
                let known = count.as_ref().map_or(0, |&count| count as u32).wrapping_mul(pattern.bytes.into());
                self.fill(pattern, size.unwrap_or(known));
                if count? < 0 {
                    self.program.warn("the negative count is taken as zero".into());
                }
            }
            Space::Until { offset, fill } => {
                let address = self.address();
                self.fill(Pattern { value: fill.into(), bytes: 1 }, size.unwrap_or(0));
                let offset = self.evaluator().offset_in(self.section, offset)?;
                if offset < address.into() {
                    return Err(format!("this would move back from offset {address:#x} to {offset:#x}"));
                }
            }
            Space::Nops(bytes) => self.program.dialect.pad_code(self, bytes, Gap::Exact),
            Space::Pool(ref literals) => {
                let words = Pool::of(self.program, literals).words;
                self.fill(Pattern::ZERO, size.unwrap_or(0));
                for word in words {
                    match word {
                        Word::Gap => self.fill(Pattern::ZERO, 4),
                        Word::Known(value) => self.fill(Pattern { value: value as u64, bytes: 4 }, 4),
                        Word::Later(value) => {
                            self.value(value, Datum::plain(4), None)
                                .unwrap_or_else(|message| self.program.error(message));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Appends `bytes` of a pattern, with zeros first if they are not a whole number of copies.
    fn fill(&mut self, pattern: Pattern, bytes: u32) {
        if bytes == 0 {
            return;
        }
        self.map_as(Contents::Data);
        if !self.program.sections[self.section].has_contents() {
            self.content.reserved += bytes - 1;
            return self.append(&[(pattern.value != 0).into()]);
        }
        let (unit, length) = (self.program.in_target_order(pattern.value, pattern.bytes), u32::from(pattern.bytes));
        self.append_repeated(&[0], bytes % length);
        self.append_repeated(&unit[..length as usize], bytes / length);
    }

    fn align(&mut self, power: u8, padding: Padding, size: Option<u32>) {
        let section = &self.program.sections[self.section];
        match (size, padding.fill) {
            (Some(0), _) => {}
            (Some(size), None) if section.is_code() && section.has_contents() => {
                self.program.dialect.pad_code(self, size, Gap::Alignment);
            }
            (Some(size), fill) => self.fill(fill.unwrap_or(Pattern::ZERO), size),
            (None, _) => match reserved_padding(self.program, self.section, self.features, power, padding) {
                None | Some(0) => {}
                Some(size) => self.program.dialect.pad_code(self, size, Gap::Reserved),
            },
        }
    }

    fn discard_zeros(&mut self) {
        if self.content.bytes.iter().any(|&byte| byte != 0) || !self.content.relocations.is_empty() {
            let name = shown(self.program.sections[self.section].name());
            self.program.error(format!("section `{name}` has no contents, so it can hold only zeros"));
            self.content.relocations.clear();
        }
        self.content.reserved = self.address();
        self.content.bytes.clear();
    }

    fn end_section(&mut self) {
        let section = &self.program.sections[self.section];
        // A target's own bound on padding holds whatever the options say.
        let unbounded = if self.program.options.object.unpadded_sections { 0 } else { u8::MAX };
        let most = self.program.facts.code_size_power.unwrap_or(unbounded);
        let mut power = if section.is_code() { self.content.alignment.min(most) } else { 0 };
        if section.has(elf::SHF_MERGE) && section.entry_size != 0 {
            power = power.max(section.entry_size.trailing_zeros().min(8) as u8);
        }
        match self.address().wrapping_neg() & ((1 << power) - 1) {
            bytes @ 1.. if section.is_code() && section.has_contents() => {
                self.program.dialect.pad_code(self, bytes, Gap::Final)
            }
            bytes => self.append_repeated(&[0], if section.has_contents() { bytes } else { 0 }),
        }
        self.content.is_complete = true;
    }

    fn anchored(&mut self, anchored: Anchored) -> Result<(), String> {
        match anchored {
            Anchored::Dialect(symbol, value) => self.program.dialect.anchored(self, symbol, value),
            Anchored::Relocation { at, kind, value } => {
                let base = self.evaluator().sum(at)?.plus.and_then(|symbol| self.evaluator().address(symbol));
                let section: SectionId = base.map_or(self.section, |(section, _)| section);
                let offset = self.evaluator().offset_in(section, at)?;
                let offset = u32::try_from(offset).ok().filter(|&offset| offset <= self.size_of(section));
                let sum = value.map(|value| self.evaluator().sum(value)).transpose()?.unwrap_or_default();
                let sum = self.evaluator().fold(sum);
                if sum.minus.is_some() {
                    return Err(self.evaluator().not_a_number(sum));
                }
                let anchor = self.named(sum.plus)?;
                self.enter(section);
                self.relocate_at(offset.ok_or("the relocation is outside its section")?, kind, anchor, sum.constant);
                Ok(())
            }
        }
    }

    /// Adds a row for the line of the instruction that comes next.
    fn describe_instruction(&mut self) {
        let program = &mut *self.program;
        let (name, line, _) = program.sources.locate(program.place);
        let files = &mut program.debug.files;
        files.resize(files.len().max(1), None);
        let known = files.iter().rposition(|file| file.as_ref().is_some_and(|file| file.shown == name));
        let file = known.unwrap_or_else(|| {
            files.push(Some(SourceFile { directory: None, name: name.into(), md5: None, shown: name.into() }));
            files.len() - 1
        }) as u32;
        if self
            .source_rows
            .last()
            .is_none_or(|(section, _, row)| (*section, row.file, row.line) != (self.section, file, line))
        {
            let row = Line { file, line, is_statement: true, ..Line::default() };
            self.source_rows.push((self.section, self.address(), row));
        }
    }
}
