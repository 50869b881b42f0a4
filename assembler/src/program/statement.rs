//! The statements of a program, after macros and conditionals.

use lathe_isa::{ExpressionId, Instruction};

/// A symbol. Each definition of a numeric label is a symbol of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub u32);

/// A section, or one subsection of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectionId(pub u32);

/// An index into the table that the program keeps for one kind of statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detail(pub u32);

/// Where a statement was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(pub u32);

/// One thing that the source says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement {
    /// What it says.
    pub kind: Kind,
    /// Where it, or the statement that it was made from, was written.
    pub place: Place,
}

/// What a statement says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An instruction.
    Instruction(Instruction),
    /// Defines a symbol here. A use of `.` and the `view` of a `.loc` are labels too.
    Label(SymbolId),
    /// What follows belongs to this section.
    Section(SectionId),
    /// Bytes that are known: a run of data directives, a string, a fill, or `.inst`.
    Bytes(Detail),
    /// One datum whose value is not known yet.
    Value(ExpressionId, Detail),
    /// Space whose size is not known yet, or a literal pool.
    Space(Detail),
    /// Padding to a multiple of two to this power.
    Align(u8, Detail),
    /// A `.loc`.
    Line(Detail),
    /// A `.cfi_` directive.
    Frame(Frame),
    /// An Arm unwind directive.
    Unwind(Unwind),
    /// The `.size` of a symbol.
    Size(SymbolId, ExpressionId),
    /// A comment that starts with `lathe:`. It comes before any statement on its line.
    Hint(Detail),
    /// What a compiler's comment says of the next instruction, the function or the file. It is placed as a hint is.
    Fact(Detail),
    /// A compiler's mark that inline assembly starts (true) or ends.
    InlineAssembly(bool),
    /// Changes which instructions may be used, or how they are encoded.
    Mode(Detail),
    /// Another directive that is tied to its address, such as `.reloc` or `.localentry`.
    Anchored(Detail),
    /// A directive whose position among instructions does not matter, such as `.global`.
    Declaration,
}

/// A call frame directive. Registers are DWARF numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// `.cfi_startproc`, with `simple` if true.
    Start(bool),
    /// `.cfi_endproc`.
    End,
    /// `.cfi_def_cfa`.
    Define(u16, i32),
    /// `.cfi_def_cfa_register`.
    DefineRegister(u16),
    /// `.cfi_def_cfa_offset`.
    DefineOffset(i32),
    /// `.cfi_adjust_cfa_offset`.
    AdjustOffset(i32),
    /// `.cfi_offset`.
    Offset(u16, i32),
    /// `.cfi_rel_offset`.
    RelativeOffset(u16, i32),
    /// `.cfi_register`.
    InRegister(u16, u16),
    /// `.cfi_restore`.
    Restore(u16),
    /// `.cfi_remember_state`.
    Remember,
    /// `.cfi_restore_state`.
    Recall,
    /// A directive on the whole frame entry, such as `.cfi_personality`.
    Attribute(Detail),
    /// Any other rule, such as `.cfi_escape`.
    Other(Detail),
}

/// An Arm unwind directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    /// `.fnstart`.
    Start,
    /// `.fnend`.
    End,
    /// `.cantunwind`.
    Never,
    /// `.save`, with bit `n` for general register `n`.
    Save(u16),
    /// `.vsave`: the first double register and their number.
    SaveDoubles(u8, u8),
    /// `.pad`.
    Pad(i32),
    /// Any other, such as `.setfp` or `.personality`.
    Other(Detail),
}
