//! A parsed source file: a list of statements, and the tables that they index.

mod detail;
mod edit;
mod effects;
mod expression;
mod permission;
mod section;
mod series;
mod source;
mod statement;
mod symbol;

use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use hashbrown::HashMap;
use lathe_isa::{ExpressionId, Features, InstructionSet, Target};

pub(crate) use detail::*;
pub(crate) use expression::{Expression, Expressions, Operator, fits};
pub use section::Section;
pub(crate) use section::{Sections, WellKnown};
pub(crate) use source::{Origin, Sources, Text};
pub use statement::{Detail, Frame, Kind, Place, SectionId, Statement, SymbolId, Unwind};
pub use symbol::SymbolRef;
pub(crate) use symbol::{Binding, Definition, Naming, Symbols};

use crate::{
    Message, Options, Severity,
    attributes::Attributes,
    dialect::{self, Dialect, Facts},
    layout::Ladders,
    limits,
};

/// A source file after macros and conditionals. It borrows the text.
pub struct Program<'a> {
    pub(crate) options: Options,
    pub(crate) set: &'static dyn InstructionSet,
    pub(crate) dialect: &'static dyn Dialect,
    pub(crate) facts: &'static Facts,
    pub(crate) sources: Sources<'a>,
    pub(crate) statements: Vec<Statement>,
    pub(crate) sections: Sections,
    pub(crate) symbols: Symbols,
    pub(crate) expressions: Expressions,
    pub(crate) details: Details,
    pub(crate) ladders: Ladders,
    known_effects: effects::KnownEffects,
    pub(crate) debug: DebugInfo,
    pub(crate) gnu_attributes: Attributes,
    /// The strings of `.ident`, each with its terminator.
    pub(crate) identification: Vec<u8>,
    /// The names of `.file` without a number.
    pub(crate) file_symbols: Vec<Vec<u8>>,
    /// What `.req` has named.
    pub(crate) register_aliases: HashMap<Vec<u8>, Vec<u8>>,
    pub(crate) initial_features: Features,
    /// A flag has named the processor or architecture, so those are all that it has.
    pub(crate) has_named_model: bool,

    /// What is enabled where parsing has got to.
    pub(crate) features: Features,
    /// The dialect sees each instruction before the instruction set does.
    pub(crate) has_older_syntax: bool,
    /// The section that parsing is in.
    pub(crate) current: SectionId,
    /// The statement that is being parsed or encoded.
    pub(crate) place: Place,
    /// The offset that `.struct` has reached, while labels name offsets rather than addresses.
    pub(crate) structure_offset: Option<i64>,

    /// The statements as they were parsed, once any has been replaced.
    pub(crate) original: Vec<Statement>,
    /// The first and last offsets in the source file of the statements that each edit touched.
    pub(crate) edited: Vec<Range<u32>>,
    /// If this is set, assembling puts a symbol at each instruction, and lists their statements in the same order.
    #[cfg(feature = "addresses")]
    pub marked: Option<Vec<u32>>,
    messages: Vec<Message>,
    failed: bool,
    /// A limit was passed, and no more work is to be done.
    pub(crate) stopped: bool,

    #[cfg(feature = "arm")]
    pub(crate) arm: crate::arm::State,
    #[cfg(feature = "power")]
    pub(crate) power: crate::power::State,
    #[cfg(feature = "riscv")]
    pub(crate) riscv: crate::riscv::State,
}

impl<'a> Program<'a> {
    /// A program that has yet to [`parse`](Self::parse) its source. The error is about the options.
    pub fn new(name: &str, source: &'a [u8], options: &Options) -> Result<Self, String> {
        let target = options.target;
        let (Some(set), Some(dialect)) = (lathe_isa::instruction_set(target), dialect::of(target)) else {
            return Err(format!("this build of Lathe leaves out {target}"));
        };
        if source.len() > limits::SOURCE_BYTES {
            return Err(format!("{name} is larger than the limit of {} GiB", limits::SOURCE_BYTES >> 30));
        }

        let mut program = Self {
            options: options.clone(),
            set,
            dialect,
            facts: dialect.facts(),
            sources: Sources::new(name, source),
            statements: Vec::with_capacity(source.len() / 24 + 16),
            sections: Sections::new(),
            symbols: Symbols::new(source),
            expressions: Expressions::default(),
            details: Details::default(),
            ladders: Ladders::default(),
            known_effects: Default::default(),
            debug: DebugInfo::default(),
            gnu_attributes: Attributes::default(),
            identification: Vec::new(),
            file_symbols: Vec::new(),
            register_aliases: HashMap::new(),
            initial_features: Features::default(),
            has_named_model: false,
            features: set.features(),
            has_older_syntax: false,
            current: Sections::TEXT,
            place: Place(0),
            structure_offset: None,
            original: Vec::new(),
            edited: Vec::new(),
            #[cfg(feature = "addresses")]
            marked: None,
            messages: Vec::new(),
            failed: false,
            stopped: false,
            #[cfg(feature = "arm")]
            arm: Default::default(),
            #[cfg(feature = "power")]
            power: Default::default(),
            #[cfg(feature = "riscv")]
            riscv: Default::default(),
        };
        dialect.configure(&mut program)?;
        program.initial_features = program.features;
        program.push(Kind::Section(Sections::TEXT));
        Ok(program)
    }

    /// The processor.
    pub fn target(&self) -> Target {
        self.options.target
    }

    /// Its instructions.
    pub fn instruction_set(&self) -> &'static dyn InstructionSet {
        self.set
    }

    /// The statements in source order. The first is a [`Kind::Section`].
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }

    /// What is enabled before the first [`Kind::Mode`].
    pub fn initial_features(&self) -> Features {
        self.initial_features
    }

    /// What is enabled after a [`Kind::Mode`].
    pub fn mode_features(&self, mode: Detail) -> Features {
        self.details.modes[mode]
    }

    /// The text after `lathe:` of a [`Kind::Hint`], or that of a [`Kind::Fact`].
    pub fn hint(&self, hint: Detail) -> &str {
        &self.details.hints[hint]
    }

    /// What a [`Kind::Fact`] says, if that is understood.
    pub fn fact(&self, fact: Detail) -> Option<lathe_facts::Fact<'_>> {
        lathe_facts::Fact::parse(self.hint(fact), self.target(), self.set)
    }

    /// Whether a compiler has put its name in the source.
    pub fn is_compiled(&self) -> bool {
        !self.identification.is_empty()
    }

    /// The value of the `=` literal that has this label.
    pub fn literal(&self, label: SymbolId) -> Option<ExpressionId> {
        let Definition::Literal(literal) = self.symbols[label].definition else { return None };
        Some(self.details.literals[literal].value)
    }

    /// The expression as a number, if it is just that.
    pub fn as_constant(&self, expression: ExpressionId) -> Option<i64> {
        if let Expression::Constant(value) = self.expressions[expression] { Some(value) } else { None }
    }

    /// The contents of a [`Kind::Bytes`].
    pub fn bytes(&self, bytes: Detail) -> &[u8] {
        let run = &self.details.runs[bytes];
        &self.details.data[run.start as usize..run.end as usize]
    }

    /// The size of a [`Kind::Value`], or zero for a LEB128 number.
    pub fn value_size(&self, value: Detail) -> u8 {
        Datum::from(value).bytes
    }

    /// The file, line and column of a [`Kind::Line`].
    pub fn line(&self, line: Detail) -> (&str, u32, u32) {
        let line = &self.details.lines[line];
        let file = self.debug.files.get(line.file as usize).and_then(Option::as_ref);
        (file.map_or("", |file| &file.shown), line.line, line.column)
    }

    /// The file, line and column of a place. For a macro's text it is that of the outermost use.
    pub fn locate(&self, place: Place) -> (&str, u32, u32) {
        self.sources.locate(place)
    }

    /// The name in the first `.file`, which a compiler gives its source.
    pub fn source_name(&self) -> Option<&[u8]> {
        self.file_symbols.first().map(Vec::as_slice)
    }

    /// A section.
    pub fn section(&self, section: SectionId) -> &Section {
        &self.sections[section]
    }

    /// One more than the highest symbol id.
    pub fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    /// A symbol.
    pub fn symbol(&self, symbol: SymbolId) -> SymbolRef<'_> {
        self.symbols.get(symbol)
    }

    /// The expression as a symbol plus a constant, looking through aliases that the linker cannot replace.
    pub fn as_symbol(&self, expression: ExpressionId) -> Option<(SymbolId, i64)> {
        let Expression::Symbol(mut symbol, mut offset) = self.expressions[expression] else { return None };
        for _ in 0..limits::DEFINITION_DEPTH {
            let Definition::Equal(value) = self.symbols[symbol].definition else { return Some((symbol, offset)) };
            if self.symbol(symbol).is_weak() {
                return Some((symbol, offset));
            }
            let Expression::Symbol(next, more) = self.expressions[value] else { return None };
            (symbol, offset) = (next, offset.wrapping_add(more));
        }
        None
    }

    /// Visits the symbols that an expression names itself.
    pub fn each_symbol(&self, expression: ExpressionId, visit: &mut dyn FnMut(SymbolId)) {
        self.expressions.each_symbol(expression, visit);
    }

    /// Visits the symbols that anything but an instruction, a value or a size uses.
    pub fn each_reference(&self, visit: &mut dyn FnMut(SymbolId)) {
        for id in self.symbols.ids() {
            if self.symbols[id].measured {
                visit(id);
            }
            if let Definition::Equal(value) = self.symbols[id].definition {
                self.each_symbol(value, visit);
            }
        }
        self.details.each_expression(&mut |expression| self.each_symbol(expression, visit));
    }

    /// Whether there has been an error.
    pub fn has_failed(&self) -> bool {
        self.failed
    }

    /// Gives up the messages so far.
    pub fn take_messages(&mut self) -> Vec<Message> {
        core::mem::take(&mut self.messages)
    }

    pub(crate) fn report(&mut self, severity: Severity, place: Place, mut text: String) {
        if self.stopped {
            return;
        }
        self.failed |= severity == Severity::Error;
        if let Some((name, file, line)) = self.sources.macro_at(place) {
            text = format!("{text} (in macro `{name}`, at {file}:{line})");
        }
        let (file, line, column) = self.locate(place);
        self.messages.push(Message { severity, file: file.into(), line, column, text });
        if self.messages.len() == limits::MESSAGES {
            self.stop(format!("stopping at the limit of {} errors and warnings", limits::MESSAGES));
        }
    }

    pub(crate) fn error(&mut self, text: String) {
        self.report(Severity::Error, self.place, text);
    }

    pub(crate) fn warn(&mut self, text: String) {
        self.report(Severity::Warning, self.place, text);
    }

    /// Reports that a limit was passed.
    pub(crate) fn stop(&mut self, text: String) {
        self.error(text);
        self.stopped = true;
    }

    #[inline]
    pub(crate) fn push(&mut self, kind: Kind) {
        self.statements.push(Statement { kind, place: self.place });
    }

    /// The size of an address.
    pub(crate) fn address_bytes(&self) -> u8 {
        self.target().word_bits() / 8
    }
}
