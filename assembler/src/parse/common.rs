//! Directives that reserve space for a symbol.

use alloc::{format, string::String};

use object::elf;

use super::{Cursor, Directive, Parser, space::power_of};
use crate::program::{Binding, Definition, Expression, Kind, Padding, Pattern, Program, Sections, SymbolId};

pub const DIRECTIVES: &[Directive] = &[(".comm", common), (".common", common), (".lcomm", local_common)];

/// Reads `name, size` and an optional alignment.
fn reservation(program: &mut Program, cursor: &mut Cursor) -> Result<(SymbolId, i64, Option<i64>), String> {
    let symbol = program.symbol_operand(cursor)?;
    cursor.eat(b',');
    let size = program.number::<u64>(cursor, "a size")? as i64;
    Ok((symbol, size, program.further_constant(cursor)?))
}

fn common(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let program = &mut *parser.program;
    let (symbol, size, alignment) = reservation(program, cursor)?;
    if let Definition::Common { size: first, .. } = program.symbols[symbol].definition {
        if program.expressions[first] != Expression::Constant(size) {
            program.warn(format!("`{}` keeps the size that it had first", program.symbols.shown(symbol)));
        }
        return Ok(());
    }
    program.check_undefined(symbol)?;
    if program.symbols[symbol].binding == Binding::Local {
        return parser.reserve(symbol, size, power_of(alignment.unwrap_or(0))?);
    }
    let natural = (size as u64).min(16).next_power_of_two() as i64;
    let alignment = 1 << power_of(alignment.filter(|&bytes| bytes != 0).unwrap_or(natural))?;
    let size = program.expressions.add(Expression::Constant(size));
    let symbol = &mut program.symbols[symbol];
    (symbol.definition, symbol.binding, symbol.kind) =
        (Definition::Common { size, alignment }, Binding::Global, elf::STT_OBJECT);
    Ok(())
}

fn local_common(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let (symbol, size, alignment) = reservation(parser.program, cursor)?;
    parser.program.check_undefined(symbol)?;
    let power = match alignment {
        Some(bytes) => power_of(bytes)?,
        None => size.clamp(parser.program.facts.local_common_alignment.into(), 8).ilog2() as u8,
    };
    parser.reserve(symbol, size, power)
}

impl Parser<'_, '_> {
    /// Reserves space for a local symbol after everything else in `.bss`.
    fn reserve(&mut self, symbol: SymbolId, size: i64, power: u8) -> Result<(), String> {
        let (current, structure_offset) = (self.program.current, self.program.structure_offset);
        let tail = self.program.sections.subsection(Sections::BSS, 1);
        self.program.enter_section(tail);
        self.program.push_alignment(power, Padding::default());
        self.program.place_label(symbol);
        self.repeat(Expression::Constant(size), Pattern::ZERO)?;
        let size = self.program.expressions.add(Expression::Constant(size));
        self.program.push(Kind::Size(symbol, size));
        self.program.symbols[symbol].kind = elf::STT_OBJECT;
        self.program.enter_section(current);
        self.program.structure_offset = structure_offset;
        Ok(())
    }
}
