//! The processors that Lathe makes code for.

use core::{fmt, str::FromStr};

/// A processor family with its word size, byte order and calling convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Armv8.1-M Mainline with Helium.
    CortexM55,
    /// 64-bit RISC-V with the vector extension.
    Rv64gcv,
    /// 32-bit RISC-V with the vector extension.
    Rv32gcv,
    /// 64-bit little-endian POWER with the ELFv2 convention.
    Power9,
    /// 32-bit big-endian PowerPC.
    Ppc32,
}

/// An instruction set that one or more targets share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    /// Thumb-2 and MVE.
    Arm,
    /// RISC-V.
    RiscV,
    /// The Power ISA.
    Power,
}

impl Target {
    /// Every target.
    pub const ALL: &'static [Self] = &[Self::CortexM55, Self::Rv64gcv, Self::Rv32gcv, Self::Power9, Self::Ppc32];

    /// The name that `--target` takes.
    pub const fn name(self) -> &'static str {
        match self {
            Self::CortexM55 => "cortex-m55",
            Self::Rv64gcv => "rv64gcv",
            Self::Rv32gcv => "rv32gcv",
            Self::Power9 => "power9",
            Self::Ppc32 => "ppc32",
        }
    }

    /// The instruction set.
    #[doc(hidden)]
    pub const fn architecture(self) -> Architecture {
        match self {
            Self::CortexM55 => Architecture::Arm,
            Self::Rv64gcv | Self::Rv32gcv => Architecture::RiscV,
            Self::Power9 | Self::Ppc32 => Architecture::Power,
        }
    }

    /// The width of an address and of a general register.
    pub const fn word_bits(self) -> u8 {
        match self {
            Self::Rv64gcv | Self::Power9 => 64,
            Self::CortexM55 | Self::Rv32gcv | Self::Ppc32 => 32,
        }
    }

    /// Whether the most significant byte of a word comes first.
    pub const fn is_big_endian(self) -> bool {
        matches!(self, Self::Ppc32)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A name that no target has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown target; the targets are cortex-m55, rv64gcv, rv32gcv, power9 and ppc32")]
#[non_exhaustive]
pub struct UnknownTarget;

impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(name: &str) -> Result<Self, UnknownTarget> {
        Self::ALL.iter().copied().find(|target| target.name() == name).ok_or(UnknownTarget)
    }
}
