//! Labels, assignments, and directives that describe symbols.

use alloc::{format, string::String};

use object::elf::{self, SymbolType, SymbolVisibility};

use super::{Cursor, Directive, Parser};
use crate::{
    message::shown,
    program::{Binding, Definition, Expression, Kind, Naming, Program, SymbolId},
};

pub const DIRECTIVES: &[Directive] = &[
    (".global", |parser, cursor| bind(parser, cursor, Binding::Global)),
    (".globl", |parser, cursor| bind(parser, cursor, Binding::Global)),
    (".weak", |parser, cursor| bind(parser, cursor, Binding::Weak)),
    (".local", |parser, cursor| bind(parser, cursor, Binding::Local)),
    (".hidden", |parser, cursor| restrict(parser, cursor, elf::STV_HIDDEN)),
    (".internal", |parser, cursor| restrict(parser, cursor, elf::STV_INTERNAL)),
    (".protected", |parser, cursor| restrict(parser, cursor, elf::STV_PROTECTED)),
    (".set", |parser, cursor| parser.set(cursor).map(|_| ())),
    (".equ", |parser, cursor| parser.set(cursor).map(|_| ())),
    (".equiv", set_once),
    (".eqv", formula),
    (".weakref", weak_reference),
    (".symver", version),
    (".type", symbol_type),
    (".size", size),
];

const TYPES: &[(&str, &str, SymbolType)] = &[
    ("function", "STT_FUNC", elf::STT_FUNC),
    ("object", "STT_OBJECT", elf::STT_OBJECT),
    ("tls_object", "STT_TLS", elf::STT_TLS),
    ("notype", "STT_NOTYPE", elf::STT_NOTYPE),
    ("common", "STT_COMMON", elf::STT_OBJECT),
    ("gnu_indirect_function", "STT_GNU_IFUNC", elf::STT_GNU_IFUNC),
    ("gnu_unique_object", "gnu_unique_object", elf::STT_OBJECT),
];

impl Program<'_> {
    /// Gives a symbol a value, which uses from here on see. Gives the symbol that has the name now.
    pub(crate) fn assign(&mut self, mut symbol: SymbolId, mut value: Expression) -> SymbolId {
        if let Definition::Equal(old) = self.symbols[symbol].definition {
            // A pointer that steps along, as in `.set p, p + 4`, makes no chain.
            if let (Expression::Symbol(named, step), Expression::Symbol(base, offset)) = (value, self.expressions[old])
                && named == symbol
            {
                value = Expression::Symbol(base, offset.wrapping_add(step));
            }
            if self.symbols[symbol].captured {
                symbol = self.symbols.supersede(symbol);
            }
        }
        self.symbols[symbol].definition = Definition::Equal(self.expressions.add(value));
        symbol
    }

    /// Makes sure that a symbol has no definition yet.
    pub(crate) fn check_undefined(&self, symbol: SymbolId) -> Result<(), String> {
        match self.symbols[symbol].definition {
            Definition::Undefined => Ok(()),
            _ => Err(format!("`{}` is already defined", self.symbols.shown(symbol))),
        }
    }
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn label(&mut self, cursor: &mut Cursor) -> Result<(), String> {
        let program = &mut *self.program;
        let mut label = if cursor.text[0].is_ascii_digit() {
            let digits = cursor.text.strip_suffix(b"$").unwrap_or(cursor.text);
            let number = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
            let number = number.ok_or("a label that starts with a digit must be a number")?;
            if digits == cursor.text { program.symbols.pass_numeric(number) } else { program.symbols.scoped(number) }
        } else {
            program.symbol_operand(cursor)?
        };
        cursor.at = 0;
        match program.symbols[label].definition {
            Definition::Undefined => {}
            Definition::Equal(_) if !program.symbols[label].is_final => label = program.symbols.supersede(label),
            Definition::Label { section, fragment, offset }
                if (section, fragment, offset)
                    == (program.current, program.sections[section].fragment, program.sections[section].offset) =>
            {
                return Ok(());
            }
            _ => program.check_undefined(label)?,
        }
        if !program.symbol(label).is_temporary() {
            program.symbols.scope += 1;
            if core::mem::take(&mut self.function_follows) && !program.symbol(label).is_function() {
                program.symbols[label].kind = elf::STT_FUNC;
            }
        }
        match program.structure_offset {
            Some(offset) => _ = program.assign(label, Expression::Constant(offset)),
            None => program.place_label(label),
        }
        Ok(())
    }

    /// Reads `name, value`, and gives the symbol unless it is `.`.
    pub fn set(&mut self, cursor: &mut Cursor) -> Result<Option<SymbolId>, String> {
        let name = cursor.name()?;
        cursor.expect(b',')?;
        self.assign(&name, cursor)
    }

    fn assign(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<Option<SymbolId>, String> {
        let value = self.program.expression(cursor)?;
        if name == b"." {
            return self.move_to(value, 0).map(|()| None);
        }
        let symbol = self.program.symbols.intern(name);
        let old = &self.program.symbols[symbol];
        if old.is_final || !matches!(old.definition, Definition::Equal(_)) {
            self.program.check_undefined(symbol).inspect_err(|_| cursor.at = 0)?;
        }
        self.program.symbols.assigned_at.insert(symbol, self.program.place);
        Ok(Some(self.program.assign(symbol, value)))
    }

    fn define_formula(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<(), String> {
        let symbol = self.program.symbols.intern(name);
        self.program.check_undefined(symbol)?;
        let text = cursor.rest();
        let value = self.program.expression(cursor)?;
        self.program.symbols[symbol].definition = Definition::Formula;
        self.program.symbols.formulas.insert(symbol, (text.into(), value));
        self.program.symbols.assigned_at.insert(symbol, self.program.place);
        Ok(())
    }

    /// Gives each `.eqv` the value that it had at first, for earlier uses and the symbol table.
    pub(super) fn define_formulas(&mut self) {
        for (symbol, (_, value)) in core::mem::take(&mut self.program.symbols.formulas) {
            self.program.assign(symbol, value);
        }
    }
}

/// `name = value`, or `name == formula`.
pub fn assignment(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    cursor.at = 0;
    let name = cursor.name()?;
    cursor.expect(b'=')?;
    if cursor.eat(b'=') { parser.define_formula(&name, cursor) } else { parser.assign(&name, cursor).map(|_| ()) }
}

fn each_symbol(
    parser: &mut Parser,
    cursor: &mut Cursor,
    change: impl Fn(&mut Program, SymbolId),
) -> Result<(), String> {
    loop {
        let symbol = parser.program.symbol_operand(cursor)?;
        change(parser.program, symbol);
        if !cursor.eat(b',') || cursor.is_at_end() {
            return Ok(());
        }
    }
}

fn bind(parser: &mut Parser, cursor: &mut Cursor, binding: Binding) -> Result<(), String> {
    each_symbol(parser, cursor, |program, symbol| {
        let old = &mut program.symbols[symbol].binding;
        if !matches!((*old, binding), (Binding::Weak, _) | (Binding::Unique, Binding::Global | Binding::Weak)) {
            *old = binding;
        }
    })
}

fn restrict(parser: &mut Parser, cursor: &mut Cursor, visibility: SymbolVisibility) -> Result<(), String> {
    each_symbol(parser, cursor, |program, symbol| {
        let symbol = &mut program.symbols[symbol];
        symbol.other = symbol.other.with_visibility(visibility);
        symbol.kept = true;
    })
}

fn set_once(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let symbol = parser.program.symbol_operand(&mut cursor.clone())?;
    parser.program.check_undefined(symbol)?;
    if let Some(symbol) = parser.set(cursor)? {
        parser.program.symbols[symbol].is_final = true;
    }
    Ok(())
}

fn formula(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let name = cursor.name()?;
    cursor.expect(b',')?;
    parser.define_formula(&name, cursor)
}

fn weak_reference(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let program = &mut *parser.program;
    let alias = program.symbol_operand(cursor)?;
    program.check_undefined(alias)?;
    cursor.expect(b',')?;
    let target = program.symbol_operand(cursor)?;
    program.assign(alias, Expression::Symbol(target, 0));
    program.symbols[alias].naming = Naming::WeakReference;
    Ok(())
}

fn version(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let program = &mut *parser.program;
    let symbol = program.symbol_operand(cursor)?;
    cursor.expect(b',')?;
    let versioned = cursor.token()?;
    if !versioned.contains(&b'@') || versioned.contains(&0) {
        return Err(format!("`{}` is not a name with a version", shown(&versioned)));
    }
    program.symbols.versions.push((symbol, versioned.into_owned()));
    Ok(())
}

fn symbol_type(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let symbol = parser.program.symbol_operand(cursor)?;
    cursor.eat(b',');
    if cursor.is_at_end() && parser.program.facts.comment == b'@' {
        return Err("expected a type such as `%function`; `@` starts a comment".into());
    }
    _ = cursor.eat(b'@') || cursor.eat(b'%') || cursor.eat(b'#');
    let name = cursor.name()?;
    let is = |known: &str| known.as_bytes().eq_ignore_ascii_case(&name);
    let row = TYPES.iter().find(|row| is(row.0) || is(row.1)).ok_or_else(|| cursor.unknown("symbol type", &name))?;
    let symbol = &mut parser.program.symbols[symbol];
    (symbol.kind, symbol.is_typed) = (row.2, true);
    if is("gnu_unique_object") {
        symbol.binding = Binding::Unique;
    }
    Ok(())
}

fn size(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let program = &mut *parser.program;
    let symbol = program.symbol_operand(cursor)?;
    cursor.expect(b',')?;
    let value = program.expression(cursor)?;
    let value = program.expressions.add(value);
    program.push(Kind::Size(symbol, value));
    Ok(())
}
