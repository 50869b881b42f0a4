//! Checks an allocation by following each value through the registers and the stack. It uses nothing that the
//! allocator computed but the places themselves.

use alloc::vec::Vec;

use hashbrown::HashSet;
use lathe_isa::{Unit, Units};

use super::Home;
use crate::machine::sequence::{Instruction, Kind, Label, Location, Operand, Sequence, Virtual};

/// Where one unit's worth of a value can be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Unit(Unit),
    /// A slot's offset, and a number within it.
    Slot(u16, u8),
    Saved(Unit),
}

/// One unit's worth of a value, by its name before allocation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Unit(Unit),
    Virtual(Virtual, u8),
}

/// What is sure to be where.
type State = HashSet<(Cell, Name)>;

/// Whether every read finds the value that it named, on every path.
pub fn is_faithful(sequence: &Sequence, homes: &[Option<Home>], borrowed: Units, tracked: Units) -> bool {
    let checker = Checker { sequence, homes, borrowed, tracked };
    let mut at_labels: Vec<(u8, State)> = Vec::new();
    loop {
        let mut state: State = tracked.iter().map(|unit| (Cell::Unit(unit), Name::Unit(unit))).collect();
        let mut has_changed = false;
        for (index, instruction) in sequence.instructions.iter().enumerate() {
            if let Kind::Label(label) = instruction.kind {
                meet(&mut at_labels, label, &mut state);
            }
            if !checker.step(instruction, &mut state) {
                return false;
            }
            match instruction.target() {
                Some(Label::Inner(label)) => has_changed |= meet(&mut at_labels, label, &mut state.clone()),
                Some(Label::Fallback) => {
                    let mut state = state.clone();
                    if index > sequence.save() {
                        checker.restore(&mut state);
                    }
                    if !checker.are_in_place(sequence.fallback, &state) {
                        return false;
                    }
                }
                Some(Label::Exit) if !checker.are_in_place(sequence.exit, &state) => return false,
                _ => {}
            }
        }
        if !has_changed {
            return checker.are_in_place(sequence.exit, &state);
        }
    }
}

/// Leaves in both states what they have in common. Returns whether the label's has shrunk.
fn meet(at_labels: &mut Vec<(u8, State)>, label: u8, state: &mut State) -> bool {
    let Some((_, known)) = at_labels.iter_mut().find(|known| known.0 == label) else {
        at_labels.push((label, state.clone()));
        return false;
    };
    let before = known.len();
    known.retain(|entry| state.contains(entry));
    state.clone_from(known);
    known.len() < before
}

struct Checker<'c> {
    sequence: &'c Sequence,
    homes: &'c [Option<Home>],
    borrowed: Units,
    tracked: Units,
}

impl Checker<'_> {
    fn are_in_place(&self, units: Units, state: &State) -> bool {
        (units & self.tracked).iter().all(|unit| state.contains(&(Cell::Unit(unit), Name::Unit(unit))))
    }

    fn restore(&self, state: &mut State) {
        self.borrowed.iter().for_each(|unit| transfer(state, Cell::Unit(unit), Cell::Saved(unit)));
    }

    fn cells(&self, location: Location) -> Vec<Cell> {
        let (home, size) = match location {
            Location::Physical(register) => (Some(Home::Register(register)), register.count),
            Location::Virtual(register) => {
                (self.homes[register.0 as usize], self.sequence.class(register).registers[0].count)
            }
        };
        match home {
            Some(Home::Register(register)) => register.units().iter().map(Cell::Unit).collect(),
            Some(Home::Slot(offset)) => (0..size).map(|index| Cell::Slot(offset, index)).collect(),
            None => Vec::new(),
        }
    }

    fn names(&self, operand: &Operand) -> Vec<Name> {
        match operand.name {
            Some(Location::Physical(register)) => register.units().iter().map(Name::Unit).collect(),
            Some(Location::Virtual(register)) => (0..self.sequence.class(register).registers[0].count)
                .map(|index| Name::Virtual(register, index))
                .collect(),
            None => Vec::new(),
        }
    }

    fn step(&self, instruction: &Instruction, state: &mut State) -> bool {
        let operands = &instruction.operands;
        let is_there = |operand: &Operand| {
            let (cells, names) = (self.cells(operand.location), self.names(operand));
            let is_untracked = |name: &Name| matches!(name, Name::Unit(unit) if !self.tracked.contains(*unit));
            !cells.is_empty()
                && cells.into_iter().zip(names).all(|entry| is_untracked(&entry.1) || state.contains(&entry))
        };
        if !operands.iter().filter(|operand| operand.reads).all(is_there) {
            return false;
        }
        match instruction.kind {
            Kind::Save => self.borrowed.iter().for_each(|unit| transfer(state, Cell::Saved(unit), Cell::Unit(unit))),
            Kind::Restore => self.restore(state),
            Kind::Copy => {
                let [to, from] = [0, 1].map(|index| self.cells(operands[index].location));
                to.into_iter().zip(from).for_each(|(to, from)| transfer(state, to, from));
                for (to, from) in
                    self.names(&operands[0]).into_iter().zip(self.names(&operands[1])).filter(|(to, from)| to != from)
                {
                    state.retain(|&(_, name)| name != to);
                    let holders: Vec<Cell> =
                        state.iter().filter(|entry| entry.1 == from).map(|entry| entry.0).collect();
                    state.extend(holders.into_iter().map(|cell| (cell, to)));
                }
            }
            _ => return self.compute(instruction, state),
        }
        true
    }

    fn compute(&self, instruction: &Instruction, state: &mut State) -> bool {
        let written = instruction.operands.iter().filter(|operand| operand.writes);
        let mut results: Vec<(Cell, Name)> = written
            .clone()
            .flat_map(|operand| self.cells(operand.location).into_iter().zip(self.names(operand)))
            .collect();
        if let Kind::Op { implicit: [reads, writes], is_early_clobber, .. } = instruction.kind {
            let inputs = instruction.operands.iter().filter(|operand| !operand.writes);
            let mut inputs = inputs.flat_map(|operand| self.cells(operand.location));
            if !self.are_in_place(reads, state)
                || is_early_clobber && inputs.any(|cell| results.iter().any(|it| it.0 == cell))
            {
                return false;
            }
            results.extend((writes & self.tracked).iter().map(|unit| (Cell::Unit(unit), Name::Unit(unit))));
        }
        // An instruction that needs a register for itself may change it while it is saved.
        let is_stale = |entry: &(Cell, Name)| results.iter().any(|result| result.0 == entry.0 || result.1 == entry.1);
        state.retain(|entry| matches!(entry, (Cell::Saved(_), Name::Unit(_))) || !is_stale(entry));
        let are_apart =
            results.iter().enumerate().all(|(index, one)| results[..index].iter().all(|other| other.0 != one.0));
        state.extend(results);
        are_apart
    }
}

fn transfer(state: &mut State, to: Cell, from: Cell) {
    let names: Vec<Name> = state.iter().filter(|entry| entry.0 == from).map(|entry| entry.1).collect();
    state.retain(|entry| entry.0 != to);
    state.extend(names.into_iter().map(|name| (to, name)));
}
