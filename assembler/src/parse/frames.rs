//! The `.cfi_` directives.

use alloc::{format, string::String, vec, vec::Vec};

use gimli::{DwCfa, DwEhPe, constants as dwarf, leb128::write::Leb128};
use lathe_isa::ExpressionId;

use super::{Cursor, Directive, Parser};
use crate::{
    program::{Frame, FrameDetail, FrameTables, Kind, Program},
    scan::is_name,
};

type Reader = fn(&mut Program, &mut Cursor) -> Result<Frame, String>;

macro_rules! rules {
    ($($name:literal => $read:expr,)*) => {
        pub const DIRECTIVES: &[Directive] = &[
            (".cfi_sections", sections),
            (".cfi_startproc", start),
            (".cfi_restore", |parser, cursor| each_register(parser, cursor, |_, register| Frame::Restore(register))),
            (".cfi_undefined", |parser, cursor| {
                each_register(parser, cursor, |program, register| plain_rule(program, dwarf::DW_CFA_undefined, register))
            }),
            (".cfi_personality", |parser, cursor| pointer(parser, cursor, FrameDetail::Personality)),
            (".cfi_lsda", |parser, cursor| pointer(parser, cursor, FrameDetail::LanguageData)),
            $(($name, |parser, cursor| rule(parser, cursor, $read)),)*
        ];
    };
}

rules! {
    ".cfi_endproc" => |_, _| Ok(Frame::End),
    ".cfi_def_cfa" => |program, cursor| Ok(Frame::Define(register(program, cursor)?, offset(program, cursor)?)),
    ".cfi_def_cfa_register" => |program, cursor| register(program, cursor).map(Frame::DefineRegister),
    ".cfi_def_cfa_offset" => |program, cursor| program.number(cursor, "an offset").map(Frame::DefineOffset),
    ".cfi_adjust_cfa_offset" => |program, cursor| program.number(cursor, "an offset").map(Frame::AdjustOffset),
    ".cfi_offset" => |program, cursor| Ok(Frame::Offset(register(program, cursor)?, offset(program, cursor)?)),
    ".cfi_rel_offset" => |program, cursor| Ok(Frame::RelativeOffset(register(program, cursor)?, offset(program, cursor)?)),
    ".cfi_register" => in_register,
    ".cfi_remember_state" => |_, _| Ok(Frame::Remember),
    ".cfi_restore_state" => |_, _| Ok(Frame::Recall),
    ".cfi_same_value" => |program, cursor| {
        register(program, cursor).map(|register| plain_rule(program, dwarf::DW_CFA_same_value, register))
    },
    ".cfi_val_offset" => value_offset,
    ".cfi_escape" => escape,
    ".cfi_signal_frame" => |program, _| Ok(Frame::Attribute(program.details.frames.add(FrameDetail::SignalFrame))),
    ".cfi_return_column" => |program, cursor| {
        register(program, cursor).map(|column| Frame::Attribute(program.details.frames.add(FrameDetail::ReturnColumn(column))))
    },
}

fn sections(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    parser.frame_tables = FrameTables::default();
    while !cursor.is_at_end() {
        match cursor.word() {
            b".eh_frame" => parser.frame_tables.eh_frame = true,
            b".debug_frame" => parser.frame_tables.debug_frame = true,
            other => return Err(cursor.unknown("frame section", other)),
        }
        cursor.eat(b',');
    }
    Ok(())
}

fn start(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let program = &mut *parser.program;
    if core::mem::replace(&mut program.sections[program.current].in_frame, true) {
        return Err("the last `.cfi_startproc` has no `.cfi_endproc`".into());
    }
    program.debug.frame_tables.eh_frame |= parser.frame_tables.eh_frame;
    program.debug.frame_tables.debug_frame |= parser.frame_tables.debug_frame;
    match cursor.word() {
        word @ (b"" | b"simple") => program.push(Kind::Frame(Frame::Start(!word.is_empty()))),
        other => return Err(cursor.unknown("option of `.cfi_startproc`", other)),
    }
    Ok(())
}

fn push(program: &mut Program, cursor: &mut Cursor, frame: Frame) -> Result<(), String> {
    let in_frame = &mut program.sections[program.current].in_frame;
    if !*in_frame {
        cursor.at = 0;
        return Err("there is no `.cfi_startproc` before this".into());
    }
    *in_frame = frame != Frame::End;
    program.push(Kind::Frame(frame));
    Ok(())
}

fn rule(parser: &mut Parser, cursor: &mut Cursor, read: Reader) -> Result<(), String> {
    let frame = read(parser.program, cursor)?;
    push(parser.program, cursor, frame)
}

fn each_register(parser: &mut Parser, cursor: &mut Cursor, make: fn(&mut Program, u16) -> Frame) -> Result<(), String> {
    loop {
        let number = register(parser.program, cursor)?;
        let frame = make(parser.program, number);
        push(parser.program, cursor, frame)?;
        if !cursor.eat(b',') {
            return Ok(());
        }
    }
}

fn register(program: &mut Program, cursor: &mut Cursor) -> Result<u16, String> {
    let mut ahead = cursor.clone();
    ahead.eat(b'%');
    if ahead.peek().is_some_and(|byte| is_name(byte) && !byte.is_ascii_digit()) {
        let name = ahead.word();
        let name = program.register_aliases.get(name).map_or(name, |register| register);
        if let Some(number) = program.dialect.frame_register(program.set, name) {
            *cursor = ahead;
            return Ok(number);
        }
    }
    program.number(cursor, "a register")
}

fn offset(program: &mut Program, cursor: &mut Cursor) -> Result<i32, String> {
    cursor.expect(b',')?;
    program.number(cursor, "an offset")
}

fn in_register(program: &mut Program, cursor: &mut Cursor) -> Result<Frame, String> {
    let saved = register(program, cursor)?;
    cursor.expect(b',')?;
    Ok(Frame::InRegister(saved, register(program, cursor)?))
}

fn plain_rule(program: &mut Program, code: DwCfa, register: u16) -> Frame {
    let bytes = [&[code.0], Leb128::unsigned(register.into()).bytes()].concat();
    Frame::Other(program.details.frames.add(FrameDetail::Rule(bytes)))
}

fn value_offset(program: &mut Program, cursor: &mut Cursor) -> Result<Frame, String> {
    let register = Leb128::unsigned(register(program, cursor)?.into());
    let (code, steps) = match program.facts.frame_steps(offset(program, cursor)?.into())? {
        steps @ ..0 => (dwarf::DW_CFA_val_offset_sf, Leb128::signed(steps)),
        steps => (dwarf::DW_CFA_val_offset, Leb128::unsigned(steps as u64)),
    };
    let bytes = [&[code.0], register.bytes(), steps.bytes()].concat();
    Ok(Frame::Other(program.details.frames.add(FrameDetail::Rule(bytes))))
}

fn escape(program: &mut Program, cursor: &mut Cursor) -> Result<Frame, String> {
    let mut bytes: Vec<u8> = vec![program.constant(cursor)? as u8];
    while cursor.eat(b',') {
        bytes.push(program.constant(cursor)? as u8);
    }
    Ok(Frame::Other(program.details.frames.add(FrameDetail::Escape(bytes))))
}

fn pointer(parser: &mut Parser, cursor: &mut Cursor, make: fn(u8, ExpressionId) -> FrameDetail) -> Result<(), String> {
    let program = &mut *parser.program;
    let encoding = DwEhPe(program.number(cursor, "a pointer encoding")?);
    if encoding == dwarf::DW_EH_PE_omit {
        return Ok(());
    }
    let is_direct_or_relative = [dwarf::DW_EH_PE_absptr, dwarf::DW_EH_PE_pcrel].contains(&encoding.application());
    if !is_direct_or_relative || !matches!(encoding.0 & 7, 0 | 2..=4) {
        return Err(format!("the pointer encoding {:#x} is not supported", encoding.0));
    }
    cursor.expect(b',')?;
    let value = program.expression(cursor)?;
    let detail = make(encoding.0, program.expressions.add(value));
    let frame = Frame::Attribute(program.details.frames.add(detail));
    push(program, cursor, frame)
}
