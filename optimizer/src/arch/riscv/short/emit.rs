//! Gives a trip's names general registers, and moves the lanes into those before the loop and back after it.
//!
//! Where too few are free, those that only pass through the loop wait in vector registers.

use alloc::{vec, vec::Vec};

use lathe_isa::{Condition, Operation, Unit};

use super::{
    forms as lanes,
    trip::{Form, Line, Output, Place, Trip},
};
use crate::{
    arch::riscv::{ZERO, forms},
    machine::{backend::Second, env::Env, op::Op},
};

/// The registers that a loop's scalar form may use, each list in the order in which to use it.
pub struct Spare {
    pub free: Vec<Unit>,
    pub passing: Vec<Unit>,
    pub vectors: Vec<Unit>,
}

pub struct Allocation {
    homes: Vec<Unit>,
    /// General registers, each with the vector register in which it waits.
    parked: Vec<(Unit, Unit)>,
    scratch: Unit,
}

impl Allocation {
    pub fn of(trip: &Trip, outputs: &[Output], spare: &Spare) -> Option<Self> {
        let name = |place: Place| if let Place::Name(name) = place { Some(name) } else { None };
        let mut last_use = vec![0; trip.names];
        for (index, line) in trip.lines.iter().enumerate() {
            line.from.into_iter().filter_map(name).for_each(|name| last_use[name] = index);
        }
        let inputs = trip.inputs.iter().filter_map(|input| name(input.place));
        let results = outputs.iter().flat_map(|output| &output.lanes).copied().filter_map(name);
        inputs.clone().chain(results).for_each(|name| last_use[name] = usize::MAX);

        let pool = [&spare.free[..], &spare.passing[..]].concat();
        let (mut homes, mut holders, mut most) = (vec![ZERO; trip.names], vec![None::<usize>; pool.len()], 0);
        let made = trip.lines.iter().enumerate().filter_map(|(index, line)| Some((name(line.to?)?, index)));
        for (name, index) in inputs.map(|name| (name, 0)).chain(made) {
            if homes[name] == ZERO {
                let position = holders.iter().position(|holder| holder.is_none_or(|it| last_use[it] <= index))?;
                (homes[name], holders[position], most) = (pool[position], Some(name), most.max(position + 1));
            }
        }
        let borrowed = &spare.passing[..most.saturating_sub(spare.free.len())];
        let (&scratch, vectors) = spare.vectors.split_first().filter(|(_, rest)| rest.len() >= borrowed.len())?;
        Some(Self { homes, parked: borrowed.iter().copied().zip(vectors.iter().copied()).collect(), scratch })
    }

    fn home(&self, place: Place) -> Unit {
        match place {
            Place::Name(name) => self.homes[name],
            Place::Register(unit) => unit,
        }
    }

    pub fn instructions(&self, env: &Env, line: &Line) -> Option<Vec<Op>> {
        let (to, [a, b]) = (line.to.map_or(ZERO, |to| self.home(to)), line.from.map(|from| self.home(from)));
        Some(vec![match line.form {
            Form::Copy if to == a || to == ZERO => return Some(Vec::new()),
            Form::Copy => env.backend.copy(env, to, a)?,
            Form::Constant(number) => return env.backend.constant(env, to, number),
            Form::Compute(Operation::Compare(relation)) => {
                env.assemble(lanes::set_if_less(env.name(to), env.name(a), env.name(b), relation == Condition::Lt))?
            }
            Form::Compute(operation) => env.backend.compute(env, operation, to, a, Second::Register(b))?,
            Form::WithNumber(operation, number) => {
                env.backend.compute(env, operation, to, a, Second::Constant(number))?
            }
            Form::Access { offset, bytes, memory } if line.to.is_some() => {
                Op { memory, ..env.assemble(lanes::load_signed(env.name(to), env.name(a), offset, bytes))? }
            }
            Form::Access { offset, bytes, memory } => Op { memory, ..env.backend.store(env, b, a, offset, bytes)? },
        }])
    }

    pub fn before(&self, env: &Env, trip: &Trip) -> Option<Vec<Op>> {
        let mut code = Code { env, ops: Vec::new(), configuration: None };
        for &(general, vector) in &self.parked {
            code.push((1, env.word_bits), forms::set_first(env.name(vector), env.name(general), false))?;
        }
        for input in &trip.inputs {
            let (home, mut from) = (self.home(input.place), input.unit);
            if input.index > 0 {
                code.push((1, input.bits), lanes::slide_down_by(env.name(self.scratch), env.name(from), input.index))?;
                from = self.scratch;
            }
            code.push((1, input.bits), forms::get_first(env.name(home), env.name(from), false))?;
            // The value is extended already, but only this tells the analyses.
            let amount = Second::Constant(i64::from(env.word_bits - input.bits));
            let extension: &[Operation] = match input.bits {
                bits if bits == env.word_bits => &[],
                32 => &[Operation::SignExtend(32)],
                _ => &[Operation::ShiftLeft, Operation::ShiftRightSigned],
            };
            for &operation in extension {
                code.ops.push(env.backend.compute(env, operation, home, home, amount)?);
            }
        }
        Some(code.ops)
    }

    pub fn after(&self, env: &Env, outputs: &[Output]) -> Option<Vec<Op>> {
        let mut code = Code { env, ops: Vec::new(), configuration: None };
        for Output { unit, bits, lanes } in outputs {
            for &lane in lanes {
                code.push((lanes.len(), *bits), lanes::append_lane(env.name(*unit), env.name(self.home(lane))))?;
            }
        }
        for &(general, vector) in &self.parked {
            code.push((1, env.word_bits), forms::get_first(env.name(general), env.name(vector), false))?;
        }
        Some(code.ops)
    }
}

/// Vector code on single registers, which keeps their tails.
struct Code<'e, 'p, 'a> {
    env: &'e Env<'p, 'a>,
    ops: Vec<Op>,
    configuration: Option<(usize, u8)>,
}

impl Code<'_, '_, '_> {
    fn push(&mut self, (length, bits): (usize, u8), form: alloc::string::String) -> Option<()> {
        if self.configuration.replace((length, bits)) != Some((length, bits)) {
            let kind = forms::vector_type(bits, 8, true);
            self.ops.push(self.env.assemble(forms::set_fixed_length(self.env.name(ZERO), length, kind))?);
        }
        self.ops.push(self.env.assemble(form)?);
        Some(())
    }
}
