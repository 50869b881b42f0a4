//! Boards under QEMU, controlled through its debug stub.

mod monitor;
mod process;
mod remote;

use std::{
    mem,
    ops::Range,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use lathe_driver::Target;

use crate::{
    Board, Counter, Family, Image, Machine, Output, Platform, Qemu, Register, Stop, Variant, interrupt, run::number,
};
use process::Process;
pub use remote::Remote;

/// How long output may wait before it is passed on.
const POLL: Duration = Duration::from_millis(20);

/// One variant of a board's QEMU machine.
pub struct Emulation<'b> {
    pub(crate) board: &'b Board,
    pub(crate) qemu: &'b Qemu,
    pub(crate) variant: Variant,
}

impl<'b> Emulation<'b> {
    /// Each variant of the board, the usual one first.
    pub fn all(board: &'b Board) -> Result<Vec<Self>> {
        let qemu = board.emulation()?;
        Ok(qemu.every_variant().into_iter().map(|variant| Self { board, qemu, variant }).collect())
    }
}

impl Platform for Emulation<'_> {
    fn name(&self) -> String {
        format!("{} under QEMU", format!("{} {}", self.board.name, self.variant.name).trim_end())
    }

    fn counter(&self) -> Counter {
        self.qemu.counter
    }

    fn ticks_per_instruction(&self) -> Option<f64> {
        Some(self.qemu.ticks_per_instruction)
    }

    fn load(&mut self, image: &Image) -> Result<Box<dyn Machine + '_>> {
        Ok(Box::new(Emulator::start(self.board, &self.variant, Some(image))?))
    }
}

/// A running QEMU, which ends when this is dropped.
pub struct Emulator {
    /// The connection to its debug stub.
    pub remote: Remote,
    process: Process,
    target: Target,
    guards: Vec<Range<u64>>,
}

impl Emulator {
    /// Starts QEMU with the processor held at reset. Without an image, memory is blank.
    pub fn start(board: &Board, variant: &Variant, image: Option<&Image>) -> Result<Self> {
        image.map_or(Ok(()), |image| image.check_suits(board))?;
        let (process, remote) = Process::start(board.emulation()?, variant, image)?;
        Ok(Self { remote, process, target: board.target, guards: Vec::new() })
    }

    /// Lets QEMU end in good order, so that its plugins can write their results.
    pub(crate) fn quit(mut self) {
        self.process.quit();
    }

    fn stop(&mut self, reply: &str, output: &mut dyn FnMut(Output)) -> Result<Stop> {
        if let Some(status) = reply.strip_prefix('W') {
            return Ok(match self.process.finish(output)? {
                Stop::Exit(own) => Stop::Exit(own.max(i32::from_str_radix(status, 16)?)),
                other => other,
            });
        }
        ensure!(reply.starts_with('T'), "QEMU's debug stub stopped with `{reply}`");
        self.process.drain(output)?;
        // The signal that stands for a machine that has shut down. A Cortex-M can only reset, and QEMU then stays.
        if reply.starts_with("T03") {
            return if self.target == Target::CortexM55 { Ok(Stop::Reset) } else { self.process.finish(output) };
        }
        let Some((_, rest)) = reply.split_once("watch:") else { return Ok(Stop::Breakpoint) };
        Ok(Stop::Guard(u64::from_str_radix(rest.trim_end_matches(';'), 16)?))
    }
}

impl Machine for Emulator {
    fn read(&mut self, address: u64, length: usize) -> Result<Vec<u8>> {
        self.remote.read(address, length)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.remote.write(address, bytes)
    }

    fn register(&mut self, register: Register) -> Result<u64> {
        let index = match (register, Family::of(self.target)) {
            (Register::General(index), _) => index,
            (Register::ProgramCounter, Family::Arm) => 15,
            (Register::ProgramCounter, Family::RiscV) => 32,
            (Register::ProgramCounter, Family::Power) => 64,
        };
        Ok(number(&self.remote.register(index)?, self.target.is_big_endian()))
    }

    fn break_at(&mut self, address: u64) -> Result<()> {
        self.remote.order(&format!("Z0,{address:x},2"))
    }

    /// QEMU 7.2 makes a misaligned load of the two aligned words around it, so only whole words are watched.
    /// A misaligned store sets off any watchpoint on its page, so stores are not watched at all.
    fn guard(&mut self, ranges: &[Range<u64>]) -> Result<()> {
        let word = if self.target == Target::CortexM55 { 4 } else { 8 };
        let new = ranges.iter().map(|range| range.start.next_multiple_of(word)..range.end / word * word).collect();
        let old = mem::replace(&mut self.guards, new);
        for (verb, ranges, others) in [('z', &old, &self.guards), ('Z', &self.guards, &old)] {
            for Range { start, end } in ranges.iter().filter(|range| !others.contains(range)) {
                self.remote.order(&format!("{verb}3,{start:x},{:x}", end - start))?;
            }
        }
        Ok(())
    }

    fn resume(&mut self, from: Option<u64>, limit: Duration, output: &mut dyn FnMut(Output)) -> Result<Stop> {
        self.remote.send(&from.map_or("c".into(), |address| format!("c{address:x}")))?;
        let start = Instant::now();
        loop {
            match self.remote.receive(POLL) {
                Ok(Some(reply)) => return self.stop(&reply, output),
                Ok(None) => self.process.drain(output)?,
                Err(_) => return self.process.finish(output),
            }
            if start.elapsed() > limit || interrupt::has_come() {
                self.remote.interrupt()?;
                self.process.drain(output)?;
                return Ok(Stop::Timeout);
            }
        }
    }
}
