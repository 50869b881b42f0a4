//! Writes operands as a row's syntax spells them.

use core::fmt::{self, Write};

use super::{
    Class, Dialect, Field, Syntax,
    field::{NEGATIVE_ZERO, members},
    tables::{Piece, Use},
};
use crate::{Argument, ExpressionId, Instruction, Origin};

/// Writes an expression that the assembler keeps.
pub type Symbolic<'a> = &'a dyn Fn(ExpressionId, &mut dyn Write) -> fmt::Result;

/// Writes an instruction's operands with the values that `argument` gives them.
pub fn operands<D: Dialect>(
    instruction: Instruction,
    argument: &dyn Fn(Use<D::Kind>) -> Argument,
    symbolic: Symbolic,
    out: &mut dyn Write,
) -> fmt::Result {
    let mut syntax = instruction.table_row::<D>().syntax;
    let mut separator = "\t";
    while let Some(piece) = D::TABLES.piece(&mut syntax) {
        if let Piece::Group { length, ditto } = piece {
            let is_default =
                |operand: Use<D::Kind>| argument(operand) == Argument::Constant(operand.field.default.into());
            if !ditto && D::TABLES.uses(&syntax[..length]).all(is_default) {
                syntax = &syntax[length..];
            }
            continue;
        }
        out.write_str(core::mem::take(&mut separator))?;
        match piece {
            Piece::Text(b',') => out.write_str(", ")?,
            Piece::Text(letter) => out.write_char(letter.into())?,
            Piece::Operand(operand) => match argument(operand) {
                Argument::Constant(number) => value::<D>(operand.field, number, out)?,
                Argument::Symbolic(expression) => {
                    let takes_operator =
                        instruction.pending::<D>().next().is_some_and(|(first, _)| first.slot == operand.slot);
                    let operator = if takes_operator { instruction.operator() } else { 0 };
                    D::write_term(operator, &|out| symbolic(expression, out), out)?;
                }
            },
            Piece::Group { .. } => {}
        }
    }
    Ok(())
}

pub fn value<D: Dialect>(field: &Field<D::Kind>, value: i64, out: &mut dyn Write) -> fmt::Result {
    match field.syntax {
        Syntax::Register(class) => D::write_register(class, value, out),
        Syntax::List(class) => list::<D>(class, value, out),
        Syntax::Keyword(keywords) => {
            out.write_str(keywords.iter().find(|(_, known)| i64::from(*known) == value).ok_or(fmt::Error)?.0)
        }
        Syntax::Own => D::write_own(field.kind, value, out),
        _ if value == NEGATIVE_ZERO => out.write_str("-0"),
        Syntax::Label if field.origin != Origin::Absolute => write!(out, ".{value:+}"),
        Syntax::Number | Syntax::Label => write!(out, "{value}"),
    }
}

fn list<D: Dialect>(class: &Class, list: i64, out: &mut dyn Write) -> fmt::Result {
    for (rank, member) in members(list).enumerate() {
        out.write_str(if rank == 0 { "" } else { ", " })?;
        D::write_register(class, member, out)?;
    }
    Ok(())
}
