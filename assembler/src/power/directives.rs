//! POWER's directives.

use alloc::string::String;

use super::{LOCAL_ENTRY, processor};
use crate::{
    parse::{Cursor, Directive, Parser},
    program::{Anchored, Expression, Kind, Padding},
};

pub const DIRECTIVES: &[Directive] = &[
    (".word", |parser, cursor| parser.integers(cursor, 2)),
    (".llong", |parser, cursor| parser.integers(cursor, 8)),
    (".machine", processor::machine),
    (".abiversion", abi_version),
    (".localentry", local_entry),
    (".tc", table_entry),
];

const ABI_VERSION: u32 = 2;

fn abi_version(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let version: u32 = parser.program.number(cursor, "an ABI version")?;
    if parser.program.address_bytes() != 8 || version != ABI_VERSION {
        cursor.at = 0;
        return Err("only version 2 of the 64-bit ABI is supported".into());
    }
    parser.program.power.header_flags = ABI_VERSION;
    Ok(())
}

fn local_entry(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let program = &mut *parser.program;
    if program.address_bytes() != 8 {
        cursor.at = 0;
        return Err("only 64-bit functions have local entry points".into());
    }
    let symbol = program.symbol_operand(cursor)?;
    cursor.expect(b',')?;
    let distance = program.expression(cursor)?;
    if distance != Expression::Constant(0) {
        // Branches need to know now that there is one; layout gives its distance.
        program.symbols[symbol].other.0 |= LOCAL_ENTRY;
    }
    program.power.header_flags = ABI_VERSION;
    let distance = program.expressions.add(distance);
    let anchored = program.details.anchored.add(Anchored::Dialect(symbol, distance));
    program.push(Kind::Anchored(anchored));
    Ok(())
}

/// `.tc name[TC], value`, whose name means nothing in ELF.
fn table_entry(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let bytes = parser.program.address_bytes();
    cursor.take_while(|byte| byte != b',');
    parser.program.push_alignment(bytes.ilog2() as u8, Padding::default());
    if cursor.eat(b',') { parser.integers(cursor, bytes) } else { Ok(()) }
}
