//! An input section, with its relocations and what has been cut from it.

use super::{ObjectId, OutputId, RuleId, SectionId, SymbolId};
use crate::elf::flag;
use alloc::{borrow::Cow, vec::Vec};
use lathe_isa::relocation::Kind;
use object::elf::SectionType;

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
    /// It lends its output section its qualities and alignment, but is not itself aligned.
    pub is_hollow: bool,
    /// It stands for a section of GNU ld's own.
    pub is_stand_in: bool,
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
    Merged(Vec<Piece>),
}

/// The string or constant that was at `start` lies at `moved` in `holder`.
#[derive(Clone, Copy)]
pub struct Piece {
    pub start: u32,
    pub holder: SectionId,
    pub moved: u32,
}

pub fn is_debug_name(name: &[u8]) -> bool {
    [&b".debug"[..], b".stab", b".gnu.debuglto_"].iter().any(|prefix| name.starts_with(prefix))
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
        !self.has(flag::ALLOC) && is_debug_name(self.name)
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
