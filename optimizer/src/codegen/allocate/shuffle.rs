//! Gets variables from the registers that they are in to those that they are wanted in, all at once.

use alloc::vec::Vec;

use lathe_isa::{Register, Units};

use super::{Step, problem::Problem, variables::Variable};
use crate::ir::Class;

/// Which variable each occupied register holds.
pub type Seats = Vec<(Register, Variable)>;

pub fn seat_of(seats: &Seats, variable: Variable) -> Option<Register> {
    seats.iter().find(|seat| seat.1 == variable).map(|seat| seat.0)
}

pub fn occupied(seats: &Seats) -> Units {
    seats.iter().map(|seat| seat.0).collect()
}

/// Appends the steps. A load names its variable in place of a slot. `unsaved` registers may not be used on the way.
pub fn shuffle(problem: &Problem, from: &Seats, to: &Seats, unsaved: Units, steps: &mut Vec<Step>) -> Option<()> {
    let (mut moves, mut loads, mut filled) = (Vec::new(), Vec::new(), Units::NONE);
    for seat @ &(register, variable) in to {
        match seat_of(from, variable) {
            _ if from.contains(seat) => filled |= register,
            Some(source) => moves.push((register, source, variable)),
            None => loads.push(*seat),
        }
    }
    while let Some(&(first, source, variable)) = moves.first() {
        let sources: Units = moves.iter().map(|it| it.1).collect();
        if let Some(ready) = moves.iter().position(|it| !it.0.units().meets(sources)) {
            let (to, from, _) = moves.remove(ready);
            steps.push(Step::Move { to, from });
            filled |= to;
            continue;
        }
        let busy = sources | filled | unsaved | moves.iter().map(|it| it.0).collect::<Units>();
        let bank = problem.bank(variable);
        let (one, other) = match bank.registers.iter().find(|it| !it.units().meets(busy)) {
            Some(&spare) => {
                steps.push(Step::Move { to: spare, from: source });
                (source, spare)
            }
            None if bank.class == Class::General => {
                steps.push(Step::Swap(first, source));
                (source, first)
            }
            None => return None,
        };
        for (_, from, _) in &mut moves {
            *from = if *from == one {
                other
            } else if *from == other {
                one
            } else {
                *from
            };
        }
        filled |= moves.extract_if(.., |it| it.0 == it.1).map(|it| it.0).collect::<Units>();
    }
    for (index, &(to, variable)) in loads.iter().enumerate() {
        steps.push(match (seat_of(&loads[..index].into(), variable), problem.variables.makers[variable.index()]) {
            (_, Some(at)) if problem.instruction(at).results[0].choices?.contains(to.first) => Step::Remake { to, at },
            (Some(from), _) => Step::Move { to, from },
            (None, None) => Step::Load { to, slot: variable.0 },
            (None, Some(_)) => return None,
        });
    }
    Some(())
}
