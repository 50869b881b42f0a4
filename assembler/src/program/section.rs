//! Sections and their subsections.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use hashbrown::HashMap;
use object::elf::{self, SectionFlags, SectionType};

use super::{Definition, Detail, Kind, Naming, Place, Program, SectionId, Statement, SymbolId};

/// A section, or one subsection of it.
#[derive(Clone)]
pub struct Section {
    pub(crate) name: Vec<u8>,
    pub(crate) kind: SectionType,
    pub(crate) flags: SectionFlags,
    pub(crate) entry_size: u64,
    /// The alignment that it has even if nothing in it asks for one, as a power of two.
    pub(crate) least_alignment: u8,
    /// The signature of its group, and whether the linker keeps only one group of that signature.
    pub(crate) group: Option<(SymbolId, bool)>,
    /// A symbol in the section that this one is ordered by.
    pub(crate) linked_to: Option<SymbolId>,
    /// Tells apart sections that are otherwise the same.
    pub(crate) unique: Option<u32>,
    /// Subsection zero, which stands for the whole section.
    pub(crate) whole: SectionId,
    pub(crate) subsection: i64,
    /// Counts the statements so far whose size only layout knows. Labels with the same count are a known way apart.
    pub(crate) fragment: u32,
    /// The bytes so far whose number is known.
    pub(crate) offset: u32,
    /// Literals that wait for a pool.
    pub(crate) literals: Vec<Detail>,
    /// A `.cfi_startproc` has not been ended.
    pub(crate) in_frame: bool,
}

/// The type and flags that a section has by its name alone. A name also covers those that continue it after a dot.
pub type WellKnown = (&'static str, SectionType, &'static str);

const BY_NAME: &[WellKnown] = &[
    (".text", elf::SHT_PROGBITS, "ax"),
    (".init", elf::SHT_PROGBITS, "ax"),
    (".fini", elf::SHT_PROGBITS, "ax"),
    (".data", elf::SHT_PROGBITS, "aw"),
    (".data1", elf::SHT_PROGBITS, "aw"),
    (".persistent.bss", elf::SHT_NOBITS, "aw"),
    (".persistent", elf::SHT_PROGBITS, "aw"),
    (".got", elf::SHT_PROGBITS, "aw"),
    (".rodata", elf::SHT_PROGBITS, "a"),
    (".rodata1", elf::SHT_PROGBITS, "a"),
    (".bss", elf::SHT_NOBITS, "aw"),
    (".noinit", elf::SHT_NOBITS, "aw"),
    (".gnu.linkonce.b", elf::SHT_NOBITS, "aw"),
    (".tdata", elf::SHT_PROGBITS, "awT"),
    (".tbss", elf::SHT_NOBITS, "awT"),
    (".init_array", elf::SHT_INIT_ARRAY, "aw"),
    (".fini_array", elf::SHT_FINI_ARRAY, "aw"),
    (".preinit_array", elf::SHT_PREINIT_ARRAY, "aw"),
    (".note.GNU-stack", elf::SHT_PROGBITS, ""),
    (".note", elf::SHT_NOTE, ""),
];

/// `SHF_ARM_PURECODE`.
const EXECUTE_ONLY: SectionFlags = SectionFlags(0x2000_0000);

/// Names of [`BY_NAME`] that cover no others.
const EXACT_NAMES: [&str; 5] = [".init", ".fini", ".got", ".data1", ".rodata1"];

impl Section {
    /// A section with the type and flags that its name implies.
    pub(crate) fn named(name: &[u8]) -> Self {
        Self::named_among(name, &[])
    }

    /// The same on a target that knows further names.
    pub(crate) fn named_among(name: &[u8], further: &[WellKnown]) -> Self {
        let covers = |known: &str| match name.strip_prefix(known.as_bytes()) {
            Some([]) => true,
            Some([b'.', ..]) => !EXACT_NAMES.contains(&known),
            _ => false,
        };
        let (_, kind, letters) =
            further.iter().chain(BY_NAME).find(|row| covers(row.0)).unwrap_or(&("", elf::SHT_PROGBITS, ""));
        Self {
            name: name.into(),
            kind: *kind,
            flags: SectionFlags(letters.bytes().filter_map(Self::flag).fold(0, |all, flag| all | flag.0)),
            entry_size: 0,
            least_alignment: 0,
            group: None,
            linked_to: None,
            unique: None,
            whole: SectionId(0),
            subsection: 0,
            fragment: 0,
            offset: 0,
            literals: Vec::new(),
            in_frame: false,
        }
    }

    /// The flag that a letter of `.section` stands for.
    pub(crate) fn flag(letter: u8) -> Option<SectionFlags> {
        Some(match letter {
            b'a' => elf::SHF_ALLOC,
            b'w' => elf::SHF_WRITE,
            b'x' => elf::SHF_EXECINSTR,
            b'M' => elf::SHF_MERGE,
            b'S' => elf::SHF_STRINGS,
            b'G' => elf::SHF_GROUP,
            b'T' => elf::SHF_TLS,
            b'o' => elf::SHF_LINK_ORDER,
            b'e' => elf::SHF_EXCLUDE,
            b'R' => elf::SHF_GNU_RETAIN,
            b'y' => EXECUTE_ONLY,
            _ => return None,
        })
    }

    pub(crate) fn has(&self, flag: SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }

    pub(crate) fn has_contents(&self) -> bool {
        self.kind != elf::SHT_NOBITS
    }

    /// The name.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// Whether it may be executed.
    pub fn is_code(&self) -> bool {
        self.has(elf::SHF_EXECINSTR)
    }

    /// Whether it takes memory when the program runs.
    pub fn is_allocated(&self) -> bool {
        self.has(elf::SHF_ALLOC)
    }

    /// Whether it belongs to a group.
    pub fn is_grouped(&self) -> bool {
        self.group.is_some()
    }

    /// Whether the program may change it.
    pub fn is_writable(&self) -> bool {
        self.has(elf::SHF_WRITE)
    }
}

impl Program<'_> {
    /// A section's name stands for its start, unless the source has defined or exported that name itself.
    pub(crate) fn define_section_names(&mut self) {
        let mut starts = Vec::new();
        for section in self.sections.ids() {
            let Some(symbol) = self.symbols.find(self.sections[section].name()) else { continue };
            if !self.symbol(symbol).is_defined() && !self.symbol(symbol).is_global() {
                self.symbols[symbol].definition = Definition::Label { section, fragment: 0, offset: 0 };
                (self.symbols[symbol].naming, self.symbols[symbol].kind) = (Naming::Temporary, elf::STT_SECTION);
                starts.extend(
                    [Kind::Section(section), Kind::Label(symbol)].map(|kind| Statement { kind, place: Place(0) }),
                );
            }
        }
        if !starts.is_empty() {
            starts.append(&mut self.statements);
            self.statements = starts;
        }
    }
}

/// The name, group, order symbol and unique number.
type Identity = (Vec<u8>, Option<SymbolId>, Option<SymbolId>, Option<u32>);

/// Every section, in the order of first mention.
pub struct Sections {
    list: Vec<Section>,
    by_identity: HashMap<Identity, SectionId>,
    subsections: HashMap<(SectionId, i64), SectionId>,
}

impl Sections {
    pub const TEXT: SectionId = SectionId(0);
    pub const DATA: SectionId = SectionId(1);
    pub const BSS: SectionId = SectionId(2);

    pub fn new() -> Self {
        let mut sections = Self { list: Vec::new(), by_identity: HashMap::new(), subsections: HashMap::new() };
        for name in [".text", ".data", ".bss"] {
            sections.find_or_add(Section::named(name.as_bytes()));
        }
        sections
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = SectionId> + Clone + use<> {
        (0..self.list.len() as u32).map(SectionId)
    }

    /// The section with the identity of `section`, which is added if there is none.
    pub fn find_or_add(&mut self, section: Section) -> SectionId {
        let identity = (section.name.clone(), section.group.map(|group| group.0), section.linked_to, section.unique);
        *self.by_identity.entry(identity).or_insert_with(|| {
            let whole = SectionId(self.list.len() as u32);
            self.list.push(Section { whole, ..section });
            whole
        })
    }

    /// The section of this name outside any group.
    pub fn find(&self, name: &str) -> Option<SectionId> {
        self.by_identity.get(&(name.into(), None, None, None)).copied()
    }

    pub fn subsection(&mut self, of: SectionId, subsection: i64) -> SectionId {
        let whole = self[of].whole;
        if subsection == 0 {
            return whole;
        }
        *self.subsections.entry((whole, subsection)).or_insert_with(|| {
            let parent = self.list[whole.0 as usize].clone();
            self.list.push(Section { subsection, literals: Vec::new(), in_frame: false, ..parent });
            SectionId(self.list.len() as u32 - 1)
        })
    }
}

impl Index<SectionId> for Sections {
    type Output = Section;
    fn index(&self, id: SectionId) -> &Section {
        &self.list[id.0 as usize]
    }
}

impl IndexMut<SectionId> for Sections {
    fn index_mut(&mut self, id: SectionId) -> &mut Section {
        &mut self.list[id.0 as usize]
    }
}
