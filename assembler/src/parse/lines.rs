//! `.file` and `.loc`.

use alloc::{format, string::String};

use super::{Cursor, Directive, Parser};
use crate::{
    limits,
    message::printable,
    program::{Definition, Kind, Line, SourceFile, View},
};

pub const DIRECTIVES: &[Directive] = &[(".file", file), (".loc", location)];

fn file(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let program = &mut *parser.program;
    if cursor.peek() == Some(b'"') {
        program.file_symbols.push(up_to_zero(cursor.string()?));
        return Ok(());
    }
    let number = program.constant(cursor)?;
    if !(0..=limits::FILE_NUMBER).contains(&number) {
        return Err(format!("the file number {number} is outside the limit of {}", limits::FILE_NUMBER));
    }
    let (mut directory, mut name, mut md5) = (None, up_to_zero(cursor.string()?), None);
    if cursor.peek() == Some(b'"') {
        directory = Some(core::mem::replace(&mut name, up_to_zero(cursor.string()?)));
    }
    while !cursor.is_at_end() {
        match cursor.word() {
            b"md5" => md5 = Some(cursor.wide_number()?),
            other => return Err(cursor.unknown("option of `.file`", other)),
        }
    }
    let files = &mut program.debug.files;
    files.resize(files.len().max(number as usize + 1), None);
    let new = SourceFile { shown: printable(&name), directory, name, md5 };
    match &mut files[number as usize] {
        Some(old) if old.name != new.name => Err(format!("file {number} is already `{}`", old.shown)),
        slot => {
            *slot = Some(new);
            Ok(())
        }
    }
}

/// ELF and DWARF end a name at its first zero byte.
fn up_to_zero(mut name: alloc::vec::Vec<u8>) -> alloc::vec::Vec<u8> {
    name.truncate(memchr::memchr(0, &name).unwrap_or(name.len()));
    name
}

fn location(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    if !super::HAS_ALL_DIRECTIVES {
        return super::left_out();
    }
    let program = &mut *parser.program;
    let file: u32 = program.number(cursor, "a file number")?;
    if !matches!(program.debug.files.get(file as usize), Some(Some(_))) {
        return Err(format!("no `.file` has the number {file}"));
    }
    let Line { is_statement, isa, column, .. } = parser.line;
    let mut row = Line { file, line: program.number(cursor, "a line")?, column, is_statement, isa, ..Line::default() };
    if cursor.peek().is_some_and(|byte| byte.is_ascii_digit()) {
        row.column = program.number(cursor, "a column")?;
    }
    let mut view = None;
    while !cursor.is_at_end() {
        match cursor.word() {
            b"view" if matches!(cursor.peek(), Some(b'-' | b'0')) => {
                row.view = if cursor.peek() == Some(b'-') { View::Reset } else { View::Counted };
                program.constant(cursor)?;
            }
            b"view" => {
                let symbol = program.symbol_operand(cursor)?;
                program.check_undefined(symbol)?;
                program.symbols[symbol].definition = Definition::View;
                (row.view, view) = (View::Counted, Some(symbol));
            }
            b"is_stmt" => row.is_statement = program.constant(cursor)? != 0,
            b"discriminator" => row.discriminator = program.number(cursor, "a discriminator")?,
            b"isa" => row.isa = program.number(cursor, "an instruction set")?,
            b"basic_block" => row.basic_block = true,
            b"prologue_end" => row.prologue_end = true,
            b"epilogue_begin" => row.epilogue_begin = true,
            other => return Err(cursor.unknown("option of `.loc`", other)),
        }
    }
    let line = program.details.lines.add(row);
    program.push(Kind::Line(line));
    if let Some(symbol) = view {
        program.push(Kind::Label(symbol));
    }
    (parser.line, parser.is_recorded) = (row, true);
    Ok(())
}
