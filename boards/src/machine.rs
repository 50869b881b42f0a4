//! A processor under a debugger's control.

use std::{ops::Range, time::Duration};

use anyhow::Result;
use lathe_driver::Target;

use crate::{Counter, Image};

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Armv8.1-M.
    Arm,
    /// RISC-V.
    RiscV,
    /// The Power ISA.
    Power,
}

impl Family {
    /// The instruction set of a target.
    pub fn of(target: Target) -> Self {
        match target {
            Target::CortexM55 => Self::Arm,
            Target::Rv64gcv | Target::Rv32gcv => Self::RiscV,
            _ => Self::Power,
        }
    }

    /// The number of the general register that holds the first argument.
    pub fn first_argument(self) -> u8 {
        match self {
            Self::Arm => 0,
            Self::RiscV => 10,
            Self::Power => 3,
        }
    }
}

/// A register that the host reads.
#[derive(Clone, Copy, Debug)]
pub enum Register {
    /// The address of the next instruction.
    ProgramCounter,
    /// A general register, by the architecture's number.
    General(u8),
}

/// Why the processor stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It reached a breakpoint.
    Breakpoint,
    /// It read from the guarded range that holds this address.
    Guard(u64),
    /// The firmware ended with this status.
    Exit(i32),
    /// The firmware or its watchdog asked for a reset, near where it stands.
    Reset,
    /// The same, but where it stood is lost.
    Restart,
    /// The time ran out.
    Timeout,
}

/// What firmware prints.
#[derive(Clone, Copy, Debug)]
pub enum Output<'b> {
    /// From the console or semihosting's standard output.
    Console(&'b [u8]),
    /// From semihosting's standard error.
    Errors(&'b [u8]),
    /// From the first RTT channel.
    Rtt(&'b [u8]),
}

/// A processor that holds firmware, and stands still between calls.
pub trait Machine {
    /// Reads memory.
    fn read(&mut self, address: u64, length: usize) -> Result<Vec<u8>>;

    /// Writes memory.
    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()>;

    /// Reads a register.
    fn register(&mut self, register: Register) -> Result<u64>;

    /// Sets a breakpoint for good.
    fn break_at(&mut self, address: u64) -> Result<()>;

    /// From now on stops at a load from these ranges, if the machine is able to.
    fn guard(&mut self, ranges: &[Range<u64>]) -> Result<()>;

    /// Runs from the symbol value `from`, or from where it stopped, for at most `limit`.
    fn resume(&mut self, from: Option<u64>, limit: Duration, output: &mut dyn FnMut(Output)) -> Result<Stop>;
}

/// Somewhere to run firmware: an emulator, or a chip behind a probe.
pub trait Platform {
    /// What it is, for reports.
    fn name(&self) -> String;

    /// The counter that firmware should read there.
    fn counter(&self) -> Counter;

    /// How far that counter moves for each instruction, unless it counts cycles.
    fn ticks_per_instruction(&self) -> Option<f64>;

    /// Loads firmware, and holds the processor before its first instruction.
    fn load(&mut self, image: &Image) -> Result<Box<dyn Machine + '_>>;
}
