//! Board files. A file that opens in one release must open in every later one, so new keys need defaults.

use std::{fs, ops::Range, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use lathe_driver::{Diagnostic, Options, Severity, Target};
use serde::{Deserialize, Deserializer, de::Error};
use toml::Spanned;

use crate::{Diagnostics, Family};

/// The newest version of the file format.
const FORMAT: u32 = 1;

const BUILT_IN: &[(&str, &str)] = &[
    ("an547", include_str!("../builtin/an547.toml")),
    ("virt-rv64", include_str!("../builtin/virt-rv64.toml")),
    ("virt-rv32", include_str!("../builtin/virt-rv32.toml")),
    ("pseries", include_str!("../builtin/pseries.toml")),
    ("ppce500", include_str!("../builtin/ppce500.toml")),
    ("stm32n6", include_str!("../builtin/stm32n6.toml")),
    ("ra8", include_str!("../builtin/ra8.toml")),
];

/// A processor with its memory and console, and the ways to run firmware on it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    /// The file's name without its extension.
    #[serde(skip)]
    pub name: String,
    #[serde(rename = "format")]
    _format: u32,
    /// The processor.
    #[serde(deserialize_with = "target")]
    pub target: Target,
    /// GNU as's flags for its variant.
    #[serde(default)]
    pub flags: Vec<String>,
    /// Where firmware goes.
    pub memory: Memory,
    /// Where `lathe_putchar` writes.
    pub console: Console,
    /// How `lathe_exit` stops the machine when no debugger does.
    pub power_off: Option<PowerOff>,
    /// How to emulate the board.
    pub qemu: Option<Qemu>,
    /// How to reach the board through a debug probe.
    pub probe: Option<Probe>,
}

/// The two regions that firmware uses.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    /// Code, constants and the first values of variables.
    pub code: Region,
    /// Variables and the stack.
    pub data: Region,
}

/// A range of addresses.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    /// The first address.
    pub origin: u32,
    /// The number of bytes.
    pub length: u32,
}

/// A way to print a character.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Console {
    /// Arm's calls to the debugger.
    Semihosting,
    /// A transmit register that is always ready.
    Uart {
        /// Its physical address.
        address: u64,
    },
    /// PAPR's virtual terminal.
    Hypercall,
}

/// A store that turns the machine off.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PowerOff {
    /// The physical address.
    pub address: u64,
    /// The word to store.
    pub value: u32,
}

/// A QEMU machine.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Qemu {
    /// The program, and the arguments that choose the machine.
    pub command: Vec<String>,
    /// How it takes firmware.
    #[serde(default)]
    pub load: Load,
    /// What counts instructions.
    pub counter: Counter,
    /// An instruction takes two to this power nanoseconds.
    #[serde(default)]
    pub icount_shift: u8,
    /// How far the counter moves in that time.
    #[serde(default = "one")]
    pub ticks_per_instruction: f64,
    /// Forms of the machine that code must work on. The first is the usual one.
    #[serde(default)]
    pub variants: Vec<Variant>,
}

/// One form of a QEMU machine.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    /// Its name in reports.
    pub name: String,
    /// What it adds to the command.
    pub arguments: Vec<String>,
}

/// How QEMU takes firmware.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Load {
    /// An ELF file after `-kernel`.
    #[default]
    Kernel,
    /// An ELF file after `-bios`.
    Bios,
    /// A raw binary after `-bios`.
    FlatBios,
}

/// A chip that probe-rs knows.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    /// Its name there.
    pub chip: String,
    /// What counts cycles.
    pub counter: Counter,
}

/// What `lathe_clock_since` reads.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub enum Counter {
    /// Arm's system timer, at the processor's clock.
    Systick,
    /// Arm's cycle counter.
    Dwt,
    /// RISC-V's instruction counter.
    Minstret,
    /// RISC-V's cycle counter.
    Mcycle,
    /// POWER's time base.
    Timebase,
}

impl Counter {
    /// The name in board files.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(crate) fn family(self) -> Family {
        match self {
            Self::Systick | Self::Dwt => Family::Arm,
            Self::Minstret | Self::Mcycle => Family::RiscV,
            Self::Timebase => Family::Power,
        }
    }
}

impl Region {
    /// Its addresses.
    pub fn range(self) -> Range<u64> {
        self.origin.into()..u64::from(self.origin) + u64::from(self.length)
    }
}

impl Board {
    /// The boards that Lathe carries.
    pub fn built_in() -> impl Iterator<Item = Self> {
        BUILT_IN.iter().map(|(name, text)| Self::parse(name, text).expect("built-in boards are valid"))
    }

    /// Their names, for a person.
    pub fn names() -> String {
        BUILT_IN.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
    }

    /// The built-in board of this name, or else the board in this file.
    pub fn find(name: &str) -> Result<Self> {
        if let Some((name, text)) = BUILT_IN.iter().find(|(known, _)| *known == name) {
            return Self::parse(name, text);
        }
        ensure!(Path::new(name).exists(), "no board `{name}`; give a TOML file, or one of {}", Self::names());
        let bytes = fs::read(name).with_context(|| format!("cannot read {name}"))?;
        Self::parse(name, &String::from_utf8_lossy(&bytes))
    }

    /// Reads the text of the board file at `path`.
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: Spanned<u32>,
        }
        let text = text.trim_start_matches('\u{feff}');
        let error_at = |offset: usize, message: &str| {
            let before = &text[..text.floor_char_boundary(offset)];
            let mut error = Diagnostic::new(Severity::Error, message);
            error.file = Some(path.into());
            error.line = Some(before.matches('\n').count() as u32 + 1);
            error.column = Some(before.bytes().rev().take_while(|&byte| byte != b'\n').count() as u32 + 1);
            anyhow!(Diagnostics(vec![error]))
        };
        let located = |error: toml::de::Error| error_at(error.span().unwrap_or_default().start, error.message());

        let Header { format } = toml::from_str(text).map_err(located)?;
        if !(1..=FORMAT).contains(format.get_ref()) {
            let message = format!("this Lathe reads board format {FORMAT}, and the file is of format {format}");
            return Err(error_at(format.span().start, &message));
        }
        let mut board: Self = toml::from_str(text).map_err(located)?;
        board.name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        board.check().map_err(|(key, message)| {
            let table = toml::de::DeTable::parse(text).ok();
            let value = table.as_ref().and_then(|table| table.get_ref().get(key));
            error_at(value.map_or(0, |value| value.span().start), &message)
        })?;
        Ok(board)
    }

    /// Finds the first key whose value does not suit the others, and says why.
    fn check(&self) -> Result<(), (&'static str, String)> {
        let require = |holds: bool, key, message: &str| if holds { Ok(()) } else { Err((key, message.to_owned())) };
        Options::for_machine(Some(self.target), &self.flags).map_err(|error| ("flags", error.message))?;
        let (code, data) = (self.memory.code.range(), self.memory.data.range());
        require(code.end <= data.start || data.end <= code.start, "memory", "`code` and `data` overlap")?;
        require(code.end.max(data.end) <= 1 << 32, "memory", "memory must end within the first 4 GiB")?;
        let has_console = match self.console {
            Console::Semihosting => self.target == Target::CortexM55,
            Console::Uart { .. } => self.target != Target::Power9,
            Console::Hypercall => self.target == Target::Power9,
        };
        require(has_console, "console", &format!("{} has no console of this kind", self.target))?;
        let foreign_counter = format!("{} has no such `counter`", self.target);
        if let Some(qemu) = &self.qemu {
            require(!qemu.command.is_empty(), "qemu", "`command` is empty")?;
            require(qemu.ticks_per_instruction >= 1.0, "qemu", "`ticks_per_instruction` must be at least 1")?;
            require(qemu.counter.family() == self.family(), "qemu", &foreign_counter)?;
        }
        if let Some(probe) = &self.probe {
            require(self.family() != Family::Power, "probe", "probe-rs does not support POWER")?;
            require(probe.counter.family() == self.family(), "probe", &foreign_counter)?;
        }
        Ok(())
    }

    /// The processor's instruction set.
    pub fn family(&self) -> Family {
        Family::of(self.target)
    }

    /// Plain assembly for this board.
    pub fn options(&self) -> Options {
        Options::for_machine(Some(self.target), &self.flags).expect("the flags were checked when the file was read")
    }

    /// The QEMU machine, which not every board has.
    pub fn emulation(&self) -> Result<&Qemu> {
        self.qemu.as_ref().with_context(|| format!("board {} has no [qemu] table, so it cannot be emulated", self.name))
    }
}

impl Qemu {
    /// The variants, or one that adds nothing.
    pub fn every_variant(&self) -> Vec<Variant> {
        if self.variants.is_empty() { vec![Variant::default()] } else { self.variants.clone() }
    }

    /// The instructions that ran in so many ticks of the counter.
    pub fn instructions(&self, ticks: u64) -> u64 {
        (ticks as f64 / self.ticks_per_instruction).round() as u64
    }
}

fn target<'de, D: Deserializer<'de>>(input: D) -> Result<Target, D::Error> {
    String::deserialize(input)?.parse().map_err(D::Error::custom)
}

fn one() -> f64 {
    1.0
}
