//! Reading one ELF object. Everything that later phases index with is checked here.

use super::{Loader, relocations};
use crate::{
    Strip,
    elf::{Format, flag},
    message::{Message, Result, error, text},
    model::{Binding, Definition, Encoded, Group, Object, ObjectId, Section, SectionId, Symbol},
    options::HAS_ALL_FLAGS,
};
use alloc::{borrow::Cow, vec, vec::Vec};
use lathe_isa::Target;
use object::{
    Endianness, SectionIndex, SymbolIndex,
    elf::{self, FileHeader32, FileHeader64},
    read::elf::{FileHeader, SectionHeader, SectionTable, Sym, SymbolTable},
};

const MAX_ALIGNMENT: u64 = 1 << 30;
/// Offsets within a section's contents are 32 bits wide.
pub const MAX_CONTENTS: u64 = (1 << 31) - 1;
const SHT_LLVM_ADDRSIG: elf::SectionType = elf::SectionType(0x6fff_4c03);
const NO_LTO: &str = "this object holds only link-time optimization (LTO) code, which only its own compiler reads; \
                      link through gcc if that is GCC, or else build it without -flto or with -ffat-lto-objects";

fn is_bitcode(data: &[u8]) -> bool {
    data.starts_with(b"BC\xc0\xde")
}

pub fn is_object(data: &[u8]) -> bool {
    data.starts_with(b"\x7fELF") || is_bitcode(data)
}

pub fn identify(data: &[u8]) -> Result<Target> {
    let &[0x7f, b'E', b'L', b'F', class, order, .., first, second] = data.get(..20).unwrap_or_default() else {
        return Err(if is_bitcode(data) { error!("{NO_LTO}") } else { error!("this is not a whole ELF object") });
    };
    let (bits, is_big) = (u32::from(class) * 32, order == 2);
    let machine = if is_big { u16::from_be_bytes([first, second]) } else { u16::from_le_bytes([first, second]) };
    match (elf::Machine(machine), bits, order) {
        (elf::EM_ARM, 32, 1) => Ok(Target::CortexM55),
        (elf::EM_RISCV, 64, 1) => Ok(Target::Rv64gcv),
        (elf::EM_RISCV, 32, 1) => Ok(Target::Rv32gcv),
        (elf::EM_PPC64, 64, 1) => Ok(Target::Power9),
        (elf::EM_PPC, 32, 2) => Ok(Target::Ppc32),
        _ => {
            let order = if is_big { "big" } else { "little" };
            Err(error!("this object is for none of Lathe's targets: ELF machine {machine}, {bits}-bit, {order}-endian"))
        }
    }
}

impl From<object::Error> for Message {
    fn from(cause: object::Error) -> Self {
        error!("damaged object: {cause}")
    }
}

impl<'a> Loader<'a> {
    pub(super) fn add_object(&mut self, object: Object<'a>, data: &'a [u8], only_symbols: bool) -> Result<()> {
        if HAS_ALL_FLAGS && self.substitute(&object)? {
            return Ok(());
        }
        let id = self.link.objects.push(object);
        let result = identify(data).and_then(|target| match self.link.target {
            expected if target != expected => {
                Err(error!("this object is for {target}, but the link is for {expected}"))
            }
            _ if self.link.format.is_64() => self.parse::<FileHeader64<Endianness>>(id, data, only_symbols),
            _ => self.parse::<FileHeader32<Endianness>>(id, data, only_symbols),
        });
        result.map_err(|error| error.in_file(self.link.objects[id].name()))
    }

    fn parse<Elf: FileHeader>(&mut self, id: ObjectId, data: &'a [u8], only_symbols: bool) -> Result<()> {
        let header = Elf::parse(data)?;
        let endian = header.endian()?;
        match header.e_type(endian) {
            kind if kind == elf::ET_REL || only_symbols => {}
            elf::ET_DYN => {
                return Err(error!("this is a shared library, and Lathe does no dynamic linking; use -static"));
            }
            _ => return Err(error!("this is not a relocatable object")),
        }
        self.link.objects[id].flags = header.e_flags(endian).0;
        let headers = header.sections(endian, data)?;
        if HAS_ALL_FLAGS && self.link.options.lto && !only_symbols && !self.lto.is_compiled() {
            let mut tables = Vec::new();
            for header in headers.iter() {
                if let Some(unit) = headers.section_name(endian, header)?.strip_prefix(b".gnu.lto_.symtab.") {
                    tables.push((unit, header.data(endian, data)?));
                }
            }
            if !tables.is_empty() {
                return self.claim(id, &tables);
            }
        }
        let symbols = headers.symbols(endian, data, elf::SHT_SYMTAB)?;
        let first_section = self.link.sections.next_id();
        let mut reader =
            Reader { loader: self, id, data, endian, headers, symbols, sections: vec![None; headers.len()] };
        if only_symbols {
            return reader.read_absolute_symbols();
        }
        reader.read_sections()?;
        reader.connect_sections()?;
        reader.read_symbols()?;
        for section in (first_section.0..self.link.sections.next_id().0).map(SectionId) {
            if self.link.sections[section].is_live && !self.link.sections[section].is_debug() {
                relocations::decode_all(&mut self.link, section)?;
            }
        }
        Ok(())
    }
}

struct Reader<'a, 'l, Elf: FileHeader> {
    loader: &'l mut Loader<'a>,
    id: ObjectId,
    data: &'a [u8],
    endian: Elf::Endian,
    headers: SectionTable<'a, Elf>,
    symbols: SymbolTable<'a, Elf>,
    /// What each of the object's sections became.
    sections: Vec<Option<SectionId>>,
}

impl<'a, Elf: FileHeader> Reader<'a, '_, Elf> {
    fn section(&self, index: u32) -> Option<SectionId> {
        *self.sections.get(index as usize)?
    }

    fn read_sections(&mut self) -> Result<()> {
        let (endian, link) = (self.endian, &mut self.loader.link);
        for (index, header) in self.headers.enumerate() {
            let kind = match header.sh_type(endian) {
                elf::SHT_NULL | elf::SHT_SYMTAB | elf::SHT_STRTAB | elf::SHT_SYMTAB_SHNDX => continue,
                elf::SHT_REL | elf::SHT_RELA | elf::SHT_GROUP | SHT_LLVM_ADDRSIG => continue,
                elf::SHT_CREL => return Err(error!("compact relocations (CREL) are not supported; leave out --crel")),
                kind => kind,
            };
            let (name, data) = (self.headers.section_name(endian, header)?, header.data(endian, self.data)?);
            let mut section = Section {
                name,
                object: self.id,
                kind,
                flags: header.sh_flags(endian).0,
                alignment: header.sh_addralign(endian).into().max(1),
                entry_size: header.sh_entsize(endian).into(),
                size: header.sh_size(endian).into(),
                data: Cow::Borrowed(data),
                ..Section::default()
            };
            if kind == link.backend.abi().attributes.section_kind {
                link.objects[self.id].attributes = Some(data);
            } else if name == b".note.GNU-stack" {
                link.objects[self.id].executable_stack = Some(section.has(flag::CODE));
            } else if let Some(symbol) = name.strip_prefix(b".gnu.warning.").filter(|_| !link.options.is_partial()) {
                link.advice.push((symbol, data));
            } else {
                let is_stripped = section.is_debug() && link.options.strip != Strip::Nothing;
                let is_repeat = name.starts_with(b".gnu.linkonce.") && !self.loader.signatures.insert(name);
                let is_excluded = section.has(flag::EXCLUDE) && !link.options.is_partial();
                section.is_live = !(is_stripped || is_repeat || is_excluded || name == b".gnu_debuglink");
            }
            if section.is_live && section.has(flag::COMPRESSED) {
                decompress(&mut section, link.format)?;
            }
            check_alignment(section.alignment, name)?;
            if section.data.len() as u64 > MAX_CONTENTS {
                return Err(error!("section `{}` is over the limit of 2 GiB", text(name)));
            }
            self.sections[index.0] = Some(link.sections.push(section));
        }
        Ok(())
    }

    /// Reads what sections say about each other: relocations, groups and link order.
    fn connect_sections(&mut self) -> Result<()> {
        let endian = self.endian;
        for (index, header) in self.headers.enumerate() {
            let kind = header.sh_type(endian);
            if kind == elf::SHT_GROUP {
                self.read_group(header)?;
            } else if kind == elf::SHT_REL || kind == elf::SHT_RELA {
                let target = self.section(header.sh_info(endian));
                let target = target.ok_or_else(|| error!("damaged object: relocations for a missing section"))?;
                let encoded = Encoded { bytes: header.data(endian, self.data)?, has_addends: kind == elf::SHT_RELA };
                self.loader.link.sections[target].encoded = encoded;
            } else if let Some(id) =
                self.sections[index.0].filter(|_| header.sh_flags(endian).0 & flag::LINK_ORDER != 0)
            {
                self.loader.link.sections[id].linked = self.section(header.sh_link(endian));
            }
        }
        Ok(())
    }

    fn read_group(&mut self, header: &'a Elf::SectionHeader) -> Result<()> {
        let (endian, format) = (self.endian, self.loader.link.format);
        let index = SymbolIndex(header.sh_info(endian) as usize);
        let symbol = self.symbols.symbol(index)?;
        let signature = match self.symbols.symbol_section(endian, symbol, index)? {
            Some(section) if symbol.st_type() == elf::STT_SECTION => {
                self.headers.section_name(endian, self.headers.section(section)?)?
            }
            _ => self.symbols.symbol_name(endian, symbol)?,
        };
        let mut words = header.data(endian, self.data)?.chunks(4).filter_map(|word| format.read_u32(word, 0));
        let flags = words.next().unwrap_or(0);
        let is_repeat = flags & elf::GRP_COMDAT.0 != 0 && !self.loader.signatures.insert(signature);
        let members: Vec<SectionId> = words.filter_map(|index| self.section(index)).collect();
        for (&member, &next) in members.iter().zip(members.iter().cycle().skip(1)) {
            let member = &mut self.loader.link.sections[member];
            member.next_in_group = Some(next);
            member.is_live &= !is_repeat;
        }
        if HAS_ALL_FLAGS && self.loader.keeps_groups {
            self.loader.link.groups.push(Group { object: self.id, signature: index.0 as u32, flags, members });
        } else if self.loader.link.options.is_partial() {
            for member in members {
                let member = &mut self.loader.link.sections[member];
                (member.next_in_group, member.flags) = (None, member.flags & !flag::GROUP);
            }
        }
        Ok(())
    }

    #[inline]
    fn symbol(&self, index: SymbolIndex, raw: &'a Elf::Sym) -> Result<Symbol<'a>> {
        let endian = self.endian;
        let definition = match (raw.st_shndx(endian), self.symbols.symbol_section(endian, raw, index)?) {
            (_, Some(SectionIndex(section))) => match self.sections.get(section) {
                Some(section) => section.map_or(Definition::Absolute, Definition::Section),
                None => return Err(error!("damaged object: symbol {} is in a missing section", index.0)),
            },
            (elf::SHN_COMMON, _) => Definition::Common,
            (elf::SHN_UNDEF, _) if index.0 != 0 => Definition::Undefined,
            _ => Definition::Absolute,
        };
        let symbol = Symbol {
            name: self.symbols.symbol_name(endian, raw)?,
            value: raw.st_value(endian).into(),
            size: raw.st_size(endian).into(),
            definition,
            object: self.id,
            kind: raw.st_type(),
            binding: match raw.st_bind() {
                elf::STB_LOCAL => Binding::Local,
                elf::STB_WEAK | elf::STB_GNU_UNIQUE => Binding::Weak,
                _ => Binding::Global,
            },
            other: raw.st_other().0,
            is_scripted: false,
        };
        if definition == Definition::Common {
            check_alignment(symbol.value.max(1), symbol.name)?;
        }
        Ok(symbol)
    }

    fn read_symbols(&mut self) -> Result<()> {
        let first_local = self.loader.link.symbols.next_id().0;
        let (mut local_count, mut globals) = (0, Vec::new());
        self.loader.link.symbols.reserve(self.symbols.len());
        for (index, raw) in self.symbols.enumerate() {
            let symbol = self.symbol(index, raw)?;
            if symbol.binding != Binding::Local {
                if symbol.name == b"__gnu_lto_slim" && !self.loader.link.options.is_partial() {
                    return Err(error!("{NO_LTO}"));
                }
                globals.push(self.loader.resolve(symbol));
            } else if globals.is_empty() {
                // A group's name is no address, and only a partial link still needs it.
                let is_idle = symbol.definition == Definition::Absolute && !raw.is_absolute(self.endian);
                let name = if is_idle && !self.loader.keeps_groups { b"" } else { symbol.name };
                self.loader.link.symbols.push(Symbol { name, ..symbol });
                local_count += 1;
            } else {
                return Err(error!("damaged object: local symbol {} comes after a global one", index.0));
            }
        }
        let object = &mut self.loader.link.objects[self.id];
        (object.first_local, object.local_count, object.globals) = (first_local, local_count, globals);
        Ok(())
    }

    /// `--just-symbols`: no section is read, so every definition is absolute.
    fn read_absolute_symbols(&mut self) -> Result<()> {
        for (index, raw) in self.symbols.enumerate() {
            let symbol = self.symbol(index, raw)?;
            if symbol.binding != Binding::Local && symbol.definition == Definition::Absolute {
                self.loader.resolve(Symbol { binding: Binding::Weak, ..symbol });
            }
        }
        Ok(())
    }
}

fn check_alignment(alignment: u64, name: &[u8]) -> Result<()> {
    if alignment.is_power_of_two() && alignment <= MAX_ALIGNMENT {
        return Ok(());
    }
    Err(error!("`{}` has the alignment {alignment:#x}, which is not a power of two up to 1 GiB", text(name)))
}

fn decompress(section: &mut Section, format: Format) -> Result<()> {
    let word = |index: usize| format.read_word(&section.data, index * format.word_size);
    if format.read_u32(&section.data, 0) != Some(elf::ELFCOMPRESS_ZLIB.0) {
        return Err(error!("section `{}` is compressed, but not with zlib; use -gz=zlib", text(section.name)));
    }
    let inflated = word(1).zip(word(2)).and_then(|(size, alignment)| {
        let (stream, limit) = (&section.data[3 * format.word_size..], size.min(MAX_CONTENTS) as usize);
        Some((miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stream, limit).ok()?, alignment))
    });
    let (data, alignment) =
        inflated.ok_or_else(|| error!("damaged object: `{}` does not inflate", text(section.name)))?;
    section.set_data(data);
    section.alignment = alignment.max(1);
    Ok(())
}
