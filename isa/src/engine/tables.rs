//! The compiled form of an architecture's tables.

use core::ops::Range;

use super::{
    Field,
    format::{ALIAS, NONE, PAGE_ROWS, TRAITS_BITS, hash, piece},
};
use crate::{Access, Features, Flow, Lanes, Operation, Role, Units};

/// An architecture's rows. `K` tells apart the operands that its dialect treats specially.
pub struct Tables<K: 'static> {
    /// Text that holds every mnemonic.
    pub names: &'static str,
    /// Three half-words for each mnemonic: its name's offset; that name's length and its number of rows; its first row.
    pub mnemonics: &'static [u8],
    /// An open-addressed hash table of half-words that index `mnemonics`.
    pub buckets: &'static [u8],
    /// Five half-words for each row, which [`Tables::row`] names. An alias has its target in place of bits.
    pub rows: &'static [u8],
    /// For each page of rows, a half-word: the mnemonic of its first.
    pub pages: &'static [u8],
    /// For each syntax, its number of shapes, those shapes, and its pieces.
    pub syntaxes: &'static [u8],
    pub programs: &'static [u8],
    pub traits: &'static [Traits],
    pub fields: &'static [Field<K>],
    pub sets: &'static [Units],
    pub operations: &'static [Operation],
    /// What messages call each feature.
    pub features: &'static [(Features, &'static str)],
}

/// What many rows have in common.
pub struct Traits {
    /// Few sets of them occur, so sharing these saves room in firmware.
    pub features: &'static Features,
    /// Properties that only the dialect understands.
    pub marks: u16,
    pub size: u8,
    /// The index of the set of units that are read without being operands.
    pub reads: u8,
    /// The same for those written.
    pub writes: u8,
    pub loads: bool,
    pub stores: bool,
    pub pinned: bool,
    /// Some operands must not overlap.
    pub checked: bool,
    pub flow: Flow,
    pub role: Role,
    pub lanes: Lanes,
}

/// A mnemonic and its rows, in the order in which they are tried.
#[derive(Clone)]
pub struct Mnemonic {
    pub name: &'static str,
    pub rows: Range<u16>,
}

/// One form of an instruction.
#[derive(Clone, Copy)]
pub struct Row {
    pub bits: u32,
    pub mnemonic: u16,
    pub syntax: &'static [u8],
    pub traits: &'static Traits,
    /// The offset of its meaning, or of an alias's recipe.
    pub program: u16,
    /// The row that an alias encodes.
    pub target: Option<u16>,
}

#[inline]
fn record<const N: usize>(bytes: &[u8], index: usize) -> [u16; N] {
    let halfwords = &bytes.as_chunks::<2>().0.as_chunks::<N>().0[index];
    core::array::from_fn(|index| u16::from_le_bytes(halfwords[index]))
}

impl<K> Tables<K> {
    /// Finds a mnemonic, which is in lower case.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Mnemonic> {
        let mask = self.buckets.len() / 2 - 1;
        (hash(name)..)
            .map(|probe| record::<1>(self.buckets, probe & mask)[0])
            .take_while(|&index| index != NONE)
            .map(|index| self.mnemonic(index))
            // Names are too short to repay a call to `memcmp`.
            .find(|mnemonic| mnemonic.name.len() == name.len() && mnemonic.name.bytes().zip(name).all(|(a, &b)| a == b))
    }

    #[inline]
    pub fn mnemonic(&self, index: u16) -> Mnemonic {
        let [offset, counts, first] = record(self.mnemonics, index.into());
        let offset = usize::from(offset);
        Mnemonic { name: &self.names[offset..offset + usize::from(counts & 0xff)], rows: first..first + (counts >> 8) }
    }

    pub fn mnemonics(&self) -> impl Iterator<Item = Mnemonic> {
        (0..self.mnemonics.len() / 6).map(|index| self.mnemonic(index as u16))
    }

    /// Just the traits of a row.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn traits(&self, index: u16) -> &'static Traits {
        let [.., traits, _] = record::<5>(self.rows, index.into());
        &self.traits[usize::from(traits % (1 << TRAITS_BITS))]
    }

    /// Just the shapes of a row, which its syntax follows.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn shapes(&self, index: u16) -> (&'static [[u8; 10]], &'static [u8]) {
        let [_, _, offset, ..] = record::<5>(self.rows, index.into());
        let (count, rest) = self.syntaxes[offset.into()..].split_at(1);
        let (shapes, syntax) = rest.split_at(10 * usize::from(count[0]));
        (shapes.as_chunks().0, syntax)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn row(&self, index: u16) -> Row {
        let [low, high, _, traits, program] = record(self.rows, index.into());
        let [first_mnemonic] = record(self.pages, usize::from(index) / PAGE_ROWS);
        let is_alias = traits & ALIAS != 0;
        Row {
            bits: if is_alias { 0 } else { u32::from(high) << 16 | u32::from(low) },
            mnemonic: first_mnemonic + ((traits & !ALIAS) >> TRAITS_BITS),
            syntax: self.shapes(index).1,
            traits: self.traits(index),
            program,
            target: is_alias.then_some(low),
        }
    }

    /// Splits the first piece off a syntax.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn piece(&self, syntax: &mut &'static [u8]) -> Option<Piece<K>> {
        let (piece, rest) = match **syntax {
            [flags @ piece::OPERAND..=u8::MAX, field, slot, ref rest @ ..] => {
                (Piece::Operand(Use { field: &self.fields[usize::from(field)], slot: slot.into(), flags }), rest)
            }
            [code @ (piece::OPTIONAL | piece::DITTO), length, ref rest @ ..] => {
                (Piece::Group { length: length.into(), ditto: code == piece::DITTO }, rest)
            }
            [] | [piece::END, ..] => return None,
            [letter, ref rest @ ..] => (Piece::Text(letter), rest),
        };
        *syntax = rest;
        Some(piece)
    }

    /// Every appearance of an operand in a syntax.
    pub fn uses(&self, mut syntax: &'static [u8]) -> impl Iterator<Item = Use<K>> {
        core::iter::from_fn(move || self.piece(&mut syntax)).filter_map(|piece| match piece {
            Piece::Operand(operand) => Some(operand),
            _ => None,
        })
    }
}

/// A piece of a row's syntax.
pub enum Piece<K: 'static> {
    Text(u8),
    Operand(Use<K>),
    /// The next `length` bytes of the syntax may be left out.
    Group {
        length: usize,
        ditto: bool,
    },
}

/// One appearance of an operand.
#[derive(Clone, Copy)]
pub struct Use<K: 'static> {
    pub field: &'static Field<K>,
    pub slot: usize,
    flags: u8,
}

impl<K> Use<K> {
    pub fn access(&self) -> Access {
        match self.flags & (piece::READ | piece::WRITE) {
            piece::READ => Access::Read,
            piece::WRITE => Access::Write,
            _ => Access::Modify,
        }
    }

    /// It must not overlap an output.
    pub fn is_apart(&self) -> bool {
        self.flags & piece::APART != 0
    }

    /// It repeats an earlier operand.
    pub fn is_tied(&self) -> bool {
        self.flags & piece::TIED != 0
    }
}
