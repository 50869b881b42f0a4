//! Choosing the symbol table's entries.

use alloc::{format, string::String, vec, vec::Vec};

use object::{
    elf::{self, SymbolInfo, SymbolOther, SymbolSection},
    write::elf::Sym,
};

use super::{Anchor, Object};
use crate::{
    Severity,
    program::{Binding, Definition, Expression, Naming, SectionId, SymbolId},
};

/// The symbol table, with the index of each anchor in it.
pub struct SymbolTable {
    pub entries: Vec<Sym>,
    pub names: Vec<u8>,
    pub locals: u32,
    of_symbol: Vec<u32>,
    of_section: Vec<u32>,
    first_mark: u32,
}

const BLANK: Sym = Sym {
    section: None,
    st_name: 0,
    st_info: SymbolInfo(0),
    st_other: SymbolOther(0),
    st_shndx: SymbolSection(0),
    st_value: 0,
    st_size: 0,
};

impl SymbolTable {
    pub fn index(&self, anchor: Anchor) -> u32 {
        match anchor {
            Anchor::Zero => 0,
            Anchor::Symbol(symbol) => self.of_symbol[symbol.0 as usize],
            Anchor::Section(section) => self.of_section[section.0 as usize],
            Anchor::Mark(index) => self.first_mark + index,
        }
    }

    fn name(&mut self, name: &[u8]) -> u32 {
        let offset = self.names.len() as u32;
        self.names.extend(name.iter().chain(&[0]));
        offset
    }

    fn add(&mut self, entry: Sym) -> u32 {
        self.entries.push(entry);
        self.entries.len() as u32 - 1
    }
}

impl Object<'_, '_> {
    /// `numbers` gives the ELF index of each section, or zero for a subsection.
    pub(super) fn symbol_table(&mut self, numbers: &[u32]) -> SymbolTable {
        let of_symbol = vec![0; self.program.symbols.len()];
        let mut table = SymbolTable {
            entries: vec![BLANK],
            names: vec![0],
            locals: 0,
            of_symbol,
            of_section: Vec::new(),
            first_mark: 0,
        };
        for name in &self.program.file_symbols {
            let (st_name, st_info) = (table.name(name), SymbolInfo::new(elf::STB_LOCAL, elf::STT_FILE));
            table.add(Sym { st_name, st_info, st_shndx: elf::SHN_ABS, ..BLANK });
        }
        for &number in numbers {
            let entry =
                Sym { section: Some(number), st_info: SymbolInfo::new(elf::STB_LOCAL, elf::STT_SECTION), ..BLANK };
            let index = if number == 0 { 0 } else { table.add(entry) };
            table.of_section.push(index);
        }
        table.first_mark = table.entries.len() as u32;
        let mut mark_names = hashbrown::HashMap::new();
        for mark in &self.marks {
            let st_name = *mark_names.entry(mark.name).or_insert_with(|| table.name(mark.name.as_bytes()));
            table.add(Sym {
                section: Some(numbers[mark.section.0 as usize]),
                st_name,
                st_value: mark.address.into(),
                ..BLANK
            });
        }

        let signatures = self.weaken_and_find_signatures();
        let mut globals = Vec::new();
        for id in self.program.symbols.ids() {
            let signs = signatures.get(&id).map(|group| numbers[group.0 as usize]);
            if !(self.is_named[id.0 as usize] || signs.is_some() || self.is_wanted(id)) {
                continue;
            }
            match self.entry(id, numbers, signs) {
                Ok(None) => {}
                Ok(Some(entry)) => {
                    let entry = Sym { st_name: table.name(self.program.symbol(id).name()), ..entry };
                    if entry.st_info.st_bind() == elf::STB_LOCAL {
                        table.of_symbol[id.0 as usize] = table.add(entry);
                    } else {
                        globals.push((id, entry));
                    }
                }
                Err(message) => {
                    let place = self.program.symbols.assigned_at.get(&id).copied().unwrap_or(self.program.place);
                    self.program.report(Severity::Error, place, message);
                }
            }
        }
        table.locals = table.entries.len() as u32;
        for (id, entry) in globals {
            table.of_symbol[id.0 as usize] = table.add(entry);
        }
        for (id, name) in &self.program.symbols.versions {
            let (index, st_name) = (table.of_symbol[id.0 as usize], table.name(name));
            match table.entries[index as usize].clone() {
                _ if index < table.locals => {}
                Sym { section: None, st_shndx: elf::SHN_UNDEF, .. } => table.entries[index as usize].st_name = st_name,
                defined => _ = table.add(Sym { st_name, ..defined }),
            }
        }
        table
    }

    /// Makes the undefined targets of `.weakref` weak, and gives a section of the group that each signature names.
    fn weaken_and_find_signatures(&mut self) -> hashbrown::HashMap<SymbolId, SectionId> {
        let program = &mut *self.program;
        for id in program.symbols.ids() {
            if program.symbols[id].naming == Naming::WeakReference
                && let Some((target, _)) = program.label_behind(id)
                && let target = &mut program.symbols[target]
                && (target.definition, target.binding, target.captured)
                    == (Definition::Undefined, Binding::Unstated, false)
            {
                target.binding = Binding::Weak;
            }
        }
        let signature = |id: SectionId| Some((program.sections[id].group?.0, program.sections[id].whole));
        program.sections.ids().filter_map(signature).collect()
    }

    /// Whether a symbol that no relocation names has an entry.
    fn is_wanted(&self, id: SymbolId) -> bool {
        let (symbol, named) = (&self.program.symbols[id], self.program.symbol(id));
        match symbol.naming {
            _ if named.is_global() => named.is_defined() || !named.is_weak(),
            Naming::Named => named.is_defined() || symbol.kept,
            Naming::Temporary => self.program.options.object.keep_temporaries && named.is_defined(),
            _ => false,
        }
    }

    /// The entry without its name. `signs` is a section of the group whose signature it is.
    fn entry(&self, id: SymbolId, numbers: &[u32], signs: Option<u32>) -> Result<Option<Sym>, String> {
        let program = &*self.program;
        let symbol = &program.symbols[id];
        let mut entry = Sym { st_other: symbol.other, st_size: self.sizes.get(&id).copied().unwrap_or(0), ..BLANK };
        let (mut kind, mut is_local) = (symbol.kind, !program.symbol(id).is_global());
        match (self.evaluator().address(id), symbol.definition) {
            (_, Definition::View) => return Ok(None),
            (Some((section, address)), _) => {
                // An alias is the same kind of thing as what it names.
                if let Some((label, _)) = program.label_behind(id).filter(|&(label, _)| label != id) {
                    kind = if kind == elf::STT_NOTYPE { program.symbols[label].kind } else { kind };
                    entry.st_size = self.sizes.get(&id).or(self.sizes.get(&label)).copied().unwrap_or(0);
                    entry.st_other.0 |= program.symbols[label].other.with_visibility(elf::STV_DEFAULT).0;
                }
                if program.sections[section].has(elf::SHF_TLS) {
                    kind = elf::STT_TLS;
                }
                let is_function = kind == elf::STT_FUNC || kind == elf::STT_GNU_IFUNC;
                entry.section = Some(numbers[section.0 as usize]);
                entry.st_value = address as u64 | if is_function { program.facts.function_bias } else { 0 };
            }
            (None, Definition::Equal(value)) => {
                let sum = self.evaluator().sum(value)?;
                match self.evaluator().number(sum) {
                    Ok(value) => (entry.st_shndx, entry.st_value) = (elf::SHN_ABS, value as u64),
                    // Another name for a symbol of another file has done its work in the relocations.
                    Err(_) if sum.minus.is_none() && !self.is_named[id.0 as usize] => return Ok(None),
                    Err(cause) => return Err(format!("`{}` has no value: {cause}", program.symbols.shown(id))),
                }
            }
            (None, Definition::Common { size, alignment }) => {
                let Expression::Constant(size) = program.expressions[size] else { return Ok(None) };
                (entry.st_shndx, entry.st_value, entry.st_size) = (elf::SHN_COMMON, alignment.into(), size as u64);
            }
            (None, _) if is_local && !self.is_named[id.0 as usize] && signs.is_some() => entry.section = signs,
            (None, Definition::Undefined) => {
                is_local = false;
                if symbol.is_thread_local {
                    kind = elf::STT_TLS;
                }
            }
            (None, _) => return Ok(None),
        }
        let binding = match symbol.binding {
            _ if is_local => elf::STB_LOCAL,
            Binding::Weak => elf::STB_WEAK,
            Binding::Unique => elf::STB_GNU_UNIQUE,
            _ => elf::STB_GLOBAL,
        };
        Ok(Some(Sym { st_info: SymbolInfo::new(binding, kind), ..entry }))
    }
}
