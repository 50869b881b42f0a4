//! Arm's directives.

use alloc::{format, string::String};

use object::elf;

use super::{attributes, processor::Processor, unwind};
use crate::{
    message::shown,
    parse::{Cursor, Directive, Parser, checked_power},
    program::Padding,
};

pub const DIRECTIVES: &[Directive] = &[
    (".word", |parser, cursor| parser.integers(cursor, 4)),
    (".align", align),
    (".even", |parser, _| align_to(parser, 1)),
    (".syntax", syntax),
    (".thumb", |_, _| Ok(())),
    (".force_thumb", |_, _| Ok(())),
    (".arm", |_, cursor| no_arm_state(cursor)),
    (".code", |parser, cursor| if parser.program.constant(cursor)? == 16 { Ok(()) } else { no_arm_state(cursor) }),
    (".thumb_func", thumb_function),
    (".thumb_set", thumb_set),
    (".unreq", forget_alias),
    (".ltorg", pool),
    (".pool", pool),
    (".inst", |parser, cursor| encoded(parser, cursor, None)),
    (".inst.n", |parser, cursor| encoded(parser, cursor, Some(false))),
    (".inst.w", |parser, cursor| encoded(parser, cursor, Some(true))),
    (".arch", |parser, cursor| choose(parser, cursor, Processor::choose_architecture)),
    (".cpu", |parser, cursor| choose(parser, cursor, Processor::choose_processor)),
    (".fpu", |parser, cursor| choose(parser, cursor, Processor::choose_unit)),
    (".arch_extension", |parser, cursor| choose(parser, cursor, Processor::extend)),
    (".object_arch", object_architecture),
    (".float16_format", half_format),
    (".eabi_attribute", attributes::directive),
    (".fnstart", unwind::start),
    (".fnend", unwind::end),
    (".cantunwind", unwind::never),
    (".save", unwind::save),
    (".vsave", unwind::save),
    (".pad", unwind::pad),
    (".setfp", unwind::set_frame_pointer),
    (".movsp", unwind::move_stack_pointer),
    (".personality", unwind::personality),
    (".personalityindex", unwind::personality_index),
    (".handlerdata", unwind::handler_data),
    (".pacspval", unwind::authentication_stack),
    (".unwind_raw", unwind::raw),
];

/// No power, or zero, means a word.
fn align(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let power = if cursor.is_at_end() { 0 } else { parser.program.constant(cursor)? };
    parser.align(cursor, if power == 0 { 2 } else { checked_power(power)? }, 1)
}

fn align_to(parser: &mut Parser, power: u8) -> Result<(), String> {
    parser.program.push_alignment(power, Padding::default());
    Ok(())
}

fn syntax(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    parser.program.has_older_syntax = match &cursor.word().to_ascii_lowercase()[..] {
        b"unified" => false,
        b"divided" => true,
        other => return Err(cursor.unknown("syntax", other)),
    };
    Ok(())
}

fn no_arm_state(cursor: &mut Cursor) -> Result<(), String> {
    cursor.at = 0;
    Err("M-profile processors have only Thumb instructions".into())
}

fn thumb_function(parser: &mut Parser, _: &mut Cursor) -> Result<(), String> {
    parser.function_follows = true;
    Ok(())
}

fn thumb_set(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    if let Some(symbol) = parser.set(cursor)? {
        parser.program.symbols[symbol].kind = elf::STT_FUNC;
    }
    Ok(())
}

fn forget_alias(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let (name, aliases) = (cursor.word(), &mut parser.program.register_aliases);
    aliases.remove(name).ok_or_else(|| cursor.unknown("register alias", name))?;
    aliases.remove(&name.to_ascii_lowercase());
    aliases.remove(&name.to_ascii_uppercase());
    Ok(())
}

fn pool(parser: &mut Parser, _: &mut Cursor) -> Result<(), String> {
    parser.literal_pool();
    Ok(())
}

fn encoded(parser: &mut Parser, cursor: &mut Cursor, is_wide: Option<bool>) -> Result<(), String> {
    const FIRST_WIDE: u32 = 0xe800;
    // GCC's way to write a trap. As bare bytes, it would keep the optimizer out of the whole function.
    if cursor.rest() == b"0xdeff" && is_wide.is_none() && !parser.is_in_block() {
        cursor.take_rest();
        return parser.instruction(&mut Cursor::new(b"udf #255"));
    }
    loop {
        let bits: u32 = parser.program.number(cursor, "an instruction")?;
        let [low, second, third, high] = bits.to_le_bytes();
        parser.skip_slot();
        match is_wide {
            None if bits >= FIRST_WIDE && bits >> 16 < FIRST_WIDE => {
                Err(format!("the width of {bits:#x} is not clear; use `.inst.n` or `.inst.w`"))
            }
            Some(false) if bits > 0xffff => Err(format!("{bits:#x} does not fit 16 bits")),
            _ if is_wide.unwrap_or(bits > 0xffff) => parser.push_bytes(&[third, high, low, second], true),
            _ => parser.push_bytes(&[low, second], true),
        }?;
        if !cursor.eat(b',') {
            return Ok(());
        }
    }
}

/// Marks the object as for another architecture than its instructions need.
fn object_architecture(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let mut stated = Processor::default();
    stated.choose_architecture(&shown(&cursor.token()?))?;
    parser.program.arm.attributes.set_number(attributes::CPU_ARCH, stated.architecture);
    Ok(())
}

fn half_format(_: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    if cursor.word() == b"ieee" { Ok(()) } else { Err("only the `ieee` format is supported".into()) }
}

fn choose(
    parser: &mut Parser,
    cursor: &mut Cursor,
    apply: fn(&mut Processor, &str) -> Result<(), String>,
) -> Result<(), String> {
    cursor.peek();
    let start = cursor.at;
    apply(&mut parser.program.arm.processor, &shown(&cursor.token()?)).inspect_err(|_| cursor.at = start)?;
    parser.set_features(parser.program.arm.processor.features);
    Ok(())
}
