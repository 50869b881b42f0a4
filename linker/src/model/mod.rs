//! The state that the phases share: objects, sections and symbols in flat tables with typed indices.

mod output;
mod section;
mod symbol;

pub use crate::list::{List, ObjectId, OutputId, RuleId, SectionId, SymbolId};
use crate::{
    Files, Options,
    arch::{self, Backend},
    attributes::Attributes,
    elf::{Format, flag},
    input::Finder,
    layout::Assigned,
    message::{Message, text},
};
use alloc::{format, string::String, vec::Vec};
use hashbrown::HashMap;
use lathe_isa::{
    Target,
    relocation::{self, GotEntry},
};
use object::elf::{self, SectionType, SymbolType};
pub use output::{Output, quality};
pub use section::{Cut, Encoded, Piece, Relocation, Section, Shape};
pub use symbol::{Binding, Definition, Symbol};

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
    /// The file and the offset at which a member's contents lie.
    pub stored_at: Option<(&'a str, usize)>,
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

/// Sections that a later link takes or leaves together.
pub struct Group {
    pub object: ObjectId,
    /// The index of the symbol that names it, in the object's own table.
    pub signature: u32,
    pub flags: u32,
    pub members: Vec<SectionId>,
}

pub struct Link<'a> {
    pub options: &'a Options,
    pub files: &'a dyn Files,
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
    /// The first of them that has each name.
    pub outputs_by_name: HashMap<&'a [u8], OutputId>,
    /// The sections that each rule of the script takes, in order.
    pub members: List<RuleId, Vec<SectionId>>,
    /// The rules that a section goes to if it does not fit, in order.
    pub spare_rules: HashMap<SectionId, Vec<RuleId>>,
    /// Only a partial link keeps them.
    pub groups: Vec<Group>,
    pub assigned: HashMap<SymbolId, Assigned>,
    pub got: Option<SectionId>,
    pub got_entries: HashMap<(GotEntry, SymbolId, i64), u32>,
    pub build_id: Option<SectionId>,
    /// The linker's line in `.comment`.
    pub signature: Option<SectionId>,
    /// The secure gateway veneers.
    pub gateways: Option<SectionId>,
    /// What `--trace-symbol` has found.
    pub trace: String,
    /// The first object that has a small common symbol.
    pub small_common_owner: Option<ObjectId>,
    pub switches: Vec<crate::scalar::Switch>,
    pub header_address: u64,
    pub header_flags: u32,
    /// Those of all objects together.
    pub attributes: Attributes,
    pub messages: Vec<Message>,
}

impl<'a> Link<'a> {
    /// An empty link, unless the target's feature is off.
    pub fn new(Finder { options, files, arena }: Finder<'a>, target: Target) -> Option<Self> {
        let mut link = Self {
            options,
            files,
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
            outputs_by_name: HashMap::new(),
            members: List::default(),
            spare_rules: HashMap::new(),
            groups: Vec::new(),
            assigned: HashMap::new(),
            got: None,
            got_entries: HashMap::new(),
            build_id: None,
            signature: None,
            gateways: None,
            trace: String::new(),
            small_common_owner: None,
            switches: Vec::new(),
            header_address: 0,
            header_flags: 0,
            attributes: Attributes::new(),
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
        self.outputs_by_name.get(name).copied()
    }

    pub fn sections_of(&self, output: OutputId) -> impl Iterator<Item = SectionId> {
        self.outputs[output].rules.iter().flat_map(|&rule| self.members[rule].iter().copied())
    }

    /// The address and alignment of the image that each thread's data is copied from.
    pub fn thread_data(&self) -> (u64, u64) {
        let local = self.order.iter().map(|&id| &self.outputs[id]).filter(|output| output.has(flag::TLS));
        (local.clone().next().map_or(0, |first| first.address), local.map(|output| output.alignment).max().unwrap_or(1))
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
            Shape::Merged(pieces) => {
                let following = pieces.partition_point(|piece| i64::from(piece.start) <= offset as i64);
                let Piece { start, holder, moved } = pieces[following.saturating_sub(1)];
                let within = offset.wrapping_sub(start.into());
                self.sections[holder].address.wrapping_add(moved.into()).wrapping_add(within)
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

    pub fn qualities(&self, section: SectionId) -> u8 {
        // On 32-bit PowerPC, GNU ld tells only the `.sbss` that it makes for common symbols from other sections.
        let section = &self.sections[section];
        section.qualities(self.target == Target::Power9 || self.target == Target::Ppc32 && section.has(flag::RETAIN))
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
