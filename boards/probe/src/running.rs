//! A core that runs firmware, with its RTT channel and its semihosting calls served.

use std::{
    collections::HashMap,
    ops::Range,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use lathe_boards::{Image, Machine, Output, Register, Stop, interrupt};
use probe_rs::{Architecture, BreakpointCause, Core, CoreStatus, HaltReason, MemoryInterface, VectorCatchCondition};

use crate::{
    HALT_LIMIT,
    rtt::Channel,
    sampler::Sampler,
    semihosting::{Host, register_value},
};

const POLL: Duration = Duration::from_millis(1);

pub struct Running<'s> {
    core: Core<'s>,
    host: Host,
    rtt: Option<Channel>,
    /// The core stops once at `main`, so that a channel which is ready by then loses nothing.
    main: Option<u64>,
    sampler: Option<Sampler>,
}

impl<'s> Running<'s> {
    pub fn new(mut core: Core<'s>, image: &Image) -> Result<Self> {
        let rtt = Channel::of(&mut core, image)?;
        // Two comparators are for the firmware's exit and its faults.
        let has_use = rtt.is_some() && core.available_breakpoint_units()? > 2;
        let main = image.symbol("main").filter(|_| has_use).map(|address| address & !1);
        main.map_or(Ok(()), |address| core.set_hw_breakpoint(address))?;
        let mut running = Self { core, host: Host::new(), rtt, main, sampler: None };
        running.catch_resets(true)?;
        Ok(running)
    }

    pub fn start_sampling(&mut self) -> Result<()> {
        self.sampler = Some(Sampler::new(&mut self.core)?);
        Ok(())
    }

    pub fn samples(&mut self) -> HashMap<u64, u64> {
        self.sampler.take().map(|sampler| sampler.counts).unwrap_or_default()
    }

    fn catch_resets(&mut self, is_on: bool) -> Result<()> {
        match (self.core.architecture(), is_on) {
            (Architecture::Arm, true) => self.core.enable_vector_catch(VectorCatchCondition::CoreReset)?,
            (Architecture::Arm, false) => self.core.disable_vector_catch(VectorCatchCondition::CoreReset)?,
            // A RISC-V debug module need not be able to. Its firmware then starts again, until the time runs out.
            (_, true) => _ = self.core.inner_mut().reset_catch_set(),
            (_, false) => _ = self.core.inner_mut().reset_catch_clear(),
        }
        Ok(())
    }
}

impl Machine for Running<'_> {
    fn read(&mut self, address: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.core.read(address, &mut bytes)?;
        Ok(bytes)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        Ok(self.core.write(address, bytes)?)
    }

    fn register(&mut self, register: Register) -> Result<u64> {
        let id = match register {
            Register::ProgramCounter => self.core.program_counter().id(),
            Register::General(number) => self.core.registers().core_register(number.into()).id(),
        };
        Ok(self.core.read_core_reg(id)?)
    }

    fn break_at(&mut self, address: u64) -> Result<()> {
        Ok(self.core.set_hw_breakpoint(address)?)
    }

    /// A chip has too few comparators for this.
    fn guard(&mut self, _: &[Range<u64>]) -> Result<()> {
        Ok(())
    }

    fn resume(&mut self, from: Option<u64>, limit: Duration, output: &mut dyn FnMut(Output)) -> Result<Stop> {
        if let Some(address) = from {
            self.core.write_core_reg(self.core.program_counter().id(), register_value(&self.core, address & !1))?;
        }
        self.core.run()?;
        let start = Instant::now();
        loop {
            let status = self.core.status().context("the probe lost the chip")?;
            if status == CoreStatus::Halted(HaltReason::Exception) {
                // No other exception is caught. What RTT has left is read as far as the reset spared it.
                _ = self.rtt.as_mut().map(|rtt| rtt.poll(&mut self.core, output));
                return Ok(Stop::Restart);
            }
            self.rtt.as_mut().map_or(Ok(()), |rtt| rtt.poll(&mut self.core, output))?;
            match status {
                CoreStatus::Halted(HaltReason::Breakpoint(BreakpointCause::Semihosting(command))) => {
                    match self.host.serve(&mut self.core, command, output)? {
                        Some(status) => return Ok(Stop::Exit(status)),
                        None => self.core.run()?,
                    }
                }
                CoreStatus::Halted(_) => {
                    let here = self.register(Register::ProgramCounter)?;
                    let Some(main) = self.main.take_if(|main| *main == here) else { return Ok(Stop::Breakpoint) };
                    self.core.clear_hw_breakpoint(main)?;
                    self.core.run()?;
                }
                CoreStatus::LockedUp => bail!("the core locked up: its fault handler faulted, or it has none"),
                _ => {
                    thread::sleep(POLL);
                    self.sampler.as_mut().map_or(Ok(()), |sampler| sampler.sample(&mut self.core))?;
                }
            }
            if start.elapsed() > limit || interrupt::has_come() {
                self.core.halt(HALT_LIMIT)?;
                return Ok(Stop::Timeout);
            }
        }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        // These outlast the run, and would stop the firmware when it next runs alone.
        _ = self.rtt.as_mut().map(|rtt| rtt.restore(&mut self.core));
        _ = self.catch_resets(false);
        _ = self.core.clear_all_hw_breakpoints();
    }
}
