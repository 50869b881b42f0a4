//! Text to statements, in one pass.
//!
//! Each family of directives has a file with a table of names and handlers. A handler that adds no statement of its
//! own gets a `Kind::Declaration`, so that printing finds every line of a rewritten function.

mod alias;
mod build;
mod comment;
mod common;
mod conditional;
mod cursor;
mod data;
mod expression;
mod frames;
mod instruction;
mod lines;
mod macros;
mod notices;
mod relocation;
mod sections;
mod space;
mod substitute;
mod symbols;

use alloc::{borrow::Cow, format, rc::Rc, string::String, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{ExpressionId, Features, ParseState};

pub use cursor::Cursor;
pub use instruction::OperandReader;
pub use space::checked_power;

use crate::{
    Files, Severity, limits,
    message::shown,
    program::{Expression, FrameTables, Kind, Line, Origin, Place, Program, SectionId, Sections, Statement, Text},
    scan::{Piece, PieceKind, Scanner},
};

/// Reads a directive's operands and acts on them.
pub type Handler = fn(&mut Parser, &mut Cursor) -> Result<(), String>;

/// A directive's name, in lower case, and its handler.
pub type Directive = (&'static str, Handler);

const GENERAL: &[&[Directive]] = &[
    common::DIRECTIVES,
    conditional::DIRECTIVES,
    data::DIRECTIVES,
    if HAS_ALL_DIRECTIVES { frames::DIRECTIVES } else { &[(".cfi_startproc", |_, _| left_out())] },
    lines::DIRECTIVES,
    macros::DIRECTIVES,
    notices::DIRECTIVES,
    relocation::DIRECTIVES,
    sections::DIRECTIVES,
    space::DIRECTIVES,
    symbols::DIRECTIVES,
];

/// Some handlers ask this first, so that firmware can do without the rest of their code.
const HAS_ALL_DIRECTIVES: bool = cfg!(feature = "all-directives");

fn left_out() -> Result<(), String> {
    Err("this directive needs the Cargo feature `all-directives` of lathe-driver".into())
}

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Why a text was saved in a way that would be misread, if it was.
fn unreadable(text: &[u8]) -> Option<&'static str> {
    if matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Some("the file is in UTF-16; save it as UTF-8");
    }
    // The first comment would swallow the whole file.
    let has_bare_returns = memchr::memchr(b'\n', text).is_none() && text.trim_ascii_end().contains(&b'\r');
    has_bare_returns.then_some("the lines end in a carriage return alone; save the file with LF or CRLF")
}

/// The text that is being read.
struct Input<'a> {
    text: Text<'a>,
    start: Place,
    at: usize,
    /// How many conditionals were open when it began.
    outer_conditionals: usize,
}

impl Input<'_> {
    fn place(&self, offset: usize) -> Place {
        Place(self.start.0 + offset as u32)
    }
}

/// Why reading stops before the end of a text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Macro,
    File,
}

pub struct Parser<'p, 'a> {
    pub program: &'p mut Program<'a>,
    files: &'p mut dyn Files,
    scanner: Scanner,
    directives: HashMap<&'static [u8], Handler>,
    input: Input<'a>,
    nesting: usize,
    expanded_bytes: usize,
    exit: Option<Exit>,
    /// The directive needs no `Kind::Declaration`.
    is_recorded: bool,
    /// Data may join the last run although another directive began it.
    may_merge: bool,
    /// The statement before which no run may be joined.
    merge_barrier: usize,
    /// The first statement of this line.
    line_start: usize,
    /// The hints of this line, which go before that statement once the line ends.
    hints: Vec<Statement>,
    macros: macros::Macros,
    conditionals: Vec<conditional::Conditional>,
    previous_section: SectionId,
    section_stack: Vec<(SectionId, SectionId)>,
    /// The last `.loc`, part of which the next one inherits.
    line: Line,
    /// What the last `.cfi_sections` chose.
    frame_tables: FrameTables,
    /// The open IT or VPT block.
    state: ParseState,
    /// The next label is a function's.
    pub function_follows: bool,
    /// The literals that wait for a pool, by section, value and size.
    literals: HashMap<(SectionId, Expression, u8), ExpressionId>,
    scratch: Vec<u8>,
}

impl<'a> Program<'a> {
    /// Parses the source. Errors and warnings wait in [`take_messages`](Self::take_messages).
    pub fn parse(&mut self, files: &mut dyn Files) {
        for (name, value) in self.options.symbols.clone() {
            let symbol = self.symbols.intern(name.as_bytes());
            self.assign(symbol, Expression::Constant(value));
        }
        let rows = GENERAL.iter().copied().flatten().chain(self.facts.directives);
        let mut parser = Parser {
            files,
            scanner: Scanner::new(self.facts),
            directives: rows.map(|&(name, handler)| (name.as_bytes(), handler)).collect(),
            input: Input { text: self.sources.main(), start: Place(0), at: 0, outer_conditionals: 0 },
            nesting: 0,
            expanded_bytes: 0,
            exit: None,
            is_recorded: false,
            may_merge: false,
            merge_barrier: 0,
            line_start: 1,
            hints: Vec::new(),
            macros: macros::Macros::default(),
            conditionals: Vec::new(),
            previous_section: Sections::TEXT,
            section_stack: Vec::new(),
            line: Line { is_statement: true, ..Line::default() },
            frame_tables: FrameTables { eh_frame: true, debug_frame: false },
            state: ParseState::default(),
            function_follows: false,
            literals: HashMap::new(),
            scratch: Vec::new(),
            program: self,
        };
        parser.read_input();
        parser.finish();
    }
}

impl<'a> Parser<'_, 'a> {
    fn read_input(&mut self) {
        let text = self.input.text.clone();
        let text = &*text;
        if let Some(fault) = unreadable(text) {
            self.program.place = self.input.start;
            return self.program.stop(fault.into());
        }
        if text.starts_with(BYTE_ORDER_MARK) {
            self.input.at = BYTE_ORDER_MARK.len();
        }
        while self.exit.is_none()
            && !self.program.stopped
            && let Some(piece) = self.scanner.next(text, &mut self.input.at)
        {
            if piece.kind == PieceKind::LineEnd {
                self.end_line();
            } else {
                self.piece(text, piece);
            }
        }
        self.end_line();
        self.close_conditionals();
    }

    #[inline]
    fn piece(&mut self, text: &[u8], Piece { kind, range }: Piece) {
        let place = self.input.place(range.start);
        self.program.place = place;
        let is_first_on_line = || matches!(&text[..range.start], [] | [.., b'\n'] | BYTE_ORDER_MARK);
        let mut written = Cow::Borrowed(&text[range.clone()]);
        if let PieceKind::Statement { has_comment: true, .. } = kind {
            written = Scanner::without_comments(&text[range.clone()]);
        }
        let mut cursor = Cursor::new(&written);
        let result = match kind {
            PieceKind::Statement { name, .. } => self.statement(&mut cursor, name),
            PieceKind::Label => self.label(&mut cursor),
            PieceKind::Comment => return self.comment(&written, is_first_on_line()),
            PieceKind::OpenComment => Err("the comment is not closed".into()),
            PieceKind::LineEnd => Ok(()),
        };
        if let Err(message) = result {
            self.program.report(Severity::Error, Place(place.0 + cursor.at.min(written.len()) as u32), message);
        }
    }

    #[inline]
    fn statement(&mut self, cursor: &mut Cursor, name_length: usize) -> Result<(), String> {
        let name = &cursor.text[..name_length];
        cursor.at = name_length;
        let handler: Handler = match cursor.rest() {
            [b'=', ..] => symbols::assignment,
            _ if name.first() == Some(&b'.')
                && let Some(handler) = self.directive(name) =>
            {
                handler
            }
            [b'.', word @ ..] if self.program.facts.register_aliases && alias::is_register_alias(word) => {
                alias::register_alias
            }
            _ if let Some(definition) = self.macros.find(name) => return self.call_macro(&definition, cursor),
            _ => {
                cursor.at = 0;
                if name.first() == Some(&b'.') {
                    return Err(format!("unknown directive `{}`", shown(name)));
                }
                return self.instruction(cursor);
            }
        };
        let count = self.program.statements.len();
        self.is_recorded = false;
        self.may_merge = false;
        handler(self, cursor)?;
        let added = &self.program.statements[count..];
        if !self.is_recorded && added.last().is_none_or(|last| matches!(last.kind, Kind::Label(_))) {
            self.program.push(Kind::Declaration);
        }
        if cursor.is_at_end() { Ok(()) } else { Err(cursor.expected("the end of the statement")) }
    }

    #[inline]
    fn directive(&self, name: &[u8]) -> Option<Handler> {
        self.directives.get(name).or_else(|| self.directives.get(&name.to_ascii_lowercase()[..])).copied()
    }

    /// Makes sure that `bytes` more of expanded text are within the limit.
    fn has_room_for(&mut self, bytes: usize) -> bool {
        if bytes.saturating_add(self.expanded_bytes) > limits::EXPANSION_BYTES {
            let limit = limits::EXPANSION_BYTES >> 20;
            self.program.stop(format!("macros, repeats and includes expand to more than the limit of {limit} MiB"));
        }
        !self.program.stopped
    }

    /// Counts `bytes` of expanded text, if they are within the limit.
    fn spend(&mut self, bytes: usize) -> bool {
        self.has_room_for(bytes).then(|| self.expanded_bytes += bytes).is_some()
    }

    /// Reads another text, and then goes on with this one.
    fn read_nested(&mut self, text: Rc<[u8]>, origin: Origin) {
        if self.nesting == limits::NESTING {
            let limit = limits::NESTING;
            return self.program.stop(format!("macros, repeats and includes nest deeper than the limit of {limit}"));
        }
        if !self.spend(text.len() + limits::EXPANSION_OVERHEAD) {
            return;
        }
        let (text, place, line_start) = (Text::Shared(text), self.program.place, self.line_start);
        let start = self.program.sources.add(text.clone(), origin, place);
        let inner = Input { text, start, at: 0, outer_conditionals: self.conditionals.len() };
        let (outer, hints) = (core::mem::replace(&mut self.input, inner), core::mem::take(&mut self.hints));
        self.end_run();
        self.end_line();
        self.nesting += 1;
        self.read_input();
        self.nesting -= 1;
        self.end_run();
        (self.input, self.program.place, self.line_start, self.is_recorded) = (outer, place, line_start, true);
        self.hints = hints;
    }

    /// Records the directive together with the lines that it has just read past.
    fn record_block(&mut self) {
        self.program.details.extents.insert(self.program.place, self.input.place(self.input.at));
    }

    fn read_file(&mut self, cursor: &mut Cursor) -> Result<(String, Vec<u8>), String> {
        cursor.peek();
        let start = cursor.at;
        let name = String::from_utf8_lossy(&cursor.string()?).into_owned();
        let contents = self.files.read(&name).map_err(|cause| {
            cursor.at = start;
            format!("cannot read {}: {cause}", shown(name.as_bytes()))
        })?;
        Ok((name, contents))
    }

    /// Changes which instructions may be used from here on.
    pub fn set_features(&mut self, features: Features) {
        if features != self.program.features {
            self.program.features = features;
            let mode = self.program.details.modes.add(features);
            self.program.push(Kind::Mode(mode));
        }
    }

    fn finish(&mut self) {
        let last = self.program.place;
        if !self.state.open_slots.is_empty() {
            self.program.warn("the file ends inside an IT or VPT block".into());
        }
        self.program.place = self.input.place(self.input.text.len());
        for section in self.program.sections.ids() {
            if self.program.sections[section].in_frame {
                self.program.report(Severity::Error, last, "`.cfi_startproc` has no `.cfi_endproc`".into());
            }
            if !self.program.sections[section].literals.is_empty() {
                self.switch_section(section);
                self.literal_pool();
            }
        }
        self.define_formulas();
    }
}
