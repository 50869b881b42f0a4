//! Addresses for statements.
//!
//! One pass reduces each section to a [`Track`]: the few statements whose size depends on addresses, and the count
//! of fixed bytes between them. Relaxation then visits only those.

mod evaluate;
mod ladder;
mod measure;
mod pool;
mod relax;

use alloc::{format, vec, vec::Vec};
use core::ops::Range;

use hashbrown::HashMap;
use lathe_isa::{ExpressionId, Features};

pub use evaluate::{Evaluator, Sum};
use ladder::LadderId;
pub use ladder::{Ladder, Ladders};
pub use measure::Measure;
pub use pool::{Pool, Word};

use crate::{
    SortByRank, limits,
    program::{
        Datum, Definition, Detail, Expression, Kind, Padding, Program, SectionId, Space, Statement, SymbolId, View,
    },
};

/// A point in a track.
#[derive(Clone, Copy, Default)]
pub struct Spot {
    /// The number of variables before it.
    variables: u32,
    /// The fixed bytes before it.
    fixed: u32,
}

/// Where a label is. For a view, `spot.variables` is the index of its row instead.
#[derive(Clone, Copy)]
struct Position {
    section: SectionId,
    spot: Spot,
}

/// A statement whose size depends on addresses.
pub struct Variable {
    pub statement: u32,
    pub size: u32,
    fixed: u32,
    /// The sizes of this variable and all before it.
    through: u32,
    /// The next alignment, or for an alignment the next stricter one.
    next_alignment: u32,
    shape: Shape,
}

#[derive(Clone, Copy)]
enum Shape {
    /// With its operand's spot and offset from there, if the distance to it counts.
    Instruction(LadderId, Option<(Spot, i32)>),
    /// An instruction whose size will not change again.
    Settled,
    Align {
        power: u8,
        most: u32,
    },
    Leb {
        value: ExpressionId,
        is_signed: bool,
    },
    Repeat {
        count: ExpressionId,
        bytes: u8,
    },
    Until(ExpressionId),
}

/// A row of the line table.
pub struct Row {
    pub spot: Spot,
    pub line: Detail,
    /// How many rows before it have its address.
    view: u32,
}

/// Statements that follow one another in one subsection.
pub struct Stretch {
    pub section: SectionId,
    pub statements: Range<usize>,
    pub features: Features,
}

/// The layout of one section.
#[derive(Default)]
pub struct Track {
    /// In order of address.
    pub stretches: Vec<Stretch>,
    pub variables: Vec<Variable>,
    pub rows: Vec<Row>,
    /// As a power of two.
    pub alignment: u8,
    fixed: u32,
    /// A `.loc` that waits for its instruction.
    waiting_row: Option<Detail>,
    /// Some size depends on an expression, and so perhaps on other sections.
    has_expressions: bool,
}

impl Track {
    fn end(&self) -> Spot {
        Spot { variables: self.variables.len() as u32, fixed: self.fixed }
    }

    pub fn address(&self, spot: Spot) -> u32 {
        let variable = spot.variables.checked_sub(1).map_or(0, |last| self.variables[last as usize].through);
        spot.fixed.saturating_add(variable)
    }

    /// The size, or `u32::MAX` if it is that or more.
    pub fn size(&self) -> u32 {
        self.address(self.end())
    }

    fn grow(&mut self, bytes: u64) {
        self.fixed = (u64::from(self.fixed).saturating_add(bytes)).try_into().unwrap_or(u32::MAX);
    }

    fn vary(&mut self, statement: usize, shape: Shape) {
        self.has_expressions |= matches!(shape, Shape::Leb { .. } | Shape::Repeat { .. } | Shape::Until(_));
        let (statement, fixed) = (statement as u32, self.fixed);
        self.variables.push(Variable { statement, size: 0, fixed, through: 0, next_alignment: u32::MAX, shape });
    }

    fn add_row(&mut self, line: Detail) {
        self.rows.push(Row { spot: self.end(), line, view: 0 });
    }

    fn flush_row(&mut self) {
        if let Some(line) = self.waiting_row.take() {
            self.add_row(line);
        }
    }
}

/// A whole program indexes by symbol; one function cannot afford to.
enum Positions {
    All(Vec<Option<Position>>),
    Some(HashMap<SymbolId, Position>),
}

impl Positions {
    fn get(&self, symbol: SymbolId) -> Option<Position> {
        match self {
            Self::All(list) => list.get(symbol.0 as usize).copied().flatten(),
            Self::Some(map) => map.get(&symbol).copied(),
        }
    }

    fn set(&mut self, symbol: SymbolId, position: Position) {
        match self {
            Self::All(list) => list[symbol.0 as usize] = Some(position),
            Self::Some(map) => _ = map.insert(symbol, position),
        }
    }
}

pub struct Layout {
    /// By section; those of further subsections are empty.
    pub tracks: Vec<Track>,
    positions: Positions,
}

impl Layout {
    /// Lays out a whole program, or reports why not.
    pub fn new(program: &mut Program) -> Self {
        let tracks = program
            .sections
            .ids()
            .map(|id| Track { alignment: program.sections[id].least_alignment, ..Track::default() })
            .collect();
        let mut layout = Self { tracks, positions: Positions::All(vec![None; program.symbols.len()]) };
        for mut stretch in stretches(program) {
            let section = program.sections[stretch.section].whole;
            let first = stretch.features;
            for index in stretch.statements.clone() {
                layout.add(program, section, index, &program.statements[index], &mut stretch.features);
            }
            layout.tracks[section.0 as usize].stretches.push(Stretch { features: first, ..stretch });
        }
        let mut order: Vec<_> = program.sections.ids().collect();
        order.sort_by_rank(|&section| !program.sections[section].is_code());
        if let Err(statement) = layout.relax_all(program, &order) {
            program.place = program.statements[statement].place;
            program.stop("the size of this depends on itself, and does not settle".into());
        }
        layout.check_sizes(program);
        layout
    }

    pub fn track(&self, section: SectionId) -> &Track {
        &self.tracks[section.0 as usize]
    }

    /// Where a symbol is, unless it is a view, which has a number and no address.
    #[inline]
    fn label(&self, program: &Program, symbol: SymbolId) -> Option<Position> {
        self.positions.get(symbol).filter(|_| !matches!(program.symbols[symbol].definition, Definition::View))
    }

    /// Appends a statement to a section's track.
    #[inline]
    fn add(
        &mut self,
        program: &Program,
        section: SectionId,
        index: usize,
        statement: &Statement,
        features: &mut Features,
    ) {
        let track = &mut self.tracks[section.0 as usize];
        match statement.kind {
            Kind::Instruction(instruction) => {
                track.flush_row();
                track.alignment = track.alignment.max(program.facts.instruction_alignment);
                if let Some(ladder) = program.ladder(instruction) {
                    track.vary(index, Shape::Instruction(ladder, None));
                } else {
                    track.grow(program.set.size(instruction).into());
                }
            }
            Kind::Label(symbol) => {
                let mut spot = track.end();
                if program.symbols[symbol].definition == Definition::View {
                    spot.variables = (track.rows.len() as u32).wrapping_sub(1);
                }
                self.positions.set(symbol, Position { section, spot });
            }
            Kind::Bytes(run) => {
                if program.details.runs[run].is_code {
                    track.flush_row();
                    track.alignment = track.alignment.max(program.facts.instruction_alignment);
                }
                track.grow(program.bytes(run).len() as u64);
            }
            Kind::Value(value, datum) => match Datum::from(datum) {
                Datum { bytes: 0, is_signed, .. } => track.vary(index, Shape::Leb { value, is_signed }),
                Datum { bytes, .. } => track.grow(bytes.into()),
            },
            Kind::Space(space) => self.add_space(program, section, index, &program.details.spaces[space]),
            Kind::Align(power, padding) => {
                let padding = program.details.paddings[padding];
                track.alignment = track.alignment.max(power);
                match reserved_padding(program, section, *features, power, padding) {
                    Some(bytes) => track.grow(bytes.into()),
                    None => track.vary(index, Shape::Align { power, most: padding.most.unwrap_or(u32::MAX) }),
                }
            }
            Kind::Line(line) => {
                track.flush_row();
                match program.details.lines[line].view {
                    View::Unstated => track.waiting_row = Some(line),
                    View::Counted | View::Reset => track.add_row(line),
                }
            }
            Kind::Mode(mode) => *features = program.mode_features(mode),
            _ => {}
        }
    }

    fn add_space(&mut self, program: &Program, section: SectionId, index: usize, space: &Space) {
        let track = &mut self.tracks[section.0 as usize];
        match *space {
            Space::Repeat { count, pattern } => match program.expressions[count] {
                Expression::Constant(count) => track.grow((count as u64).saturating_mul(pattern.bytes.into())),
                _ => track.vary(index, Shape::Repeat { count, bytes: pattern.bytes }),
            },
            Space::Until { offset, .. } => track.vary(index, Shape::Until(offset)),
            Space::Nops(bytes) => track.grow(bytes.into()),
            Space::Pool(ref literals) if literals.is_empty() => {}
            Space::Pool(ref literals) => {
                let pool = Pool::of(program, literals);
                let power = if pool.has_doubles { 3 } else { 2 };
                track.alignment = track.alignment.max(power);
                track.vary(index, Shape::Align { power, most: u32::MAX });
                let start = track.end();
                for (label, word) in pool.labels {
                    let spot = Spot { fixed: start.fixed.wrapping_add(4 * word as u32), ..start };
                    self.positions.set(label, Position { section, spot });
                }
                track.grow(4 * pool.words.len() as u64);
            }
        }
    }

    fn check_sizes(&self, program: &mut Program) {
        let mut total = 0;
        for (id, track) in program.sections.ids().zip(&self.tracks) {
            let section = &program.sections[id];
            total += if section.has_contents() { u64::from(track.size()) } else { 0 };
            let name = crate::message::shown(section.name());
            let excess = if total > limits::CONTENT_BYTES {
                format!("with `{name}`, the sections hold more than the limit of {} GiB", limits::CONTENT_BYTES >> 30)
            } else if track.size() == u32::MAX {
                format!("`{name}` is larger than the limit of 4 GiB")
            } else {
                continue;
            };
            // The culprit is most likely a fill.
            let statements = track.stretches.iter().flat_map(|stretch| &program.statements[stretch.statements.clone()]);
            let culprit = statements.max_by_key(|statement| matches!(statement.kind, Kind::Space(_) | Kind::Align(..)));
            program.place = culprit.map_or(program.place, |statement| statement.place);
            return program.stop(excess);
        }
    }

    /// Numbers the rows that share an address.
    fn count_views(&mut self, program: &Program, section: SectionId) {
        let track = &mut self.tracks[section.0 as usize];
        let mut last = None;
        for index in 0..track.rows.len() {
            let address = track.address(track.rows[index].spot);
            let row = &mut track.rows[index];
            row.view = match last {
                Some((at, view)) if at == address && program.details.lines[row.line].view != View::Reset => view + 1,
                _ => 0,
            };
            last = Some((address, row.view));
        }
    }
}

/// The bytes that an alignment takes wherever it lies, if the linker is left to trim them.
pub fn reserved_padding(
    program: &Program,
    section: SectionId,
    features: Features,
    power: u8,
    padding: Padding,
) -> Option<u32> {
    let is_code = padding.fill.is_none() && program.sections[section].is_code();
    is_code.then(|| program.dialect.reserved_padding(features, power)).flatten()
}

/// The program cut at each change of section, with the subsections of each in order.
fn stretches(program: &Program) -> Vec<Stretch> {
    let (mut list, mut features) = (Vec::<Stretch>::new(), program.initial_features);
    let end = program.statements.len();
    for (index, statement) in program.statements.iter().enumerate() {
        match statement.kind {
            Kind::Mode(mode) => features = program.mode_features(mode),
            Kind::Section(section) => {
                if let Some(last) = list.last_mut() {
                    last.statements.end = index;
                }
                list.push(Stretch { section, statements: index..end, features });
            }
            _ => {}
        }
    }
    list.sort_by_rank(|stretch| program.sections[stretch.section].subsection);
    list
}
