//! Armv8-M's debug registers, played on top of QEMU's debug stub.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use anyhow::Result;
use lathe_boards::Emulator;

use crate::probe::Port;

const DWT_PCSR: u64 = 0xe000_101c;
const FP_CTRL: u64 = 0xe000_2000;
const FP_COMP: std::ops::Range<u64> = 0xe000_2008..0xe000_2018;
const AIRCR: u64 = 0xe000_ed0c;
const DFSR: u64 = 0xe000_ed30;
const DHCSR: u64 = 0xe000_edf0;
const DCRSR: u64 = 0xe000_edf4;
const DCRDR: u64 = 0xe000_edf8;
const DEMCR: u64 = 0xe000_edfc;

const DEBUG_KEY: u32 = 0xa05f;

const HALTED_ON_REQUEST: u32 = 1;
const HALTED_AT_BREAKPOINT: u32 = 2;
const HALTED_AT_VECTOR: u32 = 8;

const SP: u8 = 13;
const LR: u8 = 14;
const PC: u8 = 15;
const XPSR: u8 = 25;

pub struct DebugUnit {
    emulator: Emulator,
    registers: BTreeMap<u64, u32>,
    is_running: bool,
    /// QEMU would execute a `bkpt` itself, so each has a breakpoint on it.
    traps: BTreeSet<u32>,
    planted: BTreeSet<u32>,
}

impl DebugUnit {
    pub fn new(emulator: Emulator, traps: BTreeSet<u32>) -> Result<Self> {
        let mut unit =
            Self { emulator, registers: BTreeMap::new(), is_running: false, traps, planted: BTreeSet::new() };
        // Blank memory would lock the core up: a stack, a reset vector and `b .`.
        unit.write(0, &[0x2000_1000, 9, 0xe7fe].map(u32::to_le_bytes).concat())?;
        unit.reset()?;
        Ok(unit)
    }
}

impl Port for DebugUnit {
    fn read(&mut self, address: u64, length: usize) -> Result<Vec<u8>> {
        if self.is_running
            && let Some(reply) = self.emulator.remote.receive(Duration::from_micros(100))?
        {
            self.stopped(&reply);
        }
        let word = match address {
            DHCSR => 1 << 16 | u32::from(!self.is_running) << 17 | self.get(DHCSR) & 0xf,
            DWT_PCSR if self.get(DEMCR) & 1 << 24 == 0 => 0,
            DWT_PCSR if !self.is_running => u32::MAX,
            DWT_PCSR => self.paused(|unit| unit.core_register(PC))?,
            FP_CTRL => 1 << 28 | 4 << 4 | self.get(FP_CTRL) & 1,
            _ if [DFSR, DCRDR, DEMCR].contains(&address) || FP_COMP.contains(&address) => self.get(address),
            _ => return self.paused(|unit| unit.emulator.remote.read(address, length)),
        };
        Ok(word.to_le_bytes().into())
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        if address < 0xe000_0000 {
            return self.paused(|unit| unit.emulator.remote.write(address, bytes));
        }
        let word = u32::from_le_bytes(bytes.try_into()?);
        if address == DHCSR && word >> 16 != DEBUG_KEY {
            return Ok(());
        }
        let old = self.registers.insert(address, word).unwrap_or(0);
        match address {
            DFSR => _ = self.registers.insert(DFSR, old & !word),
            AIRCR if word & 4 != 0 => self.reset()?,
            DHCSR if word & 2 != 0 => self.halt()?,
            DHCSR if !self.is_running => self.resume(word & 4 != 0)?,
            DCRSR => {
                let number = match word & 0x7f {
                    number @ 0..16 => number as u8,
                    16 => XPSR,
                    17 => SP,
                    _ => return Ok(()),
                };
                if word & 1 << 16 != 0 {
                    self.set_core_register(number, self.get(DCRDR))?;
                } else {
                    let value = self.core_register(number)?;
                    self.registers.insert(DCRDR, value);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl DebugUnit {
    fn get(&self, address: u64) -> u32 {
        self.registers.get(&address).copied().unwrap_or(0)
    }

    fn core_register(&mut self, number: u8) -> Result<u32> {
        Ok(u32::from_le_bytes(self.emulator.remote.register(number)?[..].try_into()?))
    }

    fn set_core_register(&mut self, number: u8, value: u32) -> Result<()> {
        self.emulator.remote.order(&format!("P{number:x}={}", hex::encode(value.to_le_bytes())))
    }

    fn halted(&mut self, reason: u32) {
        self.is_running = false;
        *self.registers.entry(DFSR).or_default() |= reason;
    }

    fn stopped(&mut self, reply: &str) {
        match &reply[..3] {
            "T05" => self.halted(HALTED_AT_BREAKPOINT),
            "T03" => {
                assert!(self.get(DEMCR) & 1 != 0, "the firmware reset the chip, and nothing caught it");
                self.halted(HALTED_AT_VECTOR);
            }
            _ => {}
        }
    }

    /// Stops the core, and says whether it was running until then.
    fn pause(&mut self) -> Result<bool> {
        if self.is_running {
            let reply = self.emulator.remote.interrupt()?;
            self.stopped(&reply);
        }
        Ok(self.is_running)
    }

    fn paused<T>(&mut self, access: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let was_running = self.pause()?;
        let result = access(self);
        if was_running {
            self.emulator.remote.send("c")?;
        }
        result
    }

    fn halt(&mut self) -> Result<()> {
        if self.pause()? {
            self.halted(HALTED_ON_REQUEST);
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<()> {
        self.halt()?;
        for (number, vector) in [(SP, 0), (PC, 4)] {
            let value = u32::from_le_bytes(self.read(vector, 4)?[..].try_into()?);
            self.set_core_register(number, value)?;
        }
        self.set_core_register(XPSR, 1 << 24)
    }

    fn is_trap(&mut self, address: u32) -> bool {
        self.emulator.remote.read(address.into(), 2).is_ok_and(|bytes| bytes[1] == 0xbe)
    }

    fn resume(&mut self, is_step: bool) -> Result<()> {
        let (here, link) = (self.core_register(PC)?, self.core_register(LR)? & !1);
        if self.is_trap(here) {
            self.halted(HALTED_AT_BREAKPOINT);
            return Ok(());
        } else if is_step {
            self.emulator.remote.ask("s")?;
            self.halted(HALTED_ON_REQUEST);
            return Ok(());
        }
        let comparators = FP_COMP.step_by(4).map(|address| self.get(address));
        let enabled = comparators.filter(|comparator| comparator & self.get(FP_CTRL) & 1 != 0);
        let mut wanted: BTreeSet<u32> = enabled.map(|comparator| comparator & !1).chain(self.traps.clone()).collect();
        // A flash algorithm returns to a `bkpt`.
        wanted.extend(self.is_trap(link).then_some(link));
        for address in wanted.symmetric_difference(&self.planted) {
            let verb = if wanted.contains(address) { 'Z' } else { 'z' };
            self.emulator.remote.order(&format!("{verb}0,{address:x},2"))?;
        }
        (self.planted, self.is_running) = (wanted, true);
        self.emulator.remote.send("c")
    }
}
