//! The comments that carry facts.

use lathe_isa::{Architecture, InstructionSet, Target, Units};

/// What follows this in a comment is a fact.
pub const MARKER: &str = "lathe-fact:";

/// What is known of the memory that an instruction accesses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    /// It may be a device's, or shared with a handler.
    #[default]
    Unknown,
    /// Volatile or atomic.
    Volatile,
    /// Only the values matter, and not how they are moved.
    Ordinary {
        /// The address is a multiple of this.
        alignment: u8,
        /// What the address is derived from.
        origin: Origin,
    },
}

impl Memory {
    /// Ordinary, and nothing more.
    pub const PLAIN: Self = Self::Ordinary { alignment: 1, origin: Origin::Any };

    /// A spill slot's.
    pub const SPILL: Self = Self::Ordinary { alignment: 4, origin: Origin::Spill };

    /// Whether the access may be widened, merged or reordered.
    pub fn is_ordinary(self) -> bool {
        matches!(self, Self::Ordinary { .. })
    }

    /// Whether the address is known to be a multiple of `bytes`.
    pub fn is_aligned(self, bytes: u8) -> bool {
        matches!(self, Self::Ordinary { alignment, .. } if alignment >= bytes)
    }

    /// What the address is derived from.
    pub fn origin(self) -> Origin {
        if let Self::Ordinary { origin, .. } = self { origin } else { Origin::Any }
    }
}

/// What an address is derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Anything.
    Any,
    /// A slot that the register allocator made, to which the program has no pointer.
    Spill,
    /// One of the function's `restrict` pointers, or with zero none of them.
    Restrict(u8),
}

impl Origin {
    /// Whether two accesses, of which one is a store, never touch the same byte.
    pub fn is_apart_from(self, other: Self) -> bool {
        match (self, other) {
            (Self::Restrict(one), Self::Restrict(other)) => one != other,
            _ => (self == Self::Spill) != (other == Self::Spill),
        }
    }
}

/// What one comment says. The first six are about the next instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact<'t> {
    /// `ordinary align=4 restrict=1`, `spill` or `volatile`.
    Access(Memory),
    /// `reads r0 s0:8`: all that a call's callee, or a return's caller, reads. A register's size is in bytes.
    Reads(Units),
    /// `noreturn r0`: the same for a call that does not return.
    NoReturn(Units),
    /// `builtin r0 r1 r2`: the same for a call whose work the compiler knows by the callee's name, and could have done.
    Builtin(Units),
    /// `taken=90`: how many times in a hundred a branch is expected to be taken.
    Taken(u8),
    /// `barrier`: no access moves across this place.
    Barrier,
    /// `function`: the compiler has described the function that this is in.
    Function,
    /// `no-vectors`: the compiler could not have used the vector unit in this function.
    NoVectors,
    /// `handler`: this function is declared to be an interrupt handler.
    Handler,
    /// `reserved r8 r9`: registers that no function in the file may use for itself.
    Reserved(&'t str),
    /// `flags -mno-vsx`: the compiler's machine flags, and `-Os` if it was asked for small code.
    Flags(&'t str),
}

impl<'t> Fact<'t> {
    /// Reads the text after [`MARKER`]. What grants anything is not known unless every word is understood.
    pub fn parse(text: &'t str, target: Target, isa: &dyn InstructionSet) -> Option<Self> {
        let (kind, rest) = text.split_once(' ').unwrap_or((text, ""));
        let words = rest.split(' ').filter(|word| !word.is_empty());
        let registers = || {
            words.clone().try_fold(Units::NONE, |all, word| {
                let (name, bytes) = word.split_once(':').unwrap_or((word, "1"));
                Some(all | register_units(name, bytes.parse().ok()?, target, isa)?)
            })
        };
        Some(match kind {
            "volatile" => Self::Access(Memory::Volatile),
            "barrier" => Self::Barrier,
            "handler" => Self::Handler,
            "no-vectors" => Self::NoVectors,
            "reserved" => Self::Reserved(rest),
            "flags" => Self::Flags(rest),
            "function" if rest.is_empty() => Self::Function,
            "reads" => Self::Reads(registers()?),
            "noreturn" => Self::NoReturn(registers()?),
            "builtin" => Self::Builtin(registers()?),
            "ordinary" | "spill" => {
                let (mut alignment, mut origin) = (1, if kind == "spill" { Origin::Spill } else { Origin::Any });
                for word in words {
                    match word.split_once('=')? {
                        ("align", bytes) => alignment = bytes.parse().ok()?,
                        ("restrict", base) => origin = Origin::Restrict(base.parse().ok()?),
                        _ => return None,
                    }
                }
                Self::Access(Memory::Ordinary { alignment, origin })
            }
            _ => Self::Taken(text.strip_prefix("taken=")?.parse().ok()?),
        })
    }
}

/// The units that a value of `bytes` takes, from the named register on.
pub fn register_units(name: &str, bytes: u8, target: Target, isa: &dyn InstructionSet) -> Option<Units> {
    let register = isa.register_named(name.as_bytes())?;
    let each = match (target.architecture(), register.first.0) {
        (Architecture::Arm, _) | (_, ..32) => target.word_bits() / 8,
        (_, ..64) => 8,
        _ => 16,
    };
    let count = bytes.div_ceil(each).max(register.count);
    (count <= 16 && register.first.0 < 96).then(|| Units::run(register.first, count))
}
