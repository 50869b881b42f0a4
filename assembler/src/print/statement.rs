//! Writing a statement that has no text of its own.

use alloc::{string::String, vec::Vec};
use core::fmt::{self, Write};

use lathe_isa::{ExpressionId, Instruction};

use crate::{
    program::{Datum, Definition, Detail, Expression, Frame, Kind, Naming, Program, SymbolId, Unwind, View},
    scan::is_name,
};

/// Formats into bytes, since source text need not be UTF-8.
struct Sink<'o>(&'o mut Vec<u8>);

impl Write for Sink<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend(text.as_bytes());
        Ok(())
    }
}

impl Program<'_> {
    pub(super) fn write_instruction(&self, instruction: Instruction, out: &mut Vec<u8>) {
        _ = self.set.print(instruction, &|operand, out| self.write_expression(operand, out), &mut Sink(out));
    }

    /// `needs_name` gives a numeric label its made-up name as well.
    pub(super) fn write_label(&self, label: SymbolId, needs_name: bool, out: &mut Vec<u8>) {
        let (out, name) = (&mut Sink(out), fmt::from_fn(|out| self.write_name(label, out)));
        _ = match self.symbols.numbers.get(&label) {
            _ if self.symbols[label].definition == Definition::View => write!(out, "\t.set {name}, 0"),
            Some(number) if needs_name => write!(out, "{number}: {name}:"),
            Some(number) => write!(out, "{number}:"),
            None => write!(out, "{name}:"),
        };
    }

    fn write_name(&self, symbol: SymbolId, out: &mut dyn Write) -> fmt::Result {
        let name = self.symbol(symbol).name();
        let text = String::from_utf8_lossy(name);
        if name.iter().copied().all(is_name) && !name[0].is_ascii_digit() {
            out.write_str(&text)
        } else {
            write!(out, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
        }
    }

    /// What is printed for a symbol that has no name to go by.
    fn stand_in(&self, symbol: SymbolId) -> Option<ExpressionId> {
        match self.symbols[symbol].definition {
            Definition::Literal(literal) => Some(self.details.literals[literal].value),
            Definition::Equal(value) if self.symbols[symbol].naming == Naming::Superseded => Some(value),
            _ => None,
        }
    }

    pub(super) fn each_printed_symbol(&self, expression: ExpressionId, visit: &mut dyn FnMut(SymbolId)) {
        self.each_symbol(expression, &mut |symbol| match self.stand_in(symbol) {
            Some(value) => self.each_printed_symbol(value, visit),
            None => visit(symbol),
        });
    }

    fn write_symbol(&self, symbol: SymbolId, out: &mut dyn Write) -> fmt::Result {
        let Some(value) = self.stand_in(symbol) else { return self.write_name(symbol, out) };
        let value = fmt::from_fn(|out| self.write_expression(value, out));
        match self.symbols[symbol].definition {
            Definition::Literal(_) => write!(out, "={value}"),
            _ => write!(out, "({value})"),
        }
    }

    fn write_expression(&self, expression: ExpressionId, out: &mut dyn Write) -> fmt::Result {
        let offset = match self.expressions[expression] {
            Expression::Constant(value) => return write!(out, "{value}"),
            Expression::Symbol(symbol, offset) => self.write_symbol(symbol, out).map(|()| offset)?,
            Expression::Difference(plus, minus, offset) => {
                self.write_symbol(plus, out)?;
                out.write_char('-')?;
                self.write_symbol(minus, out).map(|()| offset.into())?
            }
            Expression::Binary(operator, left, right) => {
                let side = |side| fmt::from_fn(move |out| self.write_expression(side, out));
                return write!(out, "({}){}({})", side(left), operator.text(), side(right));
            }
        };
        if offset == 0 { Ok(()) } else { write!(out, "{offset:+}") }
    }

    pub(super) fn write_statement(&self, kind: Kind, out: &mut Vec<u8>) {
        if let Kind::Instruction(instruction) = kind {
            return self.write_instruction(instruction, out);
        }
        let (out, comment) = (&mut Sink(out), char::from(self.facts.comment));
        _ = match kind {
            Kind::Bytes(run) => self.write_bytes(self.bytes(run), out),
            Kind::Value(value, datum) => self.write_value(value, datum.into(), out),
            Kind::Align(power, padding) => self.write_alignment(power, padding, out),
            Kind::Line(line) => self.write_location(line, out),
            Kind::Frame(frame) => write_frame(frame, out),
            Kind::Unwind(unwind) => write_unwind(unwind, out),
            Kind::Hint(hint) => write!(out, "{comment} lathe: {}", self.hint(hint).replace('\n', " ")),
            Kind::Fact(fact) => write!(out, "{comment} {} {}", lathe_facts::MARKER, self.hint(fact).replace('\n', " ")),
            Kind::InlineAssembly(starts) => write!(out, "#{}APP", if starts { "" } else { "NO_" }),
            _ => Ok(()),
        };
    }

    fn write_bytes(&self, bytes: &[u8], out: &mut Sink) -> fmt::Result {
        for (row, bytes) in bytes.chunks(16).enumerate() {
            out.write_str(if row == 0 { ".byte\t" } else { "\n\t.byte\t" })?;
            for (column, byte) in bytes.iter().enumerate() {
                write!(out, "{}{byte:#04x}", if column == 0 { "" } else { ", " })?;
            }
        }
        Ok(())
    }

    fn write_value(&self, value: ExpressionId, datum: Datum, out: &mut Sink) -> fmt::Result {
        match datum.bytes {
            0 => write!(out, ".{}leb128\t", if datum.is_signed { 's' } else { 'u' })?,
            1 => out.write_str(".byte\t")?,
            bytes => write!(out, ".{bytes}byte\t")?,
        }
        self.write_expression(value, out)?;
        out.write_str(datum.operator.map_or("", |index| self.facts.data_operators[usize::from(index)].suffix))
    }

    fn write_alignment(&self, power: u8, padding: Detail, out: &mut Sink) -> fmt::Result {
        let padding = self.details.paddings[padding];
        match padding.fill {
            Some(fill) => {
                write!(out, ".p2align{} {power},{}", ["", "w", "l"][fill.bytes.ilog2() as usize], fill.value)?
            }
            None => write!(out, ".p2align {power}{}", if padding.most.is_some() { "," } else { "" })?,
        }
        padding.most.map_or(Ok(()), |most| write!(out, ",{most}"))
    }

    fn write_location(&self, line: Detail, out: &mut Sink) -> fmt::Result {
        let row = self.details.lines[line];
        write!(out, ".loc {} {} {} is_stmt {}", row.file, row.line, row.column, u8::from(row.is_statement))?;
        if row.discriminator != 0 {
            write!(out, " discriminator {}", row.discriminator)?;
        }
        let options = [
            (row.basic_block, " basic_block"),
            (row.prologue_end, " prologue_end"),
            (row.epilogue_begin, " epilogue_begin"),
            (row.view == View::Reset, " view -0"),
        ];
        options.into_iter().filter(|option| option.0).try_for_each(|option| out.write_str(option.1))
    }
}

fn write_frame(frame: Frame, out: &mut Sink) -> fmt::Result {
    match frame {
        Frame::Start(is_simple) => write!(out, ".cfi_startproc{}", if is_simple { " simple" } else { "" }),
        Frame::End => out.write_str(".cfi_endproc"),
        Frame::Define(register, offset) => write!(out, ".cfi_def_cfa {register}, {offset}"),
        Frame::DefineRegister(register) => write!(out, ".cfi_def_cfa_register {register}"),
        Frame::DefineOffset(offset) => write!(out, ".cfi_def_cfa_offset {offset}"),
        Frame::AdjustOffset(change) => write!(out, ".cfi_adjust_cfa_offset {change}"),
        Frame::Offset(register, offset) => write!(out, ".cfi_offset {register}, {offset}"),
        Frame::RelativeOffset(register, offset) => write!(out, ".cfi_rel_offset {register}, {offset}"),
        Frame::InRegister(saved, holder) => write!(out, ".cfi_register {saved}, {holder}"),
        Frame::Restore(register) => write!(out, ".cfi_restore {register}"),
        Frame::Remember => out.write_str(".cfi_remember_state"),
        Frame::Recall => out.write_str(".cfi_restore_state"),
        Frame::Attribute(_) | Frame::Other(_) => Ok(()),
    }
}

fn write_unwind(unwind: Unwind, out: &mut Sink) -> fmt::Result {
    match unwind {
        Unwind::Start => out.write_str(".fnstart"),
        Unwind::End => out.write_str(".fnend"),
        Unwind::Never => out.write_str(".cantunwind"),
        Unwind::Save(registers) => {
            let mut separator = ".save {";
            for number in (0..16).filter(|number| registers >> number & 1 != 0) {
                out.write_str(core::mem::replace(&mut separator, ", "))?;
                if number == 14 { out.write_str("lr")? } else { write!(out, "r{number}")? }
            }
            out.write_char('}')
        }
        Unwind::SaveDoubles(first, 1) => write!(out, ".vsave {{d{first}}}"),
        Unwind::SaveDoubles(first, count) => write!(out, ".vsave {{d{first}-d{}}}", first + count - 1),
        Unwind::Pad(bytes) => write!(out, ".pad #{bytes}"),
        Unwind::Other(_) => Ok(()),
    }
}
