//! The byte codes and the hash that the table compiler writes and the engine reads. Both include this file.

/// A row's syntax is a string of pieces. Printable ASCII stands for itself.
pub mod piece {
    /// Ends the syntax.
    pub const END: u8 = 0;
    /// The next byte counts the bytes of a group that may be left out; its operands then take their defaults.
    pub const OPTIONAL: u8 = 1;
    /// Like [`OPTIONAL`], but the group's operand then repeats the first one.
    pub const DITTO: u8 = 2;
    /// An operand, with the flags below. Its field's index and its slot follow.
    pub const OPERAND: u8 = 0x80;
    /// The operand is an input.
    pub const READ: u8 = 1;
    /// The operand is an output.
    pub const WRITE: u8 = 2;
    /// The operand must not overlap an output.
    pub const APART: u8 = 4;
    /// An earlier operand has the same slot, and the two must agree.
    pub const TIED: u8 = 8;
}

/// A meaning, or an alias's recipe, is a program for a stack machine. Names in brackets are the bytes that follow.
pub mod code {
    /// Ends the program.
    pub const END: u8 = 0;
    /// (length, bytes) pushes a signed number, least significant byte first.
    pub const LARGE: u8 = 1;
    /// (set) pushes the one unit of a set.
    pub const UNIT: u8 = 2;
    /// (depth) pushes a local, which lives at the bottom of the stack.
    pub const LOCAL: u8 = 3;
    /// Replaces a condition with its truth in the architecture's flags.
    pub const TEST: u8 = 4;
    /// (slot) replaces a condition with its truth in an operand's flags.
    pub const TEST_IN: u8 = 5;
    /// Replaces an address and a size with what memory holds.
    pub const LOAD: u8 = 6;
    /// Pops an address, a size and a value.
    pub const STORE: u8 = 7;
    /// (slot) pops an address, and loads a word for each unit of an operand.
    pub const LOAD_ALL: u8 = 8;
    /// (slot) pops an address, and stores a word for each unit of an operand.
    pub const STORE_ALL: u8 = 9;
    /// (slot) pushes the number of units in an operand.
    pub const COUNT: u8 = 10;
    /// (set) pops a value into every unit of a set.
    pub const SET_UNITS: u8 = 11;
    /// Pops the condition of a branch.
    pub const BRANCH: u8 = 12;
    /// Pushes a value that the meaning does not state.
    pub const UNSTATED: u8 = 13;
    /// Pops a value and forgets it.
    pub const DROP: u8 = 14;
    /// Pops a value; an alias does not apply if that is zero.
    pub const REQUIRE: u8 = 15;

    // The commonest codes are ranges, with their argument added.
    /// Pushes an operand, or one unit of it. The argument is four times the slot, plus the unit.
    pub const OPERAND: u8 = 0x20;
    /// Pops a value into one unit of an operand, which is given likewise.
    pub const SET_OPERAND: u8 = 0x40;
    /// (operation) replaces as many inputs as the argument says with a result.
    pub const APPLY: u8 = 0x60;
    /// Pushes the argument.
    pub const SMALL: u8 = 0x80;
}

/// The four-bit tokens of a shape. From 1 to 7 are the register classes that a table's `tokens` line names.
pub mod token {
    /// A number.
    pub const NUMBER: u8 = 0;
    /// The end of the statement. Its bit is set in all punctuation.
    pub const END: u8 = 8;
    /// The most tokens in a shape.
    pub const MOST: usize = 15;

    /// The token for a byte that is punctuation. Only after a number can `(` not start an expression.
    #[inline(always)]
    pub fn of_punctuation(letter: u8, last: Option<u8>) -> Option<u8> {
        match letter {
            b',' => Some(9),
            0 => Some(END),
            b'[' => Some(10),
            b']' => Some(11),
            b'!' if last.is_some_and(|last| last != 9) => Some(12),
            b'(' if last == Some(NUMBER) => Some(13),
            b')' => Some(14),
            _ => None,
        }
    }
}

/// The most distinct operands in a row.
pub const SLOTS: usize = 8;
/// The deepest stack that a program needs.
pub const STACK: usize = 14;
/// The longest mnemonic.
pub const LONGEST_MNEMONIC: usize = 24;
/// A row's index has this many bits.
pub const ROW_BITS: u32 = 13;
/// Set beside the index of an alias's traits.
pub const ALIAS: u16 = 1 << 15;
/// Between that mark and the index of its traits, a row holds how many mnemonics have begun since its page did.
pub const TRAITS_BITS: u32 = 10;
pub const PAGE_ROWS: usize = 32;
/// An empty place in the hash table.
pub const NONE: u16 = u16::MAX;

/// Where the search for a lower-case mnemonic starts, before masking.
pub fn hash(name: &[u8]) -> usize {
    let mixed = name.iter().fold(0u32, |sum, &byte| sum.rotate_left(5) ^ u32::from(byte));
    (mixed.wrapping_mul(0x9e37_79b1) >> 16) as usize
}
