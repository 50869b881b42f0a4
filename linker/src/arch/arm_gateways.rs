//! Secure gateway veneers, as "Armv8-M Security Extensions: Requirements on Development Tools" describes them.
//!
//! A compiler gives an entry function a second name, `__acle_se_NAME`. If both name one address, `NAME` moves to a
//! veneer of `sg` and a branch, and that is the address which non-secure code gets from the import library.

use super::{append_code, arm_attributes};
use crate::{
    elf::flag,
    message::{Result, error, text},
    model::{Binding, Definition, Link, Symbol, SymbolId},
    options::HAS_ALL_FLAGS,
    script::Script,
    table_order,
    write::ENTRY_PREFIX,
};
use alloc::{vec, vec::Vec};
use lathe_isa::relocation::arm::THM_JUMP24;
use object::{
    LittleEndian,
    elf::{self, FileHeader32},
    read::elf::{FileHeader, Sym},
};

pub const SECTION: &[u8] = b".gnu.sgstubs";

const SG: u32 = 0xe97f_e97f;
const B_W: u32 = 0xb800_f000;
const VENEER_SIZE: u64 = 8;
/// The granule of the security attribution unit. Nothing else may lie in the last one.
const GRANULE: u64 = 32;
/// An import library whose gateways lie further apart is not one.
const MAX_SPAN: u64 = 1 << 20;

pub fn add(link: &mut Link) -> Result<()> {
    let specials = link.symbols.ids().filter(|&id| link.symbols[id].name.starts_with(ENTRY_PREFIX));
    let mut entries = Vec::new();
    for special in specials.filter(|&id| link.symbols[id].section().is_some()).collect::<Vec<_>>() {
        let file = link.objects[link.symbols[special].object].name();
        if !HAS_ALL_FLAGS {
            return Err(error!("secure gateways need the Cargo feature `all-link-flags`").in_file(file));
        }
        entries.extend(entry_function(link, special).map_err(|error| error.in_file(file))?.map(|it| (it, special)));
        link.roots.push(special);
    }
    if HAS_ALL_FLAGS { add_veneers(link, entries) } else { Ok(()) }
}

/// The symbol that needs a veneer, unless the object has written its own.
fn entry_function(link: &Link, special: SymbolId) -> Result<Option<SymbolId>> {
    let special = &link.symbols[special];
    let name = &special.name[ENTRY_PREFIX.len()..];
    let is_function = |it: &Symbol| it.kind == elf::STT_FUNC && it.binding != Binding::Local && it.section().is_some();
    if !arm_attributes::has_security_extension(&link.attributes) {
        return Err(error!("`{}` is a secure entry function, which needs Armv8-M", text(name)));
    }
    let Some(id) = link.find(name).filter(|&id| is_function(&link.symbols[id]) && is_function(special)) else {
        return Err(error!("`{}` and `{}` must both be global functions", text(name), text(special.name)));
    };
    Ok((link.symbols[id].definition == special.definition && link.symbols[id].value == special.value).then_some(id))
}

fn add_veneers(link: &mut Link, mut entries: Vec<(SymbolId, SymbolId)>) -> Result<()> {
    let earlier = earlier_gateways(link)?;
    for &(name, _) in &earlier {
        if link.find_defined(&[ENTRY_PREFIX, name].concat()).is_none() {
            link.messages
                .push(error!("the entry function `{}` is gone; its gateway stays empty", text(name)).warning());
        }
    }
    let is_written_by_hand = |name| link.find(name).is_some_and(|id| entries.iter().all(|entry| entry.0 != id));
    let veneers: Vec<_> = earlier.iter().filter(|(name, _)| !is_written_by_hand(name)).collect();
    let start = veneers.iter().map(|gateway| gateway.1).min().unwrap_or(0);
    let mut end = veneers.iter().map(|gateway| gateway.1 - start + VENEER_SIZE).max().unwrap_or(0);
    if end > MAX_SPAN || veneers.iter().any(|gateway| !(gateway.1 - start).is_multiple_of(VENEER_SIZE)) {
        return Err(error!("the addresses in the earlier import library are not those of one array of veneers"));
    }
    if entries.is_empty() {
        return Ok(());
    }
    let count = entries.len();
    table_order::sort(&mut entries, count, |entry| link.symbols[entry.0].name);
    let mut slots = vec![None; (end / VENEER_SIZE) as usize];
    for entry in entries {
        let old = veneers.iter().find(|gateway| gateway.0 == link.symbols[entry.0].name);
        match old.map(|gateway| &mut slots[((gateway.1 - start) / VENEER_SIZE) as usize]) {
            Some(slot @ None) => *slot = Some(entry),
            _ => {
                slots.push(Some(entry));
                end += VENEER_SIZE;
            }
        }
    }
    slots.resize((end.next_multiple_of(GRANULE) / VENEER_SIZE) as usize, None);
    let section = link.add_section(SECTION, elf::SHT_PROGBITS, flag::ALLOC | flag::CODE, GRANULE);
    link.add_local(b"$t", elf::STT_NOTYPE, section, 0);
    for slot in slots {
        let offset = append_code(link, section, &if slot.is_some() { [SG, B_W] } else { [0; 2] });
        if let Some((entry, special)) = slot {
            link.sections[section].relocate(offset + 4, THM_JUMP24, special, link.backend.abi().branch_bias);
            let entry = &mut link.symbols[entry];
            (entry.definition, entry.value, entry.size) =
                (Definition::Section(section), (offset | 1).into(), VENEER_SIZE);
        }
    }
    link.gateways = Some(section);
    Ok(())
}

/// The names and addresses in `--in-implib`.
fn earlier_gateways<'a>(link: &Link<'a>) -> Result<Vec<(&'a [u8], u64)>> {
    let Some(path) = &link.options.earlier_import_library else { return Ok(Vec::new()) };
    let data = link.files.read(path).map_err(|reason| error!("cannot read {path}: {reason}"))?;
    let data = data.ok_or_else(|| error!("cannot find {path}"))?;
    let read = || {
        let sections = FileHeader32::<LittleEndian>::parse(data)?.sections(LittleEndian, data)?;
        let (symbols, mut gateways) = (sections.symbols(LittleEndian, data, elf::SHT_SYMTAB)?, Vec::new());
        for symbol in symbols.iter().skip(1) {
            let (name, value) = (symbols.symbol_name(LittleEndian, symbol)?, symbol.st_value(LittleEndian));
            if !symbol.is_absolute(LittleEndian) || symbol.st_type() != elf::STT_FUNC || value & 1 == 0 {
                return Err(error!("this is no import library: `{}` is not an absolute Thumb function", text(name)));
            }
            gateways.push((name, (value & !1).into()));
        }
        Ok(gateways)
    };
    read().map_err(|error| error.in_file(path))
}

/// Non-secure code that is already in the field calls the old addresses.
pub fn check_addresses(link: &mut Link, script: &Script) {
    if link.gateways.and_then(|id| link.sections[id].output).is_some_and(|id| script.outputs[id].is_orphan) {
        let hint = "place `.gnu.sgstubs` in the script, or give it an address with --section-start";
        link.messages.push(error!("the secure gateways have no place in non-secure callable memory\n{hint}"));
    }
    for (name, before) in earlier_gateways(link).unwrap_or_default() {
        let now = link.find_defined(name).map(|id| link.address(id) & !1);
        if let Some(now) = now.filter(|&now| now != before) {
            return link.messages.push(error!("the gateway `{}` would move from {before:#x} to {now:#x}", text(name)));
        }
    }
}
