//! GCC's names and numbers for registers, and the sizes of its modes.

use alloc::{format, string::String};

/// A target, as far as its dump shows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Family {
    Arm,
    RiscV,
    Power,
    #[default]
    Other,
}

impl Family {
    /// The target whose stack pointer is among these registers.
    pub fn using<'d>(mut registers: impl Iterator<Item = (u32, &'d str)>) -> Self {
        let found = registers.find_map(|register| match register {
            (13, "sp") => Some(Self::Arm),
            (2, "sp") => Some(Self::RiscV),
            (1, "1" | "r1" | "%r1") => Some(Self::Power),
            _ => None,
        });
        found.unwrap_or_default()
    }

    pub fn comment(self) -> &'static str {
        if self == Self::Arm { "@" } else { "#" }
    }

    pub fn is_stack_pointer(self, number: u32) -> bool {
        matches!((self, number), (Self::Arm, 13) | (Self::RiscV, 2) | (Self::Power, 1))
    }

    /// The assembler's name for a general, float or vector register.
    pub fn name(self, number: u32) -> Option<String> {
        let (class, first) = match (self, number) {
            (Self::Arm, ..16) | (Self::Power, ..32) => ('r', 0),
            (Self::Arm, 16..48) => ('s', 16),
            (Self::RiscV, ..32) => ('x', 0),
            (Self::RiscV | Self::Power, 32..64) => ('f', 32),
            (Self::RiscV, 96..128) => ('v', 96),
            (Self::Power, 64..96) => ('v', 64),
            _ => return None,
        };
        Some(format!("{class}{}", number - first))
    }

    /// The register that a flag such as `-ffixed-r9` takes away, given as `ffixed` and `r9`.
    pub fn reserved_by(self, flag: &str, value: &str) -> Option<String> {
        let name = match flag {
            "ffixed" => value,
            "fcall" => value.strip_prefix("saved-")?,
            "mpic" => value.strip_prefix("register=")?,
            _ => return None,
        };
        let name = name.trim_start_matches(['%', '#']);
        match name.parse() {
            Ok(number) => self.name(number),
            Err(_) if !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) => None,
            Err(_) => Some(name.strip_prefix("fr").map_or(name.into(), |number| format!("f{number}"))),
        }
    }
}

/// The size of a mode whose parts fill registers without gaps.
pub fn mode_bytes(mode: &str) -> Option<u32> {
    if let Some(vector) = mode.strip_prefix('V') {
        let (lanes, lane) = vector.split_at(vector.find(|letter: char| !letter.is_ascii_digit())?);
        return lanes.parse::<u32>().ok()?.checked_mul(mode_bytes(lane)?);
    }
    Some(match mode {
        "QI" => 1,
        "HI" | "HF" | "BF" => 2,
        "SI" | "SF" => 4,
        "DI" | "DF" => 8,
        "TI" | "TF" | "KF" | "IF" => 16,
        "OI" => 32,
        "XI" => 64,
        _ => return None,
    })
}
