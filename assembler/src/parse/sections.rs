//! Directives that choose the section.

use alloc::{format, string::String};

use object::elf::{self, SectionType};

use super::{Cursor, Directive, Parser};
use crate::{
    message::shown,
    program::{Section, SectionId, Sections},
};

pub const DIRECTIVES: &[Directive] = &[
    (".text", |parser, cursor| subsection(parser, cursor, Sections::TEXT)),
    (".data", |parser, cursor| subsection(parser, cursor, Sections::DATA)),
    (".bss", |parser, cursor| subsection(parser, cursor, Sections::BSS)),
    (".subsection", |parser, cursor| subsection(parser, cursor, parser.program.current)),
    (".section", |parser, cursor| section(parser, cursor, false)),
    (".sect", |parser, cursor| section(parser, cursor, false)),
    (".pushsection", push),
    (".popsection", pop),
    (".previous", previous),
    (".struct", structure),
    (".offset", structure),
];

const TYPES: &[(&str, SectionType)] = &[
    ("progbits", elf::SHT_PROGBITS),
    ("nobits", elf::SHT_NOBITS),
    ("note", elf::SHT_NOTE),
    ("init_array", elf::SHT_INIT_ARRAY),
    ("fini_array", elf::SHT_FINI_ARRAY),
    ("preinit_array", elf::SHT_PREINIT_ARRAY),
    ("exidx", elf::SHT_ARM_EXIDX),
];

impl Parser<'_, '_> {
    pub fn switch_section(&mut self, section: SectionId) {
        self.previous_section = self.program.current;
        self.program.enter_section(section);
    }
}

fn subsection(parser: &mut Parser, cursor: &mut Cursor, of: SectionId) -> Result<(), String> {
    let number = if cursor.is_at_end() { 0 } else { parser.program.constant(cursor)? };
    let section = parser.program.sections.subsection(of, number);
    parser.switch_section(section);
    Ok(())
}

fn push(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    parser.section_stack.push((parser.program.current, parser.previous_section));
    section(parser, cursor, true)
}

fn pop(parser: &mut Parser, _: &mut Cursor) -> Result<(), String> {
    let (current, previous) = parser.section_stack.pop().ok_or("there is no `.pushsection` for this to undo")?;
    parser.program.enter_section(current);
    parser.previous_section = previous;
    Ok(())
}

fn previous(parser: &mut Parser, _: &mut Cursor) -> Result<(), String> {
    parser.switch_section(parser.previous_section);
    Ok(())
}

fn structure(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    parser.program.structure_offset = Some(parser.program.constant(cursor)?);
    parser.previous_section = parser.program.current;
    Ok(())
}

fn section(parser: &mut Parser, cursor: &mut Cursor, may_have_subsection: bool) -> Result<(), String> {
    let name = cursor.token()?;
    if name.contains(&0) {
        return Err("a name cannot hold a zero byte".into());
    }
    let mut wanted = Section::named_among(&name, parser.program.dialect.sections(parser.program.target()));
    let mut has_flags = cursor.eat(b',');
    let mut number = 0;
    if has_flags && may_have_subsection && cursor.peek().is_some_and(|byte| byte.is_ascii_digit()) {
        number = parser.program.constant(cursor)?;
        has_flags = cursor.eat(b',');
    }
    if has_flags {
        attributes(parser, cursor, &mut wanted)?;
    }
    let Section { flags, kind, entry_size, .. } = wanted;
    let whole = parser.program.sections.find_or_add(wanted);
    let first = &mut parser.program.sections[whole];
    // `.text` exists before GCC's `-mpure-code` can say that it is only executed.
    first.flags.0 |= flags.0 & Section::flag(b'y').map_or(0, |pure| pure.0);
    let differs = flags.0 & !first.flags.0 != 0
        || ![elf::SHT_PROGBITS, first.kind].contains(&kind)
        || ![0, first.entry_size].contains(&entry_size);
    if has_flags && differs {
        parser
            .program
            .warn(format!("section `{}` keeps the flags, type and entry size that it had first", shown(&name)));
    }
    let section = parser.program.sections.subsection(whole, number);
    parser.switch_section(section);
    Ok(())
}

/// Reads `"flags", @type, entry size, order symbol, group, comdat, unique, number`, as far as the flags call for them.
fn attributes(parser: &mut Parser, cursor: &mut Cursor, section: &mut Section) -> Result<(), String> {
    let letters = cursor.string()?;
    let mut flags = 0;
    let mut rest = Cursor::new(&letters);
    while let Some(letter) = rest.peek() {
        if letter.is_ascii_digit() {
            flags |= rest.wide_number()? as u64;
            continue;
        }
        rest.at += 1;
        if letter == b'?' {
            section.group = parser.program.sections[parser.program.current].group;
        } else {
            flags |= Section::flag(letter).ok_or_else(|| format!("unknown section flag `{}`", shown(&[letter])))?.0;
        }
    }
    // Flags that go beyond those of a well-known name replace them.
    let beyond =
        flags & !section.flags.0 & (elf::SHF_ALLOC.0 | elf::SHF_WRITE.0 | elf::SHF_EXECINSTR.0 | elf::SHF_TLS.0);
    section.flags.0 = if beyond == 0 { section.flags.0 | flags } else { flags };

    let mut ahead = cursor.clone();
    if ahead.eat(b',') && matches!(ahead.peek(), Some(b'@' | b'%' | b'"')) {
        *cursor = ahead;
        let kind = section_type(cursor)?;
        if ![elf::SHT_INIT_ARRAY, elf::SHT_FINI_ARRAY, elf::SHT_PREINIT_ARRAY].contains(&section.kind) {
            section.kind = kind;
        }
    }
    if section.has(elf::SHF_MERGE) {
        cursor.expect(b',').map_err(|_| "a section with flag `M` needs an entry size")?;
        section.entry_size = parser.program.number::<u32>(cursor, "an entry size")?.into();
    }
    if section.has(elf::SHF_LINK_ORDER) && cursor.eat(b',') && !cursor.eat(b'0') {
        section.linked_to = Some(parser.program.symbol_operand(cursor)?);
    }
    if section.has(elf::SHF_GROUP) {
        cursor.expect(b',').map_err(|_| "a section with flag `G` needs a group name")?;
        let signature = parser.program.symbols.intern(&cursor.token()?);
        section.group = Some((signature, eat_option(cursor, b"comdat") || section.name.starts_with(b".gnu.linkonce")));
    }
    if eat_option(cursor, b"unique") {
        cursor.expect(b',')?;
        section.unique = Some(parser.program.number(cursor, "a section's number")?);
    }
    Ok(())
}

fn section_type(cursor: &mut Cursor) -> Result<SectionType, String> {
    cursor.at += usize::from(cursor.peek() != Some(b'"'));
    if cursor.peek().is_some_and(|byte| byte.is_ascii_digit()) {
        return Ok(SectionType(cursor.wide_number()? as u32));
    }
    let name = cursor.token()?;
    let known = TYPES.iter().find(|row| row.0.as_bytes().eq_ignore_ascii_case(&name));
    known.map(|row| row.1).ok_or_else(|| cursor.unknown("section type", &name))
}

fn eat_option(cursor: &mut Cursor, option: &[u8]) -> bool {
    let mut ahead = cursor.clone();
    let found = ahead.eat(b',') && ahead.word() == option;
    if found {
        *cursor = ahead;
    }
    found
}
