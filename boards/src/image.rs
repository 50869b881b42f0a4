//! An executable: what it loads, and what its addresses are called.

use anyhow::{Context, Result, anyhow, bail, ensure};
use lathe_driver::Target;
use object::{
    Architecture, Endianness, File, Object, ObjectKind, ObjectSection, ObjectSymbol, SymbolKind, elf,
    read::elf::{ElfFile, FileHeader, ProgramHeader, SectionHeader},
};

use crate::{Board, lines::Lines};

/// A raw binary holds the gaps between sections too, which may be most of the address space.
const LARGEST_FLAT_IMAGE: u64 = 256 << 20;

/// A linked ELF file.
pub struct Image {
    /// The file.
    pub elf: Vec<u8>,
    /// Its processor.
    pub target: Target,
    /// Its sections with contents, by load address, with neighbours joined. There is at least one.
    pub segments: Vec<Segment>,
}

/// Bytes at their load address.
pub struct Segment {
    /// The address of the first.
    pub address: u64,
    /// The bytes.
    pub bytes: Vec<u8>,
}

impl Segment {
    /// The address after the last byte.
    pub fn end(&self) -> u64 {
        self.address + self.bytes.len() as u64
    }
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
        let mut sections = match &file {
            File::Elf32(file) => loaded_sections(file)?,
            File::Elf64(file) => loaded_sections(file)?,
            _ => bail!("not an ELF file"),
        };
        ensure!(!sections.is_empty(), "the file has no section to load");
        sections.sort_by_key(|section| section.0);
        let mut segments: Vec<Segment> = Vec::new();
        for (address, bytes) in sections {
            match segments.last_mut() {
                Some(last) if last.end() > address => bail!("two sections overlap at {address:#x}"),
                Some(last) if last.end() == address => last.bytes.extend(bytes),
                _ => segments.push(Segment { address, bytes: bytes.into() }),
            }
        }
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

    /// Memory from the first byte loaded to the last, with zeros in the gaps as objcopy has them.
    pub fn flat(&self) -> Result<Vec<u8>> {
        let (start, mut flat) = (self.segments[0].address, Vec::new());
        for Segment { address, bytes } in &self.segments {
            ensure!(
                address - start <= LARGEST_FLAT_IMAGE,
                "sections at {start:#x} and {address:#x} are too far apart for a raw binary"
            );
            flat.resize((address - start) as usize, 0);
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
        let line =
            Lines::of(&file).innermost(address).map(|(path, line)| format!(" ({path}:{line})")).unwrap_or_default();
        format!("{name}+{:#x}{line}", address - (function.address() & !1))
    }
}

/// Each section's load address and bytes. A segment may hold more: the file's headers, and the gap between two regions.
fn loaded_sections<'f, Header: FileHeader<Endian = Endianness>>(
    file: &ElfFile<'f, Header>,
) -> Result<Vec<(u64, &'f [u8])>> {
    let (endian, mut loaded) = (file.endian(), Vec::new());
    for section in file.elf_section_table().iter().filter(|section| section.sh_flags(endian).0 & elf::SHF_ALLOC.0 != 0)
    {
        let bytes = section.data(endian, file.data()).ok().context("a section lies past the end of the file")?;
        let (offset, size) = (section.sh_offset(endian).into(), bytes.len() as u64);
        let mut segments = file.elf_program_headers().iter().filter(|segment| segment.p_type(endian) == elf::PT_LOAD);
        let in_segment = segments.find_map(|segment| {
            let inside = offset.checked_sub(segment.p_offset(endian).into())?;
            (inside.checked_add(size)? <= segment.p_filesz(endian).into())
                .then(|| segment.p_paddr(endian).into().wrapping_add(inside))
        });
        if size > 0 {
            let address = in_segment.unwrap_or(section.sh_addr(endian).into());
            ensure!(address.checked_add(size).is_some(), "the section at {address:#x} passes the end of memory");
            loaded.push((address, bytes));
        }
    }
    Ok(loaded)
}
