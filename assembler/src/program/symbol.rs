//! Symbols, with their names interned.

use alloc::{format, string::String, vec::Vec};
use core::{
    hash::{BuildHasher, Hasher},
    ops::{Index, IndexMut},
};

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use lathe_isa::ExpressionId;
use object::elf::{self, SymbolOther, SymbolType};

use super::{
    Detail, Expression, Place, SectionId, SymbolId,
    series::{self, Series},
};
use crate::search::occurrences;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    Undefined,
    /// With its section's counts when it was parsed.
    Label {
        section: SectionId,
        fragment: u32,
        offset: u32,
    },
    /// A label that the optimizer made and places.
    Added,
    Equal(ExpressionId),
    /// `.eqv`: its text is parsed anew at each use.
    Formula,
    Common {
        size: ExpressionId,
        alignment: u32,
    },
    /// The number of a line table row among those at its address.
    View,
    /// The address of a literal.
    Literal(Detail),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    /// Local if it is defined, otherwise global.
    Unstated,
    Local,
    Global,
    Weak,
    Unique,
}

/// How the source spells a symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Named,
    /// A name that starts with `.L`.
    Temporary,
    /// As a number, such as `1:` and `1b`.
    Numeric,
    /// Not at all, or as `.`.
    Anonymous,
    /// A later assignment has taken the name.
    Superseded,
    /// The first name of a `.weakref`.
    WeakReference,
}

#[derive(Clone, Copy)]
pub struct Symbol {
    name_start: u32,
    name_length: u32,
    pub definition: Definition,
    pub binding: Binding,
    pub naming: Naming,
    pub kind: SymbolType,
    pub other: SymbolOther,
    /// An expression holds it, so a new assignment must not change it.
    pub captured: bool,
    /// Its distance from another label in code was used as a constant.
    pub measured: bool,
    /// It goes into the symbol table even if nothing refers to it.
    pub kept: bool,
    /// A relocation for thread-local storage names it.
    pub is_thread_local: bool,
    /// A `.type` has named it.
    pub is_typed: bool,
    /// `.equiv` gave it its value, for good.
    pub is_final: bool,
}

/// A symbol of a program.
#[derive(Clone, Copy)]
pub struct SymbolRef<'p> {
    symbol: &'p Symbol,
    names: &'p [u8],
}

impl<'p> SymbolRef<'p> {
    /// The name. One that the source does not spell is unique and can be printed.
    pub fn name(&self) -> &'p [u8] {
        &self.names[self.symbol.name_start as usize..][..self.symbol.name_length as usize]
    }

    /// Whether it is declared global or weak.
    pub fn is_global(&self) -> bool {
        !matches!(self.symbol.binding, Binding::Unstated | Binding::Local)
    }

    /// Whether another definition may take its place.
    pub fn is_weak(&self) -> bool {
        self.symbol.binding == Binding::Weak
    }

    /// Whether it is declared as a function.
    pub fn is_function(&self) -> bool {
        self.symbol.kind == elf::STT_FUNC || self.is_indirect_function()
    }

    /// Whether a call to it goes to the address that its code returns.
    pub fn is_indirect_function(&self) -> bool {
        self.symbol.kind == elf::STT_GNU_IFUNC
    }

    /// Whether RISC-V's `.variant_cc` says that it keeps more registers than the convention asks.
    pub fn has_variant_convention(&self) -> bool {
        self.symbol.other.0 & elf::STO_RISCV_VARIANT_CC.0 != 0
    }

    /// Whether this file defines it.
    pub fn is_defined(&self) -> bool {
        self.symbol.definition != Definition::Undefined
    }

    /// Whether it is a `.L` or numeric label, or has no name in the source.
    pub fn is_temporary(&self) -> bool {
        matches!(self.symbol.naming, Naming::Temporary | Naming::Numeric | Naming::Anonymous)
    }

    /// Whether it is a label in code whose distance from another was used as a constant, as in `.if . - start`.
    /// The code around it must keep its size.
    pub fn is_measured(&self) -> bool {
        self.symbol.measured
    }
}

/// The last and the next definition of a numeric label.
#[derive(Default)]
struct Numeric {
    last: Option<SymbolId>,
    next: Option<SymbolId>,
}

pub struct Symbols {
    list: Vec<Symbol>,
    names: Vec<u8>,
    /// Each entry keeps its hash, so that growing the table touches no name.
    by_name: HashTable<(u32, SymbolId)>,
    series: Series,
    hasher: DefaultHashBuilder,
    numeric: HashMap<u64, Numeric>,
    /// The number that each numeric label was written as.
    pub numbers: HashMap<SymbolId, u64>,
    /// The text and first value of each `.eqv`.
    pub formulas: HashMap<SymbolId, (Vec<u8>, Expression)>,
    /// Where each symbol that has a value was given it, for errors in that value.
    pub assigned_at: HashMap<SymbolId, Place>,
    /// The further names that `.symver` gives.
    pub versions: Vec<(SymbolId, Vec<u8>)>,
    /// Starts the names that are made up. The source does not contain it.
    prefix: String,
    /// How many labels that are not temporary have been passed.
    pub scope: u32,
    made_up: u32,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Symbols {
    pub fn new(source: &[u8]) -> Self {
        const STEM: &str = ".Llathe";
        let marks = |at: usize| 1 + source[at + STEM.len()..].iter().take_while(|&&byte| byte == b'_').count();
        let unused = occurrences(source, STEM.as_bytes()).map(marks).max().unwrap_or(0);
        Self {
            list: Vec::new(),
            names: Vec::new(),
            by_name: HashTable::new(),
            series: Series::new(source.len()),
            hasher: DefaultHashBuilder::default(),
            numeric: HashMap::new(),
            numbers: HashMap::new(),
            formulas: HashMap::new(),
            assigned_at: HashMap::new(),
            versions: Vec::new(),
            prefix: format!("{STEM}{}", "_".repeat(unused)),
            made_up: 0,
            scope: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.list.len() as u32).map(SymbolId)
    }

    pub fn get(&self, id: SymbolId) -> SymbolRef<'_> {
        SymbolRef { symbol: &self[id], names: &self.names }
    }

    fn hash(&self, name: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(name);
        hasher.finish() as u32
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        if let found @ Some(_) = self.series.find(name) {
            return found;
        }
        let hash = self.hash(name);
        self.by_name
            .find(spread(hash), |entry| entry.0 == hash && self.get(entry.1).name() == name)
            .map(|entry| entry.1)
    }

    #[inline]
    pub fn intern(&mut self, name: &[u8]) -> SymbolId {
        let new = SymbolId(self.list.len() as u32);
        let found = match self.series.slot(name) {
            Some(slot) => {
                *slot = slot.or(series::slot_of(new));
                series::symbol_in(*slot).unwrap_or(new)
            }
            None => {
                let (hash, list, names) = (self.hash(name), &self.list, &self.names);
                let matches = |&(other, id): &(u32, SymbolId)| {
                    other == hash && SymbolRef { symbol: &list[id.0 as usize], names }.name() == name
                };
                self.by_name.entry(spread(hash), matches, |entry| spread(entry.0)).or_insert((hash, new)).get().1
            }
        };
        if found == new {
            self.add(name);
        }
        found
    }

    fn add(&mut self, name: &[u8]) {
        self.list.push(Symbol {
            name_start: self.names.len() as u32,
            name_length: name.len() as u32,
            definition: Definition::Undefined,
            binding: Binding::Unstated,
            naming: if name.starts_with(b".L") { Naming::Temporary } else { Naming::Named },
            kind: elf::STT_NOTYPE,
            other: SymbolOther(0),
            captured: false,
            measured: false,
            kept: false,
            is_thread_local: false,
            is_typed: false,
            is_final: false,
        });
        self.names.extend_from_slice(name);
    }

    /// Moves a symbol's name and attributes to a new, undefined one. Expressions keep the old one.
    pub fn supersede(&mut self, old: SymbolId) -> SymbolId {
        let new = SymbolId(self.list.len() as u32);
        self.list.push(Symbol { definition: Definition::Undefined, captured: false, ..self[old] });
        self[old].naming = Naming::Superseded;
        self[old].binding = Binding::Unstated;
        let name = SymbolRef { symbol: &self.list[old.0 as usize], names: &self.names }.name();
        let hash = self.hash(name);
        if let Some(slot) = self.series.slot(name) {
            *slot = series::slot_of(new);
        } else if let Some(entry) = self.by_name.find_mut(spread(hash), |entry| entry.1 == old) {
            entry.1 = new;
        }
        new
    }

    /// A new symbol that the source does not name.
    pub fn anonymous(&mut self) -> SymbolId {
        loop {
            self.made_up += 1;
            let count = self.len();
            let id = self.intern(format!("{}{}", self.prefix, self.made_up).as_bytes());
            if self.len() > count {
                self[id].naming = Naming::Anonymous;
                return id;
            }
        }
    }

    /// The label that `1b` means.
    pub fn last_numeric(&self, number: u64) -> Option<SymbolId> {
        self.numeric.get(&number)?.last
    }

    /// The label that `1f` means.
    pub fn next_numeric(&mut self, number: u64) -> SymbolId {
        if let Some(next) = self.numeric.get(&number).and_then(|labels| labels.next) {
            return next;
        }
        let id = self.anonymous();
        self[id].naming = Naming::Numeric;
        self.numbers.insert(id, number);
        self.numeric.entry(number).or_default().next = Some(id);
        id
    }

    /// The label that `1:` defines.
    pub fn pass_numeric(&mut self, number: u64) -> SymbolId {
        let id = self.next_numeric(number);
        self.numeric.insert(number, Numeric { last: Some(id), next: None });
        id
    }

    /// The label that `1$` means. It lasts from one label that is not temporary to the next.
    pub fn scoped(&mut self, number: u64) -> SymbolId {
        self.intern(format!(".L{number}${}", self.scope).as_bytes())
    }

    /// A symbol's name for a message.
    pub fn shown(&self, id: SymbolId) -> String {
        match (self[id].naming, self[id].definition) {
            (Naming::Numeric, Definition::Undefined) => format!("{}f", self.numbers[&id]),
            (Naming::Numeric, _) => format!("{}:", self.numbers[&id]),
            (Naming::Anonymous, _) => ".".into(),
            _ => crate::message::shown(self.get(id).name()),
        }
    }
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.list[id.0 as usize]
    }
}

impl IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.list[id.0 as usize]
    }
}
