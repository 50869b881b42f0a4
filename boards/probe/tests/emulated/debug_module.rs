//! A RISC-V debug module with abstract commands, a system bus and no triggers, played on top of QEMU's debug stub.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use anyhow::Result;
use lathe_boards::Emulator;

use crate::probe::Port;

const DATA0: u64 = 0x04;
const DATA1: u64 = 0x05;
const DMCONTROL: u64 = 0x10;
const DMSTATUS: u64 = 0x11;
const ABSTRACTCS: u64 = 0x16;
const COMMAND: u64 = 0x17;
const SBCS: u64 = 0x38;
const SBADDRESS0: u64 = 0x39;
const SBDATA0: u64 = 0x3c;

const MISA: u32 = 0x301;
const TSELECT: u32 = 0x7a0;
const DCSR: u32 = 0x7b0;
const DPC: u32 = 0x7b1;
const GENERAL: u32 = 0x1000;
const PC: u8 = 32;

/// Values of `dcsr.cause`.
const AT_EBREAK: u32 = 1;
const ON_REQUEST: u32 = 3;
const AFTER_STEP: u32 = 4;

/// What this chip boots from is no concern of firmware in RAM.
const BOOT_ROM: u64 = 0;

pub struct DebugModule {
    emulator: Emulator,
    registers: BTreeMap<u64, u32>,
    word_bytes: usize,
    dcsr: u32,
    /// Nothing while the hart runs.
    cause: Option<u32>,
}

impl DebugModule {
    /// QEMU would execute an `ebreak` itself, so each of `traps` gets a breakpoint.
    pub fn new(mut emulator: Emulator, traps: BTreeSet<u32>) -> Result<Self> {
        traps.iter().try_for_each(|address| emulator.remote.order(&format!("Z0,{address:x},2")))?;
        let word_bytes = emulator.remote.register(PC)?.len();
        Ok(Self { emulator, registers: BTreeMap::new(), word_bytes, dcsr: 0, cause: Some(ON_REQUEST) })
    }

    fn get(&self, register: u64) -> u32 {
        self.registers.get(&register).copied().unwrap_or(0)
    }

    fn set_register(&mut self, number: u8, value: u64) -> Result<()> {
        self.emulator.remote.order(&format!("P{number:x}={}", hex::encode(&value.to_le_bytes()[..self.word_bytes])))
    }

    fn control(&mut self, word: u32) -> Result<()> {
        let [halts, resumes, resets] = [31, 30, 29].map(|bit| word >> bit & 1 != 0);
        if halts && self.cause.is_none() {
            self.emulator.remote.interrupt()?;
            self.cause = Some(ON_REQUEST);
        }
        if resets {
            self.set_register(PC, BOOT_ROM)?;
        } else if resumes && self.dcsr & 4 != 0 {
            self.emulator.remote.ask("s")?;
            self.cause = Some(AFTER_STEP);
        } else if resumes {
            self.emulator.remote.send("c")?;
            self.cause = None;
        }
        Ok(())
    }

    fn access_register(&mut self, command: u32) -> Result<()> {
        let (number, writes) = (command & 0xffff, command >> 16 & 1 != 0);
        let given = u64::from(self.get(DATA1)) << 32 | u64::from(self.get(DATA0));
        let in_qemu = if number == DPC { Some(PC) } else { number.checked_sub(GENERAL).map(|index| index as u8) };
        let value = match (in_qemu, number) {
            (Some(index), _) if writes => return self.set_register(index, given),
            (Some(index), _) => {
                let bytes = self.emulator.remote.register(index)?;
                bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
            }
            (_, DCSR) if writes => {
                self.dcsr = given as u32 & !(7 << 6);
                given
            }
            (_, DCSR) => (self.dcsr | self.cause.unwrap_or(0) << 6).into(),
            (_, MISA) => 1 << 2,
            // Another index than was written says that there is no such trigger.
            (_, TSELECT) => 1,
            _ => 0,
        };
        self.registers.extend([(DATA0, value as u32), (DATA1, (value >> 32) as u32)]);
        Ok(())
    }

    /// Reads memory into the data register, or writes it from there.
    fn access_bus(&mut self, writes: bool) -> Result<()> {
        let (address, size) = (self.get(SBADDRESS0), 1 << (self.get(SBCS) >> 17 & 7));
        let mut data = self.get(SBDATA0).to_le_bytes();
        if writes {
            self.emulator.remote.write(address.into(), &data[..size])?;
        } else {
            data[..size].copy_from_slice(&self.emulator.remote.read(address.into(), size)?);
        }
        self.registers.extend([(SBDATA0, u32::from_le_bytes(data)), (SBADDRESS0, address + size as u32)]);
        Ok(())
    }
}

impl Port for DebugModule {
    fn read(&mut self, address: u64, _: usize) -> Result<Vec<u8>> {
        if self.cause.is_none() && self.emulator.remote.receive(Duration::from_micros(100))?.is_some() {
            self.cause = Some(AT_EBREAK);
        }
        let register = address / 4;
        let word = match register {
            // There is one hart, so none can be selected.
            DMCONTROL => self.get(DMCONTROL) & (1 << 29 | 1),
            // Version 0.13, authenticated, and with every reset and resumption done.
            DMSTATUS => 2 | 1 << 7 | 0xf << 16 | if self.cause.is_some() { 3 << 8 } else { 3 << 10 },
            ABSTRACTCS => 2,
            // Version 1, with 32 bits of address and accesses of 8 to 32 bits.
            SBCS => 1 << 29 | 32 << 5 | 7,
            _ => self.get(register),
        };
        if register == SBDATA0 && self.get(SBCS) & 1 << 15 != 0 {
            self.access_bus(false)?;
        }
        Ok(word.to_le_bytes().into())
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let (register, word) = (address / 4, u32::from_le_bytes(bytes.try_into()?));
        self.registers.insert(register, word);
        match register {
            DMCONTROL => self.control(word),
            COMMAND => self.access_register(word),
            SBADDRESS0 if self.get(SBCS) & 1 << 20 != 0 => self.access_bus(false),
            SBDATA0 => self.access_bus(true),
            _ => Ok(()),
        }
    }
}
