//! Faulty references, explained with the source line, the function, and the name that may have been meant.

use crate::{
    elf::flag,
    list,
    message::{Message, error, text},
    model::{Binding, Link, Relocation, SectionId, SymbolId},
    script::Script,
    write::file_offset,
};
use alloc::{format, string::String, vec::Vec};
use gimli::{DebugLineOffset, Dwarf, EndianSlice, RunTimeEndian};
use hashbrown::HashMap;
use object::elf;

const MAX_REPORTS: usize = 20;
const USES_SHOWN: usize = 3;

pub struct Fault {
    pub section: SectionId,
    pub relocation: Relocation,
    pub problem: Problem,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Problem {
    Undefined,
    Discarded,
    /// `NOCROSSREFS` forbids it.
    Barred,
    /// The library has this warning, by index, about the symbol.
    Advised(usize),
    OutOfRange(i64),
    Misaligned(i64),
    Unpaired,
    NotSmall,
}

/// Finds the references that are wrong at any address.
pub fn check_references(link: &mut Link, script: &Script) -> Vec<Fault> {
    for name in
        link.options.required.iter().filter(|name| link.find_undefined(name.as_bytes()).is_some()).collect::<Vec<_>>()
    {
        link.messages.push(error!("the required symbol `{name}` is undefined"));
    }
    let advice: HashMap<_, _> =
        link.advice.iter().enumerate().filter_map(|(index, it)| Some((link.find(it.0)?, index))).collect();
    let mut faults = Vec::new();
    for (id, section) in link.sections.iter() {
        let Some(from) = section.output else { continue };
        // These tables have an entry for everything in their object, used or not.
        let may_dangle = !section.has(flag::ALLOC)
            || matches!(section.name, b".toc" | b".got2" | b".fixup" | b".gcc_except_table" | b".eh_frame");
        for &relocation in &section.relocations {
            let (target, symbol) = (relocation.symbol, &link.symbols[relocation.symbol]);
            let problem = if symbol.is_needed() && !link.options.allow_undefined && !link.options.is_partial() {
                Problem::Undefined
            } else if link.is_discarded(target) && !may_dangle {
                Problem::Discarded
            } else if let Some(&index) =
                advice.get(&target).filter(|_| symbol.object != section.object && !link.options.is_partial())
            {
                Problem::Advised(index)
            } else if script.barriers.iter().any(|barrier| {
                let index = |id| barrier.sections.iter().position(|name| *name == link.outputs[id].name);
                let ends = index(from).zip(link.output_of(target).and_then(index));
                ends.is_some_and(|(from, to)| from != to && (to == 0 || !barrier.only_to_first))
            }) {
                Problem::Barred
            } else {
                continue;
            };
            faults.push(Fault { section: id, relocation, problem });
        }
    }
    faults
}

/// Makes one message for each symbol and problem.
pub fn report(link: &mut Link, faults: Vec<Fault>, image: Option<&[u8]>) {
    let (mut groups, mut indices) = (Vec::<Vec<Fault>>::new(), HashMap::new());
    for fault in faults {
        let key = (fault.relocation.symbol, core::mem::discriminant(&fault.problem));
        let index = *indices.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(fault);
    }
    let is_warning = |group: &[Fault]| match group[0].problem {
        Problem::Undefined => link.options.warn_undefined,
        problem => matches!(problem, Problem::Advised(_)),
    };
    let mut groups: Vec<&[Fault]> = groups.iter().map(Vec::as_slice).collect();
    list::sort_by_key(&mut groups, |group| is_warning(group));
    let is_rest_harmless = groups.get(MAX_REPORTS).map(|next| is_warning(next));
    for group in groups.iter().take(MAX_REPORTS) {
        let (mut message, first) = (describe(link, &group[0]), &group[0]);
        for fault in group.iter().take(USES_SHOWN) {
            message.text += &format!("\nused at {}", place(link, fault.section, fault.relocation.offset));
        }
        if group.len() > USES_SHOWN {
            message.text += &format!("\nand at {} more places", group.len() - USES_SHOWN);
        }
        link.messages.push(match image.and_then(|image| source_line(link, image, first)) {
            Some((file, line)) => Message { line: Some(line), ..message.in_file(file) },
            None => message.in_file(link.objects[link.sections[first.section].object].name()),
        });
    }
    if let Some(is_harmless) = is_rest_harmless {
        let more = error!("{} more symbols have problems", groups.len() - MAX_REPORTS);
        link.messages.push(Message { is_error: !is_harmless, ..more });
    }
}

fn describe(link: &Link, fault: &Fault) -> Message {
    let Relocation { symbol: id, kind, addend, offset } = fault.relocation;
    let (symbol, section) = (&link.symbols[id], &link.sections[fault.section]);
    let home = symbol.section().map(|home| link.describe(home));
    let name = home.clone().filter(|_| symbol.name.is_empty()).unwrap_or_else(|| demangle(symbol.name));
    let home = home.filter(|home| *home != name).map(|home| format!("\n`{name}` is in {home}")).unwrap_or_default();
    let (from, to) = (section.address.wrapping_add(offset.into()), link.address(id));
    let shown_addend =
        if addend == 0 || addend == link.backend.abi().branch_bias { String::new() } else { format!("{addend:+}") };
    let ends = format!("{} at {from:#x} to `{name}`{shown_addend} at {to:#x}", kind.name);
    match fault.problem {
        Problem::Undefined => {
            let message = error!("undefined symbol `{name}`{}", suggestion(link, id).unwrap_or_default());
            Message { is_error: !link.options.warn_undefined, ..message }
        }
        Problem::Discarded => error!("`{name}` is used, but its section is discarded{home}"),
        Problem::Barred => error!("NOCROSSREFS forbids this use of `{name}`{home}"),
        Problem::Advised(index) => error!("{}", text(link.advice[index].1).trim_end_matches('\0')).warning(),
        Problem::OutOfRange(value) => {
            let (least, greatest) = kind.limits().unwrap_or_default();
            error!("{ends} is out of range: {value} is not between {least} and {greatest}{home}")
        }
        Problem::Misaligned(value) => {
            error!("{ends} is misaligned: {value} is not a multiple of {}{home}", kind.field.multiple)
        }
        Problem::Unpaired => error!("{ends} has no matching high part or table entry"),
        Problem::NotSmall => error!("{ends} needs small data, but the symbol is elsewhere{home}"),
    }
}

pub fn demangle(name: &[u8]) -> String {
    let plain = text(name);
    if let Ok(rust) = rustc_demangle::try_demangle(&plain) {
        return format!("{rust:#}");
    }
    let cpp = name.starts_with(b"_Z").then(|| cpp_demangle::Symbol::new(name).ok()?.demangle().ok());
    cpp.flatten().unwrap_or_else(|| plain.into())
}

/// `file.o:(.text+0x10), in main`.
fn place(link: &Link, id: SectionId, offset: u32) -> String {
    let section = &link.sections[id];
    let address = section.address.wrapping_add(offset.into());
    let named = link
        .symbols
        .iter()
        .filter(|(_, it)| it.section() == Some(id) && matches!(it.kind, elf::STT_FUNC | elf::STT_OBJECT));
    let starts = named.map(|(id, symbol)| (link.address(id) & !link.backend.mode_bit(symbol), symbol.name));
    let owner = starts.filter(|&(start, _)| start <= address).max_by_key(|&(start, _)| start);
    let owner = owner.map(|(_, name)| format!(", in `{}`", demangle(name))).unwrap_or_default();
    format!("{}:({}+{offset:#x}){owner}", link.objects[section.object].name(), text(section.name))
}

/// The defined symbol whose name is closest: a slip of the keys, a missing `extern "C"`, or a `static`.
fn suggestion(link: &Link, id: SymbolId) -> Option<String> {
    let wanted = link.symbols[id].name;
    let is_mangled = |mangled: &[u8], plain: &[u8]| {
        let rest = mangled.strip_prefix(b"_Z");
        rest.is_some_and(|rest| rest.starts_with(&[format!("{}", plain.len()).as_bytes(), plain].concat()))
    };
    let limit = (wanted.len() / 3).clamp(1, 3);
    let candidates = link.symbols.values().filter(|symbol| symbol.is_defined() && symbol.kind != elf::STT_FILE);
    let scored = candidates.filter_map(|symbol| match symbol.binding {
        Binding::Local => (symbol.name == wanted).then_some((0, symbol, "it is local to")),
        _ if is_mangled(symbol.name, wanted) || is_mangled(wanted, symbol.name) => {
            Some((0, symbol, "check `extern \"C\"` and the parameters; it is in"))
        }
        _ => edit_distance(wanted, symbol.name, limit).map(|distance| (distance, symbol, "it is in")),
    });
    let (_, symbol, remark) = scored.min_by_key(|&(distance, ..)| distance)?;
    Some(format!("\ndid you mean `{}`? {remark} {}", demangle(symbol.name), link.objects[symbol.object].name()))
}

/// The number of insertions, deletions, changes and swaps between two names, ignoring case, if at most `limit`.
fn edit_distance(a: &[u8], b: &[u8], limit: usize) -> Option<usize> {
    let shared = a.iter().zip(b).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    match (&a[shared..], &b[shared..]) {
        (a, b) if a.len().abs_diff(b.len()) > limit => None,
        ([], rest) | (rest, []) => Some(rest.len()),
        (a, b) => {
            let is_swap = a.get(1) == b.first() && b.get(1) == a.first();
            let (limit, skip) = (limit.checked_sub(1)?, if is_swap { 2 } else { 1 });
            let ways = [(&a[1..], b), (a, &b[1..]), (&a[skip..], &b[skip..])];
            Some(1 + ways.into_iter().filter_map(|(a, b)| edit_distance(a, b, limit)).min()?)
        }
    }
}

/// Looks a fault up in its object's part of the executable's own line table.
fn source_line(link: &Link, image: &[u8], fault: &Fault) -> Option<(String, u32)> {
    let section = &link.sections[fault.section];
    let address = section.address + u64::from(fault.relocation.offset);
    let endian = if link.format.big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little };
    let contents = |name: &str| {
        let output = Some(&link.outputs[link.find_output(name.as_bytes())?]).filter(|it| it.has_contents())?;
        image.get(output.file_offset as usize..)?.get(..output.size as usize)
    };
    let dwarf =
        Dwarf::load(|id| Ok::<_, ()>(EndianSlice::new(contents(id.name()).unwrap_or_default(), endian))).ok()?;
    let (id, table) = link.sections.iter().find(|(_, it)| it.object == section.object && it.name == b".debug_line")?;
    let start = file_offset(link, id, table.address)? - link.outputs[table.output?].file_offset as usize;
    let mut rows =
        dwarf.debug_line.program(DebugLineOffset(start), link.format.word_size as u8, None, None).ok()?.rows();
    let mut previous = None::<gimli::LineRow>;
    while let Some((header, row)) = rows.next_row().ok()? {
        if let Some(before) =
            previous.filter(|it| (section.address..=address).contains(&it.address()) && address < row.address())
        {
            let (file, line) = (before.file(header)?, before.line()?.get() as u32);
            let string = |value| dwarf.attr_line_string(value).ok().map(|it| text(it.slice()));
            let name = string(file.path_name())?;
            let directory = file.directory(header).filter(|_| file.directory_index() != 0 && !name.starts_with('/'));
            return Some((
                directory.and_then(string).map_or_else(|| name.clone().into(), |it| format!("{it}/{name}")),
                line,
            ));
        }
        previous = Some(*row).filter(|row| !row.end_sequence());
    }
    None
}
