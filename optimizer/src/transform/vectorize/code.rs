//! A lowered plan: instructions of the IR, whose scalar inputs have yet to be selected.

use alloc::{string::String, vec, vec::Vec};
use core::fmt;

use lathe_isa::{Access, Guard, Register, Unit, Units, Value};

use super::kernel::Check;
use crate::{
    Reason,
    codegen::region::{Storage, general_registers},
    ir::{Class, Home, Instruction, Kind, Name, Operand, region::Phase},
    machine::{cost::VectorWork, env::Env, op::Op},
};

/// A name, or with a `part`, a piece or another spelling of its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Temp {
    pub name: Name,
    pub part: u8,
}

impl Temp {
    pub fn part(self, part: u8) -> Self {
        Self { part, ..self }
    }
}

/// As an operand of a form. `{:#}` gives its first part.
impl fmt::Display for Temp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "<{}:{}>", self.name.0, if out.alternate() { 1 } else { self.part })
    }
}

/// Splits a form into pieces, each followed by an operand unless it is the last.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<Temp>)> {
    let read = |temp: &str| {
        let (name, part) = temp.split_once(':')?;
        Some(Temp { name: Name(name.parse().ok()?), part: part.parse().ok()? })
    };
    text.split('>').map(move |piece| piece.split_once('<').map_or((piece, None), |(before, temp)| (before, read(temp))))
}

/// A form, with what its row cannot know.
pub struct Spelling {
    pub text: String,
    pub work: Option<VectorWork>,
    /// Its result may not share registers with its inputs.
    pub is_apart: bool,
    pub guard: Guard,
    /// How many elements it moves for each lane.
    pub fields: i64,
}

impl From<String> for Spelling {
    fn from(text: String) -> Self {
        Self { text, work: None, is_apart: false, guard: Guard::Always, fields: 1 }
    }
}

pub fn doing(work: VectorWork, form: impl Into<Spelling>) -> Spelling {
    Spelling { work: Some(work), ..form.into() }
}

pub fn apart(form: impl Into<Spelling>) -> Spelling {
    Spelling { is_apart: true, ..form.into() }
}

/// Where a name's first value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Lines,
    /// It holds this throughout.
    Invariant(Value),
    Variable(Value),
    /// It is computed after the loop, from [`Code::reached`].
    Afterward(Value),
    /// It is a float register, as the loop finds it.
    Held,
    /// It is a register that is never allocated.
    Unallocated,
}

#[derive(Clone)]
pub struct Line {
    pub instruction: Instruction,
    pub cycles: f32,
    /// It gives the same wherever it runs.
    pub stands_alone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Inner(usize),
    /// The loop's exit, for a vector loop that otherwise goes on to the scalar one.
    Exit,
}

/// Lines that run together. The last may branch.
#[derive(Default)]
pub struct Stretch {
    pub label: Option<Label>,
    pub lines: Vec<Line>,
    pub branch: Option<Label>,
    pub phase: Phase,
    /// The trips of an inner loop that it is in.
    pub times: f32,
}

#[derive(Default)]
pub struct Code {
    pub homes: Vec<Home>,
    pub sources: Vec<Source>,
    /// Straight code, which runs first.
    pub setup: Vec<Line>,
    /// The loops and what follows them.
    pub main: Vec<Stretch>,
    /// Registers that must hold a value afterward.
    pub finals: Vec<(Unit, Value)>,
    /// The leaf in them that stands for where a search ends, and the name that holds it.
    pub reached: Option<(Value, Temp)>,
    /// A hardware loop's own counter, and the name and the line that fetch it.
    pub counter: Option<(Unit, Temp, Line)>,
    /// Those that get what a name ends with.
    pub results: Vec<(Unit, Temp)>,
    /// Registers that lines use by name.
    pub reserved: Units,
    /// Those that the code after a loop may read.
    pub live: Units,
    /// The vectors whose idle lanes matter.
    pub pinned: Vec<Name>,
    pub checks: Vec<Check>,
    /// What float registers hold, until a line writes them.
    floats: Vec<(Unit, Value)>,
    is_set: Vec<bool>,
    labels: usize,
}

impl Code {
    pub fn new(floats: Vec<(Unit, Value)>) -> Self {
        Self { floats, main: vec![Stretch { phase: Phase::Once, times: 1.0, ..Stretch::default() }], ..Self::default() }
    }

    fn temp(&mut self, home: Home, source: Source) -> Temp {
        let is_shared = home.is_bound || matches!(source, Source::Invariant(_));
        let is_same = |index: &usize| (self.homes[*index].binding(), self.sources[*index]) == (home.binding(), source);
        let index = (0..self.homes.len()).filter(|_| is_shared).find(is_same).unwrap_or_else(|| {
            self.homes.push(home);
            self.sources.push(source);
            self.is_set.push(source != Source::Lines);
            self.homes.len() - 1
        });
        Temp { name: Name(index as u32), part: 0 }
    }

    fn bound(&mut self, class: Class, unit: Unit, source: Source) -> Temp {
        self.temp(Home { unit: Some(unit), is_bound: true, ..Home::of(class) }, source)
    }

    pub fn vector(&mut self) -> Temp {
        self.group(1, 1)
    }

    /// `count` neighbouring vector registers, from a multiple of `align`.
    pub fn group(&mut self, count: u8, align: u8) -> Temp {
        self.temp(Home::of(Class::Vector { count, align }), Source::Lines)
    }

    /// The float register that holds a value.
    pub fn float(&mut self, value: Value) -> Result<Temp, Reason> {
        let &(unit, _) = self.floats.iter().find(|held| held.1 == value).ok_or(Reason::NotComputable)?;
        Ok(self.bound(Class::Float, unit, Source::Held))
    }

    pub fn general(&mut self, source: Source) -> Temp {
        self.temp(Home::of(Class::General), source)
    }

    /// A general register that holds a value throughout.
    pub fn scalar(&mut self, value: Value) -> Temp {
        self.general(Source::Invariant(value))
    }

    /// A general register of its own that starts with a value.
    pub fn variable(&mut self, value: Value) -> Temp {
        self.general(Source::Variable(value))
    }

    pub fn scratch(&mut self) -> Temp {
        self.general(Source::Lines)
    }

    pub fn unallocated(&mut self, unit: Unit) -> Temp {
        self.bound(Class::Special, unit, Source::Unallocated)
    }

    /// A general register that instructions name themselves.
    pub fn named(&mut self, unit: Unit) -> Temp {
        self.bound(Class::General, unit, Source::Lines)
    }

    /// Where lines leave what `unit` must hold afterward.
    pub fn result(&mut self, env: &Env, unit: Unit) -> Temp {
        let is_float = env.convention.vector.contains(unit);
        let temp = if is_float { self.bound(Class::Float, unit, Source::Lines) } else { self.scratch() };
        self.results.push((unit, temp));
        temp
    }

    /// Keeps a name in one register throughout, if it is a vector.
    pub fn pin_vector(&mut self, name: Name) {
        let is_vector = matches!(self.homes[name.index()].class, Class::Vector { .. });
        self.pinned.extend((is_vector && !self.pinned.contains(&name)).then_some(name));
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label::Inner(self.labels)
    }

    /// The stretch that lines are appended to.
    pub fn last(&mut self) -> &mut Stretch {
        let last = self.main.len() - 1;
        &mut self.main[last]
    }

    pub fn start(&mut self, label: Option<Label>, phase: Phase, times: f32) {
        self.main.push(Stretch { label, phase, times, ..Stretch::default() });
    }

    /// A copy that costs nothing if the two can share a register, if they are whole and of one kind.
    pub fn copy(&mut self, to: Temp, from: Temp) -> Option<Line> {
        let are_alike = self.homes[to.name.index()].class == self.homes[from.name.index()].class;
        (are_alike && (to.part, from.part) == (0, 0)).then_some(())?;
        self.is_set[to.name.index()] = true;
        Some(Line { instruction: Instruction::copy(to.name, from.name), cycles: 0.0, stands_alone: true })
    }

    /// Assembles a form, with a register to stand for each of its names. A vector has so many `lanes`.
    pub fn line(&mut self, env: &Env, storage: &dyn Storage, lanes: i64, spelling: Spelling) -> Result<Line, Reason> {
        let temps = || pieces(&spelling.text).filter_map(|(_, temp)| temp);
        let bound = temps().filter_map(|temp| self.homes[temp.name.index()].binding());
        let (mut taken, mut placeholders) = (self.reserved | bound.collect::<Units>(), Vec::<(Name, Register)>::new());
        let mut text = String::new();
        for (before, temp) in pieces(&spelling.text) {
            text += before;
            let Some(Temp { name, part }) = temp else { continue };
            let is_unused = |register: &Register| !register.units().meets(taken);
            let register = match (self.homes[name.index()], placeholders.iter().find(|known| known.0 == name)) {
                (_, Some(known)) => Some(known.1),
                (home, _) if let Some(unit) = home.binding() => Some(unit.into()),
                (Home { class: Class::Vector { count, align }, .. }, _) => {
                    storage.registers(count, align).into_iter().find(is_unused)
                }
                _ => general_registers(env).find(is_unused),
            };
            let register = register.ok_or(Reason::VectorRegisters)?;
            placeholders.extend((!placeholders.contains(&(name, register))).then_some((name, register)));
            taken |= register;
            text += &storage.spell(env, register, part);
        }
        let guarded =
            |op: Op| if spelling.guard == Guard::Always { Some(op) } else { env.with_guard(&op, spelling.guard) };
        let op = env.assemble(text.clone()).and_then(guarded).ok_or(Reason::NoLaneForm(text))?;
        let stood_in: Units = placeholders.iter().map(|known| known.1).collect();
        let implicit = op.touches() - stood_in - env.convention.vector;
        for unit in (implicit & env.convention.general).iter() {
            placeholders.push((self.named(unit).name, unit.into()));
        }
        let instruction = self.instruction(env, op, &placeholders, spelling.is_apart);
        let group = placeholders.iter().map(|known| known.1.count).max().unwrap_or(1);
        let work = spelling.work.or(VectorWork::of(&op));
        let lanes = lanes * spelling.fields;
        let cycles = work.map_or_else(|| env.cycles_in_loop(&op), |work| env.vector_cycles(work, group, lanes));
        Ok(Line { stands_alone: implicit.is_empty() && instruction.inputs.is_empty(), instruction, cycles })
    }

    /// A name that is both read and written keeps one register.
    fn instruction(&mut self, env: &Env, op: Op, placeholders: &[(Name, Register)], is_apart: bool) -> Instruction {
        let (choices, mut made) =
            (env.isa.choices(op.instruction), Instruction::new(Kind::Op(op), Vec::new(), Vec::new()));
        for &(name, register) in placeholders {
            let (home, source, is_set) =
                (self.homes[name.index()], self.sources[name.index()], self.is_set[name.index()]);
            if let Some(unit) = home.binding() {
                let is_read = source == Source::Held || home.class == Class::General && op.reads.contains(unit);
                made.inputs.extend(is_read.then(|| Operand::fixed(name, unit, Access::Read)));
                if source == Source::Lines && op.writes().contains(unit) {
                    made.results.push(Operand::fixed(name, unit, Access::Write));
                    self.floats.retain(|held| held.0 != unit);
                }
                continue;
            }
            let mentions = || choices.iter().filter(|it| register.units().contains(it.register.first));
            let narrowed =
                mentions().filter(|_| home.class == Class::General).fold(Units::ALL, |all, it| all & it.allowed);
            let operand = |access| Operand { choices: Some(narrowed), ..Operand::fixed(name, register, access) };
            let (written, tie) = (mentions().find(|it| it.access != Access::Read), Some(made.results.len() as u8));
            if let Some(read) = mentions().filter(|it| it.access == Access::Read).max_by_key(|it| it.is_apart) {
                let is_apart = written.is_none() && (read.is_apart || is_apart && home.class != Class::General);
                made.inputs.push(Operand { tie: written.and(tie), is_apart, ..operand(Access::Read) });
            } else if let Some(written) = written.filter(|_| is_set) {
                let is_merged =
                    written.access == Access::Modify || written.register != register || op.guard() != Guard::Always;
                made.inputs.extend(is_merged.then(|| Operand { tie, ..operand(written.access) }));
            }
            made.results.extend(written.map(|written| operand(written.access)));
            self.is_set[name.index()] |= written.is_some();
        }
        made
    }
}
