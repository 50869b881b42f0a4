//! What an architecture adds to the assembler: constant [`Facts`], and the decisions of a [`Dialect`].
//!
//! A dialect has no state of its own. What its flags and directives remember is a field of [`Program`].

use alloc::{format, string::String};

use lathe_isa::{ExpressionId, Features, Instruction, InstructionSet, Origin, Target};
use object::elf::{Machine, RelocationType};

use crate::{
    layout::Ladder,
    object::Object,
    parse::{Directive, Parser},
    program::{Program, SymbolId, WellKnown},
};

/// The dialect of a target, unless its Cargo feature is off.
pub fn of(target: Target) -> Option<&'static dyn Dialect> {
    match target {
        #[cfg(feature = "arm")]
        Target::CortexM55 => Some(&crate::arm::Arm),
        #[cfg(feature = "riscv")]
        Target::Rv64gcv | Target::Rv32gcv => Some(&crate::riscv::RiscV),
        #[cfg(feature = "power")]
        Target::Power9 => Some(&crate::power::Power(Target::Power9)),
        #[cfg(feature = "power")]
        Target::Ppc32 => Some(&crate::power::Power(Target::Ppc32)),
        #[allow(unreachable_patterns, reason = "an architecture may be left out")]
        _ => None,
    }
}

/// What is constant about a target's syntax and objects.
pub struct Facts {
    /// Starts a comment anywhere. `#` at the start of a statement always does.
    pub comment: u8,
    /// `//` starts a comment too.
    pub double_slash_comments: bool,
    /// `$` alone means the same as `.`.
    pub dollar_is_location: bool,
    /// `name .req register` gives a register another name.
    pub register_aliases: bool,
    /// Characters besides those of names that keep a blank before or after them between macro arguments.
    pub argument_characters: &'static [u8],
    /// Directives of its own, which hide general ones of the same name. `.word` is one of them.
    pub directives: &'static [Directive],
    /// Relocation operators in data.
    pub data_operators: &'static [DataOperator],
    /// How GNU as arrives at the sizes of branches.
    pub relaxation: Relaxation,
    /// The alignment that an instruction gives its section, as a power of two.
    pub instruction_alignment: u8,
    /// The bits that must be clear in an instruction's address.
    pub instruction_address_mask: u32,
    /// The least alignment of a `.lcomm` that states none.
    pub local_common_alignment: u8,
    /// A code section's size is a multiple of its alignment, up to two to this power if there is one.
    pub code_size_power: Option<u8>,
    /// The linker may shorten code, so a relocation names its own symbol, never a section and an offset.
    pub linker_relaxes: bool,
    /// Relocations carry their addends, rather than finding them in the section.
    pub explicit_addends: bool,
    /// What a function's symbol adds to its address.
    pub function_bias: u64,
    /// The mapping symbol that starts code. With one, `$d` starts data.
    pub code_symbol: Option<&'static str>,
    /// The ELF machine.
    pub machine: Machine,
    /// The unit of code addresses in DWARF.
    pub code_alignment: u8,
    /// The unit of frame offsets in DWARF.
    pub data_alignment: i8,
    /// The DWARF column of the return address.
    pub return_column: u16,
    /// The encoded frame rules that hold at every function's entry.
    pub initial_frame: &'static [u8],
    /// The version of a frame's common entry.
    pub frame_version: u8,
    /// The alignment of `.eh_frame`, unless it is the size of an address.
    pub eh_frame_alignment: Option<u8>,
}

impl Facts {
    /// An offset in a frame, in DWARF's unit.
    pub fn frame_steps(&self, offset: i64) -> Result<i64, String> {
        let unit = i64::from(self.data_alignment);
        if offset % unit == 0 {
            Ok(offset / unit)
        } else {
            Err(format!("the offset {offset} is not a multiple of {}", unit.abs()))
        }
    }
}

/// A relocation operator that follows an operand in a data directive, as in `.word x(GOT)` or `.quad x@toc`.
pub struct DataOperator {
    /// Its text, in either case. One with no text is used by a directive alone.
    pub suffix: &'static str,
    /// The size of datum that the row is for.
    pub bytes: u8,
    /// Its relocation.
    pub relocation: RelocationType,
}

/// Where a branch believes a later label to be while sizes are still changing. It decides cases on the border.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relaxation {
    /// All start short; the label has moved as far as the branch has, and a long form that did not move stays long.
    Predictive,
    /// The label is where the last pass left it, at first near zero.
    Lagging,
}

/// What a stretch of a code section holds, for mapping symbols.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Code,
    Data,
}

/// Why code is padded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    /// The source asks for so many bytes.
    Exact,
    /// The source asks for an alignment.
    Alignment,
    /// For the linker to trim; see [`Dialect::reserved_padding`].
    Reserved,
    /// To round up the section's size.
    Final,
}

/// An architecture's decisions. The defaults suit one whose linker does not shorten code.
pub trait Dialect: Sync {
    fn facts(&self) -> &'static Facts;

    /// Applies the GNU flags in `program.options`, and leaves in `program.features` what they enable.
    fn configure(&self, program: &mut Program) -> Result<(), String>;

    /// The names of sections that have a type and flags on this target alone.
    fn sections(&self, _target: Target) -> &'static [WellKnown] {
        &[]
    }

    /// The DWARF number of a register that a `.cfi_` directive names.
    fn frame_register(&self, set: &dyn InstructionSet, name: &[u8]) -> Option<u16> {
        set.dwarf_number(set.register_named(name)?.first)
    }

    /// While `program.has_older_syntax` is set: adds an instruction that reads differently there, and says so.
    fn older_instruction(&self, _parser: &mut Parser, _text: &[u8]) -> bool {
        false
    }

    /// Has a second try at a statement that is no instruction as it stands, and says whether that worked.
    fn retry_instruction(&self, _parser: &mut Parser, _text: &[u8]) -> bool {
        false
    }

    /// Last changes to the program before layout, after any optimization.
    fn before_layout(&self, _program: &mut Program) {}

    /// The forms of an instruction with a symbolic operand, if layout chooses among them.
    fn ladder(&self, set: &dyn InstructionSet, instruction: Instruction) -> Option<Ladder> {
        Some(Ladder::plain(set, instruction)).filter(|ladder| ladder.wider.is_some())
    }

    /// Whether such an instruction may be sized by its distance from a symbol in its own section.
    fn may_shorten(&self, program: &Program, _instruction: Instruction, symbol: SymbolId) -> bool {
        !program.symbol(symbol).is_weak()
    }

    /// The bytes that an alignment in code takes wherever it lies, if the linker is left to trim them.
    fn reserved_padding(&self, _features: Features, _power: u8) -> Option<u32> {
        None
    }

    /// Appends `bytes` of padding that can be executed.
    fn pad_code(&self, object: &mut Object, bytes: u32, gap: Gap);

    /// Appends an instruction with a symbolic operand, in the form that has `size` bytes.
    fn encode(&self, object: &mut Object, instruction: Instruction, size: u8) -> Result<(), String> {
        object.encode(instruction, size)
    }

    /// Whether a field that a relocation could fill is filled here, given a target in the same section.
    fn resolves_locally(&self, program: &Program, _relocation: RelocationType, symbol: SymbolId) -> bool {
        let symbol = program.symbol(symbol);
        !symbol.is_global() && !symbol.is_indirect_function()
    }

    /// What is added to a symbol's address when an instruction takes it without a relocation.
    fn address_bias(&self, _program: &Program, _instruction: Instruction, _symbol: SymbolId) -> i64 {
        0
    }

    /// Whether a word with the distance to a symbol in its own section is left to the linker all the same.
    fn relocates_distance(&self, _program: &Program, _symbol: SymbolId) -> bool {
        false
    }

    /// The relocation of a datum that holds an address.
    fn data_relocation(&self, bytes: u8) -> Option<RelocationType>;

    /// The relocation that does what `absolute` does, but measures from its own place.
    fn relative_relocation(&self, absolute: RelocationType, symbol: &[u8]) -> Option<RelocationType>;

    /// The pair of relocations that gives a field the difference of two addresses, where the linker relaxes.
    fn difference_relocations(&self, _field: Field) -> Option<[RelocationType; 2]> {
        None
    }

    /// Whether a relocation against a local symbol must name that symbol rather than its section.
    fn needs_symbol(&self, program: &Program, relocation: RelocationType, symbol: SymbolId) -> bool;

    /// Whether a relocation is for thread-local storage, which an undefined symbol's type must then say.
    fn is_thread_local(&self, relocation: RelocationType) -> bool;

    /// Adds what the architecture puts in every object, such as attributes, and gives the header's flags.
    fn finish(&self, object: &mut Object) -> u32;

    /// Handles an `Anchored::Dialect` statement once every section is encoded.
    fn anchored(&self, _object: &mut Object, _symbol: SymbolId, _value: ExpressionId) -> Result<(), String> {
        Ok(())
    }
}

/// A field that holds a difference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// This many whole bytes.
    Bytes(u8),
    /// The operand of a frame instruction, of this many bytes.
    FrameStep(u8),
    /// The low six bits of a frame instruction.
    SixBits,
    /// An unsigned LEB128 number.
    Leb,
}

/// The address that a fixup's value is measured from.
pub fn origin(origin: Origin, address: u32) -> i64 {
    match origin {
        Origin::Absolute => 0,
        Origin::Relative { bias, align } => (i64::from(address) + i64::from(bias)) & -i64::from(align),
    }
}
