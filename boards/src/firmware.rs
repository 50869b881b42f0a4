//! Building firmware: objects, the board's start-up code and its memory map, linked in memory.

use std::fmt;

use anyhow::{Result, bail};
use lathe_driver::{Diagnostic, LinkFiles, LinkInput, LinkOptions, NoIncludes, Options, Target, Translation};

use crate::{Board, Console, Counter, Image};

const SCRIPT: &str = "<board>.ld";

/// Errors in a user's files. Each already says where it is, so it is printed as it stands.
#[derive(Debug)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl fmt::Display for Diagnostics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}

/// The object or text that a translation made, or its errors.
pub fn output_of(translation: Translation) -> Result<Vec<u8>> {
    Ok(translation.output.ok_or(Diagnostics(translation.diagnostics))?)
}

/// The parts of one executable.
#[derive(Clone)]
pub struct Firmware<'b> {
    board: &'b Board,
    files: Vec<(String, Vec<u8>)>,
}

impl<'b> Firmware<'b> {
    /// The board's start-up code, which calls `main` and tells time by `counter`.
    pub fn new(board: &'b Board, counter: Counter) -> Result<Self> {
        let source = match board.target {
            Target::CortexM55 => include_str!("../start/arm.s"),
            Target::Rv64gcv | Target::Rv32gcv => include_str!("../start/riscv.s"),
            Target::Power9 => include_str!("../start/power9.s"),
            Target::Ppc32 => include_str!("../start/ppc32.s"),
            target => bail!("there is no start-up code for {target}"),
        };
        let mut options = board.options();
        let mut define = |name: &str, value: u64| options.symbols.push((name.into(), value as i64));
        define(&format!("COUNT_WITH_{}", counter.name().to_uppercase()), 1);
        if let Console::Uart { address } = board.console {
            define("UART", address);
        }
        if let Some(store) = board.power_off {
            define("POWER_OFF", store.address);
            define("POWER_OFF_VALUE", store.value.into());
        }
        let regions = [("code", board.memory.code), ("data", board.memory.data)]
            .map(|(name, region)| format!("{name} : ORIGIN = {:#x}, LENGTH = {:#x}", region.origin, region.length));
        let script = format!("MEMORY {{ {} }} {}", regions.join(" "), include_str!("../start/firmware.ld"));
        let mut firmware = Self { board, files: vec![(SCRIPT.into(), script.into())] };
        firmware.assemble("<start-up>", source, &options)?;
        Ok(firmware)
    }

    /// Adds an object or an archive.
    pub fn add(&mut self, name: &str, contents: Vec<u8>) {
        self.files.push((name.into(), contents));
    }

    /// Adds a source that includes no other file.
    pub fn assemble(&mut self, name: &str, source: &str, options: &Options) -> Result<()> {
        self.add(name, output_of(lathe_driver::assemble(name, source.as_bytes(), options, &mut NoIncludes))?);
        Ok(())
    }

    /// Links the parts, leaving out the sections that nothing uses.
    pub fn link(&self) -> Result<Image> {
        self.link_with(LinkOptions::default())
    }

    pub(crate) fn link_with(&self, mut options: LinkOptions) -> Result<Image> {
        options.target = Some(self.board.target);
        options.gc_sections = true;
        options.page_size = Some(1);
        options.inputs.push(LinkInput::Script(SCRIPT.into()));
        options.inputs.extend(self.files[1..].iter().map(|(name, _)| LinkInput::File(name.clone())));
        let linked = lathe_driver::link(&options, self);
        Image::parse(linked.executable.ok_or(Diagnostics(linked.diagnostics))?)
    }
}

impl LinkFiles for Firmware<'_> {
    fn read(&self, path: &str) -> Result<Option<&[u8]>, String> {
        Ok(self.files.iter().find(|(name, _)| name == path).map(|(_, contents)| &contents[..]))
    }
}
