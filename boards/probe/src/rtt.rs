//! The firmware's first RTT channel. While the host reads it, a full buffer makes the firmware wait.

use anyhow::{Context, Result};
use lathe_boards::{Image, Output};
use probe_rs::{
    Core, MemoryInterface,
    rtt::{ChannelMode, Rtt},
};

pub struct Channel {
    address: u64,
    block: Option<Rtt>,
    /// What the firmware chose. Left to block, it would hang once nothing reads.
    own_mode: Option<ChannelMode>,
}

impl Channel {
    pub fn of(core: &mut Core, image: &Image) -> Result<Option<Self>> {
        let Some(address) = image.symbol("_SEGGER_RTT") else { return Ok(None) };
        // RAM may still hold the last run's control block, and its log.
        if !image.segments.iter().any(|segment| (segment.address..segment.end()).contains(&address)) {
            core.write_8(address, &[0; 16])?;
        }
        Ok(Some(Self { address, block: None, own_mode: None }))
    }

    pub fn poll(&mut self, core: &mut Core, output: &mut dyn FnMut(Output)) -> Result<()> {
        if self.block.is_none() {
            // This fails until the firmware has set the block up.
            self.block = Rtt::attach_at(core, self.address).ok();
        }
        let Some(channel) = self.block.as_mut().and_then(|block| block.up_channel(0)) else { return Ok(()) };
        // The firmware may choose its mode at any time.
        if let Some(mode) = channel.mode(core).ok().filter(|&mode| mode != ChannelMode::BlockIfFull) {
            self.own_mode = Some(mode);
            channel.set_mode(core, ChannelMode::BlockIfFull)?;
        }
        let mut buffer = vec![0; channel.buffer_size()];
        let length = channel.read(core, &mut buffer).context("cannot read the RTT channel")?;
        output(Output::Rtt(&buffer[..length]));
        Ok(())
    }

    pub fn restore(&mut self, core: &mut Core) -> Result<()> {
        let channel = self.block.as_mut().and_then(|block| block.up_channel(0));
        Ok(channel.zip(self.own_mode.take()).map_or(Ok(()), |(channel, mode)| channel.set_mode(core, mode))?)
    }
}
