//! ELF relocations: one row each, giving the value to calculate, the field that takes it, and its range.

#[cfg(feature = "arm")]
pub mod arm;
#[cfg_attr(not(all(feature = "arm", feature = "riscv", feature = "power")), allow(dead_code))]
mod field;
#[cfg(feature = "power")]
pub mod power;
#[cfg(feature = "riscv")]
pub mod riscv;

use crate::Target;
pub use field::Field;

/// One relocation type.
#[derive(Debug)]
pub struct Kind {
    /// The type in `r_info`.
    pub number: u8,
    /// The name in the processor's ELF supplement.
    pub name: &'static str,
    /// The value.
    pub calculation: Calculation,
    /// Where the value goes.
    pub field: Field,
    /// The values that the field can hold.
    pub range: Range,
}

/// A relocation's value, from the symbol `S`, the addend `A` and the place `P`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calculation {
    /// Nothing is written.
    Marker,
    /// `S + A`, less an origin.
    Address(Origin),
    /// `S + A - P` for a call or jump, which the linker may send through a stub.
    Branch,
    /// The address of the symbol's entry in the global offset table, less an origin.
    Got(GotEntry, Origin),
    /// The table's base plus `A`, less an origin.
    GotBase(Origin),
    /// The field's own value plus `S + A`.
    Add,
    /// The field's own value less `S + A`.
    Subtract,
    /// The value of the PC-relative relocation on the instruction that `S` labels.
    PairedLow,
    /// `S + A` less the base of the small-data area that holds `S`, whose register is also filled in.
    AnySmallData,
    /// The index of the module that holds `S`.
    Module,
}

/// What an address is measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Address zero.
    Zero,
    /// `P`.
    Place,
    /// `P` rounded down to a word.
    PlaceWord,
    /// The base of the global offset table, which is the TOC pointer on 64-bit POWER.
    Table,
    /// The small-data register: `gp` or `r13`.
    SmallData,
    /// The thread pointer.
    Thread,
    /// The address that `__tls_get_addr` adds its offset to.
    ThreadBlock,
}

/// What an entry in the global offset table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GotEntry {
    /// The symbol's address.
    Address,
    /// Its offset from the thread pointer.
    ThreadOffset,
    /// Its offset in its thread-local block.
    BlockOffset,
    /// Its module and block offset, for `__tls_get_addr`.
    GeneralDynamic,
    /// Its module and zero, for `__tls_get_addr`.
    LocalDynamic,
}

/// The width in bits that a value must fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    /// The value is cut to the field.
    Any,
    /// Two's complement.
    Signed(u8),
    /// Not negative.
    Unsigned(u8),
    /// Signed or unsigned.
    Either(u8),
    /// A sign beside this many bits.
    Magnitude(u8),
}

impl Kind {
    /// The least and greatest value that fit, if there is a limit.
    #[inline]
    pub fn limits(&self) -> Option<(i64, i64)> {
        let (least, beyond) = match self.range {
            Range::Any => return None,
            Range::Signed(bits) => (-1 << (bits - 1), 1 << (bits - 1)),
            Range::Unsigned(bits) => (0, 1 << bits),
            Range::Either(bits) => (-1 << (bits - 1), 1 << bits),
            Range::Magnitude(bits) => (1 - (1 << bits), 1 << bits),
        };
        Some((least - self.field.rounding, beyond - 1 - self.field.rounding))
    }

    /// Whether `value` is within [`limits`](Self::limits).
    #[inline]
    pub fn fits(&self, value: i64) -> bool {
        self.limits().is_none_or(|(least, greatest)| (least..=greatest).contains(&value))
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

/// A target's relocations by number.
pub type Table = [Option<&'static Kind>; 256];

/// The relocations of `target`, unless its feature is off.
pub fn table(target: Target) -> Option<&'static Table> {
    match target {
        #[cfg(feature = "arm")]
        Target::CortexM55 => Some(&arm::TABLE),
        #[cfg(feature = "riscv")]
        Target::Rv64gcv | Target::Rv32gcv => Some(&riscv::TABLE),
        #[cfg(feature = "power")]
        Target::Power9 => Some(&power::ppc64::TABLE),
        #[cfg(feature = "power")]
        Target::Ppc32 => Some(&power::ppc32::TABLE),
        #[allow(unreachable_patterns)]
        _ => None,
    }
}

/// Declares a constant for each row, and `TABLE`. `as` gives an ELF name that is no Rust name.
macro_rules! relocations {
    (@name $name:ident) => { stringify!($name) };
    (@name $name:ident $elf:literal) => { $elf };
    ($prefix:literal; $($number:literal $name:ident $(as $elf:literal)?: $value:expr, $field:expr, $range:expr;)*) => {
        $(
            #[doc = concat!("`", $prefix, relocations!(@name $name $($elf)?), "`.")]
            pub const $name: &Kind = &Kind {
                number: $number,
                name: concat!($prefix, relocations!(@name $name $($elf)?)),
                calculation: $value,
                field: $field,
                range: $range,
            };
        )*
        pub(crate) static TABLE: super::Table = {
            let mut table: super::Table = [None; 256];
            $(
                assert!(table[$number].is_none());
                table[$number] = Some($name);
            )*
            table
        };
    };
}
use relocations;
