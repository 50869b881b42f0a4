//! A lowered plan: assembly text over temporaries that have no registers yet.

use alloc::{string::String, vec::Vec};
use core::{fmt, ops::Range};

use lathe_isa::{Condition, Operation, Unit, Units, Value};

use super::kernel::Check;
use crate::analysis::graph::Graph;

/// Appends a line with a cost in cycles to a list of lines.
macro_rules! append {
    ($lines:expr, $cost:expr, $($text:tt)*) => {
        $lines.push($crate::transform::vectorize::code::Line::plain(alloc::format!($($text)*), $cost))
    };
}
pub(crate) use append;

/// A temporary, or with a `part`, a piece or another name of it that the target knows how to spell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Temp {
    pub id: usize,
    pub part: u8,
}

impl Temp {
    pub fn part(self, part: u8) -> Self {
        Self { part, ..self }
    }
}

impl fmt::Display for Temp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "<{}:{}>", self.id, self.part)
    }
}

/// Splits a line's text into pieces, each followed by a temporary unless it is the last.
pub fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<Temp>)> {
    text.split('>').map(|piece| match piece.split_once('<') {
        Some((before, temp)) => (
            before,
            temp.split_once(':').and_then(|(id, part)| Some(Temp { id: id.parse().ok()?, part: part.parse().ok()? })),
        ),
        None => (piece, None),
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// `count` neighbouring vector registers, from a multiple of `align`.
    Vector { count: u8, align: u8 },
    /// The float register that holds a value.
    Float(Value),
    /// The float register that a total ends in.
    Physical(Unit),
    General {
        /// What it holds before its first line.
        value: Option<Value>,
        /// Some line changes it.
        varies: bool,
        allowed: Units,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// Its results may not share registers with its inputs.
    Apart,
    /// It copies its second temporary to its first, and is dropped if they share a register.
    Copy,
    Label(u8),
    /// It ends with a place for the label that it branches to.
    Branch(u8),
}

/// The label of the loop's exit, for a vector loop that otherwise goes on to the scalar one.
pub const EXIT: u8 = u8::MAX;

#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub cost: u32,
    /// The trips of an inner loop that it is in.
    pub times: u32,
    pub form: Form,
}

impl Line {
    pub fn plain(text: String, cost: u32) -> Self {
        Self { text, cost, times: 1, form: Form::Plain }
    }

    pub fn temps(&self) -> impl Iterator<Item = Temp> + '_ {
        pieces(&self.text).filter_map(|(_, temp)| temp)
    }
}

/// Gives the last line another form.
pub fn shape(lines: &mut [Line], form: Form) {
    lines.last_mut().into_iter().for_each(|line| line.form = form);
}

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub temps: Vec<Class>,
    /// Straight code, which runs first.
    pub setup: Vec<Line>,
    /// The loops and what follows them.
    pub main: Vec<Line>,
    /// Registers that must hold a value afterward.
    pub finals: Vec<(Unit, Value)>,
    /// Those that get what a temporary ends with.
    pub results: Vec<(Unit, Temp)>,
    /// Registers that lines use by name.
    pub reserved: Units,
    pub checks: Vec<Check>,
    /// The lines of the main loop, and of the loop that finishes its tail.
    pub trip: Range<usize>,
    pub tail: Option<Range<usize>>,
}

impl Code {
    fn temp(&mut self, class: Class) -> Temp {
        let is_shared = matches!(class, Class::Float(_) | Class::General { varies: false, .. });
        let known = self.temps.iter().position(|&known| is_shared && known == class);
        let id = known.unwrap_or_else(|| {
            self.temps.push(class);
            self.temps.len() - 1
        });
        Temp { id, part: 0 }
    }

    pub fn vector(&mut self) -> Temp {
        self.group(1, 1)
    }

    pub fn group(&mut self, count: u8, align: u8) -> Temp {
        self.temp(Class::Vector { count, align })
    }

    pub fn float(&mut self, value: Value) -> Temp {
        self.temp(Class::Float(value))
    }

    /// A general register that holds a value throughout.
    pub fn scalar(&mut self, value: Value) -> Temp {
        self.temp(Class::General { value: Some(value), varies: false, allowed: Units::ALL })
    }

    /// A general register of its own that starts with a value.
    pub fn variable(&mut self, value: Value) -> Temp {
        self.restricted(Some(value), Units::ALL)
    }

    pub fn scratch(&mut self) -> Temp {
        self.restricted(None, Units::ALL)
    }

    pub fn restricted(&mut self, value: Option<Value>, allowed: Units) -> Temp {
        self.temp(Class::General { value, varies: true, allowed })
    }

    /// Where lines leave what `unit` must hold afterward. `floats` are the float registers.
    pub fn result(&mut self, unit: Unit, floats: Units) -> Temp {
        if floats.contains(unit) {
            return self.temp(Class::Physical(unit));
        }
        let temp = self.scratch();
        self.results.push((unit, temp));
        temp
    }

    /// Leaves the work to the scalar loop unless `address` is a multiple of `bytes`.
    pub fn require_alignment(&mut self, graph: &mut Graph, address: Value, bytes: u8) {
        let address = graph.offset(address, -(graph.linear(address).constant & -i64::from(bytes)));
        let low = graph.with(Operation::And, address, i64::from(bytes) - 1);
        self.checks.push((Condition::Eq, low, graph.constant(0)));
    }

    pub fn label(&mut self, label: u8) {
        self.main.push(Line { form: Form::Label(label), ..Line::plain(String::new(), 0) });
    }

    /// Counts the lines from `first` on as running several times.
    pub fn repeat_from(&mut self, first: usize, times: u32) {
        self.main[first..].iter_mut().for_each(|line| line.times *= times);
    }
}
