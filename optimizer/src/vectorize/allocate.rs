//! Gives registers to a lowered plan's temporaries by linear scan, and assembles its lines.

use alloc::{string::String, vec, vec::Vec};
use core::fmt::Write;

use lathe_isa::{Register, Unit, Units, Value};

use super::{
    VectorUnit,
    code::{Class, Code, Form, Line, Temp, pieces},
};
use crate::{Reason, analysis::Study, function::Op, passes::bench::Bench};

/// An assembled line.
pub struct Piece {
    pub form: Form,
    pub ops: Vec<Op>,
}

pub struct Allocator<'l, 's, 'p, 'a> {
    pub study: &'l mut Study<'s, 'p, 'a>,
    pub unit: &'static dyn VectorUnit,
    pub code: &'l Code,
    /// Collects the code before the loops. Its free registers exclude those that end with a result.
    pub bench: Bench,
    pub results: Units,
    /// What float registers hold.
    pub floats: &'l [(Unit, Value)],
}

struct Scan {
    registers: Vec<Option<Register>>,
    /// Each temporary's last line, counted through the setup and on into the main part.
    last: Vec<usize>,
    /// What each one gives back when it dies.
    taken: Vec<Units>,
}

fn temps(line: &Line) -> impl Iterator<Item = Temp> + '_ {
    pieces(&line.text).filter_map(|(_, temp)| temp)
}

impl Allocator<'_, '_, '_, '_> {
    /// The setup, and the main part.
    pub fn run(mut self) -> Result<(Vec<Op>, Vec<Piece>), Reason> {
        let (code, count) = (self.code, self.code.temps.len());
        let mut scan = Scan { registers: vec![None; count], last: last_uses(code), taken: vec![Units::NONE; count] };
        let used = |id: &usize| code.setup.iter().chain(&code.main).flat_map(temps).any(|temp| temp.id == *id);
        let ids: Vec<usize> = (0..count).filter(used).collect();
        // Values that are at hand are secured before any scratch register is chosen.
        ids.iter().for_each(|&id| self.adopt(&mut scan, id));
        for (index, line) in code.setup.iter().enumerate() {
            temps(line).try_for_each(|temp| self.initialize(&mut scan, temp.id))?;
            self.assemble(&mut scan, index, line)?.into_iter().for_each(|op| self.bench.push(op));
        }
        let has_home = |&id: &usize| matches!(code.temps[id], Class::General { home: Some(_), .. });
        ids.iter().filter(|id| !has_home(id)).try_for_each(|&id| self.initialize(&mut scan, id))?;
        let mut pending = code.finals.clone();
        for &id in ids.iter().filter(|id| has_home(id)) {
            if let (Class::General { value, home: Some(home), .. }, None) = (code.temps[id], scan.registers[id]) {
                scan.registers[id] = Some(home.into());
                pending.extend(value.map(|value| (home, value)));
            }
        }
        self.compute_all(pending).ok_or(Reason::Registers)?;
        let assemble = |(index, line): (usize, &Line)| {
            Ok(Piece { form: line.form, ops: self.assemble(&mut scan, code.setup.len() + index, line)? })
        };
        let main = code.main.iter().enumerate().map(assemble).collect::<Result<_, _>>()?;
        Ok((self.bench.ops, main))
    }

    /// Sets several registers, in an order that destroys no value before it is used.
    fn compute_all(&mut self, mut pending: Vec<(Unit, Value)>) -> Option<()> {
        while !pending.is_empty() {
            let (index, bench) = (0..pending.len()).find_map(|index| {
                let mut bench = self.bench.clone();
                bench.compute(self.study, pending[index].1, pending[index].0)?;
                let mut others = pending.iter().enumerate().filter(|&(other, _)| other != index);
                others
                    .all(|(_, &(unit, value))| bench.clone().compute(self.study, value, unit).is_some())
                    .then_some((index, bench))
            })?;
            pending.remove(index);
            self.bench = bench;
        }
        Some(())
    }

    fn take(&mut self, scan: &mut Scan, id: usize, register: Register) {
        scan.taken[id] = register.units() & self.bench.free;
        self.bench.free -= register;
        scan.registers[id] = Some(register);
    }

    /// Lets a temporary be the register that already holds its value, if it can.
    fn adopt(&mut self, scan: &mut Scan, id: usize) {
        let holder = match self.code.temps[id] {
            Class::Float(value) => self.floats.iter().find(|&&(_, held)| held == value).map(|&(unit, _)| unit),
            Class::General { value: Some(value), varies, allowed, home } if home.is_none() || !varies => {
                let env = self.study.env;
                let stays = |unit: Unit| {
                    !(self.code.reserved | self.results).contains(unit) && !scan.registers.contains(&Some(unit.into()))
                };
                let usable =
                    if varies { self.bench.free } else { env.convention.general } & (allowed - env.backend.awkward());
                self.bench
                    .held
                    .iter()
                    .find(|&&(unit, held)| held == value && usable.contains(unit) && stays(unit))
                    .map(|&(unit, _)| unit)
            }
            _ => None,
        };
        holder.into_iter().for_each(|holder| self.take(scan, id, holder.into()));
    }

    fn initialize(&mut self, scan: &mut Scan, id: usize) -> Result<(), Reason> {
        if scan.registers[id].is_none() {
            self.adopt(scan, id);
        }
        match self.code.temps[id] {
            _ if scan.registers[id].is_some() => {}
            Class::General { value: Some(value), allowed, .. } => {
                // A register that is a constant away from the value is the least missed.
                let (graph, usable) =
                    (&self.study.values.graph, (self.bench.free & allowed) - self.study.env.backend.awkward());
                let near = self
                    .bench
                    .held
                    .iter()
                    .find(|&&(unit, held)| {
                        usable.contains(unit)
                            && graph.distance(value, held).is_some()
                            && graph.as_constant(held).is_none()
                    })
                    .map(|&(unit, _)| unit);
                let to = near.or_else(|| self.bench.scratch(self.study, !allowed)).ok_or(Reason::Registers)?;
                self.bench.compute(self.study, value, to).ok_or(Reason::Registers)?;
                self.take(scan, id, to.into());
            }
            _ => {}
        }
        Ok(())
    }

    fn release(&mut self, scan: &mut Scan, index: usize) {
        for id in (0..scan.last.len()).filter(|&id| scan.last[id] <= index && scan.registers[id].is_some()) {
            self.bench.free |= core::mem::take(&mut scan.taken[id]);
        }
    }

    fn assemble(&mut self, scan: &mut Scan, index: usize, line: &Line) -> Result<Vec<Op>, Reason> {
        if line.form != Form::Apart {
            self.release(scan, index);
        }
        let source = temps(line)
            .nth(1)
            .filter(|source| line.form == Form::Copy && source.part == 0)
            .and_then(|source| scan.registers[source.id]);
        let mut text = String::new();
        for (before, temp) in pieces(&line.text) {
            text += before;
            let Some(temp) = temp else { continue };
            let is_free = |register: &Register| (register.units() - self.bench.free).is_empty();
            let register = scan.registers[temp.id].map(Ok).unwrap_or_else(|| {
                match self.code.temps[temp.id] {
                    Class::Vector { count, align } => {
                        let groups = self.unit.registers(count, align);
                        source
                            .filter(|source| groups.contains(source))
                            .into_iter()
                            .chain(groups.iter().copied())
                            .find(is_free)
                    }
                    Class::General { allowed, .. } => self.bench.scratch(self.study, !allowed).map(Register::from),
                    Class::Float(_) => None,
                }
                .ok_or(Reason::Registers)
            })?;
            if scan.registers[temp.id].is_none() {
                self.take(scan, temp.id, register);
            }
            _ = write!(text, "{}", self.unit.spell(self.study.env, register, temp.part));
        }
        self.release(scan, index);
        let mut operands = text.split([' ', ',']).filter(|word| !word.is_empty()).skip(1);
        if matches!(line.form, Form::Label(_)) || (line.form == Form::Copy && operands.next() == operands.next()) {
            return Ok(Vec::new());
        }
        let label = if matches!(line.form, Form::Branch(_)) { self.study.env.anywhere } else { "" };
        self.study.env.expand(format_args!("{text}{label}")).ok_or(Reason::NoLaneForm(text))
    }
}

/// A temporary that is live into a loop lasts until the loop's end.
fn last_uses(code: &Code) -> Vec<usize> {
    let lines: Vec<&Line> = code.setup.iter().chain(&code.main).collect();
    let is_early = |class: &Class| matches!(class, Class::Float(_) | Class::General { value: Some(_), .. });
    let mut first = vec![usize::MAX; code.temps.len()];
    let mut last = vec![0; code.temps.len()];
    for (index, line) in lines.iter().enumerate() {
        temps(line).for_each(|temp| (first[temp.id], last[temp.id]) = (first[temp.id].min(index), index));
        if let Form::Branch(label) = line.form
            && let Some(head) = lines[..index].iter().position(|line| line.form == Form::Label(label))
        {
            (0..last.len())
                .filter(|&id| first[id] < head || is_early(&code.temps[id]))
                .for_each(|id| last[id] = if last[id] > head { index } else { last[id] });
        }
    }
    last
}
