//! An output section's qualities, flags and type, from its statements and inputs in their order.

use crate::{
    elf::flag,
    model::{Link, Output, OutputId, SectionId, quality::*},
    script::{Description, Expression, Script, Statement},
};
use alloc::vec::Vec;
use lathe_isa::Architecture;
use object::elf::{self, SectionType};

/// The types that the ELF specification and the ABIs tie to a name, and to that name with a dotted suffix.
const RESERVED_NAMES: [(&str, SectionType); 15] = [
    (".text", elf::SHT_PROGBITS),
    (".init", elf::SHT_PROGBITS),
    (".fini", elf::SHT_PROGBITS),
    (".rodata", elf::SHT_PROGBITS),
    (".data", elf::SHT_PROGBITS),
    (".tdata", elf::SHT_PROGBITS),
    (".got", elf::SHT_PROGBITS),
    (".persistent", elf::SHT_PROGBITS),
    (".bss", elf::SHT_NOBITS),
    (".tbss", elf::SHT_NOBITS),
    (".noinit", elf::SHT_NOBITS),
    (".note", elf::SHT_NOTE),
    (".preinit_array", elf::SHT_PREINIT_ARRAY),
    (".init_array", elf::SHT_INIT_ARRAY),
    (".fini_array", elf::SHT_FINI_ARRAY),
];

fn reserved_kind(link: &Link, name: &[u8]) -> SectionType {
    let is = |stem: &str| name.strip_prefix(stem.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]));
    // Any name that starts so counts, such as Atmel's `.relocate` for initialized data.
    if name.starts_with(b".rela") {
        return elf::SHT_RELA;
    } else if name.starts_with(if link.target.architecture() == Architecture::Arm { b".rel" } else { b".rel." }) {
        return elf::SHT_REL;
    }
    let mut known = RESERVED_NAMES.iter().chain(link.backend.abi().reserved_names);
    known.find(|(stem, _)| is(stem)).map_or(elf::SHT_NULL, |&(_, kind)| kind)
}

/// An input's type, as orphans are matched by it. GNU ld's own sections have one only if their name implies it.
pub fn nominal_kind(link: &Link, id: SectionId) -> SectionType {
    match &link.sections[id] {
        section if section.is_stand_in => reserved_kind(link, section.name),
        section => section.kind,
    }
}

/// Goes through the script once, when its rules have their sections.
pub fn survey<'a>(link: &mut Link<'a>, script: &Script<'a>) {
    for statement in &script.statements {
        let Statement::Output(id) = *statement else {
            create_mentioned(link, script, statement.expression());
            continue;
        };
        let description = &script.outputs[id];
        for statement in description.body.iter().filter(|_| description.is_active()) {
            match statement {
                Statement::Inputs(rule) => {
                    link.outputs[id].rules.push(*rule);
                    link.members[*rule].clone().into_iter().for_each(|section| absorb(link, script, id, section));
                }
                Statement::Data { .. } | Statement::Text(_) => {
                    create_mentioned(link, script, statement.expression());
                    let first = if link.outputs[id].exists { 0 } else { READ_ONLY };
                    create(link, script, id);
                    link.outputs[id].qualities |= first
                        | match description {
                            Description { no_allocation: true, .. } => FILLED,
                            _ => as_declared(description, IN_IMAGE),
                        };
                }
                _ => {
                    create(link, script, id);
                    create_mentioned(link, script, statement.expression());
                }
            }
        }
    }
}

pub fn create(link: &mut Link, script: &Script, id: OutputId) {
    let mut pending = Vec::from([id]);
    while let Some(id) = pending.pop() {
        if !core::mem::replace(&mut link.outputs[id].exists, true) {
            let description = &script.outputs[id];
            link.outputs[id].nominal_kind = reserved_kind(link, description.name);
            for expression in [&description.address, &description.load_address].into_iter().flatten() {
                expression.visit_addressed_sections(&mut |name| pending.extend(link.find_output(name)));
            }
        }
    }
}

fn create_mentioned(link: &mut Link, script: &Script, expression: Option<&Expression>) {
    if let Some(expression) = expression {
        expression.visit_addressed_sections(&mut |name| {
            link.find_output(name).into_iter().for_each(|id| create(link, script, id));
        });
    }
}

/// What `(NOLOAD)` and its like leave of an input's qualities.
fn as_declared(description: &Description, qualities: u8) -> u8 {
    match description {
        Description { no_load: true, .. } => qualities & !(LOADED | FILLED),
        Description { no_allocation: true, .. } => qualities & !ALLOCATED,
        Description { read_only: true, .. } => qualities | READ_ONLY,
        _ => qualities,
    }
}

pub fn absorb(link: &mut Link, script: &Script, id: OutputId, input: SectionId) {
    create(link, script, id);
    let (description, own, kind) = (&script.outputs[id], link.qualities(input), nominal_kind(link, input));
    let (output, section, new) = (&mut link.outputs[id], &link.sections[input], as_declared(description, own));
    let is_first = !core::mem::replace(&mut output.has_inputs, true);
    let is_read_only = new & READ_ONLY != 0 && (is_first || output.has_any(READ_ONLY));
    output.qualities = (output.qualities | new) & !READ_ONLY | if is_read_only { READ_ONLY } else { 0 };
    if is_first && matches!(output.nominal_kind, elf::SHT_NULL | elf::SHT_PROGBITS | elf::SHT_NOBITS | elf::SHT_NOTE) {
        output.nominal_kind = if output.qualities == own && !description.no_load { kind } else { elf::SHT_NULL };
    }
    output.alignment = output.alignment.max(section.alignment);
    let is_own = section.rule.is_none_or(|rule| script.rules[rule].output == id);
    output.is_kept |= section.is_root || is_own && section.size != 0 || section.is_stand_in && !section.is_hollow;
}

/// Works out what the section header says.
pub fn finish(link: &mut Link, script: &Script, id: OutputId) {
    let (description, output) = (&script.outputs[id], &link.outputs[id]);
    let mut inputs = link.sections_of(id).map(|it| &link.sections[it]).filter(|it| !it.is_stand_in).peekable();
    let (mut kind, mut entry_size, mut shared) = match inputs.peek() {
        Some(first) => {
            (first.kind, first.entry_size, flag::MERGE | flag::STRINGS | flag::LINK_ORDER | flag::ARM_PURE_CODE)
        }
        None => (output.nominal_kind, 0, 0),
    };
    let (for_next_link, mut any) = (flag::GROUP | flag::RETAIN | flag::EXCLUDE, 0);
    for section in inputs {
        any |= section.flags;
        shared &= section.flags;
        if section.entry_size != entry_size {
            (entry_size, shared) = (0, shared & !(flag::MERGE | flag::STRINGS));
        }
        kind = if kind == section.kind { kind } else { elf::SHT_PROGBITS };
    }
    kind = match kind {
        _ if !output.has_any(LOADED | FILLED) && !description.no_allocation => elf::SHT_NOBITS,
        elf::SHT_NULL | elf::SHT_NOBITS => elf::SHT_PROGBITS,
        elf::SHT_REL | elf::SHT_RELA if entry_size == 0 => elf::SHT_PROGBITS,
        kind => kind,
    };
    shared |= if link.options.is_partial() { any & for_next_link } else { 0 };
    // Only `-N` makes `.text` writable.
    let is_protected = output.name == b".text" && link.page_size() != 1;
    let output: &mut Output = &mut link.outputs[id];
    output.qualities |= if is_protected { READ_ONLY } else { 0 };
    let flags = [(ALLOCATED, flag::ALLOC), (CODE, flag::CODE), (THREAD, flag::TLS)];
    output.flags = flags.iter().filter(|it| output.has_any(it.0)).fold(shared, |all, it| all | it.1);
    output.flags |= if output.has_any(READ_ONLY) { 0 } else { flag::WRITE };
    (output.kind, output.entry_size) = (description.kind.unwrap_or(kind), entry_size);
}
