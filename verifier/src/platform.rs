//! What differs from one architecture to another in a made-up state.

use alloc::{format, string::String};
use core::ops::Range;

use lathe_isa::{Architecture, Convention, InstructionSet, Register, Target, Unit, Units, semantics::Decoder};

use crate::interpreter::Registers;

/// The stack pointer on entry, and the memory that a frame may take.
pub const STACK: u64 = 0x7000_0000;
pub const FRAME: Range<u64> = STACK - (1 << 24)..STACK;
/// Where the function returns to.
pub const CALLER: u64 = 0x0fff_ff00;

/// RISC-V's.
pub const VECTOR_TYPE: Unit = Unit(97);
const VECTOR_LENGTH: Unit = Unit(96);
pub const VECTORS: Units = Units::run(Unit(64), 32);

#[derive(Clone, Copy)]
pub struct Platform {
    pub target: Target,
    pub set: &'static dyn InstructionSet,
    pub convention: &'static Convention,
}

impl Platform {
    pub fn of(decoder: &Decoder) -> Self {
        Self { target: decoder.target(), set: decoder.set(), convention: decoder.set().convention() }
    }

    /// The float and vector registers that need no values, in code that touches only these units.
    pub fn idle(self, touched: Units) -> Units {
        let files = [self.convention.vector, if self.is(Architecture::RiscV) { VECTORS } else { Units::NONE }];
        files.into_iter().filter(|file| !file.meets(touched)).collect()
    }

    pub fn is(self, architecture: Architecture) -> bool {
        self.target.architecture() == architecture
    }

    pub fn word_bytes(self) -> u8 {
        self.target.word_bits() / 8
    }

    /// The bytes below the stack pointer that no interrupt touches.
    pub fn red_zone(self) -> u64 {
        if self.target == Target::Power9 { 288 } else { 0 }
    }

    /// The end of the memory that belongs to the function, though its caller has made room for the last of it.
    pub fn frame_end(self) -> u64 {
        match self.target {
            Target::Power9 => STACK + 32,
            Target::Ppc32 => STACK + 8,
            _ => STACK,
        }
    }

    /// The registers in which a compiler returns an integer or a pointer. Arm's divisions return two pairs.
    pub fn integer_results(self) -> Units {
        let convention = self.convention;
        (convention.results & convention.general).iter().take(if self.is(Architecture::Arm) { 4 } else { 2 }).collect()
    }

    /// What a callee may change besides its sticky flags.
    pub fn clobbered(self) -> Units {
        let convention = self.convention;
        convention.all - convention.preserved - convention.sticky
    }

    /// The bits that a status unit has.
    fn status_bits(self, unit: Unit) -> Option<u64> {
        Some(match (self.target.architecture(), unit.0) {
            (Architecture::Arm, 16..20) => 8 >> (unit.0 - 16),
            (Architecture::Arm, 21 | 23) | (Architecture::Power, 96..104) => 15,
            (Architecture::Arm, 22) => 0xffff,
            (Architecture::RiscV, 98) => 3,
            (Architecture::Power, 106) => 1 << 29,
            (Architecture::Arm, 20..32) | (Architecture::RiscV, 96..) | (Architecture::Power, 107..) => 0,
            _ => return None,
        })
    }

    /// Fills units with bits that follow from `seed`, and leaves RISC-V with no valid vector type.
    pub fn scramble(self, registers: &mut Registers, units: Units, seed: u64) {
        for unit in units.iter() {
            let mut random = fastrand::Rng::with_seed(seed ^ u64::from(unit.0) << 56);
            match self.status_bits(unit) {
                Some(_) if unit == VECTOR_TYPE && self.is(Architecture::RiscV) => {
                    registers.set(unit, 1 << (self.target.word_bits() - 1));
                }
                Some(bits) => registers.set(unit, random.u64(..) & bits),
                None => random.fill(registers.bytes_mut(unit)),
            }
        }
    }

    /// Sets what the convention says of a function's entry. `has_type` asks for a valid vector type.
    pub fn enter(self, registers: &mut Registers, entry: u64, table: u64, has_type: bool) {
        let convention = self.convention;
        registers.set(convention.stack_pointer, STACK);
        registers.set(convention.link, CALLER | u64::from(self.is(Architecture::Arm)));
        match self.target.architecture() {
            // Tail predication is off.
            Architecture::Arm => registers.set(Unit(26), 4),
            Architecture::RiscV if has_type => {
                registers.set(VECTOR_TYPE, 0x10);
                registers.set(VECTOR_LENGTH, 1);
            }
            Architecture::RiscV => {}
            Architecture::Power => {
                // AltiVec flushes denormals, as it does after a reset.
                registers.set(Unit(109), 1 << 16);
                if self.target == Target::Power9 {
                    registers.set(Unit(2), table);
                    registers.set(Unit(12), entry);
                }
            }
        }
    }

    /// The units that `enter` sets.
    pub fn fixed_on_entry(self) -> Units {
        let convention = self.convention;
        let table = if self.target == Target::Power9 { Units::of(Unit(2)) | Unit(12) } else { Units::NONE };
        table | convention.stack_pointer | convention.link
    }

    /// Puts floats in the registers that pass them.
    pub fn pass_floats(self, registers: &mut Registers, are_doubles: bool, mut float: impl FnMut(Unit, u8) -> u64) {
        let convention = self.convention;
        for unit in (convention.arguments & convention.vector).iter() {
            match (self.target.architecture(), unit.0, are_doubles) {
                (Architecture::Arm, number, true) => {
                    registers.set(unit, float(Unit(number & !1), 8) >> (number % 2 * 32))
                }
                (Architecture::Arm, ..) => registers.set(unit, float(unit, 4)),
                (Architecture::RiscV, ..64, true) => registers.set(unit, float(unit, 8)),
                (Architecture::RiscV, ..64, false) => registers.set(unit, float(unit, 4) | !0 << 32),
                (Architecture::Power, ..64, _) => {
                    let double = f64::from(f32::from_bits(float(unit, 4) as u32));
                    registers.bytes_mut(unit)[8..].copy_from_slice(&double.to_le_bytes());
                }
                _ => {}
            }
        }
    }

    /// The bytes of a unit that pass from one function to another. POWER's floats have half of theirs.
    pub fn passed(self, registers: &Registers, unit: Unit) -> &[u8] {
        let is_half = self.is(Architecture::Power) && (32..64).contains(&unit.0);
        &registers.bytes(unit)[if is_half { 8 } else { 0 }..]
    }

    pub fn name(self, unit: Unit) -> String {
        let special: &[&str] = match self.target.architecture() {
            Architecture::Arm => {
                &["N", "Z", "C", "V", "Q", "GE", "P0", "FPSCR.NZCV", "FPSCR", "FPSCR's modes", "LTPSIZE"]
            }
            Architecture::RiscV => &["vl", "vtype", "vxrm", "vxsat", "frm", "fflags"],
            Architecture::Power => &["ctr", "lr", "the carry", "xer", "FPSCR", "FPSCR's modes"],
        };
        let (first, prefix) = match (self.target.architecture(), unit.0) {
            (Architecture::Arm, _) => (16, ""),
            (Architecture::RiscV, _) => (96, ""),
            (Architecture::Power, number) => (104, ["r", "f", "v", "cr"][usize::from(number / 32)]),
        };
        let mut name = String::new();
        match unit.0.checked_sub(first).and_then(|index| special.get(usize::from(index))) {
            Some(special) => name += special,
            None => _ = self.set.write_register(Register::from(unit), &mut name),
        }
        if name.starts_with(|letter: char| letter.is_ascii_digit()) { format!("{prefix}{name}") } else { name }
    }
}
