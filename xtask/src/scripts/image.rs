//! What two executables must agree on.

use std::{collections::BTreeMap, fmt::Debug, ops::Range};

use anyhow::Result;
use object::{
    Endianness, FileKind,
    elf::{self, FileHeader32, FileHeader64},
    read::elf::{FileHeader, ProgramHeader, SectionHeader, Sym},
};

/// The greatest that a project asks for. Padding may be written or skipped.
const MAX_ALIGNMENT: u64 = 64;

#[derive(Default)]
pub struct Image {
    entry: u64,
    /// The size of each section in memory, by name, address and load address. Zeros have no load address.
    sections: BTreeMap<(String, u64, Option<u64>), u64>,
    /// Each byte of the loaded sections, by load address.
    bytes: BTreeMap<u64, u8>,
    /// The value of each symbol, and whether it is local.
    symbols: BTreeMap<String, (u64, bool)>,
    /// The load addresses that a flasher writes.
    written: Vec<Range<u64>>,
}

impl Image {
    pub fn read(file: &[u8]) -> Result<Self> {
        match FileKind::parse(file)? {
            FileKind::Elf64 => Self::parse::<FileHeader64<Endianness>>(file),
            _ => Self::parse::<FileHeader32<Endianness>>(file),
        }
    }

    fn parse<Elf: FileHeader>(file: &[u8]) -> Result<Self> {
        let header = Elf::parse(file)?;
        let (endian, text) = (header.endian()?, |name| String::from_utf8_lossy(name).into_owned());
        let mut image = Self { entry: header.e_entry(endian).into(), ..Self::default() };
        let mut loads = Vec::new();
        for segment in header.program_headers(endian, file)?.iter().filter(|it| it.p_type(endian) == elf::PT_LOAD) {
            let ((offset, size), address) = (segment.file_range(endian), segment.p_paddr(endian).into());
            image.written.extend((size != 0).then_some(address..address.saturating_add(size)));
            loads.push((offset..offset + size, address));
        }
        let sections = header.sections(endian, file)?;
        for section in sections.iter().filter(|it| it.sh_flags(endian).0 & elf::SHF_ALLOC.0 != 0) {
            let (address, size) = (section.sh_addr(endian).into(), section.sh_size(endian).into());
            let load_address = section.file_range(endian).map(|(offset, _)| {
                let segment = loads.iter().find(|(range, _)| range.contains(&offset));
                segment.map_or(address, |(range, start)| start + (offset - range.start))
            });
            if size != 0 {
                image.sections.insert((text(sections.section_name(endian, section)?), address, load_address), size);
                image.bytes.extend((load_address.unwrap_or(0)..).zip(section.data(endian, file)?.iter().copied()));
            }
        }
        let symbols = sections.symbols(endian, file, elf::SHT_SYMTAB)?;
        for symbol in symbols.iter().filter(|it| !it.is_undefined(endian) && it.st_type() != elf::STT_FILE) {
            let name = text(symbols.symbol_name(endian, symbol)?);
            // The others are labels of the assembler's or the linker's own.
            if name.trim_start_matches('_').starts_with(|first: char| first.is_ascii_lowercase()) {
                image.symbols.insert(name, (symbol.st_value(endian).into(), symbol.is_local()));
            }
        }
        Ok(image)
    }

    pub fn difference_from(&self, gnu: &Self) -> Option<String> {
        let is_padding = |address: u64| self.bytes.range(address..address + MAX_ALIGNMENT).next().is_some();
        let is_written =
            |address: &u64| gnu.written.iter().any(|range| range.contains(address)) || is_padding(*address);
        let covers = |range: &Range<u64>| gnu.written.iter().any(|it| it.start <= range.start && range.end <= it.end);
        let stray =
            self.written.iter().filter(|range| !covers(range)).find_map(|it| it.clone().find(|at| !is_written(at)));
        first_difference("section", &self.sections, &gnu.sections)
            .or_else(|| first_difference("symbol", &self.symbols, &gnu.symbols))
            .or_else(|| first_difference("byte", &self.bytes, &gnu.bytes))
            .or_else(|| stray.map(|address| format!("only Lathe's segments write {address:#x}")))
            .or_else(|| {
                (self.entry != gnu.entry).then(|| format!("the entry is {:#x}, not {:#x}", self.entry, gnu.entry))
            })
    }
}

fn first_difference<Key: Ord + Debug, Value: PartialEq + Debug>(
    what: &str,
    ours: &BTreeMap<Key, Value>,
    gnu: &BTreeMap<Key, Value>,
) -> Option<String> {
    let key = gnu.keys().chain(ours.keys()).find(|key| ours.get(key) != gnu.get(key))?;
    Some(format!("{what} {key:x?} is {:x?} with Lathe and {:x?} with GNU ld", ours.get(key), gnu.get(key)))
}
