//! Other names for registers.

use alloc::{format, string::String};

use super::{Cursor, Parser};
use crate::{message::shown, scan::is_blank};

/// Whether the text after a name and a dot makes the statement a `.req`, or its like for float and vector registers.
pub fn is_register_alias(text: &[u8]) -> bool {
    let length = text.iter().position(|&byte| is_blank(byte)).unwrap_or(0);
    [&b"req"[..], b"dn", b"qn"].iter().any(|directive| text[..length].eq_ignore_ascii_case(directive))
}

/// `name .req register`. The name works as it is written, in upper case and in lower case.
pub fn register_alias(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    cursor.at = 0;
    let (name, _, register) = (cursor.name()?, cursor.word(), cursor.word());
    let aliases = &mut parser.program.register_aliases;
    let register = aliases.get(register).map_or(register, |known| known).to_ascii_lowercase();
    let is_coprocessor = matches!(&register[..], [b'p' | b'c', b'0'..=b'9', ..]);
    if parser.program.set.register_named(&register).is_none() && !is_coprocessor {
        return Err(cursor.unknown("register", &register));
    }
    if aliases.get(&*name).is_some_and(|old| *old != register) {
        parser.program.warn(format!("`{}` keeps the register that it had first", shown(&name)));
        return Ok(());
    }
    for spelling in [name.to_vec(), name.to_ascii_lowercase(), name.to_ascii_uppercase()] {
        aliases.entry(spelling).or_insert_with(|| register.clone());
    }
    Ok(())
}
