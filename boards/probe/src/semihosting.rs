//! The host's side of semihosting: the console, the clock, and exit with a status. Calls on the host's files fail.
//!
//! probe-rs says which call it is. The arguments are read here, since it takes them for 32-bit words and for UTF-8.

use std::time::{Instant, SystemTime};

use anyhow::{Result, ensure};
use lathe_boards::Output;
use probe_rs::{Core, MemoryInterface, RegisterValue, semihosting::SemihostingCommand as Command};

const SYS_WRITEC: u64 = 0x03;
const SYS_ISTTY: u32 = 0x09;
const SYS_CLOCK: u32 = 0x10;
const SYS_HEAPINFO: u32 = 0x16;
const SYS_EXIT: u64 = 0x18;
const APPLICATION_EXIT: u64 = 0x2_0026;
const ENOSYS: i64 = 38;
const FAILURE: i64 = -1;

const OUTPUT: i64 = 1;
const ERRORS: i64 = 2;
const INPUT: i64 = 3;
const FEATURE_FILE: i64 = 4;

const FEATURE_PATH: &[u8] = b":semihosting-features";
/// The mark, and the bits for an exit with a status and for standard error. Without the first, newlib drops the status.
const FEATURES: &[u8] = b"SHFB\x03";

/// A length beyond this is a wild argument.
const LONGEST_WRITE: u64 = 16 << 20;

pub struct Host {
    started: Instant,
    /// How far the features have been read.
    position: usize,
}

impl Host {
    pub fn new() -> Self {
        Self { started: Instant::now(), position: 0 }
    }

    /// Serves a call, and gives the status if it was the last.
    pub fn serve(&mut self, core: &mut Core, command: Command, output: &mut dyn FnMut(Output)) -> Result<Option<i32>> {
        let [first, second] = [0, 1].map(|index| core.registers().argument_register(index).id());
        // probe-rs leaves the operation in its register for the calls that give no answer.
        let (operation, pointer): (u64, u64) = (core.read_core_reg(first)?, core.read_core_reg(second)?);
        let answer = match command {
            Command::ExitSuccess | Command::ExitError(_) => {
                let is_plain = operation == SYS_EXIT && !core.is_64_bit();
                let [reason, status] = if is_plain { [pointer, 0] } else { words(core, pointer)? };
                return Ok(Some(if reason == APPLICATION_EXIT { status as i32 } else { 1 }));
            }
            Command::WriteConsole(_) => {
                let text = if operation == SYS_WRITEC { bytes(core, pointer, 1)? } else { string(core, pointer)? };
                output(Output::Console(&text));
                return Ok(None);
            }
            Command::Open(_) => self.open(core, pointer)?,
            Command::Write(_) => write(core, pointer, output)?,
            Command::Read(_) => self.read(core, pointer)?,
            Command::Seek(_) => match words(core, pointer)? {
                [handle, position] if handle as i64 == FEATURE_FILE => {
                    self.position = position.min(FEATURES.len() as u64) as usize;
                    0
                }
                _ => FAILURE,
            },
            Command::FileLength(_) => match handle(core, pointer)? {
                FEATURE_FILE => FEATURES.len() as i64,
                OUTPUT..=INPUT => 0,
                _ => FAILURE,
            },
            Command::Close(_) => 0,
            Command::Time(_) => SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() as i64),
            Command::Errno(_) => ENOSYS,
            Command::Unknown(call) => match call.operation {
                SYS_ISTTY => (OUTPUT..=INPUT).contains(&handle(core, pointer)?).into(),
                SYS_CLOCK => self.started.elapsed().as_millis() as i64 / 10,
                // The block stays as it is, so the C library takes its limits from the linker script.
                SYS_HEAPINFO => 0,
                _ => FAILURE,
            },
            _ => FAILURE,
        };
        core.write_core_reg(first, register_value(core, answer as u64))?;
        Ok(None)
    }

    fn open(&mut self, core: &mut Core, pointer: u64) -> Result<i64> {
        let [path, mode, length] = words(core, pointer)?;
        Ok(match (&bytes(core, path, length.min(FEATURE_PATH.len() as u64 + 1))?[..], mode) {
            (b":tt", 0..4) => INPUT,
            (b":tt", 4..8) => OUTPUT,
            (b":tt", 8..12) => ERRORS,
            (FEATURE_PATH, 0..2) => {
                self.position = 0;
                FEATURE_FILE
            }
            _ => FAILURE,
        })
    }

    /// Gives the number of bytes that it did not read. Standard input is at its end.
    fn read(&mut self, core: &mut Core, pointer: u64) -> Result<i64> {
        let [handle, buffer, length] = words(core, pointer)?;
        let rest = if handle as i64 == FEATURE_FILE { &FEATURES[self.position..] } else { &[] };
        let part = &rest[..length.min(rest.len() as u64) as usize];
        core.write_8(buffer, part)?;
        self.position += part.len();
        Ok((length - part.len() as u64) as i64)
    }
}

/// Gives the number of bytes that it did not write.
fn write(core: &mut Core, pointer: u64, output: &mut dyn FnMut(Output)) -> Result<i64> {
    let [handle, buffer, length] = words(core, pointer)?;
    let text = bytes(core, buffer, length)?;
    output(if handle as i64 == ERRORS { Output::Errors(&text) } else { Output::Console(&text) });
    Ok(0)
}

/// A value in the width of the core's registers.
pub fn register_value(core: &Core, value: u64) -> RegisterValue {
    if core.is_64_bit() { value.into() } else { (value as u32).into() }
}

fn words<const N: usize>(core: &mut Core, pointer: u64) -> Result<[u64; N]> {
    let size = if core.is_64_bit() { 8 } else { 4 };
    let block = bytes(core, pointer, (N * size) as u64)?;
    let word =
        |index: usize| block[index * size..][..size].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    Ok(std::array::from_fn(word))
}

fn handle(core: &mut Core, pointer: u64) -> Result<i64> {
    words(core, pointer).map(|[handle]| handle as i64)
}

fn bytes(core: &mut Core, address: u64, length: u64) -> Result<Vec<u8>> {
    ensure!(length <= LONGEST_WRITE, "the firmware asks to write {length} bytes at once, which is more than 16 MiB");
    let mut bytes = vec![0; length as usize];
    core.read(address, &mut bytes)?;
    Ok(bytes)
}

/// Reads up to a zero, in aligned blocks so as not to pass the end of memory.
fn string(core: &mut Core, start: u64) -> Result<Vec<u8>> {
    const BLOCK: u64 = 64;
    let mut text = Vec::new();
    loop {
        let address = start + text.len() as u64;
        let block = bytes(core, address, BLOCK - address % BLOCK)?;
        text.extend(block.iter().take_while(|&&byte| byte != 0));
        if block.contains(&0) {
            return Ok(text);
        }
    }
}
