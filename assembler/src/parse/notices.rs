//! Directives that report, describe the file, or only matter to a listing.

use alloc::{format, string::String};

use super::{Cursor, Directive, Exit, Parser};
use crate::{
    Severity,
    attributes::Attribute,
    message::{printable, shown},
};

pub const DIRECTIVES: &[Directive] = &[
    (".error", |parser, cursor| notice(parser, cursor, Severity::Error)),
    (".err", |parser, cursor| notice(parser, cursor, Severity::Error)),
    (".abort", |parser, cursor| notice(parser, cursor, Severity::Error)),
    (".warning", |parser, cursor| notice(parser, cursor, Severity::Warning)),
    (".print", |parser, cursor| notice(parser, cursor, Severity::Note)),
    (".fail", fail),
    (".end", end),
    (".ident", identify),
    (".gnu_attribute", gnu_attribute),
    (".stabs", stabs),
    (".stabn", stabs),
    (".stabd", stabs),
    (".extern", ignore),
    (".func", ignore),
    (".endfunc", ignore),
    (".addrsig", ignore),
    (".addrsig_sym", ignore),
    (".list", ignore),
    (".nolist", ignore),
    (".eject", ignore),
    (".psize", ignore),
    (".title", ignore),
    (".sbttl", ignore),
];

impl Parser<'_, '_> {
    /// Reads the `, value` of a build attribute.
    pub fn attribute_value(&mut self, cursor: &mut Cursor) -> Result<Attribute, String> {
        let mut attribute = Attribute::default();
        cursor.expect(b',')?;
        if cursor.peek() != Some(b'"') {
            attribute.number = Some(self.program.number(cursor, "an attribute")?);
            if !cursor.eat(b',') {
                return Ok(attribute);
            }
        }
        attribute.text = Some(cursor.string()?);
        Ok(attribute)
    }
}

fn ignore(_: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    cursor.take_rest();
    Ok(())
}

fn notice(parser: &mut Parser, cursor: &mut Cursor, severity: Severity) -> Result<(), String> {
    let text =
        if cursor.is_at_end() { format!("`{}` was reached", shown(cursor.text)) } else { printable(&cursor.string()?) };
    parser.program.report(severity, parser.program.place, text);
    Ok(())
}

fn fail(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let code = parser.program.constant(cursor)?;
    let severity = if code >= 500 { Severity::Warning } else { Severity::Error };
    parser.program.report(severity, parser.program.place, format!("`.fail {code}` was reached"));
    Ok(())
}

fn end(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    parser.exit = Some(Exit::File);
    ignore(parser, cursor)
}

fn identify(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    cursor.string_into(&mut parser.program.identification)?;
    parser.program.identification.push(0);
    Ok(())
}

fn gnu_attribute(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let tag = parser.program.number(cursor, "a tag")?;
    let value = parser.attribute_value(cursor)?;
    parser.program.gnu_attributes.set(tag, value);
    Ok(())
}

fn stabs(_: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    cursor.at = 0;
    Err("stabs debug information is not supported; use DWARF".into())
}
