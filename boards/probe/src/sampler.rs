//! Samples of the program counter of a core that runs.

use std::collections::HashMap;

use anyhow::Result;
use probe_rs::{Architecture, Core, CoreStatus, HaltReason, MemoryInterface};

use crate::HALT_LIMIT;

const DEMCR: u64 = 0xe000_edfc;
const TRACE_ENABLE: u32 = 1 << 24;
const DWT_PCSR: u64 = 0xe000_101c;
/// How many samples are read from that register between two looks at the core's state.
const BURST: usize = 16;

pub struct Sampler {
    /// How often each address was seen.
    pub counts: HashMap<u64, u64>,
    /// The core can be sampled as it runs.
    has_register: bool,
}

impl Sampler {
    /// For a core that is halted.
    pub fn new(core: &mut Core) -> Result<Self> {
        let mut has_register = false;
        if core.architecture() == Architecture::Arm {
            let control = core.read_word_32(DEMCR)?;
            core.write_word_32(DEMCR, control | TRACE_ENABLE)?;
            // It reads as zero where it is left out, and as all ones while the core is halted.
            has_register = core.read_word_32(DWT_PCSR)? != 0;
        }
        Ok(Self { counts: HashMap::new(), has_register })
    }

    /// Leaves the core running, unless it has stopped for a reason of its own.
    pub fn sample(&mut self, core: &mut Core) -> Result<()> {
        if self.has_register {
            for _ in 0..BURST {
                match core.read_word_32(DWT_PCSR)? {
                    u32::MAX => break,
                    address => *self.counts.entry(u64::from(address & !1)).or_default() += 1,
                }
            }
            return Ok(());
        }
        let address = core.halt(HALT_LIMIT)?.pc;
        if core.status()? == CoreStatus::Halted(HaltReason::Request) {
            *self.counts.entry(address).or_default() += 1;
            core.run()?;
        }
        Ok(())
    }
}
