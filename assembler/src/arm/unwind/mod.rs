//! The directives of Arm's exception tables. They stay statements until layout, so that the optimizer can edit them.

mod table;

use alloc::{string::String, vec::Vec};

use lathe_isa::{Register, arm::unit};
use object::elf;

pub use table::lower;

use crate::{
    parse::{Cursor, Parser},
    program::{Kind, Program, Section, SectionId, SymbolId, Table, Unwind},
};

/// What an `Unwind::Other` says.
enum Other {
    /// `.setfp`: the frame pointer, whether it is set from the stack pointer or from itself, and the offset.
    FramePointer(u8, bool, i32),
    /// `.movsp`.
    StackPointerIn(u8, i32),
    Personality(SymbolId),
    PersonalityIndex(u8),
    HandlerData,
    /// How far the opcodes move the stack pointer, and the opcodes.
    Raw(i32, Vec<u8>),
    /// A `.save` with the authentication code, which takes the place of `r12`.
    SaveWithCode(u16),
}

#[derive(Default)]
pub struct State {
    others: Table<Other>,
    /// The section of the open `.fnstart`.
    open: Option<SectionId>,
    /// The index and table sections of each section that has a `.fnstart`.
    sections: hashbrown::HashMap<SectionId, (SectionId, SectionId)>,
}

fn push(parser: &mut Parser, cursor: &mut Cursor, unwind: Unwind) -> Result<(), String> {
    if parser.program.arm.unwind.open.is_none() {
        cursor.at = 0;
        return Err("there is no `.fnstart` before this".into());
    }
    parser.program.push(Kind::Unwind(unwind));
    Ok(())
}

fn push_other(parser: &mut Parser, cursor: &mut Cursor, other: Other) -> Result<(), String> {
    let detail = parser.program.arm.unwind.others.add(other);
    push(parser, cursor, Unwind::Other(detail))
}

/// The index and table sections for a section of code, which are named after it and share its group.
fn sections_for(program: &mut Program, code: SectionId) -> (SectionId, SectionId) {
    let code = program.sections[code].whole;
    if let Some(&known) = program.arm.unwind.sections.get(&code) {
        return known;
    }
    let Section { name, group, unique, .. } = program.sections[code].clone();
    let suffix = if name == b".text" { &[][..] } else { &name };
    let named =
        |prefix: &[u8]| Section { flags: elf::SHF_ALLOC, group, unique, ..Section::named(&[prefix, suffix].concat()) };
    let table = program.sections.find_or_add(named(b".ARM.extab"));
    let flags = elf::SectionFlags(elf::SHF_ALLOC.0 | elf::SHF_LINK_ORDER.0);
    let index = program.sections.find_or_add(Section { kind: elf::SHT_ARM_EXIDX, flags, ..named(b".ARM.exidx") });
    program.arm.unwind.sections.insert(code, (index, table));
    (index, table)
}

pub fn start(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    if parser.program.arm.unwind.open.replace(parser.program.current).is_some() {
        return Err("the last `.fnstart` has no `.fnend`".into());
    }
    push(parser, cursor, Unwind::Start)
}

pub fn end(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    push(parser, cursor, Unwind::End)?;
    let program = &mut *parser.program;
    if let Some(code) = program.arm.unwind.open.take() {
        sections_for(program, code);
        if program.current != code {
            program.enter_section(code);
        }
    }
    Ok(())
}

pub fn handler_data(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    push_other(parser, cursor, Other::HandlerData)?;
    let program = &mut *parser.program;
    let (_, table) = sections_for(program, program.arm.unwind.open.unwrap_or(program.current));
    program.enter_section(table);
    program.end_fragment();
    Ok(())
}

pub fn never(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    push(parser, cursor, Unwind::Never)
}

fn register(program: &Program, cursor: &mut Cursor) -> Result<Register, String> {
    let name = cursor.word();
    let meant = program.register_aliases.get(name).map_or(name, |register| register);
    program.set.register_named(meant).ok_or_else(|| cursor.unknown("register", name))
}

fn general_register(program: &Program, cursor: &mut Cursor) -> Result<u8, String> {
    Some(register(program, cursor)?.first.0)
        .filter(|&number| number < 16)
        .ok_or_else(|| "expected a general register".into())
}

pub fn save(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    const CODE: &[u8] = b"ra_auth_code";
    let (mut units, mut has_code) = (0u64, false);
    // GNU as starts another opcode after each range.
    let mut range_ends = Vec::new();
    cursor.expect(b'{')?;
    loop {
        if cursor.rest().get(..CODE.len()).is_some_and(|word| word.eq_ignore_ascii_case(CODE)) {
            cursor.word();
            has_code = true;
        } else {
            let first = register(parser.program, cursor)?;
            let last = if cursor.eat(b'-') { register(parser.program, cursor)? } else { first };
            if last.first.0 < first.first.0 {
                return Err("a range of registers must rise".into());
            }
            range_ends.extend((last != first).then_some(last.first.0 + 1));
            units |=
                (first.first.0..last.first.0 + last.count).fold(0, |all, unit| all | 1u64.unbounded_shl(unit.into()));
        }
        if !cursor.eat(b',') {
            break;
        }
    }
    cursor.expect(b'}')?;
    let singles = (units >> unit::S0.0) as u32;
    let (first, count) = (singles.trailing_zeros(), singles.count_ones());
    match u16::try_from(units) {
        Ok(general) if has_code => push_other(parser, cursor, Other::SaveWithCode(general)),
        Ok(mut general @ 1..) => range_ends.into_iter().rev().chain([0]).try_for_each(|start| {
            let part = general & u16::MAX.unbounded_shl(start.into());
            general -= part;
            if part == 0 { Ok(()) } else { push(parser, cursor, Unwind::Save(part)) }
        }),
        _ if units as u32 == 0
            && count > 0
            && (first | count) % 2 == 0
            && (singles >> first).trailing_ones() == count =>
        {
            push(parser, cursor, Unwind::SaveDoubles(first as u8 / 2, count as u8 / 2))
        }
        _ => Err("expected general registers, or one run of double registers".into()),
    }
}

fn amount(parser: &mut Parser, cursor: &mut Cursor) -> Result<i32, String> {
    _ = cursor.eat(b'#') || cursor.eat(b'$');
    let bytes: i32 = parser.program.number(cursor, "a stack offset")?;
    if bytes % 4 == 0 { Ok(bytes) } else { Err("a stack offset must be a multiple of 4".into()) }
}

fn further_amount(parser: &mut Parser, cursor: &mut Cursor) -> Result<i32, String> {
    if cursor.eat(b',') { amount(parser, cursor) } else { Ok(0) }
}

pub fn pad(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let bytes = amount(parser, cursor)?;
    push(parser, cursor, Unwind::Pad(bytes))
}

pub fn set_frame_pointer(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let pointer = general_register(parser.program, cursor)?;
    cursor.expect(b',')?;
    let is_from_stack = general_register(parser.program, cursor)? == unit::SP.0;
    let offset = further_amount(parser, cursor)?;
    push_other(parser, cursor, Other::FramePointer(pointer, is_from_stack, offset))
}

pub fn move_stack_pointer(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let holder = general_register(parser.program, cursor)?;
    if holder == unit::SP.0 || holder == unit::PC.0 {
        return Err("`sp` and `pc` cannot hold the stack pointer".into());
    }
    let offset = further_amount(parser, cursor)?;
    push_other(parser, cursor, Other::StackPointerIn(holder, offset))
}

pub fn personality(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let routine = parser.program.symbol_operand(cursor)?;
    push_other(parser, cursor, Other::Personality(routine))
}

pub fn personality_index(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    match parser.program.constant(cursor)? {
        index @ 0..3 => push_other(parser, cursor, Other::PersonalityIndex(index as u8)),
        _ => Err("the personality routines are 0, 1 and 2".into()),
    }
}

/// The stack pointer here is the one that the authentication code was made with.
pub fn authentication_stack(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    push_other(parser, cursor, Other::Raw(0, Vec::from([0xb5])))
}

pub fn raw(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let (offset, mut opcodes) = (parser.program.number(cursor, "a stack offset")?, Vec::new());
    while cursor.eat(b',') {
        opcodes.push(parser.program.number(cursor, "an opcode")?);
    }
    push_other(parser, cursor, Other::Raw(offset, opcodes))
}
