//! QEMU's machine protocol. Only its events tell a reset from a power-off, since QEMU ends with status 0 after both.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    time::Duration,
};

use anyhow::{Context, Result};
use serde_json::Value;

pub struct Monitor(BufReader<TcpStream>);

impl Monitor {
    /// Asks for events, and waits until they are sure to come.
    pub fn new(mut stream: TcpStream, patience: Duration) -> Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(Some(patience))?;
        stream.write_all(b"{\"execute\": \"qmp_capabilities\"}\n")?;
        let mut monitor = Self(BufReader::new(stream));
        monitor.messages().find(|message| message.get("return").is_some()).context("QEMU's monitor does not answer")?;
        Ok(monitor)
    }

    fn messages(&mut self) -> impl Iterator<Item = Value> {
        (&mut self.0).lines().map_while(|line| serde_json::from_str(&line.ok()?).ok())
    }

    /// Asks QEMU to end, and waits until it hangs up. It may have done so already.
    pub fn quit(&mut self) {
        _ = self.0.get_mut().write_all(b"{\"execute\": \"quit\"}\n");
        self.messages().for_each(drop);
    }

    /// For a QEMU that has ended.
    pub fn saw_reset(&mut self) -> bool {
        self.messages().any(|message| message["event"] == "SHUTDOWN" && message["data"]["reason"] == "guest-reset")
    }
}
