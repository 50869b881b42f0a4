//! The tables behind statements that are too large to hold inline.

use alloc::{string::String, vec::Vec};
use core::ops::{Index, IndexMut};

use hashbrown::HashMap;
use lathe_isa::{ExpressionId, Features};
use object::elf::RelocationType;

use super::{Detail, Place, SymbolId};

/// A list that a [`Detail`] indexes.
pub struct Table<T>(pub Vec<T>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Table<T> {
    pub fn add(&mut self, entry: T) -> Detail {
        self.0.push(entry);
        Detail(self.0.len() as u32 - 1)
    }
}

impl<T> Index<Detail> for Table<T> {
    type Output = T;
    fn index(&self, detail: Detail) -> &T {
        &self.0[detail.0 as usize]
    }
}

impl<T> IndexMut<Detail> for Table<T> {
    fn index_mut(&mut self, detail: Detail) -> &mut T {
        &mut self.0[detail.0 as usize]
    }
}

#[derive(Default)]
pub struct Details {
    /// The bytes of every run.
    pub data: Vec<u8>,
    pub runs: Table<Run>,
    pub spaces: Table<Space>,
    pub paddings: Table<Padding>,
    pub lines: Table<Line>,
    pub frames: Table<FrameDetail>,
    pub hints: Table<String>,
    pub modes: Table<Features>,
    pub anchored: Table<Anchored>,
    pub literals: Table<Literal>,
    /// Where a declaration ends that takes in the lines after it, as a `.macro` does.
    pub extents: HashMap<Place, Place>,
}

impl Details {
    pub fn each_expression(&self, visit: &mut dyn FnMut(ExpressionId)) {
        self.literals.0.iter().for_each(|literal| visit(literal.value));
        for space in &self.spaces.0 {
            if let Space::Repeat { count: value, .. } | Space::Until { offset: value, .. } = *space {
                visit(value);
            }
        }
        for frame in &self.frames.0 {
            if let FrameDetail::Personality(_, value) | FrameDetail::LanguageData(_, value) = *frame {
                visit(value);
            }
        }
        for anchored in &self.anchored.0 {
            match *anchored {
                Anchored::Relocation { at, value, .. } => [Some(at), value].into_iter().flatten().for_each(&mut *visit),
                Anchored::Dialect(_, value) => visit(value),
            }
        }
    }
}

/// A stretch of [`Details::data`].
pub struct Run {
    pub start: u32,
    pub end: u32,
    /// The bytes are instructions.
    pub is_code: bool,
    /// More than one directive added to it.
    pub is_merged: bool,
}

/// The form of a `Kind::Value`, which its [`Detail`] holds directly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Datum {
    /// Zero for a LEB128 number.
    pub bytes: u8,
    pub is_signed: bool,
    /// An index into the dialect's data operators.
    pub operator: Option<u8>,
}

impl Datum {
    pub const fn plain(bytes: u8) -> Self {
        Self { bytes, is_signed: false, operator: None }
    }
}

impl From<Datum> for Detail {
    fn from(datum: Datum) -> Self {
        let operator = datum.operator.map_or(0, |index| index + 1);
        Self(u32::from_le_bytes([datum.bytes, datum.is_signed.into(), operator, 0]))
    }
}

impl From<Detail> for Datum {
    fn from(detail: Detail) -> Self {
        let [bytes, signed, operator, _] = detail.0.to_le_bytes();
        Self { bytes, is_signed: signed != 0, operator: operator.checked_sub(1) }
    }
}

/// A value to repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    pub value: u64,
    pub bytes: u8,
}

impl Pattern {
    pub const ZERO: Self = Self { value: 0, bytes: 1 };
}

pub enum Space {
    Repeat {
        count: ExpressionId,
        pattern: Pattern,
    },
    /// `.org`.
    Until {
        offset: ExpressionId,
        fill: u8,
    },
    /// `.nops`: this many bytes of instructions that do nothing.
    Nops(u32),
    /// Literals, each aligned to its size.
    Pool(Vec<Detail>),
}

/// An entry of a literal pool.
#[derive(Clone, Copy)]
pub struct Literal {
    pub label: SymbolId,
    pub value: ExpressionId,
    pub bytes: u8,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Padding {
    /// Without one, code is padded with instructions and data with zeros.
    pub fill: Option<Pattern>,
    /// If more bytes than this are needed, none are added.
    pub most: Option<u32>,
}

/// A row of the line table.
#[derive(Clone, Copy, Default)]
pub struct Line {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub discriminator: u32,
    pub isa: u8,
    pub is_statement: bool,
    pub basic_block: bool,
    pub prologue_end: bool,
    pub epilogue_begin: bool,
    pub view: View,
}

/// What a `.loc` says of its position among the rows at one address.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum View {
    /// Nothing: the row belongs to the next instruction.
    #[default]
    Unstated,
    /// The row belongs to the address where it stands.
    Counted,
    /// Likewise, and it counts from zero again.
    Reset,
}

pub enum FrameDetail {
    Personality(u8, ExpressionId),
    LanguageData(u8, ExpressionId),
    SignalFrame,
    ReturnColumn(u16),
    /// An encoded rule that a common entry may hold.
    Rule(Vec<u8>),
    /// The bytes of a `.cfi_escape`.
    Escape(Vec<u8>),
}

#[derive(Clone, Copy)]
pub enum Anchored {
    /// `.reloc`.
    Relocation { at: ExpressionId, kind: RelocationType, value: Option<ExpressionId> },
    /// Something of the architecture's own about a symbol, whose value is known after layout.
    Dialect(SymbolId, ExpressionId),
}

/// A numbered `.file`.
#[derive(Clone, PartialEq, Eq)]
pub struct SourceFile {
    pub directory: Option<Vec<u8>>,
    pub name: Vec<u8>,
    pub md5: Option<u128>,
    /// The name for remarks.
    pub shown: String,
}

/// What DWARF needs besides the statements.
#[derive(Default)]
pub struct DebugInfo {
    pub files: Vec<Option<SourceFile>>,
    /// The tables that were chosen at any `.cfi_startproc`. Each describes every function.
    pub frame_tables: FrameTables,
}

#[derive(Clone, Copy, Default)]
pub struct FrameTables {
    pub eh_frame: bool,
    pub debug_frame: bool,
}
