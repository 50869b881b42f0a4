//! Showing what firmware prints, with defmt's frames decoded.

use std::io::{self, Write};

use anyhow::Result;
use defmt_decoder::{DecodeError, Locations, StreamDecoder, Table};

use crate::{Image, Output};

/// Turns a firmware's output into text.
pub struct Log<'t> {
    decoder: Option<Box<dyn StreamDecoder + Send + Sync + 't>>,
    can_recover: bool,
    locations: Locations,
    /// Firmware that has RTT sends its frames there, and other firmware through semihosting.
    has_rtt: bool,
}

impl<'t> Log<'t> {
    /// The firmware's format strings, if it uses defmt.
    pub fn strings(image: &Image) -> Result<Option<Table>> {
        Table::parse(&image.elf)
    }

    /// For firmware with these [strings](Self::strings).
    pub fn new(image: &Image, strings: Option<&'t Table>) -> Self {
        Self {
            decoder: strings.map(Table::new_stream_decoder),
            can_recover: strings.is_some_and(|table| table.encoding().can_recover()),
            locations: strings.and_then(|table| table.get_locations(&image.elf).ok()).unwrap_or_default(),
            has_rtt: image.symbol("_SEGGER_RTT").is_some(),
        }
    }

    /// Whether the firmware logs through RTT.
    pub fn has_rtt(&self) -> bool {
        self.has_rtt
    }

    /// Writes the text to `out`, and errors to standard error. A reader that has gone away does not stop the firmware.
    pub fn show(&mut self, output: Output, out: &mut dyn Write) {
        _ = match output {
            Output::Errors(bytes) => io::stderr().write_all(bytes),
            Output::Console(bytes) if self.has_rtt => out.write_all(bytes),
            Output::Console(bytes) | Output::Rtt(bytes) => self.decode(bytes, out),
        };
        _ = out.flush();
    }

    fn decode(&mut self, bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let Some(decoder) = &mut self.decoder else { return out.write_all(bytes) };
        decoder.received(bytes);
        loop {
            match decoder.decode() {
                Ok(frame) => {
                    let place = self.locations.get(&frame.index());
                    let place = place.map(|it| format!(" ({}:{})", it.file.display(), it.line)).unwrap_or_default();
                    writeln!(out, "{}{place}", frame.display(false))?;
                }
                Err(DecodeError::UnexpectedEof) => return Ok(()),
                Err(DecodeError::Malformed) if self.can_recover => {
                    _ = writeln!(io::stderr(), "lathe: warning: a defmt frame is damaged");
                }
                Err(DecodeError::Malformed) => break,
            }
        }
        _ = writeln!(
            io::stderr(),
            "lathe: warning: a defmt frame is damaged, so the rest of the log cannot be decoded"
        );
        self.decoder = None;
        Ok(())
    }
}
