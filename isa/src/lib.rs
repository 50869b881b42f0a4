//! Instruction tables, registers, calling conventions and relocations.
//!
//! This crate is internal to Lathe and may change in any release. Programs use `lathe-driver`.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

#[cfg(feature = "arm")]
pub mod arm;
mod effects;
#[cfg_attr(
    not(all(feature = "arm", feature = "riscv", feature = "power")),
    allow(unused, reason = "some parts serve one architecture")
)]
mod engine;
mod instruction;
mod meaning;
#[cfg(feature = "power")]
pub mod power;
mod register;
pub mod relocation;
#[cfg(feature = "riscv")]
pub mod riscv;
#[cfg(feature = "semantics")]
pub mod semantics;
mod set;
mod target;

pub use effects::{Effects, Flow, Lanes, Role, Zero};
pub use engine::{fold, sign_extend};
pub use instruction::{Access, Choice, Expansion, ExpressionId, Fixup, Guard, Instruction, Operand, Operands, Origin};
pub use meaning::{Condition, Machine, Operation, Precision, Value};
pub use register::{Convention, Register, Unit, Units};
pub use set::{Argument, Context, Features, InstructionSet, OutOfRange, ParseError, ParseState};
pub use target::{Architecture, Target, UnknownTarget};

/// A target's instruction set, unless its Cargo feature is off.
pub fn instruction_set(target: Target) -> Option<&'static dyn InstructionSet> {
    match target {
        #[cfg(feature = "arm")]
        Target::CortexM55 => Some(&engine::Engine(arm::Arm)),
        #[cfg(feature = "riscv")]
        Target::Rv64gcv => Some(&engine::Engine(riscv::RiscV(Target::Rv64gcv))),
        #[cfg(feature = "riscv")]
        Target::Rv32gcv => Some(&engine::Engine(riscv::RiscV(Target::Rv32gcv))),
        #[cfg(feature = "power")]
        Target::Power9 => Some(&engine::Engine(power::Power(Target::Power9))),
        #[cfg(feature = "power")]
        Target::Ppc32 => Some(&engine::Engine(power::Power(Target::Ppc32))),
        #[allow(unreachable_patterns, reason = "an architecture may be left out")]
        _ => None,
    }
}
