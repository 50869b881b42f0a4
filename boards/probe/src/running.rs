//! A core that runs firmware, with its RTT channel and its semihosting calls served.

use std::{
    num::NonZeroU32,
    ops::Range,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use lathe_boards::{Image, Machine, Output, Register, Stop};
use probe_rs::{
    BreakpointCause, Core, CoreStatus, HaltReason, MemoryInterface, RegisterValue, rtt::Rtt,
    semihosting::SemihostingCommand,
};

use crate::HALT_LIMIT;

const POLL: Duration = Duration::from_millis(1);

const STANDARD_OUTPUT: NonZeroU32 = NonZeroU32::new(1).unwrap();
const STANDARD_ERROR: NonZeroU32 = NonZeroU32::new(2).unwrap();

pub struct Running<'s> {
    core: Core<'s>,
    rtt_address: Option<u64>,
    rtt: Option<Rtt>,
}

impl<'s> Running<'s> {
    pub fn new(mut core: Core<'s>, image: &Image) -> Result<Self> {
        let rtt_address = image.symbol("_SEGGER_RTT");
        let is_loaded = |address: u64| {
            image.segments.iter().any(|segment| address.wrapping_sub(segment.address) < segment.bytes.len() as u64)
        };
        // RAM may still hold the last run's control block, and its log.
        if let Some(address) = rtt_address.filter(|&address| !is_loaded(address)) {
            core.write_8(address, &[0; 16])?;
        }
        Ok(Self { core, rtt_address, rtt: None })
    }

    fn read_rtt(&mut self, output: &mut dyn FnMut(Output)) -> Result<()> {
        if self.rtt.is_none() {
            // This fails until the firmware has set the block up.
            self.rtt = self.rtt_address.and_then(|address| Rtt::attach_at(&mut self.core, address).ok());
        }
        if let Some(channel) = self.rtt.as_mut().and_then(|rtt| rtt.up_channel(0)) {
            let mut buffer = vec![0; channel.buffer_size()];
            let length = channel.read(&mut self.core, &mut buffer).context("cannot read the RTT channel")?;
            output(Output::Rtt(&buffer[..length]));
        }
        Ok(())
    }

    /// Serves a call, and gives the status if it was the last. Calls on the host's files fail.
    fn serve(&mut self, command: SemihostingCommand, output: &mut dyn FnMut(Output)) -> Result<Option<i32>> {
        let core = &mut self.core;
        match command {
            SemihostingCommand::ExitSuccess => return Ok(Some(0)),
            SemihostingCommand::ExitError(details) => return Ok(Some(details.exit_status.unwrap_or(1) as i32)),
            SemihostingCommand::WriteConsole(request) => output(Output::Console(request.read(core)?.as_bytes())),
            SemihostingCommand::Open(request) if request.path(core)? == ":tt" => {
                let handle = if request.mode().starts_with('a') { STANDARD_ERROR } else { STANDARD_OUTPUT };
                request.respond_with_handle(core, handle)?;
            }
            SemihostingCommand::Write(request) => {
                let bytes = request.read(core)?;
                let is_error = request.file_handle() == STANDARD_ERROR.get();
                output(if is_error { Output::Errors(&bytes) } else { Output::Console(&bytes) });
                request.write_status(core, 0)?;
            }
            SemihostingCommand::Close(request) => request.success(core)?,
            _ => {}
        }
        Ok(None)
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
            let value = if self.core.is_64_bit() { RegisterValue::U64(address) } else { (address as u32 & !1).into() };
            self.core.write_core_reg(self.core.program_counter().id(), value)?;
        }
        self.core.run()?;
        let start = Instant::now();
        loop {
            let status = self.core.status().context("the probe lost the chip")?;
            self.read_rtt(output)?;
            match status {
                CoreStatus::Halted(HaltReason::Breakpoint(BreakpointCause::Semihosting(command))) => {
                    match self.serve(command, output)? {
                        Some(status) => return Ok(Stop::Exit(status)),
                        None => self.core.run()?,
                    }
                }
                CoreStatus::Halted(_) => return Ok(Stop::Breakpoint),
                CoreStatus::LockedUp => bail!("the core locked up: its fault handler faulted, or it has none"),
                _ => thread::sleep(POLL),
            }
            if start.elapsed() > limit {
                self.core.halt(HALT_LIMIT)?;
                return Ok(Stop::Timeout);
            }
        }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        // Breakpoints outlast a reset, and would stop the firmware when it next runs alone.
        _ = self.core.clear_all_hw_breakpoints();
    }
}
