//! Running firmware to its end, and saying what the end was.

use std::{fmt, time::Duration};

use anyhow::Result;

use crate::{Family, Image, Machine, Output, Register, Stop};

/// What Lathe's start-up code, cortex-m-rt and CMSIS call their fault handlers.
const FAULT_HANDLERS: &[&str] = &["lathe_fault", "HardFault", "HardFault_Handler"];

const ARM_FAULT_STATUS: u64 = 0xe000_ed28;

/// The bits of that register, CFSR.
const ARM_CAUSES: &[(u64, &str)] = &[
    (0, "instruction fetch forbidden"),
    (1, "data access forbidden"),
    (8, "bus error on instruction fetch"),
    (9, "bus error on data access"),
    (10, "bus error on an earlier store"),
    (12, "bus error while stacking"),
    (16, "undefined instruction"),
    (17, "invalid state"),
    (19, "the float and vector unit is off"),
    (20, "stack overflow"),
    (24, "unaligned access"),
    (25, "division by zero"),
];

/// Values of `mcause`.
const RISCV_CAUSES: &[(u64, &str)] = &[
    (0, "unaligned instruction"),
    (1, "instruction access fault"),
    (2, "illegal instruction"),
    (3, "breakpoint"),
    (4, "unaligned load"),
    (5, "load access fault"),
    (6, "unaligned store"),
    (7, "store access fault"),
];

/// Book E's vector numbers, then the server architecture's vector addresses.
const POWER_CAUSES: &[(u64, &str)] = &[
    (1, "machine check"),
    (2, "data storage"),
    (5, "unaligned access"),
    (6, "illegal instruction or trap"),
    (13, "data access to unmapped memory"),
    (14, "instruction fetch from unmapped memory"),
    (0x200, "machine check"),
    (0x300, "data storage"),
    (0x400, "instruction storage"),
    (0x600, "unaligned access"),
    (0x700, "illegal instruction or trap"),
];

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The firmware gave this status.
    Exit(i32),
    /// It faulted: the cause and the place.
    Fault(String),
    /// It was still running, at this place, when the time ran out.
    Hang(String),
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(status) => write!(out, "ended with status {status}"),
            Self::Fault(fault) => write!(out, "faulted: {fault}"),
            Self::Hang(place) => write!(out, "was still running at {place} when the time ran out"),
        }
    }
}

/// Runs the image that `machine` holds, from its start.
pub fn run(
    machine: &mut dyn Machine,
    image: &Image,
    limit: Duration,
    output: &mut dyn FnMut(Output),
) -> Result<Ending> {
    catch_endings(machine, image)?;
    let stop = machine.resume(None, limit, output)?;
    ending(machine, image, stop)
}

/// Sets breakpoints where the firmware exits and faults. That gives a status on boards that have no way to return one.
pub(crate) fn catch_endings(machine: &mut dyn Machine, image: &Image) -> Result<()> {
    let mut handlers = [image.symbol("lathe_exit"), fault_handler(image)].into_iter().flatten();
    handlers.try_for_each(|address| machine.break_at(address & !1))
}

fn fault_handler(image: &Image) -> Option<u64> {
    FAULT_HANDLERS.iter().find_map(|name| image.symbol(name))
}

/// Explains a stop that the firmware will not go on from.
pub(crate) fn ending(machine: &mut dyn Machine, image: &Image, stop: Stop) -> Result<Ending> {
    match stop {
        Stop::Exit(status) => return Ok(Ending::Exit(status)),
        Stop::Restart => return Ok(Ending::Fault("reset".into())),
        _ => {}
    }
    let family = Family::of(image.target);
    let here = machine.register(Register::ProgramCounter)?;
    let is_here = |address: Option<u64>| address.is_some_and(|address| address & !1 == here);
    let mut argument = |index: u8| machine.register(Register::General(family.first_argument() + index));
    if stop == Stop::Timeout {
        return Ok(Ending::Hang(image.describe(here)));
    } else if stop == Stop::Reset {
        return Ok(Ending::Fault(format!("reset near {}", image.describe(here))));
    } else if is_here(image.symbol("lathe_exit")) {
        return Ok(Ending::Exit(argument(0)? as i32));
    } else if !is_here(fault_handler(image)) {
        return Ok(Ending::Fault(format!("breakpoint at {}", image.describe(here))));
    }
    let causes = match family {
        Family::Arm => return arm_fault(machine, image).map(Ending::Fault),
        Family::RiscV => RISCV_CAUSES,
        Family::Power => POWER_CAUSES,
    };
    let (code, place) = (argument(0)?, image.describe(argument(1)?));
    Ok(Ending::Fault(match causes.iter().find(|(known, _)| *known == code) {
        Some((_, cause)) => format!("{cause} at {place}"),
        None => format!("exception {code:#x} at {place}"),
    }))
}

/// On entry to a handler, the frame that the processor pushed holds the faulting address.
fn arm_fault(machine: &mut dyn Machine, image: &Image) -> Result<String> {
    let (stack, exception_return) =
        (machine.register(Register::General(13))?, machine.register(Register::General(14))?);
    let mut word = |address| machine.read(address, 4).map(|bytes| number(&bytes, false));
    let status = word(ARM_FAULT_STATUS)?;
    let cause = ARM_CAUSES.iter().find(|(bit, _)| status >> bit & 1 == 1).map_or("exception", |(_, cause)| cause);
    Ok(match word(stack + 24) {
        Ok(address) if exception_return & 4 == 0 => format!("{cause} at {}", image.describe(address)),
        Ok(_) => format!("{cause} in a thread on the process stack"),
        Err(_) => format!("{cause}, with the stack pointer at {stack:#x}"),
    })
}

/// The unsigned number in up to eight bytes.
pub(crate) fn number(bytes: &[u8], is_big_endian: bool) -> u64 {
    let push = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
    if is_big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
}
