//! The state that the phases share: objects, sections and symbols in flat tables with typed indices.

pub use crate::list::{List, ObjectId, OutputId, RuleId, SectionId, SymbolId};
use crate::{
    Options,
    arch::{self, Backend},
    elf::{Format, flag},
    layout::Assigned,
    message::{Message, text},
};
use alloc::{borrow::Cow, format, string::String, vec::Vec};
use hashbrown::HashMap;
use lathe_isa::{
    Target,
    relocation::{self, GotEntry, Kind},
};
use object::elf::{self, SectionType, SymbolType};

/// Holds names that no input spells out.
pub type Arena = typed_arena::Arena<u8>;

/// The object that holds what the linker makes itself.
pub const LINKER: ObjectId = ObjectId(0);
/// The nameless symbol whose address is zero.
pub const NO_SYMBOL: SymbolId = SymbolId(0);

#[derive(Default)]
pub struct Object<'a> {
    /// The file, or the archive that holds it.
    pub path: &'a str,
    pub member: Option<&'a [u8]>,
    /// The symbol for which it was taken from its archive, and the object that first used that.
    pub wanted_for: Option<(SymbolId, ObjectId)>,
    pub flags: u32,
    pub first_local: u32,
    pub local_count: u32,
    pub globals: Vec<SymbolId>,
    pub attributes: Option<&'a [u8]>,
    /// What its `.note.GNU-stack` asks for.
    pub executable_stack: Option<bool>,
}

impl Object<'_> {
    pub fn name(&self) -> String {
        self.member.map_or_else(|| self.path.into(), |member| format!("{}({})", self.path, text(member)))
    }

    /// The symbol at `index` in the object's own table.
    #[inline]
    pub fn symbol(&self, index: u32) -> Option<SymbolId> {
        match index.checked_sub(self.local_count) {
            None => Some(SymbolId(self.first_local + index)),
            Some(global) => self.globals.get(global as usize).copied(),
        }
    }
}

#[derive(Default)]
pub struct Section<'a> {
    pub name: &'a [u8],
    pub object: ObjectId,
    pub kind: SectionType,
    pub flags: u64,
    pub alignment: u64,
    pub entry_size: u64,
    pub size: u64,
    pub data: Cow<'a, [u8]>,
    /// Sorted by offset. Those of debug sections stay in `encoded` until they are applied.
    pub relocations: Vec<Relocation>,
    pub encoded: Encoded<'a>,
    /// The section that this one describes, and follows in order and in life.
    pub linked: Option<SectionId>,
    /// The next member of its group, in a ring.
    pub next_in_group: Option<SectionId>,
    pub is_live: bool,
    /// Garbage collection starts from it.
    pub is_root: bool,
    pub rule: Option<RuleId>,
    pub output: Option<OutputId>,
    pub address: u64,
    pub shape: Shape,
}

/// The contents of a `REL` or `RELA` section.
#[derive(Clone, Copy, Default)]
pub struct Encoded<'a> {
    pub bytes: &'a [u8],
    pub has_addends: bool,
}

/// How offsets in the input section map to offsets in the output.
#[derive(Default)]
pub enum Shape {
    #[default]
    Whole,
    /// Some bytes are removed.
    Cut(Vec<Cut>),
    /// Each piece, by its input offset, lies at some offset in `holder`.
    Merged { holder: SectionId, pieces: Vec<(u32, u32)> },
}

/// Removed bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cut {
    pub offset: u32,
    pub length: u32,
    /// The length of all earlier cuts.
    pub before: u32,
}

impl Cut {
    /// Adds a cut after all of `cuts`.
    pub fn push(cuts: &mut Vec<Self>, offset: u64, length: u64) {
        cuts.push(Self { offset: offset as u32, length: length as u32, before: Self::total(cuts) as u32 });
    }

    pub fn total(cuts: &[Self]) -> u64 {
        cuts.last().map_or(0, |last| u64::from(last.before + last.length))
    }

    /// Where `offset` lies once `cuts` are made.
    #[inline]
    pub fn shift(cuts: &[Self], offset: u64) -> u64 {
        match cuts[..cuts.partition_point(|cut| u64::from(cut.offset) < offset)].last() {
            Some(cut) => offset - u64::from(cut.before) - (offset - u64::from(cut.offset)).min(cut.length.into()),
            None => offset,
        }
    }
}

impl Section<'_> {
    pub fn has(&self, flags: u64) -> bool {
        self.flags & flags == flags
    }

    pub fn is_debug(&self) -> bool {
        !self.has(flag::ALLOC) && (self.name.starts_with(b".debug") || self.name.starts_with(b".stab"))
    }

    /// Removes `cuts` from the data, with the relocations inside them. Symbols keep their input offsets.
    pub fn apply_cuts(&mut self, cuts: Vec<Cut>) {
        let (mut kept, mut from) = (Vec::with_capacity(self.data.len()), 0);
        for cut in &cuts {
            kept.extend_from_slice(&self.data[from..cut.offset as usize]);
            from = (cut.offset + cut.length) as usize;
        }
        kept.extend_from_slice(&self.data[from..]);
        let (mut ahead, mut removed) = (cuts.iter().peekable(), 0);
        self.relocations.retain_mut(|relocation| {
            while let Some(cut) = ahead.next_if(|cut| cut.offset + cut.length <= relocation.offset) {
                removed += cut.length;
            }
            let end = relocation.offset + relocation.kind.field.size().max(1) as u32;
            relocation.offset -= removed;
            ahead.peek().is_none_or(|cut| end <= cut.offset)
        });
        self.set_data(kept);
        self.shape = Shape::Cut(cuts);
    }

    /// The relocation that fills the instruction at `offset`.
    pub fn relocation_at(&self, offset: u64) -> Option<&Relocation> {
        let later = &self.relocations[self.relocations.partition_point(|it| u64::from(it.offset) < offset)..];
        later.iter().take_while(|it| u64::from(it.offset) == offset).find(|it| it.kind.field.size() != 0)
    }

    pub fn set_data(&mut self, data: Vec<u8>) {
        self.size = data.len() as u64;
        self.data = Cow::Owned(data);
    }

    /// Adds `bytes` to a section of the linker's own, and gives their offset.
    pub fn append(&mut self, bytes: &[u8]) -> u32 {
        let offset = self.data.len() as u32;
        self.data.to_mut().extend_from_slice(bytes);
        self.size = self.data.len() as u64;
        self.is_live = true;
        offset
    }

    pub fn relocate(&mut self, offset: u32, kind: &'static Kind, symbol: SymbolId, addend: i64) {
        self.relocations.push(Relocation { offset, symbol, kind, addend });
    }
}

#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u32,
    pub symbol: SymbolId,
    pub kind: &'static Kind,
    pub addend: i64,
}

#[derive(Clone, Copy, Default)]
pub struct Symbol<'a> {
    pub name: &'a [u8],
    /// An offset from what `definition` names; the alignment of a common symbol.
    pub value: u64,
    pub size: u64,
    pub definition: Definition,
    /// The object that defines it, or else the first to use it.
    pub object: ObjectId,
    pub kind: SymbolType,
    /// While it is undefined, `Global` means that some object needs it.
    pub binding: Binding,
    /// `st_other`: the visibility, and POWER's local entry point.
    pub other: u8,
    /// A script assigns to it, which overrides `definition`.
    pub is_scripted: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Definition {
    #[default]
    Undefined,
    Absolute,
    Common,
    Section(SectionId),
    StartOf(OutputId),
    EndOf(OutputId),
    /// The ELF header in memory.
    Header,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    #[default]
    Local,
    Weak,
    Global,
}

impl Symbol<'_> {
    pub fn is_defined(&self) -> bool {
        self.is_scripted || self.definition != Definition::Undefined
    }

    pub fn is_needed(&self) -> bool {
        !self.is_defined() && self.binding == Binding::Global
    }

    #[inline]
    pub fn section(&self) -> Option<SectionId> {
        match self.definition {
            Definition::Section(section) if !self.is_scripted => Some(section),
            _ => None,
        }
    }
}

/// An output section. The script's description of it has the same index.
#[derive(Default)]
pub struct Output<'a> {
    pub name: &'a [u8],
    pub kind: SectionType,
    pub flags: u64,
    pub alignment: u64,
    pub entry_size: u64,
    pub address: u64,
    pub load_address: u64,
    pub size: u64,
    /// The script's rules for it, in order.
    pub rules: Vec<RuleId>,
    /// It gets a section header.
    pub is_present: bool,
    pub region: Option<usize>,
    pub load_region: Option<usize>,
    /// What the script itself writes: data and fill, as an offset, a length and a pattern.
    pub patterns: Vec<(u64, u64, Vec<u8>)>,
    pub file_offset: u64,
}

impl Output<'_> {
    pub fn has(&self, flags: u64) -> bool {
        self.flags & flags == flags
    }

    pub fn has_contents(&self) -> bool {
        self.kind != elf::SHT_NOBITS
    }

    /// The addresses that it takes from its neighbours: none for `.tbss`, which each thread has elsewhere.
    pub fn footprint(&self) -> u64 {
        if self.has(flag::TLS) && !self.has_contents() { 0 } else { self.size }
    }
}

pub struct Link<'a> {
    pub options: &'a Options,
    pub arena: &'a Arena,
    pub target: Target,
    pub format: Format,
    pub backend: &'static dyn Backend,
    pub kinds: &'static relocation::Table,
    pub objects: List<ObjectId, Object<'a>>,
    pub sections: List<SectionId, Section<'a>>,
    pub symbols: List<SymbolId, Symbol<'a>>,
    pub globals: HashMap<&'a [u8], SymbolId>,
    /// Symbols that flags and scripts use.
    pub roots: Vec<SymbolId>,
    /// What `.gnu.warning` sections say about using a symbol.
    pub advice: Vec<(&'a [u8], &'a [u8])>,
    pub outputs: List<OutputId, Output<'a>>,
    /// The outputs in the script's order.
    pub order: Vec<OutputId>,
    /// The sections that each rule of the script takes, in order.
    pub members: List<RuleId, Vec<SectionId>>,
    pub assigned: HashMap<SymbolId, Assigned>,
    pub got: Option<SectionId>,
    pub got_entries: HashMap<(GotEntry, SymbolId, i64), u32>,
    pub build_id: Option<SectionId>,
    pub header_address: u64,
    pub header_flags: u32,
    pub messages: Vec<Message>,
}

impl<'a> Link<'a> {
    /// An empty link, unless the target's feature is off.
    pub fn new(options: &'a Options, arena: &'a Arena, target: Target) -> Option<Self> {
        let mut link = Self {
            options,
            arena,
            target,
            format: Format::of(target),
            backend: arch::backend(target)?,
            kinds: relocation::table(target)?,
            objects: List::default(),
            sections: List::default(),
            symbols: List::default(),
            globals: HashMap::new(),
            roots: Vec::new(),
            advice: Vec::new(),
            outputs: List::default(),
            order: Vec::new(),
            members: List::default(),
            assigned: HashMap::new(),
            got: None,
            got_entries: HashMap::new(),
            build_id: None,
            header_address: 0,
            header_flags: 0,
            messages: Vec::new(),
        };
        link.objects.push(Object { path: "<linker>", ..Object::default() });
        link.symbols.push(Symbol { definition: Definition::Absolute, ..Symbol::default() });
        Some(link)
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.globals.get(name).copied()
    }

    pub fn find_defined(&self, name: &[u8]) -> Option<SymbolId> {
        self.find(name).filter(|&id| self.symbols[id].is_defined())
    }

    /// The symbol `name`, if something mentions it and nothing defines it.
    pub fn find_undefined(&self, name: &[u8]) -> Option<SymbolId> {
        self.find(name).filter(|&id| !self.symbols[id].is_defined())
    }

    /// The global symbol `name`, which starts undefined and weak.
    pub fn intern(&mut self, name: &'a [u8]) -> SymbolId {
        let new = Symbol { name, binding: Binding::Weak, ..Symbol::default() };
        *self.globals.entry(name).or_insert_with(|| self.symbols.push(new))
    }

    pub fn join(&self, parts: &[&[u8]]) -> &'a [u8] {
        self.arena.alloc_extend(parts.concat())
    }

    /// Adds an empty section of the linker's own, which comes alive when something is appended.
    pub fn add_section(&mut self, name: &'a [u8], kind: SectionType, flags: u64, alignment: u64) -> SectionId {
        self.sections.push(Section { name, kind, flags, alignment, ..Section::default() })
    }

    pub fn add_local(&mut self, name: &'a [u8], kind: SymbolType, section: SectionId, value: u64) -> SymbolId {
        self.symbols.push(Symbol { name, kind, value, definition: Definition::Section(section), ..Symbol::default() })
    }

    pub fn find_output(&self, name: &[u8]) -> Option<OutputId> {
        self.order.iter().copied().find(|&id| self.outputs[id].name == name)
    }

    pub fn sections_of(&self, output: OutputId) -> impl Iterator<Item = SectionId> {
        self.outputs[output].rules.iter().flat_map(|&rule| self.members[rule].iter().copied())
    }

    /// The address and alignment of the image that each thread's data is copied from.
    pub fn thread_data(&self) -> (u64, u64) {
        let local = self.outputs.values().filter(|output| output.is_present && output.has(flag::TLS));
        local
            .map(|output| (output.address, output.alignment))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((0, 1))
    }

    pub fn page_size(&self) -> u64 {
        self.options.page_size.map_or(self.backend.abi().page_size, u64::from).max(1)
    }

    /// The address of what was at `offset` in the input section.
    #[inline]
    pub fn address_in(&self, section: SectionId, offset: u64) -> u64 {
        let section = &self.sections[section];
        match &section.shape {
            Shape::Whole => section.address.wrapping_add(offset),
            Shape::Cut(cuts) => section.address.wrapping_add(Cut::shift(cuts, offset)),
            Shape::Merged { holder, pieces } => {
                let following = pieces.partition_point(|&(start, _)| i64::from(start) <= offset as i64);
                let (start, moved) = pieces[following.saturating_sub(1)];
                let within = offset.wrapping_sub(start.into());
                self.sections[*holder].address.wrapping_add(moved.into()).wrapping_add(within)
            }
        }
    }

    #[inline]
    pub fn address(&self, id: SymbolId) -> u64 {
        let symbol = &self.symbols[id];
        if symbol.is_scripted {
            return self.assigned.get(&id).map_or(0, |assigned| assigned.address);
        }
        self.address_by_definition(symbol)
    }

    /// The address that the symbol has if no script overrides it.
    #[inline]
    pub fn address_by_definition(&self, symbol: &Symbol) -> u64 {
        let base = match symbol.definition {
            Definition::Section(section) => return self.address_in(section, symbol.value),
            Definition::Undefined | Definition::Common => return 0,
            Definition::Absolute => 0,
            Definition::StartOf(output) => self.outputs[output].address,
            Definition::EndOf(output) => self.outputs[output].address.wrapping_add(self.outputs[output].size),
            Definition::Header => self.header_address,
        };
        base.wrapping_add(symbol.value)
    }

    /// `S + A`. With a section's own symbol, the addend chooses the piece.
    #[inline]
    pub fn destination(&self, id: SymbolId, addend: i64) -> u64 {
        let symbol = &self.symbols[id];
        match symbol.definition {
            Definition::Section(section) if symbol.kind == elf::STT_SECTION && addend > 0 => {
                self.address_in(section, symbol.value.wrapping_add(addend as u64))
            }
            _ => self.address(id).wrapping_add(addend as u64),
        }
    }

    /// Whether the symbol lies in a section that is left out.
    #[inline]
    pub fn is_discarded(&self, id: SymbolId) -> bool {
        self.symbols[id].section().is_some_and(|section| !self.sections[section].is_live)
    }

    pub fn output_of(&self, id: SymbolId) -> Option<OutputId> {
        match self.symbols[id].definition {
            _ if self.symbols[id].is_scripted => self.assigned.get(&id)?.home,
            Definition::Section(section) => self.sections[section].output,
            Definition::StartOf(output) | Definition::EndOf(output) => Some(output),
            _ => None,
        }
    }

    /// A section as messages name it: `file.o:(.text)`.
    pub fn describe(&self, section: SectionId) -> String {
        let section = &self.sections[section];
        format!("{}:({})", self.objects[section.object].name(), text(section.name))
    }
}
