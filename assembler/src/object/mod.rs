//! A laid-out program to an ELF object.

mod elf;
mod fixup;
mod frames;
mod lines;
mod statements;
mod symbols;
mod unit;

use alloc::{vec, vec::Vec};

use ::object::elf::{self as constants, RelocationType, SectionFlags, SectionType};
use gimli::leb128::write::Leb128;
use lathe_isa::Features;

use crate::{
    dialect::Contents,
    layout::{Evaluator, Layout, Sum},
    program::{Frame, Line, Place, Program, Section, SectionId, SymbolId},
};

/// What a relocation is measured from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Zero,
    Symbol(SymbolId),
    Section(SectionId),
    /// An index into the marks.
    Mark(u32),
}

#[derive(Clone, Copy)]
struct Relocation {
    offset: u32,
    kind: RelocationType,
    anchor: Anchor,
    addend: i64,
}

/// A local symbol that the source does not have.
struct Mark {
    name: &'static str,
    section: SectionId,
    address: u32,
}

/// What has been encoded of one section.
#[derive(Default)]
struct Content {
    bytes: Vec<u8>,
    /// Bytes that a section without contents has, besides those.
    reserved: u32,
    relocations: Vec<Relocation>,
    alignment: u8,
    mapped_as: Option<Contents>,
    /// The addresses at which the linker may take out bytes, in order.
    relaxable: Vec<u32>,
    is_complete: bool,
}

/// A `.cfi_` directive with its address.
struct FrameEvent {
    frame: Frame,
    section: SectionId,
    address: u32,
    place: Place,
    /// Its index among the statements.
    order: usize,
}

/// An object that is being built. Everything is appended to the current section.
pub struct Object<'o, 'a> {
    pub program: &'o mut Program<'a>,
    layout: &'o Layout,
    /// What is enabled at the statement being encoded.
    pub features: Features,
    section: SectionId,
    /// The content of `section`, which is out of `contents` meanwhile.
    content: Content,
    contents: Vec<Content>,
    marks: Vec<Mark>,
    /// By symbol: a relocation names it.
    is_named: Vec<bool>,
    sizes: hashbrown::HashMap<SymbolId, u64>,
    frame_events: Vec<FrameEvent>,
    /// The rows that describe the source's own lines.
    source_rows: Vec<(SectionId, u32, Line)>,
    describes_source: bool,
}

impl Program<'_> {
    /// Lays out and encodes the program, which is of no further use. Without an object, there are error messages.
    pub fn assemble(&mut self) -> Option<Vec<u8>> {
        if self.stopped {
            return None;
        }
        self.dialect.before_layout(self);
        self.define_section_names();
        let layout = Layout::new(self);
        if self.stopped {
            return None;
        }
        let mut object = Object {
            layout: &layout,
            features: self.initial_features,
            section: SectionId(0),
            content: Content::default(),
            contents: layout.tracks.iter().map(|_| Content::default()).collect(),
            marks: Vec::new(),
            is_named: vec![false; self.symbols.len()],
            sizes: Default::default(),
            frame_events: Vec::new(),
            source_rows: Vec::new(),
            describes_source: self.options.object.describe_source && self.debug.files.is_empty(),
            program: self,
        };
        object.encode_sections();
        if cfg!(feature = "all-directives") {
            object.write_lines();
            object.write_frames();
        } else if object.describes_source {
            object.program.error("a line table needs the Cargo feature `all-directives` of lathe-driver".into());
        }
        object.write_notes();
        let flags = object.program.dialect.finish(&mut object);
        core::mem::swap(&mut object.content, &mut object.contents[object.section.0 as usize]);
        object.write_elf(flags)
    }
}

impl<'a> Object<'_, 'a> {
    pub fn evaluator(&self) -> Evaluator<'_, 'a> {
        Evaluator::new(self.program, self.layout)
    }

    fn enter(&mut self, section: SectionId) {
        self.contents.resize_with(self.program.sections.len(), Content::default);
        core::mem::swap(&mut self.content, &mut self.contents[self.section.0 as usize]);
        core::mem::swap(&mut self.content, &mut self.contents[section.0 as usize]);
        self.section = section;
    }

    /// Enters a section that the assembler fills, after anything that the source has put there.
    fn enter_named(&mut self, name: &str, kind: SectionType, flags: SectionFlags) -> SectionId {
        let section = self.program.sections.find_or_add(Section { kind, flags, ..Section::named(name.as_bytes()) });
        self.enter(section);
        section
    }

    fn enter_debug(&mut self, name: &str) -> SectionId {
        self.enter_named(name, constants::SHT_PROGBITS, SectionFlags(0))
    }

    fn content_of(&self, section: SectionId) -> &Content {
        if section == self.section { &self.content } else { &self.contents[section.0 as usize] }
    }

    fn size_of(&self, section: SectionId) -> u32 {
        let content = self.content_of(section);
        content.reserved + content.bytes.len() as u32
    }

    pub fn section(&self) -> SectionId {
        self.section
    }

    /// The address that a sum is, if it is one in the current section.
    pub fn address_here(&self, sum: Sum) -> Option<i64> {
        let (section, address) = self.evaluator().address(sum.plus.filter(|_| sum.minus.is_none())?)?;
        (section == self.section).then(|| address.wrapping_add(sum.constant))
    }

    /// The address of the next byte.
    #[inline]
    pub fn address(&self) -> u32 {
        self.content.reserved + self.content.bytes.len() as u32
    }

    #[inline]
    pub fn append(&mut self, bytes: &[u8]) {
        self.content.bytes.extend_from_slice(bytes);
    }

    pub fn append_repeated(&mut self, unit: &[u8], count: u32) {
        match unit {
            [byte] => self.content.bytes.resize(self.content.bytes.len() + count as usize, *byte),
            _ => (0..count).for_each(|_| self.append(unit)),
        }
    }

    #[inline]
    pub fn append_integer(&mut self, value: u64, bytes: u8) {
        self.append(&self.program.in_target_order(value, bytes)[..bytes.into()]);
    }

    fn append_unsigned(&mut self, value: impl Into<u64>) {
        self.append(Leb128::unsigned(value.into()).bytes());
    }

    fn append_signed(&mut self, value: impl Into<i64>) {
        self.append(Leb128::signed(value.into()).bytes());
    }

    fn append_string(&mut self, text: &[u8]) {
        self.append(text);
        self.append(&[0]);
    }

    /// Appends a four-byte length, and then what it measures.
    fn with_length(&mut self, body: impl FnOnce(&mut Self)) {
        let start = self.content.bytes.len() + 4;
        self.append(&[0; 4]);
        body(self);
        let length = self.program.in_target_order((self.content.bytes.len() - start) as u64, 4);
        self.content.bytes[start - 4..start].copy_from_slice(&length[..4]);
    }

    fn align_with_zeros(&mut self, power: u8) {
        self.content.alignment = self.content.alignment.max(power);
        self.append_repeated(&[0], self.address().wrapping_neg() & ((1 << power) - 1));
    }

    fn mark(&mut self, name: &'static str, section: SectionId, address: u32) -> Anchor {
        self.marks.push(Mark { name, section, address });
        Anchor::Mark(self.marks.len() as u32 - 1)
    }

    /// Says what the next bytes are, with a mapping symbol if that is news.
    #[inline]
    pub fn map_as(&mut self, contents: Contents) {
        if self.content.mapped_as == Some(contents) {
            return;
        }
        let is_first = self.content.mapped_as.replace(contents).is_none();
        if is_first && contents == Contents::Data && !self.program.sections[self.section].is_code() {
            return;
        }
        if let Some(code) = self.program.facts.code_symbol {
            self.mark(if contents == Contents::Code { code } else { "$d" }, self.section, self.address());
        }
    }

    /// Notes that the linker may take out bytes at the next address.
    pub fn mark_relaxable(&mut self) {
        self.content.relaxable.push(self.address());
    }

    fn write_notes(&mut self) {
        if !self.program.options.producer.is_empty() {
            self.program.identification.extend(self.program.options.producer.bytes().chain([0]));
        }
        if !self.program.identification.is_empty() {
            let flags = SectionFlags(constants::SHF_MERGE.0 | constants::SHF_STRINGS.0);
            let section = self.enter_named(".comment", constants::SHT_PROGBITS, flags);
            self.program.sections[section].entry_size = 1;
            self.content.bytes.push(0);
            self.content.bytes.append(&mut self.program.identification);
        }
        if let Some(is_executable) = self.program.options.object.executable_stack {
            let section = self.enter_debug(".note.GNU-stack");
            self.program.sections[section].flags =
                if is_executable { constants::SHF_EXECINSTR } else { SectionFlags(0) };
        }
        let attributes = self.program.gnu_attributes.encode("gnu", &[], self.program.target().is_big_endian());
        self.write_attributes(".gnu.attributes", constants::SHT_GNU_ATTRIBUTES, attributes);
    }

    /// Adds a section of build attributes, if there are any.
    pub fn write_attributes(&mut self, name: &str, kind: SectionType, encoded: Option<Vec<u8>>) {
        if let Some(bytes) = encoded {
            self.enter_named(name, kind, SectionFlags(0));
            self.append(&bytes);
        }
    }
}
