//! Turns a lowered plan's lines into instructions on virtual registers.

use alloc::{string::String, vec, vec::Vec};
use core::fmt::Write;

use lathe_isa::{Register, Unit, Units, Value};

use super::{
    VectorUnit,
    code::{Class, Code, EXIT, Form, Line, Temp, pieces},
};
use crate::{
    Reason,
    analysis::Analyses,
    codegen::scalar::{Selector, general_class},
    machine::sequence::{self, Bank, Instruction, Kind, Label, Location, Phase, Virtual},
};

pub struct Assembler<'l, 's, 'p, 'a> {
    analyses: &'l mut Analyses<'s, 'p, 'a>,
    unit: &'static dyn VectorUnit,
    code: &'l Code,
    selector: &'l mut Selector,
    /// What float registers hold, until a line writes them.
    floats: Vec<(Unit, Value)>,
    virtuals: Vec<Option<Virtual>>,
}

impl<'l, 's, 'p, 'a> Assembler<'l, 's, 'p, 'a> {
    pub fn new(
        analyses: &'l mut Analyses<'s, 'p, 'a>,
        unit: &'static dyn VectorUnit,
        code: &'l Code,
        selector: &'l mut Selector,
        floats: Vec<(Unit, Value)>,
    ) -> Self {
        Self { analyses, unit, code, selector, floats, virtuals: vec![None; code.temps.len()] }
    }

    /// Appends the set-up, the loops, and the delivery of their results.
    pub fn run(mut self) -> Result<(), Reason> {
        let (code, slots) = (self.code, self.analyses.function.slots.all());
        code.setup.iter().try_for_each(|line| self.line(line, Phase::Entry))?;
        let mut finals = Vec::new();
        for &(unit, value) in &code.finals {
            finals.push((unit, self.value(value)?));
        }
        // A variable comes last, when nothing else needs the value that it starts with.
        for varies in [false, true] {
            for temp in code.main.iter().flat_map(Line::temps) {
                match code.temps[temp.id] {
                    Class::General { value: Some(value), .. } if !varies => _ = self.value(value)?,
                    Class::General { value: Some(_), .. } => _ = self.virtual_for(temp)?,
                    _ => {}
                }
            }
        }
        self.selector.arrive_here();
        for (unit, register) in finals.extract_if(.., |(unit, _)| slots.contains(*unit)) {
            self.selector.deliver(self.analyses, unit, register);
        }
        // The ways to the exit and to the scalar loop must both pass the results.
        let leaves = code.main.iter().position(|line| line.form == Form::Branch(EXIT)).unwrap_or(code.main.len());
        let phase = |index| match code.tail.as_ref().is_some_and(|tail| tail.contains(&index)) {
            true => Phase::Tail,
            false if code.trip.contains(&index) => Phase::Trip,
            false => Phase::Once,
        };
        code.main[..leaves].iter().enumerate().try_for_each(|(index, line)| self.line(line, phase(index)))?;
        for &(unit, temp) in &code.results {
            finals.push((unit, self.virtual_for(temp)?));
        }
        finals.into_iter().for_each(|(unit, register)| self.selector.deliver(self.analyses, unit, register));
        self.selector.sequence.instructions.push(Instruction::new(Kind::Restore, Vec::new()));
        code.main[leaves..].iter().try_for_each(|line| self.line(line, Phase::Once))
    }

    fn value(&mut self, value: Value) -> Result<Virtual, Reason> {
        self.selector.value(self.analyses, value).ok_or(Reason::NotComputable)
    }

    fn virtual_for(&mut self, temp: Temp) -> Result<Virtual, Reason> {
        if let Some(known) = self.virtuals[temp.id] {
            return Ok(known);
        }
        let register = match self.code.temps[temp.id] {
            Class::General { value: Some(value), varies: false, .. } => self.value(value)?,
            Class::General { value, allowed, .. } => {
                let (start, class) =
                    (value.map(|value| self.value(value)).transpose()?, general_class(self.analyses.env, allowed));
                let register = self.selector.sequence.add(class);
                self.selector
                    .sequence
                    .instructions
                    .extend(start.map(|start| Instruction::copy(register.into(), start.into())));
                register
            }
            Class::Vector { count, align } => self
                .selector
                .sequence
                .add(sequence::Class { bank: Bank::Vector, registers: self.unit.registers(count, align).into() }),
            Class::Float(_) | Class::Physical(_) => return Err(Reason::NotComputable),
        };
        Ok(*self.virtuals[temp.id].insert(register))
    }

    fn physical(&self, temp: Temp) -> Result<Option<Register>, Reason> {
        Ok(match self.code.temps[temp.id] {
            Class::Float(value) => {
                Some(self.floats.iter().find(|held| held.1 == value).ok_or(Reason::NotComputable)?.0.into())
            }
            Class::Physical(unit) => Some(unit.into()),
            _ => None,
        })
    }

    fn line(&mut self, line: &Line, phase: Phase) -> Result<(), Reason> {
        let made = self.instructions(line)?;
        let placed = |it: Instruction| Instruction { phase, times: line.times, cost: line.cost, ..it };
        self.selector.sequence.instructions.extend(made.into_iter().map(placed));
        Ok(())
    }

    fn instructions(&mut self, line: &Line) -> Result<Vec<Instruction>, Reason> {
        let (env, temps) = (self.analyses.env, line.temps().collect::<Vec<_>>());
        let (mut taken, mut placeholders) = (Units::NONE, Vec::<(Location, Register)>::new());
        for &temp in &temps {
            taken |= self.physical(temp)?.map_or(Units::NONE, Register::units);
        }
        let mut text = String::new();
        for (before, temp) in pieces(&line.text) {
            text += before;
            let Some(temp) = temp else { continue };
            let register = match self.physical(temp)? {
                Some(register) => register,
                None => {
                    let register = self.virtual_for(temp)?;
                    let known = placeholders.iter().find(|known| known.0 == register.into()).map(|known| known.1);
                    let unused =
                        self.selector.sequence.class(register).registers.iter().find(|it| !it.units().meets(taken));
                    let placeholder = known.or(unused.copied()).ok_or(Reason::Registers)?;
                    placeholders.extend(known.is_none().then_some((register.into(), placeholder)));
                    taken |= placeholder;
                    placeholder
                }
            };
            _ = write!(text, "{}", self.unit.spell(env, register, temp.part));
        }
        let (target, label) = match (line.form, &placeholders[..]) {
            (Form::Label(label), _) => return Ok(vec![Instruction::new(Kind::Label(label), Vec::new())]),
            (Form::Copy, &[to, from]) if to.1.count == from.1.count && temps.iter().all(|temp| temp.part == 0) => {
                return Ok(vec![Instruction::copy(to.0, from.0)]);
            }
            (Form::Branch(label), _) => {
                (Some(if label == EXIT { Label::Exit } else { Label::Inner(label) }), env.anywhere)
            }
            _ => (None, ""),
        };
        let ops = env.expand(format_args!("{text}{label}")).ok_or(Reason::NoLaneForm(text))?;
        let instruction = |op| {
            let mut made = Instruction::of(env, op, &placeholders);
            if let Kind::Op { is_early_clobber, target: own, implicit, .. } = &mut made.kind {
                (*is_early_clobber, *own) = (line.form == Form::Apart, target);
                self.floats.retain(|held| !implicit[1].contains(held.0));
            }
            made
        };
        Ok(ops.into_iter().map(instruction).collect())
    }
}
