//! A symbol and what defines it.

use super::{ObjectId, OutputId, SectionId};
use object::elf::SymbolType;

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
