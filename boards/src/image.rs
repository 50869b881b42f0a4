//! An executable: what it loads, and what its addresses are called.

use anyhow::{Context, Result, anyhow, bail, ensure};
use gimli::{Dwarf, EndianSlice, RunTimeEndian};
use lathe_driver::Target;
use object::{
    Architecture, Endianness, File, Object, ObjectKind, ObjectSection, ObjectSymbol, SymbolKind, elf,
    read::elf::{ElfFile, FileHeader, ProgramHeader},
};

use crate::Board;

/// A raw binary holds the gaps between segments too, which may be most of the address space.
const LARGEST_FLAT_IMAGE: u64 = 256 << 20;

/// A linked ELF file.
pub struct Image {
    /// The file.
    pub elf: Vec<u8>,
    /// Its processor.
    pub target: Target,
    /// What it loads, by address. There is at least one.
    pub segments: Vec<Segment>,
}

/// Bytes at their load address.
pub struct Segment {
    /// The address of the first.
    pub address: u64,
    /// The bytes.
    pub bytes: Vec<u8>,
}

impl Image {
    /// Reads an executable for one of Lathe's targets.
    pub fn parse(elf: Vec<u8>) -> Result<Self> {
        let file = File::parse(&elf[..]).map_err(|error| anyhow!("not an ELF file: {error}"))?;
        ensure!(file.kind() == ObjectKind::Executable, "not an executable; link it first");
        let target = match file.architecture() {
            Architecture::Arm => Target::CortexM55,
            Architecture::Riscv64 => Target::Rv64gcv,
            Architecture::Riscv32 => Target::Rv32gcv,
            Architecture::PowerPc64 => Target::Power9,
            Architecture::PowerPc => Target::Ppc32,
            other => bail!("the file is for {other:?}, which is not one of Lathe's targets"),
        };
        let mut segments = match &file {
            File::Elf32(file) => segments(file)?,
            File::Elf64(file) => segments(file)?,
            _ => bail!("not an ELF file"),
        };
        ensure!(!segments.is_empty(), "the file loads nothing");
        segments.sort_by_key(|segment| segment.address);
        Ok(Self { elf, target, segments })
    }

    /// Refuses a board with another processor.
    pub fn check_suits(&self, board: &Board) -> Result<()> {
        let (built, wanted) = (self.target, board.target);
        ensure!(built == wanted, "the firmware is for {built}, but board {} is a {wanted}", board.name);
        Ok(())
    }

    fn file(&self) -> File<'_> {
        File::parse(&self.elf[..]).expect("the file was read before")
    }

    /// The address at which the program starts.
    pub fn entry(&self) -> u64 {
        self.file().entry()
    }

    /// The value of a symbol. For a Thumb function it is odd.
    pub fn symbol(&self, name: &str) -> Option<u64> {
        self.file().symbol_by_name(name).filter(|symbol| !symbol.is_undefined()).map(|symbol| symbol.address())
    }

    /// The size of a function or variable, or zero if that is not known.
    pub fn size_of(&self, name: &str) -> u64 {
        self.file().symbol_by_name(name).map_or(0, |symbol| symbol.size())
    }

    /// The number of bytes that it loads.
    pub fn size(&self) -> usize {
        self.segments.iter().map(|segment| segment.bytes.len()).sum()
    }

    /// Memory from the first byte loaded to the last, with gaps as erased flash.
    pub fn flat(&self) -> Result<Vec<u8>> {
        let (start, mut flat) = (self.segments[0].address, Vec::new());
        for Segment { address, bytes } in &self.segments {
            ensure!(
                address - start <= LARGEST_FLAT_IMAGE,
                "segments at {start:#x} and {address:#x} are too far apart for a raw binary"
            );
            ensure!(address - start >= flat.len() as u64, "two segments overlap at {address:#x}");
            flat.resize((address - start) as usize, 0xff);
            flat.extend(bytes);
        }
        Ok(flat)
    }

    /// The function that holds `address`, and its source line if the file has one: `fir+0x1c (fir.c:12)`.
    pub fn describe(&self, address: u64) -> String {
        let file = self.file();
        let in_section = |symbol: &object::Symbol| {
            let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
            section.is_some_and(|section| address.wrapping_sub(section.address()) < section.size())
        };
        let function = file
            .symbols()
            .filter(|symbol| (symbol.kind() == SymbolKind::Text || symbol.is_global()) && in_section(symbol))
            .filter(|symbol| symbol.address() & !1 <= address)
            .max_by_key(|symbol| (symbol.address() & !1, symbol.kind() == SymbolKind::Text));
        let Some(function) = function else { return format!("{address:#x}") };
        let name = addr2line::demangle_auto(function.name().unwrap_or_default().into(), None);
        let line = source_line(&file, address).map(|line| format!(" ({line})")).unwrap_or_default();
        format!("{name}+{:#x}{line}", address - (function.address() & !1))
    }
}

fn segments<Header: FileHeader<Endian = Endianness>>(file: &ElfFile<'_, Header>) -> Result<Vec<Segment>> {
    let endian = file.endian();
    let headers = file.elf_program_headers().iter();
    let loaded = headers.filter(|header| header.p_type(endian) == elf::PT_LOAD && header.p_filesz(endian).into() > 0);
    loaded
        .map(|header| {
            let bytes = header.data(endian, file.data()).ok().context("a segment lies past the end of the file")?;
            Ok(Segment { address: header.p_paddr(endian).into(), bytes: bytes.into() })
        })
        .collect()
}

fn source_line(file: &File, address: u64) -> Option<String> {
    let endian = if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
    let section = |id: gimli::SectionId| {
        let bytes = file.section_by_name(id.name()).and_then(|section| section.data().ok());
        Ok::<_, ()>(EndianSlice::new(bytes.unwrap_or_default(), endian))
    };
    let lines = addr2line::Context::from_dwarf(Dwarf::load(section).ok()?).ok()?;
    let place = lines.find_location(address).ok()??;
    Some(format!("{}:{}", place.file?, place.line?))
}
