//! Where each register of a sequence is live.
//!
//! Instruction `i` reads at position `2i` and writes at `2i + 1`. Physical units and virtual registers are numbered
//! together, the units first.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use lathe_isa::{Unit, Units};

use crate::machine::sequence::{Instruction, Kind, Label, Location, Sequence, Virtual};

/// Ranges of positions, sorted and apart.
#[derive(Clone, Debug, Default)]
pub struct Live(Vec<Range<u32>>);

impl Live {
    pub fn start(&self) -> u32 {
        self.0.first().map_or(0, |range| range.start)
    }

    pub fn end(&self) -> u32 {
        self.0.last().map_or(0, |range| range.end)
    }

    pub fn length(&self) -> u32 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    pub fn contains(&self, position: u32) -> bool {
        self.0.iter().any(|range| range.contains(&position))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().any(|range| {
            let next = other.0.partition_point(|it| it.end <= range.start);
            other.0.get(next).is_some_and(|it| it.start < range.end)
        })
    }

    pub fn join(&mut self, other: &Self) {
        for range in &other.0 {
            let place = self.0.partition_point(|it| it.start < range.start);
            self.0.insert(place, range.clone());
        }
    }
}

pub struct Ranges(Vec<Live>);

impl Ranges {
    /// Between [`Kind::Save`] and [`Kind::Restore`], the `borrowed` registers are free. Only `tracked` units count.
    pub fn of(sequence: &Sequence, borrowed: Units, tracked: Units) -> Self {
        let count = Unit::COUNT + sequence.classes.len();
        let mut walk =
            Walk { sequence, borrowed, tracked, at_labels: Vec::new(), ends: vec![None; count], lives: Vec::new() };
        while walk.run() {}
        walk.lives.iter_mut().for_each(|live| live.0.reverse());
        Self(walk.lives)
    }

    pub fn of_unit(&self, unit: Unit) -> &Live {
        &self.0[usize::from(unit.0)]
    }

    pub fn of_virtual(&self, register: Virtual) -> &Live {
        &self.0[Unit::COUNT + register.0 as usize]
    }

    /// Gives `kept` the ranges of `merged` too.
    pub fn merge(&mut self, kept: Virtual, merged: Virtual) {
        let other = core::mem::take(&mut self.0[Unit::COUNT + merged.0 as usize]);
        self.0[Unit::COUNT + kept.0 as usize].join(&other);
    }
}

/// The units that an instruction reads, and those that it writes.
pub fn physical(instruction: &Instruction, borrowed: Units) -> [Units; 2] {
    let [mut reads, mut writes] = match instruction.kind {
        Kind::Op { implicit, .. } => implicit,
        Kind::Save => [borrowed, Units::NONE],
        Kind::Restore => [Units::NONE, borrowed],
        _ => [Units::NONE; 2],
    };
    for operand in &instruction.operands {
        if let Location::Physical(register) = operand.location {
            reads |= if operand.reads { register.units() } else { Units::NONE };
            writes |= if operand.writes { register.units() } else { Units::NONE };
        }
    }
    [reads, writes]
}

struct Walk<'s> {
    sequence: &'s Sequence,
    borrowed: Units,
    tracked: Units,
    /// What is known to be live at each label.
    at_labels: Vec<(u8, Vec<usize>)>,
    /// Where the range that is open ends.
    ends: Vec<Option<u32>>,
    lives: Vec<Live>,
}

impl Walk<'_> {
    /// Walks backward once. Returns whether a loop's head has more live than its branch was told.
    fn run(&mut self) -> bool {
        self.lives = vec![Live::default(); self.ends.len()];
        let (sequence, mut is_stale, mut consulted) = (self.sequence, false, Vec::new());
        let save = sequence.save();
        self.read_units(sequence.exit, 2 * sequence.instructions.len() as u32);
        for (index, instruction) in sequence.instructions.iter().enumerate().rev() {
            let (reading, writing) = (2 * index as u32, 2 * index as u32 + 1);
            match (instruction.target(), &instruction.kind) {
                (Some(Label::Fallback), _) if index > save => {
                    self.read_units(sequence.fallback - self.borrowed, writing + 1)
                }
                (Some(Label::Fallback), _) => self.read_units(sequence.fallback, writing + 1),
                (Some(Label::Exit), _) => self.read_units(sequence.exit, writing + 1),
                (Some(Label::Inner(label)), _) => {
                    consulted.push(label);
                    let known = self.at_labels.iter().find(|known| known.0 == label);
                    known
                        .iter()
                        .flat_map(|known| &known.1)
                        .for_each(|&id| _ = self.ends[id].get_or_insert(writing + 1));
                }
                (None, &Kind::Label(label)) => {
                    let live: Vec<usize> = (0..self.ends.len()).filter(|&id| self.ends[id].is_some()).collect();
                    let known = self.at_labels.iter().position(|known| known.0 == label);
                    let old = known.map(|known| self.at_labels.swap_remove(known).1).unwrap_or_default();
                    is_stale |= old != live && consulted.contains(&label);
                    self.at_labels.push((label, live));
                }
                _ => {}
            }
            let [reads, writes] = physical(instruction, self.borrowed);
            let is_early = matches!(instruction.kind, Kind::Op { is_early_clobber: true, .. });
            (writes & self.tracked).iter().for_each(|unit| self.write(unit.0.into(), writing, writing));
            for (register, operand) in instruction.virtuals().filter(|(_, operand)| operand.writes) {
                let start = if is_early && !operand.reads { reading } else { writing };
                self.write(Unit::COUNT + register.0 as usize, start, writing);
            }
            self.read_units(reads, writing);
            for (register, _) in instruction.virtuals().filter(|(_, operand)| operand.reads) {
                self.ends[Unit::COUNT + register.0 as usize].get_or_insert(writing);
            }
        }
        for (live, end) in self.lives.iter_mut().zip(&mut self.ends) {
            live.0.extend(end.take().map(|end| 0..end));
        }
        is_stale
    }

    fn read_units(&mut self, units: Units, end: u32) {
        (units & self.tracked).iter().for_each(|unit| _ = self.ends[usize::from(unit.0)].get_or_insert(end));
    }

    fn write(&mut self, id: usize, start: u32, position: u32) {
        self.lives[id].0.push(start..self.ends[id].take().unwrap_or(position + 1));
    }
}
