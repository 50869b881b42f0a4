//! The client's side of GDB's remote protocol, as far as QEMU needs it.

use std::{
    io::{BufRead, BufReader, ErrorKind, Read, Write},
    net::TcpStream,
    time::Duration,
};

use anyhow::{Context, Result, ensure};

/// QEMU's packets hold 4096 characters.
const BYTES_PER_PACKET: usize = 2000;

const REPLY_LIMIT: Duration = Duration::from_secs(30);

/// A connection to a debug stub.
pub struct Remote(BufReader<TcpStream>);

impl Remote {
    pub(super) fn new(stream: TcpStream) -> Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        let mut remote = Self(BufReader::new(stream));
        // QEMU gives single registers only to a client that has asked for their description.
        remote.ask("qXfer:features:read:target.xml:0,1")?;
        Ok(remote)
    }

    /// Sends a packet, after acknowledging the last reply.
    pub fn send(&mut self, packet: &str) -> Result<()> {
        let checksum = packet.bytes().fold(0, u8::wrapping_add);
        Ok(self.0.get_mut().write_all(format!("+${packet}#{checksum:02x}").as_bytes())?)
    }

    /// The next packet, if one starts within `limit`.
    pub fn receive(&mut self, limit: Duration) -> Result<Option<String>> {
        self.0.get_ref().set_read_timeout(Some(limit))?;
        match self.0.skip_until(b'$') {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => return Ok(None),
            other => other?,
        };
        self.0.get_ref().set_read_timeout(Some(REPLY_LIMIT))?;
        let mut packet = Vec::new();
        self.0.read_until(b'#', &mut packet)?;
        self.0.read_exact(&mut [0; 2]).context("QEMU has ended")?;
        packet.pop();
        Ok(Some(String::from_utf8(packet)?))
    }

    fn reply(&mut self) -> Result<String> {
        self.receive(REPLY_LIMIT)?.context("QEMU's debug stub does not answer")
    }

    /// Sends a packet and gives the reply.
    pub fn ask(&mut self, packet: &str) -> Result<String> {
        self.send(packet)?;
        self.reply()
    }

    /// Sends a packet that must succeed.
    pub fn order(&mut self, packet: &str) -> Result<()> {
        let reply = self.ask(packet)?;
        ensure!(reply == "OK", "QEMU answered `{reply}` to `{packet:.30}`");
        Ok(())
    }

    /// Stops a running processor, and gives the packet that says why it stopped.
    pub fn interrupt(&mut self) -> Result<String> {
        self.0.get_mut().write_all(&[3])?;
        self.reply()
    }

    /// The bytes of the register with this number.
    pub fn register(&mut self, index: u8) -> Result<Vec<u8>> {
        Ok(hex::decode(self.ask(&format!("p{index:x}"))?)?)
    }

    /// Reads memory.
    pub fn read(&mut self, address: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length);
        for done in (0..length).step_by(BYTES_PER_PACKET) {
            let start = address + done as u64;
            let reply = self.ask(&format!("m{start:x},{:x}", BYTES_PER_PACKET.min(length - done)))?;
            bytes.extend(hex::decode(reply).ok().with_context(|| format!("there is no memory at {start:#x}"))?);
        }
        Ok(bytes)
    }

    /// Writes memory.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let mut chunks = bytes.chunks(BYTES_PER_PACKET).zip((address..).step_by(BYTES_PER_PACKET));
        chunks
            .try_for_each(|(chunk, start)| self.order(&format!("M{start:x},{:x}:{}", chunk.len(), hex::encode(chunk))))
    }
}
